//! Writes an evidence pack: a folder of plain files, sealed by one signature over all their hashes.

use super::excerpt::{self, Excerpt, ROWS};
use super::{Evidence, report};
use crate::authority::approvals::{self, Held};
use crate::authority::checkpoints::checkpoint;
use crate::authority::people::{self, Roster, Signer};
use crate::authority::{keys, outcomes};
use crate::features::letters::write_whole;
use crate::features::review::Reviews;
use crate::plans::{self, PlanEvent, PlanHistory};
use crate::record::events::ERASED;
use crate::record::written::{self, Kind};
use crate::record::{Db, artifacts, files, links, run_rows};
use crate::runs::register::{self, RegisterRow};
use crate::runs::{self, RunLog, Runs};
use crate::{Code, Error, Result};
use countersign_model::digest::sha256;
use countersign_model::id::{ApprovalId, OutcomeId, RunId};
use countersign_model::outcome::OutcomeEffect;
use countersign_model::signed::{NAMESPACE, Signed};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use specta::Type;
use specta_typescript::Number;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

pub(super) const SEAL: &str = "seal.json";
pub(super) const CONTENTS: &str = "contents.json";
pub(super) const EVENTS: &str = "events.jsonl";
const MOST_RUNS: usize = 2_000;
const MOST_EVENTS: i64 = 500_000;

/// Rows of the register, or else one run, or else the runs that began from `since` and before `until`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, Type)]
pub struct PackScope {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[specta(type = Vec<Number>)]
    pub rows: Vec<i64>,
    pub run: Option<RunId>,
    #[specta(type = Option<String>)]
    pub since: Option<Timestamp>,
    #[specta(type = Option<String>)]
    pub until: Option<Timestamp>,
}

impl PackScope {
    /// From the start of one day to the end of another, both written like 2026-11-30, in this computer's time zone.
    pub fn days(first: Option<&str>, last: Option<&str>) -> Result<Self> {
        let start = |text: &str, is_last: bool| {
            let day = text
                .trim()
                .parse::<jiff::civil::Date>()
                .and_then(|day| if is_last { day.tomorrow() } else { Ok(day) });
            let start =
                day.and_then(|day| day.at(0, 0, 0, 0).to_zoned_datetime(jiff::tz::TimeZone::system()));
            start.map(|it| it.timestamp()).map_err(|_| {
                Error::bad_input(Code::Date, format!("“{text}” is not a date."), "Write it like 2026-11-30.")
            })
        };
        Ok(Self {
            rows: Vec::new(),
            run: None,
            since: first.map(|day| start(day, false)).transpose()?,
            until: last.map(|day| start(day, true)).transpose()?,
        })
    }
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Pack {
    pub folder: PathBuf,
    pub runs: u32,
    /// 0 unless it is for chosen rows of the register.
    pub rows: u32,
    /// What the auditor must get by another way than the pack.
    pub fingerprint: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Contents {
    pub scope: PackScope,
    /// Those whose events have their bodies.
    pub streams: BTreeSet<String>,
    /// From the first to the last of these events none is left out. Those of other streams are only hashes.
    pub stretch: (i64, i64),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Line {
    pub seq: i64,
    pub stream: String,
    pub at: i64,
    pub previous: String,
    pub body_hash: String,
    pub hash: String,
    pub salt: Option<String>,
    pub body: Option<String>,
}

impl Line {
    pub(super) fn withhold(&mut self) {
        (self.salt, self.body) = (None, None);
    }
}

pub(super) fn outcome_file(outcome: &OutcomeId) -> String {
    format!("outcomes/{outcome}.json")
}

pub(super) fn excerpt_file(approval: &ApprovalId) -> String {
    format!("outcomes/{approval}-excerpt.json")
}

pub(super) fn signature_file(approval: &ApprovalId, position: usize) -> String {
    format!("signatures/{approval}-{}.json", position + 1)
}

pub(super) fn version_file(content: &str, ending: &str) -> String {
    format!("versions/{content}.{ending}")
}

pub(super) fn read_seal(folder: &Path) -> Result<Signed> {
    let read = |name: String| {
        let path = folder.join(name);
        let is_small = fs::metadata(&path).is_ok_and(|it| it.is_file() && it.len() < 1 << 24);
        is_small.then(|| fs::read_to_string(path).ok()).flatten().ok_or_else(|| {
            let message = format!("{} is not an evidence pack: it has no readable seal.", folder.display());
            Error::bad_input(
                Code::WrongFile,
                message,
                "Name the pack's folder. If it came zipped, unpack it first.",
            )
        })
    };
    Ok(Signed { statement: read(SEAL.into())?, signature: read(format!("{SEAL}.sig"))? })
}

fn too_much() -> Error {
    Error::bad_input(
        Code::PackTooLarge,
        "A pack holds up to 2,000 runs and 500,000 events.",
        "Choose a shorter period, or rows that are closer in time.",
    )
}

fn rows_in(conn: &Db, scope: &PackScope) -> Result<Vec<RegisterRow>> {
    let numbers = Vec::from_iter(BTreeSet::from_iter(scope.rows.iter().copied()));
    let rows = register::numbered(conn, &numbers)?;
    if let Some(RegisterRow { row, run, .. }) = rows.iter().find(|row| row.erased) {
        let message = format!("Row {row} is erased, so it has nothing to show.");
        return Err(Error::bad_input(
            Code::UnknownRow,
            message,
            format!("Leave it out, or make a pack of {run}."),
        ));
    }
    Ok(rows)
}

fn runs_in(conn: &Db, scope: &PackScope, rows: &[RegisterRow]) -> Result<Vec<RunId>> {
    let named: BTreeSet<&RunId> = rows.iter().map(|row| &row.run).chain(&scope.run).collect();
    match named.len() {
        0 => {}
        1..=MOST_RUNS => return Ok(named.into_iter().cloned().collect()),
        _ => return Err(too_much()),
    }
    let bound = |at: Option<Timestamp>, open| at.map_or(open, |at| at.as_millisecond());
    let period = bound(scope.since, i64::MIN)..bound(scope.until, i64::MAX);
    let runs = run_rows::started_in(conn, period, MOST_RUNS as u32 + 1)?;
    match runs.len() {
        0 => Err(Error::bad_input(Code::NoRuns, "No run began in that period.", "Choose another.")),
        1..=MOST_RUNS => Ok(runs),
        _ => Err(too_much()),
    }
}

/// Every event of the streams, and the links of all events from the first approval to the last of a run.
fn lines(conn: &Db, streams: &BTreeSet<String>) -> Result<(Vec<Line>, (i64, i64))> {
    let line = |(seq, stream, at, previous, body_hash, hash, salt, body)| {
        (seq, Line { seq, stream, at, previous, body_hash, hash, salt, body })
    };
    let mut all = BTreeMap::<i64, Line>::new();
    for stream in streams {
        all.extend(links::of_stream(conn, stream)?.into_iter().map(line));
    }
    let first = all
        .values()
        .find(|it| [approvals::PREFIX, runs::PREFIX].iter().any(|kind| it.stream.starts_with(kind)));
    let last = all.values().rfind(|it| it.stream.starts_with(runs::PREFIX));
    let stretch = (first.map_or(1, |it| it.seq - 1), last.map_or(0, |it| it.seq));
    if stretch.1 - stretch.0 > MOST_EVENTS {
        return Err(too_much());
    }
    for (seq, link) in links::between(conn, stretch)?.into_iter().map(line) {
        all.entry(seq).or_insert(link);
    }
    Ok((all.into_values().collect(), stretch))
}

/// A plan's other events are about requests, whose inputs may be anyone's.
fn withhold_requests(lines: &mut [Line], plans: &BTreeSet<String>) {
    let is_version = |body: &String| matches!(serde_json::from_str(body), Ok(PlanEvent::VersionSaved(_)));
    let others =
        lines.iter_mut().filter(|it| plans.contains(&it.stream) && !it.body.as_ref().is_some_and(is_version));
    others.for_each(Line::withhold);
}

/// Adds the outcome that was signed, or with `rows` their part of it, and gives what the report shows of it.
fn add_outcome(
    conn: &Db,
    held: &Held,
    rows: &[RegisterRow],
    files: &mut BTreeMap<String, String>,
) -> Result<Option<Excerpt>> {
    let (approval, Some(signed)) = (&held.approval.id, held.approval.outcome()) else { return Ok(None) };
    let Some(outcome) = outcomes::find(conn, &signed.outcome)? else { return Ok(None) };
    if rows.is_empty() {
        let json = String::from_utf8_lossy(&artifacts::get(conn, &signed.outcome)?).into();
        files.insert(outcome_file(&signed.outcome), json);
        return Ok(Some(Excerpt::of(&outcome, signed, |_| true)));
    }
    let under_it = rows.iter().filter(|row| row.approval.as_ref() == Some(approval));
    let places: HashSet<_> = under_it.map(|row| (row.step_id(), row.item.as_deref())).collect();
    let is_chosen = |effect: &OutcomeEffect| places.contains(&(effect.step.as_str(), effect.key.as_deref()));
    let excerpt = Excerpt::of(&outcome, signed, is_chosen);
    files.insert(excerpt_file(approval), serde_json::to_string_pretty(&excerpt)?);
    Ok(Some(excerpt))
}

/// As `ssh-keygen -Y verify` reads it. Each key goes by its code.
fn allowed_signers(roster: &Roster) -> String {
    let members = [&roster.team].into_iter().chain(&roster.former).flat_map(|team| &team.members);
    let keys = members.flat_map(|member| &member.keys).map(|key| {
        let bare: Vec<&str> = key.public_key.split_whitespace().take(2).collect();
        format!("{} namespaces=\"{NAMESPACE}\" {}\n", keys::code(&key.fingerprint), bare.join(" "))
    });
    keys.collect::<BTreeSet<_>>().into_iter().collect()
}

impl Evidence {
    /// Writes a pack as a new folder inside `place`, with a name that nothing there has.
    pub fn write_pack_in(
        &self,
        signer: &Signer,
        scope: &PackScope,
        place: &Path,
        name: &str,
    ) -> Result<Pack> {
        let (place, name) = (files::full_path(place)?, name.replace(['/', '\\', ':'], "-"));
        let names = (1..).map(|at| place.join(if at == 1 { name.clone() } else { format!("{name}-{at}") }));
        self.write_pack(
            signer,
            scope,
            &names.take(10_000).find(|it| !it.exists()).unwrap_or(place.join(&name)),
        )
    }

    /// Writes a pack as the new folder `folder`.
    pub fn write_pack(&self, signer: &Signer, scope: &PackScope, folder: &Path) -> Result<Pack> {
        if folder.exists() {
            let message = format!("{} exists already.", folder.display());
            return Err(Error::bad_input(
                Code::Exists,
                message,
                "Choose a new name. A pack never overwrites anything.",
            ));
        }
        let (files, ids, rows, fingerprint) = self.store.read(|conn| {
            let (roster, rows) = (Roster::load(conn)?, rows_in(conn, scope)?);
            let ids = runs_in(conn, scope, &rows)?;
            let mut files = BTreeMap::from([("allowed_signers".to_owned(), allowed_signers(&roster))]);
            let mut streams = BTreeSet::from([people::STREAM.to_owned(), "restore".into()]);
            let (mut told, mut seen, mut of_plans) = (Vec::new(), HashMap::new(), BTreeSet::new());
            for id in &ids {
                let log = RunLog::load(conn, id)?;
                let start = &log.state.start;
                let held: Vec<Held> =
                    log.state.approvals.iter().map(|id| Held::load(conn, id)).collect::<Result<_>>()?;
                let stream = format!("{}{id}", runs::PREFIX);
                streams.extend([format!("{ERASED}{stream}"), stream, plans::stream(&start.plan)]);
                of_plans.insert(plans::stream(&start.plan));
                for one in &held {
                    if streams.insert(format!("{}{}", approvals::PREFIX, one.approval.id)) {
                        seen.extend(
                            add_outcome(conn, one, &rows, &mut files)?
                                .map(|it| (one.approval.id.clone(), it)),
                        );
                    }
                    for (position, signature) in one.signatures.iter().enumerate() {
                        let name = signature_file(&one.approval.id, position);
                        files.insert(format!("{name}.sig"), signature.signed.signature.clone());
                        files.insert(name, signature.signed.statement.clone());
                    }
                }
                let history = PlanHistory::load(conn, &start.plan)?;
                for number in held.iter().map(|one| one.approval.version).chain([start.version]) {
                    let content = &history.version(Some(number))?.content;
                    if !files.contains_key(&version_file(content, "json")) {
                        files.insert(
                            version_file(content, "json"),
                            plans::rows::stored_form(conn, &start.plan, number)?,
                        );
                        files.insert(
                            version_file(content, "html"),
                            Reviews::of(self).export_page(&start.plan, Some(number), None)?,
                        );
                    }
                }
                told.push(report::Told {
                    view: Runs::of(self).get(id)?,
                    forms: if rows.is_empty() { Runs::of(self).filled_forms(id)? } else { Vec::new() },
                    version: history.version(Some(start.version))?.clone(),
                    held,
                });
            }
            let (mut lines, stretch) = lines(conn, &streams)?;
            if !rows.is_empty() {
                excerpt::withhold_others(&mut lines, &rows);
                withhold_requests(&mut lines, &of_plans);
                files.insert(ROWS.into(), serde_json::to_string_pretty(&rows)?);
            }
            let shown = report::Shown { told: &told, seen: &seen, rows: &rows, lines: &lines };
            files.insert("report.html".into(), report::page(&roster, &shown, self.now()));
            let text = lines.iter().map(|line| Ok(serde_json::to_string(line)? + "\n"));
            files.insert(EVENTS.into(), text.collect::<Result<_>>()?);
            files.insert(
                CONTENTS.into(),
                serde_json::to_string_pretty(&Contents { scope: scope.clone(), streams, stretch })?,
            );
            let hashes =
                files.iter().map(|(name, text)| (name.clone(), sha256(&[text.as_bytes()]))).collect();
            let Signed { statement, signature } = checkpoint(conn, signer, hashes)?;
            let files: Vec<_> = files
                .into_iter()
                .chain([(format!("{SEAL}.sig"), signature), (SEAL.into(), statement)])
                .collect();
            Ok((files, ids, rows.len() as u32, roster.team.fingerprint))
        })?;
        // The seal comes last, so a pack that was not finished is no pack.
        for (name, text) in files {
            let path = folder.join(name);
            let done = fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| write_whole(&path, text.as_bytes()));
            done.map_err(|cause| Error::file("write", &path, &cause))?;
        }
        let pack = Pack { folder: folder.into(), runs: ids.len() as u32, rows, fingerprint };
        written::note(&self.data_folder, Kind::Pack, folder, ids);
        Ok(pack)
    }
}
