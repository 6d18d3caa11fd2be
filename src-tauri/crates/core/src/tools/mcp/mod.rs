//! Plug-ins: the tools of MCP servers, which plans call `mcp.CONNECTION.TOOL`.

pub(super) mod connection;
pub(super) mod hosted;
mod session;

use super::args::as_text;
use super::connections::{Connection, McpTool, Service, secrets};
use super::http::refusal::{self, Purpose};
use super::net;
use super::shell::scripts;
use super::spec::{Field, Group};
use super::{Call, Output, Preview, Tool, ToolError, Verdict, fields};
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, Doubt, ToolSpec};
use countersign_model::words;
use rmcp::ServiceError;
use rmcp::model::{CallToolRequestParams, CallToolResponse, ErrorCode};
use serde_json::{Value, json};
use session::{Server, Session};
use std::path::Path;
use std::sync::Arc;

pub(super) const PREFIX: &str = "mcp.";
const PLUGINS: Group = Group { name: "Plug-ins", timeout_seconds: 120, calls_per_minute: 6_000 };

struct PluginTool {
    spec: ToolSpec,
    signed: McpTool,
}

/// The connection's tools as a person last saved them. No server is started for this.
pub(super) fn tools(connection: &Connection) -> Vec<Arc<dyn Tool>> {
    let one = |signed: &McpTool| -> Arc<dyn Tool> {
        let mut values = Field::any("json", "Values", "The answer's values, if the plug-in gives any.");
        if let Some(properties) = titled(&signed.output).get("properties") {
            values = values.with("properties", properties.clone());
        }
        let name = format!("{PREFIX}{}.{}", connection.name, signed.name);
        let spec = ToolSpec {
            group: format!("Plug-in: {}", connection.name),
            arguments: titled(&signed.arguments),
            ..PLUGINS.tool(
                [&name, &signed.title, &signed.description],
                [],
                [Field::text("text", "Answer", "What the plug-in said."), values],
            )
        };
        Arc::new(PluginTool { spec, signed: signed.clone() })
    };
    connection.service.tools().iter().filter(|tool| tool.operation.is_none()).map(one).collect()
}

/// What tells the tool from another with its title.
pub(super) fn which(tool: &McpTool, among: &[McpTool]) -> String {
    let has_twin = among.iter().filter(|other| other.title == tool.title).count() > 1;
    if has_twin { format!(" ({})", tool.name) } else { String::new() }
}

/// Until a person classes the tool, it falls under every ban, and the approver is told.
pub(super) fn unless_classed(tool: &McpTool, mut action: Action) -> Action {
    if tool.effect.is_none() {
        let (title, risk) = (&tool.title, action.risk().label());
        action.doubt = Some(Doubt::about(&format!("the unclassed tool “{title}”"), &Effect::CHANGES));
        action.warnings.push(format!("Nobody has said what “{title}” does, so it counts as {risk} risk."));
    }
    action
}

/// The schema with a title for each property, and no room for a misspelled one.
pub(super) fn titled(schema: &Value) -> Value {
    let mut schema = schema.as_object().cloned().unwrap_or_default();
    let is_composed = ["allOf", "anyOf", "oneOf", "$ref"].iter().any(|keyword| schema.contains_key(*keyword));
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        for (name, property) in
            properties.iter_mut().filter_map(|(name, property)| Some((name, property.as_object_mut()?)))
        {
            let mut title = fields::words_of(name).join(" ");
            title.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
            property.entry("title").or_insert(title.into());
            property.entry("description").or_insert("".into());
        }
        if !is_composed {
            schema.entry("additionalProperties").or_insert(false.into());
        }
    }
    schema.into()
}

impl Tool for PluginTool {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn action(&self, with: &Args, connection: Option<&Connection>) -> Result<Action, String> {
        let Connection { name, service, .. } = connection.ok_or("The plug-in was removed.")?;
        let (effect, sent) =
            (self.signed.effect.unwrap_or(Effect::Write), fields::sent("", &with.clone().into()));
        let which = which(&self.signed, service.tools());
        let sentence =
            format!("Use “{}”{which} of the plug-in {name}{}", self.signed.title, fields::in_words(&sent));
        // The sentence does not name the argument that a field is inside.
        let said = fields::said(&sent).filter(|argument| !argument.contains('/'));
        let mut scripts =
            if let Service::Mcp(local) = service { scripts::run_by(&local.command, "") } else { Vec::new() };
        // A plug-in does not start in the working folder, so only a full path can lead there.
        scripts.retain(|path| Path::new(path).is_absolute());
        let action = Action {
            decisive: fields::decisive(&sent, effect),
            bound_files: scripts,
            how_to_check: format!("Look in the system that the plug-in {name} works on."),
            ..Action::new(effect, fields::classed(effect, &[Effect::Read, Effect::Write], None, sentence))
                .quoting(said)
        };
        Ok(unless_classed(&self.signed, action))
    }

    fn run(&self, call: &Call) -> Result<Output, ToolError> {
        call.with_pass(|pass| {
            let server = match call.connection.map(|it| &it.service) {
                Some(Service::Mcp(service)) => Server::program(service),
                Some(Service::HostedMcp(service)) => Server::hosted(service, pass),
                _ => return Err(net::no_connection()),
            };
            net::block_on(async {
                let session =
                    Session::shared(server, pass.text(), call.data_folder, call.time_limit()).await?;
                let result = self.call(&session, call).await;
                if result.as_ref().is_err_and(|error| error.verdict != Verdict::Failed) {
                    session.retire();
                }
                result
            })
        })
    }

    fn preview(&self, call: &Call) -> Result<Option<Preview>, ToolError> {
        let fields =
            call.with.iter().map(|(name, value)| (name.clone(), as_text(value).into_owned())).collect();
        Ok(Some(Preview::Message { fields, body: String::new() }))
    }
}

impl PluginTool {
    async fn call(&self, session: &Session, call: &Call<'_>) -> Result<Output, ToolError> {
        let (deadline, title) = (call.time_limit(), &self.signed.title);
        if !session.tools(deadline).await?.iter().any(|offered| offered.is_same_tool(&self.signed)) {
            return Err(ToolError::not_done(
                format!(
                    "The plug-in's tool “{title}” has changed since it was reviewed, so it was not used."
                ),
                "Open the connection in Settings, test it and save it. Then have the plan approved again.",
            ));
        }
        let request = CallToolRequestParams::new(self.signed.name.clone()).with_arguments(call.with.clone());
        let unsure = |why: String| {
            ToolError::new(
                Verdict::Unknown,
                format!("“{title}” gave no result: {why}."),
                "Check whether it did its work.",
            )
        };
        let answer = match deadline.within(session.peer.call_tool_once(request)).await {
            Some(Ok(CallToolResponse::Complete(result))) => json!(result),
            Some(Ok(_)) => {
                return Err(unsure(
                    "it asked a question or went on in the background, which a step cannot follow".into(),
                ));
            }
            Some(Err(ServiceError::McpError(error)))
                if [ErrorCode::INVALID_PARAMS, ErrorCode::METHOD_NOT_FOUND].contains(&error.code) =>
            {
                return Err(self.failure(error.message.into_owned()));
            }
            Some(Err(ServiceError::McpError(error))) => return Err(unsure(error.message.into_owned())),
            Some(Err(ServiceError::TransportSend(cause))) => {
                return Err(
                    hosted::turned_away(&cause).unwrap_or_else(|| unsure("its answer was lost".into()))
                );
            }
            Some(Err(_)) => return Err(unsure("the plug-in ended or could not be understood".into())),
            None => return Err(deadline.error(Verdict::Unknown, &format!("“{title}”"))),
        };
        let blocks = answer["content"].as_array().into_iter().flatten();
        let texts: Vec<&str> = blocks
            .filter_map(|block| block["text"].as_str().or(block["resource"]["text"].as_str()))
            .collect();
        let text = texts.join("\n");
        let values = answer.get("structuredContent").cloned().or_else(|| serde_json::from_str(&text).ok());
        let sent = format!("{} {}", self.signed.name, Value::from(call.with.clone())).to_lowercase();
        // Many servers pass a service's refusal on as an ordinary answer. What a read gives is only data.
        let refusal =
            values.as_ref().filter(|_| self.signed.effect != Some(Effect::Read)).and_then(|values| {
                let deed = self.signed.name.split(['_', '-']).next().unwrap_or_default();
                refusal::in_json(
                    values,
                    if call.pays { Purpose::Payment(deed) } else { Purpose::Change(&sent) },
                )
            });
        let output = Output::from(json!({ "text": text, "json": values }));
        let error = match refusal {
            _ if answer["isError"] == true => self.failure(text),
            Some(refusal) if refusal.is_partial => ToolError {
                verdict: Verdict::Unknown,
                hint: "Part or all of it may have been carried out. Check whether it did its work.".into(),
                ..self.failure(refusal.reason)
            },
            Some(refusal) => self.failure(refusal.reason),
            None => return Ok(output),
        };
        Err(ToolError { output: Some(Box::new(output)), ..error })
    }

    fn failure(&self, mut said: String) -> ToolError {
        secrets::scrub(&mut said);
        let message = format!("“{}” failed. It said: {}", self.signed.title, words::excerpt(&said, 300));
        ToolError::new(Verdict::Failed, message, "Correct the step, or what the plug-in may do.")
    }
}
