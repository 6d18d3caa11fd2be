mod dialects;
mod limits;
mod other_formats;
mod own_format;
mod round_trip;
mod word;

use super::{ImportOptions, Imported, import};
use crate::plan::{Args, Outline, Plan, Span};
use crate::risk::Effect;
use crate::tool::{Action, Catalog, ToolSpec};
use serde_json::{Value, json};

/// A few tools with the kinds of schema that matter to the reader.
struct Tools(Vec<ToolSpec>);

impl Default for Tools {
    fn default() -> Self {
        let spec = |name: &str, properties: Value| ToolSpec {
            name: name.into(),
            title: name.into(),
            group: String::new(),
            description: String::new(),
            arguments: json!({ "type": "object", "properties": properties, "additionalProperties": false }),
            output: json!({}),
            timeout: Span::from_secs(30),
            max_calls_per_minute: None,
            max_output_bytes: 1000,
        };
        let text = json!({ "type": "string" });
        let call = json!({
            "argv": { "type": "array", "items": text },
            "headers": { "type": "object", "additionalProperties": text },
            "rows": { "type": "integer" },
            "body": {},
        });
        Self(vec![
            spec("data.value", json!({ "value": {} })),
            spec("file.read", json!({ "path": text })),
            spec("file.write", json!({ "path": text, "content": text })),
            spec("call", call),
        ])
    }
}

impl Catalog for Tools {
    fn specs(&self) -> Vec<&ToolSpec> {
        self.0.iter().collect()
    }

    fn spec(&self, tool: &str) -> Option<&ToolSpec> {
        self.0.iter().find(|spec| spec.name == tool)
    }

    fn action(&self, tool: &str, _: &Args) -> Result<Action, String> {
        Ok(Action::new(Effect::Read, tool))
    }
}

fn read_with(source: &str, options: ImportOptions) -> Imported {
    import(source.as_bytes(), options, &Tools::default()).unwrap()
}

fn read(source: &str) -> Imported {
    read_with(source, ImportOptions::default())
}

/// The plan in a text that has no problems at all.
fn clean(source: &str) -> Plan {
    let imported = read(source);
    assert_eq!(imported.problems, [], "{source}");
    imported.plan
}

/// A plan of one step, whose block starts on line 6.
fn with_block(yaml: &str) -> String {
    format!("# Plan: P\n\n## Steps\n1. Do it\n   ```yaml step\n{}\n   ```\n", super::text::indent(yaml, 3))
}

/// Each step as "number title".
fn outline(plan: &Plan) -> Vec<String> {
    Outline::new(plan).nodes.iter().map(|node| format!("{} {}", node.number, node.step.title)).collect()
}

/// Each step that has needs, as "number: their numbers".
fn needs(plan: &Plan) -> Vec<String> {
    let outline = Outline::new(plan);
    let numbers = |ids: &[String]| {
        ids.iter().map(|id| &*outline.node(id).unwrap().number).collect::<Vec<_>>().join(" ")
    };
    let waiting = outline.nodes.iter().filter(|node| !node.step.needs.is_empty());
    waiting.map(|node| format!("{}: {}", node.number, numbers(&node.step.needs))).collect()
}

fn fixture_bytes(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../../tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn fixture(name: &str) -> String {
    String::from_utf8(fixture_bytes(name)).unwrap()
}
