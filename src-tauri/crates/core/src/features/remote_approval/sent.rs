//! Requests that this computer sends.

use super::RemoteApproval;
use super::erasing::Remains;
use super::review::judgements;
use crate::authority::approvals::{self, Held, signatures, terms};
use crate::authority::checkpoints;
use crate::authority::outcomes;
use crate::authority::people::{Roster, Signer};
use crate::authority::team_log::TeamLog;
use crate::features::letters::{Address, Envelope, Letter, RemoteAnswer, RequestLetter, TO_SEND, post_to};
use crate::features::telling::Telling;
use crate::plans::{self, PlanHistory};
use crate::record::written::{self, Kind};
use crate::record::{self, Db, Tx, events, streams, values};
use crate::runs::{Approvals, Choices, EarlierRun, Rehearsal, RunLog, RunRequest, Runs, Ticks};
use crate::{Code, Error, Result};
use countersign_model::digest::sha256;
use countersign_model::id::{PlanId, RequestId, RunId};
use countersign_model::plan::Span;
use countersign_model::policy::PolicyVerdict;
use countersign_model::signed::{Approval, Signed};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::collections::BTreeSet;
use std::path::PathBuf;

pub(super) const PREFIX: &str = "sent:";
const LONGEST_WAIT: Span = Span::from_secs(7 * 86_400);
const LONGEST_APPROVAL: Span = Span::from_secs(30 * 86_400);
/// After this, neither a request nor an approval that answered it can be in force.
const FORGOTTEN_AFTER_MS: i64 = (LONGEST_WAIT.millis() + LONGEST_APPROVAL.millis()) as i64;

#[derive(Debug, Clone, Default, Deserialize, Type)]
pub struct Sending {
    /// Names. Without any, it is for everyone else in the team.
    pub to: Vec<String>,
    /// Without one, it goes into the shared folder.
    pub file: Option<PathBuf>,
    /// When it lapses: a week, unless this is shorter.
    pub answer_within: Option<Span>,
    /// Does the plan's reads, and shows the approvers what they gave.
    pub rehearse: bool,
    /// Emails the file to each of them.
    #[serde(default)]
    #[specta(optional)]
    pub by_email: bool,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Posted {
    pub request: RequestId,
    pub file: PathBuf,
    #[serde(skip)]
    to: Vec<String>,
    #[serde(skip)]
    title: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum SentState {
    Open,
    Approved,
    Lapsed,
    /// It was cancelled, rejected or withdrawn, its version was replaced, or a backup was restored.
    Closed,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct SentRequest {
    pub request: RequestId,
    pub plan: PlanId,
    pub version: u32,
    pub run: Option<RunId>,
    pub title: String,
    pub state: SentState,
    /// The ids of those who were asked and have not answered.
    #[serde(skip)]
    pub(crate) unanswered: Vec<String>,
    pub policy: PolicyVerdict,
    #[specta(type = String)]
    pub sent_at: Timestamp,
    #[specta(type = String)]
    pub lapses_at: Timestamp,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(super) enum SentEvent {
    Sent(Signed),
    /// Stands in for the first event.
    Erased {
        remains: Box<Remains>,
    },
    Answered {
        person: String,
        answer: RemoteAnswer,
        decision: Signed,
    },
    Cancelled,
}

pub(super) struct Sent {
    /// Of its statement.
    pub hash: String,
    pub letter: RequestLetter,
    pub is_erased: bool,
    pub later: Vec<SentEvent>,
    pub seq: i64,
    pub at: Timestamp,
}

/// What follows the prefix in each stream that is recent enough to matter, oldest first.
pub(super) fn recent(conn: &Db, prefix: &str) -> Result<Vec<String>> {
    let since = record::time(conn.now().as_millisecond() - FORGOTTEN_AFTER_MS);
    Ok(streams::extents(conn, prefix)?
        .into_iter()
        .filter(|it| it.last_at > since)
        .map(|it| it.name)
        .collect())
}

impl Sent {
    pub(super) fn load(conn: &Db, id: &RequestId) -> Result<Self> {
        let begin = |events::Recorded { seq, at, event }| {
            let altered = || Error::altered(format!("The request {id}"));
            let (hash, letter, is_erased) = match event {
                SentEvent::Sent(signed) => match Envelope::open(signed)? {
                    Envelope { signed, letter: Letter::Request(letter), .. } => {
                        (sha256(&[signed.statement.as_bytes()]), *letter, false)
                    }
                    _ => return Err(altered()),
                },
                SentEvent::Erased { remains } => (remains.hash, remains.letter, true),
                _ => return Err(altered()),
            };
            Ok(Self { hash, letter, is_erased, later: Vec::new(), seq, at })
        };
        let sent = events::fold(conn, &format!("{PREFIX}{id}"), begin, |sent, it| {
            sent.later.push(it.event);
            Ok(())
        })?;
        let message = format!("This computer has no record of sending the request {id}.");
        sent.ok_or_else(|| Error::refused(Code::UnknownRequest, message, "Send the request again."))
    }

    pub(super) fn record(&self, tx: &Tx, event: &SentEvent) -> Result<()> {
        events::append(tx, &format!("{PREFIX}{}", self.letter.id), event).map(drop)
    }

    /// The first approval of the same substance that anyone has signed since.
    pub(super) fn approval(&self, conn: &Db) -> Result<Option<Held>> {
        let asked = &self.letter.approval;
        let wanted = signatures::substance(asked)?;
        for id in approvals::rows::lasting(conn, &asked.plan, asked.run.as_ref(), self.at)? {
            let held = Held::load(conn, &id)?;
            if held.signatures.iter().any(|it| it.seq > self.seq)
                && signatures::substance(&held.approval)? == wanted
            {
                return Ok(Some(held));
            }
        }
        Ok(None)
    }

    pub(super) fn state(&self, conn: &Db) -> Result<SentState> {
        let (asked, now, held) = (&self.letter.approval, conn.now(), self.approval(conn)?);
        let history = PlanHistory::load(conn, &asked.plan)?;
        let ends_it = |event: &SentEvent| match event {
            SentEvent::Answered { answer, .. } => {
                matches!(answer, RemoteAnswer::Reject | RemoteAnswer::RequestChanges)
            }
            _ => true,
        };
        // A restored record has forgotten which decisions were used, and their files may still lie around.
        let is_restored = !events::read::<serde_json::Value>(conn, "restore", self.seq)?.is_empty();
        let is_moot = match &asked.run {
            Some(run) => RunLog::load(conn, run)?.state.status.has_ended(),
            None => history.archived || history.replaced_by(asked.version).is_some(),
        };
        let is_objected = history.decisions.iter().any(|it| it.at > self.at);
        Ok(match held {
            Some(held) if held.withdrawn => SentState::Closed,
            _ if is_restored || is_objected || self.later.iter().any(ends_it) => SentState::Closed,
            Some(held) if held.verdict.missing_for_large > 0 && !held.is_of_use(conn, &history)? => {
                SentState::Closed
            }
            Some(held)
                if held.verdict.is_whole()
                    || (!held.runs.is_empty() && held.verdict.missing_for_large == 0) =>
            {
                SentState::Approved
            }
            _ if is_moot => SentState::Closed,
            Some(held) if now >= held.approval.expires => SentState::Lapsed,
            _ if now >= self.letter.lapses => SentState::Lapsed,
            _ => SentState::Open,
        })
    }

    fn view(self, conn: &Db, roster: &Roster) -> Result<SentRequest> {
        let (state, asked) = (self.state(conn)?, &self.letter.approval);
        let held =
            self.approval(conn)?.map_or_else(|| signatures::pending(conn, asked), |held| Ok(Some(held)))?;
        let has_answered = |id: &String| {
            self.later.iter().any(|it| matches!(it, SentEvent::Answered { person, answer, .. } if person == id && *answer != RemoteAnswer::Comment))
        };
        Ok(SentRequest {
            unanswered: self.letter.to.iter().filter(|id| !has_answered(id)).cloned().collect(),
            title: PlanHistory::load(conn, &asked.plan)?.version(Some(asked.version))?.title.clone(),
            policy: held.map_or_else(|| roster.policy().judge(&asked.stakes, &[]), |held| held.verdict),
            request: self.letter.id.clone(),
            plan: asked.plan.clone(),
            version: asked.version,
            run: asked.run.clone(),
            state,
            sent_at: self.at,
            lapses_at: self.letter.lapses,
        })
    }
}

/// What a request shows beside the plan.
#[derive(Default)]
struct Shown {
    rehearsal: Option<Rehearsal>,
    earlier: Option<EarlierRun>,
    run: Option<RunRequest>,
}

impl RemoteApproval {
    /// Asks people at other computers to approve with these choices. `seen` is as for [`Approvals::approve`].
    pub fn send(
        &self,
        signer: &Signer,
        plan: &PlanId,
        version: u32,
        choices: &Choices,
        seen: Option<&str>,
        sending: &Sending,
    ) -> Result<Posted> {
        // An approver must see the data that their signature is to be bound to.
        let rehearses = (sending.rehearse && choices.outcome.is_none()) || choices.binding.is_some();
        let now = choices.binding.as_ref().and_then(|binding| binding.now.clone());
        let rehearsal = rehearses
            .then(|| Runs::of(self).rehearse_at(now, plan, Some(version), &choices.inputs))
            .transpose()?;
        if choices.binding.is_some() && choices.binding.as_ref() != rehearsal.as_ref().map(|it| &it.binding) {
            return Err(terms::stale());
        }
        self.post_and_mail(sending, |tx| {
            let (request, approval) = Approvals::of(self).draft_approval(tx, plan, version, choices, seen)?;
            let shown = Shown { rehearsal, earlier: request.earlier, run: None };
            self.post_request(tx, signer, approval, choices.expires_in, shown, sending)
        })
    }

    /// Asks people at other computers to sign what a run waits for. `choices` gives the expiry and the note.
    pub fn send_run(
        &self,
        signer: &Signer,
        run: &RunId,
        ticks: Ticks,
        choices: &Choices,
        sending: &Sending,
    ) -> Result<Posted> {
        let (mut request, approval) =
            Approvals::of(self).draft_run_approval(run, ticks, choices.expires_in)?;
        // Only this computer knows what was paid before.
        if let Some(batch) = &mut request.batch {
            batch.notes.extend(Runs::of(self).concerns(run)?.into_iter().map(|it| it.sentence));
        }
        let (approval, shown) = (
            Approval { note: choices.note.clone(), ..approval },
            Shown { run: Some(request), ..Shown::default() },
        );
        self.post_and_mail(sending, |tx| {
            self.post_request(tx, signer, approval, choices.expires_in, shown, sending)
        })
    }

    fn post_and_mail(&self, sending: &Sending, post: impl FnOnce(&Tx) -> Result<Posted>) -> Result<Posted> {
        self.mail(self.store.write(post)?, sending)
    }

    /// Once the request is on record.
    pub(crate) fn mail(&self, posted: Posted, sending: &Sending) -> Result<Posted> {
        if sending.by_email {
            let mailed =
                Telling::of(self).mail_request(&posted.request, &posted.title, &posted.to, &posted.file);
            mailed.map_err(|error| {
                let hint =
                    format!("{} The request is open, and its file is {}.", error.hint, posted.file.display());
                Error { hint, ..error }
            })?;
        }
        Ok(posted)
    }

    /// Asks for a schedule's standing approval, until its end or for as long as a request can.
    pub(crate) fn post_standing(
        &self,
        tx: &Tx,
        signer: &Signer,
        approval: Approval,
        sending: &Sending,
    ) -> Result<Posted> {
        let left = u64::try_from(approval.expires.as_second() - tx.now().as_second()).unwrap_or(0);
        let lasts = Span::from_secs(left.next_multiple_of(86_400)).min(LONGEST_APPROVAL);
        self.post_request(tx, signer, approval, lasts, Shown::default(), sending)
    }

    fn post_request(
        &self,
        tx: &Tx,
        signer: &Signer,
        approval: Approval,
        lasts: Span,
        shown: Shown,
        sending: &Sending,
    ) -> Result<Posted> {
        let (roster, now) = (Roster::load(tx)?, tx.now());
        let verdict = roster.policy().judge(&approval.stakes, &[]);
        verdict.denial.map_or(Ok(()), |why| Err(signatures::policy_denies(why)))?;
        let (lasts, wait) = (
            verdict.longest.map_or(lasts, |it| it.min(lasts)),
            sending.answer_within.unwrap_or(LONGEST_WAIT),
        );
        if lasts > LONGEST_APPROVAL || wait > LONGEST_WAIT {
            let message = "A request waits at most 7 days, and asks for at most 30.";
            return Err(Error::bad_input(Code::Expiry, message, "Choose a shorter time."));
        }
        let others = roster
            .team
            .present()
            .filter(|it| it.keys.iter().any(|key| key.installation != roster.installation));
        let mut to: Vec<String> = match sending.to.as_slice() {
            [] => others.map(|it| it.id.clone()).collect(),
            names => {
                names.iter().map(|name| Ok(roster.team.find(name)?.id.clone())).collect::<Result<_>>()?
            }
        };
        if sending.by_email {
            Telling::require_reachable(tx, &roster, &to)?;
        }
        let deputies =
            to.iter().filter_map(|id| roster.team.find(id).ok()?.deputy()).filter(|it| now < it.until);
        let deputies: BTreeSet<String> =
            deputies.map(|it| it.person.clone()).filter(|id| !to.contains(id)).collect();
        to.extend(deputies);
        if to.is_empty() {
            return Err(Error::bad_input(
                Code::Alone,
                "There is nobody else in the team.",
                "Add someone's card first.",
            ));
        }
        let plan = PlanHistory::load(tx, &approval.plan)?.content(tx, approval.version)?;
        let inputs = match &approval.run {
            Some(run) => RunLog::load(tx, run)?.state.start.inputs,
            None => approval.terms.as_ref().map(|terms| terms.inputs.clone()).unwrap_or_default(),
        };
        let pending = signatures::pending(tx, &approval)?;
        let request: RequestId = record::new_id("request")?;
        outcomes::require_all_acknowledged(tx, &approval)?;
        let outcome = approval.outcome().map(|it| record::artifacts::get(tx, &it.outcome)).transpose()?;
        let checkpoint = checkpoints::checkpoint(tx, signer, Default::default())?;
        let letter = RequestLetter {
            id: request.clone(),
            team: TeamLog::of(&roster.team),
            to: to.clone(),
            lapses: record::time(now.as_millisecond() + wait.millis() as i64),
            lasts,
            signed_by: pending.iter().flat_map(|held| held.signers()).map(String::from).collect(),
            stand_ins: pending.as_ref().map(Held::stand_ins).unwrap_or_default(),
            content: plans::rows::stored_form(tx, &approval.plan, approval.version)?,
            judgements: judgements(&plan, &inputs, &self.toolbox(tx)?),
            inputs,
            approval,
            rehearsal: shown.rehearsal,
            outcome: outcome.map(|json| String::from_utf8_lossy(&json).into()),
            earlier: shown.earlier,
            run: shown.run,
            checkpoint: checkpoint.clone(),
        };
        let signed = Letter::Request(Box::new(letter)).signed_by(signer, None)?;
        let mut file = sending.file.clone();
        if sending.by_email && file.is_none() && crate::features::letters::shared_folder(tx)?.is_none() {
            let folder = file.insert(self.data_folder.join(TO_SEND));
            record::files::private_folder(folder).map_err(|cause| Error::file("write", folder, &cause))?;
        }
        let address = Address { kind: "request", about: &request, to: &to, checkpoint: Some(&checkpoint) };
        let file = post_to(tx, &signed, address, file.as_deref())?;
        written::note(&self.data_folder, Kind::Request, &file, Vec::new());
        events::append_at(tx, &format!("{PREFIX}{request}"), now, &SentEvent::Sent(signed))?;
        Ok(Posted { request, file, to, title: plan.title })
    }

    /// The terms that the version has been signed or sent with and that still wait, so that signatures add up.
    pub fn terms_so_far(&self, plan: &PlanId, version: u32) -> Result<Option<Choices>> {
        self.store.read(|conn| {
            let mut begun = Vec::new();
            for held in
                signatures::partly_signed(conn, plan, None)?.into_iter().filter(|it| !it.verdict.is_met())
            {
                let lasts = held.approval.expires.as_second() - held.signed_at.as_second();
                let minutes = u64::try_from(lasts + 30).unwrap_or(0) / 60;
                begun.push((held.approval, Span::from_secs(minutes.max(1) * 60)));
            }
            for id in recent(conn, PREFIX)?.iter().rev() {
                let sent = Sent::load(conn, &id.as_str().into())?;
                if sent.letter.approval.plan == *plan && sent.state(conn)? == SentState::Open {
                    begun.push((sent.letter.approval, sent.letter.lasts));
                }
            }
            let mut begun = begun.into_iter().filter(|(it, _)| it.version == version && it.run.is_none());
            Ok(begun.find_map(|(approval, expires_in)| {
                let terms = approval.terms.filter(|it| it.standing.is_none() && it.again.is_none())?;
                Some(Choices {
                    inputs: terms
                        .inputs
                        .iter()
                        .map(|(name, it)| (name.clone(), values::in_words(it)))
                        .collect(),
                    scope: terms.scope,
                    runs: terms.runs,
                    expires_in,
                    limits: terms.limits,
                    carry: terms.earlier.map(|(_, carry)| carry).unwrap_or_default(),
                    ..Choices::default()
                })
            }))
        })
    }

    /// The recent requests that this computer sent, newest first.
    pub fn sent_requests(&self) -> Result<Vec<SentRequest>> {
        self.store.read(|conn| {
            let Some(roster) = Roster::find(conn)? else { return Ok(Vec::new()) };
            recent(conn, PREFIX)?
                .iter()
                .rev()
                .map(|id| Sent::load(conn, &id.as_str().into())?.view(conn, &roster))
                .collect()
        })
    }

    /// No signature that arrives for it afterwards is taken. Saying no takes no key.
    pub fn cancel_request(&self, request: &RequestId) -> Result<()> {
        self.store.write(|tx| Sent::load(tx, request)?.record(tx, &SentEvent::Cancelled))
    }
}
