//! The sentences for one value that changes in some of a step's effects.

use super::Weight;
use super::fields::Change;
use crate::compare::{self, DiffOp, DiffTag};
use crate::outcome::Outcome;
use crate::outcome::concerns::case::{Group, by_count, distinct, figure, grouped, some_of};
use crate::outcome::concerns::mentions::{Mentioned, mentions};
use crate::risk::Effect;
use crate::value::number;
use crate::words;
use similar::DiffableStr;
use std::collections::HashSet;
use std::ops::Range;

/// Longer values are told by their changed parts.
const SHOWN_WHOLE: usize = 80;
/// A longer changed part is told by its length and its start. The changed row has all of it.
const SHOWN_PART: usize = 300;
/// Comparing word by word takes more than linear time.
const MOST_COMPARED: usize = 4_000;
const MOST_WAYS: usize = 3;

/// The whole words between what the two texts start and end with.
fn middles<'a>(old: &'a str, new: &'a str) -> (&'a str, &'a str) {
    fn shared<'a>(old: impl Iterator<Item = &'a str>, new: impl Iterator<Item = &'a str>) -> usize {
        old.zip(new).take_while(|(old, new)| old == new).map(|(word, _)| word.len()).sum()
    }
    let words = |text: &'a str| text.split_inclusive(char::is_whitespace);
    let start = shared(words(old), words(new));
    let (old, new) = (&old[start..], &new[start..]);
    let end = shared(words(old).rev(), words(new).rev());
    let (old, new) = (&old[..old.len() - end], &new[..new.len() - end]);
    match new.strip_prefix(old).filter(|rest| rest.starts_with(char::is_whitespace)) {
        Some(added) => ("", added),
        None => (old, new),
    }
}

fn part(text: &str) -> String {
    match text.trim() {
        "" => "spacing".into(),
        text if text.chars().nth(SHOWN_PART).is_none() => words::quoted(text),
        text => format!(
            "{} words that start “{}”",
            figure(text.split_whitespace().count()),
            words::excerpt(text, SHOWN_WHOLE)
        ),
    }
}

/// "changes from 61.00 to 101.00", "gains “Pay today.”"
fn edit(change: &Change) -> String {
    let clause = |(old, new): (&str, &str)| match () {
        _ if old.split_whitespace().eq(new.split_whitespace()) => "changes in its spacing".into(),
        _ if old.trim().is_empty() => format!("gains {}", part(new)),
        _ if new.trim().is_empty() => format!("loses {}", part(old)),
        _ => format!("changes from {} to {}", part(old), part(new)),
    };
    let (old, new) = (change.old.as_str(), change.new.as_str());
    if is_whole(change) {
        return clause((old, new));
    }
    let (old, new) = middles(old, new);
    if old.len().max(new.len()) <= SHOWN_WHOLE || old.len().max(new.len()) > MOST_COMPARED {
        return clause((old, new));
    }
    let (old, new) = (old.tokenize_words(), new.tokenize_words());
    let steps = compare::pieces(&old, &new);
    let stretch = |words: &[&str], ops: &[DiffOp], side: fn(&DiffOp) -> Range<usize>| -> String {
        ops.iter().flat_map(|op| &words[side(op)]).copied().collect()
    };
    // Changes with only a space between them are one.
    let places = steps.split(|op| op.tag() == DiffTag::Equal && op.old_range().len() > 1);
    let places =
        places.map(|ops| (stretch(&old, ops, DiffOp::old_range), stretch(&new, ops, DiffOp::new_range)));
    let mut clauses: Vec<String> =
        places.filter(|(old, new)| old != new).map(|(old, new)| clause((&old, &new))).collect();
    if clauses.len() > 2 * MOST_WAYS {
        let more = clauses.drain(MOST_WAYS..).count();
        clauses.push(format!("changes in {} more places", figure(more)));
    }
    words::list(&clauses)
}

fn is_whole(change: &Change) -> bool {
    let is_short = |text: &str| text.len() <= SHOWN_WHOLE && !text.contains('\n');
    is_short(&change.old) && is_short(&change.new)
}

fn gained_links(later: &Outcome, group: &Group<(&String, String, Weight), Change>) -> Option<String> {
    let hosts =
        |text: &str| mentions(text).into_iter().filter(|it| it.kind == Mentioned::Host).collect::<Vec<_>>();
    let gains = group.found.iter().zip(&group.rows).flat_map(|(change, row)| {
        let (new, old) = (hosts(&change.new), HashSet::<_>::from_iter(hosts(&change.old)));
        new.into_iter().filter(move |it| !old.contains(it)).map(|it| ((), *row, it.name))
    });
    let Group { rows, found, .. } = grouped(gains).next()?;
    let hosts = some_of(&distinct(found.iter().map(String::as_str)));
    Some(format!("{} {} a link to {hosts}.", later.counted(&rows), by_count(&rows, "gains", "gain")))
}

/// `has_total` if the change of the total is said already.
pub(super) fn of_group(
    later: &Outcome,
    group: Group<(&String, String, Weight), Change>,
    has_total: bool,
) -> Vec<(Weight, String)> {
    let (step, name, weight) = (group.cause.0, group.cause.1.as_str(), group.cause.2);
    let rises = |it: &Change| Some(number::plain(&it.new)? > number::plain(&it.old)?);
    let is_in_total = has_total
        && weight == Weight::Amount
        && later.effects[group.rows[0] as usize].effect == Effect::Payment
        && group.rows.len() == later.effects.iter().filter(|it| it.step == *step).count()
        && group.found.iter().all(|it| rises(it) == rises(&group.found[0]));
    if is_in_total {
        return Vec::new();
    }
    let is_in_step = group.found.len() == group.rows.len();
    let link = (weight == Weight::Content && is_in_step).then(|| gained_links(later, &group)).flatten();
    let mut said = Vec::from_iter(link.map(|it| (Weight::Link, it)));
    let mut say = |rows: &[u32], change: &Change, is_example: bool| {
        let effect = &later.effects[rows[0] as usize];
        let label = later
            .item_of(effect)
            .map(|it| it.label.as_str())
            .or(effect.with.get("path").and_then(|it| it.as_str()));
        let (counted, edit) = (later.counted(rows), edit(change));
        let which = label.filter(|_| rows.len() == 1).map(|it| format!(" ({it})")).unwrap_or_default();
        let sentence = match () {
            _ if is_example => {
                format!("The {name} of {counted} changes: for {}, it {edit}.", label.unwrap_or("one"))
            }
            _ if change.old.is_empty() && weight <= Weight::Target => {
                let to = if weight == Weight::Recipient && name.ends_with("copy") { " to" } else { ":" };
                let a = if name.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" };
                format!("{counted}{which} {} {a} {name}{to} {}.", by_count(rows, "gains", "gain"), change.new)
            }
            _ => format!("The {name} of {counted}{which} {edit}."),
        };
        said.push((weight, sentence));
    };
    // Where most change in one way, the few that change otherwise must not hide behind them.
    let rows = group.rows.iter().chain(std::iter::repeat(&group.rows[0]));
    let by_way = group.found.iter().zip(rows).map(|(it, row)| (middles(&it.old, &it.new), *row, it));
    let ways: Vec<_> = grouped(by_way).collect();
    if ways.len() <= MOST_WAYS && is_in_step {
        for way in &ways {
            let is_alike = way.found.iter().all(|it| it.old == way.found[0].old);
            let (old, new) = way.cause;
            let middle =
                Change { name: String::new(), weight, old: format!("{old}\n"), new: format!("{new}\n") };
            say(&way.rows, if is_alike { way.found[0] } else { &middle }, false);
        }
    } else if group.found.iter().all(|it| it.new == group.found[0].new && is_whole(it)) {
        let counted = later.counted(&group.rows);
        said.push((
            weight,
            format!("The {name} of {counted} becomes {}.", words::quoted(&group.found[0].new)),
        ));
    } else {
        say(&group.rows, &group.found[0], true);
    }
    said
}
