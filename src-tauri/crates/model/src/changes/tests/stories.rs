use super::*;
use crate::plan::{Input, InputType};

fn edited(old: &Plan, edit: impl FnOnce(&mut Plan)) -> Comparison {
    let mut new = old.clone();
    edit(&mut new);
    compare(old, &new, &Tools)
}

fn summary(comparison: &Comparison) -> Vec<&str> {
    comparison.changes.iter().map(|change| change.sentence.as_str()).collect()
}

fn with_email() -> Plan {
    let mut plan = price_list();
    plan.steps.push(call("tell", "Tell Sales", "email.send", json!({"to": ["ana@example.com"]})));
    chain(&mut plan.steps);
    plan
}

#[test]
fn the_summary_comes_worst_first() {
    let comparison = edited(&with_email(), |plan| {
        plan.title = "Publish the prices".into();
        plan.steps.remove(1);
        plan.steps[3].with["to"] =
            json!(["ana@example.com", "b@example.com", "c@example.com", "d@example.com"]);
        plan.steps.push(call("fee", "Pay the fee", "pay", json!({"amount": 40})));
        chain(&mut plan.steps);
    });
    assert_eq!(
        summary(&comparison),
        [
            "Risk rose from High to Critical.",
            "Step 5 is new: Pay 40.",
            "Step 4 now sends to 3 more people: b@example.com, c@example.com and d@example.com.",
            "The step “Back up the list” was removed.",
            "The plan’s title changed from “Publish the price list” to “Publish the prices”.",
        ]
    );
    let flags: Vec<_> = comparison.changes.iter().map(|change| (change.material, change.serious)).collect();
    assert_eq!(flags, [(true, true), (true, true), (true, true), (true, true), (false, false)]);
}

#[test]
fn a_changed_argument_shows_its_old_and_new_value() {
    let comparison = edited(&price_list(), |plan| plan.steps[2].with["path"] = json!("public.csv"));
    assert_eq!(summary(&comparison), ["Step 3 now acts on public.csv instead of prices.csv."]);
    let change = &comparison.changes[0];
    assert_eq!((change.old.as_deref(), change.new.as_deref()), (Some("prices.csv"), Some("public.csv")));
    let content = comparison.parts[change.part as usize].fields.iter().find(|field| field.label == "Content");
    assert_eq!(content.unwrap().text(), "‹text from “Read the draft”›");
}

#[test]
fn a_change_that_reads_the_same_is_shown_as_written() {
    let mut old = price_list();
    old.steps[1].with["content"] = json!(5);
    let comparison = edited(&old, |plan| plan.steps[1].with["content"] = json!("5"));
    let change = &comparison.changes[0];
    assert_eq!((change.old.as_deref(), change.new.as_deref()), (Some("5"), Some("\"5\"")));
}

#[test]
fn moving_a_recipient_to_copy_adds_nobody() {
    let comparison = edited(&with_email(), |plan| {
        plan.steps[4].with = serde_json::from_value(json!({"to": [], "cc": ["ana@example.com"]})).unwrap();
    });
    assert!(comparison.material && comparison.changes.iter().all(|change| !change.serious));
}

#[test]
fn a_changed_input_names_the_steps_that_it_reaches() {
    let mut old = price_list();
    let default = Some(json!(40));
    old.inputs.push(Input {
        name: "fee".into(),
        kind: InputType::Number,
        default,
        description: String::new(),
    });
    old.steps.push(call("fee", "Pay the fee", "pay", json!({"amount": "{{ inputs.fee }}"})));
    let comparison = edited(&old, |plan| plan.inputs[0].default = Some(json!(400)));
    assert_eq!(summary(&comparison)[0], "Step 5 raises the amount from 40 to 400.");
}

#[test]
fn one_step_dragged_far_is_one_move() {
    let comparison = edited(&price_list(), |plan| {
        plan.steps.rotate_right(1);
        chain(&mut plan.steps);
    });
    assert_eq!(summary(&comparison), ["“Look at the result” moved from step 4 to step 1."]);
    let edges: Vec<_> = comparison.edges.iter().map(|edge| (&*edge.from, &*edge.to, edge.status)).collect();
    assert_eq!(edges, [("look", "draft", PartStatus::Added), ("publish", "look", PartStatus::Removed)]);
}

#[test]
fn a_step_put_into_a_phase_keeps_its_identity() {
    let comparison = edited(&price_list(), |plan| {
        let children = plan.steps.split_off(3);
        plan.steps.push(Step { children, ..manual("after", "Afterwards") });
        chain(&mut plan.steps);
    });
    assert_eq!(
        summary(&comparison),
        ["Step 4 is new: “Afterwards”.", "“Look at the result” moved into “Afterwards”."]
    );
}

#[test]
fn a_removed_step_stays_where_it_stood() {
    let old = price_list();
    let mut new = old.clone();
    new.steps.remove(1);
    chain(&mut new.steps);
    let parts = compare(&old, &new, &Tools).parts;
    let titles: Vec<_> = parts.iter().skip(2).map(|part| part.title.text()).collect();
    assert_eq!(
        titles,
        ["Steps", "Read the draft", "Back up the list", "Publish", "Look at the result", "Contacts"]
    );
    assert!(parts[5].is_unchanged(), "renumbering is no change");
    let drawn = merged(&old, &new).steps;
    assert_eq!((drawn[1].id.as_str(), &drawn[2].needs), ("backup", &vec!["draft".into(), "backup".into()]));
}

#[test]
fn lost_safeguards_are_serious() {
    let mut old = price_list();
    old.steps[2].approval = true;
    old.steps[2].check = Some("output.bytes > 0".into());
    old.budget.max_cost = "2.50".parse().ok();
    let comparison = edited(&old, |plan| {
        plan.steps[2] = price_list().steps.remove(2);
        plan.budget.max_cost = "25".parse().ok();
    });
    assert_eq!(
        summary(&comparison),
        [
            "Step 3 no longer stops for approval.",
            "Step 3 no longer checks its result.",
            "The cost limit rose from 2.50 to 25.",
        ]
    );
    assert!(comparison.changes.iter().all(|change| change.serious));
}

#[test]
fn each_cosmetic_change_gives_its_reason() {
    let comparison = edited(&price_list(), |plan| {
        plan.budget.max_steps = Some(9);
        plan.sections[0].body = "Put **this month's** prices\non the shared drive.".into();
        plan.steps[0].title = "Open the draft".into();
    });
    assert!(!comparison.material);
    let reasons: Vec<_> = comparison.changes.iter().map(|change| change.reason.as_str()).collect();
    assert_eq!(
        reasons,
        [
            "A tool does this step, so its words only describe it.",
            "A lower budget stays within the old one.",
            "Only formatting or spacing changed.",
        ]
    );
}

#[test]
fn a_long_text_is_summed_up_by_the_words_that_changed() {
    let mut old = price_list();
    old.sections[2].body =
        "Ask Sales within three days, and write down what they answer about the new prices.".into();
    let comparison =
        edited(&old, |plan| plan.sections[2].body = plan.sections[2].body.replace("three", "ten"));
    assert_eq!(summary(&comparison), ["The section “Contacts” now says “ten” instead of “three”."]);
}

#[test]
fn a_renamed_section_is_followed_and_a_link_target_is_shown() {
    let mut old = price_list();
    old.intro = "See [the rules](https://example.com/a).".into();
    let comparison = edited(&old, |plan| {
        plan.intro = "See [the rules](https://example.com/b).".into();
        plan.sections[2].heading = "Who to ask".into();
    });
    assert_eq!(comparison.changes[0].new.as_deref(), Some("See the rules (https://example.com/b)."));
    let followed = comparison.follow(&Place::Section { heading: "Contacts".into() }).unwrap();
    assert_eq!(comparison.parts[followed].place, Place::Section { heading: "Who to ask".into() });
}

#[test]
fn a_page_shows_a_plans_markup_as_text_and_loads_nothing() {
    let markup =
        "<script>alert(1)</script> ![x](https://example.com/x.png) [y](javascript:alert(1)) \u{202e}";
    let mut new = price_list();
    (new.title, new.intro) = (markup.into(), format!("<img src=x>\n\n{markup}\n\n```\"><b>\n{markup}\n```"));
    new.sections[2] = section(SectionKind::Other, markup, markup);
    new.steps[0] = Step {
        description: markup.into(),
        ..call("draft", markup, "file.read", json!({"path": markup, markup: 1}))
    };
    for old in [None, Some(&price_list())] {
        let html = page(old, &new, &[("Note".into(), markup.into())], &Tools);
        for active in ["<script", "<img", "<a ", "<b>", "href=", "\u{202e}"] {
            assert!(!html.contains(active), "{active} in {html}");
        }
        assert!(html.contains("&lt;script&gt;") && html.contains("202E"));
        assert_eq!(html.matches("<rect").count(), 4);
        assert_eq!(html.contains("<ins>"), old.is_some());
    }
}
