//! A description's schemas as small JSON Schemas that stand alone. What is left out is not checked.

use countersign_model::words;
use serde_json::{Map, Value, json};

const TYPES: [&str; 6] = ["string", "integer", "number", "boolean", "array", "object"];
const BOUNDS: [&str; 6] = ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"];
const MOST_HOPS: usize = 16;
const MOST_CHOICES: usize = 100;

/// A description, in which references are looked up.
#[derive(Clone, Copy)]
pub(super) struct Source<'a>(pub &'a Value);

impl<'a> Source<'a> {
    /// Null if a reference leads out of the description, to nothing, or round in a circle.
    pub(super) fn resolved(self, mut part: &'a Value) -> &'a Value {
        for _ in 0..MOST_HOPS {
            let Some(reference) = part["$ref"].as_str() else { return part };
            let reference = percent_encoding::percent_decode_str(reference).decode_utf8_lossy();
            part = reference.strip_prefix('#').and_then(|it| self.0.pointer(it)).unwrap_or(&Value::Null);
        }
        &Value::Null
    }
}

/// Its first sentences, without markup.
pub(super) fn in_brief(text: &Value, most: usize) -> String {
    let first = text.as_str().unwrap_or_default().trim().split("\n\n").next().unwrap_or_default();
    let mut parts = first.split('<');
    let start = parts.next().unwrap_or_default().to_owned();
    let plain = parts.fold(start, |plain, part| match part.split_once('>') {
        Some((_, after)) if !part.starts_with(' ') => plain + after,
        _ => format!("{plain}<{part}"),
    });
    words::excerpt(&plain, most)
}

/// Makes one schema. It goes only so deep and so wide, since schemas refer to each other without end.
pub(super) struct Reader<'a> {
    source: Source<'a>,
    is_request: bool,
    /// How many more schemas it may look at.
    room: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn of_request(source: Source<'a>, schema: &'a Value) -> Value {
        Self { source, is_request: true, room: 400 }.read(schema, 5)
    }

    /// Only names and types, for the editor's pickers.
    pub(super) fn of_reply(source: Source<'a>, schema: &'a Value) -> Value {
        Self { source, is_request: false, room: 80 }.read(schema, 3)
    }

    fn read(&mut self, schema: &'a Value, depth: usize) -> Value {
        let mut parts = Vec::new();
        self.gather(schema, &mut parts);
        let first = |keyword: &str| parts.iter().find_map(|part| part.get(keyword)).unwrap_or(&Value::Null);
        let mut read = Map::new();
        let has_properties = first("properties").is_object();
        let kinds = first("type").as_array().map_or(std::slice::from_ref(first("type")), Vec::as_slice);
        let mut named: Vec<&str> =
            kinds.iter().filter_map(Value::as_str).filter(|it| TYPES.contains(it)).collect();
        named.extend((named.is_empty() && has_properties).then_some("object"));
        let is_nullable = *first("nullable") == true || kinds.iter().any(|it| it == "null");
        let is_nullable = self.is_request && (is_nullable || parts.iter().any(|it| has_empty_choice(it)));
        match named.as_slice() {
            [] => {}
            [only] if !is_nullable => _ = read.insert("type".into(), json!(only)),
            _ => {
                _ = read.insert(
                    "type".into(),
                    named.iter().copied().chain(is_nullable.then_some("null")).collect(),
                )
            }
        }
        if self.is_request {
            let about = in_brief(first("description"), 200);
            read.extend((!about.is_empty()).then(|| ("description".into(), about.into())));
            let bounds = BOUNDS
                .into_iter()
                .filter(|it| first(it).is_u64() || (it.ends_with("mum") && first(it).is_number()));
            read.extend(bounds.map(|it| (it.into(), first(it).clone())));
            if let Some(choices) =
                first("enum").as_array().filter(|it| (1..=MOST_CHOICES).contains(&it.len()))
            {
                let as_typed = |it: &Value| {
                    if named == ["string"] && (it.is_number() || it.is_boolean()) {
                        it.to_string().into()
                    } else {
                        it.clone()
                    }
                };
                read.insert("enum".into(), choices.iter().map(as_typed).collect());
            }
        }
        if depth > 0 && self.room > 0 {
            if has_properties {
                self.add_properties(&parts, depth, &mut read);
            } else if first("items").is_object() {
                read.insert("items".into(), self.read(first("items"), depth - 1));
            }
            match first("additionalProperties") {
                _ if !self.is_request => {}
                others @ Value::Object(_) => {
                    _ = read.insert("additionalProperties".into(), self.read(others, depth - 1))
                }
                Value::Bool(allows) if parts.len() == 1 => {
                    _ = read.insert("additionalProperties".into(), json!(allows))
                }
                _ => {}
            }
        }
        read.into()
    }

    /// The schema, and all that it is made of. A choice between several is left open.
    fn gather(&mut self, schema: &'a Value, parts: &mut Vec<&'a Value>) {
        self.room = self.room.saturating_sub(1);
        let resolved = self.source.resolved(schema);
        if parts.len() > MOST_HOPS || parts.iter().any(|part| std::ptr::eq(*part, resolved)) {
            return;
        }
        parts.push(resolved);
        let listed = |keyword: &str| resolved[keyword].as_array().into_iter().flatten();
        let choices: Vec<&Value> =
            listed("anyOf").chain(listed("oneOf")).filter(|it| !is_empty_choice(it)).collect();
        for part in listed("allOf").chain(choices.iter().copied().filter(|_| choices.len() == 1)) {
            self.gather(part, parts);
        }
    }

    fn add_properties(&mut self, parts: &[&'a Value], depth: usize, read: &mut Map<String, Value>) {
        let unused = if self.is_request { "readOnly" } else { "writeOnly" };
        let mut properties = Map::new();
        for (name, property) in parts.iter().filter_map(|part| part["properties"].as_object()).flatten() {
            let is_unused = property[unused] == true || self.source.resolved(property)[unused] == true;
            if !is_unused && !properties.contains_key(name) {
                properties.insert(name.clone(), self.read(property, depth - 1));
            }
        }
        let mut required: Vec<&str> = Vec::new();
        for name in
            parts.iter().filter_map(|part| part["required"].as_array()).flatten().filter_map(Value::as_str)
        {
            required.extend(
                (self.is_request && properties.contains_key(name) && !required.contains(&name))
                    .then_some(name),
            );
        }
        read.extend((!required.is_empty()).then(|| ("required".into(), required.into())));
        read.insert("properties".into(), properties.into());
        // Its choices may bring further fields.
        if self.is_request
            && parts.iter().any(|it| {
                ["anyOf", "oneOf"].iter().any(|key| it[key][1].is_object() && !has_empty_choice(it))
            })
        {
            read.insert("additionalProperties".into(), true.into());
        }
    }
}

/// Null, or the empty text that a form sends for it.
fn is_empty_choice(schema: &Value) -> bool {
    schema["type"] == "null" || schema["enum"].as_array().is_some_and(|it| *it == [""])
}

fn has_empty_choice(schema: &Value) -> bool {
    ["anyOf", "oneOf"].iter().filter_map(|key| schema[key].as_array()).flatten().any(is_empty_choice)
}
