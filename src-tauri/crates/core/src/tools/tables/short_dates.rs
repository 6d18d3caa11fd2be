//! `02.11.26` alone could be a version or a code. Its column tells.

use super::layout::Layout;
use super::lines::{Line, Look};
use crate::tools::args::Arguments;
use countersign_model::plan::Args;
use countersign_model::value::date;

/// A word of the column's name ends so.
const OF_DATES: &[&str] = &["date", "datum", "day", "tag", "due", "fällig", "valuta", "fecha"];
const OF_CODES: &[&str] =
    &["version", "release", "build", "firmware", "code", "account", "konto", "time", "zeit"];

/// Two digits each, with points between.
fn is_padded(text: &str) -> bool {
    let day = text.split(' ').next().unwrap_or_default();
    day.len() == 8 && day.split('.').all(|part| part.len() == 2)
}

/// Marks the cells as dates in each column where all of them can be.
pub(super) fn mark(layout: &mut Layout, with: &Args) {
    let is_month_first = with.text("date_order") == "month first";
    for (at, name) in layout.names(true).iter().enumerate() {
        let name = name.to_lowercase();
        let says = |ends: &[&str]| {
            name.split(|c: char| !c.is_alphabetic()).any(|word| ends.iter().any(|end| word.ends_with(end)))
        };
        let is_named = says(OF_DATES);
        let is_open = |line: &Line| {
            matches!(line.look(at), Look::Code | Look::Words)
                && line.cell(at).text.starts_with(|c: char| c.is_ascii_digit())
        };
        let is_date = |line: &Line| {
            let text = &line.cell(at).text;
            date::read_known(text)
                .is_some_and(|it| is_named || (is_padded(text) && (is_month_first || it.day_first.is_some())))
        };
        if is_named || (!says(OF_CODES) && layout.rows.iter().filter(|line| is_open(line)).all(is_date)) {
            for line in layout.rows.iter_mut().filter(|line| is_open(line) && is_date(line)) {
                line.cells[at].look = Look::Date;
            }
        }
    }
}
