//! Makes room for new rows under a table. What stands beneath moves down, and what covers the table grows with it.

use super::address::{Address, Area, Corner, Index, LAST_LINE, name_of};
use super::filling::protected;
use super::grid::{Formula, Grid, area_of, cells_of, has_value};
use super::mentions::{Meant, copied, mentions, rewritten};
use super::package::root;
use super::xml::{Element, Splice};
use super::{Book, Rows, is_same_name};
use countersign_model::problem::Problem;
use quick_xml::escape::escape;
use std::collections::HashSet;

/// Which of the ranges that end in the last row take in the new ones.
#[derive(Clone, Copy, PartialEq)]
enum Grows {
    None,
    /// Those that cover all rows.
    Whole,
    /// The same, if they end in a `$` line. Any other in a row of the table is a running total.
    Fixed,
    /// Those that cover all rows, or all but a first with the opening balance.
    Total,
    Any,
}

struct Growth<'a> {
    sheet: &'a str,
    rows: Rows,
    count: u32,
    /// Whether all below the last row moves down.
    moves: bool,
    /// A spreadsheet extends every formula over an Excel table. Over plain cells, only the totals beneath are meant to.
    is_excel_table: bool,
    /// The defined names that those totals use, in lower case.
    totalled: HashSet<String>,
}

impl Growth<'_> {
    fn line(&self, line: u32) -> u32 {
        if self.moves && line > self.rows.last {
            line.saturating_add(self.count).min(LAST_LINE)
        } else {
            line
        }
    }

    fn address(&self, old: Address, grows: Grows) -> Address {
        let Rows { first, last, .. } = self.rows;
        let (area, end) = (old.area(), old.to.unwrap_or(old.from));
        let mut new = old.with_corners(|corner| Corner {
            line: corner.line.map(|line| Index { at: self.line(line.at), ..line }),
            ..corner
        });
        let is_whole = old.to.is_some() && area.top <= first && area.bottom >= first;
        let is_meant = match grows {
            Grows::None => false,
            Grows::Whole => is_whole,
            Grows::Fixed => is_whole && end.line.is_some_and(|line| line.is_fixed),
            Grows::Total => is_whole || (old.to.is_some() && area.top == first + 1 && area.bottom > area.top),
            Grows::Any => area.top <= last.max(first),
        };
        let falls_short = area.bottom >= last && self.line(area.bottom) < last + self.count;
        if let Some(line) = end.line.filter(|line| line.at == area.bottom)
            && is_meant
            && falls_short
            && area.left < self.rows.width
        {
            new.to = Some(Corner { line: Some(Index { at: last + self.count, ..line }), ..end });
        }
        new
    }

    /// `is_here` if an address without a sheet's name is on the table's sheet.
    fn formula(&self, formula: &str, is_here: bool, grows: Grows) -> String {
        rewritten(formula, |sheet, address| match sheet.map_or(is_here, |it| is_same_name(it, self.sheet)) {
            true => self.address(address, grows),
            false => address,
        })
    }

    fn in_text(&self, element: Element, is_here: bool, grows: Grows) -> Option<Splice> {
        let old = Some(element).filter(|it| it.children().next().is_none())?.text();
        let new = self.formula(&old, is_here, grows);
        (new != old).then(|| element.set_text(&new))
    }

    fn in_attribute(&self, element: Element, name: &str, grows: Grows) -> Option<Splice> {
        let old = element.get(name)?;
        let new = self.formula(&old, true, grows);
        (new != old).then(|| element.set(&[(name, Some(&new))]))
    }

    /// Filters, colour rules, entry rules, merged cells and links.
    fn in_rules(&self, element: Element, is_here: bool) -> Option<Splice> {
        // The header's own looks are not for rows.
        let of_rows = if self.rows.first <= self.rows.last { Grows::Any } else { Grows::Whole };
        match element.name() {
            "f" | "formula" | "formula1" | "formula2" => self.in_text(element, is_here, Grows::None),
            "calculatedColumnFormula" => self.in_text(element, is_here, Grows::Fixed),
            "totalsRowFormula" => self.in_text(element, is_here, Grows::Whole),
            _ if !is_here => None,
            "sqref" => self.in_text(element, true, of_rows),
            "selection" => None,
            "table" | "autoFilter" | "sortState" | "sortCondition" => {
                self.in_attribute(element, "ref", Grows::Any)
            }
            _ => self
                .in_attribute(element, "sqref", of_rows)
                .or_else(|| self.in_attribute(element, "ref", Grows::None)),
        }
    }

    fn in_cells(&self, grid: &Grid, is_here: bool) -> Vec<Splice> {
        let (first, last) = (self.rows.first, self.rows.last + if self.moves { 0 } else { self.count });
        let (formulas, mut splices) = (grid.formulas(), Vec::new());
        let changed = |line: u32, formula: &Formula| {
            let grows = match is_here {
                true if (first..=last).contains(&line) => Grows::Fixed,
                true if line > last => Grows::Total,
                _ if self.is_excel_table || (is_here && line < first) => Grows::Whole,
                _ => Grows::None,
            };
            let text = self.formula(&formula.text, is_here, grows);
            (text != formula.text || (is_here && self.line(line) != line)).then_some(text)
        };
        let new: Vec<Option<String>> = formulas.iter().map(|((line, _), it)| changed(*line, it)).collect();
        // Cells that no longer differ only by their places each get the formula written out.
        let groups = formulas.values().zip(&new).filter(|(_, new)| new.is_some());
        let broken: HashSet<&String> = groups.filter_map(|(it, _)| it.group.as_ref()).collect();
        for (formula, new) in formulas.values().zip(&new) {
            let (element, text) = (formula.element, escape(new.as_ref().unwrap_or(&formula.text).as_str()));
            if formula.group.as_ref().is_some_and(|group| broken.contains(group)) {
                splices.push(
                    element.replace(element.rebuilt(&[("t", None), ("si", None), ("ref", None)], &text)),
                );
            } else if new.is_some() {
                let fills = element.get("ref").map(|it| self.formula(&it, is_here, Grows::None));
                splices.push(element.replace(element.rebuilt(&[("ref", fills.as_deref())], &text)));
            }
        }
        for (line, row) in grid.rows.range(last + 1..).filter(|_| is_here && self.moves) {
            let line = self.line(*line);
            splices.push(row.set(&[("r", Some(&line.to_string()))]));
            let renamed = |(column, cell): (u32, Element)| cell.set(&[("r", Some(&name_of((line, column))))]);
            splices.extend(cells_of(*row).into_iter().map(renamed));
        }
        splices
    }

    /// Pictures and charts that start below the table. Their rows count from 0.
    fn in_drawing(&self, drawing: Element) -> Vec<Splice> {
        let row = |corner: Element<'_>| {
            let row = corner.child("row")?;
            let at = row.text().parse::<u32>().ok()?;
            Some((at, row.set_text(&at.saturating_add(self.count).to_string())))
        };
        let beneath = drawing.all().into_iter();
        let beneath =
            beneath.filter(|it| it.child("from").and_then(row).is_some_and(|(at, _)| at >= self.rows.last));
        beneath.flat_map(|anchor| anchor.children().filter_map(row)).map(|(_, splice)| splice).collect()
    }

    fn apply(&self, book: &mut Book, tab: usize) -> Result<(), Problem> {
        for (at, part) in book.worksheets() {
            let source = book.package.text(&part)?;
            let grid = Grid::of(&source)?;
            let mut splices = self.in_cells(&grid, at == tab);
            let rules = grid.others.iter().flat_map(|it| it.all());
            splices.extend(rules.filter_map(|it| self.in_rules(it, at == tab)));
            book.package.splice(&part, &source, splices);
        }
        for table in book.tables(tab)?.iter().filter(|table| table.continues(self.rows)) {
            book.package.edit(&table.part, |it| {
                it.all().into_iter().filter_map(|it| self.in_rules(it, true)).collect()
            })?;
        }
        book.package.edit(&book.main, |main| {
            let changed = |name: Element| {
                let grows = match name.get("name").unwrap_or_default().as_str() {
                    "_xlnm._FilterDatabase" => Grows::Any,
                    "_xlnm.Print_Area" => Grows::Whole,
                    name if self.is_excel_table || self.totalled.contains(&name.to_lowercase()) => {
                        Grows::Whole
                    }
                    _ => Grows::None,
                };
                self.in_text(name, false, grows)
            };
            main.list("definedNames").into_iter().filter_map(changed).collect()
        })?;
        if !self.moves {
            return Ok(());
        }
        for part in
            [book.package.parts_like("/charts/"), book.package.parts_like("/pivotcachedefinition")].concat()
        {
            let changed = |it: Element| match it.name() {
                "f" => self.in_text(it, false, Grows::None),
                "worksheetSource" if is_same_name(&it.get("sheet")?, self.sheet) => {
                    self.in_attribute(it, "ref", Grows::None)
                }
                _ => None,
            };
            book.package.edit(&part, |it| it.all().into_iter().filter_map(changed).collect())?;
        }
        for part in book.package.linked(&book.tabs[tab].part, "drawing")? {
            book.package.edit(&part, |drawing| self.in_drawing(drawing))?;
        }
        book.forget_order_of_formulas()
    }
}

/// The first line below the table that holds anything, but for the last row's formulas filled down in advance.
fn first_taken(grid: &Grid, last: u32) -> Option<u32> {
    let formulas = grid.formulas();
    let is_taken = |line: u32, column: u32, cell: Element| match formulas.get(&(line, column)) {
        Some(own) => formulas
            .get(&(last, column))
            .is_none_or(|above| copied(&above.text, (last, column), (line, column)) != own.text),
        None => has_value(cell),
    };
    let mut below = grid.rows.range(last + 1..);
    let filled =
        below.find(|(line, row)| cells_of(**row).into_iter().any(|(at, cell)| is_taken(**line, at, cell)));
    let merged = grid.merged().into_iter().map(|it| it.top).filter(|top| *top > last);
    filled.map(|(line, _)| *line).into_iter().chain(merged).min()
}

/// Whether a formula in the line sums its own column above it, and is not one that the row above has too.
pub(super) fn adds_up(grid: &Grid, line: u32) -> bool {
    let formulas = grid.formulas();
    let mut own = formulas.range((line, 0)..=(line, u32::MAX));
    own.any(|(&(_, column), formula)| {
        let (all, above) = (mentions(&formula.text), (line.saturating_sub(1), column));
        let sums = all.iter().any(|it| matches!(it.meant, Meant::Function("SUM" | "SUBTOTAL")));
        let is_above =
            |cells: Address| cells.to.is_some() && cells.area().has(above) && cells.area().bottom < line;
        sums && all
            .iter()
            .any(|it| it.sheet.is_none() && matches!(it.meant, Meant::Cells(cells) if is_above(cells)))
            && formulas.get(&above).is_none_or(|it| copied(&it.text, above, (line, column)) != formula.text)
    })
}

/// The defined names that the formulas under the table use. One that names the last row by itself cannot take in more.
fn names_beneath(grid: &Grid, rows: Rows, sheet: &str) -> Result<HashSet<String>, Problem> {
    let (formulas, mut names) = (grid.formulas(), HashSet::new());
    let above = formulas.range(..(rows.first, 0)).filter(|_| rows.first < rows.last);
    for (&(line, column), formula) in formulas.range((rows.last + 1, 0)..).chain(above) {
        let (mut lines, mut is_of_its_row) = (HashSet::new(), false);
        for mention in mentions(&formula.text) {
            match mention.meant {
                Meant::Name(name) if line > rows.last => drop(names.insert(name.to_lowercase())),
                Meant::Cells(cell)
                    if cell.to.is_none() && mention.sheet.is_none() && cell.area().left == column =>
                {
                    lines.insert(cell.area().top);
                }
                Meant::Cells(cell) => is_of_its_row |= mention.sheet.is_none() && cell.area().top == line,
                _ => {}
            }
        }
        // A running balance can be filled down in advance.
        if rows.first > rows.last || !lines.contains(&rows.last) || is_of_its_row {
            continue;
        }
        let (total, first, last) = [line, rows.first, rows.last].map(|line| name_of((line, column))).into();
        if (rows.first..=rows.last).all(|row| lines.contains(&row)) {
            return Err(Problem::error(
                format!(
                    "The total in {total} of “{sheet}” adds its rows one by one, so it would miss the new ones."
                ),
                format!("Change it to =SUM({first}:{last}) in the spreadsheet program."),
            ));
        }
        return Err(Problem::error(
            format!(
                "{total} of “{sheet}” takes its value from {last}, which would no longer be the last row."
            ),
            format!(
                "In its formula, replace {last} with INDEX({first}:{last},ROWS({first}:{last})), which follows."
            ),
        ));
    }
    Ok(names)
}

/// In words, what stands below the table and cannot be moved.
fn immovable(book: &mut Book, tab: usize, rows: Rows) -> Result<Option<&'static str>, Problem> {
    if book.tables(tab)?.iter().any(|it| it.area.bottom > rows.last && !it.continues(rows)) {
        return Ok(Some("another Excel table"));
    }
    for (kind, what) in [("comments", "a comment"), ("pivotTable", "a pivot table")] {
        for part in book.package.linked(&book.tabs[tab].part, kind)? {
            let source = book.package.text(&part)?;
            if root(&source)?.all().into_iter().filter_map(area_of).any(|it| it.bottom > rows.last) {
                return Ok(Some(what));
            }
        }
    }
    Ok(None)
}

/// Gives the cells that are new or have moved.
pub(super) fn make(book: &mut Book, tab: usize, rows: Rows, count: u32) -> Result<Area, Problem> {
    let (sheet, source) = (book.tabs[tab].name.clone(), book.package.text(&book.tabs[tab].part)?);
    let (grid, tables) = (Grid::of(&source)?, book.tables(tab)?);
    let table = tables.iter().find(|table| table.continues(rows));
    let totals = table.filter(|table| table.has_totals).map(|table| table.area.bottom);
    let taken = first_taken(&grid, rows.last).into_iter().chain(totals).min();
    // An empty line that sets off what follows is kept.
    let end = rows.last.saturating_add(count);
    let moves = taken.is_some_and(|line| line <= end.saturating_add((Some(line) != totals).into()));
    let lowest = grid.rows.iter().rev().find(|(_, row)| !row.inner().is_empty()).map_or(0, |(line, _)| *line);
    if end > LAST_LINE || (moves && lowest.saturating_add(count) > LAST_LINE) {
        let message = format!("The sheet “{sheet}” has no room for the rows: a sheet holds 1,048,576.");
        return Err(Problem::error(message, "Go on in a new sheet, or in a CSV file."));
    }
    if grid.is_protected() && (moves || table.is_some_and(|table| table.area.bottom < end)) {
        return Err(protected(&sheet, "so its table cannot grow"));
    }
    if moves && let Some(what) = immovable(book, tab, rows)? {
        return Err(Problem::error(
            format!("There is no room under the table in “{sheet}”, and {what} below it cannot be moved."),
            "Insert enough empty rows under the table in the spreadsheet program, or move what is below it.",
        ));
    }
    let totalled = names_beneath(&grid, rows, &sheet)?;
    Growth { sheet: &sheet, rows, count, moves, is_excel_table: table.is_some(), totalled }
        .apply(book, tab)?;
    Ok(Area { top: rows.last + 1, bottom: if moves { LAST_LINE } else { end }, ..Area::ALL })
}
