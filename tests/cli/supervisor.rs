//! The supervisor, hosted as the window hosts it and by real workers.

use crate::support::*;
use countersign_core::api::{self, host};
use countersign_core::supervisor::{Host, News, Supervisor};
use countersign_model::run::Stop;
use serde_json::json;
use std::fs;
use std::sync::{Arc, Mutex};

/// A window's supervisor, and what it has told as text. Dropping it winds it down.
pub struct Window {
    pub supervisor: Supervisor,
    told: Arc<Mutex<Vec<String>>>,
}

impl Window {
    /// It makes no pass until it is told to.
    pub fn of(desk: &Desk) -> Self {
        let told = Arc::<Mutex<Vec<String>>>::default();
        let heard = told.clone();
        let supervisor =
            host::supervisor(&api::Desk::open(&desk.home()).unwrap(), Host::Window, move |news| {
                heard.lock().unwrap().extend(match news {
                    News::Notice { title, line } => Some(format!("{title}: {line}")),
                    News::Problem { heading, error } => Some(format!("{heading}: {}", error.message)),
                    News::Waiting(count) => Some(format!("{count} waiting")),
                    _ => None,
                });
            });
        Self { supervisor, told }
    }

    /// Returns after its first pass.
    pub fn open(desk: &Desk) -> Self {
        let window = Self::of(desk);
        window.supervisor.start(Vec::new()).unwrap();
        window.hears(" waiting");
        window
    }

    pub fn hears(&self, part: &str) {
        wait_until(part, || self.told.lock().unwrap().iter().any(|it| it.contains(part)));
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        let _ = self.supervisor.wind_down(Stop::Halt);
    }
}

/// A goal with this one plan, which has been approved. Only a person can say that the goal is done.
fn approved_goal(desk: &Desk, steps: &[String]) -> String {
    let goal =
        json!({ "objective": "Reach the end", "done_condition": "The team agrees", "plans": [plan(steps)] });
    fs::write(desk.root().join("goal.yaml"), goal.to_string()).unwrap();
    let goal = id(&desk.ok(&["goal", "import", "goal.yaml"]), "goal");
    desk.approve(&id(&desk.call(&["goal", "run", &goal]).expect(4)["stop"], "plan"), &[]);
    goal
}

#[test]
fn closing_knows_a_goals_run_and_the_next_window_goes_on_and_says_when_the_goal_is_blocked() {
    let (desk, holdup) = (Desk::new(), Holdup::start());
    let goal = approved_goal(&desk, &[holdup.server.post("/slow"), log("after")]);
    let window = Window::open(&desk);
    holdup.await_call();
    let run = desk.latest_run();
    assert_eq!(json!(window.supervisor.runs_under_way().unwrap()), json!([run]));
    std::thread::scope(|scope| {
        scope.spawn(|| window.supervisor.wind_down(Stop::Pause).unwrap());
        wait_until("the run is asked to pause", || !desk.show(&run)["stopping"].is_null());
        holdup.release();
    });
    assert_eq!(desk.statuses(&run), "completed pending");
    assert_eq!(desk.ok(&["goal", "show", &goal])["status"], "active");

    let next = Window::open(&desk);
    next.hears("Reach the end: This goal needs you to go on.");
    assert_eq!((desk.logged(), holdup.server.calls().len()), (vec!["after".to_owned()], 1));
    assert_eq!(column(&desk.ok(&["inbox"]), "goal"), [&goal]);
}

#[test]
fn the_inbox_lists_the_latest_failures_and_an_earlier_one_that_moves_up_is_no_news() {
    let desk = Desk::new();
    let fail = |number| {
        let steps = [log(&format!("try {number}")), "tool: file.read\nwith: { path: missing.txt }".into()];
        desk.run(&desk.approved(&plan(&steps)), 1)
    };
    let runs: Vec<String> = (0..21).map(fail).collect();
    let listed = || column(&desk.ok(&["inbox"]), "id").iter().map(|id| id.to_string()).collect::<Vec<_>>();
    assert_eq!(listed(), [&runs[1..], &["failures".into()]].concat());

    let window = Window::open(&desk);
    window.hears("20 waiting");
    let notices = || window.told.lock().unwrap().iter().filter(|it| it.contains("with failures")).count();
    desk.ok(&["dismiss", &runs[20]]);
    assert_eq!(listed(), runs[..20]);
    desk.ok(&["dismiss", &runs[19]]);
    window.hears("19 waiting");
    assert_eq!(notices(), 0);
    fail(21);
    window.hears("Its run ended with failures.");
    assert_eq!(notices(), 1);
}

#[test]
fn a_schedule_that_cannot_be_kept_is_told_and_is_in_the_inbox_until_it_can() {
    let desk = Desk::new();
    let plan = desk.approved(&plan(&[log("ran")]));
    let schedule = id(&desk.ok(&["schedule", "add", &plan, "--when", "every day at 09:00"]), "schedule");
    let alter = |to: &str| {
        let change = format!("UPDATE events SET salt = {to} WHERE stream = 'schedule:{schedule}'");
        desk.database().execute(&change, []).unwrap();
    };
    alter("'x' || salt");
    let window = Window::of(&desk);
    window.supervisor.pass_once().unwrap();
    window.hears("A schedule could not be kept: Event ");
    assert_eq!(column(&desk.ok(&["inbox"]), "title"), ["A schedule could not be kept"]);

    alter("substr(salt, 2)");
    desk.ok(&["worker", "--once"]);
    assert_eq!(column(&desk.ok(&["inbox"]), "kind"), ["schedule"]);
}

#[test]
fn a_run_that_keeps_ending_its_worker_is_left_for_a_person() {
    let (desk, holdup) = (Desk::new(), Holdup::start());
    let slow = holdup.server.post("/slow") + "\non_failure: { repeatable: true }";
    let plan = desk.approved(&plan(&[slow, log("after")]));
    let worker = ["worker", "--once"];
    for (before, command) in [["run", &plan], worker, worker, worker].iter().enumerate() {
        let mut process = desk.spawn(command);
        wait_until("the call is made", || holdup.server.calls().len() > before);
        process.kill().and_then(|()| process.wait()).unwrap();
    }
    holdup.release();
    assert_eq!(desk.ok(&worker)["runs"], 0);
    let inbox = desk.ok(&["inbox"]);
    assert!(id(&inbox[0], "message").contains("keeps breaking off"), "{inbox}");
    desk.ok(&["resume", &id(&inbox[0], "run")]);
    assert_eq!(desk.logged(), ["after"]);
}

#[test]
fn stopping_everything_holds_a_run_that_has_just_been_signed_for() {
    let desk = Desk::new();
    let plan = desk.approved(&plan(&[log("later") + "\napproval: true"]));
    desk.call(&["run", &plan]).expect(4);
    let run = desk.latest_run();
    desk.ok(&["approve", "--run", &run]);
    assert!(desk.ok(&["stop-all"]).to_string().contains(&run));
    assert_eq!(desk.ok(&["worker", "--once"])["runs"], 0);
    desk.ok(&["resume", &run]);
    assert_eq!(desk.logged(), ["later"]);
}
