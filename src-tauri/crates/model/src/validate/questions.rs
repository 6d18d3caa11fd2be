//! A step's `ask`, and the answers that other steps name.

use super::{Sees, Validator, suggest};
use crate::plan::{Args, Question, QuestionType, ReasonRule, Step, shape_of_answers};
use crate::template::{References, Source};
use std::collections::HashSet;

impl Validator<'_> {
    pub(super) fn questions(&mut self, index: usize, step: &Step) {
        if step.asks() && (step.tool.is_some() || !step.children.is_empty()) {
            let message = "A step that has an action or sub-steps cannot ask a person too.";
            return self.error("ask", message, "Ask in a step of its own.");
        }
        let mut names = HashSet::new();
        for question in &step.ask {
            let (name, field) = (&question.name, format!("ask.{}", question.name));
            if name.is_empty() || name.trim() != name || name.contains(['=', '#', '.']) || !names.insert(name)
            {
                let message = format!(
                    "“{name}” cannot name an answer: it is empty, taken or has “=”, “#” or “.” in it."
                );
                self.error(&field, message, "Give the answer a name of its own.");
            }
            if let Some((key, kind)) = stray_key(question) {
                let message = format!("“{key}” means nothing in a question whose type is not {kind}.");
                self.error(&field, message, "Change the type, or remove the key.");
            }
            match question.kind {
                QuestionType::Choice => self.options(&field, question),
                QuestionType::Decisions if self.outline.fan_of(index).is_some() => self.error(
                    &field,
                    "A step that is repeated for each item cannot ask about the rows of a table.",
                    "Ask for a choice. The items are then the rows.",
                ),
                QuestionType::Decisions => {
                    let field = format!("{field}.rows");
                    match question.rows.as_deref().filter(|rows| !rows.trim().is_empty()) {
                        Some(rows) => self.expression(&field, rows, Source::Expression, Sees::Earlier),
                        None => self.error(&field, "No table is chosen.", "Pick the rows to decide on."),
                    }
                }
                _ => {}
            }
        }
    }

    fn options(&mut self, field: &str, question: &Question) {
        let distinct: HashSet<&str> = question.options.iter().map(|it| it.trim()).collect();
        if distinct.len() < 2 || distinct.len() < question.options.len() || distinct.contains("") {
            let message = "A choice needs two or more options, each with words of its own.";
            self.error(field, message, "List what the person can choose from.");
        }
    }

    /// A step that asks gives its answers and nothing else, so any other name is a slip.
    pub(super) fn answer_names(&mut self, field: &str, source: &str, kind: Source) {
        if !self.has_questions {
            return;
        }
        let paths = match kind {
            Source::Template => {
                References::paths_in_arguments(&Args::from_iter([(String::new(), source.into())]))
            }
            _ => References::paths_in_check(source),
        };
        for path in &paths {
            let (index, names) = match path.as_slice() {
                [root, names @ ..] if root == "output" => (self.step, names),
                [root, id, _, names @ ..] if root == "steps" => {
                    let is_once = |it: &usize| self.outline.nodes[*it].step.for_each.is_none();
                    (self.outline.index(id).filter(is_once), names)
                }
                _ => continue,
            };
            let Some(node) = index.map(|it| &self.outline.nodes[it]).filter(|it| it.step.asks()) else {
                continue;
            };
            let whole = shape_of_answers(&node.step.ask);
            let mut shape = &whole;
            for name in names {
                let Some(known) = shape["properties"].as_object() else { break };
                let Some(inner) = known.get(name) else {
                    let known: Vec<&str> = known.keys().map(String::as_str).collect();
                    let hint =
                        suggest(name, known.iter().copied(), &format!("Use one of: {}.", known.join(", ")));
                    self.error(field, format!("The answers of step {} have no “{name}”.", node.number), hint);
                    break;
                };
                shape = inner;
            }
        }
    }
}

/// A key that is set though it belongs to another type, and that type.
fn stray_key(question: &Question) -> Option<(&'static str, &'static str)> {
    let of_decisions = [
        ("rows", question.rows.is_some()),
        ("columns", !question.columns.is_empty()),
        ("reason", question.reason != ReasonRule::default()),
    ];
    if question.kind != QuestionType::Choice && !question.options.is_empty() {
        return Some(("options", "choice"));
    }
    let stray =
        of_decisions.into_iter().find(|(_, is_set)| *is_set && question.kind != QuestionType::Decisions);
    stray.map(|(key, _)| (key, "decisions"))
}
