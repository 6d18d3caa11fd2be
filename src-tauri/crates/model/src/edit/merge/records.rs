//! The three-way merge of keyed lists of records, which steps, sections, inputs and checks all are.

use super::{Choice, Collision, prose, sequence};
use serde::Serialize;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap, HashSet};

pub(super) type Fields = serde_json::Map<String, Value>;

const PROSE: [&str; 3] = ["intro", "body", "description"];
/// Fields whose parts are merged one by one.
const GROUPS: [&str; 2] = ["with", "budget"];

#[derive(Clone, Copy)]
pub(super) struct Sides<T> {
    pub base: T,
    pub mine: T,
    pub theirs: T,
}

impl<T> Sides<T> {
    pub fn map<U>(self, mut f: impl FnMut(T) -> U) -> Sides<U> {
        Sides { base: f(self.base), mine: f(self.mine), theirs: f(self.theirs) }
    }

    pub fn try_map<U, E>(self, f: impl Fn(T) -> Result<U, E>) -> Result<Sides<U>, E> {
        Ok(Sides { base: f(self.base)?, mine: f(self.mine)?, theirs: f(self.theirs)? })
    }

    pub fn as_ref(&self) -> Sides<&T> {
        Sides { base: &self.base, mine: &self.mine, theirs: &self.theirs }
    }
}

impl<T: PartialEq> Sides<T> {
    /// The value that holds both edits, unless they collide.
    fn agreed(self) -> Option<T> {
        match (self.mine == self.base, self.theirs == self.base || self.theirs == self.mine) {
            (true, _) => Some(self.theirs),
            (_, true) => Some(self.mine),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub(super) struct Record {
    pub key: String,
    pub name: String,
    pub step: Option<String>,
    pub fields: Fields,
}

pub(super) struct Subject {
    pub key: String,
    pub name: String,
    pub step: Option<String>,
}

pub(super) fn fields_except(item: &impl Serialize, left_out: &[&str]) -> serde_json::Result<Fields> {
    let mut fields: Fields = serde_json::from_value(serde_json::to_value(item)?)?;
    fields.retain(|key, _| !left_out.contains(&key.as_str()));
    Ok(fields)
}

pub(super) struct Merger<'a> {
    choices: &'a BTreeMap<String, Choice>,
    pub collisions: Vec<Collision>,
}

impl<'a> Merger<'a> {
    pub fn new(choices: &'a BTreeMap<String, Choice>) -> Self {
        Self { choices, collisions: Vec::new() }
    }

    pub fn list(&mut self, noun: &str, lists: Sides<&[Record]>) -> Vec<Record> {
        let by_key = lists.map(|list| list.iter().map(|r| (r.key.as_str(), r)).collect::<HashMap<_, _>>());
        let keys = lists.map(|list| list.iter().map(|record| record.key.as_str()).collect::<Vec<_>>());
        let orders = sequence::merge(keys.as_ref().map(Vec::as_slice));
        let mut order = orders.mine_wins;
        if !orders.contested.is_empty() {
            let name = format!("{noun}s");
            let subject = Subject { key: noun.into(), name, step: None };
            let [mine, theirs] = [lists.mine, lists.theirs].map(|list| places(list, &orders.contested));
            if self.choose(&subject, "order", &mine, &theirs) == Choice::Theirs {
                order = orders.theirs_wins;
            }
        }
        let merged = |key| self.record(noun, by_key.as_ref().map(|records| records.get(key).copied()));
        order.into_iter().filter_map(merged).collect()
    }

    fn record(&mut self, noun: &str, sides: Sides<Option<&Record>>) -> Option<Record> {
        let Record { key, name, step, .. } = sides.mine.or(sides.theirs)?.clone();
        let subject =
            Subject {
                key: format!("{noun}/{key}"), name: format!("{noun} “{name}”"), step: step.clone()
            };
        let fields = sides.map(|record| record.map(|record| &record.fields));
        let fields = match (fields.agreed(), fields.mine, fields.theirs) {
            (Some(agreed), ..) => agreed?.clone(),
            (None, Some(mine), Some(theirs)) => {
                self.fields(&subject, Sides { base: fields.base.unwrap_or(&Fields::new()), mine, theirs })
            }
            (None, mine, theirs) => match self.choose(&subject, "", &shown(mine), &shown(theirs)) {
                Choice::Theirs => theirs?.clone(),
                _ => mine?.clone(),
            },
        };
        Some(Record { key, name, step, fields })
    }

    pub fn fields(&mut self, subject: &Subject, sides: Sides<&Fields>) -> Fields {
        let tools = sides.map(|fields| fields.get("tool"));
        if tools.mine == tools.theirs {
            return self.each_field(subject, "", sides);
        }
        // Arguments mean nothing under another tool, so the two go together.
        let is_call = |key: &str| key == "tool" || key == "with";
        let part = |call: bool| {
            sides.map(|all| all.clone().into_iter().filter(|(k, _)| is_call(k) == call).collect::<Fields>())
        };
        let mut merged = self.each_field(subject, "", part(false).as_ref());
        let calls = part(true).map(Value::Object);
        if let Some(Value::Object(call)) = self.value(subject, "call", calls.as_ref().map(Some)) {
            merged.extend(call);
        }
        merged
    }

    fn each_field(&mut self, subject: &Subject, prefix: &str, sides: Sides<&Fields>) -> Fields {
        let keys = sides.mine.keys().chain(sides.theirs.keys().filter(|key| !sides.mine.contains_key(*key)));
        let field = |key: &String| {
            let value =
                self.value(subject, &format!("{prefix}{key}"), sides.map(|fields| fields.get(key)))?;
            Some((key.clone(), value))
        };
        keys.filter_map(field).collect()
    }

    fn value(&mut self, subject: &Subject, field: &str, sides: Sides<Option<&Value>>) -> Option<Value> {
        if let Some(agreed) = sides.agreed() {
            return agreed.cloned();
        }
        if GROUPS.contains(&field) {
            let none = Fields::new();
            let groups = sides.map(|value| value.and_then(Value::as_object).unwrap_or(&none));
            return Some(self.each_field(subject, &format!("{field}."), groups).into());
        }
        let (mine, theirs) = (sides.mine.unwrap_or(&Value::Null), sides.theirs.unwrap_or(&Value::Null));
        match (self.choose(subject, field, mine, theirs), mine, theirs) {
            (Choice::Both, Value::String(mine), Value::String(theirs)) => {
                let base = sides.base.and_then(Value::as_str).unwrap_or_default();
                Some(prose::keep_both(Sides { base, mine, theirs }).into())
            }
            (Choice::Theirs, ..) => sides.theirs.cloned(),
            _ => sides.mine.cloned(),
        }
    }

    fn choose(&mut self, subject: &Subject, field: &str, mine: &Value, theirs: &Value) -> Choice {
        let (key, can_keep_both) = (format!("{}/{field}", subject.key), PROSE.contains(&field));
        let choice = self.choices.get(&key).filter(|choice| can_keep_both || **choice != Choice::Both);
        choice.copied().unwrap_or_else(|| {
            self.collisions.push(Collision {
                key,
                subject: subject.name.clone(),
                step: subject.step.clone(),
                field: field.into(),
                mine: mine.clone(),
                theirs: theirs.clone(),
                can_keep_both,
            });
            Choice::Mine
        })
    }
}

fn shown(fields: Option<&Fields>) -> Value {
    fields.cloned().map_or(Value::Null, Value::Object)
}

/// Where one side put the records that both sides moved.
fn places(list: &[Record], moved: &HashSet<&str>) -> Value {
    let sentence = |(index, record): (usize, &Record)| match index.checked_sub(1) {
        Some(before) => format!("“{}” comes after “{}”", record.name, list[before].name),
        None => format!("“{}” comes first", record.name),
    };
    list.iter().enumerate().filter(|(_, record)| moved.contains(&*record.key)).map(sentence).collect()
}
