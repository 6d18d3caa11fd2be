//! The commands that only look: `show`, `runs`, `inbox` and `verify`.

use crate::args::Format;
use crate::output::{FAILED, Reply, section, table, words};
use countersign_core::api::{Desk, RunFilter, RunSummary, RunView, WaitView};
use countersign_core::{Error, Result};
use countersign_model::run::{RunStatus, WaitReason};
use serde_json::json;

pub fn run(desk: &Desk, run: &str) -> Result<Reply> {
    let view = desk.run_in_full(run)?;
    let steps = view
        .steps
        .iter()
        .map(|step| [step.number.clone(), step.id.clone(), words(step.status), step.title.clone()]);
    let text = format!(
        "{}, version {}\n{}\n{}",
        view.title,
        view.version,
        section("Steps", table(steps)),
        outcome(&view)
    );
    Reply::new(view, text)
}

/// Where the run stands, what to do next and, once it has ended, its audit summary.
pub fn outcome(view: &RunView) -> String {
    let mut text = format!("Run {}: {}.\n", view.run, view.status.label());
    text.extend(view.failure.iter().map(|failure| format!("{} {}\n", failure.message, failure.hint)));
    text += &section(
        "Waiting",
        view.waiting.iter().map(|wait| format!("{}\n{}", wait.message, next_step(view, wait))),
    );
    if view.waiting.is_empty() && matches!(view.status, RunStatus::Paused | RunStatus::Interrupted) {
        text += &format!("Next: countersign resume {}\n", view.run);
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
    let (run, step) = (&view.run, &wait.step);
    let command = match wait.reason {
        WaitReason::AgentCall => return "Next: the agent makes this call.".into(),
        WaitReason::ManualStep => format!("settle {run} {step} --as done"),
        WaitReason::ApprovalVoided if !wait.undo => format!("plan show {}", view.plan),
        _ if wait.by_settling => format!("settle {run} {step} --as done|retry|stop"),
        _ => format!("approve --run {run}"),
    };
    format!("{}\nNext: countersign {command}", wait.instructions).trim_start().into()
}

pub fn runs(desk: &Desk, plan: Option<String>, format: Format) -> Result<Reply> {
    let mut filter = RunFilter::default();
    filter.plan = plan;
    let runs = desk.runs(&filter)?;
    if let Format::Csv = format {
        let csv = as_csv(&runs).map_err(|cause| Error::failed("csv", cause.to_string(), "Try --json."))?;
        return Reply::document(runs, csv);
    }
    let rows = runs.iter().map(|it| {
        [
            it.run.clone(),
            it.status.label().into(),
            format!("{:.0}", it.started_at),
            format!("{}, version {}", it.title, it.version),
        ]
    });
    let text = if runs.is_empty() { "There are no runs yet.".into() } else { table(rows).join("\n") };
    Reply::new(runs, text)
}

fn as_csv(runs: &[RunSummary]) -> csv::Result<String> {
    // A spreadsheet would run a cell that starts like a formula.
    let text = |cell: &str| {
        if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell.into() }
    };
    let mut bytes = Vec::new();
    let mut writer = csv::Writer::from_writer(&mut bytes);
    writer.write_record(["run", "plan", "title", "version", "status", "started_at", "ended_at"])?;
    for it in runs {
        writer.serialize((
            &it.run,
            text(&it.plan),
            text(&it.title),
            it.version,
            it.status,
            it.started_at,
            it.ended_at,
        ))?;
    }
    writer.flush()?;
    drop(writer);
    Ok(String::from_utf8_lossy(&bytes).into())
}

pub fn inbox(desk: &Desk) -> Result<Reply> {
    let items = desk.inbox()?;
    let rows = items
        .iter()
        .map(|it| [it.run.as_ref().unwrap_or(&it.plan).clone(), it.risk.label().into(), it.message.clone()]);
    let forms = desk.open_forms()?;
    let asked = forms.iter().map(|it| [it.form.clone(), "Questions".into(), it.title.clone()]);
    let lines = table(rows.chain(asked));
    let text = if lines.is_empty() { "Nothing waits for you.".into() } else { lines.join("\n") };
    let forms = forms
        .iter()
        .map(|it| json!({"kind": "questions", "form": it.form, "title": it.title, "asked_by": it.asked_by}));
    Reply::new(items.iter().map(|it| json!(it)).chain(forms).collect::<Vec<_>>(), text)
}

pub fn verify(desk: &Desk) -> Result<Reply> {
    let found = desk.verify()?;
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
