//! What a value plainly spells, and whether it is a yes.

use super::date::{self, Moment};
use super::number::{self, Written};
use super::{Cause, Content, Kind, Misfit, Value};
use rust_decimal::Decimal;

const DASHES: [&str; 3] = ["-", "–", "—"];
const GAPS: [&str; 8] = ["", "?", "n/a", "#n/a", "na", "null", "none", "tbd"];
/// With the words that spreadsheets in other languages save for them.
const YES: [&str; 8] = ["true", "yes", "wahr", "ja", "vrai", "oui", "verdadero", "waar"];
const NO: [&str; 8] = ["false", "no", "falsch", "nein", "faux", "non", "falso", "onwaar"];
/// Nothing longer spells a number or a date.
const LONGEST_SPELLING: usize = 64;

/// What people put where a number or a date is missing.
pub fn is_gap(text: &str) -> bool {
    GAPS.iter().chain(&DASHES).any(|gap| gap.eq_ignore_ascii_case(text.trim()))
}

/// Numbers and dates have two readings, which differ for `1,500` and `01/02/2026`.
#[derive(Clone, Copy)]
pub(super) enum Meaning<'a> {
    Blank,
    YesNo(bool),
    Number([Decimal; 2], Option<&'static str>),
    Date([Moment; 2]),
    Text,
    List(&'a [Value]),
    Record(&'a [(String, Value)]),
}

fn both<T: Copy>(one: Option<T>, other: Option<T>) -> Option<[T; 2]> {
    Some([one.or(other)?, other.or(one)?])
}

/// A program's `1.500` has three decimals. A person may have typed it for fifteen hundred.
fn spelled(text: &str, is_typed: bool) -> Option<Meaning<'static>> {
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if text.is_empty() {
        return Some(Meaning::Blank);
    } else if text.len() > LONGEST_SPELLING {
        return None;
    } else if !text.contains(|c: char| c.is_ascii_digit()) {
        return (is_among(&YES) || is_among(&NO)).then(|| Meaning::YesNo(is_among(&YES)));
    }
    let plain = number::plain(text).map(|plain| Meaning::Number([plain; 2], None));
    let written = || {
        let written = Written::parse(text)?;
        Some(Meaning::Number(both(written.read('.'), written.read(','))?, written.currency))
    };
    let date = || date::moments(text).and_then(|[one, other]| both(one, other)).map(Meaning::Date);
    if is_typed { written().or(plain) } else { plain.or_else(written) }.or_else(date)
}

impl Value {
    /// A value that is not known yet means a sample of its kind.
    pub(super) fn meaning(&self) -> Meaning<'_> {
        match &self.content {
            Content::Blank | Content::Unknown(Some(Kind::Blank)) => Meaning::Blank,
            Content::YesNo(yes) => Meaning::YesNo(*yes),
            Content::Number(exact) => Meaning::Number([number::settled(*exact); 2], None),
            Content::Text(text) => spelled(text.trim(), self.marks.origin.is_none()).unwrap_or(Meaning::Text),
            Content::List(items) => Meaning::List(items),
            Content::Record(fields) => Meaning::Record(fields),
            Content::Unknown(Some(Kind::YesNo)) => Meaning::YesNo(true),
            Content::Unknown(Some(Kind::Number)) => Meaning::Number([Decimal::ONE; 2], None),
            Content::Unknown(Some(Kind::Date)) => Meaning::Date([Moment::default(); 2]),
            Content::Unknown(Some(Kind::List)) => Meaning::List(&[]),
            Content::Unknown(Some(Kind::Record)) => Meaning::Record(&[]),
            Content::Unknown(Some(Kind::Text) | None) => Meaning::Text,
        }
    }

    /// Beside a real number, the digits of `03` or `+5` are a number too. Elsewhere they are a code.
    pub(super) fn meaning_beside(&self, other: &Self) -> Meaning<'_> {
        if let (Some(yes), Content::YesNo(_)) = (self.ticked(), &other.content) {
            return Meaning::YesNo(yes);
        }
        let is_beside_number = other.text().is_none() && other.kind() == Kind::Number;
        match (self.meaning(), self.text().filter(|_| is_beside_number).and_then(number::digits)) {
            (Meaning::Text, Some(digits)) => Meaning::Number([digits; 2], None),
            (meaning, _) => meaning,
        }
    }

    pub fn kind(&self) -> Kind {
        match self.meaning() {
            Meaning::Blank => Kind::Blank,
            Meaning::YesNo(_) => Kind::YesNo,
            Meaning::Number(..) => Kind::Number,
            Meaning::Date(_) => Kind::Date,
            Meaning::Text => Kind::Text,
            Meaning::List(_) => Kind::List,
            Meaning::Record(_) => Kind::Record,
        }
    }

    /// Not known yet, and text might spell anything.
    pub(crate) fn could_be_anything(&self) -> bool {
        matches!(self.content, Content::Unknown(None | Some(Kind::Text)))
    }

    /// Blank, or a word such as “n/a”.
    pub fn is_gap(&self) -> bool {
        matches!(self.content, Content::Blank) || self.text().is_some_and(is_gap)
    }

    /// Blank, or the dash that accounts write for nothing.
    pub(super) fn is_nothing(&self) -> bool {
        self.kind() == Kind::Blank || self.text().is_some_and(|text| DASHES.contains(&text.trim()))
    }

    /// As a key, it names nothing. `NA` may be Namibia.
    pub fn is_missing(&self) -> bool {
        self.is_gap() && self.text() != Some("NA")
    }

    pub(super) fn is_unclear(&self) -> bool {
        match self.meaning() {
            Meaning::Number([one, other], _) => one != other,
            Meaning::Date([one, other]) => one != other,
            _ => false,
        }
    }

    pub(super) fn unclear(&self) -> Misfit {
        let readings = match self.meaning() {
            _ if self.marks.is_secret => "two things".into(),
            Meaning::Number([one, other], _) => format!("{} or {}", one.normalize(), other.normalize()),
            Meaning::Date([one, other]) => format!("{one} or {other}"),
            _ => "two things".into(),
        };
        Misfit::new(Cause::Values, format!("{} could mean {readings}", self.named()))
    }

    /// The number to compute with.
    pub fn number(&self) -> Result<Decimal, Misfit> {
        match (&self.content, self.meaning()) {
            (Content::Number(exact), _) => Ok(*exact),
            (_, Meaning::Number([one, other], None)) if one == other => Ok(one),
            (_, Meaning::Number(_, None)) => Err(self.unclear()),
            (_, Meaning::Number(..)) => {
                Err(Misfit::new(Cause::Values, format!("{} has a currency in it", self.named())))
            }
            _ => self.text().and_then(number::digits).ok_or_else(|| self.is_not("a number")),
        }
    }

    /// The answer of a condition.
    pub fn is_yes(&self) -> Result<bool, Misfit> {
        match self.meaning() {
            Meaning::YesNo(yes) => Ok(yes),
            Meaning::Text => self.ticked().ok_or_else(|| {
                let Misfit { cause, message } = self.is_not("a yes or no");
                Misfit::new(cause, message + ". To ask whether there is any text, write != \"\" after it")
            }),
            _ => Err(self.is_not("a yes or no")),
        }
    }

    /// A single letter is a yes or no only where one is wanted.
    fn ticked(&self) -> Option<bool> {
        match self.text()?.trim() {
            "Y" | "y" | "J" | "j" => Some(true),
            "N" | "n" => Some(false),
            _ => None,
        }
    }

    /// The answer of an `if` inside a text, where a list, a number or a blank can only mean “is there any?”.
    pub(crate) fn is_yes_or_any(&self) -> Result<bool, Misfit> {
        match self.meaning() {
            Meaning::Text if self.is_gap() => Ok(false),
            Meaning::Text | Meaning::YesNo(_) => self.is_yes(),
            _ => Ok(self.is_there()),
        }
    }

    /// Whether there is something to show. `NO` is Norway.
    pub(crate) fn is_there(&self) -> bool {
        match self.meaning() {
            _ if self.is_unknown() => true,
            Meaning::Blank => false,
            Meaning::YesNo(yes) => yes || self.text() == Some("NO"),
            Meaning::Number([number, _], _) => !number.is_zero(),
            Meaning::List(items) => !items.is_empty(),
            Meaning::Record(fields) => !fields.is_empty(),
            Meaning::Date(_) | Meaning::Text => true,
        }
    }
}
