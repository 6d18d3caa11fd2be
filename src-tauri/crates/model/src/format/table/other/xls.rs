//! The looks of an `.xls` workbook's sheets. The records are named as in Microsoft's [MS-XLS].

use super::{Noted, codes, number, wide_text};
use crate::format::table::Merged;
use crate::format::table::workbook::unreadable;
use crate::problem::Problem;
use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::sync::Arc;

const FORMULA: u32 = 0x0006;
const EOF: u32 = 0x000A;
const FILE_PASS: u32 = 0x002F;
const COL_INFO: u32 = 0x007D;
const BOUND_SHEET: u32 = 0x0085;
const MUL_RK: u32 = 0x00BD;
const XF: u32 = 0x00E0;
const MERGE_CELLS: u32 = 0x00E5;
const LABEL_SST: u32 = 0x00FD;
const NUMBER: u32 = 0x0203;
const LABEL: u32 = 0x0204;
const BOOL_ERR: u32 = 0x0205;
const ROW: u32 = 0x0208;
const RK: u32 = 0x027E;
const FORMAT: u32 = 0x041E;
const BOF: u32 = 0x0809;
/// The version of Excel 97 and later.
const BIFF8: u32 = 0x0600;

/// Those of the part that starts here, without those of a chart inside it.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    let mut depth = 0;
    std::iter::from_fn(move || {
        loop {
            let (head, rest) = stream.split_at_checked(4)?;
            let (kind, (data, rest)) =
                (number(head, 0, 2), rest.split_at_checked(number(head, 2, 2) as usize)?);
            stream = rest;
            match kind {
                BOF => depth += 1,
                EOF if depth <= 1 => return None,
                EOF => depth -= 1,
                _ if depth == 1 => return Some((kind, data)),
                _ => {}
            }
        }
    })
}

fn format_code(data: &[u8], version: u32) -> String {
    let narrow = |at: usize, length: u32| {
        data.iter().skip(at).take(length as usize).map(|it| char::from(*it)).collect()
    };
    match version {
        BIFF8 if number(data, 4, 1) & 1 == 1 => wide_text(data, 5, number(data, 2, 2) as usize),
        BIFF8 => narrow(5, number(data, 2, 2)),
        _ => narrow(3, number(data, 2, 1)),
    }
}

fn sheet(stream: &[u8], codes: &[Option<Arc<str>>]) -> Noted {
    let mut sheet = Noted::default();
    for (kind, data) in records(stream) {
        let word = |at: usize| number(data, at, 2) as usize;
        let (line, code) = (number(data, 0, 2) + 1, |at: usize| codes.get(word(at)).and_then(Option::as_ref));
        match kind {
            NUMBER | RK | FORMULA => sheet.cell((line, word(2)), code(4), kind == FORMULA),
            LABEL | LABEL_SST | BOOL_ERR => sheet.cell((line, word(2)), None, false),
            MUL_RK => {
                (0..data.len().saturating_sub(6) / 6)
                    .for_each(|at| sheet.cell((line, word(2) + at), code(4 + at * 6), false));
            }
            ROW if word(12) & 0x20 != 0 => drop(sheet.looks.hidden_rows.insert(line)),
            COL_INFO if word(8) & 1 != 0 => sheet.looks.hidden_columns.push(word(0)..=word(2)),
            MERGE_CELLS => {
                let merged = |at: usize| Merged {
                    lines: number(data, at, 2) + 1..=number(data, at + 2, 2) + 1,
                    columns: word(at + 4)..=word(at + 6),
                };
                sheet.looks.merged.extend((0..data.len().saturating_sub(2) / 8).map(|at| merged(2 + at * 8)));
            }
            _ => {}
        }
    }
    sheet
}

pub(super) fn sheets(bytes: &[u8]) -> Result<Vec<Noted>, Problem> {
    // A newer workbook with a password comes in the same wrapping, and so does an old Word file.
    let locked = || unreadable("it has a password, or is not a spreadsheet");
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).map_err(|_| locked())?;
    let name = ["/Workbook", "/Book"].into_iter().find(|name| file.is_stream(name)).ok_or_else(locked)?;
    let (mut stream, most) = (Vec::new(), bytes.len() as u64);
    file.open_stream(name).and_then(|it| it.take(most).read_to_end(&mut stream)).map_err(unreadable)?;

    let (mut starts, mut styles, mut own) = (Vec::new(), Vec::new(), HashMap::new());
    for (kind, data) in records(&stream) {
        match kind {
            FILE_PASS => return Err(unreadable("it has a password")),
            BOUND_SHEET => starts.push(number(data, 0, 4) as usize),
            XF => styles.push(number(data, 2, 2) as u16),
            FORMAT => drop(own.insert(number(data, 0, 2) as u16, format_code(data, number(&stream, 4, 2)))),
            _ => {}
        }
    }
    let codes = codes(&styles, &own);
    // Each ends where the next begins, so no byte is read twice whatever the file claims.
    let mut ends = starts.clone();
    ends.sort_unstable();
    let end =
        |start: usize| ends.get(ends.partition_point(|it| *it <= start)).copied().unwrap_or(stream.len());
    if ends.windows(2).any(|pair| pair[0] == pair[1]) {
        return Err(unreadable("two of its sheets are in one place"));
    }
    Ok(starts
        .iter()
        .map(|start| sheet(stream.get(*start..end(*start)).unwrap_or_default(), &codes))
        .collect())
}
