//! Requests from other computers, and answering them.

use super::erasing::{Notice, Remains};
use super::sent::recent;
use super::{OpenedFile, RemoteApproval, review};
use crate::authority::approvals::deputies;
use crate::authority::people::{Roster, Signer};
use crate::authority::team_log::TeamLog;
use crate::features::letters::{
    Address, DecisionLetter, Envelope, Letter, Over, RemoteAnswer, RemoteComment, RequestLetter, is_plain_id,
    post, post_to,
};
use crate::features::team::Signing;
use crate::record::{self, Db, Tx, events, streams};
use crate::{Code, Error, Result};
use countersign_model::digest::sha256;
use countersign_model::id::RequestId;
use countersign_model::material::plain;
use countersign_model::risk::Risk;
use countersign_model::run::WaitReason;
use countersign_model::signed::{Approval, Signed, Subject};
use countersign_model::words;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::path::{Path, PathBuf};

/// A stream is named `received:PLAN/REQUEST`, where `PLAN` is a digest of the installation and the plan's id.
pub(super) const PREFIX: &str = "received:";
const MOST_COMMENTS: usize = 200;
const LONGEST_COMMENT: usize = 20_000;

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(super) enum ReceivedEvent {
    Received(Signed),
    /// Stands in for the first event.
    Erased {
        remains: Box<Remains>,
        signer: String,
        installation: String,
        sent_at: Timestamp,
    },
    Looked,
    Decided {
        answer: RemoteAnswer,
        expires: Option<Timestamp>,
        decision: Signed,
    },
    Dismissed,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct ReceivedRequest {
    pub request: RequestId,
    pub title: String,
    pub version: u32,
    pub from: String,
    pub risk: Risk,
    /// It is unanswered, has not lapsed, and no later version has come.
    pub waits: bool,
    /// Which part of the plan it is for: "The whole plan, 3 runs".
    pub covers: String,
    /// What the sender's computer has said became of it.
    pub over: Option<String>,
    pub answer: Option<RemoteAnswer>,
    /// Until when this person's approval can be in force.
    #[specta(type = Option<String>)]
    pub approved_until: Option<Timestamp>,
    #[specta(type = String)]
    pub sent_at: Timestamp,
    #[specta(type = String)]
    pub lapses_at: Timestamp,
}

#[derive(Debug, Clone, Deserialize, Type)]
pub struct RemoteDecision {
    pub answer: RemoteAnswer,
    pub note: String,
    pub comments: Vec<RemoteComment>,
}

pub(super) struct Received {
    pub name: String,
    pub seq: i64,
    /// Of its statement.
    pub hash: String,
    pub is_erased: bool,
    pub signer: String,
    pub installation: String,
    pub sent_at: Timestamp,
    pub letter: RequestLetter,
    pub later: Vec<ReceivedEvent>,
}

fn lapsed() -> Error {
    Error::refused(Code::Expired, "This request has lapsed.", "Ask for it to be sent again.")
}

fn erased() -> Error {
    Error::refused(Code::RequestClosed, "The sender has erased the data in this request.", "Delete its file.")
}

fn answered() -> Error {
    Error::refused(Code::Replayed, "You have answered this request already.", "Your answer counts once.")
}

impl Received {
    pub(super) fn named(conn: &Db, name: &str) -> Result<Option<Self>> {
        let begin = |events::Recorded { seq, event, .. }| {
            let is_erased = matches!(event, ReceivedEvent::Erased { .. });
            let (Remains { hash, letter }, signer, installation, sent_at) = match event {
                ReceivedEvent::Received(signed) => match Envelope::open(signed)? {
                    Envelope { signed, letter: Letter::Request(letter), installation, signer, signed_at } => {
                        let hash = sha256(&[signed.statement.as_bytes()]);
                        (Remains { hash, letter: *letter }, signer, installation, signed_at)
                    }
                    _ => return Err(Error::altered(format!("The request {name}"))),
                },
                ReceivedEvent::Erased { remains, signer, installation, sent_at } => {
                    (*remains, signer, installation, sent_at)
                }
                _ => return Ok(None),
            };
            Ok(Some(Self {
                name: name.into(),
                seq,
                hash,
                is_erased,
                signer,
                installation,
                sent_at,
                letter,
                later: Vec::new(),
            }))
        };
        let received =
            events::fold(conn, &format!("{PREFIX}{name}"), begin, |received: &mut Option<Self>, it| {
                if let Some(received) = received {
                    received.later.push(it.event);
                }
                Ok(())
            })?;
        Ok(received.flatten())
    }

    pub(super) fn find(conn: &Db, request: &RequestId) -> Result<Option<Self>> {
        let name = streams::under::<String>(conn, PREFIX)?
            .into_iter()
            .find(|name| name.ends_with(&format!("/{request}")));
        name.map_or(Ok(None), |name| Self::named(conn, &name))
    }

    pub(super) fn load(conn: &Db, request: &RequestId) -> Result<Self> {
        let unknown = || {
            Error::bad_input(
                Code::UnknownRequest,
                format!("No request “{request}” has arrived."),
                "Open its file first.",
            )
        };
        Self::find(conn, request)?.ok_or_else(unknown)
    }

    /// The requests about the same plan that were sent before it, newest first.
    pub(super) fn earlier(&self, conn: &Db) -> Result<Vec<Self>> {
        let plan = format!("{}/", self.name.split('/').next().unwrap_or_default());
        let names = streams::under::<String>(conn, &format!("{PREFIX}{plan}"))?;
        let all = names.iter().filter_map(|id| Self::named(conn, &format!("{plan}{id}")).transpose());
        let mut all = all.collect::<Result<Vec<_>>>()?;
        all.retain(|other| other.sent_at < self.sent_at);
        all.sort_by_key(|other| std::cmp::Reverse(other.sent_at));
        Ok(all)
    }

    pub(super) fn record(&self, tx: &Tx, event: &ReceivedEvent) -> Result<()> {
        events::append(tx, &format!("{PREFIX}{}", self.name), event).map(drop)
    }

    /// The last answer that was more than comments.
    fn answer(&self) -> Option<(RemoteAnswer, Option<Timestamp>)> {
        self.later.iter().rev().find_map(|event| match event {
            ReceivedEvent::Decided { answer, expires, .. } if *answer != RemoteAnswer::Comment => {
                Some((*answer, *expires))
            }
            _ => None,
        })
    }

    fn signed(&self) -> Vec<&str> {
        self.letter.signed_by.iter().map(String::as_str).collect()
    }

    pub(super) fn signing(&self, roster: &Roster, now: Timestamp) -> Signing {
        Signing::new(
            roster,
            &self.installation,
            &self.letter.approval,
            &self.signed(),
            &self.letter.stand_ins,
            now,
        )
    }

    fn covers(&self) -> String {
        let RequestLetter { approval, run, .. } = &self.letter;
        let waits = run.iter().flat_map(|run| &run.waits).next();
        match (&approval.terms, waits) {
            (_, Some(wait)) if wait.reason == WaitReason::ApprovalPoint => {
                plain(wait.message.trim_end_matches('.'))
            }
            _ if approval.run.is_some() => "The rest of a run that is under way".into(),
            (Some(terms), _) if terms.standing.is_some() => "A schedule".into(),
            (terms, _) => {
                let part =
                    if terms.iter().any(|it| it.scope.is_some()) { "Some steps" } else { "The whole plan" };
                format!("{part}, {}", words::count(terms.as_ref().map_or(1, |it| it.runs), "run"))
            }
        }
    }

    /// A withdrawal with no words holds nothing to hide, and must be read where nobody is at the computer.
    fn post(&self, tx: &Tx, decision: &Signed, file: Option<&Path>) -> Result<PathBuf> {
        let is_bare = |it: &DecisionLetter| {
            it.answer == RemoteAnswer::Withdraw && it.note.is_empty() && it.comments.is_empty()
        };
        if matches!(Envelope::open(decision.clone())?.letter, Letter::Decision(it) if is_bare(&it)) {
            return post(tx, decision, "decision", file);
        }
        let to = Vec::from_iter(Roster::load(tx)?.key(&self.signer).map(|(member, _)| member.id.clone()));
        let about = format!("decision on {}", self.letter.id);
        let address =
            Address { kind: "decision", about: &about, to: &to, checkpoint: Some(&self.letter.checkpoint) };
        post_to(tx, decision, address, file)
    }

    pub(super) fn view(&self, conn: &Db, roster: &Roster) -> Result<ReceivedRequest> {
        let (letter, answer, now) = (&self.letter, self.answer(), conn.now());
        let over = Over::how(conn, &self.installation, &letter.id)?;
        let is_dismissed = self.later.iter().any(|event| matches!(event, ReceivedEvent::Dismissed));
        Ok(ReceivedRequest {
            request: letter.id.clone(),
            title: plain(&review::plan_of(letter)?.title),
            version: letter.approval.version,
            from: roster.key(&self.signer).map(|(member, _)| member.name.clone()).unwrap_or_default(),
            risk: letter.approval.stakes.risk,
            covers: self.covers(),
            waits: answer.is_none()
                && over.is_none()
                && !is_dismissed
                && !self.is_erased
                && now < letter.lapses,
            over,
            answer: answer.map(|it| it.0),
            approved_until: answer.and_then(|it| it.1).filter(|until| now < *until),
            sent_at: self.sent_at,
            lapses_at: letter.lapses,
        })
    }
}

pub(super) fn take_in(
    tx: &Tx,
    roster: &Roster,
    envelope: &Envelope,
    letter: &RequestLetter,
) -> Result<OpenedFile> {
    let me = roster.team.key(&roster.person.fingerprint).map(|(member, _)| &member.id);
    if envelope.installation == roster.installation || !me.is_some_and(|me| letter.to.contains(me)) {
        let names: Vec<&str> =
            letter.to.iter().filter_map(|id| Some(roster.key(id)?.0.name.as_str())).collect();
        let message = format!("This request is meant for another computer: it is for {}.", names.join(", "));
        return Err(Error::refused(Code::OtherInstallation, message, "Pass it on to them."));
    }
    let known = Received::find(tx, &letter.id)?;
    if !is_plain_id(&letter.id)
        || known.as_ref().is_some_and(|it| it.hash != sha256(&[envelope.signed.statement.as_bytes()]))
    {
        return Err(crate::features::letters::altered());
    }
    if Notice::all(tx)?.iter().any(|notice| notice.names(&envelope.installation, &letter.id)) {
        return Err(erased());
    }
    if known.as_ref().is_some_and(|it| it.answer().is_some()) {
        return Err(answered());
    }
    if tx.now() >= letter.lapses {
        return Err(lapsed());
    }
    let (plan, _) = review::checked(letter)?;
    if known.is_none() {
        let place = sha256(&[envelope.installation.as_bytes(), b"\n", letter.approval.plan.as_bytes()]);
        let stream = format!("{PREFIX}{}/{}", &place[..16], letter.id);
        events::append(tx, &stream, &ReceivedEvent::Received(envelope.signed.clone()))?;
    }
    Ok(OpenedFile::Request { request: letter.id.clone(), title: plain(&plan.title), is_new: known.is_none() })
}

impl RemoteApproval {
    /// The recent requests from other computers, soonest to lapse first.
    pub fn received_requests(&self) -> Result<Vec<ReceivedRequest>> {
        self.store.read(|conn| {
            let Some(roster) = Roster::find(conn)? else { return Ok(Vec::new()) };
            let names = recent(conn, PREFIX)?;
            let all = names
                .iter()
                .filter_map(|name| Received::named(conn, name).transpose())
                .collect::<Result<Vec<_>>>()?;
            let views = all.iter().map(|one| {
                let replaces = |other: &Received| {
                    let (old, new) = (&one.letter.approval, &other.letter.approval);
                    (&other.installation, &new.plan) == (&one.installation, &old.plan)
                        && new.version > old.version
                        && new.digest != old.digest
                };
                one.view(conn, &roster)
                    .map(|view| ReceivedRequest { waits: view.waits && !all.iter().any(replaces), ..view })
            });
            let mut views = views.collect::<Result<Vec<_>>>()?;
            views.sort_by_key(|it| it.lapses_at);
            Ok(views)
        })
    }

    /// Takes a request out of the inbox without answering it.
    pub fn dismiss_request(&self, request: &RequestId) -> Result<()> {
        self.store.write(|tx| Received::load(tx, request)?.record(tx, &ReceivedEvent::Dismissed))
    }

    /// Signs an answer and writes it: to `file`, or else into the shared folder.
    /// The same answer once more writes the same file, in case the first was lost.
    pub fn decide(
        &self,
        signer: &Signer,
        request: &RequestId,
        decision: &RemoteDecision,
        file: Option<&Path>,
    ) -> Result<PathBuf> {
        let RemoteDecision { answer, note, comments } = decision.clone();
        let mut texts = decision.comments.iter().map(|it| &it.text).chain([&decision.note]);
        if comments.len() > MOST_COMMENTS || texts.any(|text| text.chars().nth(LONGEST_COMMENT).is_some()) {
            let message = "A decision holds up to 200 comments of 20,000 characters.";
            return Err(Error::bad_input(Code::LongComment, message, "Send them in parts."));
        }
        self.store.write(|tx| {
            let (roster, received) = (Roster::load(tx)?, Received::load(tx, request)?);
            let (letter, before) = (&received.letter, received.answer().map(|it| it.0));
            if let Some(same) = received.later.iter().rev().find_map(|event| match event {
                ReceivedEvent::Decided { answer: given, decision, .. }
                    if *given == answer && before == Some(answer) =>
                {
                    Some(decision)
                }
                _ => None,
            }) {
                return received.post(tx, same, file);
            }
            match (answer, before) {
                (RemoteAnswer::Withdraw, Some(RemoteAnswer::Approve)) | (RemoteAnswer::Comment, _) => {}
                (RemoteAnswer::Withdraw, _) => {
                    return Err(Error::bad_input(
                        Code::NotApproved,
                        "You have not approved this request.",
                        "Reject it instead.",
                    ));
                }
                (_, Some(_)) => return Err(answered()),
                _ if tx.now() >= letter.lapses => return Err(lapsed()),
                _ if received.is_erased => return Err(erased()),
                _ => {}
            }
            review::require_places(letter, &comments)?;
            let (mut approval, mut expires) = (None, None);
            if answer == RemoteAnswer::Approve {
                let signing = received.signing(&roster, tx.now());
                signing.obstacle.map_or(Ok(()), Err)?;
                let lasts = signing.policy.longest.map_or(letter.lasts, |it| it.min(letter.lasts));
                let until = record::time(tx.now().as_millisecond().saturating_add_unsigned(lasts.millis()));
                let policy = roster.team.policy(&received.installation);
                let absent =
                    deputies::capacity(&roster, &policy, &letter.approval, &received.signed(), tx.now());
                let until = absent.and_then(|it| it.deputy()).map_or(until, |it| it.until.min(until));
                let own = Approval {
                    deputy_for: absent.map(|it| it.id.clone()),
                    id: record::new_id("approval")?,
                    request: Some(letter.id.clone()),
                    expires: until,
                    note: note.clone(),
                    ..letter.approval.clone()
                };
                (approval, expires) = (
                    Some(signer.sign_for(&received.installation, Subject::Approval(Box::new(own)))?),
                    Some(until),
                );
            }
            let decision = Letter::Decision(Box::new(DecisionLetter {
                team: TeamLog::of(&roster.team),
                request: letter.id.clone(),
                request_hash: received.hash.clone(),
                answer,
                approval,
                note,
                comments,
                checkpoint: letter.checkpoint.clone(),
            }));
            let decision = decision.signed_by(signer, Some(&received.installation))?;
            let file = received.post(tx, &decision, file)?;
            received.record(tx, &ReceivedEvent::Decided { answer, expires, decision })?;
            Ok(file)
        })
    }
}
