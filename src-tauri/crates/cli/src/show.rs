//! The commands that only look: `show` and `verify`.

use crate::output::{FAILED, Reply, section, table, words};
use countersign_core::Result;
use countersign_core::api::Desk;
use countersign_core::runs::{RunView, StepStatus, StepView, WaitView};
use countersign_model::id::RunId;
use countersign_model::run::{RunStatus, WaitReason};
use countersign_model::words::one_line;
use serde_json::json;

pub fn run(desk: &Desk, run: &RunId, json: bool) -> Result<Reply> {
    let view = if json { desk.runs().get_in_full(run) } else { desk.runs().get_in_brief(run) }?;

    let text = format!(
        "{}, version {}\n{}{}\n{}",
        view.title,
        view.version,
        steps(&view.steps),
        agent_calls(&view),
        outcome(&view)
    );
    Reply::new(view, text)
}

fn agent_calls(view: &RunView) -> String {
    let of_steps = view.steps.iter().map(|step| (format!("step {}", step.number), &step.agent_calls));
    let rows = of_steps.chain([("no step".into(), &view.agent_calls)]).flat_map(|(step, calls)| {
        calls.iter().map(move |call| [step.clone(), call.tool.clone(), one_line(&call.detail)])
    });
    section("The agent's own calls", table(rows))
}

pub fn steps(steps: &[StepView]) -> String {
    let row = |step: &StepView| {
        let is_reversed = matches!(step.status, StepStatus::Undone | StepStatus::UndoFailed);
        let when = if is_reversed { "before the rollback: " } else { "" };
        let counts =
            step.packets.map(|counts| format!(" ({when}{})", crate::workflow::describe_counts(counts)));
        [
            step.number.clone(),
            step.id.clone(),
            words(step.status),
            step.title.clone() + &counts.unwrap_or_default(),
        ]
    };
    section("Steps", table(steps.iter().map(row)))
}

/// Where the run stands, what to do next and, once it has ended, its audit summary.
pub fn outcome(view: &RunView) -> String {
    let mut text = format!("Run {}: {}.\n", view.run, view.status.label());
    text.extend(view.failure.iter().map(|failure| format!("{} {}\n", failure.message, failure.hint)));
    let answers = view.failure.iter().flat_map(|failure| &failure.answers);
    text.extend(answers.map(|it| format!("  {}. Give the step {}: {}\n", it.label, it.key, it.value)));
    text += &section(
        "Waiting",
        view.waiting.iter().map(|wait| format!("{}\n{}", wait.message, next_step(view, wait))),
    );
    if view.waiting.is_empty() && matches!(view.status, RunStatus::Paused | RunStatus::Interrupted) {
        text += &format!("Next: countersign resume {}\n", view.run);
    }
    if view.can_retry {
        if view.status != RunStatus::Completed && view.steps.iter().any(|step| step.packets.is_some()) {
            text += &format!("See which items failed: countersign report {}\n", view.run);
        }
        text += &format!("Do only what is left: countersign retry {}\n", view.run);
    }
    if view.needs_attention {
        text += &format!("Take it out of the inbox: countersign dismiss {}\n", view.run);
    }
    if let Some(as_signed) = &view.as_signed {
        text += &format!("\n{}\n", as_signed.line);
        text.extend(as_signed.differences.iter().map(|difference| format!("  {difference}\n")));
    }
    let audit = &view.audit;
    let parts = [
        ("Approved", &audit.approved),
        ("Done", &audit.done),
        ("Checked", &audit.checked),
        ("Differed", &audit.differed),
    ];
    text.extend(
        parts.iter().filter(|_| view.status.has_ended()).map(|(heading, lines)| section(heading, *lines)),
    );
    text
}

fn next_step(view: &RunView, wait: &WaitView) -> String {
    let item = if wait.packet > 0 { format!("#{}", wait.packet) } else { String::new() };
    let (run, step) = (&view.run, format!("{}{item}", wait.step));
    let command = match wait.reason {
        WaitReason::AgentCall => return "Next: the agent makes this call.".into(),
        WaitReason::FileChanged => {
            return format!(
                "To read it afresh and lose nothing: countersign retry {run}\n\
                 To go ahead without the change: countersign approve --run {run}"
            );
        }
        _ if wait.is_elsewhere => {
            let late = if wait.is_late { " It is late." } else { "" };
            return format!("It is with {}.{late}\nNext: countersign collect", wait.holders.join(" or "));
        }
        WaitReason::SignIn => format!("connection sign-in {}", wait.connection.as_deref().unwrap_or("NAME")),
        WaitReason::LargePayment if !wait.lacks_own_signature => format!("send --run {run}"),
        WaitReason::ManualStep => format!("settle {run} {step} --as done"),
        WaitReason::Questions => format!("form {run} {step}"),
        WaitReason::ResultMissing => {
            let values: String =
                wait.fields.iter().map(|field| format!(" --value {}=…", field.name)).collect();
            let or = wait.can_look_up.then(|| format!("\nOr: countersign supply {run} {step} --look-up"));
            format!("supply {run} {step}{values}{}", or.unwrap_or_default())
        }
        WaitReason::ApprovalVoided if !wait.undo => format!("plan show {}", view.plan),
        _ if wait.by_settling => format!("settle {run} {step} --as done|retry|stop"),
        _ => format!("approve --run {run}"),
    };
    format!("{}\nNext: countersign {command}", wait.instructions).trim_start().into()
}

pub fn verification(found: countersign_core::api::Verification) -> Result<Reply> {
    let text = match found.ok {
        true => format!(
            "The record is intact: {} events.\nLast hash: {}",
            found.events,
            found.head.as_deref().unwrap_or("none")
        ),
        false => section("The record is not as it was written.", &found.problems).trim_start().into(),
    };
    Ok(Reply::new(json!(found), text)?.exit(if found.ok { 0 } else { FAILED }))
}
