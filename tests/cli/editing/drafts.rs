//! What the editor asks of the desk, beside the real command line.

use crate::support::{self, log, plan};
use countersign_core::api::Desk;
use countersign_core::features::drafts::{Draft, Resolution, SaveOutcome};
use countersign_core::runs::{Rehearsed, Trials};
use countersign_model::edit::Choice;
use countersign_model::id::PlanId;
use countersign_model::plan::Plan;
use serde_json::json;

struct Editor {
    cli: support::Desk,
    desk: Desk,
    plan: PlanId,
}

impl Editor {
    fn of(markdown: &str) -> Self {
        let cli = support::Desk::new();
        let plan = cli.import(markdown);
        Self { desk: Desk::open(&cli.home()).unwrap(), cli, plan: plan.into() }
    }

    fn edit(&self, change: impl FnOnce(&mut Plan)) -> Draft {
        let mut draft = self.desk.drafts().get(&self.plan).unwrap();
        change(&mut draft.content);
        draft.revision = self.desk.drafts().save(&draft).unwrap();
        draft
    }

    fn latest(&self) -> Plan {
        self.desk.plan(&self.plan, None).unwrap().content
    }
}

#[test]
fn a_step_that_replaces_another_is_no_rename() {
    let steps =
        |second: &str| format!("# Month end\n\n## Steps\n1. Export the ledger\n2. {second}\n3. File it\n");
    for (old, new, is_same) in [
        ("Check the totals", "Wire the money abroad", false),
        ("Approve the budget", "Delete the budget", false),
        ("Send the report to Ana", "Send the invoice to Bo", false),
        ("Check the totals", "Check all the totals twice", true),
        ("Reconsile", "Reconcile", true),
    ] {
        let editor = Editor::of(&steps(old));
        let id = editor.latest().steps.remove(1).id;
        editor.cli.revise(&editor.plan, &steps(new));
        assert_eq!(editor.latest().steps[1].id == id, is_same, "{old} → {new}");
    }
}

#[test]
fn keeping_both_edits_of_a_text_doubles_nothing() {
    let markdown = |text: &str| format!("# Month end\n\n## Objective\n{text}\n\n## Steps\n1. File it\n");
    for [base, theirs, mine, both] in [
        ["- a\n- b", "- a\n- b\n- theirs", "- mine\n- a\n- b", "- mine\n- a\n- b\n- theirs"],
        ["One. Two.", "One. Two. Theirs.", "One. Two. Mine.", "One. Two. Theirs. Mine."],
        ["Keep. Pay 5. End.", "Keep. Pay 6. End.", "Keep. Pay 7. End.", "Keep. Pay 6. Pay 7. End."],
        ["A\n\nB\n\nC", "A\n\nC\n\nSame", "A\n\nB\n\nC\n\nSame\n\nMine", "A\n\nC\n\nSame\n\nMine"],
    ] {
        let editor = Editor::of(&markdown(base));
        let draft = editor.edit(|plan| plan.sections[0].body = mine.into());
        editor.cli.revise(&editor.plan, &markdown(theirs));
        let save = |resolution| {
            editor.desk.drafts().save_version(&editor.plan, draft.revision, "", resolution).unwrap()
        };
        let SaveOutcome::Collided { collisions, .. } = save(None) else { panic!("no collision in {base}") };
        save(Some(Resolution { version: 2, choices: [(collisions[0].key.clone(), Choice::Both)].into() }));
        assert_eq!(editor.latest().sections[0].body, both);
    }
}

#[test]
fn an_archived_plan_cannot_be_edited_and_its_draft_waits() {
    let editor = Editor::of(&plan(&[log("one")]));
    let (desk, plan) = (&editor.desk, &editor.plan);
    let draft = editor.edit(|plan| plan.title = "Later".into());
    desk.library().set_archived(plan, true).unwrap();
    for refused in [
        desk.drafts().get(plan).map(drop),
        desk.drafts().save(&draft).map(drop),
        desk.drafts().save_version(plan, draft.revision, "", None).map(drop),
        desk.reviews().restore_version(plan, 1, 1).map(drop),
    ] {
        assert_eq!(refused.unwrap_err().code, "archived");
    }
    desk.library().set_archived(plan, false).unwrap();
    assert_eq!(desk.drafts().get(plan).unwrap(), draft);
}

#[test]
fn a_link_that_is_removed_and_restored_voids_no_approval() {
    let markdown = |needs: &str| {
        let step = |id: &str, needs: &str| format!("id: {id}\nneeds: [{needs}]\n{}", log(id));
        plan(&[step("a", ""), step("b", ""), step("c", needs)])
    };
    let editor = Editor::of(&markdown("a, b"));
    editor.cli.approve(&editor.plan, &[]);
    editor.edit(|plan| drop(plan.steps[2].needs.remove(0)));
    assert!(editor.desk.drafts().check(&editor.plan).unwrap().needs_new_approval);
    editor.edit(|plan| plan.steps[2].needs.push("a".into()));
    assert!(!editor.desk.drafts().check(&editor.plan).unwrap().edited);
    assert_eq!(editor.cli.revise(&editor.plan, &markdown("b, a"))["added"], false);
    editor.cli.run(&editor.plan, 0);
}

#[test]
fn an_amount_keeps_its_places_through_the_window() {
    let editor = Editor::of(&plan(&["tool: data.value\nwith: { value: { amount: 1200.50 } }"]));
    editor.edit(|plan| plan.steps[0].with["value"] = json!({ "amount": 1200.5 }));
    let kept = editor.desk.drafts().get(&editor.plan).unwrap().content;
    assert_eq!(kept.steps[0].with["value"]["amount"].to_string(), "1200.50");
}

#[test]
fn trying_a_draft_reads_files_and_does_nothing_else() {
    let server = support::Server::start(|_, _| unreachable!("a draft called a server"));
    let steps = [server.post("/pay"), log("one"), "id: read\ntool: table.read\nwith: { path: a.csv }".into()];
    let editor = Editor::of(&plan(&steps));
    editor.cli.write("a.csv", "name\nAna\n");
    let tried = || {
        let draft = editor.desk.drafts().get(&editor.plan).unwrap().content;
        let tried = editor.desk.runs().trial(&Trials::default(), &editor.plan, &draft).step(Some("read"));
        if let Some(Rehearsed::WouldFail { failure }) = tried.unwrap().ending { Some(failure) } else { None }
    };
    assert!(tried().is_none());
    editor.edit(|plan| plan.steps[2].with["path"] = "b.csv".into());
    assert!(tried().unwrap().message.contains("b.csv"));
    assert!(server.calls().is_empty() && editor.cli.logged().is_empty());
}
