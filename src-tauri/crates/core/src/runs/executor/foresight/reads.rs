//! Which reads are really done while an outcome is worked out, and doing them.

use super::{Depth, Foresight, Spend};
use crate::Result;
use crate::authority::gate::{self, Mode, Proposal, Spot};
use crate::runs::Rehearsed;
use crate::tools::{Output, ToolError};
use countersign_model::plan::ASK_MODEL;
use countersign_model::run::{Attempt, CallRecord, RunEvent, Stored};
use countersign_model::table::Tabled;
use serde_json::Value;

/// Their reads stay on this computer, and cost nothing.
pub(super) const LOCAL_TOOLS: [&str; 3] = ["file.", "table.", "data."];

impl Foresight<'_> {
    fn answer_to(&self, call: &Proposal) -> Option<&Value> {
        let earlier = || self.how.answered.as_ref()?.answer_to(&call.digest, call.item.as_deref());
        (call.tool == ASK_MODEL).then(|| self.session.authority.signed_answer(call).or_else(earlier))?
    }

    pub(super) fn reason_not_to_read(&mut self, spot: Spot, call: &Proposal) -> Option<String> {
        let (program, most) = (self.session.program, call.most_cost);
        if !self.later.blanks(program, spot.index, call).is_empty() {
            return Some(self.later.why(program, spot.index));
        } else if !self.how.depth.is_trial() && self.later.would_be_stale(&self.session, spot.index, call) {
            return Some("It depends on what earlier steps change.".into());
        } else if self.answer_to(call).is_some() {
            return None;
        }
        let is_wanted = match self.how.depth {
            Depth::Whole => call.tool != ASK_MODEL || self.how.spend != Spend::Nothing,
            Depth::Trial(_) if self.how.reads_afar => call.tool != ASK_MODEL,
            Depth::AtHand | Depth::Trial(_) => LOCAL_TOOLS.iter().any(|family| call.tool.starts_with(family)),
            Depth::Sources => {
                spot.packet == 0 && call.tool != ASK_MODEL && !self.later.has_changed_anything()
            }
        };
        if !is_wanted {
            return Some("It is read only in the run.".into());
        } else if let Some(budget) =
            self.session.authority.budget.max_cost.filter(|it| self.spent + most > *it)
        {
            return Some(format!(
                "It could cost up to {most}, and the budget ({budget}) has no room for that."
            ));
        } else if matches!(self.how.spend, Spend::UpTo(allowed) if self.consented + most > allowed) {
            let missing = self.notes.outcome.cost_to_know.get_or_insert_default();
            *missing = *missing + most;
            return Some(format!("Asking the model could cost up to {most}."));
        }
        None
    }

    pub(super) fn read(&mut self, spot: Spot, call: &Proposal) -> Result<()> {
        let result = match self.answer_to(call) {
            Some(answer) => Ok(Output::from(answer.clone())),
            None => self.on_site(spot, call, |site, call| match gate::admit(Mode::Planning, call) {
                Ok(permit) => permit.perform(site),
                Err(_) => {
                    Err(ToolError::not_done("Only reads are done before an approval.", "Approve the plan."))
                }
            })?,
        };
        let paid_for = result.as_ref().map_or_else(|error| error.output.as_deref(), Some);
        let cost = paid_for.map(|output| output.cost).unwrap_or_default();
        (self.spent, self.consented) = (self.spent + cost, self.consented + cost);
        let output = match result {
            Ok(output) => Tabled::from(output),
            Err(error) => return self.fail(spot, &error),
        };
        if self.how.depth.is_trial() {
            // A check that is half written must not hide the rows.
            self.notes.step(spot.index, Some(call), || Rehearsed::Read { output: None });
        } else if let Some(failure) = self.session.fault_in(spot, &output)? {
            return self.give_up(spot, failure);
        } else if spot.part == 0 {
            self.notes.read(self.session.program, spot, call, &output, !self.later.has_changed_anything());
        }
        // Of a read's arguments, only where it was read from is looked at again.
        let source =
            call.with.iter().filter(|(name, _)| ["path", "connection", "sql"].contains(&name.as_str()));
        let call = CallRecord {
            tool: call.tool.clone(),
            input: Stored::Value(source.map(|(name, value)| (name.clone(), value.clone())).collect()),
            digest: call.digest.clone(),
            item: call.item.clone(),
            row: None,
            sentence: call.action.sentence.clone(),
            effect: call.action.effect,
            repeatable: true,
            how_to_check: String::new(),
            undo_note: None,
            within_limits: None,
        };
        let bare = Attempt::bare(self.session.program.target(spot));
        self.apply(RunEvent::StepFinished(Attempt {
            call: Some(call),
            output: Some(Stored::unrecorded(output)),
            ..bare
        }));
        Ok(())
    }
}
