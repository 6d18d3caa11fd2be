//! What is said of one run, or of two side by side.

use crate::output::{Reply, section, table, words};
use countersign_core::Result;
use countersign_core::api::Desk;
use countersign_core::features::history::{ComparedRun, RunDifference};
use countersign_core::runs::StepStatus;
use countersign_model::id::RunId;
use countersign_model::plan::Span;
use serde_json::Value;

const LONGEST_VALUE: usize = 80;

pub fn timeline(desk: &Desk, run: &RunId) -> Result<Reply> {
    let timeline = desk.history().timeline(run)?;
    let rows = timeline.moments.iter().map(|it| {
        let took = if it.took.millis() > 0 { it.took.to_string() } else { String::new() };
        let outcome = it.outcome.map(words).unwrap_or_default();
        [format!("{:.0}", it.at), took, outcome, it.title.clone(), it.details.join(" · ").replace('\n', " ")]
    });
    Reply::new(&timeline, table(rows).join("\n"))
}

pub fn ledger(desk: &Desk, run: &RunId) -> Result<Reply> {
    let ledger = desk.history().ledger(run)?;
    let steps = ledger.entries.iter().map(|entry| {
        let approved = format!("Approved: {}", entry.approved.as_deref().unwrap_or("left out"));
        let mut lines = vec![approved];
        lines.extend(entry.executed.iter().map(|call| {
            let (verdict, status, because) =
                (words(call.verdict), words(call.status), call.because.as_deref());
            format!("Executed: {} ({verdict}, {status}) {}", call.sentence, because.unwrap_or(""))
                .trim()
                .into()
        }));
        lines.extend(entry.executed.is_empty().then(|| "Executed: nothing".into()));
        section(&format!("{}. {}", entry.number, entry.title), lines)
    });
    let verdict = match (ledger.signed, ledger.differing) {
        (false, _) => "The plan only reads, so it needed no approval.".into(),
        (true, 0) => "No call differs from what was approved.".into(),
        (true, calls) => format!("Calls that differ from what was approved: {calls}"),
    };
    Reply::new(&ledger, format!("{verdict}\n{}", steps.collect::<String>()))
}

pub fn compare(desk: &Desk, first: &RunId, second: &RunId) -> Result<Reply> {
    let comparison = desk.history().compare_runs(first, second)?;
    let facts = |it: &ComparedRun| {
        let (title, status) = (format!("{}, version {}", it.title, it.version), it.status.label().into());
        [it.run.to_string(), title, status, it.used.time.to_string(), format!("cost {}", it.used.cost)]
    };
    let status = |side: Option<(StepStatus, Span)>| side.map_or("not in the plan".into(), |it| words(it.0));
    let steps = comparison.steps.iter().filter(|step| !step.same).map(|step| {
        let statuses = format!("{} → {}", status(step.first), status(step.second));
        let lines = std::iter::once(statuses).chain(step.differences.iter().map(difference));
        section(&format!("{}. {}", step.number, step.title), lines)
    });
    let changes = section("Inputs", comparison.inputs.iter().map(difference)) + &steps.collect::<String>();
    let changes = if changes.is_empty() { "\nEvery step went the same way." } else { &changes };
    let runs = table([&comparison.first, &comparison.second].map(facts)).join("\n");
    Reply::new(&comparison, format!("{runs}\n{changes}"))
}

fn difference(it: &RunDifference) -> String {
    let short = |value: &Value| {
        let text = value.to_string();
        let cut: String = text.chars().take(LONGEST_VALUE).collect();
        if cut.len() < text.len() { cut + "…" } else { cut }
    };
    format!("{}: {} → {}", it.path.join("."), short(&it.first), short(&it.second))
}
