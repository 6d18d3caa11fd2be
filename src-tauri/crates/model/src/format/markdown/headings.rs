//! Headings however they are written: with marks, underlined, or only in bold. One of them is the title.

use super::document::{Document, Kind};
use super::foreign;
use super::items::{Item, Style};
use crate::format::label::Label;
use crate::format::names;

const LONGEST_UNMARKED: usize = 160;

pub(super) fn marked_level(text: &str) -> Option<u8> {
    let after = text.trim_start_matches('#');
    let level = u8::try_from(text.len() - after.len()).ok().filter(|level| (1..=6).contains(level))?;
    let lacks_its_space = level > 1 && after.starts_with(char::is_alphabetic);
    (after.is_empty() || after.starts_with(char::is_whitespace) || lacks_its_space).then_some(level)
}

/// Three dashes under a sentence or a list item are meant as a rule, whatever CommonMark makes of them.
pub(super) fn underlined_level(
    text: &str,
    next: &str,
    item: Option<Item>,
    follows_text: bool,
    is_habit: bool,
) -> Option<u8> {
    let is_made_of = |mark: u8| next.len() >= 2 && next.bytes().all(|byte| byte == mark);
    let level = [b'=', b'-'].into_iter().position(is_made_of)?;
    let is_deliberate = level == 0 || next.len() != 3 && next.len().abs_diff(text.chars().count()) <= 3;
    let is_sentence = text.ends_with(['.', '。'])
        || text.len() > LONGEST_UNMARKED
        || text.contains(":**")
        || text.contains("**:");
    let is_heading = match item {
        _ if text.starts_with(['>', '|', '<', '#']) => false,
        Some(item) => item.is_ordered() && !follows_text && (is_deliberate || is_habit && !is_sentence),
        None => is_deliberate || !follows_text && !is_sentence,
    };
    is_heading.then_some(if level == 0 { 1 } else { 2 })
}

/// The words of a text that is bold from end to end, but for a colon.
pub(super) fn inside_bold(text: &str) -> Option<&str> {
    let mark = ["**", "__"].into_iter().find(|mark| text.starts_with(mark))?;
    let inner = text.trim_end_matches([':', '：']).strip_prefix(mark)?.strip_suffix(mark)?;
    (!inner.contains(mark) && inner.contains(char::is_alphanumeric)).then(|| inner.trim())
}

pub(super) fn without_marks(line: &str) -> &str {
    let text = line.trim();
    if !text.starts_with('#') {
        return text;
    }
    let text = text.trim_start_matches('#');
    let unclosed = text.trim_end_matches('#');
    if unclosed.ends_with([' ', '\t']) { unclosed.trim() } else { text.trim() }
}

pub(super) fn without_decoration(line: &str) -> &str {
    let text = without_marks(line);
    inside_bold(text).unwrap_or(text).trim_end_matches([':', '：']).trim_end()
}

/// Picks the title, and takes lines for headings where the file has no better ones.
pub(super) fn settle(document: &mut Document, has_title: bool) {
    let title = if document.is_exact() { first_of_level_one(document) } else { title(document, has_title) };
    if let Some(title) = title {
        document.lines[title].kind = Kind::Title;
    }
    if !document.is_exact() {
        promote(document, title.map_or(0, |title| title + 1));
    }
}

fn levels(document: &Document) -> Vec<(usize, u8)> {
    let level = |(at, line): (usize, &super::document::Line)| match line.kind {
        Kind::Heading(level) => Some((at, level)),
        _ => None,
    };
    document.lines.iter().enumerate().filter_map(level).collect()
}

fn first_of_level_one(document: &Document) -> Option<usize> {
    document.lines.iter().position(|line| line.kind == Kind::Heading(1))
}

/// The words after "Plan:", which the format puts before a title.
pub(super) fn after_plan_label(text: &str) -> Option<&str> {
    let (label, title) = text.split_once([':', '：'])?;
    label.trim_end().eq_ignore_ascii_case("plan").then(|| title.trim())
}

/// Whether the words name the whole plan, and not one of its sections or steps.
fn names_a_plan(text: &str) -> bool {
    let is_about_plan =
        || ["plan", "runbook", "計画", "计划", "план"].iter().any(|word| text.to_lowercase().contains(word));
    Label::read(text).is_none()
        && names::of(text).is_none_or(|name| !name.is_exact || name.is_steps() && is_about_plan())
}

fn title(document: &Document, has_title: bool) -> Option<usize> {
    let levels = levels(document);
    let words = |at: usize| document.words(at);
    let mut top = levels.iter().enumerate().filter(|(_, (_, level))| *level == 1);
    if let Some((position, &(at, _))) = top.next() {
        let is_alone = top.next().is_none();
        let is_early = position == 0
            || position * 2 < levels.len() && !has_title && document.count_step_blocks(&(0..at)) == 0;
        let is_section = names::of(words(at)).is_some_and(|name| name.is_exact);
        let starts_series = || {
            Label::read(words(at)).is_some_and(|first| {
                let mut others = levels.iter().filter(|(other, level)| *level == 1 && *other != at);
                others.any(|(other, _)| {
                    Label::read(words(*other)).is_some_and(|label| label.family() == first.family())
                })
            })
        };
        let is_title =
            if is_section { !has_title && (is_alone || names_a_plan(words(at))) } else { !starts_series() };
        if is_early && is_title {
            return Some(at);
        }
    }
    if has_title {
        return None;
    }
    let first_heading = levels.first().map_or(document.lines.len(), |(at, _)| *at);
    let before_lists = (0..first_heading)
        .take_while(|at| document.item(*at).is_none_or(|item| item.style == Style::Paragraph));
    let lines: Vec<usize> =
        before_lists.filter(|at| document.lines[*at].kind == Kind::Text).take(20).collect();
    let text = |at: &usize| document.lines[*at].text.trim();
    let is_labelled = |at: &usize| after_plan_label(words(*at)).is_some_and(|title| !title.is_empty());
    let is_bold = |at: &usize| {
        inside_bold(text(at)).is_some_and(|inner| !inner.ends_with(':')) && names_a_plan(words(*at))
    };
    let holds_the_rest = |&(at, level): &(usize, u8)| {
        let is_outermost = levels[1..].iter().all(|(_, other)| *other > level);
        (is_labelled(&at) || is_outermost && names_a_plan(words(at))).then_some(at)
    };
    let stands_alone = |at: &usize| {
        text(at).len() <= 100
            && text(at).starts_with(char::is_alphanumeric)
            && !text(at).ends_with(['.', ':', '!', '?', ',', '。', '：'])
            && !text(at).contains(": ")
            && document.lines.get(at + 1).is_some_and(|next| next.kind != Kind::Text)
            && (*at == 0 || document.lines[at - 1].kind != Kind::Text)
            && names_a_plan(text(at))
    };
    (lines.iter().copied().find(|at| is_labelled(at) || is_bold(at)))
        .or_else(|| levels.first().and_then(holds_the_rest))
        .or_else(|| lines.iter().copied().take(2).find(stands_alone))
}

/// Where a file has no marked sections, bold lines and lines such as "Steps:" are its sections.
fn promote(document: &mut Document, start: usize) {
    let levels = levels(document);
    if levels.iter().any(|(_, level)| *level <= 2) {
        return;
    }
    let first_marked = levels.first().map_or(usize::MAX, |(at, _)| *at);
    let lead_ins = foreign::lead_ins(document, start);
    let mut outer_labels: Vec<Label> = Vec::new();
    // After a bare "Steps", the bold lines that name no other section are those steps.
    let mut is_under_steps = false;
    for at in start..document.lines.len() {
        let line = &document.lines[at];
        let is_paragraph =
            line.kind == Kind::Text || document.item(at).is_some_and(|item| item.style == Style::Paragraph);
        if !is_paragraph || line.indent > 0 || line.text.len() > LONGEST_UNMARKED {
            continue;
        }
        let (text, words) = (line.text.trim(), without_decoration(&line.text));
        let has_colon = text.trim_end_matches(['*', '_']).ends_with([':', '：']);
        let is_bold = inside_bold(text).is_some();
        let follows_blank =
            at == start || document.lines[at - 1].kind != Kind::Text && document.item(at - 1).is_none();
        if !(is_bold || has_colon || follows_blank && words.len() < 40 && !text.ends_with('.')) {
            continue;
        }
        let name = names::of(words).filter(|name| name.is_exact || is_bold && !has_colon);
        let is_heading = match Label::read(words) {
            Some(_) if !is_bold => false,
            Some(label) if at < first_marked => {
                outer_labels.extend((outer_labels.len() < 8).then_some(label));
                true
            }
            Some(label) => {
                label.is_phase() || outer_labels.iter().any(|outer| outer.family() == label.family())
            }
            None if has_colon || !is_bold => {
                (name.is_some() || lead_ins.binary_search(&at).is_ok())
                    && at < first_marked
                    && outer_labels.is_empty()
            }
            None => {
                at < first_marked
                    || name.is_some()
                    || document.lines[at - 1].kind == Kind::Blank && !text.contains('.')
            }
        };
        if is_heading {
            let is_known = name
                .is_some_and(|name| name.is_exact || !name.is_steps() && name.role != names::Role::Beside)
                && Label::read(words).is_none();
            let is_nested = is_under_steps && !is_known && levels.is_empty();
            document.lines[at].kind = Kind::Heading(if is_nested { 3 } else { 2 });
            if !is_nested {
                let next = document.lines[at + 1..].iter().find(|line| line.kind != Kind::Blank);
                is_under_steps = name.is_some_and(|name| name.is_steps())
                    && next.is_some_and(|next| next.text.starts_with("**"));
            }
        }
    }
}
