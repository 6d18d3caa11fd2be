//! MCP servers on standard input and output, for clients of either protocol generation.

mod catalog;
mod guard;
mod planning;

pub(crate) use catalog::{SUBMIT_PLAN, is_own_tool};

use crate::{Agent, platform};
use countersign_core::api::AgentDesk;
use countersign_core::{Code, Error, Result};
use countersign_model::plan::Args;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use std::sync::Arc;
use std::{fmt, io};

/// Serves the tools for submitting plans and working through them, until the client hangs up.
///
/// The record names `agent`, or else whatever the client calls itself. A run that was started is driven to its
/// next stop before this returns.
pub fn serve(desk: AgentDesk, agent: Option<Agent>) -> Result<()> {
    let planning = Arc::new(planning::Planning::default());
    let served = run(Server { desk, agent, offer: planning.clone() });
    planning.finish_runs();
    served
}

/// Serves the tools of another MCP server from behind the gate, until the client hangs up.
pub fn guard(desk: AgentDesk, agent: Option<Agent>, connection: &str) -> Result<()> {
    desk.plugin_tools(connection)?;
    run(Server { desk, agent, offer: Arc::new(guard::Guard { connection: connection.into() }) })
}

/// A set of tools. Its methods may block.
trait Offer: Send + Sync {
    fn instructions(&self) -> String;

    fn tools(&self, desk: &AgentDesk) -> Result<Vec<Tool>>;

    /// `None` if there is no such tool.
    fn call(&self, call: Call) -> Option<CallToolResult>;
}

struct Call<'a> {
    desk: &'a AgentDesk,
    tool: &'a str,
    arguments: Args,
    is_cancelled: &'a dyn Fn() -> bool,
}

struct Server {
    desk: AgentDesk,
    agent: Option<Agent>,
    offer: Arc<dyn Offer>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("countersign", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.offer.instructions())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let (desk, offer) = (self.desk.clone(), self.offer.clone());
        let tools = tokio::task::spawn_blocking(move || offer.tools(&desk)).await.map_err(internal)?;
        Ok(ListToolsResult::with_all_items(tools.map_err(internal)?))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let client = || context.client_info().map(|client| client.title.unwrap_or(client.name));
        let name = self.agent.map(|agent| agent.name().into()).or_else(client).unwrap_or_default();
        let (desk, offer) = (self.desk.named(&name), self.offer.clone());
        let call = move || {
            let (tool, arguments) = (&*request.name, request.arguments.unwrap_or_default());
            let is_cancelled = || context.ct.is_cancelled() || context.peer.is_transport_closed();
            let result = offer.call(Call { desk: &desk, tool, arguments, is_cancelled: &is_cancelled });
            result.ok_or_else(|| ErrorData::invalid_params(format!("There is no tool “{tool}”."), None))
        };
        Ok(tokio::task::spawn_blocking(call).await.map_err(internal)??.into())
    }
}

fn internal(cause: impl fmt::Display) -> ErrorData {
    ErrorData::internal_error(cause.to_string(), None)
}

fn run(server: Server) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(broken)?;
    let served = runtime.block_on(async {
        match server.serve(standard_streams().map_err(broken)?).await {
            Ok(running) => running.waiting().await.map(drop).map_err(broken),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(broken(cause)),
        }
    });
    // After a clean end, calls that are under way may finish. After a fault, a read of the input never would.
    if served.is_err() {
        runtime.shutdown_background();
    }
    served
}

fn broken(cause: impl fmt::Display) -> Error {
    let hint = "An MCP client starts this command. Connect one in Settings, under Agents.";
    Error::failed(Code::Mcp, format!("The conversation with the client broke off: {cause}."), hint)
}

fn standard_streams() -> io::Result<(tokio::fs::File, tokio::fs::File)> {
    Ok((platform::as_file(io::stdin())?.into(), platform::as_file(io::stdout())?.into()))
}
