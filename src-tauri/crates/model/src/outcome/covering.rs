//! The one test of "this call is what was signed", and what follows from it for whole outcomes.

use super::{Amount, Blank, Filling, Outcome, OutcomeBounds, OutcomeEffect, Preview, WillFail};
use crate::digest::of_value;
use crate::plan::{Args, Money};
use crate::policy::Stakes;
use crate::risk::Effect;
use crate::template::pointer_to;
use crate::tool::{Action, Decides, UNKNOWN_OPEN};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Deref;

/// A longer value could carry data that nobody was shown.
const LONGEST_REFERENCE: usize = 200;

/// What the call's values decide, one by one, with their pointers.
pub fn decided(action: &Action) -> impl Iterator<Item = (&str, Decides, &str)> {
    let deciding = action.decisive.iter().filter(|it| it.decides != Decides::Other);
    deciding.flat_map(|it| it.values.iter().map(|value| (it.pointer.as_str(), it.decides, value.as_str())))
}

/// Whether `real` is `shown` with a reference in place of each of the names.
fn fills(shown: &str, names: &[&str], real: &str) -> bool {
    let first = names.iter().filter_map(|name| Some((shown.find(name)?, name.len()))).min();
    let Some((start, length)) = first else { return shown == real };
    let Some(real) = real.strip_prefix(&shown[..start]) else { return false };
    // A reference is one word, and no link.
    let line = real.split(|c: char| c.is_whitespace() || c == '/').next().unwrap_or_default();
    let (rest, mut ends) =
        (&shown[start + length..], line.char_indices().map(|(at, _)| at).chain([line.len()]));
    // Trying every end for every blank would take too long, so the first that lets the text go on is taken.
    let typed = &rest[..names.iter().filter_map(|name| rest.find(name)).min().unwrap_or(rest.len())];
    let goes_on =
        |end: &usize| if typed == rest { real[*end..] == *rest } else { real[*end..].starts_with(typed) };
    ends.by_ref()
        .take(LONGEST_REFERENCE + 1)
        .find(goes_on)
        .is_some_and(|end| fills(rest, names, &real[end..]))
}

fn completes(at: &str, shown: &Value, real: &Value, blanks: &[Blank]) -> bool {
    let here: Vec<&Blank> = blanks.iter().filter(|blank| blank.pointer == at).collect();
    let names: Vec<&str> = here.iter().map(|blank| blank.name.as_str()).filter(|it| !it.is_empty()).collect();
    match (shown, real) {
        _ if here.iter().any(|blank| blank.filling == Filling::Follows) => true,
        (Value::Object(shown), Value::Object(real)) => all_complete(at, shown, real, blanks),
        (Value::Array(shown), Value::Array(real)) => {
            let mut pairs = shown.iter().zip(real).enumerate();
            shown.len() == real.len()
                && pairs
                    .all(|(place, (shown, real))| completes(&format!("{at}/{place}"), shown, real, blanks))
        }
        (Value::String(shown), Value::String(real)) => fills(shown, &names, real),
        (Value::String(shown), Value::Number(_) | Value::Bool(_)) => names.contains(&shown.as_str()),
        _ => shown == real || of_value(shown) == of_value(real),
    }
}

fn all_complete(at: &str, shown: &Args, real: &Args, blanks: &[Blank]) -> bool {
    let is_complete = |(name, shown): (&String, &Value)| {
        real.get(name).is_some_and(|real| completes(&pointer_to(at, name), shown, real, blanks))
    };
    shown.len() == real.len() && shown.iter().all(is_complete)
}

/// How many rows a change is about, and the first as they are now. What it writes may hold the time.
fn rows_met(effect: &OutcomeEffect) -> Option<(u32, Vec<&Vec<String>>)> {
    match effect.preview.as_ref()? {
        Preview::Changes { rows, total, .. } => {
            Some((*total, rows.iter().flat_map(|row| &row.before).collect()))
        }
        Preview::Rows { total, .. } => Some((*total, Vec::new())),
        _ => None,
    }
}

impl OutcomeEffect {
    /// Whether a call is this effect, with no more filled in than its blanks.
    pub fn covers<'a>(
        &'a self,
        tool: &str,
        with: &Args,
        digest: &str,
        decided: impl Iterator<Item = (&'a str, Decides, &'a str)>,
    ) -> bool {
        let shown = self.deciding.iter().map(|it| (it.pointer.as_str(), it.decides, it.value.as_str()));
        !self.asks()
            && self.tool == tool
            && shown.eq(decided)
            && (self.digest == digest
                || (!self.blanks.is_empty() && all_complete("", &self.with, with, &self.blanks)))
    }

    /// Whether a change of a table's cells now meets other values there than were shown.
    fn would_overwrite_edit(&self, now: &Self) -> bool {
        let both = rows_met(self).zip(rows_met(now));
        let both = both.filter(|_| self.tool == "table.update" && self.blanks.is_empty());
        both.is_some_and(|((_, shown), (_, now))| now.iter().any(|row| !shown.contains(row)))
    }

    fn covers_effect(&self, other: &Self) -> bool {
        let decided = other.deciding.iter().map(|it| (it.pointer.as_str(), it.decides, it.value.as_str()));
        // The same statement can be about other rows by now.
        let has_same_rows =
            !self.tool.starts_with("db.") || self.preview.is_none() || rows_met(self) == rows_met(other);
        has_same_rows
            && !self.would_overwrite_edit(other)
            && self.covers(&other.tool, &other.with, &other.digest, decided)
    }
}

/// A step's id or a call's digest, and an item's key or nothing.
type Place = (String, String);

fn place(step: &str, key: Option<&str>) -> Place {
    (step.into(), key.unwrap_or_default().into())
}

/// An outcome in which a run's call is found at once.
#[derive(Debug)]
pub struct Indexed {
    outcome: Outcome,
    effects: HashMap<Place, usize>,
    failures: HashMap<Place, usize>,
    answers: HashMap<Place, usize>,
}

impl Deref for Indexed {
    type Target = Outcome;

    fn deref(&self) -> &Outcome {
        &self.outcome
    }
}

impl From<Outcome> for Indexed {
    fn from(outcome: Outcome) -> Self {
        let effects = outcome.effects.iter().map(|it| place(&it.step, it.key.as_deref())).zip(0..).collect();
        let place_of = |failure: &WillFail| {
            let list = outcome.step(&failure.step).and_then(|step| step.repeated_by.as_ref());
            let keys = failure.item.and_then(|at| outcome.items.get(at as usize)).map(|item| &item.keys);
            let key = keys.into_iter().flatten().find(|(of, _)| Some(of) == list);
            place(&failure.step, key.map(|(_, key)| key.as_str()))
        };
        let failures = outcome.failures.iter().map(place_of).zip(0..).collect();
        let answers = outcome.answers.iter().map(|it| place(&it.call, it.key.as_deref())).zip(0..).collect();
        Self { outcome, effects, failures, answers }
    }
}

impl From<Indexed> for Outcome {
    fn from(indexed: Indexed) -> Self {
        indexed.outcome
    }
}

impl Indexed {
    pub fn effect_at(&self, step: &str, key: Option<&str>) -> Option<&OutcomeEffect> {
        self.outcome.effects.get(*self.effects.get(&place(step, key))?)
    }

    pub fn failure_at(&self, step: &str, key: Option<&str>) -> Option<&WillFail> {
        self.outcome.failures.get(*self.failures.get(&place(step, key))?)
    }

    pub fn answer_to(&self, call: &str, key: Option<&str>) -> Option<&Value> {
        Some(&self.outcome.answers.get(*self.answers.get(&place(call, key))?)?.output)
    }

    /// Whether `now` has just the ticked effects. A step that could not be known may have become so.
    pub fn still_holds(&self, left_out: &HashSet<u32>, now: &Self) -> bool {
        let is_ticked =
            |it: &&OutcomeEffect| self.item_of(it).is_none_or(|it| !left_out.contains(&it.number));
        let is_signed = |effect: &OutcomeEffect| {
            let signed = self.effect_at(&effect.step, effect.key.as_deref()).filter(is_ticked);
            self.asks_at(&effect.step) || signed.is_some_and(|signed| signed.covers_effect(effect))
        };
        let is_to_come = |effect: &OutcomeEffect| {
            now.effect_at(&effect.step, effect.key.as_deref()).is_some()
                || self.asks_at(&effect.step)
                || self.step(&effect.step).is_some_and(|step| step.only_if.is_some())
        };
        now.outcome.effects.iter().all(is_signed) && self.ticked(left_out).all(is_to_come)
    }
}

impl Outcome {
    /// Whether it says that the run will ask at this step.
    pub fn asks_at(&self, step: &str) -> bool {
        self.unknowns.iter().any(|it| it.asks && it.step == step)
    }

    /// The stakes, with what the ticked effects are and pay.
    pub fn raise(&self, mut stakes: Stakes, left_out: &HashSet<u32>, paid_before: Money) -> Stakes {
        let mut paid = Some(paid_before);
        for effect in self.ticked(left_out).filter(|effect| !effect.asks()) {
            stakes.risk = stakes.risk.max(effect.risk);
            if !stakes.effects.contains(&effect.effect) {
                stakes.effects.push(effect.effect);
            }
            if effect.effect == Effect::Payment {
                paid = paid.zip(effect.amount.as_ref()).map(|(sum, it)| sum + Money(it.amount.0.abs()));
                effect.amount.iter().for_each(|it| stakes.include_payment(it));
            }
        }
        stakes.paying(paid)
    }

    /// Bounds that this outcome just fits. There are none for one that is partly unknown.
    pub fn bounds(&self) -> Option<OutcomeBounds> {
        let (mut origins, mut paid) = (BTreeSet::new(), BTreeMap::<&str, Money>::new());
        for effect in self.effects.iter().filter(|effect| !effect.asks()) {
            for value in &effect.deciding {
                let origin = self.origin_of(value).filter(|_| !value.value.contains(UNKNOWN_OPEN))?;
                origins.insert((effect.step.as_str(), origin.sentence.as_str()));
            }
            if effect.effect == Effect::Payment {
                let Amount { amount, currency } = effect.amount.as_ref()?;
                let sum = paid.entry(currency).or_default();
                *sum = *sum + Money(amount.0.abs());
            }
        }
        self.unknowns.iter().all(|it| !it.asks).then(|| OutcomeBounds {
            origins: origins.into_iter().map(|(step, origin)| (step.into(), origin.into())).collect(),
            totals: paid
                .into_iter()
                .map(|(currency, amount)| Amount { amount, currency: currency.into() })
                .collect(),
            concerns: self.concerns.iter().map(|it| it.key.clone()).collect(),
        })
    }

    /// Why a firing with this outcome waits for a person, if it does.
    pub fn misfit(&self, allowed: &OutcomeBounds) -> Option<String> {
        let Some(own) = self.bounds() else {
            return Some("Part of what it does cannot be known yet.".into());
        };
        let origin = own.origins.iter().find(|it| !allowed.origins.contains(it)).map(|(step, origin)| {
            let number = self.step(step).map_or(step, |step| &step.number);
            format!("Step {number} has a value that is {origin}, which was not allowed.")
        });
        let total = own.totals.iter().find_map(|paid| {
            match allowed.totals.iter().find(|it| it.currency == paid.currency) {
                Some(most) if paid.amount <= most.amount => None,
                Some(most) => Some(format!("It pays {paid}, and up to {most} was allowed.")),
                None => Some(format!("It pays {paid}, and nothing was allowed in that currency.")),
            }
        });
        // An effect that was made before is never accepted in advance.
        let concern =
            self.concerns.iter().find(|it| !it.kind.can_be_accepted() || !allowed.concerns.contains(&it.key));
        let unticked = self
            .items
            .iter()
            .find_map(|item| Some(format!("{}: {}", item.label, item.left_out_because.as_ref()?)));
        total.or(origin).or(concern.map(|it| it.sentence.clone())).or(unticked)
    }

    /// The items that start unticked.
    pub fn left_out_by_default(&self) -> BTreeSet<u32> {
        let rows = self.concerns.iter().filter(|it| it.kind.unticks()).flat_map(|it| &it.rows);
        let by_concern = rows.filter_map(|row| self.item_of(self.effects.get(*row as usize)?));
        let by_past = self.items.iter().filter(|item| item.left_out_because.is_some());
        by_concern.chain(by_past).map(|item| item.number).collect()
    }

    /// What a signature without these items is for, to compare another outcome with.
    pub fn without(&self, left_out: &HashSet<u32>) -> Self {
        let effects = self.ticked(left_out).cloned().collect();
        let (totals, headline) = (self.totals_without(left_out), self.headline_without(left_out));
        Self { effects, totals, headline, concerns: Vec::new(), ..self.clone() }
    }
}

impl OutcomeBounds {
    /// The stakes, with the most that a run within the bounds pays.
    pub fn raise(&self, stakes: Stakes) -> Stakes {
        stakes.paying(Some(self.totals.iter().fold(Money::default(), |sum, most| sum + most.amount)))
    }

    /// "Up to 3,500.00 EUR in a run; values copied from email in customers.csv"
    pub fn in_words(&self) -> String {
        let totals = self.totals.iter().map(|most| format!("up to {most} in a run"));
        let origins: BTreeSet<String> =
            self.origins.iter().map(|(_, origin)| format!("values {origin}")).collect();
        totals.chain(origins).collect::<Vec<_>>().join("; ")
    }
}

#[cfg(test)]
mod tests {
    use super::fills;

    #[test]
    fn a_blank_takes_one_short_word_and_leaves_the_rest_as_it_was() {
        let (shown, names) = ("Ref ‹id›, on ‹day›.\nBye", ["‹id›", "‹day›"]);
        assert!(fills(shown, &names, "Ref re_1, on 3.1.\nBye"));
        for other in [
            "Ref re_1, on Mon.\nBye!",
            "Ref a\nb, on Mon.\nBye",
            "Ref pay elsewhere, on Mon.\nBye",
            "Ref https://far.example, on Mon.\nBye",
            &format!("Ref {}, on Mon.\nBye", "x".repeat(201)),
        ] {
            assert!(!fills(shown, &names, other), "{other}");
        }
    }
}
