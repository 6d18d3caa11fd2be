//! `table.read`: the rows of a CSV file or a workbook, without the titles and totals around them.

use super::cells::{self, Cell, Habits};
use super::write::FORMULA_STARTS;
use super::{Row, TABLES, distinct, failed, find_column, folded, output, output_fields};
use crate::tools::args::Arguments;
use crate::tools::files::{Folder, reading, unreadable};
use crate::tools::reader::Reader;
use crate::tools::spec::Field;
use crate::tools::{Call, ToolError, words};
use countersign_model::format::table::{self, Sheet};
use countersign_model::problem::Problem;
use serde_json::Value;

const TOTALS: &[&str] = &["total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale"];

pub(super) fn read() -> Reader {
    let notes =
        Field::texts("notes", "Left out", "Titles, footnotes and a row of totals, which are not rows.");
    Reader {
        spec: TABLES.tool(
            ["table.read", "Read a table", "Reads the rows of a CSV file or an Excel workbook."],
            [
                Field::path("path", "File"),
                Field::text("sheet", "Sheet", "Which sheet of a workbook, if not the first.").optional(),
                Field::texts("columns", "Columns", "Only these, which must be there. Leave it out for all.")
                    .optional(),
                Field::texts("text_columns", "Keep as text", "Columns whose digits are codes, not numbers.")
                    .optional(),
                Field::choice(
                    "decimal_mark",
                    "Decimal mark",
                    "Needed only if the file leaves it open.",
                    &["point", "comma"],
                )
                .optional(),
                Field::choice(
                    "date_order",
                    "Order of dates",
                    "Needed only if the file leaves it open.",
                    &["day first", "month first"],
                )
                .optional(),
            ],
            output_fields().into_iter().chain([notes]),
        ),
        action: |with| reading(format!("Read the table in {}", with.text("path")), with, "path"),
        read: read_table,
    }
}

fn read_table(call: &Call) -> Result<Value, ToolError> {
    let (with, path) = (call.with, call.with.text("path"));
    let in_file = |problem| unreadable(&path, problem);
    let sheets = table::read(&Folder::of(call)?.place(&path)?.read()?).map_err(in_file)?;
    let sheet = choose_sheet(sheets, &with.text("sheet"), &path)?;
    let (header, body, notes) = split(&sheet);
    let (names, mut columns) = columns_of(header, &body).map_err(in_file)?;

    // A column that the step names is called what the step calls it.
    let place_of = |wanted: &String| {
        find_column(&names, wanted).map(|found| names.iter().position(|name| *name == found).unwrap_or(0))
    };
    let labels = Some(with.texts("columns")).filter(|wanted| !wanted.is_empty()).unwrap_or(names.clone());
    let chosen: Vec<usize> = labels.iter().map(place_of).collect::<Result<_, _>>()?;
    let kept_as_text: Vec<usize> =
        with.texts("text_columns").iter().map(place_of).collect::<Result<_, _>>()?;

    let told = Habits {
        decimal_mark: with.get("decimal_mark").map(|mark| if mark == "comma" { ',' } else { '.' }),
        day_first: with.get("date_order").map(|order| order == "day first"),
    };
    let of_file = Habits::shown_by(columns.iter().map(Vec::as_slice));
    for &at in &chosen {
        let column = &mut columns[at];
        if kept_as_text.contains(&at) {
            column.iter_mut().for_each(|cell| cell.value = crate::tools::args::as_text(&cell.value).into());
        } else {
            let habits = told.or(Habits::shown_by([column.as_slice()].into_iter())).or(of_file);
            cells::give_type(column, &names[at], habits, sheet.separator == Some(',')).map_err(in_file)?;
        }
    }
    let row = |row: usize| -> Row {
        labels
            .iter()
            .zip(&chosen)
            .map(|(label, at)| (label.clone(), columns[*at][row].value.clone()))
            .collect()
    };
    let mut output = output(&labels, (0..body.len()).map(row).collect());
    output["notes"] = notes.into();
    Ok(output)
}

fn choose_sheet(sheets: Vec<Sheet>, wanted: &str, path: &str) -> Result<Sheet, ToolError> {
    let names: Vec<String> = sheets.iter().map(|sheet| sheet.name.clone()).collect();
    let mut filled = sheets.into_iter().filter(|sheet| !sheet.rows.is_empty()).peekable();
    if filled.peek().is_none() {
        return Err(failed(
            format!("{path} is empty."),
            "A table needs at least a row that names its columns.",
        ));
    }
    let is_wanted =
        |sheet: &Sheet| wanted.is_empty() || sheet.name.is_empty() || folded(&sheet.name) == folded(wanted);
    let mut candidates: Vec<Sheet> = filled.filter(is_wanted).collect();
    // A cover sheet has a few lines of text, and no table.
    let first_table =
        candidates.iter().position(|sheet| sheet.rows.iter().any(|row| filled_cells(row).len() > 1));
    candidates.drain(..).nth(first_table.unwrap_or(0)).ok_or_else(|| {
        failed(
            format!("{path} has no sheet called “{wanted}”."),
            format!("Its sheets are {}.", words::list(&names)),
        )
    })
}

fn filled_cells(row: &table::Row) -> Vec<String> {
    (0..row.cells.len()).map(|at| row.text(at)).filter(|text| !text.is_empty()).collect()
}

/// The header, the rows under it, and the text of what stands above and below them.
fn split(sheet: &Sheet) -> (&table::Row, Vec<&table::Row>, Vec<String>) {
    let (above, rest) = sheet.rows.split_at(sheet.header());
    let (header, mut body) = (&rest[0], &rest[1..]);
    let names = filled_cells(header);
    if names.len() > 1 {
        // Footnotes are single cells, set off by an empty line.
        let single = body.iter().rev().take_while(|row| filled_cells(row).len() == 1).count();
        let is_set_off = |at: &usize| *at > 0 && body[*at].line > body[*at - 1].line + 1;
        body = &body[..(body.len() - single..body.len()).find(is_set_off).unwrap_or(body.len())];
    }
    if let [rows @ .., last] = body
        && is_total(last)
    {
        body = rows;
    }
    let notes = above.iter().chain(&rest[1 + body.len()..]).map(|row| filled_cells(row).join(" ")).collect();
    // Printed reports repeat the header on every page.
    (header, body.iter().filter(|row| names.len() == 1 || filled_cells(row) != names).collect(), notes)
}

fn is_total(row: &table::Row) -> bool {
    let cells = filled_cells(row);
    let Some((label, others)) = cells.split_first() else { return false };
    TOTALS.contains(&folded(label).trim_end_matches(':'))
        && !others.is_empty()
        && others.iter().all(|cell| countersign_model::value::number::Written::parse(cell).is_some())
}

fn columns_of(header: &table::Row, body: &[&table::Row]) -> Result<(Vec<String>, Vec<Vec<Cell>>), Problem> {
    if let Some(long) = body.iter().find(|row| row.cells.len() > header.cells.len()) {
        let message = format!(
            "The row has {} cells, but only {} columns have a name.",
            long.cells.len(),
            header.cells.len()
        );
        let hint = "Name every column, and put quotation marks around a cell that holds the separator.";
        return Err(Problem::error(message, hint).on_line(long.line));
    }
    let is_used =
        |at: &usize| !header.text(*at).is_empty() || body.iter().any(|row| !row.text(*at).is_empty());
    let used: Vec<usize> = (0..header.cells.len()).filter(is_used).collect();
    let name = |at: &usize| {
        Some(words::one_line(&header.text(*at)))
            .filter(|name| !name.is_empty())
            .unwrap_or(format!("Column {}", at + 1))
    };
    let column =
        |at: &usize| body.iter().map(|row| Cell { line: row.line, value: value_of(row, *at) }).collect();
    Ok((distinct(used.iter().map(name)), used.iter().map(column).collect()))
}

fn value_of(row: &table::Row, at: usize) -> Value {
    match row.cells.get(at) {
        Some(Value::String(_)) | None => {
            let text = row.text(at).replace("\r\n", "\n");
            // An apostrophe, or `="…"`, tells a spreadsheet that the rest is text.
            let guarded = text.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_STARTS));
            let quoted = text
                .strip_prefix("=\"")
                .and_then(|rest| rest.strip_suffix('"'))
                .filter(|rest| !rest.contains('"'));
            guarded.or(quoted).unwrap_or(&text).into()
        }
        Some(other) => other.clone(),
    }
}
