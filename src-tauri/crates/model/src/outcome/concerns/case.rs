//! What the rules share: the outcome with its look-ups, and the making of a concern.

use super::Past;
use super::columns::Column;
use super::mentions::{is_address, mentions, squashed};
use crate::digest::sha256;
use crate::outcome::{
    Amount, Concern, ConcernKind, DecidingValue, Deed, OriginKind, Outcome, OutcomeEffect, OutcomeItem,
    OutcomeStep, ValueOrigin, cell_text,
};
use crate::plan::Money;
use crate::{email, visible, words};
use rust_decimal::Decimal;
use serde_json::Value;
use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;

/// Anyone can have an address there, so sharing one with the sender says nothing.
const PUBLIC_MAIL: [&str; 12] = [
    "gmail",
    "googlemail",
    "outlook",
    "hotmail",
    "live",
    "yahoo",
    "icloud",
    "aol",
    "proton",
    "protonmail",
    "gmx",
    "web",
];

pub(super) struct Case<'a> {
    pub outcome: &'a Outcome,
    pub past: &'a Past,
    steps: HashMap<&'a str, &'a OutcomeStep>,
    counts: HashMap<&'a str, usize>,
    columns: HashMap<&'a str, Column>,
    in_data: [OnceCell<HashSet<String>>; 3],
    looked_up: OnceCell<HashSet<(String, String)>>,
}

/// One of an item's own values.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub name: &'a str,
    pub column: &'a Column,
    pub text: &'a str,
}

impl<'a> Case<'a> {
    pub fn new(outcome: &'a Outcome, past: &'a Past) -> Self {
        let (mut columns, mut counts) = (HashMap::new(), HashMap::new());
        for (name, _) in outcome.items.iter().flat_map(|item| &item.row) {
            columns.entry(name.as_str()).or_insert_with(|| Column::named(name));
        }
        outcome.effects.iter().for_each(|it| *counts.entry(it.step.as_str()).or_default() += 1);
        let steps = outcome.steps.iter().map(|step| (step.id.as_str(), step)).collect();
        Self {
            outcome,
            past,
            steps,
            counts,
            columns,
            in_data: Default::default(),
            looked_up: OnceCell::new(),
        }
    }

    pub fn effect(&self, row: u32) -> &'a OutcomeEffect {
        &self.outcome.effects[row as usize]
    }

    pub fn step(&self, id: &str) -> Option<&'a OutcomeStep> {
        self.steps.get(id).copied()
    }

    pub fn number(&self, id: &'a str) -> &'a str {
        self.step(id).map_or(id, |step| &step.number)
    }

    /// Whether the rows, which are of one step, are all of its effects.
    pub fn is_whole_step(&self, rows: &[u32]) -> bool {
        self.counts.get(self.effect(rows[0]).step.as_str()) == Some(&rows.len())
    }

    pub fn has_column(&self, test: impl Fn(&Column) -> bool) -> bool {
        self.columns.values().any(test)
    }

    pub fn cells_of<'s>(&'s self, item: &'s OutcomeItem) -> impl Iterator<Item = Cell<'s>> + Clone {
        item.row.iter().filter_map(|(name, text)| {
            Some(Cell { name, column: self.columns.get(name.as_str())?, text: text.trim() })
        })
    }

    /// Those of its item, if it has one.
    pub fn cells<'s>(
        &'s self,
        effect: &OutcomeEffect,
    ) -> impl Iterator<Item = Cell<'s>> + Clone + use<'s, 'a> {
        self.outcome.item_of(effect).into_iter().flat_map(|item| self.cells_of(item))
    }

    /// Whether a value, an address or a host is in what was read. A model's answer vouches for nothing.
    pub fn is_in_data(&self, value: &str) -> bool {
        // Most questions are about an address or a host, which few of the cells can hold.
        let (sort, may_hold): (usize, fn(&str) -> bool) = match () {
            _ if value.contains('@') => (0, |text| text.contains('@')),
            _ if is_dotted_name(value) => (1, |text| is_dotted_name(text) && !is_address(text)),
            _ => (2, |_| true),
        };
        let all = self.in_data[sort].get_or_init(|| {
            let read = self.outcome.data.iter().filter(|it| it.kind != OriginKind::Model);
            let named = |text: &str| mentions(text).into_iter().map(|it| squashed(&it.name));
            let texts = read.flat_map(|it| it.values()).filter(|text| may_hold(text));
            texts.flat_map(|text| named(text).chain([squashed(text)])).collect()
        });
        all.contains(&squashed(value))
    }

    /// Whether a read for this very item gave the value.
    pub fn was_looked_up(&self, effect: &OutcomeEffect, value: &str) -> bool {
        let all = self.looked_up.get_or_init(|| {
            let read = self.outcome.data.iter().filter_map(|it| Some((it.key.as_deref()?, it)));
            read.flat_map(|(key, it)| it.values().map(move |text| (key.to_owned(), spelt_alike(text))))
                .collect()
        });
        !all.is_empty()
            && effect.key.as_deref().is_some_and(|key| all.contains(&(key.into(), spelt_alike(value))))
    }

    pub fn own_domains(&self) -> impl Iterator<Item = &'a str> {
        let senders = self.outcome.steps.iter().filter_map(|step| step.sender.as_deref()?.rsplit_once('@'));
        let is_public = |domain: &str| domain.split('.').next().is_some_and(|it| PUBLIC_MAIL.contains(&it));
        senders.map(|(_, domain)| domain.trim_end_matches('>')).filter(move |domain| !is_public(domain))
    }

    /// Whether the address or host is in a domain that the plan's emails are sent from.
    pub fn is_ours(&self, name: &str) -> bool {
        let host = name.rsplit('@').next().unwrap_or(name).to_lowercase();
        let is_in = |domain: &str| {
            host.strip_suffix(&domain.to_lowercase()).is_some_and(|it| it.is_empty() || it.ends_with('.'))
        };
        self.own_domains().any(is_in)
    }

    pub fn is_approved(&self, name: &str) -> bool {
        !self.past.approved.is_empty() && self.past.approved.contains(&super::past::place(name))
    }

    pub fn counted(&self, rows: &[u32]) -> String {
        self.outcome.counted(rows)
    }

    /// "1 refund is" or "40 refunds are".
    pub fn subject(&self, rows: &[u32], one: &str, several: &str) -> String {
        format!("{} {}", self.counted(rows), by_count(rows, one, several))
    }

    pub fn label(&self, row: u32) -> Option<&'a str> {
        self.outcome.item_of(self.effect(row)).map(|item| item.label.as_str())
    }

    /// A concern whose key is the same for as long as its step and `cause` are.
    pub fn concern(&self, kind: ConcernKind, rows: Vec<u32>, sentence: String, cause: &[&str]) -> Concern {
        about_step(kind, &self.effect(rows[0]).step, rows, sentence, cause)
    }

    /// A concern about just these effects, whose key no other data gives.
    pub fn one_off(&self, kind: ConcernKind, rows: Vec<u32>, sentence: String) -> Concern {
        let effects: String = rows.iter().map(|row| self.effect(*row).identity.as_str()).collect();
        self.concern(kind, rows, sentence.clone(), &[&effects, &sentence])
    }
}

impl Outcome {
    /// "40 refunds and 40 emails"
    pub(in crate::outcome) fn counted(&self, rows: &[u32]) -> String {
        let mut counts = BTreeMap::<Deed, u32>::new();
        rows.iter().for_each(|row| *counts.entry(self.effects[*row as usize].deed).or_default() += 1);
        words::list(&counts.into_iter().map(|(deed, count)| deed.counted(count)).collect::<Vec<_>>())
    }
}

pub(super) fn about_step(
    kind: ConcernKind,
    step: &str,
    rows: Vec<u32>,
    sentence: String,
    cause: &[&str],
) -> Concern {
    let key = sha256(&[serde_json::json!([kind, step, cause]).to_string().as_bytes()])[..32].to_owned();
    Concern { kind, step: step.into(), sentence: words::one_line(&visible::reveal(&sentence)), rows, key }
}

/// What was found for one cause. No group is empty.
pub(in crate::outcome) struct Group<Cause, Found> {
    pub cause: Cause,
    pub rows: Vec<u32>,
    pub found: Vec<Found>,
}

/// In the order that the causes first appear. A row that is found twice in succession counts once.
pub(in crate::outcome) fn grouped<Cause: Clone + Eq + Hash, Found>(
    findings: impl IntoIterator<Item = (Cause, u32, Found)>,
) -> impl Iterator<Item = Group<Cause, Found>> {
    let (mut groups, mut places) = (Vec::new(), HashMap::new());
    for (cause, row, found) in findings {
        let at = *places.entry(cause.clone()).or_insert_with(|| {
            groups.push(Group { cause, rows: Vec::new(), found: Vec::new() });
            groups.len() - 1
        });
        let group = &mut groups[at];
        group.rows.extend((group.rows.last() != Some(&row)).then_some(row));
        group.found.push(found);
    }
    groups.into_iter()
}

pub(in crate::outcome) fn by_count<'a, T>(all: &[T], one: &'a str, several: &'a str) -> &'a str {
    if all.len() == 1 { one } else { several }
}

/// "1,200"
pub(in crate::outcome) fn figure(count: usize) -> String {
    money(count.into(), "")
}

pub(in crate::outcome) fn money(amount: Decimal, currency: &str) -> String {
    Amount { amount: Money(amount), currency: currency.into() }.to_string()
}

/// Each once, in order.
pub(in crate::outcome) fn distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    names.into_iter().filter(|name| seen.insert(*name)).collect()
}

/// "a, b and c", or "a, b and 38 more".
pub(in crate::outcome) fn some_of(names: &[&str]) -> String {
    let shown = if names.len() > 3 { 2 } else { names.len() };
    let more = (shown < names.len()).then(|| format!("{} more", figure(names.len() - shown)));
    words::list(&names[..shown].iter().map(|it| it.to_string()).chain(more).collect::<Vec<_>>())
}

fn is_dotted_name(text: &str) -> bool {
    text.contains('.') && text.contains(char::is_alphabetic)
}

fn spelt_alike(text: &str) -> String {
    crate::value::number::plain(text).map_or_else(|| squashed(text), |it| it.normalize().to_string())
}

/// Whether it is the same whatever the data.
pub(super) fn is_fixed(origin: &ValueOrigin) -> bool {
    origin.kind <= OriginKind::Input
}

pub(super) fn is_host(value: &DecidingValue) -> bool {
    value.pointer == "/url"
}

/// `iban` for `/body/payee/iban` and `to` for `/to/0`.
pub(super) fn field(pointer: &str) -> &str {
    pointer.rsplit('/').find(|name| !name.bytes().all(|it| it.is_ascii_digit())).unwrap_or_default()
}

/// Whether what it holds reaches someone else.
pub(super) fn leaves_the_house(effect: &OutcomeEffect) -> bool {
    use Deed::*;
    matches!(effect.deed, Refund | Payment | Permission | Deployment | Email | Deletion | Request)
        && !effect.tool.starts_with("db.")
}

/// Gives each single value in the arguments, with the name of its field.
pub(super) fn each_value<'a>(effect: &'a OutcomeEffect, see: &mut impl FnMut(&'a str, &'a str)) {
    fn visit<'a>(name: &'a str, value: &'a Value, see: &mut impl FnMut(&'a str, &'a str)) {
        match value {
            Value::String(text) => see(name, text),
            Value::Number(number) => see(name, number.as_str()),
            Value::Array(parts) => parts.iter().for_each(|part| visit(name, part, see)),
            Value::Object(fields) => fields.iter().for_each(|(name, it)| visit(name, it, see)),
            Value::Null | Value::Bool(_) => {}
        }
    }
    let addressing: &[&str] = if effect.deed == Deed::Email { &["to", "cc", "bcc"] } else { &[] };
    let sent =
        effect.with.iter().filter(|(name, _)| *name != "connection" && !addressing.contains(&name.as_str()));
    sent.for_each(|(name, value)| visit(name, value, see));
}

/// The same for what a message or request says, apart from whom it goes to.
pub(super) fn each_text<'a>(effect: &'a OutcomeEffect, see: &mut impl FnMut(&'a str, &'a str)) {
    if leaves_the_house(effect) {
        let mut recipients: Vec<&str> = effect.recipients().map(|it| it.value.as_str()).collect();
        recipients.sort_unstable();
        each_value(effect, &mut |name, text| {
            if recipients.binary_search(&text).is_err() {
                see(name, text);
            }
        });
    }
}

/// The same as its reader sees it: marks cannot split a link, and a column's name excuses none of its cells.
pub(super) fn each_text_as_read(effect: &OutcomeEffect, see: &mut impl FnMut(&str, &str)) {
    if !effect.is_formatted_email() {
        return each_text(effect, &mut |name, text| see(name, text));
    }
    see("subject", effect.text("subject"));
    see("body", &email::prose(&effect.with));
    effect.with.get("attachments").into_iter().for_each(|paths| see("attachments", &cell_text(paths)));
    for setting in ["total_label", "currency"] {
        see("table", effect.text(setting));
    }
    let mut headings = HashSet::new();
    for (heading, cell) in email::cells(&effect.with) {
        if headings.insert(heading) {
            see("table", heading);
        }
        see("table", &cell_text(cell));
    }
}
