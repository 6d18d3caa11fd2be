//! The shape of an answer, as each provider takes it. The answer is checked against the whole shape in any case.

use serde_json::{Map, Value, json};

/// Where a provider takes only an object, any other answer is its one field.
const WRAPPER: &str = "answer";
/// What narrows a value. A provider that refuses these keywords is told in the description.
const BOUNDS: [&str; 13] = [
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "pattern",
    "format",
    "uniqueItems",
    "default",
];
/// A shape with one of these cannot be enforced by both providers.
const UNENFORCED: [&str; 9] = [
    "$ref",
    "allOf",
    "not",
    "if",
    "patternProperties",
    "propertyNames",
    "prefixItems",
    "contains",
    "dependentRequired",
];
/// Anthropic's limits for one request.
const MOST_OPTIONAL: usize = 24;
const MOST_UNIONS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rules {
    Anthropic,
    /// OpenAI's own service, and Azure's.
    OpenAi,
    /// Servers such as llama.cpp, whose small models need the bounds to stop.
    Compatible,
}

/// `None` if Anthropic cannot enforce it, as with an object whose names are open.
pub(super) fn for_anthropic(schema: &Value) -> Option<Value> {
    let mut narrowing = Narrowing::new(Rules::Anthropic);
    let narrowed = narrowing.of(schema)?;
    (narrowing.optional <= MOST_OPTIONAL && narrowing.unions <= MOST_UNIONS).then_some(narrowed)
}

/// The `json_schema` of a request. It is strict only if it keeps every rule for that.
pub(super) fn for_openai(schema: &Value, rules: Rules) -> Value {
    let mut schema = schema.clone();
    if is_wrapped(&schema) {
        let shared =
            ["$defs", "definitions"].map(|key| Some((key, schema.as_object_mut()?.shift_remove(key)?)));
        schema = json!({ "type": "object", "properties": { WRAPPER: schema }, "required": [WRAPPER] });
        shared.into_iter().flatten().for_each(|(key, definitions)| schema[key] = definitions);
    }
    let mut narrowing = Narrowing::new(rules);
    let strict = narrowing.of(&schema).filter(|_| narrowing.optional == 0);
    close_objects(&mut schema);
    json!({ "name": "answer", "strict": strict.is_some(), "schema": strict.unwrap_or(schema) })
}

fn is_wrapped(schema: &Value) -> bool {
    schema["type"] != "object"
}

/// The answer as the step asked for it.
pub(super) fn unwrapped(text: String, schema: &Value) -> String {
    let whole = is_wrapped(schema).then(|| serde_json::from_str::<Map<String, Value>>(&text).ok()).flatten();
    whole.filter(|it| it.len() == 1).and_then(|it| Some(it.get(WRAPPER)?.to_string())).unwrap_or(text)
}

struct Narrowing {
    rules: Rules,
    optional: usize,
    unions: usize,
}

impl Narrowing {
    fn new(rules: Rules) -> Self {
        Self { rules, optional: 0, unions: 0 }
    }

    fn of(&mut self, schema: &Value) -> Option<Value> {
        let fields =
            schema.as_object().filter(|it| UNENFORCED.iter().all(|keyword| !it.contains_key(*keyword)))?;
        let mut narrowed = match fields.get("anyOf").or(fields.get("oneOf")) {
            Some(_) if fields.contains_key("type") || fields.contains_key("properties") => return None,
            Some(choices) => {
                self.unions += 1;
                json!({ "anyOf": choices.as_array()?.iter().map(|it| self.of(it)).collect::<Option<Value>>()? })
            }
            None => self.typed(schema)?,
        };
        let mut about: Vec<String> = schema["description"].as_str().map(String::from).into_iter().collect();
        for (keyword, bound) in BOUNDS.into_iter().filter_map(|it| Some((it, fields.get(it)?))) {
            match self.rules == Rules::Compatible && keyword != "default" {
                true => narrowed[keyword] = bound.clone(),
                false => about.push(format!("({keyword}: {bound})")),
            }
        }
        if !about.is_empty() {
            narrowed["description"] = about.join(" ").into();
        }
        Some(narrowed)
    }

    fn typed(&mut self, schema: &Value) -> Option<Value> {
        let choices = schema["enum"].as_array().cloned().or_else(|| Some(vec![schema.get("const")?.clone()]));
        let is_plain = |kind: &Value| kind != "object" && kind != "array";
        let mut narrowed = match &schema["type"] {
            Value::Null if choices.as_ref()?.iter().all(Value::is_string) => json!({ "type": "string" }),
            Value::Array(kinds) if kinds.iter().all(is_plain) => {
                self.unions += 1;
                json!({ "type": kinds })
            }
            kind if kind == "array" => json!({ "type": kind, "items": self.of(&schema["items"])? }),
            kind if kind == "object" => self.object(schema)?,
            kind @ Value::String(_) => json!({ "type": kind }),
            _ => return None,
        };
        if let Some(choices) = choices {
            narrowed["enum"] =
                choices.iter().all(|it| !it.is_array() && !it.is_object()).then_some(choices)?.into();
        }
        Some(narrowed)
    }

    fn object(&mut self, schema: &Value) -> Option<Value> {
        let named = schema["properties"].as_object();
        let named = named.filter(|_| schema.get("additionalProperties").is_none_or(|it| *it == false))?;
        let is_required = |name: &&String| {
            schema["required"].as_array().is_some_and(|all| all.iter().any(|it| it == *name))
        };
        let required: Vec<&String> = named.keys().filter(is_required).collect();
        self.optional += named.len() - required.len();
        let properties: Map<String, Value> =
            named.iter().map(|(name, it)| Some((name.clone(), self.of(it)?))).collect::<Option<_>>()?;
        Some(
            json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false }),
        )
    }
}

/// Keeps a model from making up names where the shape lists some.
fn close_objects(schema: &mut Value) {
    let Some(fields) = schema.as_object_mut() else { return };
    if fields.contains_key("properties") {
        fields.entry("additionalProperties").or_insert(false.into());
    }
    for (keyword, value) in fields {
        match (keyword.as_str(), value) {
            ("properties" | "$defs" | "definitions", Value::Object(named)) => {
                named.values_mut().for_each(close_objects)
            }
            ("anyOf" | "oneOf" | "prefixItems", Value::Array(listed)) => {
                listed.iter_mut().for_each(close_objects)
            }
            ("items", single) => close_objects(single),
            _ => {}
        }
    }
}
