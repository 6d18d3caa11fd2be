//! No bytes make the importer panic or hang, and whatever imports without errors reads back from its export.

#![no_main]

use countersign_model::format::{ImportOptions, import, to_markdown};
use countersign_model::plan::{Args, Span};
use countersign_model::problem::Problem;
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, Catalog, ToolSpec};
use serde_json::json;

const FILE_NAMES: [&str; 6] = ["plan.md", "plan.md", "pasted", "plan.json", "plan.yaml", "plan.csv"];

/// One tool that answers to every name.
struct AnyTool(ToolSpec);

impl Catalog for AnyTool {
    fn specs(&self) -> Vec<&ToolSpec> {
        vec![&self.0]
    }

    fn spec(&self, _: &str) -> Option<&ToolSpec> {
        Some(&self.0)
    }

    fn action(&self, tool: &str, _: &Args) -> Result<Action, String> {
        Ok(Action::new(Effect::Read, tool))
    }
}

fn tools() -> AnyTool {
    AnyTool(ToolSpec {
        name: "any".into(),
        title: String::new(),
        group: String::new(),
        description: String::new(),
        arguments: json!({ "type": "object", "properties": { "path": { "type": "string" } } }),
        output: json!({}),
        timeout: Span::from_secs(1),
        max_calls_per_minute: None,
        max_output_bytes: 0,
    })
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let tools = tools();
    let options =
        ImportOptions { file_name: Some(FILE_NAMES[bytes.len() % FILE_NAMES.len()]), ..Default::default() };
    let Ok(first) = import(bytes, options, &tools) else { return };
    let another_list = ImportOptions { previous: Some(&first.plan), steps: Some(1), ..options };
    drop(import(bytes, another_list, &tools));
    if !first.problems.iter().any(Problem::is_error) {
        let export = to_markdown(&first.plan);
        let again = import(export.as_bytes(), ImportOptions::default(), &tools).map(|again| again.plan);
        assert_eq!(again, Ok(first.plan), "{export}");
    }
});
