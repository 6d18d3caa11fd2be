//! The `connection` commands, and `tools`.

mod kinds;
mod settings;

use crate::output::{Reply, section, table, words};
use crate::passphrase;
use clap::Subcommand;
use countersign_core::api::{Desk, Signer};
use countersign_core::connections::{Connection, McpTool, SecretSource};
use countersign_core::{Code, Error, Result};
use countersign_model::problem::closest;
use serde_json::{Value, json};
pub use settings::Secret;
use settings::{Class, Habits};
use std::io::{self, IsTerminal};
use zeroize::Zeroizing;

#[derive(Subcommand)]
pub enum ConnectionCommand {
    /// Add a connection
    Add {
        /// What plans will call it
        name: String,
        /// Replace the connection of this name; approvals that relied on its old settings lapse
        #[arg(long, global = true)]
        replace: bool,
        #[command(flatten)]
        habits: Habits,
        #[command(flatten)]
        secret: Secret,
        #[command(subcommand)]
        kind: kinds::Typed,
    },
    /// List the connections
    List,
    /// Try a connection, without any effect
    Test {
        /// The connection's name
        name: String,
    },
    /// Say what a plug-in's tools do; until then they are High risk
    Class {
        /// The connection's name
        name: String,
        /// The tools, as the plug-in calls them
        #[arg(required = true)]
        tools: Vec<String>,
        /// Their effect
        #[arg(long = "as", value_name = "EFFECT")]
        class: Class,
    },
    /// Accept a plug-in's tools as they are now; those that changed lose their class
    Refresh {
        /// The connection's name
        name: String,
    },
    /// Remove a connection, and its secret from the keychain
    Remove {
        /// The connection's name
        name: String,
    },
}

pub fn dispatch(desk: &Desk, command: ConnectionCommand) -> Result<Reply> {
    match command {
        ConnectionCommand::Add { name, replace, habits, secret, kind } => {
            if !replace && desk.connections().get(&name).is_ok() {
                let message = format!("There is already a connection called “{name}”.");
                return Err(Error::bad_input(
                    Code::ConnectionExists,
                    message,
                    "Choose another name, or add --replace.",
                ));
            }
            let signer = passphrase::unlock(desk)?;
            let connection =
                habits.of(Connection { secret: secret.source(), ..Connection::new(name, kind.0) });
            let typed = matches!(connection.secret, Some(SecretSource::Keychain { .. }))
                .then(ask_secret)
                .transpose()?;
            save_with_current_tools(desk, &signer, connection, typed.as_deref().map(String::as_str))
        }
        ConnectionCommand::List => {
            let connections = desk.connections().list()?;
            let rows = table(
                connections
                    .iter()
                    .map(|it| [it.name.clone(), it.service.kind().into(), it.service.address()]),
            );
            let none = "There are no connections. Add one with `countersign connection add`.";
            Reply::new(&connections, if rows.is_empty() { none.into() } else { rows.join("\n") })
        }
        ConnectionCommand::Test { name } => {
            let tested = desk.connections().test(&desk.connections().get(&name)?, None)?;
            Reply::new(&tested, format!("{}\n{}", tested.message, list_tools(&tested.tools)))
        }
        ConnectionCommand::Class { name, tools, class } => {
            let mut connection = desk.connections().get(&name)?;
            for wanted in tools {
                let tool = tools_of(&mut connection).iter_mut().find(|tool| tool.name == wanted).ok_or_else(
                    || {
                        let hint = format!("`countersign connection test {name}` lists a plug-in's tools.");
                        Error::bad_input(
                            Code::UnknownTool,
                            format!("{name} has no tool called “{wanted}”."),
                            hint,
                        )
                    },
                )?;
                tool.effect = Some(class.into());
            }
            save(desk, &passphrase::unlock(desk)?, connection, None)
        }
        ConnectionCommand::Refresh { name } => {
            let connection = desk.connections().get(&name)?;
            save_with_current_tools(desk, &passphrase::unlock(desk)?, connection, None)
        }
        ConnectionCommand::Remove { name } => {
            desk.connections().remove(&passphrase::unlock(desk)?, &name)?;
            Reply::new(json!({ "connection": name }), format!("Removed the connection {name}."))
        }
    }
}

fn tools_of(connection: &mut Connection) -> &mut [McpTool] {
    connection.service.tools_mut().map_or(&mut [], Vec::as_mut_slice)
}

fn list_tools(tools: &[McpTool]) -> String {
    let class = |tool: &McpTool| tool.effect.map_or("not classed: High risk".into(), words);
    section("Tools", table(tools.iter().map(|tool| [tool.name.clone(), class(tool)])))
}

fn save_with_current_tools(
    desk: &Desk,
    signer: &Signer,
    mut connection: Connection,
    secret: Option<&str>,
) -> Result<Reply> {
    let asked = connection.clone();
    if let Some(tools) = connection.service.tools_mut() {
        *tools = desk.connections().sign_and_test(signer, &asked, secret)?.tools;
    }
    save(desk, signer, connection, secret)
}

fn save(desk: &Desk, signer: &Signer, mut connection: Connection, secret: Option<&str>) -> Result<Reply> {
    desk.connections().save(signer, connection.clone(), secret)?;
    let tools = list_tools(tools_of(&mut connection));
    let advice = match connection.makes_payments() && connection.amounts.is_none() {
        true => {
            "It makes payments, so add it again with --replace, and --amounts whole or --amounts minor.\n"
        }
        false => "",
    };
    Reply::new(
        json!({ "connection": connection.name }),
        format!("Saved the connection {}.\n{advice}{tools}", connection.name),
    )
}

/// Never from an argument, which other users of the computer can see.
pub fn ask_secret() -> Result<Zeroizing<String>> {
    let typed = if io::stdin().is_terminal() {
        rpassword::prompt_password("Password or key: ")
    } else {
        io::read_to_string(io::stdin())
    };
    let typed = typed.map(Zeroizing::new).map_err(|cause| {
        Error::bad_input(
            Code::MissingSecret,
            format!("The secret could not be read: {cause}."),
            "Give it as one line of text.",
        )
    })?;
    Ok(Zeroizing::new(typed.trim_end_matches(['\r', '\n']).into()))
}

pub fn tools(desk: &Desk, name: Option<&str>) -> Result<Reply> {
    let tools = desk.library().tools()?;
    let Some(name) = name else {
        return Reply::new(
            &tools,
            table(tools.iter().map(|tool| [tool.name.clone(), tool.title.clone()])).join("\n"),
        );
    };
    let tool = tools.iter().find(|tool| tool.name == name).ok_or_else(|| {
        let meant = closest(name, tools.iter().map(|tool| tool.name.as_str()));
        let hint = meant
            .map_or("`countersign tools` lists them.".into(), |meant| format!("Did you mean “{meant}”?"));
        Error::bad_input(Code::UnknownTool, format!("There is no tool called “{name}”."), hint)
    })?;
    let (takes, gives) = (section("Takes", fields(&tool.arguments)), section("Gives", fields(&tool.output)));
    Reply::new(
        tool,
        format!("{}\nIts time limit is {}.\n{takes}{gives}", tool.description, tool.timeout.in_words()),
    )
}

fn fields(schema: &Value) -> Vec<String> {
    let is_required =
        |name: &str| schema["required"].as_array().is_some_and(|names| names.contains(&name.into()));
    table(schema["properties"].as_object().into_iter().flatten().map(|(name, field)| {
        let choices = field.get("enum").map(|choices| format!(" One of {choices}.")).unwrap_or_default();
        let about = format!("{}{choices}", field["description"].as_str().unwrap_or_default());
        [if is_required(name) { name.clone() } else { format!("[{name}]") }, about]
    }))
}
