//! The other agents that can be given tasks.

use crate::connections::{Secret, ask_secret};
use crate::output::{Reply, section, table, words};
use crate::{open_desk, passphrase};
use clap::Subcommand;
use countersign_agents::a2a::read_card;
use countersign_core::Result;
use countersign_core::connections::SecretSource;
use countersign_core::features::a2a::{Card, RemoteAgent};
use serde_json::json;

#[derive(Subcommand)]
pub enum RemoteCommand {
    /// Show the card of the agent at an address, and store nothing
    Card {
        /// Such as https://agent.example.com
        address: String,
    },
    /// Add an agent, or replace the one of this name; the secret is its bearer token
    Add {
        /// What you will call it
        name: String,
        /// Such as https://agent.example.com
        address: String,
        #[command(flatten)]
        secret: Secret,
    },
    /// List the agents
    List,
    /// Remove an agent, and its token from the keychain
    Remove {
        /// The agent's name
        name: String,
    },
}

pub fn dispatch(command: RemoteCommand) -> Result<Reply> {
    match command {
        RemoteCommand::Card { address } => {
            let (_, card) = read_card(&address)?;
            Reply::new(&card, describe(&card))
        }
        RemoteCommand::Add { name, address, secret } => {
            let (desk, (address, card)) = (open_desk()?, read_card(&address)?);
            let (signer, agent) =
                (passphrase::unlock(&desk)?, RemoteAgent { name, address, secret: secret.source(), card });
            let token =
                matches!(agent.secret, Some(SecretSource::Keychain { .. })).then(ask_secret).transpose()?;
            desk.tasks().save_remote_agent(&signer, agent.clone(), token.as_deref().map(String::as_str))?;
            Reply::new(
                &agent,
                format!("{}\nNext: countersign task give {} \"…\"", describe(&agent.card), agent.name),
            )
        }
        RemoteCommand::List => {
            let agents = open_desk()?.tasks().remote_agents()?;
            let rows =
                table(agents.iter().map(|it| [it.name.clone(), it.card.name.clone(), it.address.clone()]));
            let none = "There are no agents. Add one with `countersign remote add`.";
            Reply::new(&agents, if rows.is_empty() { none.into() } else { rows.join("\n") })
        }
        RemoteCommand::Remove { name } => {
            let desk = open_desk()?;
            desk.tasks().remove_remote_agent(&passphrase::unlock(&desk)?, &name)?;
            Reply::new(json!({ "name": name }), format!("Removed the agent {name}."))
        }
    }
}

fn describe(card: &Card) -> String {
    let Card { name, version, description, endpoint, .. } = card;
    let phases = card.phases.iter().map(words).collect::<Vec<_>>().join(", ");
    let plan_mode = if phases.is_empty() { "no; it asks in words" } else { &phases };
    let token = if card.needs_token { "needed" } else { "not needed" };
    let skills =
        section("Skills", card.skills.iter().map(|skill| format!("{}: {}", skill.name, skill.description)));
    format!(
        "{name} {version}\n{description}\n\nTasks go to: {endpoint}\nPlan Mode: {plan_mode}\nToken: {token}\n{skills}"
    )
}
