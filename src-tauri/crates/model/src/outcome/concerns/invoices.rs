//! Knows an invoice again inside a payment that is for several, or for another amount.

use super::case::Case;
use super::columns::{has_any, words_in};
use super::mentions::squashed;
use super::past::{Made, Paid};
use super::payees::{holds, is_number, is_of_payee, parts};
use super::repeats::MOST_COMPARED;
use crate::outcome::OutcomeEffect;
use crate::risk::Effect;
use serde_json::Value;
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

pub(super) struct Invoices<'a> {
    case: &'a Case<'a>,
    /// What the data has in its columns of invoice numbers.
    numbers: HashSet<&'a str>,
    /// Those whose whole row is there twice.
    doubled: HashSet<&'a str>,
    /// By recipient, the latest payments, as positions in `words` and in the past's.
    by_account: HashMap<String, Vec<usize>>,
    words: Vec<OnceCell<Vec<String>>>,
}

fn is_of_numbers(column: &str) -> bool {
    let words = words_in(column);
    has_any(&words, "invoice,bill,rechnung,rechnungsnummer")
        && !has_any(&words, "date,due,amount,total,batch,to,address,period,month,year")
}

/// A short number is among a payment's other values by chance.
fn is_telling(parts: &[String]) -> bool {
    parts.iter().any(|it| is_number(it))
        && (parts.concat().len() > 4 || !parts.iter().all(|it| is_number(it)))
}

impl<'a> Invoices<'a> {
    pub(super) fn of(case: &'a Case) -> Self {
        let (mut numbers, mut by_account) = (HashSet::new(), HashMap::<_, Vec<_>>::new());
        let (mut doubled, pays) =
            (HashSet::new(), case.outcome.effects.iter().any(|it| it.effect == Effect::Payment));
        for table in case.outcome.data.iter().map(|it| &it.table).filter(|_| pays) {
            for (at, _) in table.columns.iter().enumerate().filter(|(_, name)| is_of_numbers(name)) {
                let mut rows = HashSet::new();
                for (row, number) in table.rows.iter().filter_map(|row| Some((row, row.get(at)?.trim()))) {
                    if number.contains(char::is_numeric) {
                        numbers.insert(number);
                        doubled.extend((!rows.insert(row)).then_some(number));
                    }
                }
            }
        }
        let recent = case.past.recent.iter().enumerate();
        for (at, paid) in recent.filter(|(_, it)| !numbers.is_empty() && case.past.counts(&it.made)) {
            paid.recipients.iter().for_each(|to| by_account.entry(squashed(to)).or_default().push(at));
        }
        Self { case, numbers, doubled, by_account, words: vec![OnceCell::new(); case.past.recent.len()] }
    }

    /// Those that the value is, or lists.
    fn named(&self, value: &Value, found: &mut Vec<&'a str>) {
        match value {
            Value::Object(fields) => fields.values().for_each(|it| self.named(it, found)),
            Value::Array(items) => items.iter().for_each(|it| self.named(it, found)),
            Value::String(text) => {
                let pieces = text.split([',', ';', '\n']).map(str::trim).chain(text.split([' ', ',', ';']));
                found.extend(pieces.filter_map(|piece| self.numbers.get(piece)));
            }
            other => found.extend(self.numbers.get(&*other.to_string())),
        }
    }

    fn named_by(&self, effect: &OutcomeEffect) -> Vec<&'a str> {
        let mut found = Vec::new();
        effect.with.values().for_each(|it| self.named(it, &mut found));
        found
    }

    /// Whether the payment is for invoices, and the earlier one was for none of them.
    pub(super) fn are_others(&self, effect: &OutcomeEffect, paid: &Paid) -> bool {
        let own = self.named_by(effect);
        if own.is_empty() {
            return false;
        }
        let earlier = parts(&paid.words);
        own.iter().all(|it| !holds(&earlier, &parts(it)))
    }

    /// Whether one of the call's lists has an invoice twice.
    pub(super) fn lists_twice(&self, effect: &OutcomeEffect) -> bool {
        !self.doubled.is_empty() && effect.with.values().any(|it| self.has_double(it))
    }

    fn has_double(&self, value: &Value) -> bool {
        let names_any = |value: &&Value| {
            let mut found = Vec::new();
            self.named(value, &mut found);
            !found.is_empty()
        };
        let mut seen = HashSet::new();
        match value {
            Value::Object(fields) => fields.values().any(|it| self.has_double(it)),
            Value::Array(items) => {
                items.iter().filter(names_any).any(|it| !seen.insert(it.to_string()) || self.has_double(it))
            }
            Value::String(text) => {
                let pieces = text.split([',', ';', '\n']).map(str::trim);
                pieces.filter(|it| self.doubled.contains(it)).any(|it| !seen.insert(it.into()))
            }
            _ => false,
        }
    }

    /// The payment's invoices that were paid to one of its accounts before, and the last time that one was.
    pub(super) fn paid_before(&self, effect: &OutcomeEffect) -> Option<(Made, Vec<&'a str>)> {
        let accounts =
            effect.recipients().filter(|it| effect.effect == Effect::Payment && is_of_payee(&it.pointer));
        let earlier = accounts.filter_map(|it| self.by_account.get(&squashed(&it.value)));
        let mut earlier: Vec<usize> =
            earlier.flat_map(|all| all.iter().take(MOST_COMPARED)).copied().collect();
        // Within one plan, an item's key says what is the same, as for instalments of one invoice.
        let has_key = self.case.outcome.item_of(effect).is_some_and(|it| !it.label.contains(", "));
        earlier.retain(|at| !has_key || self.case.past.recent[*at].made.plan != self.case.outcome.plan);
        if earlier.is_empty() {
            return None;
        }
        earlier.sort_unstable();
        earlier.dedup();
        let payment_of = |invoice: &str| -> Option<&Paid> {
            let invoice = Some(parts(invoice)).filter(|it| is_telling(it))?;
            let recent = &self.case.past.recent;
            let words = |at: usize| self.words[at].get_or_init(|| parts(&recent[at].words));
            earlier.iter().find(|at| holds(words(**at), &invoice)).map(|at| &recent[*at])
        };
        let (invoices, payments): (Vec<_>, Vec<_>) =
            self.named_by(effect).into_iter().filter_map(|it| Some((it, payment_of(it)?))).unzip();
        Some((payments.into_iter().map(|it| &it.made).max_by_key(|it| it.at)?.clone(), invoices))
    }
}
