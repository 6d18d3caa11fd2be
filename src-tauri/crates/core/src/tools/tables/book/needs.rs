//! The cells that a formula's result depends on. Where that cannot be told, it is all of them.

use super::address::{Area, LAST_LINE, Spot};
use super::excel_table::ExcelTable;
use super::mentions::{Meant, Mention, bracketed_length, mentions};
use super::package::root;
use super::{Book, is_same_name};
use countersign_model::problem::Problem;
use std::collections::{HashMap, HashSet};

/// They reach cells that the formula does not name.
const ROAMING: &[&str] = &["INDIRECT", "OFFSET", "EVALUATE", "GETPIVOTDATA"];
/// They stretch their last range to the size of the first.
const STRETCHING: &[&str] = &["SUMIF", "AVERAGEIF"];

/// Cells of one tab, or of every tab.
pub(super) type Need = (Option<usize>, Area);
const EVERYTHING: Need = (None, Area::ALL);

pub(super) struct Names {
    sheets: Vec<String>,
    /// By name in lower case. Each sheet can have its own.
    defined: HashMap<String, Vec<String>>,
    tables: Vec<(usize, ExcelTable)>,
}

/// What `[#This Row],[Net]:[Tax]` lists, without brackets.
fn items(inside: &str) -> Vec<&str> {
    let (mut items, mut rest) = (Vec::new(), inside.trim_start_matches('@'));
    if !rest.trim_start().starts_with('[') {
        return Vec::from_iter(Some(rest).filter(|it| !it.is_empty()));
    }
    while let Some(start) = rest.find('[') {
        let end = start + bracketed_length(&rest[start..]);
        items.extend(rest.get(start + 1..end - 1));
        rest = &rest[end..];
    }
    items
}

fn columns_in(table: &ExcelTable, inside: &str, line: u32) -> Area {
    let (marks, names): (Vec<&str>, Vec<&str>) =
        items(inside).into_iter().partition(|it| it.starts_with('#'));
    let column = |name: &&str| {
        let bare = |name: &str| name.replace('\'', "");
        let at = (table.area.left..).zip(&table.columns).find(|(_, it)| is_same_name(&bare(it), &bare(name)));
        at.map_or(table.area, |(at, _)| Area { left: at, right: at, ..table.area })
    };
    let area = names.iter().map(column).reduce(Area::and).unwrap_or(table.area);
    match inside.starts_with('@') || marks.iter().any(|mark| mark.eq_ignore_ascii_case("#This Row")) {
        true => Area { top: line, bottom: line, ..area },
        false => area,
    }
}

impl Names {
    pub(super) fn of(book: &mut Book) -> Result<Self, Problem> {
        let (source, mut defined, mut tables) =
            (book.package.text(&book.main)?, HashMap::<_, Vec<_>>::new(), Vec::new());
        for name in root(&source)?.list("definedNames") {
            defined.entry(name.get("name").unwrap_or_default().to_lowercase()).or_default().push(name.text());
        }
        for (tab, _) in book.worksheets() {
            tables.extend(book.tables(tab)?.into_iter().map(|table| (tab, table)));
        }
        Ok(Self { sheets: book.tabs.iter().map(|tab| tab.name.clone()).collect(), defined, tables })
    }

    /// `name` is empty for the table that the cell is in.
    fn table(&self, name: &str, tab: usize, spot: Spot) -> Option<&(usize, ExcelTable)> {
        self.tables.iter().find(|(at, table)| match name {
            "" => *at == tab && table.area.has(spot),
            _ => is_same_name(&table.name, name),
        })
    }

    pub(super) fn needs(&self, formula: &str, tab: usize, spot: Spot) -> Vec<Need> {
        // The table of a what-if analysis has no text.
        if formula.is_empty() {
            return vec![EVERYTHING];
        }
        let (mut needs, mut seen, mut stretches) = (Vec::new(), HashSet::new(), false);
        let mut texts = vec![(formula, false)];
        while let Some((text, is_of_name)) = texts.pop() {
            for Mention { sheet, meant, .. } in mentions(text) {
                match meant {
                    _ if sheet.as_ref().is_some_and(|it| it.starts_with('[') && !it.starts_with("[0]")) => {}
                    Meant::Between => needs.push(EVERYTHING),
                    Meant::Cells(address) => {
                        let place = |name: &String| self.sheets.iter().position(|it| is_same_name(it, name));
                        // In a name, an address without `$` moves with the cell that uses it.
                        let area = if is_of_name && !address.is_fixed() { Area::ALL } else { address.area() };
                        needs.push((sheet.as_ref().map_or(Some(tab), place), area));
                    }
                    Meant::Columns(name, inside) => needs
                        .push(self.table(name, tab, spot).map_or(EVERYTHING, |(at, table)| {
                            (Some(*at), columns_in(table, inside, spot.0))
                        })),
                    Meant::Name(name) | Meant::Function(name) => {
                        let is_among = |all: &[&str]| all.iter().any(|it| it.eq_ignore_ascii_case(name));
                        stretches |= is_among(STRETCHING);
                        needs.extend(is_among(ROAMING).then_some(EVERYTHING));
                        needs.extend(self.table(name, tab, spot).map(|(at, table)| (Some(*at), table.area)));
                        let defined = self.defined.get(&name.to_lowercase()).filter(|_| seen.insert(name));
                        texts.extend(defined.into_iter().flatten().map(|text| (text.as_str(), true)));
                    }
                }
            }
        }
        if stretches {
            let most = |size: fn(&Area) -> u32| needs.iter().map(|(_, area)| size(area)).max().unwrap_or(0);
            let (height, width) = (most(|it| it.bottom - it.top), most(|it| it.right - it.left));
            for (_, area) in &mut needs {
                (area.bottom, area.right) = ((area.top + height).min(LAST_LINE), area.left + width);
            }
        }
        needs
    }
}
