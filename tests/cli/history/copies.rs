//! Erasing follows a run's data into the other features, and names what it cannot reach.

use super::{NOWHERE, files_holding};
use crate::a2a::served::Served;
use crate::support::*;
use serde_json::{Value, json};
use std::fs;

const READ: &str = "tool: file.read\nwith: { path: customer.txt }";

#[track_caller]
fn erase_all_of(desk: &Desk, run: &str, marker: &str) {
    assert_eq!(desk.ok(&["erase", run])["left"], Value::Null);
    assert_eq!(files_holding(&desk.home(), marker), NOWHERE);
    desk.ok(&["verify"]);
}

fn events_holding(desk: &Desk, prefix: &str, marker: &str) -> u32 {
    let query = "SELECT count(*) FROM events WHERE stream LIKE ?1 || '%' AND instr(body, ?2)";
    desk.database().query_row(query, [prefix, marker], |row| row.get(0)).unwrap()
}

fn use_planner(desk: &Desk, program: &str) {
    let set = desk.command(&["--json", "plan", "command", "--", "node", "-e", program]).output().unwrap();
    Ended::of(set).expect(0);
}

#[test]
fn rehearsals_and_the_refusals_that_quote_the_run_go_with_it() {
    let desk = Desk::new();
    let steps = plan(&["tool: data.value\nwith: { value: \"{{ inputs.who }}\" }"]);
    let lookup = desk.import(&format!("---\ninputs:\n  who: {{ type: text }}\n---\n{steps}"));
    desk.ok(&["rehearse", &lookup, "--input", "who=quagga"]);
    let mut agent = crate::agents::client::Client::start(&desk, &[]);
    for path in ["quagga.txt", "okapi.txt"] {
        agent.fails("read_data", json!({ "tool": "file.delete", "with": { "path": path } }), "planning_mode");
    }
    let run = id(&desk.ok(&["run", &lookup, "--input", "who=quagga"]), "run");
    assert!(desk.ok(&["history", "exceptions"]).to_string().contains("quagga"));

    erase_all_of(&desk, &run, "quagga");
    assert!(desk.ok(&["history", "exceptions"]).to_string().contains("okapi"));
}

#[test]
fn an_agents_reads_are_recorded_without_the_data_and_go_with_the_run_that_they_quote() {
    let desk = Desk::new();
    let mut agent = crate::agents::client::Client::start(&desk, &[]);
    for path in ["quagga.txt", "okapi.txt"] {
        desk.write(path, "tapir");
        agent.ok("read_data", json!({ "tool": "file.read", "with": { "path": path } }));
    }
    let reads = || desk.ok(&["history", "exceptions", "--kind", "read"]).to_string();
    agent.fails("read_data", json!({ "tool": "file.read", "with": { "path": "../out" } }), "tool_not_done");
    assert!(reads().contains("../out (it failed"), "{}", reads());
    assert!(
        reads().contains("Test (agent) was allowed to: Read") && reads().contains("quagga.txt"),
        "{}",
        reads()
    );
    assert!(!desk.ok(&["history", "exceptions"]).to_string().contains("quagga"));
    assert_eq!(files_holding(&desk.home(), "tapir"), NOWHERE);

    let run =
        desk.run(&desk.import(&plan(&["tool: data.value\nwith: { value: \"{{ 'qua' ~ 'gga' }}\" }"])), 0);
    erase_all_of(&desk, &run, "quagga");
    assert!(reads().contains("okapi.txt"));
}

#[test]
fn a_goal_and_its_plannings_keep_no_excerpt() {
    let desk = Desk::new();
    desk.write("customer.txt", "quagga.txt");
    use_planner(&desk, "console.log('{}')");
    let follow = "tool: file.read\nwith: { path: \"{{ steps.who.output.text }}\" }";
    let done =
        json!({ "text": "Never", "tool": "file.read", "with": { "path": "customer.txt" }, "check": "false" });
    // A piece that fails is quoted by the goal, and the result of one that ends well goes to the planner.
    let failing = plan(&[format!("id: who\n{READ}"), follow.into()]);
    for (piece, quoted_in) in [(failing, "goal:"), (plan(&[READ]), "planning:")] {
        let goal = json!({ "objective": "Look", "done_condition": done, "plans": [piece] });
        fs::write(desk.root().join("goal.yaml"), goal.to_string()).unwrap();
        let goal = id(&desk.ok(&["goal", "import", "goal.yaml"]), "goal");
        desk.call(&["goal", "run", &goal]);
        assert!(events_holding(&desk, quoted_in, "quagga") > 0, "{quoted_in}");

        erase_all_of(&desk, &desk.latest_run(), "quagga");
        desk.ok(&["goal", "show", &goal]);
    }
}

#[test]
fn a_served_task_keeps_no_result() {
    let desk = Desk::new();
    let server = Server::start(|_, _| Answer { body: "quagga".into(), ..200.into() });
    let mut served = Served::start(&desk);
    served.token = id(&desk.ok(&["client", "add", "billing"]), "token");
    desk.ok(&["client", "grant", "billing", "--folder", "."]);
    let task = served.talk(&[&plan(&[server.post("/look")]), "yes"]);
    desk.approve(&id(&desk.ok(&["task", "list"])[0], "waits_as_plan"), &[]);
    assert!(served.until(&task, "completed").to_string().contains("quagga"));

    erase_all_of(&desk, &desk.latest_run(), "quagga");
    assert!(!served.until(&task, "completed").to_string().contains("quagga"));
}

#[test]
fn what_cannot_be_reached_is_named() {
    let desk = Desk::new();
    let steps = plan(&[log("{{ inputs.who }}")]);
    let greet = desk.import(&format!("---\ninputs:\n  who: {{ type: text }}\n---\n{steps}"));
    desk.approve(&greet, &["--input", "who=Ana"]);
    let run = id(&desk.ok(&["run", &greet, "--input", "who=Ana"]), "run");
    for disk in ["away", "here"] {
        desk.ok(&["care", "set", "--backup-folder", disk]);
        desk.ok(&["backup", "now"]);
    }
    fs::rename(desk.root().join("away"), desk.root().join("unplugged")).unwrap();

    let said = desk.text(&["erase", &run]);
    for part in ["Not reached", "/here)", "cannot be reached", "/away)", "stay with the signature: who."] {
        assert!(said.contains(part), "{part}: {said}");
    }
}
