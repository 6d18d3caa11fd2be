//! Puts a fan-out's packets together again: what came of them, what clashes, what is missing, and what backs it.

use super::packets::finding;
use crate::Result;
use crate::authority::gate::Spot;
use crate::record::values;
use crate::runs::executor::Session;
use crate::runs::{PacketRow, Runs};
use countersign_model::id::RunId;
use countersign_model::outcome::file_key;
use countersign_model::plan::Verify;
use countersign_model::risk::Effect;
use countersign_model::run::{CallRecord, Fan, PacketCounts, PacketEnd, Progress, Target};
use countersign_model::signed::Grant;
use countersign_model::tool::{Catalog, Decides};
use countersign_model::words;
use serde::Serialize;
use serde_json::Value;
use specta::Type;
use std::collections::BTreeMap;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct FanReport {
    pub step: String,
    pub number: String,
    pub title: String,
    pub counts: PacketCounts,
    /// The items that are done, and those for which something was done before they were left out or the run stopped.
    pub results: Vec<PacketRow>,
    /// How many of those there are.
    pub result_count: u32,
    pub failed: Vec<PacketRow>,
    pub conflicts: Vec<Remark>,
    /// What the results do not cover.
    pub gaps: Vec<Remark>,
    /// Sentences about what the record holds to back the results.
    pub evidence: Vec<String>,
}

/// A sentence about some items.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Remark {
    pub message: String,
    pub packets: Vec<u32>,
}

impl Runs {
    /// One part for each step that fans out. `most` limits each list of results and of failures.
    pub fn report(&self, run: &RunId, most: Option<u32>) -> Result<Vec<FanReport>> {
        self.with_packets(run, None, |session| {
            let fans = session.program.order.iter().filter(|it| session.program.fan_of(**it) == Some(**it));
            fans.map(|fan| session.fan_report(*fan, most.map_or(usize::MAX, |most| most as usize))).collect()
        })
    }
}

fn ended(fan: &Fan, end: Option<PacketEnd>) -> impl Iterator<Item = u32> {
    (1..=fan.counts.total).filter(move |packet| fan.end_of(*packet) == end)
}

impl Session<'_> {
    fn fan_report(&self, index: usize, most: usize) -> Result<FanReport> {
        let step = &self.program.assessment.steps[index];
        let mut report = FanReport {
            step: step.id.clone(),
            number: step.number.clone(),
            title: step.title.clone(),
            counts: PacketCounts::default(),
            results: Vec::new(),
            result_count: 0,
            failed: Vec::new(),
            conflicts: Vec::new(),
            gaps: Vec::new(),
            evidence: Vec::new(),
        };
        let Some(fan) = self.fan(index) else {
            let track = self.track(Spot::work(index));
            let why = track.failure.as_ref().map(|it| it.message.as_str()).or(track.reason.as_deref());
            let message =
                format!("No item was worked on. {}", why.unwrap_or("The run has not come to this step."));
            report.gaps.push(Remark { message, packets: Vec::new() });
            return Ok(report);
        };
        let has_result = |packet: &u32| match fan.end_of(*packet) {
            Some(PacketEnd::Done) => true,
            Some(PacketEnd::Failed) => false,
            _ => self.done_for(index, *packet).next().is_some(),
        };
        let results: Vec<u32> = (1..=fan.counts.total).filter(has_result).collect();
        let rows = |packets: Vec<u32>| {
            packets.into_iter().take(most).map(|it| self.packet_row(index, it)).collect::<Result<_>>()
        };
        Ok(FanReport {
            counts: fan.counts,
            result_count: results.len() as u32,
            results: rows(results)?,
            failed: rows(ended(fan, Some(PacketEnd::Failed)).collect())?,
            conflicts: self.conflicts(index, fan)?,
            gaps: self.gaps(index, fan),
            evidence: self.evidence(index, fan),
            ..report
        })
    }

    fn gaps(&self, index: usize, fan: &Fan) -> Vec<Remark> {
        let open = if self.log.state.status.has_ended() {
            "Not finished, as the run ended"
        } else {
            "Not finished yet"
        };
        let kinds = [
            (None, open),
            (Some(PacketEnd::LeftOut), "Left out by the approver"),
            (Some(PacketEnd::Skipped), "Skipped, as the condition does not hold"),
            (Some(PacketEnd::Duplicate), "Skipped, as they were in the list twice"),
        ];
        let mut kinds = Vec::from(kinds.map(|(end, words)| (ended(fan, end).collect::<Vec<_>>(), words)));
        let in_doubt: Vec<u32> =
            kinds[0].0.extract_if(.., |packet| self.is_item_in_doubt(index, *packet)).collect();
        let in_doubt = (!in_doubt.is_empty()).then(|| Remark {
            message: format!(
                "Outcome unknown, so it may have been done: {}.",
                self.items_by_name(index, &in_doubt)
            ),
            packets: in_doubt,
        });
        let begun =
            kinds[1].0.extract_if(.., |packet| self.done_for(index, *packet).next().is_some()).collect();
        kinds.push((begun, "Done in part, and the rest left out by the approver"));
        let unverified = ended(fan, Some(PacketEnd::Done)).filter(|packet| !self.is_verified(index, *packet));
        let all = kinds.into_iter().chain([(unverified.collect(), "Done, but not verified independently")]);
        let remarks = all.filter(|(packets, _)| !packets.is_empty()).map(|(packets, words)| Remark {
            message: format!("{words}: {}.", words::count(packets.len() as u64, "item")),
            packets,
        });
        let empty = (fan.counts.total == 0)
            .then(|| Remark { message: "The list was empty.".into(), packets: Vec::new() });
        in_doubt.into_iter().chain(remarks).chain(empty).collect()
    }

    fn conflicts(&self, index: usize, fan: &Fan) -> Result<Vec<Remark>> {
        let items = self.items(index)?;
        let result = |packet| {
            let result = self.program.result_at(
                &self.home.store,
                &self.log.state,
                Spot { packet, ..Spot::work(index) },
            )?;
            Ok::<_, crate::Error>(match &result {
                Value::Object(steps) if !self.program.step(index).children.is_empty() => {
                    steps.values().next_back().map(finding).unwrap_or_default()
                }
                _ => finding(&result),
            })
        };
        let mut conflicts = Vec::new();
        let mut shared = BTreeMap::<String, (String, Vec<u32>)>::new();
        for packet in items.packets() {
            if let Some(first) = items.twin(packet) {
                let differing = match [first, packet].map(|it| fan.end_of(it)) {
                    [Some(PacketEnd::Done), Some(PacketEnd::Done)] if result(first)? != result(packet)? => {
                        Some("results")
                    }
                    [_, Some(PacketEnd::Duplicate)] if items.item(first) != items.item(packet) => {
                        Some("values. Only the first was used")
                    }
                    _ => None,
                };
                conflicts.extend(differing.map(|what| Remark {
                    message: format!(
                        "Two items are both “{}”, and have different {what}.",
                        items.label(packet)
                    ),
                    packets: vec![first, packet],
                }));
            }
            let done =
                self.spots_in(index, packet).map(|spot| self.track(spot)).filter(|track| track.happened);
            for call in
                done.filter_map(|track| track.call.as_ref()).filter(|call| call.effect != Effect::Read)
            {
                let (common, what) = self.footprint(call)?;
                let (_, packets) = shared.entry(common).or_insert((what, Vec::new()));
                packets.extend(Some(packet).filter(|it| packets.last() != Some(it)));
            }
        }
        let clashes = shared.into_values().filter(|(_, packets)| packets.len() > 1);
        conflicts.extend(
            clashes.map(|(what, packets)| Remark {
                message: format!("{} items {what}", packets.len()),
                packets,
            }),
        );
        Ok(conflicts)
    }

    /// What two effects have in common if they clash, and the end of a sentence that says so.
    fn footprint(&self, call: &CallRecord) -> Result<(String, String)> {
        if let (true, Value::Object(with)) = (
            call.undo_note.is_some() && call.tool != "file.append",
            values::get_outline(&self.home.store, &call.input)?,
        ) {
            let decisive = self
                .authority
                .tools
                .action(&call.tool, &with)
                .map(|action| action.decisive)
                .unwrap_or_default();
            if let Some(file) = decisive
                .into_iter()
                .filter(|it| it.decides == Decides::File)
                .flat_map(|it| it.values)
                .next_back()
            {
                return Ok((
                    format!("/{}", file_key(&file)),
                    format!("each changed the file {file}, so only the last change stands."),
                ));
            }
        }
        Ok((call.digest.clone(), format!("did the very same: {}", call.sentence)))
    }

    fn evidence(&self, index: usize, fan: &Fan) -> Vec<String> {
        let total = fan.counts.total;
        let mut evidence = vec![format!(
            "The list of {} is in the record as the run found it.",
            words::count(total, "item")
        )];
        for &member in self.program.members(index) {
            let (step, name) = (self.program.step(member), self.program.name(&self.program.step(member).id));
            for held in &self.authority.held {
                let is_ours = |grant: &&Grant| matches!(grant, Grant::Values { target, .. } if !target.undo && target.step == step.id);
                let signed = held.approval.grants.iter().filter(is_ours).count() as u64;
                evidence.extend((signed > 0).then(|| {
                    format!("{name}: {} signed the real values of {}.", held.by, words::count(signed, "item"))
                }));
            }
            let passed = |part| {
                let tracks =
                    (1..=total).map(|packet| self.track(Spot { packet, part, ..Spot::work(member) }));
                words::count(tracks.filter(|track| track.progress == Progress::Done).count() as u64, "item")
            };
            if step.tool.is_some() {
                let checked = if step.check.is_some() { ", which passed its check," } else { "" };
                evidence.push(format!(
                    "{name}: the input and the result{checked} are recorded for {}.",
                    passed(0)
                ));
            }
            evidence.extend(step.verify.as_ref().map(|verify| {
                let by = match verify {
                    Verify::Expression { .. } => "a rule".into(),
                    Verify::Tool { tool, .. } => {
                        format!("“{}”", self.authority.tools.spec(tool).map_or(tool, |spec| &spec.title))
                    }
                    Verify::Model { connection, .. } => format!("the model {connection}"),
                };
                format!("{name}: verified by {by} for {}.", passed(Target::VERIFY))
            }));
        }
        let kept = fan.counts.kept;
        evidence.extend((kept > 0).then(|| {
            format!(
                "{} came from an earlier run, and nothing was done again for them.",
                words::count(kept, "result")
            )
        }));
        evidence
    }
}
