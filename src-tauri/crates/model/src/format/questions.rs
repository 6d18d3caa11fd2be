//! Reads and writes a step's `ask`.

use super::keys::{Field, Keys};
use crate::plan::{Question, QuestionType, ReasonRule};
use serde_json::{Value, json};

const TYPES: &str = "text, number, boolean, date, choice, file or decisions";
const QUESTION_KEYS: [&str; 7] = ["type", "description", "required", "options", "rows", "columns", "reason"];

impl Keys {
    pub(super) fn questions(&mut self, field: &Field) -> Vec<Question> {
        let entries = self.wants(field, field.node.entries(), "names with types", "ask: { pay_on: date }");
        let entries = entries.unwrap_or_default().iter();
        entries
            .map(|entry| self.question(&field.inner(entry.key.clone(), entry.line, &entry.value)))
            .collect()
    }

    fn question(&mut self, field: &Field) -> Question {
        self.note_line(field);
        let mut question = Question::new(&field.name, QuestionType::Text);
        if field.node.text().is_some() && !field.node.is_null() {
            question.kind = self.one_of(field, TYPES).unwrap_or(question.kind);
            return question;
        }
        for field in &self.fields(field, &QUESTION_KEYS, "pay_on: { type: date }") {
            match field.name.as_str() {
                "type" => question.kind = self.one_of(field, TYPES).unwrap_or(question.kind),
                "description" => question.description = self.text(field).unwrap_or_default(),
                "required" => question.required = self.flag(field).unwrap_or(true),
                "options" => question.options = self.texts(field),
                "rows" => question.rows = self.list_expression(field),
                "columns" => question.columns = self.texts(field),
                _ => {
                    question.reason =
                        self.one_of(field, "required, if_rejected or optional").unwrap_or_default()
                }
            }
        }
        question
    }

    fn texts(&mut self, field: &Field) -> Vec<String> {
        let texts = self.list(field).iter().map(|it| it.node.text().map(String::from)).collect();
        let example = format!("{}: [One, Another]", field.name);
        self.wants(field, texts, "a list of texts", &example).unwrap_or_default()
    }
}

/// As a plan's file has them, without what goes without saying. Null if there are none.
pub(super) fn written(questions: &[Question]) -> Value {
    let one = |it: &Question| {
        let Question { name, kind, description, required, options, rows, columns, reason } = it;
        let keys = json!({
            "type": kind,
            "description": (!description.is_empty()).then_some(description),
            "required": (!required).then_some(false),
            "options": (!options.is_empty()).then_some(options),
            "rows": rows,
            "columns": (!columns.is_empty()).then_some(columns),
            "reason": (*reason != ReasonRule::default()).then_some(reason),
        });
        (name.clone(), super::export::present(keys))
    };
    if questions.is_empty() { Value::Null } else { questions.iter().map(one).collect() }
}
