//! Countersign as a client: it carries a person's tasks to other agents, and their words back.

mod card;
mod listen;
mod rpc;

pub use card::read_card;

use super::background::{Background, Pulse};
use super::plan_mode::replies;
use a2a::{Message, Part, Role, StreamResponse, error_code, methods};
use countersign_core::Result;
use countersign_core::api::Desk;
use countersign_core::features::a2a::{Letter, OwnedTask, TaskState, Trouble};
use countersign_model::id::TaskId;
use rpc::{Fault, Rpc};
use serde_json::{Value, json};
use std::time::Duration;
use tokio::task::block_in_place;
use tokio::time::sleep;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// Carries tasks for as long as it is kept. Of several processes, one carries each task.
pub struct Courier {
    background: Background,
}

impl Courier {
    /// Carries every task that was given to another agent, now or later.
    pub fn start(desk: &Desk) -> Result<Self> {
        let lister = desk.clone();
        Self::carrying(desk, move || lister.tasks().open_given())
    }

    pub fn start_for(desk: &Desk, task: &TaskId) -> Result<Self> {
        let task = task.to_owned();
        Self::carrying(desk, move || Ok(vec![task.clone()]))
    }

    pub(super) fn health(&self) -> Result<()> {
        self.background.health()
    }

    /// Stops, once what the agent has said so far has been acted on. Dropping it does not wait for that.
    pub fn finish(self) {
        self.background.finish();
    }

    fn carrying(desk: &Desk, open: impl Fn() -> Result<Vec<TaskId>> + Send + 'static) -> Result<Self> {
        let (background, desk) = (Background::start(desk.for_agent(""))?, desk.clone());
        background.tend(open, move |task, pulse| {
            let desk = desk.clone();
            async move {
                match block_in_place(|| desk.tasks().take_given(&task))? {
                    Some(owned) => Trip { owned, pulse }.carry().await,
                    None => Ok(()),
                }
            }
        });
        Ok(Self { background })
    }
}

struct Trip {
    owned: OwnedTask,
    pulse: Pulse,
}

impl Trip {
    async fn carry(mut self) -> Result<()> {
        let mut pause = FIRST_PAUSE;
        loop {
            block_in_place(|| self.owned.catch_up())?;
            let before = self.owned.state();
            if before.has_ended() {
                return Ok(());
            }
            if self.owned.trouble().is_some_and(|trouble| trouble.needs_person) {
                self.pulse.next().await;
                continue;
            }
            let trouble =
                self.exchange().await.err().map(|fault| self.trouble_from(fault)).transpose()?.flatten();
            let is_due = trouble.is_none() && (self.owned.letter().is_some() || self.owned.state() != before);
            block_in_place(|| self.owned.set_trouble(trouble))?;
            pause = if is_due { FIRST_PAUSE } else { (pause * 2).min(LONGEST_PAUSE) };
            if !is_due {
                tokio::select! {
                    () = sleep(pause) => {}
                    news = self.news_from_people() => { news?; pause = FIRST_PAUSE }
                }
            }
        }
    }

    /// Returns when there is something new to tell the agent.
    async fn news_from_people(&mut self) -> Result<()> {
        let progress = |owned: &OwnedTask| (owned.state(), owned.trouble().is_some());
        let before = progress(&self.owned);
        while progress(&self.owned) == before {
            self.pulse.next().await;
            block_in_place(|| self.owned.catch_up())?;
        }
        Ok(())
    }

    /// Waits for the agent, unless people have news first. Before the agent names the task, it cannot be told any.
    async fn unless_news<T>(
        &mut self,
        answer: impl Future<Output = Result<T, Fault>>,
    ) -> Result<Option<T>, Fault> {
        if self.owned.remote().is_none() {
            return answer.await.map(Some);
        }
        tokio::select! {
            answer = answer => answer.map(Some),
            news = self.news_from_people() => Ok(news.map(|()| None)?),
        }
    }

    async fn exchange(&mut self) -> Result<(), Fault> {
        let rpc = block_in_place(|| Rpc::new(self.owned.agent()?)).map_err(Fault::Unusable)?;
        let task = self.owned.remote().map(|(task, _)| task);
        match (self.owned.state(), self.owned.letter(), task) {
            (TaskState::Cancelling, _, None) => {
                let why = "The agent never named the task, so it could not be told to stop.";
                Ok(block_in_place(|| self.owned.end(TaskState::Cancelled, why))?)
            }
            (TaskState::Cancelling, _, Some(task)) => {
                match rpc.call(methods::CANCEL_TASK, json!({"id": task})).await {
                    Ok(cancelled) => self.take(StreamResponse::Task(cancelled)),
                    Err(fault @ Fault::Answered { .. }) => self.look_or(&rpc, &task, fault).await,
                    Err(fault) => Err(fault),
                }
            }
            (_, Some(letter), task) => self.deliver(&rpc, letter, task).await,
            (_, None, None) => {
                Ok(block_in_place(|| self.owned.end(TaskState::Completed, "The agent has answered."))?)
            }
            (state, None, Some(task)) if rpc.streams() && state != TaskState::Asking => {
                match self.follow(&rpc, methods::SUBSCRIBE_TO_TASK, json!({"id": task})).await {
                    // A finished task has no stream, and some agents have none for a waiting one.
                    Ok(true) => Ok(()),
                    Ok(false) | Err(Fault::Answered { .. } | Fault::Lost(_)) => self.look(&rpc, &task).await,
                    Err(fault) => Err(fault),
                }
            }
            (_, None, Some(task)) => self.look(&rpc, &task).await,
        }
    }

    async fn look(&mut self, rpc: &Rpc, task: &str) -> Result<(), Fault> {
        let seen = self.unless_news(rpc.call(methods::GET_TASK, json!({"id": task}))).await?;
        seen.map_or(Ok(()), |task| self.take(StreamResponse::Task(task)))
    }

    /// A refusal is no trouble if the task turns out to have ended.
    async fn look_or(&mut self, rpc: &Rpc, task: &str, refusal: Fault) -> Result<(), Fault> {
        self.look(rpc, task).await?;
        if self.owned.state().has_ended() { Ok(()) } else { Err(refusal) }
    }

    /// A letter that may have arrived is sent again only if the agent's own account shows that it did not.
    async fn deliver(&mut self, rpc: &Rpc, letter: Letter, task: Option<String>) -> Result<(), Fault> {
        if letter.may_have_arrived {
            let task = task.as_ref().ok_or(Fault::Unsure)?;
            let seen: a2a::Task = rpc.call(methods::GET_TASK, json!({"id": task})).await?;
            let is_unmoved = seen.status.state == a2a::TaskState::InputRequired
                && seen
                    .status
                    .message
                    .as_ref()
                    .is_none_or(|asked| Some(&asked.message_id) == letter.asked_in.as_ref());
            if !is_unmoved || seen.history.iter().flatten().any(|it| it.message_id == letter.message) {
                block_in_place(|| self.owned.delivered(None))?;
                return self.take(StreamResponse::Task(seen));
            }
        }
        let params = json!({"message": self.message(rpc, letter), "configuration": {"returnImmediately": !rpc.streams()}});
        if !block_in_place(|| self.owned.sending())? {
            return Ok(());
        }
        let method = if rpc.streams() { methods::SEND_STREAMING_MESSAGE } else { methods::SEND_MESSAGE };
        match (self.follow(rpc, method, params).await, task) {
            (Err(fault @ (Fault::Unreachable(_) | Fault::Refused(_))), _) => {
                block_in_place(|| self.owned.not_sent())?;
                Err(fault)
            }
            (Err(fault @ Fault::Answered { .. }), Some(task)) => self.look_or(rpc, &task, fault).await,
            (Err(Fault::Answered { message, .. }), None) if self.owned.remote().is_none() => {
                Ok(block_in_place(|| {
                    self.owned.end(TaskState::Failed, &format!("The agent refused the task: {message}"))
                })?)
            }
            // A stream that drops after the agent has the message is simply opened again.
            (Err(Fault::Lost(_)), _) if self.owned.letter().is_none() => Ok(()),
            (other, _) => other.map(drop),
        }
    }

    fn message(&self, rpc: &Rpc, letter: Letter) -> Message {
        let payload = letter.reply.as_ref().and_then(|(prompt, reply)| replies::write(prompt, reply));
        let parts = [Part::text(letter.text)].into_iter().chain(payload.map(Part::data)).collect();
        let (task_id, context_id) = self.owned.remote().unzip();
        let extensions = rpc.extension().map(|uri| vec![uri.into()]);
        Message {
            message_id: letter.message,
            task_id,
            context_id,
            extensions,
            ..Message::new(Role::User, parts)
        }
    }

    /// Takes in every answer to the call. True if it stopped for news, or because the task has ended.
    async fn follow(&mut self, rpc: &Rpc, method: &str, params: Value) -> Result<bool, Fault> {
        let Some(mut answers) = self.unless_news(rpc.open(method, params)).await? else { return Ok(true) };
        let mut is_first = method != methods::SUBSCRIBE_TO_TASK;
        loop {
            let Some(next) = self.unless_news(answers.next()).await? else { return Ok(true) };
            let Some(answer) = next else {
                return if is_first { Err(Fault::Lost("it sent no answer".into())) } else { Ok(false) };
            };
            block_in_place(|| self.owned.set_trouble(None))?;
            match std::mem::take(&mut is_first) {
                true => block_in_place(|| listen::first(&mut self.owned, answer))?,
                false => self.take(answer)?,
            }
            let state = self.owned.state();
            if state.has_ended() || state == TaskState::Cancelling || self.owned.letter().is_some() {
                return Ok(true);
            }
        }
    }

    fn take(&mut self, answer: StreamResponse) -> Result<(), Fault> {
        Ok(block_in_place(|| listen::take(&mut self.owned, answer))?)
    }

    fn trouble_from(&mut self, fault: Fault) -> Result<Option<Trouble>> {
        let by_itself = "Countersign keeps trying by itself.";
        let (message, hint, needs_person) = match fault {
            Fault::Ours(error) => return Err(error),
            Fault::Answered { code: error_code::TASK_NOT_FOUND, .. } => {
                let state = if self.owned.state() == TaskState::Cancelling {
                    TaskState::Cancelled
                } else {
                    TaskState::Failed
                };
                return block_in_place(|| self.owned.end(state, "The agent no longer knows the task."))
                    .map(|()| None);
            }
            Fault::Unreachable(why) => {
                (format!("The agent cannot be reached: {why}."), by_itself.into(), false)
            }
            Fault::Lost(why) => (format!("The agent's answer was lost: {why}."), by_itself.into(), false),
            Fault::Unusable(error) => (error.message, error.hint, true),
            Fault::Refused(why) => {
                (why, "Check the agent's address and token in Settings, then try again.".into(), true)
            }
            Fault::Answered { message, .. } => {
                (format!("The agent refused: {message}"), "Try again, or cancel the task.".into(), true)
            }
            Fault::Unsure => (
                "The task was sent, but the agent's answer was lost. It may be working on it.".into(),
                "Check with the agent. Trying again sends the task a second time.".into(),
                true,
            ),
        };
        Ok(Some(Trouble { message, hint, needs_person }))
    }
}
