//! Compares everything around the steps: title, settings, sections and checks.

use super::align::{Pairs, Slot};
use super::facts::{self, Fact, GUARDS, ORDER, RUNS, Rule, WORDING};
use super::sentences::{self, quote};
use super::steps::{self, Versions};
use super::{Change, Gravity, Part, PartKind, Place, Report, readable};
use crate::material::prose;
use crate::plan::{Budget, CheckKind, Input, InputType, Plan, PlanCheck, Section, SectionKind};
use rust_decimal::Decimal;
use serde_json::json;

pub(super) fn compare(versions: &Versions, report: &mut Report) {
    let (old, new) = (versions.old.plan, versions.new.plan);
    let (part, changes) = compare_part(PartKind::Title, Some(&opening(old)), Some(&opening(new)));
    report.add(part, changes);

    let (mut part, mut changes) =
        compare_part(PartKind::Settings, Some(&settings(old)), Some(&settings(new)));
    let inputs = Pairs::new(&old.inputs, &new.inputs).by(&old.inputs, &new.inputs, |input| Some(&input.name));
    if inputs.all_slots().iter().any(|slot| slot.moved) {
        part.moved = true;
        changes.push(Change::material(Gravity::Order, "The inputs are in another order.".into(), ORDER));
    }
    if !part.fields.is_empty() {
        report.add(part, changes);
    }

    let slots = pair_sections(&old.sections, &new.sections).all_slots();
    let holds_steps = |sections: &[Section], index: Option<usize>| {
        index.is_some_and(|index| sections[index].kind == SectionKind::Steps)
    };
    let before_steps = (slots.iter().position(|slot| holds_steps(&new.sections, slot.new)))
        .or_else(|| slots.iter().position(|slot| holds_steps(&old.sections, slot.old)))
        .map_or(slots.len(), |position| position + 1);
    let (before, after) = slots.split_at(before_steps);
    before.iter().for_each(|slot| compare_section(old, new, *slot, report));
    steps::compare(versions, report);
    after.iter().for_each(|slot| compare_section(old, new, *slot, report));

    let checks = Pairs::new(&old.checks, &new.checks)
        .by(&old.checks, &new.checks, |check| Some((check.kind == CheckKind::Assumption, &check.check)))
        .by(&old.checks, &new.checks, |check| Some(prose(&check.text)));
    checks.all_slots().into_iter().for_each(|slot| compare_check(old, new, slot, report));
}

fn compare_part(kind: PartKind, old: Option<&[Fact]>, new: Option<&[Fact]>) -> (Part, Vec<Change>) {
    let compared = facts::compare(old, new);
    let changes = compared.iter().filter_map(|fact| sentences::of_fact("", fact)).collect();
    let (title, fields) = facts::into_fields(compared);
    (Part::new(kind, title, fields), changes)
}

fn opening(plan: &Plan) -> [Fact; 2] {
    [
        Fact::text("Title", &plan.title, Rule::PlanTitle).called("the plan’s title"),
        Fact::markdown("Text", &plan.intro, Rule::Prose).called("the introduction"),
    ]
}

fn settings(plan: &Plan) -> Vec<Fact> {
    let Budget { max_steps, max_cost, max_wall_time } = plan.budget;
    let limit = |label, amount: Decimal, shown: String| {
        Fact::new(label, amount.normalize().to_string(), shown, Rule::Limit(amount))
    };
    let optional = [
        max_steps.map(|steps| limit("Step limit", steps.into(), steps.to_string())),
        max_cost.map(|cost| limit("Cost limit", cost.0, cost.to_string())),
        max_wall_time.map(|time| limit("Time limit", time.millis().into(), time.in_words())),
        plan.on_failure
            .map(|policy| Fact { label: "If a step fails".into(), ..Fact::failure_policy(policy) }),
        plan.risk.map(|risk| Fact::text("Stated risk", risk.label(), Rule::Exact(WORDING))),
        plan.recurring
            .map(|period| Fact::text("Recurring", period.name(), GUARDS).called("how often it recurs")),
    ];
    let details = Fact::text("Other details", &plan.front_matter, Rule::Exact(WORDING));
    [Fact::text("Title", "Limits and inputs", Rule::PlanTitle)]
        .into_iter()
        .chain(optional.into_iter().flatten())
        .chain(plan.inputs.iter().map(input))
        .chain([details.called("the list of other details")])
        .collect()
}

fn input(input: &Input) -> Fact {
    let Input { name, kind, default, description } = input;
    let kind = match kind {
        InputType::Text => "text",
        InputType::Number => "a number",
        InputType::Boolean => "yes or no",
        InputType::Date => "a date",
    };
    let words = [
        Some(kind.to_owned()),
        default.as_ref().map(|value| format!("normally {}", readable::value(value, &str::to_owned))),
        (!description.is_empty()).then(|| description.clone()),
    ];
    let shown = words.into_iter().flatten().collect::<Vec<_>>().join(", ");
    Fact::new(&format!("Input “{name}”"), json!(input), shown, RUNS).called(format!("the input “{name}”"))
}

/// A section that was renamed is still found by its kind, by its text, or by how its text begins.
fn pair_sections(old: &[Section], new: &[Section]) -> Pairs {
    let has_text = |section: &Section| !section.body.trim().is_empty();
    Pairs::new(old, new)
        .by(old, new, |section| Some((section.kind, prose(&section.heading))))
        .by(old, new, |section| (section.kind != SectionKind::Other).then_some(section.kind))
        .by(old, new, |section| has_text(section).then(|| (section.kind, prose(&section.body))))
        .by(old, new, |section| has_text(section).then(|| (section.kind, quote(&section.body))))
}

fn compare_section(old: &Plan, new: &Plan, slot: Slot, report: &mut Report) {
    let (old, new) = (slot.old.map(|index| &old.sections[index]), slot.new.map(|index| &new.sections[index]));
    let Some(section) = new.or(old) else { return };
    let name = match section.heading.as_str() {
        "" => "text without a heading".into(),
        heading => format!("section {}", quote(&readable::line(heading))),
    };
    let facts = |Section { kind: _, heading, body }: &Section| {
        vec![
            Fact::line("Heading", heading, Rule::Prose).called("a section’s heading"),
            Fact::markdown("Text", body, Rule::Prose).called(format!("the {name}")),
        ]
    };
    let (part, mut changes) =
        compare_part(PartKind::Section, old.map(facts).as_deref(), new.map(facts).as_deref());
    let protects = matches!(section.kind, SectionKind::Rollback | SectionKind::ApprovalPoints);
    changes.extend(came_or_went(&name, slot, if protects { Gravity::Safeguard } else { Gravity::Wording }));
    let place = |section: &Section| Place::Section { heading: section.heading.clone() };
    report.add(Part { place: place(section), old_place: old.map(place), moved: slot.moved, ..part }, changes);
}

fn compare_check(old: &Plan, new: &Plan, slot: Slot, report: &mut Report) {
    let (old, new) = (slot.old.map(|index| &old.checks[index]), slot.new.map(|index| &new.checks[index]));
    let Some(check) = new.or(old) else { return };
    let name = format!("check {}", quote(&readable::line(&check.text)));
    let facts = |PlanCheck { kind, text, check }: &PlanCheck| {
        let when = match kind {
            CheckKind::Assumption => "as early as possible",
            CheckKind::Validation => "after the last step",
        };
        vec![
            Fact::markdown("Claim", text, Rule::Prose).called("the wording of a check"),
            Fact::text("Tested", when, GUARDS).called(format!("the moment of the {name}")),
            Fact::text("Condition", check, GUARDS).called(format!("the condition of the {name}")),
        ]
    };
    let (part, mut changes) =
        compare_part(PartKind::Check, old.map(facts).as_deref(), new.map(facts).as_deref());
    changes.extend(came_or_went(&name, slot, Gravity::Safeguard));
    report.add(Part { moved: slot.moved, ..part }, changes);
}

fn came_or_went(name: &str, slot: Slot, if_removed: Gravity) -> Option<Change> {
    let (gravity, verb, reason) = match slot {
        Slot { old: None, .. } => (Gravity::Wording, "added", "No earlier approval covers it."),
        Slot { new: None, .. } => (if_removed, "removed", "The plan no longer says all that it did."),
        Slot { moved: true, .. } => (Gravity::Wording, "moved", ORDER),
        _ => return None,
    };
    Some(Change::material(gravity, format!("The {name} was {verb}."), reason))
}
