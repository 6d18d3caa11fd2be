//! Works an outcome out by running the executor on a copy of a run that is never recorded.
//!
//! It decides exactly as a run does. Reads are done in planning mode; every other call is noted, and gives a blank.

mod funnels;
mod later;
mod listed;
mod notes;
mod origins;
mod reads;
mod trying;

pub(super) use trying::{MOST_ITEMS_TRIED, Tried, try_out};

use super::gather::Gathered;
use super::host::HomeHost;
use super::{Next, Session};
use crate::authority::gate::{Authority, Need, Program, Proposal, Site, Spot};
use crate::home::Home;
use crate::plans::VersionInfo;
use crate::record::{self, Clock};
use crate::runs::{Rehearsal, Rehearsed, RunLog};
use crate::tools::{self, ToolError};
use crate::{Code, Error, Result};
use countersign_model::digest::sha256;
use countersign_model::outcome::view::OutcomeProgress;
use countersign_model::outcome::{Indexed, Outcome};
use countersign_model::plan::{ASK_MODEL, CheckKind, Money};
use countersign_model::run::{AfterFailure, Attempt, Failure, RunEvent, RunState, Stored, Target};
use countersign_model::template::References;
use countersign_model::value::blank_result;
use later::Later;
use notes::Notes;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

/// A preview reads the file or asks the database, once for each effect.
const MOST_PREVIEWS: u32 = 200;

/// How much is really done.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Depth {
    Whole,
    /// Every item, with only the reads that stay on this computer.
    AtHand,
    /// The reads that come before any effect, are not repeated, and ask no model.
    Sources,
    /// The local reads, for the first item, up to this step or else to the end.
    Trial(Option<usize>),
}

impl Depth {
    /// Whether one item stands for its list.
    fn is_sample(self) -> bool {
        matches!(self, Self::Sources | Self::Trial(_))
    }

    fn is_trial(self) -> bool {
        matches!(self, Self::Trial(_))
    }
}

/// What may be spent on asking models.
#[derive(Clone, Copy, PartialEq)]
pub enum Spend {
    /// No model is asked, not even a free one.
    Nothing,
    UpTo(Money),
    WithinBudget,
}

pub(crate) struct Foreseeing<'a> {
    pub depth: Depth,
    pub spend: Spend,
    /// A trial also reads from databases and services, though it asks no model.
    pub reads_afar: bool,
    /// An outcome whose models' answers are used again.
    pub answered: Option<Arc<Indexed>>,
    pub is_cancelled: &'a dyn Fn() -> bool,
    pub progress: &'a dyn Fn(OutcomeProgress),
    /// Hears of the sign-in that a read lacks, before the work ends with the code `signed_out`.
    pub signed_out: &'a dyn Fn(Need),
}

impl Foreseeing<'_> {
    pub(crate) fn new(depth: Depth, spend: Spend) -> Self {
        Self {
            depth,
            spend,
            reads_afar: false,
            answered: None,
            is_cancelled: &|| false,
            progress: &|_| {},
            signed_out: &drop,
        }
    }
}

/// An outcome without its concerns, and the same step by step.
pub(crate) struct Foreseen {
    pub outcome: Outcome,
    pub rehearsal: Rehearsal,
}

/// What a session holds in place of a record.
pub(super) struct Imagined {
    /// It goes on from a real run, whose record has the results of the earlier packets.
    pub is_continued: bool,
    /// A list is cut off after [`MOST_ITEMS_TRIED`].
    pub is_trial: bool,
    pub gathered: HashMap<usize, Gathered>,
    /// Large lists and their results, by name. As text they take a tenth of the memory.
    pub artifacts: HashMap<String, String>,
}

impl Session<'_> {
    pub(super) fn imagined_artifact(&self, stored: &Stored) -> Option<&str> {
        let Stored::Artifact { name, .. } = stored else { return None };
        self.imagined.as_ref()?.artifacts.get(name).map(String::as_str)
    }

    /// What remains of this run.
    pub(crate) fn foresee(&self, how: &Foreseeing) -> Result<Foreseen> {
        let authority = self.home.store.read(|conn| self.log.authority(self.home, conn))?;
        let mut program = Program::new(self.program.plan, self.program.inputs.clone(), &authority.tools);
        program.share_vault(&self.program.vault);
        foresee(self.home, self.version, program, self.log.copy(), authority, how)
    }
}

/// What a run in this state would go on to do. A log without an id is of a run that has not started.
pub(crate) fn foresee(
    home: &Home,
    version: &VersionInfo,
    program: Program,
    log: RunLog,
    authority: Authority,
    how: &Foreseeing,
) -> Result<Foreseen> {
    let program = program.with_blanks();
    let mut foresight = Foresight::new(Session::new(home, version, &program, log, authority, 0), how)?;
    while foresight.advance()? {
        if (how.is_cancelled)() {
            return Err(Error::failed(
                Code::Cancelled,
                "The outcome was not worked out to its end.",
                "Open it again.",
            ));
        }
    }
    foresight.notes.finish(&foresight.session, &foresight.later)
}

struct Foresight<'a> {
    session: Session<'a>,
    how: &'a Foreseeing<'a>,
    later: Later,
    notes: Notes,
    key: String,
    clock: Clock,
    /// Of the budget.
    spent: Money,
    /// Of what may be spent.
    consented: Money,
    waited_for: HashSet<Target>,
}

impl<'a> Foresight<'a> {
    fn new(mut session: Session<'a>, how: &'a Foreseeing<'a>) -> Result<Self> {
        let (is_continued, is_trial) = (!session.log.id.is_empty(), how.depth.is_trial());
        let state = &mut session.log.state;
        (state.stop, state.start.guard, state.forgets_packets) = (None, None, !is_trial);
        session.imagined =
            Some(Imagined { is_continued, is_trial, gathered: HashMap::new(), artifacts: HashMap::new() });
        Ok(Self {
            later: Later::new(session.program),
            notes: Notes::new(&session),
            key: record::new_id("rehearsal")?,
            clock: session.home.store.read(|conn| Ok(conn.clock.clone()))?,
            spent: session.log.state.used.cost,
            consented: Money::default(),
            waited_for: HashSet::new(),
            session,
            how,
        })
    }

    /// Says whether there is more to come.
    fn advance(&mut self) -> Result<bool> {
        match self.session.next()? {
            Next::Record(event) => return self.take(event),
            Next::RecordWith(event, json) => {
                if let Some(imagined) = &mut self.session.imagined {
                    imagined.artifacts.insert(sha256(&[json.as_bytes()]), json);
                }
                return self.take(event);
            }
            Next::Call(spot, call) => self.call(spot, &call)?,
            Next::Wait(needs) => {
                let settled = needs.iter().filter(|need| need.wait.reason.is_settled());
                let new: Vec<_> =
                    settled.filter(|need| self.waited_for.insert(need.wait.target.clone())).collect();
                for wait in new.iter().map(|need| &need.wait) {
                    let Some(spot) = self.session.program.spot(&wait.target) else { continue };
                    self.notes.by_a_person(&self.session, spot.index, wait);
                    self.later.note_unseen_change(spot.index);
                    self.leave_blank(Spot { part: 0, ..spot }, false);
                    if self.how.depth.is_trial() {
                        self.try_decisions(spot)?;
                    }
                }
                return Ok(!new.is_empty());
            }
            Next::Sleep(_) | Next::AwaitCalls => return Ok(false),
        }
        Ok(true)
    }

    fn state(&self) -> &RunState {
        &self.session.log.state
    }

    fn apply(&mut self, event: RunEvent) {
        self.session.log.state.apply(self.clock.now(), event);
    }

    /// Takes in what the run would record without a call.
    fn take(&mut self, event: RunEvent) -> Result<bool> {
        let program = self.session.program;
        match &event {
            RunEvent::RunEnded { .. } | RunEvent::RollbackStarted { .. } => return Ok(false),
            RunEvent::StepFailed { attempt, failure, .. } => {
                let Some(spot) = program.spot(&attempt.target) else { return Ok(false) };
                if self.later.explains_failure(&self.session, spot)? {
                    self.not_known(spot);
                    return Ok(true);
                }
                return self.give_up(spot, failure.clone()).map(|()| true);
            }
            RunEvent::StepSkipped { step, .. } => self.notes.skipped(program, step),
            RunEvent::StepKept { target, .. } => self.notes.skipped(program, &target.step),
            RunEvent::PlanChecked { check, holds } => {
                let check =
                    program.plan.checks.get(*check as usize).filter(|it| it.kind == CheckKind::Assumption);
                let is_known = |text: &str| !self.later.is_behind(program, &References::in_check(text).steps);
                let known = check.filter(|check| is_known(&check.check));
                self.notes.outcome.assumptions.extend(known.map(|check| (check.text.clone(), *holds)));
            }
            RunEvent::PacketEnded { step, packet, .. } => {
                let Some(fan) = program.outline.index(step) else { return Ok(false) };
                self.notes.reads_in(&self.session, fan, *packet)?;
                let Session { imagined, log, home, .. } = &mut self.session;
                if let Some(imagined) = imagined {
                    imagined.gathered.entry(fan).or_default().take_in(
                        program,
                        &home.store,
                        &log.state,
                        fan,
                        &event,
                    )?;
                }
                let counts = self.session.fan(fan).map(|fan| fan.counts).unwrap_or_default();
                let step = program.assessment.steps[fan].title.clone();
                (self.how.progress)(OutcomeProgress {
                    step,
                    done: counts.total - counts.open + 1,
                    total: counts.total,
                });
                if self.how.depth.is_sample() && self.has_sampled(fan) {
                    self.apply(event);
                    self.leave_blank(Spot::work(fan), false);
                    return Ok(true);
                }
            }
            _ => {}
        }
        self.apply(event);
        Ok(true)
    }

    /// The step goes by, and its result is a blank. `is_reply` if a short part of that is a reference.
    fn leave_blank(&mut self, spot: Spot, is_reply: bool) {
        let program = self.session.program;
        if spot.part == 0 {
            self.later.note_blank(spot.index, is_reply);
            let output =
                Some(Stored::Value(blank_result(&program.assessment.steps[spot.index].number).into()));
            self.apply(RunEvent::StepFinished(Attempt { output, ..Attempt::bare(program.target(spot)) }));
        }
        if program.step(spot.index).verify.is_some() {
            self.apply(RunEvent::StepFinished(Attempt::bare(
                program.target(Spot { part: Target::VERIFY, ..spot }),
            )));
        }
    }

    /// The step cannot be worked out before others have run.
    fn not_known(&mut self, spot: Spot) {
        let program = self.session.program;
        let is_list = spot.packet == 0 && program.step(spot.index).for_each.is_some();
        let steps = if is_list { program.members(spot.index) } else { std::slice::from_ref(&spot.index) };
        let why = self.later.why(program, spot.index);
        for &index in steps.iter().filter(|_| spot.part == 0) {
            let Some(planned) = &program.assessment.steps[index].call else { continue };
            self.notes.step(index, None, || Rehearsed::Unknown { reason: why.clone() });
            if !planned.action.is_read() {
                self.notes.not_known(program, index, &why, true);
                self.later.note_effect(&self.session, index, &planned.tool, &planned.with, None);
            }
            self.later.note_blank(index, false);
        }
        self.leave_blank(spot, false);
    }

    fn pass_over(&mut self, spot: Spot, call: &Proposal, reason: String) {
        if spot.part == 0 {
            self.notes.step(spot.index, Some(call), || Rehearsed::Unknown { reason });
        }
        self.leave_blank(spot, false);
    }

    fn on_site<T>(&self, spot: Spot, call: &Proposal, work: impl FnOnce(&Site, &Proposal) -> T) -> Result<T> {
        let Session { program, home, authority, .. } = &self.session;
        let output_of = |id: &str| self.session.result_of(id, self.session.packet_for(id, spot));
        let call = program.with_sources(spot.index, call, output_of)?;
        let site = Site {
            tools: &authority.tools,
            folder: Path::new(&self.state().start.folder),
            data_folder: &home.data_folder,
            idempotency_key: &format!("{}-{}-{}", self.key, spot.index, spot.packet),
            timeout: program.timeout(spot.index, &call.tool, &authority.tools),
            holds_tables: spot.holds_tables(),
            host: &HomeHost { home, is_cancelled: self.how.is_cancelled },
        };
        Ok(work(&site, &call))
    }

    fn call(&mut self, spot: Spot, call: &Proposal) -> Result<()> {
        let program = self.session.program;
        if spot.packet == 0 {
            let step = program.assessment.steps[spot.index].title.clone();
            (self.how.progress)(OutcomeProgress { step, ..OutcomeProgress::default() });
        }
        if call.tool == tools::BY_MODEL {
            let why = "The model chooses its calls in the run, and each passes the gate then.";
            self.notes.not_known(program, spot.index, why, true);
            self.later.note_unseen_change(spot.index);
            self.pass_over(spot, call, why.into());
        } else if spot.part == Target::VERIFY && (!call.action.is_read() || call.tool == ASK_MODEL) {
            // A second opinion changes no effect, so it is left to the run.
            self.leave_blank(spot, false);
        } else if !call.action.is_read() && self.how.depth.is_trial() {
            self.try_effect(spot, call)?;
        } else if !call.action.is_read() {
            self.effect(spot, call)?;
        } else if let Some(reason) = self.reason_not_to_read(spot, call) {
            self.pass_over(spot, call, reason);
        } else {
            self.read(spot, call)?;
        }
        Ok(())
    }

    fn effect(&mut self, spot: Spot, call: &Proposal) -> Result<()> {
        let (program, blanks) =
            (self.session.program, self.later.blanks(self.session.program, spot.index, call));
        let is_shown = ["file.", "table.", "db."].iter().any(|family| call.tool.starts_with(family));
        let wants_preview = matches!(self.how.depth, Depth::Whole)
            && self.notes.effects_of(spot.index) < if is_shown { MOST_PREVIEWS } else { 1 };
        let preview =
            wants_preview.then(|| self.on_site(spot, call, |site, call| site.preview(call))).transpose()?;
        let preview = match preview.transpose() {
            Ok(preview) => preview.flatten(),
            // An earlier step may be the one that makes it possible.
            Err(_) if self.later.may_make_possible(call, &blanks) => None,
            Err(error) => return self.fail(spot, &error),
        };
        let changes = (is_shown && preview.is_some())
            .then(|| self.on_site(spot, call, |site, call| site.changes(call)));
        let shown = changes.transpose()?.flatten().or_else(|| preview.clone().filter(|_| is_shown));
        let has_named_blank = blanks.iter().any(|blank| !blank.name.is_empty());
        self.notes.step(spot.index, Some(call), || match has_named_blank {
            true => Rehearsed::Unknown { reason: self.later.why(program, spot.index) },
            false => Rehearsed::WouldDo { preview },
        });
        self.notes.effect(&self.session, &self.later, spot, call, blanks, shown)?;
        self.later.note_effect(&self.session, spot.index, &call.tool, &call.with, Some(&call.action));
        self.leave_blank(spot, later::gives_reference(call));
        Ok(())
    }

    fn fail(&mut self, spot: Spot, error: &ToolError) -> Result<()> {
        // Such a step will not fail, but wait. An outcome that left it out would be untrue.
        if let Some(need) = self.session.sign_in_after(spot, error).filter(|_| !self.how.depth.is_sample()) {
            (self.how.signed_out)(need);
            return Err(error.clone().into_error(Code::SignedOut));
        }
        self.give_up(spot, Failure::from(error))
    }

    fn give_up(&mut self, spot: Spot, failure: Failure) -> Result<()> {
        if spot.part == 0 || !self.how.depth.is_trial() {
            self.notes.failure(&self.session, spot, failure.clone())?;
        }
        // A sample is there to find faults, so one does not hide the next.
        if self.how.depth.is_trial() || (self.how.depth.is_sample() && spot.packet == 0) {
            self.leave_blank(spot, false);
            return Ok(());
        }
        let attempt = Attempt::bare(self.session.program.target(spot));
        self.apply(RunEvent::StepFailed { attempt, failure, next: AfterFailure::GiveUp, in_doubt: false });
        Ok(())
    }
}
