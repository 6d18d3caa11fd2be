//! Reads `for_each` and `verify`, which can each be written in several ways.

use super::arguments::Wanted;
use super::keys::{Field, Keys};
use crate::plan::{ToolCall, Verify};
use crate::tool::Catalog;

impl Keys {
    /// An expression, or a list that is written out, which as JSON is an expression too.
    pub(super) fn list_expression(&mut self, field: &Field) -> Option<String> {
        match field.node.items() {
            Some(_) => Some(Wanted::default().value(field.node).to_string()),
            None => {
                let text = field.node.text().map(String::from);
                self.wants(field, text, "a list, or an expression", "for_each: steps.orders.output.rows")
            }
        }
    }

    pub(super) fn verify(&mut self, field: &Field, tools: Option<&dyn Catalog>) -> Option<Verify> {
        if let Some(check) = field.node.text() {
            return Some(Verify::Expression { check: check.into() });
        }
        let example =
            "verify: { tool: file.read, with: { path: a.txt }, check: output.value in evidence.text }";
        let fields = self.fields(field, &["check", "tool", "with", "model", "question"], example);
        let [check, model, question] = ["check", "model", "question"]
            .map(|name| self.text(fields.iter().find(|field| field.name == name)?));
        let verify = match (self.call(&fields, tools), check, model, question) {
            (None, Some(check), None, None) => Some(Verify::Expression { check }),
            (Some(ToolCall { tool, with }), check, None, None) => Some(Verify::Tool { tool, with, check }),
            (None, None, Some(connection), Some(question)) => Some(Verify::Model { connection, question }),
            _ => None,
        };
        self.wants(field, verify, "an expression, a tool, or a model with a question", example)
    }
}
