//! An outcome as programs are given it. It borrows the effects, of which there may be 200,000.

use super::view::FunnelSummary;
use super::{NotKnown, Outcome, Total};
use crate::plan::Args;
use crate::risk::Effect;
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Serialize)]
pub struct OutcomeReport<'a> {
    headline: &'a str,
    effects: Vec<Reported<'a>>,
    totals: Vec<Value>,
    concerns: Vec<Value>,
    failures: Vec<Value>,
    unknowns: &'a [NotKnown],
    funnels: Vec<FunnelSummary>,
    difference: Option<&'a [String]>,
    /// The numbers of the items that start unticked. Nothing above leaves them out.
    left_out: &'a [u32],
}

#[derive(Serialize)]
struct Reported<'a> {
    step: &'a str,
    item: Option<&'a str>,
    number: Option<u32>,
    effect: Effect,
    sentence: &'a str,
    with: &'a Args,
    deciding: Vec<Deciding<'a>>,
}

#[derive(Serialize)]
struct Deciding<'a> {
    pointer: &'a str,
    value: &'a str,
    origin: Option<&'a str>,
}

/// Emails and requests are both sends.
fn by_effect(totals: &[Total]) -> Vec<Value> {
    let mut merged = Vec::<Total>::new();
    for total in totals {
        let kind = |it: &Total| (it.effect, it.currency.clone(), it.amount.is_some());
        match merged.iter_mut().find(|known| kind(known) == kind(total)) {
            Some(known) => {
                known.count += total.count;
                known.amount = known.amount.zip(total.amount).map(|(sum, more)| sum + more);
            }
            None => merged.push(total.clone()),
        }
    }
    let told = |it: &Total| json!({"effect": it.effect, "count": it.count, "amount": it.amount, "currency": it.currency});
    merged.iter().map(told).collect()
}

impl<'a> OutcomeReport<'a> {
    pub fn new(outcome: &'a Outcome, left_out: &'a [u32], most: usize) -> Self {
        let named = |at: Option<u32>| {
            at.and_then(|at| outcome.items.get(at as usize))
                .map(|item| (item.label.as_str(), item.number))
                .unzip()
        };
        let effects = outcome.effects.iter().take(most).map(|it| {
            let deciding = it.deciding.iter().map(|value| Deciding {
                pointer: &value.pointer,
                value: &value.value,
                origin: outcome.origin_of(value).map(|origin| origin.sentence.as_str()),
            });
            let ((item, number), deciding) = (named(it.item), deciding.collect());
            Reported {
                step: &it.step,
                item,
                number,
                effect: it.effect,
                sentence: &it.sentence,
                with: &it.with,
                deciding,
            }
        });
        let failures = outcome.failures.iter().take(most).map(|it| {
            let ((item, number), failure) = (named(it.item), &it.failure);
            json!({"step": it.step, "item": item, "number": number, "message": failure.message, "hint": failure.hint})
        });
        let concerns = (outcome.concerns_without(&left_out.iter().copied().collect()).into_iter())
            .map(|it| json!({"kind": it.kind, "step": it.step, "sentence": it.sentence}));
        Self {
            headline: &outcome.headline,
            effects: effects.collect(),
            totals: by_effect(&outcome.totals),
            concerns: concerns.collect(),
            failures: failures.collect(),
            unknowns: &outcome.unknowns,
            funnels: outcome.funnel_summaries(),
            difference: outcome.difference.as_ref().map(|it| it.sentences.as_slice()),
            left_out,
        }
    }
}
