//! Templates and expressions: MiniJinja, strict, with a fuel limit.
//!
//! A filled-in value is data. Nothing here evaluates a result a second time.

mod describe;
mod scan;

pub(crate) use describe::{Describer, condition_in_words};
pub use scan::{References, text_leaves};

use crate::plan::Args;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Serde, ValueKind};
use minijinja::{AutoEscape, Environment, ErrorKind, UndefinedBehavior};
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::LazyLock;

const FUEL: u64 = 2_000_000;
const MAX_TEXT_BYTES: usize = 50_000_000;

static ENGINE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = Environment::new();
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.set_fuel(Some(FUEL));
    engine.set_debug(false);
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    engine.set_syntax(SyntaxConfig::builder().keep_trailing_newline(true).build().unwrap_or_default());
    // Text gets JSON's `true` and `["a"]`, not Python's `True` and `['a']`.
    engine.set_formatter(|out, state, value| match value.kind() {
        ValueKind::None => Ok(()),
        ValueKind::Bool | ValueKind::Seq | ValueKind::Map | ValueKind::Iterable => {
            let json = serde_json::to_string(value).map_err(|_| ErrorKind::BadSerialization)?;
            Ok(out.write_str(&json)?)
        }
        _ => minijinja::escape_formatter(out, state, value),
    });
    engine
});

/// What a template can see: `inputs`, `steps.ID.output` and, where they apply, `output`, `item` and `evidence`.
///
/// A clone shares its data, so the packets of a fan-out do not each copy what they have in common.
#[derive(Clone)]
pub struct Scope {
    names: BTreeMap<&'static str, minijinja::Value>,
    steps: BTreeMap<String, minijinja::Value>,
}

impl Scope {
    pub fn new<'a>(
        inputs: &Args,
        steps: impl IntoIterator<Item = (&'a str, &'a Value)>,
        output: Option<&Value>,
    ) -> Self {
        let mut scope = Self { names: [("inputs", Serde(inputs).into())].into(), steps: BTreeMap::new() };
        steps.into_iter().for_each(|(id, output)| scope.add_step(id, output));
        output.into_iter().fold(scope, |scope, output| scope.with("output", output))
    }

    pub fn with(mut self, name: &'static str, value: &Value) -> Self {
        self.names.insert(name, Serde(value).into());
        self
    }

    pub fn add_step(&mut self, id: &str, output: &Value) {
        self.steps.insert(id.into(), Serde(BTreeMap::from([("output", output)])).into());
    }

    pub fn has_step(&self, id: &str) -> bool {
        self.steps.contains_key(id)
    }

    fn context(&self) -> minijinja::Value {
        let mut names = self.names.clone();
        names.insert("steps", self.steps.clone().into());
        names.into()
    }

    /// The value of an expression, with or without braces.
    pub fn value(&self, expression: &str) -> Result<Value, String> {
        let value = self.evaluate(scan::without_braces(expression))?;
        serde_json::to_value(value).map_err(|cause| explain(expression, cause))
    }

    /// Each item of the list that the expression gives, as JSON text, which takes far less memory than values.
    pub fn items(&self, expression: &str, most: usize) -> Result<Vec<String>, String> {
        let list = self.evaluate(scan::without_braces(expression))?;
        if !matches!(list.kind(), ValueKind::Seq | ValueKind::Iterable) {
            return Err(explain(expression, "it does not give a list"));
        }
        let mut items = Vec::new();
        for item in list.try_iter().map_err(|cause| explain(expression, reason(&cause)))? {
            if item.is_undefined() {
                return Err(explain(expression, NO_VALUE));
            } else if items.len() == most {
                return Err(explain(expression, format!("the list has more than {most} items")));
            }
            items.push(serde_json::to_string(&item).map_err(|cause| explain(expression, cause))?);
        }
        Ok(items)
    }

    /// Fills in every template among the arguments. The error is a sentence.
    pub fn fill(&self, with: &Args) -> Result<Args, String> {
        with.iter().map(|(name, value)| Ok((name.clone(), self.fill_value(value)?))).collect()
    }

    fn fill_value(&self, value: &Value) -> Result<Value, String> {
        match value {
            Value::String(text) => self.fill_text(text),
            Value::Array(items) => items.iter().map(|item| self.fill_value(item)).collect(),
            Value::Object(fields) => self.fill(fields).map(Value::Object),
            other => Ok(other.clone()),
        }
    }

    fn fill_text(&self, text: &str) -> Result<Value, String> {
        if !scan::is_template(text) {
            return Ok(text.into());
        }
        if let Some(expression) = scan::sole_expression(text) {
            return self.value(expression);
        }
        let filled =
            ENGINE.render_str(text, self.context()).map_err(|cause| explain(text, reason(&cause)))?;
        if filled.len() > MAX_TEXT_BYTES {
            return Err(explain(text, "the result is larger than 50 MB"));
        }
        Ok(filled.into())
    }

    /// Whether the expression, with or without braces, is true.
    pub fn holds(&self, check: &str) -> Result<bool, String> {
        Ok(self.evaluate(scan::without_braces(check))?.is_true())
    }

    fn evaluate(&self, expression: &str) -> Result<minijinja::Value, String> {
        let value = ENGINE
            .compile_expression(expression)
            .and_then(|compiled| compiled.eval(self.context()))
            .map_err(|cause| explain(expression, reason(&cause)))?;
        if value.is_undefined() { Err(explain(expression, NO_VALUE)) } else { Ok(value) }
    }
}

const NO_VALUE: &str = "it names something that has no value";

fn reason(error: &minijinja::Error) -> String {
    match (error.kind(), error.detail()) {
        (ErrorKind::UndefinedError, _) => NO_VALUE.into(),
        (ErrorKind::OutOfFuel, _) => "it takes too much work".into(),
        (_, Some(detail)) => detail.into(),
        (kind, None) => kind.to_string(),
    }
}

fn explain(source: &str, reason: impl std::fmt::Display) -> String {
    const SHOWN: usize = 80;
    let source = source.trim();
    let cut = if source.chars().nth(SHOWN).is_some() { "…" } else { "" };
    format!("“{}{cut}” cannot be worked out: {reason}.", source.chars().take(SHOWN).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn fill(template: &str) -> Result<Value, String> {
        let inputs = json!({"n": 7, "yes": true});
        let output = json!({"text": "{{ inputs.n }} $(id)", "rows": [1, 2]});
        Scope::new(inputs.as_object().unwrap(), [("a", &output)], None).fill_text(template)
    }

    #[test]
    fn a_lone_expression_keeps_its_type() {
        assert_eq!(fill("{{ steps.a.output.rows }}"), Ok(json!([1, 2])));
        assert_eq!(fill("{{ inputs.n }}"), Ok(json!(7)));
        assert_eq!(fill("{{ inputs.n }}\n"), Ok(json!("7\n")));
        assert_eq!(fill("{{ inputs.n }}-{{ inputs.yes }}"), Ok(json!("7-true")));
    }

    #[test]
    fn a_filled_in_value_is_not_evaluated_again() {
        assert_eq!(fill("<{{ steps.a.output.text }}>"), Ok(json!("<{{ inputs.n }} $(id)>")));
    }

    #[test]
    fn a_missing_value_and_endless_work_are_errors() {
        for template in ["{{ steps.a.output.txt }}", "x{{ steps.a.output.txt }}"] {
            assert!(fill(template).unwrap_err().contains(NO_VALUE), "{template}");
        }
        let endless = "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}";
        assert!(fill(endless).unwrap_err().contains("too much work"));
    }
}
