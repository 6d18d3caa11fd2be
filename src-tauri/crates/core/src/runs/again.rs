//! What a new run takes over from the run before it: by itself, to retry what failed, or up to a chosen step.

mod changes;

use super::{RunLog, Runs};
use crate::home::Home;
use crate::plans::PlanHistory;
use crate::record::{Db, run_rows, values};
use crate::{Code, Error, Result, runs};
use changes::Changes;
use countersign_model::assess::assess;
use countersign_model::id::{PlanId, RunId};
use countersign_model::plan::{Args, Outline};
use countersign_model::run::{Earlier, FileUse, PacketEnd, RunState, RunStatus};
use countersign_model::signed::{Again, Carry};
use countersign_model::value::Now;
use serde::Serialize;
use specta::Type;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

/// How to do a run again. Approve and start the plan with this version, these inputs and `again`.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Rerun {
    pub plan: PlanId,
    /// The latest, which may have mended what failed.
    pub version: u32,
    pub inputs: BTreeMap<String, String>,
    pub again: Again,
    /// A plan that only reads needs none.
    pub needs_approval: bool,
}

impl Runs {
    /// `from` is a step's id or number. Without one, the new run does only what failed or was not reached.
    pub fn rerun(&self, run: &RunId, from: Option<&str>) -> Result<Rerun> {
        self.store.read(|conn| {
            let log = RunLog::load(conn, run)?;
            let (start, (_, ran)) = (&log.state.start, log.version(conn)?);
            let outline = Outline::new(&ran);
            let find = |name: &str| {
                let node =
                    outline.node(name).or_else(|| outline.nodes.iter().find(|node| node.number == name));
                node.map(|node| node.step.id.clone()).ok_or_else(|| unknown_step(name))
            };
            let again = Again { run: run.into(), from: from.map(find).transpose()? };
            run_before(self, conn, &start.plan, &start.inputs, &start.folder, Some(&again))?;
            let history = PlanHistory::load(conn, &start.plan)?;
            let version = history.latest().number;
            let latest = history.content(conn, version)?;
            let typed = latest
                .inputs
                .iter()
                .filter_map(|it| Some((it.name.clone(), values::in_words(start.inputs.get(&it.name)?))));
            Ok(Rerun {
                plan: start.plan.clone(),
                version,
                inputs: typed.collect(),
                again,
                needs_approval: assess(&latest, &start.inputs, &self.toolbox(conn)?).needs_approval(),
            })
        })
    }
}

pub(crate) fn unknown_step(name: &str) -> Error {
    Error::bad_input(Code::UnknownStep, format!("The run has no step “{name}”."), "Choose one of its steps.")
}

/// The run that a new run of this job follows: the one that is named, or else the last if it is unfinished,
/// unless a schedule has had an answer about it.
pub(crate) fn run_before(
    home: &Home,
    conn: &Db,
    plan: &PlanId,
    inputs: &Args,
    folder: &str,
    again: Option<&Again>,
) -> Result<Option<RunLog>> {
    let unfinished = runs::unfinished_before(conn, plan, inputs, folder)?;
    let Some(Again { run, from }) = again else {
        return match (home.hooks.chosen_job)(conn, plan, inputs, folder)? {
            Some((run, true)) => RunLog::load(conn, &run).map(Some),
            Some((_, false)) => Ok(None),
            None => Ok(unfinished),
        };
    };
    let refuse = |code, message: String, hint: &str| Err(Error::bad_input(code, message, hint));
    let log = match unfinished {
        Some(last) if last.id == *run => last,
        // Going back past it would lose sight of what it has done.
        Some(last) => {
            return refuse(
                Code::LaterRun,
                format!("The later run {} of this plan is unfinished.", last.id),
                "Go on from that run instead.",
            );
        }
        None if from.is_none() && !is_last_and_left_work(conn, run)? => {
            let message = format!("Nothing is left to retry: {run}, or a run after it, has completed.");
            return refuse(Code::NothingToRetry, message, "To do steps anew, run it again from one of them.");
        }
        None => RunLog::load(conn, run)?,
    };
    let start = &log.state.start;
    let is_same_job = start.plan == *plan
        && start.folder == folder
        && start.inputs.iter().all(|(name, value)| inputs.get(name).is_none_or(|ours| ours == value));
    if !is_same_job {
        let message = format!("The run {run} was for another plan, other inputs or another working folder.");
        return refuse(Code::OtherJob, message, "Start a new run instead.");
    }
    // Reading a changed file afresh takes a new run, which ends the one that waits.
    if !log.state.status.has_ended() && !log.state.met_changed_file {
        return refuse(
            Code::NotEnded,
            format!("The run {run} has not ended."),
            "Let it go on, or cancel it first.",
        );
    }
    Ok(Some(log))
}

/// A run that went on past a failed step, or without some items, leaves work only to its retry.
fn is_last_and_left_work(conn: &Db, run: &RunId) -> Result<bool> {
    if !run_rows::is_last_of_job(conn, run)? {
        return Ok(false);
    }
    let state = RunLog::load(conn, run)?.state;
    Ok(state.status == RunStatus::FinishedWithFailures || has_items_left_out(&state))
}

/// A run whose data was erased no longer knows which items it did.
pub(crate) fn has_items_left_out(state: &RunState) -> bool {
    state.fans().any(|fan| fan.counts.left_out > 0 && !fan.items.is_erased())
}

/// Whether a person has dismissed the run's failures, so that the next run is a new job unless it is a retry.
pub(crate) fn is_closed(home: &Home, conn: &Db, log: &RunLog) -> Result<bool> {
    let (state, start) = (&log.state, &log.state.start);
    if !state.failures_seen || state.rolling_back || state.is_open() {
        return Ok(false);
    }
    let work = Earlier::left_by(&log.id, state, &Outline::new(&log.version(conn)?.1));
    Ok(work.iter().all(|work| !work.unknown)
        && (home.hooks.chosen_job)(conn, &start.plan, &start.inputs, &start.folder)?.is_none())
}

/// A run's work that still stands, as the next run divides it.
pub(crate) struct Inheritance {
    pub kept: Vec<Earlier>,
    /// The effects that will be done a second time.
    pub repeated: Vec<Earlier>,
    /// What becomes of the files that someone has changed since they were read.
    pub notes: BTreeSet<String>,
    /// The run's own time, if the next goes on with the same job. With another, it would not find the same work to do.
    pub now: Option<Now>,
}

pub(crate) fn inheritance(
    home: &Home,
    conn: &Db,
    log: &RunLog,
    again: Option<&Again>,
    carry: Carry,
) -> Result<Inheritance> {
    let (_, plan) = log.version(conn)?;
    let outline = Outline::new(&plan);
    let mut work = Earlier::left_by(&log.id, &log.state, &outline);
    if again.is_none() {
        Earlier::drop_last_reads(&mut work);
    }
    // A run that went on past its failures is followed by one on today's data.
    let reads_again = carry == Carry::ReadAgain || (again.is_none() && log.state.status.reached_the_end());
    let from = again.and_then(|again| again.from.as_deref());
    let anew = from.map(|from| steps_from(&outline, from)).transpose()?;
    let is_kept = |work: &Earlier| match anew.as_ref().map(|anew| anew.contains(work.step.as_str())) {
        // An unfinished run's effects are repeated only if the approver says so.
        Some(true) => !work.is_read() && log.state.is_unfinished() && carry != Carry::StartOver,
        None if carry == Carry::StartOver => false,
        _ => !reads_again || !work.is_read() || (again.is_some() && work.item().is_some()),
    };
    let (tools, state) = (home.toolbox(conn)?, &log.state);
    let watch = tools.watch(Path::new(&state.start.folder), &home.data_folder);
    let changes = Changes::since(state, &work, |path| watch.digest(path));
    let (is_retry, unfinished) = (again.is_some() && from.is_none(), unfinished_items(state));
    let is_of_unfinished = |work: &Earlier| work.item().is_some_and(|item| unfinished.contains(item));
    // A list has items still to do. Elsewhere, the steps that are left belong with what was done on the old data.
    let follows_changes = is_retry || (again.is_none() && state.fans().next().is_some());
    let is_same_job = !reads_again && (again.is_some() || (carry != Carry::StartOver && !work.is_empty()));
    let now = state.start.now.clone().filter(|_| is_same_job);
    let mut heir = Inheritance { kept: Vec::new(), repeated: Vec::new(), notes: BTreeSet::new(), now };
    for mut work in work {
        let mut stays = is_kept(&work);
        if stays && work.is_read() && (work.item().is_none() || is_of_unfinished(&work)) {
            let fate = match follows_changes {
                true => "It is read again.",
                false => "What it held then is used, unless the data is read afresh.",
            };
            let is_unrecorded = work.files.iter().any(|it| it.after.as_deref() == Some(FileUse::UNRECORDED));
            let has = if is_unrecorded { "may have" } else { "has" };
            for path in changes.read_by(&work) {
                heir.notes.insert(format!("{path} {has} changed since the earlier run read it. {fate}"));
                stays = !follows_changes;
            }
        } else if stays
            && is_retry
            && state.met_changed_file
            && let Some(path) = changes.copied_by(&work)
        {
            heir.notes
                .insert(format!("{path} has changed since the earlier run copied it. It is copied again."));
            stays = false;
        }
        // An item that was mended so that its retry can finish it is still that item.
        if is_retry
            && is_of_unfinished(&work)
            && let Some(row) = work.call.as_mut().and_then(|call| call.row.as_mut())
        {
            row.clear();
        }
        if stays {
            heir.kept.push(work);
        } else if !work.is_read() {
            heir.repeated.push(work);
        }
    }
    Ok(heir)
}

/// The keys of the items that the run began and did not finish.
fn unfinished_items(state: &RunState) -> HashSet<&str> {
    let tracks = state.tracks().into_iter();
    let unfinished = tracks.filter(|(target, _)| state.packet_end(target) != Some(PacketEnd::Done));
    unfinished.filter_map(|(_, track)| track.call.as_ref()?.item.as_deref()).collect()
}

/// The step, the steps inside it, and all that run after them.
fn steps_from<'a>(outline: &Outline<'a>, from: &str) -> Result<HashSet<&'a str>> {
    let from = outline.index(from).ok_or_else(|| unknown_step(from))?;
    let later =
        outline.order().into_iter().skip_while(|index| outline.with_phases(*index).all(|it| it != from));
    Ok(later.map(|index| outline.nodes[index].step.id.as_str()).collect())
}
