//! Gives a tool's arguments the types that its schema wants.

use super::yaml::{self, Content, Node};
use crate::value::number::doubt;
use serde_json::{Number, Value};

/// The schemas of which a value must fit one. None means that anything goes.
#[derive(Clone, Default)]
pub(super) struct Wanted<'a> {
    root: Option<&'a Value>,
    options: Vec<&'a Value>,
}

impl<'a> Wanted<'a> {
    pub fn new(schema: Option<&'a Value>) -> Self {
        Self { root: schema, options: Vec::new() }.narrowed(schema)
    }

    fn narrowed(&self, schemas: impl IntoIterator<Item = &'a Value>) -> Self {
        // A plug-in's schema may refer to itself.
        const MOST_OPTIONS: usize = 64;
        let mut options: Vec<&Value> = schemas.into_iter().collect();
        let mut next = 0;
        while let Some(schema) = options.get(next).copied().filter(|_| options.len() < MOST_OPTIONS) {
            let pointer = schema["$ref"].as_str().and_then(|reference| reference.strip_prefix('#'));
            options.extend(pointer.and_then(|pointer| self.root?.pointer(pointer)));
            options.extend(
                ["anyOf", "oneOf", "allOf"].iter().filter_map(|key| schema[key].as_array()).flatten(),
            );
            next += 1;
        }
        Self { root: self.root, options }
    }

    fn property(&self, name: &str) -> Self {
        let of = |schema: &&'a Value| schema["properties"].get(name).or(schema.get("additionalProperties"));
        self.narrowed(self.options.iter().filter_map(of))
    }

    fn item(&self, index: usize) -> Self {
        let of = |schema: &&'a Value| schema["prefixItems"].get(index).or(schema.get("items"));
        self.narrowed(self.options.iter().filter_map(of))
    }

    fn names(&self, kind: &str) -> bool {
        self.options.iter().any(|schema| match &schema["type"] {
            Value::Array(kinds) => kinds.iter().any(|named| named == kind),
            Value::Null => kind == "string" && schema["enum"][0].is_string(),
            named => named == kind,
        })
    }

    fn scalar(&self, text: &str) -> Value {
        let value = yaml::untyped(text);
        let is_named = match &value {
            Value::Null => text.is_empty() || self.names("null"),
            Value::Bool(_) => self.names("boolean"),
            Value::Number(number) => self.names("number") || self.names("integer") && whole(number).is_some(),
            _ => false,
        };
        match &value {
            // Where text will do as well, a number that would be spelled anew, such as 1.10, is text.
            Value::Number(number) if self.names("string") && number.to_string() != text => text.into(),
            Value::Number(number) if is_named && doubt(text).is_none() => {
                whole(number).map_or(value, Value::from)
            }
            _ if !is_named && self.names("string") => text.into(),
            _ => value,
        }
    }

    pub fn value(&self, node: &Node) -> Value {
        match &node.content {
            Content::Scalar { text, plain: true } => self.scalar(text),
            Content::Scalar { text, plain: false } => text.as_str().into(),
            Content::List(items) => {
                items.iter().enumerate().map(|(i, item)| self.item(i).value(item)).collect()
            }
            Content::Map(entries) => entries
                .iter()
                .map(|entry| (&entry.key, self.property(&entry.key).value(&entry.value)))
                .collect(),
        }
    }
}

/// A number whose comma YAML took for the end of a value, as in `{ amount: 1,500 }`.
pub(super) fn split_number(node: &Node) -> Option<String> {
    let is_digits = |text: &str| text.parse::<f64>().is_ok() && text.ends_with(|c: char| c.is_ascii_digit());
    let entries = node.entries().unwrap_or_default();
    let here = entries.windows(2).find_map(|pair| {
        let first = pair[0].value.text().filter(|text| is_digits(text))?;
        let is_rest = is_digits(&pair[1].key) && pair[1].is_blank() && pair[1].value.is_null();
        (is_rest && pair[0].line == pair[1].line).then(|| format!("{first},{}", pair[1].key))
    });
    let mut inner = entries.iter().map(|entry| &entry.value).chain(node.items().unwrap_or_default());
    here.or_else(|| inner.find_map(split_number))
}

fn whole(number: &Number) -> Option<i64> {
    number
        .as_i64()
        .or_else(|| number.as_f64().filter(|n| n.fract() == 0.0 && n.abs() < 9e15).map(|n| n as i64))
}
