//! Keeps both sides' edits of one text, sentence by sentence, so that what they share is there once.

use super::records::Sides;
use crate::compare::{self, DiffTag};

/// What one side did at a sentence of the base. The last of a list stands for the text's end.
#[derive(Clone, Default)]
struct Edit<'a> {
    inserted: Vec<&'a str>,
    kept: Option<&'a str>,
}

/// What either side added and neither removed. Where both wrote, their words come before mine.
pub(super) fn keep_both(texts: Sides<&str>) -> String {
    let Sides { base, mine, theirs } = texts.map(sentences);
    let mut merged = String::new();
    for (at, (mine, theirs)) in edits(&base, &mine).into_iter().zip(edits(&base, &theirs)).enumerate() {
        for change in changes(&theirs.inserted, &mine.inserted) {
            theirs.inserted[change.old_range()].iter().for_each(|sentence| push(&mut merged, sentence));
            if change.tag() != DiffTag::Equal {
                mine.inserted[change.new_range()].iter().for_each(|sentence| push(&mut merged, sentence));
            }
        }
        if let (Some(mine), Some(theirs)) = (mine.kept, theirs.kept) {
            push(&mut merged, if mine == base[at] { theirs } else { mine });
        }
    }
    merged.trim_start_matches('\n').into()
}

fn changes(old: &[&str], new: &[&str]) -> Vec<compare::DiffOp> {
    let [old, new] = [old, new].map(|sentences| sentences.iter().map(|it| it.trim()).collect::<Vec<_>>());
    compare::pieces(&old, &new)
}

fn edits<'a>(base: &[&str], side: &[&'a str]) -> Vec<Edit<'a>> {
    let mut edits = vec![Edit::default(); base.len() + 1];
    for change in changes(base, side) {
        let (old, new) = (change.old_range(), &side[change.new_range()]);
        match change.tag() {
            DiffTag::Equal => old.zip(new).for_each(|(at, sentence)| edits[at].kept = Some(sentence)),
            _ => edits[old.start].inserted.extend(new),
        }
    }
    edits
}

/// Each starts with the white space before it.
fn sentences(text: &str) -> Vec<&str> {
    let text = text.trim_end();
    let (mut found, mut start) = (Vec::new(), 0);
    for (at, space) in text.match_indices([' ', '\n']) {
        let piece = &text[start..at];
        // "1." begins an item, and ends no sentence.
        let is_sentence = || piece.ends_with(['.', '!', '?']) && piece.contains(char::is_alphabetic);
        if !piece.trim_start().is_empty() && (space == "\n" || is_sentence()) {
            found.push(piece);
            start = at;
        }
    }
    found.extend(Some(&text[start..]).filter(|rest| !rest.is_empty()));
    found
}

fn push(text: &mut String, sentence: &str) {
    if text.is_empty() {
        return text.push_str(sentence.strip_prefix(' ').unwrap_or(sentence));
    }
    // It began its own text, so nothing parts it from what is now before it.
    if !sentence.starts_with(char::is_whitespace) {
        text.push_str(if sentence.starts_with(['-', '*', '|']) { "\n" } else { "\n\n" });
    }
    text.push_str(sentence);
}
