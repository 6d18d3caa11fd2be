use super::*;
use crate::format::arbitrary::{self, config};
use crate::material::is_material;
use crate::plan::{CheckKind, FailurePolicy, Input, InputType, Outline, PlanCheck, Span, ToolCall};
use proptest::prelude::*;
use proptest::sample::{Index, select};

/// Changes the plan, or the step that the index picks. It does nothing where it does not apply.
type Edit = fn(&mut Plan, Index);

fn step(plan: &mut Plan, pick: Index) -> &mut Step {
    fn within(steps: &mut [Step], pick: usize) -> &mut Step {
        let count = steps.len();
        let step = &mut steps[pick % count];
        if step.children.is_empty() || (pick / count).is_multiple_of(3) {
            return step;
        }
        within(&mut step.children, pick / count / 3)
    }
    if plan.steps.is_empty() {
        plan.steps.push(manual("only", "The only step"));
    }
    within(&mut plan.steps, pick.index(1 << 20))
}

fn longer(text: &mut Option<String>) {
    text.get_or_insert_default().insert_str(0, "more ");
}

fn in_a_section(plan: &mut Plan, pick: Index, edit: fn(&mut Section)) {
    if let count @ 1.. = plan.sections.len() {
        edit(&mut plan.sections[pick.index(count)]);
    }
}

/// The closed list of the design.
const COSMETIC: &[Edit] = &[
    |plan, _| plan.title.push_str(" again"),
    |plan, _| plan.intro.insert(0, '\n'),
    |plan, pick| in_a_section(plan, pick, |section| section.body.insert(0, '\n')),
    |plan, pick| step(plan, pick).description.insert(0, '\n'),
    |plan, pick| {
        Some(step(plan, pick)).filter(|s| s.tool.is_some()).into_iter().for_each(|s| s.title.push('!'))
    },
    |plan, pick| {
        Some(step(plan, pick)).filter(|s| s.tool.is_some()).into_iter().for_each(|s| s.description.push('!'))
    },
    |plan, _| plan.budget.max_steps = Some(plan.budget.max_steps.map_or(50, |steps| steps / 2)),
    |plan, _| plan.budget.max_cost = "0".parse().ok(),
    |plan, _| plan.budget.max_wall_time = Some(Span::default()),
];

const MATERIAL: &[Edit] = &[
    |plan, _| plan.intro.insert_str(0, "Not "),
    |plan, _| plan.front_matter.push_str("team: sales\n"),
    |plan, _| plan.risk = if plan.risk.is_some() { None } else { Some(Risk::High) },
    |plan, _| plan.recurring = plan.recurring.xor(Some(crate::plan::Period::Monthly)),
    |plan, _| plan.on_failure.get_or_insert_default().repeatable ^= true,
    |plan, _| plan.budget.max_steps = plan.budget.max_steps.map(|steps| steps.saturating_add(1)),
    |plan, _| plan.budget.max_cost = None,
    |plan, _| plan.budget.max_wall_time = None,
    |plan, _| {
        plan.inputs.push(Input {
            name: "n".into(),
            kind: InputType::Text,
            default: None,
            description: "".into(),
        })
    },
    |plan, _| plan.inputs.iter_mut().for_each(|input| input.default = Some(json!("other"))),
    |plan, _| plan.inputs.iter_mut().for_each(|input| input.description.push('!')),
    |plan, _| plan.inputs.reverse(),
    |plan, _| {
        plan.checks.push(PlanCheck { kind: CheckKind::Validation, text: "Holds".into(), check: "1".into() })
    },
    |plan, _| plan.checks.iter_mut().for_each(|check| check.check.push(' ')),
    |plan, _| plan.checks.iter_mut().for_each(|check| check.kind = CheckKind::Assumption),
    |plan, _| plan.checks.iter_mut().for_each(|check| check.text.insert_str(0, "Not ")),
    |plan, _| plan.checks.reverse(),
    |plan, _| plan.sections.push(section(SectionKind::Other, "Notes", "")),
    |plan, _| drop(plan.sections.pop()),
    |plan, _| plan.sections.reverse(),
    |plan, pick| in_a_section(plan, pick, |section| section.body.insert_str(0, "Not ")),
    |plan, pick| in_a_section(plan, pick, |section| section.heading.insert_str(0, "Not ")),
    |plan, pick| in_a_section(plan, pick, |section| section.kind = SectionKind::Other),
    |plan, _| plan.steps.reverse(),
    |plan, _| drop(plan.steps.pop()),
    |plan, pick| step(plan, pick).children.push(manual("child", "A new step")),
    |plan, pick| step(plan, pick).children.reverse(),
    |plan, pick| step(plan, pick).children.clear(),
    |plan, pick| {
        let freed = std::mem::take(&mut step(plan, pick).children);
        plan.steps.extend(freed);
    },
    |plan, pick| step(plan, pick).id.push('2'),
    |plan, pick| {
        Some(step(plan, pick))
            .filter(|s| s.tool.is_none())
            .into_iter()
            .for_each(|s| s.title.insert_str(0, "Not "))
    },
    |plan, pick| {
        Some(step(plan, pick))
            .filter(|s| s.tool.is_none())
            .into_iter()
            .for_each(|s| s.description.insert_str(0, "Not "))
    },
    |plan, pick| step(plan, pick).needs.push("draft".into()),
    |plan, pick| step(plan, pick).needs.reverse(),
    |plan, pick| step(plan, pick).needs.clear(),
    |plan, pick| step(plan, pick).tool = Some("pay".into()),
    |plan, pick| step(plan, pick).tool = None,
    |plan, pick| drop(step(plan, pick).with.insert("a/b".into(), json!({"c": {}}))),
    |plan, pick| step(plan, pick).with.values_mut().for_each(|value| *value = json!([value])),
    |plan, pick| step(plan, pick).with.clear(),
    |plan, pick| longer(&mut step(plan, pick).expect),
    |plan, pick| step(plan, pick).expect = None,
    |plan, pick| longer(&mut step(plan, pick).check),
    |plan, pick| longer(&mut step(plan, pick).owner),
    |plan, pick| longer(&mut step(plan, pick).due),
    |plan, pick| {
        drop(step(plan, pick).undo.get_or_insert_with(ToolCall::default).with.insert("x".into(), json!(1)))
    },
    |plan, pick| step(plan, pick).undo = None,
    |plan, pick| step(plan, pick).on_failure = Some(FailurePolicy::default()),
    |plan, pick| step(plan, pick).timeout = Some(Span::from_secs(7)),
    |plan, pick| step(plan, pick).approval ^= true,
    |plan, pick| longer(&mut step(plan, pick).when),
    |plan, pick| longer(&mut step(plan, pick).for_each),
    |plan, pick| longer(&mut step(plan, pick).item_key),
    |plan, pick| step(plan, pick).workers = Some(7),
    |plan, pick| step(plan, pick).parallel_effects ^= true,
    |plan, pick| step(plan, pick).verify = Some(crate::plan::Verify::Expression { check: "output".into() }),
    |plan, pick| step(plan, pick).verify = None,
    |plan, pick| step(plan, pick).ticked = Some(true),
];

fn edits(from: Vec<Edit>, most: usize) -> impl Strategy<Value = Vec<(Edit, Index)>> {
    prop::collection::vec((select(from), any::<Index>()), 0..=most)
}

fn applied(plan: &Plan, edits: &[(Edit, Index)]) -> Plan {
    let mut plan = plan.clone();
    edits.iter().for_each(|(edit, pick)| edit(&mut plan, *pick));
    plan
}

/// Well-formed plans, and those that edits make of them, which may have duplicate ids and cycles.
fn plans() -> impl Strategy<Value = Plan> {
    (prop_oneof![Just(price_list()), arbitrary::plan()], edits([MATERIAL, COSMETIC].concat(), 12)).prop_map(
        |(plan, edits)| {
            let mut plan = applied(&plan, &edits);
            plan.steps.push(manual("last", "Finish"));
            plan
        },
    )
}

fn has_material_change(comparison: &Comparison) -> bool {
    comparison.changes.iter().any(|change| change.material)
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn a_version_compared_with_itself_has_no_changes(plan in plans()) {
        let comparison = compare(&plan, &plan, &Tools);
        prop_assert!(!comparison.material && comparison.changes.is_empty() && comparison.edges.is_empty());
        prop_assert!(comparison.parts.iter().all(Part::is_unchanged));
        prop_assert_eq!(Outline::new(&merged(&plan, &plan)).nodes.len(), Outline::new(&plan).nodes.len());
    }

    #[test]
    fn changes_on_the_cosmetic_list_are_cosmetic(old in plans(), edits in edits(COSMETIC.into(), 4)) {
        let new = applied(&old, &edits);
        let comparison = compare(&old, &new, &Tools);
        prop_assert!(!comparison.material && !has_material_change(&comparison), "{:?}", comparison.changes);
        prop_assert_eq!(comparison.changes.is_empty(), old == new);
    }

    #[test]
    fn the_changes_agree_with_the_gate(old in plans(), edits in edits([MATERIAL, COSMETIC, COSMETIC].concat(), 4)) {
        let new = applied(&old, &edits);
        for (old, new) in [(&old, &new), (&new, &old)] {
            let comparison = compare(old, new, &Tools);
            prop_assert_eq!(has_material_change(&comparison), is_material(old, new), "{:?}", comparison.changes);
            prop_assert_eq!(comparison.parts.iter().any(|part| part.material), is_material(old, new));
            let numbered = |number: fn(&Part) -> bool| comparison.parts.iter().filter(|part| number(part)).count();
            prop_assert_eq!(numbered(|part| part.old_number.is_some()), Outline::new(old).nodes.len());
            prop_assert_eq!(numbered(|part| part.new_number.is_some()), Outline::new(new).nodes.len());
        }
    }
}

proptest! {
    #![proptest_config(config(30))]

    #[test]
    fn every_key_of_a_step_is_material_and_shows_under_its_label(mut old in plans()) {
        old.steps.truncate(1);
        for key in crate::plan::KEYS.iter().filter(|key| key.value(&old.steps[0]).is_some()) {
            let (mut new, mut step) = (old.clone(), json!(old.steps[0]));
            step[key.name] = (key.stored)(&Step::default());
            new.steps[0] = serde_json::from_value(step).unwrap();
            let comparison = compare(&old, &new, &Tools);
            let mut fields = comparison.parts.iter().flat_map(|part| &part.fields);
            let is_shown = fields.any(|it| it.label == key.about.label && it.status == PartStatus::Removed);
            prop_assert!(is_material(&old, &new) && has_material_change(&comparison) && is_shown, "{}", key.name);
        }
    }

    #[test]
    fn every_change_outside_the_cosmetic_list_is_material(old in plans(), pick in any::<Index>()) {
        for (number, edit) in MATERIAL.iter().enumerate() {
            let new = applied(&old, &[(*edit, pick)]);
            if new != old {
                let comparison = compare(&old, &new, &Tools);
                prop_assert!(comparison.material && has_material_change(&comparison), "edit {}", number);
            }
        }
    }
}
