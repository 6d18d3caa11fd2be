use super::*;
use crate::edit::usable_results;
use crate::format::arbitrary::config;
use crate::plan::{CheckKind, FailurePolicy, Input, InputType, PlanCheck, Then};
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::json;

/// Written "a b<a c<a,b": each step's id and what it waits for.
fn plan_of(shape: &str) -> Plan {
    let step = |word: &str| {
        let (id, needs) = word.split_once('<').unwrap_or((word, ""));
        let needs = needs.split_terminator(',').map(String::from).collect();
        Step { id: id.into(), title: id.into(), needs, ..Step::default() }
    };
    Plan { steps: shape.split(' ').map(step).collect(), ..Plan::default() }
}

fn shape_of(plan: &Plan) -> String {
    let word = |step: &Step| format!("{}<{}", step.id, step.needs.join(",")).trim_end_matches('<').to_owned();
    Outline::new(plan).nodes.iter().map(|node| word(node.step)).collect::<Vec<_>>().join(" ")
}

fn link(from: &str, to: &str) -> Restructuring {
    Restructuring::Link { add: GraphEdge { from: from.into(), to: to.into() }, remove: None }
}

fn grouped(plan: &Plan, ids: &[&str], phase: Step) -> Plan {
    let mut plan = plan.clone();
    phases::group(&mut plan, &Vec::from_iter(ids.iter().map(|id| id.to_string())), phase);
    plan
}

fn phase() -> Step {
    Step { id: "p".into(), ..Step::default() }
}

fn ungrouped(plan: Plan) -> Result<Plan, Problem> {
    restructure(plan, &Restructuring::Ungroup { id: "p".into() })
}

fn edit_of(plan: &Plan, turn: usize, (kind, a, b): (usize, Index, Index)) -> Restructuring {
    let outline = Outline::new(plan);
    let [a, b] = [a, b].map(|pick| pick.index(outline.nodes.len()));
    let id = |index: usize| outline.nodes[index].step.id.clone();
    let beside = |after| StepPlace { phase: outline.nodes[b].parent.map(id), after };
    let last_in = outline.nodes[b].step.children.last().map(|step| step.id.clone());
    match kind {
        0 => link(&id(a), &id(b)),
        1 => Restructuring::Move { id: id(a), place: beside(Some(id(b))) },
        2 => Restructuring::Move { id: id(a), place: beside(None) },
        3 => Restructuring::Move { id: id(a), place: StepPlace { phase: Some(id(b)), after: last_in } },
        4 => {
            Restructuring::Group { ids: vec![id(a), id(b)], phase: format!("p{turn}"), title: String::new() }
        }
        5 => Restructuring::Ungroup { id: id(a) },
        _ => {
            let all = [a, b].into_iter().flat_map(|it| outline.inside(it).chain([it]));
            Restructuring::Duplicate { copies: all.map(|it| (id(it), format!("n{turn}_{it}"))).collect() }
        }
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn no_edit_makes_a_circle_repeats_an_id_or_leaves_a_step_waiting_for_one_that_is_gone(
        moves in prop::collection::vec((0..7usize, any::<Index>(), any::<Index>()), 0..20),
    ) {
        let mut plan = plan_of("a b<a c<a d<b,c e<d");
        for (turn, choice) in moves.into_iter().enumerate() {
            let (edit, before) = (edit_of(&plan, turn, choice), shape_of(&plan));
            plan = restructure(plan.clone(), &edit).unwrap_or(plan);
            let outline = Outline::new(&plan);
            let is_sound = |(index, node): (usize, &crate::plan::Node)| {
                outline.index(&node.step.id) == Some(index) && node.step.needs.iter().all(|it| outline.index(it).is_some())
            };
            let is_sound = outline.cycles().is_empty() && outline.nodes.iter().enumerate().all(is_sound);
            prop_assert!(is_sound, "{edit:?} made {} of {before}", shape_of(&plan));
        }
    }
}

#[test]
fn moving_a_step_changes_the_order_of_work_only_where_the_list_contradicts_it() {
    let after = |shape, id, after: &str| {
        shape_of(&moved(&plan_of(shape), id, &StepPlace { phase: None, after: Some(after.into()) }).unwrap())
    };
    assert_eq!(after("a b<a c<a d<b,c", "b", "c"), "a c<a b<a d<b,c");
    assert_eq!(after("a b<a c<b d<c", "b", "c"), "a c<a b<c d<b");
    assert_eq!(after("a b<a c<b d<c", "d", "a"), "a d<a b<d c<b");
}

#[test]
fn a_link_that_would_close_a_circle_is_refused_through_phases_too() {
    let plan = restructure(grouped(&plan_of("a b c"), &["a"], phase()), &link("p", "b")).unwrap();
    let refused = |from: &str, to: &str| {
        let why = restructure(plan.clone(), &link(from, to)).err().map(|problem| problem.message);
        assert_eq!(link_refusals(&plan, &LinkEnd::From(from.into())).remove(to), why);
        why
    };
    assert_eq!(refused("b", "a").unwrap(), "That would make a circle: step 2 already waits for step 1.1.");
    assert_eq!(refused("a", "p").unwrap(), "A phase and its own steps cannot wait for each other.");
    assert_eq!(refused("c", "p"), None);
}

#[test]
fn a_step_can_use_earlier_results_but_not_those_inside_another_repeated_group() {
    let repeated = Step { for_each: Some("[1]".into()), ..phase() };
    let plan = grouped(&plan_of("a x b<a c<b d<c"), &["b", "c"], repeated);
    assert_eq!(usable_results(&plan, Some("c")), ["a", "b"]);
    assert_eq!(usable_results(&plan, Some("p")), ["a"]);
    assert_eq!(usable_results(&plan, Some("d")), ["a", "p"]);
    assert_eq!(usable_results(&plan, None), ["a", "x", "p", "d"]);
}

#[test]
fn copied_steps_use_each_others_results_and_not_the_originals() {
    let mut plan = plan_of("a b<a");
    plan.steps[1].with.insert("text".into(), json!("steps.a {{ steps.a.output.text }}"));
    let copies = [("a", "x"), ("b", "y")].map(|(old, new)| (old.into(), new.into())).into();
    let copied = restructure(plan, &Restructuring::Duplicate { copies }).unwrap();
    assert_eq!(shape_of(&copied), "a b<a x y<x");
    assert_eq!(copied.steps[3].with["text"], "steps.a {{ steps.x.output.text }}");
}

#[test]
fn a_renamed_input_is_renamed_wherever_it_is_used_and_not_in_quoted_text() {
    let mut plan = plan_of("a");
    plan.inputs.push(Input {
        name: "n".into(),
        kind: InputType::Text,
        default: None,
        description: "".into(),
    });
    plan.checks.push(PlanCheck {
        kind: CheckKind::Validation,
        text: "".into(),
        check: "inputs['n'] > 1".into(),
    });
    plan.steps[0].when = Some("{{ inputs.n != 'inputs.n' ~ item.inputs.n }}".into());
    plan.steps[0].with.insert("to".into(), json!(["é{% if inputs.n %}{{ inputs.nn }}{% endif %}"]));
    let plan = restructure(plan, &Restructuring::RenameInput { at: 0, name: "a-b".into() }).unwrap();
    assert_eq!((&*plan.inputs[0].name, &*plan.checks[0].check), ("a-b", "inputs[\"a-b\"] > 1"));
    assert_eq!(plan.steps[0].when.as_deref(), Some("{{ inputs[\"a-b\"] != 'inputs.n' ~ item.inputs.n }}"));
    assert_eq!(plan.steps[0].with["to"][0], "é{% if inputs[\"a-b\"] %}{{ inputs.nn }}{% endif %}");
}

#[test]
fn a_phase_takes_over_the_links_at_its_ends_and_gives_them_back() {
    let plan = plan_of("a b<a c<a d<b,c e<d");
    let whole = grouped(&plan, &["b", "d"], phase());
    assert_eq!(shape_of(&whole), "a p<a b c d<b,c e<p");
    assert_eq!(ungrouped(whole), Ok(plan));
}

#[test]
fn ungrouping_keeps_a_phases_condition_failure_rule_notes_and_owner() {
    let on_failure = Some(FailurePolicy { retries: 2, then: Then::Skip, ..FailurePolicy::default() });
    let when = Some("inputs.a or inputs.b".to_owned());
    let phase = Step { when: when.clone(), description: "Ask first.".into(), on_failure, ..phase() };
    let mut plan = plan_of("a b<a c<b");
    plan.steps[1].when = Some("inputs.n > 1".into());
    let apart = |phase| ungrouped(grouped(&plan, &["a", "b"], phase));
    let said = |step: &Step| (step.when.clone(), step.description.clone(), step.on_failure);

    let freed = apart(phase.clone()).unwrap();
    assert_eq!(said(&freed.steps[0]), said(&phase));
    let joined = Some("(inputs.a or inputs.b) and inputs.n > 1".into());
    assert_eq!(said(&freed.steps[1]), (joined, String::new(), on_failure));

    let owned = apart(Step { owner: Some("Ana".into()), ..phase.clone() }).unwrap();
    assert_eq!(shape_of(&owned), "a b<a p<b c<p");
    assert_eq!((owned.steps[2].owner.as_deref(), said(&owned.steps[2])), (Some("Ana"), said(&phase)));

    let refused = apart(Step { for_each: Some("inputs.list".into()), ..phase }).unwrap_err();
    assert!(refused.message.contains("repeated for each item"));
}
