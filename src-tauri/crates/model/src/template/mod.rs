//! Templates and expressions: MiniJinja, strict, with a fuel limit, on the values of [`crate::value`].
//!
//! A filled-in value is data. Nothing here evaluates a result a second time.

mod by_row;
mod compiled;
mod currencies;
mod dates;
mod describe;
mod doubts;
mod encoding;
mod engine;
mod for_tools;
mod formula;
mod held;
mod limits;
mod lineage;
mod lists;
mod numbers;
mod operators;
mod rename;
mod rewrite;
mod scan;
mod secrets;
mod slips;
mod wording;

pub use by_row::{COMPUTE, RowFormula, formula_in_words, is_formula, with_braces};
pub(crate) use by_row::{NOT_WRITTEN_OUT, named_too_early};
pub(crate) use describe::Describer;
pub(crate) use doubts::{blank_search, doubtful_number};
pub use for_tools::{FILTER, SOME_DAYS};
pub(crate) use formula::both;
pub use formula::{Expression, Formula, Operation, Reference, Term};
pub use lineage::{Lineage, typed_stretches};
pub(crate) use rename::Renaming;
pub use scan::{References, text_leaves};
pub(crate) use scan::{is_template, pointer_to};
pub use secrets::Secrets;
pub use slips::{Slip, column_key, nearest_column, slips};
pub(crate) use wording::{StepNames, condition_in_words, expression_in_words, template_in_words};

use crate::email::{self, SEND_EMAIL};
use crate::plan::Args;
use crate::table::{Table, Tabled};
use crate::value::{Cause, Misfit, Now, Origin};
use compiled::Compiled;
use encoding::Encoding;
use engine::ENGINE;
use held::{Data, Missed};
use minijinja::value::ValueKind;
use minijinja::{Error, ErrorKind, Value as Jinja};
use rewrite::Form;
use secrets::Revealing;
use serde_json::Value;
use std::collections::BTreeMap;
use std::error::Error as _;
use std::sync::Arc;

const MAX_TEXT_BYTES: usize = 50_000_000;

/// What a template can see: `inputs`, `steps.ID.output`, `today`, `now` and, where they apply, `output`, `item` and `evidence`.
///
/// A clone shares its data, so the packets of a fan-out do not each copy what they have in common.
#[derive(Clone, Default)]
pub struct Scope {
    names: BTreeMap<&'static str, Tabled>,
    steps: BTreeMap<String, Tabled>,
    secrets: Option<Revealing>,
    /// It holds the JSON Schemas of values that are not known yet.
    is_foreseen: bool,
    has_blanks: bool,
}

impl Scope {
    pub fn new<'a>(
        inputs: &Args,
        steps: impl IntoIterator<Item = (&'a str, &'a Value)>,
        output: Option<&Value>,
    ) -> Self {
        let mut scope = Self::default().with("inputs", &inputs.clone().into());
        steps.into_iter().for_each(|(id, output)| scope.add_step(id, output));
        output.into_iter().fold(scope, |scope, output| scope.with("output", output))
    }

    /// A scope that is given JSON Schemas in place of values, to find faults before a run.
    pub(crate) fn foreseen() -> Self {
        Self { is_foreseen: true, ..Self::default() }
    }

    /// The same scope, in which a [`crate::value::blank_result`] is a value that is not known yet.
    pub fn with_blanks(self) -> Self {
        Self { has_blanks: true, ..self }
    }

    pub fn with(self, name: &'static str, value: &Value) -> Self {
        self.with_result(name, value.clone().into())
    }

    pub fn with_result(mut self, name: &'static str, result: Tabled) -> Self {
        self.names.insert(name, result);
        self
    }

    /// The same scope, with `today` and `now`.
    pub fn at(self, now: &Now) -> Self {
        self.with("today", &now.today().into()).with("now", &now.as_str().into())
    }

    /// Templates see the secrets that stand-ins in the data stand for, marked as such.
    pub fn with_secrets(self, secrets: Arc<dyn Secrets>) -> Self {
        Self { secrets: Some(Revealing { secrets, is_blanked: false }), ..self }
    }

    /// The same scope, where whatever is worked out from a secret is `[secret]`.
    pub fn without_secrets(&self) -> Self {
        Self { secrets: self.secrets.clone().map(|it| Revealing { is_blanked: true, ..it }), ..self.clone() }
    }

    pub fn add_step(&mut self, id: &str, output: &Value) {
        self.add_result(id, output.clone().into());
    }

    pub fn add_result(&mut self, id: &str, result: Tabled) {
        self.steps.insert(id.into(), result);
    }

    /// The large table that the template does nothing but name.
    pub fn table(&self, template: &str) -> Option<Table> {
        let has_any = self.steps.values().any(|result| !result.tables.is_empty());
        // What is worked out is a list, and would be worked out twice.
        let expression = scan::sole_expression(template).filter(|it| has_any && !it.contains(['|', '(']))?;
        held::table(&self.evaluate(scan::without_braces(expression), Form::Expression).ok()?).cloned()
    }

    pub fn has_step(&self, id: &str) -> bool {
        self.steps.contains_key(id)
    }

    fn context(&self, missed: &Missed) -> Jinja {
        let seen = |result: &Tabled, origin: Origin, secrets: Option<&Revealing>| match self.is_foreseen {
            true => held::expected(&result.json, Some(origin)),
            false => Data::of(result, origin, secrets.cloned(), missed.clone(), self.has_blanks),
        };
        let step = |(id, output): (&String, _)| {
            let origin = Origin::root("steps").field(id).field("output");
            (id.clone(), Jinja::from_pairs([("output", seen(output, origin, self.secrets.as_ref()))]))
        };
        // Inputs are typed by people, and hold no stand-ins.
        let secrets_in = |name: &str| self.secrets.as_ref().filter(|_| name != "inputs");
        let names =
            self.names.iter().map(|(name, value)| (*name, seen(value, Origin::root(name), secrets_in(name))));
        Jinja::from_pairs(names.chain([("steps", Jinja::from_pairs(self.steps.iter().map(step)))]))
    }

    /// The value of an expression, with or without braces.
    pub fn value(&self, expression: &str) -> Result<Value, String> {
        let expression = scan::without_braces(expression);
        let value = self.evaluate(expression, Form::Expression).and_then(|value| held::to_json(&value));
        value.map_err(|cause| explain(expression, reason(&cause)))
    }

    /// Each item of the list that the expression gives, as JSON text, which takes far less memory than values.
    /// Secrets in it are stand-ins again.
    pub fn items(&self, expression: &str, most: usize) -> Result<Vec<String>, String> {
        let failed = |cause: Error| explain(expression, reason(&cause));
        let list = self.evaluate(scan::without_braces(expression), Form::Expression).map_err(failed)?;
        if !matches!(list.kind(), ValueKind::Seq | ValueKind::Iterable) {
            return Err(explain(expression, "it does not give a list"));
        }
        let mut items = Vec::new();
        for item in list.try_iter().map_err(failed)? {
            if items.len() == most {
                return Err(explain(expression, format!("the list has more than {most} items")));
            }
            items.push(held::to_stored(&item, self.secrets.as_ref()).map_err(failed)?.to_string());
        }
        Ok(items)
    }

    /// Fills in every template among the tool's arguments. The error is a sentence.
    pub fn fill(&self, tool: &str, with: &Args) -> Result<Args, String> {
        self.fill_each(tool, with).collect::<Result<_, _>>().map(|filled| as_used(tool, filled))
    }

    /// The same, less the arguments that cannot be worked out.
    pub fn fill_what_can_be(&self, tool: &str, with: &Args) -> Args {
        as_used(tool, self.fill_each(tool, with).flatten().collect())
    }

    fn fill_each(&self, tool: &str, with: &Args) -> impl Iterator<Item = Result<(String, Value), String>> {
        with.iter().map(move |(name, value)| {
            let filled = match value {
                _ if by_row::is_formula(tool, &pointer_to("", name)) => {
                    value.as_object().map(by_row::all_braced).ok_or_else(|| NOT_WRITTEN_OUT.to_owned())
                }
                // How the body is filled in depends on it.
                Value::String(text) if (tool, name.as_str()) == (SEND_EMAIL, "formatted") => {
                    Err(explain(text, "whether an email is formatted must be typed as true or false"))
                }
                Value::String(text) => self.fill_text(text, encoding::form_of(tool, name, with)),
                _ => self.fill_value(value),
            };
            Ok((name.clone(), filled?))
        })
    }

    fn fill_value(&self, value: &Value) -> Result<Value, String> {
        match value {
            Value::String(text) => self.fill_text(text, Form::Text),
            Value::Array(items) => items.iter().map(|item| self.fill_value(item)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(name, field)| Ok((name.clone(), self.fill_value(field)?))).collect()
            }
            other => Ok(other.clone()),
        }
    }

    fn fill_text(&self, text: &str, form: Form) -> Result<Value, String> {
        if !scan::is_template(text) {
            return Ok(text.into());
        }
        let is_always_text = matches!(form, Form::Encoded(Encoding::Address | Encoding::Email));
        if let Some(expression) = scan::sole_expression(text).filter(|_| !is_always_text) {
            return self.value(expression);
        }
        match self.render(text, form).map_err(|cause| explain(text, reason(&cause)))? {
            filled if filled.len() > MAX_TEXT_BYTES => Err(explain(text, "the result is larger than 50 MB")),
            filled => match form {
                Form::Encoded(it) => {
                    Ok(encoding::assemble(&filled, it).map_err(|why| explain(text, why))?.into())
                }
                _ => Ok(filled.into()),
            },
        }
    }

    /// Whether the expression, with or without braces, gives yes. One that gives neither yes nor no is an error.
    pub fn holds(&self, check: &str) -> Result<bool, String> {
        let check = scan::without_braces(check);
        let answer = self.evaluate(check, Form::Condition).map_err(|cause| explain(check, reason(&cause)))?;
        Ok(answer.is_true())
    }

    /// Why the source can never be worked out, whatever values a run gives it.
    pub(crate) fn foreseen_fault(&self, source: &str, kind: Source) -> Option<String> {
        let expression = scan::without_braces(source);
        let error = match kind {
            Source::Template => self.render(source, Form::Text).err(),
            Source::Expression => self.evaluate(expression, Form::Expression).err(),
            Source::Condition => self.evaluate(expression, Form::Condition).err(),
        }?;
        let misfit = error.source().and_then(|source| source.downcast_ref::<Misfit>());
        let is_certain = misfit.is_some_and(|misfit| misfit.cause == Cause::Kinds)
            || matches!(error.kind(), ErrorKind::UnknownFilter | ErrorKind::UnknownTest);
        is_certain.then(|| explain(source, reason(&error)))
    }

    fn render(&self, text: &str, form: Form) -> Result<String, Error> {
        let missed = Missed::default();
        let filled = Compiled::of(text, form)?.text(self.context(&missed));
        filled.map_err(|error| missed.explain(error))
    }

    fn evaluate(&self, expression: &str, form: Form) -> Result<Jinja, Error> {
        let missed = Missed::default();
        let value = Compiled::of(expression, form)?.value(self.context(&missed));
        let defined = |value: Jinja| {
            if value.is_undefined() { Err(ErrorKind::UndefinedError.into()) } else { Ok(value) }
        };
        value.and_then(defined).map_err(|error| missed.explain(error))
    }
}

fn as_used(tool: &str, filled: Args) -> Args {
    if tool == SEND_EMAIL { email::without_unsent_columns(filled) } else { filled }
}

/// What a key of a plan holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    Template,
    Expression,
    Condition,
}

const NO_VALUE: &str = "it names something that has no value";

fn reason(error: &Error) -> String {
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
        Scope::new(inputs.as_object().unwrap(), [("a", &output)], None).fill_text(template, Form::Text)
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
