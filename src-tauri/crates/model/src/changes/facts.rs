//! Reduces every part of a plan to a list of named facts, which one rule compares.

use super::align::Pairs;
use super::{ChangeVerdict, FieldStyle, Gravity, PartField, PartStatus, TextMark, readable, words};
use crate::material::prose;
use crate::plan::FailurePolicy;
use rust_decimal::Decimal;
use serde_json::Value;

pub(super) struct Fact {
    /// Pairs it with the other version's.
    pub(super) key: String,
    pub(super) label: String,
    /// How a sentence names it: "the time limit".
    pub(super) noun: String,
    pub(super) exact: Value,
    pub(super) shown: String,
    pub(super) rule: Rule,
    pub(super) gravity: Gravity,
}

#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// Any change is material, for this reason.
    Exact(&'static str),
    /// Material unless only formatting and white space changed.
    Prose,
    /// The title or description of a step that has a tool.
    Caption,
    PlanTitle,
    /// Cosmetic when it is lowered.
    Limit(Decimal),
}

pub(super) const RUNS: Rule = Rule::Exact("It changes what will run.");
pub(super) const GUARDS: Rule =
    Rule::Exact("It changes what is checked, or what happens when something goes wrong.");
pub(super) const ORDER: &str = "An approval covers the order.";
pub(super) const WORDING: &str = "An approval covers the wording.";

impl Fact {
    pub(super) fn new(label: &str, exact: impl Into<Value>, shown: impl Into<String>, rule: Rule) -> Self {
        let gravity = match rule {
            Rule::Exact(WORDING) | Rule::Prose | Rule::Caption | Rule::PlanTitle => Gravity::Wording,
            Rule::Exact(ORDER) => Gravity::Order,
            Rule::Exact(_) => Gravity::Action,
            Rule::Limit(_) => Gravity::Safeguard,
        };
        let noun = format!("the {}", label.to_lowercase());
        Self {
            key: label.into(),
            label: label.into(),
            noun,
            exact: exact.into(),
            shown: shown.into(),
            rule,
            gravity,
        }
    }

    pub(super) fn text(label: &str, text: &str, rule: Rule) -> Self {
        Self::new(label, text, text, rule)
    }

    pub(super) fn markdown(label: &str, source: &str, rule: Rule) -> Self {
        Self::new(label, source, readable::markdown(source), rule)
    }

    pub(super) fn line(label: &str, source: &str, rule: Rule) -> Self {
        Self::new(label, source, readable::line(source), rule)
    }

    pub(super) fn called(self, noun: impl Into<String>) -> Self {
        Self { noun: noun.into(), ..self }
    }

    pub(super) fn failure_policy(policy: FailurePolicy) -> Self {
        Self::new("If it fails", serde_json::json!(policy), policy.in_words(), GUARDS)
            .called("what happens on failure")
    }

    fn source(&self) -> &str {
        self.exact.as_str().unwrap_or_default()
    }

    /// For a change that the readable text hides, such as the number 5 becoming the text "5".
    fn as_written(&self, other: &Self) -> String {
        if self.exact.is_string() && other.exact.is_string() {
            self.source().into()
        } else {
            self.exact.to_string()
        }
    }
}

/// A fact in both versions. At least one of them has it.
pub(super) struct Compared<'a> {
    /// The new one, or else the old.
    pub(super) fact: &'a Fact,
    pub(super) field: PartField,
}

/// Compares the facts of a part. `None` stands for a version that lacks the whole part.
pub(super) fn compare<'a>(old: Option<&'a [Fact]>, new: Option<&'a [Fact]>) -> Vec<Compared<'a>> {
    let in_both = old.is_some() && new.is_some();
    let (old, new) = (old.unwrap_or_default(), new.unwrap_or_default());
    let pairs = Pairs::new(old, new).by(old, new, |fact| Some(&fact.key));
    let compared = |slot: super::align::Slot| {
        let (old, new) = (slot.old.map(|index| &old[index]), slot.new.map(|index| &new[index]));
        let fact = new.or(old)?;
        let changed = old.map(|fact| &fact.exact) != new.map(|fact| &fact.exact);
        let verdict = (changed && in_both).then(|| judge(old, new, fact.rule));
        let material = verdict.as_ref().is_some_and(|verdict| verdict.material);
        let (status, pieces) = match (old, new) {
            (None, _) => (PartStatus::Added, words::whole(TextMark::Added, fact.shown.clone())),
            (_, None) => (PartStatus::Removed, words::whole(TextMark::Removed, fact.shown.clone())),
            _ if !changed => (PartStatus::Same, words::whole(TextMark::Same, fact.shown.clone())),
            (Some(old), Some(new)) if material && old.shown == new.shown => {
                (PartStatus::Changed, words::difference(&old.as_written(new), &new.as_written(old)))
            }
            (Some(old), Some(new)) => (PartStatus::Changed, words::difference(&old.shown, &new.shown)),
        };
        let style = match fact.label.as_str() {
            "Description" | "Text" if matches!(fact.rule, Rule::Prose | Rule::Caption) => FieldStyle::Prose,
            _ => FieldStyle::Value,
        };
        let markdown = (style == FieldStyle::Prose && !changed).then(|| fact.source().into());
        let field = PartField { label: fact.label.clone(), style, status, pieces, verdict, markdown };
        Some(Compared { fact, field })
    };
    pairs.all_slots().into_iter().filter_map(compared).collect()
}

/// The first field, which is a part's title, and the others that have something to show.
pub(super) fn into_fields(compared: Vec<Compared>) -> (PartField, Vec<PartField>) {
    let mut fields = compared.into_iter().map(|compared| compared.field);
    let title = fields.next().unwrap_or_else(|| fixed_title(""));
    (title, fields.filter(|field| !field.pieces.is_empty() || field.verdict.is_some()).collect())
}

fn fixed_title(text: &str) -> PartField {
    let pieces = words::whole(TextMark::Same, text.into());
    PartField {
        label: "Title".into(),
        style: FieldStyle::Value,
        status: PartStatus::Same,
        pieces,
        verdict: None,
        markdown: None,
    }
}

fn judge(old: Option<&Fact>, new: Option<&Fact>, rule: Rule) -> ChangeVerdict {
    let same_prose = || old.zip(new).is_some_and(|(old, new)| prose(old.source()) == prose(new.source()));
    let (material, reason) = match (old.map(|old| old.rule), rule) {
        (_, Rule::Exact(reason)) => (true, reason),
        (_, Rule::PlanTitle) => (false, "The plan’s title does not change what runs."),
        (Some(Rule::Limit(before)), Rule::Limit(after)) if new.is_none() || after > before => {
            (true, "A run may now use more than before.")
        }
        (_, Rule::Limit(_)) => (false, "A lower budget stays within the old one."),
        (_, Rule::Prose | Rule::Caption) if same_prose() => (false, "Only formatting or spacing changed."),
        (Some(Rule::Caption), Rule::Caption) => {
            (false, "A tool does this step, so its words only describe it.")
        }
        (_, Rule::Prose | Rule::Caption) => (true, WORDING),
    };
    ChangeVerdict { material, reason: reason.into() }
}
