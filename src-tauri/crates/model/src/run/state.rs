use super::{
    AfterFailure, Answered, Attempt, CallRecord, EarlierWork, Failure, Fan, FileUse, KnownFiles, LimitUse,
    OutcomeCheck, PacketEnd, RunEvent, RunStart, RunStatus, Stop, Stored, Target, Wait, WaitReason,
};
use crate::id::{ApprovalId, RunId};
use crate::plan::{Money, Span};
use crate::risk::Effect;
use crate::signed::Answer;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;
use specta::Type;
use std::collections::{BTreeMap, HashMap};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Progress {
    #[default]
    Pending,
    Running,
    Retrying(Timestamp),
    Unknown,
    Conflict,
    Done,
    Failed,
    Skipped,
}

/// Where one step's work, or its undo, stands.
#[derive(Debug, Clone, Default)]
pub struct Track {
    pub progress: Progress,
    pub attempts: u32,
    /// Failed attempts that count against the step's retries.
    pub failures: u32,
    pub call: Option<CallRecord>,
    pub output: Option<Stored>,
    pub failure: Option<Failure>,
    /// The work is known to have taken place, even if its check then failed.
    pub happened: bool,
    /// An attempt may have had its effect, and no person has said otherwise.
    pub in_doubt: bool,
    /// Orders the tracks by when they last moved.
    pub position: u32,
    pub started_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    pub took: Span,
    pub cost: Money,
    /// The run that really did the work.
    pub kept_from: Option<RunId>,
    pub settled: Option<Settled>,
    /// Why it was skipped.
    pub reason: Option<String>,
    /// A person let this undo overwrite a later change.
    pub forced: bool,
    /// The call's own result never came. `output` holds no more than a person has supplied.
    pub result_lost: bool,
    pub files: Vec<FileUse>,
    /// Where a person's answers are its output, a digest of what they were asked about.
    pub about: Option<String>,
}

/// A person's word on a step.
#[derive(Debug, Clone, Serialize, Type)]
pub struct Settled {
    pub answer: Answer,
    pub by: String,
    pub note: String,
    pub signed: bool,
    /// An agent said so. Countersign did not see it.
    pub reported: bool,
    /// The step's owner, if that is someone else.
    pub in_place_of: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Type)]
pub struct Usage {
    pub steps: u32,
    pub cost: Money,
    /// Leaves out waiting for people, and the time that no process owned the run.
    pub time: Span,
}

#[derive(Debug, Clone)]
pub struct RunState {
    pub start: RunStart,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub status: RunStatus,
    pub failure: Option<Failure>,
    pub waits: Vec<Wait>,
    pub stop: Option<(Stop, String)>,
    pub rolling_back: bool,
    /// Every approval of the run, oldest first.
    pub approvals: Vec<ApprovalId>,
    /// The position in `approvals` of the one whose terms hold.
    pub terms: Option<usize>,
    pub checks: BTreeMap<u32, bool>,
    pub outcome_check: Option<OutcomeCheck>,
    /// This run has begun an effect of its own.
    pub has_acted: bool,
    /// It has waited for a person since its last payment, so what it read may be days old.
    pub has_newly_waited: bool,
    pub used: Usage,
    pub limits_used: LimitUse,
    pub earlier: EarlierWork,
    pub files: KnownFiles,
    /// It got no further than a file that someone changed after it was read.
    pub met_changed_file: bool,
    pub continued_by: Option<RunId>,
    /// A person has dismissed its failures, or answered them with a rollback.
    pub failures_seen: bool,
    /// Every answer about a step, oldest first. A track keeps only its last, and may be dropped.
    pub answers: Vec<(Target, Settled)>,
    pub hand_overs: Vec<super::HandOver>,
    /// Who supplied which lost result.
    pub supplied: Vec<(Target, String)>,
    /// The forms that people filled in, and when.
    pub forms: Vec<(Timestamp, Answered)>,
    /// A person cancelled it, and no later run or failure ended it.
    pub was_told_to_cancel: bool,
    /// For each repeated step, for how many items it took more than one try.
    pub items_tried_again: BTreeMap<String, u32>,
    pub events: u32,
    pub last_event_at: Timestamp,
    /// The tracks of a packet that has ended well are dropped, so that a long list takes no more memory.
    pub forgets_packets: bool,
    /// By the id of the step that fans out.
    fans: HashMap<String, Fan>,
    /// For each repeated step, that id.
    fan_of: HashMap<String, String>,
    /// Boxed, because up to half of a hash map's slots are empty.
    tracks: HashMap<Target, Box<Track>>,
    untouched: Track,
}

impl RunState {
    pub fn new(at: Timestamp, start: RunStart) -> Self {
        Self {
            approvals: start.approval.iter().cloned().collect(),
            terms: start.approval.as_ref().map(|_| 0),
            start,
            started_at: at,
            ended_at: None,
            status: RunStatus::Running,
            failure: None,
            waits: Vec::new(),
            stop: None,
            rolling_back: false,
            checks: BTreeMap::new(),
            outcome_check: None,
            has_acted: false,
            has_newly_waited: false,
            used: Usage::default(),
            limits_used: LimitUse::default(),
            earlier: EarlierWork::default(),
            files: KnownFiles::default(),
            met_changed_file: false,
            continued_by: None,
            failures_seen: false,
            answers: Vec::new(),
            supplied: Vec::new(),
            hand_overs: Vec::new(),
            forms: Vec::new(),
            was_told_to_cancel: false,
            items_tried_again: BTreeMap::new(),
            events: 1,
            last_event_at: at,
            forgets_packets: false,
            fans: HashMap::new(),
            fan_of: HashMap::new(),
            tracks: HashMap::new(),
            untouched: Track::default(),
        }
    }

    pub fn track(&self, target: &Target) -> &Track {
        self.tracks.get(target).map_or(&self.untouched, Box::as_ref)
    }

    pub fn work(&self, step: &str) -> &Track {
        self.track(&Target::work(step))
    }

    pub fn fan(&self, step: &str) -> Option<&Fan> {
        self.fans.get(step)
    }

    pub fn fans(&self) -> impl Iterator<Item = &Fan> {
        self.fans.values()
    }

    /// How the target's packet ended, if it has one and that has.
    pub fn packet_end(&self, target: &Target) -> Option<PacketEnd> {
        self.fan(self.fan_of.get(&target.step)?)?.end_of(target.packet)
    }

    /// Whether it left work for a later run: it did not complete, or it went on past items that failed.
    pub fn is_unfinished(&self) -> bool {
        !self.status.reached_the_end() || self.has_failed_packets()
    }

    pub fn has_failed_packets(&self) -> bool {
        self.fans.values().any(|fan| !fan.failed.is_empty())
    }

    /// The turns and calls so far of a step that a model carries out.
    pub fn parts<'a>(&'a self, step: &'a str) -> impl Iterator<Item = (Target, &'a Track)> {
        self.parts_in(step, 0)
    }

    pub fn parts_in<'a>(&'a self, step: &'a str, packet: u32) -> impl Iterator<Item = (Target, &'a Track)> {
        let target = move |part| Target { part, packet, ..Target::work(step) };
        let turns = (1..).step_by(2).take_while(move |turn| self.tracks.contains_key(&target(*turn)));
        turns
            .flat_map(|turn| [turn, turn + 1])
            .filter_map(move |part| Some((target(part), self.tracks.get(&target(part))?.as_ref())))
    }

    /// The tracks that have moved, in the order that they last did.
    pub fn tracks(&self) -> Vec<(&Target, &Track)> {
        let mut tracks: Vec<_> = self.tracks.iter().map(|(target, track)| (target, track.as_ref())).collect();
        tracks.sort_by_key(|(_, track)| track.position);
        tracks
    }

    /// Whether a person may still have to do something about the run.
    pub fn is_open(&self) -> bool {
        let unanswered = |track: &Track| track.progress == Progress::Unknown && track.settled.is_none();
        !self.status.has_ended()
            || (self.continued_by.is_none() && self.tracks.values().map(Box::as_ref).any(unanswered))
    }

    pub fn apply(&mut self, at: Timestamp, event: RunEvent) {
        self.count_time(at, &event);
        self.events += 1;
        self.has_newly_waited |= self.status == RunStatus::Waiting
            && matches!(
                event,
                RunEvent::RunApproved { .. } | RunEvent::StepSettled { .. } | RunEvent::StepAnswered(_)
            );
        match event {
            RunEvent::RunStarted(_) => {}
            RunEvent::WorkCarried(work) => self.earlier.add(work),
            RunEvent::StepStarted { target, call } => self.begin(at, &target, call),
            RunEvent::StepFinished(attempt) => {
                let track = self.end(at, attempt);
                (track.progress, track.happened, track.failure) = (Progress::Done, true, None);
            }
            RunEvent::StepFailed { attempt, failure, next, in_doubt } => {
                self.fail(at, attempt, failure, next).in_doubt |= in_doubt
            }
            RunEvent::FannedOut(fan) => {
                self.fan_of.extend(fan.members.iter().map(|member| (member.clone(), fan.step.clone())));
                self.moved(&Target::work(&fan.step)).started_at = Some(at);
                self.fans.insert(fan.step.clone(), Fan::new(fan, self.used.cost));
            }
            RunEvent::PacketEnded { step, packet, end, cause } => self.end_packet(&step, packet, end, cause),
            RunEvent::StepSkipped { step, packet, reason } => {
                let track = self.moved(&Target { packet, ..Target::work(&step) });
                (track.progress, track.reason) = (Progress::Skipped, Some(reason));
            }
            RunEvent::StepKept { target, work, failure } => self.keep(&target, work, failure),
            RunEvent::StepSettled { target, answer, by, note, signed, reported, in_place_of } => {
                let signed = signed.is_some();
                self.settle(at, &target, Settled { answer, by, note, signed, reported, in_place_of });
            }
            RunEvent::StepHandedOver(hand_over) => self.hand_overs.push(hand_over),
            RunEvent::StepAnswered(answered) => self.take_answers(at, answered),
            RunEvent::ResultSupplied { target, result, by, .. } => {
                // It keeps its place among the tracks, which is the order of undoing.
                if let Some(track) = self.tracks.get_mut(&target) {
                    track.output = Some(result).filter(|result| !result.is_erased());
                }
                self.answered(|wait| wait.target == target && wait.reason.is_settled());
                self.supplied.push((target, by));
            }
            RunEvent::PlanChecked { check, holds } => drop(self.checks.insert(check, holds)),
            RunEvent::OutcomeChecked(check) => self.outcome_check = Some(check),
            RunEvent::RunWaiting { waits } => {
                self.met_changed_file = waits.iter().any(|wait| wait.reason == WaitReason::FileChanged);
                (self.status, self.waits, self.stop) = (RunStatus::Waiting, waits, None)
            }
            RunEvent::RunApproved { approval, renews } => {
                self.terms = if renews { Some(self.approvals.len()) } else { self.terms };
                self.approvals.push(approval);
                // What was just signed is compared in its turn.
                self.outcome_check.take_if(|check| check.misfit.is_some() || check.is_signed);
                self.answered(|wait| !wait.reason.is_settled());
            }
            RunEvent::StopRequested { stop, by } => {
                self.was_told_to_cancel |= stop == Stop::Cancel;
                self.stop = self.stop.take().max(Some((stop, by)));
            }
            RunEvent::RunPaused => (self.status, self.stop) = (RunStatus::Paused, None),
            RunEvent::RunResumed => {
                (self.status, self.waits) = (RunStatus::Running, Vec::new());
                self.stop.take_if(|(stop, _)| *stop != Stop::Cancel);
            }
            RunEvent::RollbackStarted { cause, by } => {
                self.failures_seen = by.is_some();
                (self.status, self.ended_at, self.rolling_back) = (RunStatus::Running, None, true);
                self.failure = cause.or(self.failure.take());
                self.waits.clear();
                let failed =
                    self.tracks.iter_mut().filter(|(at, it)| at.undo && it.progress == Progress::Failed);
                failed.for_each(|(_, undo)| undo.progress = Progress::Pending);
            }
            RunEvent::RunEnded { status, failure } => {
                (self.status, self.ended_at, self.stop) = (self.ending(status), Some(at), None);
                self.failure = match self.status {
                    RunStatus::FinishedWithFailures => self.failures_passed(),
                    _ => failure.or(self.failure.take()),
                };
                self.failures_seen &= status != RunStatus::Failed;
                self.waits.clear();
            }
            RunEvent::RunContinued { by_run } => self.continued_by = Some(by_run),
            RunEvent::FailuresDismissed { .. } => self.failures_seen = true,
        }
    }

    fn count_time(&mut self, at: Timestamp, event: &RunEvent) {
        // Any process can write these, also long after the owner died.
        if matches!(event, RunEvent::StopRequested { .. } | RunEvent::RunApproved { .. }) {
            return;
        }
        if self.status == RunStatus::Running && !matches!(event, RunEvent::RunResumed) {
            let passed =
                u64::try_from(at.as_millisecond() - self.last_event_at.as_millisecond()).unwrap_or(0);
            self.used.time = Span::from_millis(self.used.time.millis() + passed);
        }
        self.last_event_at = at;
    }

    fn end_packet(&mut self, step: &str, packet: u32, end: PacketEnd, cause: Option<Target>) {
        let Some(fan) = self.fans.get_mut(step) else { return };
        let targets = fan.end(packet, end, &self.tracks);
        fan.failed.extend(cause);
        if self.forgets_packets && end != PacketEnd::Failed {
            targets.iter().for_each(|target| drop(self.tracks.remove(target)));
        }
    }

    fn moved(&mut self, target: &Target) -> &mut Track {
        if target.packet > 0
            && !self.tracks.contains_key(target)
            && let Some(fan) = self.fan_of.get(&target.step).and_then(|fan| self.fans.get_mut(fan))
        {
            fan.note(target);
        }
        let track = self.tracks.entry(target.clone()).or_default();
        track.position = self.events;
        track
    }

    fn begin(&mut self, at: Timestamp, target: &Target, call: CallRecord) {
        self.met_changed_file = false;
        self.has_newly_waited &= call.effect != Effect::Payment;
        self.has_acted |= call.effect != Effect::Read && target.is_work();
        if self.track(target).attempts == 0 {
            self.used.steps += u32::from(!target.undo);
        }
        if self.track(target).attempts == 1 && target.packet > 0 && target.is_work() && !target.undo {
            *self.items_tried_again.entry(target.step.clone()).or_default() += 1;
        }
        // Each attempt replaces the share of the limits that the one before it took.
        let share = |call: &CallRecord| call.within_limits.clone().unwrap_or_default();
        let (before, now) = (self.limits_share(target), share(&call));
        self.limits_used.amount = Money(self.limits_used.amount.0 - before.amount.0) + now.amount;
        self.limits_used.paid = Money(self.limits_used.paid.0 - before.paid.0) + now.paid;
        self.limits_used.count = self.limits_used.count - before.count + now.count;
        if !now.currency.is_empty() {
            self.limits_used.currency = now.currency;
        }
        let track = self.moved(target);
        track.attempts += 1;
        track.started_at.get_or_insert(at);
        (track.progress, track.call, track.kept_from) = (Progress::Running, Some(call), None);
    }

    /// How much of `limits_used` is this target's own.
    pub fn limits_share(&self, target: &Target) -> LimitUse {
        let track = self.track(target);
        track
            .call
            .as_ref()
            .filter(|_| track.attempts > 0)
            .and_then(|call| call.within_limits.clone())
            .unwrap_or_default()
    }

    fn end(&mut self, at: Timestamp, attempt: Attempt) -> &mut Track {
        let Attempt { target, call, output, cost, took, mut files } = attempt;
        if let Some(call) = call {
            self.begin(at.checked_sub(took.duration()).unwrap_or(at), &target, call);
        }
        if self.start.now.is_none() && files.is_empty() && output.is_some() {
            let call = self.track(&target).call.as_ref();
            files.extend(call.and_then(|call| FileUse::unrecorded_read(call, &self.start.folder)));
        }
        self.used.cost = self.used.cost + cost;
        files.iter().for_each(|used| self.files.note(&target, used, false));
        let track = self.moved(&target);
        track.files = files;
        (track.output, track.ended_at, track.cost) = (output, Some(at), track.cost + cost);
        track.took = Span::from_millis(track.took.millis() + took.millis());
        track
    }

    fn fail(&mut self, at: Timestamp, attempt: Attempt, failure: Failure, next: AfterFailure) -> &mut Track {
        let track = self.end(at, attempt);
        (track.failure, track.settled) = (Some(failure), None);
        track.failures += u32::from(next != AfterFailure::Again);
        track.happened = next == AfterFailure::CheckFailed;
        track.progress = match next {
            AfterFailure::RetryAt(at) => Progress::Retrying(at),
            AfterFailure::Again => Progress::Pending,
            AfterFailure::Unknown => Progress::Unknown,
            AfterFailure::Conflict => Progress::Conflict,
            AfterFailure::GiveUp | AfterFailure::CheckFailed => Progress::Failed,
        };
        track
    }

    fn keep(&mut self, target: &Target, work: u32, failure: Option<Failure>) {
        let Some(work) = self.earlier.take(work) else { return };
        work.files.iter().for_each(|used| self.files.note(target, used, true));
        let track = self.moved(target);
        (track.files, track.about) = (work.files, work.about);
        track.progress = match (work.unknown, &failure) {
            (true, _) => Progress::Unknown,
            (false, Some(_)) => Progress::Failed,
            (false, None) => Progress::Done,
        };
        track.result_lost =
            !work.unknown && work.call.is_some() && (work.result_lost || work.output.is_none());
        // An idempotency key is made from the step's id. Whether it is still good is asked before the call.
        if work.tried_at.is_some() && work.step == target.step {
            (track.progress, track.in_doubt, track.started_at) = (Progress::Pending, true, work.tried_at);
        }
        (track.call, track.output, track.failure) = (work.call, work.output, failure);
        (track.happened, track.kept_from) = (!work.unknown, Some(work.run));
    }

    fn settle(&mut self, at: Timestamp, target: &Target, settled: Settled) {
        let track = self.moved(target);
        match (settled.answer, track.progress) {
            // "Leave the later change alone": the undo is passed over, and the step stays done.
            (Answer::Done, Progress::Conflict) => track.progress = Progress::Skipped,
            (Answer::Done, before) => {
                if before == Progress::Pending {
                    track.output = Some(Stored::Value(json!({ "note": settled.note })));
                } else {
                    // What the failed try gave, such as an error page, is not the result.
                    (track.output, track.result_lost) = (None, true);
                }
                (track.progress, track.happened, track.failure) = (Progress::Done, true, None);
                track.ended_at = Some(at);
            }
            (Answer::Retry, before) => {
                (track.progress, track.forced) = (Progress::Pending, before == Progress::Conflict)
            }
            (Answer::Stop, _) => {}
        }
        track.in_doubt &= settled.answer == Answer::Stop;
        track.settled = Some(settled.clone());
        self.answers.push((target.clone(), settled));
        self.answered(|wait| wait.target == *target && wait.reason.is_settled());
    }

    fn take_answers(&mut self, at: Timestamp, answered: Answered) {
        let settled = Settled {
            answer: Answer::Done,
            by: answered.by.clone(),
            note: answered.summary.clone(),
            signed: true,
            reported: false,
            in_place_of: answered.in_place_of.clone(),
        };
        for result in &answered.results {
            let track = self.moved(&Target { packet: result.packet, ..Target::work(&answered.step) });
            (track.progress, track.happened, track.ended_at) = (Progress::Done, true, Some(at));
            track.output = Some(result.output.clone()).filter(|output| !output.is_erased());
            track.about = track.output.is_some().then(|| result.about.clone());
            track.settled = Some(settled.clone());
        }
        self.answers.push((Target::work(&answered.step), settled));
        self.answered(|wait| wait.target.step == answered.step && wait.reason == WaitReason::Questions);
        self.forms.push((at, answered));
    }

    /// Whether a person has answered the step, in this run or in one whose answers it kept.
    pub fn is_answered(&self, step: &str) -> bool {
        self.forms.iter().any(|(_, form)| form.step == step)
            || self.tracks.iter().any(|(target, track)| target.step == step && track.about.is_some())
    }

    /// With nothing left to wait for, a run is paused: ready to go on, and not going.
    fn answered(&mut self, is_answered: impl Fn(&Wait) -> bool) {
        self.waits.retain(|wait| !is_answered(wait));
        if self.status == RunStatus::Waiting && self.waits.is_empty() {
            self.status = RunStatus::Paused;
        }
    }
}
