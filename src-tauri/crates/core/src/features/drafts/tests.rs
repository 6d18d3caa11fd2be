use super::*;
use crate::api::Desk;
use crate::plans::{self, NewVersion};
use countersign_model::edit::{Choice, Point};
use countersign_model::format::to_markdown;
use countersign_model::id::PlanId;
use countersign_model::plan::Step;
use serde_json::json;
use std::sync::LazyLock;
use tempfile::TempDir;

static PLAN: LazyLock<PlanId> = LazyLock::new(|| "month-end".into());

fn writing(id: &str) -> Step {
    let with = json!({ "path": format!("{id}.txt"), "content": "one" }).as_object().unwrap().clone();
    Step { id: id.into(), title: id.into(), tool: Some("file.write".into()), with, ..Step::default() }
}

/// A plan whose second version has the independent steps `a` and `b`.
fn desk() -> (TempDir, Desk) {
    let home = TempDir::new().unwrap();
    let desk = Desk::open(home.path()).unwrap();
    assert_eq!(desk.drafts().new_plan(" Month\nend ", &Start::Blank).unwrap().plan, *PLAN);
    arrive(&desk, |plan| plan.steps = vec![writing("a"), writing("b")]);
    (home, desk)
}

/// Someone else saves a version.
fn arrive(desk: &Desk, change: impl FnOnce(&mut Plan)) {
    let mut content = desk.plan(&PLAN, None).unwrap().content;
    change(&mut content);
    let content = &content;
    let new = NewVersion { plan: Some(&PLAN), content, base: None, author: "Agent", note: "", source: None };
    desk.0.store.write(|tx| plans::save(tx, &desk.0.toolbox(tx)?, new)).unwrap();
}

fn edit(desk: &Desk, change: impl FnOnce(&mut Plan)) -> Draft {
    let mut draft = desk.drafts().get(&PLAN).unwrap();
    change(&mut draft.content);
    draft.revision = desk.drafts().save(&draft).unwrap();
    draft
}

#[test]
fn a_draft_with_errors_is_kept_but_makes_no_version() {
    let (home, desk) = desk();
    let draft = edit(&desk, |plan| plan.steps[0].with.clear());
    let refusal = desk.drafts().save_version(&PLAN, draft.revision, "", None).unwrap_err();
    assert_eq!(refusal.code, "invalid_plan");
    assert!(refusal.message.starts_with("Step 1 ("), "{}", refusal.message);
    drop(desk);
    let desk = Desk::open(home.path()).unwrap();
    assert_eq!(
        (desk.drafts().get(&PLAN).unwrap(), desk.drafts().drafted_plans().unwrap()),
        (draft, vec![PLAN.to_string()])
    );
}

#[test]
fn a_save_from_an_old_revision_overwrites_nothing() {
    let (_home, desk) = desk();
    let old = desk.drafts().get(&PLAN).unwrap();
    let draft = edit(&desk, |plan| plan.intro = "\nKept \n".into());
    assert_eq!(desk.drafts().save(&old).unwrap_err().code, "draft_stale");
    assert_eq!(desk.drafts().save_version(&PLAN, old.revision, "", None).unwrap_err().code, "draft_stale");
    desk.drafts().save_version(&PLAN, draft.revision, " Why ", None).unwrap();
    assert_eq!(desk.drafts().save(&old).unwrap_err().code, "draft_stale");
    let saved = desk.plan(&PLAN, None).unwrap();
    assert_eq!((&*saved.content.intro, &*saved.version.note), ("Kept", "Why"));
    assert!(desk.drafts().drafted_plans().unwrap().is_empty());
}

#[test]
fn choices_count_only_against_the_version_that_they_were_made_for() {
    let (_home, desk) = desk();
    let draft = edit(&desk, |plan| plan.steps[0].title = "Mine".into());
    arrive(&desk, |plan| plan.steps[0].title = "Theirs".into());
    let outcome = desk.drafts().save_version(&PLAN, draft.revision, "", None).unwrap();
    let SaveOutcome::Collided { with, collisions } = outcome else { panic!("{outcome:?}") };
    let choices = [(collisions[0].key.clone(), Choice::Mine)].into();
    let resolution = Resolution { version: with.number, choices };

    arrive(&desk, |plan| plan.steps[1].approval = true);
    let outcome = desk.drafts().save_version(&PLAN, draft.revision, "", Some(resolution.clone())).unwrap();
    assert!(matches!(outcome, SaveOutcome::Collided { .. }), "{outcome:?}");
    assert_eq!(desk.drafts().get(&PLAN).unwrap(), draft);

    let outcome =
        desk.drafts().save_version(&PLAN, draft.revision, "", Some(Resolution { version: 4, ..resolution }));
    assert!(matches!(outcome, Ok(SaveOutcome::Saved { merged_with: Some(4), .. })), "{outcome:?}");
    let steps = desk.plan(&PLAN, None).unwrap().content.steps;
    assert_eq!((&*steps[0].title, steps[1].approval), ("Mine", true));
}

#[test]
fn edits_that_make_a_cycle_together_go_back_to_the_draft() {
    let (_home, desk) = desk();
    let draft = edit(&desk, |plan| plan.steps[0].needs = vec!["b".into()]);
    arrive(&desk, |plan| plan.steps[1].needs = vec!["a".into()]);
    let outcome = desk.drafts().save_version(&PLAN, draft.revision, "", None).unwrap();
    let SaveOutcome::MergedWithErrors { draft } = outcome else { panic!("{outcome:?}") };
    assert!(draft.content.steps.iter().all(|step| step.needs.len() == 1));
    assert_eq!((draft.base, desk.drafts().get(&PLAN).unwrap()), (3, *draft));
}

#[test]
fn only_a_material_edit_of_a_plan_with_effects_needs_a_new_approval() {
    let needs = |change: fn(&mut Plan)| {
        let (_home, desk) = desk();
        edit(&desk, change);
        desk.drafts().check(&PLAN).unwrap().needs_new_approval
    };
    assert!(needs(|plan| plan.steps[0].with["content"] = json!("two")));
    assert!(!needs(|plan| plan.steps[0].title = "Renamed".into()));
    assert!(!needs(|plan| plan.steps.iter_mut().for_each(|step| step.tool = Some("file.read".into()))));
}

#[test]
fn source_is_taken_only_when_all_of_it_was_understood() {
    let (_home, desk) = desk();
    let content = desk.drafts().get(&PLAN).unwrap().content;
    let text = to_markdown(&content);
    assert_eq!(desk.drafts().read_source(&text, &content).unwrap().content.as_ref(), Some(&content));
    let wrong = desk.drafts().read_source(&text.replace("file.write", "file.rite"), &content).unwrap();
    assert!(wrong.content.is_some() && !wrong.problems.is_empty());
    let broken = desk.drafts().read_source(&text.replace("tool: ", "tool: ["), &content).unwrap();
    assert!(broken.content.is_none() && broken.problems[0].line.is_some());
}

#[test]
fn a_copy_has_the_steps_and_positions_under_a_new_name() {
    let (_home, desk) = desk();
    let positions = [("a".into(), Point { x: -40, y: 7 })].into();
    desk.drafts().set_positions(&PLAN, &positions).unwrap();
    let copy =
        desk.drafts().new_plan("Year end", &Start::Copy { plan: PLAN.clone(), version: None }).unwrap();
    let content = desk.plan(&copy.plan, None).unwrap().content;
    assert_eq!((&*content.title, content.steps.len(), content.sections.len()), ("Year end", 2, 10));
    assert_eq!(desk.drafts().positions(&copy.plan).unwrap(), positions);
    assert_eq!(desk.plan(&PLAN, None).unwrap().version.number, 2);
}
