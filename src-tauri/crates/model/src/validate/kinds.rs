//! Finds comparisons and sums that no run could work out, from the kinds of the inputs and of the tools' results.

use super::Validator;
use crate::plan::{InputType, Step, shape_of_answers};
use crate::template::{References, Scope, Source};
use serde_json::{Map, Value, json};

impl Validator<'_> {
    pub(super) fn kinds(&mut self, field: &str, source: &str, kind: Source, names: &References) {
        let named = self.plan.inputs.iter().filter(|input| names.inputs.contains(&input.name));
        let inputs: Map<_, _> = named.map(|input| (input.name.clone(), input.kind.shape())).collect();
        let own = self.step.map(|index| self.outline.nodes[index].step);
        let mut scope = Scope::foreseen()
            .with("inputs", &json!({ "properties": inputs }))
            .with("today", &InputType::Date.shape())
            .with("now", &InputType::Date.shape())
            .with("row", &Value::Null)
            .with("item", &Value::Null)
            .with("evidence", &Value::Null);
        if source.contains("output") {
            scope = scope.with("output", &own.map(|step| self.result_of(step)).unwrap_or_default());
        }
        for id in &names.steps {
            // From outside, a repeated step gives the results of all its items.
            let step = self.outline.node(id).map(|node| node.step).filter(|step| step.for_each.is_none());
            scope.add_step(id, &step.map(|step| self.result_of(step)).unwrap_or_default());
        }
        if let Some(why) = scope.foreseen_fault(source, kind) {
            let hint = match kind {
                _ if why.ends_with("is unknown.") => "Correct the template.",
                _ if why.contains("none of the styles") => "Choose one of those.",
                _ if why.ends_with("is a date, not a number.") => {
                    "Count with dates as in “today | add_days(14)” and “days_between(from, to)”."
                }
                Source::Condition => {
                    "A condition compares like with like and gives yes or no, as in “count > 0”."
                }
                _ => "Compute with numbers, and compare like with like.",
            };
            self.error(field, why, hint);
        }
    }

    fn result_of(&self, step: &Step) -> Value {
        if step.asks() {
            return shape_of_answers(&step.ask);
        }
        let spec = step.tool.as_deref().and_then(|tool| self.tools.spec(tool));
        spec.map(|spec| spec.output.clone()).unwrap_or_default()
    }
}
