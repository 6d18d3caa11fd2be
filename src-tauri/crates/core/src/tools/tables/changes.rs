//! The rows that writing a table over an existing one would change.

use super::{PREVIEW_ROWS, Row, distinct, read, write};
use crate::tools::args::as_text;
use crate::tools::{Call, Preview};
use countersign_model::compare::{self, Algorithm, DiffTag};
use countersign_model::outcome::RowChange;
use countersign_model::plan::Args;
use countersign_model::table::Table;
use countersign_model::words;

pub(in crate::tools) fn cells(row: &Row, columns: &[String]) -> Vec<String> {
    columns.iter().map(|name| row.get(name).map(as_text).unwrap_or_default().into_owned()).collect()
}

pub(in crate::tools) fn preview(
    columns: Vec<String>,
    rows: impl Iterator<Item = RowChange>,
    total: usize,
) -> Preview {
    let (text, rows) =
        (format!("It changes {}.", words::count(total, "row")), rows.take(PREVIEW_ROWS).collect());
    Preview::Changes { text, columns, rows, total: total.try_into().unwrap_or(u32::MAX) }
}

/// Each row's cells in these columns, as text.
fn texts<'a>(table: &'a Table, names: &[String]) -> Vec<Vec<&'a str>> {
    let columns: Vec<_> = names.iter().map(|name| table.column(name)).collect();
    (0..table.len()).map(|at| columns.iter().map(|column| column.get(at).text()).collect()).collect()
}

/// Nothing if there is no such file yet, or it cannot be read as a table without a question.
pub(in crate::tools) fn of_write(call: &Call) -> Option<Preview> {
    let place = call.with.iter().filter(|(name, _)| ["path", "sheet"].contains(&name.as_str()));
    let with: Args = place.map(|(name, value)| (name.clone(), value.clone())).collect();
    let ((old, ..), new) =
        (read::read_table(&Call { with: &with, ..*call }).ok()?, write::to_write(call).ok()?);
    let gone = old.names().iter().filter(|name| !new.names().contains(name));
    let columns = distinct(new.names().iter().chain(gone).cloned());
    let (before, after) = (texts(&old, &columns), texts(&new, &columns));
    let spelt = [&before, &after].map(|rows| rows.iter().map(|row| format!("{row:?}")).collect::<Vec<_>>());
    let [was, is] = spelt.each_ref().map(|rows| rows.iter().map(String::as_str).collect::<Vec<_>>());
    let differences = compare::with(Algorithm::Patience, &was, &is, Some(call.deadline));
    let changed = differences.iter().map(|it| it.as_tag_tuple()).filter(|(tag, ..)| *tag != DiffTag::Equal);
    let pairs: Vec<_> = changed
        .flat_map(|(_, old, new)| {
            (0..old.len().max(new.len())).map(move |at| (old.clone().nth(at), new.clone().nth(at)))
        })
        .collect();
    let owned = |texts: &[&str]| texts.iter().copied().map(String::from).collect();
    let change = |(old, new): &(Option<usize>, Option<usize>)| RowChange {
        before: old.map(|at| owned(&before[at])),
        after: new.map(|at| owned(&after[at])),
    };
    Some(preview(columns, pairs.iter().map(change), pairs.len()))
}
