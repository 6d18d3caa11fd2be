//! One run, as its page shows it.

use crate::Result;
use crate::authority::approvals::signatures::partly_signed;
use crate::authority::gate::Spot;
use crate::authority::people::Roster;
use crate::plans::PlanHistory;
use crate::record::ownership;
use crate::runs::executor::{Next, Session, recovery};
use crate::runs::register::AsSigned;
use crate::runs::{
    AgentCall, ApprovalView, ArtifactRef, Audit, Reading, ResultField, Runs, StepStatus, StepView, Values,
    agent_calls, owners,
};
use countersign_model::id::{PlanId, RunId};
use countersign_model::plan::{Args, Budget};
use countersign_model::policy::Role;
use countersign_model::risk::Risk;
use countersign_model::run::{
    Failure, Fan, Progress, RunStatus, Stop, Target, Track, Usage, Wait, WaitReason,
};
use jiff::Timestamp;
use serde::Serialize;
use specta::Type;
use specta_typescript::Unknown;
use std::collections::{HashMap, HashSet};

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct RunView {
    pub run: RunId,
    pub plan: PlanId,
    pub title: String,
    pub version: u32,
    pub status: RunStatus,
    pub risk: Risk,
    pub started_by: String,
    #[specta(type = String)]
    pub started_at: Timestamp,
    #[specta(type = Option<String>)]
    pub ended_at: Option<Timestamp>,
    #[specta(type = HashMap<String, Unknown>)]
    pub inputs: Args,
    pub folder: String,
    /// In reading order, phases before their steps.
    pub steps: Vec<StepView>,
    pub waiting: Vec<WaitView>,
    /// What an agent has done with its own tools since the last step that it reported.
    pub agent_calls: Vec<AgentCall>,
    /// What failed, or why it was cancelled or is being rolled back.
    pub failure: Option<Failure>,
    /// It ended with failures, and is in the inbox until they are retried, rolled back or dismissed.
    pub needs_attention: bool,
    /// What its rollback has left standing.
    pub not_undone: Vec<String>,
    /// It was asked to stop, and has not yet.
    pub stopping: Option<Stop>,
    pub rolling_back: bool,
    pub can_roll_back: bool,
    /// It has ended with work that failed or items that were not done, and no later run has taken them over.
    pub can_retry: bool,
    /// How many forms people have filled in that are not erased. [`Runs::filled_forms`] has them.
    pub forms: u32,
    /// How many events it has, which a replay steps through.
    pub moments: u32,
    pub budget: Budget,
    pub used: Usage,
    pub approvals: Vec<ApprovalView>,
    /// The unfinished run whose work this one took over.
    pub follows: Option<RunId>,
    pub continued_by: Option<RunId>,
    pub audit: Audit,
    /// Whether what happened is what was signed, once it has ended.
    pub as_signed: Option<AsSigned>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct WaitView {
    pub step: String,
    /// The number of the item, or 0. Settle it as `STEP#NUMBER`.
    pub packet: u32,
    pub undo: bool,
    pub reason: WaitReason,
    pub message: String,
    /// The connection to sign in to, if that is what it waits for.
    pub connection: Option<String>,
    /// It is answered by settling the step. Otherwise it takes an approval.
    pub by_settling: bool,
    pub needs_signature: bool,
    /// Others have signed for it, and this person is among those who have yet to.
    #[serde(skip)]
    pub lacks_own_signature: bool,
    /// For a step that a person does: its description in Markdown. For an unknown outcome: how to check.
    pub instructions: String,
    pub owner: Option<String>,
    pub due: Option<String>,
    pub is_late: bool,
    /// The members who may do the step. Empty if its owner is nobody in the team.
    pub holders: Vec<String>,
    /// Only someone at another computer can do it.
    pub is_elsewhere: bool,
    pub can_hand_over: bool,
    /// For a lost result: what to supply.
    pub fields: Vec<ResultField>,
    /// [`Runs::look_up_result`] may find them.
    pub can_look_up: bool,
}

impl Runs {
    pub fn get(&self, run: &RunId) -> Result<RunView> {
        self.run_with(run, Values::Shown)
    }

    /// The same, without the steps' inputs and outputs.
    pub fn get_in_brief(&self, run: &RunId) -> Result<RunView> {
        self.run_with(run, Values::LeftOut)
    }

    fn run_with(&self, run: &RunId, values: Values) -> Result<RunView> {
        // Asked before and after reading, so that a run which ends in between is not called interrupted.
        let was_owned = ownership::is_owned(&self.data_folder, run);
        Session::reading(self, run, Reading::Lean, |session| {
            let status =
                session.as_next_owner_finds_it(was_owned || ownership::is_owned(&self.data_folder, run));
            let reading = if status == RunStatus::Running { session.local_read()? } else { None };
            let status = if session.drop_lapsed_waits()? { RunStatus::Paused } else { status };
            let mut view = session.view(status, reading, values)?;
            self.store.read(|conn| agent_calls::place(conn, &mut view))?;
            Ok(view)
        })
    }

    /// [`Runs::get`], with large inputs and outputs in place.
    pub fn get_in_full(&self, run: &RunId) -> Result<RunView> {
        let mut view = self.get(run)?;
        for step in &mut view.steps {
            for (value, artifact) in
                [(&mut step.input, &step.input_artifact), (&mut step.output, &step.output_artifact)]
            {
                if let Some(ArtifactRef { name, .. }) = artifact {
                    *value = self.large_value(name)?;
                }
            }
        }
        Ok(view)
    }
}

impl Session<'_> {
    /// Applies what the next owner of an interrupted run will record, without recording it.
    pub(crate) fn as_next_owner_finds_it(&mut self, is_owned: bool) -> RunStatus {
        if is_owned || self.log.state.status != RunStatus::Running {
            return self.log.state.status;
        }
        recovery(&self.log).into_iter().for_each(|event| self.log.state.apply(self.home.now(), event));
        RunStatus::Interrupted
    }

    /// Once a step's connection is gone, the signature that the run stopped for may no longer be what it lacks.
    fn drop_lapsed_waits(&mut self) -> Result<bool> {
        let (state, steps) = (&self.log.state, &self.program.assessment.steps);
        let is_for_signature = |wait: &Wait| {
            !wait.reason.is_settled() && !matches!(wait.reason, WaitReason::AgentCall | WaitReason::SignIn)
        };
        let may_have_lapsed = state.status == RunStatus::Waiting
            && state.waits.iter().all(is_for_signature)
            && steps.iter().flat_map(|step| step.calls()).any(|call| call.obstacle.is_some());
        let has_lapsed = may_have_lapsed && self.needs()?.0.is_empty();
        if has_lapsed {
            self.log.state.waits.clear();
        }
        Ok(has_lapsed)
    }

    /// The step that a running run is at, if that is a local read, which has no event while it is under way.
    fn local_read(&mut self) -> Result<Option<usize>> {
        let state = &self.log.state;
        let is_busy = |(target, track): &(&Target, &Track)| {
            track.progress == Progress::Running
                || (track.progress == Progress::Pending && state.fan(&target.step).is_some())
        };
        if state.tracks().iter().any(is_busy) {
            return Ok(None);
        }
        Ok(if let Next::Call(Spot { index, undo: false, .. }, _) = self.next()? { Some(index) } else { None })
    }

    pub(crate) fn view_as_recorded(&self) -> Result<RunView> {
        self.view(self.log.state.status, None, Values::Shown)
    }

    fn view(&self, status: RunStatus, reading: Option<usize>, values: Values) -> Result<RunView> {
        let waiting = self.waiting()?;
        let waiting_steps: HashSet<&str> = waiting.iter().map(|wait| wait.step.as_str()).collect();
        let mut steps: Vec<_> = (0..self.program.outline.nodes.len())
            .map(|index| self.step_view(Spot::work(index), values))
            .collect();
        for (index, node) in self.program.outline.nodes.iter().enumerate().rev() {
            if steps[index].status == StepStatus::Pending && waiting_steps.contains(node.step.id.as_str()) {
                steps[index].status = StepStatus::Waiting;
            } else if reading == Some(index)
                || (status == RunStatus::Running
                    && steps[index].status == StepStatus::Pending
                    && steps[index].packets.is_some())
            {
                steps[index].status = StepStatus::Running;
            }
            if let Some(phase) = node.parent.filter(|phase| steps[*phase].status == StepStatus::Pending)
                && matches!(
                    steps[index].status,
                    StepStatus::Running | StepStatus::Waiting | StepStatus::Failed
                )
            {
                steps[phase].status = steps[index].status;
            }
        }
        self.tell_repeated(&mut steps);
        let (state, start) = (&self.log.state, &self.log.state.start);
        let is_left_undone = |step: &StepView| step.packets.is_some_and(|it| it.failed + it.open > 0);
        let can_retry = status.has_ended()
            && !state.rolling_back
            && state.continued_by.is_none()
            && (steps.iter().any(is_left_undone)
                || status == RunStatus::FinishedWithFailures
                || crate::runs::again::has_items_left_out(state));
        let not_undone = if status.is_rolled_back() { self.beyond_undo() } else { Vec::new() };
        let history = self.home.store.read(|conn| PlanHistory::load(conn, &start.plan))?;
        Ok(RunView {
            run: self.log.id.clone(),
            plan: start.plan.clone(),
            title: self.version.title.clone(),
            version: start.version,
            status,
            risk: self.program.assessment.risk,
            started_by: start.by.clone(),
            started_at: state.started_at,
            ended_at: state.ended_at,
            inputs: start.inputs.clone(),
            folder: start.folder.clone(),
            audit: self.audit(&steps, &not_undone),
            as_signed: self.as_signed()?,
            steps,
            waiting,
            agent_calls: Vec::new(),
            failure: state.failure.clone(),
            needs_attention: state.needs_attention(),
            not_undone,
            stopping: state.stop.as_ref().map(|(stop, _)| *stop),
            rolling_back: state.rolling_back,
            can_roll_back: status != RunStatus::Running
                && state.continued_by.is_none()
                && self.has_work_to_undo(),
            can_retry,
            forms: state.forms.iter().filter(|(_, it)| !it.is_erased()).count() as u32,
            moments: state.events,
            budget: self.authority.budget,
            used: state.used,
            approvals: self
                .authority
                .approvals()
                .map(|held| ApprovalView::new(held, &history, self.home.now()))
                .collect(),
            follows: start.follows.clone(),
            continued_by: state.continued_by.clone(),
        })
    }

    /// The steps of a fan-out have no state of their own outside its packets.
    fn tell_repeated(&self, steps: &mut [StepView]) {
        let tracks = self.log.state.tracks();
        let [undone, not_undone] = [Progress::Done, Progress::Failed].map(|progress| {
            let undos = tracks.iter().filter(|(target, track)| target.undo && track.progress == progress);
            undos.map(|(target, _)| target.step.as_str()).collect::<HashSet<_>>()
        });
        for index in 0..steps.len() {
            let Some(fan) = self.program.fan_of(index) else { continue };
            let whole = steps[fan].status;
            let has_failed = |it: &Fan| it.failed.iter().any(|target| target.step == steps[index].id);
            if not_undone.contains(steps[index].id.as_str()) {
                steps[index].status = StepStatus::UndoFailed;
            } else if self.log.state.status.is_rolled_back() && undone.contains(steps[index].id.as_str()) {
                steps[index].status = StepStatus::Undone;
            } else if index != fan && whole == StepStatus::Completed && self.fan(fan).is_some_and(has_failed)
            {
                steps[index].status = StepStatus::FinishedWithFailures;
            } else if steps[index].status == StepStatus::Pending
                && matches!(whole, StepStatus::Running | StepStatus::Completed | StepStatus::Skipped)
            {
                steps[index].status = whole;
            }
        }
        for step in steps.iter_mut().filter(|step| step.status == StepStatus::Completed) {
            match step.packets.filter(|counts| counts.failed > 0) {
                Some(counts) if counts.done == 0 => step.status = StepStatus::Failed,
                Some(_) => step.status = StepStatus::FinishedWithFailures,
                None => {}
            }
        }
    }

    /// What the record says the run waits for, and every unknown outcome that nobody has answered.
    fn waiting(&self) -> Result<Vec<WaitView>> {
        let state = &self.log.state;
        let has_persons_step = state.waits.iter().any(|it| it.reason.is_a_persons_step());
        let roster = if has_persons_step { self.home.store.read(Roster::find)? } else { None };
        let me = roster.as_ref().and_then(Roster::me);
        let mut waits: Vec<Wait> =
            state.waits.iter().filter(|it| it.reason != WaitReason::OutcomeUnknown).cloned().collect();
        for (target, track) in state.tracks().into_iter().filter(|_| state.continued_by.is_none()) {
            if let (Progress::Unknown, None, Some(spot)) =
                (track.progress, &track.settled, self.program.spot(target))
                && let Some(Next::Wait(needs)) = self.after_attempt(spot)
            {
                waits.extend(needs.into_iter().map(|need| need.wait));
            }
        }
        let own_turn = self.own_turn()?;
        let view = |Wait { target, reason, message, connection }| {
            let call = state.track(&target).call.as_ref();
            let lost = self.program.spot(&target).filter(|_| reason == WaitReason::ResultMissing);
            let Target { step, packet, undo, .. } = target;
            let written = self.program.outline.node(&step).map(|node| node.step);
            let by_hand = written.filter(|_| reason.is_a_persons_step());

            let how_to_check = call
                .filter(|_| reason == WaitReason::OutcomeUnknown || lost.is_some())
                .map(|call| &call.how_to_check);
            let holders =
                roster.as_ref().zip(by_hand).map(|(it, step)| owners::holders(&it.team, state, step));
            let holders = holders.unwrap_or_default();
            let is_elsewhere =
                !holders.is_empty() && !me.is_some_and(|me| holders.iter().any(|it| it.id == me.id));
            let due = by_hand.and_then(|step| owners::due_time(step.due.as_deref()?));
            WaitView {
                is_late: due.is_some_and(|due| due < self.home.now()),
                can_hand_over: by_hand.is_some()
                    && roster.iter().any(|it| it.team.present().count() > 1)
                    && me.is_some_and(|me| !is_elsewhere || me.role == Role::Administrator),
                is_elsewhere,
                needs_signature: !holders.is_empty()
                    || by_hand.is_none_or(|step| step.owner.is_some() || step.asks()),
                holders: owners::names(&holders),
                by_settling: reason.is_settled(),
                instructions: by_hand
                    .map(|step| &step.description)
                    .or(how_to_check)
                    .cloned()
                    .unwrap_or_default(),
                owner: by_hand.and_then(|step| step.owner.clone()),
                due: by_hand.and_then(|step| step.due.clone()),
                fields: lost.map(|spot| self.result_fields(spot)).unwrap_or_default(),
                can_look_up: lost.is_some_and(|spot| self.read_that_finds(spot).is_some()),
                step,
                packet,
                undo,
                reason,
                message: own_turn.clone().filter(|_| !reason.is_settled()).unwrap_or(message),
                lacks_own_signature: own_turn.is_some() && !reason.is_settled(),
                connection,
            }
        };
        Ok(waits.into_iter().map(view).collect())
    }

    /// What is lacking, if a colleague has answered a request about a large payment that this person must sign too.
    fn own_turn(&self) -> Result<Option<String>> {
        if self.log.state.waits.iter().all(|it| it.reason != WaitReason::LargePayment) {
            return Ok(None);
        }
        self.home.store.read(|conn| {
            let me = Roster::find(conn)?.and_then(|it| it.me().map(|me| me.name.clone()));
            let partly = partly_signed(conn, &self.log.state.start.plan, Some(&self.log.id))?;
            let mut mine = partly.iter().filter(|it| me.iter().any(|me| it.verdict.yet_to_sign.contains(me)));
            Ok(mine.find_map(|it| it.verdict.lack()))
        })
    }
}
