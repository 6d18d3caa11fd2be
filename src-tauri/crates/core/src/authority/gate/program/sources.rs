//! The earlier steps that a table's rows come from. They know what the rows do not say: how their file spelled
//! each cell, its currency, and the columns of a table that has no rows.

use super::Program;
use crate::Result;
use crate::authority::gate::Proposal;
use crate::tools::Source;
use countersign_model::plan::Args;
use countersign_model::table::Tabled;
use countersign_model::template::References;
use serde_json::Value;
use std::borrow::Cow;

/// If the tool needs to know where this argument's rows come from: the test for the tools that can tell it.
fn wanted_sources(tool: &str, argument: &Value, is_table: bool) -> Option<fn(&str) -> bool> {
    let row = Value::Object(Args::new());
    let rows =
        if is_table { Some(std::slice::from_ref(&row)) } else { argument.as_array().map(Vec::as_slice) };
    match rows.filter(|_| tool.starts_with("table."))?.first() {
        None => Some(|earlier| earlier.starts_with("table.") || earlier == "db.query"),
        Some(Value::Object(_))
            if ["table.write", "table.group", "table.join", "table.append", "table.update"]
                .contains(&tool) =>
        {
            Some(|earlier| earlier == "table.read")
        }
        Some(_) => None,
    }
}

impl Program<'_> {
    /// The steps whose outputs go into this argument, directly or not, the nearest first.
    fn ancestors(&self, index: usize, argument: &str) -> Vec<usize> {
        let named = |index: usize, with: &Args| {
            let mut names = References::in_arguments(with);
            let list =
                self.fan_of(index).filter(|_| names.item).and_then(|fan| self.step(fan).for_each.as_ref());
            names.steps.extend(list.into_iter().flat_map(|list| References::in_check(list).steps));
            names.steps.iter().filter_map(|id| self.outline.index(id)).collect::<Vec<_>>()
        };
        let own = self.step(index).with.get(argument).map(|value| (argument.to_string(), value.clone()));
        let (mut found, mut next) = (named(index, &own.into_iter().collect()), 0);
        while let Some(&at) = found.get(next) {
            for earlier in named(at, &self.step(at).with).into_iter().chain(self.outline.inside(at)) {
                if !found.contains(&earlier) {
                    found.push(earlier);
                }
            }
            next += 1;
        }
        found
    }

    /// The call, with those outputs of its ancestors that its tool has a use for.
    pub(crate) fn with_sources<'p>(
        &self,
        index: usize,
        proposal: &'p Proposal,
        output_of: impl Fn(&str) -> Result<Option<Tabled>>,
    ) -> Result<Cow<'p, Proposal>> {
        let mut sources = Vec::new();
        for (argument, value) in proposal.with.iter().filter(|_| proposal.reversing.is_none()) {
            let is_table = proposal.tables.iter().any(|(pointer, _)| pointer[1..] == *argument);
            let Some(is_wanted) = wanted_sources(&proposal.tool, value, is_table) else { continue };
            for step in self.ancestors(index, argument).into_iter().map(|at| self.step(at)) {
                let Some(tool) = step.tool.as_ref().filter(|tool| is_wanted(tool)) else { continue };
                // A repeated step has a result for each item.
                let outputs = match output_of(&step.id)? {
                    Some(output) if output.json["results"].is_array() => {
                        let results: Vec<Value> =
                            serde_json::from_value(output.into_json()["results"].take())?;
                        results.into_iter().map(Tabled::from).collect()
                    }
                    output => Vec::from_iter(output),
                };
                sources.extend(outputs.into_iter().map(|output| Source {
                    argument: argument.clone(),
                    tool: tool.clone(),
                    output,
                }));
            }
        }
        Ok(match sources.is_empty() {
            true => Cow::Borrowed(proposal),
            false => Cow::Owned(Proposal { sources: sources.into(), ..proposal.clone() }),
        })
    }
}
