//! `data.value`: names a value, so that later steps can use it.

use super::args::Arguments;
use super::reader::Reader;
use super::spec::{Field, Group};
use countersign_model::risk::Effect;
use countersign_model::tool::Action;
use countersign_model::words;
use serde_json::{Value, json};

const DATA: Group = Group { name: "Values", timeout_seconds: 30, calls_per_minute: 600_000 };

pub(super) fn value() -> Reader {
    Reader {
        spec: DATA.tool(
            ["data.value", "Note a value", "Keeps a text, a number or a list for later steps to use."],
            [Field::any("value", "Value", "What to keep. It can be worked out from earlier steps.")],
            [Field::any("value", "Value", "What was kept.")],
        ),
        action: |with| {
            let what = match with.get("value") {
                Some(Value::Array(items)) => format!("a list of {}", words::count(items.len(), "item")),
                Some(Value::Object(fields)) => words::count(fields.len(), "named value"),
                _ => format!("the value {}", words::quoted(&words::excerpt(&with.text("value"), 80))),
            };
            Action::new(Effect::Read, format!("Note {what}"))
                .quoting(with.get("value").filter(|it| !it.is_array()).map(|_| "value"))
        },
        read: |call| Ok(json!({ "value": call.with.get("value") })),
    }
}
