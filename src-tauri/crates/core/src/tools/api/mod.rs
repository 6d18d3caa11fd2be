//! The operations of an API that has an OpenAPI description. Plans call them `api.CONNECTION.OPERATION`.
//!
//! Each is a web request, built from the description as it was when a person saved the connection.

mod classes;
pub(super) mod connection;
mod description;
pub(super) mod operation;
mod schema;

use super::connections::{Connection, McpTool, Service};
use super::http::{self, HttpRequest};
use super::{Call, Output, Preview, Tool, ToolError, fields, mcp, reach};
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, ToolSpec};
use operation::Operation;
use std::sync::{Arc, LazyLock};

pub(super) const PREFIX: &str = "api.";
/// The argument of ours that every operation has.
const PAGES: &str = "pages";

static REQUEST: LazyLock<HttpRequest> = LazyLock::new(HttpRequest::new);

pub(crate) fn is_web_request(tool: &str) -> bool {
    tool == http::NAME || tool.starts_with(PREFIX)
}

struct ApiTool {
    spec: ToolSpec,
    signed: McpTool,
    operation: Operation,
    /// Its title, and its name if another has that title.
    label: String,
    /// The connection as a plain web service of this operation's class.
    via: Connection,
}

/// A suggestion can raise the class of what nobody has classed, and never makes it a read.
fn class_of(tool: &McpTool) -> Effect {
    let suggested = tool.operation.as_ref().map(|it| it.suggested).filter(|it| *it != Effect::Read);
    tool.effect.or(suggested).unwrap_or(Effect::Send)
}

/// The connection's operations as a person last saved them.
pub(super) fn tools(connection: &Connection) -> Vec<Arc<dyn Tool>> {
    let Service::OpenApi(api) = &connection.service else { return Vec::new() };
    let one = |signed: &McpTool| -> Option<Arc<dyn Tool>> {
        let operation = signed.operation.clone()?;
        let mut spec = ToolSpec {
            name: format!("{PREFIX}{}.{}", connection.name, signed.name),
            title: signed.title.clone(),
            group: format!("Service: {}", connection.name),
            description: signed.description.clone(),
            arguments: mcp::titled(&signed.arguments),
            ..REQUEST.spec().clone()
        };
        // A signature keeps no order, so the form starts with what is required.
        let is_required =
            |name: &str| signed.arguments["required"].as_array().is_some_and(|it| it.contains(&name.into()));
        let mut fields = Vec::from_iter(std::mem::take(spec.arguments["properties"].as_object_mut()?));
        fields.sort_by_key(|(name, _)| !is_required(name));
        fields.push((PAGES.into(), REQUEST.spec().arguments["properties"][PAGES].clone()));
        spec.arguments["properties"] = fields.into_iter().collect();
        if let Some(properties) = mcp::titled(&signed.output).get("properties") {
            spec.output["properties"]["json"]["properties"] = properties.clone();
        }
        Some(Arc::new(ApiTool {
            spec,
            operation,
            label: format!("{}{}", signed.title, mcp::which(signed, &api.tools)),
            via: connection.with_service(api.as_web_service(class_of(signed))),
            signed: signed.clone(),
        }))
    };
    api.tools.iter().filter_map(one).collect()
}

/// The API as a plain web service, with the class of its riskiest operation.
pub(super) fn at_its_highest(connection: &Connection) -> Option<Connection> {
    let Service::OpenApi(api) = &connection.service else { return None };
    let highest = api.tools.iter().map(class_of).max_by_key(|effect| effect.risk(false))?;
    Some(connection.with_service(api.as_web_service(highest)))
}

impl ApiTool {
    fn as_request<T>(
        &self,
        call: &Call,
        act: impl FnOnce(&Call) -> Result<T, ToolError>,
    ) -> Result<T, ToolError> {
        let with = self.operation.request(call.with, &self.spec.arguments);
        let with = with.map_err(|why| ToolError::not_done(why, "Nothing was sent. Correct the step."))?;
        act(&Call { with: &with, connection: Some(&self.via), ..*call })
    }
}

impl Tool for ApiTool {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn action(&self, with: &Args, _: Option<&Connection>) -> Result<Action, String> {
        let request = self.operation.request(with, &self.spec.arguments)?;
        let Action { idempotent, how_to_check, .. } = REQUEST.action(&request, Some(&self.via))?;
        let mut values = with.clone();
        values.shift_remove(PAGES);
        let (effect, sent) = (class_of(&self.signed), fields::sent("", &values.into()));
        // The title is the description's own word, so the class that a person gave always stands before it.
        let sentence = format!("“{}”{}", self.label, fields::in_words(&sent));
        let said = fields::said(&sent).filter(|argument| !argument.contains('/'));
        let action = Action {
            decisive: fields::decisive(&sent, effect),
            idempotent: idempotent && effect != Effect::Read,
            how_to_check,
            ..Action::new(effect, fields::classed(effect, &[], Some(&self.via), sentence)).quoting(said)
        };
        Ok(mcp::unless_classed(&self.signed, reach::widened(http::NAME, &request, action)))
    }

    fn run(&self, call: &Call) -> Result<Output, ToolError> {
        self.as_request(call, |call| REQUEST.run(call))
    }

    fn preview(&self, call: &Call) -> Result<Option<Preview>, ToolError> {
        self.as_request(call, |call| REQUEST.preview(call))
    }
}
