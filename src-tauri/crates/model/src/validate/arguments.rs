//! Arguments against a tool's JSON Schema.

use crate::plan::Args;
use crate::problem::{Problem, closest};
use crate::tool::ToolSpec;
use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;
use std::collections::HashMap;

/// Checks arguments, compiling each tool's schema once.
#[derive(Default)]
pub struct ArgumentChecker(HashMap<String, Result<Validator, String>>);

impl ArgumentChecker {
    /// Filled-in arguments as the tool takes them: a number or a yes/no becomes text where it wants text.
    pub fn fit(&mut self, spec: &ToolSpec, mut with: Args) -> Result<Args, Problem> {
        text_where_wanted_in(&mut with, &spec.arguments);
        match self.problems(spec, &with, &[]).into_iter().next() {
            Some(problem) => Err(problem),
            None => Ok(with),
        }
    }

    /// The problems, with fields such as `.path`. Values at the `templates` pointers can still become anything.
    pub(super) fn problems(&mut self, spec: &ToolSpec, with: &Args, templates: &[String]) -> Vec<Problem> {
        let compile = || jsonschema::validator_for(&spec.arguments).map_err(|cause| cause.to_string());
        let validator = match self.0.entry(spec.name.clone()).or_insert_with(compile) {
            Ok(validator) => validator,
            Err(cause) => {
                let message = format!("The tool {} describes its arguments wrongly: {cause}.", spec.name);
                return vec![Problem::error(message, "Tell whoever maintains the tool.")];
            }
        };
        let instance = Value::Object(with.clone());
        let is_open = |error: &ValidationError| {
            let at = error.instance_path().as_str();
            let is_choice = matches!(error.kind(), Kind::AnyOf { .. } | Kind::OneOfNotValid { .. });
            let lies_below =
                |pointer: &str| pointer.strip_prefix(at).is_some_and(|rest| rest.starts_with('/'));
            templates
                .iter()
                .any(|pointer| pointer == at || (is_choice && !at.is_empty() && lies_below(pointer)))
        };
        validator.iter_errors(&instance).filter(|error| !is_open(error)).map(|e| explain(spec, &e)).collect()
    }
}

fn explain(spec: &ToolSpec, error: &ValidationError) -> Problem {
    let at = error.instance_path().as_str().replace('/', ".");
    let properties = spec.arguments["properties"].as_object();
    let names: Vec<&str> = properties.into_iter().flat_map(|it| it.keys()).map(String::as_str).collect();
    let about = |name: &str, key: &str| spec.arguments["properties"][name][key].as_str();
    let called = |name: &str| match about(name, "title") {
        Some(title) if !title.eq_ignore_ascii_case(name) => format!("“{title}” ({name})"),
        _ => format!("“{name}”"),
    };
    let advice = |name: &str| about(name, "description").unwrap_or("Correct the value.").to_string();
    match error.kind() {
        Kind::Required { property: Value::String(name) } if at.is_empty() => {
            Problem::error(format!("{} is missing.", called(name)), advice(name)).in_field(format!(".{name}"))
        }
        Kind::AdditionalProperties { unexpected } if at.is_empty() => {
            let name = unexpected.first().map_or("", String::as_str);
            let hint = match closest(name, names.iter().copied()) {
                Some(meant) => format!("Did you mean “{meant}”?"),
                None => format!("It takes: {}.", names.join(", ")),
            };
            let message = format!("The tool {} takes no “{}”.", spec.name, unexpected.join("”, “"));
            Problem::error(message, hint).in_field(format!(".{name}"))
        }
        kind => {
            let name = at.split('.').nth(1).unwrap_or("with");
            let why = match kind {
                Kind::MinLength { limit: 1 } | Kind::MinItems { limit: 1 } => "it is empty".into(),
                _ => in_plain_words(&error.masked_with("it").to_string()),
            };
            Problem::error(format!("{} does not fit: {why}.", called(name)), advice(name)).in_field(&at)
        }
    }
}

fn in_plain_words(message: &str) -> String {
    let words = [
        ("is not of types", "must be"),
        ("is not of type", "must be"),
        ("\"string\"", "text"),
        ("\"array\"", "a list"),
        ("\"object\"", "a set of named values"),
        ("\"integer\"", "a whole number"),
        ("\"number\"", "a number"),
        ("\"boolean\"", "true or false"),
    ];
    words.into_iter().fold(message.into(), |message, (jargon, plain)| message.replace(jargon, plain))
}

fn text_where_wanted_in(fields: &mut Args, schema: &Value) {
    for (name, value) in fields {
        text_where_wanted(value, schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]));
    }
}

fn text_where_wanted(value: &mut Value, schema: &Value) {
    match value {
        Value::Number(_) | Value::Bool(_) if wants_text(&schema["type"]) => *value = value.to_string().into(),
        Value::Array(items) => items.iter_mut().for_each(|item| text_where_wanted(item, &schema["items"])),
        Value::Object(fields) => text_where_wanted_in(fields, schema),
        _ => {}
    }
}

fn wants_text(kind: &Value) -> bool {
    kind == "string" || kind.as_array().is_some_and(|kinds| *kinds == ["string", "null"])
}
