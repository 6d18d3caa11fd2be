//! Tasks as a person sees them.

use super::task::Task;
use super::{Item, Phase, Product, Prompt, Speaker, TaskState, Tasks, Trouble};
use crate::Result;
use crate::features::contract::{About, Feature, InboxItem};
use crate::plans::requests;
use crate::record::Db;
use countersign_model::id::{PlanId, RunId, TaskId};
use jiff::Timestamp;
use serde::Serialize;
use specta::Type;

const MOST_ENDED: u32 = 50;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct TaskSummary {
    pub task: TaskId,
    pub title: String,
    /// The agent that it was given to, or the client that sent it.
    pub peer: String,
    /// Countersign is the agent.
    pub is_served: bool,
    pub state: TaskState,
    pub phase: Option<Phase>,
    /// It cannot go on without the person at this computer.
    pub needs_person: bool,
    /// The plan whose request in the inbox is what it waits for.
    pub waits_as_plan: Option<PlanId>,
    pub trouble: Option<Trouble>,
    #[specta(type = String)]
    pub updated_at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct TaskView {
    #[serde(flatten)]
    pub summary: TaskSummary,
    /// The phases that the agent has, and those that it has been through.
    pub phases: Vec<Phase>,
    pub passed: Vec<Phase>,
    pub conversation: Vec<Remark>,
    /// What waits for a reply.
    pub prompt: Option<Prompt>,
    /// The id of the message that asks it. A reply names it, so that it cannot land on a later question.
    pub asked_in: Option<String>,
    pub found: Vec<Item>,
    pub results: Vec<Product>,
    pub plan: Option<PlanId>,
    pub run: Option<RunId>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
#[serde(rename = "TaskRemark")]
pub struct Remark {
    pub by: Speaker,
    pub text: String,
    #[specta(type = String)]
    pub at: Timestamp,
}

fn summary(conn: &Db, task: &Task) -> Result<TaskSummary> {
    let is_served = task.opening.client.is_some();
    let trouble = task.trouble.clone().filter(|_| !task.state.has_ended());
    let is_stuck = trouble.as_ref().is_some_and(|trouble| trouble.needs_person);
    let request = task.plan.as_ref().map(|(plan, _)| requests::find_open(conn, plan)).transpose()?.flatten();
    Ok(TaskSummary {
        task: task.id.clone(),
        title: task.opening.title.clone(),
        peer: task.opening.peer.clone(),
        is_served,
        state: task.state,
        phase: task.phase,
        needs_person: !is_served && (task.state == TaskState::Asking || is_stuck),
        waits_as_plan: request.filter(|_| !task.state.has_ended()).map(|request| request.plan),
        trouble,
        updated_at: task.updated_at(),
    })
}

impl Tasks {
    /// The unfinished tasks, and with `ended` the last 50 others too. The last changed comes first.
    pub fn list(&self, ended: bool) -> Result<Vec<TaskSummary>> {
        let query = "SELECT id FROM tasks WHERE open OR id IN
                     (SELECT id FROM tasks WHERE NOT open ORDER BY updated_at DESC LIMIT ?1)
                     ORDER BY updated_at DESC";
        self.store.read(|conn| {
            let ids = conn.column(query, [if ended { MOST_ENDED } else { 0 }])?;
            ids.iter().map(|id| summary(conn, &Task::load(conn, id)?)).collect()
        })
    }

    pub fn get(&self, id: &TaskId) -> Result<TaskView> {
        let (summary, task) = self.store.read(|conn| {
            let task = Task::load(conn, id)?;
            Ok((summary(conn, &task)?, task))
        })?;
        let was_in = |phase: &Phase| match phase {
            Phase::Discovery => task.found().next().is_some(),
            _ => task.turns.iter().flat_map(|turn| &turn.prompt).any(|it| it.ask.phase() == Some(*phase)),
        };
        let is_shown = |phase: &Phase| task.opening.phases.contains(phase) || was_in(phase);
        let spoken = task.turns.iter().filter(|turn| !turn.text.is_empty());
        let asked = task.last_asked().filter(|_| task.state == TaskState::Asking);
        Ok(TaskView {
            summary,
            phases: Phase::FIVE.into_iter().filter(is_shown).collect(),
            passed: Phase::FIVE.into_iter().filter(was_in).collect(),
            conversation: spoken.map(|it| Remark { by: it.by, text: it.text.clone(), at: it.at }).collect(),
            prompt: asked.map(|(_, prompt)| prompt.clone()),
            asked_in: asked.map(|(turn, _)| turn.message.clone()),
            found: task.found().cloned().collect(),
            results: task.products,
            plan: task.plan.map(|(plan, _)| plan),
            run: task.run,
        })
    }
}

/// What is due is found by the code that speaks the protocol, which a host plugs in.
impl Feature for Tasks {
    fn trouble(&self) -> &'static str {
        "Tasks with agents could not be read"
    }

    /// One that waits for its plan's approval is there as that plan.
    fn waiting(&self) -> Result<Vec<InboxItem>> {
        let item = |it: TaskSummary| {
            let stuck = it.trouble.filter(|trouble| trouble.needs_person).map(|trouble| trouble.message);
            let about = About::Task { task: it.task.clone(), is_stuck: stuck.is_some() };
            let line =
                if stuck.is_some() { "This task is stuck." } else { "An agent waits for your answer." };
            let message = stuck.unwrap_or_else(|| "Waits for your answer.".into());
            InboxItem {
                asked_by: Some(it.peer),
                since: Some(it.updated_at),
                notice: Some(line),
                ..InboxItem::new(about, &it.task, it.title, message)
            }
        };
        let tasks = self.list(false)?.into_iter();
        Ok(tasks.filter(|it| it.needs_person && it.waits_as_plan.is_none()).map(item).collect())
    }
}
