//! The connection to a plug-in.

use super::session::{Server, Session};
use crate::tools::ToolError;
use crate::tools::connections::McpTool;
use crate::tools::connections::kind::{Icon, Input, Kind, Setting, Settings, Trial};
use crate::tools::connections::{Tested, check};
use crate::tools::net::{self, Deadline};
use countersign_model::words;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use specta::Type;
use std::collections::BTreeMap;
use std::time::Duration;

/// A plug-in's first start may download it.
const TIME_TO_START: Duration = Duration::from_secs(120);
const TRUST: &str =
    "From the plug-in's manual. It can do whatever you can on this computer, so add only what you trust.";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct McpService {
    /// The program, then its arguments.
    pub command: Vec<String>,
    /// Environment variables that are not secret.
    pub variables: BTreeMap<String, String>,
    /// The environment variable that gets the connection's secret, if it has one.
    pub secret_variable: String,
    /// As the server described them when a person last saved the connection.
    pub tools: Vec<McpTool>,
}

impl Settings for McpService {
    fn describe() -> Kind {
        Kind {
            label: "Plug-in",
            icon: Icon::Puzzle,
            purpose: "Use the tools of an MCP server that runs on this computer",
            help: "A plug-in: an MCP server, which is started now to list its tools",
            example_name: "shared-drive",
            summary: "{tools}",
            fields: vec![
                Setting::new("command", "Command", Input::Command)
                    .hint(TRUST)
                    .wide()
                    .example("npx -y @modelcontextprotocol/server-filesystem /srv/shared")
                    .required_flag("command COMMAND", "The program and its arguments, with full paths"),
                Setting::secret("Key"),
                Setting::new("secret_variable", "The plug-in's name for the key", Input::Word)
                    .wide()
                    .example("API_KEY")
                    .with_secret()
                    .flag("secret-as NAME", "Give the secret to the server in this environment variable"),
                Setting::new("variables", "Environment variables", Input::Variables)
                    .hint("One NAME=value a line, and no secrets.")
                    .rare()
                    .flag(
                        "variable NAME=VALUE",
                        "An environment variable for the server that is not secret; repeat it for more",
                    ),
                Setting::new("tools", "Tools", Input::Tools),
            ],
            ..Kind::default()
        }
    }

    fn address(&self) -> String {
        self.command.join(" ")
    }

    fn check(&self, has_secret: bool) -> crate::Result<()> {
        check::filled(self.command.first().map_or("", String::as_str), "program")?;
        let mut names = self.variables.keys().chain(has_secret.then_some(&self.secret_variable));
        names.try_for_each(|name| check::variable(name))
    }

    fn test(&self, Trial { pass, data_folder, .. }: Trial) -> Result<Tested, ToolError> {
        let secret = pass.text();
        let deadline = Deadline::after(TIME_TO_START);
        // Afresh, so that a server that is running already cannot answer for other settings.
        let offered = net::block_on(async {
            Session::start(Server::program(self), secret, data_folder, deadline).await?.tools(deadline).await
        })?;
        let message = format!("The plug-in started, and offers {}.", words::count(offered.len(), "tool"));
        Ok(Tested::offering(message, &self.tools, offered))
    }

    fn tools(&self) -> &[McpTool] {
        &self.tools
    }

    fn tools_mut(&mut self) -> Option<&mut Vec<McpTool>> {
        Some(&mut self.tools)
    }

    fn program(&self) -> Option<Value> {
        Some(json!(Self { tools: Vec::new(), ..self.clone() }))
    }
}
