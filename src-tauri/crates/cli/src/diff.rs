//! `plan diff`, `plan feedback` and pages to print.

use crate::output::{Reply, section};
use countersign_core::Result;
use countersign_core::api::Desk;
use countersign_model::changes::{Change, Comparison, FieldStyle, MarkedText, Part, PartStatus, TextMark};
use countersign_model::id::PlanId;
use serde_json::{Value, json};

/// How much unchanged text stands on either side of a changed word.
const CONTEXT: usize = 40;

pub fn diff(desk: &Desk, plan: &PlanId, a: u32, b: u32, html: bool) -> Result<Reply> {
    let comparison = desk.reviews().compare(plan, a, b)?;
    let Comparison { material, old_risk, new_risk, changes, parts, .. } = &comparison;
    let entry = |Change { sentence, material, reason, serious, step, old, new, .. }: &Change| {
        json!({
            "sentence": sentence, "material": material, "reason": reason, "serious": serious,
            "step": step, "old": old, "new": new,
        })
    };
    let mut json = json!({
        "material": material, "old_risk": old_risk, "new_risk": new_risk,
        "changes": changes.iter().map(entry).collect::<Value>(),
    });
    if html {
        let page = desk.reviews().export_page(plan, Some(b), Some(a))?;
        json["html"] = page.as_str().into();
        return Reply::document(json, page);
    }
    let verdict = match (material, changes.is_empty()) {
        (true, _) => "The change is material: it needs a new approval.",
        (false, false) => "The change is cosmetic.",
        (false, true) => "Nothing changed.",
    };
    let said = changes.iter().map(|change| {
        let kind = if change.material { "Material" } else { "Cosmetic" };
        format!("{} {}\n{kind}. {}", if change.serious { "!" } else { "-" }, change.sentence, change.reason)
    });
    let details = parts.iter().filter_map(detail);
    let text =
        [section("Changes, worst first", said), section("Details, [-removed-] and {+added+}", details)];
    Reply::new(json, format!("Version {a} to version {b}. {verdict}\n{}", text.concat()))
}

/// The part's title and its changed fields, if it is new or has any.
fn detail(part: &Part) -> Option<String> {
    let number = part.new_number.as_ref().map(|number| format!("Step {number}: ")).unwrap_or_default();
    let changed = part.fields.iter().filter(|field| field.status != PartStatus::Same);
    let lines = changed.map(|field| match field.style {
        FieldStyle::Prose => format!("\n{}", marked(&field.pieces)),
        _ => format!("\n{}: {}", field.label, marked(&field.pieces)),
    });
    matches!(part.status, PartStatus::Added | PartStatus::Changed)
        .then(|| format!("{number}{}{}", marked(&part.title.pieces), lines.collect::<String>()))
}

fn marked(pieces: &[MarkedText]) -> String {
    let piece = |MarkedText { mark, text }: &MarkedText| match mark {
        TextMark::Added => format!("{{+{text}+}}"),
        TextMark::Removed => format!("[-{text}-]"),
        TextMark::Same => match text.chars().collect::<Vec<_>>() {
            all if all.len() <= 3 * CONTEXT => text.clone(),
            all => format!(
                "{} … {}",
                String::from_iter(&all[..CONTEXT]),
                String::from_iter(&all[all.len() - CONTEXT..])
            ),
        },
    };
    pieces.iter().map(piece).collect()
}

pub fn page(desk: &Desk, plan: &PlanId, version: Option<u32>) -> Result<Reply> {
    let html = desk.reviews().export_page(plan, version, None)?;
    Reply::document(json!({"plan": plan, "html": html}), html)
}

pub fn feedback(desk: &Desk, plan: &PlanId) -> Result<Reply> {
    let view = desk.plan(plan, None)?;
    let decision = view.decisions.iter().rfind(|decision| decision.version == view.version.number);
    let note = decision.map_or("", |decision| &decision.note);
    // A request made in the window already holds the comments that were open then.
    let feedback = if note.contains(&desk.reviews().feedback(plan, "")?) {
        note.into()
    } else {
        desk.reviews().feedback(plan, note)?
    };
    let mut comments = desk.reviews().discussion(plan, None)?.threads;
    comments.retain(|thread| thread.resolved_by.is_none());
    let text =
        if feedback.is_empty() { "Nobody has asked for changes to the latest version." } else { &feedback };
    let json = json!({
        "plan": plan, "version": view.version.number, "feedback": feedback, "decision": decision, "comments": comments,
    });
    Reply::new(json, text)
}
