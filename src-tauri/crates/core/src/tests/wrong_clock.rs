//! Approvals, schedules and retention under a clock that is wrong, and under one that was only not looked at.

use super::{CLOCK_SHIFT_MS, desk_with_movable_clock};
use crate::api::Desk;
use crate::authority::people::Signer;
use crate::features::maintenance::MaintenanceSettings;
use crate::features::schedules::{Allowance, ScheduleState};
use crate::runs::{Choices, StartOptions};
use countersign_model::id::{PlanId, RunId, ScheduleId};
use countersign_model::plan::Span;
use countersign_model::run::RunStatus;
use countersign_model::schedule::{IfMissed, Recurrence, Timing};
use jiff::Timestamp;
use tempfile::TempDir;

struct Office {
    root: TempDir,
    desk: Desk,
    signer: Signer,
}

/// Moves this thread's clock to the hour of a day, counted from 1 January 2030.
fn set_clock(day: i64, hour: i64) {
    let start: Timestamp = "2030-01-01T00:00:30Z".parse().unwrap();
    CLOCK_SHIFT_MS
        .set(start.as_millisecond() + (day * 24 + hour) * 3_600_000 - Timestamp::now().as_millisecond());
}

impl Office {
    fn new() -> Self {
        set_clock(0, 0);
        let root = TempDir::new().unwrap();
        let desk = desk_with_movable_clock(&root.path().join("home"));
        let signer = desk.init("Test Approver", "correct horse battery", &root.path().join("work")).unwrap();
        Self { root, desk, signer }
    }

    /// A plan that adds a line to a file.
    fn plan(&self) -> PlanId {
        let step = "1. Pay\n   ```yaml step\n   tool: file.append\n   with: { path: paid, content: \"x\\n\" }\n   ```\n";
        let markdown = format!("# Payroll\n\n## Steps\n{step}");
        self.desk.import_plan(None, "plan.md", markdown.as_bytes()).unwrap().plan
    }

    fn approve_for_two_hours(&self, plan: &str) {
        let choices = Choices { expires_in: Span::from_secs(7200), ..Choices::default() };
        self.desk.approve(&self.signer, plan, 1, &choices, None).unwrap();
    }

    fn run(&self, plan: &str) -> Result<RunId, String> {
        let run = self.desk.start(plan, &StartOptions::default()).map_err(|error| error.code)?;
        let id = run.id().to_owned();
        run.drive(drop).unwrap();
        Ok(id)
    }

    fn daily_until(&self, until: &str) -> ScheduleId {
        let timing = Timing::read("every day at 09:00", "UTC").unwrap();
        let recurrence = Recurrence { timing, if_missed: IfMissed::RunOnce, ..Recurrence::default() };
        let schedule = self.desk.schedules().add(&self.plan(), &recurrence).unwrap();
        self.sign(&schedule, until);
        schedule
    }

    fn sign(&self, schedule: &ScheduleId, until: &str) {
        let choices = Choices { runs: 100, ..Choices::default() };
        let allowance = Allowance { until: until.into(), choices, ..Allowance::default() };
        self.desk.schedules().sign(&self.signer, schedule, &allowance, None).unwrap();
    }

    /// Does what a worker does, and gives the number of runs that it started and that it erased.
    fn work(&self, day: i64, hour: i64) -> (usize, u32) {
        set_clock(day, hour);
        let runs = self.desk.schedules().tick().unwrap();
        let statuses: Vec<_> = runs.into_iter().map(|run| run.drive(drop).unwrap()).collect();
        assert!(statuses.iter().all(|status| *status == RunStatus::Completed));
        let done = self.desk.maintenance().do_chores();
        assert!(done.problems.is_empty(), "{:?}", done.problems);
        (statuses.len(), done.erased)
    }

    fn keep_for_30_days(&self) {
        let settings = MaintenanceSettings {
            erase_after_days: Some(30),
            backups_kept: 0,
            ..MaintenanceSettings::default()
        };
        self.desk.maintenance().set_settings(&self.signer, settings).unwrap();
    }

    fn state(&self, schedule: &ScheduleId) -> ScheduleState {
        self.desk.schedules().get(schedule).unwrap().state
    }

    fn has_paid(&self) -> bool {
        self.root.path().join("work/paid").exists()
    }
}

#[test]
fn an_approval_that_was_found_expired_stays_so() {
    let office = Office::new();
    let plan = office.plan();
    office.approve_for_two_hours(&plan);
    for hour in [3, 1] {
        set_clock(0, hour);
        assert_eq!(office.run(&plan).unwrap_err(), "approval_expired");
    }
    office.approve_for_two_hours(&plan);
    // Nothing asks for this one, but a worker sees its time go by.
    office.work(0, 4);
    office.work(0, 9);
    set_clock(0, 2);
    assert_eq!(office.run(&plan).unwrap_err(), "approval_expired");
    assert!(!office.has_paid());
    office.approve_for_two_hours(&plan);
    office.run(&plan).unwrap();
    assert!(office.has_paid() && office.desk.verify().unwrap().ok);
}

#[test]
fn a_run_that_stopped_for_an_expired_approval_does_not_go_on_when_the_clock_is_set_back() {
    let office = Office::new();
    let plan = office.plan();
    office.approve_for_two_hours(&plan);
    let run = office.desk.start(&plan, &StartOptions::default()).unwrap();
    let id = run.id().to_owned();
    set_clock(0, 3);
    assert_eq!(run.drive(drop).unwrap(), RunStatus::Waiting);
    set_clock(0, 1);
    assert_eq!(office.desk.resume(&id).unwrap().drive(drop).unwrap(), RunStatus::Waiting);
    assert!(!office.has_paid());
}

#[test]
fn an_approval_that_was_signed_a_year_ahead_does_not_last_a_year() {
    let office = Office::new();
    let plan = office.plan();
    set_clock(365, 0);
    office.approve_for_two_hours(&plan);
    set_clock(5, 0);
    assert_eq!(office.run(&plan).unwrap_err(), "approval_expired");
}

#[test]
fn a_clock_that_is_a_year_ahead_harms_neither_a_schedule_nor_recent_runs() {
    for until in ["2030-03-31", "2035-12-31"] {
        let office = Office::new();
        office.keep_for_30_days();
        let schedule = office.daily_until(until);
        assert_eq!(office.work(0, 9), (1, 0));
        assert_eq!([office.work(365, 9), office.work(365, 12)], [(0, 0); 2], "{until}");
        assert_eq!(
            [office.work(0, 12), office.work(1, 9), office.work(2, 9)],
            [(0, 0), (1, 0), (1, 0)],
            "{until}"
        );
        let view = office.desk.schedules().get(&schedule).unwrap();
        assert_eq!(
            (view.state, view.past.len(), view.attention.is_some()),
            (ScheduleState::Active, 3, false)
        );
        assert!(view.past.iter().all(|time| time.passed.due < office.desk.0.now()));
        assert!(office.desk.verify().unwrap().ok);
    }
}

#[test]
fn after_a_long_holiday_the_schedule_goes_on_and_old_runs_go_within_a_week() {
    let office = Office::new();
    office.keep_for_30_days();
    office.daily_until("2030-12-31");
    assert_eq!([office.work(0, 9), office.work(90, 12)], [(1, 0); 2]);
    assert!((91..=97).all(|day| office.work(day, 9) == (1, 0)));
    assert_eq!(office.work(98, 12), (1, 1));
}

#[test]
fn a_standing_approval_that_has_ended_stays_so() {
    let office = Office::new();
    let schedule = office.daily_until("2030-01-02");
    assert_eq!([office.work(2, 9), office.work(0, 8), office.work(0, 9), office.work(1, 9)], [(0, 0); 4]);
    assert_eq!(office.state(&schedule), ScheduleState::NeedsSignature);
}

#[test]
fn after_a_run_under_a_wrong_clock_a_new_signature_lets_it_go_on_and_no_time_runs_twice() {
    let office = Office::new();
    let schedule = office.daily_until("2030-12-31");
    assert_eq!([office.work(3, 9), office.work(0, 1)], [(1, 0), (0, 0)]);
    assert_eq!(office.state(&schedule), ScheduleState::NeedsSignature);
    office.sign(&schedule, "2030-12-31");
    assert_eq!([0, 1, 2, 3, 4].map(|day| office.work(day, 9).0), [1, 1, 1, 0, 1]);
}
