//! Finds the one row that has each key, by the rules of a join.

use super::keys::{Keys, Numbering};
use super::matching;
use crate::tools::ToolError;
use countersign_model::plan::Args;
use countersign_model::table::Table;
use countersign_model::value::Matching;
use countersign_model::words;

/// Why a wanted row, given by its place, has no single match.
pub(in crate::tools::tables) enum Miss {
    Blank(usize),
    Absent(usize),
    Several(usize, Vec<usize>),
    Unsure(ToolError),
}

/// Such as `Invoice “INV-7”`. The table has only the columns of the key.
pub(in crate::tools::tables) fn key_in_words(keys: &Table, row: usize) -> String {
    let parts = keys
        .columns()
        .map(|(name, column)| format!("{name} “{}”", words::excerpt(column.get(row).text(), 60)));
    words::list(&parts.collect::<Vec<_>>())
}

/// For each wanted row, its place among those there. Both tables have only the columns of the key.
pub(in crate::tools::tables) fn row_of_each(
    wanted: &Table,
    there: &Table,
    with: &Args,
) -> Result<Vec<usize>, Miss> {
    let (mut ours, mut theirs) = (Keys::new(wanted, wanted.names()), Keys::new(there, there.names()));
    ours.agree_with(&mut theirs);
    let (mut numbering, matching) = (Numbering::default(), matching(with));
    let (our_keys, their_keys) = (ours.numbered(&mut numbering), theirs.numbered(&mut numbering));
    let mut alike = vec![Vec::new(); numbering.count()];
    their_keys.iter().enumerate().for_each(|(at, key)| alike[key.loose].push(at));
    let find = |row: usize| {
        let (key, near) = (our_keys[row], &alike[our_keys[row].loose]);
        let is_same = |at: &usize| matching == Some(Matching::Loose) || their_keys[*at].exact == key.exact;
        let matches: Vec<usize> = near.iter().copied().filter(is_same).collect();
        match (&matches[..], near.first()) {
            _ if ours.is_missing(row) => Err(Miss::Blank(row)),
            ([only], _) => Ok(*only),
            ([], Some(near)) if matching.is_none() => Err(Miss::Unsure(ours.nearly(row, &theirs, *near))),
            ([], _) => Err(Miss::Absent(row)),
            _ => Err(Miss::Several(row, matches)),
        }
    };
    (0..wanted.len()).map(find).collect()
}
