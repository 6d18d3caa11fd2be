//! Finds a series of steps in a stretch of a document: headings, list items or the rows of a table.

use super::document::{Document, Kind};
use super::fences::Block;
use super::items::{Item, Style, tick};
use super::{headings, numbering, tables};
use crate::format::label::Label;
use crate::format::names::{self, Role};
use std::collections::HashMap;
use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// "## Phase 1", "### Task 2".
    LabelledHeadings,
    /// "### 1. Pay", or "### Lesson 1: Pay" with a word that we do not know.
    NumberedHeadings,
    PlainHeadings,
    /// "- [ ] T001", "**Step 2:**".
    LabelledItems,
    NumberedItems,
    Boxes,
    Bullets,
    Table,
    /// "First, …", "Then …".
    OrdinalParagraphs,
    Paragraphs,
}

#[derive(Debug, Clone)]
pub(super) struct Series {
    pub form: Form,
    /// The lines of each step, its children included. A table is one entry, however many rows it has.
    pub steps: Vec<Range<usize>>,
}

impl Series {
    pub fn lines(&self) -> Range<usize> {
        self.steps.first().map_or(0, |first| first.start)..self.steps.last().map_or(0, |last| last.end)
    }

    pub fn count(&self) -> usize {
        self.steps
            .iter()
            .map(|lines| if self.form == Form::Table { lines.len().saturating_sub(2) } else { 1 })
            .sum()
    }

    /// Each step runs up to the next, so that whatever stands between them is the first one's.
    pub fn new(form: Form, starts: &[usize], end: usize) -> Option<Self> {
        let ends = starts.iter().skip(1).copied().chain([end]);
        let steps: Vec<_> = starts.iter().zip(ends).map(|(start, end)| *start..end).collect();
        (!steps.is_empty()).then_some(Self { form, steps })
    }
}

pub(super) fn label(document: &Document, at: usize) -> Option<Label> {
    Label::read(tick(document.words(at)).1)
}

/// The lines grouped by the family of their labels, in the order of first appearance.
fn families(labelled: &[(usize, Label)]) -> Vec<Vec<&(usize, Label)>> {
    let (mut places, mut families) = (HashMap::new(), Vec::<Vec<_>>::new());
    for entry in labelled {
        let place = *places.entry(entry.1.family()).or_insert(families.len());
        families.resize_with(families.len().max(place + 1), Vec::new);
        families[place].push(entry);
    }
    families
}

/// Every series of numbered headings among these, which are siblings.
pub(super) fn numbered_headings(document: &Document, headings: &[usize]) -> Vec<Series> {
    let any_label = |at: usize| label(document, at).or_else(|| Label::counted(document.words(at)));
    let labelled: Vec<_> = headings.iter().filter_map(|at| Some((*at, any_label(*at)?))).collect();
    let families = families(&labelled);
    let series = |family: &Vec<&(usize, Label)>| {
        let (first, own) = family[0];
        let is_known_word = label(document, *first).is_some_and(|label| !label.is_bare());
        let starts: Vec<usize> = family.iter().map(|(at, _)| *at).collect();
        let mut starts = numbering::with_inserted(document, &starts, headings);
        if is_known_word {
            // A lone "Phase 2.1" was put in later, and a "Final phase" was not given a number.
            let inserted = labelled
                .iter()
                .filter(|(at, other)| at > first && other.word == own.word && other.depth() > own.depth());
            let inserted: Vec<usize> = inserted.map(|(at, _)| *at).collect();
            let is_final = |at: &&usize| {
                names::normalised(document.words(**at)).starts_with(&format!("final {}", own.word))
            };
            starts.extend(headings.iter().filter(|at| *at > first).filter(is_final));
            starts.extend(inserted.iter().filter(|_| inserted.len() * 2 <= family.len()));
            starts.sort_unstable();
            starts.dedup();
        }
        let last = starts.last()?;
        // A later heading such as "3.1" or "Task 7" belongs to the last step, although it is of the same level.
        let is_part = |at: &&usize| {
            label(document, **at)
                .is_some_and(|other| other.depth() > own.depth() || own.is_phase() && !other.is_phase())
        };
        let parts = headings[headings.partition_point(|at| at <= last)..].iter().take_while(is_part);
        let end = document.lines[*parts.last().unwrap_or(last)].end;
        let form = if is_known_word { Form::LabelledHeadings } else { Form::NumberedHeadings };
        Series::new(form, &starts, end).filter(|_| starts.len() > 1 || is_known_word)
    };
    families.iter().take(8).filter_map(series).collect()
}

/// Sibling headings as steps, without those that name another kind of section.
/// Where `are_work` says that work is expected, "Tests" is a step, and so is anything between two steps.
pub(super) fn plain_headings(document: &Document, headings: &[usize], are_work: bool) -> Option<Series> {
    let is_step = |at: &usize| {
        let words = document.words(*at);
        !names::is_not_steps(words)
            || are_work && names::normalised(words).starts_with("test")
            || document.count_step_blocks(&document.inside(*at)) > 0
    };
    let span = &headings[headings.iter().position(is_step)?..=headings.iter().rposition(is_step)?];
    let starts: Vec<usize> = span.iter().copied().filter(|at| are_work || is_step(at)).collect();
    Series::new(Form::PlainHeadings, &starts, document.lines[*starts.last()?].end)
}

/// Prose as steps, one for each paragraph, or for each that starts with a word such as "Next".
pub(super) fn paragraphs(document: &Document, range: Range<usize>) -> Option<Series> {
    const ORDINALS: &str = "first firstly second secondly third fourth fifth sixth seventh eighth next then finally lastly last \
        zuerst dann danach zuletzt ensuite enfin primero luego finalmente";
    let is_prose = |at: &usize| {
        let line = &document.lines[*at];
        line.kind == Kind::Text
            && line.indent == 0
            && !document.continues_paragraph(*at)
            && line.text.starts_with(char::is_alphabetic)
    };
    let is_ordinal = |at: &usize| {
        let word = document.lines[*at].text.split([' ', ',']).next().unwrap_or("");
        ORDINALS.split(' ').any(|ordinal| word.eq_ignore_ascii_case(ordinal))
    };
    let all: Vec<usize> = document.blocks(range.clone()).filter(is_prose).collect();
    let mut ordinals: Vec<usize> = all.iter().copied().filter(is_ordinal).collect();
    if ordinals.len() < 2 {
        return Series::new(Form::Paragraphs, &all, range.end).filter(|series| series.steps.len() > 1);
    }
    // What comes before a "Then" is a step, although it does not say "First".
    if !document.lines[ordinals[0]].text.to_lowercase().starts_with("first") && all[0] < ordinals[0] {
        ordinals.insert(0, all[all.partition_point(|at| *at < ordinals[0]) - 1]);
    }
    Series::new(Form::OrdinalParagraphs, &ordinals, range.end)
}

/// Whether a line such as "Acceptance criteria:" introduces what follows it as something other than steps.
fn introduces_others(document: &Document, at: usize) -> bool {
    let text = document.lines[at].text.trim();
    let is_lead_in =
        text.trim_end_matches(['*', '_']).ends_with([':', '：']) || headings::inside_bold(text).is_some();
    let names_others = |name: names::Name| !name.is_steps() && (name.is_exact || text.len() < 36);
    document.lines[at].kind == Kind::Text && is_lead_in && names::of(text).is_some_and(names_others)
}

/// The items that stand directly in the range and could be steps.
fn items(document: &Document, range: Range<usize>) -> Vec<(usize, Item)> {
    let (mut items, mut before) = (Vec::new(), None);
    let mut others: Option<(bool, bool)> = None;
    for at in document.blocks(range) {
        match document.item(at) {
            Some(item) => {
                let class = (item.is_ordered(), item.ticked.is_some());
                let starts_list = !matches!(item.style, Style::Numbered(2..));
                if starts_list && before.is_some_and(|before| introduces_others(document, before)) {
                    others = Some(class);
                }
                others = others.filter(|others| *others == class);
                let is_step = || {
                    label(document, at).is_some_and(|label| !label.is_bare())
                        || document.count_step_blocks(&document.inside(at)) > 0
                };
                items.extend((others.is_none() || is_step()).then_some((at, item)));
            }
            None => others = None,
        }
        before = Some(at);
    }
    items
}

/// The items whose labels number one series, unless they are parts of a numbered list.
fn labelled_items(document: &Document, items: &[(usize, Item)]) -> Option<Vec<usize>> {
    let unnumbered = items.iter().filter(|(_, item)| !item.is_ordered());
    let labels = unnumbered.filter_map(|(at, item)| {
        let label = label(document, *at)?;
        // "- 2 copies" and "- 1.5 GB" are not numbered.
        let is_punctuated = document
            .words(*at)
            .get(..label.length)
            .is_some_and(|mark| mark.trim_end().ends_with(['.', ')', ':']));
        (!label.is_bare()
            || is_punctuated
            || label.depth() > 1 && (item.ticked.is_some() || item.style == Style::Paragraph))
            .then_some((*at, label))
    });
    let labelled: Vec<_> = labels.collect();
    let is_box = |at: usize| document.item(at).is_some_and(|item| item.ticked.is_some());
    let families = families(&labelled);
    let family = families.iter().find(|family| {
        let is_counting = family.iter().any(|(_, label)| label.number != family[0].1.number);
        is_counting || is_box(family[0].0) || family.len() > 1 && family[0].1.is_bare()
    })?;
    let (first, first_label) = family[0];
    let numbered = || items.iter().filter(|(_, item)| item.is_ordered()).map(|(at, _)| at);
    let is_enclosed = numbered().any(|at| at < first)
        && (first_label.depth() > 1
            || numbering::is_inserted_number(document.words(*first))
            || numbered().count() > family.len() && !is_box(*first));
    // A box without a label among boxes with labels is a step like them.
    let is_alike = |at: usize| {
        is_box(*first)
            && is_box(at)
            && at > *first
            && label(document, at).is_none()
            && !first_label.is_phase()
    };
    let is_member = |at: usize| family.binary_search_by_key(&at, |(at, _)| *at).is_ok() || is_alike(at);
    (!is_enclosed).then(|| items.iter().map(|(at, _)| *at).filter(|at| is_member(*at)).collect())
}

/// The list in a range that has no headings. Plain bullets count if `takes_bullets`, or if they hold a `yaml step` block.
pub(super) fn list(document: &Document, range: Range<usize>, takes_bullets: bool) -> Option<Series> {
    let items = items(document, range.clone());
    let has_block = |at: usize| document.count_step_blocks(&document.inside(at)) > 0;
    let those = |fits: &dyn Fn(&Item) -> bool| -> Vec<usize> {
        items.iter().filter(|(at, item)| fits(item) || has_block(*at)).map(|(at, _)| *at).collect()
    };
    let is_bullet = |item: &Item| item.style == Style::Bullet;
    let first = items.iter().map(|(_, item)| item).find(|item| item.is_ordered() || item.ticked.is_some());
    let (form, starts) = match (labelled_items(document, &items), first) {
        (Some(starts), _) => (Form::LabelledItems, starts),
        (None, Some(first)) if first.is_ordered() => (Form::NumberedItems, those(&Item::is_ordered)),
        (None, Some(_)) => (Form::Boxes, those(&|item| item.ticked.is_some())),
        (None, None) if takes_bullets || items.iter().any(|(at, _)| has_block(*at)) => {
            (Form::Bullets, those(&is_bullet))
        }
        (None, None) => return None,
    };
    let starts = match form {
        Form::LabelledItems | Form::NumberedItems => {
            numbering::with_inserted(document, &starts, &items.iter().map(|(at, _)| *at).collect::<Vec<_>>())
        }
        _ => starts,
    };
    let last = *starts.last()?;
    let after = document.lines[last].end.min(range.end)..range.end;
    let end = if owns_what_follows(document, &starts, after.clone()) { after.end } else { after.start };
    Series::new(form, &starts, end)
}

/// Whether what follows the last item without being indented is a part of it.
fn owns_what_follows(document: &Document, starts: &[usize], after: Range<usize>) -> bool {
    let Some((last, next)) = starts.last().zip(document.blocks(after.clone()).next()) else { return false };
    let has_tail = |pair: &&[usize]| document.blocks(document.lines[pair[0]].end..pair[1]).next().is_some();
    let depth = |at: usize| label(document, at).map(|label| label.depth());
    matches!(document.lines[next].kind, Kind::Fence(_))
        || document.blocks(after).any(|at| document.lines[at].kind == Kind::Fence(Block::Step))
        || document.item(*last).is_some_and(|item| item.style == Style::Paragraph)
        || document.item(next).is_some() && depth(next) > depth(*last)
        || starts.len() > 1 && starts.windows(2).filter(has_tail).count() * 2 >= starts.len()
}

/// The tables of steps in a range that has no headings.
pub(super) fn table(document: &Document, range: Range<usize>) -> Option<Series> {
    let tables = document
        .blocks(range)
        .filter(|at| document.lines[*at].kind == Kind::Table && tables::holds_steps(document, *at));
    let steps: Vec<_> = tables.map(|at| at..document.lines[at].end).collect();
    (!steps.is_empty()).then_some(Series { form: Form::Table, steps })
}

/// In a marked document: the numbered items, after the mark if the range has one.
pub(super) fn marked(document: &Document, range: Range<usize>) -> Option<Series> {
    let mark = document.blocks(range.clone()).find(|at| document.lines[*at].kind == Kind::Mark);
    let range = mark.map_or(range.start, |mark| mark + 1)..range.end;
    let starts: Vec<usize> = document
        .blocks(range.clone())
        .filter(|at| document.item(*at).is_some_and(|item| item.is_ordered()))
        .collect();
    let after = document.lines[*starts.last()?].end.min(range.end)..range.end;
    let has_block =
        document.blocks(after.clone()).any(|at| document.lines[at].kind == Kind::Fence(Block::Step));
    Series::new(Form::NumberedItems, &starts, if has_block { after.end } else { after.start })
}

/// The sub-steps in what a step holds.
pub(super) fn within_step(document: &Document, range: Range<usize>, is_phase: bool) -> Option<Series> {
    if document.is_exact() {
        return marked(document, range);
    }
    let (own, headings) = (document.before_headings(range.clone()), document.headings(range));
    let under_steps_heading = || {
        let is_steps = |at: &&usize| {
            names::of(document.words(**at)).is_some_and(|name| name.role == Role::Steps && name.is_exact)
        };
        within_step(document, document.inside(*headings.iter().find(is_steps)?), true)
    };
    // Labelled tasks are work wherever they stand, also under "Tests".
    let groups_of_tasks = || {
        let has_tasks = |at: &&usize| {
            let own = document.before_headings(document.inside(**at));
            list(document, own, false).is_some_and(|list| list.form == Form::LabelledItems)
        };
        let groups: Vec<usize> = headings.iter().filter(has_tasks).copied().collect();
        Series::new(Form::PlainHeadings, &groups, document.lines[*groups.last()?].end)
            .filter(|_| groups.len() > 1)
    };
    let groups = || {
        let has_boxes = |group: &Range<usize>| {
            group.clone().any(|at| document.item(at).is_some_and(|item| item.ticked.is_some()))
        };
        let is_enough = |series: &Series| {
            series.steps.len() > 1
                || has_boxes(&series.lines())
                || document.count_step_blocks(&series.lines()) > 0
        };
        plain_headings(document, &headings, false).filter(is_enough)
    };
    // A "3.1." is a step although no "3.2." follows it.
    let lone_part = || {
        let is_part =
            |at: &usize| document.item(*at).is_some() && numbering::is_inserted_number(document.words(*at));
        Series::new(
            Form::LabelledItems,
            &document.blocks(own.clone()).filter(is_part).collect::<Vec<_>>(),
            own.end,
        )
    };
    (numbered_headings(document, &headings).into_iter().next())
        .or_else(|| list(document, own.clone(), false))
        .or_else(|| table(document, own.clone()))
        .or_else(groups_of_tasks)
        .or_else(under_steps_heading)
        .or_else(groups)
        .or_else(lone_part)
        .or_else(|| list(document, own.clone(), is_phase))
}
