//! What calamine does not tell of a workbook: hidden rows and columns, and which formulas were never worked out.

use super::workbook::unreadable;
use super::{Looks, Merged};
use crate::problem::Problem;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use std::collections::HashMap;
use std::io::{BufReader, Cursor};
use zip::ZipArchive;

pub(super) type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub(super) struct Parts<'a> {
    archive: Archive<'a>,
    /// Where each sheet is in the archive, by its name.
    sheets: HashMap<String, String>,
    /// A program that cannot calculate asks for this, and leaves 0 in place of each result.
    recalculates: bool,
    pub(super) has_attachments: bool,
}

pub(super) fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let found = element.attributes().flatten().find(|it| it.key.local_name().into_inner() == name)?;
    Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

fn is_on(element: &BytesStart, name: &str) -> bool {
    attribute(element, name).is_some_and(|value| value == "1" || value == "true")
}

fn is_hidden(element: &BytesStart, size: &str) -> bool {
    is_on(element, "hidden") || attribute(element, size).is_some_and(|size| size.parse() == Ok(0.0))
}

/// `B3` is line 3 and column 1.
fn place(name: &str) -> Option<(u32, usize)> {
    let (letters, line) =
        name.split_at(name.find(|c: char| !c.is_ascii_alphabetic()).filter(|at| (1..=3).contains(at))?);
    let column =
        letters.bytes().fold(0, |sum, letter| sum * 26 + usize::from(letter.to_ascii_uppercase() - b'A') + 1);
    Some((line.parse().ok()?, column - 1))
}

/// Whether the formula begins with a function of many cells, and names a range of its own column above it.
fn sums_up(formula: &str, (line, column): (u32, usize)) -> bool {
    const FUNCTIONS: [&str; 7] = ["SUM", "SUBTOTAL", "AVERAGE", "MEDIAN", "COUNT", "MIN", "MAX"];
    let formula = formula.trim_start_matches("ROUND(");
    let is_above = |range: &str| {
        let corners = range.split_once(':').and_then(|(first, last)| place(first).zip(place(last)));
        corners.is_some_and(|(first, last)| {
            [first.1, last.1] == [column; 2] && first.0 < last.0 && last.0 < line
        })
    };
    FUNCTIONS.iter().any(|it| formula.starts_with(it))
        && formula.replace('$', "").split(['(', ')', ',']).any(|it| is_above(it.trim()))
}

/// The part whose path ends so, however its writer spelled it.
pub(super) fn find(archive: &mut Archive, ending: &str) -> Option<usize> {
    let ending = ending.trim_start_matches(['/', '.']).to_lowercase();
    (0..archive.len())
        .find(|index| archive.by_index(*index).is_ok_and(|part| name_of(&part).ends_with(&ending)))
}

fn name_of<R: std::io::Read>(part: &zip::read::ZipFile<R>) -> String {
    String::from_utf8_lossy(part.name_raw()).replace('\\', "/").to_lowercase()
}

/// Shows `visit` each element by its name, and each text without one.
pub(super) fn walk(archive: &mut Archive, path: &str, mut visit: impl FnMut(Seen)) -> Result<(), Problem> {
    let index = find(archive, path).ok_or_else(|| unreadable("a part of it is missing"))?;
    let mut reader = Reader::from_reader(BufReader::new(archive.by_index(index).map_err(unreadable)?));
    reader.config_mut().check_end_names = false;
    let mut buffer = Vec::new();
    loop {
        match reader.read_event_into(&mut buffer).map_err(unreadable)? {
            Event::Start(element) | Event::Empty(element) => {
                visit(Seen::Element(element.local_name().into_inner(), &element));
            }
            Event::Text(text) => visit(Seen::Text(text.as_ref())),
            Event::Eof => return Ok(()),
            _ => {}
        }
        buffer.clear();
    }
}

pub(super) enum Seen<'a> {
    Element(&'a str, &'a BytesStart<'a>),
    Text(&'a str),
}

impl<'a> Parts<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self, Problem> {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
        let (mut main, mut targets, mut sheets) =
            (String::from("xl/workbook.xml"), HashMap::new(), HashMap::new());
        let mut recalculates = false;
        if find(&mut archive, &main).is_none() {
            walk(&mut archive, "_rels/.rels", |seen| {
                if let Seen::Element("Relationship", link) = seen
                    && attribute(link, "Type").is_some_and(|kind| kind.ends_with("/officeDocument"))
                {
                    main = attribute(link, "Target").unwrap_or_default();
                }
            })?;
        }
        let links = format!("_rels/{}.rels", main.rsplit('/').next().unwrap_or_default());
        walk(&mut archive, &links, |seen| {
            if let Seen::Element("Relationship", link) = seen {
                targets.extend(attribute(link, "Id").zip(attribute(link, "Target")));
            }
        })?;
        walk(&mut archive, &main, |seen| match seen {
            Seen::Element("sheet", sheet) => {
                let path = attribute(sheet, "id").and_then(|id| targets.get(&id).cloned());
                sheets.extend(attribute(sheet, "name").zip(path));
            }
            // One that calls the calculation incomplete has taken out what was stale, and the rest is real.
            Seen::Element("calcPr", it) => {
                recalculates =
                    is_on(it, "fullCalcOnLoad") && attribute(it, "calcCompleted").as_deref() != Some("0");
            }
            _ => {}
        })?;
        let is_attachment = |name: String| {
            ["comments", "/charts/", "/media/", "vbaproject"].iter().any(|it| name.contains(it))
        };
        let has_attachments = (0..archive.len())
            .any(|index| archive.by_index(index).is_ok_and(|part| is_attachment(name_of(&part))));
        Ok(Self { archive, sheets, recalculates, has_attachments })
    }

    pub(super) fn looks(&mut self, sheet: &str) -> Result<Looks, Problem> {
        let path = self.sheets.get(sheet).ok_or_else(|| unreadable("a sheet is missing"))?;
        let (mut looks, mut arrays) = (Looks::default(), Vec::new());
        let (mut cell, mut next_column) = ((0u32, 0), 0);
        let (mut gives_text, mut is_result, mut has_real_result) = (false, false, false);
        let mut is_formula = false;
        walk(&mut self.archive, path, |seen| match seen {
            Seen::Text(formula) if std::mem::take(&mut is_formula) => {
                looks.summaries.extend(sums_up(formula, cell).then_some(cell));
            }
            Seen::Element("col", columns) if is_hidden(columns, "width") => {
                let end = |name| attribute(columns, name)?.parse::<usize>().ok()?.checked_sub(1);
                looks.hidden_columns.extend(end("min").zip(end("max")).map(|(first, last)| first..=last));
            }
            Seen::Element("row", row) => {
                let line = attribute(row, "r").and_then(|line| line.parse().ok());
                (cell.0, next_column, is_result) = (line.unwrap_or(cell.0.saturating_add(1)), 0, false);
                looks.hidden_rows.extend(is_hidden(row, "ht").then_some(cell.0));
            }
            Seen::Element("c", element) => {
                cell = attribute(element, "r").and_then(|name| place(&name)).unwrap_or((cell.0, next_column));
                (next_column, is_result) = (cell.1 + 1, false);
                gives_text = attribute(element, "t").is_some_and(|kind| kind == "str" || kind == "inlineStr");
            }
            Seen::Element("f", formula) if next_column > 0 => {
                let is_array = attribute(formula, "t").is_some_and(|kind| kind == "array");
                let end = attribute(formula, "ref")
                    .filter(|_| is_array)
                    .and_then(|it| place(it.split_once(':')?.1));
                arrays.extend(end.map(|end| (cell, end)));
                is_formula = true;
                looks.formulas.insert(cell);
                looks.unsaved.insert(cell);
            }
            Seen::Element("v" | "is", _) => {
                (is_result, is_formula) = (looks.formulas.contains(&cell), false);
                // Empty text is a result too.
                if gives_text {
                    looks.unsaved.remove(&cell);
                }
            }
            Seen::Text(text) if is_result && !text.trim().is_empty() => {
                looks.unsaved.remove(&cell);
                has_real_result |= text.trim() != "0";
            }
            Seen::Element("mergeCell", merged) => {
                let corners = attribute(merged, "ref").and_then(|range| {
                    range.split_once(':').and_then(|(first, last)| place(first).zip(place(last)))
                });
                looks.merged.extend(
                    corners
                        .map(|(first, last)| Merged { lines: first.0..=last.0, columns: first.1..=last.1 }),
                );
            }
            Seen::Element("hyperlink", _) => looks.has_links = true,
            Seen::Element("dataValidation", _) => looks.has_entry_rules = true,
            // Rules that follow the cells have formulas too.
            Seen::Element("extLst", _) => (next_column, is_result) = (0, false),
            Seen::Element(..) => is_result = false,
            Seen::Text(_) => {}
        })?;
        if self.recalculates && !has_real_result {
            looks.unsaved.clone_from(&looks.formulas);
        }
        // An array formula stands only in the first of the cells that it fills.
        arrays.retain(|(first, _)| looks.unsaved.contains(first));
        let filled = arrays.into_iter().flat_map(|(first, last)| {
            (first.0..=last.0).flat_map(move |line| (first.1..=last.1).map(move |column| (line, column)))
        });
        looks.unsaved.extend(filled.take(super::MAX_CELLS));
        Ok(looks)
    }
}
