//! Which planners there are to choose from.

use super::command::{self, CommandPlanner};
use super::model::ModelPlanner;
use super::recipes::RecipePlanner;
use super::{Planner, Plannings};
use crate::authority::settings;
use crate::features::connections::Connections;
use crate::tools::connections::{Connection, ModelApi, ModelService, Service};
use crate::tools::{self, NO_SANDBOX};
use crate::{Code, Error, Result};
use countersign_model::plan::Money;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::sync::Arc;
use url::Url;

const OLLAMA_PORT: u16 = 11434;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "use", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Strategy {
    /// The closest of the person's own plans and the examples.
    Recipes,
    Model {
        connection: String,
    },
    /// The program that [`Plannings::set_planner_command`] names.
    Command,
    /// The planner that [`Desk::with_planner`] was given.
    Custom,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct PlannerChoices {
    /// The program's own planner, or else the first model that may plan, the command, or recipes.
    pub usual: Strategy,
    pub models: Vec<ModelChoice>,
    pub command: Option<Vec<String>>,
    /// What a person must know before they trust a command on this computer.
    pub command_warning: Option<String>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct ModelChoice {
    pub connection: String,
    pub model: String,
    /// A person has said that it may see data before a plan is approved.
    pub may_plan: bool,
}

impl Plannings {
    pub fn choices(&self) -> Result<PlannerChoices> {
        let choice = |connection: Connection| match connection.service {
            Service::Model(ModelService { model, is_read, .. }) => {
                Some(ModelChoice { connection: connection.name, model, may_plan: is_read })
            }
            _ => None,
        };
        let models: Vec<_> = Connections::of(self).list()?.into_iter().filter_map(choice).collect();
        let command = self.store.read(|conn| settings::get(conn, command::SETTING))?;
        let usual = match models.iter().find(|model| model.may_plan) {
            _ if self.custom_planner.is_some() => Strategy::Custom,
            Some(model) => Strategy::Model { connection: model.connection.clone() },
            None if command.is_some() => Strategy::Command,
            None => Strategy::Recipes,
        };
        Ok(PlannerChoices { usual, models, command, command_warning: NO_SANDBOX.map(String::from) })
    }

    pub(super) fn planner(&self, strategy: &Strategy) -> Result<Arc<dyn Planner>> {
        let missing = |message: &str, hint: &str| Error::bad_input(Code::NoPlanner, message, hint);
        match strategy {
            Strategy::Recipes => Ok(Arc::new(RecipePlanner)),
            Strategy::Model { connection } => Ok(Arc::new(ModelPlanner(self.planning_model(connection)?))),
            Strategy::Command => match self.choices()?.command {
                Some(argv) => Ok(Arc::new(CommandPlanner(argv))),
                None => Err(missing("No program is set up as a planner.", "Choose the program first.")),
            },
            Strategy::Custom => {
                (self.custom_planner.as_ref().and_then(|it| it.downcast_ref::<Arc<dyn Planner>>()).cloned())
                    .ok_or_else(|| {
                        missing("This planner belongs to another program.", "Go on in that program.")
                    })
            }
        }
    }

    /// The connection, if the gate would let a planner use it.
    pub(super) fn planning_model(&self, name: &str) -> Result<Model> {
        match Connections::of(self).get(name)?.service {
            Service::Model(service) if service.is_read => Ok(Model { connection: name.into(), service }),
            Service::Model(_) => Err(Error::refused(
                Code::ModelNotReadOnly,
                format!(
                    "The model “{name}” may not see your data before a plan is approved, so it cannot plan."
                ),
                "If you trust it with that, say so on its connection.",
            )),
            _ => Err(Error::bad_input(
                Code::NotAModel,
                format!("The connection “{name}” is not a model."),
                "Choose a model's connection.",
            )),
        }
    }
}

pub(super) struct Model {
    pub connection: String,
    pub service: ModelService,
}

/// A running Ollama.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Ollama {
    pub url: String,
    pub is_on_this_computer: bool,
    /// A connection for each of its models, ready to be saved.
    pub connections: Vec<Connection>,
}

/// Looks for Ollama at `OLLAMA_HOST`, or else at its usual place on this computer, and nowhere else.
pub fn find_ollama() -> Option<Ollama> {
    let url = ollama_url(&std::env::var("OLLAMA_HOST").unwrap_or_default())?;
    let service = |model| ModelService {
        api: ModelApi::Openai,
        url: url.to_string(),
        model,
        input_price: Money::default(),
        output_price: Money::default(),
        is_read: true,
    };
    let connection = |model| Connection::new("ollama", Service::Model(service(model)));
    let connections: Vec<_> =
        tools::offered_models(&service(String::new()))?.into_iter().map(connection).collect();
    let is_on_this_computer = url.host_str().is_some_and(tools::is_this_computer);
    (!connections.is_empty()).then(|| Ollama { url: url.into(), is_on_this_computer, connections })
}

/// Reads `OLLAMA_HOST` in the forms that Ollama does: a host, a port, both, or a whole address.
fn ollama_url(setting: &str) -> Option<Url> {
    let setting = setting.trim().trim_matches(['"', '\'']);
    let mut url = match setting.contains("://") {
        true => Url::parse(setting).ok()?,
        false => {
            let host = if setting.is_empty() || setting.starts_with(':') { "127.0.0.1" } else { "" };
            let has_port = setting.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
            let port = if has_port { String::new() } else { format!(":{OLLAMA_PORT}") };
            Url::parse(&format!("http://{host}{setting}{port}")).ok()?
        }
    };
    // This is where it listens, not where it is.
    if matches!(url.host_str(), Some("0.0.0.0" | "[::]")) {
        url.set_host(Some("127.0.0.1")).ok()?;
    }
    url.path_segments_mut().ok()?.pop_if_empty().push("v1");
    Some(url)
}

#[cfg(test)]
mod tests {
    #[test]
    fn ollama_host_is_read_as_ollama_reads_it() {
        for (setting, url) in [
            ("", "http://127.0.0.1:11434/v1"),
            ("0.0.0.0", "http://127.0.0.1:11434/v1"),
            (":8000", "http://127.0.0.1:8000/v1"),
            ("[::1]", "http://[::1]:11434/v1"),
            (" \"box.example:9\" ", "http://box.example:9/v1"),
            ("https://box.example/ollama/", "https://box.example/ollama/v1"),
        ] {
            assert_eq!(super::ollama_url(setting).unwrap().as_str(), url);
        }
    }
}
