//! Decisions that come back.

use super::SentState;
use super::sent::{Sent, SentEvent};
use crate::authority::approvals::{self, signatures};
use crate::authority::checkpoints;
use crate::authority::people::Roster;
use crate::authority::team::Member;
use crate::features::letters::{DecisionLetter, Envelope, RemoteAnswer, altered, is_plain_id};
use crate::features::review;
use crate::plans::PlanHistory;
use crate::plans::requests::{self, RequestState};
use crate::record::Tx;
use crate::runs::RunLog;
use crate::runs::signing::approve::wake_runs;
use crate::{Code, Error, Result};
use countersign_model::changes::Place;
use countersign_model::id::{PlanId, RunId};
use countersign_model::signed::Subject;
use serde::Serialize;
use specta::Type;

/// How far another computer's clock may be ahead of this one's.
const CLOCK_SLACK_MS: i64 = 5 * 60_000;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Answered {
    pub plan: PlanId,
    pub run: Option<RunId>,
    pub title: String,
    pub by: String,
    pub answer: RemoteAnswer,
    /// What they did, and what follows from it.
    pub message: String,
    /// The request now has all its signatures.
    pub complete: bool,
}

pub(super) fn take_in(
    tx: &Tx,
    roster: &Roster,
    sender: &Member,
    envelope: &Envelope,
    decision: &DecisionLetter,
) -> Result<Answered> {
    if envelope.installation != roster.installation {
        let hint = "Give it to the person who sent the request.";
        return Err(Error::refused(
            Code::OtherInstallation,
            "This decision is meant for another computer.",
            hint,
        ));
    }
    checkpoints::require_checkpoint(tx, roster, &decision.checkpoint)?;
    let sent = Sent::load(tx, &decision.request)?;
    if decision.request_hash != sent.hash || !sent.letter.to.contains(&sender.id) {
        return Err(altered());
    }
    let (answer, by, asked) = (decision.answer, &sender.name, &sent.letter.approval);
    let repeats = |event: &SentEvent| match event {
        SentEvent::Answered { person, answer: before, decision } => {
            decision.statement == envelope.signed.statement
                || (*person == sender.id
                    && answer == RemoteAnswer::Approve
                    && *before != RemoteAnswer::Comment)
        }
        _ => false,
    };
    if sent.later.iter().any(repeats) {
        let message = format!("{by}'s decision is on record already, and counts once.");
        return Err(Error::refused(Code::Replayed, message, "There is nothing to do."));
    }
    let deed = match answer {
        RemoteAnswer::Approve => approve(tx, roster, &sent, envelope, decision)?,
        RemoteAnswer::Comment => "sent comments.".into(),
        RemoteAnswer::Reject => {
            object(tx, &sent, RequestState::Rejected, by, decision).map(|()| "rejected it.")?.into()
        }
        RemoteAnswer::RequestChanges => object(tx, &sent, RequestState::ChangesRequested, by, decision)
            .map(|()| "asked for changes.")?
            .into(),
        RemoteAnswer::Withdraw => {
            let theirs = sent.approval(tx)?.filter(|held| held.is_signed_by(&sender.id));
            theirs.iter().try_for_each(|held| held.withdraw(tx, by))?;
            "withdrew their approval.".into()
        }
    };
    let is_noted =
        asked.run.is_none() && matches!(answer, RemoteAnswer::Reject | RemoteAnswer::RequestChanges);
    let note = Some((&Place::Plan, &decision.note)).filter(|_| !is_noted);
    let comments = note.into_iter().chain(decision.comments.iter().map(|it| (&it.place, &it.text)));
    for (place, text) in comments.filter(|(_, text)| !text.trim().is_empty()) {
        review::add_comment(tx, &asked.plan, asked.version, place, by, text.trim())?;
    }
    sent.record(
        tx,
        &SentEvent::Answered { person: sender.id.clone(), answer, decision: envelope.signed.clone() },
    )?;
    Ok(Answered {
        plan: asked.plan.clone(),
        run: asked.run.clone(),
        title: PlanHistory::load(tx, &asked.plan)?.latest().title.clone(),
        by: by.clone(),
        answer,
        message: format!("{by} {deed}"),
        complete: Sent::load(tx, &decision.request)?.state(tx)? == SentState::Approved,
    })
}

fn approve(
    tx: &Tx,
    roster: &Roster,
    sent: &Sent,
    envelope: &Envelope,
    decision: &DecisionLetter,
) -> Result<String> {
    let signed = decision.approval.clone().ok_or_else(altered)?;
    let statement = roster.check(&signed, "The decision").map_err(|_| altered())?;
    let Subject::Approval(approval) = statement.subject else { return Err(altered()) };
    let (asked, signed_at, now) = (&sent.letter.approval, statement.signed_at.as_millisecond(), tx.now());
    let is_as_asked = signatures::substance(&approval)? == signatures::substance(asked)?
        && (approval.version, &approval.content) == (asked.version, &asked.content)
        && approval.request.as_ref() == Some(&sent.letter.id)
        && approval.expires.as_millisecond()
            <= signed_at + sent.letter.lasts.millis() as i64 + CLOCK_SLACK_MS;
    if !is_as_asked || statement.signer != envelope.signer || !is_plain_id(&approval.id) {
        return Err(altered());
    }
    if signed_at > now.as_millisecond() + CLOCK_SLACK_MS {
        let hint = "Check the clocks of both computers.";
        return Err(Error::refused(Code::Clock, "The decision is dated in the future.", hint));
    }
    let again = "Send the request again, if it is still needed.";
    match sent.state(tx)? {
        // A signature too many must not become a second approval, with runs of its own.
        SentState::Approved => return Ok("approved it too. It had enough signatures already.".into()),
        SentState::Closed => {
            let message = "The request was cancelled, rejected, withdrawn or overtaken by a change.";
            return Err(Error::refused(Code::RequestClosed, message, again));
        }
        SentState::Lapsed => return Err(Error::refused(Code::Expired, "The request has lapsed.", again)),
        SentState::Open if now >= approval.expires => {
            return Err(Error::refused(Code::Expired, "The approval expired before it arrived.", again));
        }
        SentState::Open => {}
    }
    let held = signatures::add(tx, signed)?;
    if let Some(shortfall) = held.verdict.shortfall() {
        return Ok(format!("approved it. {shortfall}"));
    }
    let large =
        held.verdict.lack().map(|lack| format!(" Its large payments still wait. {lack}")).unwrap_or_default();
    let Some(run) = &asked.run else {
        requests::close(tx, &asked.plan, RequestState::Approved, &held.by, &decision.note)?;
        wake_runs(tx, &held)?;
        let next = if held.runs.is_empty() { "It can now be run." } else { "The run can now be resumed." };
        return Ok(format!("approved it. {next}{large}"));
    };
    let mut log = RunLog::load(tx, run)?;
    if !log.state.approvals.contains(&held.approval.id) {
        log.append(tx, held.run_event())?;
    }
    wake_runs(tx, &held)?;
    Ok(format!("approved it. The run can now be resumed.{large}"))
}

/// A no is taken however late it comes, and withdraws what it says no to.
fn object(tx: &Tx, sent: &Sent, state: RequestState, by: &str, decision: &DecisionLetter) -> Result<()> {
    let asked = &sent.letter.approval;
    let history = PlanHistory::load(tx, &asked.plan)?;
    if asked.run.is_some() || history.replaced_by(asked.version).is_some() {
        return sent.approval(tx)?.iter().try_for_each(|held| held.withdraw(tx, by));
    }
    if requests::find_open(tx, &asked.plan)?.is_none() {
        requests::open(tx, &asked.plan, history.latest().number, by, &Default::default())?;
    }
    requests::close(tx, &asked.plan, state, by, &decision.note)?;
    approvals::live(tx, &history)?.iter().try_for_each(|held| held.withdraw(tx, by))
}
