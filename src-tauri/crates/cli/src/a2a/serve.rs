//! Serving as an agent, and the tokens of its clients.

use crate::output::{Reply, table};
use crate::passphrase;
use clap::Subcommand;
use countersign_agents::a2a::{Server, TOKEN_VARIABLE};
use countersign_core::Result;
use countersign_core::api::Desk;
use countersign_core::features::clients::{Client, Reads};
use serde_json::json;

#[derive(Subcommand)]
pub enum ClientCommand {
    /// Make a token for one client, and print it once
    Add {
        /// The name that its plans will show
        name: String,
    },
    /// Say what a client may read, in place of what it could; without options, nothing
    Grant {
        /// The client's name
        name: String,
        /// A folder or a file in the working folder, or . for all of it
        #[arg(long = "folder", value_name = "PATH")]
        folders: Vec<String>,
        /// A connection that it may read through
        #[arg(long = "connection", value_name = "NAME")]
        connections: Vec<String>,
    },
    /// List the clients that have a token, and what each may read
    List,
    /// Revoke a client's token, and cancel its unfinished tasks
    Remove {
        /// The client's name
        name: String,
    },
}

pub fn serve(desk: &Desk, port: u16, json: bool) -> Result<Reply> {
    let given = Server::token_from_environment();
    let made = (given.is_none() && desk.tasks().clients().serving()?.clients.is_empty())
        .then(Client::new_token)
        .transpose()?;
    let made = made.as_deref().map(String::as_str);
    let server = Server::start(desk.for_agent(""), port, given.as_deref().or(made))?;
    let token = made.map_or(String::new(), |token| {
        format!(
            "Token: {token}\nIt ends with this server. To keep it and its tasks, put it in {TOKEN_VARIABLE}."
        )
    });
    let text = format!("Serving at {}. Press Ctrl+C to stop.\n{token}", server.address());
    Reply::new(json!({"address": server.address(), "token": made}), text)?.print(json);
    loop {
        std::thread::park();
    }
}

pub fn client(desk: &Desk, command: ClientCommand) -> Result<Reply> {
    match command {
        ClientCommand::Add { name } => {
            let token = desk.tasks().clients().add(&passphrase::unlock(desk)?, &name)?;
            let text = format!(
                "{}\nGive this token to {name}. It cannot be shown again.\nIt reads nothing until you use `countersign client grant`.",
                *token
            );
            Reply::new(json!({"client": name, "token": *token}), text)
        }
        ClientCommand::Grant { name, folders, connections } => {
            let reads = Reads { folders, connections };
            desk.tasks().clients().grant_reads(&passphrase::unlock(desk)?, &name, reads.clone())?;
            Reply::new(
                json!({"client": name, "reads": reads}),
                format!("{name} may read {}.", reads.in_words()),
            )
        }
        ClientCommand::List => {
            let serving = desk.tasks().clients().serving()?;
            let rows = table(
                serving
                    .reads
                    .iter()
                    .map(|(name, reads)| [name.clone(), format!("reads {}", reads.in_words())]),
            );
            let none = "No client has a token. Make one with `countersign client add`.";
            Reply::new(&serving.clients, if rows.is_empty() { none.into() } else { rows.join("\n") })
        }
        ClientCommand::Remove { name } => {
            desk.tasks().remove_client(&passphrase::unlock(desk)?, &name)?;
            Reply::new(json!({ "client": name }), format!("Revoked the token of {name}."))
        }
    }
}
