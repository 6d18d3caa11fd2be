use super::*;
use crate::plan::{Section, Step};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

fn step(id: &str, needs: &[&str]) -> Step {
    let with = json!({ "path": "a.txt", "content": "one" }).as_object().unwrap().clone();
    let needs = needs.iter().map(|id| id.to_string()).collect();
    Step { id: id.into(), title: id.into(), needs, tool: Some("file.write".into()), with, ..Step::default() }
}

fn base() -> Plan {
    Plan {
        sections: vec![Section {
            kind: SectionKind::Objective,
            heading: "Objective".into(),
            body: "Go".into(),
        }],
        steps: vec![
            step("a", &[]),
            step("b", &["a"]),
            step("c", &["b"]),
            step("d", &["c"]),
            step("e", &["d"]),
        ],
        ..Plan::default()
    }
}

fn edited(edit: impl FnOnce(&mut Plan)) -> Plan {
    let mut plan = base();
    edit(&mut plan);
    plan
}

/// Merges, and settles every collision the same way.
fn settled(mine: &Plan, theirs: &Plan, choice: Choice) -> (Vec<Collision>, Plan) {
    let open = merge(&base(), mine, theirs, &BTreeMap::new()).unwrap().collisions;
    let choices = open.iter().map(|collision| (collision.key.clone(), choice)).collect();
    let merged = merge(&base(), mine, theirs, &choices).unwrap();
    assert_eq!(merged.collisions, []);
    (open, merged.plan)
}

fn ids(plan: &Plan) -> String {
    plan.steps.iter().map(|step| step.id.as_str()).collect()
}

fn without_b(plan: &mut Plan) {
    plan.steps.remove(1);
    plan.steps[1].needs = vec!["a".into()];
}

#[test]
fn different_fields_and_arguments_of_one_step_merge() {
    let my_edit = |plan: &mut Plan| {
        plan.steps[0].with["path"] = json!("b.txt");
        plan.budget.max_steps = Some(9);
    };
    let their_edit = |plan: &mut Plan| {
        plan.steps[0].with["content"] = json!("two");
        plan.steps[0].approval = true;
        plan.budget.max_cost = "2.50".parse().ok();
    };
    let mut both = edited(my_edit);
    their_edit(&mut both);
    assert_eq!(settled(&edited(my_edit), &edited(their_edit), Choice::Mine), (vec![], both));
}

#[test]
fn one_argument_changed_twice_collides_and_shows_both() {
    let [mine, theirs] = ["m", "t"].map(|path| edited(|plan| plan.steps[1].with["path"] = json!(path)));
    let (open, plan) = settled(&mine, &theirs, Choice::Theirs);
    let [Collision { subject, field, mine, theirs: other, .. }] = &open[..] else { panic!("{open:?}") };
    assert_eq!((&**subject, &**field, mine, other), ("Step “b”", "with.path", &json!("m"), &json!("t")));
    assert_eq!(plan, theirs);
}

#[test]
fn arguments_never_land_under_another_tool() {
    let mine = edited(|plan| plan.steps[0].tool = Some("file.append".into()));
    let theirs = edited(|plan| plan.steps[0].with["path"] = json!("other.txt"));
    let (open, plan) = settled(&mine, &theirs, Choice::Mine);
    assert_eq!((&*open[0].field, plan), ("call", mine));
}

#[test]
fn both_texts_of_a_section_can_be_kept() {
    let [mine, theirs] = ["Mine", "Theirs"].map(|body| edited(|plan| plan.sections[0].body = body.into()));
    assert_eq!(settled(&mine, &theirs, Choice::Both).1.sections[0].body, "Theirs\n\nMine");
}

#[test]
fn removing_a_step_that_the_other_changed_collides_and_keeping_it_keeps_its_place() {
    let (mine, theirs) = (edited(without_b), edited(|plan| plan.steps[1].approval = true));
    let (open, kept) = settled(&mine, &theirs, Choice::Theirs);
    assert_eq!((open.len(), &open[0].mine), (1, &Value::Null));
    assert_eq!(kept.steps[1], theirs.steps[1]);
    assert!(kept.steps[2].needs.contains(&"b".into()));
    assert_eq!(settled(&mine, &theirs, Choice::Mine).1, mine);
}

#[test]
fn a_new_step_that_needs_a_removed_one_waits_for_what_that_needed() {
    let theirs = edited(|plan| plan.steps.insert(2, step("x", &["b"])));
    let (open, plan) = settled(&edited(without_b), &theirs, Choice::Mine);
    assert_eq!((open, ids(&plan), &plan.steps[1].needs), (vec![], "axcde".into(), &vec!["a".into()]));
}

#[test]
fn moves_of_different_steps_merge_and_of_one_step_collide() {
    let moving = |from: usize, to: usize| {
        edited(|plan| {
            let step = plan.steps.remove(from);
            plan.steps.insert(to, step);
        })
    };
    let (open, plan) = settled(&moving(0, 2), &moving(4, 1), Choice::Mine);
    assert_eq!((open, ids(&plan)), (vec![], "ebcad".into()));
    let (open, plan) = settled(&moving(0, 2), &moving(0, 4), Choice::Theirs);
    assert_eq!((&open[0].mine, ids(&plan)), (&json!(["“a” comes after “c”"]), "bcdea".into()));
}

#[test]
fn two_phases_put_inside_each_other_lose_no_step() {
    let putting = |inner: usize| {
        edited(|plan| {
            let step = plan.steps.remove(inner);
            plan.steps[0].children.push(step);
        })
    };
    let plan = settled(&putting(0), &putting(1), Choice::Mine).1;
    assert_eq!(crate::plan::Outline::new(&plan).nodes.len(), 5);
}

/// The base with steps retitled, moved, removed and added. Added steps have ids that start with `side`.
fn any_edit(side: &'static str) -> impl Strategy<Value = Plan> {
    prop::collection::vec((0..4u8, any::<prop::sample::Index>(), 0..3usize), 0..5).prop_map(move |edits| {
        let mut plan = base();
        for (turn, (kind, index, other)) in edits.into_iter().enumerate() {
            let at = index.index(plan.steps.len());
            match kind {
                0 => plan.steps[at].title = format!("title {other}"),
                1 => plan.steps.rotate_left(at),
                2 => plan.steps.insert(at, step(&format!("{side}{turn}"), &[])),
                _ => {
                    let gone = plan.steps.remove(at);
                    for step in plan.steps.iter_mut().filter(|step| step.needs.contains(&gone.id)) {
                        step.needs = gone.needs.clone();
                    }
                }
            }
        }
        plan
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), cases: 128, ..Default::default() })]

    #[test]
    fn an_edit_merged_with_none_or_itself_is_that_edit(edit in any_edit("m")) {
        for (mine, theirs) in [(&edit, &base()), (&base(), &edit), (&edit, &edit)] {
            prop_assert_eq!(settled(mine, theirs, Choice::Mine), (vec![], edit.clone()));
        }
    }

    #[test]
    fn no_new_title_or_step_is_lost_without_a_collision(mine in any_edit("m"), theirs in any_edit("t")) {
        let (open, plan) = settled(&mine, &theirs, Choice::Mine);
        for step in mine.steps.iter().chain(&theirs.steps).filter(|s| s.title.len() > 1) {
            let kept = plan.steps.iter().filter(|s| s.id == step.id && s.title == step.title).count();
            prop_assert!(kept == 1 || open.iter().any(|collision| collision.step.as_ref() == Some(&step.id)));
        }
        let needs = plan.steps.iter().flat_map(|step| &step.needs);
        prop_assert!(needs.into_iter().all(|id| plan.steps.iter().any(|step| step.id == *id)));
    }
}
