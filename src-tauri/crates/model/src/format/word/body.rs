//! A document's paragraphs and tables as Word shows them, with all tracked changes accepted.

use super::numbering::{Numbered, Numbering, tick};
use super::package::{Element, Package, too_large};
use super::styles::{Format, Styles};
use crate::format::limits::MAX_BYTES;
use crate::problem::Problem;
use crate::words;
use std::collections::HashMap;

/// Word allows no more.
const MOST_COLUMNS: usize = 63;
const MOST_QUOTED: usize = 5;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Look {
    pub is_bold: bool,
    pub is_struck: bool,
}

#[derive(Default)]
pub(super) struct Paragraph {
    pub runs: Vec<(String, Look)>,
    /// 0 for the document's title.
    pub heading: Option<u32>,
    pub numbered: Option<Numbered>,
    pub indent: i64,
}

/// What a cell holds is in the first of the columns that it spans.
pub(super) struct Cell {
    pub blocks: Vec<Block>,
    pub span: usize,
    pub is_merged_with_above: bool,
}

pub(super) enum Block {
    Paragraph(Paragraph),
    Table(Vec<Vec<Cell>>),
}

/// What a person who knows the document might miss in the plan, or be surprised by.
#[derive(Default)]
pub(super) struct Remarks {
    pub hidden: Vec<String>,
    pub deleted: Vec<String>,
    pub comments: Vec<String>,
    faint: Vec<String>,
    struck: Vec<String>,
    has_changes: bool,
    has_pictures: bool,
}

impl Remarks {
    pub fn warnings(&self) -> Vec<Problem> {
        let quoting = |texts: &[String], lead: &str, hint: &str| {
            let texts: Vec<&String> = texts.iter().filter(|it| !it.trim().is_empty()).collect();
            let quoted = texts.iter().take(MOST_QUOTED).map(|it| format!("“{}”", words::excerpt(it, 160)));
            let more = texts.len().checked_sub(MOST_QUOTED + 1).map(|more| format!("{} more", more + 1));
            let list = words::list(&quoted.chain(more).collect::<Vec<_>>());
            (!texts.is_empty()).then(|| Problem::warning(format!("{lead}: {list}."), hint))
        };
        let changes = Problem::warning(
            "The document has tracked changes, which are read as if all were accepted.",
            "Reject in Word any that should not count.",
        );
        let pictures = Problem::warning(
            "Pictures and embedded files are left out.",
            "The original file is kept with the plan.",
        );
        let all = [
            quoting(&self.hidden, "Hidden text is left out", "If it belongs in the plan, unhide it in Word."),
            quoting(
                &self.faint,
                "White or tiny text is included",
                "If it does not belong in the plan, delete it.",
            ),
            quoting(
                &self.struck,
                "Text that is struck through is included",
                "If it no longer holds, delete it.",
            ),
            self.has_changes.then_some(changes),
            quoting(
                &self.comments,
                "Comments are left out",
                "Move into the text any that belong in the plan.",
            ),
            self.has_pictures.then_some(pictures),
        ];
        all.into_iter().flatten().collect()
    }
}

struct Reader<'a> {
    styles: Styles<'a>,
    numbering: Numbering<'a>,
    links: HashMap<&'a str, &'a str>,
    /// By the name of the element that refers to one, and its id.
    notes: HashMap<(&'a str, &'a str), &'a Element>,
    remarks: Remarks,
    /// In a cell or a shape, white text usually has a colour behind it.
    boxes_around: usize,
    /// A link's address can be used any number of times.
    bytes_of_links: usize,
}

/// A paragraph while it is read.
#[derive(Default)]
struct Line {
    runs: Vec<(String, Look)>,
    hidden: String,
    faint: String,
    struck: String,
    /// What its text boxes hold.
    boxed: Vec<Block>,
}

pub(super) fn read(package: &Package) -> Result<(Vec<Block>, Remarks), Problem> {
    let links = package.links.children.iter().filter_map(|it| it.attribute("Id").zip(it.attribute("Target")));
    let notes = [("footnoteReference", &package.footnotes), ("endnoteReference", &package.endnotes)];
    let notes = notes.into_iter().flat_map(|(reference, notes)| {
        notes.children.iter().filter_map(move |note| Some(((reference, note.attribute("id")?), note)))
    });
    let comments = package.comments.all("comment").map(Element::words).collect();
    let mut reader = Reader {
        styles: Styles::of(package),
        numbering: Numbering::of(package),
        links: links.collect(),
        notes: notes.collect(),
        remarks: Remarks { comments, ..Remarks::default() },
        boxes_around: 0,
        bytes_of_links: 0,
    };
    let blocks = package.document.at("body").map(|body| reader.blocks(body)).unwrap_or_default();
    if reader.bytes_of_links > MAX_BYTES { Err(too_large()) } else { Ok((blocks, reader.remarks)) }
}

/// The children, with those that a content control or a tracked insertion wraps.
fn unwrapped(parent: &Element) -> Vec<&Element> {
    let mut all = Vec::new();
    for child in &parent.children {
        match child.name.as_str() {
            // It repeats the headings.
            "sdt" if child.value("sdtPr/docPartObj/docPartGallery") == Some("Table of Contents") => {}
            "sdt" | "sdtContent" | "customXml" | "ins" | "moveTo" => all.extend(unwrapped(child)),
            _ => all.push(child),
        }
    }
    all
}

fn is_deleted(properties: Option<&Element>) -> bool {
    properties.is_some_and(|it| it.at("del").or(it.at("moveFrom")).is_some())
}

impl<'a> Reader<'a> {
    fn blocks(&mut self, parent: &'a Element) -> Vec<Block> {
        let (mut blocks, mut line) = (Vec::new(), Line::default());
        for element in unwrapped(parent) {
            match element.name.as_str() {
                "p" => {
                    let style = self.styles.get(element.value("pPr/pStyle"));
                    if style.is_contents {
                        continue;
                    }
                    self.inline(element, Format::of(element).or(style), &mut line);
                    // Without its end, a paragraph runs on into the next.
                    if is_deleted(element.at("pPr/rPr")) {
                        self.remarks.has_changes = true;
                    } else {
                        let paragraph = self.paragraph(element, style, &line);
                        self.finish(paragraph, std::mem::take(&mut line), &mut blocks);
                    }
                }
                "tbl" => {
                    self.finish(Paragraph::default(), std::mem::take(&mut line), &mut blocks);
                    blocks.push(self.table(element));
                }
                "altChunk" => self.remarks.has_pictures = true,
                "del" | "moveFrom" => self.deleted(element),
                _ => {}
            }
        }
        self.finish(Paragraph::default(), line, &mut blocks);
        blocks
    }

    fn finish(&mut self, paragraph: Paragraph, line: Line, blocks: &mut Vec<Block>) {
        let Remarks { hidden, faint, struck, .. } = &mut self.remarks;
        for (all, text) in [(hidden, line.hidden), (faint, line.faint), (struck, line.struck)] {
            all.extend((!text.is_empty()).then_some(text));
        }
        // A cell may hold nothing but its number.
        if paragraph.numbered.is_some() || line.runs.iter().any(|(text, _)| !text.trim().is_empty()) {
            blocks.push(Block::Paragraph(Paragraph { runs: line.runs, ..paragraph }));
        }
        blocks.extend(line.boxed);
    }

    fn deleted(&mut self, element: &Element) {
        self.remarks.has_changes = true;
        self.remarks.deleted.push(element.words());
    }

    /// All but its text.
    fn paragraph(&mut self, element: &Element, style: Format, line: &Line) -> Paragraph {
        let own = Format::of(element);
        let Format { heading, list, level, .. } = own.or(style);
        let is_hidden =
            line.runs.is_empty() && element.switch("pPr/rPr/vanish").or(style.is_hidden) == Some(true);
        let list = list.filter(|_| !is_hidden);
        let numbered = list.and_then(|list| self.numbering.next(list, level, element.value("pPr/pStyle")));
        let indent = own.indent.or(numbered.as_ref().and_then(|it| it.indent)).or(style.indent).unwrap_or(0);
        Paragraph { runs: Vec::new(), heading: heading.flatten(), numbered, indent }
    }

    fn inline(&mut self, parent: &'a Element, around: Format, line: &mut Line) {
        for child in &parent.children {
            match child.name.as_str() {
                "r" => self.run(child, around, line),
                "del" | "moveFrom" => self.deleted(child),
                "pPr" | "sdtPr" => {}
                // An empty field of a form shows only its prompt.
                "sdt" if child.switch("sdtPr/showingPlcHdr") == Some(true) => {}
                // The others say the same for older programs.
                "AlternateContent" => {
                    child.children.iter().take(1).for_each(|it| self.inline(it, around, line))
                }
                name => {
                    self.remarks.has_changes |= matches!(name, "ins" | "moveTo");
                    let before = line.runs.len();
                    self.inline(child, around, line);
                    if name == "hyperlink" {
                        self.address(child, before, line);
                    }
                }
            }
        }
    }

    /// Writes out where a link leads, unless its words, which are the runs from `first` on, say so.
    fn address(&mut self, link: &Element, first: usize, line: &mut Line) {
        let Some(&address) = link.attribute("id").and_then(|id| self.links.get(id)) else { return };
        self.bytes_of_links += address.len();
        let shown: String = line.runs[first..].iter().map(|(text, _)| text.as_str()).collect();
        let is_shown = || address.trim_end_matches('/').ends_with(shown.trim().trim_end_matches('/'));
        if self.bytes_of_links <= MAX_BYTES && !(is_shown() && shown.contains('.') || shown.is_empty()) {
            line.runs.push((format!(" ({address})"), Look::default()));
        }
    }

    fn run(&mut self, run: &'a Element, around: Format, line: &mut Line) {
        let format = Format::of(run).or(self.styles.get(run.value("rPr/rStyle"))).or(around);
        let is = |switch: Option<bool>| switch == Some(true);
        if is(format.is_hidden) {
            line.hidden += &run.words();
            return;
        }
        let mut text = String::new();
        self.content(run, &mut text, line);
        if is(format.is_tiny) || is(format.is_white) && self.boxes_around == 0 && !format.has_ground {
            line.faint += &text;
        }
        let look = Look { is_bold: is(format.is_bold), is_struck: is(format.is_struck) };
        if look.is_struck {
            line.struck += &text;
        }
        line.runs.extend((!text.is_empty()).then_some((text, look)));
    }

    fn content(&mut self, parent: &'a Element, text: &mut String, line: &mut Line) {
        for child in &parent.children {
            match child.name.as_str() {
                "t" => *text += &child.text.replace(['\n', '\r'], " "),
                "tab" | "ptab" => text.push('\t'),
                "br" | "cr" => text.push('\n'),
                "noBreakHyphen" => text.push('-'),
                "sym" => {
                    let code = child.attribute("char").and_then(|it| u32::from_str_radix(it, 16).ok());
                    text.extend(code.and_then(char::from_u32).and_then(tick).map(box_sign));
                }
                "checkBox" => {
                    text.push(box_sign(child.switch("checked").or(child.switch("default")).unwrap_or(false)));
                }
                "blip" | "imagedata" => self.remarks.has_pictures = true,
                "txbxContent" => line.boxed.extend(self.boxed(child)),
                "AlternateContent" => {
                    child.children.iter().take(1).for_each(|it| self.content(it, text, line))
                }
                // Each note is read once, and no note inside another, so that references cannot multiply the text.
                name @ ("footnoteReference" | "endnoteReference") => {
                    let note = child.attribute("id").and_then(|id| self.notes.remove(&(name, id)));
                    if let Some(note) = note {
                        let notes = std::mem::take(&mut self.notes);
                        *text += &format!(" (Note: {})", plain(&self.blocks(note)));
                        self.notes = notes;
                    }
                }
                "rPr" => {}
                _ => self.content(child, text, line),
            }
        }
    }

    fn boxed(&mut self, parent: &'a Element) -> Vec<Block> {
        self.boxes_around += 1;
        let blocks = self.blocks(parent);
        self.boxes_around -= 1;
        blocks
    }

    fn table(&mut self, table: &'a Element) -> Block {
        let mut rows = Vec::new();
        for row in unwrapped(table).into_iter().filter(|it| it.name == "tr") {
            if is_deleted(row.at("trPr")) {
                self.deleted(row);
                continue;
            }
            let columns = |count: u32| (count as usize).clamp(1, MOST_COLUMNS);
            let skipped = row.number("trPr/gridBefore").filter(|it| *it > 0).map(columns);
            let mut cells = Vec::from_iter(skipped.map(|span| Cell {
                blocks: Vec::new(),
                span,
                is_merged_with_above: false,
            }));
            for cell in unwrapped(row).into_iter().filter(|it| it.name == "tc") {
                cells.push(Cell {
                    blocks: self.boxed(cell),
                    span: columns(cell.number("tcPr/gridSpan").unwrap_or(1)),
                    is_merged_with_above: cell
                        .at("tcPr/vMerge")
                        .is_some_and(|it| it.attribute("val") != Some("restart")),
                });
            }
            rows.push(cells);
        }
        Block::Table(rows)
    }
}

fn box_sign(is_ticked: bool) -> char {
    if is_ticked { '☑' } else { '☐' }
}

fn plain(blocks: &[Block]) -> String {
    let text = |block: &Block| match block {
        Block::Paragraph(paragraph) => paragraph.runs.iter().map(|(text, _)| text.as_str()).collect(),
        Block::Table(rows) => rows.iter().flatten().map(|cell| plain(&cell.blocks) + " ").collect::<String>(),
    };
    words::one_line(&blocks.iter().map(text).collect::<Vec<_>>().join(" "))
}
