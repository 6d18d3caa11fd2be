//! Turns a run's events into changes of the register: one by one as they are recorded, or all at once.

use super::entry::{self, Authorised, Described, Details, EffectResult, Entry};
use super::table;
use crate::authority::approvals::{self, Held};
use crate::authority::{connections, settings};
use crate::plans::PlanHistory;
use crate::record::events::{self, Recorded};
use crate::record::{Db, Tx, artifacts, streams, values};
use crate::runs::PREFIX;
use crate::tools::Toolbox;
use crate::tools::connections::Connection;
use crate::{Error, Result};
use countersign_model::id::{ApprovalId, RunId};
use countersign_model::outcome::Deed;
use countersign_model::plan::{Args, Outline};
use countersign_model::risk::Effect;
use countersign_model::run::{CallRecord, ERASED, Progress, RunEvent, RunState, Stored, Target};
use countersign_model::signed::{Grant, Signed, Statement, Subject};
use countersign_model::template::Scope;
use countersign_model::tool::Catalog;
use countersign_model::words;
use jiff::Timestamp;
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

const LABEL_CHARACTERS: usize = 60;

/// What an event is about to do to a step's work or its undo.
pub(crate) struct Movement {
    seq: i64,
    at: Timestamp,
    target: Target,
    begins: bool,
    /// The work of an earlier run that the step had taken over.
    kept: Option<(RunId, CallRecord)>,
    was_in_doubt: bool,
}

impl Movement {
    /// `before` is the state that the event has not been applied to.
    pub(crate) fn of(event: &RunEvent, before: &RunState, seq: i64, at: Timestamp) -> Option<Self> {
        let (target, begins) = match event {
            RunEvent::StepStarted { target, .. } => (target, true),
            RunEvent::StepFinished(attempt) | RunEvent::StepFailed { attempt, .. } => {
                (&attempt.target, attempt.call.is_some())
            }
            RunEvent::StepSettled { target, .. } => (target, false),
            _ => return None,
        };
        let work = before.track(&Target { undo: false, ..target.clone() });
        target.is_work().then(|| Self {
            seq,
            at,
            target: target.clone(),
            begins,
            kept: work.kept_from.clone().zip(work.kept_from.as_ref().and_then(|_| work.call.clone())),
            was_in_doubt: work.in_doubt,
        })
    }
}

enum Change {
    Enter(Box<Entry>),
    Own(Target, EffectResult),
    /// To a row of the run that really did the work, where the step may have had another name or place.
    Kept(Kept, EffectResult),
}

pub(super) struct Kept {
    pub run: RunId,
    pub identity: String,
    pub item: Option<String>,
}

/// Remembers what all the rows of one run need. Each part is read when the first row needs it.
#[derive(Default)]
pub(crate) struct Clerk {
    version: Option<Version>,
    /// Each item as JSON, by the id of the step that fans out.
    lists: HashMap<String, Vec<Box<str>>>,
    /// With the event that last changed a connection.
    tools: Option<(i64, Toolbox)>,
    approvals: HashMap<ApprovalId, Covering>,
}

struct Version {
    title: String,
    /// For each repeated step, the id and the `item_key` of the step that fans out.
    fans: HashMap<String, (String, Option<String>)>,
    /// The steps whose undo is a call of the plan's own, and so an effect too.
    undone_by_call: HashSet<String>,
}

struct Covering {
    held: Held,
    /// The approval's last event when it was read.
    read_at: i64,
    named: HashSet<Target>,
    is_for_all: bool,
}

impl Clerk {
    /// `state` has the movement's event in it.
    pub(crate) fn enter(
        &mut self,
        tx: &Tx,
        run: &RunId,
        state: &RunState,
        movement: &Movement,
    ) -> Result<()> {
        self.changes(tx, run, state, movement)?.into_iter().try_for_each(|change| match change {
            Change::Enter(entry) => table::put(tx, &entry),
            Change::Own(target, result) => table::set_result(tx, table::key_at(tx, run, &target)?, result),
            Change::Kept(kept, result) => table::set_result(tx, table::key_of_kept(tx, &kept)?, result),
        })
    }

    fn changes(&mut self, conn: &Db, run: &RunId, state: &RunState, moved: &Movement) -> Result<Vec<Change>> {
        let (target, mut changes) = (&moved.target, Vec::new());
        let track = state.track(target);
        let of_work = |result| match &moved.kept {
            Some((run, call)) => Ok(kept(conn, run, call)?.map(|kept| Change::Kept(kept, result))),
            None => Ok::<_, Error>(Some(Change::Own(Target { undo: false, ..target.clone() }, result))),
        };
        if target.undo && track.progress == Progress::Done {
            changes.extend(of_work(EffectResult::Undone)?);
        }
        let Some(call) = track.call.as_ref().filter(|call| call.effect != Effect::Read) else {
            return Ok(changes);
        };
        let result = EffectResult::of(track);
        match (target.undo, moved.begins) {
            (true, _) if !self.version(conn, state)?.undone_by_call.contains(&target.step) => {}
            (true, false) => changes.push(Change::Own(target.clone(), result)),
            (false, false) => changes.extend(of_work(result)?),
            (undo, true) => {
                if !undo && moved.kept.is_some() && moved.was_in_doubt {
                    changes.extend(of_work(EffectResult::TriedAgain)?);
                }
                changes.push(Change::Enter(self.entry(conn, run, state, moved, call)?.into()));
            }
        }
        Ok(changes)
    }

    fn entry(
        &mut self,
        conn: &Db,
        run: &RunId,
        state: &RunState,
        moved: &Movement,
        call: &CallRecord,
    ) -> Result<Entry> {
        let (with, authorised) = (arguments(conn, call)?, self.authorised(conn, state, moved)?);
        let mut entry = Entry {
            seq: moved.seq,
            at: moved.at.as_millisecond(),
            run: run.clone(),
            target: moved.target.clone(),
            effect: call.effect,
            deed: Deed::of(&call.tool, with.as_ref().unwrap_or(&Args::new()), call.effect),
            result: EffectResult::of(state.track(&moved.target)),
            amount: None,
            item: None,
            identity: None,
            words: String::new(),
            tags: String::new(),
            details: Details { sentence: call.sentence.clone(), authorised, ..Details::default() },
        };
        if let Some(with) = &with {
            let action = self.tools(conn, moved.seq)?.action(&call.tool, with).ok();
            let (label, item) = self.item(conn, state, &moved.target)?.unwrap_or_default();
            let title = self.version(conn, state)?.title.as_str().into();
            let context = [item, state.start.inputs.clone().into(), title];
            entry.describe(Described { call, with, action, label, context })?;
        }
        entry.tag(&state.start.plan).map(|()| entry)
    }

    fn version(&mut self, conn: &Db, state: &RunState) -> Result<&Version> {
        let version = self.version.take().map_or_else(|| Version::read(conn, state), Ok)?;
        Ok(self.version.insert(version))
    }

    /// The built-in tools, with the connections as they were at that event.
    fn tools(&mut self, conn: &Db, seq: i64) -> Result<&Toolbox> {
        let prefix = format!("{}{}", settings::PREFIX, connections::PREFIX);
        let changed = streams::last_before(conn, &prefix, seq)?;
        let tools = match self.tools.take() {
            Some(known) if known.0 == changed => known,
            _ => (changed, Toolbox::new(&[], Arc::new(connections_before(conn, &prefix, seq)?.into()))),
        };
        Ok(&self.tools.insert(tools).1)
    }

    /// What a person calls the target's item, and the item.
    fn item(&mut self, conn: &Db, state: &RunState, target: &Target) -> Result<Option<(String, Value)>> {
        let Some((step, key)) = self.version(conn, state)?.fans.get(&target.step).cloned() else {
            return Ok(None);
        };
        let Some((fan, place)) = state.fan(&step).zip(target.packet.checked_sub(1)) else { return Ok(None) };
        if !self.lists.contains_key(&step) {
            self.lists.insert(step.clone(), list(conn, &fan.items)?);
        }
        let Some(text) = self.lists[&step].get(place as usize) else { return Ok(None) };
        let item: Value = serde_json::from_str(text)?;
        let scope = || {
            state
                .start
                .now
                .iter()
                .fold(Scope::new(&state.start.inputs, [], None), Scope::at)
                .with("item", &item)
        };
        let label = match key.and_then(|key| scope().value(&key).ok()).as_ref().unwrap_or(&item) {
            Value::Object(fields) => {
                fields.values().take(3).map(values::in_words).collect::<Vec<_>>().join(", ")
            }
            name => values::in_words(name),
        };
        Ok(Some((words::shortened(&label, LABEL_CHARACTERS), item)))
    }

    /// The newest approval that is for this very call, or for all that remained of the run.
    fn authorised(&mut self, conn: &Db, state: &RunState, moved: &Movement) -> Result<Option<Authorised>> {
        for id in state.approvals.iter().rev() {
            let (last, _) = streams::last(conn, &format!("{}{id}", approvals::PREFIX))?;
            if self.approvals.get(id).is_none_or(|known| known.read_at != last) {
                self.approvals.insert(id.clone(), Covering::of(Held::load(conn, id)?, last));
            }
            let Covering { held, named, is_for_all, .. } = &self.approvals[id];
            if *is_for_all
                || named.contains(&moved.target)
                || named.contains(&Target::work(&moved.target.step))
            {
                let signed = held.signatures.iter().filter(|it| it.seq < moved.seq);
                return Ok(Some(Authorised {
                    approval: id.clone(),
                    outcome: held.approval.outcome().map(|signed| signed.outcome.clone()),
                    keys: signed.clone().map(|it| it.key.clone()).collect(),
                    deputies: signed
                        .filter(|it| it.counts_as != it.member)
                        .map(|it| (it.key.clone(), it.counts_as.clone()))
                        .collect(),
                    signed_at: held.signed_at,
                }));
            }
        }
        Ok(None)
    }
}

impl Version {
    fn read(conn: &Db, state: &RunState) -> Result<Self> {
        let (history, number) = (PlanHistory::load(conn, &state.start.plan)?, state.start.version);
        let plan = history.content(conn, number)?;
        let outline = Outline::new(&plan);
        let steps = || outline.nodes.iter().map(|node| node.step);
        let fans = steps().enumerate().filter_map(|(index, step)| {
            let fan = outline.nodes[outline.fan_of(index)?].step;
            Some((step.id.clone(), (fan.id.clone(), fan.item_key.clone())))
        });
        Ok(Self {
            title: history.version(Some(number))?.title.clone(),
            fans: fans.collect(),
            undone_by_call: steps().filter(|step| step.undo.is_some()).map(|step| step.id.clone()).collect(),
        })
    }
}

impl Covering {
    fn of(held: Held, read_at: i64) -> Self {
        let named = held.approval.grants.iter().filter_map(|grant| match grant {
            Grant::Values { target, .. } => Some(target.clone()),
            Grant::Repeat { step, packet, .. } => Some(Target { packet: *packet, ..Target::work(step) }),
            Grant::ApprovalPoint { step } => Some(Target::work(step)),
            _ => None,
        });
        let is_for_all = held.approval.terms.is_some() || held.approval.outcome().is_some();
        Self { named: named.collect(), is_for_all, held, read_at }
    }
}

/// `None` if they were erased.
fn arguments(conn: &Db, call: &CallRecord) -> Result<Option<Args>> {
    Ok(match values::outline(conn, &call.input)? {
        Value::Object(with) if call.sentence != ERASED => Some(with),
        _ => None,
    })
}

fn kept(conn: &Db, run: &RunId, call: &CallRecord) -> Result<Option<Kept>> {
    let identity = arguments(conn, call)?.map(|with| entry::identity(&call.tool, &with)).transpose()?;
    Ok(identity.map(|identity| Kept { run: run.clone(), identity, item: call.item.clone() }))
}

/// A long list is stored with one item to a line, so that it need not be parsed whole.
fn list(conn: &Db, stored: &Stored) -> Result<Vec<Box<str>>> {
    Ok(match stored {
        Stored::Value(list) => {
            list.as_array().into_iter().flatten().map(|it| it.to_string().into()).collect()
        }
        Stored::Artifact { name, .. } => {
            let bytes = artifacts::get(conn, name)?;
            let inside =
                String::from_utf8_lossy(bytes.get(1..bytes.len().saturating_sub(1)).unwrap_or_default());
            inside.lines().map(|line| line.trim_end_matches(',').into()).collect()
        }
        Stored::Tables(_) => return Err(crate::Error::altered("The list of a repeated step")),
    })
}

/// Their signatures are checked by the gate and by `verify`. They are only described here, which takes no secret.
fn connections_before(conn: &Db, prefix: &str, seq: i64) -> Result<Vec<Connection>> {
    let mut found = Vec::new();
    for name in streams::under::<String>(conn, prefix)? {
        let changes = events::read::<Signed>(conn, &format!("{prefix}{name}"), 0)?;
        if let Some(last) = changes.into_iter().rfind(|change| change.seq < seq)
            && let Subject::Setting { value, .. } =
                serde_json::from_str::<Statement>(&last.event.statement)?.subject
            && let Some(mut connection) = serde_json::from_value::<Option<Connection>>(value)?
        {
            connection.secret = None;
            found.push(connection);
        }
    }
    Ok(found)
}

pub(super) struct Told {
    /// In the order of their events.
    pub entries: Vec<Entry>,
    pub was_continued: bool,
}

/// The run's rows as its own events give them, and those of the runs that took its work over.
pub(super) fn tell(conn: &Db, run: &RunId) -> Result<Told> {
    let (mut changes, mut waiting, mut was_continued) = (Vec::new(), vec![run.clone()], false);
    while let Some(teller) = waiting.pop() {
        let (mut clerk, mut is_about_run) = (Clerk::default(), teller == *run);
        let begin = |first: Recorded<RunEvent>| match first.event {
            RunEvent::RunStarted(start) => Ok(RunState::new(first.at, start)),
            _ => Err(Error::altered(format!("The run {teller}"))),
        };
        events::fold(conn, &format!("{PREFIX}{teller}"), begin, |state, Recorded { seq, at, event }| {
            match &event {
                RunEvent::WorkCarried(work) => is_about_run |= work.run == *run,
                RunEvent::RunContinued { by_run } if is_about_run => {
                    was_continued = true;
                    waiting.push(by_run.clone());
                }
                _ => {}
            }
            let is_ours = |it: &Movement| teller == *run || it.kept.as_ref().is_some_and(|(by, _)| by == run);
            let movement = Movement::of(&event, state, seq, at).filter(is_ours);
            state.apply(at, event);
            if let Some(movement) = movement {
                let made = clerk.changes(conn, &teller, state, &movement)?.into_iter();
                let ours = made.filter(|change| matches!(change, Change::Kept(..)) != (teller == *run));
                changes.extend(ours.map(|change| (seq, change)));
            }
            Ok(())
        })?;
    }
    changes.sort_by_key(|(seq, _)| *seq);
    Ok(Told { entries: entries_after(changes.into_iter().map(|(_, change)| change)), was_continued })
}

/// Does in memory what [`Clerk::enter`] does to the table.
fn entries_after(changes: impl Iterator<Item = Change>) -> Vec<Entry> {
    let (mut entries, mut by_call) = (HashMap::<Target, Entry>::new(), HashMap::new());
    for change in changes {
        let (target, result) = match change {
            Change::Enter(entry) => {
                if let Some(identity) = entry.identity.clone().filter(|_| !entry.target.undo) {
                    by_call.insert((identity, entry.item.clone()), entry.target.clone());
                }
                entries.insert(entry.target.clone(), *entry);
                continue;
            }
            Change::Own(target, result) => (Some(target), result),
            Change::Kept(kept, result) => (by_call.get(&(kept.identity, kept.item)).cloned(), result),
        };
        if let Some(entry) = target.and_then(|target| entries.get_mut(&target)) {
            entry.result = result;
        }
    }
    let mut entries: Vec<Entry> = entries.into_values().collect();
    entries.sort_by_key(|entry| entry.seq);
    entries
}
