//! Word-by-word differences.

use super::{MarkedText, TextMark};
use crate::compare::{self, DiffTag};
use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};
use std::sync::LazyLock;

/// Lines narrow a text down to sentences, and those to words, so that a huge text costs little more than
/// reading it.
#[derive(Clone, Copy)]
enum Unit {
    Line,
    Sentence,
    Word,
}

/// Shorter stretches go straight to words, which survives a change of punctuation.
const SHORT_BYTES: usize = 4_000;
/// The units that one text may have searched. Past them, a changed stretch is marked as a whole.
const SEARCH_BUDGET: usize = 200_000;

pub(super) fn difference(old: &str, new: &str) -> Vec<MarkedText> {
    let mut marker = Marker { budget: SEARCH_BUDGET, ..Marker::default() };
    marker.compare(old, new, Unit::Line);
    marker.flush();
    marker.pieces
}

pub(super) fn whole(mark: TextMark, text: String) -> Vec<MarkedText> {
    if text.is_empty() { Vec::new() } else { vec![MarkedText { mark, text }] }
}

fn split(text: &str, unit: Unit) -> Vec<&str> {
    match unit {
        Unit::Line => text.split_inclusive('\n').collect(),
        Unit::Sentence => text.split_inclusive(['.', ',', ';', '\n', '。', '，', '、']).collect(),
        Unit::Word => words(text),
    }
}

/// Chinese and Japanese have no spaces, so their words come from a dictionary.
fn words(text: &str) -> Vec<&str> {
    static SEGMENTER: LazyLock<WordSegmenterBorrowed> =
        LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));
    let bounds: Vec<usize> = SEGMENTER.segment_str(text).collect();
    bounds.windows(2).map(|word| &text[word[0]..word[1]]).collect()
}

#[derive(Default)]
struct Marker {
    pieces: Vec<MarkedText>,
    budget: usize,
    // The change that is being gathered, and the unchanged text since.
    removed: String,
    added: String,
    same: String,
}

impl Marker {
    fn compare(&mut self, old: &str, new: &str, unit: Unit) {
        if old.is_empty() || new.is_empty() || self.budget == 0 {
            return self.changed(old, new);
        }
        let finer = |old: &str, new: &str| match unit {
            Unit::Word => None,
            Unit::Line if old.len() + new.len() > SHORT_BYTES => Some(Unit::Sentence),
            _ => Some(Unit::Word),
        };
        let (old, new) = (split(old, unit), split(new, unit));
        let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        let (old_middle, new_middle) = (&old[head..old.len() - tail], &new[head..new.len() - tail]);
        self.same.extend(old[..head].iter().copied());
        if let Some(rest) = self.budget.checked_sub(old_middle.len() + new_middle.len()) {
            self.budget = rest;
            for operation in compare::pieces(old_middle, new_middle) {
                let (tag, old_range, new_range) = operation.as_tag_tuple();
                let (old, new) = (old_middle[old_range].concat(), new_middle[new_range].concat());
                match (tag, finer(&old, &new)) {
                    (DiffTag::Equal, _) => self.same.push_str(&old),
                    (_, Some(unit)) => self.compare(&old, &new, unit),
                    (_, None) => self.changed(&old, &new),
                }
            }
        } else {
            self.changed(&old_middle.concat(), &new_middle.concat());
        }
        self.same.extend(old[old.len() - tail..].iter().copied());
    }

    fn changed(&mut self, old: &str, new: &str) {
        let gathering = !(self.removed.is_empty() && self.added.is_empty());
        // A rewritten phrase reads better as one change than as its words with the spaces left standing.
        if gathering && matches!(self.same.as_str(), "" | " ") {
            self.removed.push_str(&self.same);
            self.added.push_str(&self.same);
            self.same.clear();
        } else {
            self.flush();
        }
        self.removed.push_str(old);
        self.added.push_str(new);
    }

    fn flush(&mut self) {
        self.pieces.extend(whole(TextMark::Removed, std::mem::take(&mut self.removed)));
        self.pieces.extend(whole(TextMark::Added, std::mem::take(&mut self.added)));
        self.pieces.extend(whole(TextMark::Same, std::mem::take(&mut self.same)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn marked(old: &str, new: &str) -> Vec<String> {
        let sign = |piece: MarkedText| match piece.mark {
            TextMark::Same => None,
            TextMark::Added => Some(format!("+{}", piece.text)),
            TextMark::Removed => Some(format!("-{}", piece.text)),
        };
        difference(old, new).into_iter().filter_map(sign).collect()
    }

    fn side(pieces: &[MarkedText], without: TextMark) -> String {
        pieces.iter().filter(|piece| piece.mark != without).map(|piece| piece.text.as_str()).collect()
    }

    #[test]
    fn one_changed_word_marks_one_word() {
        assert_eq!(marked("Pay within three days.", "Pay within thirty days."), ["-three", "+thirty"]);
        assert_eq!(marked("Pay 1,000.50 now", "Pay 1,000.60 now"), ["-1,000.50", "+1,000.60"]);
        assert_eq!(marked("Оплатить счёт завтра", "Оплатить заказ завтра"), ["-счёт", "+заказ"]);
        assert_eq!(marked("请在周五前完成退款手续", "请在周五前完成付款手续"), ["-退款", "+付款"]);
        assert_eq!(marked("金曜日までに返金します", "金曜日までに送金します"), ["-返金", "+送金"]);
    }

    #[test]
    fn a_rewritten_phrase_is_one_change() {
        assert_eq!(
            marked("Ask the sales team first", "Ask our legal desk first"),
            ["-the sales team", "+our legal desk"]
        );
    }

    #[test]
    fn distant_changes_in_one_huge_line_stay_small() {
        let filler: String = (0..30_000).map(|n| format!("Row {n} is fine. ")).collect();
        let marks = marked(&format!("One. {filler}Two."), &format!("Uno. {filler}Dos."));
        assert_eq!(marks, ["-One", "+Uno", "-Two", "+Dos"]);
    }

    #[test]
    fn past_the_budget_a_stretch_is_marked_whole_and_nothing_is_lost() {
        let lines =
            |step: usize| (0..SEARCH_BUDGET).map(|n| format!("{}\n", n * step % 7)).collect::<String>();
        let (old, new) = (lines(2), lines(3));
        let pieces = difference(&old, &new);
        assert!(pieces.len() <= 4);
        assert!(side(&pieces, TextMark::Added) == old && side(&pieces, TextMark::Removed) == new);
    }

    proptest! {
        #![proptest_config(crate::format::arbitrary::config(256))]

        #[test]
        fn the_pieces_spell_both_texts(old in "[ab \n.退款が\u{202e}]{0,40}", new in "[ab \n.退款が\u{202e}]{0,40}") {
            let pieces = difference(&old, &new);
            prop_assert_eq!(side(&pieces, TextMark::Added), old);
            prop_assert_eq!(side(&pieces, TextMark::Removed), new);
        }
    }
}
