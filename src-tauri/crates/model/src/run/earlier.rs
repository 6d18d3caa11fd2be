//! What an unfinished run has already done, so that the next one does not do it again.

use super::{CallRecord, Progress, RunState, Stored};
use crate::digest::of_value;
use crate::material::{plain, prose};
use crate::plan::{Outline, Step};
use crate::risk::Effect;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::HashMap;

/// One finished step of an earlier run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Earlier {
    /// The run that really did it.
    pub run: String,
    pub step: String,
    /// See [`Earlier::definition_of`].
    pub definition: String,
    pub sentence: String,
    /// Absent for a step that a person did.
    pub call: Option<CallRecord>,
    pub output: Option<Stored>,
    /// It was tried, and nobody has said whether it happened.
    pub unknown: bool,
}

impl Earlier {
    /// A digest of what the step does, before any value is filled in.
    pub fn definition_of(step: &Step) -> String {
        of_value(&match &step.tool {
            Some(tool) => json!([tool, step.with]),
            None => json!([prose(&step.title), prose(&step.description), step.owner]),
        })
    }

    pub fn is_read(&self) -> bool {
        self.call.as_ref().is_some_and(|call| call.effect == Effect::Read)
    }

    /// What tells this work from any other: the call with its real values, or a person's instruction.
    fn identity(&self) -> &str {
        self.call.as_ref().map_or(&self.definition, |call| &call.digest)
    }

    /// The work of a run that still stands, in the order that it was done.
    pub fn left_by(run: &str, state: &RunState, outline: &Outline) -> Vec<Self> {
        let mut own = Vec::new();
        for (target, track) in state.tracks().into_iter().filter(|(target, _)| !target.undo) {
            let Some(step) = outline.node(&target.step).map(|node| node.step) else { continue };
            let undo = state.track(&target.reversed()).progress;
            // A step that a model finished stands for all its calls.
            if target.is_model_turn() || (target.part > 0 && state.work(&step.id).happened) {
                continue;
            }
            let is_effect = track.call.as_ref().is_some_and(|call| call.effect != Effect::Read);
            let in_doubt = |progress| is_effect && matches!(progress, Progress::Unknown | Progress::Running);
            let stands = match is_effect {
                true => track.happened || in_doubt(track.progress),
                false => track.progress == Progress::Done && (track.call.is_some() || step.is_manual()),
            };
            if stands && undo != Progress::Done {
                own.push(Self {
                    run: track.kept_from.clone().unwrap_or_else(|| run.into()),
                    step: step.id.clone(),
                    definition: Self::definition_of(step),
                    sentence: track
                        .call
                        .as_ref()
                        .map_or_else(|| plain(&step.title), |call| call.sentence.clone()),
                    call: track.call.clone(),
                    output: track.output.clone(),
                    unknown: in_doubt(track.progress) || in_doubt(undo),
                });
            }
        }
        own.extend(state.earlier.left().cloned());
        // A read that no effect has built on is better done afresh: its source may be what was mended.
        own.truncate(own.iter().rposition(|work| !work.is_read()).map_or(0, |last| last + 1));
        own
    }
}

/// The carried work that no step of this run has taken over yet.
#[derive(Debug, Clone, Default)]
pub struct EarlierWork {
    items: Vec<Option<Earlier>>,
    by_identity: HashMap<String, Vec<u32>>,
    by_step: HashMap<String, Vec<u32>>,
}

impl EarlierWork {
    pub(super) fn add(&mut self, work: Earlier) {
        let position = u32::try_from(self.items.len()).unwrap_or(u32::MAX);
        self.by_identity.entry(work.identity().into()).or_default().push(position);
        self.by_step.entry(work.step.clone()).or_default().push(position);
        self.items.push(Some(work));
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

    /// The very same work: the step's own, or else an effect that was done under another step's name.
    pub fn same(&self, step: &str, identity: &str) -> Option<(u32, &Earlier)> {
        let own = self.at(self.by_step.get(step)).find(|(_, work)| work.identity() == identity);
        let is_effect = |work: &Earlier| work.call.is_some() && !work.is_read();
        own.or_else(|| self.at(self.by_identity.get(identity)).find(|(_, work)| is_effect(work)))
    }

    /// An effect of this step as it is still written, which can only differ in its filled-in values.
    pub fn of_unchanged(&self, step: &Step) -> Option<&Earlier> {
        let mut own = self.at(self.by_step.get(&step.id)).map(|(_, work)| work);
        own.find(|work| !work.is_read() && work.definition == Earlier::definition_of(step))
    }
}
