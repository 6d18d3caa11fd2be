//! What is said of many runs: the list, the exceptions and the charts.

use super::filters::{Filters, Format, Listing, Writing, named};
use crate::output::{Reply, section, table, words};
use clap::{Args, ValueEnum};
use countersign_core::api::Desk;
use countersign_core::features::history::{ExceptionKind, ExportFormat, Exported, RunQuery, Spread};
use countersign_core::{Code, Error, Result};
use serde_json::json;
use std::fs;

#[derive(Args)]
pub struct Exceptions {
    /// Any of refusal, unknown_outcome, skipped, failed_rollback, sample, read (by agents; only if named)
    #[arg(long, value_name = "KIND,…", value_delimiter = ',', value_parser = named::<ExceptionKind>)]
    kind: Vec<ExceptionKind>,
    #[command(flatten)]
    listing: Listing,
}

pub fn runs(desk: &Desk, Listing { writing, filters }: Listing) -> Result<Reply> {
    let query = filters.query(desk)?;
    let runs = desk.history().find_runs(&query, None, writing.limit.unwrap_or(u32::MAX))?.rows;
    let none = if query == RunQuery::default() { "There are no runs yet." } else { "No run fits." };
    list(&runs, &writing, none, |it| {
        let (started, title) =
            (format!("{:.0}", it.started_at), format!("{}, version {}", it.title, it.version));
        [it.run.to_string(), it.status.label().into(), started, title, it.excerpt.clone().unwrap_or_default()]
    })
}

pub fn exceptions(desk: &Desk, Exceptions { kind, listing }: Exceptions) -> Result<Reply> {
    let Listing { writing, filters } = listing;
    let found = desk
        .history()
        .exceptions(&filters.query(desk)?, &kind, None, writing.limit.unwrap_or(u32::MAX))?
        .rows;
    list(&found, &writing, "There are no exceptions.", |it| {
        let place = it.run.as_deref().or(it.plan.as_deref()).unwrap_or_default().to_owned();
        let step = it.step.as_ref().map(|step| format!("{step}: ")).unwrap_or_default();
        let text = format!("{step}{} {}", it.message, it.answer.as_deref().unwrap_or(""));
        [format!("{:.0}", it.at), words(it.kind), place, text.replace('\n', " ")]
    })
}

pub fn list<T: Exported, const N: usize>(
    rows: &[T],
    writing: &Writing,
    none: &str,
    cells: impl Fn(&T) -> [String; N],
) -> Result<Reply> {
    let (format, output) = (writing.format, writing.output.as_deref());
    let by_ending = || Format::from_str(output?.extension()?.to_str()?, true).ok();
    let format = match (format.or_else(by_ending).unwrap_or(Format::Table), output) {
        (Format::Table, None) if rows.is_empty() => return Reply::new(rows, none),
        (Format::Table, None) => return Reply::new(rows, table(rows.iter().map(cells)).join("\n")),
        (Format::Table, Some(_)) => {
            let hint = "End its name in .csv, .xlsx or .jsonl, or say so with --format.";
            return Err(Error::bad_input(Code::Usage, "It is not clear what kind of file to write.", hint));
        }
        (Format::Xlsx, None) => {
            return Err(Error::bad_input(
                Code::Usage,
                "A workbook cannot be printed.",
                "Add --output FILE.xlsx.",
            ));
        }
        (Format::Csv, _) => ExportFormat::Csv,
        (Format::Xlsx, _) => ExportFormat::Xlsx,
        (Format::Jsonl, _) => ExportFormat::Jsonl,
    };
    let bytes = format.encode(rows)?;
    let Some(file) = output else {
        // The byte-order mark is for Excel, and would confuse the next program in a pipe.
        return Reply::document(rows, String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into());
    };
    fs::write(file, bytes).map_err(|cause| Error::file("write", file, &cause))?;
    Reply::new(
        json!({ "file": file, "rows": rows.len() }),
        format!("Rows written to {}: {}", file.display(), rows.len()),
    )
}

pub fn charts(desk: &Desk, filters: Filters) -> Result<Reply> {
    fn spread<T: ToString>(heading: &str, spread: &Spread<T>) -> String {
        let Some(median) = &spread.median else { return String::new() };
        let bars = table(spread.bars.iter().map(|bar| [bar.label.clone(), bar.runs.to_string()]));
        section(&format!("{heading} (median {})", median.to_string()), bars)
    }
    let charts = desk.history().charts(&filters.query(desk)?)?;
    let busy =
        charts.outcomes.iter().filter(|it| it.completed + it.failed + it.cancelled + it.unfinished > 0);
    let outcomes = busy.map(|it| {
        let counts = [
            (it.completed, "completed"),
            (it.failed, "failed"),
            (it.cancelled, "cancelled"),
            (it.unfinished, "unfinished"),
        ];
        let some: Vec<_> =
            counts.iter().filter(|it| it.0 > 0).map(|(count, word)| format!("{count} {word}")).collect();
        [it.label.clone(), some.join(", ")]
    });
    let failing =
        charts.failing_steps.iter().map(|it| [it.runs.to_string(), it.title.clone(), it.plan.to_string()]);
    let text = [
        format!("Runs: {}\nTotal cost: {}\n", charts.runs, charts.total_cost),
        section("Outcomes", table(outcomes)),
        spread("Duration", &charts.duration),
        spread("Cost", &charts.cost),
        spread("Time to approval", &charts.approval_time),
        section("Steps that fail most", table(failing)),
    ];
    Reply::new(&charts, text.concat())
}
