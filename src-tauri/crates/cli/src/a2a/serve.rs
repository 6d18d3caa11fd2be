//! Serving as an agent, and the tokens of its clients.

use crate::output::Reply;
use crate::passphrase;
use clap::Subcommand;
use countersign_agents::a2a::{Server, TOKEN_VARIABLE};
use countersign_core::Result;
use countersign_core::a2a::Client;
use countersign_core::api::Desk;
use serde_json::json;

#[derive(Subcommand)]
pub enum ClientCommand {
    /// Make a token for one client, and print it once
    Add {
        /// The name that its plans will show
        name: String,
    },
    /// List the clients that have a token
    List,
    /// Revoke a client's token, and cancel its unfinished tasks
    Remove {
        /// The client's name
        name: String,
    },
}

pub fn serve(desk: &Desk, port: u16, json: bool) -> Result<Reply> {
    let given = Server::token_from_environment();
    let made = (given.is_none() && desk.serving()?.clients.is_empty()).then(Client::new_token).transpose()?;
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
            let token = desk.add_client(&passphrase::unlock(desk)?, &name)?;
            let text = format!("{}\nGive this token to {name}. It cannot be shown again.", *token);
            Reply::new(json!({"client": name, "token": *token}), text)
        }
        ClientCommand::List => {
            let clients = desk.serving()?.clients;
            let none = "No client has a token. Make one with `countersign client add`.";
            Reply::new(&clients, if clients.is_empty() { none.into() } else { clients.join("\n") })
        }
        ClientCommand::Remove { name } => {
            desk.remove_client(&passphrase::unlock(desk)?, &name)?;
            Reply::new(json!({ "client": name }), format!("Revoked the token of {name}."))
        }
    }
}
