//! One process's charge of a given task: what to send next, and recording what the agent says.

use super::{preview, signing};
use crate::Result;
use crate::features::a2a::task::{Event, PREFIX, Task};
use crate::features::a2a::{
    Ask, Item, Product, ProductPart, Prompt, RemoteAgent, Reply, Speaker, TaskState, Tasks, Trouble, Turn,
};
use crate::features::questions;
use crate::home::Home;
use crate::record::ownership::{self, Ownership};
use crate::record::{Tx, artifacts, streams};
use crate::tools::connections::secrets;
use countersign_model::digest::sha256;
use countersign_model::id::TaskId;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

const MOST_ITEMS: usize = 10_000;
const MOST_TURNS: usize = 10_000;
const MOST_BYTES: usize = 50_000_000;

/// A given task that this process alone carries. After an error, drop it and take it again.
pub struct OwnedTask {
    home: Home,
    task: Task,
    /// About how much of the record the task takes.
    bytes: usize,
    _ownership: Ownership,
}

/// A message that the agent has not confirmed.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Letter {
    pub message: String,
    pub text: String,
    pub reply: Option<(Prompt, Reply)>,
    /// The id of the message that it answers.
    pub asked_in: Option<String>,
    /// It left before, and may have arrived.
    pub may_have_arrived: bool,
}

/// One thing that the agent said.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Heard {
    /// The same id is heard once.
    pub message: String,
    /// Absent for a message that says nothing about it.
    pub state: Option<TaskState>,
    pub text: String,
    pub prompt: Option<Prompt>,
    pub found: Vec<Item>,
    pub steps_done: Vec<String>,
}

impl Tasks {
    /// `None` if a live process has it.
    pub fn take_given(&self, id: &TaskId) -> Result<Option<OwnedTask>> {
        if self.is_wound_up(id)? {
            return Ok(None);
        }
        let Some(ownership) = ownership::try_take(&self.data_folder, id)? else { return Ok(None) };
        self.store.read(|conn| {
            let bytes = streams::bytes(conn, &format!("{PREFIX}{id}"))?;
            let task = super::load_given(conn, id)?;
            Ok(Some(OwnedTask {
                home: Home::clone(self),
                task,
                bytes: bytes as usize,
                _ownership: ownership,
            }))
        })
    }
}

impl OwnedTask {
    pub fn agent(&self) -> Result<RemoteAgent> {
        Tasks::of(&self.home).remote_agent(&self.task.opening.peer)
    }

    pub fn state(&self) -> TaskState {
        self.task.state
    }

    pub fn trouble(&self) -> Option<&Trouble> {
        self.task.trouble.as_ref()
    }

    /// The agent's ids for the task and its context, once it has given them.
    pub fn remote(&self) -> Option<(String, String)> {
        self.task.remote.clone()
    }

    pub fn letter(&self) -> Option<Letter> {
        let (before, turn) = self.task.turns.split_at(self.task.pending?);
        let asked = before.iter().rfind(|turn| turn.prompt.is_some());
        (self.task.state == TaskState::Working).then(|| Letter {
            message: turn[0].message.clone(),
            text: turn[0].text.clone(),
            reply: asked.and_then(|asked| asked.prompt.clone()).zip(turn[0].reply.clone()),
            asked_in: asked.map(|asked| asked.message.clone()),
            may_have_arrived: self.task.is_sending,
        })
    }

    /// Takes in what people have done: replies, cancelling, and decisions about the previewed plan.
    pub fn catch_up(&mut self) -> Result<()> {
        self.home.store.read(|conn| self.task.refresh(conn))?;
        signing::follow(&self.home, &mut self.task)
    }

    /// Records that the letter is about to leave. False if it must not, since the task was cancelled.
    pub fn sending(&mut self) -> Result<bool> {
        self.catch_up()?;
        self.change(|_, task, tx| match task.state {
            TaskState::Working => task.append(tx, Event::Sending { is_sending: true }),
            _ => Ok(()),
        })?;
        Ok(self.task.state == TaskState::Working)
    }

    /// The letter provably did not arrive.
    pub fn not_sent(&mut self) -> Result<()> {
        self.change(|_, task, tx| task.append(tx, Event::Sending { is_sending: false }))
    }

    pub fn delivered(&mut self, remote: Option<(String, String)>) -> Result<()> {
        self.change(|_, task, tx| task.append(tx, Event::Delivered { remote }))
    }

    pub fn set_trouble(&mut self, mut trouble: Option<Trouble>) -> Result<()> {
        trouble.iter_mut().for_each(|trouble| secrets::scrub(&mut trouble.message));
        match self.task.trouble == trouble {
            true => Ok(()),
            false => self.change(|_, task, tx| task.append(tx, Event::Troubled { trouble })),
        }
    }

    /// Ends the task on Countersign's word, as when the agent has forgotten it.
    pub fn end(&mut self, state: TaskState, why: &str) -> Result<()> {
        self.change(|_, task, tx| task.say(tx, Turn::new(Speaker::Desk, state, why)?))?;
        self.catch_up()
    }

    /// Stores a file that the agent sent, and gives its name as an artifact.
    pub fn keep_file(&mut self, bytes: &[u8]) -> Result<String> {
        let name = sha256(&[bytes]);
        let mut parts = self.task.products.iter().flat_map(|product| &product.parts);
        let is_kept =
            parts.any(|part| matches!(part, ProductPart::File { artifact, .. } if *artifact == name));
        if is_kept || !self.has_room(bytes.len())? {
            return Ok(name);
        }
        self.home.store.write(|tx| artifacts::put(tx, bytes))
    }

    /// `continues` adds to the product of the same id, instead of replacing it.
    pub fn produce(&mut self, product: Product, continues: bool) -> Result<()> {
        let (product, bytes) = scrubbed(&product)?;
        if (!continues && self.task.products.contains(&product)) || !self.has_room(bytes)? {
            return Ok(());
        }
        self.change(|_, task, tx| task.append(tx, Event::Produced { product, continues }))
    }

    pub fn hear(&mut self, mut heard: Heard) -> Result<()> {
        if let Some(at) = self.task.turns.iter().rposition(|turn| turn.message == heard.message) {
            // A question that is seen again is no new question. Only a new state can be news.
            let is_dealt_with =
                heard.prompt.is_some() || self.task.turns[at..].iter().any(|it| it.by == Speaker::Client);
            let Some(state) = heard.state.filter(|state| state.has_ended() || !is_dealt_with) else {
                return Ok(());
            };
            heard = Heard { message: heard.message, state: Some(state), ..Heard::default() };
        }
        let mut new_ids = HashSet::new();
        heard.found.retain(|item| !self.task.item_ids.contains(&item.id) && new_ids.insert(item.id.clone()));
        let is_empty = heard.text.is_empty() && heard.prompt.is_none() && heard.found.is_empty();
        if is_empty && heard.steps_done.is_empty() && heard.state.is_none_or(|state| state == self.task.state)
        {
            return Ok(());
        }
        let (heard, bytes) = scrubbed(&heard)?;
        if self.task.item_ids.len() + new_ids.len() > MOST_ITEMS {
            return self.give_up("The agent found more than 10,000 items, so the task was cancelled.");
        }
        if !self.has_room(bytes)? && !heard.state.is_some_and(TaskState::has_ended) {
            return Ok(());
        }
        self.change(|home, task, tx| record(home, task, tx, heard))
    }

    fn has_room(&mut self, bytes: usize) -> Result<bool> {
        self.bytes += bytes;
        let has_room = self.bytes <= MOST_BYTES && self.task.turns.len() < MOST_TURNS;
        if !has_room {
            self.give_up("The agent sent more than 10,000 messages or 50 MB, so the task was cancelled.")?;
        }
        Ok(has_room)
    }

    fn give_up(&mut self, why: &str) -> Result<()> {
        match self.task.state {
            TaskState::Cancelling => Ok(()),
            _ => self.change(|_, task, tx| super::cancel(tx, task, why)),
        }
    }

    fn change(&mut self, work: impl FnOnce(&Home, &mut Task, &Tx) -> Result<()>) -> Result<()> {
        self.home.store.write(|tx| {
            self.task.refresh(tx)?;
            if self.task.state.has_ended() { Ok(()) } else { work(&self.home, &mut self.task, tx) }
        })
    }
}

/// The value without any secret that the agent echoes, and its size.
fn scrubbed<T: Serialize + for<'a> Deserialize<'a>>(value: &T) -> Result<(T, usize)> {
    let mut json = serde_json::to_value(value)?;
    secrets::scrub_value(&mut json);
    let bytes = json.to_string().len();
    Ok((serde_json::from_value(json)?, bytes))
}

fn record(home: &Home, task: &mut Task, tx: &Tx, heard: Heard) -> Result<()> {
    let Heard { message, state, text, prompt, found, steps_done } = heard;
    let is_unsigned = matches!(task.asked(), Some(Ask::Preview { .. }));
    let went_on = is_unsigned && (state == Some(TaskState::Completed) || !steps_done.is_empty());
    // While a reply is still in the outbox, whatever the agent asks is from before it.
    let is_listening = task.state != TaskState::Cancelling && task.pending.is_none();
    let (state, prompt) = match (state, prompt) {
        (Some(state), _) if state.has_ended() => (state, None),
        _ if !is_listening => (task.state, None),
        (_, Some(prompt)) => (TaskState::Asking, Some(prompt)),
        (Some(TaskState::Asking), None) if task.asked().is_none() => {
            (TaskState::Asking, Some(Prompt { id: String::new(), ask: Ask::Words }))
        }
        (Some(state), None) if !is_unsigned => (state, None),
        _ => (task.state, None),
    };
    let mut turn = Turn { message, found, steps_done, prompt, ..Turn::new(Speaker::Agent, state, text)? };
    let remark = prepare(task, &mut turn);
    if let Some(Prompt { ask: Ask::Preview { preview }, .. }) = &turn.prompt
        && let Err(error) = preview::file(home, tx, task, preview, &turn.text)?
    {
        // Words must never stand in for a signature, so a preview that is no plan ends the task.
        task.say(tx, Turn { state: TaskState::Working, prompt: None, ..turn })?;
        return super::cancel(tx, task, &format!("The agent's plan cannot be approved. {error}"));
    }
    task.say(tx, turn)?;
    if let Some(remark) = remark {
        task.say(tx, Turn::new(Speaker::Desk, state, remark)?)?;
    }
    match (went_on, state.has_ended()) {
        (false, _) => Ok(()),
        (true, true) => {
            task.say(tx, Turn::new(Speaker::Desk, state, "The agent finished without an approval.")?)
        }
        (true, false) => {
            super::cancel(tx, task, "The agent began without an approval, so the task was cancelled.")
        }
    }
}

/// Makes the turn's prompt ready for a person, and gives a remark if one is due.
fn prepare(task: &Task, turn: &mut Turn) -> Option<String> {
    let prompt = turn.prompt.as_mut()?;
    let flaw = match &mut prompt.ask {
        Ask::Questions { questions: asked } => {
            let all = questions::answerable(asked.iter().map(|it| it.question.clone()).collect());
            all.map(|all| asked.iter_mut().zip(all).for_each(|(it, fit)| it.question = fit)).err()?.message
        }
        Ask::Selection { items, min, max } => {
            if items.is_empty() {
                items.extend(task.found().chain(&turn.found).cloned());
            }
            let mut ids = HashSet::new();
            items.retain(|item| ids.insert(item.id.clone()));
            *max = (*max).min(u32::try_from(items.len()).unwrap_or(u32::MAX));
            (min > max || items.len() > MOST_ITEMS).then_some("No choice can meet its limits.")?.into()
        }
        Ask::Preview { preview } => {
            let remark = "The agent asked to start by itself. It gets no yes until the plan is signed.";
            return preview.wanted_to_start.then(|| remark.into());
        }
        Ask::Words | Ask::Schedule { .. } => return None,
    };
    prompt.ask = Ask::Words;
    Some(format!("The agent's form cannot be shown. {flaw} Answer in words."))
}
