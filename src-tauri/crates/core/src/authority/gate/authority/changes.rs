//! Whether a call would lose or pass over a change that someone made to a file after the run had read it.

use super::{Authority, Need, Place, Proposal};
use countersign_model::plan::Step;
use countersign_model::risk::Effect;
use countersign_model::run::{FileUse, Handling, KnownFile, Progress, Target, Track, WaitReason};
use countersign_model::signed::Grant;
use std::collections::BTreeSet;
use std::path::Path;

impl Authority {
    /// The files that the call would replace, and that someone else has changed since the run read them.
    /// If the run has waited for a signature on what it read, its first effect asks this of every file. So does
    /// the first payment after a later signature or answer.
    pub(super) fn changed_files(&self, place: &Place, proposal: &Proposal) -> Vec<Need> {
        let watch = self.tools.watch(Path::new(&place.state.start.folder), &self.data_folder);
        let program = place.program;
        let changed = watch.changed_by(&proposal.tool, &proposal.action);
        let replaced = changed.into_iter().filter(|(_, how)| *how == Handling::Replaced);
        let replaced: BTreeSet<String> = replaced.map(|(path, _)| path).collect();
        let has_waited = (!place.state.has_acted && self.coverings().any(|it| it.outcome.run.is_some()))
            || (place.state.has_newly_waited && proposal.action.effect == Effect::Payment);
        let read = place.state.files.paths().filter(|path| has_waited && !replaced.contains(*path));
        let needs = replaced.iter().chain(read).cloned().filter_map(|path| {
            let known = place.state.files.get(&path)?;
            let (reader, now) = (program.outline.node(known.read_by.as_ref()?)?, watch.digest(&path));
            // A step that was broken off has no result to say what it left, but its intent says what it meant to.
            let was_left_by = |(target, track): (&Target, &Track)| {
                let is_untold = !target.undo && track.files.is_empty() && track.progress != Progress::Failed;
                let note = track.call.as_ref().and_then(|call| call.undo_note.as_ref()).filter(|_| is_untold);
                let change = note.and_then(|note| watch.noted_change(note));
                change.is_some_and(|(noted, [_, after])| noted == path && after == now.as_deref())
            };
            let is_as_known = now == known.digest || place.state.tracks().into_iter().any(was_left_by);
            if is_as_known && !(replaced.contains(&path) && builds_on_outdated(place, known)) {
                return None;
            }
            let (number, name) = (&reader.number, program.name(&place.step().id));
            let message = match now {
                Some(_) if known.digest.as_deref() == Some(FileUse::UNRECORDED) => format!(
                    "An earlier Countersign read {path} in step {number}, and left no way to tell whether it was changed since. {name} would go by what it held then."
                ),
                _ => format!(
                    "{path} was {} after step {number} read it. {name} would go ahead without that change.{}",
                    if now.is_some() { "changed" } else { "removed" },
                    way_out(place, known, reader.step),
                ),
            };
            self.unless_granted(
                place,
                WaitReason::FileChanged,
                Grant::Overwrite { path, digest: now },
                message,
            )
        });
        needs.collect()
    }
}

/// What it takes besides reading afresh, where the step that read the file was an effect.
fn way_out(place: &Place, known: &KnownFile, reader: &Step) -> &'static str {
    let read = known.readers.iter().chain(&known.outdated).find(|read| read.step == reader.id);
    let call = read.and_then(|read| place.state.track(read).call.as_ref());
    let replaces = reader.with.get("overwrite").is_some_and(|it| *it == true);
    match call.filter(|call| call.effect != Effect::Read).map(|call| call.tool.as_str()) {
        None => "",
        Some("file.copy") if replaces => "",
        Some("file.copy") => {
            " Before reading it afresh, move the earlier copy away, so that a new one can be made."
        }
        Some(_) => {
            " Reading afresh does not repeat the step that read it. For that, approve the plan again and start over."
        }
    }
}

/// Whether the run has seen the change, and the call goes by a read from before it all the same.
fn builds_on_outdated(place: &Place, known: &KnownFile) -> bool {
    let (program, spot) = (place.program, place.spot);
    let is_ours = |read: &&Target| {
        read.packet == 0
            || read.packet == spot.packet
            || program.fan_of_step(&read.step) != program.fan_of(spot.index)
    };
    if !known.outdated.iter().any(|read| is_ours(&read)) {
        return false;
    }
    let sources = program.outline.all_sources(spot.index);
    let is_source = |read: &Target| program.outline.index(&read.step).is_some_and(|it| sources.contains(&it));
    known.outdated.iter().filter(is_ours).any(is_source)
        || !known.readers.iter().filter(is_ours).any(is_source)
}
