//! What a hook tells the agent, and what it tells a reviewer of the agent's call.

use countersign_core::Error;
use countersign_core::features::agents::{PlanStatus, Verdict};
use serde_json::Value;

pub(super) fn fault(error: &Error) -> String {
    format!("Countersign could not check this, so it is denied. {} {}", error.message, error.hint)
}

/// The argument that says most about a call, or else all of them.
pub(super) fn detail(input: &Value) -> String {
    let telling =
        ["command", "file_path", "notebook_path", "url"].into_iter().find_map(|name| input[name].as_str());
    telling.or(input.as_str()).map_or_else(|| input.to_string(), String::from)
}

pub(super) fn problems(error: &Error) -> String {
    let errors = error.problems.iter().filter(|problem| problem.is_error());
    let lines: Vec<String> = errors.map(|problem| format!("- {problem} {}", problem.hint)).collect();
    format!("Countersign cannot read the plan. Correct it and hand it in again.\n\n{}", lines.join("\n"))
}

pub(super) fn held(tool: &str, verdict: Option<&Verdict>) -> String {
    let why = verdict.map_or_else(
        || "Write a plan with numbered steps, and hand it in from plan mode or with submit_plan.".into(),
        standing,
    );
    format!(
        "Countersign denies this use of {tool} until a person has approved a plan. Tools that read still work, as \
         do plain shell commands such as ls, cat, grep, rg and git log. {why}"
    )
}

/// Why the plan does not let the agent go ahead.
pub(super) fn standing(verdict: &Verdict) -> String {
    let by = verdict.by.as_deref().unwrap_or("A person");
    let opening = match verdict.decision {
        PlanStatus::Pending => {
            return "The plan waits in the Countersign inbox, and nobody has decided yet. Tell the user, and change \
                    nothing. Hand in the same plan again to get the decision."
                .into();
        }
        PlanStatus::ChangesRequested => {
            format!("{by} requested changes. Revise the plan and hand it in again.")
        }
        PlanStatus::Rejected => format!("{by} rejected the plan. Do not carry it out."),
        _ => "The plan's approval is used up, has expired or was withdrawn. Hand in a plan to ask again."
            .into(),
    };
    let edited = verdict.edited_plan.as_ref().filter(|_| verdict.decision == PlanStatus::ChangesRequested);
    paragraphs([
        Some(opening),
        Some(verdict.feedback.clone()),
        edited.map(|plan| format!("They also edited it. Start from their version:\n\n{plan}")),
    ])
}

/// What came with an approval.
pub(super) fn briefing(verdict: &Verdict) -> String {
    let by = verdict.by.as_deref().unwrap_or("A person");
    paragraphs([
        Some(format!("{by} approved version {} of the plan. Do not hand it in again.", verdict.version)),
        verdict
            .approved_steps
            .as_ref()
            .map(|ids| format!("Only these steps are approved: {}.", ids.join(", "))),
        Some(verdict.feedback.clone()),
        verdict
            .edited_plan
            .as_ref()
            .map(|plan| format!("They edited it. Follow this, and not your own:\n\n{plan}")),
    ])
}

pub(super) fn briefing_before_call(verdict: &Verdict) -> String {
    format!(
        "This call was not made. Read what follows, and make it again if it still fits.\n\n{}",
        briefing(verdict)
    )
}

fn paragraphs(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
