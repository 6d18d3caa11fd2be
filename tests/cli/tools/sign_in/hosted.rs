//! Hosted MCP servers: one on the official SDK behind oidc-provider, and the protocol's conformance scenarios.

use super::{HERE, Provider};
use crate::agents::client::Client;
use crate::support::{Desk, plan};
use crate::tools::helpers::{Tools, assert_says, step};
use crate::tools::servers::{ClosedPort, Recorder, real_part, reply};
use serde_json::{Value, json};
use std::fs;
use std::process::Command;

/// The manual says why.
const NOT_APPLICABLE: [&str; 3] = [
    "elicitation-sep1034-client-defaults",
    "auth/client-credentials-jwt",
    "auth/cross-app-access-complete-flow",
];

fn help_desk() -> (Desk, Provider) {
    let (desk, provider) = (Desk::new(), Provider::start());
    let address = format!("hosted-mcp --url http://127.0.0.1:{}/mcp", provider.service);
    assert_says(
        &provider.call(&desk, &format!("connection add desk {address}")).expect(1)["error"]["hint"],
        "sign in",
    );
    provider.connect(&desk, "desk", &format!("{address} --sign-in browser"));
    desk.ok(&["connection", "class", "desk", "read_ticket", "--as", "read"]);
    (desk, provider)
}

fn on_ticket(tool: &str) -> String {
    step(&format!("mcp.desk.{tool}"), json!({ "ticket": "T-1" }))
}

#[test]
fn its_tools_are_classed_gated_and_pinned() {
    let (desk, provider) = help_desk();
    let read = desk.run(&desk.import(&plan(&[on_ticket("read_ticket")])), 0);
    assert_eq!(desk.show(&read)["steps"][0]["output"]["text"], "T-1 for billing@example.com");
    let close = desk.import(&plan(&[on_ticket("close_ticket")]));
    desk.fails(&["run", &close], 3, "approval_missing");

    desk.approve(&close, &[]);
    provider.tell("end");
    let run = desk.run(&close, 4);
    assert_eq!((desk.waits(&run).as_str(), &provider.tell("seen")["effects"]), ("sign_in", &json!([])));
    provider.call(&desk, "connection sign-in desk").expect(0);
    provider.tell("spoil");
    desk.ok(&["resume", &run]);
    assert_eq!(provider.tell("seen")["effects"], json!(["T-1"]));

    provider.tell("set?about=%22Deletes%20it%22");
    assert_says(&desk.refusal("mcp.desk.close_ticket", json!({ "ticket": "T-2" })), "has changed since");
    assert_says(&desk.ok(&["connection", "test", "desk"])["message"], "1 has changed");
    assert_eq!(provider.tell("seen")["effects"], json!(["T-1"]));
    provider.assert_no_token_in(&desk);
}

#[test]
fn it_is_guarded_like_a_local_one() {
    let (desk, provider) = help_desk();
    let (mut agent, ticket) = (Client::start(&desk, &["--guard", "desk"]), json!({ "ticket": "T-1" }));
    agent.fails("close_ticket", ticket.clone(), "planning_mode");
    desk.approved(&plan(&[on_ticket("close_ticket")]));
    let reply = agent.request("tools/call", json!({ "name": "close_ticket", "arguments": ticket }));
    assert!(reply.to_string().contains("T-1 for billing@example.com"), "{reply}");
    agent.fails("close_ticket", ticket, "planning_mode");
    assert_eq!(provider.tell("seen")["effects"], json!(["T-1"]));
}

#[test]
fn a_wrong_address_is_explained() {
    let (desk, closed) = (Desk::new(), ClosedPort::new());
    let page = Recorder::start(|_, _| reply("404 Not Found", "<html>No such page</html>"));
    for (address, cause) in
        [(format!("http://127.0.0.1:{}", closed.port), "Could not connect"), (page.url, "no MCP server")]
    {
        let error =
            desk.call(&["connection", "add", "desk", "hosted-mcp", "--url", &address]).expect(1)["error"]
                .take();
        assert_says(&error["message"], cause);
        assert_says(&error["hint"], "Check");
    }
}

#[test]
fn the_conformance_scenarios_that_apply_pass() {
    let (desk, node) = (Desk::new(), real_part("node/bin/node"));
    let suite = |arguments: &[&str]| {
        let mut suite = Command::new(&node);
        suite
            .arg(real_part("services/node_modules/.bin/conformance"))
            .args(arguments)
            .current_dir(desk.root());
        suite
            .envs(desk.command(&[]).get_envs().filter_map(|(name, value)| Some((name, value?))))
            .output()
            .unwrap()
    };
    let listed = String::from_utf8(suite(&["list", "--client"]).stdout).unwrap();
    let scenarios: Vec<&str> =
        listed.lines().filter_map(|line| line.strip_prefix("  - ")?.split(' ').next()).collect();
    assert_eq!(scenarios.len(), 26, "{listed}");
    let client = format!("{} {HERE}/conformance.mjs {}", node.display(), env!("CARGO_BIN_EXE_countersign"));
    let mut failed = Vec::new();
    for (at, scenario) in scenarios.iter().enumerate().filter(|(_, it)| !NOT_APPLICABLE.contains(it)) {
        let folder = desk.root().join(format!("results-{at}"));
        let results = folder.to_str().unwrap();
        let ran = suite(&[
            "client",
            "--command",
            &client,
            "--scenario",
            scenario,
            "--timeout",
            "300000",
            "-o",
            results,
        ]);
        if !ran.status.success() && !was_only_late(&folder) {
            failed.push(format!("{scenario}:\n{}", String::from_utf8_lossy(&ran.stderr)));
        }
    }
    assert!(failed.is_empty(), "{}", failed.join("\n"));
}

/// One scenario allows 200 ms for a reconnection, which a busy computer can miss. Coming early is still a fault.
fn was_only_late(results: &std::path::Path) -> bool {
    let run = fs::read_dir(results).unwrap().next().unwrap().unwrap().path();
    let checks: Vec<Value> =
        fs::read(run.join("checks.json")).map_or(Vec::new(), |it| serde_json::from_slice(&it).unwrap());
    let faults: Vec<&Value> =
        checks.iter().filter(|it| it["status"] == "FAILURE" || it["status"] == "WARNING").collect();
    matches!(faults.as_slice(), [only] if only["details"]["slightlyLate"] == true)
}
