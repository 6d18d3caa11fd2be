//! The looks of an `.xlsb` workbook's sheets. The records are named as in Microsoft's [MS-XLSB].

use super::{Noted, codes, number, wide_text};
use crate::format::table::Merged;
use crate::format::table::parts::{Archive, Seen, attribute, find, walk};
use crate::format::table::workbook::unreadable;
use crate::problem::Problem;
use std::collections::HashMap;
use std::io::Read;
use std::ops::RangeInclusive;
use std::sync::Arc;

pub(super) const MAIN: &str = "xl/workbook.bin";

const ROW_HDR: u32 = 0;
/// The first of each is an empty cell. The short ones follow the cell before, and do not name their column.
const CELLS: RangeInclusive<u32> = 1..=11;
const SHORT_CELLS: RangeInclusive<u32> = 12..=18;
const FORMULAS: RangeInclusive<u32> = 8..=11;
const FMT: u32 = 44;
const XF: u32 = 47;
const COL_INFO: u32 = 60;
const BUNDLE_SH: u32 = 156;
const MERGE_CELL: u32 = 176;
const BEGIN_CELL_XFS: u32 = 617;

fn records(mut stream: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    // Seven bits to a byte, whose eighth says that another follows.
    fn short(stream: &[u8]) -> Option<(u32, &[u8])> {
        let (bytes, rest) = stream.split_at(stream.iter().take(4).position(|byte| byte & 0x80 == 0)? + 1);
        Some((bytes.iter().rev().fold(0, |sum, byte| (sum << 7) | u32::from(byte & 0x7f)), rest))
    }
    std::iter::from_fn(move || {
        let (kind, rest) = short(stream)?;
        let (length, rest) = short(rest)?;
        let (data, rest) = rest.split_at_checked(length as usize)?;
        stream = rest;
        Some((kind, data))
    })
}

fn text(data: &[u8], at: usize) -> String {
    wide_text(data, at + 4, number(data, at, 4) as usize)
}

/// Empty if it is missing.
fn part(archive: &mut Archive, path: &str) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    if let Some(index) = find(archive, path) {
        archive.by_index(index).map_err(unreadable)?.read_to_end(&mut bytes).map_err(unreadable)?;
    }
    Ok(bytes)
}

fn sheet(stream: &[u8], codes: &[Option<Arc<str>>]) -> Noted {
    let (mut sheet, mut line, mut next) = (Noted::default(), 0, 0);
    for (kind, data) in records(stream) {
        let (line_at, column_at) =
            (|at| number(data, at, 4).saturating_add(1), |at| number(data, at, 4) as usize);
        match kind {
            ROW_HDR => {
                (line, next) = (line_at(0), 0);
                sheet.looks.hidden_rows.extend((number(data, 11, 1) & 0x10 != 0).then_some(line));
            }
            _ if CELLS.contains(&kind) || SHORT_CELLS.contains(&kind) => {
                let (column, style) = if CELLS.contains(&kind) { (column_at(0), 4) } else { (next, 0) };
                next = column.saturating_add(1);
                if kind != *CELLS.start() && kind != *SHORT_CELLS.start() {
                    let code = codes.get(number(data, style, 3) as usize).and_then(Option::as_ref);
                    sheet.cell((line, column), code, FORMULAS.contains(&kind));
                }
            }
            COL_INFO if number(data, 16, 1) & 1 != 0 => {
                sheet.looks.hidden_columns.push(column_at(0)..=column_at(4))
            }
            MERGE_CELL => {
                sheet
                    .looks
                    .merged
                    .push(Merged { lines: line_at(0)..=line_at(4), columns: column_at(8)..=column_at(12) });
            }
            _ => {}
        }
    }
    sheet
}

pub(super) fn sheets(archive: &mut Archive) -> Result<Vec<Noted>, Problem> {
    let (mut styles, mut own, mut are_of_cells) = (Vec::new(), HashMap::new(), false);
    for (kind, data) in records(&part(archive, "xl/styles.bin")?) {
        match kind {
            FMT => drop(own.insert(number(data, 0, 2) as u16, text(data, 2))),
            BEGIN_CELL_XFS => are_of_cells = true,
            XF if are_of_cells => styles.push(number(data, 2, 2) as u16),
            _ => {}
        }
    }
    let (codes, mut targets) = (codes(&styles, &own), HashMap::new());
    walk(archive, "_rels/workbook.bin.rels", |seen| {
        if let Seen::Element("Relationship", link) = seen {
            targets.extend(attribute(link, "Id").zip(attribute(link, "Target")));
        }
    })?;
    let (main, mut sheets) = (part(archive, MAIN)?, Vec::new());
    for (_, data) in records(&main).filter(|(kind, _)| *kind == BUNDLE_SH) {
        // As in calamine, a tab without a part is none.
        if let Some(path) = targets.remove(&text(data, 8)) {
            sheets.push(sheet(&part(archive, &path)?, &codes));
        }
    }
    Ok(sheets)
}
