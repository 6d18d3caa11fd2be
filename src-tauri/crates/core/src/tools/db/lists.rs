//! A list among a statement's values works as a list, or is refused. It is never compared as one text.

use super::columns::Role;
use super::sql::{Dialect, Piece, Statement};
use countersign_model::tool::is_unknown;
use serde_json::Value;
use sqlparser::tokenizer::Token;
use std::collections::HashMap;

/// A statement as the database gets it.
pub(super) struct Bound<'a> {
    pub(super) statement: &'a Statement,
    pub(super) text: String,
    /// The pieces that the text writes otherwise.
    pub(super) respelt: HashMap<usize, String>,
    /// By their places. Those that only other statements use are blank.
    pub(super) values: Vec<Value>,
}

/// `IN ($1)`, `NOT IN ($1)`, `= ANY($1)` or `<> ALL($1)`.
struct Membership {
    /// Where its words start.
    start: usize,
    is_negated: bool,
}

fn membership(pieces: &[Piece], value: usize) -> Option<Membership> {
    let is = |back: usize, words: &[&str]| value.checked_sub(back).is_some_and(|at| pieces[at].is(words));
    let (words, is_negated) = if !(is(1, &["("]) && pieces.get(value + 1)?.is(&[")"])) {
        return None;
    } else if (is(2, &["in"]) && is(3, &["not"])) || (is(2, &["all"]) && is(3, &["<>", "!="])) {
        (2, true)
    } else if is(2, &["any", "some"]) && is(3, &["="]) {
        (2, false)
    } else {
        is(2, &["in"]).then_some((1, false))?
    };
    Some(Membership { start: value - 1 - words, is_negated })
}

/// Whether the nearest bracket around the value is that of a function such as `json_each`.
fn is_read_as_json(pieces: &[Piece], value: usize) -> bool {
    let mut open = 1;
    let bracket = pieces[..value].iter().rposition(|piece| {
        open += i32::from(piece.token == Token::RParen) - i32::from(piece.token == Token::LParen);
        open == 0
    });
    bracket
        .and_then(|at| at.checked_sub(1))
        .is_some_and(|at| pieces[at].text.to_lowercase().starts_with("json"))
}

/// The items as single values. Rows of one column, as a look-up gives them, are that column's values.
fn members(items: &[Value], place: usize, is_negated: bool) -> Result<Value, String> {
    let member = |(at, item): (usize, &Value)| {
        let only_cell = item.as_object().filter(|row| row.len() == 1).and_then(|row| row.values().next());
        let which = || format!("Item {} of the list for ${}", at + 1, place + 1);
        match only_cell.unwrap_or(item) {
            Value::Array(_) | Value::Object(_) => {
                Err(format!("{} holds several values. Give a list of one column's values.", which()))
            }
            Value::Null if is_negated => {
                Err(format!("{} is blank, and with a blank NOT IN matches no row. Leave it out.", which()))
            }
            single => Ok(single.clone()),
        }
    };
    items.iter().enumerate().map(member).collect()
}

pub(super) fn misplaced(place: usize, dialect: Dialect) -> String {
    let name = format!("${}", place + 1);
    let as_json = if dialect == Dialect::Sqlite { format!("json({name})") } else { format!("{name}::jsonb") };
    format!(
        "The value for {name} is a list or a row, but the SQL takes a single value there. \
         Write IN ({name}) to match any item of a list, or {as_json} to use it as JSON."
    )
}

pub(super) fn bind<'a>(statement: &'a Statement, given: &[Value]) -> Result<Bound<'a>, String> {
    let (pieces, is_sqlite) = (&statement.pieces, statement.dialect == Dialect::Sqlite);
    let mut values = vec![Value::Null; statement.places().max().map_or(0, |last| last + 1)];
    let mut respelt: HashMap<usize, String> = HashMap::new();
    for (at, piece) in pieces.iter().enumerate() {
        let Some((place, value)) = piece.place().and_then(|place| Some((place, given.get(place)?))) else {
            continue;
        };
        let is_compared =
            || statement.columns.uses.iter().any(|it| it.place == place && it.role == Role::Compared);
        let misplaced = || misplaced(place, statement.dialect);
        values[place] = match (value, membership(pieces, at)) {
            (Value::Array(items), Some(Membership { start, is_negated })) => {
                let words = match (is_sqlite, is_negated) {
                    (true, true) => " NOT IN",
                    (true, false) => " IN",
                    (false, true) => " <> ALL",
                    (false, false) => " = ANY",
                };
                respelt.extend(
                    (start..at - 1).map(|word| (word, if word == start { words } else { "" }.to_owned())),
                );
                // With the plus, SQLite converts the items to the column's type, as it does in a written list.
                respelt
                    .extend(is_sqlite.then(|| (at, format!("SELECT +value FROM json_each({})", piece.text))));
                members(items, place, is_negated)?
            }
            (Value::String(text), Some(_))
                if pieces[at - 2].is(&["in"])
                    && !is_unknown(text)
                    && (text.contains(',') || text.starts_with('[')) =>
            {
                return Err(format!(
                    "The value for ${0} looks like a list, but is one text. Give a list, or write = ${0} to match that text.",
                    place + 1
                ));
            }
            (Value::Object(_), Some(_)) => return Err(misplaced()),
            // PostgreSQL says which type it takes, so there this is checked when the statement runs.
            (Value::Array(_), None) if is_sqlite && !is_read_as_json(pieces, at) => return Err(misplaced()),
            (Value::Object(_), None) if is_sqlite && is_compared() => return Err(misplaced()),
            _ if !values[place].is_null() => continue,
            _ => value.clone(),
        };
    }
    Ok(Bound { statement, text: statement.spelt(&respelt), respelt, values })
}
