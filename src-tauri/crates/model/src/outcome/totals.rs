//! What an effect is, what it counts as, and what they all add up to.

use super::{Outcome, OutcomeEffect, file_key};
use crate::digest::of_value;
use crate::plan::{ASK_MODEL, Args, Money};
use crate::risk::Effect;
use crate::tool::Action;
use crate::value::{self, money};
use crate::words;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use specta::Type;
use std::collections::HashSet;
use std::fmt;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct Amount {
    /// In whole units.
    pub amount: Money,
    /// As the call names it, with a code for a sign such as €, or empty.
    pub currency: String,
}

impl Amount {
    pub fn of(action: &Action) -> Option<Self> {
        Some(Self::new(money::total(money::amounts(action))?, &action.currency))
    }

    /// A sign that only one currency has becomes its code, so that both are added up together.
    pub fn new(amount: Money, currency: &str) -> Self {
        let code = match currency {
            "€" => "EUR",
            "£" => "GBP",
            "₹" => "INR",
            "US$" => "USD",
            other => other,
        };
        Self { amount, currency: code.into() }
    }
}

/// "3,479.06 EUR"
impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = money::in_currency(self.amount.0.abs(), &self.currency).to_string();
        let (whole, places) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
        let sign = if self.amount < Money::default() { "-" } else { "" };
        let space = if self.currency.is_empty() { "" } else { " " };
        write!(f, "{sign}{}{places}{space}{}", in_thousands(whole), self.currency)
    }
}

fn in_thousands(digits: &str) -> String {
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// What a person would call an effect. It comes from the call, and never from a step's title.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    Refund,
    Payment,
    Permission,
    Deployment,
    Email,
    Command,
    DatabaseChange,
    Deletion,
    Request,
    ModelCall,
    FileDeleted,
    FileMoved,
    FileCopied,
    FileWritten,
}

impl Deed {
    pub fn of(tool: &str, with: &Args, effect: Effect) -> Self {
        let path = with.get("url").and_then(Value::as_str).and_then(|url| url.split(['?', '#']).next());
        let last = path.and_then(|path| path.trim_end_matches('/').rsplit('/').next());
        let operation =
            tool.strip_prefix("api.").and_then(|it| it.split_once('.')).map(|(_, own)| own.to_lowercase());
        let is_refund =
            matches!(last, Some("refund" | "refunds")) || operation.is_some_and(|it| it.contains("refund"));
        match (effect, tool) {
            (Effect::Payment, _) if is_refund => Self::Refund,
            (Effect::Payment, _) => Self::Payment,
            (Effect::Permission, _) => Self::Permission,
            (Effect::Deploy, _) => Self::Deployment,
            (_, "email.send") => Self::Email,
            (_, "shell.run") => Self::Command,
            (_, ASK_MODEL) => Self::ModelCall,
            (_, "file.delete") => Self::FileDeleted,
            (_, "file.move") => Self::FileMoved,
            (_, "file.copy") => Self::FileCopied,
            _ if tool.starts_with("db.") => Self::DatabaseChange,
            _ if tool.starts_with("file.") || tool.starts_with("table.") => Self::FileWritten,
            (Effect::Delete, _) => Self::Deletion,
            _ => Self::Request,
        }
    }

    /// "sends" and "email".
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Refund => ("makes", "refund"),
            Self::Payment => ("makes", "payment"),
            Self::Permission => ("makes", "permission change"),
            Self::Deployment => ("makes", "deployment"),
            Self::Email => ("sends", "email"),
            Self::Command => ("runs", "command"),
            Self::DatabaseChange => ("makes", "database change"),
            Self::Deletion => ("makes", "deletion"),
            Self::Request => ("sends", "request"),
            Self::ModelCall => ("asks a model", "question"),
            Self::FileDeleted => ("deletes", "file"),
            Self::FileMoved => ("moves", "file"),
            Self::FileCopied => ("copies", "file"),
            Self::FileWritten => ("writes", "file"),
        }
    }

    pub fn plural(self) -> String {
        format!("{}s", self.words().1)
    }

    /// "40 emails"
    pub fn counted(self, count: u32) -> String {
        counted(count, self.words().1)
    }
}

fn counted(count: u32, thing: &str) -> String {
    format!("{} {thing}{}", in_thousands(&count.to_string()), if count == 1 { "" } else { "s" })
}

/// The effects of one kind in one currency.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename = "OutcomeTotal")]
pub struct Total {
    pub effect: Effect,
    pub deed: Deed,
    pub count: u32,
    /// Absent for effects that pay nothing, or whose amount cannot be read yet.
    pub amount: Option<Money>,
    pub currency: Option<String>,
}

impl Total {
    pub fn paid(&self) -> Option<Amount> {
        Some(Amount { amount: self.amount?, currency: self.currency.clone().unwrap_or_default() })
    }
}

/// The same for the same call in any run of any plan, however its numbers are spelt. Headers do not count.
pub fn identity(tool: &str, with: &Args) -> String {
    fn spelt_alike(part: &Value) -> Value {
        match part {
            Value::Object(fields) => {
                fields.iter().map(|(name, it)| (name.clone(), spelt_alike(it))).collect()
            }
            Value::Array(parts) => parts.iter().map(spelt_alike).collect(),
            single => value::Value::from(single).key(true).loose.into(),
        }
    }
    let telling = with.iter().filter(|(name, _)| *name != "headers");
    let with: Args = telling.map(|(name, it)| (name.clone(), spelt_alike(it))).collect();
    of_value(&json!([tool, with]))[..32].to_owned()
}

pub(super) fn capitalised(text: &str) -> String {
    let (first, rest) = text.split_at(text.ceil_char_boundary(1));
    first.to_uppercase() + rest
}

pub(super) fn as_sentence(clause: &str) -> String {
    capitalised(clause) + "."
}

impl Outcome {
    fn is_ticked(&self, item: Option<u32>, left_out: &HashSet<u32>) -> bool {
        item.and_then(|at| self.items.get(at as usize)).is_none_or(|item| !left_out.contains(&item.number))
    }

    /// The effects that remain without the items of these numbers.
    pub fn ticked<'a>(&'a self, left_out: &'a HashSet<u32>) -> impl Iterator<Item = &'a OutcomeEffect> {
        self.effects.iter().filter(|effect| self.is_ticked(effect.item, left_out))
    }

    /// The weightiest first. Currencies are never added together, and money that moves back makes no total less.
    pub fn totals_without(&self, left_out: &HashSet<u32>) -> Vec<Total> {
        self.added_up(left_out, |amount| Money(amount.0.abs()))
    }

    /// Amounts that count as less than nothing have a total of their own.
    fn added_up(&self, left_out: &HashSet<u32>, counted_as: fn(Money) -> Money) -> Vec<Total> {
        let (mut totals, is_back) = (Vec::<Total>::new(), |it: Money| it < Money::default());
        for OutcomeEffect { effect, deed, amount, .. } in self.ticked(left_out) {
            let paid = amount.as_ref().filter(|_| *effect == Effect::Payment);
            let currency = paid.map(|it| &it.currency).filter(|it| !it.is_empty());
            let amount = paid.map(|it| Money(money::in_currency(counted_as(it.amount).0, &it.currency)));
            let is_alike = |it: &&mut Total| {
                (it.effect, it.deed, it.currency.as_ref(), it.amount.map(is_back))
                    == (*effect, *deed, currency, amount.map(is_back))
            };
            match totals.iter_mut().find(is_alike) {
                Some(total) => {
                    total.count += 1;
                    total.amount = total.amount.zip(amount).map(|(sum, amount)| sum + amount);
                }
                None => totals.push(Total {
                    effect: *effect,
                    deed: *deed,
                    count: 1,
                    amount,
                    currency: currency.cloned(),
                }),
            }
        }
        totals.sort_by_key(|it| (it.deed, it.amount.is_none(), it.currency.clone(), it.amount.map(is_back)));
        totals
    }

    /// The totals in a sentence, then what will fail and what is not known.
    pub fn headline_without(&self, left_out: &HashSet<u32>) -> String {
        let mut totals = self.added_up(left_out, |amount| amount);
        // A table whose rows or sheets are written one by one is still one file.
        let (mut tables, of_tables) =
            (HashSet::new(), self.ticked(left_out).filter(|it| it.tool.starts_with("table.")));
        let again = of_tables.filter(|it| !tables.insert(file_key(it.text("path")))).count() as u32;
        if let Some(files) = totals.iter_mut().find(|it| it.deed == Deed::FileWritten) {
            files.count = files.count.saturating_sub(again);
        }
        let mut clauses: Vec<String> = totals.chunk_by(|a, b| a.deed == b.deed).map(clause).collect();
        let by_hand = self.steps.iter().filter(|step| step.by_hand && !step.asks).count() as u32;
        let asking: Vec<String> =
            self.steps.iter().filter(|it| it.asks).map(|it| it.number.clone()).collect();
        let steps = if asking.len() == 1 { "step" } else { "steps" };
        clauses.extend(
            (!asking.is_empty()).then(|| format!("asks a person at {steps} {}", words::list(&asking))),
        );
        clauses.extend((by_hand > 0).then(|| format!("has {} done by hand", counted(by_hand, "step"))));
        let number = |id: &str| self.step(id).map_or(id.to_owned(), |step| step.number.clone());
        let failures: Vec<_> = self.failures.iter().filter(|it| self.is_ticked(it.item, left_out)).collect();
        let mut sentences = Vec::new();
        if !clauses.is_empty() {
            sentences.push(words::list(&clauses));
        } else if !self.effects.is_empty() {
            sentences.push("everything is unticked, so nothing happens".into());
        } else if self.unknowns.is_empty() {
            sentences.push("changes and sends nothing".into());
        }
        let stops = if failures.iter().any(|it| it.stops_run) { " and stop the run" } else { "" };
        match (failures.iter().find(|it| it.item.is_none()), failures.len() as u32) {
            (Some(whole), _) => sentences.push(format!("step {} will fail{stops}", number(&whole.step))),
            (None, 0) => {}
            (None, items) => sentences.push(format!("{} will fail{stops}", counted(items, "item"))),
        }
        match (self.unknowns.iter().find(|it| it.asks), self.unknowns.first()) {
            (Some(first), _) => sentences.push(format!(
                "what step {} does cannot be known yet, so the run asks again there",
                number(&first.step)
            )),
            (None, Some(first)) => {
                sentences.push(format!("what step {} brings about cannot be known", number(&first.step)))
            }
            (None, None) => {}
        }
        sentences.iter().map(|it| as_sentence(it)).collect::<Vec<_>>().join(" ")
    }
}

/// For the totals of one deed.
fn clause(totals: &[Total]) -> String {
    let (deed, count) = (totals[0].deed, totals.iter().map(|it| it.count).sum());
    let mut amounts: Vec<String> = totals.iter().filter_map(|it| Some(it.paid()?.to_string())).collect();
    if totals[0].effect == Effect::Payment && amounts.len() < totals.len() {
        amounts.push("an unknown amount".into());
    }
    match amounts.is_empty() {
        true => format!("{} {}", deed.words().0, deed.counted(count)),
        false => format!("pays {} in {}", words::list(&amounts), deed.counted(count)),
    }
}

#[cfg(test)]
mod tests {
    use super::{Amount, Money};

    #[test]
    fn a_sign_counts_as_its_code_unless_several_currencies_share_it() {
        let currency = |written| Amount::new(Money::default(), written).currency;
        assert_eq!(["€", "EUR", "$"].map(currency), ["EUR", "EUR", "$"]);
    }
}
