//! The calls of a fan-out that wait for a person, as one request with a table of their real values.

use crate::authority::approvals::{self, Held};
use crate::authority::gate::{Need, Proposal, Spot};
use crate::record::values;
use crate::runs::Reading;
use crate::runs::executor::{Next, Session};
use crate::{Code, Error, Result, tools};
use countersign_model::plan::Money;
use countersign_model::risk::{Effect, Risk};
use countersign_model::run::{PacketEnd, WaitReason};
use countersign_model::signed::Grant;
use countersign_model::tool::{Action, Decides};
use countersign_model::value::money;
use countersign_model::words;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct Batch {
    /// The step that fans out.
    pub step: String,
    /// One for each of its steps that packets wait at.
    pub tables: Vec<BatchTable>,
    /// Of the rows that are not left out.
    pub totals: Vec<BatchTotal>,
    /// What to know before trusting the totals.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct BatchTable {
    pub number: String,
    pub title: String,
    pub risk: Risk,
    /// The values that the calls fill in.
    pub columns: Vec<String>,
    pub rows: Vec<BatchRow>,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct BatchRow {
    /// The item's number, by which it is left out.
    pub packet: u32,
    pub label: String,
    pub sentence: String,
    pub cells: Vec<String>,
    pub amount: Option<BatchTotal>,
    /// Why it deserves a second look.
    pub warning: Option<String>,
    /// Unless the approver says otherwise, an item that was done before, or left out before, is.
    pub left_out: bool,
    /// It starts unticked only because it repeats another payment.
    #[serde(default)]
    pub was_paid: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct BatchTotal {
    /// In whole units.
    pub amount: Money,
    /// As the call names it, or empty.
    pub currency: String,
}

/// One total for each currency. Amounts below zero have their own, so that they hide nothing that goes out.
pub fn add_up(amounts: impl IntoIterator<Item = BatchTotal>) -> Vec<BatchTotal> {
    let mut totals = BTreeMap::<(String, bool), Money>::new();
    for BatchTotal { amount, currency } in amounts {
        let total = totals.entry((currency, amount < Money::default())).or_default();
        *total = *total + amount;
    }
    totals.into_iter().map(|((currency, _), amount)| BatchTotal { amount, currency }).collect()
}

/// A packet's call that the gate holds up.
pub(crate) struct HeldItem {
    pub spot: Spot,
    pub call: Proposal,
    pub needs: Vec<Need>,
    pub left_out: bool,
    pub(super) was_paid: bool,
    pub(super) warning: Option<String>,
}

impl HeldItem {
    pub(crate) fn grants(&self, fan: &str) -> Vec<Grant> {
        match self.left_out {
            true => vec![Grant::LeftOut { step: fan.into(), packet: self.spot.packet }],
            false => self.needs.iter().filter_map(|need| need.remedy.grant().cloned()).collect(),
        }
    }
}

impl Session<'_> {
    /// Every packet of the fan-out that waits for leave to make its call.
    pub(crate) fn held_items(&self, fan: usize) -> Result<Vec<HeldItem>> {
        let (items, left_out_before) = (self.items(fan)?, self.left_out_before(fan)?);
        let (mut held, mut first_of) = (Vec::new(), HashMap::new());
        for packet in items.packets().filter(|it| self.fan(fan).is_some_and(|fan| fan.end_of(*it).is_none()))
        {
            let Next::Call(spot, call) = self.next_in_packet(fan, packet)? else { continue };
            let mut needs = self.denial(spot, &call);
            needs.retain(Need::is_about_item);
            if needs.is_empty() {
                continue;
            }
            let (step, item) = (self.program.step(spot.index), call.item.as_deref());
            let was_left_out = item.is_some_and(|item| left_out_before.contains(item));
            let first = *first_of.entry(call.digest.clone()).or_insert(packet);
            let warning = match needs.iter().find(|need| need.wait.reason != WaitReason::RunTimeValues) {
                Some(need) => Some(need.wait.message.clone()),
                None if was_left_out => Some("It was left out of the run before.".into()),
                None => (first != packet).then(|| format!("It is the very same as item {first}.")),
            };
            let left_out =
                was_left_out || call.has_item_changed || self.log.state.earlier.like(step, item).is_some();
            held.push(HeldItem { spot, call, needs, left_out, was_paid: false, warning });
        }
        if let Some(chosen) = self.left_out_by_first_signer()? {
            held.iter_mut().for_each(|it| it.left_out |= chosen.contains(&it.spot.packet));
        }
        Ok(held)
    }

    /// Where the policy asks for several people, the later ones start from what the first has signed.
    pub(super) fn left_out_by_first_signer(&self) -> Result<Option<HashSet<u32>>> {
        let latest = self.home.store.read(|conn| {
            let id = approvals::rows::lasting(
                conn,
                &self.log.state.start.plan,
                Some(&self.log.id),
                jiff::Timestamp::UNIX_EPOCH,
            )?
            .pop();
            id.filter(|id| !self.log.state.approvals.contains(id)).map(|id| Held::load(conn, &id)).transpose()
        })?;
        let left_out =
            |grant: &Grant| if let Grant::LeftOut { packet, .. } = grant { Some(*packet) } else { None };
        Ok(latest
            .filter(|held| !held.withdrawn)
            .map(|held| held.approval.grants.iter().filter_map(left_out).collect()))
    }

    fn left_out_before(&self, fan: usize) -> Result<HashSet<String>> {
        self.keys_before(fan, |_, end| end == Some(PacketEnd::LeftOut))
    }

    /// The keys of those items of the run before that `pick` takes, by whether they were last left out and their end.
    pub(crate) fn keys_before(
        &self,
        fan: usize,
        pick: impl Fn(bool, Option<PacketEnd>) -> bool,
    ) -> Result<HashSet<String>> {
        let (Some(run), id) = (&self.log.state.start.follows, &self.program.step(fan).id) else {
            return Ok(HashSet::new());
        };
        Session::reading(self.home, run, Reading::Lean, |before| {
            let (Some(index), Some(fan)) = (before.program.outline.index(id), before.log.state.fan(id))
            else {
                return Ok(HashSet::new());
            };
            let (items, left_out) = (before.items(index)?, before.last_left_out(index));
            let picked = items.packets().filter(|it| {
                pick(
                    left_out.contains(it) || before.authority.has_unticked(id, || items.key(*it)),
                    fan.end_of(*it),
                )
            });
            Ok(picked.filter_map(|packet| items.key(packet)).collect())
        })
    }

    pub(crate) fn batch(&self, fan: usize, held: &[HeldItem]) -> Result<Batch> {
        let (items, mut tables) = (self.items(fan)?, Vec::new());
        for &index in self.program.members(fan) {
            let held: Vec<&HeldItem> = held.iter().filter(|it| it.spot.index == index).collect();
            let Some(risk) = held.iter().map(|it| it.call.action.risk()).max() else { continue };
            let step = &self.program.assessment.steps[index];
            let values: Vec<_> = held.iter().map(|it| leaves(&it.call)).collect();
            let columns = columns(&values, step.call.as_ref().map_or(&[], |call| &call.open));
            let is_amount =
                |pointer: &str| held.iter().any(|it| whole_amount(&it.call.action, pointer).is_some());
            let row = |(it, values): (&&HeldItem, &Leaves)| BatchRow {
                packet: it.spot.packet,
                label: items.label(it.spot.packet),
                sentence: it.call.action.sentence.clone(),
                cells: columns.iter().map(|column| value_at(values, column).into()).collect(),
                amount: amount(&it.call.action),
                warning: it.warning.clone(),
                left_out: it.left_out,
                was_paid: it.was_paid,
            };
            tables.push(BatchTable {
                number: step.number.clone(),
                title: step.title.clone(),
                risk,
                rows: held.iter().zip(&values).map(row).collect(),
                columns: columns.iter().map(|pointer| heading(pointer, is_amount(pointer))).collect(),
            });
        }
        let included = tables.iter().flat_map(|table| &table.rows).filter(|row| !row.left_out);
        let totals = add_up(included.filter_map(|row| row.amount.clone()));
        Ok(Batch {
            step: self.program.step(fan).id.clone(),
            tables,
            totals,
            notes: self.batch_notes(fan, held)?,
        })
    }

    fn batch_notes(&self, fan: usize, held: &[HeldItem]) -> Result<Vec<String>> {
        let warnings =
            held.iter().map(|it| &it.call.action).filter(|action| action.effect == Effect::Payment);
        let mut notes = Vec::from_iter(BTreeSet::from_iter(warnings.flat_map(|it| &it.warnings).cloned()));
        if let Some(failed @ [first, ..]) = self.fan(fan).map(|fan| fan.failed.as_slice()) {
            let why = self.log.state.track(first).failure.as_ref().map_or("", |failure| &failure.message);
            let (count, label) =
                (words::count(failed.len() as u64, "item"), self.items(fan)?.label(first.packet));
            notes.push(format!(
                "{count} failed and will not go ahead. Item {} ({label}): {why}",
                first.packet
            ));
        }
        Ok(notes)
    }
}

/// Replaces what is left out by default with the approver's own choice.
pub(crate) fn leave_out(held: &mut [HeldItem], packets: &[u32]) -> Result<()> {
    let mut packets: HashSet<u32> = packets.iter().copied().collect();
    held.iter_mut().for_each(|it| it.left_out = packets.remove(&it.spot.packet));
    packets.into_iter().min().map_or(Ok(()), |stray| {
        let message = format!("Item {stray} is not in the batch, so nothing was signed.");
        Err(Error::bad_input(Code::UnknownItem, message, "Use the numbers in the batch's table."))
    })
}

/// A call's single values by JSON pointer. A list of plain values, such as recipients, counts as one.
type Leaves = Vec<(String, String)>;

const IN_ALL: &str = "/amount_in_all";

fn leaves(call: &Proposal) -> Leaves {
    fn walk(at: String, value: &Value, found: &mut Leaves) {
        match value {
            Value::Object(fields) => {
                fields.iter().for_each(|(name, it)| walk(format!("{at}/{name}"), it, found))
            }
            Value::Array(items) => {
                found.push((at, items.iter().map(values::in_words).collect::<Vec<_>>().join(", ")))
            }
            single => found.push((at, values::in_words(single))),
        }
    }
    let mut found = Vec::new();
    call.with.iter().for_each(|(name, value)| walk(format!("/{name}"), value, &mut found));
    for (pointer, value) in &mut found {
        whole_amount(&call.action, pointer).into_iter().for_each(|whole| whole.clone_into(value));
    }
    // Amounts inside a list, an address or a text have no cell of their own.
    let mut amounts = call.action.decisive.iter().filter(|it| it.decides == Decides::Amount);
    if amounts.any(|it| it.values.len() > 1 || found.iter().all(|(at, _)| *at != it.pointer)) {
        found.extend(amount(&call.action).map(|total| (IN_ALL.into(), total.amount.to_string())));
    }
    found
}

fn whole_amount<'a>(action: &'a Action, pointer: &str) -> Option<&'a str> {
    let amount = action.decisive.iter().find(|it| it.decides == Decides::Amount && it.pointer == pointer);
    amount?.values.first().map(String::as_str)
}

fn value_at<'a>(values: &'a Leaves, pointer: &str) -> &'a str {
    values.iter().find(|(at, _)| at == pointer).map_or("", |(_, value)| value)
}

/// The values that the plan leaves to the run, and any other in which two rows differ.
fn columns(rows: &[Leaves], open: &[String]) -> Vec<String> {
    let (mut columns, mut seen) = (Vec::new(), HashSet::new());
    for (pointer, value) in rows.iter().flatten() {
        let is_open = || open.iter().any(|open| pointer.starts_with(open) || open.starts_with(pointer));
        if !seen.contains(pointer) && (is_open() || pointer == IN_ALL || value_at(&rows[0], pointer) != value)
        {
            seen.insert(pointer);
            columns.push(pointer.clone());
        }
    }
    columns
}

fn heading(pointer: &str, is_amount: bool) -> String {
    let mut name = pointer.rsplit('/').next().unwrap_or_default().replace('_', " ");
    let mut words = tools::words_of(&name);
    // Its cells are in whole units, whatever the call is in.
    if is_amount && words.iter().any(|word| tools::is_unit_word(word)) {
        words.retain(|word| !tools::is_unit_word(word));
        name = if words.is_empty() { "amount".into() } else { words.join(" ") };
    }
    let (first, rest) = name.split_at(name.ceil_char_boundary(1));
    match name.as_str() {
        "url" => "Address".into(),
        _ => first.to_uppercase() + rest,
    }
}

fn amount(action: &Action) -> Option<BatchTotal> {
    Some(BatchTotal { amount: money::total(money::amounts(action))?, currency: action.currency.clone() })
}
