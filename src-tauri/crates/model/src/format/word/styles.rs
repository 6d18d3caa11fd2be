//! How a paragraph or a run of text is formatted, by itself or through its style.

use super::package::{Element, Package};
use std::collections::HashMap;

/// Styles can be based on each other in a circle.
const MOST_INHERITED: usize = 20;

/// What is absent is inherited.
#[derive(Clone, Copy, Default)]
pub(super) struct Format {
    pub is_hidden: Option<bool>,
    pub is_bold: Option<bool>,
    pub is_struck: Option<bool>,
    pub is_white: Option<bool>,
    pub is_tiny: Option<bool>,
    /// A colour behind the text.
    pub has_ground: bool,
    /// 0 for the document's title, and none for ordinary text.
    pub heading: Option<Option<u32>>,
    pub list: Option<u32>,
    pub level: Option<u32>,
    pub indent: Option<i64>,
    /// A line of the table of contents.
    pub is_contents: bool,
}

impl Format {
    /// `holder` is a paragraph, a run or a style.
    pub fn of(holder: &Element) -> Self {
        const SMALLEST_READABLE: f32 = 8.0;
        let name = holder.value("name").unwrap_or_default().to_lowercase();
        let outline = holder.number("pPr/outlineLvl").map(|level| (level < 9).then(|| level + 1));
        let by_name = name.strip_prefix("heading ").and_then(|level| level.parse().ok()).filter(|it| *it > 0);
        let is_coloured = |path: &str| {
            holder
                .at(path)
                .and_then(|it| it.attribute("fill"))
                .is_some_and(|it| it != "auto" && !is_white(it))
        };
        Self {
            is_hidden: holder.switch("rPr/vanish"),
            is_bold: holder.switch("rPr/b"),
            is_struck: holder.switch("rPr/strike").max(holder.switch("rPr/dstrike")),
            is_white: holder.value("rPr/color").map(is_white),
            is_tiny: holder
                .value("rPr/sz")
                .and_then(|it| it.parse().ok())
                .map(|it: f32| it < SMALLEST_READABLE),
            has_ground: is_coloured("pPr/shd") || is_coloured("rPr/shd"),
            heading: if name == "title" { Some(Some(0)) } else { outline.or(by_name.map(Some)) },
            list: holder.number("pPr/numPr/numId"),
            level: holder.number("pPr/numPr/ilvl"),
            indent: indent_of(holder),
            is_contents: name.starts_with("toc "),
        }
    }

    pub fn or(self, inherited: Self) -> Self {
        Self {
            is_hidden: self.is_hidden.or(inherited.is_hidden),
            is_bold: self.is_bold.or(inherited.is_bold),
            is_struck: self.is_struck.or(inherited.is_struck),
            is_white: self.is_white.or(inherited.is_white),
            is_tiny: self.is_tiny.or(inherited.is_tiny),
            has_ground: self.has_ground || inherited.has_ground,
            heading: self.heading.or(inherited.heading),
            list: self.list.or(inherited.list),
            level: self.level.or(inherited.level),
            indent: self.indent.or(inherited.indent),
            is_contents: self.is_contents || inherited.is_contents,
        }
    }
}

fn is_white(colour: &str) -> bool {
    colour.eq_ignore_ascii_case("FFFFFF")
}

/// In twentieths of a point.
pub(super) fn indent_of(holder: &Element) -> Option<i64> {
    let indent = holder.at("pPr/ind")?;
    Some(indent.attribute("left").or(indent.attribute("start"))?.parse::<i32>().ok()?.into())
}

/// Each with what it inherits.
pub(super) struct Styles<'a>(HashMap<&'a str, Format>);

impl<'a> Styles<'a> {
    pub fn of(package: &'a Package) -> Self {
        let styles: Vec<&Element> = package.styles.all("style").collect();
        let places: HashMap<&str, usize> =
            styles.iter().enumerate().filter_map(|(at, it)| Some((it.attribute("styleId")?, at))).collect();
        let parent = |style: &Element| places.get(style.value("basedOn")?).copied();
        let own: Vec<_> = styles.iter().map(|style| (Format::of(style), parent(style))).collect();
        let whole = |first: usize| {
            let chain = std::iter::successors(own[first].1, |at| own[*at].1).take(MOST_INHERITED);
            let inherited = chain.fold(Format::default(), |format, at| format.or(own[at].0));
            // A subtitle is often based on the title.
            own[first].0.or(Format { heading: inherited.heading.filter(|it| *it != Some(0)), ..inherited })
        };
        Self(places.iter().map(|(id, at)| (*id, whole(*at))).collect())
    }

    pub fn get(&self, id: Option<&str>) -> Format {
        id.and_then(|id| self.0.get(id).copied()).unwrap_or_default()
    }
}
