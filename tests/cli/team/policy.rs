//! Rules in the gate.

use super::*;
use crate::a2a::served::{Served, state};
use crate::agents::client::Client;
use serde_json::json;
use std::fs;

#[test]
fn nobody_approves_their_own_version_whichever_way_it_came_in() {
    let asker = person("Asker");
    let other = joined(&asker, "Other", &[]);
    let signed_before = asker.approved(&plan(&[log("before")]));
    asker.ok(&["policy", "add", NOT_OWN]);
    asker.fails(&["run", &signed_before], 3, "policy");

    // Calling oneself an agent changes nothing, and an agent cannot start it either.
    let mut agent = Client::start(&asker, &[]);
    agent.fails("start_run", json!({ "plan": signed_before }), "policy");
    let steps = [log("one"), format!("approval: true\n{}", log("two"))];
    let by_agent = id(&agent.ok("submit_plan", json!({ "markdown": plan(&steps) })), "plan");
    for plan in [&signed_before, &by_agent] {
        asker.fails(&["approve", plan, "--version", "1"], 3, "own_version");
    }

    // Nor does the same person's second computer.
    let laptop = joined(&asker, "Somebody Else", &["--person", "Asker"]);
    let request = send(&asker, &by_agent, &[]);
    laptop.fails(
        &["decide", &id(&laptop.ok(&["open", &request]), "request"), "--as", "approve"],
        3,
        "own_version",
    );

    asker.ok(&["open", &decide(&other, &request, &["approve"])]);
    let run = asker.run(&by_agent, 4);
    asker.fails(&["approve", "--run", &run], 3, "own_version");
    asker.ok(&["open", &decide(&other, &written(&asker, &["send", "--run", &run]).1, &["approve"])]);
    asker.ok(&["resume", &run]);
    assert_eq!(asker.logged(), ["one", "two"]);

    // The rule holds on every member's computer, and only an administrator lifts it.
    other.fails(&["approve", &other.import(&plan(&[log("theirs")])), "--version", "1"], 3, "own_version");
    other.fails(&["policy", "remove", NOT_OWN], 3, "not_administrator");
    asker.ok(&["verify"]);
}

#[test]
fn a_batch_is_judged_by_its_total_and_one_person_counts_once() {
    let asker = person("Asker");
    asker.ok(&["team", "set", "Asker", "--group", "finance"]);
    asker.ok(&["policy", "add", TWO_FROM_FINANCE]);
    let (laptop, other) =
        (joined(&asker, "Asker", &["--person", "Asker"]), joined(&asker, "Other", &["--group", "Finance"]));
    let bank = bank(&asker);
    asker.write("due.csv", "amount\n400\n401\n402\n");
    let each = format!("for_each: steps.due.output.rows\n{}", pay("{{ item.amount }}"));
    let run =
        asker.run(&asker.approved(&plan(&["id: due\ntool: table.read\nwith: { path: due.csv }", &each])), 4);

    let request = written(&asker, &["send", "--run", &run]).1;
    assert_eq!(asker.ok(&["approve", "--run", &run])["state"], "incomplete");
    asker.fails(&["approve", "--run", &run], 3, "already_signed");
    asker.fails(&["open", &decide(&laptop, &request, &["approve"])], 3, "already_signed");
    asker.call(&["resume", &run]).expect(4);
    // Approving a workflow also tests its connections.
    let paid = || bank.calls().iter().filter(|path| *path == "/pay").count();
    assert_eq!(paid(), 0);
    asker.ok(&["open", &decide(&other, &request, &["approve"])]);
    asker.ok(&["resume", &run]);
    assert_eq!(paid(), 3);
}

#[test]
fn rules_forbid_shorten_and_deny_what_they_cannot_judge() {
    let desk = Desk::new();
    let bank = bank(&desk);
    desk.fails(&["policy", "add", "Be careful"], 2, "rule");
    desk.ok(&["policy", "add", "never pay over 100"]);
    desk.ok(&["policy", "add", "Critical approvals last at most an hour"]);
    for steps in [vec![pay("60"), pay("50")], vec![pay("a lot")]] {
        desk.fails(&["approve", &desk.import(&plan(&steps)), "--version", "1"], 3, "policy_denies");
    }
    let small = desk.import(&plan(&[pay("60")]));
    let approval = desk.ok(&["approve", &small, "--version", "1", "--expires", "7d"]);
    let hours = "SELECT round((julianday(?2) - julianday(?1)) * 24, 3)";
    let times = [id(&approval, "signed_at"), id(&approval, "expires_at")];
    assert_eq!(desk.database().query_row(hours, times, |row| row.get::<_, f64>(0)).unwrap(), 1.0);

    // A rule that is added while a run is under way stops its next effect.
    let holdup = Holdup::start();
    let child = desk.spawn(&["run", &desk.approved(&plan(&[holdup.server.post("/slow"), pay("5")]))]);
    holdup.await_call();
    desk.ok(&["policy", "add", "Never pay"]);
    holdup.release();
    let run = id(&finish(child).expect(4), "run");
    desk.fails(&["approve", "--run", &run], 3, "policy_denies");
    desk.fails(&["run", &small], 3, "policy");
    assert!(bank.calls().is_empty());
    desk.ok(&["policy", "remove", "Never pay"]);
    desk.ok(&["resume", &run]);
    assert_eq!(bank.calls().len(), 1);
}

#[test]
fn the_ban_on_own_versions_holds_for_goals_schedules_and_tasks() {
    let asker = person("Asker");
    let other = joined(&asker, "Other", &[]);
    asker.ok(&["policy", "add", NOT_OWN]);
    let only_the_other_signs = |plan: &str| {
        asker.fails(&["approve", plan, "--version", "1"], 3, "own_version");
        let before = asker.logged();
        asker.ok(&["worker", "--once"]);
        assert_eq!(asker.logged(), before);
        asker.ok(&["open", &decide(&other, &send(&asker, plan, &[]), &["approve"])]);
    };

    let done = json!({"text": "It is logged", "tool": "file.read", "with": {"path": "log.txt"}, "check": "output.text"});
    let goal = json!({"objective": "Log it", "done_condition": done, "plans": [plan(&[log("goal")])]});
    fs::write(asker.root().join("goal.yaml"), goal.to_string()).unwrap();
    let goal = id(&asker.ok(&["goal", "import", "goal.yaml"]), "goal");
    only_the_other_signs(&id(&asker.call(&["goal", "run", &goal]).expect(4)["stop"], "plan"));
    wait_until("the worker has carried the goal on", || {
        asker.ok(&["worker", "--once"]);
        asker.ok(&["goal", "show", &goal])["status"] == "completed"
    });
    assert_eq!(asker.logged(), ["goal"]);

    let scheduled = asker.import(&plan(&[log("scheduled")]));
    let schedule =
        id(&asker.ok(&["schedule", "add", &scheduled, "--when", "every day at 09:00"]), "schedule");
    let sign = ["schedule", "sign", &schedule, "--version", "1", "--until", "2099-12-31", "--runs", "5"];
    asker.fails(&sign, 3, "own_version");
    assert_eq!(asker.ok(&["schedule", "show", &schedule])["state"], "needs_signature");

    let served = Served::start(&asker);
    let task = served.talk(&[&plan(&[log("task")]).replace("Test plan", "From afar"), "all", "yes"]);
    assert_eq!(state(&task), "auth_required");
    only_the_other_signs(&id(&asker.ok(&["task", "list"])[0], "waits_as_plan"));
    wait_until("the task's plan has run", || asker.logged() == ["goal", "task"]);
}

#[test]
fn a_restore_keeps_the_people_and_rules_of_today() {
    let [asker, first, _] = team(&[]);
    let backup = id(&asker.ok(&["backup", "now"]), "folder");
    asker.ok(&["policy", "add", NOT_OWN]);
    let plan = plan(&[log("later")]);
    let before = asker.ok(&["team", "show"]);
    asker.ok(&["backup", "restore", &backup]);
    assert_eq!(asker.ok(&["team", "show"]), before);
    let plan = asker.import(&plan);
    asker.fails(&["approve", &plan, "--version", "1"], 3, "own_version");
    asker.ok(&["open", &decide(&first, &send(&asker, &plan, &[]), &["approve"])]);
    asker.ok(&["verify"]);
}
