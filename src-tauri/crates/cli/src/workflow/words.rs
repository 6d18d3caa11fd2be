//! Batches, reports and checks as text.

use crate::output::{section, table, words};
use countersign_core::runs::{Batch, BatchRow, FanReport, PacketRow, Readiness, Remark};
use countersign_model::run::PacketCounts;

/// `--json` and `countersign packets` give all of them.
const MOST_SHOWN: usize = 20;

pub fn describe_readiness(checks: &[Readiness]) -> String {
    let row =
        |it: &Readiness| [if it.ok { "ok" } else { "PROBLEM" }.into(), words(it.topic), it.message.clone()];
    section("Checked before approval", table(checks.iter().map(row)))
}

pub fn describe_batch(batch: &Batch) -> String {
    let row = |row: &BatchRow| {
        let fate = if row.left_out { "LEFT OUT" } else { "" };
        let values = row.cells.join(" | ").split_whitespace().collect::<Vec<_>>().join(" ");
        let values = if values.is_empty() { row.label.clone() } else { values };
        [row.packet.to_string(), values, fate.into(), row.warning.clone().unwrap_or_default()]
    };
    let tables = batch.tables.iter().map(|it| {
        let included = it.rows.iter().filter(|row| !row.left_out).count();
        let example = it.rows.first().map(|row| format!("\nThe first: {}", row.sentence)).unwrap_or_default();
        let heading =
            format!("Step {} ({}): {included} of {} items{example}", it.number, it.title, it.rows.len());
        let columns = ["Item".into(), it.columns.join(" | "), String::new(), String::new()];
        section(&heading, table([columns].into_iter().chain(it.rows.iter().map(row))))
    });
    let totals = batch
        .totals
        .iter()
        .map(|total| format!("Total: {} {}", total.amount, total.currency).trim_end().to_string() + "\n");
    tables.chain(totals).chain(batch.notes.iter().map(|note| format!("{note}\n"))).collect()
}

pub fn describe_counts(counts: PacketCounts) -> String {
    let others = [(counts.failed, "failed"), (counts.skipped, "skipped"), (counts.left_out, "left out")];
    let others =
        others.iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!(", {count} {word}"));
    format!("{} of {} done{}", counts.done, counts.total, others.collect::<String>())
}

pub fn rows(rows: &[PacketRow]) -> Vec<String> {
    table(
        rows.iter().map(|it| {
            [it.packet.to_string(), it.label.clone(), words(it.status), it.summary.replace('\n', " ")]
        }),
    )
}

pub fn describe_report(report: &FanReport) -> String {
    let more = |count: usize| (count > MOST_SHOWN).then(|| format!("and {} more", count - MOST_SHOWN));
    let some = |all: &[PacketRow]| rows(&all[..all.len().min(MOST_SHOWN)]).into_iter().chain(more(all.len()));
    let remark = |Remark { message, packets, .. }: &Remark| {
        let numbers = packets.iter().take(MOST_SHOWN).map(u32::to_string).chain(more(packets.len()));
        let numbers = numbers.collect::<Vec<_>>().join(", ");
        if numbers.is_empty() { message.clone() } else { format!("{message}\nItems {numbers}") }
    };
    [
        format!("Step {} ({}): {}\n", report.number, report.title, describe_counts(report.counts)),
        section("Failed", some(&report.failed)),
        section("Conflicts", report.conflicts.iter().map(remark)),
        section("Not covered", report.gaps.iter().map(remark)),
        section("Results", some(&report.results)),
        section("Evidence", &report.evidence),
    ]
    .concat()
}
