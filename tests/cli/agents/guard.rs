//! `countersign mcp --guard`, in front of the official filesystem server.

use super::client::Client;
use crate::support::{Desk, column, plan};
use crate::tools::helpers::{Tools, step};
use crate::tools::servers::real_part;
use serde_json::{Value, json};
use std::fs;

/// Connects the server as `drive`, and gives the arguments that write a file there.
fn drive(desk: &Desk) -> impl Fn(&str) -> Value + use<> {
    let (server, shared) =
        (real_part("mcp/node_modules/.bin/mcp-server-filesystem"), desk.root().join("shared"));
    fs::create_dir(&shared).unwrap();
    desk.connect("drive", &format!("mcp -- {} {}", server.display(), shared.display()));
    desk.ok(&["connection", "class", "drive", "read_text_file", "--as", "read"]);
    move |name| json!({"path": shared.join(name), "content": name})
}

#[test]
fn an_effect_spends_the_step_that_matches_it_and_nobody_else_makes_it() {
    let desk = Desk::new();
    let write = drive(&desk);
    let files = || fs::read_dir(desk.root().join("shared")).unwrap().count();
    let steps = [
        step("mcp.drive.write_file", write("a")),
        step("mcp.drive.write_file", write("b")),
        step("mcp.drive.write_file", write("c")) + "\napproval: true",
    ];
    let plan = desk.import(&plan(&steps));
    let mut agent = Client::start(&desk, &["--guard", "drive"]);
    assert!(
        column(&agent.request("tools/list", json!({}))["result"]["tools"], "name").contains(&"write_file")
    );
    agent.fails("write_file", write("a"), "planning_mode");

    desk.approve(&plan, &[]);
    agent.fails("write_file", write("other"), "planning_mode");
    agent.fails("write_file", write("b"), "not_this_step");
    assert_eq!(files(), 0);
    agent.ok("write_file", write("a"));
    assert_eq!(agent.ok("read_text_file", json!({"path": write("a")["path"]}))["content"], "a");
    agent.fails("write_file", write("a"), "planning_mode");

    let run = desk.latest_run();
    assert_eq!(desk.ok(&["inbox"]), json!([]));
    desk.call(&["resume", &run]).expect(4);
    assert_eq!((desk.waits(&run).as_str(), files()), ("agent_call", 1));

    agent.ok("write_file", write("b"));
    agent.fails("write_file", write("c"), "run_waits");
    desk.ok(&["approve", "--run", &run]);
    agent.fails("write_file", write("c"), "run_paused");
    desk.call(&["resume", &run]).expect(4);
    assert_eq!(files(), 2);
    agent.ok("write_file", write("c"));
    assert_eq!((desk.show(&run)["status"].as_str(), files()), (Some("completed"), 3));
    desk.ok(&["verify"]);
}

#[test]
fn only_a_plug_in_can_be_guarded() {
    let desk = Desk::new();
    let ended = desk.command(&["mcp", "--guard", "nothing", "--json"]).output().unwrap();
    assert_eq!((ended.status.code(), ended.stdout.len()), (Some(2), 0));
    assert!(String::from_utf8_lossy(&ended.stderr).contains("nothing"));
}
