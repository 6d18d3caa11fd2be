//! What an outside agent can do: propose, ask, read, and work through what a person has signed.

mod goals;
mod sessions;
mod submit;
mod verdict;
mod work;

pub use sessions::Clearance;
pub use verdict::{PlanStatus, Verdict};
pub use work::{Doer, Todo, TodoStep};

use crate::features::connections::Connections;
use crate::features::library::Library;
use crate::features::questions::{self, Form, Question, Questions};
use crate::home::Home;
use crate::runs::Runs;
use crate::tools::connections::{McpTool, Service};
use crate::{Code, Error, Result};
use countersign_model::id::{FormId, PlanId};
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::tool::ToolSpec;
use countersign_model::visible::reveal;
use serde_json::Value;

const LONGEST_NAME: usize = 40;

/// An agent's handle on a data folder.
///
/// It has no method that approves, signs, answers for a person, or changes people, connections, folders or
/// secrets, and it gives no way to a [`Desk`].
#[derive(Clone)]
pub struct AgentDesk {
    pub(crate) home: Home,
    pub(crate) name: String,
}

impl AgentDesk {
    /// The record marks the name, so that it cannot pass for a person's.
    pub(crate) fn new(home: &Home, name: &str) -> Self {
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        let name: String = reveal(&name).chars().take(LONGEST_NAME).collect();
        let name = format!("{} (agent)", if name.is_empty() { "Unnamed" } else { &name });
        Self { home: home.clone(), name }
    }

    /// The same handle for an agent of another name.
    pub fn named(&self, name: &str) -> Self {
        AgentDesk::new(&self.home, name)
    }

    /// Puts questions in the inbox, and gives the form's id. They are kept with `plan`, if there is one yet.
    pub fn ask(&self, title: &str, questions: Vec<Question>, plan: Option<&PlanId>) -> Result<FormId> {
        self.home.store.write(|tx| {
            let form = questions::ask(tx, &self.name, title, questions)?;
            plan.iter().try_for_each(|plan| questions::keep_with(tx, &form, plan))?;
            Ok(form)
        })
    }

    pub fn form(&self, form: &FormId) -> Result<Form> {
        Questions::of(&self.home).form(form)
    }

    /// Keeps questions that were asked before the plan existed with it.
    pub fn keep_form(&self, form: &FormId, plan: &PlanId) -> Result<()> {
        self.home.store.write(|tx| questions::keep_with(tx, form, plan))
    }

    /// Every tool that a step can use.
    pub fn tools(&self) -> Result<Vec<ToolSpec>> {
        Library::of(&self.home).tools()
    }

    /// The name and kind of each connection that a step can use. Their settings are not an agent's to see.
    pub fn connections(&self) -> Result<Vec<(String, &'static str)>> {
        Ok(Connections::of(&self.home).list()?.into_iter().map(|it| (it.name, it.service.kind())).collect())
    }

    /// Calls a tool in planning mode: a read is made, and any other call is refused. Both are recorded.
    pub fn read(&self, tool: &str, with: Args, is_cancelled: &dyn Fn() -> bool) -> Result<Value> {
        Ok(Runs::of(&self.home).read_for_agent(&self.name, tool, with, is_cancelled)?.value)
    }

    /// The tools of an MCP connection, as a person last saved them.
    pub fn plugin_tools(&self, connection: &str) -> Result<Vec<McpTool>> {
        match Connections::of(&self.home).get(connection)?.service {
            Service::Mcp(service) => Ok(service.tools),
            Service::HostedMcp(service) => Ok(service.tools),
            _ => Err(Error::bad_input(
                Code::NotAPlugin,
                format!("The connection “{connection}” is not an MCP server."),
                "Choose another connection.",
            )),
        }
    }

    /// Calls a tool of an MCP connection. A read passes. Any other call spends the approved step that matches it.
    pub fn call_plugin(
        &self,
        connection: &str,
        tool: &str,
        with: Args,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Value> {
        let tools = self.plugin_tools(connection)?;
        let full_name = format!("mcp.{connection}.{tool}");
        match tools.iter().any(|it| it.name == tool && it.effect == Some(Effect::Read)) {
            true => self.read(&full_name, with, is_cancelled),
            false => Ok(Runs::of(&self.home)
                .call_as_approved_step(&self.name, connection, &full_name, with)?
                .value),
        }
    }
}
