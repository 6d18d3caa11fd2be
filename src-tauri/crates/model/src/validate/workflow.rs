//! The keys that make a plan a workflow: `for_each` with those that go with it, and `verify`.

use super::{MAX_WORKERS, Sees, Validator};
use crate::plan::{Step, Verify};
use crate::template::Source;

impl Validator<'_> {
    pub(super) fn workflow(&mut self, index: usize, step: &Step) {
        match &step.for_each {
            Some(list) => self.fan_out(index, list),
            None if step.item_key.is_some() || step.parallel_effects => {
                let field = if step.parallel_effects { "parallel_effects" } else { "item_key" };
                let message =
                    format!("“{field}” means nothing in a step that is not repeated for each item.");
                self.error(field, message, "Add “for_each”, or remove the key.");
            }
            None => {}
        }
        if step.workers.is_some_and(|workers| !(1..=MAX_WORKERS).contains(&workers)) {
            let message = format!("From 1 to {MAX_WORKERS} things can be done at a time.");
            self.error("workers", message, "Choose a number in that range.");
        }
        let fan = self.outline.fan_of(index);
        if fan.is_some() && step.is_manual() && !step.asks() {
            let message = "A step that a person does cannot be repeated for each item.";
            self.error(
                "for_each",
                message,
                "Give it an action or something to ask, or move it after the repeated steps.",
            );
        }
        let group_of = |index| self.outline.fan_of(index).filter(|fan| *fan != index);
        let needs = step.needs.iter().filter_map(|need| self.outline.index(need));
        if needs.map(group_of).any(|group| group != group_of(index)) {
            let message = "Steps inside and outside a repeated group cannot wait for each other.";
            self.error("needs", message, "Link to the group as a whole.");
        }
        if let Some(verify) = &step.verify {
            self.verify(step, verify);
        }
    }

    fn fan_out(&mut self, index: usize, list: &str) {
        match list.trim() {
            "" => self.error("for_each", "No list is chosen.", "Pick one, such as the rows of a table."),
            _ => self.expression("for_each", list, Source::Expression, Sees::NoItem),
        }
        if self.outline.fan_of(index) != Some(index) {
            let message = "A step inside a repeated group cannot be repeated itself.";
            self.error("for_each", message, "Make one list of all the items first, and repeat over that.");
        }
    }

    fn verify(&mut self, step: &Step, verify: &Verify) {
        if step.is_manual() {
            let hint = "Verify it in a step of its own.";
            self.error("verify", "A step that a person does has no finding to verify.", hint);
        }
        if verify.check().is_some_and(|check| check.trim().is_empty()) {
            self.error("verify.check", "The verification has no rule yet.", "Say what must hold.");
        } else if let Some(check) = verify.check() {
            let sees = if verify.call().is_some() { Sees::Evidence } else { Sees::Output };
            self.expression("verify.check", check, Source::Condition, sees);
        }
        if let Some(call) = verify.call() {
            self.call("verify.", &call.tool, &call.with, Sees::Output);
        }
    }

    /// Whether `used` can be read by the step being checked, as far as repeating goes. If not, says so.
    pub(super) fn is_in_reach(&mut self, field: &str, used: usize) -> bool {
        let Some(group) = self.outline.group_hiding(used, self.step) else { return true };
        let (number, group) = (&self.outline.nodes[used].number, &self.outline.nodes[group].step.id);
        let message = format!("Step {number} is repeated for each item, so it has no single result.");
        self.error(field, message, format!("Use the list steps.{group}.output.results."));
        false
    }
}
