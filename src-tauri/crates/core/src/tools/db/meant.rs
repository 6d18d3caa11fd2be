//! SQLite orders any text above any number, and dates by their letters. So where a statement compares a value or
//! computes with it, SQLite is given what the value means.

use super::declared::Declared;
use super::lists::Bound;
use super::operands::{Blank, Need, Other};
use countersign_model::value::{self, Kind, date, number};
use rusqlite::Connection;
use rusqlite::types::Value as Stored;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};

/// A spreadsheet's number has no more. A longer row of digits in a text column is a code.
const MOST_DIGITS: usize = 15;

/// A statement as SQLite gets it.
pub(super) struct Meant {
    pub(super) text: String,
    /// By their places, the values that are not bound as they were given.
    pub(super) values: HashMap<usize, Value>,
}

/// What a value is compared with.
enum Holds {
    Numbers,
    /// With one of them, since its spelling matters.
    Dates(Option<String>),
    /// The column that keeps them so.
    NumbersAsText(String),
    Texts,
    Unknown,
}

enum Reading {
    AsGiven,
    Plain(Value),
    /// SQLite has to be told to read the other side as a number too.
    NumberBesideText(Value),
}

pub(super) fn of(database: &Connection, bound: &Bound, declared: &Declared) -> Result<Meant, String> {
    let (statement, reader) = (bound.statement, Reader { database, declared });
    let (mut respelt, mut values, mut columns) = (bound.respelt.clone(), HashMap::new(), BTreeMap::new());
    let mut uses = HashMap::<usize, usize>::new();
    statement.places().for_each(|place| *uses.entry(place).or_default() += 1);
    for (&at, need) in &statement.operands.needs {
        let Some(place) = statement.pieces[at].place().filter(|_| !respelt.contains_key(&at)) else {
            continue;
        };
        let reading = reader
            .read(&bound.values[place], need, statement.operands.blank(at))
            .map_err(|why| format!("The value for ${} cannot be used: {why}.", place + 1))?;
        // Another use of the same value may need it as it was given.
        let own = if uses.get(&place) == Some(&1) { place } else { bound.values.len() + values.len() };
        let (value, spelling) = match reading {
            Reading::AsGiven => continue,
            Reading::Plain(value) => (value, format!("?{}", own + 1)),
            Reading::NumberBesideText(value) => {
                columns.extend(others(need).iter().filter_map(|other| match other {
                    Other::Column(_, Some(pieces)) => Some((*pieces.start(), *pieces.end())),
                    _ => None,
                }));
                (value, format!(" CAST(?{} AS NUMERIC)", own + 1))
            }
        };
        values.insert(own, value);
        respelt.insert(at, spelling);
    }
    // A blank cell is text too, and would exceed every number.
    for (first, last) in columns {
        let spelling = |at: usize| statement.pieces[at].text.clone();
        respelt.entry(first).or_insert_with(|| spelling(first)).insert_str(0, " nullif(trim(");
        respelt.entry(last).or_insert_with(|| spelling(last)).push_str("), '')");
    }
    Ok(Meant { text: statement.spelt(&respelt), values })
}

fn others(need: &Need) -> &[Other] {
    match need {
        Need::Order(others) => others,
        _ => &[],
    }
}

fn kind_of(text: &str) -> Kind {
    value::Value::from(text).kind()
}

fn as_number(given: &Value) -> Result<Value, String> {
    let Value::String(text) = given else { return Ok(given.clone()) };
    let plain = number::plain(text).filter(|_| number::doubt(text).is_none());
    let exact = plain.map_or_else(|| value::Value::from(given).number(), Ok);
    exact.map(number::to_json).map_err(|misfit| misfit.message)
}

fn is_iso(date: &str) -> bool {
    date.get(..10).is_some_and(|day| day.contains('-') && day.parse::<jiff::civil::Date>().is_ok())
}

/// `like` is a date of the column, which may have a `T` or a space before its time.
fn as_date(text: &str, like: Option<&str>) -> Result<Value, String> {
    let mut iso = match date::read(text).map(|it| (it.day_first, it.month_first)) {
        _ if is_iso(text) => text.to_owned(),
        Some((Some(one), Some(other))) if one != other => {
            return Err(format!("“{text}” could mean {one} or {other}"));
        }
        Some((Some(only), _) | (_, Some(only))) => only,
        _ => return Err(format!("SQLite takes a date only as 2026-11-30, and not as “{text}”")),
    };
    if let Some(mark) = like.and_then(|date| date.get(10..11)).filter(|_| iso.get(10..11).is_some()) {
        iso.replace_range(10..11, mark);
    }
    Ok(iso.into())
}

struct Reader<'a> {
    database: &'a Connection,
    declared: &'a Declared<'a>,
}

impl Reader<'_> {
    fn read(&self, given: &Value, need: &Need, blank: Blank) -> Result<Reading, String> {
        let value = value::Value::from(given);
        let text = given.as_str().map(str::trim);
        match (need, text) {
            _ if given.is_boolean() || given.is_array() || given.is_object() => Ok(Reading::AsGiven),
            (Need::Equality(other), Some(_))
                if value.kind() == Kind::Number && matches!(self.holds(other), Holds::Numbers) =>
            {
                as_number(given).map(Reading::Plain)
            }
            (Need::Equality(_), _) => Ok(Reading::AsGiven),
            _ if value.is_gap() => match blank {
                Blank::Stops => Err("it is blank, and the SQL computes with it".into()),
                Blank::Null => Ok(Reading::Plain(Value::Null)),
                Blank::AsGiven => Ok(Reading::AsGiven),
            },
            (Need::Number, Some(_)) => as_number(given).map(Reading::Plain),
            (Need::Date, Some(text)) if value.kind() == Kind::Date => as_date(text, None).map(Reading::Plain),
            (Need::Number | Need::Date, _) => Ok(Reading::AsGiven),
            (Need::Order(others), _) => {
                let holds =
                    others.iter().map(|other| self.holds(other)).find(|it| !matches!(it, Holds::Unknown));
                self.ordered(given, holds.unwrap_or(Holds::Unknown))
            }
        }
    }

    fn ordered(&self, given: &Value, holds: Holds) -> Result<Reading, String> {
        let value = value::Value::from(given);
        let text = given.as_str().map_or_else(|| given.to_string(), |text| text.trim().to_owned());
        let digits = text.bytes().filter(u8::is_ascii_digit).count();
        let is_number = given.is_number() || value.kind() == Kind::Number && digits <= MOST_DIGITS;
        match (holds, value.kind()) {
            (Holds::Numbers, _) if given.is_number() => Ok(Reading::AsGiven),
            (Holds::Numbers, _) => as_number(given).map(Reading::Plain),
            (Holds::Dates(Some(cell)), _) if !is_iso(&cell) => Err(format!(
                "it is compared with dates such as “{cell}”, and SQLite can order only those written as 2026-11-30"
            )),
            (Holds::Dates(like), Kind::Date) => as_date(&text, like.as_deref()).map(Reading::Plain),
            // A year or a month begins the dates that lie in it.
            (Holds::Dates(_), _) if ["-01-01", "-01"].iter().any(|rest| is_iso(&format!("{text}{rest}"))) => {
                Ok(Reading::Plain(text.into()))
            }
            (Holds::Dates(_), kind) => Err(format!("{} is {kind}, not a date", value.named())),
            (Holds::NumbersAsText(column), _) if is_number => match self.first_stray(&column) {
                None => as_number(given).map(Reading::NumberBesideText),
                Some(code)
                    if kind_of(&code) == Kind::Text && code.contains(|it: char| it.is_ascii_digit()) =>
                {
                    Ok(Reading::AsGiven)
                }
                Some(cell) => {
                    Err(format!("{column} holds “{cell}”, which SQLite cannot compare with a number"))
                }
            },
            (Holds::NumbersAsText(_), kind) if digits == 0 || kind == Kind::Date => {
                Err(format!("{} is {kind}, not a number", value.named()))
            }
            (Holds::Unknown, Kind::Date) => as_date(&text, None).map(Reading::Plain),
            (Holds::Unknown, _) if is_number => as_number(given).map(Reading::NumberBesideText),
            _ => Ok(Reading::AsGiven),
        }
    }

    /// A column's declared type says little in SQLite, so its first cells tell.
    fn holds(&self, other: &Other) -> Holds {
        let column = match other {
            Other::Number => return Holds::Numbers,
            Other::Date => return Holds::Dates(None),
            Other::Unknown => return Holds::Unknown,
            Other::Column(name, _) => self.declared.behind(name),
        };
        let cells = self.cells(&column, |_| "1".into());
        let texts = || {
            cells.iter().filter_map(|cell| match cell {
                Stored::Text(text) => Some(text.trim()),
                _ => None,
            })
        };
        let dates = || texts().filter(|text| kind_of(text) == Kind::Date);
        if cells.is_empty() {
            Holds::Unknown
        } else if cells.iter().any(|cell| matches!(cell, Stored::Integer(_) | Stored::Real(_))) {
            Holds::Numbers
        } else if dates().count() * 2 >= cells.len() {
            Holds::Dates(dates().min_by_key(|date| is_iso(date)).map(String::from))
        } else if texts().any(|text| kind_of(text) == Kind::Number) {
            Holds::NumbersAsText(column)
        } else {
            Holds::Texts
        }
    }

    /// A cell that SQLite does not read as a number.
    fn first_stray(&self, column: &str) -> Option<String> {
        let strays = self.cells(column, |name| format!("trim({name}) <> CAST({name} AS NUMERIC)"));
        strays.into_iter().find_map(|cell| match cell {
            Stored::Text(text) => Some(text),
            _ => None,
        })
    }

    /// The first that are not blank and meet the condition. A table that cannot be read fails the statement itself.
    fn cells(&self, column: &str, condition: impl Fn(&str) -> String) -> Vec<Stored> {
        let quoted = |name: &str| format!("\"{}\"", name.replace('"', "\"\""));
        let name = quoted(column);
        let of_table = |table: &str| -> rusqlite::Result<Vec<Stored>> {
            let (table, condition) = (quoted(table), condition(&name));
            let sql = format!("SELECT {name} FROM {table} WHERE trim({name}) <> '' AND {condition} LIMIT 50");
            let mut query = self.database.prepare(&sql)?;
            let cells = query.query_map([], |row| row.get(0))?;
            cells.collect()
        };
        self.declared
            .tables_with(column)
            .into_iter()
            .flat_map(|table| of_table(table).unwrap_or_default())
            .collect()
    }
}
