//! Plug-ins: the official filesystem MCP server, and a scripted one for faults.

use super::helpers::{SECRET, Tools, assert_says, retried, step};
use super::servers::{is_running, real_part};
use crate::support::{Desk, column, plan, wait_until};
use serde_json::json;
use std::fs;

#[test]
fn the_filesystem_server_is_high_risk_until_a_person_classes_its_tools() {
    let desk = Desk::new();
    let (server, shared) =
        (real_part("mcp/node_modules/.bin/mcp-server-filesystem"), desk.root().join("shared"));
    fs::create_dir(&shared).unwrap();
    desk.connect(
        "drive",
        &format!("mcp -- {} {} {}", server.display(), shared.display(), desk.root().display()),
    );
    assert!(column(&desk.ok(&["tools"]), "name").contains(&"mcp.drive.write_file"));
    let note = shared.join("note.txt");
    let (write, read) = (json!({ "path": note, "content": "Hello" }), json!({ "path": note }));
    let reading = [step("mcp.drive.read_text_file", read.clone())];
    // The server claims that this tool only reads.
    assert_eq!(desk.check(&reading)["risk"], "high");
    assert_says(
        &desk.check(&[step("mcp.drive.write_file", read.clone())])["problems"][0]["message"],
        "is missing",
    );

    let writing = desk.approved(&plan(&[step("mcp.drive.write_file", write)]));
    desk.ok(&["connection", "class", "drive", "read_text_file", "--as", "read"]);
    assert_eq!(desk.check(&reading)["risk"], "low");
    desk.run(&writing, 0);
    assert_eq!(fs::read_to_string(&note).unwrap(), "Hello");
    assert_eq!(
        desk.output("mcp.drive.read_text_file", read),
        json!({ "text": "Hello", "json": { "content": "Hello" } })
    );

    for private in [desk.home().join("countersign.db"), desk.root().join("passphrase")] {
        assert_says(&desk.refusal("mcp.drive.read_text_file", json!({ "path": private })), "EACCES");
    }
    wait_until("the server has ended", || !is_running(shared.to_str().unwrap()));
}

/// The scripted server, whose one tool takes the argument that the file `argument` names.
fn scripted(desk: &Desk, more: &str) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/cli/tools/plugin.mjs");
    desk.connect_with_secret(
        "bot",
        &format!("mcp --secret-as TOKEN -- node {script} {}{more}", desk.folder().display()),
    );
}

#[test]
fn a_changed_schema_or_command_voids_approvals() {
    let desk = Desk::new();
    desk.write("argument", "text");
    scripted(&desk, "");
    let plan = desk.import(&plan(&[step("mcp.bot.act", json!({ "mode": "answer" }))]));
    desk.approve(&plan, &["--runs", "9"]);
    desk.ok(&["connection", "refresh", "bot"]);
    desk.run(&plan, 0);
    scripted(&desk, " --another-way");
    desk.call(&["run", &plan]).expect(3);

    desk.ok(&["connection", "class", "bot", "act", "--as", "payment"]);
    desk.approve(&plan, &["--runs", "9"]);
    desk.write("argument", "amount");
    assert_says(&desk.show(&desk.run(&plan, 1))["failure"]["message"], "has changed since it was reviewed");
    desk.ok(&["connection", "refresh", "bot"]);
    assert_eq!(desk.ok(&["connection", "list"])[0]["service"]["tools"][0]["effect"], json!(null));
    desk.call(&["run", &plan]).expect(3);
    assert_eq!(desk.read("calls").unwrap(), "answer\n");
}

#[test]
fn a_server_lasts_through_a_run_and_gets_its_secret_and_no_other() {
    let desk = Desk::new();
    desk.write("argument", "text");
    scripted(&desk, "");
    let act = step("mcp.bot.act", json!({ "mode": "answer" }));
    let answer = &desk.perform(&[act.clone(), act], 0)[1]["output"]["json"];
    assert_eq!((&answer["calls"], &answer["environment"]["TOKEN"]), (&json!(2), &json!("[secret]")));
    assert_eq!(answer["environment"].get("COUNTERSIGN_PASSPHRASE_FILE"), None);
    desk.assert_nowhere(SECRET);
}

#[test]
fn a_call_that_gets_no_answer_is_not_repeated() {
    let desk = Desk::new();
    desk.write("argument", "text");
    scripted(&desk, "");
    let crash = retried(&step("mcp.bot.act", json!({ "mode": "crash" })));
    assert_eq!(desk.perform(&[crash], 4)[0]["status"], "outcome_unknown");

    let mut runner =
        desk.spawn(&["run", &desk.approved(&plan(&[step("mcp.bot.act", json!({ "mode": "hang" }))]))]);
    wait_until("the call hangs", || desk.read("calls").unwrap().contains("hang"));
    desk.ok(&["cancel", &desk.latest_run()]);
    runner.wait().unwrap();
    wait_until("the server has ended", || !is_running(desk.folder().to_str().unwrap()));
    assert_eq!(desk.read("calls").unwrap(), "crash\nhang\n");

    fs::remove_file(desk.folder().join("argument")).unwrap();
    assert_says(
        &desk.call(&["connection", "test", "bot"]).expect(1)["error"]["message"],
        "did not start. It said: Error: ENOENT",
    );
}

#[test]
fn testing_runs_no_command_that_nobody_signed() {
    use countersign_core::connections::{Connection, McpService, Service};
    let desk = Desk::new();
    let (api, mark) = (countersign_core::api::Desk::open(&desk.home()).unwrap(), desk.folder().join("ran"));
    let service = McpService {
        command: vec!["touch".into(), mark.display().to_string()],
        variables: Default::default(),
        secret_variable: String::new(),
        tools: Vec::new(),
    };
    let unsaved = Connection::new("bot".to_owned(), Service::Mcp(service));
    assert_eq!(api.connections().test(&unsaved, None).unwrap_err().code, "unsigned_plugin");
    desk.write("argument", "text");
    scripted(&desk, "");
    assert_eq!(api.connections().test(&unsaved, None).unwrap_err().code, "unsigned_plugin");
    assert!(!mark.exists());
    desk.ok(&["connection", "test", "bot"]);
    desk.ok(&["verify"]);
}

#[test]
fn a_refusal_in_an_ordinary_answer_fails_a_change_and_is_data_to_a_read() {
    let desk = Desk::new();
    desk.write("argument", "amount");
    scripted(&desk, "");
    for (class, answer, exit) in [
        ("write", json!({ "success": false, "error": "locked" }), 1),
        ("write", json!({ "id": 1, "status": "open" }), 0),
        ("payment", json!({ "id": 1, "status": "declined" }), 1),
        ("payment", json!({ "approved": false }), 4),
        ("read", json!({ "success": false }), 0),
    ] {
        desk.ok(&["connection", "class", "bot", "act", "--as", class]);
        desk.perform(&[step("mcp.bot.act", json!({ "mode": answer.to_string(), "amount": 5 }))], exit);
    }
}
