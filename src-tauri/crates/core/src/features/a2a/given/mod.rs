//! Tasks that a person gives to another agent. Each message is recorded first, and an [`OwnedTask`] carries it.

mod owned;
mod preview;
mod signing;

pub use owned::{Heard, Letter, OwnedTask};

use super::task::{Event, Opening, Task};
use super::{Ask, Reply, Speaker, TaskState, Tasks, Turn, prompt};
use crate::authority::people::{self, Signer};
use crate::authority::settings;
use crate::features::agents::{AgentDesk, PlanStatus};
use crate::features::schedules::bad_timing;
use crate::record::{Db, Tx, ownership};
use crate::{Code, Error, Result};
use countersign_model::id::TaskId;
use countersign_model::words::excerpt;
use serde_json::json;

const LONGEST_TITLE: usize = 100;

impl Tasks {
    /// Records the task and gives its id. It is sent by whoever takes its [`OwnedTask`].
    pub fn give(&self, agent: &str, text: &str) -> Result<TaskId> {
        let (agent, text) = (self.remote_agent(agent)?, prompt::words(text)?);
        let opening = Opening {
            peer: agent.name,
            client: None,
            context: String::new(),
            title: excerpt(text.lines().next().unwrap_or_default(), LONGEST_TITLE),
            phases: agent.card.phases,
            timing: None,
        };
        let first = Turn::new(Speaker::Client, TaskState::Working, text)?;
        self.store.write(|tx| Ok(Task::open(tx, opening, first)?.id))
    }

    /// Replies to what the agent asks. `asked_in` is [`TaskView::asked_in`](super::TaskView::asked_in).
    ///
    /// A preview is answered on its plan, never here. Agreeing to a schedule takes a signer, and without one
    /// the error's code is `signature_needed`.
    pub fn answer(&self, signer: Option<&Signer>, id: &TaskId, asked_in: &str, reply: Reply) -> Result<()> {
        self.store.write(|tx| {
            let mut task = load_given(tx, id)?;
            let is_current = task.last_asked().is_some_and(|(turn, _)| turn.message == asked_in);
            let ask = task.asked().filter(|_| is_current).ok_or_else(|| {
                Error::refused(
                    Code::NotAsking,
                    "The agent is no longer asking that.",
                    "Look at the task again.",
                )
            })?;
            if let (Ask::Preview { .. }, Some((plan, _))) = (ask, &task.plan) {
                let hint = format!("Approve or reject the plan “{plan}”, or ask for changes to it.");
                return Err(Error::refused(Code::AnswerThePlan, "A preview is answered on its plan.", hint));
            }
            let reply = ask.accept(reply)?;
            if let Reply::Rescheduled { timing } = &reply {
                timing.checked().map_err(bad_timing)?;
            }
            if matches!(reply, Reply::Yes | Reply::Rescheduled { .. }) {
                let message = "Letting an agent work on a schedule takes your signature.";
                let signer = signer
                    .ok_or_else(|| Error::refused(Code::SignatureNeeded, message, "Give your passphrase."))?;
                let agreed =
                    json!({"agent": task.opening.peer, "plan": task.plan, "proposal": ask, "reply": reply});
                settings::put(tx, signer, &format!("task-schedule/{id}"), Some(&agreed))?;
            }
            send(tx, &mut task, reply)
        })
    }

    /// Ends a task of either direction, in any phase. Another agent is told as soon as it can be reached.
    pub fn cancel(&self, id: &TaskId) -> Result<()> {
        let (mut task, by) = self.store.read(|conn| Ok((Task::load(conn, id)?, people::author(conn)?)))?;
        if task.opening.client.is_some() {
            return super::served::cancel(self, &mut task, &by).map(drop);
        }
        self.store.write(|tx| {
            task.refresh(tx)?;
            cancel(tx, &mut task, &format!("{by} cancelled the task."))
        })?;
        super::runs::wind_up(self, &task, &by)
    }

    /// Lets a task that is stuck try again. A message that may have arrived is sent once more, under its old id.
    pub fn retry(&self, id: &TaskId) -> Result<()> {
        self.store.write(|tx| {
            let mut task = load_given(tx, id)?;
            if task.remote.is_none() {
                task.append(tx, Event::Sending { is_sending: false })?;
            }
            task.append(tx, Event::Troubled { trouble: None })
        })
    }

    /// Whether people have answered the previewed plan, and the agent has yet to be told.
    pub fn is_decided(&self, id: &TaskId) -> Result<bool> {
        let task = self.store.read(|conn| load_given(conn, id))?;
        let (Some(Ask::Preview { .. }), Some((plan, _))) = (task.asked(), &task.plan) else {
            return Ok(task.state != TaskState::Asking);
        };
        Ok(!matches!(
            AgentDesk::new(self, "").verdict(plan)?.decision,
            PlanStatus::Pending | PlanStatus::Lapsed
        ))
    }

    /// Whether the task has ended, and the process that carried it has put its run in order.
    pub fn is_wound_up(&self, id: &TaskId) -> Result<bool> {
        Ok(self.store.read(|conn| load_given(conn, id))?.state.has_ended()
            && !ownership::is_owned(&self.data_folder, id))
    }

    /// The ids of the tasks that were given to other agents, and have not ended.
    pub fn open_given(&self) -> Result<Vec<TaskId>> {
        self.store.read(|conn| conn.column("SELECT id FROM tasks WHERE open AND client IS NULL", []))
    }
}

fn load_given(conn: &Db, id: &TaskId) -> Result<Task> {
    let task = Task::load(conn, id)?;
    match task.opening.client {
        None => Ok(task),
        Some(_) => Err(Error::refused(
            Code::NotYourTask,
            format!("{} sent this task, and answers for it.", task.opening.peer),
            "You can approve or reject its plan, or cancel it.",
        )),
    }
}

/// Puts the reply in the outbox.
fn send(tx: &Tx, task: &mut Task, reply: Reply) -> Result<()> {
    let text = task.asked().map(|ask| ask.say(&reply)).unwrap_or_default();
    task.say(tx, Turn { reply: Some(reply), ..Turn::new(Speaker::Client, TaskState::Working, text)? })
}

fn cancel(tx: &Tx, task: &mut Task, why: &str) -> Result<()> {
    let is_stuck = task.trouble.as_ref().is_some_and(|trouble| trouble.needs_person);
    let (state, text) = match task.state {
        state if state.has_ended() => return Ok(()),
        // Cancelling again gives up on an agent that does not answer.
        TaskState::Cancelling if task.trouble.is_some() => {
            (TaskState::Cancelled, "The agent never confirmed that it stopped.")
        }
        TaskState::Cancelling => return Ok(()),
        // Without the agent's id for the task, there is nothing to tell it.
        _ if task.remote.is_none() && (!task.is_sending || is_stuck) => (TaskState::Cancelled, why),
        _ => (TaskState::Cancelling, why),
    };
    task.append(tx, Event::Troubled { trouble: None })?;
    task.say(tx, Turn::new(Speaker::Desk, state, text)?)
}
