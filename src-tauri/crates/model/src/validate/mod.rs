//! Finds what would keep a plan from running.

mod arguments;
mod kinds;
mod questions;
mod secrets;
mod workflow;

pub use arguments::ArgumentChecker;
pub use secrets::{is_about_secret, secret_in_text};

use crate::digest::is_exact;
use crate::material::plain;
use crate::plan::{Args, FailurePolicy, Holds, InputType, KEYS, Key, Outline, Plan, Step};
use crate::problem::{Problem, closest};
use crate::template::{
    Describer, NOT_WRITTEN_OUT, References, Source, blank_search, doubtful_number, is_formula, is_template,
    named_too_early, text_leaves, with_braces,
};
use crate::tool::Catalog;
use crate::value::number;
use serde_json::Value;
use std::collections::HashSet;

pub const MAX_STEPS: usize = 10_000;
pub const MAX_RETRIES: u32 = 100;
pub const MAX_WORKERS: u32 = 64;

/// What an expression can name besides inputs. Each sees all that the one before does.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Sees {
    NoItem,
    /// Earlier steps and, in a fan-out, its item.
    Earlier,
    /// In a formula, the `row` that it is worked out for. The next ones do not see that.
    Row,
    /// The step's own output too.
    Output,
    /// What the verifying tool gave, too.
    Evidence,
}

/// Every problem of the plan. Those of a step come in reading order.
pub fn validate(plan: &Plan, tools: &dyn Catalog) -> Vec<Problem> {
    let outline = Outline::new(plan);
    if outline.nodes.len() > MAX_STEPS {
        return vec![Problem::error("The plan has more than 10,000 steps.", "Split it into several plans.")];
    }
    let cycles = cycles(&outline);
    let finishes_before = outline.precedence();
    let mut validator = Validator {
        plan,
        outline: &outline,
        tools,
        // Behind a cycle nothing has an order, and saying so for every step would bury the cause.
        finishes_before: &|before, index| !cycles.is_empty() || finishes_before(before, index),
        arguments: ArgumentChecker::default(),
        has_questions: outline.nodes.iter().any(|node| node.step.asks()),
        step: None,
        problems: cycles.clone(),
    };
    validator.inputs();
    validator.policy(plan.on_failure);
    for (position, check) in plan.checks.iter().enumerate() {
        validator.expression(&format!("checks.{position}"), &check.check, Source::Condition, Sees::Earlier);
    }
    (0..outline.nodes.len()).for_each(|index| validator.step(index));
    validator.problems.extend(secrets::problems(plan));
    validator.problems
}

fn cycles(outline: &Outline) -> Vec<Problem> {
    let problem = |cycle: Vec<usize>| {
        let named = |index: &usize| {
            let node = &outline.nodes[*index];
            format!("{} ({})", node.number, plain(&node.step.title))
        };
        let message = match cycle.as_slice() {
            [_] => "This step waits for itself, a cycle, so it can never start.".into(),
            _ => {
                let steps: Vec<String> = cycle.iter().take(10).map(named).collect();
                format!(
                    "These steps wait for each other in a cycle, so none can start: {}.",
                    steps.join(", ")
                )
            }
        };
        let first = &outline.nodes[cycle[0]].step.id;
        Problem::error(message, "Remove one of the links between them.").in_step(first).in_field("needs")
    };
    outline.cycles().into_iter().map(problem).collect()
}

fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    closest(typed, known).map_or_else(|| otherwise.into(), |meant| format!("Did you mean “{meant}”?"))
}

struct Validator<'a> {
    plan: &'a Plan,
    outline: &'a Outline<'a>,
    tools: &'a dyn Catalog,
    finishes_before: &'a dyn Fn(usize, usize) -> bool,
    arguments: ArgumentChecker,
    has_questions: bool,
    /// The step being checked.
    step: Option<usize>,
    problems: Vec<Problem>,
}

impl<'a> Validator<'a> {
    fn report(&mut self, field: &str, problem: Problem) {
        let step = self.step.map(|index| self.outline.nodes[index].step.id.clone());
        self.problems.push(Problem { step, ..problem.in_field(field) });
    }

    fn error(&mut self, field: &str, message: impl Into<String>, hint: impl Into<String>) {
        self.report(field, Problem::error(message, hint));
    }

    fn ids(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.outline.nodes.iter().map(|node| node.step.id.as_str())
    }

    fn inputs(&mut self) {
        let mut seen = HashSet::new();
        for input in &self.plan.inputs {
            let (name, field) = (&input.name, format!("inputs.{}", input.name));
            if name.trim().is_empty() || name.contains('=') || !seen.insert(name) {
                let message = format!("“{name}” cannot name an input: it is empty, taken or has “=” in it.");
                self.error(&field, message, "Give the input a name of its own.");
            }
            let fits = match (input.kind, &input.default) {
                (_, None) | (InputType::Text, Some(Value::String(_))) => true,
                (InputType::Boolean, Some(value)) => value.is_boolean(),
                (InputType::Number, Some(value)) => value.is_number() && is_exact(value),
                (InputType::Date, Some(Value::String(text))) => input.kind.read(text).is_ok(),
                _ => false,
            };
            if !fits {
                let message = format!("The default of the input “{name}” is not of the input's type.");
                self.error(&field, message, "Change the default or the type.");
            }
        }
    }

    fn policy(&mut self, policy: Option<FailurePolicy>) {
        if policy.is_some_and(|policy| policy.retries > MAX_RETRIES) {
            self.error(
                "on_failure",
                format!("More than {MAX_RETRIES} retries are not allowed."),
                "Use fewer.",
            );
        }
    }

    fn step(&mut self, index: usize) {
        self.step = Some(index);
        let step = self.outline.nodes[index].step;
        if step.id.trim().is_empty() {
            self.error("id", "The step's id is empty.", "Give it an id, or leave the key out.");
        } else if self.outline.index(&step.id) != Some(index) {
            let message = format!("The id “{}” is a duplicate: an earlier step has it.", step.id);
            self.error("id", message, "Give each step an id of its own.");
        }
        for need in step.needs.iter().filter(|need| self.outline.index(need).is_none()) {
            let hint = suggest(need, self.ids(), "Name the id of another step.");
            self.error("needs", format!("It needs “{need}”, and no step has that id."), hint);
        }
        self.policy(step.on_failure);
        if step.timeout.is_some_and(|timeout| timeout.millis() == 0) {
            self.error("timeout", "The time-out is zero.", "Allow some time, such as 30 seconds.");
        }
        match &step.tool {
            Some(tool) => {
                self.call("", tool, &step.with, Sees::Earlier);
                if !step.children.is_empty() {
                    let hint = "Give the action to a sub-step of its own.";
                    self.error("tool", "A step cannot have both an action and sub-steps.", hint);
                }
                if step.owner.is_some() {
                    let hint = "Remove the owner, or make this an approval point.";
                    self.error("owner", "A step that Countersign does cannot have an owner.", hint);
                }
            }
            None if !step.with.is_empty() => {
                self.error("with", "The step has arguments but no tool.", "Name the tool that takes them.");
            }
            None => {}
        }
        KEYS.iter().for_each(|key| self.key(key, step));
        self.questions(index, step);
        self.workflow(index, step);
    }

    /// What follows from the kind of value that the key holds.
    fn key(&mut self, key: &Key, step: &Step) {
        let (slot, kind, sees) = match &key.holds {
            Holds::Check(slot) => (slot, Source::Condition, Sees::Output),
            Holds::Condition(slot) => (slot, Source::Condition, Sees::Earlier),
            // Without a list it is refused as a whole.
            Holds::Expression(_) if key.name == "item_key" && step.for_each.is_none() => return,
            Holds::Expression(slot) => (slot, Source::Expression, Sees::Earlier),
            Holds::Call(slot) => {
                let Some(call) = (slot.get)(step) else { return };
                return self.call(&format!("{}.", key.name), &call.tool, &call.with, Sees::Output);
            }
            _ => return,
        };
        (slot.get)(step).iter().for_each(|source| self.expression(key.name, source, kind, sees));
    }

    fn call(&mut self, prefix: &str, tool: &str, with: &Args, sees: Sees) {
        let Some(spec) = self.tools.spec(tool) else {
            let specs = self.tools.specs();
            let hint =
                suggest(tool, specs.iter().map(|spec| spec.name.as_str()), "Choose one of the known tools.");
            return self.error(&format!("{prefix}tool"), format!("There is no tool called “{tool}”."), hint);
        };
        let (known, with) = (self.problems.len(), &*with_braces(tool, with));
        if let Some((column, later)) = named_too_early(tool, with) {
            let message = format!("The formula for “{column}” uses “{later}”, which is worked out below it.");
            self.error(
                &format!("{prefix}with.columns.{column}"),
                message,
                "Change their order, or use a step for each.",
            );
        }
        let mut templates = Vec::new();
        for (pointer, text) in text_leaves(with).into_iter().filter(|(_, t)| is_template(t)) {
            let field = format!("{prefix}with{}", pointer.replace('/', "."));
            if pointer == "/connection" {
                self.error(
                    &field,
                    "The connection cannot be filled in later.",
                    "Name the connection itself.",
                );
            }
            if spec.arguments["properties"][&pointer[1..]]["x-literal"] == true {
                let hint = "Write $1 in its place, and list the value under the parameters.";
                self.error(&field, "A filled-in value cannot be joined into a statement.", hint);
            }
            if is_formula(tool, &pointer) && pointer.matches('/').count() == 1 {
                self.error(&field, NOT_WRITTEN_OUT, "Write each column's name and its formula.");
            }
            self.expression(
                &field,
                text,
                Source::Template,
                if is_formula(tool, &pointer) { Sees::Row } else { sees },
            );
            templates.push(pointer);
        }
        for (argument, name) in with.iter().filter_map(|(name, value)| Some((name, templated_name(value)?))) {
            let message =
                format!("The name of a field cannot be filled in, so “{name}” would be sent as it stands.");
            self.error(
                &format!("{prefix}with.{argument}"),
                message,
                "Write the name out, and fill in only its value.",
            );
        }
        for (name, _) in with.iter().filter(|(_, value)| !is_exact(value)) {
            let message = format!("“{name}” holds a number that is too large to be kept exactly.");
            self.error(&format!("{prefix}with.{name}"), message, "Put it in quotes, so that it is text.");
        }
        for (name, why) in with.iter().filter_map(|(name, value)| Some((name, doubt_in(value)?))) {
            self.error(&format!("{prefix}with.{name}"), why, "If it is text, put it in quotes.");
        }
        for problem in self.arguments.problems(spec, with, &templates) {
            self.report(&format!("{prefix}with{}", problem.field.as_deref().unwrap_or("")), problem);
        }
        // Only a warning, so that a plan can be read before its connections are set up.
        if self.problems.len() == known
            && let Err(why) =
                self.tools.action(tool, &Describer::new(&Args::new(), self.outline).arguments(tool, with).0)
        {
            let hint = "The plan cannot be approved until this is put right.";
            self.report(&format!("{prefix}with"), Problem::warning(why, hint));
        }
    }

    fn expression(&mut self, field: &str, source: &str, kind: Source, sees: Sees) {
        let is_check = kind != Source::Template;
        let names = match References::free_names(source, is_check) {
            Ok(names) => names,
            Err(why) => return self.error(field, why, "Correct the template."),
        };
        if let Some(why) = doubtful_number(source, is_check) {
            return self.error(field, why, "Correct it.");
        }
        if let Some(why) = is_check.then(|| blank_search(source)).flatten() {
            self.report(field, Problem::warning(why, "Say what to look for."));
        }
        let found = if is_check { References::in_check(source) } else { References::in_template(source) };
        let known = self.problems.len();
        found.steps.iter().for_each(|id| self.reference(field, id, sees));
        if self.problems.len() > known {
            return;
        }
        let is_repeated = self.step.is_some_and(|index| self.outline.fan_of(index).is_some());
        let is_known = |name: &str| match name {
            "item" => is_repeated && sees >= Sees::Earlier,
            "row" => sees == Sees::Row,
            "output" => sees >= Sees::Output,
            "evidence" => sees >= Sees::Evidence,
            _ => matches!(name, "inputs" | "steps" | "today" | "now"),
        };
        for name in names.iter().filter(|name| !is_known(name)) {
            let hint = match name.as_str() {
                "item" => "Only a step that is repeated for each item of a list (“for_each”) has an item.",
                _ if sees == Sees::Row => {
                    "Write a column as row.NAME or row[\"NAME\"], and put fixed text in quotes."
                }
                _ => "Use inputs.NAME for an input, steps.ID.output for an earlier step's result, or today.",
            };
            self.error(field, format!("“{name}” means nothing here."), hint);
        }
        if found.unnamed_step {
            self.error(field, "“steps” is used without naming a step.", "Write steps.ID.output.");
        }
        let inputs = || self.plan.inputs.iter().map(|input| input.name.as_str());
        let unknown = found.inputs.iter().filter(|name| inputs().all(|input| input != *name));
        let unknown: Vec<_> =
            unknown.map(|name| (name, suggest(name, inputs(), "Add that input."))).collect();
        for (name, hint) in unknown {
            self.error(field, format!("The plan has no input called “{name}”."), hint);
        }
        self.answer_names(field, source, kind);
        if self.problems.len() == known {
            self.kinds(field, source, kind, &found);
        }
    }

    fn reference(&mut self, field: &str, id: &str, sees: Sees) {
        let Some(used) = self.outline.index(id) else {
            let hyphenated =
                self.ids().take(200).find(|it| it.strip_prefix(id).is_some_and(|r| r.starts_with('-')));
            let hint = match hyphenated {
                Some(meant) => format!("An id with a hyphen is written steps[\"{meant}\"]."),
                None => suggest(id, self.ids(), "Name the id of an earlier step."),
            };
            return self.error(
                field,
                format!("It uses the result of “{id}”, and no step has that id."),
                hint,
            );
        };
        let Some(index) = self.is_in_reach(field, used).then_some(self.step).flatten() else { return };
        // A group finishes after its steps, and yet its list and its condition come before them.
        let is_inside = self.outline.with_phases(used).any(|phase| phase == index);
        let is_earlier = if is_inside { sees >= Sees::Output } else { (self.finishes_before)(used, index) };
        if !is_earlier {
            let (number, title) =
                (&self.outline.nodes[used].number, plain(&self.outline.nodes[used].step.title));
            let message =
                format!("It uses the result of step {number} ({title}), which does not come earlier.");
            self.error(field, message, format!("Make this step wait for step {number}."));
        }
    }
}

/// A lone word in braces that names nothing in a plan is a mail service's own merge tag.
fn templated_name(value: &Value) -> Option<&str> {
    let is_merge_tag = |name: &str| {
        let word = name.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}")).map(str::trim);
        word.is_some_and(|word| {
            word.chars().all(|it| it.is_alphanumeric() || it == '_')
                && !["item", "inputs", "steps", "output", "evidence"].contains(&word)
        })
    };
    match value {
        Value::Array(items) => items.iter().find_map(templated_name),
        Value::Object(fields) => fields.iter().find_map(|(name, field)| {
            if is_template(name) && !is_merge_tag(name) { Some(name.as_str()) } else { templated_name(field) }
        }),
        _ => None,
    }
}

fn doubt_in(value: &Value) -> Option<String> {
    match value {
        Value::Number(written) => number::doubt(written.as_str()),
        Value::Array(items) => items.iter().find_map(doubt_in),
        Value::Object(fields) => fields.values().find_map(doubt_in),
        _ => None,
    }
}
