//! Just enough reading of SQL to split it, to name its values and to find the rows that it would change.
//!
//! Safety never rests on this: values are bound, and the database itself keeps a query read-only.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Sqlite,
    Postgres,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Word,
    /// The place of a value, counted from 0.
    Value(usize),
    Other,
}

struct Token {
    kind: Kind,
    span: Range<usize>,
    /// How many brackets are open around it.
    depth: usize,
}

/// One statement. Its places for values are all written `$1` for PostgreSQL and `?1` for SQLite.
pub(super) struct Statement {
    pub(super) text: String,
    tokens: Vec<Token>,
}

fn length_while(text: &str, holds: impl Fn(char) -> bool) -> usize {
    text.find(|c| !holds(c)).unwrap_or(text.len())
}

/// The length up to the end of `close`, which is looked for from `start`.
fn through(text: &str, start: usize, close: &str) -> usize {
    text[start..].find(close).map_or(text.len(), |at| start + at + close.len())
}

fn comment_length(text: &str, dialect: Dialect) -> Option<usize> {
    if text.starts_with("--") {
        return Some(length_while(text, |c| c != '\n' && (c != '\r' || dialect == Dialect::Sqlite)));
    }
    let (bytes, mut at, mut open) = (text.starts_with("/*").then_some(text.as_bytes())?, 2, 1);
    while open > 0 && at < bytes.len() {
        match bytes.get(at..at + 2) {
            Some(b"*/") => (at, open) = (at + 2, open - 1),
            Some(b"/*") if dialect == Dialect::Postgres => (at, open) = (at + 2, open + 1),
            _ => at += 1,
        }
    }
    Some(at)
}

/// The kind and the length of the token that starts the text. `?` is the value after `values_so_far`.
fn next_token(text: &str, first: char, dialect: Dialect, values_so_far: usize) -> (Kind, usize) {
    let (rest, is_sqlite) = (&text[first.len_utf8()..], dialect == Dialect::Sqlite);
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let digits = length_while(rest, |c| c.is_ascii_digit());
    let place = rest[..digits].parse::<u16>().ok().and_then(|number| usize::from(number).checked_sub(1));
    match (first, place) {
        ('$', Some(place)) => (Kind::Value(place), 1 + digits),
        ('?', _) if is_sqlite => (Kind::Value(place.unwrap_or(values_so_far)), 1 + digits),
        ('$', None) if !is_sqlite && rest[length_while(rest, is_letter)..].starts_with('$') => {
            let tag = length_while(rest, is_letter) + 2;
            (Kind::Other, through(text, tag, &text[..tag]))
        }
        ('e' | 'E', _) if !is_sqlite && rest.starts_with('\'') => {
            let (bytes, mut at) = (text.as_bytes(), 2);
            while at < bytes.len() && bytes[at] != b'\'' {
                at += if bytes[at] == b'\\' { 2 } else { 1 };
            }
            (Kind::Other, (at + 1).min(text.len()))
        }
        ('\'', _) => (Kind::Other, through(text, 1, "'")),
        ('"' | '`', _) => (Kind::Word, through(text, 1, &text[..1])),
        ('[', _) if is_sqlite => (Kind::Word, through(text, 1, "]")),
        _ if first.is_ascii_digit() => (Kind::Other, length_while(text, is_letter)),
        _ if is_letter(first) => (Kind::Word, length_while(text, |c| is_letter(c) || c == '$')),
        _ => (Kind::Other, first.len_utf8()),
    }
}

pub(super) fn split(mut sql: &str, dialect: Dialect) -> Vec<Statement> {
    let empty = || Statement { text: String::new(), tokens: Vec::new() };
    let (mut all, mut current, mut depth, mut values) = (Vec::new(), empty(), 0_usize, 0);
    while let Some(first) = sql.chars().next() {
        if let Some(gap) = comment_length(sql, dialect).or(first.is_whitespace().then_some(first.len_utf8()))
        {
            current.text.push_str(if sql[..gap].contains('\n') { "\n" } else { " " });
            sql = &sql[gap..];
            continue;
        }
        let (kind, length) = next_token(sql, first, dialect, values);
        if first == ';' && depth == 0 && !current.is_in_trigger(dialect) {
            all.push(std::mem::replace(&mut current, empty()));
        } else {
            let start = current.text.len();
            match kind {
                Kind::Value(place) => {
                    values = values.max(place + 1);
                    current.text +=
                        &format!("{}{}", if dialect == Dialect::Sqlite { '?' } else { '$' }, place + 1);
                }
                _ => current.text += &sql[..length],
            }
            depth = depth.saturating_sub(usize::from(first == ')'));
            current.tokens.push(Token { kind, span: start..current.text.len(), depth });
            depth += usize::from(first == '(');
        }
        sql = &sql[length..];
    }
    all.push(current);
    all.retain(|statement| !statement.tokens.is_empty());
    all
}

impl Statement {
    fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &self.text[token.span.clone()])
    }

    fn is(&self, at: usize, keywords: &[&str]) -> bool {
        keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(self.word(at)))
    }

    /// The first of the keywords outside all brackets, or else the end.
    fn find(&self, from: usize, keywords: &[&str]) -> usize {
        let is_match = |at: &usize| {
            self.tokens[*at].depth == 0
                && self.is(*at, keywords)
                && !(*at > 0 && self.is(*at - 1, &["distinct", "."]))
        };
        (from..self.tokens.len()).find(is_match).unwrap_or(self.tokens.len())
    }

    fn between(&self, from: usize, to: usize) -> &str {
        let start = |at: usize| self.tokens.get(at).map_or(self.text.len(), |token| token.span.start);
        self.text[start(from)..start(to.max(from))].trim()
    }

    /// An SQLite trigger holds statements of its own, up to `; END`.
    fn is_in_trigger(&self, dialect: Dialect) -> bool {
        let last = self.tokens.len().saturating_sub(1);
        dialect == Dialect::Sqlite
            && self.is(0, &["create"])
            && (self.is(1, &["trigger"]) || self.is(2, &["trigger"]))
            && !(self.is(last, &["end"]) && self.is(last - 1, &[";"]))
    }

    /// Where the statement proper starts, after a `WITH`.
    fn start(&self) -> usize {
        if self.is(0, &["with"]) {
            self.find(0, &["select", "insert", "update", "delete", "merge", "values"])
        } else {
            0
        }
    }

    /// In lower case: `update`.
    pub(super) fn verb(&self) -> String {
        self.word(self.start()).to_lowercase()
    }

    pub(super) fn changes_permissions(&self) -> bool {
        self.is(0, &["grant", "revoke"])
            || (self.is(0, &["create", "alter", "drop"])
                && self.is(1, &["role", "user", "group", "policy", "default"]))
    }

    /// The places of the values that it uses, each with the column that it goes with, if that is plain.
    pub(super) fn values(&self) -> Vec<(usize, Option<String>)> {
        let value = |(at, token): (usize, &Token)| match token.kind {
            Kind::Value(place) => Some((place, self.inserted_into(at).or_else(|| self.compared_with(at)))),
            _ => None,
        };
        let unquoted = |name: &str| name.trim_matches(['"', '`', '[', ']']).to_owned();
        self.tokens
            .iter()
            .enumerate()
            .filter_map(value)
            .map(|(place, name)| (place, name.map(unquoted)))
            .collect()
    }

    /// `total` in `total = total - $1` and in `total IN ($1, $2)`.
    fn compared_with(&self, value: usize) -> Option<&str> {
        let comparisons = ["=", "<", ">", "in", "like", "ilike", "between"];
        let clauses = ["set", "where", "values", "select", "limit", "or", "call"];
        let before = (0..value).rev().take(64).take_while(|at| !self.is(*at, &clauses));
        let mut from_comparison = before.skip_while(|at| !self.is(*at, &comparisons));
        let is_name = |at: &usize| {
            self.tokens[*at].kind == Kind::Word && !self.is(*at, &comparisons) && !self.is(*at, &["not"])
        };
        from_comparison.find(is_name).map(|at| self.word(at))
    }

    /// The column in `INSERT INTO t (a, b) VALUES ($1, $2)`.
    fn inserted_into(&self, value: usize) -> Option<&str> {
        let (columns, rows) = (self.find(self.start(), &["("]), self.find(self.start(), &["values"]));
        let is_listed = columns < rows && rows < value && value < self.find(rows, &["on", "returning"]);
        let in_row = (0..value).rev().take_while(|at| self.tokens[*at].depth > 0);
        let commas = in_row.filter(|at| self.tokens[*at].depth == 1 && self.is(*at, &[","])).count();
        Some(columns + 1 + 2 * commas).filter(|at| is_listed && *at < rows).map(|at| self.word(at))
    }

    /// A query for the rows that the statement would change or add, if it is of a plain form.
    pub(super) fn affected_rows(&self) -> Option<String> {
        let (start, length) = (self.start(), self.tokens.len());
        let with = self.between(0, start);
        let (table, table_end, others) = match self.verb().as_str() {
            "insert" | "replace" => {
                let source = self.find(start, &["values", "select", "with"]);
                let conflict =
                    (source..length).find(|at| self.is(*at, &["on"]) && self.is(at + 1, &["conflict"]));
                let rows =
                    self.between(source, conflict.unwrap_or(length).min(self.find(source, &["returning"])));
                let columns = self.between(self.find(start, &["("]).min(source), source);
                let named = format!(
                    "{with}{} added {columns} AS ({rows})",
                    if with.is_empty() { "WITH" } else { "," }
                );
                return (source < length).then(|| format!("{named} SELECT * FROM added"));
            }
            "update" => {
                let set = self.find(start, &["set"]);
                (start + if self.is(start + 1, &["or"]) { 3 } else { 1 }, set, self.find(set, &["from"]))
            }
            "delete" => {
                (start + 2, self.find(start, &["using", "where", "returning"]), self.find(start, &["using"]))
            }
            _ => return None,
        };
        let (table, end) = (self.between(table, table_end), self.find(table_end, &["returning"]));
        Some(if others < end {
            format!(
                "{with} SELECT * FROM {table} WHERE EXISTS (SELECT 1 FROM {})",
                self.between(others + 1, end)
            )
        } else {
            format!("{with} SELECT * FROM {table} {}", self.between(self.find(table_end, &["where"]), end))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only(sql: &str) -> Statement {
        let mut all = split(sql, Dialect::Postgres);
        assert_eq!(all.len(), 1, "{sql}");
        all.remove(0)
    }

    #[test]
    fn splits_only_between_statements() {
        assert_eq!(only("/* a; /* b; */ */ SELECT ';', \";\", $x$;$x$, E'\\';' -- ;\n;").verb(), "select");
        let trigger =
            "CREATE TRIGGER t AFTER INSERT ON a BEGIN DELETE FROM b; END; UPDATE a SET x = ? WHERE y = ?";
        let texts: Vec<_> =
            split(trigger, Dialect::Sqlite).iter().map(|it| it.text.trim().to_owned()).collect();
        assert_eq!((texts.len(), texts[1].as_str()), (2, "UPDATE a SET x = ?1 WHERE y = ?2"));
    }

    #[test]
    fn names_each_value_after_its_column() {
        let names = |sql| -> Vec<String> {
            only(sql).values().into_iter().map(|(_, name)| name.unwrap_or_default()).collect()
        };
        assert_eq!(
            names("UPDATE a SET balance = balance - $1 WHERE \"id\" NOT IN ($2, $3)"),
            ["balance", "id", "id"]
        );
        assert_eq!(
            names("INSERT INTO a (who, day, amount) VALUES ($1, f(1, 2), round($2, 2))"),
            ["who", "amount"]
        );
        assert_eq!(names("CALL pay($1)"), [""]);
    }

    #[test]
    fn finds_the_rows_that_a_change_is_about() {
        for (change, query) in [
            (
                "UPDATE a SET x = (SELECT 1 FROM b WHERE c) WHERE y = $1 RETURNING x",
                "SELECT * FROM a WHERE y = $1",
            ),
            ("DELETE FROM a", "SELECT * FROM a"),
            (
                "DELETE FROM a USING b WHERE a.i = b.i",
                "SELECT * FROM a WHERE EXISTS (SELECT 1 FROM b WHERE a.i = b.i)",
            ),
            (
                "INSERT INTO a (x) VALUES ($1) ON CONFLICT DO NOTHING",
                "WITH added (x) AS (VALUES ($1)) SELECT * FROM added",
            ),
        ] {
            assert_eq!(only(change).affected_rows().unwrap().trim(), query);
        }
        assert!(only("DROP TABLE a").affected_rows().is_none());
    }
}
