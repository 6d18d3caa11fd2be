//! Signing for a run that is under way: what it waits for.

use super::batch::leave_out;
use super::going_ahead::{Asked, Remaining};
use super::outcome::Job;
use crate::authority::approvals::{self, terms};
use crate::authority::gate::{Need, Proposal, Remedy, Spot};
use crate::authority::people::Signer;
use crate::plans::PlanHistory;
use crate::record::Tx;
use crate::runs::executor::Session;
use crate::runs::{ApprovalView, Approvals, Batch, Reading, Runs};
use crate::{Code, Error, Result};
use countersign_model::assess::assess;
use countersign_model::details::{self, Detail};
use countersign_model::digest::of_value;
use countersign_model::id::{OutcomeId, RunId};
use countersign_model::outcome::SignedOutcome;
use countersign_model::outcome::view::OutcomeRef;
use countersign_model::plan::{Args, Budget, Money, Span};
use countersign_model::policy::{Stakes, amount_of};
use countersign_model::risk::Risk;
use countersign_model::run::{RunStatus, Wait, WaitReason};
use countersign_model::signed::{Approval, Grant, Terms};
use countersign_model::tool::Catalog;
use serde::{Deserialize, Serialize};
use serde_json::json;
use specta::Type;
use specta_typescript::Unknown;
use std::collections::{HashMap, HashSet};

/// What one signature would allow a waiting run.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct RunRequest {
    pub waits: Vec<Wait>,
    /// The steps that are asked about, then every other effect that goes ahead on this signature.
    /// Each has its real values, as far as they are known.
    pub calls: Vec<AskedCall>,
    /// The effects before which the run will ask again.
    #[serde(default)]
    pub later: Vec<AskedCall>,
    /// The highest among `calls` and the batch. An earlier release did not send it.
    #[serde(default)]
    pub risk: Option<Risk>,
    /// Signed limits, within which the run goes on without asking.
    #[serde(default)]
    pub limits: Option<String>,
    /// The calls of a fan-out that are asked about.
    pub batch: Option<Batch>,
    /// What to know if a payment among `calls` repeats another.
    #[serde(default)]
    pub repeat: Option<String>,
    /// The outcome that the run found in place of the signed one. The signature is on that.
    #[serde(default)]
    pub moved: Option<OutcomeId>,
    /// The signature renews the approval for all that remains.
    pub renews: bool,
    /// The new budget, if the old one is used up.
    pub budget: Option<Budget>,
    /// Pass this when signing, and nothing is signed if any of the above has changed.
    pub seen: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct AskedCall {
    pub step: String,
    pub number: String,
    pub title: String,
    pub sentence: String,
    pub risk: Risk,
    /// Absent for a step that a person does.
    pub tool: Option<String>,
    #[specta(type = HashMap<String, Unknown>)]
    pub with: Args,
    /// What `with` holds and the sentence does not say, such as an email's text.
    #[serde(default)]
    pub details: Vec<Detail>,
    /// How often, or on what condition, it is done.
    #[serde(default)]
    pub remarks: Vec<String>,
}

/// Which of a waiting run's effects a signature is for.
#[derive(Clone, Copy, Default)]
pub enum Ticks<'a> {
    /// What it waits for, without the items that are left out by default.
    #[default]
    Default,
    /// The same, without these items instead.
    LeftOut(&'a [u32]),
    /// All that remains of it, as this outcome shows.
    Outcome(&'a SignedOutcome),
}

impl<'a> Ticks<'a> {
    pub fn of(left_out: Option<&'a [u32]>, outcome: Option<&'a SignedOutcome>) -> Self {
        outcome.map(Self::Outcome).or(left_out.map(Self::LeftOut)).unwrap_or_default()
    }
}

/// What a signature for a run would hold.
pub(super) struct Draft {
    pub terms: Option<Terms>,
    pub grants: Vec<Grant>,
    pub stakes: Stakes,
}

impl Approvals {
    /// What the run needs signed as things are now.
    pub fn run_request(&self, run: &RunId) -> Result<RunRequest> {
        self.batch_request(run, None)
    }

    /// The same, with these items left out of its batch in place of those that are by default.
    pub fn batch_request(&self, run: &RunId, left_out: Option<&[u32]>) -> Result<RunRequest> {
        Session::reading(self, run, Reading::Lean, |session| Ok(session.request(left_out)?.0))
    }

    /// Signs what the run waits for, and nothing beyond it. [`Runs::resume`] then goes on.
    pub fn approve_run(
        &self,
        signer: &Signer,
        run: &RunId,
        expires_in: Span,
        note: &str,
        seen: Option<&str>,
    ) -> Result<ApprovalView> {
        self.approve_batch(signer, run, Ticks::Default, expires_in, note, seen)
    }

    /// The same, for the effects that are ticked.
    pub fn approve_batch(
        &self,
        signer: &Signer,
        run: &RunId,
        ticks: Ticks,
        expires_in: Span,
        note: &str,
        seen: Option<&str>,
    ) -> Result<ApprovalView> {
        Session::reading(self, run, Reading::Lean, |session| {
            let (request, draft) = session.draft(ticks)?;
            terms::require_seen(seen, &request.seen)?;
            self.store.write(|tx| session.sign(tx, signer, draft, expires_in, note))
        })
    }

    /// What is shown and what would be signed for a waiting run, at another computer too.
    pub(crate) fn draft_run_approval(
        &self,
        run: &RunId,
        ticks: Ticks,
        lasts: Span,
    ) -> Result<(RunRequest, Approval)> {
        Session::reading(self, run, Reading::Lean, |session| {
            let (request, draft) = session.draft(ticks)?;
            Ok((request, session.approval(draft, lasts, "")?))
        })
    }
}

impl Session<'_> {
    fn draft(&mut self, ticks: Ticks) -> Result<(RunRequest, Draft)> {
        let left_out = if let Ticks::LeftOut(items) = ticks { Some(items) } else { None };
        let (mut request, mut draft) = self.request(left_out)?;
        let chosen = match (ticks, &request.moved) {
            (Ticks::Outcome(chosen), _) => chosen.clone(),
            (_, None) => return Ok((request, draft)),
            (_, Some(id)) => {
                let found = Runs::of(self.home).open_outcome(&OutcomeRef::Draft { id: id.clone() })?;
                let mut by_default = found.ok_or_else(terms::stale)?.to_sign;
                by_default.left_out.extend(left_out.unwrap_or_default());
                by_default
            }
        };
        // The outcome stands in for the batch, and for each call that it could show.
        request.batch = None;
        draft.grants.retain(|grant| match grant {
            Grant::Values { target, .. } => target.undo || target.part > 0,
            Grant::Repeat { packet, .. } => *packet == 0,
            grant => !matches!(grant, Grant::LeftOut { .. }),
        });
        let (state, start) = (&self.log.state, &self.log.state.start);
        let job =
            Job { plan: &start.plan, version: start.version, inputs: &start.inputs, run: Some(&self.log.id) };
        draft.stakes.paid = self.stakes().paid;
        let Draft { grants, stakes, .. } = &mut draft;
        self.home
            .store
            .read(|conn| job.add_outcome(conn, &chosen, state.limits_used.paid, grants, stakes))?;
        Ok((request, draft))
    }

    fn request(&mut self, left_out: Option<&[u32]>) -> Result<(RunRequest, Draft)> {
        let is_idle = matches!(self.log.state.status, RunStatus::Waiting | RunStatus::Paused);
        let (mut needs, held_up) = if is_idle { self.needs()? } else { Default::default() };
        if let Some(Need { wait, .. }) = needs.iter().find(|need| need.remedy == Remedy::NewRun) {
            return Err(Error::refused(
                Code::ApprovalVoided,
                &wait.message,
                "Open the plan's latest version.",
            ));
        }
        needs.retain(|need| need.remedy != Remedy::Settlement);
        if needs.is_empty() {
            let hint = "See what it waits for.";
            return Err(Error::bad_input(
                Code::NothingToApprove,
                "The run is not waiting for an approval.",
                hint,
            ));
        }
        let renews = needs.iter().any(|need| need.remedy == Remedy::Renewal);
        let is_used_up = needs.iter().any(|need| need.wait.reason == WaitReason::BudgetReached);
        let moved = needs
            .iter()
            .find_map(|it| if let Remedy::Outcome(id) = &it.remedy { Some(id.clone()) } else { None });
        // The outcome that has moved shows those calls.
        needs.retain(|need| {
            moved.is_none() || !(need.is_about_item() || need.wait.reason == WaitReason::RunTimeValues)
        });
        let waits = needs.iter().map(|need| need.wait.clone()).collect();
        let fan = needs
            .iter()
            .find(|need| need.is_about_item())
            .and_then(|it| self.program.fan_of_step(&it.wait.target.step));
        let mut items = fan.map(|fan| self.held_items(fan)).transpose()?.unwrap_or_default();
        self.leave_out_paid(&mut items)?;
        let declined = fan.map(|fan| self.keep_left_out(fan, &mut items)).transpose()?.unwrap_or_default();
        let shown: Vec<_> =
            items.iter().map(|it| json!([it.spot.packet, it.call.digest, it.needs.len()])).collect();
        left_out.iter().try_for_each(|packets| leave_out(&mut items, packets))?;
        let repeat = self.single_repeat(&needs, held_up.as_ref())?;
        needs.retain(|need| !need.is_about_item());
        let next_cost = held_up
            .iter()
            .map(|(_, call)| call)
            .chain(items.first().map(|it| &it.call))
            .map(|it| it.most_cost)
            .max();
        let budget = is_used_up.then(|| self.raised_budget(next_cost.unwrap_or_default()));
        let mut draft = Draft {
            stakes: self.stakes(),
            terms: renews.then(|| self.renewed_terms(budget)),
            grants: needs.iter().filter_map(|need| need.remedy.grant().cloned()).collect(),
        };
        let mut asked = HashSet::new();
        let mut calls = Vec::new();
        let mut paid = Some(self.log.state.limits_used.paid);
        let spots = needs.iter().filter_map(|need| self.program.spot(&need.wait.target));
        for spot in spots.filter(|spot| (fan.is_none() || spot.packet == 0) && asked.insert(*spot)) {
            let proposal = match &held_up {
                Some((at, proposal)) if *at == spot => Some(proposal.clone()),
                _ => self.known_call(spot)?,
            };
            if let Some(Proposal { action, reversing: None, .. }) = &proposal {
                draft.stakes.include(action);
                paid = paid.zip(amount_of(action)).map(|(sum, amount)| sum + amount);
            }
            calls.push(self.asked_call(spot, proposal));
        }
        let in_batch: Vec<usize> = items.iter().map(|it| it.spot.index).collect();
        let Remaining { ahead, later } =
            self.remaining(&Asked { grants: &draft.grants, spots: &asked, in_batch: &in_batch })?;
        calls.extend(ahead);
        let risk = calls.iter().map(|it| it.risk).chain(items.iter().map(|it| it.call.action.risk())).max();
        let limits = self.authority.terms().map(|it| it.limits.in_words()).filter(|words| !words.is_empty());
        // What the approver leaves out is their choice, and not something that they were shown.
        let seen = of_value(&json!([draft.seen(&calls), shown]));
        for item in &items {
            draft.grants.extend(fan.into_iter().flat_map(|fan| item.grants(&self.program.step(fan).id)));
            if !item.left_out {
                draft.stakes.include(&item.call.action);
                paid = paid.zip(amount_of(&item.call.action)).map(|(sum, amount)| sum + amount);
            }
        }
        draft.stakes = draft.stakes.paying(paid);
        let batch =
            fan.map(|fan| self.batch(fan, &items)).transpose()?.map(|it| it.noting_left_out(&declined));
        Ok((
            RunRequest { waits, seen, calls, later, risk, limits, batch, repeat, moved, renews, budget },
            draft,
        ))
    }

    pub(crate) fn asked_call(&self, Spot { index, undo, .. }: Spot, proposal: Option<Proposal>) -> AskedCall {
        let step = &self.program.assessment.steps[index];
        let planned = if undo { step.undo.as_deref() } else { step.call.as_ref() };
        let details = match &proposal {
            Some(it) => details::of_call(self.authority.tools.spec(&it.tool), &it.with, &it.action),
            None => planned.map(|it| it.details.clone()).unwrap_or_default(),
        };
        let (sentence, risk, tool, with) = match (proposal, planned) {
            (Some(it), _) => (it.action.sentence.clone(), it.action.risk(), Some(it.tool), it.with),
            (None, Some(it)) => {
                (it.action.sentence.clone(), it.action.risk(), Some(it.tool.clone()), it.with.clone())
            }
            (None, None) => (step.sentence.clone(), step.risk, None, Args::new()),
        };
        AskedCall {
            step: step.id.clone(),
            number: step.number.clone(),
            title: step.title.clone(),
            sentence,
            risk,
            tool,
            with,
            details,
            remarks: Vec::new(),
        }
    }

    pub(super) fn stakes(&self) -> Stakes {
        let assessment = assess(self.program.plan, &self.log.state.start.inputs, &*self.authority.tools);
        Stakes::of_run(&assessment, self.authority.terms())
    }

    /// The run's terms, bound to the tools and files as they are now.
    pub(super) fn renewed_terms(&self, budget: Option<Budget>) -> Terms {
        let (start, tools) = (&self.log.state.start, &self.authority.tools);
        let fresh =
            || Terms { inputs: start.inputs.clone(), folder: start.folder.clone(), ..Terms::default() };
        let before = self.authority.terms().cloned().unwrap_or_else(fresh);
        let mut terms = Terms {
            runs: 0,
            inputs: start.inputs.clone(),
            standing: None,
            budget: budget.unwrap_or(self.authority.budget),
            ..before.clone()
        };
        terms::bind(
            &mut terms,
            &assess(self.program.plan, &start.inputs, &**tools).steps,
            tools,
            &self.home.data_folder,
        );
        // Only the step that is asked about is shown, so only its changes are accepted. The others ask in their turn.
        let asked = self.log.state.waits.iter().filter(|wait| wait.reason == WaitReason::SetupChanged);
        let asked: Vec<usize> =
            asked.filter_map(|wait| self.program.outline.index(&wait.target.step)).collect();
        let asked: Vec<_> = asked.into_iter().map(|index| &self.program.assessment.steps[index]).collect();
        let is_asked_file = |path: &String| {
            asked.iter().flat_map(|it| it.calls()).any(|it| it.action.bound_files.contains(path))
        };
        terms
            .steps
            .extend(before.steps.into_iter().filter(|(id, _)| asked.iter().all(|step| step.id != *id)));
        terms.files.retain(|path, _| before.files.contains_key(path));
        terms.files.extend(before.files.into_iter().filter(|(path, _)| !is_asked_file(path)));
        terms
    }

    /// Each limit that is used up gets the plan's allowance once more, and room for the call that is held up.
    fn raised_budget(&self, next_cost: Money) -> Budget {
        let (now, allowance, used) = (self.authority.budget, self.program.plan.budget, self.log.state.used);
        let more_steps = used.steps.saturating_add(allowance.max_steps.unwrap_or(0).max(1));
        let more_cost = used.cost
            + allowance.max_cost.filter(|it| *it > Money::default()).unwrap_or(used.cost).max(next_cost);
        let more_time = Span::from_millis(
            used.time.millis() + allowance.max_wall_time.unwrap_or_default().millis().max(1000),
        );
        Budget {
            max_steps: now.max_steps.map(|most| if used.steps >= most { more_steps } else { most }),
            max_cost: now
                .max_cost
                .map(|most| if used.cost >= most || used.cost + next_cost > most { more_cost } else { most }),
            max_wall_time: now.max_wall_time.map(|most| if used.time >= most { more_time } else { most }),
        }
    }

    pub(super) fn sign(
        &mut self,
        tx: &Tx,
        signer: &Signer,
        draft: Draft,
        lasts: Span,
        note: &str,
    ) -> Result<ApprovalView> {
        if self.refresh(tx)? {
            return Err(terms::stale());
        }
        let held = approvals::sign(tx, signer, self.approval(draft, lasts, note)?)?;
        if held.verdict.is_met() {
            self.append(tx, held.run_event())?;
        }
        Ok(ApprovalView::new(&held, &PlanHistory::load(tx, &held.approval.plan)?, tx.now()))
    }

    fn approval(&self, Draft { terms, grants, stakes }: Draft, lasts: Span, note: &str) -> Result<Approval> {
        let blank = terms::blank(self.home.now(), &self.log.state.start.plan, self.version, lasts, note)?;
        Ok(Approval { run: Some(self.log.id.clone()), terms, grants, stakes, ..blank })
    }
}

impl Draft {
    pub(super) fn seen(&self, calls: &[AskedCall]) -> String {
        of_value(&json!([self.terms, self.grants, calls]))
    }
}
