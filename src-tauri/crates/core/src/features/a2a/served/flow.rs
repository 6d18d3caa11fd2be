//! Takes a served task through the five phases. Each move is one transaction, so a restart goes on from it.

use super::{OwnedServedTask, draft, times, words};
use crate::features::a2a::task::{Event, Task};
use crate::features::a2a::{Ask, Prompt, Reply, Speaker, TaskState, Turn, timing_in_words};
use crate::features::clients::Sight;
use crate::features::library::Library;
use crate::features::planner::{PlanRequest, Planning, PlanningState, Plannings};
use crate::features::questions::{self, Answers, Question};
use crate::features::schedules;
use crate::plans::requests::{self, RequestState};
use crate::plans::{self, NewVersion};
use crate::record::{self, Tx};
use crate::tools::Toolbox;
use crate::{Code, Error, ErrorKind, Result};
use countersign_model::id::{PlanId, PlanningId};
use countersign_model::plan::{Args, Plan, SectionKind};
use countersign_model::schedule::Timing;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "stage", rename_all = "snake_case")]
pub(in crate::features::a2a) enum Stage {
    /// It waits for a goal or a plan.
    New,
    Planning {
        planning: PlanningId,
    },
    Inputs,
    Selecting,
    Previewing,
    Scheduling,
    /// The plan is in the inbox, or is being run.
    Filed {
        since: Timestamp,
    },
}

/// What to record next.
pub(super) struct Move {
    pub stage: Stage,
    pub draft: Option<Plan>,
    pub turns: Vec<Turn>,
}

impl Move {
    pub(super) fn asking(stage: Stage, lead: &str, ask: Ask) -> Result<Self> {
        Self::prompting(stage, lead, Prompt { id: record::new_id("prompt")?, ask })
    }

    fn prompting(stage: Stage, lead: &str, prompt: Prompt) -> Result<Self> {
        let turn = Turn::new(Speaker::Agent, TaskState::Asking, words::asking(lead, &prompt.ask))?;
        Ok(Self { stage, draft: None, turns: vec![Turn { prompt: Some(prompt), ..turn }] })
    }

    pub(super) fn record(self, tx: &Tx, task: &mut Task) -> Result<()> {
        task.append(tx, Event::Staged { stage: self.stage, draft: self.draft.map(Box::new) })?;
        self.turns.into_iter().try_for_each(|turn| task.say(tx, turn))
    }
}

impl OwnedServedTask {
    /// Does what can be done now, and gives whether the task has ended. It blocks while a planner works.
    pub fn advance(&mut self) -> Result<bool> {
        self.agent.home.store.read(|conn| self.task.refresh(conn))?;
        let outcome = match (self.task.pending, self.task.stage.clone()) {
            _ if self.task.state.has_ended() => Ok(()),
            (Some(at), _) => self.take_reply(&self.task.turns[at].clone()),
            (None, Stage::Planning { planning }) => self.follow_planner(&planning),
            (None, Stage::Filed { since }) => self.follow_run(since),
            (None, _) => Ok(()),
        };
        match outcome {
            // The computer's own failure may pass, and is tried again.
            Err(error) if error.kind == ErrorKind::Failed => return Err(error),
            Err(error) => {
                self.task = self.agent.home.store.read(|conn| Task::load(conn, &self.task.id))?;
                self.end(TaskState::Failed, &format!("{error} {}", error.hint))?;
            }
            Ok(()) => {}
        }
        Ok(self.task.state.has_ended())
    }

    pub(super) fn end(&mut self, state: TaskState, why: &str) -> Result<()> {
        super::end(&self.agent.home, &mut self.task, &self.agent.name, state, why)
    }

    /// Writes, unless the task was cancelled meanwhile.
    pub(super) fn change(&mut self, work: impl FnOnce(&Tx, &mut Task) -> Result<()>) -> Result<()> {
        self.agent.home.store.write(|tx| {
            self.task.refresh(tx)?;
            if self.task.state.has_ended() { Ok(()) } else { work(tx, &mut self.task) }
        })
    }

    pub(super) fn make(&mut self, next: Move) -> Result<()> {
        self.change(|tx, task| next.record(tx, task))
    }

    /// A reply that does not fit is explained, and the same is asked again.
    fn take_reply(&mut self, said: &Turn) -> Result<()> {
        let prompt = self.task.last_asked().map(|(_, prompt)| prompt.clone());
        let prompt = prompt.unwrap_or(Prompt { id: record::new_id("prompt")?, ask: Ask::Words });
        match words::reply_in(said, &prompt).and_then(|reply| self.act_on(reply, &prompt.ask)) {
            Err(error) if error.kind == ErrorKind::BadInput => {
                // The refused reply may have been part of a change that was rolled back.
                self.task = self.agent.home.store.read(|conn| Task::load(conn, &self.task.id))?;
                self.make(Move::prompting(self.task.stage.clone(), &words::explain(&error), prompt)?)
            }
            other => other,
        }
    }

    fn act_on(&mut self, reply: Reply, ask: &Ask) -> Result<()> {
        let (tools, mut plan) = (self.tools()?, self.task.draft.clone());
        match (self.task.stage.clone(), reply) {
            (_, Reply::Changes { plan: Some(text), .. }) => self.take_plan(&text),
            (_, Reply::Words { text }) if draft::is_plan(&text, &tools) => self.take_plan(&text),
            (Stage::New, Reply::Words { text }) => self.set_planner(PlanRequest::new(text, "")),
            (_, Reply::Words { text: feedback } | Reply::Changes { feedback, .. }) => {
                self.plan_again(&feedback)
            }
            (Stage::Planning { planning }, Reply::Answers { answers }) => {
                self.tell_planner(planning, &answers)
            }
            (_, Reply::Answers { answers }) => {
                draft::fill_inputs(&mut plan, &answers)?;
                self.make(draft::discovery(plan, &tools)?)
            }
            (_, Reply::Selected { ids }) => {
                self.make(draft::preview(draft::only(plan, &ids, &tools)?, &tools)?)
            }
            (Stage::Scheduling, Reply::No { .. }) => self.file(None),
            (_, Reply::No { .. }) => {
                self.end(TaskState::Cancelled, "The plan was declined. Nothing was done.")
            }
            (_, Reply::Rescheduled { timing }) => {
                self.file(Some(&timing.checked().map_err(schedules::bad_timing)?))
            }
            (_, Reply::Yes) => match (ask, self.wanted_timing()) {
                (Ask::Schedule { timing, .. }, _) => self.file(timing.as_ref()),
                (_, None) => self.file(None),
                (_, Some(timing)) => {
                    let (name, wording) = (self.task.opening.title.clone(), timing_in_words(&timing));
                    let ask = Ask::Schedule { name, wording, timing: Some(timing) };
                    self.make(Move::asking(Stage::Scheduling, "", ask)?)
                }
            },
        }
    }

    fn tools(&self) -> Result<Toolbox> {
        self.agent.home.store.read(|conn| self.agent.home.toolbox(conn))
    }

    /// Why the client may not see what this plan reads, if it may not.
    pub(super) fn beyond_grant(&self, plan: &Plan, inputs: &Args) -> Result<Option<String>> {
        let client = self.task.opening.client.as_deref().unwrap_or_default();
        let filed = self.task.plan.as_ref().map(|(plan, _)| plan);
        let sight = self.agent.home.store.read(|conn| Sight::load(conn, client, filed))?;
        Ok(sight.exceeded_by(plan, inputs, &self.tools()?))
    }

    /// The client's goal, unless it began with a plan.
    fn goal(&self) -> Result<Option<&str>> {
        let first = self.task.turns.first().filter(|first| first.reply.is_none()).map(|first| &*first.text);
        let tools = self.tools()?;
        Ok(first.filter(|text| !draft::is_plan(text, &tools)))
    }

    fn wanted_timing(&self) -> Option<Timing> {
        let objective = self.task.draft.section(SectionKind::Objective);
        let texts = match self.goal().ok().flatten() {
            Some(goal) => vec![goal],
            None => [&*self.task.draft.title].into_iter().chain(objective).collect(),
        };
        self.task.opening.timing.clone().or_else(|| texts.into_iter().find_map(times::in_text))
    }

    fn take_plan(&mut self, text: &str) -> Result<()> {
        let tools = self.tools()?;
        let plan = draft::read(text, &self.task.draft, &tools)?;
        let questions = plan.inputs.iter().map(Question::about_input).collect();
        self.make(draft::clarification(plan, questions, &tools)?)
    }

    fn set_planner(&mut self, mut request: PlanRequest) -> Result<()> {
        request.client.clone_from(&self.task.opening.client);
        let planning = Plannings::of(&self.agent.home).start(&request)?.id().to_owned();
        let turns = vec![Turn::new(Speaker::Agent, TaskState::Working, "Planning.")?];
        self.make(Move { stage: Stage::Planning { planning: planning.clone() }, draft: None, turns })?;
        if self.task.state.has_ended() { Plannings::of(&self.agent.home).cancel(&planning) } else { Ok(()) }
    }

    fn plan_again(&mut self, feedback: &str) -> Result<()> {
        let goal = self.goal()?.ok_or_else(|| {
            Error::bad_input(
                Code::BadAnswer,
                "You sent this plan, so you change it.",
                "Send the whole changed plan.",
            )
        })?;
        self.set_planner(PlanRequest::new(goal, feedback))
    }

    fn tell_planner(&mut self, planning: PlanningId, answers: &Answers) -> Result<()> {
        let (form, by) =
            (Plannings::of(&self.agent.home).get(&planning)?.forms.pop(), self.agent.name.clone());
        self.change(|tx, task| {
            form.iter().try_for_each(|form| questions::answer_if_open(tx, &form.form, &by, answers))?;
            Move { stage: Stage::Planning { planning }, draft: None, turns: Vec::new() }.record(tx, task)
        })
    }

    fn follow_planner(&mut self, id: &PlanningId) -> Result<()> {
        let mut planning = Plannings::of(&self.agent.home).get(id)?;
        if matches!(planning.state, PlanningState::Answered | PlanningState::Interrupted) {
            planning = match Plannings::of(&self.agent.home).resume(id) {
                Err(error) if error.is(Code::PlanningOwned) => return Ok(()),
                owned => owned?.drive(|_| {})?,
            };
        }
        let Planning { state, mut forms, plan, version, failure, problems, .. } = planning;
        match (state, forms.pop(), plan) {
            (PlanningState::Asking, Some(form), _) => {
                if self.task.asked().is_some()
                    && self.task.last_asked().is_some_and(|(_, it)| *it.id == *form.form)
                {
                    return Ok(());
                }
                let ask = Ask::Questions { questions: form.questions.into_iter().map(Into::into).collect() };
                self.make(Move::prompting(self.task.stage.clone(), "", Prompt { id: form.form.into(), ask })?)
            }
            (PlanningState::Planned, _, Some(plan)) => self.take_planned(plan, version),
            (PlanningState::NeedsRepair, ..) => Err(Error::invalid_plan(problems)),
            (PlanningState::Failed, ..) => {
                let why = failure.map(|failure| failure.message).unwrap_or_default();
                self.end(TaskState::Failed, &format!("{why} You can send a plan instead."))
            }
            (PlanningState::Cancelled, ..) => {
                self.end(TaskState::Cancelled, "A person cancelled the planning.")
            }
            _ => Ok(()),
        }
    }

    /// No approver is asked until the client has seen the plan.
    fn take_planned(&mut self, plan: PlanId, version: Option<u32>) -> Result<()> {
        let (view, by) = (Library::of(&self.agent.home).get(&plan, version)?, self.agent.name.clone());
        let open = view.content.inputs.iter().filter(|input| input.default.is_none());
        let questions = open.map(Question::about_input).collect();
        let next = draft::clarification(view.content, questions, &self.tools()?)?;
        self.change(|tx, task| {
            requests::close(tx, &plan, RequestState::Replaced, &by, "The client has not confirmed it yet.")?;
            task.append(tx, Event::Filed { plan, version: view.version.number })?;
            next.record(tx, task)
        })
    }

    /// Saves what the client confirmed, and asks for approval. Each task has a plan of its own.
    fn file(&mut self, timing: Option<&Timing>) -> Result<()> {
        let (tools, by) = (self.tools()?, self.agent.name.clone());
        if !draft::needs_approval(&self.task.draft, &tools)
            && let Some(why) = self.beyond_grant(&self.task.draft, &Args::new())?
        {
            let remedy = "A person can grant it in Countersign, under Settings, Agents.";
            return self.end(TaskState::Rejected, &format!("{why} {remedy}"));
        }
        self.change(|tx, task| {
            let note = format!("Sent as the task {}", task.id);
            let plan = task.plan.as_ref().map(|(plan, _)| plan);
            let new =
                NewVersion { plan, content: &task.draft, base: None, author: &by, note: &note, source: None };
            let saved = plans::save(tx, &tools, new)?;
            if draft::needs_approval(&task.draft, &tools) {
                requests::open(tx, &saved.plan, saved.version, &by, &Default::default())?;
            }
            let mut turns = Vec::new();
            if let Some(timing) = timing {
                schedules::propose(tx, &saved.plan, &by, timing.clone())?;
                let text = "The schedule is proposed to the approver. It counts once they have signed it.";
                turns.push(Turn::new(Speaker::Agent, TaskState::Working, text)?);
            }
            task.append(tx, Event::Filed { plan: saved.plan, version: saved.version })?;
            Move { stage: Stage::Filed { since: tx.now() }, draft: None, turns }.record(tx, task)
        })
    }
}
