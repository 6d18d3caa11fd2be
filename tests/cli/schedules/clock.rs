//! A real data folder whose schedules see the clock that a test gives them.

use crate::support::{Desk, PASSPHRASE, log, plan};
use countersign_core::api::{self, Signer};
use countersign_core::features::schedules::{Allowance, ScheduleView, Schedules};
use countersign_model::id::{PlanId, ScheduleId};
use countersign_model::schedule::{IfMissed, Recurrence, Timing};

/// The gate keeps the real clock, so tests' times are in the past and their approvals end in the future.
pub const LAST_DAY: &str = "2099-12-31";

pub struct Clocked {
    pub cli: Desk,
    pub desk: api::Desk,
    pub signer: Signer,
}

pub fn every(when: &str, zone: &str, if_missed: IfMissed) -> Recurrence {
    Recurrence { timing: Timing::read(when, zone).unwrap(), if_missed, ..Recurrence::default() }
}

pub fn daily(if_missed: IfMissed) -> Recurrence {
    every("every day at 09:00", "UTC", if_missed)
}

impl Clocked {
    pub fn new() -> Self {
        let cli = Desk::new();
        let desk = api::Desk::open(&cli.home()).unwrap();
        Self { signer: desk.unlock(PASSPHRASE).unwrap(), cli, desk }
    }

    pub fn at(&self, now: &str) -> Schedules {
        self.desk.schedules().at(now.parse().unwrap())
    }

    /// A new plan that logs this line.
    pub fn logging(&self, line: &str) -> PlanId {
        self.cli.import(&plan(&[log(line)])).into()
    }

    /// Adds a schedule and signs it for a hundred runs.
    pub fn signed(&self, now: &str, plan: &str, recurrence: &Recurrence) -> ScheduleId {
        let schedule = self.at(now).add(&plan.into(), recurrence).unwrap();
        self.sign(now, &schedule, |_| {});
        schedule
    }

    pub fn sign(
        &self,
        now: &str,
        schedule: &ScheduleId,
        adjust: impl FnOnce(&mut Allowance),
    ) -> api::ApprovalView {
        let mut allowance = Allowance::default();
        (allowance.until, allowance.choices.runs) = (LAST_DAY.into(), 100);
        adjust(&mut allowance);
        self.at(now).sign(&self.signer, schedule, &allowance, None).unwrap()
    }

    /// Ticks, drives what that starts, and says how many runs those were.
    pub fn tick(&self, now: &str) -> usize {
        let statuses: Vec<_> =
            self.at(now).tick().unwrap().into_iter().map(|run| run.drive(drop).unwrap()).collect();
        statuses.len()
    }

    /// What became of its times, oldest first, such as "missed×2 started".
    pub fn fates(&self, schedule: &ScheduleId) -> String {
        let past = self.desk.schedules().get(schedule).unwrap().past;
        let word = |time: &countersign_core::features::schedules::PastTime| {
            let kind = serde_json::json!(time.passed.fate)["kind"].as_str().unwrap().to_owned();
            if time.passed.times > 1 { format!("{kind}×{}", time.passed.times) } else { kind }
        };
        past.iter().rev().map(word).collect::<Vec<_>>().join(" ")
    }

    pub fn view(&self, now: &str, schedule: &ScheduleId) -> ScheduleView {
        self.at(now).get(schedule).unwrap()
    }

    /// What the inbox says of it, if anything.
    pub fn news(&self, now: &str, schedule: &ScheduleId) -> String {
        self.view(now, schedule).attention.map(|attention| attention.message).unwrap_or_default()
    }
}
