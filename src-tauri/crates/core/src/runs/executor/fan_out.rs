//! Decides what a fan-out does next. It goes down the list with as many packets in hand as it has workers.

use super::foresight::MOST_ITEMS_TRIED;
use super::items::{Items, MAX_ITEMS};
use super::next::give_up;
use super::{Next, Session};
use crate::authority::gate::program::EDIT_THE_STEP;
use crate::authority::gate::{self, Mode, Need, Proposal, Spot};
use crate::{Result, tools};
use countersign_model::plan::{Money, Step, Then};
use countersign_model::run::{Failure, Fan, FanOut, PacketEnd, Progress, RunEvent, Target, WaitReason};
use countersign_model::template::References;
use rust_decimal::Decimal;

/// One pass down the list. It holds nothing that a new pass would not find again.
#[derive(Default)]
pub(super) struct Sweep {
    fan: usize,
    reached: u32,
    in_hand: Vec<u32>,
    /// What the packets that were put aside wait for: the first need of each kind, and how many have it.
    put_aside: Vec<(Need, u32)>,
    /// How many of the failed packets are known not to stop the run.
    failures_passed: usize,
}

impl Sweep {
    fn put_aside(&mut self, needs: Vec<Need>) {
        for need in needs {
            let kind = |it: &Need| (it.wait.reason, it.wait.target.step.clone(), it.is_about_item());
            match self.put_aside.iter_mut().find(|(first, _)| kind(first) == kind(&need)) {
                Some((_, count)) => *count += 1,
                None => self.put_aside.push((need, 1)),
            }
        }
    }
}

/// A group that has nothing of its own to test or to undo needs no event in each packet.
pub(super) fn has_work(step: &Step) -> bool {
    step.tool.is_some() || step.asks() || step.check.is_some() || step.verify.is_some() || step.undo.is_some()
}

fn is_question(need: &Need) -> bool {
    need.wait.reason == WaitReason::Questions
}

impl Session<'_> {
    pub(super) fn next_in_fan(&mut self, fan: usize) -> Result<Next> {
        if self.fan(fan).is_none() {
            return self.fan_out(fan);
        }
        let mut sweep = self.sweeps.remove(&fan).unwrap_or_else(|| Sweep { fan, ..Sweep::default() });
        let next = self.sweep_on(&mut sweep);
        self.sweeps.insert(fan, sweep);
        next
    }

    pub(crate) fn fan(&self, fan: usize) -> Option<&Fan> {
        self.log.state.fan(&self.program.step(fan).id)
    }

    fn fan_out(&self, fan: usize) -> Result<Next> {
        let (step, spot) = (self.program.step(fan), Spot::work(fan));
        let list = step.for_each.as_deref().unwrap_or_default();
        if let Some(next) = self.unless_wanted(spot)? {
            return Ok(self.pass_over_all(fan, next));
        }
        let mut texts = match self.scope_at(spot, &References::in_check(list).steps)? {
            Ok(scope) => scope.items(list, MAX_ITEMS),
            Err(missing) => return Ok(self.pass_over_all(fan, self.without_output(spot, &missing))),
        };
        if self.imagined.as_ref().is_some_and(|it| it.is_trial) {
            texts.iter_mut().for_each(|texts| texts.truncate(MOST_ITEMS_TRIED));
        }
        let shared = self.shared_scope(fan)?;
        match texts.and_then(|texts| Items::new(step, texts, shared)) {
            Ok(items) => {
                let members = self.program.members(fan).iter().map(|it| self.program.step(*it).id.clone());
                let (step, members, count) = (step.id.clone(), members.collect(), *items.packets().end());
                Ok(Next::storing(items.to_json(), |items| {
                    RunEvent::FannedOut(FanOut { step, members, items, count })
                }))
            }
            Err(why) => {
                let failure = Failure::new(why, EDIT_THE_STEP);
                Ok(self.pass_over_all(fan, give_up(self.program.target(spot), failure)))
            }
        }
    }

    fn sweep_on(&self, sweep: &mut Sweep) -> Result<Next> {
        let Some(fan) = self.fan(sweep.fan) else { return self.fan_out(sweep.fan) };
        // An outcome lists the items after one that fails, since the approver may untick that.
        let is_passed = |failed: &&Target| self.imagined.is_some() || self.then_after(failed) == Then::Skip;
        let passed = fan.failed[sweep.failures_passed..].iter().take_while(is_passed);
        sweep.failures_passed += passed.count();
        if let Some(target) = fan.failed.get(sweep.failures_passed) {
            return if self.under_way.is_empty() {
                self.stopped_by(sweep.fan, target)
            } else {
                Ok(Next::AwaitCalls)
            };
        }
        let workers = self.program.workers(sweep.fan);
        sweep.in_hand.retain(|packet| fan.end_of(*packet).is_none());
        let (mut at, mut wake) = (0, None);
        while self.under_way.len() < workers {
            if at == sweep.in_hand.len() {
                let open =
                    (sweep.reached + 1..=fan.counts.total).find(|packet| fan.end_of(*packet).is_none());
                let Some(packet) = open.filter(|_| at < workers) else { break };
                sweep.reached = packet;
                sweep.in_hand.push(packet);
            }
            match self.next_in_packet(sweep.fan, sweep.in_hand[at])? {
                Next::AwaitCalls => at += 1,
                Next::Sleep(until) => (at, wake) = (at + 1, Some(until.min(wake.unwrap_or(until)))),
                Next::Call(spot, call) if self.imagined.is_none() => match self.denial(spot, &call) {
                    // The others go on, so that a person is asked once, about all of them.
                    needs if needs.iter().any(Need::is_about_item) => {
                        sweep.put_aside(needs);
                        sweep.in_hand.remove(at);
                    }
                    _ => return Ok(Next::Call(spot, call)),
                },
                Next::Wait(needs) if self.imagined.is_none() && needs.iter().all(is_question) => {
                    sweep.put_aside(needs);
                    sweep.in_hand.remove(at);
                }
                next => return Ok(next),
            }
        }
        Ok(match wake {
            Some(until) => Next::Sleep(until),
            None if !self.under_way.is_empty() => Next::AwaitCalls,
            None if sweep.put_aside.is_empty() => self.pass_over_all(sweep.fan, self.gather(sweep.fan)?),
            None => {
                // Questions come first, so that one signature can then cover all the items.
                let asks = sweep.put_aside.iter().any(|(need, _)| is_question(need));
                let first = sweep.put_aside.iter().filter(|(need, _)| is_question(need) == asks);
                Next::Wait(first.map(|(need, count)| self.for_all(need, *count)).collect())
            }
        })
    }

    pub(crate) fn denial(&self, spot: Spot, call: &Proposal) -> Vec<Need> {
        gate::admit(Mode::Run(&self.authority, self.place(spot)), call).err().unwrap_or_default()
    }

    fn for_all(&self, first: &Need, count: u32) -> Need {
        let mut need = first.clone();
        if is_question(&need) {
            // One form is for all the items.
            need.wait.target.packet = 0;
        }
        if (need.is_about_item() || is_question(&need)) && count > 1 {
            need.wait.message = need.wait.reason.for_items(&self.program.name(&need.wait.target.step), count);
        }
        need
    }

    /// What the failure policy says after this failure in a packet.
    pub(super) fn then_after(&self, failed: &Target) -> Then {
        self.program.spot(failed).map_or(Then::Stop, |spot| self.program.policy(spot.index).then)
    }

    fn stopped_by(&self, fan: usize, target: &Target) -> Result<Next> {
        let (label, cause) = (self.items(fan)?.label(target.packet), &self.log.state.track(target).failure);
        let (message, hint) = cause.as_ref().map_or(("", ""), |it| (&it.message, &it.hint));
        let failure = Failure::new(format!("Item {} ({label}): {message}", target.packet), hint);
        Ok(self.pass_over_all(fan, give_up(self.program.target(Spot::work(fan)), failure)))
    }

    /// An approval point among the repeated steps holds even if no packet came to it.
    fn pass_over_all(&self, fan: usize, next: Next) -> Next {
        self.program.members(fan).iter().rev().fold(next, |next, member| self.pass_over(*member, next))
    }

    /// What one packet that has not ended does next. [`Next::AwaitCalls`] says that its call is under way.
    pub(crate) fn next_in_packet(&self, fan: usize, packet: u32) -> Result<Next> {
        let step = self.program.step(fan);
        let ended =
            |end, cause| Next::Record(RunEvent::PacketEnded { step: step.id.clone(), packet, end, cause });
        let spots = || self.program.members(fan).iter().map(|index| Spot { packet, ..Spot::work(*index) });
        if spots().any(|spot| self.under_way.has(spot)) {
            return Ok(Next::AwaitCalls);
        }
        if let Some((cause, _)) = spots().find_map(|spot| self.failure_at(spot)) {
            return Ok(ended(PacketEnd::Failed, Some(cause)));
        }
        // Leaving a packet out must not hide an outcome that nobody knows.
        let is_in_doubt = || spots().any(|spot| self.after_attempt(spot).is_some());
        let is_unticked = || self.authority.has_unticked(&step.id, || self.items(fan).ok()?.key(packet));
        if (self.authority.leaves_out(&step.id, packet) || is_unticked()) && !is_in_doubt() {
            return Ok(ended(PacketEnd::LeftOut, None));
        }
        if self.fan(fan).is_some_and(|fan| fan.targets_of(packet).is_empty()) {
            let items = self.items(fan)?;
            let twin = items.twin(packet).filter(|_| self.program.has_effects(fan));
            if twin.is_some_and(|first| items.row(first) == items.row(packet)) {
                return Ok(ended(PacketEnd::Duplicate, None));
            }
            match self.condition(fan, Spot { packet, ..Spot::work(fan) })? {
                Some(Next::Record(RunEvent::StepSkipped { .. })) => {
                    return Ok(ended(PacketEnd::Skipped, None));
                }
                Some(failed) => return Ok(failed),
                None => {}
            }
            if let Some(first) = twin {
                let failure = Failure::new(
                    format!(
                        "Item {first} is also “{}”, but has other values, so nothing was done for this one.",
                        items.label(first)
                    ),
                    "Tell the two apart in the list, or in what each item is known by, and retry.",
                );
                return Ok(give_up(self.program.target(Spot { packet, ..Spot::work(fan) }), failure));
            }
        }
        let is_open = |spot: &Spot| has_work(self.program.step(spot.index)) && !self.is_finished(*spot);
        let Some(spot) = spots().find(is_open) else {
            let did_work = spots().any(|spot| self.track(spot).progress == Progress::Done);
            return Ok(ended(if did_work { PacketEnd::Done } else { PacketEnd::Skipped }, None));
        };
        Ok(match self.consider(spot)? {
            // A batch is signed by its total, which must not leave an item out.
            Next::Call(spot, call) if tools::unreadable_amount(&call.action).is_some() => {
                let why = tools::unreadable_amount(&call.action).unwrap_or_default();
                give_up(
                    self.program.target(spot),
                    Failure::new(why, "Correct it where it comes from, and run again."),
                )
            }
            Next::Call(spot, call) if call.most_cost > Money::default() => {
                match self.share_used_up(fan, packet) {
                    Some(failure) => give_up(self.program.target(spot), failure),
                    None => Next::Call(spot, call),
                }
            }
            next => next,
        })
    }

    /// No packet may spend what the others need.
    fn share_used_up(&self, fan: usize, packet: u32) -> Option<Failure> {
        let (fan, most) = (self.fan(fan)?, self.authority.budget.max_cost?);
        let share = (most.0 - fan.cost_before.0).checked_div(Decimal::from(fan.counts.total))?;
        let spent: Decimal = fan.targets_of(packet).iter().map(|it| self.log.state.track(it).cost.0).sum();
        (spent > Decimal::ZERO && spent >= share).then(|| {
            let message =
                format!("The item has used up its share of the budget ({}).", share.round_dp(4).normalize());
            Failure::new(message, "Raise the plan's budget, or retry the failed ones, which share it anew.")
        })
    }
}
