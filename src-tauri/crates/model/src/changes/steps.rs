//! Compares the steps, matched by id.

use super::actions::{self, Doing};
use super::align::{Pairs, Slot};
use super::facts::{self, Compared, Fact, ORDER, RUNS, Rule, WORDING};
use super::sentences::{self, list, quote};
use super::{Change, Gravity, Part, PartKind, PartStatus, Place, Report, keys, readable};
use crate::format::text::capitalized;
use crate::plan::{Args, Node, Outline, Plan, Step};
use crate::risk::Risk;
use crate::template::{StepNames, pointer_to, template_in_words, with_braces};
use crate::tool::Catalog;
use serde_json::Value;
use std::collections::{HashMap, HashSet};

const NEEDS: &str = "Waits for";

pub(super) struct Versions<'a> {
    pub(super) old: Version<'a>,
    pub(super) new: Version<'a>,
    pub(super) tools: &'a dyn Catalog,
}

pub(super) struct Version<'a> {
    pub(super) plan: &'a Plan,
    pub(super) outline: Outline<'a>,
    pub(super) risk: Risk,
    doings: Vec<Doing>,
    /// For each step, whether it waits for just the sibling before it.
    in_sequence: Vec<bool>,
}

/// Both versions' steps as one tree in reading order, each with its depth.
pub(super) fn merge(old: &Outline, new: &Outline) -> Vec<(Slot, u32)> {
    let pairs = Pairs::new(&old.nodes, &new.nodes).by(&old.nodes, &new.nodes, |node| Some(&node.step.id));
    let (old_children, new_children) = (children(old), children(new));
    let mut merged = Vec::new();
    let mut waiting: Vec<_> = (pairs
        .slots(below(&old_children, Some(None)), below(&new_children, Some(None))))
    .into_iter()
    .rev()
    .map(|slot| (slot, 0))
    .collect();
    while let Some((slot, depth)) = waiting.pop() {
        merged.push((slot, depth));
        let inside =
            pairs.slots(below(&old_children, slot.old.map(Some)), below(&new_children, slot.new.map(Some)));
        waiting.extend(inside.into_iter().rev().map(|slot| (slot, depth + 1)));
    }
    merged
}

/// The steps in each phase, and under `None` those in no phase.
type Children = HashMap<Option<usize>, Vec<usize>>;

fn children(outline: &Outline) -> Children {
    let mut children = Children::new();
    outline
        .nodes
        .iter()
        .enumerate()
        .for_each(|(index, node)| children.entry(node.parent).or_default().push(index));
    children
}

fn below(children: &Children, parent: Option<Option<usize>>) -> &[usize] {
    parent.and_then(|parent| children.get(&parent)).map_or(&[], Vec::as_slice)
}

pub(super) fn compare(versions: &Versions, report: &mut Report) {
    for (slot, depth) in merge(&versions.old.outline, &versions.new.outline) {
        if let Some((part, changes)) = versions.compare_step(slot) {
            report.add(Part { depth, ..part }, changes);
        }
    }
}

impl<'a> Version<'a> {
    fn new(plan: &'a Plan, tools: &dyn Catalog) -> Self {
        let outline = Outline::new(plan);
        let (risk, doings) = actions::assessed(plan, tools);
        let mut last_in: HashMap<Option<usize>, &String> = HashMap::new();
        let in_sequence = (outline.nodes.iter())
            .map(|node| node.step.needs.iter().eq(last_in.insert(node.parent, &node.step.id)))
            .collect();
        Self { plan, outline, risk, doings, in_sequence }
    }
}

impl StepNames for Versions<'_> {
    /// The same words in both versions, so that renumbering marks nothing.
    fn name(&self, id: &str) -> Option<String> {
        self.node(id).map(|node| title_of(node.step))
    }

    fn is_repeated(&self, id: &str) -> bool {
        self.node(id).is_some_and(|node| node.step.for_each.is_some())
    }
}

impl<'a> Versions<'a> {
    pub(super) fn new(old: &'a Plan, new: &'a Plan, tools: &'a dyn Catalog) -> Self {
        Self { old: Version::new(old, tools), new: Version::new(new, tools), tools }
    }

    fn node(&self, id: &str) -> Option<&Node<'a>> {
        self.new.outline.node(id).or(self.old.outline.node(id))
    }

    fn step_names<'b>(&self, ids: impl IntoIterator<Item = &'b String>) -> Vec<String> {
        ids.into_iter().map(|id| self.name(id).unwrap_or_else(|| quote(id))).collect()
    }

    fn compare_step(&self, slot: Slot) -> Option<(Part, Vec<Change>)> {
        let old = slot.old.map(|index| &self.old.outline.nodes[index]);
        let new = slot.new.map(|index| &self.new.outline.nodes[index]);
        let node = new.or(old)?;
        let before = slot.old.map(|index| &self.old.doings[index]);
        let after = slot.new.map(|index| &self.new.doings[index]);
        // Following the step before goes without saying: if that is another one now, a step came, went or moved.
        let in_sequence = slot.old.is_none_or(|index| self.old.in_sequence[index])
            && slot.new.is_none_or(|index| self.new.in_sequence[index]);
        let facts = |node: &Node| self.facts(node.step, !in_sequence);
        let (old_facts, new_facts) = (old.map(facts), new.map(facts));
        let compared = facts::compare(old_facts.as_deref(), new_facts.as_deref());

        let mut changes = Vec::new();
        let mut call_changed = true;
        match (old.zip(before), new.zip(after)) {
            (Some((old, before)), Some((new, after))) => {
                let subject = format!("Step {}", new.number);
                let same_tool = old.step.tool == new.step.tool;
                call_changed = !same_tool || old.step.with != new.step.with;
                // Another tool takes other arguments, and its sentence says it all.
                let worth_saying = compared.iter().filter(|c| same_tool || !c.fact.key.starts_with('/'));
                changes.extend(worth_saying.filter_map(|compared| {
                    let change = sentences::of_fact(&subject, compared)?;
                    let words = self.own_words(&subject, compared, (old.step, new.step), (before, after));
                    Some(
                        words
                            .into_iter()
                            .fold(change, |change, (gravity, words)| change.reworded(gravity, words)),
                    )
                }));
                if !call_changed && self.old.plan.inputs != self.new.plan.inputs {
                    let through_inputs = actions::through_inputs(&subject, before, after);
                    call_changed = !through_inputs.is_empty();
                    changes.extend(through_inputs);
                }
                if changes.iter().any(|change| change.material) {
                    changes.extend(actions::risk_rise(&subject, before, after));
                }
                changes.extend(slot.moved.then(|| self.moved(old, new)));
            }
            (_, Some((new, after))) => changes.push(added(new, after)),
            _ => changes.push(removed(node)),
        }

        let (title, mut fields) = facts::into_fields(compared);
        if let Some(action) = actions::field(before, after, call_changed) {
            fields.insert(0, action);
        }
        let place = Place::Step { id: node.step.id.clone() };
        let part = Part {
            old_place: old.map(|_| place.clone()),
            place,
            moved: slot.moved,
            old_number: old.map(|node| node.number.clone()),
            new_number: new.map(|node| node.number.clone()),
            old_risk: before.map(|doing| doing.risk),
            new_risk: after.map(|doing| doing.risk),
            ..Part::new(PartKind::Step, title, fields)
        };
        Some((part, changes))
    }

    fn facts(&self, step: &Step, with_needs: bool) -> Vec<Fact> {
        let Step { title, description, needs, ticked, .. } = step;
        let words = if step.tool.is_some() { Rule::Caption } else { Rule::Prose };
        let mut facts =
            vec![Fact::line("Title", title, words), Fact::markdown("Description", description, words)];
        facts.extend(self.facts_of_keys(step));
        let waits_for =
            || if needs.is_empty() { "nothing".into() } else { self.step_names(needs).join("\n") };
        facts.extend(with_needs.then(|| Fact::new(NEEDS, needs.clone(), waits_for(), Rule::Exact(ORDER))));
        facts.extend(ticked.map(|ticked| {
            Fact::text("Checkbox", if ticked { "ticked" } else { "not ticked" }, Rule::Exact(WORDING))
        }));
        facts
    }

    pub(super) fn in_words(&self, value: &Value) -> String {
        readable::value(value, &|text| template_in_words(text, self))
    }

    /// A fact for each argument, and for each field inside one, keyed by its JSON pointer.
    pub(super) fn arguments(&self, tool: Option<&str>, with: &Args) -> Vec<Fact> {
        let schema = tool.and_then(|tool| self.tools.spec(tool)).map(|spec| &spec.arguments["properties"]);
        let mut facts = Vec::new();
        for (name, value) in &*with_braces(tool.unwrap_or_default(), with) {
            let title = schema.and_then(|schema| schema[name]["title"].as_str());
            self.argument(
                pointer_to("", name),
                title.map_or_else(|| capitalized(name), Into::into),
                value,
                &mut facts,
            );
        }
        facts
    }

    fn argument(&self, key: String, label: String, value: &Value, facts: &mut Vec<Fact>) {
        match value.as_object().filter(|fields| !fields.is_empty()) {
            Some(fields) => fields.iter().for_each(|(name, value)| {
                self.argument(pointer_to(&key, name), format!("{label} › {name}"), value, facts);
            }),
            None => {
                let shown = self.in_words(value);
                facts.push(Fact {
                    key,
                    ..Fact::new(&label, value.clone(), shown, RUNS).called(quote(&label))
                });
            }
        }
    }

    /// A better sentence than "the fact changed from this to that", where there is one.
    fn own_words(
        &self,
        subject: &str,
        compared: &Compared,
        (old, new): (&Step, &Step),
        (before, after): (&Doing, &Doing),
    ) -> Option<(Gravity, String)> {
        let said = |gravity, words: &str| Some((gravity, format!("{subject} {words}.")));
        match (compared.fact.key.as_str(), compared.field.status) {
            ("tool", PartStatus::Removed) => said(Gravity::Action, "is no longer done by a tool"),
            ("tool", status) => {
                let verb = if status == PartStatus::Added {
                    "is now done by a tool"
                } else {
                    "now does something else"
                };
                let gravity = if after.risk > Risk::Low { Gravity::Reach } else { Gravity::Action };
                said(gravity, &format!("{verb}: {}", after.sentence().unwrap_or(compared.fact.shown.clone())))
            }
            (NEEDS, _) => {
                let only_in = |one: &Step, other: &Step| {
                    let other: HashSet<_> = other.needs.iter().collect();
                    list(&self.step_names(one.needs.iter().filter(|id| !other.contains(id))))
                };
                let words = match (only_in(new, old).as_str(), only_in(old, new).as_str()) {
                    ("", "") => "lists the steps that it waits for differently".into(),
                    (more, "") => format!("now waits for {more}"),
                    ("", fewer) => format!("no longer waits for {fewer}"),
                    (more, fewer) => format!("now waits for {more} instead of {fewer}"),
                };
                said(Gravity::Order, &words)
            }
            (pointer, _) if pointer.starts_with('/') => actions::of_argument(subject, pointer, before, after),
            (key, status) => keys::own_words(key, status, &compared.fact.shown)
                .and_then(|(gravity, words)| said(gravity, &words)),
        }
    }

    fn moved(&self, old: &Node, new: &Node) -> Change {
        let phase = |outline: &Outline<'a>, node: &Node| node.parent.map(|index| outline.nodes[index].step);
        let whither = match (phase(&self.old.outline, old), phase(&self.new.outline, new)) {
            (Some(left), None) => format!("out of {}", title_of(left)),
            (left, Some(entered)) if left.is_none_or(|left| left.id != entered.id) => {
                format!("into {}", title_of(entered))
            }
            _ if old.number == new.number => "past other steps".into(),
            _ => format!("from step {} to step {}", old.number, new.number),
        };
        Change::material(Gravity::Order, format!("{} moved {whither}.", title_of(new.step)), ORDER)
    }
}

fn added(node: &Node, doing: &Doing) -> Change {
    let what = doing.sentence().unwrap_or_else(|| title_of(node.step));
    let gravity = if doing.risk >= Risk::High { Gravity::Reach } else { Gravity::Action };
    let change = Change::material(
        gravity,
        format!("Step {} is new: {what}.", node.number),
        "No earlier approval covers it.",
    );
    Change { new: Some(readable::line(&node.step.title)), ..change }
}

fn removed(node: &Node) -> Change {
    let sentence = format!("The step {} was removed.", title_of(node.step));
    let change = Change::material(Gravity::Safeguard, sentence, "The plan no longer does all that it did.");
    Change { old: Some(readable::line(&node.step.title)), ..change }
}

fn title_of(step: &Step) -> String {
    quote(&readable::line(&step.title))
}
