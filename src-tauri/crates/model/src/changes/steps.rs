//! Compares the steps, matched by id.

use super::actions::{self, Doing};
use super::align::{Pairs, Slot};
use super::facts::{self, Compared, Fact, GUARDS, ORDER, RUNS, Rule, WORDING};
use super::sentences::{self, capitalized, list, quote};
use super::workflow;
use super::{Change, Gravity, Part, PartKind, PartStatus, Place, Report, readable};
use crate::plan::{Args, Node, Outline, Plan, Step};
use crate::risk::Risk;
use crate::tool::Catalog;
use serde_json::Value;
use std::collections::{HashMap, HashSet};

const TOOL: &str = "Done by";
const NEEDS: &str = "Waits for";
const CHECK: &str = "Check";
const UNDO: &str = "Undone by";
const APPROVAL: &str = "Approval point";

pub(super) struct Versions<'a> {
    pub(super) old: Version<'a>,
    pub(super) new: Version<'a>,
    tools: &'a dyn Catalog,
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

impl<'a> Versions<'a> {
    pub(super) fn new(old: &'a Plan, new: &'a Plan, tools: &'a dyn Catalog) -> Self {
        Self { old: Version::new(old, tools), new: Version::new(new, tools), tools }
    }

    /// The same words in both versions, so that renumbering marks nothing.
    fn step_name(&self, id: &str) -> Option<String> {
        self.new.outline.node(id).or(self.old.outline.node(id)).map(|node| title_of(node.step))
    }

    fn step_names<'b>(&self, ids: impl IntoIterator<Item = &'b String>) -> Vec<String> {
        ids.into_iter().map(|id| self.step_name(id).unwrap_or_else(|| quote(id))).collect()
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

    // The pattern names every field, so that a new one cannot change unseen.
    fn facts(&self, step: &Step, with_needs: bool) -> Vec<Fact> {
        let Step {
            id: _,
            title,
            description,
            needs,
            tool,
            with,
            expect,
            check,
            undo,
            on_failure,
            owner,
            due,
            timeout,
            approval,
            when: _,
            for_each: _,
            item_key: _,
            workers: _,
            parallel_effects: _,
            verify: _,
            ticked,
            children: _,
        } = step;
        let words = if tool.is_some() { Rule::Caption } else { Rule::Prose };
        let mut facts =
            vec![Fact::line("Title", title, words), Fact::markdown("Description", description, words)];
        facts.extend(tool.as_deref().map(|tool| self.tool_fact(TOOL, tool, RUNS)));
        facts.extend(self.arguments(tool.as_deref(), with));
        let waits_for =
            || if needs.is_empty() { "nothing".into() } else { self.step_names(needs).join("\n") };
        let optional = [
            with_needs.then(|| Fact::new(NEEDS, needs.clone(), waits_for(), Rule::Exact(ORDER))),
            approval.then(|| Fact::text(APPROVAL, "the run stops here for a signature", GUARDS)),
            expect.as_deref().map(|expect| Fact::markdown("Expected result", expect, Rule::Prose)),
            check.as_deref().map(|check| Fact::text(CHECK, check, GUARDS)),
            on_failure.map(Fact::failure_policy),
            timeout.map(|time| Fact::new("Time limit", time.millis(), time.in_words(), GUARDS)),
            owner
                .as_deref()
                .map(|owner| Fact::text("Owner", owner, Rule::Exact("It changes who does the step."))),
            due.as_deref().map(|due| Fact::text("Due", due, Rule::Exact(WORDING)).called("the due date")),
            ticked.map(|ticked| {
                Fact::text("Checkbox", if ticked { "ticked" } else { "not ticked" }, Rule::Exact(WORDING))
            }),
            undo.as_ref().map(|undo| self.tool_fact(UNDO, &undo.tool, GUARDS).called("the undo")),
        ];
        facts.extend(optional.into_iter().flatten());
        facts.extend(workflow::facts(step, self.tools, &|id| self.step_name(id)));
        if let Some(undo) = undo {
            facts.extend(self.arguments(Some(&undo.tool), &undo.with).into_iter().map(|fact| Fact {
                key: format!("undo{}", fact.key),
                label: format!("Undo › {}", fact.label),
                noun: format!("the undo’s {}", fact.noun),
                ..fact
            }));
        }
        facts
    }

    fn tool_fact(&self, label: &str, tool: &str, rule: Rule) -> Fact {
        Fact::new(label, tool, self.tools.spec(tool).map_or(tool, |spec| &spec.title), rule)
    }

    /// A fact for each argument, and for each field inside one, keyed by its JSON pointer.
    fn arguments(&self, tool: Option<&str>, with: &Args) -> Vec<Fact> {
        let schema = tool.and_then(|tool| self.tools.spec(tool)).map(|spec| &spec.arguments["properties"]);
        let mut facts = Vec::new();
        for (name, value) in with {
            let title = schema.and_then(|schema| schema[name]["title"].as_str());
            self.argument(
                pointer("", name),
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
                self.argument(pointer(&key, name), format!("{label} › {name}"), value, facts);
            }),
            None => {
                let shown =
                    readable::value(value, &|text| readable::references(text, &|id| self.step_name(id)));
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
            (APPROVAL, PartStatus::Removed) => said(Gravity::Safeguard, "no longer stops for approval"),
            (APPROVAL, _) => said(Gravity::Safer, "now stops for approval"),
            (CHECK, PartStatus::Removed) => said(Gravity::Safeguard, "no longer checks its result"),
            (CHECK, PartStatus::Added) => said(Gravity::Safer, "now checks its result"),
            (UNDO, PartStatus::Removed) => said(Gravity::Safeguard, "no longer has an undo"),
            (TOOL, PartStatus::Removed) => said(Gravity::Action, "is no longer done by a tool"),
            (TOOL, status) => {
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
            (key, status) => workflow::own_words(key, status, &compared.fact.shown)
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

fn pointer(parent: &str, name: &str) -> String {
    format!("{parent}/{}", name.replace('~', "~0").replace('/', "~1"))
}
