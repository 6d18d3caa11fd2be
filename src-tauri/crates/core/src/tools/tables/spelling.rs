//! How a file writes its table. `table.read` gives it beside the rows, and `table.write` follows it.
//!
//! The rows stay plain values. A column has one [`Style`], and lists only the cells that differ from it.

use super::formulas;
use super::layout::Layout;
use super::lines::Line;
use super::style::{Spelt, Style, is_numeric};
use super::units::number_beside_unit;
use countersign_model::format::table::{GENERAL, Looks};
use countersign_model::table;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Its name in the output of `table.read`.
pub(super) const KEY: &str = "spelling";

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Spelling {
    pub(super) path: String,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) sheet: String,
    pub(super) hash: String,
    /// A workbook has none.
    pub(super) separator: Option<char>,
    pub(super) columns: Vec<Column>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) lacks_header: bool,
    /// The lines of a CSV file above and below the table, as they are.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) around: (String, String),
    /// In words, what else the file holds that writing the rows over it would lose.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) besides: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Column {
    pub(super) name: String,
    /// The header's cell, if it differs from the name.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) heading: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) is_hidden: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) style: Style,
    /// The sign or the code that its numbers have.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) currency: Option<String>,
    /// By row from 0. Text that looks like a formula is always listed, which shows that it came from the file.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) odd: BTreeMap<usize, Spelt>,
}

pub(super) fn usual_mark(separator: Option<char>) -> char {
    if separator == Some(';') { ',' } else { '.' }
}

impl Spelling {
    pub(super) fn column(
        &self,
        name: &str,
        at: usize,
        values: &table::Column,
        layout: &Layout,
        looks: &Looks,
        mark: Option<char>,
    ) -> Column {
        let spelt = |(row, value): (usize, table::Cell)| match (
            layout.rows[row].cell(at).raw(),
            looks.formats.get(&(layout.rows[row].number, at)),
        ) {
            // The format gave its side, and would give the same to a number of the other sign.
            (table::Cell::Text(text), Some(_)) if value.is_number() => Spelt::Text(text),
            (_, Some(code)) if is_numeric(value) || value.as_str().and_then(number_beside_unit).is_some() => {
                Spelt::Format(&**code)
            }
            (table::Cell::Number(_), None) if value.is_number() => Spelt::Format(GENERAL),
            (table::Cell::YesNo(yes), _) => Spelt::Text(if yes { "TRUE" } else { "FALSE" }),
            (raw, _) => Spelt::Text(raw.text()),
        };
        let cells: Vec<Spelt<&str>> = values.iter().enumerate().map(spelt).collect();
        let style = Style::shown_by(
            values,
            &cells,
            self.separator.is_none(),
            mark.unwrap_or(usual_mark(self.separator)),
        );
        let is_odd = |(row, cell): &(usize, Spelt<&str>)| {
            let value = values.get(*row);
            let is_usual = if style.leaves(value) {
                *cell == Spelt::Text(value.text())
            } else {
                cell.owned() == style.spell(value)
            };
            !is_usual || value.as_str().is_some_and(formulas::looks_like_one)
        };
        let heading = match &layout.header[..] {
            [header] => Some(header.cell(at).raw().text().to_owned()).filter(|heading| heading != name),
            _ => None,
        };
        let is_hidden = looks.hidden_columns.iter().any(|columns| columns.contains(&at));
        let odd =
            cells.into_iter().enumerate().filter(is_odd).map(|(row, cell)| (row, cell.owned())).collect();
        Column { name: name.into(), heading, is_hidden, style, currency: None, odd }
    }

    /// `text` is that of a CSV file, whose titles and footnotes can be kept.
    pub(super) fn add_surroundings(&mut self, layout: &Layout, text: Option<&str>) {
        self.lacks_header = layout.header.is_empty();
        let mut lost: Vec<&Line> = layout.header.iter().skip(1).chain(&layout.between).collect();
        match text {
            Some(text) => {
                let lines: Vec<&str> =
                    text.split_inclusive(if text.contains('\n') { '\n' } else { '\r' }).collect();
                let place = |line: &Line| (line.number as usize).saturating_sub(1).min(lines.len());
                let start = layout.header.iter().chain(&layout.rows).next().map_or(0, place);
                let end = layout
                    .below
                    .first()
                    .map_or(lines.len(), |line| place(line).saturating_sub(line.is_set_off.into()));
                self.around = (lines[..start].concat(), lines[end..].concat());
            }
            None => lost.extend(layout.above.iter().chain(&layout.below)),
        }
        self.besides.extend(lost.into_iter().take(3).map(|line| format!("the line {}", line.quoted())));
    }
}
