//! Writes down what an imagined run does, as an outcome and as a rehearsal's steps.

use super::later::Later;
use super::listed::Listed;
use super::origins::{self, Origins};
use super::{Foreseen, funnels};
use crate::Result;
use crate::authority::gate::{Program, Proposal, Spot, sources};
use crate::record::values;
use crate::runs::executor::Session;
use crate::runs::{Binding, Rehearsal, Rehearsed, RehearsedStep};
use crate::tools::column_source;
use crate::tools::connections::Service;
use countersign_model::outcome::{
    Amount, Blank, DataRead, Deed, ModelAnswer, NotKnown, Outcome, OutcomeEffect, OutcomeItem, OutcomeStep,
    Preview, WillFail, cell_text, identity,
};
use countersign_model::plan::{ASK_MODEL, Money, SectionKind, Then};
use countersign_model::risk::Effect;
use countersign_model::run::{Failure, PacketEnd, Progress, Wait, WaitReason};
use countersign_model::table::{ROWS, Tabled};
use countersign_model::template::{References, typed_stretches};
use countersign_model::words;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

const PURPOSE_CHARACTERS: usize = 300;
const SHOWN_OUTPUT_BYTES: usize = 16 * 1024;

/// What became of a step, or of its first item that was not skipped.
struct Played {
    sentence: Option<String>,
    outcome: Rehearsed,
    most_cost: Money,
}

struct List {
    /// How many items the lists before it have.
    before: u32,
    left_out_keys: HashSet<String>,
    left_out_packets: HashSet<u32>,
    /// Its [`funnels::keyed_source`], if another list has the same.
    source: Option<String>,
}

#[derive(Default)]
pub(super) struct Notes {
    pub outcome: Outcome,
    origins: Origins,
    played: HashMap<usize, Played>,
    effect_counts: HashMap<usize, u32>,
    by_hand: HashSet<usize>,
    /// The approval points that the real run has behind it.
    passed: HashSet<usize>,
    lists: HashMap<usize, List>,
    items_so_far: u32,
    /// The positions among the outcome's items: by list and packet, and by the digest of the row.
    by_packet: HashMap<(usize, u32), u32>,
    by_row: HashMap<String, (usize, u32)>,
    /// The same by a list's source and an item's key, for lists that hold other columns of the same rows.
    by_key: HashMap<(String, String), (usize, u32)>,
    binding: Binding,
}

impl Notes {
    pub(super) fn new(session: &Session) -> Self {
        let (start, run) =
            (&session.log.state.start, Some(session.log.id.clone()).filter(|id| !id.is_empty()));
        let is_passed = |index: &usize| {
            session.program.step(*index).approval
                && session.track(Spot::work(*index)).progress == Progress::Done
        };
        let objective = session.program.plan.section(SectionKind::Objective).unwrap_or_default();
        let purpose = words::shortened(&words::one_line(objective), PURPOSE_CHARACTERS);
        let (plan, inputs) = (start.plan.clone(), start.inputs.clone());
        Self {
            passed: session.program.order.iter().copied().filter(is_passed).collect(),
            outcome: Outcome { plan, version: start.version, purpose, inputs, run, ..Outcome::default() },
            ..Self::default()
        }
    }

    pub(super) fn has_reached(&self, index: usize) -> bool {
        self.played.get(&index).is_some_and(|it| !matches!(it.outcome, Rehearsed::Skipped))
    }

    /// With the sentence of its call, if it came to one.
    pub(super) fn ending_of(&self, index: usize) -> Option<(&Rehearsed, Option<&String>)> {
        self.played.get(&index).map(|it| (&it.outcome, it.sentence.as_ref()))
    }

    pub(super) fn effects_of(&self, index: usize) -> u32 {
        self.effect_counts.get(&index).copied().unwrap_or(0)
    }

    pub(super) fn step(
        &mut self,
        index: usize,
        call: Option<&Proposal>,
        outcome: impl FnOnce() -> Rehearsed,
    ) {
        if !self.has_reached(index) {
            let (sentence, most_cost) =
                (call.map(|it| it.action.sentence.clone()), call.map(|it| it.most_cost));
            self.played.insert(
                index,
                Played { sentence, outcome: outcome(), most_cost: most_cost.unwrap_or_default() },
            );
        }
    }

    pub(super) fn skipped(&mut self, program: &Program, id: &str) {
        program.outline.index(id).into_iter().for_each(|index| self.step(index, None, || Rehearsed::Skipped));
    }

    pub(super) fn not_known(&mut self, program: &Program, index: usize, why: &str, asks: bool) {
        let step = &program.assessment.steps[index];
        if self.outcome.unknowns.iter().all(|it| (&it.step, it.asks) != (&step.id, asks)) {
            let why = format!("{}: {why}", program.name(&step.id));
            self.outcome.unknowns.push(NotKnown { step: step.id.clone(), why, asks });
        }
    }

    pub(super) fn by_a_person(&mut self, session: &Session, index: usize, wait: &Wait) {
        match wait.reason {
            WaitReason::ManualStep | WaitReason::Questions => drop(self.by_hand.insert(index)),
            _ => self.not_known(session.program, index, &wait.message, true),
        }
    }

    /// Its position among the outcome's items.
    fn item(&mut self, session: &Session, spot: Spot) -> Result<Option<u32>> {
        let Some(fan) = session.program.fan_of(spot.index).filter(|_| spot.packet > 0) else {
            return Ok(None);
        };
        if let Some(known) = self.by_packet.get(&(fan, spot.packet)) {
            return Ok(Some(*known));
        }
        let items = session.items(fan)?;
        if !self.lists.contains_key(&fan) {
            let was_left_out = |was, end: Option<_>| end.map_or(was, |end| end == PacketEnd::LeftOut);
            let (left_out_keys, left_out_packets) =
                (session.keys_before(fan, was_left_out)?, session.last_left_out(fan));
            let source_of = |index: usize| funnels::keyed_source(session.program, index);
            let others = session.program.order.iter().filter(|it| **it != fan);
            let others: Vec<String> = others.filter_map(|it| source_of(*it)).collect();
            let source = source_of(fan).filter(|it| others.contains(it));
            self.lists
                .insert(fan, List { before: self.items_so_far, left_out_keys, left_out_packets, source });
            self.items_so_far += items.packets().end();
        }
        let (list, key) = (&self.lists[&fan], items.key(spot.packet).unwrap_or_default());
        let (row, next) = (items.row(spot.packet), self.outcome.items.len() as u32);
        // Each list takes an item over once, so that a row which is there twice stays two items.
        let keyed = list.source.clone().map(|source| (source, key.clone()));
        let known = keyed.as_ref().and_then(|it| self.by_key.get(it)).or(self.by_row.get(&row));
        let shared = known.filter(|(of, _)| *of != fan).map(|(_, at)| *at);
        let at = shared.unwrap_or(next);
        self.by_row.insert(row, (fan, at));
        self.by_key.extend(keyed.map(|keyed| (keyed, (fan, at))));
        self.by_packet.insert((fan, spot.packet), at);
        let mut row: Vec<(String, String)> = match items.item(spot.packet) {
            Value::Object(fields) => {
                fields.into_iter().map(|(name, value)| (name, cell_text(&value))).collect()
            }
            single => vec![("item".into(), cell_text(&single))],
        };
        if shared.is_none() {
            let (number, label) = (list.before + spot.packet, items.label(spot.packet));
            self.outcome.items.push(OutcomeItem { number, label, row, ..OutcomeItem::default() });
        } else {
            let own = &mut self.outcome.items[at as usize].row;
            row.retain(|(name, _)| own.iter().all(|(known, _)| known != name));
            own.extend(row);
        }
        let item = &mut self.outcome.items[at as usize];
        if list.left_out_keys.contains(&key) {
            item.left_out_because = Some("It was left out of the run before.".into());
        } else if list.left_out_packets.contains(&spot.packet) {
            item.left_out_because = Some("It was left out when this was last approved.".into());
        }
        item.keys.push((session.program.step(fan).id.clone(), key));
        Ok(Some(at))
    }

    pub(super) fn failure(&mut self, session: &Session, spot: Spot, failure: Failure) -> Result<()> {
        let program = session.program;
        let is_list = spot.packet == 0 && program.step(spot.index).for_each.is_some();
        for &index in if is_list { program.members(spot.index) } else { std::slice::from_ref(&spot.index) } {
            self.step(index, None, || Rehearsed::WouldFail { failure: failure.clone() });
        }
        let (step, item) = (program.step(spot.index).id.clone(), self.item(session, spot)?);
        let stops_run = program.policy(spot.index).then != Then::Skip;
        self.outcome.failures.push(WillFail { step, item, failure, stops_run });
        Ok(())
    }

    pub(super) fn read(
        &mut self,
        program: &Program,
        spot: Spot,
        call: &Proposal,
        result: &Tabled,
        is_source: bool,
    ) {
        let (output, is_whole) = (&*result.json, result.tables.is_empty());
        let shown =
            || Some(output).filter(|it| is_whole && it.to_string().len() <= SHOWN_OUTPUT_BYTES).cloned();
        self.step(spot.index, Some(call), || Rehearsed::Read { output: shown() });
        if is_source && spot.packet == 0 {
            self.binding.sources.insert(program.step(spot.index).id.clone(), sources::digest(output));
        }
        if call.tool == ASK_MODEL {
            let (call, key) = (call.digest.clone(), call.item.clone());
            self.outcome.answers.push(ModelAnswer { call, key, output: output.clone() });
        }
    }

    pub(super) fn effect(
        &mut self,
        session: &Session,
        later: &Later,
        spot: Spot,
        call: &Proposal,
        blanks: Vec<Blank>,
        preview: Option<Preview>,
    ) -> Result<()> {
        let (program, action, item) = (session.program, &call.action, self.item(session, spot)?);
        let (step, planned) = (program.step(spot.index), &program.assessment.steps[spot.index]);
        let effect = OutcomeEffect {
            step: step.id.clone(),
            item,
            key: call.item.clone(),
            effect: action.effect,
            deed: Deed::of(&call.tool, &call.with, action.effect),
            risk: action.risk(),
            tool: call.tool.clone(),
            sentence: action.sentence.clone(),
            with: call.with.clone(),
            amount: Amount::of(action),
            deciding: self.origins.of_call(session, spot, call)?,
            preview,
            digest: call.digest.clone(),
            identity: identity(&call.tool, &call.with),
            has_key: action.idempotent,
            may_repeat: program.policy(spot.index).repeatable,
            can_undo: action.undoable || step.undo.is_some(),
            done_before: session.authority.repeat(&session.place(spot), call).map(|need| need.wait.message),
            warnings: action.warnings.clone(),
            blanks,
        };
        if let Some(item) = item.filter(|_| effect.done_before.is_some()) {
            self.outcome.items[item as usize].left_out_because.clone_from(&effect.done_before);
        }
        if effect.asks() && !self.outcome.asks_at(&step.id) {
            self.not_known(program, spot.index, &later.why(program, spot.index), true);
        }
        action
            .doubt
            .iter()
            .for_each(|doubt| self.not_known(program, spot.index, &format!("{}.", doubt.why), false));
        // One packet's values do not stand for the others.
        if effect.blanks.is_empty()
            && !planned.repeated
            && planned.call.as_ref().is_some_and(|call| call.asks)
        {
            self.binding.calls.insert(step.id.clone(), call.digest.clone());
        }
        *self.effect_counts.entry(spot.index).or_default() += 1;
        self.outcome.effects.push(effect);
        Ok(())
    }

    /// Call it before the packet ends, which drops its tracks.
    pub(super) fn reads_in(&mut self, session: &Session, fan: usize, packet: u32) -> Result<()> {
        for &index in session.program.members(fan) {
            self.outcome.data.extend(data_at(session, Spot { packet, ..Spot::work(index) }, true)?);
        }
        Ok(())
    }

    pub(super) fn finish(mut self, session: &Session, later: &Later) -> Result<Foreseen> {
        let (program, mut outcome) = (session.program, std::mem::take(&mut self.outcome));
        let plain = program.order.iter().filter(|index| program.fan_of(**index).is_none());
        // Concerns compare what is sent, paid or done for an item with the data. Writing whole tables is none of these.
        let needs_rows = outcome.effects.iter().any(|it| it.item.is_some() || !it.tool.starts_with("table."));
        let read = plain.filter_map(|index| data_at(session, Spot::work(*index), needs_rows).transpose());
        outcome.data = read.collect::<Result<Vec<_>>>()?.into_iter().chain(outcome.data).collect();
        let is_failing = |id: &String| outcome.failures.iter().any(|it| it.step == *id);
        let listed = program.order.iter().filter(|index| {
            let step = program.step(**index);
            step.tool.is_some() || self.by_hand.contains(*index) || is_failing(&step.id)
        });
        let used = used_steps(program);
        outcome.steps = listed.map(|index| described(session, later, *index, &used)).collect();
        outcome.funnels = funnels::all(session, &outcome)?;
        let points = self.points(session, &outcome);
        outcome.point_names = points.iter().map(|id| program.name(id)).collect();
        (outcome.points, outcome.origins) = (points, std::mem::take(&mut self.origins).into_list());
        (outcome.totals, outcome.headline) =
            (outcome.totals_without(&HashSet::new()), outcome.headline_without(&HashSet::new()));
        Ok(Foreseen { rehearsal: self.into_rehearsal(session, &outcome), outcome })
    }

    /// A point is wholly shown if all is known, and no person does a step before it or in it.
    fn points(&self, session: &Session, outcome: &Outcome) -> Vec<String> {
        let program = session.program;
        let is_known = outcome.unknowns.is_empty() && outcome.failures.iter().all(|it| it.item.is_some());
        let is_shown = |point: &&usize| {
            let is_before = |by_hand: &usize| *by_hand == **point || program.is_before(*by_hand, **point);
            is_known
                && program.step(**point).approval
                && !self.passed.contains(*point)
                && !self.by_hand.iter().any(is_before)
        };
        let ids = program.order.iter().filter(is_shown).map(|point| program.step(*point).id.clone());
        ids.filter(|id| session.authority.is_in_scope(id)).collect()
    }

    fn into_rehearsal(mut self, session: &Session, outcome: &Outcome) -> Rehearsal {
        let (program, mut items, mut steps) = (session.program, BTreeMap::new(), Vec::new());
        let stop = outcome.failures.iter().find(|it| it.stops_run && it.item.is_none());
        for &index in &program.order {
            let planned = &program.assessment.steps[index];
            let list = program.fan_of(index).and_then(|fan| session.fan(fan));
            items.extend(list.map(|list| (planned.id.clone(), list.counts.total)));
            let Played { sentence, outcome, most_cost } = self.played.remove(&index).unwrap_or_else(|| {
                let unknown = |stop: &WillFail| Rehearsed::Unknown {
                    reason: format!("{} would fail first.", program.name(&stop.step)),
                };
                Played {
                    sentence: None,
                    outcome: stop.map_or(Rehearsed::Skipped, unknown),
                    most_cost: Money::default(),
                }
            });
            steps.extend(planned.call.is_some().then(|| RehearsedStep {
                id: planned.id.clone(),
                number: planned.number.clone(),
                title: planned.title.clone(),
                sentence: sentence.unwrap_or_else(|| planned.sentence.clone()),
                outcome,
                most_cost,
            }));
        }
        Rehearsal { steps, assumptions: outcome.assumptions.clone(), items, binding: self.binding }
    }
}

/// The ids of the steps whose results something names.
fn used_steps(program: &Program) -> HashSet<String> {
    let by_steps = program.outline.nodes.iter().flat_map(|node| References::in_all_of(node.step).steps);
    by_steps.chain(program.plan.checks.iter().flat_map(|it| References::in_check(&it.check).steps)).collect()
}

fn described(session: &Session, later: &Later, index: usize, used: &HashSet<String>) -> OutcomeStep {
    let (program, step) = (session.program, session.program.step(index));
    let planned = &program.assessment.steps[index];
    let connection =
        planned.call.as_ref().and_then(|it| session.authority.tools.connection(&it.tool, &it.with));
    let sender = connection
        .and_then(|it| if let Service::Email(it) = &it.service { Some(it.from.clone()) } else { None });
    let typed = |part: &str| typed_stretches(step.with.get(part).and_then(Value::as_str).unwrap_or_default());
    let is_open = |phase: &usize| {
        let names = program.step(*phase).when.as_deref().map(References::in_check).unwrap_or_default();
        names.steps.iter().any(|id| later.is_blank(program, id))
    };
    let is_used = |it: usize| {
        let step = program.step(it);
        used.contains(&step.id) || step.check.is_some() || step.verify.is_some()
    };
    OutcomeStep {
        id: step.id.clone(),
        number: planned.number.clone(),
        title: planned.title.clone(),
        tool: step.tool.clone(),
        by_hand: step.is_manual(),
        asks: step.asks(),
        connection: connection.map(|it| it.name.clone()),
        repeated_by: program.fan_of(index).map(|fan| program.step(fan).id.clone()),
        is_read: planned.call.as_ref().is_some_and(|call| call.action.is_read()),
        is_used: program.outline.with_phases(index).any(is_used),
        is_only_counted: funnels::is_only_counted(program, index),
        skips_failures: program.policy(index).then == Then::Skip,
        only_if: program
            .outline
            .with_phases(index)
            .find(is_open)
            .and_then(|it| program.assessment.steps[it].condition.clone()),
        typed_text: sender
            .iter()
            .flat_map(|_| [typed("subject"), vec![String::new()], typed("body")].concat())
            .collect(),
        sender,
    }
}

/// What the read at this spot gave, if it came from outside the plan. Of a large table, it has the rows only if needed.
fn data_at(session: &Session, spot: Spot, needs_rows: bool) -> Result<Option<DataRead>> {
    fn texts(value: &Value, found: &mut Vec<String>) {
        match value {
            Value::Object(fields) => fields.values().for_each(|it| texts(it, found)),
            Value::Array(items) => items.iter().for_each(|it| texts(it, found)),
            Value::Null => {}
            single => found.push(cell_text(single)),
        }
    }
    let (track, store) = (session.track(spot), &session.home.store);
    let call =
        track.call.as_ref().filter(|call| call.effect == Effect::Read && track.progress == Progress::Done);
    let (Some(call), Some(output)) = (call, &track.output) else { return Ok(None) };
    let Some(kind) = origins::kind_of_read(&call.tool) else { return Ok(None) };
    let (input, result) = (values::get_outline(store, &call.input)?, values::open(store, output)?);
    let rows = Listed::within(&result, ROWS).filter(|_| ["table.read", "db.query"].contains(&&*call.tool));
    let is_whole = needs_rows || result.tables.is_empty();
    let mut output = Arc::unwrap_or_clone(result.json);
    let source =
        ["connection", "path"].iter().find_map(|name| input[name].as_str()).unwrap_or(&call.tool).into();
    let mut data = DataRead {
        step: session.program.step(spot.index).id.clone(),
        key: call.item.clone(),
        kind,
        source,
        sheet: output["spelling"]["sheet"]
            .as_str()
            .filter(|_| call.tool == "table.read")
            .unwrap_or_default()
            .into(),
        ..DataRead::default()
    };
    let currency =
        |column: &Value| Some((column["name"].as_str()?.into(), column["currency"].as_str()?.into()));
    let columns = output["spelling"]["columns"].as_array().filter(|_| call.tool == "table.read");
    data.currencies = columns.into_iter().flatten().filter_map(currency).collect();
    if let Some(sql) = input["sql"].as_str() {
        let names = output["columns"].as_array().into_iter().flatten().filter_map(Value::as_str);
        data.worked_out = names.filter_map(|it| Some((it.into(), column_source(sql, it).1?))).collect();
    }
    match rows {
        Some(rows) => data.table = rows.rows(0..if is_whole { rows.len() } else { 0 }),
        None => {
            // A reply's headers hold the time of day, and its text says again what its values do.
            if let Some(fields) = output.as_object_mut().filter(|fields| fields.contains_key("status")) {
                let has_values = fields.get("json").is_some_and(|json| !json.is_null());
                fields.retain(|name, _| {
                    name != "headers" && name != "status" && !(has_values && name == "text")
                });
            }
            texts(&output, &mut data.texts);
        }
    }
    Ok(Some(data))
}
