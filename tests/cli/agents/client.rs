//! The two ways in, spoken by hand. The official MCP client is in the window's tests.

use crate::support::Desk;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Output, Stdio};

pub struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
}

impl Client {
    /// Starts `countersign mcp` with these further arguments, and says nothing yet.
    pub fn silent(desk: &Desk, more: &[&str]) -> Self {
        let mut command = desk.command(&[&["mcp"], more].concat());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { replies: BufReader::new(server.stdout.take().unwrap()), server }
    }

    pub fn start(desk: &Desk, more: &[&str]) -> Self {
        let mut client = Self::silent(desk, more);
        let me = json!({"name": "Test", "version": "1"});
        client.request(
            "initialize",
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": me}),
        );
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    pub fn send(&mut self, message: impl std::fmt::Display) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// The whole reply.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = fastrand::u32(..);
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        let mut replies = (&mut self.replies).lines().map(|line| line.unwrap().parse::<Value>().unwrap());
        replies.find(|reply| reply["id"] == id).expect("the server has ended")
    }

    fn result(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))["result"].take()
    }

    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result = self.result(tool, arguments);
        assert_eq!(result["isError"], false, "{result:#}");
        result["structuredContent"].take()
    }

    /// Expects an error of this code, and gives it.
    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value, code: &str) -> Value {
        let mut result = self.result(tool, arguments);
        let error = result["structuredContent"]["error"].take();
        assert_eq!(
            (&result["isError"], &error["code"]),
            (&json!(true), &json!(code)),
            "{result:#} {error:#}"
        );
        error
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        assert!(self.server.wait().unwrap().success() || std::thread::panicking());
    }
}

/// Calls the hook, which does not wait for a decision.
pub fn raw_hook(desk: &Desk, input: impl std::fmt::Display) -> Output {
    let mut command = desk.command(&["hook", "--wait", "0s", "--plans", "plans"]);
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut hook = piped.spawn().unwrap();
    write!(hook.stdin.take().unwrap(), "{input}").unwrap();
    hook.wait_with_output().unwrap()
}

#[track_caller]
pub fn hook(desk: &Desk, mut event: Value) -> Value {
    event.as_object_mut().unwrap().entry("session_id").or_insert("one".into());
    event["cwd"] = json!(desk.folder());
    crate::support::Ended::of(raw_hook(desk, event)).expect(0)
}

/// The refusals in the record.
pub fn refusals(desk: &Desk) -> Vec<Value> {
    let database = desk.database();
    let mut query =
        database.prepare("SELECT body FROM events WHERE stream = 'refusal:' ORDER BY seq").unwrap();
    query
        .query_map([], |row| row.get::<_, String>(0))
        .unwrap()
        .map(|it| it.unwrap().parse().unwrap())
        .collect()
}

/// What a person does in the window. The command line has no command for it.
pub fn request_changes(desk: &Desk, plan: &str, version: u32, note: &str) {
    use countersign_core::api;
    let person = api::Desk::open(&desk.home()).unwrap();
    person
        .approvals()
        .answer_request(&plan.into(), version, countersign_core::runs::Objection::RequestChanges, note)
        .unwrap();
}
