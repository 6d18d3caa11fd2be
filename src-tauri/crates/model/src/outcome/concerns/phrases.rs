//! Finds the names, addresses and codes of the data's rows in a text, in time that is linear in the text.

use super::columns::{Column, Sureness};
use crate::outcome::{OriginKind, Outcome};
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};

/// Longer cells are known by their first words.
const MOST_WORDS: usize = 8;

/// A digest of some words, whatever their case and the signs between them.
pub(super) type Phrase = u64;

/// Phrases are digests already.
#[derive(Default)]
pub(super) struct AsItIs(u64);

impl Hasher for AsItIs {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |digest, byte| joined(digest, (*byte).into()));
    }

    fn write_u64(&mut self, phrase: u64) {
        self.0 = phrase ^ (phrase >> 32);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

pub(super) type PhraseSet = HashSet<Phrase, BuildHasherDefault<AsItIs>>;
type PhraseMap<T> = HashMap<Phrase, T, BuildHasherDefault<AsItIs>>;

fn joined(digest: u64, next: u64) -> u64 {
    (digest.rotate_left(23) ^ next).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn words(text: &str) -> impl Iterator<Item = u64> {
    let words = text.as_bytes().split(|it| it.is_ascii() && !it.is_ascii_alphanumeric());
    let digest =
        |word: &[u8]| word.iter().fold(1, |digest, byte| joined(digest, byte.to_ascii_lowercase().into()));
    words.filter(|word| !word.is_empty()).map(digest)
}

pub(super) fn phrase(text: &str) -> Phrase {
    words(text).take(MOST_WORDS).fold(0, joined)
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub table: usize,
    pub row: usize,
    /// It is more than one plain word, so that it is hardly there by chance.
    pub is_telling: bool,
}

pub(super) struct Table<'a> {
    pub source: &'a str,
    columns: &'a [String],
    pub rows: Vec<Vec<&'a str>>,
    /// Items come from it.
    pub has_items: bool,
}

#[derive(Default)]
pub(super) struct Phrases<'a> {
    /// The items are the last.
    pub tables: Vec<Table<'a>>,
    places: PhraseMap<Place>,
    /// By a first word, a bit for each length of the phrases that start with it.
    lengths: PhraseMap<u8>,
    /// By a column's name and a cell, for the whole numbers in columns that tell all rows apart.
    numbers: OnceCell<HashMap<(String, String), Place>>,
}

impl<'a> Phrases<'a> {
    pub fn of(outcome: &'a Outcome) -> Self {
        let mut all = Self::default();
        for read in outcome.data.iter().filter(|it| it.key.is_none() && it.kind != OriginKind::Model) {
            let rows = read.table.rows.iter().map(|row| row.iter().map(String::as_str).collect()).collect();
            all.add(Table { source: &read.source, columns: &read.table.columns, rows, has_items: false });
        }
        let rows = outcome.items.iter().map(|item| item.row.iter().map(|(_, it)| it.as_str()).collect());
        all.add(Table { source: "the list", columns: &[], rows: rows.collect(), has_items: true });
        all
    }

    /// Takes in the columns that tell rows apart. Numbers and dates meet by chance too often.
    fn add(&mut self, table: Table<'a>) {
        for column in 0..table.rows.first().map_or(0, Vec::len) {
            let cells =
                table.rows.iter().enumerate().filter_map(|(row, cells)| Some((row, *cells.get(column)?)));
            let cells = cells.filter(|(_, it)| it.len() > 3 && it.chars().any(char::is_alphabetic));
            let cells: Vec<_> = cells.map(|(row, text)| (row, text, phrase(text))).collect();
            if cells.iter().map(|it| it.2).collect::<PhraseSet>().len() * 2 <= table.rows.len() {
                continue;
            }
            for (row, text, phrase) in cells {
                if let Some(known) = self.places.get(&phrase) {
                    self.tables
                        .get_mut(known.table)
                        .into_iter()
                        .for_each(|it| it.has_items |= table.has_items);
                } else if let Some(first) = words(text).next() {
                    let length = words(text).take(MOST_WORDS).count();
                    let is_telling = length > 1 || text.contains(|it: char| it.is_ascii_digit());
                    self.places.insert(phrase, Place { table: self.tables.len(), row, is_telling });
                    *self.lengths.entry(first).or_default() |= 1 << (length - 1);
                }
            }
        }
        self.tables.push(table);
    }

    /// Under the name of its column, an invoice's number is not there by chance.
    pub fn find_number(&self, column: &str, cell: &str) -> Option<(Phrase, Place)> {
        let is_number = |text: &str| text.len() > 3 && text.bytes().all(|it| it.is_ascii_digit());
        if !is_number(cell) {
            return None;
        }
        let numbers = self.numbers.get_or_init(|| {
            let mut all = HashMap::new();
            for (table, Table { columns, rows, .. }) in self.tables.iter().enumerate() {
                let named = columns
                    .iter()
                    .enumerate()
                    .filter(|(_, name)| Column::named(name).as_amount == Sureness::Not);
                for (at, name) in named {
                    let cells = || rows.iter().filter_map(move |row| row.get(at).copied());
                    if cells().any(is_number) && cells().collect::<HashSet<_>>().len() == rows.len() {
                        for (row, cell) in cells().enumerate().filter(|(_, cell)| is_number(cell)) {
                            let place = Place { table, row, is_telling: true };
                            all.entry((name.clone(), cell.into())).or_insert(place);
                        }
                    }
                }
            }
            all
        });
        Some((phrase(cell), *numbers.get(&(column.into(), cell.into()))?))
    }

    pub fn find(&self, text: &str, see: &mut impl FnMut(Phrase, Place)) {
        let words: Vec<u64> = words(text).collect();
        for (at, first) in words.iter().enumerate() {
            let Some(lengths) = self.lengths.get(first) else { continue };
            let mut phrase = 0;
            for (length, word) in words[at..].iter().take(MOST_WORDS).enumerate() {
                phrase = joined(phrase, *word);
                if let Some(place) = (lengths >> length & 1 == 1).then(|| self.places.get(&phrase)).flatten()
                {
                    see(phrase, *place);
                }
            }
        }
    }
}
