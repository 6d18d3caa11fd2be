//! Several people sign one approval. Each signs the same substance, with an id, an expiry and a note of their own.

use super::{ApprovalEvent, ApprovalState, Held, PREFIX, hash_of};
use crate::authority::outcomes;
use crate::authority::people::{Roster, Signer};
use crate::plans::PlanHistory;
use crate::record::{Db, Tx, events};
use crate::{Code, Error, Result};
use countersign_model::digest::canonical;
use countersign_model::id::ApprovalId;
use countersign_model::plan::Span;
use countersign_model::policy::Policy;
use countersign_model::signed::{Approval, Signed, Subject};
use jiff::Timestamp;
use rusqlite::params;

/// One person's checked signature.
#[derive(Debug, Clone)]
pub(crate) struct Signature {
    pub signed: Signed,
    /// The event that recorded it.
    pub seq: i64,
    pub key: String,
    /// Their id in the team, unless the key has been revoked.
    pub person: Option<String>,
    pub name: String,
    pub signed_at: Timestamp,
    pub expires: Timestamp,
}

impl Signature {
    /// Checks a signature that the record got as the event `seq`. The key must have been valid then.
    pub(crate) fn check(roster: &Roster, signed: Signed, seq: i64, what: &str) -> Result<(Self, Approval)> {
        let statement = roster.check(&signed, what)?;
        let key = roster.key(&statement.signer).filter(|(_, key)| key.ended.is_none_or(|ended| seq < ended));
        let (Subject::Approval(approval), Some((member, key))) = (statement.subject, key) else {
            return Err(Error::altered(what));
        };
        let signature = Self {
            signed,
            seq,
            key: key.fingerprint.clone(),
            person: (!key.revoked).then(|| member.id.clone()),
            name: member.name.clone(),
            signed_at: statement.signed_at,
            expires: approval.expires,
        };
        Ok((signature, *approval))
    }

    /// When it ends, if the policy lets it last that long.
    pub(crate) fn ends(&self, longest: Option<Span>) -> Timestamp {
        let allowed = longest.and_then(|span| self.signed_at.checked_add(span.duration()).ok());
        allowed.map_or(self.expires, |allowed| allowed.min(self.expires))
    }
}

/// All that the signers of one approval agree on.
pub(crate) fn substance(approval: &Approval) -> Result<String> {
    let Approval { plan, digest, run, terms, grants, stakes, .. } = approval;
    Ok(canonical(&(plan, digest, run, terms, grants, stakes))?)
}

/// The approval of the same substance that still waits for signatures.
pub(crate) fn pending(conn: &Db, approval: &Approval) -> Result<Option<Held>> {
    let (history, now) = (PlanHistory::load(conn, &approval.plan)?, conn.now());
    let mut query = conn.prepare_cached(
        "SELECT id FROM approvals WHERE plan = ?1 AND run IS ?2 AND NOT withdrawn AND expires_at > ?3 ORDER BY rowid DESC",
    )?;
    let wanted = substance(approval)?;
    for id in query.query_map(params![approval.plan, approval.run, now.as_millisecond()], |row| row.get(0))? {
        let id: ApprovalId = id?;
        let held = Held::load(conn, &id)?;
        if held.state(&history, now) == ApprovalState::Incomplete && substance(&held.approval)? == wanted {
            return Ok(Some(held));
        }
    }
    Ok(None)
}

/// Why a signature of this key would not count, if it would not.
pub(crate) fn require_voice(roster: &Roster, policy: &Policy, key: &str, approval: &Approval) -> Result<()> {
    if let Some(denial) = policy.judge(&approval.stakes, &[]).denial {
        return Err(policy_denies(denial));
    }
    let hint = "Send the request to someone who may approve it.";
    let refuse = |code, message: String| Err(Error::refused(code, message, hint));
    match roster.team.holder(key) {
        Some(member) if policy.eligible().iter().any(|voter| voter.id == member.id) => Ok(()),
        Some(member) if policy.voters.iter().any(|voter| voter.id == member.id) => refuse(
            Code::OwnVersion,
            format!(
                "Nobody approves a version that they wrote, and this one was written on {}'s computer.",
                member.name
            ),
        ),
        Some(member) => {
            refuse(Code::NotApprover, format!("{} is a reviewer, and cannot approve.", member.name))
        }
        None => refuse(Code::NotApprover, "That key cannot approve in this team.".into()),
    }
}

pub(crate) fn policy_denies(why: String) -> Error {
    Error::refused(Code::PolicyDenies, why, "Change the plan, or ask an administrator about the policy.")
}

/// Signs as the person at this computer. The result may still wait for others.
pub(crate) fn sign(tx: &Tx, signer: &Signer, approval: Approval) -> Result<Held> {
    outcomes::require_all_acknowledged(tx, &approval)?;
    add(tx, signer.sign(Subject::Approval(Box::new(approval)))?)
}

/// Adds a signature to the approval that waits for it, or else begins one.
pub(crate) fn add(tx: &Tx, signed: Signed) -> Result<Held> {
    let (roster, what) = (Roster::load(tx)?, "The signature");
    let key = roster.check(&signed, what)?.signer;
    let (Signature { signed, person, name, .. }, approval) =
        Signature::check(&roster, signed, i64::MAX, what)?;
    require_voice(&roster, &roster.policy(), &key, &approval)?;
    if let Some(held) = pending(tx, &approval)? {
        if held.signatures.iter().any(|earlier| earlier.person == person) {
            let message = format!("{name} has signed this already, and one person counts once.");
            return Err(Error::refused(
                Code::AlreadySigned,
                message,
                held.verdict.shortfall().unwrap_or_default(),
            ));
        }
        held.record(tx, &ApprovalEvent::Countersigned(signed))?;
        return Held::load(tx, &held.approval.id);
    }
    let Approval { id, plan, version, run, expires, .. } = approval;
    tx.execute(
        "INSERT INTO approvals VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, 0, 0)",
        params![id, plan, version, run, signed.statement, signed.signature, expires.as_millisecond()],
    )?;
    events::append(tx, &format!("{PREFIX}{id}"), &ApprovalEvent::Signed { hash: hash_of(&signed) })?;
    Held::load(tx, &id)
}
