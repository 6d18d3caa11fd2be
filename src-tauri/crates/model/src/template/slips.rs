//! Finds the columns that a template names and its data lacks, and puts the nearest name in their place.

use super::formula::field;
use super::scan::{self, Key};
use crate::problem::closest;
use crate::value::folded;
use minijinja::machinery::Token;
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// The names that the data has at a path such as `item`, `rows`, `0`, if they are known.
pub type NamesAt<'a> = &'a dyn Fn(&[String]) -> Option<Vec<String>>;

/// After these filters, a list still holds the same rows.
const KEEPING_ROWS: [&str; 6] = ["sort", "selectattr", "rejectattr", "list", "reverse", "unique"];

/// A name that is not there.
#[derive(Debug, PartialEq)]
pub struct Slip {
    pub name: String,
    pub among: Vec<String>,
    /// The nearest name, and the source with that wherever it had the other.
    pub mended: Option<(String, String)>,
}

/// A column's name as table tools compare it.
pub fn column_key(name: &str) -> String {
    folded(&name.replace('_', " "), " ")
}

/// The column that was most likely meant: one that is spelt nearly so, or else the only one that shares a word.
pub fn nearest_column<'a>(name: &str, among: &'a [String]) -> Option<&'a String> {
    let (wanted, keys) = (column_key(name), among.iter().map(|it| column_key(it)).collect::<Vec<_>>());
    let only = |is_near: &dyn Fn(&str) -> bool| {
        let mut near = keys.iter().map(String::as_str).filter(|key| is_near(key));
        near.next().filter(|_| near.next().is_none())
    };
    let holds = |long: &str, short: &str| short.len() > 2 && long.contains(short);
    let shares_a_word =
        |key: &str| key.split(' ').any(|word| word.len() > 2 && wanted.split(' ').any(|it| it == word));
    let nearest = closest(&wanted, keys.iter().map(String::as_str))
        .or_else(|| only(&|key| holds(key, &wanted) || holds(&wanted, key)))
        .or_else(|| only(&shares_a_word))?;
    among.get(keys.iter().position(|key| key == nearest)?)
}

struct Use {
    name: String,
    among: Vec<String>,
    place: Range<usize>,
    /// It is a text that a filter is given, and no part of a path.
    is_quoted: bool,
}

struct Search<'a> {
    tokens: &'a [Token<'a>],
    places: Vec<Range<usize>>,
    names_at: NamesAt<'a>,
    /// The path that each of the source's own variables stands for, if that is known.
    variables: HashMap<&'a str, Option<Vec<String>>>,
    missing: Vec<Use>,
    /// The source asks whether these are there.
    optional: HashSet<String>,
}

/// Nothing is evaluated, so a name counts in a branch that is not taken too.
pub fn slips(source: &str, is_expression: bool, names_at: NamesAt) -> Vec<Slip> {
    let is_bare = is_expression && scan::sole_expression(source.trim()).is_none();
    let (tokens, places): (Vec<_>, _) =
        scan::tokens(source, is_bare).map(|(token, span)| (token, scan::range(span))).unzip();
    let (variables, optional) = (HashMap::new(), HashSet::new());
    let mut search = Search { tokens: &tokens, places, names_at, variables, missing: Vec::new(), optional };
    (0..tokens.len()).for_each(|at| search.look_from(at));
    let Search { mut missing, mut optional, .. } = search;
    missing.sort_by_key(|it| it.place.start);
    let slip = |first: &Use| {
        let mend = |nearest: &String| {
            let mut mended = source.to_owned();
            for it in missing.iter().rev().filter(|it| it.name == first.name && it.among == first.among) {
                let written = if it.is_quoted { Value::from(&**nearest).to_string() } else { field(nearest) };
                mended.replace_range(it.place.clone(), &written);
            }
            (nearest.clone(), mended)
        };
        let mended = nearest_column(&first.name, &first.among).map(mend);
        Slip { name: first.name.clone(), among: first.among.clone(), mended }
    };
    missing.iter().filter(|it| optional.insert(it.name.clone())).map(slip).collect()
}

impl Search<'_> {
    fn look_from(&mut self, at: usize) {
        let tokens = self.tokens;
        let Token::Ident(root) = tokens[at] else { return };
        match tokens[..at] {
            [.., Token::Dot | Token::Pipe] => {}
            [.., Token::Ident("for" | "set" | "with")] | [.., Token::Ident("for"), _, Token::Comma] => {
                self.variables.insert(root, None);
            }
            _ => {
                let start = self.variables.get(root).cloned().unwrap_or_else(|| Some(vec![root.into()]));
                let Some((mut row, end)) = start.and_then(|start| self.follow(start, at + 1)) else { return };
                row.push("0".into());
                let after = self.through_filters(&row, end).and_then(|end| tokens.get(end));
                if let [.., Token::Ident("for"), Token::Ident(variable), Token::Ident("in")] = tokens[..at]
                    && matches!(after, Some(Token::BlockEnd | Token::Ident("if")))
                {
                    self.variables.insert(variable, Some(row));
                }
            }
        }
    }

    fn lacks(&mut self, path: &[String], name: &str, place: Range<usize>, is_quoted: bool) -> bool {
        let among = (self.names_at)(path).filter(|names| names.iter().all(|it| it != name));
        among.map(|among| self.missing.push(Use { name: name.into(), among, place, is_quoted })).is_some()
    }

    /// The whole path and the token after it, unless a part is missing.
    fn follow(&mut self, mut path: Vec<String>, mut at: usize) -> Option<(Vec<String>, usize)> {
        let tokens = self.tokens;
        for (key, length) in scan::keys(&tokens[at..]) {
            let (after, place) =
                (&tokens[at + length..], self.places[at].start..self.places[at + length - 1].end);
            if matches!(after, [Token::ParenOpen, ..]) {
                return None;
            } else if let Key::Name(name) = key
                && self.lacks(&path, name, place, false)
            {
                if let [Token::Pipe, Token::Ident("default" | "d"), ..]
                | [Token::Ident("is"), Token::Ident("defined" | "undefined"), ..]
                | [Token::Ident("is"), Token::Ident("not"), Token::Ident("defined" | "undefined"), ..] =
                    after
                {
                    self.optional.insert(name.into());
                }
                return None;
            }
            path.push(key.to_string());
            at += length;
        }
        Some((path, at))
    }

    /// Looks at the columns that filters name. Gives the token after them, if they still give the same rows.
    fn through_filters(&mut self, row: &[String], mut at: usize) -> Option<usize> {
        let tokens = self.tokens;
        while let [Token::Pipe, Token::Ident(filter), ..] = tokens[at..] {
            let (start, mut depth) = (at + 2, 0);
            let is_inside = |token: &&Token| {
                let was = depth;
                depth += i32::from(matches!(token, Token::ParenOpen))
                    - i32::from(matches!(token, Token::ParenClose));
                was > 0 || depth > 0
            };
            at = start + tokens[start..].iter().take_while(is_inside).count();
            let is_optional = tokens[start..at].iter().any(|it| {
                matches!(it, Token::Ident("default"))
                    || scan::text_of(it).is_some_and(|it| it.ends_with("defined"))
            });
            for (index, token) in tokens.iter().enumerate().take(at).skip(start) {
                let names_a_column = matches!(
                    tokens[start - 1..index],
                    [Token::Ident("selectattr" | "rejectattr" | "groupby"), Token::ParenOpen]
                        | [_, Token::ParenOpen, Token::Ident("attribute"), Token::Assign]
                );
                // A dot leads further in, and a comma lists several.
                let name = scan::text_of(token).filter(|name| names_a_column && !name.contains(['.', ',']));
                if let Some(name) = name
                    && self.lacks(row, name, self.places[index].clone(), true)
                    && is_optional
                {
                    self.optional.insert(name.into());
                }
            }
            if !KEEPING_ROWS.contains(&filter) {
                return None;
            }
        }
        Some(at)
    }
}
