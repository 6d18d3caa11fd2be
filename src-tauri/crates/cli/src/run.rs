//! The commands that start, move on and stop runs.

use crate::args::{self, Job, Settle, Watch, key_and_value};
use crate::output::{FAILED, Reply, WAITING, section, tell};
use crate::progress::{Mode, Progress};
use crate::{passphrase, show};
use countersign_core::api::{Desk, StartOptions};
use countersign_core::features::schedules::{Attention, AttentionKind};
use countersign_core::runs::OwnedRun;
use countersign_core::{Code, Result};
use countersign_model::id::RunId;
use countersign_model::run::{RunStatus, Stop};
use countersign_model::signed::Answer;
use serde_json::json;
use std::time::{Duration, Instant};

/// How long a command waits to see a run stop. It stops all the same afterwards.
const STOP_PATIENCE: Duration = Duration::from_secs(5);

pub fn start(desk: &Desk, job: Job, mode: Mode) -> Result<Reply> {
    let mut options = StartOptions::default();
    (options.version, options.inputs) = (job.version, job.inputs.checked(desk, &job.plan, job.version)?);
    drive(desk, desk.start(&job.plan, &options)?, mode, None)
}

pub fn resume(desk: &Desk, run: &RunId, mode: Mode) -> Result<Reply> {
    drive(desk, desk.resume(run)?, mode, None)
}

pub fn settle(desk: &Desk, asked: &Settle, mode: Mode) -> Result<Reply> {
    let answer = match asked.answer {
        args::Answer::Done => Answer::Done,
        args::Answer::Retry => Answer::Retry,
        args::Answer::Stop => Answer::Stop,
    };
    let settle = |signer| desk.settle(signer, &asked.run, &asked.step, answer, &asked.note);
    let signer;
    let owned = match settle(None) {
        Err(error) if error.is(Code::SignatureNeeded) => {
            signer = passphrase::unlock(desk)?;
            settle(Some(&signer))?
        }
        outcome => outcome?,
    };
    drive(desk, owned, mode, (answer == Answer::Stop).then_some(RunStatus::Cancelled))
}

#[derive(clap::Args)]
pub struct Supply {
    /// The run's id
    run: RunId,
    /// The step's id or number
    step: String,
    /// A value that the run asks for; repeat it for more
    #[arg(long, value_name = "NAME=VALUE", value_parser = key_and_value)]
    value: Vec<(String, String)>,
    /// Take the other values from the read that verifies the step
    #[arg(long)]
    look_up: bool,
    #[command(flatten)]
    watch: Watch,
}

pub fn supply(desk: &Desk, asked: &Supply, json: bool) -> Result<Reply> {
    let mode = asked.watch.mode(json);
    let found = asked.look_up.then(|| desk.runs().look_up_result(&asked.run, &asked.step)).transpose()?;
    let mut typed = found.unwrap_or_default();
    typed.extend(asked.value.iter().cloned());
    if mode == Mode::Words {
        tell(&section("Supplying", typed.iter().map(|(name, value)| format!("{name}: {value}"))));
    }
    drive(
        desk,
        desk.runs().supply_result(&passphrase::unlock(desk)?, &asked.run, &asked.step, &typed)?,
        mode,
        None,
    )
}

pub fn roll_back(desk: &Desk, run: &RunId, only_preview: bool, mode: Mode) -> Result<Reply> {
    let preview = desk.approvals().rollback_preview(run)?;
    let undo = preview.undo.iter().map(|call| format!("Step {}: {}", call.number, call.sentence));
    let text =
        section("Will be undone, in this order", undo) + &section("Cannot be undone", &preview.remains);
    if only_preview {
        return Reply::new(
            &preview,
            if text.is_empty() { "The run changed nothing." } else { text.trim_start() },
        );
    }
    if mode == Mode::Words {
        tell(&text);
    }
    let owned = desk.approvals().roll_back(&passphrase::unlock(desk)?, run, Some(&preview.seen))?;
    drive_to(desk, owned, mode, Some(RunStatus::RolledBack), Some(&preview.remains))
}

pub fn dismiss(desk: &Desk, run: &RunId) -> Result<Reply> {
    // A schedule reports its own run's failure.
    let is_about_run = |it: &Attention| it.kind == AttentionKind::RunFailed && it.run.as_ref() == Some(run);
    let schedule =
        desk.schedules().list()?.into_iter().find(|it| it.attention.as_ref().is_some_and(is_about_run));
    schedule.iter().try_for_each(|it| desk.schedules().dismiss(&it.schedule, run))?;
    match desk.runs().dismiss_failures(run) {
        Err(error) if error.is(Code::NothingToDismiss) && schedule.is_some() => {}
        dismissed => dismissed?,
    }
    let status = desk.runs().get_in_brief(run)?.status;
    Reply::new(json!({"run": run, "status": status}), format!("Run {run} is out of the inbox."))
}

/// `wanted` is an ending that the command asked for, which is then no failure.
pub fn drive(desk: &Desk, owned: OwnedRun, mode: Mode, wanted: Option<RunStatus>) -> Result<Reply> {
    drive_to(desk, owned, mode, wanted, None)
}

fn drive_to(
    desk: &Desk,
    owned: OwnedRun,
    mode: Mode,
    wanted: Option<RunStatus>,
    foreseen: Option<&Vec<String>>,
) -> Result<Reply> {
    let run = owned.id().clone();
    let progress = Progress::new(mode, || desk.runs().get_in_brief(&run).ok());
    let status = owned.drive(|report| progress.report(&report)).map_err(|mut error| {
        error.hint = format!("{} Then go on with `countersign resume {run}`.", error.hint);
        error
    })?;
    // No window or worker may be open to do it.
    if let Err(error) = desk.remote_approval().errands().send_round() {
        tell(&format!("Its steps have not reached their owners. {} {}", error.message, error.hint));
    }
    let view = desk.runs().get_in_brief(&run)?;
    let json = json!({
        "run": run, "status": status, "plan": view.plan, "version": view.version,
        "waiting": view.waiting, "failure": view.failure, "audit": view.audit,
        "not_undone": view.not_undone,
    });
    let reply = Reply::new(json, show::outcome(&view))?.exit(match status {
        RunStatus::Completed => 0,
        status if Some(status) == wanted => 0,
        // The preview said what cannot be undone. Only more than that is a failure.
        RunStatus::PartlyRolledBack if Some(&view.not_undone) == foreseen => 0,
        status if status.has_ended() => FAILED,
        _ => WAITING,
    });
    Ok(if mode == Mode::Events { reply.always_json() } else { reply })
}

pub fn stop(desk: &Desk, run: &RunId, stop: Stop) -> Result<Reply> {
    desk.runs().stop(run, stop)?;
    let status = await_stop(desk, run, Instant::now() + STOP_PATIENCE)?;
    let text = match status {
        RunStatus::Running => "The run stops when the step that is under way has ended.".into(),
        status => format!("Run {run}: {}.", status.label()),
    };
    Reply::new(json!({"run": run, "status": status}), text)
}

pub fn stop_everything(desk: &Desk) -> Result<Reply> {
    let (stopped, deadline) = (desk.goals().stop_everything()?, Instant::now() + STOP_PATIENCE);
    let statuses =
        stopped.iter().map(|run| Ok((run, await_stop(desk, run, deadline)?))).collect::<Result<Vec<_>>>()?;
    let text = section("Stopped", statuses.iter().map(|(run, status)| format!("{run}: {}", status.label())));
    let runs: Vec<_> = statuses.iter().map(|(run, status)| json!({"run": run, "status": status})).collect();
    Reply::new(
        json!({ "runs": runs }),
        if runs.is_empty() { "No run was under way." } else { text.trim_start() },
    )
}

fn await_stop(desk: &Desk, run: &RunId, deadline: Instant) -> Result<RunStatus> {
    loop {
        let status = desk.runs().get_in_brief(run)?.status;
        if status != RunStatus::Running || Instant::now() >= deadline {
            return Ok(status);
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}
