//! The `connection` commands, and `tools`.

mod kinds;
mod settings;
mod sign_in;

use crate::output::{Reply, section, table, words};
use crate::passphrase;
use clap::Subcommand;
use countersign_core::api::{Desk, Signer};
use countersign_core::connections::{Connection, McpTool, SecretSource};
use countersign_core::{Code, Error, Result};
use countersign_model::problem::closest;
use countersign_model::risk::Effect;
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
        habits: Box<Habits>,
        #[command(flatten)]
        secret: Secret,
        #[command(flatten)]
        sign_in: Box<sign_in::Options>,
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
    /// Sign in to a connection again; the runs that wait for it can then go on
    SignIn {
        /// The connection's name
        name: String,
        /// Sign in on another device, with a code
        #[arg(long)]
        device: bool,
    },
    /// Say what a plug-in's tools or an API's operations do; until then they are High risk or more
    Class {
        /// The connection's name
        name: String,
        /// The tools, as the connection calls them
        #[arg(required_unless_present = "as_suggested")]
        tools: Vec<String>,
        /// Their effect
        #[arg(long = "as", value_name = "EFFECT", required_unless_present = "as_suggested")]
        class: Option<Class>,
        /// Sign the classes that `connection test` suggests, for these operations or for all that have none
        #[arg(long, conflicts_with = "class")]
        as_suggested: bool,
    },
    /// Accept a plug-in's tools or an API's operations as they are now; those that changed lose their class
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
        ConnectionCommand::Add { name, replace, habits, secret, sign_in, kind } => {
            if !replace && desk.connections().get(&name).is_ok() {
                let message = format!("There is already a connection called “{name}”.");
                return Err(Error::bad_input(
                    Code::ConnectionExists,
                    message,
                    "Choose another name, or add --replace.",
                ));
            }
            let signer = passphrase::unlock(desk)?;
            let is_elsewhere = sign_in.sign_in == Some(sign_in::Flow::Device);
            let (secret, sign_in) = (secret.source(), sign_in.settings());
            let connection = habits.of(Connection { secret, sign_in, ..Connection::new(name, kind.0) });
            let connection = desk.connections().complete(connection)?;
            let typed = matches!(connection.secret, Some(SecretSource::Keychain { .. }))
                .then(ask_secret)
                .transpose()?;
            let typed = typed.as_deref().map(String::as_str);
            if connection.sign_in.is_some() {
                sign_in::now(desk, &signer, &connection, typed, is_elsewhere)?;
            }
            save_with_current_tools(desk, &signer, connection, typed)
        }
        ConnectionCommand::SignIn { name, device } => {
            let connection = desk.connections().get(&name)?;
            sign_in::now(desk, &passphrase::unlock(desk)?, &connection, None, device)?;
            let runs = desk.connections().runs_that_can_go_on()?;
            let next = runs.iter().map(|run| format!("countersign resume {run}"));
            let text = format!(
                "Signed in to {name}.\n{}",
                section("Unless a window or a worker takes them up", next)
            );
            Reply::new(json!({ "connection": name, "runs": runs }), text)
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
        ConnectionCommand::Class { name, tools: wanted, class, .. } => {
            let mut connection = desk.connections().get(&name)?;
            let tools = tools_of(&mut connection);
            if let Some(unknown) = wanted.iter().find(|wanted| tools.iter().all(|tool| tool.name != **wanted))
            {
                let message = format!("{name} has no tool called “{unknown}”.");
                let hint = format!("`countersign connection test {name}` lists its tools.");
                return Err(Error::bad_input(Code::UnknownTool, message, hint));
            }
            for tool in tools {
                if wanted.contains(&tool.name) || (wanted.is_empty() && tool.effect.is_none()) {
                    tool.effect = class.map(Into::into).or(suggestion(tool)).or(tool.effect);
                }
            }
            save(desk, &passphrase::unlock(desk)?, connection, None, "")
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

fn suggestion(tool: &McpTool) -> Option<Effect> {
    tool.operation.as_ref().map(|it| it.suggested)
}

fn list_tools(tools: &[McpTool]) -> String {
    let class = |tool: &McpTool| match (tool.effect, suggestion(tool)) {
        (Some(effect), _) => words(effect),
        (None, Some(suggested)) => format!("not classed; suggested: {}", words(suggested)),
        (None, None) => "not classed: High risk".into(),
    };
    section("Tools", table(tools.iter().map(|tool| [tool.name.clone(), class(tool), tool.title.clone()])))
}

fn save_with_current_tools(
    desk: &Desk,
    signer: &Signer,
    mut connection: Connection,
    secret: Option<&str>,
) -> Result<Reply> {
    let (asked, mut found) = (connection.clone(), String::new());
    if let Some(tools) = connection.service.tools_mut() {
        let tested = desk.connections().sign_and_test(signer, &asked, secret)?;
        (*tools, found) =
            (tested.tools, format!("It leads to {}. {}\n", asked.service.address(), tested.message));
    }
    save(desk, signer, connection, secret, &found)
}

fn save(
    desk: &Desk,
    signer: &Signer,
    mut connection: Connection,
    secret: Option<&str>,
    found: &str,
) -> Result<Reply> {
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
        format!("Saved the connection {}.\n{found}{advice}{tools}", connection.name),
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
