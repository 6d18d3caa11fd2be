//! The list of a fan-out, and what tells its items apart from one run to the next.

use super::Session;
use crate::record::values;
use crate::runs::Runs;
use crate::{Error, Result};
use countersign_model::digest::{drop_places, of_value};
use countersign_model::plan::Step;
use countersign_model::run::{ERASED, Earlier, Stored};
use countersign_model::template::{References, Scope};
use countersign_model::{value, words};
use serde_json::Value;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

pub(super) const MAX_ITEMS: usize = 100_000;
/// JSON text holds no line break, so a stored list is split into its items without parsing them all.
pub(super) const BETWEEN_ITEMS: &str = ",\n";
const LABEL_CHARACTERS: usize = 60;

pub(crate) struct Items {
    texts: Vec<String>,
    keys: Vec<Key>,
    item_key: Option<String>,
    /// The inputs, and the results from outside the fan-out that its steps name.
    pub(super) shared: Scope,
    /// For a step, the key of an item that an earlier run did and that cannot be recognised in this list.
    pub(super) lost: HashMap<String, String>,
    /// The digests of the items that an earlier run did, and that are no longer in the list with those values.
    pub(super) former_rows: HashSet<String>,
    /// Each of a packet's effects asks for the digest of its row.
    last_row: RefCell<(u32, String)>,
}

#[derive(Clone, Copy)]
struct Key {
    hash: u64,
    /// How many items before it have the same hash.
    occurrence: u32,
    /// The first packet whose `item_key` is the same key.
    first: u32,
}

impl Items {
    /// The error is a sentence.
    pub(super) fn new(step: &Step, texts: Vec<String>, shared: Scope) -> Result<Self, String> {
        let (item_key, keys) = (step.item_key.clone(), Vec::with_capacity(texts.len()));
        let mut items = Self {
            texts,
            keys,
            item_key,
            shared,
            lost: HashMap::new(),
            former_rows: HashSet::new(),
            last_row: RefCell::default(),
        };
        let (mut seen, mut firsts) = (HashMap::<u64, u32>::new(), HashMap::new());
        for packet in items.packets() {
            let mut name = items
                .name(packet, items.shared.clone())
                .map_err(|why| format!("Item {packet} has no key: {why}"))?;
            // A key that is 7 in one export and "7" in the next is the same key.
            drop_places(&mut name);
            let name = if name.is_number() { name.to_string().into() } else { name };
            let hash = u64::from_str_radix(&of_value(&name)[..16], 16).map_err(|cause| cause.to_string())?;
            let occurrence = seen.entry(hash).or_insert(0);
            let same = items.item_key.as_ref().map(|_| value::Value::from(&name).key(false).exact);
            let first = same.map_or(packet, |same| *firsts.entry(same).or_insert(packet));
            items.keys.push(Key { hash, occurrence: *occurrence, first });
            *occurrence += 1;
        }
        Ok(items)
    }

    /// A list of which only the length is left.
    fn erased(count: u32, shared: Scope) -> Self {
        let texts = vec![Value::from(ERASED).to_string(); count as usize];
        Self {
            texts,
            keys: Vec::new(),
            item_key: None,
            shared,
            lost: HashMap::new(),
            former_rows: HashSet::new(),
            last_row: RefCell::default(),
        }
    }

    pub(crate) fn packets(&self) -> std::ops::RangeInclusive<u32> {
        1..=u32::try_from(self.texts.len()).unwrap_or(u32::MAX)
    }

    pub(super) fn to_json(&self) -> String {
        format!("[{}]", self.texts.join(BETWEEN_ITEMS))
    }

    pub(crate) fn text(&self, packet: u32) -> &str {
        self.texts.get((packet as usize).wrapping_sub(1)).map_or("null", String::as_str)
    }

    pub(crate) fn item(&self, packet: u32) -> Value {
        serde_json::from_str(self.text(packet)).unwrap_or_default()
    }

    fn name(&self, packet: u32, scope: Scope) -> Result<Value, String> {
        let Some(key) = &self.item_key else { return Ok(self.item(packet)) };
        match scope.with("item", &self.item(packet)).value(key)? {
            name if name.is_null() || name == "" => Err(format!("“{key}” is empty.")),
            name => Ok(name),
        }
    }

    /// The same for the same item, wherever it stands in the list.
    pub(crate) fn key(&self, packet: u32) -> Option<String> {
        let Key { hash, occurrence, .. } = self.keys.get((packet as usize).wrapping_sub(1))?;
        Some(format!("{hash:016x}-{occurrence}"))
    }

    /// A digest of all the item's values, however each is spelt.
    pub(super) fn row(&self, packet: u32) -> String {
        fn spelt_alike(item: Value) -> Value {
            match item {
                Value::Object(mut fields) => {
                    fields.values_mut().for_each(|it| *it = spelt_alike(it.take()));
                    Value::Object(fields)
                }
                Value::Array(parts) => Value::Array(parts.into_iter().map(spelt_alike).collect()),
                single => Value::String(value::Value::from(&single).key(false).exact),
            }
        }
        let mut last = self.last_row.borrow_mut();
        if last.0 != packet || last.1.is_empty() {
            *last = (packet, of_value(&spelt_alike(self.item(packet)))[..16].to_owned());
        }
        last.1.clone()
    }

    /// The packet before this one that has the same `item_key`.
    pub(crate) fn twin(&self, packet: u32) -> Option<u32> {
        let key = self.keys.get((packet as usize).wrapping_sub(1))?;
        (key.first != packet).then_some(key.first)
    }

    /// What a person calls the item: its key, or else its first values.
    pub(crate) fn label(&self, packet: u32) -> String {
        let words = match self.name(packet, self.shared.without_secrets()).unwrap_or_default() {
            Value::Object(fields) => {
                fields.values().take(3).map(values::in_words).collect::<Vec<_>>().join(", ")
            }
            name => values::in_words(&name),
        };
        words::shortened(&words, LABEL_CHARACTERS)
    }
}

impl Session<'_> {
    /// The list of a fan-out that the run has reached.
    pub(crate) fn items(&self, fan: usize) -> Result<Rc<Items>> {
        if let Some(items) = self.lists.borrow().get(&fan) {
            return Ok(items.clone());
        }
        let step = self.program.step(fan);
        let altered =
            || Error::altered(format!("The list of the step “{}” of the run {}", step.id, self.log.id));
        let reached = self.log.state.fan(&step.id).ok_or_else(altered)?;
        if reached.items.is_erased() {
            return Ok(Rc::new(Items::erased(reached.counts.total, self.scope())));
        }
        let texts = match &reached.items {
            Stored::Value(list) => list.as_array().into_iter().flatten().map(Value::to_string).collect(),
            Stored::Artifact { name, .. } => {
                let list = match self.imagined_artifact(&reached.items) {
                    Some(list) => list.to_owned(),
                    None => String::from_utf8(Runs::of(self.home).artifact(name)?).map_err(|_| altered())?,
                };
                let inside =
                    list.strip_prefix('[').and_then(|it| it.strip_suffix(']')).ok_or_else(altered)?;
                inside.split(BETWEEN_ITEMS).map(String::from).collect()
            }
            Stored::Tables(_) => return Err(altered()),
        };
        let mut items = Items::new(step, texts, self.shared_scope(fan)?).map_err(|_| altered())?;
        let may_be_lost =
            |work: &&Earlier| !work.is_read() && (step.item_key.is_none() || work.may_have_other_key());
        let mut effects = self.log.state.earlier.left().filter(may_be_lost).peekable();
        if effects.peek().is_some() {
            let keys: HashSet<String> = items.packets().filter_map(|packet| items.key(packet)).collect();
            let keyed = effects.filter_map(|work| Some((work.step.clone(), work.item()?.to_string())));
            items.lost = keyed.filter(|(_, key)| !keys.contains(key)).collect();
        }
        items.former_rows =
            self.log.state.earlier.left().filter_map(Earlier::row).map(String::from).collect();
        if !items.former_rows.is_empty() {
            for packet in items.packets() {
                let row = items.row(packet);
                items.former_rows.remove(&row);
            }
        }
        Ok(self.lists.borrow_mut().entry(fan).or_insert(Rc::new(items)).clone())
    }

    /// A packet sees no result that its steps do not name. That includes the one that the list came from.
    pub(super) fn shared_scope(&self, fan: usize) -> Result<Scope> {
        let mut scope = self.scope();
        for &member in self.program.members(fan) {
            let step = Step { for_each: None, children: Vec::new(), ..self.program.step(member).clone() };
            for id in References::in_all_of(&step).steps {
                if !scope.has_step(&id) && self.program.fan_of_step(&id) != Some(fan) {
                    self.result_of(&id, 0)?.into_iter().for_each(|result| scope.add_result(&id, result));
                }
            }
        }
        Ok(scope)
    }
}
