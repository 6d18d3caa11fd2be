//! A range that was made a table in the spreadsheet program, with a name and named columns.

use super::Rows;
use super::address::Area;
use super::grid::area_of;
use super::mentions::{Meant, mentions};
use super::xml::Element;

pub(super) struct ExcelTable {
    pub(super) part: String,
    pub(super) name: String,
    /// With the header and the totals.
    pub(super) area: Area,
    pub(super) has_totals: bool,
    pub(super) columns: Vec<String>,
    /// By the sheet's column, the formulas that read the same in every row.
    pub(super) formulas: Vec<(u32, String)>,
}

impl ExcelTable {
    pub(super) fn of(part: String, table: Element) -> Option<Self> {
        let (area, columns) = (area_of(table)?, table.list("tableColumns"));
        let formula = |(at, column): (u32, &Element)| {
            let text = column.child("calculatedColumnFormula")?.text();
            let moves =
                mentions(&text).iter().any(|it| matches!(it.meant, Meant::Cells(cells) if !cells.is_fixed()));
            (!moves && !text.is_empty()).then_some((at, text))
        };
        Some(Self {
            part,
            name: table.get("displayName").or(table.get("name"))?,
            area,
            has_totals: table.number::<u32>("totalsRowCount").is_some_and(|count| count > 0),
            formulas: (area.left..).zip(&columns).filter_map(formula).collect(),
            columns: columns.iter().map(|column| column.get("name").unwrap_or_default()).collect(),
        })
    }

    /// Whether a row under these would belong to it.
    pub(super) fn continues(&self, rows: Rows) -> bool {
        self.area.top <= rows.last && self.area.bottom >= rows.last
    }
}
