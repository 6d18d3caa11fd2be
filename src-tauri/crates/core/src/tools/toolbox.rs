//! Every tool that a plan can name, behind the limits that they all share.

use super::args::Arguments;
use super::connections::{Connection, Service, secrets};
use super::limits::{self, RateLimit};
use super::{Call, Output, Preview, Tool, ToolError, Verdict, act, amounts, api, http, mcp, reach};
use countersign_model::digest;
use countersign_model::plan::{Args, Money};
use countersign_model::tool::{Action, Catalog, ToolSpec};
use serde_json::{Value, json};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::{Duration, Instant};

/// How often a wait looks whether it should stop.
pub(super) const POLL: Duration = Duration::from_millis(10);

static BUILT_IN: LazyLock<Vec<Arc<dyn Tool>>> = LazyLock::new(super::built_in);

/// The connections, and what follows from them.
#[derive(Default)]
pub(crate) struct Connected {
    connections: Vec<Connection>,
    /// Those that they bring, each with the digest of its configuration once that is asked for.
    tools: Vec<(Arc<dyn Tool>, OnceLock<String>)>,
    /// Each web service, under the highest class of its calls.
    addresses: Vec<Connection>,
}

impl From<Vec<Connection>> for Connected {
    fn from(connections: Vec<Connection>) -> Self {
        let tools = connections.iter().flat_map(|it| mcp::tools(it).into_iter().chain(api::tools(it)));
        let address = |it: &Connection| match &it.service {
            Service::Http(_) => Some(it.clone()),
            _ => api::at_its_highest(it),
        };
        Self {
            tools: tools.map(|tool| (tool, OnceLock::new())).collect(),
            addresses: connections.iter().filter_map(address).collect(),
            connections,
        }
    }
}

pub(crate) struct Toolbox {
    tools: Vec<Arc<dyn Tool>>,
    connected: Arc<Connected>,
}

/// The connection that brings the tool, and its own name for it.
fn brought_by(tool: &str) -> Option<(&str, &str)> {
    [mcp::PREFIX, api::PREFIX].into_iter().find_map(|prefix| tool.strip_prefix(prefix))?.split_once('.')
}

impl Toolbox {
    /// A program's own tools never replace built-in ones.
    pub(crate) fn new(custom: &[Arc<dyn Tool>], connected: Arc<Connected>) -> Self {
        secrets::watch(&connected.connections);
        let tools = BUILT_IN.iter().chain(connected.tools.iter().map(|(tool, _)| tool)).cloned().collect();
        let mut toolbox = Self { tools, connected };
        for tool in custom {
            if toolbox.spec(&tool.spec().name).is_none() {
                toolbox.tools.push(tool.clone());
            }
        }
        toolbox
    }

    /// The digest of all configuration that the call depends on. It holds no secret.
    pub(crate) fn configuration(&self, tool: &str, with: &Args) -> String {
        if tool == act::NAME {
            return act::configuration(self, with);
        }
        let digest = || {
            let mut connection = self.connection(tool, with).cloned();
            // Changes to its other tools do not concern a call to this one.
            if let Some(tools) = connection.as_mut().and_then(|it| it.service.tools_mut()) {
                tools.retain(|other| brought_by(tool).is_some_and(|(_, name)| name == other.name));
            }
            digest::of_value(&json!({ "tool": tool, "connection": connection }))
        };
        let brought = self.connected.tools.iter().find(|(it, _)| it.spec().name == tool);
        brought.map_or_else(digest, |(_, known)| known.get_or_init(digest).clone())
    }

    pub(crate) fn connection(&self, tool: &str, with: &Args) -> Option<&Connection> {
        let named = || self.connection_kind(tool).and(with.get("connection"))?.as_str();
        let name = brought_by(tool).map(|(connection, _)| connection).or_else(named)?;
        self.connected.connections.iter().find(|connection| connection.name == name)
    }

    pub(crate) fn most_cost(&self, tool: &str, with: &Args) -> Money {
        self.tool(tool).map(|found| found.most_cost(with, self.connection(tool, with))).unwrap_or_default()
    }

    /// How long the rate limit would hold the call up. [`Toolbox::run`] waits it out by itself.
    pub(crate) fn delay(&self, tool: &str, with: &Args) -> Duration {
        self.rate_limit(tool, with).map_or(Duration::ZERO, |limit| limit.delay(Instant::now()))
    }

    /// Whether the argument at the JSON pointer is a table to one of the built-in tools.
    pub(crate) fn takes_table(&self, tool: &str, pointer: &str) -> bool {
        let Some(spec) = BUILT_IN.iter().map(|it| it.spec()).find(|spec| spec.name == tool) else {
            return false;
        };
        let mut parts = pointer.split('/').skip(1);
        let field = &spec.arguments["properties"][parts.next().unwrap_or_default()];
        parts.fold(field, |list, _| &list["items"])["x-table"] == true
    }

    pub(crate) fn run(&self, tool: &str, call: &Call, holds_tables: bool) -> Result<Output, ToolError> {
        let call = &Call { deadline: call.deadline + self.wait_for_turn(tool, call)?, ..*call };
        let is_read = || self.action(tool, call.with).is_ok_and(|action| action.is_read());
        self.guarded(tool, |tool| {
            let mut output = tool.run(call)?;
            let most = tool.spec().max_output_bytes;
            if !limits::keeps_table(&mut output, most, holds_tables)? {
                limits::cap(&mut output.value, most, is_read)?;
            }
            Ok(output)
        })
        .map_err(|error| match error.verdict {
            // A read has no effect to be unsure about.
            Verdict::Unknown if is_read() => ToolError { verdict: Verdict::NotDone, ..error },
            _ => error,
        })
    }

    pub(crate) fn preview(&self, tool: &str, call: &Call) -> Result<Option<Preview>, ToolError> {
        self.guarded(tool, |tool| tool.preview(call))
    }

    pub(crate) fn changes(&self, tool: &str, call: &Call) -> Option<Preview> {
        self.guarded(tool, |tool| Ok(tool.changes(call))).ok()?
    }

    pub(crate) fn prepare_undo(&self, tool: &str, call: &Call) -> Result<Option<Value>, ToolError> {
        self.guarded(tool, |tool| tool.prepare_undo(call))
    }

    pub(crate) fn undo(&self, tool: &str, call: &Call, note: &Value, force: bool) -> Result<(), ToolError> {
        self.guarded(tool, |tool| tool.undo(call, note, force))
    }

    fn tool(&self, name: &str) -> Result<&dyn Tool, String> {
        let found = self.tools.iter().find(|tool| tool.spec().name == name);
        found.map(Arc::as_ref).ok_or_else(|| format!("There is no tool called “{name}”."))
    }

    /// The kind of connection that the tool takes, if it takes one.
    pub(super) fn connection_kind(&self, tool: &str) -> Option<&str> {
        self.spec(tool)
            .filter(|_| brought_by(tool).is_none())?
            .arguments
            .pointer("/properties/connection/x-connection")?
            .as_str()
    }

    fn rate_limit(&self, tool: &str, with: &Args) -> Option<RateLimit> {
        let connection = self.connection(tool, with);
        let per_minute = connection
            .and_then(|connection| connection.max_calls_per_minute)
            .or(self.spec(tool)?.max_calls_per_minute)?;
        Some(
            connection
                .map_or(RateLimit { key: tool.into(), per_minute }, |it| RateLimit::through(it, per_minute)),
        )
    }

    /// Returns how long it waited, which does not count against the step's time.
    fn wait_for_turn(&self, tool: &str, call: &Call) -> Result<Duration, ToolError> {
        let (started, limit) = (Instant::now(), self.rate_limit(tool, call.with));
        while limit.as_ref().is_some_and(|limit| !limit.try_call(Instant::now())) {
            if call.host.is_cancelled() {
                return Err(ToolError::not_done("The step was stopped before it began.", "Run it again."));
            }
            std::thread::sleep(POLL);
        }
        Ok(started.elapsed())
    }

    fn guarded<T>(
        &self,
        name: &str,
        act: impl FnOnce(&dyn Tool) -> Result<T, ToolError>,
    ) -> Result<T, ToolError> {
        let tool = self.tool(name).map_err(|why| ToolError::not_done(why, "Choose another tool."))?;
        let broke = |_| {
            Err(ToolError::new(
                Verdict::Unknown,
                format!("The tool “{}” broke down while it worked.", tool.spec().title),
                "Check whether the step happened, and report this to whoever maintains the tool.",
            ))
        };
        catch_unwind(AssertUnwindSafe(|| act(tool))).unwrap_or_else(broke).map_err(|mut error| {
            if let Some(output) = &mut error.output {
                drop(limits::cap(&mut output.value, tool.spec().max_output_bytes, || false));
            }
            error
        })
    }
}

impl Catalog for Toolbox {
    fn specs(&self) -> Vec<&ToolSpec> {
        self.tools.iter().map(|tool| tool.spec()).collect()
    }

    fn spec(&self, tool: &str) -> Option<&ToolSpec> {
        self.tools.iter().map(|tool| tool.spec()).find(|spec| spec.name == tool)
    }

    fn action(&self, tool: &str, with: &Args) -> Result<Action, String> {
        let connection = self.connection(tool, with);
        if let Some(kind) = self.connection_kind(tool).filter(|_| with.contains_key("connection")) {
            let name = with.text("connection");
            match connection {
                None => return Err(format!("There is no connection called “{name}”. Add it in Settings.")),
                Some(connection) if connection.service.kind() != kind => {
                    return Err(format!("The connection “{name}” is not the kind that this tool uses."));
                }
                Some(_) => {}
            }
        }
        if tool == act::NAME {
            return act::action(self, with);
        }
        let action = self.tool(tool)?.action(with, connection)?;
        // Leaving a connection's name out must not lower the class of a call to its address.
        let action = match http::stricter_connection(tool, with, &self.connected.addresses, &action) {
            Some(stricter) => amounts::settle(http::action_as(with, connection, stricter)?, Some(stricter))?,
            None => amounts::settle(action, connection)?,
        };
        Ok(reach::widened(tool, with, action))
    }
}
