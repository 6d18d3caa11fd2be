//! A time neither skips nor repeats an earlier run's work without a person's word.

use super::clock::{Clocked, every};
use crate::support::{FAILING, Holdup, Server, id, log, plan};
use countersign_core::features::schedules::{AttentionKind, ScheduleState};
use countersign_model::id::ScheduleId;
use countersign_model::schedule::{IfFailed, IfMissed, InputRule, Recurrence, RelativeDate};
use serde_json::json;

const START: &str = "2024-01-01T00:00Z";
const TIMES: [&str; 3] = ["2024-01-01T09:00Z", "2024-02-01T09:00Z", "2024-03-01T09:00Z"];

fn monthly() -> Recurrence {
    every("every month on day 1 at 09:00", "UTC", IfMissed::Ask)
}

struct Payroll {
    desk: Clocked,
    bank: Server,
    schedule: ScheduleId,
}

impl Payroll {
    /// After January's run, in which the bank refused C.
    fn new(if_failed: IfFailed) -> Self {
        let desk = Clocked::new();
        let bank = Server::start(|path, before| if path == "/C" && before == 0 { 402 } else { 200 }.into());
        desk.cli.write("staff.csv", "name,team\nA,Sales\nB,Sales\nC,Legal\n");
        let pay = "\nfor_each: steps.staff.output.rows\nitem_key: item.name\non_failure: skip";
        let read = "id: staff\ntool: table.read\nwith: { path: staff.csv }";
        let plan = desk.cli.import(&plan(&[read.into(), bank.post("/{{ item.name }}") + pay]));
        let schedule = desk.signed(START, &plan, &Recurrence { if_failed, ..monthly() });
        let payroll = Self { desk, bank, schedule };
        assert!(payroll.month(0));
        payroll
    }

    /// Says whether a run started, and signs its batch.
    fn month(&self, month: usize) -> bool {
        let has_started = self.desk.tick(TIMES[month]) == 1;
        if has_started {
            self.sign_batch();
        }
        has_started
    }

    fn sign_batch(&self) {
        let run = self.desk.cli.latest_run();
        self.desk.cli.ok(&["approve", "--run", &run]);
        self.desk.cli.call(&["resume", &run]);
    }

    fn answer(&self, now: &str, continues: bool) {
        let run = self.desk.view(now, &self.schedule).question.unwrap().run;
        let started =
            self.desk.at(now).answer_job(&self.desk.signer, &self.schedule, &run, continues).unwrap();
        if let Some(run) = started {
            run.drive(drop).unwrap();
            self.sign_batch();
        }
    }

    fn paid(&self) -> String {
        self.bank.calls().concat().replace('/', "")
    }
}

#[test]
fn after_a_failed_item_the_next_month_waits_for_an_answer_and_then_pays_everyone() {
    let payroll = Payroll::new(IfFailed::Ask);
    let Payroll { desk, schedule, .. } = &payroll;
    assert_eq!(
        desk.news(TIMES[0], schedule),
        "The run of Mon 1 Jan 2024, 09:00 did not complete. Is the run of Thu 1 Feb 2024, 09:00 the same job, or a new one?"
    );
    assert_eq!(desk.view(TIMES[0], schedule).question.unwrap().done_count, 2);
    assert!(!payroll.month(1));
    assert_eq!((desk.tick("2024-02-03T12:00Z"), desk.fates(schedule).as_str()), (0, "started undecided"));

    payroll.answer("2024-02-03T12:00Z", false);
    assert_eq!(desk.cli.show(&desk.cli.latest_run())["follows"], json!(null));
    assert!(payroll.month(2));
    assert_eq!((payroll.paid().as_str(), desk.news(TIMES[2], schedule).as_str()), ("ABCABCABC", ""));
    desk.cli.ok(&["verify"]);
}

#[test]
fn the_same_job_does_only_the_rest_and_an_answer_can_be_changed() {
    let payroll = Payroll::new(IfFailed::Ask);
    payroll.answer(TIMES[0], false);
    payroll.answer(TIMES[0], true);
    assert!(payroll.month(1) && payroll.month(2));
    assert_eq!(payroll.paid(), "ABCCABC");
}

#[test]
fn the_answer_can_be_signed_in_advance_and_not_changed_without_a_signature() {
    for (if_failed, paid) in [(IfFailed::NewJob, "ABCABC"), (IfFailed::Continue, "ABCC")] {
        let payroll = Payroll::new(if_failed);
        let Payroll { desk, schedule, .. } = &payroll;
        assert!(desk.view(TIMES[0], schedule).question.is_none() && payroll.month(1));
        assert_eq!(payroll.paid(), paid);
        desk.at(TIMES[1]).change(schedule, &monthly()).unwrap();
        assert_eq!(desk.view(TIMES[1], schedule).state, ScheduleState::NeedsSignature);
    }
}

#[test]
fn a_retry_that_finishes_the_job_leaves_nothing_to_ask() {
    let payroll = Payroll::new(IfFailed::Ask);
    let Payroll { desk, schedule, .. } = &payroll;
    desk.cli.call(&["retry", &desk.cli.latest_run()]);
    payroll.sign_batch();
    assert!(desk.view(TIMES[0], schedule).question.is_none() && payroll.month(1));
    assert_eq!(payroll.paid(), "ABCCABC");
}

#[test]
fn nothing_is_asked_after_a_run_without_effects_or_with_other_inputs() {
    let desk = Clocked::new();
    let idle = desk.cli.import(&plan(&[FAILING.into(), log("paid")]));
    desk.signed(START, &idle, &monthly());
    let steps = plan(&[log("{{ inputs.month }}"), FAILING.into()]);
    let dated = desk.cli.import(&format!("---\ninputs:\n  month: {{ type: text }}\n---\n{steps}"));
    let inputs = [("month".into(), InputRule::Relative { date: RelativeDate::ThisMonth })].into();
    desk.signed(START, &dated, &Recurrence { inputs, ..monthly() });
    assert_eq!((desk.tick(TIMES[0]), desk.tick(TIMES[1])), (2, 2));
    assert_eq!(desk.cli.logged(), ["2024-01", "2024-02"]);
}

#[test]
fn a_run_by_hand_between_two_times_is_asked_about() {
    let desk = Clocked::new();
    let plan = desk.logging("paid");
    let by_hand = || {
        desk.cli.approve(&plan, &[]);
        desk.cli.run(&plan, 0);
    };
    // A trial before there was a schedule is no part of it.
    by_hand();
    let schedule = desk.signed(START, &plan, &Recurrence { if_failed: IfFailed::NewJob, ..monthly() });
    assert_eq!(desk.tick(TIMES[0]), 1);
    desk.cli.fails(&["schedule", "answer", &schedule, "--as", "new-job"], 2, "not_asked");
    by_hand();
    assert!(desk.cli.text(&["schedule", "show", &schedule]).contains("--as continue|new-job"));
    desk.cli.ok(&["schedule", "answer", &schedule, "--as", "continue"]);
    assert_eq!((desk.tick(TIMES[1]), desk.tick(TIMES[2])), (0, 1));
    assert_eq!(
        (desk.fates(&schedule).as_str(), desk.cli.logged().len()),
        ("started done_by_hand started", 4)
    );
}

#[test]
fn a_time_waits_for_an_unknown_outcome_and_then_for_the_answer() {
    let (desk, holdup) = (Clocked::new(), Holdup::start());
    let plan = desk.cli.import(&plan(&[holdup.server.post("/slow") + "\ntimeout: 1s", log("told")]));
    let schedule = desk.signed(START, &plan, &monthly());
    desk.tick(TIMES[0]);
    let first = desk.cli.latest_run();
    holdup.release();
    assert_eq!(desk.tick(TIMES[1]), 0);
    let attention = desk.view(TIMES[1], &schedule).attention.unwrap();
    assert_eq!((attention.kind, attention.run.as_deref()), (AttentionKind::HeldUp, Some(&*first)));

    desk.cli.call(&["settle", &first, "1", "--as", "stop"]);
    assert_eq!((desk.tick("2024-02-02T00:00Z"), desk.fates(&schedule).as_str()), (0, "started undecided"));
    assert_eq!(desk.view(TIMES[1], &schedule).attention.unwrap().kind, AttentionKind::WhichJob);
    desk.at("2024-02-02T00:00Z").answer(&schedule, false).unwrap();
    assert_eq!((desk.fates(&schedule).as_str(), holdup.server.calls().len()), ("started declined", 1));
}

#[test]
fn a_time_that_waited_for_the_run_before_it_is_offered_and_not_dropped() {
    let desk = Clocked::new();
    let plan = desk.cli.import(&plan(&[log("paid"), String::new()]));
    let schedule = desk.signed(START, &plan, &Recurrence { if_missed: IfMissed::Skip, ..monthly() });
    assert_eq!((desk.tick(TIMES[0]), desk.tick(TIMES[1])), (1, 0));
    desk.cli.ok(&["settle", &desk.cli.latest_run(), "2", "--as", "done"]);
    assert_eq!(desk.tick("2024-02-02T00:00Z"), 0);
    desk.at("2024-02-02T00:00Z").answer(&schedule, true).unwrap().unwrap().drive(drop).unwrap();
    assert_eq!(desk.cli.logged(), ["paid", "paid"]);
}

#[test]
fn a_schedule_that_asks_each_time_asks_this_first() {
    let desk = Clocked::new();
    let plan = desk.cli.import(&plan(&[log("paid"), FAILING.into()]));
    let schedule =
        desk.at(START).add(&plan.as_str().into(), &Recurrence { asks_each_time: true, ..monthly() }).unwrap();
    desk.tick(TIMES[0]);
    desk.cli.approve(&plan, &[]);
    let first = desk.cli.run(&plan, 1);
    desk.cli.write("missing.txt", "");
    desk.tick(TIMES[1]);
    assert_eq!(desk.fates(&schedule), "started undecided");
    desk.at(TIMES[1]).answer_job(&desk.signer, &schedule, &first.as_str().into(), false).unwrap();
    desk.cli.approve(&plan, &[]);
    desk.cli.run(&plan, 0);
    assert_eq!(desk.cli.logged(), ["paid", "paid"]);
}

#[test]
fn the_command_line_signs_the_answer_in_advance() {
    let desk = Clocked::new();
    let add = ["schedule", "add", &desk.logging("paid"), "--when", "0 9 1 * *", "--if-failed", "new-job"];
    let schedule = id(&desk.cli.ok(&add), "schedule");
    let signed = desk.cli.ok(&["schedule", "sign", &schedule, "--version", "1", "--until", "2099-01-01"]);
    assert!(signed["approval"]["standing"].to_string().contains("is a new job"), "{signed}");
}

#[test]
fn a_run_that_went_on_past_a_failed_step_is_asked_about_too() {
    let desk = Clocked::new();
    let bank = Server::start(|_, before| if before == 0 { 402 } else { 200 }.into());
    let plan = desk.cli.import(&plan(&[log("paid"), bank.post("/tax") + "\non_failure: skip"]));
    let schedule = desk.signed(START, &plan, &monthly());
    assert_eq!((desk.tick(TIMES[0]), desk.tick(TIMES[1])), (1, 0));
    let run =
        desk.at(TIMES[1]).answer_job(&desk.signer, &schedule, &desk.cli.latest_run().into(), true).unwrap();
    run.unwrap().drive(drop).unwrap();
    assert_eq!((desk.cli.logged().len(), bank.calls().len()), (1, 2));
}
