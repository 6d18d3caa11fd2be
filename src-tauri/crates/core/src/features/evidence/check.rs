//! Checks a pack with nothing but the pack and a fingerprint. It opens no data folder.

use super::excerpt::{Excerpt, PROVES, ROWS};
use super::in_words::{self, RunStory};
use super::pack::{
    CONTENTS, Contents, EVENTS, Line, SEAL, excerpt_file, outcome_file, read_seal, signature_file,
    version_file,
};
use crate::authority::approvals::{self, ApprovalEvent, Signature, deputies, hash_of, signatures};
use crate::authority::checkpoints::Checkpoint;
use crate::authority::people::{self, Roster};
use crate::authority::{keys, outcomes};
use crate::plans::{self, PlanEvent};
use crate::record::events::{ERASED, Recorded, hash_body, hash_link};
use crate::{Code, Error, Result, record, runs};
use countersign_model::digest::sha256;
use countersign_model::id::{ApprovalId, PlanId, RunId};
use countersign_model::plan::Money;
use countersign_model::policy::{Payments, Policy, RuleState, Stakes};
use countersign_model::risk::Effect;
use countersign_model::signed::{Approval, Signed};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Component, Path};

const LARGEST_FILE: u64 = 1 << 30;
/// The gate looks at the clock a moment before the event is stamped.
const STAMP_SLACK_MS: i64 = 5_000;

#[derive(Debug, Clone, Default, Serialize, specta::Type)]
#[non_exhaustive]
pub struct PackVerification {
    pub ok: bool,
    pub problems: Vec<String>,
    /// What it proves, as sentences. Empty unless it holds.
    pub proves: Vec<String>,
    /// What an auditor should know although nothing is wrong, such as an erasure.
    pub notes: Vec<String>,
    pub sealed_by: Option<String>,
    pub runs: u32,
    pub signatures: u32,
    /// The whole outcomes that it holds, each of which is the one that was signed.
    pub outcomes: u32,
    pub events: u32,
}

fn problem(message: impl Into<String>) -> Error {
    Error::failed(Code::Pack, message, "")
}

fn require(holds: bool, message: impl FnOnce() -> String) -> Result<()> {
    holds.then_some(()).ok_or_else(|| problem(message()))
}

/// `fingerprint` is the team's, or its code. `checkpoints` are files that were kept elsewhere.
pub fn verify_pack(
    path: &Path,
    fingerprint: &str,
    checkpoints: &[impl AsRef<Path>],
) -> Result<PackVerification> {
    let folder = if path.is_file() { path.parent().unwrap_or(path) } else { path };
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let seal = read_seal(folder)?;
    let kept = checkpoints
        .iter()
        .map(|it| Checkpoint::open(&Checkpoint::find(it.as_ref())?))
        .collect::<Result<Vec<_>>>()?;
    let mut found = PackVerification::default();
    let outcome = check(folder, &seal, fingerprint, &kept, &mut found);
    found.problems.extend(outcome.err().map(|error| error.message));
    found.ok = found.problems.is_empty();
    found.proves.retain(|_| found.ok);
    Ok(found)
}

fn check(
    folder: &Path,
    seal: &Signed,
    fingerprint: &str,
    kept: &[Checkpoint],
    found: &mut PackVerification,
) -> Result<()> {
    let sealed = Checkpoint::open(seal).map_err(|_| problem("The seal was changed after it was signed."))?;
    let files = sealed_files(folder, &sealed)?;
    let file = |name: &str| files.get(name).ok_or_else(|| problem(format!("The pack lacks {name}.")));
    let contents: Contents = serde_json::from_str(file(CONTENTS)?)?;
    let lines: Vec<Line> = file(EVENTS)?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    check_chain(&lines, contents.stretch)?;
    let (mut pack, rows) = (Opened { files: &files, streams: HashMap::new() }, &contents.scope.rows);
    // Nothing may be withheld that could weaken a signature, such as a withdrawal or a key's end.
    let may_be_withheld = |line: &Line| {
        !rows.is_empty() && [runs::PREFIX, "plan:"].iter().any(|it| line.stream.starts_with(it))
    };
    let shown = lines.iter().filter(|line| line.body.is_some() || !may_be_withheld(line));
    shown.for_each(|line| pack.streams.entry(&line.stream).or_default().push(line));

    let roster = pack.roster(i64::MAX)?;
    require(keys::is_named(&roster.team.fingerprint, fingerprint), || {
        "The pack is not from the team with that fingerprint.".into()
    })?;
    roster.check(seal, "The seal")?;
    let sealer = roster
        .team
        .holder(&sealed.signer)
        .ok_or_else(|| problem("The seal's key is not a valid one of the team."))?;
    (found.sealed_by, found.events) = (Some(sealer.name.clone()), lines.len() as u32);
    require(lines.last().is_some_and(|last| last.seq <= sealed.seq), || {
        "The pack holds events from after its seal.".into()
    })?;
    for checkpoint in kept.iter().chain([&sealed]) {
        checkpoint.require_of(&roster.installation)?;
        let line = lines.iter().find(|line| line.seq == checkpoint.seq).map(|line| &line.hash);
        let next = || lines.iter().find(|line| line.seq - 1 == checkpoint.seq).map(|line| &line.previous);
        match line.or_else(next).or((checkpoint.seq == sealed.seq).then_some(&sealed.hash)) {
            Some(hash) if *hash == checkpoint.hash => {}
            None if checkpoint.seq < sealed.seq || checkpoint.signed_at > sealed.signed_at => {
                found.notes.push(format!(
                    "The checkpoint at event {} lies outside the pack, so it was not compared.",
                    checkpoint.seq
                ));
            }
            _ => found.problems.push(checkpoint.cut_short().message),
        }
    }
    let restores = pack.streams.get("restore").into_iter().flatten();
    found.notes.extend(restores.map(|line| format!("A backup was restored at event {}.", line.seq)));

    let (mut given, mut stories) = (HashMap::new(), Vec::new());
    for id in contents.streams.iter().filter_map(|stream| stream.strip_prefix(approvals::PREFIX)) {
        let one = pack.approval(&roster, id)?;
        found.signatures += one.signatures.len() as u32;
        match pack.has_outcome(&one.approval)? {
            Some(true) => found.outcomes += 1,
            Some(false) if rows.is_empty() => {
                found.notes.push(format!("The outcome that {id} signed was erased, so the pack lacks it."));
            }
            _ => {}
        }
        given.insert(id, one);
    }
    for run in contents.streams.iter().filter_map(|stream| stream.strip_prefix(runs::PREFIX)) {
        found.runs += 1;
        match pack.run(&run.into(), &given) {
            Ok(story) => stories.push(story),
            Err(error) => found.problems.push(error.message),
        }
        if pack.streams.contains_key(format!("{ERASED}{}{run}", runs::PREFIX).as_str()) {
            found.notes.push(format!("The contents of {run} were erased, and the erasure is on record."));
        }
    }
    if !rows.is_empty() {
        pack.rows(serde_json::from_str(file(ROWS)?)?, &given)?;
        found.notes.extend(PROVES.map(String::from));
    }
    found.proves = in_words::proven(found, sealed.signed_at, &stories, !rows.is_empty());
    Ok(())
}

/// The text of each sealed file. None may be changed or missing, and none added.
fn sealed_files(folder: &Path, sealed: &Checkpoint) -> Result<BTreeMap<String, String>> {
    for inner in ["", "signatures/", "versions/", "outcomes/"] {
        for entry in fs::read_dir(folder.join(inner)).into_iter().flatten().flatten() {
            let own = entry.file_name().to_string_lossy().into_owned();
            let name = format!("{inner}{own}");
            // File managers leave notes of their own in folders.
            let is_expected = own.starts_with('.')
                || [SEAL, "seal.json.sig", "signatures", "versions", "outcomes", "Thumbs.db", "desktop.ini"]
                    .contains(&&*name);
            require(is_expected || sealed.files.contains_key(&name), || {
                format!("{name} was added after the pack was sealed.")
            })?;
        }
    }
    let read = |(name, hash): (&String, &String)| {
        let (path, is_inside) =
            (folder.join(name), Path::new(name).components().all(|it| matches!(it, Component::Normal(_))));
        let is_fit =
            is_inside && fs::symlink_metadata(&path).is_ok_and(|it| it.is_file() && it.len() <= LARGEST_FILE);
        let text = is_fit
            .then(|| fs::read_to_string(path).ok())
            .flatten()
            .filter(|text| sha256(&[text.as_bytes()]) == *hash);
        Ok((
            name.clone(),
            text.ok_or_else(|| problem(format!("{name} was changed or removed after the pack was sealed.")))?,
        ))
    };
    sealed.files.iter().map(read).collect()
}

fn check_chain(lines: &[Line], (first, last): (i64, i64)) -> Result<()> {
    let mut before: Option<&Line> = None;
    for line in lines {
        let follows =
            before.is_none_or(|it| it.seq < line.seq && (it.seq < line.seq - 1 || it.hash == line.previous));
        let is_own = line
            .body
            .as_ref()
            .is_none_or(|body| hash_body(line.salt.as_deref().unwrap_or(""), body) == line.body_hash);
        let is_linked =
            hash_link(&line.previous, line.seq, &line.stream, line.at, &line.body_hash) == line.hash;
        require(follows && is_own && is_linked, || {
            format!("Event {} ({}) was changed.", line.seq, line.stream)
        })?;
        before = Some(line);
    }
    let held = lines.iter().filter(|line| (first..=last).contains(&line.seq)).count() as i64;
    require(held - 1 == last.saturating_sub(first), || {
        format!("An event between {first} and {last} is missing.")
    })
}

struct Opened<'a> {
    files: &'a BTreeMap<String, String>,
    streams: HashMap<&'a str, Vec<&'a Line>>,
}

#[derive(Deserialize)]
struct ListedRow {
    row: i64,
    sentence: String,
    run: RunId,
    approval: ApprovalId,
}

/// An approval as the pack shows it.
struct Given {
    approval: Approval,
    signatures: Vec<Signature>,
    /// The event that withdrew it.
    withdrawn: Option<i64>,
    runs: Vec<RunId>,
}

impl Given {
    fn holds_at<T>(&self, event: &Recorded<T>) -> bool {
        let is_live =
            |it: &Signature| event.at.as_millisecond() < it.expires.as_millisecond() + STAMP_SLACK_MS;
        self.withdrawn.is_none_or(|seq| event.seq < seq)
            && self.signatures.iter().filter(|it| it.seq < event.seq).all(is_live)
    }
}

impl Opened<'_> {
    /// A body may be absent only where a recorded erasure says what stands in for it.
    fn events<T: DeserializeOwned>(&self, stream: &str) -> Result<Vec<Recorded<T>>> {
        let erasure = self
            .streams
            .get(format!("{ERASED}{stream}").as_str())
            .and_then(|lines| lines.first()?.body.as_deref());
        let erasure: Value = erasure.map(serde_json::from_str).transpose()?.unwrap_or_default();
        let read = |line: &&Line| {
            let event = match (&line.body, &erasure["stand_ins"][line.seq.to_string()]) {
                (Some(body), _) => serde_json::from_str(body)?,
                (None, Value::Null) => {
                    return Err(problem(format!("Event {} ({stream}) has lost its contents.", line.seq)));
                }
                (None, stand_in) => serde_json::from_value(stand_in.clone())?,
            };
            Ok(Recorded { seq: line.seq, at: record::time(line.at), event })
        };
        self.streams.get(stream).into_iter().flatten().map(read).collect()
    }

    /// The team as it was just before that event.
    fn roster(&self, before: i64) -> Result<Roster> {
        let recorded = self.events(people::STREAM)?.into_iter().filter(|it| it.seq < before);
        Roster::replay(recorded)?.ok_or_else(|| problem("The pack has no roster."))
    }

    /// The hash of a version's stored form, if the pack holds it as the record names it.
    fn version(&self, plan: &PlanId, number: u32) -> Result<String> {
        let saved = self.events(&plans::stream(plan))?.into_iter().find_map(|it| match it.event {
            PlanEvent::VersionSaved(version) if version.number == number => Some(version.content),
            _ => None,
        });
        let is_held = |content: &String| {
            self.files
                .get(&version_file(content, "json"))
                .is_some_and(|text| sha256(&[text.as_bytes()]) == *content)
        };
        saved.filter(is_held).ok_or_else(|| {
            problem(format!("Version {number} of “{plan}” is not in the pack as it was saved."))
        })
    }

    fn approval(&self, roster: &Roster, id: &str) -> Result<Given> {
        let what = format!("The approval {id}");
        let (mut signed, mut withdrawn, mut runs) = (Vec::new(), None, Vec::new());
        for Recorded { seq, event, .. } in self.events(&format!("{}{id}", approvals::PREFIX))? {
            match event {
                ApprovalEvent::Signed { hash } => {
                    let file = |name: String| self.files.get(&name).cloned().unwrap_or_default();
                    let name = signature_file(&id.into(), 0);
                    let first = Signed { signature: file(format!("{name}.sig")), statement: file(name) };
                    require(hash_of(&first) == hash, || format!("{what} is not the one on record."))?;
                    signed.push(Signature::check(roster, first, seq, &what)?);
                }
                ApprovalEvent::Countersigned(further) => {
                    signed.push(Signature::check(roster, further, seq, &what)?)
                }
                ApprovalEvent::Withdrawn { .. } => withdrawn = withdrawn.or(Some(seq)),
                ApprovalEvent::Used { run } => runs.push(run),
            }
        }
        let (signatures, all): (Vec<_>, Vec<Approval>) = signed.into_iter().unzip();
        let approval = all.first().cloned().ok_or_else(|| problem(format!("{what} has no signature.")))?;
        let substances = all.iter().map(signatures::substance).collect::<Result<Vec<_>>>()?;
        require(substances.iter().all(|it| *it == substances[0]), || {
            format!("{what} was signed with differing terms.")
        })?;
        let content = self.version(&approval.plan, approval.version)?;
        require(content == approval.content, || {
            format!("{what} is for another version than the pack holds.")
        })?;
        let allowed = approval.terms.as_ref().map_or(0, |terms| terms.runs) as usize;
        require(runs.len() <= allowed, || format!("{what} started more runs than it allowed."))?;
        Ok(Given { approval, signatures, withdrawn, runs })
    }

    /// Whether the pack holds the whole outcome that the approval signs, if it signs one.
    fn has_outcome(&self, approval: &Approval) -> Result<Option<bool>> {
        let Some(signed) = approval.outcome() else { return Ok(None) };
        let name = outcome_file(&signed.outcome);
        let Some(json) = self.files.get(&name) else { return Ok(Some(false)) };
        let is_signed = outcomes::received(json, &signed.outcome)?.is_some_and(|outcome| {
            (&outcome.plan, &outcome.run) == (&approval.plan, &approval.run)
                && outcomes::to_sign(&outcome, signed).is_ok()
        });
        require(is_signed, || format!("{name} is not the outcome that {} signed.", approval.id))
            .map(|()| Some(true))
    }

    /// Each chosen row is a recorded call of its run, under one of that run's approvals, and is what the excerpt shows.
    fn rows(&self, mut rows: Vec<ListedRow>, given: &HashMap<&str, Given>) -> Result<()> {
        rows.sort_by(|a, b| (&a.run, &a.approval).cmp(&(&b.run, &b.approval)));
        for rows in rows.chunk_by(|a, b| (&a.run, &a.approval) == (&b.run, &b.approval)) {
            let ListedRow { run, approval, .. } = &rows[0];
            let recorded = self.events::<Value>(&format!("{}{run}", runs::PREFIX))?;
            let events: HashMap<i64, &Value> = recorded.iter().map(|it| (it.seq, &it.event)).collect();
            let one =
                given.get(&**approval).filter(|_| events.values().any(|it| it["approval"] == **approval));
            let one =
                one.ok_or_else(|| problem(format!("The pack lacks the approval {approval} of {run}.")))?;
            let excerpt = self
                .files
                .get(&excerpt_file(approval))
                .map(|it| serde_json::from_str::<Excerpt>(it))
                .transpose()?;
            let signed = one.approval.outcome().map(|it| &it.outcome);
            require(excerpt.as_ref().is_none_or(|it| Some(&it.outcome) == signed), || {
                format!("The excerpt for {approval} is of another outcome than was signed.")
            })?;
            let shown: HashMap<_, _> = (excerpt.iter().flat_map(|it| &it.effects).map(|it| &it.effect))
                .map(|effect| ((Some(effect.step.as_str()), effect.key.as_deref()), effect))
                .collect();
            for ListedRow { row, sentence, .. } in rows {
                let is_as_shown = events.get(row).is_some_and(|began| {
                    let (call, is_own) = (&began["call"], began["undo"] == false && began["part"] == 0);
                    let effect =
                        shown.get(&(began["step"].as_str(), call["item"].as_str())).filter(|_| is_own);
                    call["sentence"] == *sentence
                        && effect.is_none_or(|it| call["digest"] == it.digest || !it.blanks.is_empty())
                });
                require(is_as_shown, || {
                    format!("Row {row} is not what the record and the signed outcome say.")
                })?;
            }
        }
        Ok(())
    }

    /// Each approval satisfied the policy of its day, and each effect came while one was in force.
    fn run(&self, run: &RunId, given: &HashMap<&str, Given>) -> Result<RunStory> {
        let recorded = self.events::<Value>(&format!("{}{run}", runs::PREFIX))?;
        let start = recorded.first().map(|it| &it.event).filter(|it| it["event"] == "run_started");
        let start = start.ok_or_else(|| problem(format!("The pack lacks the start of {run}.")))?;
        let (plan, version) =
            (start["plan"].as_str().unwrap_or_default(), serde_json::from_value(start["version"].clone())?);
        let content = self.files.get(&version_file(&self.version(&plan.into(), version)?, "json"));
        let content: Value = content.map(|it| serde_json::from_str(it)).transpose()?.unwrap_or_default();
        let mut story = RunStory::new(content["title"].as_str().unwrap_or(plan), recorded[0].at);
        let (mut covering, mut policy) = (Vec::<&Given>::new(), Policy::default());
        for it in &recorded {
            let kind = it.event["event"].as_str().unwrap_or_default();
            if let ("run_started" | "run_approved", Some(id)) = (kind, it.event["approval"].as_str()) {
                let is_ours = |one: &&Given| {
                    *one.approval.plan == *plan
                        && one
                            .approval
                            .run
                            .as_ref()
                            .map_or(one.runs.iter().any(|it| it == run), |it| it == run)
                };
                let one = given
                    .get(id)
                    .filter(is_ours)
                    .ok_or_else(|| problem(format!("The pack lacks the approval {id} of {run}.")))?;
                let then = self.roster(it.seq)?;
                let counts = |signature: &&Signature| {
                    signature.seq < it.seq
                        && then.team.key(&signature.key).is_some_and(|(_, key)| !key.revoked)
                        && signature
                            .up_to
                            .iter()
                            .all(|most| deputies::covers(most, &one.approval, &one.approval.stakes))
                };
                let signers = deputies::counted(one.signatures.iter().filter(counts));
                let shortfall = then.policy().judge(&one.approval.stakes, &signers).shortfall();
                shortfall.map_or(Ok(()), |why| {
                    Err(problem(format!("The approval {id} did not satisfy the policy of its day. {why}")))
                })?;
                story.add_signers(one.signatures.iter().map(|it| &it.name));
                covering.push(one);
                policy = then.policy().clone();
            }
            let has_effect = kind == "step_started" && it.event["call"]["effect"] != "read";
            require(!has_effect || covering.iter().any(|one| one.holds_at(it)), || {
                format!("Event {} of {run} had an effect while no approval was in force.", it.seq)
            })?;
            // The rules may have changed since the last approval, which is worth looking up only now.
            if lacks_for_payment(&policy, &covering, it).is_some()
                && let Some(why) = lacks_for_payment(&self.roster(it.seq)?.policy().clone(), &covering, it)
            {
                return Err(problem(format!(
                    "The payment in event {} of {run} lacked a signature. {why}",
                    it.seq
                )));
            }
            story.effects += u32::from(has_effect);
        }
        Ok(story)
    }
}

/// What the rules for single payments lacked at this event. The record gives its amount, and the approvals its currency.
fn lacks_for_payment(policy: &Policy, covering: &[&Given], event: &Recorded<Value>) -> Option<String> {
    let paid: Money =
        serde_json::from_value(event.event["call"]["within_limits"].get("paid")?.clone()).ok()?;
    let ([_, policy], mut first) = (policy.by_reach(), None);
    let known = covering.iter().flat_map(|one| &one.approval.stakes.payments);
    for Payments { currency, .. } in known.filter(|it| (it.smallest..=it.largest).contains(&paid)) {
        let payments = vec![Payments { currency: currency.clone(), smallest: paid, largest: paid }];
        let stakes =
            Stakes { effects: vec![Effect::Payment], paid: Some(paid), payments, ..Stakes::default() };
        for one in covering.iter().filter(|one| one.holds_at(event)) {
            let signed = one.signatures.iter().filter(|it| it.seq < event.seq);
            let verdict = policy.judge(&stakes, &deputies::counted(signed));
            let is_unmet = verdict.rules.iter().any(|rule| rule.state != RuleState::Met);
            first.get_or_insert(verdict.lack().filter(|_| is_unmet)?);
        }
    }
    first
}
