//! `plan diff`, `plan feedback` and pages, through the real program.

use super::plans::{FIRST, REORDERED};
use crate::support::{Desk, column};
use countersign_core::api;
use countersign_core::features::review::CommentTarget;
use countersign_core::runs::Objection;
use countersign_model::changes::Place;
use serde_json::json;

fn revised(markdown: &str) -> (Desk, String) {
    let desk = Desk::new();
    let plan = desk.import(FIRST);
    desk.revise(&plan, markdown);
    (desk, plan)
}

#[test]
fn steps_without_ids_keep_their_identity_when_renamed_and_reordered() {
    let (desk, plan) = revised(REORDERED);
    let diff = desk.ok(&["plan", "diff", &plan, "1", "2"]);
    assert_eq!(diff["material"], true);
    assert_eq!(
        column(&diff["changes"], "sentence"),
        [
            "The step “Back up the old list” was removed.",
            "“Check that Marketing can open the list” moved from step 4 to step 1.",
            "Step 1: the title changed from “Check that Sales can open the list” to “Check that Marketing can open the list”.",
            "Step 2: the title changed from “Read the draft” to “Open this month's figures”.",
        ]
    );
    assert_eq!(diff["changes"][3]["material"], false);
}

#[test]
fn a_cosmetic_version_and_the_same_version_are_not_material() {
    let (desk, plan) = revised(&FIRST.replace("three days", "**three**\ndays"));
    let diff = desk.ok(&["plan", "diff", &plan, "1", "2"]);
    assert_eq!(diff["material"], false);
    assert_eq!(column(&diff["changes"], "reason"), ["Only formatting or spacing changed."]);
    let same = desk.ok(&["plan", "diff", &plan, "2", "2"]);
    assert_eq!((&same["material"], &same["changes"]), (&json!(false), &json!([])));
    assert_eq!(desk.call(&["plan", "diff", &plan, "1", "3"]).expect(2)["error"]["code"], "unknown_version");
}

#[test]
fn the_text_marks_single_words_and_shows_what_would_fool_a_terminal() {
    let (desk, plan) = revised(&FIRST.replace("three", "ten").replace("prices.csv", r#""a\u202E\e[2J.csv""#));
    let text = desk.text(&["plan", "diff", &plan, "1", "2"]);
    assert!(text.contains("within [-three-]{+ten+} days"), "{text}");
    assert!(text.contains("a⟦U+202E⟧⟦U+001B⟧[2J.csv") && !text.contains(['\u{202e}', '\u{1b}']), "{text}");
}

#[test]
fn the_real_tools_say_who_else_is_reached() {
    let request = |url: &str| {
        crate::support::plan(&[format!("{{ tool: http.request, with: {{ method: POST, url: '{url}' }} }}")])
    };
    let desk = Desk::new();
    let plan = desk.import(&request("https://shop.example/prices"));
    desk.revise(&plan, &request("https://other.example/prices"));
    let change = &desk.ok(&["plan", "diff", &plan, "1", "2"])["changes"][0];
    assert_eq!(change["sentence"], "Step 1 now sends to other.example instead of shop.example.");
    assert_eq!((&change["serious"], &change["old"]), (&json!(true), &json!("https://shop.example/prices")));
}

#[test]
fn a_page_holds_the_plan_its_graph_and_who_signed_it() {
    let (desk, plan) = revised(REORDERED);
    desk.ok(&["approve", &plan, "--version", "2"]);
    let page = desk.text(&["plan", "export", &plan, "--html"]);
    assert!(page.starts_with("<!doctype html>") && page.contains("<dt>Approved</dt>"), "{page}");
    assert_eq!(page.matches("<rect").count(), 3);

    let changes = desk.text(&["plan", "diff", &plan, "1", "2", "--html"]);
    assert!(
        changes.contains("<del>Sales</del><ins>Marketing</ins>")
            && changes.contains("class=\"edge removed\"")
    );
    assert_eq!(changes.matches("<rect").count(), 4);
}

#[test]
fn an_agent_reads_the_request_for_changes_with_each_comment_once() {
    let desk = Desk::new();
    let plan = desk.import(FIRST);
    assert_eq!(desk.ok(&["plan", "feedback", &plan])["feedback"], "");

    let window = api::Desk::open(&desk.home()).unwrap();
    window
        .reviews()
        .comment(
            &plan.as_str().into(),
            &CommentTarget::New { version: 1, place: Place::Plan, quote: None },
            "Which drive?",
        )
        .unwrap();
    let request = window.reviews().feedback(&plan.as_str().into(), "Not yet.").unwrap();
    window.approvals().answer_request(&plan.as_str().into(), 1, Objection::RequestChanges, &request).unwrap();

    assert_eq!(desk.text(&["plan", "feedback", &plan]).trim_end(), request);
    let json = desk.ok(&["plan", "feedback", &plan]);
    assert_eq!(json["decision"]["state"], "changes_requested");
    assert_eq!(json["comments"][0]["comments"][0]["text"], "Which drive?");
}
