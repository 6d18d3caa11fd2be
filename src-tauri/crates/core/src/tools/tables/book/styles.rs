//! The styles of a workbook's cells. Those that it has keep their numbers, and new ones are added after them.

use super::Book;
use super::package::{damaged, root};
use super::xml::Element;
use countersign_model::format::table::{GENERAL, built_in};
use countersign_model::problem::Problem;
use quick_xml::escape::escape;
use ssfmt::NumberFormat;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

/// For a workbook that has none.
const LEAST: &str = concat!(
    r#"<styleSheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">"#,
    r#"<fonts count="1"><font/></fonts><fills count="1"><fill><patternFill patternType="none"/></fill></fills>"#,
    r#"<borders count="1"><border/></borders><cellXfs count="1"><xf numFmtId="0"/></cellXfs></styleSheet>"#
);
/// The numbers below are those of the formats that every spreadsheet knows.
const FIRST_OWN_FORMAT: u32 = 164;

/// The XML of each font or style.
struct List {
    items: Vec<String>,
    /// How many the file has.
    saved: usize,
}

impl List {
    fn of(elements: Vec<Element>) -> Self {
        Self { saved: elements.len(), items: elements.iter().map(|it| it.whole().into()).collect() }
    }

    fn get(&self, at: usize) -> Option<Element<'_>> {
        Element::root(self.items.get(at)?)
    }

    fn place_of(&mut self, item: String) -> usize {
        self.items.iter().rposition(|it| *it == item).unwrap_or_else(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }
}

pub(super) struct Styles {
    part: Option<String>,
    source: Rc<str>,
    /// The workbook's own number formats.
    codes: BTreeMap<u32, String>,
    new_codes: Vec<u32>,
    /// Whether each format that was asked about shows dates.
    dates: HashMap<u32, bool>,
    fonts: List,
    styles: List,
}

impl Styles {
    pub(super) fn of(book: &mut Book) -> Result<Self, Problem> {
        let part = book.package.linked(&book.main, "styles")?.pop();
        let part = part.or_else(|| book.package.parts_like("/styles.").pop());
        let source = part.as_ref().map(|part| book.package.text(part)).transpose()?;
        let source: Rc<str> = source.filter(|it| it.contains("cellXfs")).unwrap_or_else(|| LEAST.into());
        let sheet = root(&source)?;
        let code = |format: Element| format.number("numFmtId").zip(format.get("formatCode"));
        let codes = sheet.list("numFmts").into_iter().filter_map(code).collect();
        let (fonts, styles) = (List::of(sheet.list("fonts")), List::of(sheet.list("cellXfs")));
        Ok(Self { part, source, codes, new_codes: Vec::new(), dates: HashMap::new(), fonts, styles })
    }

    pub(super) fn format(&self, style: usize) -> u32 {
        self.styles.get(style).and_then(|it| it.number("numFmtId")).unwrap_or(0)
    }

    pub(super) fn code(&self, format: u32) -> &str {
        self.codes.get(&format).map(String::as_str).or(built_in(format)).unwrap_or(GENERAL)
    }

    pub(super) fn is_general(&self, format: u32) -> bool {
        format == 0 || self.codes.get(&format).is_some_and(|code| code.eq_ignore_ascii_case(GENERAL))
    }

    /// Dates or times.
    pub(super) fn shows_dates(&mut self, format: u32) -> bool {
        let shows = self.dates.get(&format).copied();
        let shows = shows
            .unwrap_or_else(|| NumberFormat::parse(self.code(format)).is_ok_and(|it| it.is_date_format()));
        self.dates.insert(format, shows);
        shows
    }

    pub(super) fn is_locked(&self, style: usize) -> bool {
        self.styles.get(style).and_then(|it| it.child("protection")?.switch("locked")).unwrap_or(true)
    }

    pub(super) fn is_bold(&self, style: usize) -> bool {
        let font = self.styles.get(style).and_then(|it| self.fonts.get(it.number("fontId")?));
        font.is_some_and(|font| font.child("b").is_some())
    }

    pub(super) fn format_for(&mut self, code: &str) -> u32 {
        let own = self.codes.iter().find(|(_, it)| *it == code).map(|(format, _)| *format);
        let known = || (0..FIRST_OWN_FORMAT).find(|it| self.code(*it) == code);
        own.or_else(known).unwrap_or_else(|| {
            let next =
                self.codes.keys().next_back().map_or(0, |last| last.saturating_add(1)).max(FIRST_OWN_FORMAT);
            self.codes.insert(next, code.into());
            self.new_codes.push(next);
            next
        })
    }

    fn changed(&mut self, style: usize, changes: &[(&str, Option<&str>)]) -> Result<usize, Problem> {
        let old = self.styles.get(style).ok_or_else(|| damaged("a cell's style is missing"))?;
        let new = old.rebuilt(changes, old.inner());
        Ok(self.styles.place_of(new))
    }

    /// The style that differs from this one only in its number format.
    pub(super) fn with_format(&mut self, style: usize, format: u32) -> Result<usize, Problem> {
        if self.format(style) == format {
            return Ok(style);
        }
        self.changed(style, &[("numFmtId", Some(&format.to_string())), ("applyNumberFormat", Some("1"))])
    }

    /// The workbook's plain style, in bold.
    pub(super) fn bold(&mut self) -> Result<usize, Problem> {
        let Some(plain) = self.fonts.get(0).filter(|it| it.child("b").is_none()) else { return Ok(0) };
        let bold = plain.rebuilt(&[], &format!("<{}b/>{}", plain.prefix(), plain.inner()));
        let font = self.fonts.place_of(bold).to_string();
        self.changed(0, &[("fontId", Some(&font)), ("applyFont", Some("1"))])
    }

    pub(super) fn save(self, book: &mut Book) -> Result<(), Problem> {
        if self.styles.items.len() == self.styles.saved {
            return Ok(());
        }
        let (sheet, mut splices) = (root(&self.source)?, Vec::new());
        let prefix = sheet.prefix();
        let longer = |list: Element, count: usize, more: &str| {
            list.replace(
                list.rebuilt(&[("count", Some(&count.to_string()))], &format!("{}{more}", list.inner())),
            )
        };
        let code = |it: &u32| {
            format!(r#"<{prefix}numFmt numFmtId="{it}" formatCode="{}"/>"#, escape(self.code(*it)))
        };
        let (codes, count): (String, _) = (self.new_codes.iter().map(code).collect(), self.codes.len());
        splices.extend(match sheet.child("numFmts") {
            _ if codes.is_empty() => None,
            Some(list) => Some(longer(list, count, &codes)),
            None => sheet.children().next().map(|first| {
                first.put_before(format!(r#"<{prefix}numFmts count="{count}">{codes}</{prefix}numFmts>"#))
            }),
        });
        for (name, list) in [("fonts", &self.fonts), ("cellXfs", &self.styles)] {
            let more = list.items[list.saved..].concat();
            splices.extend(
                sheet.child(name).filter(|_| !more.is_empty()).map(|it| longer(it, list.items.len(), &more)),
            );
        }
        match &self.part {
            Some(part) => book.package.splice(part, &self.source, splices),
            None => {
                let text = super::xml::spliced(&self.source, splices);
                book.package.add(&book.main, "styles", "styles", text)?;
            }
        }
        Ok(())
    }
}
