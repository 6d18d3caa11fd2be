//! Changes a workbook in place. Only the parts that must change are written, and in those only the elements that must.

mod address;
mod content;
mod excel_table;
mod filling;
mod grid;
mod mentions;
mod needs;
mod package;
mod room;
mod stale;
mod styles;
mod whole_sheet;
mod xml;

use address::{Area, Spot};
use countersign_model::problem::Problem;
use countersign_model::table::Cell;
use excel_table::ExcelTable;
use package::{Package, damaged, root};

/// A value for a cell.
pub(super) struct Entry<'a> {
    pub(super) line: u32,
    /// From 0.
    pub(super) column: usize,
    /// The column's.
    pub(super) name: &'a str,
    pub(super) value: Cell<'a>,
}

impl Entry<'_> {
    fn spot(&self) -> Spot {
        (self.line, self.column.try_into().unwrap_or(u32::MAX))
    }
}

/// Where the table's rows are. Without any, `last` is the line before `first`.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub(super) first: u32,
    pub(super) last: u32,
    pub(super) width: u32,
}

struct Tab {
    name: String,
    part: String,
    /// A chart can have a tab of its own.
    has_cells: bool,
}

pub(super) struct Book<'a> {
    package: Package<'a>,
    /// The part that lists the sheets.
    main: String,
    tabs: Vec<Tab>,
    counts_from_1904: bool,
}

fn is_same_name(one: &str, other: &str) -> bool {
    one.chars().flat_map(char::to_lowercase).eq(other.chars().flat_map(char::to_lowercase))
}

impl<'a> Book<'a> {
    /// The bytes must have been opened for reading before, which checks their size.
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self, Problem> {
        let other_format = || {
            Problem::error(
                "A workbook in this format can be read, but not changed.",
                "Open it in a spreadsheet program, save it as .xlsx, and use that file.",
            )
        };
        let mut package = Package::open(bytes).map_err(|_| other_format())?;
        let main = package.linked("", "officeDocument")?.pop().unwrap_or("xl/workbook.xml".into());
        if !main.ends_with(".xml") || !package.has(&main) {
            return Err(other_format());
        }
        let (source, links) = (package.text(&main)?, package.links(&main)?);
        let tab = |sheet: xml::Element| {
            let link = links.iter().find(|link| sheet.get("id").as_ref() == Some(&link.id));
            Tab {
                name: sheet.get("name").unwrap_or_default(),
                part: link.map(|link| link.part.clone()).unwrap_or_default(),
                has_cells: link.is_some_and(|link| link.kind == "worksheet"),
            }
        };
        let tabs = root(&source)?.list("sheets").into_iter().map(tab).collect();
        let counts_from_1904 = root(&source)?.child("workbookPr").is_some_and(|it| it.is_on("date1904"));
        Ok(Self { package, main, tabs, counts_from_1904 })
    }

    fn tab(&self, name: &str) -> Option<usize> {
        self.tabs.iter().position(|tab| is_same_name(&tab.name, name))
    }

    fn known_tab(&self, name: &str) -> Result<usize, Problem> {
        self.tab(name).ok_or_else(|| damaged("a sheet is missing"))
    }

    /// The place and the part of each tab that has cells.
    fn worksheets(&self) -> Vec<(usize, String)> {
        self.tabs
            .iter()
            .enumerate()
            .filter(|(_, tab)| tab.has_cells)
            .map(|(at, tab)| (at, tab.part.clone()))
            .collect()
    }

    fn tables(&mut self, tab: usize) -> Result<Vec<ExcelTable>, Problem> {
        let mut tables = Vec::new();
        for part in self.package.linked(&self.tabs[tab].part, "table")? {
            let source = self.package.text(&part)?;
            tables.extend(ExcelTable::of(part, root(&source)?));
        }
        Ok(tables)
    }

    /// Excel calls a file damaged whose list of formulas names a cell without one. It makes a missing list anew.
    fn forget_order_of_formulas(&mut self) -> Result<(), Problem> {
        self.package.remove(&self.main, &["calcChain"])
    }

    pub(super) fn has_comments(&mut self, sheet: &str) -> Result<bool, Problem> {
        let Some(tab) = self.tab(sheet) else { return Ok(false) };
        Ok(!self.package.linked(&self.tabs[tab].part, "comments")?.is_empty())
    }

    /// Whether this line has an Excel table's totals, or a sum of the cells above.
    pub(super) fn has_totals_in(&mut self, sheet: &str, line: u32) -> Result<bool, Problem> {
        let tab = self.known_tab(sheet)?;
        let source = self.package.text(&self.tabs[tab].part)?;
        let adds_up = room::adds_up(&grid::Grid::of(&source)?, line);
        Ok(adds_up || self.tables(tab)?.iter().any(|it| it.has_totals && it.area.bottom == line))
    }

    pub(super) fn update(mut self, sheet: &str, rows: Rows, entries: &[Entry]) -> Result<Vec<u8>, Problem> {
        let tab = self.known_tab(sheet)?;
        filling::fill(&mut self, tab, rows, entries)?;
        stale::forget(&mut self, tab, entries.iter().map(|entry| Area::of(entry.spot())).collect())?;
        self.package.save()
    }

    /// The entries are for the lines that follow the last row, and none of those is left out.
    pub(super) fn append(mut self, sheet: &str, rows: Rows, entries: &[Entry]) -> Result<Vec<u8>, Problem> {
        let tab = self.known_tab(sheet)?;
        let count = entries.iter().map(|entry| entry.line.saturating_sub(rows.last)).max().unwrap_or(0);
        let changed = room::make(&mut self, tab, rows, count)?;
        filling::fill(&mut self, tab, rows, entries)?;
        stale::forget(&mut self, tab, [changed].into_iter().collect())?;
        self.package.save()
    }

    /// `single` is a workbook of one sheet, which this one gets under that name.
    pub(super) fn with_sheet(mut self, name: &str, single: &[u8]) -> Result<Vec<u8>, Problem> {
        let tab = whole_sheet::put(&mut self, name, &mut Book::open(single)?)?;
        stale::forget(&mut self, tab, [Area::ALL].into_iter().collect())?;
        self.package.save()
    }
}
