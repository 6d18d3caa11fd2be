//! What is tried again, and what never is.

use crate::support::*;
use std::net::TcpListener;

const RETRY: &str = "on_failure: { retries: 2, backoff: 1ms }";

/// When each of the run's events of this kind was recorded, in milliseconds.
fn times(desk: &Desk, kind: &str) -> Vec<i64> {
    let database = desk.database();
    let mut query = database.prepare("SELECT at FROM events WHERE body ->> 'event' = ?1").unwrap();
    query.query_map([kind], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[test]
fn a_refusal_is_retried_with_a_doubling_wait_until_the_retries_run_out() {
    let (desk, server) = (Desk::new(), Server::start(|_, _| 429.into()));
    let step = format!("{}\non_failure: {{ retries: 2, backoff: 150ms }}", server.post("/pay"));
    let run = desk.run(&desk.approved(&plan(&[step, log("after")])), 1);
    assert_eq!((desk.statuses(&run).as_str(), server.calls().len()), ("failed pending", 3));
    let began = times(&desk, "step_started");
    assert!(began[1] - began[0] >= 150 && began[2] - began[1] >= 300, "{began:?}");
}

#[test]
fn retry_after_is_honoured_and_the_wait_survives_a_kill() {
    let busy = || Answer { headers: vec![("Retry-After", "2".into())], ..429.into() };
    let (desk, server) =
        (Desk::new(), Server::start(move |_, before| if before == 0 { busy() } else { 200.into() }));
    let mut running =
        desk.spawn(&["run", &desk.approved(&plan(&[format!("{}\n{RETRY}", server.post("/pay"))]))]);
    wait_until("the first try has failed", || !times(&desk, "step_failed").is_empty());
    running.kill().unwrap();
    running.wait().unwrap();
    desk.ok(&["resume", &desk.latest_run()]);
    let began = times(&desk, "step_started");
    assert!(began.len() == 2 && began[1] - began[0] >= 2000, "{began:?}");
}

#[test]
fn a_refused_connection_provably_did_nothing() {
    let desk = Desk::new();
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let step = format!("tool: http.request\nwith: {{ method: POST, url: \"http://{closed}/\" }}\n{RETRY}");
    let step = &desk.show(&desk.run(&desk.approved(&plan(&[step])), 1))["steps"][0];
    assert!(step["status"] == "failed" && step["attempts"] == 3, "{step:#}");
}

#[test]
fn a_server_error_is_an_unknown_outcome_with_three_answers() {
    for (answer, calls, status) in
        [("done", 1, "completed"), ("retry", 2, "completed"), ("stop", 1, "cancelled")]
    {
        let (desk, server) =
            (Desk::new(), Server::start(|_, before| if before == 0 { 503 } else { 200 }.into()));
        let run = desk.run(
            &desk.approved(&plan(&[format!("id: pay\n{}\n{RETRY}", server.post("/pay")), log("after")])),
            4,
        );
        desk.call(&["resume", &run]).expect(4);
        assert_eq!((desk.waits(&run).as_str(), server.calls().len()), ("outcome_unknown", 1));
        assert_eq!(desk.ok(&["inbox"])[0]["reason"], "outcome_unknown");
        assert_ne!(desk.show(&run)["waiting"][0]["instructions"], "");

        assert_eq!(desk.ok(&["settle", &run, "pay", "--as", answer])["status"], status);
        assert_eq!((server.calls().len(), desk.logged().len()), (calls, usize::from(answer != "stop")));
        assert_eq!(desk.ok(&["inbox"]), serde_json::json!([]));
        desk.ok(&["verify"]);
    }
}

#[test]
fn an_unknown_outcome_is_settled_only_with_the_key() {
    let (desk, server) = (Desk::new(), Server::start(|_, _| 500.into()));
    let run = desk.run(&desk.approved(&plan(&[server.post("/pay")])), 4);
    std::fs::write(desk.root().join("passphrase"), "a guess").unwrap();
    desk.fails(&["settle", &run, "1", "--as", "retry"], 3, "wrong_passphrase");
    assert_eq!(server.calls().len(), 1);
}

#[test]
fn a_time_out_is_an_unknown_outcome() {
    let (desk, holdup) = (Desk::new(), Holdup::start());
    let step = format!("{}\ntimeout: 2s\n{RETRY}", holdup.server.post("/slow"));
    assert_eq!(desk.waits(&desk.run(&desk.approved(&plan(&[step])), 4)), "outcome_unknown");
    assert_eq!(holdup.server.calls().len(), 1);
}

#[test]
fn a_step_signed_as_repeatable_is_repeated() {
    let (desk, server) = (Desk::new(), Server::start(|_, before| if before < 2 { 500 } else { 200 }.into()));
    let step =
        format!("{}\non_failure: {{ retries: 2, backoff: 1ms, repeatable: true }}", server.post("/sync"));
    desk.run(&desk.approved(&plan(&[step])), 0);
    assert_eq!(server.calls().len(), 3);
}

#[test]
fn a_failed_check_or_a_non_zero_exit_repeats_nothing() {
    let exits = "tool: shell.run\nwith: { argv: [sh, -c, \"echo once >> log.txt; exit 3\"] }";
    for step in [format!("{}\ncheck: output.bytes == 0", log("once")), exits.into()] {
        let desk = Desk::new();
        let run = desk.run(&desk.approved(&plan(&[format!("{step}\n{RETRY}"), log("after")])), 1);
        desk.call(&["resume", &run]).expect(1);
        assert_eq!((desk.statuses(&run).as_str(), desk.logged().len()), ("failed pending", 1));
    }
}

#[test]
fn the_plans_policy_skips_a_failure_and_whatever_needs_its_output() {
    let desk = Desk::new();
    let steps = plan(&[
        format!("id: a\n{FAILING}"),
        format!("id: b\n{}", log("{{ steps.a.output.text | default('nothing') }}")),
        log("{{ steps.b.output.bytes }}"),
        log("unrelated"),
    ]);
    let run = desk.run(&desk.approved(&format!("---\non_failure: {{ then: skip }}\n---\n{steps}")), 1);
    assert_eq!(desk.statuses(&run), "skipped skipped skipped completed");
    assert_eq!(desk.logged(), ["unrelated"]);
}

#[test]
fn a_value_that_is_not_there_fails_the_step_before_its_effect() {
    let desk = Desk::new();
    let steps = ["id: a\ntool: data.value\nwith: { value: 1 }", &log("{{ steps.a.output.valeu }}")];
    let ended = desk.call(&["run", &desk.approved(&plan(&steps))]).expect(1);
    assert!(id(&ended["failure"], "message").contains("valeu"), "{ended:#}");
    assert_eq!(desk.read("log.txt"), None);
}

#[test]
fn a_later_refusal_does_not_clear_an_earlier_doubt() {
    let (desk, server) = (Desk::new(), Server::start(|_, before| if before == 0 { 500 } else { 429 }.into()));
    let step =
        format!("{}\non_failure: {{ retries: 1, backoff: 1ms, repeatable: true }}", server.post("/pay"));
    assert_eq!(desk.waits(&desk.run(&desk.approved(&plan(&[step])), 4)), "outcome_unknown");
}
