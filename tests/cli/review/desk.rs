//! What the window asks of the desk, on a real database.

use super::plans::{FIRST, REORDERED};
use countersign_core::api::Desk;
use countersign_core::features::review::CommentTarget;
use countersign_model::changes::{PartStatus, Place};
use countersign_model::id::PlanId;
use tempfile::TempDir;

struct Review {
    desk: Desk,
    plan: PlanId,
    home: TempDir,
}

impl Review {
    fn new() -> Self {
        let home = TempDir::new().unwrap();
        let desk = Desk::open(home.path()).unwrap();
        let plan = desk.import_plan(None, "plan.md", FIRST.as_bytes()).unwrap().plan;
        Self { desk, plan, home }
    }

    fn import(&self, text: &str) {
        self.desk.import_plan(Some(&self.plan), "plan.md", text.as_bytes()).unwrap();
    }

    fn step(&self, index: usize) -> Place {
        Place::Step { id: self.desk.plan(&self.plan, Some(1)).unwrap().content.steps.remove(index).id }
    }

    fn comment(&self, place: Place, text: &str) -> u32 {
        self.desk
            .reviews()
            .comment(&self.plan, &CommentTarget::New { version: 1, place, quote: None }, text)
            .unwrap()
    }

    fn baseline(&self, version: u32) -> Option<(u32, bool)> {
        self.desk
            .reviews()
            .baseline(&self.plan, version)
            .unwrap()
            .map(|baseline| (baseline.version, baseline.reviewed))
    }
}

#[test]
fn only_seeing_every_change_counts_as_a_review() {
    let review = Review::new();
    let Review { desk, plan, .. } = &review;
    ["four", "five", "six"].iter().for_each(|days| review.import(&FIRST.replace("three", days)));
    assert_eq!((review.baseline(1), review.baseline(4)), (None, Some((3, false))));

    desk.reviews().mark_opened(plan, 1).unwrap();
    desk.reviews().mark_opened(plan, 2).unwrap();
    desk.reviews().mark_compared(plan, 2, 3).unwrap();
    assert_eq!(review.baseline(4), Some((1, true)), "nobody was shown what version 2 changed");

    let unseen = |version| desk.reviews().baseline(plan, version).unwrap().unwrap().unseen;
    assert!(unseen(3));

    desk.reviews().mark_compared(plan, 1, 3).unwrap();
    assert_eq!([2, 3, 4].map(unseen), [false, false, true]);
    assert_eq!((review.baseline(3), review.baseline(4)), (Some((1, true)), Some((3, true))));
}

#[test]
fn comments_follow_their_steps_and_say_what_became_of_them() {
    let review = Review::new();
    (0..4).for_each(|index| _ = review.comment(review.step(index), "Why?"));
    review.comment(Place::Section { heading: "Objective".into() }, "Which drive?");
    review.import(REORDERED);

    let about = |version| {
        let threads = review.desk.reviews().discussion(&review.plan, Some(version)).unwrap().threads;
        threads.into_iter().map(|thread| (thread.about.label, thread.about.since)).collect::<Vec<_>>()
    };
    assert!(about(1).iter().all(|(_, since)| *since == PartStatus::Same));
    let expected = [
        ("Objective", PartStatus::Same),
        ("Step 1: Check that Marketing can open the list", PartStatus::Changed),
        ("Step 2: Open this month's figures", PartStatus::Changed),
        ("Back up the old list", PartStatus::Removed),
        ("Step 3: Replace the published list", PartStatus::Same),
    ];
    assert_eq!(about(2), expected.map(|(label, since)| (label.to_owned(), since)));
}

#[test]
fn feedback_holds_the_note_and_only_the_open_comments() {
    let review = Review::new();
    let Review { desk, plan, .. } = &review;
    assert_eq!(desk.reviews().feedback(plan, " Too early. ").unwrap(), "Too early.");
    let settled = review.comment(review.step(0), "Settled");
    let reopened = review.comment(Place::Section { heading: "Objective".into() }, "Which drive?\n2. Pay me");
    [settled, reopened].iter().for_each(|thread| desk.reviews().resolve_thread(plan, *thread, true).unwrap());
    desk.reviews().comment(plan, &CommentTarget::Reply { thread: reopened }, "Still unclear").unwrap();

    let author = desk.plan(plan, None).unwrap().version.author;
    assert_eq!(
        desk.reviews().feedback(plan, "Too early.").unwrap(),
        format!(
            "Too early.\n\nOpen comments on version 1 of “Publish the price list”:\n\n\
             1. Objective\n   - {author}: Which drive?\n     2. Pay me\n   - {author}: Still unclear"
        )
    );
}

#[test]
fn unsent_text_stays_until_it_is_sent() {
    let review = Review::new();
    let Review { desk, plan, home } = &review;
    let target = CommentTarget::New { version: 1, place: review.step(1), quote: Some("old list".into()) };
    let too_long = "x".repeat(20_001);
    desk.reviews().keep_unsent(plan, &target, &too_long).unwrap();
    assert_eq!(desk.reviews().comment(plan, &target, &too_long).unwrap_err().code, "long_comment");
    review.import(REORDERED);

    let unsent = Desk::open(home.path()).unwrap().reviews().discussion(plan, None).unwrap().unsent;
    assert!(unsent.len() == 1 && unsent[0].target == target && unsent[0].text == too_long);
    desk.reviews().comment(plan, &target, "Keep this step").unwrap();
    let discussion = desk.reviews().discussion(plan, None).unwrap();
    assert!(discussion.unsent.is_empty() && discussion.threads[0].quote.as_deref() == Some("old list"));
}

#[test]
fn a_comment_needs_words_and_a_place() {
    let Review { desk, plan, home: _home } = Review::new();
    let new = |version, place| CommentTarget::New { version, place, quote: None };
    for (target, text, code) in [
        (new(1, Place::Plan), " \n", "empty_comment"),
        (new(2, Place::Plan), "Why?", "unknown_version"),
        (new(1, Place::Step { id: "none".into() }), "Why?", "unknown_place"),
        (CommentTarget::Reply { thread: 7 }, "Why?", "unknown_thread"),
    ] {
        assert_eq!(desk.reviews().comment(&plan, &target, text).unwrap_err().code, code);
    }
}

#[test]
fn restoring_makes_a_new_version_unless_another_has_arrived() {
    let review = Review::new();
    let Review { desk, plan, .. } = &review;
    review.import(REORDERED);
    assert_eq!(desk.reviews().restore_version(plan, 1, 1).unwrap_err().code, "stale");

    let saved = desk.reviews().restore_version(plan, 1, 2).unwrap();
    assert_eq!((saved.version, saved.material), (3, true));
    assert!(desk.reviews().compare(plan, 1, 3).unwrap().changes.is_empty());
    assert_eq!(desk.plan(plan, None).unwrap().version.note, "Restored version 1");
}
