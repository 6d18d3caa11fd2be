//! Finds the amounts of a call that only say again what another says: a total's lines, or its net and its tax.

use super::amounts::is_unit_word;
use super::fields::words_of;
use countersign_model::tool::{Action, Decides};
use countersign_model::value::number;
use rust_decimal::Decimal;
use std::collections::BTreeMap;

const TOTAL: &[&str] = &["total", "sum", "gross"];
const SUBTOTAL: &[&str] = &["subtotal", "net"];
const PLAIN: &[&str] = &["amount", "amt", "value", "money", "betrag", "montant", "importe"];
const FILLERS: &[&str] = &["grand", "due", "payment", "invoice", "order", "control", "ctrl", "price"];
/// These are what a payment is made of. A fee beside an amount may come on top of it.
const PARTS: &[&str] = &["subtotal", "net", "price", "unit", "principal"];
const BREAKDOWNS: &[&str] = &["line", "lines", "items", "breakdown", "details", "allocations", "splits"];
/// Among more fields than this, only all of them together are tried.
const MOST_TO_COMBINE: usize = 10;

/// How much a name claims to cover.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Subtotal,
    Amount,
    Total,
}

/// Nothing for the name of a part, such as `fee_amount` or `total_tax`.
pub(super) fn rank(name: &str) -> Option<Rank> {
    let words = words_of(name);
    let has = |known: &[&str]| words.iter().any(|word| known.contains(&word.as_str()));
    let is_known = |word: &String| {
        is_unit_word(word) || [TOTAL, SUBTOTAL, PLAIN, FILLERS].iter().any(|it| it.contains(&word.as_str()))
    };
    let ranks = [(SUBTOTAL, Rank::Subtotal), (TOTAL, Rank::Total), (PLAIN, Rank::Amount)];
    ranks.into_iter().find(|(names, _)| has(names) && words.iter().all(is_known)).map(|(_, rank)| rank)
}

#[derive(Default)]
struct Node<'a> {
    own: Vec<(&'a str, Decimal)>,
    inside: BTreeMap<&'a str, Node<'a>>,
}

/// A field, with the amounts in it that still count.
struct Part<'a> {
    name: &'a str,
    is_list: bool,
    amounts: Vec<(&'a str, Decimal)>,
}

/// The pointers of the amounts that must not be counted. None while any amount is not known.
pub(super) fn restated(action: &Action) -> Vec<String> {
    let mut root = Node::default();
    for field in action.decisive.iter().filter(|it| it.decides == Decides::Amount) {
        let node =
            field.pointer.split('/').fold(&mut root, |node, name| node.inside.entry(name).or_default());
        for value in &field.values {
            let Some(amount) = number::plain(value) else { return Vec::new() };
            node.own.push((field.pointer.as_str(), amount));
        }
    }
    let mut found = Vec::new();
    root.counted(&mut found);
    found.dedup();
    found
}

impl<'a> Node<'a> {
    fn counted(self, restated: &mut Vec<String>) -> Vec<(&'a str, Decimal)> {
        let part = |(name, node): (&'a str, Node<'a>)| {
            let is_list = node.inside.keys().any(|key| key.parse::<usize>().is_ok());
            Part { name, is_list, amounts: node.counted(restated) }
        };
        let mut parts: Vec<Part<'a>> = self.inside.into_iter().map(part).collect();
        let ranked = parts.iter().enumerate().filter(|(_, part)| !part.is_list);
        let mut heads: Vec<_> = ranked.filter_map(|(at, part)| Some((rank(part.name)?, at))).collect();
        heads.sort();
        for (rank, head) in heads {
            while let Some(covered) = covered_by(&parts, head, rank) {
                for at in covered {
                    restated.extend(parts[at].amounts.drain(..).map(|(pointer, _)| pointer.to_owned()));
                }
            }
        }
        self.own.into_iter().chain(parts.into_iter().flat_map(|part| part.amounts)).collect()
    }
}

impl Part<'_> {
    fn says(&self, known: &[&str]) -> bool {
        words_of(self.name).iter().any(|word| known.contains(&word.as_str()))
    }

    fn sum(&self) -> Decimal {
        let sum = self.amounts.iter().fold(Decimal::ZERO, |sum, (_, amount)| sum.saturating_add(*amount));
        if self.says(&["discount", "discounts"]) { -sum.abs() } else { sum }
    }
}

/// Other parts that add up to the head, or else its lines, which may leave out such things as tax.
fn covered_by(parts: &[Part], head: usize, head_rank: Rank) -> Option<Vec<usize>> {
    let total = Some(parts[head].sum()).filter(|total| !total.is_zero())?;
    let is_other = |at: &usize| {
        *at != head && !parts[*at].amounts.is_empty() && rank(parts[*at].name) <= Some(head_rank)
    };
    let others: Vec<usize> = (0..parts.len()).filter(is_other).collect();
    let is_substance =
        |part: &Part| part.is_list || part.says(PARTS) || part.says(BREAKDOWNS) || rank(part.name).is_some();
    let adds_up = |some: &Vec<usize>| {
        some.iter().fold(Decimal::ZERO, |sum, at| sum.saturating_add(parts[*at].sum())) == total
            && (head_rank == Rank::Total || some.iter().any(|at| is_substance(&parts[*at])))
    };
    let choices = if others.len() > MOST_TO_COMBINE { 0 } else { 1usize << others.len() };
    let chosen = |choice: usize| -> Vec<usize> {
        others.iter().enumerate().filter(|(bit, _)| (choice >> bit) & 1 == 1).map(|(_, at)| *at).collect()
    };
    let is_lines = |at: &&usize| parts[**at].says(BREAKDOWNS) && parts[**at].sum().abs() <= total.abs();
    let exact = std::iter::once(others.clone()).chain((1..choices).rev().map(chosen)).find(adds_up);
    exact.or_else(|| others.iter().find(is_lines).map(|at| vec![*at]))
}
