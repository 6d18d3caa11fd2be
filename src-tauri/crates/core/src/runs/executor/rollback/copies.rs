//! A rollback that leaves a file as someone changed it does not put the old content back. Whatever the run made
//! from that file may then be the only copy, and stays too.

use super::{Session, Spot};
use crate::authority::gate::Proposal;
use crate::record::values;
use countersign_model::risk::Effect;
use countersign_model::run::{Handling, Progress};
use serde_json::Value;
use std::collections::HashSet;
use std::path::Path;

/// A call that took place, and the files that it used.
struct Work<'a> {
    spot: Spot,
    /// What its tool's own undo would put back, and its digests before and after the call.
    change: Option<(String, [Option<&'a str>; 2])>,
    read: Vec<String>,
    written: Vec<String>,
}

impl Session<'_> {
    fn folder(&self) -> &Path {
        Path::new(&self.log.state.start.folder)
    }

    /// What the call reads, and what it changes of the files that the run has read or its undo may replace.
    pub(in crate::runs::executor) fn files_to_watch(
        &self,
        spot: Spot,
        call: &Proposal,
    ) -> Vec<(String, Handling)> {
        let (known, has_undo) = (&self.log.state.files, self.program.step(spot.index).undo.is_some());
        let mut files = self
            .authority
            .tools
            .watch(self.folder(), &self.home.data_folder)
            .used_by(&call.tool, &call.with, known);
        files.retain(|(path, how)| *how == Handling::Read || has_undo || known.get(path).is_some());
        files
    }

    fn work_at(&self, spot: Spot) -> Option<Work<'_>> {
        let spot = Spot { undo: false, ..spot };
        let track = self.track(spot);
        let call = track.call.as_ref().filter(|_| track.happened)?;
        let Value::Object(with) = values::get_outline(&self.home.store, &call.input).ok()? else {
            return None;
        };
        let change = call.undo_note.as_ref().and_then(|note| {
            self.authority.tools.watch(self.folder(), &self.home.data_folder).noted_change(note)
        });
        let used = self.authority.tools.watch(self.folder(), &self.home.data_folder).used_by(
            &call.tool,
            &with,
            &self.log.state.files,
        );
        let (read, written): (Vec<_>, Vec<_>) = used.into_iter().partition(|(_, how)| *how == Handling::Read);
        let [read, written] = [read, written].map(|files| files.into_iter().map(|(path, _)| path).collect());
        Some(Work { spot, change, read, written })
    }

    /// The undo of all work that changed a file which is being left as it is, or that holds data from one.
    pub(super) fn touching_kept_files(&self) -> HashSet<Spot> {
        let tracks = self.log.state.tracks();
        let kept = tracks.iter().filter(|(target, track)| target.undo && track.progress == Progress::Skipped);
        self.touching(&kept.filter_map(|(target, _)| self.program.spot(target)).collect::<Vec<_>>())
    }

    fn touching(&self, kept: &[Spot]) -> HashSet<Spot> {
        let kept: Vec<Work> = kept.iter().filter_map(|spot| self.work_at(*spot)).collect();
        if kept.is_empty() {
            return HashSet::new();
        }
        let tracks = self.log.state.tracks();
        let mut files: HashSet<&String> = kept.iter().flat_map(|work| &work.written).collect();
        let lost: HashSet<&str> = kept.iter().filter_map(|work| work.change.as_ref()?.1[0]).collect();
        let done = tracks.iter().filter(|(target, _)| !target.undo);
        let done: Vec<Work> =
            done.filter_map(|(target, _)| self.work_at(self.program.spot(target)?)).collect();
        let sources: Vec<_> =
            (0..self.program.outline.nodes.len()).map(|it| self.program.outline.sources(it)).collect();
        let (mut holders, mut holding_steps, mut touching) = (HashSet::new(), HashSet::new(), HashSet::new());
        // What stays leaves its own files unrestored in turn.
        loop {
            let before = files.len();
            for work in &done {
                let Spot { index, packet, .. } = work.spot;
                let is_holder = |source: &usize| match packet > 0
                    && self.program.fan_of(*source) == self.program.fan_of(index)
                {
                    true => holders.contains(&(*source, packet)),
                    false => holding_steps.contains(source),
                };
                let holds = work.read.iter().any(|path| files.contains(path))
                    || work
                        .change
                        .as_ref()
                        .and_then(|(_, [_, after])| *after)
                        .is_some_and(|after| lost.contains(after))
                    || sources[index].iter().any(is_holder);
                if holds {
                    holders.insert((index, packet));
                    holding_steps.insert(index);
                }
                if holds || work.written.iter().any(|path| files.contains(path)) {
                    touching.insert(Spot { undo: true, ..work.spot });
                    files.extend(&work.written);
                }
            }
            if files.len() == before {
                return touching;
            }
        }
    }

    /// Whether the undo deletes or replaces something, as far as can be told. A refund, say, does not.
    pub(super) fn undo_may_destroy(&self, spot: Spot) -> bool {
        let planned = self.program.assessment.steps[spot.index].undo.as_deref().filter(|_| spot.part == 0);
        planned.is_none_or(|undo| {
            let method = undo.with.get("method").and_then(Value::as_str).unwrap_or_default();
            matches!(undo.action.effect, Effect::Write | Effect::Delete)
                || method.eq_ignore_ascii_case("DELETE")
        })
    }

    /// The undos, last first. Those that will ask about a later change go ahead, if the answer may spare a copy.
    pub(super) fn questions_first(&self, undos: Vec<Spot>) -> Vec<Spot> {
        let (watch, mut restored_before, mut is_foreseeable) =
            (self.authority.tools.watch(self.folder(), &self.home.data_folder), HashSet::new(), true);
        let (asking, others): (Vec<_>, Vec<_>) = undos.iter().copied().partition(|spot| {
            let planned = self.program.step(spot.index).undo.as_ref();
            is_foreseeable &= planned.is_none_or(|undo| undo.tool != "shell.run");
            let Some(work) = is_foreseeable.then(|| self.work_at(*spot)).flatten() else { return false };
            let is_last_change = work.written.iter().all(|path| !restored_before.contains(path));
            restored_before.extend(work.written);
            let change = work.change.filter(|_| is_last_change);
            change.is_some_and(|(name, digests)| !digests.contains(&watch.digest(&name).as_deref()))
        });
        let touching = self.touching(&asking);
        let before_last_question =
            undos.iter().take_while(|spot| asking.last().is_some_and(|last| last != *spot));
        let is_at_stake =
            before_last_question.filter(|it| touching.contains(*it)).any(|it| !asking.contains(it));
        if is_at_stake { [asking, others].concat() } else { undos }
    }

    /// A file that the plan's own undo would replace, and that someone else has changed.
    pub(super) fn changed_under(&self, undo: &Proposal) -> Option<String> {
        let watch = self.authority.tools.watch(self.folder(), &self.home.data_folder);
        let replaced = watch.changed_by(&undo.tool, &undo.action).into_iter();
        replaced
            .filter(|(_, how)| *how == Handling::Replaced && undo.reversing.is_none())
            .map(|(path, _)| path)
            .find(|path| {
                self.log.state.files.get(path).is_some_and(|known| known.digest != watch.digest(path))
            })
    }
}
