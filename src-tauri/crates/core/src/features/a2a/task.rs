//! One task as the record tells it. Both directions share it: a client speaks, and an agent answers.

use super::served::Stage;
use super::{Ask, Item, Phase, Product, Prompt, Speaker, TaskState, Trouble, Turn};
use crate::plans::requests::{self, RequestState};
use crate::record::{self, Db, Tx, events, streams};
use crate::{Code, Error, Result};
use countersign_model::id::{PlanId, RunId, TaskId};
use countersign_model::plan::Plan;
use countersign_model::schedule::Timing;
use jiff::Timestamp;
use rusqlite::params;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashSet};

pub(crate) const PREFIX: &str = "task:";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Opening {
    /// The agent's name, or the client's.
    pub peer: String,
    /// Whose token sent it, if Countersign serves it.
    pub client: Option<String>,
    pub context: String,
    pub title: String,
    /// The phases that the agent's card names.
    pub phases: Vec<Phase>,
    pub timing: Option<Timing>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(super) enum Event {
    Opened(Opening),
    Said(Box<Turn>),
    Produced {
        product: Product,
        continues: bool,
    },
    /// The last message is about to leave, or provably has not.
    Sending {
        is_sending: bool,
    },
    Delivered {
        remote: Option<(String, String)>,
    },
    Troubled {
        trouble: Option<Trouble>,
    },
    Filed {
        plan: PlanId,
        version: u32,
    },
    Ran {
        run: Option<RunId>,
    },
    Staged {
        stage: Stage,
        draft: Option<Box<Plan>>,
    },
}

#[derive(Debug, Clone)]
pub struct Task {
    pub id: TaskId,
    pub state: TaskState,
    pub phase: Option<Phase>,
    /// Oldest first.
    pub turns: Vec<Turn>,
    pub products: Vec<Product>,
    /// The plan that stands for it here, and the version that the task made.
    pub plan: Option<(PlanId, u32)>,
    pub run: Option<RunId>,
    pub(super) opening: Opening,
    /// The other agent's ids for the task and its context.
    pub(super) remote: Option<(String, String)>,
    /// The position of the client's message that has not been delivered, or not been dealt with.
    pub(super) pending: Option<usize>,
    pub(super) is_sending: bool,
    pub(super) trouble: Option<Trouble>,
    pub(super) stage: Stage,
    pub(super) draft: Plan,
    pub(super) item_ids: HashSet<String>,
    seq: i64,
}

pub(super) fn unknown(id: &TaskId) -> Error {
    Error::bad_input(
        Code::UnknownTask,
        format!("There is no task “{id}”."),
        "Choose one from the list of tasks.",
    )
}

impl Task {
    fn blank(id: &TaskId, opening: Opening, seq: i64) -> Self {
        Self {
            id: id.into(),
            state: TaskState::Working,
            phase: None,
            turns: Vec::new(),
            products: Vec::new(),
            plan: None,
            run: None,
            opening,
            remote: None,
            pending: None,
            is_sending: false,
            trouble: None,
            stage: Stage::New,
            draft: Plan::default(),
            item_ids: HashSet::new(),
            seq,
        }
    }

    pub(super) fn open(tx: &Tx, opening: Opening, first: Turn) -> Result<Self> {
        let id = record::new_id("task")?;
        let seq = events::append(tx, &format!("{PREFIX}{id}"), &Event::Opened(opening.clone()))?;
        let mut task = Self::blank(&id, opening, seq);
        task.say(tx, first)?;
        Ok(task)
    }

    pub(super) fn load(conn: &Db, id: &TaskId) -> Result<Self> {
        let begin = |events::Recorded { seq, event, .. }| match event {
            Event::Opened(opening) => Ok(Self::blank(id, opening, seq)),
            _ => Err(unknown(id)),
        };
        events::fold(conn, &format!("{PREFIX}{id}"), begin, Self::take_in)?.ok_or_else(|| unknown(id))
    }

    fn take_in(&mut self, recorded: events::Recorded<Event>) -> Result<()> {
        self.apply(recorded.seq, recorded.event);
        Ok(())
    }

    /// Reads only what any process has recorded since.
    pub(super) fn refresh(&mut self, conn: &Db) -> Result<()> {
        events::follow(conn, &format!("{PREFIX}{}", self.id), self.seq, |it| self.take_in(it))
    }

    /// The task must be fresh in this transaction, and must be dropped if that fails.
    pub(super) fn append(&mut self, tx: &Tx, event: Event) -> Result<()> {
        let seq = events::append(tx, &format!("{PREFIX}{}", self.id), &event)?;
        let was_open = !self.state.has_ended();
        self.apply(seq, event);
        if let Some((plan, _)) = self.plan.as_ref().filter(|_| was_open && self.state.has_ended()) {
            requests::close(tx, plan, RequestState::Replaced, "Countersign", "The task has ended.")?;
        }
        let save = "INSERT INTO tasks VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
                    ON CONFLICT DO UPDATE SET state = ?4, open = ?5, run = ?6, updated_at = ?7";
        self.with_row(|row| tx.prepare_cached(save)?.execute(row)).map(drop)
    }

    pub(super) fn say(&mut self, tx: &Tx, turn: Turn) -> Result<()> {
        self.append(tx, Event::Said(Box::new(Turn { at: tx.now(), ..turn })))
    }

    fn with_row<T>(&self, work: impl FnOnce(&[&dyn rusqlite::ToSql]) -> rusqlite::Result<T>) -> Result<T> {
        let Opening { client, context, .. } = &self.opening;
        let (state, at) = (record::word(self.state)?, self.updated_at().as_millisecond());
        let run = self.run.as_ref().filter(|_| client.is_none());
        Ok(work(params![self.id, client, context, state, !self.state.has_ended(), run, at])?)
    }

    fn apply(&mut self, seq: i64, event: Event) {
        self.seq = seq;
        match event {
            Event::Opened(_) => {}
            Event::Said(turn) => self.apply_turn(*turn),
            Event::Produced { product, continues } => self.apply_product(product, continues),
            Event::Sending { is_sending } => self.is_sending = is_sending,
            Event::Delivered { remote } => {
                (self.pending, self.is_sending) = (None, false);
                self.remote = self.remote.take().or(remote);
            }
            Event::Troubled { trouble } => self.trouble = trouble,
            Event::Filed { plan, version } => self.plan = Some((plan, version)),
            Event::Ran { run } => {
                self.phase = run.is_some().then_some(Phase::Work).or(self.phase);
                self.run = run;
            }
            Event::Staged { stage, draft } => {
                (self.stage, self.pending) = (stage, None);
                if let Some(draft) = draft {
                    self.draft = *draft;
                }
            }
        }
    }

    fn apply_turn(&mut self, turn: Turn) {
        let is_awaited = self.state == TaskState::Asking || self.turns.is_empty();
        if turn.by == Speaker::Client && is_awaited {
            self.pending = Some(self.turns.len());
        }
        let shown = match &turn.prompt {
            Some(prompt) => prompt.ask.phase(),
            None if !turn.found.is_empty() => Some(Phase::Discovery),
            None => {
                (turn.state == TaskState::Completed || !turn.steps_done.is_empty()).then_some(Phase::Work)
            }
        };
        (self.state, self.phase) = (turn.state, shown.or(self.phase));
        self.item_ids.extend(turn.found.iter().map(|item| item.id.clone()));
        self.turns.push(turn);
    }

    fn apply_product(&mut self, product: Product, continues: bool) {
        match self.products.iter_mut().find(|known| known.id == product.id) {
            None => self.products.push(product),
            Some(known) if !continues => *known = product,
            Some(known) => product.parts.into_iter().for_each(|part| known.push(part)),
        }
    }

    pub fn context(&self) -> &str {
        &self.opening.context
    }

    pub(crate) fn updated_at(&self) -> Timestamp {
        self.turns.last().map_or(Timestamp::UNIX_EPOCH, |turn| turn.at)
    }

    /// The last thing that was asked, and its message, whether or not it has been answered.
    pub(super) fn last_asked(&self) -> Option<(&Turn, &Prompt)> {
        self.turns.iter().rev().find_map(|turn| Some((turn, turn.prompt.as_ref()?)))
    }

    /// What waits for a reply now.
    pub(super) fn asked(&self) -> Option<&Ask> {
        self.last_asked().filter(|_| self.state == TaskState::Asking).map(|(_, prompt)| &prompt.ask)
    }

    pub(super) fn found(&self) -> impl Iterator<Item = &Item> {
        self.turns.iter().flat_map(|turn| &turn.found)
    }
}

/// The runs whose steps another agent is doing, so that they wait for nobody here.
pub(crate) fn runs_done_elsewhere(conn: &Db) -> Result<Vec<RunId>> {
    conn.column("SELECT run FROM tasks WHERE open AND run NOT NULL", [])
}

/// Compares the tables with the record.
pub(crate) fn verify(conn: &Db, id: &TaskId) -> Result<()> {
    let altered = || Error::altered(format!("The task {id}"));
    let task =
        Task::load(conn, id).map_err(|error| if error.is(Code::UnknownTask) { altered() } else { error })?;
    let same = "SELECT 1 FROM tasks WHERE id = ?1
                AND (client, context, state, open, run, updated_at) IS (?2, ?3, ?4, ?5, ?6, ?7)";
    let listed = "SELECT message FROM task_messages WHERE task = ?1 AND client IS ?2";
    let listed = BTreeSet::from_iter(conn.column(listed, params![id, task.opening.client])?);
    let received =
        task.turns.iter().filter(|turn| turn.by == Speaker::Client && task.opening.client.is_some());
    let is_whole = listed == received.map(|turn| turn.message.clone()).collect();
    (is_whole && task.with_row(|row| conn.prepare_cached(same)?.exists(row))?)
        .then_some(())
        .ok_or_else(altered)
}

/// Those that the table or the record knows, so that one missing from either is noticed.
pub(crate) fn every_id(conn: &Db) -> Result<BTreeSet<TaskId>> {
    Ok(conn.column("SELECT id FROM tasks", [])?.into_iter().chain(streams::under(conn, PREFIX)?).collect())
}

pub(crate) fn is_open(conn: &Db, task: &TaskId) -> Result<bool> {
    Ok(conn.prepare_cached("SELECT 1 FROM tasks WHERE id = ?1 AND open")?.exists([task])?)
}
