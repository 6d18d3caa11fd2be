//! `data.value`: names a value, so that later steps can use it.

use super::args::Arguments;
use super::spec::{Field, Group};
use super::{Call, Output, Tool, ToolError, words};
use crate::connections::Connection;
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, ToolSpec};
use serde_json::{Value, json};

const DATA: Group = Group { name: "Values", timeout_seconds: 30, calls_per_minute: 600_000 };

pub(super) struct DataValue(ToolSpec);

impl DataValue {
    pub(super) fn new() -> Self {
        Self(DATA.tool(
            ["data.value", "Note a value", "Keeps a text, a number or a list for later steps to use."],
            [Field::any("value", "Value", "What to keep. It can be worked out from earlier steps.")],
            [Field::any("value", "Value", "What was kept.")],
        ))
    }
}

impl Tool for DataValue {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn action(&self, with: &Args, _: Option<&Connection>) -> Result<Action, String> {
        let what = match with.get("value") {
            Some(Value::Array(items)) => format!("a list of {}", words::count(items.len(), "item")),
            Some(Value::Object(fields)) => words::count(fields.len(), "named value"),
            _ => format!("the value “{}”", words::excerpt(&with.text("value"), 80)),
        };
        Ok(Action::new(Effect::Read, format!("Note {what}")))
    }

    fn run(&self, call: &Call) -> Result<Output, ToolError> {
        Ok(json!({ "value": call.with.get("value") }).into())
    }
}
