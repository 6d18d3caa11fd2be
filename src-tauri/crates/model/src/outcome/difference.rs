//! How an outcome differs from an earlier one, in the words that lead a revised plan's approval.
//!
//! Sentences say each kind of change once. The changed values themselves are kept whole, row by row.

mod fields;
#[cfg(test)]
mod tests;
mod wording;

use super::concerns::case::{Group, distinct, grouped, money, some_of};
use super::{ChangedEffect, Outcome, OutcomeDifference, OutcomeEffect};
use crate::{visible, words};
use rust_decimal::Decimal;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::hash::Hash;

/// The weightiest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Weight {
    Total,
    Recipient,
    Added,
    Amount,
    Link,
    Target,
    Removed,
    Safeguard,
    Content,
}

pub fn difference(earlier: &Outcome, later: &Outcome) -> OutcomeDifference {
    let partners = partners(earlier, later);
    let mut said: Vec<(Weight, String)> =
        totals(earlier, later).into_iter().map(|it| (Weight::Total, it)).collect();

    let (mut changes, mut changed, mut added) = (Vec::new(), Vec::new(), Vec::new());
    for ((row, new), partner) in later.rows().zip(&partners) {
        let Some(old) = partner.map(|at| &earlier.effects[at]) else {
            added.push(row);
            continue;
        };
        let all = fields::changes((earlier, old), (later, new));
        let values: Vec<_> = all.iter().map(|it| (it.name.clone(), it.old.clone(), it.new.clone())).collect();
        changed.extend((!values.is_empty()).then_some(ChangedEffect { row, values }));
        changes.extend(all.into_iter().map(|it| ((&new.step, it.name.clone(), it.weight), row, it)));
    }
    let has_total = !said.is_empty();
    said.extend(grouped(changes).flat_map(|group| wording::of_group(later, group, has_total)));

    let kept: HashSet<usize> = partners.iter().flatten().copied().collect();
    let gone: Vec<u32> =
        earlier.rows().map(|(row, _)| row).filter(|row| !kept.contains(&(*row as usize))).collect();
    said.extend(come_or_gone(later, &added, ["is new", "are new"]).map(|it| (Weight::Added, it)));
    said.extend(come_or_gone(earlier, &gone, ["is dropped", "are dropped"]).map(|it| (Weight::Removed, it)));
    if is_reordered(later, &partners) {
        said.push((Weight::Safeguard, "The steps take effect in another order.".into()));
    }

    said.sort_by_key(|(weight, _)| *weight);
    OutcomeDifference {
        sentences: said.iter().map(|(_, it)| visible::reveal(it).replace('\n', "↵")).collect(),
        added,
        changed,
        removed: gone.iter().map(|row| earlier.effects[*row as usize].sentence.clone()).collect(),
    }
}

/// For each later effect, the position of the earlier one that it is or was.
fn partners(earlier: &Outcome, later: &Outcome) -> Vec<Option<usize>> {
    fn pair<'a, K: Eq + Hash>(
        (earlier, later): (&'a Outcome, &'a Outcome),
        partners: &mut [Option<usize>],
        key: impl Fn(&'a Outcome, &'a OutcomeEffect) -> K,
    ) {
        let taken: HashSet<usize> = partners.iter().flatten().copied().collect();
        let mut free = HashMap::<K, VecDeque<usize>>::new();
        for (at, effect) in earlier.effects.iter().enumerate().filter(|(at, _)| !taken.contains(at)) {
            free.entry(key(earlier, effect)).or_default().push_back(at);
        }
        for (effect, partner) in later.effects.iter().zip(partners).filter(|(_, it)| it.is_none()) {
            *partner = free.get_mut(&key(later, effect)).and_then(VecDeque::pop_front);
        }
    }
    let (both, mut partners) = ((earlier, later), vec![None; later.effects.len()]);
    pair(both, &mut partners, |_, it| (&it.step, &it.key, &it.tool));
    // A step may have a new id, and an item a new key.
    pair(both, &mut partners, |_, it| &it.identity);
    pair(both, &mut partners, |outcome, it| (&it.tool, it.deed, outcome.item_of(it).map(|it| &it.label)));
    partners
}

/// Whether two effects for one item, or two for none, have changed places. The order of the items is the data's.
fn is_reordered(later: &Outcome, partners: &[Option<usize>]) -> bool {
    let mut last = HashMap::new();
    let mut pairs = later.effects.iter().zip(partners).filter_map(|(effect, at)| Some((effect.item, (*at)?)));
    pairs.any(|(item, at)| last.insert(item, at).is_some_and(|before| before > at))
}

fn paid(outcome: &Outcome) -> BTreeMap<String, Decimal> {
    let mut sums = BTreeMap::<String, Decimal>::new();
    for paid in outcome.totals_without(&HashSet::new()).iter().filter_map(|it| it.paid()) {
        let sum = sums.entry(paid.currency).or_default();
        *sum = sum.saturating_add(paid.amount.0);
    }
    sums
}

fn totals(earlier: &Outcome, later: &Outcome) -> Vec<String> {
    let (old, new) = (paid(earlier), paid(later));
    let all = |sums: &BTreeMap<String, Decimal>| {
        words::list(&sums.iter().map(|(currency, sum)| money(*sum, currency)).collect::<Vec<_>>())
    };
    if old.keys().ne(new.keys()) {
        return vec![match (old.is_empty(), new.is_empty()) {
            (true, _) => format!("It now pays {}.", all(&new)),
            (_, true) => format!("It no longer pays {}.", all(&old)),
            _ => format!("Total changes from {} to {}.", all(&old), all(&new)),
        }];
    }
    let moved = new.iter().zip(old.values()).filter(|((_, new), old)| new != old);
    let sentence = |((currency, new), old): ((&String, &Decimal), &Decimal)| {
        let (moves, from) = (if new > old { "rises" } else { "falls" }, money(*old, currency));
        let from = from.trim_end_matches(currency.as_str()).trim_end();
        format!("Total {moves} from {from} to {}.", money(*new, currency))
    };
    moved.map(sentence).collect()
}

/// "2 refunds and 2 emails are new: ch_7 and ch_9."
fn come_or_gone(outcome: &Outcome, rows: &[u32], [one, several]: [&str; 2]) -> impl Iterator<Item = String> {
    let effect = |row: u32| &outcome.effects[row as usize];
    // Those for items are told together, and the others step by step.
    let by_step =
        rows.iter().map(move |row| (effect(*row).item.is_none().then_some(&effect(*row).step), *row, ()));
    grouped(by_step).map(move |Group { rows, .. }| {
        let labels =
            distinct(rows.iter().filter_map(|row| Some(outcome.item_of(effect(*row))?.label.as_str())));
        let which = if labels.is_empty() { effect(rows[0]).sentence.clone() } else { some_of(&labels) };
        let are = if rows.len() == 1 { one } else { several };
        format!("{} {are}: {}.", outcome.counted(&rows), which.trim_end_matches('.'))
    })
}
