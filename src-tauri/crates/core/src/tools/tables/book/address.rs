//! Cells and ranges by their names, such as `B3` and `$A$2:$C$9`. Lines count from 1 and columns from 0.

use std::fmt;

pub(super) const LAST_LINE: u32 = 1_048_576;
pub(super) const LAST_COLUMN: u32 = 16_383;

/// A line and a column.
pub(super) type Spot = (u32, u32);

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Index {
    pub(super) at: u32,
    /// It has a `$`, and so stays when the formula is copied.
    pub(super) is_fixed: bool,
}

/// A whole column has no line, and a whole line no column.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Corner {
    pub(super) column: Option<Index>,
    pub(super) line: Option<Index>,
}

/// As it is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Address {
    pub(super) from: Corner,
    pub(super) to: Option<Corner>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Area {
    pub(super) top: u32,
    pub(super) bottom: u32,
    pub(super) left: u32,
    pub(super) right: u32,
}

fn letters(column: u32) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.into() } else { format!("{}{last}", letters(column / 26 - 1)) }
}

pub(super) fn name_of((line, column): Spot) -> String {
    format!("{}{line}", letters(column))
}

impl Corner {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (column, line) =
            text.split_at(text.rfind(|c: char| c.is_ascii_alphabetic()).map_or(0, |at| at + 1));
        let index = |written: &str, read: fn(&str) -> Option<u32>| {
            if written.is_empty() {
                return Some(None);
            }
            let at = read(written.strip_prefix('$').unwrap_or(written))?;
            Some(Some(Index { at, is_fixed: written.starts_with('$') }))
        };
        let column = index(column, |letters| {
            let add = |sum: u32, letter: u8| {
                letter
                    .is_ascii_alphabetic()
                    .then(|| sum * 26 + u32::from(letter.to_ascii_uppercase() - b'A') + 1)
            };
            let number = Some(letters).filter(|it| it.len() <= 3)?.bytes().try_fold(0, add)?;
            number.checked_sub(1).filter(|at| *at <= LAST_COLUMN)
        })?;
        let line = index(line, |digits| digits.parse().ok().filter(|at| (1..=LAST_LINE).contains(at)))?;
        (!text.is_empty()).then_some(Self { column, line })
    }

    pub(super) fn spot(self) -> Option<Spot> {
        Some((self.line?.at, self.column?.at))
    }
}

impl Address {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let Some((from, to)) = text.split_once(':') else {
            return Corner::parse(text).filter(|it| it.spot().is_some()).map(|from| Self { from, to: None });
        };
        let (from, to) = (Corner::parse(from)?, Corner::parse(to)?);
        let shape = |corner: Corner| (corner.column.is_some(), corner.line.is_some());
        (shape(from) == shape(to)).then_some(Self { from, to: Some(to) })
    }

    pub(super) fn area(self) -> Area {
        let to = self.to.unwrap_or(self.from);
        let span = |one: Option<Index>, other: Option<Index>, whole| {
            one.zip(other).map_or(whole, |(one, other)| (one.at.min(other.at), one.at.max(other.at)))
        };
        let (top, bottom) = span(self.from.line, to.line, (1, LAST_LINE));
        let (left, right) = span(self.from.column, to.column, (0, LAST_COLUMN));
        Area { top, bottom, left, right }
    }

    pub(super) fn is_fixed(self) -> bool {
        let corners = [self.from, self.to.unwrap_or(self.from)];
        corners.iter().flat_map(|corner| [corner.column, corner.line]).flatten().all(|index| index.is_fixed)
    }

    pub(super) fn with_corners(self, change: impl Fn(Corner) -> Corner) -> Self {
        Self { from: change(self.from), to: self.to.map(change) }
    }

    /// What it becomes when its formula is copied from one cell to another.
    pub(super) fn copied(self, from: Spot, to: Spot) -> Self {
        let moved = |index: Index, from: u32, to: u32, least: u32, most: u32| match index.is_fixed {
            true => index,
            false => {
                Index { at: index.at.saturating_add(to).saturating_sub(from).clamp(least, most), ..index }
            }
        };
        self.with_corners(|corner| Corner {
            line: corner.line.map(|line| moved(line, from.0, to.0, 1, LAST_LINE)),
            column: corner.column.map(|column| moved(column, from.1, to.1, 0, LAST_COLUMN)),
        })
    }
}

impl fmt::Display for Corner {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let sign = |index: Index| if index.is_fixed { "$" } else { "" };
        self.column.map_or(Ok(()), |column| write!(out, "{}{}", sign(column), letters(column.at)))?;
        self.line.map_or(Ok(()), |line| write!(out, "{}{}", sign(line), line.at))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.from)?;
        self.to.map_or(Ok(()), |to| write!(out, ":{to}"))
    }
}

impl Area {
    pub(super) const ALL: Self = Self { top: 1, bottom: LAST_LINE, left: 0, right: LAST_COLUMN };

    pub(super) fn parse(text: &str) -> Option<Self> {
        Address::parse(text).map(Address::area)
    }

    pub(super) fn of((line, column): Spot) -> Self {
        Self { top: line, bottom: line, left: column, right: column }
    }

    pub(super) fn meets(self, other: Self) -> bool {
        self.top <= other.bottom
            && other.top <= self.bottom
            && self.left <= other.right
            && other.left <= self.right
    }

    pub(super) fn has(self, spot: Spot) -> bool {
        self.meets(Self::of(spot))
    }

    /// The least that holds both.
    pub(super) fn and(self, other: Self) -> Self {
        Self {
            top: self.top.min(other.top),
            bottom: self.bottom.max(other.bottom),
            left: self.left.min(other.left),
            right: self.right.max(other.right),
        }
    }
}

impl fmt::Display for Area {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", name_of((self.top, self.left)), name_of((self.bottom, self.right)))
    }
}
