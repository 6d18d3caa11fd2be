//! A new run knows the unfinished one before it.

mod changed_files;

use crate::support::*;

/// A server that refuses `/bad`, and leaves `/lost` in doubt.
fn bank() -> Server {
    Server::start(|path, _| match path {
        "/bad" => 400.into(),
        "/lost" => 500.into(),
        _ => 200.into(),
    })
}

fn payments(server: &Server, paths: &[&str]) -> String {
    plan(&paths.iter().map(|path| server.post(path)).collect::<Vec<_>>())
}

#[test]
fn the_edited_step_runs_with_its_new_arguments_and_no_finished_step_is_repeated() {
    let (desk, server) = (Desk::new(), bank());
    let plan = desk.approved(&payments(&server, &["/1", "/2", "/bad", "/4"]));
    let failed = desk.run(&plan, 1);
    desk.revise(&plan, &payments(&server, &["/1", "/2", "/3", "/4"]));
    let earlier = &desk.ok(&["approve", &plan, "--version", "2"])["earlier"];
    assert_eq!((earlier["run"].as_str(), column(&earlier["done"], "sentence").len()), (Some(&*failed), 2));

    let linked = desk.show(&desk.run(&plan, 0));
    assert_eq!(server.calls(), ["/1", "/2", "/bad", "/3", "/4"]);
    assert_eq!(linked["steps"][0]["kept_from"], failed);

    // The job is complete, so the next run is a new one.
    desk.approve(&plan, &[]);
    desk.run(&plan, 0);
    assert_eq!(server.calls().len(), 9);
    desk.ok(&["verify"]);
}

#[test]
fn a_second_run_under_the_same_approval_skips_too() {
    let (desk, server) = (Desk::new(), bank());
    let plan = desk.import(&payments(&server, &["/1", "/bad"]));
    desk.approve(&plan, &["--runs", "2"]);
    desk.run(&plan, 1);
    desk.run(&plan, 1);
    assert_eq!(server.calls(), ["/1", "/bad", "/bad"]);
}

#[test]
fn the_approver_can_have_it_all_done_again() {
    let (desk, server) = (Desk::new(), bank());
    let plan = desk.approved(&payments(&server, &["/1", "/bad"]));
    desk.run(&plan, 1);
    desk.approve(&plan, &["--start-over"]);
    desk.run(&plan, 1);
    assert_eq!(server.calls(), ["/1", "/bad", "/1", "/bad"]);
}

#[test]
fn work_is_remembered_through_a_run_that_never_reached_it_and_under_other_step_ids() {
    let (desk, server) = (Desk::new(), bank());
    let plan_id = desk.approved(&payments(&server, &["/1", "/2", "/bad"]));
    desk.run(&plan_id, 1);
    desk.revise(&plan_id, &plan(&[FAILING.into(), server.post("/1"), server.post("/2")]));
    desk.approve(&plan_id, &[]);
    desk.run(&plan_id, 1);
    let renamed = |id: &str, path| format!("id: {id}\n{}", server.post(path));
    desk.revise(&plan_id, &plan(&[renamed("x", "/2"), renamed("y", "/1"), renamed("z", "/3")]));
    desk.approve(&plan_id, &[]);
    desk.run(&plan_id, 0);
    assert_eq!(server.calls(), ["/1", "/2", "/bad", "/3"]);
}

#[test]
fn an_unknown_outcome_is_asked_about_again_and_not_repeated() {
    let (desk, server) = (Desk::new(), bank());
    let plan = desk.approved(&payments(&server, &["/lost", "/2"]));
    desk.ok(&["cancel", &desk.run(&plan, 4)]);
    desk.approve(&plan, &[]);
    let linked = desk.run(&plan, 4);
    assert_eq!(column(&desk.ok(&["inbox"]), "run"), [&linked]);
    desk.ok(&["settle", &linked, "1", "--as", "done"]);
    assert_eq!(server.calls(), ["/lost", "/2"]);
}

#[test]
fn data_is_kept_or_read_again_and_a_finished_step_with_new_values_asks_first() {
    let desk = Desk::new();
    desk.write("amount.txt", "10");
    let steps = [
        "id: a\ntool: file.read\nwith: { path: amount.txt }",
        &log("paid {{ steps.a.output.text }}"),
        FAILING,
    ];
    let plan = desk.approved(&plan(&steps));
    desk.run(&plan, 1);
    desk.write("amount.txt", "12");
    desk.approve(&plan, &[]);
    desk.run(&plan, 1);
    assert_eq!(desk.logged(), ["paid 10"]);

    desk.approve(&plan, &["--read-again"]);
    let run = desk.run(&plan, 4);
    assert_eq!((desk.waits(&run).as_str(), desk.logged().len()), ("repeat", 1));
    desk.sign_and_resume(&run, 1);
    assert_eq!(desk.logged(), ["paid 10", "paid 12"]);
}

#[test]
fn a_run_with_other_inputs_is_another_job() {
    let desk = Desk::new();
    let plan = desk.approved(&format!(
        "---\ninputs:\n  n: {{ type: number, default: 1 }}\n---\n{}",
        plan(&[&log("x"), FAILING])
    ));
    desk.run(&plan, 1);
    desk.approve(&plan, &["--input", "n=2"]);
    desk.call(&["run", &plan, "--input", "n=2"]).expect(1);
    assert_eq!(desk.logged(), ["x", "x"]);
}
