//! Ends a fan-out: its packets' results become one output, in the order of the list.

use super::next::give_up;
use super::{Next, Session};
use crate::Result;
use crate::authority::gate::{Program, Spot};
use crate::record::{Store, values};
use crate::runs::{Reading, RunLog};
use countersign_model::run::{Attempt, Failure, PacketEnd, Progress, RunEvent, RunState, Target};
use countersign_model::tool::Decides;
use serde_json::{Map, Value, json};

/// As for any other output.
const MAX_RESULT_BYTES: usize = 32_000_000;

impl Program<'_> {
    /// A step's output in a packet. That of a repeated group holds its steps' outputs, by id.
    pub(crate) fn result_at(&self, store: &Store, state: &RunState, spot: Spot) -> Result<Value> {
        let output = |index| {
            let track = state.track(&self.target(Spot { index, ..spot }));
            track
                .output
                .as_ref()
                .filter(|_| track.progress == Progress::Done)
                .map(|it| values::get(store, it))
        };
        if self.step(spot.index).children.is_empty() {
            return Ok(output(spot.index).transpose()?.unwrap_or_default());
        }
        let inside = self.outline.inside(spot.index);
        let outputs =
            inside.filter_map(|index| Some(output(index)?.map(|it| (self.step(index).id.clone(), it))));
        Ok(outputs.collect::<Result<Map<_, _>>>()?.into())
    }
}

impl Program<'_> {
    /// Whether an item that was left out or failed midway counts among the results all the same. It does if
    /// the weightiest thing that was to be done for it was done: a refund stands without its email.
    fn is_done_in_part(&self, state: &RunState, fan: usize, packet: u32, end: PacketEnd) -> bool {
        let is_done = |index: usize| {
            let is_done = |part| {
                state.track(&self.target(Spot { packet, part, ..Spot::work(index) })).progress
                    == Progress::Done
            };
            is_done(0) && (self.step(index).verify.is_none() || is_done(Target::VERIFY))
        };
        let weight = |index: &usize| {
            let call = self.assessment.steps[*index].call.as_ref().filter(|call| !call.action.is_read())?;
            let has_amount = call.action.decisive.iter().any(|it| it.decides == Decides::Amount);
            Some((call.action.risk(), has_amount, call.tool != "email.send"))
        };
        let is_skipped = |index: usize| {
            state.track(&self.target(Spot { packet, ..Spot::work(index) })).progress == Progress::Skipped
        };
        let members = self.members(fan).iter().copied().filter(|index| !is_skipped(*index));
        let (done, not_done): (Vec<usize>, Vec<usize>) = members.partition(|index| is_done(*index));
        // A group whose own check or verification failed has refuted what its steps did.
        let is_refuted = end == PacketEnd::Failed && not_done.iter().all(|it| self.step(*it).tool.is_none());
        let rest = not_done.iter().filter_map(weight).max();
        !is_refuted
            && done.iter().filter_map(weight).max().is_some_and(|done @ (_, has_amount, _)| {
                Some(done) > rest || (Some(done) == rest && (has_amount || end == PacketEnd::LeftOut))
            })
    }
}

/// The results of the packets that have ended.
#[derive(Clone, Default)]
pub(super) struct Gathered {
    results: Vec<(u32, Box<str>)>,
    bytes: usize,
    in_part: u32,
    left_out_in_part: u32,
}

impl Gathered {
    /// `state` is as it was before the event.
    pub(super) fn take_in(
        &mut self,
        program: &Program,
        store: &Store,
        state: &RunState,
        fan: usize,
        event: &RunEvent,
    ) -> Result<()> {
        if let RunEvent::PacketEnded { step, packet, end, .. } = event
            && *step == program.step(fan).id
            && self.bytes <= MAX_RESULT_BYTES
            && (*end == PacketEnd::Done || program.is_done_in_part(state, fan, *packet, *end))
        {
            self.in_part += u32::from(*end != PacketEnd::Done);
            self.left_out_in_part += u32::from(*end == PacketEnd::LeftOut);
            let result = program.result_at(store, state, Spot { packet: *packet, ..Spot::work(fan) })?;
            let result = result.to_string().into_boxed_str();
            self.bytes += result.len();
            self.results.push((*packet, result));
        }
        Ok(())
    }
}

impl Session<'_> {
    /// The packets are no longer in memory, so their results are read from the record, one at a time.
    pub(super) fn gather(&self, fan: usize) -> Result<Next> {
        let (items, store, imagined) = (self.items(fan)?, &self.home.store, self.imagined.as_ref());
        let mut gathered = imagined.and_then(|it| it.gathered.get(&fan)).cloned().unwrap_or_default();
        if imagined.is_none_or(|it| it.is_continued) {
            let mut take_in =
                |state: &RunState, event: &RunEvent| gathered.take_in(self.program, store, state, fan, event);
            store.read(|conn| RunLog::replay(conn, &self.log.id, Reading::Lean, &mut take_in))?;
        }
        let Gathered { mut results, bytes, in_part, left_out_in_part } = gathered;
        if bytes > MAX_RESULT_BYTES {
            let message = "Its items' results together are larger than the 32 MB that a step can give.";
            let failure = Failure::new(message, "Split the list, or keep less of each item.");
            return Ok(give_up(self.program.target(Spot::work(fan)), failure));
        }
        results.sort_unstable_by_key(|(packet, _)| *packet);

        let counts = self.fan(fan).map(|fan| fan.counts).unwrap_or_default();
        let mut json = json!({
            "total": counts.total, "done": counts.done + in_part, "failed": counts.failed,
            "skipped": counts.skipped + counts.left_out - left_out_in_part, "partly_done": in_part,
        })
        .to_string();
        json.pop();

        push_list(&mut json, "items", results.iter().map(|(packet, _)| items.text(*packet)));
        push_list(&mut json, "results", results.iter().map(|(_, result)| &**result));
        json.push('}');
        let finished = Attempt::bare(self.program.target(Spot::work(fan)));
        Ok(Next::storing(json, |output| RunEvent::StepFinished(Attempt { output: Some(output), ..finished })))
    }
}

fn push_list<'a>(json: &mut String, name: &str, items: impl Iterator<Item = &'a str>) {
    json.extend([",\"", name, "\":["]);
    json.extend(items.enumerate().flat_map(|(at, item)| [if at == 0 { "" } else { "," }, item]));
    json.push(']');
}
