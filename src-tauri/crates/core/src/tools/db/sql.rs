//! A step's SQL as statements, read by `sqlparser`.
//!
//! The database is sent the author's own tokens, so SQL that the parser does not know still runs. It then
//! counts as something that might do anything.

use super::columns::Columns;
use super::deeds::{self, Deed};
use super::operands::Operands;
use super::{affected, grammar};
use sqlparser::dialect::{PostgreSqlDialect, SQLiteDialect};
use sqlparser::tokenizer::{Location, Token, Tokenizer};
use std::collections::HashMap;

/// A chain such as `1+1+…` makes a tree as deep as it is long, so longer statements are not parsed.
const MOST_TERMS: usize = 5_000;
const STACK_PER_TERM: usize = 48 * 1024;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Sqlite,
    Postgres,
}

impl Dialect {
    pub(super) fn grammar(self) -> &'static dyn sqlparser::dialect::Dialect {
        match self {
            Self::Sqlite => &SQLiteDialect {},
            Self::Postgres => &PostgreSqlDialect {},
        }
    }
}

/// A token as it was written. Comments count as space.
pub(super) struct Piece {
    pub(super) token: Token,
    pub(super) text: String,
    space_before: &'static str,
}

impl Piece {
    pub(super) fn is(&self, keywords: &[&str]) -> bool {
        keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(&self.text))
    }

    /// The place of the value that it stands for, counted from 0.
    pub(super) fn place(&self) -> Option<usize> {
        matches!(self.token, Token::Placeholder(_)).then(|| place_of(&self.text))?
    }
}

/// 0 for `$1` and `?1`.
pub(super) fn place_of(placeholder: &str) -> Option<usize> {
    usize::from(placeholder.get(1..)?.parse::<u16>().ok()?).checked_sub(1)
}

/// One statement. Its places for values are all written `$1` for PostgreSQL and `?1` for SQLite.
pub(super) struct Statement {
    pub(super) dialect: Dialect,
    pub(super) pieces: Vec<Piece>,
    pub(super) text: String,
    pub(super) deeds: Vec<Deed>,
    pub(super) columns: Columns,
    pub(super) operands: Operands,
    /// A query for the rows that it would change or add, if it is of a plain form, and what becomes of them.
    pub(super) affected_rows: Option<(String, Option<affected::Fate>)>,
}

pub(super) fn pieces(sql: &str, dialect: Dialect) -> Result<Vec<Piece>, String> {
    let tokens = Tokenizer::new(dialect.grammar(), sql)
        .tokenize_with_location()
        .map_err(|cause| format!("The SQL cannot be read: {cause}."))?;
    let (mut letters, mut at) = (sql.chars(), Location::new(1, 1));
    let (mut all, mut space_before) = (Vec::new(), "");
    for token in tokens {
        let mut text = String::new();
        while at < token.span.end
            && let Some(letter) = letters.next()
        {
            text.push(letter);
            at = if letter == '\n' {
                Location::new(at.line + 1, 1)
            } else {
                Location::new(at.line, at.column + 1)
            };
        }
        match token.token {
            Token::Whitespace(_) if space_before == "\n" || text.contains('\n') => space_before = "\n",
            Token::Whitespace(_) => space_before = " ",
            token => all.push(Piece { token, text, space_before: std::mem::take(&mut space_before) }),
        }
    }
    match (0..all.len()).find_map(|at| read_otherwise(&all[at..])) {
        Some(remedy) => Err(format!("The SQL cannot be read for certain. {remedy}.")),
        None => Ok(all),
    }
}

/// What to do about a spelling that the database would read differently from the parser.
fn read_otherwise(rest: &[Piece]) -> Option<&'static str> {
    match rest {
        [Piece { token: Token::CopyData { .. }, .. }, ..] => Some("Add rows with INSERT, not COPY"),
        [Piece { token: Token::CustomBinaryOperator(sign), .. }, ..]
            if sign.contains("--") || sign.contains("/*") =>
        {
            Some("Put a space before each comment")
        }
        [Piece { token: Token::EscapedStringLiteral(_), .. }, next, ..] if next.text.starts_with('\'') => {
            Some("Join the parts of a text with ||")
        }
        [letter, sign, name, ..]
            if letter.is(&["u"])
                && sign.is(&["&"])
                && sign.space_before.is_empty()
                && name.text.starts_with('"') =>
        {
            Some("Write names without U&")
        }
        _ => None,
    }
}

/// The pieces as SQL, each spelt by `spell`.
pub(super) fn joined<'a>(pieces: &'a [Piece], spell: impl Fn(usize, &'a Piece) -> &'a str) -> String {
    let parts = pieces.iter().enumerate().flat_map(|(at, piece)| [piece.space_before, spell(at, piece)]);
    parts.collect::<String>().trim_start().into()
}

pub(super) fn split(sql: &str, dialect: Dialect) -> Result<Vec<Statement>, String> {
    let (mut all, mut current, mut depth, mut values) = (Vec::new(), Vec::new(), 0_usize, 0);
    for mut piece in pieces(sql, dialect)? {
        match piece.token {
            Token::SemiColon if depth == 0 && !is_in_body(&current, dialect) => {
                all.push(std::mem::take(&mut current));
                continue;
            }
            Token::LParen => depth += 1,
            Token::RParen => depth = depth.saturating_sub(1),
            Token::Placeholder(_) => {
                let place = if piece.text == "?" { Some(values) } else { place_of(&piece.text) };
                let place =
                    place.ok_or_else(|| format!("{} has no value. Write $1, $2 and so on.", piece.text))?;
                values = values.max(place + 1);
                piece.text = format!("{}{}", if dialect == Dialect::Sqlite { '?' } else { '$' }, place + 1);
            }
            _ => {}
        }
        current.push(piece);
    }
    all.push(current);
    Ok(all
        .into_iter()
        .filter(|pieces| !pieces.is_empty())
        .map(|pieces| Statement::new(pieces, dialect))
        .collect())
}

/// An SQLite trigger and a PostgreSQL `BEGIN ATOMIC` hold statements of their own, up to `; END`.
fn is_in_body(so_far: &[Piece], dialect: Dialect) -> bool {
    let has_body = || match dialect {
        Dialect::Sqlite => so_far.iter().take(3).any(|piece| piece.is(&["trigger"])),
        Dialect::Postgres => so_far.windows(2).any(|pair| pair[0].is(&["begin"]) && pair[1].is(&["atomic"])),
    };
    so_far.first().is_some_and(|first| first.is(&["create"]))
        && has_body()
        && !matches!(so_far, [.., before, last] if before.is(&[";"]) && last.is(&["end"]))
}

impl Statement {
    fn new(pieces: Vec<Piece>, dialect: Dialect) -> Self {
        let text = joined(&pieces, |_, piece| &piece.text);
        let is_term = |piece: &&Piece| {
            !matches!(piece.token, Token::Number(..) | Token::SingleQuotedString(_) | Token::Placeholder(_))
                && !piece.is(&[",", "(", ")", "null"])
        };
        let terms = pieces.iter().filter(is_term).count();
        let read = || {
            let parsed = if terms <= MOST_TERMS { grammar::parse(&text, dialect) } else { Err(None) };
            parsed.map(|parsed| {
                let (tree, operands) = (&parsed.tree, Operands::of(&parsed));
                let affected_rows =
                    affected::rows(tree).map(|query| (grammar::respelt(query), affected::fate(tree)));
                (deeds::of(tree, &pieces, dialect), Columns::of(tree), operands, affected_rows)
            })
        };
        let reader = std::thread::Builder::new().stack_size((terms.min(MOST_TERMS) + 64) * STACK_PER_TERM);
        let read = std::thread::scope(|scope| reader.spawn_scoped(scope, read).ok()?.join().ok());
        let (deeds, mut columns, operands, affected_rows) =
            read.unwrap_or(Err(None)).unwrap_or_else(|trouble| {
                (
                    vec![Deed::unreadable(&pieces, trouble)],
                    Columns::default(),
                    Operands::by_neighbours(&pieces),
                    None,
                )
            });
        columns.add_unnamed(pieces.iter().filter_map(Piece::place));
        Self { dialect, pieces, text, deeds, columns, operands, affected_rows }
    }

    /// Its text, with these pieces written otherwise.
    pub(super) fn spelt(&self, respelt: &HashMap<usize, String>) -> String {
        joined(&self.pieces, |at, piece| respelt.get(&at).unwrap_or(&piece.text).as_str())
    }

    /// The places of the values that it uses.
    pub(super) fn places(&self) -> impl Iterator<Item = usize> {
        self.pieces.iter().filter_map(Piece::place)
    }
}
