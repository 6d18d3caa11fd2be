//! The number that Word shows before a paragraph, which the file does not hold.

use super::package::{Element, Package};
use super::styles::indent_of;
use std::collections::{HashMap, HashSet};

const LEVELS: usize = 9;
const LONGEST_PATTERN: usize = 60;
const MOST_LISTS: usize = 40_000;

pub(super) enum Mark {
    Bullet,
    Box {
        is_ticked: bool,
    },
    Number {
        count: u32,
        /// As Word has it, such as "2.1" or "b)".
        shown: String,
    },
}

pub(super) struct Numbered {
    pub mark: Mark,
    /// The same for all levels of one list.
    pub list: u32,
    pub level: usize,
    pub indent: Option<i64>,
}

#[derive(Clone, Copy)]
struct Level<'a> {
    start: u32,
    format: &'a str,
    /// Such as "%1.%2".
    pattern: &'a str,
    /// The style whose paragraphs have this level.
    style: Option<&'a str>,
    indent: Option<i64>,
}

impl<'a> Level<'a> {
    fn of(level: &'a Element) -> Self {
        let pattern = level.value("lvlText").unwrap_or_default();
        Self {
            start: level.number("start").unwrap_or(1),
            format: level.value("numFmt").unwrap_or("decimal"),
            pattern: &pattern[..pattern.floor_char_boundary(LONGEST_PATTERN)],
            style: level.value("pStyle"),
            indent: indent_of(level),
        }
    }
}

/// A definition of levels, as one list uses it.
struct List<'a> {
    definition: u32,
    levels: [Option<Level<'a>>; LEVELS],
    restarts: [Option<u32>; LEVELS],
}

pub(super) struct Numbering<'a> {
    lists: HashMap<u32, List<'a>>,
    /// Lists that share a definition count on from each other.
    counts: HashMap<u32, [Option<u32>; LEVELS]>,
    begun: HashSet<(u32, usize)>,
}

fn by_level<'a>(parent: &'a Element, name: &'a str) -> [Option<&'a Element>; LEVELS] {
    let mut levels = [None; LEVELS];
    for element in parent.all(name) {
        if let Some(level) = id(element, "ilvl").and_then(|level| levels.get_mut(level as usize)) {
            *level = Some(element);
        }
    }
    levels
}

fn id(element: &Element, name: &str) -> Option<u32> {
    element.attribute(name)?.parse().ok()
}

impl<'a> Numbering<'a> {
    pub fn of(package: &'a Package) -> Self {
        let all = || package.numbering.all("abstractNum").take(MOST_LISTS);
        let own = |it: &'a Element| {
            Some((id(it, "abstractNumId")?, by_level(it, "lvl").map(|it| it.map(Level::of))))
        };
        let of_styles: HashMap<_, _> =
            all().filter_map(|it| Some((it.value("styleLink")?, own(it)?))).collect();
        let definition = |it: &'a Element| {
            let linked = it.value("numStyleLink").and_then(|style| of_styles.get(style).copied());
            Some((id(it, "abstractNumId")?, linked.or_else(|| own(it))?))
        };
        let definitions: HashMap<_, _> = all().filter_map(definition).collect();
        let list = |list: &'a Element| {
            let (definition, defined) = *definitions.get(&list.number("abstractNumId")?)?;
            let changed = by_level(list, "lvlOverride");
            let levels = std::array::from_fn(|at| {
                changed[at].and_then(|it| it.at("lvl")).map(Level::of).or(defined[at])
            });
            let restarts = changed.map(|it| it?.number("startOverride"));
            Some((id(list, "numId")?, List { definition, levels, restarts }))
        };
        let lists = package.numbering.all("num").take(MOST_LISTS).filter_map(list).collect();
        Self { lists, counts: HashMap::new(), begun: HashSet::new() }
    }

    /// Counts a paragraph of the list. Without a `level`, it has the one that is tied to its style.
    pub fn next(&mut self, list: u32, level: Option<u32>, style: Option<&str>) -> Option<Numbered> {
        let List { definition, levels, restarts } = self.lists.get(&list)?;
        let tied = || levels.iter().position(|it| style.is_some() && it.and_then(|it| it.style) == style);
        let level = level.map(|it| it as usize).or_else(tied).unwrap_or(0).min(LEVELS - 1);
        let start = |at: usize| restarts[at].or(levels[at].map(|it| it.start)).unwrap_or(1);
        let (own, counts) = (levels[level]?, self.counts.entry(*definition).or_default());
        let is_restarted = self.begun.insert((list, level)) && restarts[level].is_some();
        let count = counts[level].filter(|_| !is_restarted).map_or(start(level), |it| it.saturating_add(1));
        counts[level] = Some(count);
        counts[level + 1..].fill(None);
        let mark = match (own.format, own.pattern.chars().next().and_then(tick)) {
            ("none", _) => return None,
            ("bullet", Some(is_ticked)) => Mark::Box { is_ticked },
            ("bullet", None) => Mark::Bullet,
            _ => {
                let shown = (0..=level).fold(own.pattern.to_owned(), |shown, at| {
                    let number =
                        spelt(counts[at].unwrap_or(start(at)), levels[at].map_or("", |it| it.format));
                    shown.replace(&format!("%{}", at + 1), &number)
                });
                Mark::Number { count, shown }
            }
        };
        Some(Numbered { mark, list: *definition, level, indent: own.indent })
    }
}

/// Whether a box is ticked, if the sign is one. The fonts of symbols have theirs in a private range.
pub(super) fn tick(sign: char) -> Option<bool> {
    match sign {
        '☐' | '□' | '❑' | '\u{f06f}' | '\u{f071}' | '\u{f0a8}' => Some(false),
        '☑' | '☒' | '\u{f0fd}' | '\u{f0fe}' => Some(true),
        _ => None,
    }
}

fn spelt(count: u32, format: &str) -> String {
    const ONES: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    let text = match (format, count) {
        ("lowerLetter" | "upperLetter", 1..=26) => char::from(b'a' + count as u8 - 1).into(),
        ("lowerRoman" | "upperRoman", 1..=39) => "x".repeat(count as usize / 10) + ONES[count as usize % 10],
        _ => count.to_string(),
    };
    if format.starts_with("upper") { text.to_uppercase() } else { text }
}
