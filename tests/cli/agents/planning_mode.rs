//! Until a plan is approved, every class of effect is refused on every way in.

use super::client::{Client, hook, refusals};
use crate::support::{Desk, Server, column, id, plan};
use crate::tools::helpers::{Tools, step};
use serde_json::json;

const EFFECTS: [&str; 7] = ["write", "send", "delete", "payment", "permission", "deploy", "commitment"];

#[test]
fn every_effect_is_refused_on_every_way_in() {
    let desk = Desk::new();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/cli/tools/plugin.mjs");
    desk.write("argument", "text");
    desk.connect("bot", &format!("mcp -- node {script} {}", desk.folder().display()));
    let (mut agent, mut guarded) = (Client::start(&desk, &[]), Client::start(&desk, &["--guard", "bot"]));
    for effect in EFFECTS {
        desk.ok(&["connection", "class", "bot", "act", "--as", effect]);
        let with = json!({ "mode": effect });
        let markdown = plan(&[step("mcp.bot.act", with.clone())]);
        let plan = id(&agent.ok("submit_plan", json!({ "markdown": markdown })), "plan");

        agent.fails("read_data", json!({"tool": "mcp.bot.act", "with": with}), "planning_mode");
        guarded.fails("act", with, "planning_mode");
        agent.fails("start_run", json!({ "plan": plan }), "approval_missing");
        desk.fails(&["run", &plan], 3, "approval_missing");
        desk.ok(&["rehearse", &plan]);

        let tool = format!("mcp__bot__{effect}");
        for event in [
            json!({"hook_event_name": "PreToolUse", "tool_name": tool}),
            json!({"hook_event_name": "PreToolUse", "tool_name": tool, "turn_id": "codex"}),
            json!({"hook_event_name": "BeforeTool", "tool_name": tool}),
        ] {
            assert!(hook(&desk, event).to_string().contains(r#"ecision":"deny""#));
        }
    }
    assert_eq!(desk.read("calls"), None);
    let (by_gate, by_hook): (Vec<_>, Vec<_>) =
        refusals(&desk).into_iter().partition(|it| it["effect"].is_string());
    assert_eq!(column(&by_gate.into(), "effect"), EFFECTS.map(|effect| [effect; 2]).concat());
    assert_eq!(by_hook.len(), 3 * EFFECTS.len());

    // The same call passes once a person says that it only reads.
    desk.ok(&["connection", "class", "bot", "act", "--as", "read"]);
    guarded.ok("act", json!({ "mode": "look" }));
    assert_eq!(desk.read("calls").unwrap(), "look\n");
}

#[test]
fn built_in_tools_only_read() {
    let (desk, server) = (Desk::new(), Server::start(|_, _| 200.into()));
    desk.write("notes.txt", "kept");
    let mut agent = Client::start(&desk, &[]);
    for (tool, with) in [
        ("file.write", json!({"path": "notes.txt", "content": "lost"})),
        ("file.delete", json!({ "path": "notes.txt" })),
        ("shell.run", json!({ "argv": ["rm", "notes.txt"] })),
        ("http.request", json!({"method": "GET", "url": server.url})),
    ] {
        agent.fails("read_data", json!({"tool": tool, "with": with}), "planning_mode");
    }
    let read = agent.ok("read_data", json!({"tool": "file.read", "with": {"path": "notes.txt"}}));
    assert_eq!((read["output"]["text"].as_str(), server.calls().len()), (Some("kept"), 0));
}
