//! One test for each of the eight reasons to stop.

use super::*;
use crate::tools::helpers::{Tools, assert_says, step};

#[test]
fn the_done_condition_is_met_by_its_check_and_not_by_the_plans_word() {
    let desk = Desk::new();
    let boast = plan(&[log("all done, truly")]).replace("Test plan", "The goal is complete");
    let goal = create(&desk, &json!({ "plans": [boast, plan(&[log("end")]), plan(&[log("too much")])] }));
    approve_next(&desk, &goal);
    approve_next(&desk, &goal);
    assert_eq!(stops(&desk, &goal, "done")["status"], "completed");
    stops(&desk, &goal, "done");
    assert_eq!(desk.logged(), ["all done, truly", "end"]);
}

#[test]
fn the_budget_is_reached_across_runs_and_raising_it_repeats_nothing() {
    let desk = Desk::new();
    let plans = [plan(&[log("a"), log("b")]), plan(&[log("c"), log("end")])];
    let goal = create(&desk, &json!({ "plans": plans, "budget": { "max_steps": 3 } }));
    approve_next(&desk, &goal);
    approve_next(&desk, &goal);
    let view = stops(&desk, &goal, "budget_reached");
    assert_eq!((&view["used"]["steps"], desk.logged().join(" ")), (&json!(3), "a b c".into()));
    let run = id(&view["stop"], "run");
    desk.call(&["approve", "--run", &run]).expect(3);
    desk.call(&["resume", &run]).expect(4);

    edit(&desk, &goal, &json!({ "plans": plans, "budget": { "max_steps": 4 } }));
    stops(&desk, &goal, "done");
    assert_eq!(desk.logged(), ["a", "b", "c", "end"]);
}

#[test]
fn validation_fails_repeatedly() {
    let desk = desk_with_planner(
        "plan('file.append', { path: 'log.txt', content: input.background.includes('Log right') \
         ? 'right end' : `try ${input.background.split('has run').length}\\n` })",
    );
    let goal = create(&desk, &json!({ "validation": [logged("right")] }));
    for _ in 0..3 {
        approve_next(&desk, &goal);
    }
    assert_says(&stops(&desk, &goal, "validation_failed")["stop"]["why"], "“right is logged” does not hold");
    assert_eq!(desk.logged(), ["try 1", "try 2", "try 3"]);

    desk.call(&["goal", "run", &goal, "--note", "Log right"]).expect(4);
    approve_next(&desk, &goal);
    stops(&desk, &goal, "done");
    desk.ok(&["verify"]);
}

#[test]
fn an_approval_is_missing() {
    let desk = Desk::new();
    let goal = create(&desk, &json!({ "plans": [plan(&[log("end")])] }));
    let view = stops(&desk, &goal, "approval_missing");
    assert_eq!((&view["status"], &view["stop"]["waits_for"]), (&json!("blocked"), &json!("an approver")));
    assert_eq!(column(&desk.ok(&["inbox"]), "plan"), [id(&view["stop"], "plan")]);

    let approval = desk.approve(&id(&view["stop"], "plan"), &[]);
    desk.ok(&["revoke", &approval]);
    assert_says(&stops(&desk, &goal, "approval_missing")["stop"]["why"], "withdrawn");
    assert_eq!(desk.logged().len(), 0);
    approve_next(&desk, &goal);
    stops(&desk, &goal, "done");
}

#[test]
fn a_tool_is_unavailable() {
    let desk = Desk::new();
    let service = Server::start(|_, before| if before == 0 { 429.into() } else { 200.into() });
    let post = step("http.request", json!({ "connection": "shop", "method": "POST", "url": "/order" }));
    let goal = create(
        &desk,
        &json!({ "plans": [plan(&[log("a"), post, log("end")])], "source_materials": ["list.csv"] }),
    );
    assert_says(&stops(&desk, &goal, "tool_unavailable")["stop"]["why"], "list.csv");
    desk.write("list.csv", "a");
    assert_says(&stops(&desk, &goal, "tool_unavailable")["stop"]["why"], "shop");

    desk.connect("shop", &format!("http --url {}", service.url));
    approve_next(&desk, &goal);
    assert_says(&stops(&desk, &goal, "tool_unavailable")["stop"]["why"], "429");
    approve_next(&desk, &goal);
    stops(&desk, &goal, "done");
    assert_eq!((desk.logged().join(" "), service.calls().len()), ("a end".into(), 2));
}

#[test]
fn the_user_changes_the_objective_in_mid_run() {
    let (desk, slow) = (Desk::new(), Holdup::start());
    let plans = [plan(&[log("a"), slow.server.post("/slow"), log("end")])];
    let goal = create(&desk, &json!({ "plans": plans }));
    let plan = approve_next(&desk, &goal);
    let running = desk.spawn(&["goal", "run", &goal]);
    slow.await_call();
    desk.fails(&["goal", "run", &goal], 3, "goal_owned");
    edit(&desk, &goal, &json!({ "objective": "Go somewhere else" }));
    slow.release();

    let view = finish(running).expect(4);
    assert_eq!((&view["status"], &view["stop"]["reason"]), (&json!("paused"), &json!("objective_changed")));
    assert_eq!(view["pieces"][0]["status"], "cancelled");
    desk.approve(&plan, &[]);
    desk.run(&plan, 4);
    assert_eq!(desk.logged(), ["a"]);
}

#[test]
fn policy_blocks_it_and_the_gate_refuses_even_an_approved_plan() {
    let (desk, service) = (Desk::new(), Server::start(|_, _| 200.into()));
    let plans = [plan(&[log("a"), service.post("/mail"), log("end")])];
    let goal = create(&desk, &json!({ "plans": plans, "forbidden_actions": ["Contacting customers"] }));
    let view = stops(&desk, &goal, "policy_blocks");
    assert_says(&view["stop"]["why"], "Contacting customers");

    let plan = id(&view["stop"], "plan");
    desk.approve(&plan, &[]);
    let run = desk.run(&plan, 4);
    assert_eq!(desk.waits(&run), "goal_rule");
    desk.call(&["approve", "--run", &run]).expect(3);
    stops(&desk, &goal, "policy_blocks");
    assert_eq!((desk.logged().len(), service.calls().len()), (1, 0));

    edit(&desk, &goal, &json!({ "plans": plans }));
    stops(&desk, &goal, "done");
}

#[test]
fn it_cannot_learn_more_without_a_risky_action() {
    let desk = desk_with_planner(
        "input.results.length ? plan('file.list', {}) \
         : { calls: [{ tool: 'shell.run', with: { argv: ['touch', 'probe'] } }] }",
    );
    let view = stops(&desk, &create(&desk, &json!({})), "risky_action");
    assert_says(&view["stop"]["why"], "touch probe");
    assert_eq!((desk.ok(&["runs"]).as_array().unwrap().len(), desk.read("probe")), (1, None));
}
