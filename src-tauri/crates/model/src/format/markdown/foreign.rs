//! Headings whose words may mean nothing to us, so that only their shape tells sections from steps.

use super::document::{Document, Kind};
use super::items::Style;
use super::{headings, series};
use crate::format::names;
use std::collections::HashSet;
use std::sync::LazyLock;

/// Common in plans, and not words of other languages too, as "plan", "test", "in" and "start" are.
const ENGLISH: &str = "the and with from your our this that these what when why how it if not are be will should must \
    into each all new up out before after then add apply approve ask build call change changes choose clean close \
    collect configure confirm connect copy count create define delete deploy disable download draft enable enter \
    find finish fix freeze generate get implement install make merge migrate move notify open pay prepare publish read \
    reconcile record refactor remove rename replace restart restore review run save select set switch tell turn upgrade \
    upload use validate verify wait write approach assumptions background checklist context current decisions dependencies \
    files goal goals next objective overview prerequisites procedure progress purpose requirements risks scope step \
    steps summary task tasks testing tools troubleshooting verification work";

/// Words that other languages have borrowed, so they count only in an English text.
const BORROWED: &str = "api app backend backup bank cache cleanup client code config cutover data database deployment design \
    docs email export frontend import invoices model monitoring network payments payroll release report reports rollout \
    schema security server service services setup storage tests ui update";

static ENGLISH_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| ENGLISH.split_whitespace().collect());

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

fn is_english(word: &str) -> bool {
    ENGLISH_WORDS.contains(word.to_ascii_lowercase().as_str())
}

/// Whether these headings are not evidently English. In an English text, it takes few of them to be.
fn are_foreign(document: &Document, headings: &[usize]) -> bool {
    const ENOUGH_TO_TELL: usize = 2000;
    let prose = document.lines.iter().filter(|line| matches!(line.kind, Kind::Text | Kind::Item(_)));
    let prose: Vec<&str> = prose.flat_map(|line| words(&line.text)).take(ENOUGH_TO_TELL).collect();
    let is_english_text = prose.iter().filter(|word| is_english(word)).count() * 12 > prose.len();
    let is_borrowed =
        |word: &str| word.ends_with("tion") || BORROWED.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    let counts = |word: &str| is_english(word) || is_english_text && is_borrowed(word);
    let english = headings.iter().filter(|at| words(document.words(**at)).any(counts)).count();
    !headings.is_empty() && english * if is_english_text { 8 } else { 2 } < headings.len()
}

pub(super) fn has_foreign_headings(document: &Document) -> bool {
    let headings =
        (0..document.lines.len()).filter(|at| matches!(document.lines[*at].kind, Kind::Heading(_)));
    are_foreign(document, &headings.collect::<Vec<_>>())
}

/// A section is named in a word or two, and a step in a sentence.
pub(super) fn are_names(document: &Document, headings: &[usize]) -> bool {
    let length = |at: &usize| {
        let text = document.words(*at);
        // Some scripts have no spaces, and about two signs to a word.
        let unspaced = text.chars().filter(|c| *c >= '\u{2e80}' && c.is_alphabetic()).count();
        text.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count().max(unspaced / 2)
    };
    headings.iter().filter(|at| length(at) <= 3).count() * 3 >= headings.len() * 2
}

/// Whether sibling headings are a document's sections: they are names, and only some of them hold work.
pub(super) fn are_sections(document: &Document, headings: &[usize]) -> bool {
    let holds_work = |at: &usize| {
        let is_listed = |line| document.item(line).is_some_and(|it| it.is_ordered() || it.ticked.is_some());
        let is_labelled = |line| document.item(line).is_some_and(|it| it.style == Style::Paragraph);
        document.blocks(document.inside(*at)).any(|line| is_listed(line) || is_labelled(line))
            || document.headings(document.inside(*at)).len() > 1
    };
    let mut running = headings.iter().filter(|at| document.count_step_blocks(&document.inside(**at)) > 0);
    let is_uneven = match (running.next(), running.next()) {
        (None, _) => headings.iter().any(holds_work) && !headings.iter().all(holds_work),
        (Some(only), None) => holds_work(only),
        _ => false,
    };
    is_uneven && are_names(document, headings)
}

/// In a text without marked sections: the short lines that each lead into a list of its own, if they are foreign.
pub(super) fn lead_ins(document: &Document, start: usize) -> Vec<usize> {
    let (mut found, mut is_before_list, mut is_within_count) = (Vec::new(), false, false);
    for (at, line) in document.lines.iter().enumerate().skip(start).rev() {
        match line.kind {
            Kind::Blank => continue,
            // What stands between "Step 1:" and "Step 2:" is a part of the first.
            Kind::Item(item) if item.style == Style::Paragraph && line.indent == 0 => {
                let label = series::label(document, at);
                if label.is_some_and(|label| !label.is_bare() || label.depth() == 1) {
                    return Vec::new();
                }
            }
            Kind::Item(item) if item.is_ordered() && line.indent == 0 => {
                is_within_count = matches!(item.style, Style::Numbered(2..));
            }
            Kind::Text if is_before_list && !is_within_count && line.indent == 0 => {
                let name = headings::without_decoration(&line.text);
                let has_colon = line.text.trim_end().trim_end_matches(['*', '_']).ends_with([':', '：']);
                let is_alone = !document.continues_paragraph(at) && !name.ends_with(['.', '。']);
                let is_name = (1..=4).contains(&names::normalised(name).split_whitespace().count());
                found.extend(((has_colon || is_alone) && is_name).then_some(at));
            }
            _ => {}
        }
        is_before_list = document.item(at).is_some();
    }
    found.reverse();
    if found.len() > 1 && are_foreign(document, &found) { found } else { Vec::new() }
}
