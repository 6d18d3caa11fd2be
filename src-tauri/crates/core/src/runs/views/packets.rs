//! The packets of a fan-out, one row each.

use crate::authority::gate::Spot;
use crate::record::{ownership, values};
use crate::runs::again::unknown_step;
use crate::runs::executor::Session;
use crate::runs::{Reading, Runs, StepView, Values};
use crate::{Code, Error, Result};
use countersign_model::id::RunId;
use countersign_model::risk::Effect;
use countersign_model::run::{PacketCounts, PacketEnd, Progress, Target};
use countersign_model::words;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use specta_typescript::Unknown;

const SUMMARY_CHARACTERS: usize = 200;
const MOST_NAMED: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PacketStatus {
    Pending,
    Begun,
    OutcomeUnknown,
    Done,
    Failed,
    Skipped,
    LeftOut,
    Undone,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct PacketRow {
    /// The item's number in the list.
    pub packet: u32,
    pub label: String,
    pub status: PacketStatus,
    /// What was done or found, or why not.
    pub summary: String,
    #[specta(type = Unknown)]
    pub item: Value,
    /// A verification looked at its finding, and agreed.
    pub verified: bool,
    /// The earlier run that really did it.
    pub kept_from: Option<RunId>,
}

#[derive(Debug, Clone, Default, Deserialize, Type)]
#[non_exhaustive]
pub struct PacketQuery {
    pub status: Option<PacketStatus>,
    /// Words that the item or its summary must hold, in any letter case.
    pub search: String,
    /// At most this many, or all.
    pub limit: Option<u32>,
    /// As things stood after this many of the run's events.
    pub after_events: Option<u32>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct PacketPage {
    pub counts: PacketCounts,
    /// How many fit the query.
    pub matches: u32,
    pub rows: Vec<PacketRow>,
}

impl Runs {
    /// `step` is the id or the number of a repeated step.
    pub fn packets(&self, run: &RunId, step: &str, query: &PacketQuery) -> Result<PacketPage> {
        self.with_packets(run, query.after_events, |session| {
            let fan = session.fan_named(step)?;
            let counts = session.fan(fan).map(|fan| fan.counts).unwrap_or_default();
            let (mut page, search) =
                (PacketPage { counts, matches: 0, rows: Vec::new() }, query.search.to_lowercase());
            for packet in 1..=counts.total {
                let has_room = query.limit.is_none_or(|limit| page.matches < limit);
                if query.status.is_some_and(|status| status != session.packet_status(fan, packet)) {
                    continue;
                }
                let row =
                    (has_room || !search.is_empty()).then(|| session.packet_row(fan, packet)).transpose()?;
                let text = row.as_ref().map(|row| format!("{} {}", row.item, row.summary).to_lowercase());
                if text.is_none_or(|text| search.split_whitespace().all(|word| text.contains(word))) {
                    page.matches += 1;
                    page.rows.extend(row.filter(|_| has_room));
                }
            }
            Ok(page)
        })
    }

    /// The steps of one packet, with their inputs and outputs.
    pub fn packet(
        &self,
        run: &RunId,
        step: &str,
        packet: u32,
        after_events: Option<u32>,
    ) -> Result<Vec<StepView>> {
        self.with_packets(run, after_events, |session| {
            let fan = session.fan_named(step)?;
            if !(1..=session.fan(fan).map_or(0, |fan| fan.counts.total)).contains(&packet) {
                let message = format!("The step has no item {packet}.");
                return Err(Error::bad_input(Code::UnknownItem, message, "Choose one of its items."));
            }
            let spots = session.spots_in(fan, packet);
            let shown = spots.filter(|it| {
                session.program.step(it.index).tool.is_some() || session.track(*it).position > 0
            });
            Ok(shown.map(|spot| session.step_view(spot, Values::Shown)).collect())
        })
    }

    pub(crate) fn with_packets<T>(
        &self,
        run: &RunId,
        after_events: Option<u32>,
        work: impl FnOnce(&Session) -> Result<T>,
    ) -> Result<T> {
        let was_owned = ownership::is_owned(&self.data_folder, run);
        Session::reading(self, run, after_events.map_or(Reading::Whole, Reading::First), |session| {
            session.as_next_owner_finds_it(
                after_events.is_some() || was_owned || ownership::is_owned(&self.data_folder, run),
            );
            work(session)
        })
    }
}

impl Session<'_> {
    fn fan_named(&self, name: &str) -> Result<usize> {
        let outline = &self.program.outline;
        let index = outline.index(name).or_else(|| outline.nodes.iter().position(|node| node.number == name));
        self.program.fan_of(index.ok_or_else(|| unknown_step(name))?).ok_or_else(|| {
            let message = format!("The step “{name}” is not repeated for each item of a list.");
            Error::bad_input(Code::NotRepeated, message, "Choose one of the run's repeated steps.")
        })
    }

    pub(crate) fn spots_in(&self, fan: usize, packet: u32) -> impl Iterator<Item = Spot> {
        self.program.members(fan).iter().map(move |index| Spot { packet, ..Spot::work(*index) })
    }

    pub(crate) fn packet_status(&self, fan: usize, packet: u32) -> PacketStatus {
        let Some(state) = self.fan(fan) else { return PacketStatus::Pending };
        let is_undone = |spot| self.track(Spot { undo: true, ..spot }).progress == Progress::Done;
        let is_unknown = |target| self.log.state.track(target).progress == Progress::Unknown;
        match state.end_of(packet) {
            _ if self.log.state.rolling_back && self.spots_in(fan, packet).any(is_undone) => {
                PacketStatus::Undone
            }
            Some(PacketEnd::Done) => PacketStatus::Done,
            Some(PacketEnd::Failed) => PacketStatus::Failed,
            Some(PacketEnd::LeftOut) => PacketStatus::LeftOut,
            Some(_) => PacketStatus::Skipped,
            None if state.targets_of(packet).iter().any(is_unknown) => PacketStatus::OutcomeUnknown,
            None if state.targets_of(packet).is_empty() => PacketStatus::Pending,
            None => PacketStatus::Begun,
        }
    }

    /// Whether an item that has not ended has a call of which nobody knows whether it happened.
    pub(crate) fn is_item_in_doubt(&self, fan: usize, packet: u32) -> bool {
        let targets = self.fan(fan).into_iter().flat_map(|fan| fan.targets_of(packet));
        let mut tracks = targets.filter(|it| !it.undo).map(|it| self.log.state.track(it));
        tracks.any(|track| track.progress == Progress::Unknown || (track.in_doubt && !track.happened))
    }

    /// "Ann (item 1), Bob (item 2)". A long list is cut short, and an erased one has only numbers.
    pub(crate) fn items_by_name(&self, fan: usize, packets: &[u32]) -> String {
        let items = self.items(fan).ok();
        let named = packets.iter().take(MOST_NAMED).map(|packet| match &items {
            Some(items) => format!("{} (item {packet})", items.label(*packet)),
            None => format!("item {packet}"),
        });
        let more = (packets.len() > MOST_NAMED).then(|| format!("and {} more", packets.len() - MOST_NAMED));
        named.chain(more).collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn is_verified(&self, fan: usize, packet: u32) -> bool {
        let passed = |spot| self.track(Spot { part: Target::VERIFY, ..spot }).progress == Progress::Done;
        self.fan(fan).and_then(|fan| fan.end_of(packet)) == Some(PacketEnd::Done)
            && self.spots_in(fan, packet).any(passed)
    }

    /// The effects that took place for the item.
    pub(crate) fn done_for(&self, fan: usize, packet: u32) -> impl Iterator<Item = &str> {
        let done = self.spots_in(fan, packet).map(|spot| self.track(spot)).filter(|track| track.happened);
        let effects = done.filter_map(|track| track.call.as_ref()).filter(|call| call.effect != Effect::Read);
        effects.map(|call| call.sentence.as_str())
    }

    pub(crate) fn packet_row(&self, fan: usize, packet: u32) -> Result<PacketRow> {
        let items = self.items(fan)?;
        let called: Vec<_> =
            self.spots_in(fan, packet).map(|spot| self.track(spot)).filter(|it| it.call.is_some()).collect();
        let failure =
            self.spots_in(fan, packet).find_map(|spot| self.failure_at(spot)).map(|(_, failure)| failure);
        let effect =
            called.iter().find(|it| it.call.as_ref().is_some_and(|call| call.effect != Effect::Read));
        let done = self.done_for(fan, packet).collect::<Vec<_>>().join(". ");
        let summary =
            match (self.fan(fan).and_then(|fan| fan.end_of(packet)), failure, effect.or(called.last())) {
                (Some(PacketEnd::Duplicate), ..) => {
                    format!("It is in the list twice. See item {}.", items.twin(packet).unwrap_or(0))
                }
                (Some(PacketEnd::Skipped), ..) => "Its condition does not hold.".into(),
                (Some(PacketEnd::LeftOut), ..) if !done.is_empty() => {
                    format!("The approver left out the rest, after this was done: {done}")
                }
                (_, Some(failure), _) if !done.is_empty() => {
                    format!("{} This was done: {done}", failure.message)
                }
                (Some(PacketEnd::LeftOut), ..) => "The approver left it out.".into(),
                (_, Some(failure), _) => failure.message.clone(),
                (_, _, Some(track)) => match (&track.output, effect) {
                    (Some(output), None) => finding(&values::get(&self.home.store, output)?),
                    _ => track.call.as_ref().map(|call| call.sentence.clone()).unwrap_or_default(),
                },
                _ => String::new(),
            };
        Ok(PacketRow {
            packet,
            label: items.label(packet),
            status: self.packet_status(fan, packet),
            summary: words::shortened(
                &summary,
                if failure.is_some() { usize::MAX } else { SUMMARY_CHARACTERS },
            ),
            item: items.item(packet),
            verified: self.is_verified(fan, packet),
            kept_from: called
                .iter()
                .map(|it| it.kept_from.clone().filter(|_| it.happened))
                .collect::<Option<Vec<_>>>()
                .and_then(|mut runs| runs.pop()),
        })
    }
}

/// What a read found, without the wrapping that its tool adds.
pub(crate) fn finding(output: &Value) -> String {
    let inner =
        ["json", "value", "text", "rows"].iter().find_map(|name| output.get(name).filter(|it| !it.is_null()));
    match inner.unwrap_or(output) {
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| format!("{name}: {}", values::in_words(value)))
            .collect::<Vec<_>>()
            .join(" · "),
        other => values::in_words(other),
    }
}
