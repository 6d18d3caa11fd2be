//! The facts of a step's keys, and sentences for those changes that have better ones than "it changed".

use super::facts::{Fact, GUARDS, RUNS, Rule, WORDING};
use super::steps::Versions;
use super::{Gravity, PartStatus, readable};
use crate::format::text::capitalized;
use crate::plan::{Governs, Holds, KEYS, Key, Step, Verify, questions_in_words};
use crate::template::{condition_in_words, expression_in_words};
use serde_json::{Value, json};

impl Versions<'_> {
    /// Each key that is set, followed by the arguments that go with it.
    pub(super) fn facts_of_keys(&self, step: &Step) -> Vec<Fact> {
        let mut facts = Vec::new();
        // Whether the run stops for a signature matters most, so it is said first.
        let (first, rest): (Vec<_>, Vec<_>) = KEYS.iter().partition(|key| key.name == "approval");
        for key in first.into_iter().chain(rest) {
            facts.extend(key.value(step).and_then(|value| self.fact(key, step, value)));
            if let Holds::Tool(slot) = &key.holds {
                facts.extend(self.arguments((slot.get)(step).as_deref(), &step.with));
            } else if let Holds::Call(slot) = &key.holds
                && let Some(call) = (slot.get)(step)
            {
                let (name, owner) = (key.name, capitalized(key.name));
                facts.extend(self.arguments(Some(&call.tool), &call.with).into_iter().map(|fact| Fact {
                    key: format!("{name}{}", fact.key),
                    label: format!("{owner} › {}", fact.label),
                    noun: format!("the {name}’s {}", fact.noun),
                    ..fact
                }));
            }
        }
        facts
    }

    fn fact(&self, key: &Key, step: &Step, mut exact: Value) -> Option<Fact> {
        let text = exact.as_str().unwrap_or_default();
        let shown = match &key.holds {
            Holds::Text(_) | Holds::Flag(_) | Holds::Count(_) => readable::value(&exact, &str::to_owned),
            Holds::Prose(_) => readable::markdown(text),
            Holds::Expression(_) | Holds::List(_) => expression_in_words(text, self),
            Holds::Condition(_) | Holds::Check(_) => condition_in_words(text, self),
            Holds::Span(slot) => (slot.get)(step).as_ref()?.in_words(),
            Holds::Policy(slot) => Fact::failure_policy((*(slot.get)(step))?).shown,
            Holds::Verify(slot) => self.verified((slot.get)(step).as_ref()?),
            Holds::Questions(slot) => {
                questions_in_words((slot.get)(step), &|rows| expression_in_words(rows, self)).join("; ")
            }
            Holds::Tool(_) => self.tool_title(text),
            Holds::Call(slot) => {
                // Its arguments are facts of their own.
                exact = exact["tool"].take();
                self.tool_title(&(slot.get)(step).as_ref()?.tool)
            }
        };
        let rule = match (&key.holds, key.about.governs) {
            (Holds::Prose(_), _) => Rule::Prose,
            (_, Governs::WhatRuns) => RUNS,
            (_, Governs::Safeguard) => GUARDS,
            (_, Governs::Who) => Rule::Exact("It changes who does the step."),
            (_, Governs::Wording) => Rule::Exact(WORDING),
        };
        let fact = Fact::new(key.about.label, exact, key.about.shown.replace("{}", &shown), rule);
        Some(Fact { key: key.name.into(), noun: key.about.noun.map_or(fact.noun, Into::into), ..fact })
    }

    fn tool_title(&self, tool: &str) -> String {
        self.tools.spec(tool).map_or(tool, |spec| &spec.title).into()
    }

    fn verified(&self, verify: &Verify) -> String {
        let rule = |check: &str| format!("the rule that {}", condition_in_words(check, self));
        match verify {
            Verify::Expression { check } => rule(check),
            Verify::Tool { tool, with, check } => {
                let rule = check.as_deref().map(|check| format!(", and {}", rule(check))).unwrap_or_default();
                format!("{} ({}){rule}", self.tool_title(tool), self.in_words(&json!(with)))
            }
            Verify::Model { connection, question } => {
                format!("the model {connection}, asked: {}", self.in_words(&json!(question)))
            }
        }
    }
}

/// What follows "Step 2" in a sentence about such a change.
pub(super) fn own_words(key: &str, status: PartStatus, shown: &str) -> Option<(Gravity, String)> {
    use PartStatus::{Added, Removed};
    Some(match (key, status) {
        ("approval", Removed) => (Gravity::Safeguard, "no longer stops for approval".into()),
        ("approval", _) => (Gravity::Safer, "now stops for approval".into()),
        ("check", Removed) => (Gravity::Safeguard, "no longer checks its result".into()),
        ("check", Added) => (Gravity::Safer, "now checks its result".into()),
        ("undo", Removed) => (Gravity::Safeguard, "no longer has an undo".into()),
        ("for_each", Removed) => (Gravity::Action, "is now done only once".into()),
        ("for_each", _) => (Gravity::Reach, format!("is now done for each item in {shown}")),
        ("when", Removed) => (Gravity::Reach, "is now always done".into()),
        ("when", Added) => (Gravity::Action, format!("is now done only if {shown}")),
        ("parallel_effects", Removed) => (Gravity::Safer, "now makes its changes one at a time".into()),
        ("parallel_effects", _) => (Gravity::Safeguard, "now makes several changes at a time".into()),
        ("ask", Removed) => (Gravity::Safeguard, "no longer asks a person for anything".into()),
        ("ask", _) => (Gravity::Action, format!("now asks for {shown}")),
        ("verify", Removed) => (Gravity::Safeguard, "is no longer verified".into()),
        ("verify", Added) => (Gravity::Safer, format!("is now verified by {shown}")),
        _ => return None,
    })
}
