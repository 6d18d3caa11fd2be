//! What a standing approval allows, and what ends it.

use super::clock::{Clocked, daily, every};
use crate::support::{FAILING, log, plan, wait_until};
use countersign_core::api::StartOptions;
use countersign_core::features::agents::PlanStatus;
use countersign_core::features::schedules::{Outcome, ScheduleState};
use countersign_core::runs::Objection;
use countersign_model::schedule::{IfFailed, IfMissed, InputRule, Recurrence, RelativeDate, Timing};

const START: &str = "2024-01-01T00:00Z";
const INPUTS: &str =
    "---\ninputs:\n  month: { type: text }\n  size: { type: number }\n  to: { type: text }\n---\n";

#[test]
fn inputs_are_signed_as_a_value_a_range_or_a_relative_date() {
    let desk = Clocked::new();
    let steps = plan(&[log("{{ inputs.month }} {{ inputs.size }} {{ inputs.to }}")]);
    let plan = desk.cli.import(&format!("{INPUTS}{steps}"));
    let with = |size: &str, max: &str, to: &str| {
        let inputs = [
            ("month".into(), InputRule::Relative { date: RelativeDate::LastMonth }),
            ("size".into(), InputRule::Range { value: size.into(), min: "1".into(), max: max.into() }),
            ("to".into(), InputRule::Value { value: to.into() }),
        ];
        // The first of the month there is still the month before in UTC.
        Recurrence { inputs: inputs.into(), ..every("0 9 1 * *", "Pacific/Auckland", IfMissed::Skip) }
    };
    let schedule = desk.signed(START, &plan, &with("5", "10", "Sales"));
    let change = |recurrence| desk.at("2024-02-02T00:00Z").change(&schedule, &recurrence);
    desk.tick("2024-01-31T20:00Z");
    change(with("7.5", "10", "Sales")).unwrap();
    desk.tick("2024-02-29T20:00Z");
    assert_eq!(desk.cli.logged(), ["2024-01 5 Sales", "2024-02 7.5 Sales"]);

    assert_eq!(change(with("11", "10", "Sales")).unwrap_err().code, "inputs");
    change(with("11", "20", "Sales")).unwrap();
    assert_eq!(desk.tick("2024-03-31T20:00Z"), 0);
    change(with("5", "10", "Legal")).unwrap();
    assert_eq!(desk.tick("2024-04-30T21:00Z"), 0);
    assert_eq!(desk.fates(&schedule), "started started not_approved×2");
    desk.cli.ok(&["verify"]);
}

#[test]
fn it_starts_only_its_schedules_runs_and_none_early() {
    let desk = Clocked::new();
    let agent = desk.desk.for_agent("Test");
    let plan = desk.logging("ran");
    let schedule = desk.at(START).add(&plan, &daily(IfMissed::Skip)).unwrap();
    assert_eq!(desk.tick("2024-01-01T09:00Z"), 0);
    let approval = desk.sign("2024-01-01T09:01Z", &schedule, |_| {}).approval;
    assert_eq!(agent.verdict(&plan).unwrap().decision, PlanStatus::Lapsed);

    desk.cli.fails(&["run", &plan], 3, "approval_missing");
    assert!(agent.start(&plan, &Default::default()).is_err());
    let mut named = StartOptions::default();
    named.approval = Some(approval);
    assert_eq!(desk.desk.start(&plan, &named).err().unwrap().code, "approval_scheduled");
    assert_eq!(desk.tick("2090-01-01T09:00Z"), 0);
    assert_eq!(desk.cli.read("log.txt"), None);
}

#[test]
fn a_material_change_pauses_it_and_a_cosmetic_one_does_not() {
    let desk = Clocked::new();
    let id = desk.logging("old");
    let schedule = desk.signed(START, &id, &daily(IfMissed::RunOnce));
    desk.cli.revise(&id, &plan(&[log("old")]).replace("Test plan", "Another title"));
    assert_eq!(desk.tick("2024-01-01T09:00Z"), 1);
    desk.cli.revise(&id, &plan(&[log("new")]));
    assert_eq!(desk.view(START, &schedule).state, ScheduleState::NeedsSignature);
    assert_eq!(desk.news(START, &schedule), "The plan has changed since version 1 was signed.");
    assert_eq!(desk.tick("2024-01-02T09:00Z"), 0);

    let approval = desk.sign("2024-01-03T12:00Z", &schedule, |_| {}).approval;
    assert_eq!((desk.tick("2024-01-03T12:00Z"), desk.tick("2024-01-04T09:00Z")), (0, 1));
    desk.cli.ok(&["revoke", &approval]);
    assert_eq!(desk.tick("2024-01-05T09:00Z"), 0);
    assert_eq!(desk.cli.logged(), ["old", "new"]);
    assert_eq!(desk.fates(&schedule), "started not_approved×2 started not_approved");
}

#[test]
fn the_inbox_warns_before_its_runs_or_its_days_run_out() {
    let desk = Clocked::new();
    let schedule =
        desk.at(START).add(&desk.logging("ran"), &every("0 9 1 * *", "UTC", IfMissed::Skip)).unwrap();
    desk.sign(START, &schedule, |allowance| allowance.choices.runs = 2);
    assert_eq!(desk.news(START, &schedule), "");
    desk.tick("2024-01-01T09:00Z");
    let warning = desk.news("2024-01-02T00:00Z", &schedule);
    assert_eq!(warning, "Its approval runs out before the run of Fri 1 Mar 2024, 09:00.");
    assert_eq!((desk.tick("2024-02-01T09:00Z"), desk.tick("2024-03-01T09:00Z")), (1, 0));
    assert_eq!(desk.news("2024-03-02T00:00Z", &schedule), "Its approval has no runs left.");

    let schedule = desk.signed(START, &desk.logging("daily"), &daily(IfMissed::Skip));
    assert_eq!(desk.news("2099-12-24T12:00Z", &schedule), "");
    assert!(desk.news("2099-12-25T12:00Z", &schedule).ends_with("1 Jan 2100, 09:00."));
    assert_eq!(desk.news("2100-01-01T00:00Z", &schedule), "Its approval has ended.");
}

#[test]
fn each_run_keeps_to_the_signed_budget() {
    let desk = Clocked::new();
    let plan = desk.cli.import(&plan(&[log("one"), log("two")]));
    let schedule = desk.at(START).add(&plan.as_str().into(), &daily(IfMissed::Skip)).unwrap();
    desk.sign(START, &schedule, |allowance| allowance.budget.max_steps = Some(1));
    desk.tick("2024-01-01T09:00Z");
    let run = desk.cli.latest_run();
    assert_eq!((desk.cli.waits(&run).as_str(), desk.cli.logged().len()), ("budget_reached", 1));
    desk.cli.sign_and_resume(&run, 0);
    desk.cli.ok(&["verify"]);
}

#[test]
fn a_failure_is_reported_and_a_run_that_continues_it_repeats_none_of_its_effects() {
    let desk = Clocked::new();
    let plan = desk.cli.import(&plan(&[log("paid"), FAILING.into(), log("told")]));
    let schedule =
        desk.signed(START, &plan, &Recurrence { if_failed: IfFailed::Continue, ..daily(IfMissed::Skip) });
    desk.tick("2024-01-01T09:00Z");
    assert!(desk.news(START, &schedule).ends_with("did not complete."));
    desk.at("2024-01-01T10:00Z").set_paused(&schedule, true).unwrap();
    assert!(desk.news(START, &schedule).ends_with("did not complete."));
    desk.cli.ok(&["dismiss", &desk.cli.latest_run()]);
    desk.at("2024-01-01T11:00Z").set_paused(&schedule, false).unwrap();
    assert_eq!(desk.news(START, &schedule), "");
    desk.cli.write("missing.txt", "");
    desk.tick("2024-01-02T09:00Z");
    desk.tick("2024-01-03T09:00Z");
    assert_eq!(desk.cli.logged(), ["paid", "told", "paid", "told"]);
}

#[test]
fn a_changed_script_stops_it() {
    let desk = Clocked::new();
    desk.cli.write("job.sh", "echo signed >> log.txt");
    let plan = desk.cli.import(&plan(&["tool: shell.run\nwith: { argv: [sh, job.sh] }"]));
    let schedule = desk.signed(START, &plan, &daily(IfMissed::Skip));
    desk.cli.write("job.sh", "echo changed >> log.txt");
    assert_eq!(desk.tick("2024-01-01T09:00Z"), 0);
    assert!(desk.news(START, &schedule).contains("job.sh"));
}

#[test]
fn a_schedule_can_ask_each_time() {
    let desk = Clocked::new();
    let plan = desk.logging("ran");
    desk.cli.approve(&plan, &[]);
    let asking = Recurrence { asks_each_time: true, ..daily(IfMissed::Ask) };
    let schedule = desk.at(START).add(&plan, &asking).unwrap();
    // An approval from before the question is no answer to it.
    assert_eq!(desk.tick("2024-01-01T09:00Z") + desk.tick("2024-01-01T09:01Z"), 0);
    assert_eq!(desk.cli.ok(&["inbox"])[0]["asked_by"], "Schedule");
    desk.desk.approvals().answer_request(&plan, 1, Objection::Reject, "").unwrap();

    desk.tick("2024-01-02T09:00Z");
    desk.cli.approve(&plan, &[]);
    wait_until("the approved run starts", || desk.tick("2024-01-02T10:00Z") == 1);
    desk.tick("2024-01-03T09:00Z");
    desk.cli.approve(&plan, &[]);
    desk.cli.run(&plan, 0);
    assert_eq!(desk.tick("2024-01-03T10:00Z"), 0);
    assert_eq!((desk.fates(&schedule).as_str(), desk.cli.logged().len()), ("declined started started", 2));
}

#[test]
fn a_proposal_is_accepted_edited_or_declined_and_runs_nothing_by_itself() {
    let desk = Clocked::new();
    let agent = desk.desk.for_agent("Test");
    let timing = |cron| Timing::new(cron, "UTC").unwrap();
    let proposals =
        ["a", "b", "c"].map(|line| agent.propose_schedule(&desk.logging(line), timing("0 9 * * *")).unwrap());
    let outcomes = || proposals.each_ref().map(|schedule| agent.schedule_outcome(schedule).unwrap());
    assert_eq!(outcomes(), [Outcome::Pending, Outcome::Pending, Outcome::Pending]);
    let plan = desk.view(START, &proposals[0]).plan;
    assert_eq!(agent.propose_schedule(&plan, timing("0 9 * * *")).unwrap(), proposals[0]);
    desk.cli.fails(
        &["schedule", "sign", &proposals[0], "--version", "1", "--until", "2099-01-01"],
        2,
        "nothing_to_sign",
    );

    assert_eq!(desk.cli.ok(&["schedule", "accept", &proposals[0]])["state"], "needs_signature");
    desk.cli.ok(&["schedule", "accept", &proposals[1], "--when", "every Monday at 8:30"]);
    desk.cli.ok(&["schedule", "decline", &proposals[2]]);
    assert_eq!(
        outcomes(),
        [Outcome::Accepted(timing("0 9 * * *")), Outcome::Edited(timing("30 8 * * 1")), Outcome::Declined]
    );
}
