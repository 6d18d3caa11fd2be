//! An imagined run for the editor. It stops at a step, and is then looked at as it stands.

use super::notes::Notes;
use super::reads::LOCAL_TOOLS;
use super::{Depth, Foreseeing, Foresight};
use crate::Result;
use crate::authority::gate::{Proposal, Spot};
use crate::runs::Rehearsed;
use crate::runs::executor::Session;
use countersign_model::run::{Attempt, RunEvent, Stored, form};
use countersign_model::value::blank_result;

/// How far down a list a trial looks for an item that gets to the step.
pub(in crate::runs::executor) const MOST_ITEMS_TRIED: usize = 1000;

pub(in crate::runs::executor) struct Tried<'a> {
    pub session: Session<'a>,
    notes: Notes,
}

impl Tried<'_> {
    /// What became of the step, and the sentence of its call.
    pub(in crate::runs::executor) fn ending_of(&self, index: usize) -> Option<(&Rehearsed, Option<&String>)> {
        self.notes.ending_of(index)
    }
}

/// Being cancelled is no error here, so that what was read can be kept.
pub(in crate::runs::executor) fn try_out<'a>(
    session: Session<'a>,
    how: &'a Foreseeing<'a>,
) -> Result<Tried<'a>> {
    let mut foresight = Foresight::new(session, how)?;
    while !foresight.is_far_enough() && !(how.is_cancelled)() && foresight.advance()? {}
    Ok(Tried { session: foresight.session, notes: foresight.notes })
}

impl Foresight<'_> {
    fn wanted(&self) -> Option<usize> {
        if let Depth::Trial(wanted) = self.how.depth { wanted } else { None }
    }

    fn is_far_enough(&self) -> bool {
        let Self { session, notes, .. } = self;
        let is_through = |wanted: usize| {
            let open = session.program.order[session.passed..].iter().find(|it| !session.is_behind_us(**it));
            session.is_behind_us(wanted) && open.is_none_or(|open| session.program.is_before(wanted, *open))
        };
        self.wanted().is_some_and(|wanted| notes.has_reached(wanted) || is_through(wanted))
    }

    /// Whether the items so far can stand for the list.
    pub(super) fn has_sampled(&self, fan: usize) -> bool {
        let program = self.session.program;
        match self.wanted().filter(|it| program.fan_of(*it) == Some(fan) && program.step(*it).tool.is_some())
        {
            Some(wanted) => self.notes.has_reached(wanted),
            None => program.members(fan).iter().any(|member| self.notes.has_reached(*member)),
        }
    }

    /// The steps after a person's decisions are tried on all the rows, so that their columns can be picked.
    pub(super) fn try_decisions(&mut self, spot: Spot) -> Result<()> {
        let program = self.session.program;
        let step = program.step(spot.index);
        if step.tables_to_decide().next().is_some()
            && let Some(matter) = self.session.open_matters(spot.index)?.pop()
        {
            let blank = blank_result(&program.assessment.steps[spot.index].number);
            let output = Some(Stored::Value(form::stand_in(&step.ask, &matter.tables, &blank)));
            self.apply(RunEvent::StepFinished(Attempt { output, ..Attempt::bare(program.target(spot)) }));
        }
        Ok(())
    }

    /// Only the wanted step has a preview, and only if that asks no database or service.
    pub(super) fn try_effect(&mut self, spot: Spot, call: &Proposal) -> Result<()> {
        let is_at_hand = call.tool == "email.send" || LOCAL_TOOLS.iter().any(|it| call.tool.starts_with(it));
        let is_known = || self.later.blanks(self.session.program, spot.index, call).is_empty();
        let mut preview = None;
        if self.wanted() == Some(spot.index) && is_at_hand && is_known() {
            let shown = self.on_site(spot, call, |site, call| match site.changes(call) {
                None => site.preview(call),
                changes => Ok(changes),
            });
            preview = match shown? {
                Ok(shown) => shown,
                // An earlier step may be the one that makes it possible.
                Err(_) if self.later.has_changed_anything() => None,
                Err(error) => return self.fail(spot, &error),
            };
        }
        self.notes.step(spot.index, Some(call), || Rehearsed::WouldDo { preview });
        self.later.note_effect(&self.session, spot.index, &call.tool, &call.with, Some(&call.action));
        self.leave_blank(spot, false);
        Ok(())
    }
}
