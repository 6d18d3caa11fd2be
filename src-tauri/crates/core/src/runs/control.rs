//! Resuming, stopping and settling runs, from any process.

use super::executor::{Session, cancelled, recovery};
use super::failed::{self, Left};
use super::owners::{in_place_of, require_holder};
use super::{OwnedRun, Reply, RunLog, Runs};
use crate::authority::approvals::terms;
use crate::authority::gate::Spot;
use crate::authority::people::{self, Roster, Signer};
use crate::record::{ownership, run_rows};
use crate::{Code, Error, Result};
use countersign_model::id::RunId;
use countersign_model::run::{Progress, RunEvent, RunStatus, Stop, Target, WaitReason};
use countersign_model::signed::{Answer, Subject};

use serde_json::json;

enum Voice<'a> {
    Person(Option<&'a Signer>),
    Agent(&'a str),
    Owner(&'a Reply<'a>),
}

impl Runs {
    /// Takes over a run that nobody owns. Driving one that has ended does nothing.
    pub fn resume(&self, run: &RunId) -> Result<OwnedRun> {
        (self.hooks.take_in_arrivals)(self);
        OwnedRun::take(self, run)
    }

    /// Pauses or cancels a run. One that is under way stops by itself a moment later.
    pub fn stop(&self, run: &RunId, stop: Stop) -> Result<()> {
        self.stop_as(&self.store.read(people::author)?, run, stop)
    }

    pub(crate) fn stop_as(&self, by: &str, run: &RunId, stop: Stop) -> Result<()> {
        self.store.write(|tx| {
            let (mut log, by) = (RunLog::load(tx, run)?, by.to_owned());
            let is_running = log.state.status == RunStatus::Running;
            if log.state.status.has_ended() || (stop != Stop::Cancel && !is_running) {
                return Ok(());
            }
            let mut events = vec![RunEvent::StopRequested { stop, by: by.clone() }];
            // With no live owner to see the request, it is carried out here.
            if !(is_running && ownership::is_owned(&self.data_folder, run)) {
                events.extend(recovery(&log));
                events.push(if stop == Stop::Cancel { cancelled(&by) } else { RunEvent::RunPaused });
            }
            events.into_iter().try_for_each(|event| log.append(tx, event).map(drop))
        })
    }

    /// Takes a run that ended with failures out of the inbox. Its status stays, and the record says who did it.
    pub fn dismiss_failures(&self, run: &RunId) -> Result<()> {
        self.store.write(|tx| {
            let mut log = RunLog::load(tx, run)?;
            if !log.state.needs_attention() {
                let message = "The run has no failures that wait for a person.";
                return Err(Error::bad_input(
                    Code::NothingToDismiss,
                    message,
                    "See the inbox for what does.",
                ));
            }
            log.append(tx, RunEvent::FailuresDismissed { by: people::author(tx)? }).map(drop)
        })
    }

    /// Breaks off every run that is under way, and gives their ids. Each can be resumed or cancelled afterwards.
    pub(crate) fn halt_all(&self) -> Result<Vec<RunId>> {
        let mut stopped = Vec::new();
        let mut first_error = None;
        for run in self.store.read(|conn| run_rows::with_status(conn, RunStatus::Running))? {
            // One damaged run must not keep the others going.
            match self.stop(&run, Stop::Halt) {
                Ok(()) => stopped.push(run),
                Err(error) => drop(first_error.get_or_insert(error)),
            }
        }
        // A worker would take up one that has just been signed for, or that another put down.
        for run in self.store.read(|conn| run_rows::with_status(conn, RunStatus::Paused))? {
            let held = self.store.write(|tx| {
                let would_go_on = matches!(failed::how_left(tx, &run)?, Left::Waiting | Left::PutDown);
                if would_go_on {
                    let request = RunEvent::StopRequested { stop: Stop::Halt, by: people::author(tx)? };
                    RunLog::load(tx, &run)?.append(tx, request)?;
                }
                Ok(would_go_on)
            });
            match held {
                Ok(held) => stopped.extend((held && !stopped.contains(&run)).then_some(run)),
                Err(error) => drop(first_error.get_or_insert(error)),
            }
        }
        first_error.map_or(Ok(stopped), Err)
    }

    /// Answers a step that waits for a person, by its id or its number, and `#` with the item's number if
    /// several packets wait. Drive the result to go on.
    ///
    /// Only a step without a tool and without an owner is settled without a signer. For any other,
    /// the error's code is `signature_needed`.
    pub fn settle(
        &self,
        signer: Option<&Signer>,
        run: &RunId,
        step: &str,
        answer: Answer,
        note: &str,
    ) -> Result<OwnedRun> {
        self.record_answer(Voice::Person(signer), run, step, answer, note)
    }

    /// An agent ticks off a step that has no tool and no owner. The run shows it as reported, not observed.
    pub(crate) fn report_step(&self, who: &str, run: &RunId, step: &str, evidence: &str) -> Result<OwnedRun> {
        self.record_answer(Voice::Agent(who), run, step, Answer::Done, evidence)
    }

    /// Takes an owner's word from another computer. Drive the result to go on.
    pub(crate) fn take_reply(&self, run: &RunId, step: &str, reply: &Reply) -> Result<OwnedRun> {
        match &reply.form {
            Some(form) => self.take_form(run, step, reply, form),
            None => self.record_answer(Voice::Owner(reply), run, step, Answer::Done, reply.note),
        }
    }

    fn record_answer(
        &self,
        voice: Voice,
        run: &RunId,
        step: &str,
        answer: Answer,
        note: &str,
    ) -> Result<OwnedRun> {
        let (signer, agent, reply) = match voice {
            Voice::Person(signer) => (signer, None, None),
            Voice::Agent(who) => (None, Some(who), None),
            Voice::Owner(reply) => (None, None, Some(reply)),
        };
        let owned = OwnedRun::take(self, run)?;
        Session::with(self, run, |session| {
            let (index, target) = session.waiting_step(step)?;
            let step = session.program.step(index);
            let is_manual = step.is_manual() && !target.undo;
            if is_manual {
                if let Some(roster) =
                    self.store.read(Roster::find)?.filter(|_| answer != Answer::Stop && agent.is_none())
                {
                    let member = reply.map(|it| it.by).or(roster.me());
                    require_holder(&roster.team, &session.log.state, step, member)?;
                }
                session.accept_by_hand(index, answer, note)?;
            }
            let has_owner =
                step.owner.is_some() || session.log.state.hand_overs.iter().any(|it| it.step == step.id);
            if signer.is_none() && (!is_manual || (has_owner && reply.is_none())) {
                let hint =
                    if agent.is_some() { "Wait for a person to answer it." } else { "Give your passphrase." };
                return Err(Error::refused(
                    Code::SignatureNeeded,
                    "Only a person's signature answers this step.",
                    hint,
                ));
            }
            self.store.write(|tx| {
                if session.refresh(tx)? {
                    return Err(terms::stale());
                }
                let was_interrupted = session.log.state.status == RunStatus::Running;
                if was_interrupted {
                    session.recover(tx)?;
                }
                let named = agent.or(reply.map(|it| it.by.name.as_str()));
                let by = named.map_or_else(|| people::author(tx), |name| Ok(name.into()))?;
                let in_place_of = in_place_of(tx, &by, step.owner.as_deref().filter(|_| is_manual))?;
                let (run, step, after) = (run.into(), target.name(), session.log.state.events);
                let subject = Subject::Settlement { run, step, after, answer, note: note.into() };
                let signed = signer.map(|signer| signer.sign(subject)).transpose()?;
                let signed = signed.or(reply.map(|it| it.signed.clone()));
                session.append(
                    tx,
                    RunEvent::StepSettled {
                        target,
                        answer,
                        by: by.clone(),
                        note: note.into(),
                        signed,
                        reported: agent.is_some(),
                        in_place_of,
                    },
                )?;
                if answer == Answer::Stop && !session.log.state.status.has_ended() {
                    session.append(tx, cancelled(&by))?;
                }
                Ok(())
            })
        })?;
        Ok(owned)
    }
}

impl Session<'_> {
    /// By its id or its number.
    pub(super) fn step_named(&self, name: &str) -> Result<usize> {
        let outline = &self.program.outline;
        let index = outline.index(name).or_else(|| outline.nodes.iter().position(|node| node.number == name));
        index.ok_or_else(|| {
            Error::bad_input(
                Code::UnknownStep,
                format!("The run has no step “{name}”."),
                "See what the run waits for.",
            )
        })
    }

    fn waiting_step(&self, name: &str) -> Result<(usize, Target)> {
        let (outline, state) = (&self.program.outline, &self.log.state);
        let item = name.rsplit_once('#').filter(|_| outline.index(name).is_none());
        let item = item.and_then(|(step, packet)| Some((step, packet.parse::<u32>().ok()?)));
        let name = item.map_or(name, |(step, _)| step);
        let (index, hint) = (self.step_named(name)?, "See what the run waits for.");
        let id = &outline.nodes[index].step.id;
        if outline.nodes[index].step.asks() && state.waits.iter().any(|it| it.target == Target::work(id)) {
            let message =
                format!("{} asks a person for values, so it cannot be ticked off.", self.program.name(id));
            return Err(Error::bad_input(
                Code::MissingField,
                message,
                "A person fills in its form, or cancels the run.",
            ));
        }
        let is_manual_wait =
            state.waits.iter().any(|wait| wait.target.step == *id && wait.reason == WaitReason::ManualStep);
        let is_waiting = |target: &Target| match state.track(target).progress {
            Progress::Unknown | Progress::Running => state.continued_by.is_none(),
            Progress::Conflict => !state.status.has_ended(),
            _ => is_manual_wait && !target.undo,
        };
        let tracks = state.tracks().into_iter().map(|(target, _)| target).filter(|target| target.step == *id);
        let tracks = tracks.filter(|target| item.is_none_or(|(_, packet)| packet == target.packet));
        let mut waiting = tracks.cloned().chain(is_manual_wait.then(|| Target::work(id))).filter(is_waiting);
        let target = waiting.next().ok_or_else(|| {
            let message = format!("{} is not waiting for an answer.", self.program.name(id));
            Error::bad_input(Code::NotWaiting, message, hint)
        })?;
        if waiting.any(|other| other.packet != target.packet) {
            let message = format!("{} waits for an answer about several items.", self.program.name(id));
            return Err(Error::bad_input(
                Code::WhichItem,
                message,
                format!("Name one, such as {}.", target.name()),
            ));
        }
        Ok((index, target))
    }

    fn accept_by_hand(&self, index: usize, answer: Answer, note: &str) -> Result<()> {
        match answer {
            Answer::Stop => Ok(()),
            Answer::Retry => {
                let hint = "Mark it as done, or stop the run.";
                Err(Error::bad_input(
                    Code::CannotRetry,
                    "A person does this step, so there is nothing to try again.",
                    hint,
                ))
            }
            Answer::Done => match self.fault_in(Spot::work(index), &json!({ "note": note }).into())? {
                Some(failure) => {
                    Err(Error::bad_input(Code::CheckFailed, failure.message, "Change the note."))
                }
                None => Ok(()),
            },
        }
    }
}
