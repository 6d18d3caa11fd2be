//! What holds whichever way a goal goes: its rules, its budget, restarts, and who decides.

use super::*;
use crate::tools::helpers::{Tools, assert_says};

#[test]
fn a_killed_goal_goes_on_and_repeats_no_effect() {
    let (desk, slow) = (Desk::new(), Holdup::start());
    let goal = create(&desk, &json!({ "plans": [plan(&[log("a"), slow.server.post("/slow"), log("end")])] }));
    approve_next(&desk, &goal);
    let mut running = desk.spawn(&["goal", "run", &goal]);
    slow.await_call();
    running.kill().unwrap();
    running.wait().unwrap();
    slow.release();

    let run = id(&stops(&desk, &goal, "answer_missing")["stop"], "run");
    desk.ok(&["settle", &run, "2", "--as", "done"]);
    stops(&desk, &goal, "done");
    assert_eq!((desk.logged().join(" "), slow.server.calls().len()), ("a end".into(), 1));
}

#[test]
fn named_actions_take_a_signature_of_their_own_and_a_person_decides_what_no_check_can() {
    let desk = Desk::new();
    desk.write("old.txt", "old");
    let goal = create(
        &desk,
        &json!({
            "done_condition": "The folder looks tidy",
            "checkpoints": ["Cleared out", logged("a"), "final review"],
            "approval_required_for": ["Deleting files"],
            "plans": [plan(&[&log("a"), "tool: file.delete\nwith: { path: old.txt }"])],
        }),
    );
    approve_next(&desk, &goal);
    let run = id(&stops(&desk, &goal, "approval_missing")["stop"], "run");
    assert_eq!((desk.waits(&run).as_str(), desk.read("old.txt").is_some()), ("approval_point", true));
    desk.ok(&["approve", "--run", &run]);
    let stages = stops(&desk, &goal, "final_review")["stages"].take();
    assert_eq!([0, 1, 2].map(|at| stages[at]["reached"] == true), [true, true, false]);

    assert_eq!(column(&desk.ok(&["inbox"]), "goal"), [&goal]);
    desk.run(&desk.approved(&plan(&[log("for no goal")])), 0);
    assert_eq!(column(&desk.ok(&["runs", "--goal", &goal]), "run"), [&run]);

    fs::write(desk.root().join("passphrase"), "not the passphrase").unwrap();
    desk.call(&["goal", "done", &goal]).expect(3);
    write_goal(&desk, &json!({}));
    desk.call(&["goal", "import", "goal.yaml", "--goal", &goal]).expect(3);
    fs::write(desk.root().join("passphrase"), PASSPHRASE).unwrap();
    assert_eq!(desk.ok(&["goal", "done", &goal, "--note", "I looked"])["status"], "completed");
    desk.ok(&["verify"]);
    desk.database().execute("DELETE FROM goal_plans", []).unwrap();
    assert_says(&desk.call(&["verify"]).expect(1)["problems"][0], &goal);
}

#[test]
fn allowed_tools_bind_the_planner_and_the_run() {
    let desk = desk_with_planner(
        "input.results.length ? plan('data.value', { value: [input.tools.map((it) => it.name), input.results] }) \
         : { calls: [{ tool: 'file.read', with: { path: 'secret.txt' } }] }",
    );
    desk.write("secret.txt", "not for this goal");
    let goal = create(&desk, &json!({ "allowed_tools": ["file.list"] }));
    let plan = id(&stops(&desk, &goal, "policy_blocks")["stop"], "plan");
    let text = desk.text(&["plan", "export", &plan]);
    assert!(
        text.contains("file.list") && !text.contains("file.write") && !text.contains("not for this goal"),
        "{text}"
    );
    assert_eq!(desk.waits(&desk.run(&plan, 4)), "goal_rule");
    assert_eq!(desk.ok(&["goal", "cancel", &goal])["pieces"][0]["status"], "cancelled");
    desk.fails(&["goal", "pause", &goal], 3, "goal_ended");
}

#[test]
fn planning_counts_against_the_budget() {
    let model = Server::start(|_, _| {
        let message = json!({ "content": json!({ "look_up_with": "nothing" }).to_string() });
        let usage = json!({ "prompt_tokens": 1_000_000, "completion_tokens": 0 });
        Answer {
            body: json!({ "choices": [{ "message": message }], "usage": usage }).to_string(),
            ..200.into()
        }
    });
    let desk = Desk::new();
    desk.connect("planner", &format!("model --url {} --model scripted --is-read --input-price 1", model.url));
    let goal = create(&desk, &json!({ "budget": { "max_cost": 1 } }));
    assert_eq!(stops(&desk, &goal, "budget_reached")["used"]["cost"], "1");
    stops(&desk, &goal, "budget_reached");
    assert_eq!(model.calls().len(), 1);
}

#[test]
fn a_paused_goal_pauses_its_run_and_goes_on_from_there() {
    let (desk, slow) = (Desk::new(), Holdup::start());
    let goal = create(&desk, &json!({ "plans": [plan(&[slow.server.post("/slow"), log("end")])] }));
    approve_next(&desk, &goal);
    let running = desk.spawn(&["goal", "run", &goal]);
    slow.await_call();
    desk.ok(&["goal", "pause", &goal]);
    slow.release();
    assert_eq!((&finish(running).expect(4)["status"], desk.logged().len()), (&json!("paused"), 0));
    stops(&desk, &goal, "done");
    assert_eq!(slow.server.calls().len(), 1);
}
