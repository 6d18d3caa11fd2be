//! Tasks that other agents send to Countersign. Whatever a client says, effects wait for an approver here.

mod draft;
mod flow;
mod running;
mod times;
mod words;

pub(super) use flow::Stage;

use super::task::{self, Opening, Task};
use super::{Phase, Reply, Speaker, TaskState, Turn, runs};
use crate::authority::settings;
use crate::features::agents::AgentDesk;
use crate::features::clients::{CLIENT, Client};
use crate::features::planner::Plannings;
use crate::features::schedules::bad_timing;
use crate::home::Home;
use crate::record::changes::{self, Cursor};
use crate::record::ownership::{self, Ownership};
use crate::record::{self, Db, Tx};
use crate::{Code, Error, Result};
use countersign_model::id::TaskId;
use countersign_model::schedule::Timing;
use countersign_model::validate::secret_in_text;
use countersign_model::words::excerpt;
use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};

const MOST_OPEN: u32 = 50;
const MOST_MESSAGES: usize = 200;
const LONGEST_ID: usize = 200;
const LONGEST_TITLE: usize = 100;

/// A client's message.
#[derive(Debug, Clone, Default)]
pub struct Incoming {
    pub message: String,
    /// Absent for a new task.
    pub task: Option<TaskId>,
    pub context: Option<String>,
    pub text: String,
    /// What it says as data. A new task's plan comes as [`Reply::Changes`].
    pub reply: Option<Reply>,
    pub replies_to: Option<String>,
    /// The times at which a new task is wanted again.
    pub timing: Option<Timing>,
}

#[derive(Debug, Clone, Default)]
pub struct ServedFilter {
    pub context: Option<String>,
    pub state: Option<TaskState>,
    pub changed_since: Option<Timestamp>,
    /// [`ServedPage::next`] of the page before.
    pub after: Option<String>,
    pub limit: u32,
}

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ServedPage {
    pub tasks: Vec<Task>,
    pub total: u32,
    pub next: Option<String>,
}

/// A served task that this process alone works on. After an error, drop it and take it again.
pub struct OwnedServedTask {
    agent: AgentDesk,
    task: Task,
    _ownership: Ownership,
}

/// Another client's task looks exactly like one that does not exist.
fn load_own(conn: &Db, client: &Client, id: &TaskId) -> Result<Task> {
    let mut own = conn.prepare_cached("SELECT 1 FROM tasks WHERE id = ?1 AND client = ?2")?;
    let task = own.exists((id, &client.id))?.then(|| Task::load(conn, id)).transpose()?;
    task.filter(|task| task.opening.client.as_ref() == Some(&client.id)).ok_or_else(|| task::unknown(id))
}

fn has_ended() -> Error {
    Error::refused(
        Code::TaskEnded,
        "The task has ended.",
        "Send a message without a task id to start another.",
    )
}

impl AgentDesk {
    /// Records the message, unless the client has sent its id before, and gives its task.
    pub fn receive(&self, client: &Client, incoming: Incoming) -> Result<Task> {
        let Incoming { message, task, context, text, reply, replies_to, timing } = incoming;
        if [Some(&message), context.as_ref()]
            .into_iter()
            .flatten()
            .any(|id| !(1..=LONGEST_ID).contains(&id.len()))
        {
            let why = "The id of a message or of a context has 1 to 200 characters.";
            return Err(Error::bad_input(Code::BadMessage, why, "Use a UUID."));
        }
        let plan = if let Some(Reply::Changes { plan, .. }) = &reply { plan.as_deref() } else { None };
        if let Some(problem) = plan.into_iter().chain([text.as_str()]).find_map(secret_in_text) {
            return Err(Error::bad_input(Code::BadMessage, problem.to_string(), problem.hint));
        }
        self.home.store.write(|tx| {
            let seen = "SELECT task FROM task_messages WHERE client = ?1 AND message = ?2";
            if let Some(task) = tx.query_row(seen, [&client.id, &message], |row| row.get(0)).optional()? {
                return load_own(tx, client, &task);
            }
            let said = Turn::new(Speaker::Client, TaskState::Working, text)?;
            let said = Turn { message: message.clone(), reply, replies_to, ..said };
            let task = match task {
                None => open(tx, client, context, timing, said)?,
                Some(id) => add(tx, load_own(tx, client, &id)?, context, said)?,
            };
            tx.execute("INSERT INTO task_messages VALUES (?1, ?2, ?3)", (&client.id, &message, &task.id))?;
            Ok(task)
        })
    }

    pub fn served_task(&self, client: &Client, id: &TaskId) -> Result<Task> {
        self.home.store.read(|conn| load_own(conn, client, id))
    }

    /// Brings the task up to date with what any process has recorded.
    pub fn refresh_task(&self, task: &mut Task) -> Result<()> {
        self.home.store.read(|conn| task.refresh(conn))
    }

    /// The client's own tasks, the last changed first.
    pub fn served_tasks(&self, client: &Client, filter: &ServedFilter) -> Result<ServedPage> {
        const MATCHING: &str = "FROM tasks WHERE client = ?1 AND context = coalesce(?2, context)
                                AND state = coalesce(?3, state) AND updated_at >= ?4";
        let mark =
            |mark: &str| mark.split_once('.').and_then(|(at, id)| Some((at.parse().ok()?, id.to_owned())));
        let (before, before_id): (i64, String) =
            filter.after.as_deref().map_or(Some((i64::MAX, String::new())), mark).ok_or_else(|| {
                Error::bad_input(
                    Code::BadPage,
                    "That is no page token.",
                    "Use the one that the last page gave.",
                )
            })?;
        let (id, context, state) = (&client.id, &filter.context, filter.state.map(record::word).transpose()?);
        let since = filter.changed_since.map_or(0, |since| since.as_millisecond());
        self.home.store.read(|conn| {
            let count = format!("SELECT count(*) {MATCHING}");
            let total = conn.query_row(&count, params![id, context, state, since], |row| row.get(0))?;
            let page =
                format!("SELECT id {MATCHING} AND (updated_at, id) < (?5, ?6) ORDER BY updated_at DESC, id DESC LIMIT ?7");
            let ids = conn.column(&page, params![id, context, state, since, before, before_id, filter.limit + 1])?;
            let tasks = ids.iter().take(filter.limit as usize).map(|id| load_own(conn, client, id));
            let tasks: Vec<Task> = tasks.collect::<Result<_>>()?;
            let last = tasks.last().filter(|_| ids.len() > tasks.len());
            let next = last.map(|last| format!("{}.{}", last.updated_at().as_millisecond(), last.id));
            Ok(ServedPage { tasks, total, next })
        })
    }

    /// Cancels the client's task, with its planning and its run. One that has ended otherwise is refused.
    pub fn cancel_served(&self, client: &Client, id: &TaskId) -> Result<Task> {
        let mut task = self.served_task(client, id)?;
        cancel(&self.home, &mut task, &self.named(&client.name).name)?;
        if task.state == TaskState::Cancelled { Ok(task) } else { Err(has_ended()) }
    }

    /// The ids of the served tasks that have not ended.
    pub fn open_served(&self) -> Result<Vec<TaskId>> {
        self.home.store.read(|conn| conn.column("SELECT id FROM tasks WHERE open AND client NOT NULL", []))
    }

    /// `None` if a live process has it.
    pub fn take_served(&self, id: &TaskId) -> Result<Option<OwnedServedTask>> {
        let task = self.home.store.read(|conn| Task::load(conn, id))?;
        task.opening.client.as_ref().ok_or_else(|| task::unknown(id))?;
        let agent = self.named(&task.opening.peer);
        Ok(ownership::try_take(&self.home.data_folder, id)?.map(|_ownership| OwnedServedTask {
            agent,
            task,
            _ownership,
        }))
    }

    /// Whether any process has changed anything since the cursor. Without one, the answer is yes.
    pub fn has_changed(&self, cursor: &mut Option<Cursor>) -> Result<bool> {
        match cursor {
            Some(cursor) => Ok(!cursor.advance(&self.home.store)?.is_empty()),
            None => Ok(cursor.replace(self.home.store.read(changes::cursor)?).is_none()),
        }
    }
}

fn open(
    tx: &Tx,
    client: &Client,
    context: Option<String>,
    timing: Option<Timing>,
    first: Turn,
) -> Result<Task> {
    let text = match &first.reply {
        Some(Reply::Changes { plan: Some(plan), .. }) => plan,
        _ => &first.text,
    };
    let heading = text.lines().find_map(|line| line.strip_prefix("# "));
    let title = excerpt(heading.map_or(text, |it| it.trim_start_matches("Plan:")), LONGEST_TITLE);
    if title.is_empty() {
        return Err(Error::bad_input(
            Code::BadMessage,
            "The message is empty.",
            "Send a goal in words, or a plan.",
        ));
    }
    let timing = timing.as_ref().map(Timing::checked).transpose().map_err(bad_timing)?;
    let count = "SELECT count(*) FROM tasks WHERE open AND client = ?1";
    if tx.query_row(count, [&client.id], |row| row.get::<_, u32>(0))? >= MOST_OPEN {
        let message = format!("A client can have {MOST_OPEN} unfinished tasks at once.");
        return Err(Error::refused(Code::TooManyTasks, message, "Finish or cancel one."));
    }
    let opening = Opening {
        peer: client.name.clone(),
        client: Some(client.id.clone()),
        context: context.map_or_else(|| record::new_id("context"), Ok)?,
        title,
        phases: Phase::FIVE.into(),
        timing,
    };
    Task::open(tx, opening, first)
}

/// A message that nothing asked for is recorded, and changes nothing.
fn add(tx: &Tx, mut task: Task, context: Option<String>, said: Turn) -> Result<Task> {
    if task.state.has_ended() {
        return Err(has_ended());
    }
    if context.is_some_and(|context| context != task.opening.context) {
        return Err(Error::bad_input(
            Code::BadMessage,
            "The task belongs to another context.",
            "Leave the context out.",
        ));
    }
    if task.turns.iter().filter(|turn| turn.by == Speaker::Client).count() >= MOST_MESSAGES {
        let message = format!("A task takes at most {MOST_MESSAGES} messages.");
        return Err(Error::refused(Code::TooManyMessages, message, "Cancel it, and start another."));
    }
    let state = if task.state == TaskState::Asking { TaskState::Working } else { task.state };
    task.say(tx, Turn { state, ..said })?;
    Ok(task)
}

pub(super) fn cancel(home: &Home, task: &mut Task, by: &str) -> Result<()> {
    end(home, task, by, TaskState::Cancelled, &format!("{by} cancelled the task."))
}

fn end(home: &Home, task: &mut Task, by: &str, state: TaskState, why: &str) -> Result<()> {
    // First the run, so that a crash in between cannot leave a cancelled task's effects going.
    home.store.read(|conn| task.refresh(conn))?;
    if task.state.has_ended() {
        return Ok(());
    }
    runs::wind_up(home, task, by)?;
    if let Stage::Planning { planning } = &task.stage {
        Plannings::of(home).cancel(planning)?;
    }
    home.store.write(|tx| {
        task.refresh(tx)?;
        if task.state.has_ended() { Ok(()) } else { task.say(tx, Turn::new(Speaker::Agent, state, why)?) }
    })?;
    runs::wind_up(home, task, by)
}

impl AgentDesk {
    /// The client that a person gave this token to.
    pub fn client_with(&self, token: &str) -> Result<Option<Client>> {
        let clients = self.home.store.read(|conn| settings::all::<Client>(conn, CLIENT))?;
        Ok(clients.into_iter().find(|client| client.has_token(token)))
    }
}
