//! A table as the record holds it: a line of JSON, and then each column's lengths and text.

use super::column::{KIND, KIND_BITS};
use super::{Cells, Column, Table};
use sha2::{Digest, Sha256};

/// What follows the count in a reference, before the hash.
const BEFORE_HASH: &str = " (table ";

/// Seven bits to a byte, the lowest first.
fn write_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn read_number(bytes: &mut &[u8]) -> Option<u64> {
    let last = bytes.iter().take(9).position(|byte| *byte < 0x80)?;
    let digits = bytes.split_off(..=last)?;
    Some(digits.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
}

fn read_column(bytes: &mut &[u8], rows: usize) -> Option<Column> {
    let (mut marks, mut end) = (Vec::with_capacity(rows.min(bytes.len())), 0u64);
    for _ in 0..rows {
        let mark = read_number(bytes)?;
        end = end.checked_add(mark & !KIND)?;
        marks.push(end | mark & KIND);
    }
    let text = str::from_utf8(bytes.split_off(..usize::try_from(end >> KIND_BITS).ok()?)?).ok()?;
    Some(Cells { text: text.into(), marks }.into())
}

impl Table {
    fn write(&self, mut out: impl FnMut(&[u8])) {
        out(format!("{}\n", serde_json::json!([self.len(), self.names()])).as_bytes());
        let mut lengths = Vec::new();
        for (_, column) in self.columns() {
            let mut start = 0;
            for mark in column.0.marks.iter().take(self.len()) {
                write_number(&mut lengths, mark - start);
                start = mark & !KIND;
            }
            // A column that was asked for and is not there has no cells.
            lengths.resize(lengths.len() + self.len().saturating_sub(column.len()), 0);
            out(&lengths);
            out(&column.0.text.as_bytes()[..(start >> KIND_BITS) as usize]);
            lengths.clear();
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.size());
        self.write(|part| bytes.extend_from_slice(part));
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (head, rest) = bytes.split_at(bytes.iter().position(|byte| *byte == b'\n')?);
        let ((rows, names), mut rest): ((usize, Vec<String>), _) =
            (serde_json::from_slice(head).ok()?, &rest[1..]);
        let columns = names.into_iter().map(|name| Some((name, read_column(&mut rest, rows)?)));
        Some(Self::new(rows, columns.collect::<Option<Vec<_>>>()?))
    }

    /// About how many bytes it is stored in.
    pub fn size(&self) -> usize {
        self.columns().map(|(name, column)| name.len() + 16 + column.all_text().len() + 2 * self.len()).sum()
    }

    /// The SHA-256 of [`Table::to_bytes`].
    pub fn hash(&self) -> &str {
        self.0.hash.get_or_init(|| {
            let mut hasher = Sha256::new();
            self.write(|part| hasher.update(part));
            hex::encode(hasher.finalize())
        })
    }

    /// What stands in the place of its rows, and binds them: "5000 rows (table 3fa9…)".
    pub fn reference(&self) -> String {
        format!("{}{BEFORE_HASH}{})", crate::words::count(self.len(), "row"), self.hash())
    }
}

/// A [`Table::reference`] without its hash. Any other text stays as it is.
pub fn reference_in_words(text: &str) -> &str {
    let is_hash = |rest: &str| rest.strip_suffix(')').is_some_and(|it| it.len() == 64);
    text.split_once(BEFORE_HASH).filter(|(_, rest)| is_hash(rest)).map_or(text, |(count, _)| count)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::digest::sha256;
    use serde_json::json;

    #[test]
    fn every_kind_of_cell_comes_back_and_damage_gives_nothing() {
        let rows: serde_json::Value = serde_json::from_str(&format!(
            r#"[{{"a": 1200.50, "b\n": "é", "c": null}}, {{"a": "1200.50", "c": true}},
                {{"a": false, "b\n": "{}", "c": [{{"d": 1}}]}}]"#,
            "long ".repeat(1000)
        ))
        .unwrap();
        let table = Table::of_rows(rows.as_array().unwrap().iter().filter_map(|row| row.as_object()));
        let bytes = table.to_bytes();
        assert_eq!(Table::from_bytes(&bytes).unwrap().to_json(), rows);
        assert_eq!(table.hash(), sha256(&[&bytes]));
        assert!((0..bytes.len()).all(|end| Table::from_bytes(&bytes[..end]).is_none()));
        let lacking = table.select(&["gone".into()]).to_bytes();
        assert_eq!(Table::from_bytes(&lacking).unwrap().to_json(), json!([{}, {}, {}]));
    }
}
