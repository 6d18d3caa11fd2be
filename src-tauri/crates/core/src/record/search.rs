//! The text that a run or an effect is found by, and what a person's search means.

use crate::{Code, Error, Result};
use countersign_model::table::{Cell, Table};
use rusqlite::{Connection, OptionalExtension};
use serde_json::Value;

/// What is searched of one run.
const MOST_BYTES: usize = 16 * 1024 * 1024;
const MOST_TERMS: usize = 32;
/// A shorter beginning would match a large part of all words.
const SHORTEST_PREFIX: usize = 3;
const MOST_COMPLETIONS: usize = 16;
const EXCERPT_BEFORE: usize = 24;
const EXCERPT_LENGTH: usize = 140;

/// Lines of a label, a tab and words.
#[derive(Default)]
pub(crate) struct Text(String);

impl Text {
    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn is_full(&self) -> bool {
        self.0.len() >= MOST_BYTES
    }

    pub(crate) fn line<'a>(&mut self, label: &str, parts: impl IntoIterator<Item = &'a str>) {
        self.0.extend([label, "\t"]);
        parts.into_iter().for_each(|part| self.add(part));
        self.0.push('\n');
    }

    /// The texts and numbers in the value, without the names of its fields.
    pub(crate) fn value(&mut self, label: &str, value: &Value) {
        self.0.extend([label, "\t"]);
        self.leaves(value);
        self.0.push('\n');
    }

    /// The same for a table's cells, row by row.
    pub(crate) fn table(&mut self, label: &str, table: &Table) {
        self.0.extend([label, "\t"]);
        for cell in (0..table.len()).flat_map(|at| table.columns().map(move |(_, column)| column.get(at))) {
            match cell {
                _ if self.is_full() => break,
                Cell::Text(text) | Cell::Number(text) => self.add(text),
                other => self.leaves(&other.to_json()),
            }
        }
        self.0.push('\n');
    }

    fn leaves(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.add(text),
            Value::Number(number) => self.add(&number.to_string()),
            Value::Array(items) => items.iter().for_each(|item| self.leaves(item)),
            Value::Object(fields) => fields.values().for_each(|field| self.leaves(field)),
            Value::Null | Value::Bool(_) => {}
        }
    }

    fn add(&mut self, text: &str) {
        for word in text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|it| !it.is_empty()) {
            if self.is_full() {
                return;
            }
            self.0.extend([word, " "]);
        }
    }
}

/// Chinese, Japanese and Thai are written without spaces, so each of their characters counts as a word.
pub(crate) fn spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' => {
                spaced.extend([' ', c, ' '])
            }
            _ => spaced.push(c),
        }
    }
    spaced
}

/// What a person typed: words and "quoted phrases" that must all be there. Nothing in it is an operator.
pub(crate) struct Search {
    terms: Vec<String>,
    /// The last term is a word that may not be typed to its end.
    is_open_ended: bool,
}

impl Search {
    /// `None` if there is no word in it.
    pub(crate) fn parse(typed: &str) -> Result<Option<Self>> {
        let typed = typed.to_lowercase().replace(char::is_control, " ");
        let mut terms = Vec::new();
        for (position, part) in typed.split(['"', '“', '”', '„']).enumerate() {
            let words = part.split_whitespace();
            match position % 2 {
                0 => terms.extend(words.map(|word| (word.to_owned(), true))),
                _ => terms.push((words.collect::<Vec<_>>().join(" "), false)),
            }
        }
        terms.retain(|(term, _)| term.contains(char::is_alphanumeric));
        if terms.len() > MOST_TERMS {
            let message = format!("A search can have {MOST_TERMS} words at most.");
            return Err(Error::bad_input(Code::Search, message, "Keep the rarest ones."));
        }
        let Some((last, is_bare)) = terms.last() else { return Ok(None) };
        let is_open_ended =
            *is_bare && last.chars().rev().take_while(|c| c.is_alphanumeric()).count() >= SHORTEST_PREFIX;
        Ok(Some(Self { terms: terms.into_iter().map(|(term, _)| term).collect(), is_open_ended }))
    }

    /// In the query language of FTS5. No term holds a quotation mark. `vocabulary` is the table of indexed words.
    pub(crate) fn expression(&self, index: &Connection, vocabulary: &str) -> Result<String> {
        let quote = |term: &String| format!("\"{}\"", spaced(term));
        let mut parts: Vec<String> = self.terms.iter().map(quote).collect();
        if self.is_open_ended
            && let (Some(term), Some(last)) = (self.terms.last(), parts.last_mut())
        {
            // FTS5 gathers every match of a beginning before it gives the first, but reads whole words lazily.
            // An address is several words, of which only the last can go on.
            let before = term.trim_end_matches(|c: char| !c.is_ascii_punctuation());
            let complete = |word: &String| quote(&format!("{before}{word}"));
            *last = match completions(index, vocabulary, &term[before.len()..])?.as_slice() {
                [] => format!("{last}*"),
                words => format!("({})", words.iter().map(complete).collect::<Vec<_>>().join(" OR ")),
            };
        }
        Ok(parts.join(" AND "))
    }

    pub(crate) fn terms(&self) -> &[String] {
        &self.terms
    }

    /// Where the run's text holds a term, unless that is only in its title, which is shown anyway.
    pub(crate) fn excerpt(&self, text: &str) -> Option<String> {
        text.lines().skip(1).find_map(|line| {
            let (label, words) = line.split_once('\t')?;
            let lower = words.to_lowercase();
            let at = self.terms.iter().find_map(|term| lower.find(term.as_str()))?;
            let skipped = lower[..at].chars().count().saturating_sub(EXCERPT_BEFORE);
            let shown: String = words.chars().skip(skipped).take(EXCERPT_LENGTH).collect();
            let (colon, gap) = (if label.is_empty() { "" } else { ": " }, if skipped > 0 { "…" } else { "" });
            Some(format!("{label}{colon}{gap}{}", shown.trim()))
        })
    }
}

/// All indexed words that begin so. None if they are many, or if only the tokenizer knows the spelling.
fn completions(index: &Connection, vocabulary: &str, beginning: &str) -> Result<Vec<String>> {
    let mut next = index.prepare(&format!("SELECT term FROM {vocabulary} WHERE term >= ?1 LIMIT 1"))?;
    let (mut words, mut from) = (Vec::new(), beginning.to_owned());
    while beginning.bytes().all(|byte| byte.is_ascii_alphanumeric()) && words.len() <= MOST_COMPLETIONS {
        let found: Option<String> = next.query_row([&from], |row| row.get(0)).optional()?;
        let Some(word) = found.filter(|word| word.starts_with(beginning)) else { return Ok(words) };
        from = format!("{word}\u{1}");
        words.push(word);
    }
    Ok(Vec::new())
}
