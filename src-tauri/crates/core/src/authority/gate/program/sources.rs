//! The earlier steps that a table's rows come from. They know what the rows do not say: how their file spelled
//! each cell, its currency, and the columns of a table that has no rows.

use super::Program;
use crate::Result;
use crate::authority::gate::Proposal;
use crate::tools::Source;
use countersign_model::plan::Args;
use countersign_model::template::References;
use serde_json::Value;
use std::borrow::Cow;

/// If the tool needs to know where this argument's rows come from: the test for the tools that can tell it.
fn wanted_sources(tool: &str, argument: &Value) -> Option<fn(&str) -> bool> {
    match argument.as_array().filter(|_| tool.starts_with("table."))?.first() {
        None => Some(|earlier| earlier.starts_with("table.") || earlier == "db.query"),
        Some(Value::Object(_)) if ["table.write", "table.group", "table.join"].contains(&tool) => {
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
        output_of: impl Fn(&str) -> Result<Option<Value>>,
    ) -> Result<Cow<'p, Proposal>> {
        let mut sources = Vec::new();
        for (argument, value) in proposal.with.iter().filter(|_| proposal.reversing.is_none()) {
            let Some(is_wanted) = wanted_sources(&proposal.tool, value) else { continue };
            for step in self.ancestors(index, argument).into_iter().map(|at| self.step(at)) {
                let Some(tool) = step.tool.as_ref().filter(|tool| is_wanted(tool)) else { continue };
                // A repeated step has a result for each item.
                let outputs = match output_of(&step.id)? {
                    Some(mut output) if output["results"].is_array() => {
                        serde_json::from_value(output["results"].take())?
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
