//! All that a waiting run does once it is signed, besides what it asks about.

use crate::Result;
use crate::authority::gate::{Proposal, Spot};
use crate::runs::AskedCall;
use crate::runs::executor::{Next, Session};
use countersign_model::plan::Then;
use countersign_model::run::{Progress, RunEvent};
use countersign_model::signed::{Grant, Limits};
use countersign_model::words;
use std::collections::HashSet;

#[derive(Default)]
pub(crate) struct Remaining {
    /// It needs no other signature, or may not.
    pub ahead: Vec<AskedCall>,
    /// The run is sure to ask again first.
    pub later: Vec<AskedCall>,
}

/// What the signature answers, and so shows already.
pub(crate) struct Asked<'a> {
    pub grants: &'a [Grant],
    pub spots: &'a HashSet<Spot>,
    /// The step of each row of its batch.
    pub in_batch: &'a [usize],
}

impl Session<'_> {
    pub(crate) fn remaining(&self, asked: &Asked) -> Result<Remaining> {
        let (program, mut remaining) = (self.program, Remaining::default());
        if self.log.state.rolling_back {
            for spot in self.left_to_undo().into_iter().filter(|spot| !asked.spots.contains(spot)) {
                remaining.ahead.push(self.asked_call(spot, self.known_call(spot)?));
            }
            return Ok(remaining);
        }
        let (mut behind_a_point, mut may_roll_back) = (HashSet::new(), false);
        for &index in program.order.iter().filter(|index| !self.is_behind_us(**index)) {
            let (step, spot) = (&program.assessment.steps[index], Spot::work(index));
            let is_unsigned = |point: usize| {
                let grant = Grant::ApprovalPoint { step: program.step(point).id.clone() };
                program.assessment.steps[point].approval_point
                    && !asked.grants.contains(&grant)
                    && !self.authority.has(&grant)
            };
            // A point whose step is skipped holds only while a step in scope follows it, as one does here.
            if program.outline.with_phases(index).any(is_unsigned)
                || program.outline.nodes[index].after.iter().any(|it| behind_a_point.contains(it))
            {
                behind_a_point.insert(index);
            }
            may_roll_back |= program.policy(index).then == Then::Rollback;
            let has_effect =
                step.call.as_ref().map_or(program.step(index).is_manual(), |it| !it.action.is_read());
            let rows = asked.in_batch.iter().filter(|it| **it == index).count();
            let items = self.items_left(index).map(|items| items.saturating_sub(rows));
            if !has_effect
                || asked.spots.contains(&spot)
                || items == Some(0)
                || self.track(spot).progress == Progress::Done
                || matches!(self.unless_wanted(spot)?, Some(Next::Record(RunEvent::StepSkipped { .. })) if self.is_decided(index))
            {
                continue;
            }
            let known = self.known_call(spot)?;
            let asks = self.is_sure_to_ask(spot, known.as_ref());
            if asks && rows > 0 {
                continue;
            }
            let each = step.repeated.then(|| match items {
                Some(items) if rows > 0 => format!("For up to {}", words::count(items, "other item")),
                Some(items) => format!("For up to {}", words::count(items, "item")),
                None => "For each item of a list".into(),
            });
            let conditions = program
                .outline
                .with_phases(index)
                .filter_map(|it| program.assessment.steps[it].condition.clone());
            let may_be_done = known.is_none() && self.log.state.earlier.left().any(|it| it.step == step.id);
            let remarks: Vec<String> = (each.into_iter().chain(conditions))
                .chain(may_be_done.then(|| "Unless the earlier run did it".into()))
                .collect();
            let call = AskedCall { remarks, ..self.asked_call(spot, known) };
            let list = if asks || behind_a_point.contains(&index) {
                &mut remaining.later
            } else {
                &mut remaining.ahead
            };
            list.push(call);
        }
        let undoable = program.order.iter().filter(|index| {
            may_roll_back
                && program.step(**index).undo.is_some()
                && self.authority.is_in_scope(&program.step(**index).id)
        });
        remaining.ahead.extend(undoable.map(|index| AskedCall {
            remarks: vec!["Only to undo the step, if a failure rolls the run back".into()],
            ..self.asked_call(Spot { undo: true, ..Spot::work(*index) }, None)
        }));
        Ok(remaining)
    }

    /// Whether what decides if the step is wanted is the same for every item.
    fn is_decided(&self, index: usize) -> bool {
        self.program.fan_of(index).is_none() || !self.authority.is_in_scope(&self.program.step(index).id)
    }

    /// For how many items a repeated step is still to be done, once the run has its list.
    fn items_left(&self, index: usize) -> Option<usize> {
        let fan = self.fan(self.program.fan_of(index)?)?;
        let open = (1..=fan.counts.total).filter(|packet| fan.end_of(*packet).is_none());
        Some(
            open.filter(|packet| !self.track(Spot { packet: *packet, ..Spot::work(index) }).happened).count(),
        )
    }

    /// Where it is in doubt, the step is shown as going ahead.
    fn is_sure_to_ask(&self, spot: Spot, known: Option<&Proposal>) -> bool {
        if let Some(call) = known {
            return self.authority.values(&self.place(spot), call, true).is_err();
        }
        let step = &self.program.assessment.steps[spot.index];
        let is_signed = |grant: &Grant| {
            matches!(grant, Grant::Values { target, .. } if target.step == step.id
                && !self.log.state.track(target).happened
                && self.log.state.packet_end(target).is_none()
                && self.authority.has(grant))
        };
        step.call.as_ref().is_some_and(|call| call.asks)
            && !self.authority.has_signed_effects(&step.id)
            && self.authority.terms().is_none_or(|terms| terms.limits == Limits::default())
            && !self.authority.held.iter().flat_map(|held| &held.approval.grants).any(is_signed)
    }
}
