//! A worksheet's rows, cells and formulas, where they stand in its XML.

use super::address::{Area, Corner, LAST_COLUMN, Spot};
use super::mentions::copied;
use super::package::{damaged, root};
use super::xml::Element;
use countersign_model::problem::Problem;
use std::collections::{BTreeMap, HashMap};

pub(super) struct Grid<'a> {
    /// All that the sheet holds besides its cells.
    pub(super) others: Vec<Element<'a>>,
    pub(super) data: Element<'a>,
    pub(super) rows: BTreeMap<u32, Element<'a>>,
}

pub(super) struct Formula<'a> {
    pub(super) cell: Element<'a>,
    pub(super) element: Element<'a>,
    /// As it reads in this cell, also if it is shared.
    pub(super) text: String,
    /// Cells that share a formula have it written only in the first.
    pub(super) group: Option<String>,
    /// The cells that hold its result. An array formula can have several.
    pub(super) fills: Area,
}

/// Quick, and never wrong if it says no.
pub(super) fn may_have_formulas(xml: &str) -> bool {
    xml.contains("<f") || xml.contains(":f")
}

/// By column. A cell that does not say where it is follows the one before.
pub(super) fn cells_of(row: Element<'_>) -> BTreeMap<u32, Element<'_>> {
    let (mut cells, mut next) = (BTreeMap::new(), 0);
    for cell in row.children().filter(|it| it.name() == "c") {
        let named = cell.get("r").and_then(|name| Corner::parse(&name)?.column);
        let column = named.map_or(next, |column| column.at).min(LAST_COLUMN);
        cells.insert(column, cell);
        next = column + 1;
    }
    cells
}

pub(super) fn has_value(cell: Element) -> bool {
    cell.children().any(|it| ["v", "is"].contains(&it.name()) && !it.inner().is_empty())
}

pub(super) fn holds_number(cell: Element) -> bool {
    cell.get("t").is_none_or(|kind| kind == "n") && has_value(cell)
}

pub(super) fn area_of(element: Element) -> Option<Area> {
    Area::parse(&element.get("ref")?)
}

impl<'a> Grid<'a> {
    pub(super) fn of(source: &'a str) -> Result<Self, Problem> {
        let (data, others): (Vec<_>, _) = root(source)?.children().partition(|it| it.name() == "sheetData");
        let data = *data.first().ok_or_else(|| damaged("a sheet has no cells"))?;
        let (mut rows, mut line) = (BTreeMap::new(), 0u32);
        for row in data.children() {
            line = row.number("r").unwrap_or(line.saturating_add(1));
            if rows.insert(line, row).is_some() {
                return Err(damaged(format!("a sheet has row {line} twice")));
            }
        }
        Ok(Self { others, data, rows })
    }

    pub(super) fn other(&self, name: &str) -> Option<Element<'a>> {
        self.others.iter().copied().find(|it| it.name() == name)
    }

    pub(super) fn cells(&self, line: u32) -> BTreeMap<u32, Element<'a>> {
        self.rows.get(&line).copied().map(cells_of).unwrap_or_default()
    }

    pub(super) fn is_protected(&self) -> bool {
        self.other("sheetProtection").is_some_and(|it| it.is_on("sheet"))
    }

    pub(super) fn merged(&self) -> Vec<Area> {
        self.other("mergeCells").into_iter().flat_map(Element::children).filter_map(area_of).collect()
    }

    /// The style that a cell has while nothing is written for it.
    pub(super) fn style_of_empty(&self, (line, column): Spot) -> usize {
        let of_row =
            self.rows.get(&line).filter(|row| row.is_on("customFormat")).and_then(|row| row.number("s"));
        let of_column = || {
            let has = |it: &Element| {
                it.number::<u32>("min")
                    .zip(it.number("max"))
                    .is_some_and(|(min, max)| (min..=max).contains(&(column + 1)))
            };
            self.other("cols")?.children().find(has)?.number("style")
        };
        of_row.or_else(of_column).unwrap_or(0)
    }

    pub(super) fn formulas(&self) -> BTreeMap<Spot, Formula<'a>> {
        let (mut formulas, mut firsts) = (BTreeMap::new(), HashMap::new());
        for (line, row) in self.rows.iter().filter(|(_, row)| may_have_formulas(row.inner())) {
            for (column, cell) in cells_of(*row) {
                let Some(element) = cell.child("f") else { continue };
                let (spot, text) = ((*line, column), element.text());
                let group = element.get("si").filter(|_| element.get("t").is_some_and(|it| it == "shared"));
                if let Some(group) = group.clone().filter(|_| !text.is_empty()) {
                    firsts.entry(group).or_insert((spot, text.clone()));
                }
                let fills = area_of(element).filter(|_| group.is_none()).unwrap_or(Area::of(spot));
                formulas.insert(spot, Formula { cell, element, text, group, fills });
            }
        }
        for (spot, formula) in formulas.iter_mut().filter(|(_, formula)| formula.text.is_empty()) {
            if let Some((first, text)) = formula.group.as_ref().and_then(|group| firsts.get(group)) {
                formula.text = copied(text, *first, *spot);
            }
        }
        formulas
    }
}
