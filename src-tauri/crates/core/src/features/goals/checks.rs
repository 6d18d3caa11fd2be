//! Finding out how things stand, by reading through the gate. No worker's word counts here.

use super::State;
use crate::features::connections::Connections;
use crate::home::Home;
use crate::runs::Runs;
use crate::tools::Toolbox;
use crate::tools::hiding::Finder;
use crate::{Code, Result, record};
use countersign_model::goal::Check;
use countersign_model::plan::{Args, Money, Span};
use countersign_model::template::Scope;
use countersign_model::tool::Catalog;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use std::time::Instant;

const WHO: &str = "A goal's check";

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct Findings {
    pub done: Finding,
    pub validation: Vec<Finding>,
    /// Those that have a check of their own, and were not reached before.
    pub checkpoints: Vec<Finding>,
    pub cost: Money,
    pub took: Span,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct Finding {
    pub text: String,
    pub holds: Holds,
    /// What was read, or why it could not be.
    pub evidence: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Holds {
    Yes,
    No,
    /// What it reads is not there yet.
    NotYet,
    /// Its tool or its service cannot be reached.
    Unavailable,
    /// It has no check.
    ForAPerson,
}

impl Findings {
    /// The done condition, then the validations.
    pub(super) fn all(&self) -> impl Iterator<Item = &Finding> {
        [&self.done].into_iter().chain(&self.validation)
    }

    pub(super) fn failing(&self) -> Option<&Finding> {
        self.validation.iter().find(|finding| finding.holds == Holds::No)
    }
}

impl Finding {
    pub(super) fn in_words(&self) -> String {
        let verdict = match self.holds {
            Holds::Yes => "holds",
            Holds::No => "does not hold",
            Holds::NotYet | Holds::Unavailable => "cannot be checked yet",
            Holds::ForAPerson => "is for a person to judge",
        };
        format!("“{}” {verdict}. {}", self.text.trim_end_matches('.'), self.evidence).trim_end().into()
    }
}

pub(super) struct Checker<'a> {
    home: &'a Home,
    tools: Toolbox,
    cost: Money,
}

impl<'a> Checker<'a> {
    pub(super) fn new(home: &'a Home) -> Result<Self> {
        Ok(Self { home, tools: home.store.read(|conn| home.toolbox(conn))?, cost: Money::default() })
    }

    pub(super) fn findings(mut self, state: &State) -> Findings {
        let (goal, began) = (&state.goal, Instant::now());
        let mut done = self.find(&goal.done_condition);
        if done.text.trim().is_empty() {
            done.text = goal.title();
        }
        let validation = goal.validation.iter().map(|check| self.find(check)).collect();
        let open = goal.checkpoints.iter().filter(|it| it.check.is_some() && !state.has_reached(&it.text));
        let checkpoints = open.map(|check| self.find(check)).collect();
        Findings { done, validation, checkpoints, cost: self.cost, took: began.elapsed().into() }
    }

    fn find(&mut self, check: &Check) -> Finding {
        let (holds, evidence) = match &check.check {
            Some(expression) => self.test(check, expression).unwrap_or_else(|setback| setback),
            None => (Holds::ForAPerson, String::new()),
        };
        Finding { text: check.text.clone(), holds, evidence: Finder::default().text(&evidence) }
    }

    fn test(&mut self, check: &Check, expression: &str) -> Result<(Holds, String), (Holds, String)> {
        check.flaw().map_or(Ok(()), |why| Err((Holds::No, why)))?;
        let (mut outputs, mut evidence) = (Vec::<(&str, Value)>::new(), Vec::new());
        let now = record::here(self.home.now());
        let scope = |outputs: &[(&str, Value)]| {
            let named = outputs.iter().map(|(id, output)| (*id, output));
            Scope::new(&Args::new(), named, outputs.last().map(|(_, output)| output)).at(&now)
        };
        for read in &check.reads {
            let with = scope(&outputs).fill(&read.tool, &read.with).map_err(|why| (Holds::No, why))?;
            let sentence =
                self.tools.action(&read.tool, &with).map_err(|why| (Holds::Unavailable, why))?.sentence;
            let is_remote = self.tools.connection(&read.tool, &with).is_some();
            let (mut output, vault) =
                Runs::of(self.home).read_with_vault(WHO, &read.tool, with, &|| false).map_err(|error| {
                    let is_out_of_reach =
                        error.is(Code::PlanningMode) || (is_remote && error.is(Code::ToolNotDone));
                    (if is_out_of_reach { Holds::Unavailable } else { Holds::NotYet }, error.message)
                })?;
            self.cost = self.cost + output.cost;
            let count = output.value["count"].as_u64().map(|count| format!(" ({count} found)"));
            evidence.push(format!("{sentence}{}.", count.unwrap_or_default()));
            vault.restore(&mut output.value);
            outputs.push((&read.id, output.value));
        }
        let holds = scope(&outputs).holds(expression).map_err(|why| (Holds::No, why))?;
        Ok((if holds { Holds::Yes } else { Holds::No }, evidence.join(" ")))
    }

    /// What is known of a source, or that it is missing. Only files and connections can be looked for.
    pub(super) fn source(&self, name: &str) -> Result<String, String> {
        if Connections::of(self.home).get(name).is_ok() {
            return Ok(format!("The connection {name} is set up."));
        }
        let (folder, file) = name.trim().rsplit_once(std::path::is_separator).unwrap_or((".", name.trim()));
        let list = |path: &str, pattern: &str| {
            let with =
                [("path", path), ("pattern", pattern)].map(|(key, value)| (key.to_owned(), value.into()));
            let found =
                Runs::of(self.home).call_while_planning(WHO, "file.list", Args::from_iter(with), &|| false);
            found.ok().and_then(|found| found.value["count"].as_u64())
        };
        let has_ending = file.rsplit_once('.').is_some_and(|(_, ending)| (1..5).contains(&ending.len()));
        match (list(folder, file), list(name, "*")) {
            (Some(1..), _) | (_, Some(_)) => Ok(format!("{name} is in the working folder.")),
            _ if name.contains("://") || !(has_ending || file.is_empty()) => {
                Ok(format!("{name} was not looked for."))
            }
            _ => Err(format!("The source {name} is not in the working folder.")),
        }
    }
}
