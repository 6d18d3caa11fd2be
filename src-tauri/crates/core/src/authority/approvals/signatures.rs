//! Several people sign one approval. Each signs the same substance, with an id, an expiry and a note of their own.

use super::{ApprovalEvent, ApprovalState, Held, PREFIX, deputies, hash_of};
use crate::authority::outcomes;
use crate::authority::people::{Roster, Signer};
use crate::authority::team::Member;
use crate::plans::PlanHistory;
use crate::record::{Db, Tx, events};
use crate::{Code, Error, Result};
use countersign_model::digest::canonical;
use countersign_model::id::{ApprovalId, PlanId, RunId};
use countersign_model::plan::Span;
use countersign_model::policy::{Policy, Threshold};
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
    pub is_revoked: bool,
    /// The signer's id in the team.
    pub member: String,
    /// The same, or that of the person whose deputy they are.
    pub counts_as: String,
    /// A deputy's limit.
    pub up_to: Option<Threshold>,
    /// "Dana (deputy for Carl)"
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
        let mut signature = Self {
            signed,
            seq,
            key: key.fingerprint.clone(),
            is_revoked: key.revoked,
            member: member.id.clone(),
            counts_as: member.id.clone(),
            up_to: None,
            name: member.name.clone(),
            signed_at: statement.signed_at,
            expires: approval.expires,
        };
        if let Some(absent) = &approval.deputy_for {
            let (absent, terms) = deputies::at(roster, absent, &signature).ok_or_else(deputies::ended)?;
            signature.name = deputies::name(member, absent);
            (signature.counts_as, signature.up_to) = (absent.id.clone(), Some(terms.up_to.clone()));
            signature.expires = signature.expires.min(terms.until);
        }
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

/// The approvals of the same plan or run that still wait for signatures, newest first.
pub(crate) fn partly_signed(conn: &Db, plan: &PlanId, run: Option<&RunId>) -> Result<Vec<Held>> {
    let (history, now, mut found) = (PlanHistory::load(conn, plan)?, conn.now(), Vec::new());
    let mut query = conn.prepare_cached(
        "SELECT id FROM approvals WHERE plan = ?1 AND run IS ?2 AND NOT withdrawn AND expires_at > ?3 ORDER BY rowid DESC",
    )?;
    for id in query.query_map(params![plan, run, now.as_millisecond()], |row| row.get::<_, ApprovalId>(0))? {
        let held = Held::load(conn, &id?)?;
        if held.state(&history, now) == ApprovalState::Incomplete
            || (held.verdict.missing_for_large > 0 && held.is_of_use(conn, &history)?)
        {
            found.push(held);
        }
    }
    Ok(found)
}

/// The one among them that has the same substance.
pub(crate) fn pending(conn: &Db, approval: &Approval) -> Result<Option<Held>> {
    let wanted = substance(approval)?;
    for held in partly_signed(conn, &approval.plan, approval.run.as_ref())? {
        if substance(&held.approval)? == wanted {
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
    let counts = |id: &String| policy.eligible().iter().any(|voter| voter.id == *id);
    let is_author =
        |member: &Member| policy.voters.iter().any(|it| it.id == member.id) && !counts(&member.id);
    match roster.team.holder(key) {
        Some(member) if counts(&member.id) && approval.deputy_for.as_ref().is_none_or(counts) => Ok(()),
        Some(member) if is_author(member) => refuse(
            Code::OwnVersion,
            format!(
                "Nobody approves a version that they wrote, and this one was written on {}'s computer.",
                member.name
            ),
        ),
        Some(member) if counts(&member.id) => Err(deputies::ended()),
        Some(member) => {
            refuse(Code::NotApprover, format!("{} is a reviewer, and cannot approve.", member.name))
        }
        None if roster.person.fingerprint == key => Err(roster.key_ended()),
        None => refuse(Code::NotApprover, "That key cannot approve in this team.".into()),
    }
}

pub(crate) fn policy_denies(why: String) -> Error {
    Error::refused(Code::PolicyDenies, why, "Change the plan, or ask an administrator about the policy.")
}

/// Signs as the person at this computer. The result may still wait for others.
pub(crate) fn sign(tx: &Tx, signer: &Signer, approval: Approval) -> Result<Held> {
    outcomes::require_all_acknowledged(tx, &approval)?;
    let (roster, pending) = (Roster::load(tx)?, pending(tx, &approval)?);
    let signed = pending.as_ref().map(Held::signers).unwrap_or_default();
    let absent = deputies::capacity(&roster, &roster.policy(), &approval, &signed, tx.now());
    let approval = Approval { deputy_for: absent.map(|it| it.id.clone()), ..approval };
    add(tx, signer.sign(Subject::Approval(Box::new(approval)))?)
}

/// Adds a signature to the approval that waits for it, or else begins one.
pub(crate) fn add(tx: &Tx, signed: Signed) -> Result<Held> {
    let (roster, what) = (Roster::load(tx)?, "The signature");
    let key = roster.check(&signed, what)?.signer;
    let (Signature { signed, member, up_to, name, .. }, approval) =
        Signature::check(&roster, signed, i64::MAX, what)?;
    require_voice(&roster, &roster.policy(), &key, &approval)?;
    if up_to.is_some_and(|most| !deputies::covers(&most, &approval, &approval.stakes)) {
        return Err(deputies::ended());
    }
    if let Some(held) = pending(tx, &approval)? {
        if held.is_signed_by(&member) {
            let message = format!("{name} has signed this already, and one person counts once.");
            return Err(Error::refused(
                Code::AlreadySigned,
                message,
                held.verdict.lack().unwrap_or_default(),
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
