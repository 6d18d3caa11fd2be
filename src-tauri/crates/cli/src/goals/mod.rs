//! `countersign goal …`

mod describe;

use crate::output::{BAD_INPUT, FAILED, REFUSED, Reply, WAITING, list_problems, table};
use crate::{open_desk, passphrase, plan};
use clap::Subcommand;
use countersign_core::api::{Desk, host};
use countersign_core::features::goals::StopReason;
use countersign_core::{Code, Result};
use countersign_model::goal::{Goal, GoalStatus};
use countersign_model::id::GoalId;
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(Subcommand)]
pub enum GoalsCommand {
    /// Write, run and follow goals: objectives that plans and runs serve until a check says done
    #[command(subcommand)]
    Goal(Action),
}

#[derive(Subcommand)]
pub enum Action {
    /// Begin a goal from its objective, and say what it still lacks
    New {
        /// What must become true
        objective: String,
    },
    /// Say what a goal's file lacks, and which of its rules can be enforced; it stores nothing
    Check {
        /// YAML; - is standard input
        file: PathBuf,
    },
    /// Store a goal's file, or change a goal (a change to a started goal is signed)
    Import {
        /// YAML; - is standard input
        file: PathBuf,
        /// The goal to change
        #[arg(long)]
        goal: Option<GoalId>,
    },
    /// Print a goal as YAML
    Export { goal: GoalId },
    /// Store the worked example, and copy its data to the working folder
    Example {
        #[arg(default_value = "escalation-analysis")]
        name: String,
    },
    /// List the goals, newest first
    List,
    /// Show where a goal stands
    Show { goal: GoalId },
    /// Print a goal's progress log
    Log { goal: GoalId },
    /// Start a goal or let it go on, and work until it stops
    Run {
        goal: GoalId,
        /// Tell the planner what is missing, or what to do differently
        #[arg(long, default_value = "", hide_default_value = true)]
        note: String,
    },
    /// Pause a goal, after the step that is under way
    Pause { goal: GoalId },
    /// End a goal for good
    Cancel { goal: GoalId },
    /// Sign that a goal is done
    Done {
        goal: GoalId,
        /// How you know
        #[arg(long, default_value = "", hide_default_value = true)]
        note: String,
    },
}

pub fn dispatch(GoalsCommand::Goal(action): GoalsCommand, _json: bool) -> Result<Reply> {
    let desk = match action {
        Action::Check { .. } => {
            host::open_existing(&host::default_home()?)?.map_or_else(Desk::in_memory, Ok)?
        }
        _ => open_desk()?,
    };
    let goal = match action {
        Action::Check { file } => return check(&desk, &file),
        Action::List => return list(&desk),
        Action::Run { goal, note } => return run(&desk, &goal, &note),
        Action::Export { goal } => {
            let yaml = desk.goals().export(&goal)?;
            return Reply::document(json!({ "goal": goal, "yaml": yaml }), yaml);
        }
        Action::Log { goal } => {
            let log = desk.goals().get(&goal)?.log;
            return Reply::new(&log, describe::log(&log));
        }
        Action::New { objective } => desk.goals().create(&Goal { objective, ..Goal::blank() })?,
        Action::Import { file, goal } => import(&desk, &file, goal)?,
        Action::Example { name } => desk.goals().open_example(&name)?,
        Action::Show { goal } => goal,
        Action::Pause { goal } => desk.goals().pause(&goal).map(|()| goal)?,
        Action::Cancel { goal } => desk.goals().cancel(&goal).map(|()| goal)?,
        Action::Done { goal, note } => {
            desk.goals().complete(&passphrase::unlock(&desk)?, &goal, &note).map(|()| goal)?
        }
    };
    let view = desk.goals().get(&goal)?;
    Reply::new(&view, describe::goal(&view))
}

fn check(desk: &Desk, file: &Path) -> Result<Reply> {
    let goal = desk.goals().read(&plan::read(file)?.1)?.0;
    let coaching = desk.goals().coach(&goal)?;
    let text = format!(
        "{}\n{}{}",
        goal.title(),
        describe::coaching(&goal, &coaching),
        list_problems(&coaching.problems)
    );
    Ok(Reply::new(&coaching, text)?.exit(if coaching.problems.is_empty() { 0 } else { BAD_INPUT }))
}

fn import(desk: &Desk, file: &Path, existing: Option<GoalId>) -> Result<GoalId> {
    let (goal, status) = desk.goals().read(&plan::read(file)?.1)?;
    if let Some(id) = existing {
        match desk.goals().edit(None, &id, &goal, None) {
            Err(error) if error.is(Code::SignatureNeeded) => {
                desk.goals().edit(Some(&passphrase::unlock(desk)?), &id, &goal, None)?;
            }
            edited => edited?,
        }
        return Ok(id);
    }
    let id = desk.goals().create(&goal)?;
    if status == Some(GoalStatus::Active) && desk.installation().setup()?.person.is_some() {
        desk.goals().resume(&id, "")?;
    }
    Ok(id)
}

fn list(desk: &Desk) -> Result<Reply> {
    let goals = desk.goals().list()?;
    let rows = table(goals.iter().map(|it| [it.goal.to_string(), describe::standing(it), it.title.clone()]));
    let none = "There are no goals. Try `countersign goal example`.";
    Reply::new(&goals, if goals.is_empty() { none.into() } else { rows.join("\n") })
}

fn run(desk: &Desk, goal: &GoalId, note: &str) -> Result<Reply> {
    let (owned, before) = (desk.goals().take(goal)?, desk.goals().get(goal)?.summary);
    // One that waits for an answer goes on by itself once it has one.
    let is_waiting = before.stop.is_some_and(|stop| stop.waits_for.is_some()) && note.is_empty();
    if !is_waiting && !before.status.has_ended() {
        desk.goals().resume(goal, note)?;
    }
    let view = owned.drive()?;
    let exit = match view.summary.stop.as_ref().map(|stop| stop.reason) {
        Some(StopReason::Done) => 0,
        Some(StopReason::ValidationFailed | StopReason::Cancelled) => FAILED,
        Some(StopReason::PolicyBlocks) => REFUSED,
        _ => WAITING,
    };
    Ok(Reply::new(&view, describe::goal(&view))?.exit(exit))
}
