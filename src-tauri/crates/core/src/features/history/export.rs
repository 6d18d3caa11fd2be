//! Runs, exceptions and the register as files for other programs.

use super::{Exception, ListedRun};
use crate::runs::register::RegisterRow;
use crate::tools::spreadsheet;
use crate::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use specta::Type;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ExportFormat {
    Csv,
    Xlsx,
    /// JSON Lines.
    Jsonl,
}

/// Excel refuses a cell of more than 32,767 UTF-16 units.
const LONGEST_CELL: usize = 16_000;

/// What can be exported, one to a row.
pub trait Exported: Serialize {
    const SHEET: &str;
    /// Each column's heading, and the field that it holds.
    const COLUMNS: &[(&str, &str)];
}

impl Exported for ListedRun {
    const SHEET: &str = "Runs";
    const COLUMNS: &[(&str, &str)] = &[
        ("run", "run"),
        ("plan", "plan"),
        ("title", "title"),
        ("version", "version"),
        ("status", "status"),
        ("started_at", "started_at"),
        ("ended_at", "ended_at"),
        ("risk", "risk"),
        ("goal", "goal"),
        ("started_by", "started_by"),
        ("approvers", "approvers"),
        ("tools", "tools"),
        ("steps", "steps"),
        ("duration_ms", "duration"),
        ("approval_time_ms", "approval_time"),
        ("cost", "cost"),
        ("failure", "failure"),
        ("erased", "erased"),
    ];
}

impl Exported for Exception {
    const SHEET: &str = "Exceptions";
    const COLUMNS: &[(&str, &str)] = &[
        ("happened_at", "at"),
        ("kind", "kind"),
        ("plan", "plan"),
        ("title", "title"),
        ("version", "version"),
        ("run", "run"),
        ("step", "step"),
        ("message", "message"),
        ("answer", "answer"),
    ];
}

impl Exported for RegisterRow {
    const SHEET: &str = "Register";
    const COLUMNS: &[(&str, &str)] = &[
        ("row", "row"),
        ("happened_at", "at"),
        ("kind", "kind"),
        ("to", "to"),
        ("item", "label"),
        ("amount", "amount"),
        ("currency", "currency"),
        ("result", "result"),
        ("signed_by", "signers"),
        ("signed_at", "signed_at"),
        ("what_they_saw", "seen"),
        ("sentence", "sentence"),
        ("is_undo", "is_undo"),
        ("title", "title"),
        ("plan", "plan"),
        ("run", "run"),
        ("step", "step"),
        ("item_key", "item"),
        ("approval", "approval"),
        ("outcome", "outcome"),
        ("erased", "erased"),
    ];
}

impl ExportFormat {
    /// The ending of a file's name, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Xlsx => "xlsx",
            Self::Jsonl => "jsonl",
        }
    }

    /// The file's content. Text that looks like a formula stays text.
    pub fn encode<T: Exported>(self, rows: &[T]) -> Result<Vec<u8>> {
        let mut records = Vec::with_capacity(rows.len());
        for row in rows {
            let mut fields = serde_json::to_value(row)?;
            let columns = T::COLUMNS.iter().map(|(heading, field)| {
                let value = fields[field].take();
                ((*heading).to_owned(), if self == Self::Jsonl { value } else { as_cell(field, value) })
            });
            records.push(columns.collect::<Map<_, _>>());
        }
        if self == Self::Jsonl {
            let lines = records.into_iter().map(|record| format!("{}\n", Value::Object(record)));
            return Ok(lines.collect::<String>().into());
        }
        let headings = T::COLUMNS.iter().map(|(heading, _)| (*heading).to_owned()).collect();
        spreadsheet(headings, &records, (self == Self::Xlsx).then_some(T::SHEET)).map_err(|why| {
            let message = format!("The export cannot be written: {}.", why.trim_end_matches('.'));
            Error::bad_input(Code::Export, message, "Narrow the filters, or choose JSON Lines.")
        })
    }
}

fn as_cell(field: &str, value: Value) -> Value {
    match value {
        Value::Array(names) => names.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("; ").into(),
        // A spreadsheet can only add up a number.
        Value::String(amount) if matches!(field, "cost" | "amount") => {
            amount.parse().map_or(amount.into(), Value::Number)
        }
        Value::String(text) => text.chars().take(LONGEST_CELL).collect::<String>().into(),
        other => other,
    }
}
