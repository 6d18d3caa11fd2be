//! What an unfinished run has already done, so that the next one does not do it again.

use super::{CallRecord, FileUse, Handling, PacketEnd, Progress, RunState, Stored, Target, Track};
use crate::digest::of_value;
use crate::id::RunId;
use crate::material::{plain, prose};
use crate::plan::{Outline, Step};
use crate::risk::Effect;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::{HashMap, HashSet};

/// One finished step of an earlier run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Earlier {
    /// The run that really did it.
    pub run: RunId,
    pub step: String,
    /// See [`Earlier::definition_of`].
    pub definition: String,
    pub sentence: String,
    /// Absent for a step that a person did.
    pub call: Option<CallRecord>,
    pub output: Option<Stored>,
    /// It was tried, and nobody has said whether it happened.
    pub unknown: bool,
    /// `output` holds no more than a person has supplied.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub result_lost: bool,
    /// When it was first tried, if its run would have tried it again without asking.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tried_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileUse>,
    /// For a person's answers, a digest of what they were asked about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub about: Option<String>,
}

impl Earlier {
    /// A digest of what the step does, before any value is filled in.
    pub fn definition_of(step: &Step) -> String {
        of_value(&match &step.tool {
            Some(tool) => json!([tool, step.with]),
            None if step.asks() => {
                json!([prose(&step.title), prose(&step.description), step.owner, step.ask])
            }
            None => json!([prose(&step.title), prose(&step.description), step.owner]),
        })
    }

    pub fn is_read(&self) -> bool {
        self.call.as_ref().is_some_and(|call| call.effect == Effect::Read)
    }

    /// The key of the item that it was done for, in a fan-out.
    pub fn item(&self) -> Option<&str> {
        self.call.as_ref()?.item.as_deref()
    }

    /// The digest of that item's values.
    pub fn row(&self) -> Option<&str> {
        self.call.as_ref()?.row.as_deref().filter(|row| !row.is_empty())
    }

    /// Format 9 recorded no row, and read some cells otherwise: its key `1001` may be today's `USD1001`.
    pub fn may_have_other_key(&self) -> bool {
        self.call.as_ref().is_some_and(|call| call.row.is_none())
    }

    /// What tells this work from any other: the call with its real values, or what a person was told or asked.
    fn identity(&self) -> &str {
        self.call.as_ref().map(|call| &call.digest).or(self.about.as_ref()).unwrap_or(&self.definition)
    }

    /// The work of a run that still stands, in the order that it was done.
    pub fn left_by(run: &RunId, state: &RunState, outline: &Outline) -> Vec<Self> {
        let tracks = state.tracks();
        let stale = StaleReads::new(state, &tracks);
        // A supplied value may be why a step could not be worked out, so the next run asks for it anew.
        let doubts_supplied = tracks.iter().any(|(_, track)| track.failure.is_some() && track.call.is_none())
            || tracks
                .iter()
                .any(|(target, track)| target.part == Target::VERIFY && track.progress == Progress::Failed);
        let mut own = Vec::new();
        for (target, track) in tracks.into_iter().filter(|(target, _)| !target.undo) {
            let Some(step) = outline.node(&target.step).map(|node| node.step) else { continue };
            let undo = state.track(&target.reversed()).progress;
            let is_chosen = target.part > 0 && target.is_work();
            // A step that a model finished stands for all its calls.
            if target.is_model_turn()
                || (is_chosen && state.track(&Target { part: 0, ..target.clone() }).happened)
            {
                continue;
            }
            let is_effect = is_effect(target, track);
            let in_doubt = |progress| is_effect && matches!(progress, Progress::Unknown | Progress::Running);
            let was_lost = is_effect && track.in_doubt && !track.happened && !in_doubt(track.progress);
            let stands = match is_effect {
                true => track.happened || in_doubt(track.progress) || was_lost,
                false if track.call.is_some() => {
                    track.progress == Progress::Done && !stale.has(target, track)
                }
                // Whoever cancels before anything came of their answers may well want to give others.
                false if step.asks() => {
                    track.about.is_some() && (state.has_acted || !state.was_told_to_cancel)
                }
                false => track.progress == Progress::Done && step.is_manual(),
            };
            if stands && undo != Progress::Done {
                let effect = |call: &CallRecord| if is_effect { call.effect } else { Effect::Read };
                own.push(Self {
                    run: track.kept_from.clone().unwrap_or_else(|| run.into()),
                    step: step.id.clone(),
                    definition: Self::definition_of(step),
                    sentence: track
                        .call
                        .as_ref()
                        .map_or_else(|| plain(&step.title), |call| call.sentence.clone()),
                    call: track.call.as_ref().map(|call| CallRecord { effect: effect(call), ..call.clone() }),
                    output: track.output.clone().filter(|_| !(track.result_lost && doubts_supplied)),
                    result_lost: track.result_lost,
                    unknown: in_doubt(track.progress) || in_doubt(undo) || was_lost,
                    tried_at: track.started_at.filter(|_| was_lost),
                    files: track.files.clone(),
                    about: track.about.clone(),
                });
            }
        }
        own.extend(state.earlier.left().cloned());
        own
    }

    /// A read that no effect has built on is better done afresh: its source may be what was mended.
    pub fn drop_last_reads(work: &mut Vec<Self>) {
        work.truncate(work.iter().rposition(|work| !work.is_read()).map_or(0, |last| last + 1));
    }
}

fn is_effect(target: &Target, track: &Track) -> bool {
    target.is_work() && track.call.as_ref().is_some_and(|call| call.effect != Effect::Read)
}

/// Tells the reads that would only lead a later run to the same failure, or that saw what it left undone.
struct StaleReads<'a> {
    state: &'a RunState,
    first_failed_packet: Option<u32>,
    /// The packets in which an effect took place, by their items' keys.
    acted_on: HashSet<&'a str>,
    /// The files that packets replaced, by the packets' numbers.
    replaced: HashSet<(u32, &'a str)>,
}

impl<'a> StaleReads<'a> {
    fn new(state: &'a RunState, tracks: &[(&Target, &'a Track)]) -> Self {
        let failed =
            tracks.iter().find(|(target, track)| target.packet > 0 && track.progress == Progress::Failed);
        let effects = tracks.iter().filter(|(target, track)| is_effect(target, track) && track.happened);
        let acted_on = effects.filter_map(|(_, track)| track.call.as_ref()?.item.as_deref()).collect();
        let used =
            tracks.iter().flat_map(|&(target, track)| track.files.iter().map(move |it| (target.packet, it)));
        let replaced = used
            .filter(|(_, it)| it.how == Handling::Replaced)
            .map(|(packet, it)| (packet, it.path.as_str()))
            .collect();
        Self { state, first_failed_packet: failed.map(|(_, track)| track.position), acted_on, replaced }
    }

    fn has(&self, target: &Target, track: &Track) -> bool {
        if self.state.met_changed_file {
            // A finished item that read its own change back would seem to be other work.
            let is_written_back =
                |used: &FileUse| self.replaced.contains(&(target.packet, used.path.as_str()));
            return self.state.packet_end(target) != Some(PacketEnd::Done)
                || !track.files.iter().all(is_written_back);
        }
        let verification = self.state.track(&Target { part: Target::VERIFY, ..target.clone() });
        verification.progress == Progress::Failed
            || match track.call.as_ref().and_then(|call| call.item.as_deref()) {
                Some(item) => {
                    self.state.packet_end(target) == Some(PacketEnd::Failed) && !self.acted_on.contains(item)
                }
                None => self.first_failed_packet.is_some_and(|failed| track.position > failed),
            }
    }
}

/// The carried work that no step of this run has taken over yet.
#[derive(Debug, Clone, Default)]
pub struct EarlierWork {
    items: Vec<Option<Earlier>>,
    /// The positions of the work whose outcome was unknown.
    unknown: HashSet<u32>,
    by_identity: HashMap<String, Vec<u32>>,
    /// By step and item.
    by_step: HashMap<(String, Option<String>), Vec<u32>>,
}

impl EarlierWork {
    pub(super) fn add(&mut self, work: Earlier) {
        let position = u32::try_from(self.items.len()).unwrap_or(u32::MAX);
        self.by_identity.entry(work.identity().into()).or_default().push(position);
        self.by_step.entry((work.step.clone(), work.item().map(String::from))).or_default().push(position);
        self.unknown.extend(work.unknown.then_some(position));
        self.items.push(Some(work));
    }

    pub fn was_unknown(&self, position: u32) -> bool {
        self.unknown.contains(&position)
    }

    pub(super) fn take(&mut self, position: u32) -> Option<Earlier> {
        self.items.get_mut(position as usize)?.take()
    }

    pub fn left(&self) -> impl Iterator<Item = &Earlier> {
        self.items.iter().flatten()
    }

    fn at<'a>(&'a self, positions: Option<&'a Vec<u32>>) -> impl Iterator<Item = (u32, &'a Earlier)> {
        positions.into_iter().flatten().filter_map(|at| Some((*at, self.items[*at as usize].as_ref()?)))
    }

    fn of(&self, step: &str, item: Option<&str>) -> impl Iterator<Item = (u32, &Earlier)> {
        self.at(self.by_step.get(&(step.into(), item.map(String::from))))
    }

    /// The very same work: the step's own, or else an effect that was done under another step's or item's name.
    pub fn same(&self, step: &str, item: Option<&str>, identity: &str) -> Option<(u32, &Earlier)> {
        if self.items.is_empty() {
            return None;
        }
        let own = self.of(step, item).find(|(_, work)| work.identity() == identity);
        let is_effect = |work: &Earlier| work.call.is_some() && !work.is_read();
        own.or_else(|| self.at(self.by_identity.get(identity)).find(|(_, work)| is_effect(work)))
    }

    /// An effect that doing the step would repeat, though with other values.
    ///
    /// An edited step is other work. Not so for an item: a refund whose wording was mended is still that refund.
    pub fn like(&self, step: &Step, item: Option<&str>) -> Option<&Earlier> {
        let mut effects = self.of(&step.id, item).map(|(_, work)| work).filter(|work| !work.is_read());
        effects.find(|work| item.is_some() || work.definition == Earlier::definition_of(step))
    }
}
