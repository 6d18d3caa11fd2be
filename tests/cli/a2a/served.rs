//! `countersign serve` on a port of its own, and a bare client for it.

use crate::support::{Desk, id, wait_until};
use crate::tools::servers::Background;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

pub const TOKEN: &str = "a-token-for-the-tests";
pub const URI: &str = "urn:countersign:a2a:plan-mode:v1";

pub const GREETING: &str = r#"---
inputs:
  who: { type: text, description: "Who is greeted?" }
  times: { type: number, default: 1 }
---
# Plan: Greet the visitor

## Steps
1. Note the arrival
   ```yaml step
   id: arrival
   tool: file.append
   with: { path: log.txt, content: "arrived\n" }
   ```
2. Choose the words
   ```yaml step
   id: words
   tool: data.value
   with: { value: "Hello {{ inputs.who }} x{{ inputs.times }}" }
   ```
3. Write the greeting
   ```yaml step
   id: write
   tool: file.append
   with: { path: log.txt, content: "{{ steps.words.output.value }}\n" }
   ```
"#;

/// It is killed, as by `kill -9`, when it is dropped.
pub struct Served {
    pub address: String,
    pub token: String,
    _process: Background,
}

impl Served {
    pub fn start(desk: &Desk) -> Self {
        let mut serve = desk.command(&["serve", "--port", "0", "--json"]);
        let mut process =
            Background(serve.env("COUNTERSIGN_A2A_TOKEN", TOKEN).stdout(Stdio::piped()).spawn().unwrap());
        let line = BufReader::new(process.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self {
            address: id(&serde_json::from_str(&line).unwrap(), "address"),
            token: TOKEN.into(),
            _process: process,
        }
    }

    pub fn host(&self) -> &str {
        self.address.trim_start_matches("http://")
    }

    /// The status, the head in lower case, and the body.
    pub fn http(&self, line: &str, headers: &str, body: &str) -> (u16, String, String) {
        let (mut stream, mut reply) = (TcpStream::connect(self.host()).unwrap(), Vec::new());
        // A refusal may close the connection before all is written.
        drop(stream.write_all(
            format!("{line} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes(),
        ));
        drop(stream.read_to_end(&mut reply));
        let reply = String::from_utf8(reply).unwrap();
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        (head[9..12].parse().unwrap(), head.to_lowercase(), body.into())
    }

    pub fn headers(&self) -> String {
        format!("Host: {}\r\nAuthorization: Bearer {}\r\nA2A-Version: 1.0\r\n", self.host(), self.token)
    }

    pub fn rpc(&self, method: &str, params: Value) -> Value {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string();
        let mut answer = (0, String::new(), String::new());
        wait_until("the rate allows it", || {
            answer = self.http("POST /", &self.headers(), &request);
            answer.0 != 429
        });
        serde_json::from_str(&answer.2).unwrap()
    }

    /// Sends words or data under that message id, and gives the task once it rests.
    #[track_caller]
    pub fn send_as(&self, message: &str, task: &Value, content: impl Into<Value>) -> Value {
        let content = content.into();
        let part = if content.is_string() { json!({"text": content}) } else { json!({"data": content}) };
        let message =
            json!({"messageId": message, "taskId": task["id"], "role": "ROLE_USER", "parts": [part]});
        let answer = self.rpc("SendMessage", json!({ "message": message }));
        assert!(answer["error"].is_null(), "{answer:#}");
        answer["result"]["task"].clone()
    }

    #[track_caller]
    pub fn send(&self, task: &Value, content: impl Into<Value>) -> Value {
        self.send_as(&fastrand::u64(..).to_string(), task, content)
    }

    /// Starts a task, and answers it in words.
    #[track_caller]
    pub fn talk(&self, texts: &[&str]) -> Value {
        texts.iter().fold(Value::Null, |task, text| self.send(&task, *text))
    }

    #[track_caller]
    pub fn until(&self, task: &Value, wanted: &str) -> Value {
        let mut now = Value::Null;
        wait_until(wanted, || {
            now = self.rpc("GetTask", json!({"id": task["id"]}))["result"].clone();
            state(&now) == wanted
        });
        now
    }
}

/// Plan Mode's state if there is one, or else the protocol's.
pub fn state(task: &Value) -> String {
    let status = &task["status"];
    let state = status["message"]["metadata"][URI]["state"].as_str().or(status["state"].as_str());
    state.unwrap_or_else(|| panic!("{task:#}")).replace("TASK_STATE_", "").to_lowercase()
}

pub fn said(task: &Value) -> String {
    id(&task["status"]["message"]["parts"][0], "text")
}

pub fn plan_of(task: &Value) -> String {
    id(&task["metadata"][URI], "plan")
}

/// A file that stands beside the tests.
pub fn script(name: &str) -> String {
    format!("{}/../../../tests/cli/a2a/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Checks a payload against the schema that the docs publish.
#[track_caller]
pub fn assert_documented(payload: &Value) {
    let schema = serde_json::from_str(include_str!("../../../docs/plan-mode.schema.json")).unwrap();
    assert!(jsonschema::is_valid(&schema, payload), "{payload:#}");
}
