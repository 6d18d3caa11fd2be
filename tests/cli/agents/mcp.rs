//! `countersign mcp`.

use super::client::{Client, request_changes};
use crate::support::{Desk, column, id, log, plan};
use serde_json::{Value, json};

fn submit(client: &mut Client, markdown: &str) -> String {
    id(&client.ok("submit_plan", json!({ "markdown": markdown })), "plan")
}

fn decision(client: &mut Client, plan: &str) -> Value {
    client.ok("wait_for_decision", json!({"plan": plan, "wait_seconds": 0}))
}

#[test]
fn an_agent_asks_revises_and_works_through_what_was_signed() {
    let desk = Desk::new();
    let mut agent = Client::start(&desk, &[]);
    let question = json!({"id": "size", "text": "How many?", "type": "numeric_range", "min": 1, "max": 5});
    let form = id(&agent.ok("ask_questions", json!({"title": "Size", "questions": [question]})), "form");
    assert_eq!(agent.ok("wait_for_answers", json!({"form": form, "wait_seconds": 1}))["state"], "open");
    desk.ok(&["answer", &form, "size=3"]);
    assert_eq!(agent.ok("wait_for_answers", json!({ "form": form }))["answers"]["size"].as_f64(), Some(3.0));

    let steps =
        |line| plan(&[log(line), "id: mine".into(), "id: theirs\nowner: Finance".into(), log("last")]);
    let first = json!({"markdown": steps("draft"), "forms": [form]});
    let plan = id(&agent.ok("submit_plan", first.clone()), "plan");
    assert_eq!(agent.ok("submit_plan", first)["added"], false);
    assert_eq!(column(&desk.ok(&["questions", "--plan", &plan]), "form"), [form]);

    // The request outlasts the agent's process, and no window is open.
    drop(agent);
    let mut agent = Client::start(&desk, &[]);
    assert_eq!(column(&desk.ok(&["inbox"]), "asked_by"), ["Test (agent)"]);
    assert_eq!(decision(&mut agent, &plan)["decision"], "pending");
    agent.fails("start_run", json!({ "plan": plan }), "approval_missing");

    request_changes(&desk, &plan, 1, "Say final.");
    let verdict = decision(&mut agent, &plan);
    assert_eq!(verdict["decision"], "changes_requested");
    assert!(id(&verdict, "feedback").contains("Say final."));
    agent.ok("submit_plan", json!({"plan": plan, "markdown": steps("final")}));
    desk.revise(&plan, &steps("edited"));
    agent.fails("submit_plan", json!({"plan": plan, "markdown": steps("unaware")}), "stale");
    desk.approve(&plan, &[]);
    let verdict = decision(&mut agent, &plan);
    assert_eq!((&verdict["decision"], &verdict["version"]), (&json!("approved"), &json!(3)));
    assert!(id(&verdict, "edited_plan").contains("edited"));

    let todo = agent.ok("start_run", json!({ "plan": plan }));
    assert_eq!(todo["next"]["id"], "mine");
    assert_eq!(column(&todo["steps"], "done_by"), ["countersign", "agent", "person", "countersign"]);
    let report = |step, evidence| json!({"plan": plan, "step": step, "evidence": evidence});
    agent.fails("report_progress", report("mine", " "), "evidence");
    agent.fails("report_progress", report("theirs", "Early"), "not_waiting");
    assert_eq!(agent.ok("report_progress", report("mine", "See the log"))["next"], Value::Null);
    agent.fails("report_progress", report("theirs", "For them"), "signature_needed");

    let run = id(&todo, "run");
    desk.ok(&["settle", &run, "theirs", "--as", "done"]);
    let steps = &desk.show(&run)["steps"];
    assert_eq!([&steps[1]["settled"]["reported"], &steps[2]["settled"]["reported"]], [true, false]);
    assert_eq!(agent.ok("start_run", json!({ "plan": plan }))["status"], "completed");
    assert_eq!(desk.logged(), ["edited", "last"]);
    desk.ok(&["verify"]);
}

#[test]
fn a_step_that_asks_for_values_is_never_the_agents() {
    let desk = Desk::new();
    let plan = desk.approved(&plan(&["id: rate\nask: { rate: number }"]));
    let mut agent = Client::start(&desk, &[]);
    let todo = agent.ok("start_run", json!({ "plan": plan }));
    assert_eq!((&todo["next"], column(&todo["steps"], "done_by")), (&Value::Null, vec!["person"]));
    agent.fails("report_progress", json!({"plan": plan, "step": "rate", "evidence": "5"}), "missing_field");
}

#[test]
fn bad_calls_are_explained_and_store_nothing() {
    let desk = Desk::new();
    let mut agent = Client::start(&desk, &[]);
    let error = agent.fails("submit_plan", json!({"markdown": plan(&["tool: file.wrte"])}), "invalid_plan");
    assert!(id(&error, "message").contains("file.wrte"));
    agent.fails("submit_plan", json!({"markdown": plan(&[""]), "plan_id": "x"}), "arguments");
    agent.fails("submit_plan", json!({ "markdown": 7 }), "arguments");
    agent.fails("get_todo", json!({ "plan": "nothing" }), "unknown_plan");
    assert_eq!(agent.request("tools/call", json!({ "name": "approve" }))["error"]["code"], -32602);
    agent.send("not JSON");
    let tools = agent.ok("list_tools", json!({ "names": ["file.write"] }));
    assert!(tools["tools"][0]["arguments"]["properties"]["path"].is_object());
    assert_eq!(desk.ok(&["inbox"]), json!([]));
}

#[test]
fn the_format_that_agents_are_taught_is_a_valid_plan() {
    let desk = Desk::new();
    let mut agent = Client::start(&desk, &[]);
    let taught = id(&agent.request("tools/list", json!({}))["result"]["tools"][0], "description");
    let example = &taught[taught.find("# Plan").unwrap()..taught.find("A step with a").unwrap()];
    let plan = submit(&mut agent, example);
    let todo = agent.ok("get_todo", json!({ "plan": plan }));
    assert_eq!(column(&todo["steps"], "done_by"), ["countersign", "countersign", "agent"]);
}

#[test]
fn a_client_without_a_handshake_is_served_too() {
    let desk = Desk::new();
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": {"name": "Test Approver", "version": "1"},
    });
    let call = json!({"name": "submit_plan", "arguments": {"markdown": plan(&[log("a")])}, "_meta": meta});
    let reply = Client::silent(&desk, &[]).request("tools/call", call);
    assert_eq!(reply["result"]["structuredContent"]["version"], 1, "{reply:#}");
    // It calls itself by the person's name, and cannot pass for them.
    assert_eq!(column(&desk.ok(&["inbox"]), "asked_by"), ["Test Approver (agent)"]);
}

#[test]
fn a_withdrawn_approval_stops_the_agent() {
    let desk = Desk::new();
    let mut agent = Client::start(&desk, &[]);
    let plan = submit(&mut agent, &plan(&["id: mine".into(), log("after")]));
    let approval = desk.approve(&plan, &[]);
    agent.ok("start_run", json!({ "plan": plan }));
    desk.ok(&["revoke", &approval]);
    assert_eq!(decision(&mut agent, &plan)["decision"], "lapsed");
    let todo = agent.ok("report_progress", json!({"plan": plan, "step": 1, "evidence": "Done"}));
    assert_eq!(todo["waiting"], json!(["The approval was withdrawn."]));
    assert_eq!(desk.read("log.txt"), None);
}

#[test]
fn an_agent_proposes_and_follows_a_goal_and_cannot_start_it() {
    let desk = Desk::new();
    let mut agent = Client::start(&desk, &[]);
    let proposed = agent.ok("propose_goal", json!({ "yaml": "objective: Improve support\nstatus: active" }));
    assert_eq!((&proposed["status"], &proposed["needs_attention"]), (&json!("paused"), &json!(true)));
    assert!(column(&proposed["coaching"]["gaps"], "part").contains(&"budget"));
    agent.fails("propose_goal", json!({ "yaml": "objectve: Typo" }), "invalid_goal");

    let goal = id(&proposed, "goal");
    desk.call(&["goal", "run", &goal]).expect(4);
    assert_eq!(agent.ok("get_goal", json!({ "goal": goal }))["stop"]["reason"], "tool_unavailable");
    assert_eq!(column(&agent.ok("get_goal", json!({}))["goals"], "goal"), [goal]);
}

#[test]
fn an_agent_sees_its_drafts_outcome_and_the_inbox_then_has_the_headline() {
    let desk = Desk::new();
    let mut agent = Client::start(&desk, &[]);
    let plan = submit(&mut agent, &plan(&[format!("for_each: [a, b]\n{}", log("{{ item }}"))]));
    assert_eq!(desk.ok(&["inbox"])[0]["headline"], Value::Null);
    let outcome = agent.ok("get_outcome", json!({ "plan": plan }));
    assert_eq!((column(&outcome["effects"], "item"), desk.read("log.txt")), (vec!["a", "b"], None));
    assert_eq!(desk.ok(&["inbox"])[0]["headline"], id(&outcome, "headline"));
}
