//! Plays a rehearsal's steps one by one, and keeps what its reads gave.

use super::items::MAX_ITEMS;
use super::rehearsal::{Binding, Depth, Rehearsed};
use crate::authority::gate::program::EDIT_THE_STEP;
use crate::authority::gate::{self, Mode, Program, Proposal, Site, sources};
use crate::tools::{self, ToolError};
use countersign_model::plan::{ASK_MODEL, CheckKind, Money};
use countersign_model::run::Failure;
use countersign_model::template::{References, Scope};
use std::collections::{BTreeMap, BTreeSet};

const SHOWN_OUTPUT_BYTES: usize = 16 * 1024;

pub(super) struct Stage<'a> {
    pub program: &'a Program<'a>,
    pub depth: Depth,
    pub spent: Money,
    /// The inputs, and what the reads outside fan-outs gave.
    pub known: Scope,
    pub read: BTreeSet<String>,
    /// The fan-out that is being played, and what its first packet sees.
    pub packet: Option<(usize, Scope)>,
    pub items: BTreeMap<String, u32>,
    pub binding: Binding,
}

impl Stage<'_> {
    fn require(&self, scope: &Scope, names: References) -> Result<(), Rehearsed> {
        names.steps.iter().find(|id| !scope.has_step(id)).map_or(Ok(()), |missing| {
            Err(Rehearsed::Unknown { reason: format!("{} has to run first.", self.program.name(missing)) })
        })
    }

    /// Passes if the conditions of these steps hold. One that names the item is left out until there is one.
    fn wanted(
        &self,
        steps: impl Iterator<Item = usize>,
        scope: &Scope,
        has_item: bool,
    ) -> Result<(), Rehearsed> {
        for when in steps.filter_map(|index| self.program.step(index).when.as_deref()) {
            let names = References::in_check(when);
            if has_item || !names.item {
                self.require(scope, names)?;
                scope.holds(when).map_err(would_fail)?.then_some(()).ok_or(Rehearsed::Skipped)?;
            }
        }
        Ok(())
    }

    /// What the step sees: in a fan-out, the first item that its condition lets through.
    fn scope_of(&mut self, index: usize) -> Result<Scope, Rehearsed> {
        let (program, outline) = (self.program, &self.program.outline);
        let Some(fan) = program.fan_of(index) else { return Ok(self.known.clone()) };
        if let Some((_, scope)) = self.packet.as_ref().filter(|(played, _)| *played == fan) {
            return Ok(scope.clone());
        }
        let list = program.step(fan).for_each.as_deref().unwrap_or_default();
        self.wanted(outline.with_phases(fan), &self.known, false)?;
        self.require(&self.known, References::in_check(list))?;
        let items = self.known.items(list, MAX_ITEMS).map_err(would_fail)?;
        let count = u32::try_from(items.len()).unwrap_or(u32::MAX);
        self.items
            .extend(program.members(fan).iter().map(|member| (program.step(*member).id.clone(), count)));
        let mut scopes = items
            .iter()
            .map(|item| self.known.clone().with("item", &serde_json::from_str(item).unwrap_or_default()));
        let is_wanted =
            |scope: &Scope| !matches!(self.wanted([fan].into_iter(), scope, true), Err(Rehearsed::Skipped));
        let scope = scopes.find(is_wanted).ok_or(Rehearsed::Skipped)?;
        self.packet = Some((fan, scope.clone()));
        Ok(scope)
    }

    fn propose(&mut self, index: usize, tool: &str, site: &Site) -> Result<(Proposal, Scope), Rehearsed> {
        let (scope, with) = (self.scope_of(index)?, &self.program.step(index).with);
        self.wanted(self.program.outline.with_phases(index), &scope, true)?;
        self.require(&scope, References::in_arguments(with))?;
        let proposal = self.program.propose(tool, with, &scope, site.tools);
        Ok((proposal.map_err(|failure| Rehearsed::WouldFail { failure })?, scope))
    }

    pub(super) fn rehearse(
        &mut self,
        index: usize,
        tool: &str,
        site: &Site,
        follows_effect: bool,
    ) -> (Option<Proposal>, Rehearsed) {
        let (proposal, scope) = match self.propose(index, tool, site) {
            Ok(proposed) => proposed,
            Err(outcome) => return (None, outcome),
        };
        let is_source = !follows_effect
            && self.program.fan_of(index).is_none()
            && tool != ASK_MODEL
            && proposal.action.is_read();
        let outcome = match tool {
            tools::BY_MODEL => Rehearsed::Unknown {
                reason: "The model chooses its calls in the run, and each passes the gate then.".into(),
            },
            _ if self.depth == Depth::Sources && !is_source => {
                Rehearsed::Unknown { reason: "It is not a source.".into() }
            }
            _ => self.play(index, &proposal, scope, site, follows_effect).unwrap_or_else(|failure| {
                match follows_effect {
                    true => Rehearsed::Unknown {
                        reason: format!(
                            "It depends on what earlier steps change. For now: {}",
                            failure.message
                        ),
                    },
                    false => Rehearsed::WouldFail { failure },
                }
            }),
        };
        (Some(proposal), outcome)
    }

    fn play(
        &mut self,
        index: usize,
        proposal: &Proposal,
        scope: Scope,
        site: &Site,
        follows_effect: bool,
    ) -> Result<Rehearsed, Failure> {
        let (program, step) = (self.program, self.program.step(index));
        let (planned, failed) = (&program.assessment.steps[index], |error: ToolError| Failure::from(&error));
        let output_of = |id: &str| {
            Ok(scope.has_step(id).then(|| scope.value(&format!("steps[{id:?}].output")).ok()).flatten())
        };
        let sourced =
            program.with_sources(index, proposal, output_of).map_err(|error| failed(error.into()))?;
        let proposal = &*sourced;
        let Ok(permit) = gate::admit(Mode::Planning, proposal) else {
            // One packet's values do not stand for the others.
            if !planned.repeated && planned.call.as_ref().is_some_and(|call| call.asks) {
                self.binding.calls.insert(step.id.clone(), proposal.digest.clone());
            }
            return Ok(Rehearsed::WouldDo { preview: site.preview(proposal).map_err(failed)? });
        };
        if let Some(most) =
            program.plan.budget.max_cost.filter(|most| self.spent + proposal.most_cost > *most)
        {
            let reason = format!(
                "It could cost up to {}, and the budget ({most}) has no room for that.",
                proposal.most_cost
            );
            return Ok(Rehearsed::Unknown { reason });
        }
        let result = permit.perform(site);
        let paid_for = result.as_ref().map_or_else(|error| error.output.as_deref(), Some);
        self.spent = self.spent + paid_for.map(|output| output.cost).unwrap_or_default();
        let output = result.map_err(failed)?.value;
        if self.require(&scope, References::in_step(step)).is_ok() {
            program.check(index, scope, &output)?;
        }
        match self.packet.as_mut().filter(|_| planned.repeated) {
            Some((_, packet)) => packet.add_step(&step.id, &output),
            None => {
                self.known.add_step(&step.id, &output);
                self.binding
                    .sources
                    .extend((!follows_effect).then(|| (step.id.clone(), sources::digest(&output))));
            }
        }
        self.read.insert(step.id.clone());
        Ok(Rehearsed::Read { output: (output.to_string().len() <= SHOWN_OUTPUT_BYTES).then_some(output) })
    }

    pub(super) fn assumptions(&self) -> Vec<(String, bool)> {
        let assumptions = self.program.plan.checks.iter().filter(|it| it.kind == CheckKind::Assumption);
        let known =
            assumptions.filter(|it| self.require(&self.known, References::in_check(&it.check)).is_ok());
        known.map(|it| (it.text.clone(), self.known.holds(&it.check) == Ok(true))).collect()
    }
}

fn would_fail(why: String) -> Rehearsed {
    Rehearsed::WouldFail { failure: Failure::new(why, EDIT_THE_STEP) }
}
