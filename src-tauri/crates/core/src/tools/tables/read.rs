//! `table.read`: the rows of a CSV file or a workbook, without the titles and totals around them.

use super::cells::{Column, Habits};
use super::layout::Layout;
use super::lines::{Cell, Doubt, Line, Look, SAMPLE};
use super::spelling::{self, Spelling};
use super::units::Units;
use super::{
    TABLES, distinct, find_column, header, output, output_fields, references, sections, sheets, short_dates,
    totals,
};
use crate::tools::args::Arguments;
use crate::tools::files::{Folder, reading, unreadable};
use crate::tools::reader::Reader;
use crate::tools::spec::Field;
use crate::tools::{Call, Output, ToolError};
use countersign_model::digest::sha256;
use countersign_model::format::table::{self, Looks, Workbook};
use countersign_model::format::text;
use countersign_model::plan::Args;
use countersign_model::table::Table;
use countersign_model::words;
use serde_json::json;
use std::borrow::Cow;

/// For what a file leaves open.
pub(super) fn answers() -> [Field; 10] {
    let answer = |key, title, choices: &[&str]| {
        Field::choice(key, title, "Needed only if the file leaves it open.", choices)
    };
    [
        Field::texts("text_columns", "Keep as text", "Columns whose digits are codes, not numbers.")
            .with("x-column", "path"),
        answer("decimal_mark", "Decimal mark", &["point", "comma"]),
        answer("date_order", "Order of dates", &["day first", "month first"]),
        answer("header", "Header", &header::CHOICES),
        Field::whole_number("start_line", "Starts at line", "Needed only if the file leaves it open."),
        answer("totals", "Doubtful totals", &totals::CHOICES),
        answer("negative", "Negative amounts", &["DR", "CR"]),
        answer("hidden_rows", "Hidden rows", &["leave out", "include"]),
        answer("merged_numbers", "Merged numbers", &["once", "in each row"]),
        answer("empty_formulas", "Formulas without a value", &["read as empty"]),
    ]
}

pub(super) fn read() -> Reader<Output> {
    let own = [
        Field::text("sheet", "Sheet", "Which sheet of a workbook, if not the first.").with("x-sheet", "path"),
        Field::texts("columns", "Columns", "Only these, which must be there. Leave it out for all.")
            .with("x-column", "path"),
    ];
    let options = own.into_iter().chain(answers());
    let more = [
        Field::texts("notes", "Left out", "Titles, units, totals and footnotes, which are not rows."),
        Field::any(
            spelling::KEY,
            "Spelling",
            "How the file writes its cells, so that they are written back alike.",
        ),
    ];
    Reader {
        spec: TABLES.tool(
            [super::READ, "Read a table", "Reads the rows of a CSV file or a workbook."],
            [Field::path("path", "File").with("x-file", "table")]
                .into_iter()
                .chain(options.map(Field::optional)),
            output_fields().into_iter().chain(more),
        ),
        action: |with| reading(format!("Read the table in {}", with.text("path")), with, "path"),
        read: |call| {
            let (table, notes, spelling) = read_table(call)?;
            let mut output = output(table);
            (output.value["notes"], output.value[spelling::KEY]) = (notes.into(), json!(spelling));
            Ok(output)
        },
    }
}

/// A file's table, before its cells are read as numbers and dates.
pub(super) struct Found<'a> {
    /// Empty for CSV.
    pub(super) sheet: String,
    pub(super) separator: Option<char>,
    /// All of a CSV file.
    text: Option<Cow<'a, str>>,
    pub(super) looks: Looks,
    pub(super) layout: Layout,
    /// The place and the name of each.
    pub(super) columns: Vec<(usize, String)>,
    has_left_out_rows: bool,
}

impl<'a> Found<'a> {
    pub(super) fn of(bytes: &'a [u8], with: &Args) -> Result<Self, ToolError> {
        let path = with.text("path");
        let (in_file, stop) = (|problem| unreadable(&path, problem), |doubt: Doubt| doubt.in_file(&path));
        let (sheet, lines, looks, separator, text) = if table::is_workbook(bytes) {
            let sheet =
                sheets::choose(&mut Workbook::open(bytes).map_err(in_file)?, &with.text("sheet"), &path)?;
            (sheet.name, Line::all(sheet.rows), sheet.looks, None, None)
        } else {
            let text = text::decode(bytes).map_err(in_file)?;
            let (lines, separator, looks) = Line::all_of_csv(&text).map_err(in_file)?;
            (String::new(), lines, looks, Some(separator), Some(text))
        };
        let mut layout = Layout::of(lines, &looks, with).map_err(stop)?;
        if layout.width() == 0 {
            return Err(sheets::empty(&path));
        }
        let units = Units::of(&looks);
        units.show_sides(&mut layout);
        short_dates::mark(&mut layout, with);
        let has_left_out_rows = only_rows(&mut layout, &looks, separator, with).map_err(stop)?;
        units.show_mixed(&mut layout);
        references::mark(&mut layout, with).map_err(stop)?;
        let columns = named_columns(&layout, &looks, with);
        Ok(Self { sheet, separator, text, looks, layout, columns, has_left_out_rows })
    }
}

/// The table, the lines that are left out, and how the file writes it.
pub(super) fn read_table(call: &Call) -> Result<(Table, Vec<String>, Spelling), ToolError> {
    let (with, path) = (call.with, call.with.text("path"));
    let stop = |doubt: Doubt| doubt.in_file(&path);
    let bytes = Folder::of(call)?.place(&path)?.read()?;
    let Found { sheet, separator, text, looks, layout, columns: all, has_left_out_rows } =
        Found::of(&bytes, with)?;
    let (looks, units) = (&looks, Units::of(&looks));

    // A column that the step names is called what the step calls it.
    let names: Vec<String> = all.iter().map(|(_, name)| name.clone()).collect();
    let place_of = |wanted: &String| {
        find_column(&names, wanted)
            .map(|found| all.iter().find(|(_, name)| *name == found).map_or(0, |(at, _)| *at))
    };
    let labels = Some(with.texts("columns")).filter(|wanted| !wanted.is_empty()).unwrap_or(names.clone());
    let chosen: Vec<(usize, String)> =
        labels.iter().map(|label| Ok((place_of(label)?, label.clone()))).collect::<Result<_, ToolError>>()?;
    let kept_as_text: Vec<usize> =
        with.texts("text_columns").iter().map(place_of).collect::<Result<_, _>>()?;
    sheets::check_formulas(&layout, looks, &chosen, with).map_err(stop)?;

    let columns = columns_of(&layout.rows, layout.width(), with);
    let mut spelling =
        Spelling { path: path.to_string(), sheet, hash: sha256(&[&bytes]), separator, ..Spelling::default() };
    let mut read = Vec::new();
    for (at, name) in &chosen {
        let (column, habits) = &columns[*at];
        let values = match kept_as_text.contains(at) {
            true => column.texts(),
            false => column.values(name, *habits, separator == Some(','), with).map_err(stop)?,
        };
        let mut spelt = spelling.column(name, *at, &values, &layout, looks, habits.decimal_mark);
        let mut amounts = layout.rows.iter().zip(values.iter()).filter(|(_, value)| value.is_number());
        spelt.currency = amounts.find_map(|(line, _)| units.currency(line, *at)).map(String::from);
        spelling.columns.push(spelt);
        read.push((name.clone(), values.clone()));
    }
    let unread = all.iter().filter(|(at, _)| chosen.iter().all(|(other, _)| other != at));
    spelling.besides.extend(unread.map(|(_, name)| format!("the column “{name}”")));
    spelling.besides.extend(has_left_out_rows.then(|| "the hidden rows".into()));
    spelling.add_surroundings(&layout, text.as_deref());

    Ok((Table::new(layout.rows.len(), read), layout.notes(), spelling))
}

/// Each column, with the habits by which it is read: what the step says, then its own, then the file's.
pub(super) fn columns_of<'a>(rows: &'a [Line], width: usize, with: &Args) -> Vec<(Column<'a>, Habits)> {
    let columns: Vec<Column> = (0..width).map(|at| Column::new(rows, at)).collect();
    let own: Vec<Habits> = columns.iter().map(Column::habits).collect();
    let (told, of_file) = (Habits::told(with), Habits::shared_by(&own));
    columns.into_iter().zip(own).map(|(column, own)| (column, told.or(own).or(of_file))).collect()
}

/// Leaves only the rows that count, whole. It says whether hidden ones were left out.
fn only_rows(
    layout: &mut Layout,
    looks: &Looks,
    separator: Option<char>,
    with: &Args,
) -> Result<bool, Doubt> {
    sheets::fill_down(layout, looks, with)?;
    // For adding up, any reading will do that is the same down the column.
    let mut usual = Habits::default();
    usual.decimal_mark = Some(spelling::usual_mark(separator));
    let sample = &layout.rows[..layout.rows.len().min(SAMPLE)];
    let habits: Vec<Habits> =
        columns_of(sample, layout.width(), with).into_iter().map(|(_, habits)| habits.or(usual)).collect();
    totals::set_aside(
        layout,
        looks,
        &|at: usize, cell: &Cell| habits[at].number(cell),
        &with.text("totals"),
    )?;
    check_widths(layout, looks, separator)?;
    sections::carry_down(layout);
    sheets::fill_across(layout, looks);
    Ok(!sheets::hidden_rows(layout, looks, with)?.is_empty())
}

/// In CSV, one cell too many is most often a separator inside a cell, which moves the others.
fn check_widths(layout: &Layout, looks: &Looks, separator: Option<char>) -> Result<(), Doubt> {
    let width = |line: &Line| looks.widths.get(&line.number).copied().unwrap_or(line.cells.len());
    let first_lines =
        if layout.header.is_empty() { layout.rows.get(..1).unwrap_or_default() } else { &layout.header[..] };
    if let Some(most) = first_lines.iter().map(width).max().filter(|_| separator.is_some())
        && let Some(long) = layout.rows.iter().find(|line| line.cells.len() > most)
    {
        let message = format!(
            "The row has {} cells, but the table has only {}.",
            long.cells.len(),
            words::count(most, "column")
        );
        let hint = "Name every column, and put quotation marks around a cell that holds the separator.";
        return Err(Doubt::new(long.number, message, hint, []));
    }
    Ok(())
}

/// The place and the name of each column that has a name or a cell.
fn named_columns(layout: &Layout, looks: &Looks, with: &Args) -> Vec<(usize, String)> {
    let is_used = |(at, name): &(usize, String)| {
        !name.is_empty() || layout.rows.iter().any(|line| line.look(*at) != Look::Empty)
    };
    let (places, mut names): (Vec<usize>, Vec<String>) =
        layout.names(!looks.merged.is_empty()).into_iter().enumerate().filter(is_used).unzip();
    for (name, at) in names.iter_mut().zip(&places).filter(|(name, _)| name.is_empty()) {
        *name = format!("Column {}", at + 1);
    }
    // Without a header, the step's own list can name them all.
    let wanted = with.texts("columns");
    if layout.header.is_empty()
        && wanted.len() == names.len()
        && wanted.iter().all(|name| find_column(&names, name).is_err())
    {
        names = wanted;
    }
    places.into_iter().zip(distinct(names)).collect()
}
