//! The pages of a reply, put together as if the service had sent everything at once.

use super::signs::{is_paging, lists};
use countersign_model::credentials::plain_name;
use serde_json::Value;
use std::collections::{BTreeMap, HashSet};

pub(super) struct Whole {
    holder: String,
    first: Value,
    last: Value,
    /// By their JSON pointers under the holder.
    lists: BTreeMap<String, Vec<Value>>,
    /// A list that grows while it is read pushes records on to the next page, where they come again.
    records: HashSet<String>,
}

impl Whole {
    pub(super) fn new(holder: String, first: Value) -> Self {
        let mut whole = Self {
            holder,
            first: first.clone(),
            last: Value::Null,
            lists: BTreeMap::new(),
            records: HashSet::new(),
        };
        whole.take(first);
        whole
    }

    pub(super) fn items(&self) -> usize {
        self.lists.values().map(Vec::len).max().unwrap_or(0)
    }

    /// The error ends the sentence "the next page …".
    pub(super) fn add(&mut self, page: Value) -> Result<(), &'static str> {
        let (before, now) = (self.last.pointer(&self.holder), page.pointer(&self.holder));
        let Some((before, now)) = before.zip(now).filter(|(before, now)| {
            (before.is_array() && now.is_array()) || (before.is_object() && now.is_object())
        }) else {
            return Err("has another shape");
        };
        let now = lists(now);
        if now == lists(before) && now.iter().any(|(_, items)| !items.is_empty()) {
            return Err("is the same page again");
        }
        self.take(page);
        Ok(())
    }

    fn take(&mut self, page: Value) {
        let before = self.last.pointer(&self.holder).map(lists).unwrap_or_default();
        let mut records = Vec::new();
        for (at, items) in page.pointer(&self.holder).map(lists).unwrap_or_default() {
            // Such as the accounts that every page of transactions repeats.
            if before.iter().any(|(was_at, were)| *was_at == at && *were == items) {
                continue;
            }
            let list = self.lists.entry(at.clone()).or_default();
            for item in items {
                let record = item.get("id").map(|_| format!("{at}{item}"));
                if record.as_ref().is_none_or(|record| !self.records.contains(record)) {
                    list.push(item.clone());
                }
                records.extend(record);
            }
        }
        self.records.extend(records);
        self.last = page;
    }

    /// The last page, which says that none follows, with all the items. Nothing if no page had a list.
    pub(super) fn into_json(self) -> Option<Value> {
        let (items, mut json) = (self.items(), self.last);
        let (first, holder) = (self.first.pointer(&self.holder)?, json.pointer_mut(&self.holder)?);
        if self.lists.is_empty() {
            return None;
        }
        if let (Value::Object(first_fields), Value::Object(fields)) = (first, &mut *holder) {
            let is_position = |name: &str| {
                let plain = plain_name(name);
                is_paging(name)
                    || ["next", "more", "cursor", "token", "after", "offset"]
                        .iter()
                        .any(|it| plain.contains(it))
            };
            for (name, field) in first_fields.iter().filter(|(name, _)| !is_position(name)) {
                fields.entry(name).or_insert_with(|| field.clone());
            }
            if lists(first).iter().any(|(_, list)| first["count"] == list.len()) {
                fields.insert("count".into(), items.into());
            }
        }
        for (at, list) in self.lists {
            let mut place = &mut *holder;
            for name in at.split('/').skip(1) {
                if !place.is_object() {
                    *place = Value::Object(Default::default());
                }
                place = &mut place[name.replace("~1", "/").replace("~0", "~")];
            }
            *place = list.into();
        }
        Some(json)
    }
}
