//! The gate is asked again before every effect.

use crate::support::*;

/// Does `act` while the first of two effects is under way, and gives the run, which then waits.
fn interfere(desk: &Desk, holdup: &Holdup, plan: &str, act: impl FnOnce()) -> String {
    let running = desk.spawn(&["run", plan]);
    holdup.await_call();
    act();
    holdup.release();
    let run = id(&finish(running).expect(4), "run");
    assert_eq!(desk.statuses(&run), "completed waiting");
    desk.call(&["resume", &run]).expect(4);
    assert!(desk.logged().is_empty());
    run
}

#[test]
fn a_withdrawal_stops_the_run_before_its_next_effect() {
    let (desk, holdup) = (Desk::new(), Holdup::start());
    let plan = desk.import(&plan(&[holdup.server.post("/slow"), log("after")]));
    let approval = desk.approve(&plan, &[]);
    let run = interfere(&desk, &holdup, &plan, || drop(desk.ok(&["revoke", &approval])));
    assert_eq!(desk.waits(&run), "approval_withdrawn");
}

#[test]
fn an_expiry_makes_the_run_wait_and_one_signature_renews_the_rest() {
    let (desk, holdup) = (Desk::new(), Holdup::start());
    let plan = desk.import(&plan(&[holdup.server.post("/slow"), log("two"), log("three")]));
    // On a busy machine a short approval can expire before the run begins, so each try gets longer.
    let begun = ["2s", "8s", "30s"].into_iter().find_map(|lasts| {
        desk.approve(&plan, &["--expires", lasts]);
        let mut running = desk.spawn(&["run", &plan]);
        wait_until("it begins or ends", || holdup.is_reached() || running.try_wait().unwrap().is_some());
        holdup.is_reached().then_some(running)
    });
    let expiry = "SELECT max(expires_at) < unixepoch('subsec') * 1000 FROM approvals";
    wait_until("it has expired", || desk.database().query_row(expiry, [], |row| row.get(0)).unwrap());
    holdup.release();
    let run = id(&finish(begun.unwrap()).expect(4), "run");
    assert_eq!((desk.waits(&run).as_str(), desk.logged().len()), ("approval_expired", 0));

    desk.sign_and_resume(&run, 0);
    assert_eq!(desk.logged(), ["two", "three"]);
    assert_eq!(holdup.server.calls(), ["/slow"]);
    desk.call(&["run", &plan]).expect(3);
}

#[test]
fn a_material_version_stops_the_run_and_its_approval_starts_a_linked_one() {
    let (desk, holdup) = (Desk::new(), Holdup::start());
    let version = |line| plan(&[holdup.server.post("/slow"), log(line)]);
    let plan = desk.approved(&version("old"));
    let run = interfere(&desk, &holdup, &plan, || {
        desk.revise(&plan, &version("new"));
        desk.approve(&plan, &[]);
        desk.fails(&["run", &plan], 3, "run_owned");
    });
    assert_eq!(desk.waits(&run), "approval_voided");
    desk.fails(&["approve", "--run", &run], 3, "approval_voided");

    let linked = desk.run(&plan, 0);
    assert_eq!((desk.logged(), holdup.server.calls()), (vec!["new".to_string()], vec!["/slow".to_string()]));
    assert_eq!(desk.show(&linked)["follows"], run);
    assert_eq!(desk.call(&["resume", &run]).expect(1)["status"], "cancelled");
}

#[test]
fn a_script_that_changes_in_mid_run_is_asked_about() {
    let (desk, holdup) = (Desk::new(), Holdup::start());
    desk.write("job.sh", "echo signed >> log.txt");
    let plan = desk
        .approved(&plan(&[&holdup.server.post("/slow"), "tool: shell.run\nwith: { argv: [sh, job.sh] }"]));
    let run = interfere(&desk, &holdup, &plan, || desk.write("job.sh", "echo changed >> log.txt"));
    assert_eq!(desk.waits(&run), "setup_changed");
    desk.sign_and_resume(&run, 0);
    assert_eq!(desk.logged(), ["changed"]);
}

#[test]
fn each_approval_point_takes_a_signature_of_its_own() {
    let desk = Desk::new();
    let point = |line| format!("approval: true\n{}", log(line));
    let plan = desk.import(&plan(&[log("one"), point("two"), point("three")]));
    desk.approve(&plan, &["--runs", "2"]);
    let run = desk.run(&plan, 4);
    assert_eq!((desk.waits(&run).as_str(), desk.logged().len()), ("approval_point", 1));
    desk.ok(&["approve", "--run", &run]);
    desk.fails(&["approve", "--run", &run], 2, "nothing_to_approve");
    desk.call(&["resume", &run]).expect(4);
    assert_eq!(desk.logged(), ["one", "two"]);
    desk.sign_and_resume(&run, 0);

    desk.run(&plan, 4);
    assert_eq!(desk.logged(), ["one", "two", "three", "one"]);
}

#[test]
fn signing_a_point_does_not_outlive_the_withdrawal_of_either_approval() {
    for withdraw_the_point in [false, true] {
        let desk = Desk::new();
        let plan = desk.import(&plan(&[format!("approval: true\n{}", log("one"))]));
        let first = desk.approve(&plan, &[]);
        let run = desk.run(&plan, 4);
        let point = id(&desk.ok(&["approve", "--run", &run]), "approval");
        desk.ok(&["revoke", if withdraw_the_point { &point } else { &first }]);
        desk.call(&["resume", &run]).expect(4);
        assert!(desk.logged().is_empty());
    }
}

#[test]
fn a_point_still_guards_what_follows_when_its_own_step_is_skipped() {
    let desk = Desk::new();
    let steps = [
        format!("id: a\non_failure: {{ then: skip }}\n{FAILING}"),
        format!("approval: true\n{}", log("{{ steps.a.output.text }}")),
        log("guarded"),
    ];
    let run = desk.run(&desk.approved(&plan(&steps)), 4);
    assert_eq!((desk.waits(&run).as_str(), desk.logged().len()), ("approval_point", 0));
    desk.sign_and_resume(&run, 1);
    assert_eq!(desk.logged(), ["guarded"]);
}

#[test]
fn budgets_are_enforced_before_each_step_and_a_signature_adds_one_more_allowance() {
    let desk = Desk::new();
    let steps = plan(&[log("1"), log("2"), log("3"), log("4"), log("5")]);
    let run = desk.run(&desk.approved(&format!("---\nbudget: {{ max_steps: 2 }}\n---\n{steps}")), 4);
    assert_eq!((desk.waits(&run).as_str(), desk.logged().len()), ("budget_reached", 2));
    assert_eq!(desk.show(&run)["used"]["steps"], 2);
    desk.sign_and_resume(&run, 4);
    assert_eq!(desk.logged().len(), 4);
}

#[test]
fn the_time_budget_stops_a_run_and_leaves_out_waiting_for_people() {
    let desk = Desk::new();
    let steps = plan(&["tool: shell.run\nwith: { argv: [sleep, \"0.3\"] }", &log("late")]);
    let run = desk.run(&desk.approved(&format!("---\nbudget: {{ max_wall_time: 200ms }}\n---\n{steps}")), 4);
    assert_eq!((desk.waits(&run).as_str(), desk.logged().len()), ("budget_reached", 0));
    let used = desk.show(&run)["used"]["time"].clone();
    desk.ok(&["approve", "--run", &run]);
    assert_eq!(desk.show(&run)["used"]["time"], used);
}

#[test]
fn a_failed_assumption_asks_and_a_failed_validation_fails_the_run() {
    let desk = Desk::new();
    let claim = |text, check| format!("- {text}\n  ```yaml check\n  check: {check}\n  ```\n");
    let markdown = format!(
        "{}\n## Assumptions\n{}\n## Validation\n{}",
        plan(&["id: n\ntool: data.value\nwith: { value: 3 }", &log("after")]),
        claim("There are over five", "steps.n.output.value > 5"),
        claim("There are none", "steps.n.output.value == 0"),
    );
    let run = desk.run(&desk.approved(&markdown), 4);
    assert_eq!((desk.waits(&run).as_str(), desk.logged().len()), ("assumption_failed", 0));
    desk.sign_and_resume(&run, 1);
    let shown = desk.show(&run);
    assert_eq!(desk.logged(), ["after"]);
    assert!(id(&shown["failure"], "message").ends_with("There are none"), "{shown:#}");
    assert_eq!(shown["audit"]["checked"][0], "An assumption did not hold: There are over five");
}

#[test]
fn a_risk_higher_than_the_signed_one_asks() {
    let (desk, holdup, bank) = (Desk::new(), Holdup::start(), Server::start(|_, _| 200.into()));
    let plan = desk.approved(&plan(&[holdup.server.post("/slow"), bank.post("/pay")]));
    let run = interfere(&desk, &holdup, &plan, || {
        desk.ok(&["connection", "add", "bank", "http", "--url", &bank.url, "--effect", "payment"]);
    });
    assert_eq!((desk.waits(&run).as_str(), bank.calls().len()), ("higher_risk", 0));
    desk.sign_and_resume(&run, 0);
}
