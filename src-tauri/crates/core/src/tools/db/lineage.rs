//! What a column of a query's result is made from.

use super::sql::{self, Dialect, Piece};
use sqlparser::tokenizer::Token;

fn name_of(piece: &Piece) -> Option<&str> {
    if let Token::Word(word) = &piece.token { Some(&word.value) } else { None }
}

/// Every item of every `SELECT` list, nested ones too.
fn selected(pieces: &[Piece]) -> Vec<&[Piece]> {
    let mut items = Vec::new();
    for start in (0..pieces.len()).filter(|at| pieces[*at].is(&["select"])) {
        let (mut from, mut depth) = (start + 1, 0);
        for at in start + 1..=pieces.len() {
            let is = |words: &[&str]| pieces.get(at).is_some_and(|piece| piece.is(words));
            let ends =
                at == pieces.len() || (depth == 0 && is(&["from", ")", ";", "union", "except", "intersect"]));
            if ends || (depth == 0 && is(&[","])) {
                items.push(&pieces[from..at]);
                from = at + 1;
            } else if at == from && is(&["distinct", "all"]) {
                from += 1;
            }
            if ends {
                break;
            }
            depth += i32::from(is(&["("])) - i32::from(is(&[")"]));
        }
    }
    items
}

/// The column's name in its table, and the expression if the query works it out.
pub(crate) fn column_source(query: &str, column: &str) -> (String, Option<String>) {
    let pieces = sql::pieces(query, Dialect::Sqlite).or_else(|_| sql::pieces(query, Dialect::Postgres));
    let (pieces, mut name) = (pieces.unwrap_or_default(), column.to_owned());
    let is_named = |alias: &Piece, name: &str| name_of(alias).is_some_and(|it| it.eq_ignore_ascii_case(name));
    // An outer query comes before those that it selects from.
    for item in selected(&pieces) {
        let expression = match item {
            [expression @ .., word, alias] if word.is(&["as"]) && is_named(alias, &name) => expression,
            [.., before, alias] if !before.is(&["."]) && is_named(alias, &name) => {
                let is_alias =
                    before.is(&[")"]) || !matches!(before.text.as_str(), "+" | "-" | "*" | "/" | "||");
                if is_alias { &item[..item.len() - 1] } else { continue }
            }
            _ => continue,
        };
        let is_column = expression
            .iter()
            .enumerate()
            .all(|(at, it)| if at % 2 == 0 { name_of(it).is_some() } else { it.is(&["."]) });
        match expression.last().and_then(name_of).filter(|_| is_column) {
            Some(plain) => name = plain.into(),
            None => return (name, Some(sql::joined(expression, |_, piece| &piece.text).replace('\n', " "))),
        }
    }
    (name, None)
}
