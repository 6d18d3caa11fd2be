//! What a rollback did to each item of a repeated step, and what it never came to.

use crate::authority::gate::Spot;
use crate::runs::executor::Session;
use countersign_model::risk::Effect;
use countersign_model::run::{Progress, RunStatus};

impl Session<'_> {
    /// Sentences for the audit summary. A rollback that came to its end lists what stands under "Not undone".
    pub(crate) fn reversals(&self, index: usize) -> Vec<String> {
        let state = &self.log.state;
        if !state.rolling_back {
            return Vec::new();
        }
        let (number, has_stopped) = (
            &self.program.assessment.steps[index].number,
            matches!(state.status, RunStatus::Failed | RunStatus::Cancelled),
        );
        let undo = |packet| self.track(Spot { packet, undo: true, ..Spot::work(index) });
        let was_passed_by = |packet| {
            let work = self.track(Spot { packet, ..Spot::work(index) });
            has_stopped && work.happened && work.call.as_ref().is_some_and(|call| call.effect != Effect::Read)
        };
        let Some(fan) = self.program.fan_of(index) else {
            let stands = was_passed_by(0) && undo(0).progress == Progress::Pending;
            return Vec::from_iter(stands.then(|| format!("Step {number} was not undone, and stands.")));
        };
        let mut groups = [
            ("was undone for", Vec::new()),
            ("could not be undone, and stands, for", Vec::new()),
            ("may or may not have been undone for", Vec::new()),
            ("was not undone, and stands, for", Vec::new()),
        ];
        for packet in 1..=self.fan(fan).map_or(0, |fan| fan.counts.total) {
            let group = match undo(packet).progress {
                Progress::Done => 0,
                Progress::Failed => 1,
                Progress::Unknown => 2,
                _ if was_passed_by(packet) => 3,
                _ => continue,
            };
            groups[group].1.push(packet);
        }
        let groups = groups.iter().filter(|(_, packets)| !packets.is_empty());
        groups
            .map(|(words, packets)| format!("Step {number} {words} {}.", self.items_by_name(fan, packets)))
            .collect()
    }
}
