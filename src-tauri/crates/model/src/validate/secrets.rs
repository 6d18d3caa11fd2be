//! A plan is stored, shown and sent to others, so it may hold no password or key.

use crate::credentials;
use crate::plan::Plan;
use crate::problem::Problem;
use serde_json::{Value, json};

const MESSAGE: &str = "This looks like a password or a key, which everyone who sees the plan could use.";
const HINT: &str = "Keep it in a connection and name that in the step, or let a step read it from a file.";

/// Whether this is the problem that a password or a key in a plan has.
pub fn is_about_secret(problem: &Problem) -> bool {
    problem.message == MESSAGE
}

/// The problem of a text that is to be stored with a plan, if it holds a password or a key.
pub fn secret_in_text(text: &str) -> Option<Problem> {
    let line = text[..credentials::in_plan(text)?].matches('\n').count() + 1;
    Some(Problem::error(MESSAGE, HINT).on_line(line.try_into().unwrap_or(u32::MAX)))
}

/// One problem for each key of the plan, or of a step, that holds one. None quotes it.
pub(super) fn problems(plan: &Plan) -> Vec<Problem> {
    let mut problems = Vec::new();
    for input in &plan.inputs {
        let default = input.default.as_ref().and_then(Value::as_str).unwrap_or_default();
        if credentials::is_written_under(&input.name, default, true)
            && credentials::in_plan(default).is_none()
        {
            problems.push(Problem::error(MESSAGE, HINT).in_field(format!("inputs.{}", input.name)));
        }
    }
    search(&json!(plan), None, &mut problems);
    problems
}

/// `owner` is the plan, or the step with this id.
fn search(owner: &Value, step: Option<&str>, problems: &mut Vec<Problem>) {
    let mut report = |field: String| {
        problems
            .push(Problem { step: step.map(Into::into), ..Problem::error(MESSAGE, HINT).in_field(field) });
    };
    let inner = if step.is_some() { "children" } else { "steps" };
    for (key, value) in owner.as_object().into_iter().flatten().filter(|(key, _)| *key != inner) {
        match value.as_object().filter(|_| key == "with") {
            Some(with) => {
                let faulty = with.iter().filter(|(name, value)| holds(name, value, is_request(owner)));
                faulty.for_each(|(name, _)| report(format!("with.{name}")));
            }
            None if holds(key, value, is_request(value)) => report(key.clone()),
            None => {}
        }
    }
    for step in owner[inner].as_array().into_iter().flatten() {
        search(step, Some(step["id"].as_str().unwrap_or_default()), problems);
    }
}

fn is_request(call: &Value) -> bool {
    call["tool"] == "http.request"
}

fn holds(name: &str, value: &Value, is_sent: bool) -> bool {
    match value {
        Value::String(text) => {
            credentials::in_plan(text).is_some() || credentials::is_written_under(name, text, is_sent)
        }
        Value::Array(items) => items.iter().any(|item| holds("", item, is_sent)),
        Value::Object(fields) => fields.iter().any(|(key, field)| {
            let text = field.as_str().unwrap_or_default();
            holds(key, field, is_sent)
                || (name == "headers" && credentials::is_in_header(key, text))
                || (["query", "env"].contains(&name)
                    && credentials::in_plan(&format!("?{key}={text}")).is_some())
        }),
        _ => false,
    }
}
