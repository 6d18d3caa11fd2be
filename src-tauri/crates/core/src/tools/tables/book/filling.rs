//! Writes values into the cells of a sheet, each in the format of its cell or column.

use super::address::{Area, Spot, name_of};
use super::content::{self, Content, LONGEST_TEXT};
use super::grid::{Formula, Grid, area_of, cells_of, holds_number};
use super::mentions::{Meant, copied, mentions};
use super::styles::Styles;
use super::xml::{Element, Splice};
use super::{Book, Entry, Rows};
use countersign_model::problem::Problem;
use quick_xml::escape::escape;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// How many rows are enough to tell a column's format.
const SAMPLE: usize = 200;

/// The XML of a row's new cells, by column.
type NewCells = BTreeMap<u32, String>;

struct Filling<'a> {
    grid: &'a Grid<'a>,
    sheet: &'a str,
    formulas: BTreeMap<Spot, Formula<'a>>,
    /// The results of array formulas.
    arrays: Vec<Area>,
    merged: Vec<Area>,
    styles: Styles,
    /// By column, and by whether they are dates: the format that most of its numbers have.
    usual: BTreeMap<(u32, bool), u32>,
    counts_from_1904: bool,
}

fn usual_formats(grid: &Grid, rows: Rows, styles: &mut Styles) -> BTreeMap<(u32, bool), u32> {
    let mut counts = BTreeMap::<_, usize>::new();
    let sample = grid.rows.range(rows.first..).take_while(|(line, _)| **line <= rows.last);
    for row in sample.map(|(_, row)| *row).collect::<Vec<_>>().into_iter().rev().take(SAMPLE) {
        for (column, cell) in cells_of(row).into_iter().filter(|(_, cell)| holds_number(*cell)) {
            let format = styles.format(cell.number("s").unwrap_or(0));
            *counts.entry(((column, styles.shows_dates(format)), format)).or_default() += 1;
        }
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| *count);
    counts.into_iter().map(|(format, _)| format).collect()
}

pub(super) fn protected(sheet: &str, what: &str) -> Problem {
    Problem::error(
        format!("The sheet “{sheet}” is protected, {what}."),
        "Take the protection off in the spreadsheet program, or unlock the cells that the step writes.",
    )
}

impl<'a> Filling<'a> {
    fn style_at(&self, spot: Spot, cell: Option<&Element>) -> usize {
        cell.map_or_else(|| self.grid.style_of_empty(spot), |cell| cell.number("s").unwrap_or(0))
    }

    fn check_unlocked(&self, spot: Spot, style: usize) -> Result<(), Problem> {
        match self.grid.is_protected() && self.styles.is_locked(style) {
            true => Err(protected(self.sheet, &format!("and its cell {} is locked", name_of(spot)))),
            false => Ok(()),
        }
    }

    fn check(&self, entry: &Entry, gets_formula: bool) -> Result<(), Problem> {
        let (spot, column) = (entry.spot(), entry.name);
        let cell = format!("The cell {} in the column “{column}”", name_of(spot));
        if gets_formula || self.formulas.contains_key(&spot) || self.arrays.iter().any(|it| it.has(spot)) {
            return Err(Problem::error(
                format!("{cell} is worked out by a formula, which “{}” would replace.", entry.value.text()),
                "Under “Columns”, list only the columns to write, and leave that one out.",
            ));
        }
        let is_shared = |it: &&Area| it.has(spot) && (it.top != it.bottom || it.left != spot.1);
        if let Some(merged) = self.merged.iter().find(is_shared) {
            return Err(Problem::error(
                format!("{cell} is merged with others ({merged}), which would change too."),
                "Unmerge the cells in the spreadsheet program.",
            ));
        }
        if entry.value.text().encode_utf16().count() > LONGEST_TEXT {
            let message = format!("{cell} cannot hold more than 32,767 characters.");
            return Err(Problem::error(message, "Shorten the text."));
        }
        Ok(())
    }

    fn cell(&mut self, entry: &Entry, style: usize, old: Option<&Element>) -> Result<String, Problem> {
        let (spot, own) = (entry.spot(), self.styles.format(style));
        let shows_dates = self.styles.shows_dates(own);
        let of_numbers = self.usual.get(&(spot.1, false)).copied();
        let is_open = self.styles.is_general(own) && !old.is_some_and(|cell| holds_number(*cell));
        let for_number = if is_open || shows_dates { of_numbers.unwrap_or(0) } else { own };
        let code = self.styles.code(if shows_dates && !entry.value.is_number() { own } else { for_number });
        let content = Content::of(entry.value, code, shows_dates, self.counts_from_1904);
        let format = match &content {
            Content::Number(_) => for_number,
            Content::Moment(days, plain) if !shows_dates => {
                // Another column's format will do if it shows the year, and a time just where there is one.
                let fits = |format: &u32| {
                    let code = self.styles.code(*format).to_lowercase();
                    code.contains('y') && code.contains('h') == (days.fract() != 0.0)
                };
                let of_others =
                    self.usual.iter().filter(|((_, is_date), _)| *is_date).map(|(_, it)| *it).find(fits);
                let usual = self.usual.get(&(spot.1, true)).copied().or(of_others);
                usual.unwrap_or_else(|| self.styles.format_for(plain))
            }
            _ => own,
        };
        Ok(content.xml(self.grid.data.prefix(), spot, self.styles.with_format(style, format)?))
    }

    /// The last row's formula, if it is the column's and not one cell's own, such as `=12+5`.
    fn formula_of_column(&self, rows: Rows, column: u32) -> Option<&Formula<'a>> {
        let formula = self.formulas.get(&(rows.last, column))?;
        let is_again = || self.formulas.get(&(rows.last - 1, column)).map(|above| above.text == formula.text);
        let uses_cells =
            mentions(&formula.text).iter().any(|it| matches!(it.meant, Meant::Cells(_) | Meant::Columns(..)));
        let is_usual = if rows.first == rows.last {
            uses_cells
        } else {
            is_again().is_some_and(|same| same || uses_cells)
        };
        (is_usual && formula.fills == Area::of((rows.last, column))).then_some(formula)
    }

    fn formula_cell(&self, spot: Spot, style: usize, text: &str, model: Option<&Formula>) -> String {
        let prefix = self.grid.data.prefix();
        let is_array = model.is_some_and(|it| it.element.get("t").is_some_and(|kind| kind == "array"));
        let kind = if is_array { format!(r#" t="array" ref="{}""#, name_of(spot)) } else { String::new() };
        let spills = model.and_then(|it| it.cell.number::<u32>("cm")).map(|it| format!(r#" cm="{it}""#));
        let formula = format!("<{prefix}f{kind}>{}</{prefix}f>", escape(text));
        content::cell(prefix, spot, style, &spills.unwrap_or_default(), &formula)
    }

    fn changed_row(&mut self, line: u32, entries: &[&Entry]) -> Result<NewCells, Problem> {
        let (old, mut cells) = (self.grid.cells(line), NewCells::new());
        for entry in entries {
            let (spot, old) = (entry.spot(), old.get(&entry.spot().1));
            let style = self.style_at(spot, old);
            self.check(entry, false)?;
            self.check_unlocked(spot, style)?;
            cells.insert(spot.1, self.cell(entry, style, old)?);
        }
        Ok(cells)
    }

    /// `above` are the styles of the last row, and `computed` the formulas that an Excel table has for its columns.
    fn new_row(
        &mut self,
        line: u32,
        entries: &[&Entry],
        rows: Rows,
        above: &BTreeMap<u32, usize>,
        computed: &HashMap<u32, String>,
    ) -> Result<NewCells, Problem> {
        let (old, mut cells) = (self.grid.cells(line), NewCells::new());
        let given: HashMap<u32, &Entry> = entries.iter().map(|entry| (entry.spot().1, *entry)).collect();
        for &column in above.keys().chain(given.keys()).chain(computed.keys()).collect::<BTreeSet<_>>() {
            let spot = (line, column);
            let own = self.style_at(spot, old.get(&column));
            // A cell that was formatted in advance keeps its format.
            let style =
                above.get(&column).copied().filter(|_| own == 0 || !old.contains_key(&column)).unwrap_or(own);
            let model = self.formula_of_column(rows, column).filter(|_| !above.is_empty());
            let formula = model
                .map(|it| copied(&it.text, (rows.last, column), spot))
                .or(computed.get(&column).cloned());
            let xml = match (given.get(&column), formula) {
                (Some(entry), formula) => {
                    self.check(entry, formula.is_some())?;
                    self.check_unlocked(spot, own)?;
                    self.cell(entry, style, None)?
                }
                _ if self.formulas.contains_key(&spot) => continue,
                (None, Some(text)) => {
                    self.check_unlocked(spot, own)?;
                    self.formula_cell(spot, style, &text, model)
                }
                (None, None) if style == own => continue,
                (None, None) => Content::Empty.xml(self.grid.data.prefix(), spot, style),
            };
            cells.insert(column, xml);
        }
        Ok(cells)
    }
}

/// Puts the cells into their rows. A row that is not there yet is made as high as `model`.
fn splices(grid: &Grid, rows: BTreeMap<u32, NewCells>, model: Option<&Element>) -> Vec<Splice> {
    let (prefix, mut splices, mut at_end) = (grid.data.prefix(), Vec::new(), String::new());
    let spots = rows.iter().flat_map(|(line, cells)| cells.keys().map(|column| Area::of((*line, *column))));
    if let Some(dimension) = grid.other("dimension")
        && let Some(old) = area_of(dimension)
    {
        let new = spots.fold(old, Area::and);
        splices.extend((new != old).then(|| dimension.set(&[("ref", Some(&new.to_string()))])));
    }
    let height = model.filter(|row| row.is_on("customHeight")).and_then(|row| row.number::<f64>("ht"));
    let height =
        height.filter(|it| *it > 0.0).map(|it| format!(r#" ht="{it}" customHeight="1""#)).unwrap_or_default();
    for (line, new) in rows {
        let mut cells: NewCells =
            grid.cells(line).into_iter().map(|(at, cell)| (at, cell.whole().into())).collect();
        cells.extend(new);
        let cells: String = cells.into_values().collect();
        let whole = || format!(r#"<{prefix}row r="{line}"{height}>{cells}</{prefix}row>"#);
        match grid.rows.range(line..).next() {
            Some((at, row)) if *at == line => {
                splices.push(row.replace(row.rebuilt(&[("spans", None)], &cells)))
            }
            Some((_, next)) => splices.push(next.put_before(whole())),
            None => at_end += &whole(),
        }
    }
    splices.extend((!at_end.is_empty()).then(|| grid.data.push(at_end)));
    splices
}

/// An entry below the table's last row is in a new row, for which there must be room.
pub(super) fn fill(book: &mut Book, tab: usize, rows: Rows, entries: &[Entry]) -> Result<(), Problem> {
    let (sheet, part) = (book.tabs[tab].name.clone(), book.tabs[tab].part.clone());
    let source = book.package.text(&part)?;
    let (grid, mut styles) = (Grid::of(&source)?, Styles::of(book)?);
    let formulas = grid.formulas();
    let mut filling = Filling {
        grid: &grid,
        sheet: &sheet,
        arrays: formulas
            .iter()
            .filter(|(spot, it)| it.fills != Area::of(**spot))
            .map(|(_, it)| it.fills)
            .collect(),
        formulas,
        merged: grid.merged(),
        usual: usual_formats(&grid, rows, &mut styles),
        styles,
        counts_from_1904: book.counts_from_1904,
    };
    let model = grid.rows.get(&rows.last).filter(|_| rows.first <= rows.last);
    let above = model.into_iter().flat_map(|row| cells_of(*row));
    let above = above.map(|(column, cell)| (column, cell.number("s").unwrap_or(0))).collect();
    let tables = book.tables(tab)?.into_iter().filter(|table| table.continues(rows));
    let computed = tables.flat_map(|table| table.formulas).collect();

    let (mut by_line, mut written) = (BTreeMap::<u32, Vec<&Entry>>::new(), BTreeMap::new());
    entries.iter().for_each(|entry| by_line.entry(entry.line).or_default().push(entry));
    for (line, entries) in by_line {
        let cells = match line > rows.last {
            true => filling.new_row(line, &entries, rows, &above, &computed)?,
            false => filling.changed_row(line, &entries)?,
        };
        written.insert(line, cells);
    }
    book.package.splice(&part, &source, splices(&grid, written, model));
    filling.styles.save(book)
}
