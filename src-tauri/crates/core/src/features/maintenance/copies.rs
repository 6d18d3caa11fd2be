//! The copies of a run's data in other streams of the record: requests, rehearsals, refusals, reads, goals, plannings
//! and tasks. Each is erased as a run is, under an event that says on what ground.

use super::chores::Chore;
use super::erase::{erasure_of, retention_at};
use super::wipe;
use crate::authority::people::Signer;
use crate::authority::settings;
use crate::features::remote_approval::{self, Notice, SentCopy};
use crate::features::{a2a, goals, planner, questions};
use crate::record::changes::{self, Topic};
use crate::record::events::{self, ERASED, StandIns};
use crate::record::{Db, Tx, artifacts, links, streams};
use crate::runs::agent_calls;
use crate::runs::executor::{READS, SAMPLES};
use crate::{Result, runs};
use countersign_model::digest::of_value;
use countersign_model::id::{RunId, TaskId};
use countersign_model::run::{ERASED as GONE, RunState};
use countersign_model::signed::Signed;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::{BTreeSet, HashSet};

/// The calls outside any run: those that were refused, agents' reads, and people's sample emails.
const LOOSE_CALLS: [&str; 3] = ["refusal:", READS, SAMPLES];
const SHORTEST_WORD: usize = 4;

/// Where each kind of stream can quote data, as paths into its events. `*` is every item or field.
const QUOTING: [(&str, &[&str]); 9] = [
    (agent_calls::PREFIX, &["detail"]),
    ("rehearsal:", &["inputs/*", "outcome!", "headline!", "items"]),
    ("refusal:", &["message", "sentence"]),
    (READS, &["sentence"]),
    (SAMPLES, &["message", "sentence"]),
    (
        "goal:",
        &[
            "stop/why",
            "failure",
            "findings/done/evidence",
            "findings/validation/*/evidence",
            "findings/checkpoints/*/evidence",
            "evidence",
            "risks",
        ],
    ),
    ("planning:", &["request/background", "text", "detail", "problems", "message"]),
    ("form:", &["title", "questions", "answers"]),
    (
        "task:",
        &["title", "text", "found", "prompt!", "reply!", "product/pieces", "trouble/message", "draft!"],
    ),
];

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Ground {
    /// A person signed this very erasure.
    Signature,
    /// Retention erased this run.
    Run(RunId),
    /// A request from another computer was as old as retention allows.
    Age,
    /// The computer that sent the request erased it.
    Notice(Signed),
}

#[derive(Serialize, Deserialize)]
struct CopyErasure {
    ground: Ground,
    stand_ins: StandIns,
}

impl CopyErasure {
    fn signature_key(&self, stream: &str) -> String {
        format!("erasure/{stream}/{}", self.stand_ins.keys().next().unwrap_or(&0))
    }
}

/// What erasing a run's copies found, and cannot settle in the record.
#[derive(Default)]
pub(super) struct Copies {
    pub requests: Vec<SentCopy>,
    /// Tasks that go on, and so keep what they were asked.
    pub open_tasks: BTreeSet<String>,
}

/// Call it before the run itself is erased. Without a signer, retention does it.
pub(super) fn erase_of_run(
    tx: &Tx,
    run: &RunId,
    state: &RunState,
    signer: Option<&Signer>,
    found: &mut Copies,
) -> Result<()> {
    let (plan, goal) = (&state.start.plan, state.start.goal.as_ref());
    // Retention leaves what is younger than the run, which goes with a later one.
    let until = state.ended_at.filter(|_| signer.is_none()).unwrap_or(Timestamp::MAX);
    let ground = if signer.is_some() { Ground::Signature } else { Ground::Run(run.into()) };
    let erase = |stream: &str, stand_ins| record(tx, stream, ground.clone(), stand_ins, signer);

    for mut copy in remote_approval::close_sent(tx, run, &state.start, until)? {
        erase(&copy.stream, std::mem::take(&mut copy.stand_ins))?;
        found.requests.push(copy);
    }
    for stream in
        [format!("rehearsal:{plan}"), format!("refusal:{plan}"), format!("{}{plan}", agent_calls::PREFIX)]
    {
        erase(&stream, emptied(tx, &stream, |it| it.at <= until)?)?;
    }
    // Such a call belongs to no run, so it goes by its age or by the words that it shares with this one.
    let quoted = signer.map(|_| words_shared_with(tx, run)).transpose()?;
    let quotes = |it: &events::Recorded<Value>| {
        quoted.as_ref().is_none_or(|quoted| words_of_call(&it.event).any(|word| quoted.contains(&word)))
    };
    for stream in LOOSE_CALLS {
        erase(stream, emptied(tx, stream, |it| it.at <= until && quotes(it))?)?;
    }

    let (mut related, mut plans) = (BTreeSet::new(), vec![plan.clone()]);
    if let Some(goal) = goal {
        related.insert(format!("{}{goal}", goals::PREFIX));
        plans.extend(goals::plans_of(tx, goal)?);
    }
    for plan in &plans {
        related.extend(questions::closed_of(tx, plan)?.iter().map(|form| format!("form:{form}")));
    }
    related.extend(planner::plannings_of(tx, plan, goal)?.iter().map(|id| format!("planning:{id}")));
    for stream in related {
        erase(&stream, emptied(tx, &stream, |_| true)?)?;
    }
    let mut tasks = BTreeSet::<TaskId>::from_iter(streams::under_with(tx, a2a::PREFIX, "$.plan", plan)?);
    tasks.extend(streams::under_with::<TaskId>(tx, a2a::PREFIX, "$.run", run)?);
    for task in tasks {
        let is_open = a2a::is_open(tx, &task)?;
        let is_report = |event: &Value| {
            event["event"] == "produced" || (event["by"] == "agent" && event["prompt"].is_null())
        };
        let stream = format!("task:{task}");
        erase(&stream, emptied(tx, &stream, |it| !is_open || is_report(&it.event))?)?;
        found.open_tasks.extend(is_open.then(|| task.into()));
    }
    Ok(())
}

/// Erases the requests from other computers that arrived by this time.
pub(super) fn erase_received_by(tx: &Tx, until: Timestamp) -> Result<()> {
    let mut copies = remote_approval::received_by(tx, until)?.into_iter();
    copies.try_for_each(|(stream, stand_ins)| record(tx, &stream, Ground::Age, stand_ins, None))
}

/// Erases the requests that the notices name, and gives how many were still whole.
pub(super) fn follow_notices(tx: &Tx, notices: &[Notice]) -> Result<u32> {
    let mut erased = 0;
    for notice in notices {
        for (stream, stand_ins) in notice.copies(tx)? {
            record(tx, &stream, Ground::Notice(notice.signed.clone()), stand_ins, None)?;
            erased += 1;
        }
    }
    Ok(erased)
}

/// What stands in for those of the stream's chosen events that can quote data.
fn emptied(
    conn: &Db,
    stream: &str,
    is_chosen: impl Fn(&events::Recorded<Value>) -> bool,
) -> Result<StandIns> {
    let paths = QUOTING.iter().find(|(prefix, _)| stream.starts_with(prefix)).map_or(&[][..], |it| it.1);
    let chosen = events::read::<Value>(conn, stream, 0)?.into_iter().filter(is_chosen);
    let changed = chosen.filter_map(|it| {
        let mut stand_in = it.event.clone();
        paths.iter().for_each(|path| empty(&mut stand_in, path));
        (stand_in != it.event).then_some((it.seq, stand_in))
    });
    Ok(changed.collect())
}

/// Leaves a value of the same kind that says nothing, or with `!` after the last name, none.
fn empty(value: &mut Value, path: &str) {
    let (name, rest) = path.split_once('/').unwrap_or((path, ""));
    match (name, value) {
        ("", Value::String(text)) if !text.is_empty() => *text = GONE.into(),
        ("", Value::Array(items)) => items.clear(),
        ("", Value::Object(fields)) => fields.clear(),
        ("", value @ Value::Number(_)) => *value = GONE.into(),
        ("*", Value::Array(items)) => items.iter_mut().for_each(|item| empty(item, rest)),
        ("*", Value::Object(fields)) => fields.values_mut().for_each(|field| empty(field, rest)),
        (_, Value::Object(fields)) => match fields.get_mut(name.trim_end_matches('!')) {
            Some(field) if name.ends_with('!') => *field = Value::Null,
            Some(field) => empty(field, rest),
            None => {}
        },
        _ => {}
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|it| it.len() >= SHORTEST_WORD).map(str::to_lowercase)
}

/// Without the verb that its sentence begins with.
fn words_of_call(event: &Value) -> impl Iterator<Item = String> {
    words(event["sentence"].as_str().and_then(|it| it.split_once(' ')).unwrap_or_default().1)
}

/// The words of calls outside any run that are also among the run's inputs and outputs.
fn words_shared_with(conn: &Db, run: &RunId) -> Result<HashSet<String>> {
    fn visit(value: &Value, see: &mut dyn FnMut(&str)) {
        match value {
            Value::String(text) => see(text),
            Value::Number(number) => see(&number.to_string()),
            Value::Array(items) => items.iter().for_each(|item| visit(item, see)),
            Value::Object(fields) => fields.values().for_each(|field| visit(field, see)),
            _ => {}
        }
    }
    let mut said = HashSet::new();
    for stream in LOOSE_CALLS {
        said.extend(events::read::<Value>(conn, stream, 0)?.iter().flat_map(|it| words_of_call(&it.event)));
    }
    let mut shared = HashSet::new();
    if said.is_empty() {
        return Ok(shared);
    }
    let mut see = |text: &str| shared.extend(words(text).filter(|word| said.contains(word)));
    for it in events::read::<Value>(conn, &format!("{}{run}", runs::PREFIX), 0)? {
        visit(&it.event["inputs"], &mut see);
        for stored in [&it.event["output"], &it.event["call"]["input"]] {
            visit(&stored["value"], &mut see);
            if let Some(name) = stored["artifact"]["name"].as_str() {
                visit(&serde_json::from_slice::<Value>(&artifacts::get(conn, name)?)?, &mut see);
            } else if let Some(name) = stored["tables"]["name"].as_str() {
                let value = crate::record::tables::read(conn, name)?;
                visit(&value.json, &mut see);
                let columns = value.tables.iter().flat_map(|(_, table)| table.columns());
                columns.flat_map(|(_, column)| column.iter()).for_each(|it| visit(&it.to_json(), &mut see));
            }
        }
    }
    Ok(shared)
}

fn record(tx: &Tx, stream: &str, ground: Ground, stand_ins: StandIns, signer: Option<&Signer>) -> Result<()> {
    if stand_ins.is_empty() {
        return Ok(());
    }
    for seq in stand_ins.keys() {
        wipe::note_artifacts(tx, &links::body(tx, *seq)?)?;
    }
    let event = CopyErasure { ground, stand_ins };
    if let Some(signer) = signer {
        settings::put(tx, signer, &event.signature_key(stream), Some(&of_value(&json!(event))))?;
    }
    events::erase_bodies(tx, event.stand_ins.keys())?;
    events::append(tx, &format!("{ERASED}{stream}"), &event)?;
    let topics = [Topic::Plans, Topic::Approvals, Topic::Goals, Topic::Planning, Topic::Tasks];
    topics.into_iter().try_for_each(|topic| changes::touch(tx, topic))?;
    Chore::Wipe.reach(tx, 1)
}

/// Whether each erasure of a stream that is no run's has its ground.
pub(super) fn are_founded(conn: &Db, stream: &str) -> Result<bool> {
    let can_quote = stream.starts_with("sent:") || QUOTING.iter().any(|it| stream.starts_with(it.0));
    for it in events::read::<CopyErasure>(conn, &format!("{ERASED}{stream}"), 0)? {
        let is_founded = match &it.event.ground {
            Ground::Signature => {
                settings::get(conn, &it.event.signature_key(stream))? == Some(of_value(&json!(it.event)))
            }
            Ground::Run(run) => can_quote && erasure_of(conn, run)?.is_some_and(|it| it.by.is_none()),
            Ground::Age => stream.starts_with("received:") && retention_at(conn, it.seq)?.is_some(),
            Ground::Notice(signed) => Notice::allows(conn, signed, stream)?,
        };
        if !is_founded {
            return Ok(false);
        }
    }
    Ok(true)
}
