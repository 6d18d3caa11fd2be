//! Another MCP server's tools, behind the gate.

use super::{Call, Offer};
use countersign_core::Result;
use countersign_core::api::AgentDesk;
use countersign_core::connections::McpTool;
use countersign_model::risk::Effect;
use rmcp::model::{CallToolResult, ContentBlock, Tool, ToolAnnotations};

pub(super) struct Guard {
    pub connection: String,
}

impl Guard {
    fn describe(&self, tool: McpTool) -> Tool {
        let is_read = tool.effect == Some(Effect::Read);
        let mut description = tool.description;
        if !is_read {
            description += &format!(
                "\n\nThis call needs a step of an approved Countersign plan with `tool: mcp.{}.{}` and exactly \
                 the same arguments under `with`. It uses that step up.",
                self.connection, tool.name
            );
        }
        Tool::new(tool.name, description, tool.arguments.as_object().cloned().unwrap_or_default())
            .with_title(tool.title)
            .with_annotations(ToolAnnotations::new().read_only(is_read))
    }
}

impl Offer for Guard {
    fn instructions(&self) -> String {
        "Countersign guards these tools. Reads work at once. Every other call must be a step of a plan that a \
         person has approved, made in the plan's order."
            .into()
    }

    fn tools(&self, desk: &AgentDesk) -> Result<Vec<Tool>> {
        Ok(desk.plugin_tools(&self.connection)?.into_iter().map(|tool| self.describe(tool)).collect())
    }

    fn call(&self, Call { desk, tool, arguments, is_cancelled }: Call) -> Option<CallToolResult> {
        if desk.plugin_tools(&self.connection).is_ok_and(|tools| tools.iter().all(|it| it.name != tool)) {
            return None;
        }
        Some(match desk.call_plugin(&self.connection, tool, arguments, is_cancelled) {
            Ok(output) => {
                let text = output["text"].as_str().unwrap_or_default();
                let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
                result.structured_content = output.get("json").filter(|values| values.is_object()).cloned();
                result
            }
            Err(error) => super::planning::refusal(&error),
        })
    }
}
