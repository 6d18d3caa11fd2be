//! `schedule` and `worker`.

mod args;
mod show;
mod worker;

pub use args::SchedulesCommand;
pub use show::next_command;

use crate::outcome;
use crate::output::{Reply, section, tell};
use crate::progress::Mode;
use crate::{approve, open_desk, passphrase, run};
use args::{Answer, Failed, Missed, Rules, ScheduleCommand, Sign, When};
use countersign_core::api::Desk;
use countersign_core::features::remote_approval::Sending;
use countersign_core::features::schedules::{Allowance, bad_timing, local_zone};
use countersign_core::runs::OwnedRun;
use countersign_core::{Code, Error, Result};
use countersign_model::id::{PlanId, ScheduleId};
use countersign_model::plan::Budget;
use countersign_model::schedule::{IfFailed, IfMissed, InputRule, Recurrence, Timing};
use countersign_model::signed::Carry;
use std::io::{IsTerminal, stderr};

pub fn dispatch(command: SchedulesCommand, json: bool) -> Result<Reply> {
    let desk = open_desk()?;
    match command {
        SchedulesCommand::Schedule(command) => schedule(&desk, *command, json),
        SchedulesCommand::Worker { once } => worker::work(&desk, once),
    }
}

fn schedule(desk: &Desk, command: ScheduleCommand, json: bool) -> Result<Reply> {
    let schedules = desk.schedules();
    let id = match command {
        ScheduleCommand::List => return show::list(&schedules.list()?),
        ScheduleCommand::Times(when) => return show::times(&schedules.preview(&timing(when, None)?)?),
        ScheduleCommand::Show { schedule } => schedule,
        ScheduleCommand::Add { plan, when, rules } => {
            check_numbers(desk, &plan, &rules)?;
            let recurrence = Recurrence { timing: timing(when, None)?, ..Recurrence::default() };
            schedules.add(&plan, &with_rules(recurrence, rules)?)?
        }
        ScheduleCommand::Change { schedule, when, rules } => {
            let view = schedules.get(&schedule)?;
            check_numbers(desk, &view.plan, &rules)?;
            let before = view.recurrence;
            let recurrence = Recurrence { timing: timing(when, Some(&before.timing))?, ..before };
            schedules.change(&schedule, &with_rules(recurrence, rules)?).map(|()| schedule)?
        }
        ScheduleCommand::Sign(asked) => {
            let (schedule, allowance, seen) = review(desk, asked, json)?;
            let signer = passphrase::unlock(desk)?;
            desk.schedules().sign(&signer, &schedule, &allowance, Some(&seen)).map(|_| schedule)?
        }
        ScheduleCommand::Send { terms, out } => {
            let (schedule, allowance, seen) = review(desk, terms, json)?;
            let (signer, sending) = (passphrase::unlock(desk)?, Sending { file: out, ..Sending::default() });
            let posted = desk.schedules().send(&signer, &schedule, &allowance, Some(&seen), &sending)?;
            return Reply::new(&posted, format!("Wrote {}: {}", posted.request, posted.file.display()));
        }
        ScheduleCommand::Pause { schedule } => schedules.set_paused(&schedule, true).map(|()| schedule)?,
        ScheduleCommand::Resume { schedule } => schedules.set_paused(&schedule, false).map(|()| schedule)?,
        ScheduleCommand::Remove { schedule } => schedules.remove(&schedule).map(|()| schedule)?,
        ScheduleCommand::Answer { schedule, answer } => match reply_to(desk, &schedule, answer, json)? {
            Some(owned) => return run::drive(desk, owned, if json { Mode::Json } else { Mode::Words }, None),
            None => schedule,
        },
    };
    show::one(&desk.schedules().get(&id)?)
}

fn reply_to(desk: &Desk, schedule: &ScheduleId, answer: Answer, json: bool) -> Result<Option<OwnedRun>> {
    if matches!(answer, Answer::Run | Answer::Skip) {
        return desk.schedules().answer(schedule, answer == Answer::Run);
    }
    let question = desk.schedules().get(schedule)?.question.ok_or_else(|| {
        Error::bad_input(
            Code::NotAsked,
            "The schedule does not ask about an earlier run.",
            "Look at the schedule again.",
        )
    })?;
    if !json || stderr().is_terminal() {
        tell(&format!("{}\n{}", question.message, show::already_done(&question)));
    }
    let signer = passphrase::unlock(desk)?;
    desk.schedules().answer_job(&signer, schedule, &question.run, answer == Answer::Continue)
}

fn timing(When { when, zone }: When, before: Option<&Timing>) -> Result<Timing> {
    let zone = zone.or(before.map(|it| it.zone.clone())).unwrap_or_else(local_zone);
    match (when, before) {
        (Some(when), _) => Timing::read(&when, &zone).map_err(bad_timing),
        (None, Some(before)) => Ok(Timing { zone, ..before.clone() }),
        (None, None) => Err(Error::bad_input(
            Code::Usage,
            "Say when it is to run.",
            "Add --when \"every weekday at 09:00\".",
        )),
    }
}

fn check_numbers(desk: &Desk, plan: &PlanId, rules: &Rules) -> Result<()> {
    let mut typed = Vec::from_iter(rules.inputs.typed()?);
    for (name, range) in &rules.range {
        typed.extend(range.split("..").map(|end| (name.clone(), end.to_owned())));
    }
    desk.library().check_typed_inputs(plan, None, typed.iter().map(|(name, text)| (name, text)))
}

fn with_rules(mut recurrence: Recurrence, rules: Rules) -> Result<Recurrence> {
    let unfit = |name: &str, why: &str| {
        Error::bad_input(
            Code::Inputs,
            format!("The input “{name}” is wrong: {why}."),
            "Add --help to see what it takes.",
        )
    };
    let inputs = &mut recurrence.inputs;
    for (name, text) in rules.inputs.typed()? {
        match inputs.get_mut(&name) {
            Some(InputRule::Range { value, .. }) => *value = text,
            _ => drop(inputs.insert(name, InputRule::Value { value: text })),
        }
    }
    for (name, range) in rules.range {
        let (min, max) = range.split_once("..").ok_or_else(|| unfit(&name, "write its range as MIN..MAX"))?;
        let Some(InputRule::Value { value } | InputRule::Range { value, .. }) = inputs.remove(&name) else {
            return Err(unfit(&name, "give its present value with --input"));
        };
        inputs.insert(name, InputRule::Range { value, min: min.trim().into(), max: max.trim().into() });
    }
    for (name, date) in rules.relative {
        let date = date.parse().map_err(|why: String| unfit(&name, &why))?;
        inputs.insert(name, InputRule::Relative { date });
    }
    inputs.retain(|name, _| !rules.unset.contains(name));
    recurrence.if_missed = match rules.if_missed {
        Some(Missed::Skip) => IfMissed::Skip,
        Some(Missed::RunOnce) => IfMissed::RunOnce,
        Some(Missed::Ask) => IfMissed::Ask,
        None => recurrence.if_missed,
    };
    recurrence.if_failed = match rules.if_failed {
        Some(Failed::Ask) => IfFailed::Ask,
        Some(Failed::Continue) => IfFailed::Continue,
        Some(Failed::NewJob) => IfFailed::NewJob,
        None => recurrence.if_failed,
    };
    recurrence.asks_each_time = rules.ask_each_time.unwrap_or(recurrence.asks_each_time);
    Ok(recurrence)
}

/// Shows what is to be signed, and gives the schedule, its allowance, and the token of what was shown.
fn review(desk: &Desk, asked: Sign, json: bool) -> Result<(ScheduleId, Allowance, String)> {
    let Sign {
        schedule,
        version,
        until,
        runs,
        max_steps,
        max_cost,
        max_time,
        note,
        like_today,
        accept_concerns,
        limits,
    } = asked;
    let shown = desk.schedules().request(&schedule)?;
    if shown.request.version.number != version {
        let message =
            format!("The plan's latest version is {}, so nothing was signed.", shown.request.version.number);
        return Err(Error::refused(Code::VersionReplaced, message, "Read that version, and sign it."));
    }
    shown.request.obstacle.clone().map_or(Ok(()), Err)?;
    let mut allowance = Allowance::default();
    allowance.choices.runs = runs.map_or_else(|| desk.schedules().times_until(&schedule, &until), Ok)?;
    (allowance.choices.limits, allowance.choices.note) = (limits.into(), note);
    allowance.budget = Budget { max_steps, max_cost, max_wall_time: max_time };
    let mut covered = String::new();
    if like_today {
        allowance.choices.inputs = shown.inputs.clone();
        covered =
            outcome::bound(desk, &shown.request.plan, version, &mut allowance.choices, accept_concerns)?;
    }
    if !json || stderr().is_terminal() {
        let extent = format!("At most {} runs, until the end of {until}.", allowance.choices.runs);
        let terms = section("It runs by itself", shown.terms.iter().chain([&extent]));
        tell(&(approve::describe(&shown.request, Carry::ReadAgain) + &covered + &terms));
    }
    allowance.until = until;
    Ok((schedule, allowance, shown.seen))
}
