//! The keys of a step and of a plan, wherever they are written: in a block, front matter, JSON or a table.

use super::arguments::{Wanted, split_number};
use super::reading::{Found, Needs};
use super::yaml::{Entry, Node};
use crate::plan::{
    Args, Budget, CheckKind, FailurePolicy, Governs, Holds, Input, InputType, KEYS, Key, Money, Period, Plan,
    PlanCheck, Span, Step, Then, ToolCall,
};
use crate::problem::{Problem, closest};
use crate::risk::Risk;
use crate::tool::Catalog;
use crate::value::number;
use rust_decimal::Decimal;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::collections::HashSet;
use std::sync::LazyLock;

/// The names of all keys that a step can be written with.
pub(super) static STEP_KEYS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let names =
        KEYS.iter().flat_map(|key| [key.name].into_iter().chain((key.name == "tool").then_some("with")));
    ["id", "needs"].into_iter().chain(names).chain(["title", "description"]).collect()
});

pub(super) const PLAN_KEYS: [&str; 6] = ["budget", "inputs", "on_failure", "risk", "recurring", "checks"];

/// Reads keys, and collects what is wrong with them and the line of each.
#[derive(Default)]
pub(super) struct Keys {
    pub problems: Vec<Problem>,
    pub lines: Vec<(String, u32)>,
}

/// A key's value, with its place: `undo.with`.
pub(super) struct Field<'a> {
    pub name: String,
    path: String,
    line: u32,
    pub node: &'a Node,
}

impl<'a> Field<'a> {
    pub fn root(node: &'a Node) -> Self {
        Self { name: String::new(), path: String::new(), line: node.line, node }
    }

    pub fn top(entry: &'a Entry) -> Self {
        Self { name: entry.name(), path: entry.name(), line: entry.line, node: &entry.value }
    }

    pub fn inner(&self, name: String, line: u32, node: &'a Node) -> Self {
        let path = if self.path.is_empty() { name.clone() } else { format!("{}.{name}", self.path) };
        Self { name, path, line, node }
    }
}

/// The variant of one of our enums that a word names.
pub(super) fn variant<T: DeserializeOwned>(word: &str) -> Option<T> {
    serde_json::from_value(word.trim().to_lowercase().replace([' ', '-'], "_").into()).ok()
}

/// Whether a key of the front matter is ours. Other programs use some of the same names.
pub(super) fn is_plan_key(entry: &Entry) -> bool {
    match entry.name().as_str() {
        "budget" | "on_failure" => true,
        "inputs" => entry.value.entries().is_some(),
        "risk" => entry.value.text().and_then(variant::<Risk>).is_some(),
        "recurring" => entry.value.text().and_then(variant::<Period>).is_some(),
        "checks" => {
            entry.value.items().is_some_and(|items| items.iter().any(|item| item.get("check").is_some()))
        }
        _ => false,
    }
}

/// Left blank, such a key would quietly change what the step does.
fn needs_a_value(key: &Key) -> bool {
    use Holds::{Check, Condition, List, Questions, Tool, Verify};
    matches!(key.holds, Tool(_) | Check(_) | Condition(_) | List(_) | Verify(_) | Questions(_))
}

impl Keys {
    pub fn note_line(&mut self, field: &Field) {
        self.lines.push((field.path.clone(), field.line));
    }

    pub fn wrong(&mut self, field: &Field, message: String, hint: impl Into<String>) {
        let field_path = (!field.path.is_empty()).then(|| field.path.clone());
        self.problems
            .push(Problem { field: field_path, ..Problem::error(message, hint).on_line(field.line) });
    }

    pub fn wants<T>(&mut self, field: &Field, value: Option<T>, wanted: &str, example: &str) -> Option<T> {
        if value.is_none() {
            let subject = if field.path.is_empty() { "This".into() } else { format!("“{}”", field.path) };
            self.wrong(
                field,
                format!("{subject} must be {wanted}."),
                format!("Write it like this: {example}"),
            );
        }
        value
    }

    /// The keys of a mapping that have a value. Any but the `known` is an error.
    pub fn fields<'a>(&mut self, of: &Field<'a>, known: &[&str], example: &str) -> Vec<Field<'a>> {
        let entries = if of.node.is_null() { Some(&[][..]) } else { of.node.entries() };
        let (mut fields, mut seen) = (Vec::new(), HashSet::new());
        for entry in self.wants(of, entries, "keys with values", example).unwrap_or_default() {
            let field = of.inner(entry.name(), entry.line, &entry.value);
            let key = &entry.key;
            if !seen.insert(field.name.clone()) {
                self.wrong(&field, format!("Duplicate key: “{key}” is written twice."), "Keep one of them.");
            } else if !known.contains(&field.name.as_str()) {
                let hint = match closest(&field.name, known.iter().copied()) {
                    Some(meant) => format!("Did you mean “{meant}”?"),
                    None => format!("The keys here are: {}.", known.join(", ")),
                };
                self.wrong(&field, format!("Unknown key “{key}”."), hint);
            } else if field.node.is_null()
                && Key::named(&field.name).is_some_and(needs_a_value)
                && entry.is_blank()
            {
                self.wrong(&field, format!("“{key}” has no value."), "Give it one, or remove the line.");
            } else if !field.node.is_null() {
                self.note_line(&field);
                fields.push(field);
            }
        }
        fields
    }

    pub fn text(&mut self, field: &Field) -> Option<String> {
        let example = format!("{}: \"some words\"", field.name);
        self.wants(field, field.node.text().map(String::from), "text", &example)
    }

    pub fn flag(&mut self, field: &Field) -> Option<bool> {
        let value = field.node.text().and_then(|text| match text.to_lowercase().as_str() {
            "on" => Some(true),
            "off" => Some(false),
            other => InputType::Boolean.read(other).ok()?.as_bool(),
        });
        self.wants(field, value, "true or false", &format!("{}: true", field.name))
    }

    /// Whether the value is no number that can be read in two ways.
    fn is_beyond_doubt(&mut self, field: &Field, doubt: fn(&str) -> Option<String>) -> bool {
        let why = field.node.text().and_then(doubt);
        why.map(|why| self.wrong(field, why, "Correct it.")).is_none()
    }

    fn number<T>(
        &mut self,
        field: &Field,
        fit: impl Fn(Decimal) -> Option<T>,
        wanted: &str,
        example: &str,
    ) -> Option<T> {
        self.is_beyond_doubt(field, number::doubt).then_some(())?;
        let read = |text: &str| number::in_file(text).ok().or_else(|| Decimal::from_scientific(text).ok());
        let value = field.node.text().and_then(read).filter(|it| !it.is_sign_negative()).and_then(fit);
        self.wants(field, value, wanted, &format!("{}: {example}", field.name))
    }

    fn count(&mut self, field: &Field) -> Option<u32> {
        let whole = |number: Decimal| u32::try_from(number).ok().filter(|_| number.is_integer());
        self.number(field, whole, "a whole number", "3")
    }

    fn span(&mut self, field: &Field) -> Option<Span> {
        self.is_beyond_doubt(field, Span::doubt).then_some(())?;
        let span = field.node.text().and_then(|text| text.parse().ok());
        let wanted = "a length of time with its unit, of up to ten years";
        self.wants(field, span, wanted, &format!("{}: 30s", field.name))
    }

    pub fn one_of<T: DeserializeOwned>(&mut self, field: &Field, words: &str) -> Option<T> {
        let example = format!("{}: {}", field.name, words.split([',', ' ']).next().unwrap_or(words));
        self.wants(field, field.node.text().and_then(variant), words, &example)
    }

    /// A list, or one value that stands for a list of one.
    pub fn list<'a>(&mut self, field: &Field<'a>) -> Vec<Field<'a>> {
        let items = field.node.items().unwrap_or(std::slice::from_ref(field.node));
        items
            .iter()
            .enumerate()
            .map(|(index, item)| field.inner(index.to_string(), item.line, item))
            .collect()
    }

    /// Sets what the fields say. A title and a description are left to the caller, who may have others.
    pub fn step(&mut self, fields: &[Field], found: &mut Found, tools: Option<&dyn Catalog>) {
        let step = &mut found.step;
        if let Some(call) = self.call(fields, tools) {
            (step.tool, step.with) = (Some(call.tool), call.with);
        }
        for field in fields {
            match field.name.as_str() {
                "id" => step.id = self.text(field).unwrap_or_default(),
                "needs" => {
                    let ids = self.list(field).iter().map(|id| id.node.text().map(String::from)).collect();
                    step.needs =
                        self.wants(field, ids, "a list of ids", "needs: [draft, backup]").unwrap_or_default();
                    found.needs = Needs::Written;
                }
                name => Key::named(name).into_iter().for_each(|key| self.key(key, field, step, tools)),
            }
        }
    }

    fn key(&mut self, key: &Key, field: &Field, step: &mut Step, tools: Option<&dyn Catalog>) {
        match &key.holds {
            Holds::Text(slot)
            | Holds::Prose(slot)
            | Holds::Expression(slot)
            | Holds::Condition(slot)
            | Holds::Check(slot) => *(slot.get_mut)(step) = self.text(field),
            // A safeguard that cannot be read is on.
            Holds::Flag(slot) => {
                *(slot.get_mut)(step) = self.flag(field).unwrap_or(key.about.governs == Governs::Safeguard)
            }
            Holds::Count(slot) => *(slot.get_mut)(step) = self.count(field),
            Holds::Span(slot) => *(slot.get_mut)(step) = self.span(field),
            Holds::List(slot) => *(slot.get_mut)(step) = self.list_expression(field),
            Holds::Verify(slot) => *(slot.get_mut)(step) = self.verify(field, tools),
            Holds::Policy(slot) => *(slot.get_mut)(step) = Some(self.policy(field)),
            Holds::Questions(slot) => *(slot.get_mut)(step) = self.questions(field),
            Holds::Call(slot) => {
                let example = format!("{}: {{ tool: file.delete, with: {{ path: report.txt }} }}", key.name);
                let inner = self.fields(field, &["tool", "with"], &example);
                *(slot.get_mut)(step) = self.call(&inner, tools);
                if inner.is_empty() && field.node.entries().is_some_and(<[_]>::is_empty) {
                    self.wants(field, None::<()>, "a tool with its arguments", &example);
                }
            }
            // It is read with its arguments.
            Holds::Tool(_) => {}
        }
    }

    pub fn call(&mut self, fields: &[Field], tools: Option<&dyn Catalog>) -> Option<ToolCall> {
        let with = fields.iter().find(|field| field.name == "with");
        let Some(tool) = fields.iter().find(|field| field.name == "tool") else {
            if let Some(with) = with.filter(|with| with.node.entries().is_none_or(|keys| !keys.is_empty())) {
                self.wrong(
                    with,
                    "There are arguments (“with”) but no tool.".into(),
                    "Add a line such as: tool: file.read",
                );
            }
            return None;
        };
        let tool = self.text(tool)?;
        let wanted = Wanted::new(tools.and_then(|tools| tools.spec(&tool)).map(|spec| &spec.arguments));
        let with = with.and_then(|with| self.arguments(with, &wanted)).unwrap_or_default();
        Some(ToolCall { tool, with })
    }

    fn arguments(&mut self, field: &Field, wanted: &Wanted) -> Option<Args> {
        let entries = field.node.entries().unwrap_or_default();
        self.lines.extend(entries.iter().map(|entry| (format!("{}.{}", field.path, entry.key), entry.line)));
        if let Some(number) = split_number(field.node) {
            let message = format!("Between braces, the comma of “{number}” ends the number.");
            self.wrong(field, message, "Write it without a comma, such as 1500 or 1.5.");
        }
        let arguments = match wanted.value(field.node) {
            Value::Object(arguments) => Some(arguments),
            _ => None,
        };
        self.wants(field, arguments, "keys with values", "with: { path: prices.csv }")
    }

    fn policy(&mut self, field: &Field) -> FailurePolicy {
        const ENDINGS: &str = "stop, skip or rollback";
        let mut policy = FailurePolicy::default();
        if field.node.text().is_some() {
            policy.then = self.one_of(field, ENDINGS).unwrap_or(Then::Stop);
            return policy;
        }
        let example = "on_failure: { retries: 2, then: stop }";
        for field in &self.fields(field, &["retries", "backoff", "repeatable", "then"], example) {
            match field.name.as_str() {
                "retries" => policy.retries = self.count(field).unwrap_or(0),
                "backoff" => policy.backoff = self.span(field),
                "repeatable" => policy.repeatable = self.flag(field).unwrap_or(false),
                _ => policy.then = self.one_of(field, ENDINGS).unwrap_or(Then::Stop),
            }
        }
        policy
    }

    /// Sets one of [`PLAN_KEYS`].
    pub fn plan(&mut self, field: &Field, plan: &mut Plan) {
        self.note_line(field);
        match field.name.as_str() {
            _ if field.node.is_null() => {}
            "budget" => plan.budget = self.budget(field),
            "on_failure" => plan.on_failure = Some(self.policy(field)),
            "risk" => plan.risk = self.one_of(field, "low, medium, high or critical"),
            "recurring" => plan.recurring = self.one_of(field, &Period::choices()),
            "inputs" => {
                let entries =
                    self.wants(field, field.node.entries(), "names with types", "inputs: { month: text }");
                for entry in entries.unwrap_or_default() {
                    plan.inputs.push(self.input(&field.inner(entry.key.clone(), entry.line, &entry.value)));
                }
            }
            _ => plan.checks.extend(self.list(field).iter().filter_map(|item| self.check(item))),
        }
    }

    fn budget(&mut self, field: &Field) -> Budget {
        let mut budget = Budget::default();
        let example = "budget: { max_steps: 30, max_cost: 2.50, max_wall_time: 10m }";
        for field in &self.fields(field, &["max_steps", "max_cost", "max_wall_time"], example) {
            match field.name.as_str() {
                "max_steps" => budget.max_steps = self.count(field),
                "max_cost" => {
                    budget.max_cost =
                        self.number(field, |it| Some(Money(it)), "an amount without a currency", "2.50")
                }
                _ => budget.max_wall_time = self.span(field),
            }
        }
        budget
    }

    fn input_type(&mut self, field: &Field) -> InputType {
        match field.node.text().map(str::to_lowercase).as_deref() {
            Some("string") => InputType::Text,
            Some("integer") => InputType::Number,
            Some("bool") => InputType::Boolean,
            _ => self.one_of(field, "text, number, boolean or date").unwrap_or(InputType::Text),
        }
    }

    fn input(&mut self, field: &Field) -> Input {
        self.note_line(field);
        let name = field.name.clone();
        let mut input = Input { name, kind: InputType::Text, default: None, description: String::new() };
        if field.node.text().is_some() && !field.node.is_null() {
            input.kind = self.input_type(field);
            return input;
        }
        let fields = self.fields(field, &["type", "default", "description"], "month: { type: text }");
        let named = |name: &str| fields.iter().find(|field| field.name == name);
        input.kind = named("type").map_or(InputType::Text, |field| self.input_type(field));
        input.description = named("description").and_then(|field| self.text(field)).unwrap_or_default();
        let is_number = input.kind == InputType::Number;
        if let Some(field) = named("default")
            && (!is_number || self.is_beyond_doubt(field, number::doubt))
        {
            match self.text(field).map(|text| input.kind.read(&text)).transpose() {
                Ok(default) => input.default = default,
                Err(why) => {
                    self.wrong(field, format!("The default is wrong: {why}."), "Change it, or the type.")
                }
            }
        }
        input
    }

    fn check(&mut self, field: &Field) -> Option<PlanCheck> {
        let example =
            "{ kind: validation, text: The list is not empty, check: steps.list.output.text != '' }";
        self.note_line(field);
        let fields = self.fields(field, &["kind", "text", "check"], example);
        let named = |name: &str| fields.iter().find(|field| field.name == name);
        let kind = named("kind").and_then(|field| self.one_of(field, "assumption or validation"));
        let text = named("text").and_then(|field| self.text(field)).unwrap_or_default();
        let check = self.wants(field, named("check"), "a claim with its “check”", example)?;
        Some(PlanCheck { kind: kind.unwrap_or(CheckKind::Validation), text, check: self.text(check)? })
    }
}
