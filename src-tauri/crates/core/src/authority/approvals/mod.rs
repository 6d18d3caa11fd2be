//! Approvals: storing them, checking them, spending and withdrawing them.

pub(crate) mod clock;
pub(crate) mod deputies;
pub(crate) mod expiry;
pub(crate) mod rows;
pub(crate) mod signatures;
pub(crate) mod terms;

pub(crate) use signatures::{Signature, sign};

use super::people::Roster;
use crate::plans::PlanHistory;
use crate::record::{Db, Tx, events, run_rows};
use crate::{Code, Error, Result};
use countersign_model::digest::sha256;
use countersign_model::id::{ApprovalId, PlanId, RunId};
use countersign_model::policy::{PolicyVerdict, Stakes};
use countersign_model::run::RunEvent;
use countersign_model::signed::{Approval, Signed};
use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};
use serde::{Deserialize, Serialize};
use specta::Type;
use std::collections::BTreeMap;

pub(crate) const PREFIX: &str = "approval:";

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum ApprovalEvent {
    Signed {
        hash: String,
    },
    /// A further person signed the same.
    Countersigned(Signed),
    Used {
        run: RunId,
    },
    Withdrawn {
        by: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ApprovalState {
    Live,
    /// Its signatures do not satisfy the policy, so it allows nothing yet.
    Incomplete,
    /// It starts no more runs, and still covers those that it started.
    Spent,
    Expired,
    Withdrawn,
    /// A material version came after it.
    Voided,
}

/// An approval whose signature and record have been checked.
#[derive(Debug, Clone)]
pub(crate) struct Held {
    /// As first signed, but it expires with the first signature to end.
    pub approval: Approval,
    /// Oldest first, and never empty.
    pub signatures: Vec<Signature>,
    /// By the policy as it is now.
    pub verdict: PolicyVerdict,
    /// The signers' names.
    pub by: String,
    pub signed_at: Timestamp,
    /// The runs that it started.
    pub runs: Vec<RunId>,
    pub withdrawn: bool,
}

impl Held {
    pub(crate) fn load(conn: &Db, id: &ApprovalId) -> Result<Self> {
        let what = format!("The approval {id}");
        let recorded = events::read(conn, &format!("{PREFIX}{id}"), 0)?;
        let mut query = conn.prepare_cached(
            "SELECT statement, signature, plan, version, run, expires_at, uses, withdrawn FROM approvals WHERE id = ?1",
        )?;
        type Columns = (String, String, PlanId, u32, Option<RunId>, i64, u32, bool);
        let row: Option<Columns> = query.query_row([id], |row| row.try_into()).optional()?;
        let Some((statement, signature, plan, version, run, expires, uses, withdrawn)) = row else {
            let hint = "Choose one from the list of approvals.";
            let unknown =
                Error::bad_input(Code::UnknownApproval, format!("There is no approval “{id}”."), hint);
            return Err(if recorded.is_empty() { unknown } else { Error::altered(what) });
        };
        let (signed, roster) = (Signed { statement, signature }, Roster::load(conn)?);
        let (mut signatures, mut first, mut runs, mut was_withdrawn) = (Vec::new(), None, Vec::new(), false);
        for recorded in recorded {
            let signed = match recorded.event {
                ApprovalEvent::Signed { hash } if hash == hash_of(&signed) && first.is_none() => {
                    signed.clone()
                }
                ApprovalEvent::Countersigned(signed) if first.is_some() => signed,
                ApprovalEvent::Used { run } => {
                    runs.push(run);
                    continue;
                }
                ApprovalEvent::Withdrawn { .. } => {
                    was_withdrawn = true;
                    continue;
                }
                _ => return Err(Error::altered(what)),
            };
            let (signature, approval) = Signature::check(&roster, signed, recorded.seq, &what)?;
            match &first {
                None => first = Some(approval),
                Some(first) if signatures::substance(first)? == signatures::substance(&approval)? => {}
                Some(_) => return Err(Error::altered(what)),
            }
            signatures.push(signature);
        }
        let is_as_listed = |a: &Approval| {
            (id, &plan, version, &run, expires)
                == (&a.id, &a.plan, a.version, &a.run, a.expires.as_millisecond())
                && (uses as usize, withdrawn) == (runs.len(), was_withdrawn)
        };
        let approval = first.filter(is_as_listed).ok_or_else(|| Error::altered(what))?;
        let by = signatures.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(" and ");
        let (signed_at, verdict) = (signatures[0].signed_at, PolicyVerdict::default());
        let mut held = Self { approval, signatures, verdict, by, signed_at, runs, withdrawn };
        held.verdict = roster.policy().judge(&held.approval.stakes, &held.signers());
        deputies::name_stand_ins(&roster, &held.stand_ins(), &mut held.verdict);
        let ends = held.signatures.iter().map(|it| it.ends(held.verdict.longest));
        held.approval.expires = expiry::end(conn, &held, ends.fold(held.approval.expires, Timestamp::min))?;
        Ok(held)
    }

    /// The ids of those who signed with a key that has not been revoked.
    pub(crate) fn signers(&self) -> Vec<&str> {
        self.signers_for(&self.approval.stakes)
    }

    /// The same, without a deputy whose limit these stakes pass.
    pub(crate) fn signers_for(&self, stakes: &Stakes) -> Vec<&str> {
        let counts = |it: &&Signature| {
            !it.is_revoked
                && it.up_to.as_ref().is_none_or(|most| deputies::covers(most, &self.approval, stakes))
        };
        deputies::counted(self.signatures.iter().filter(counts))
    }

    /// By the id of each member who has signed only through a deputy, that deputy's.
    pub(crate) fn stand_ins(&self) -> BTreeMap<String, String> {
        let deputies =
            self.signatures.iter().rev().filter(|it| !it.is_revoked && !self.is_signed_by(&it.counts_as));
        deputies.map(|it| (it.counts_as.clone(), it.member.clone())).collect()
    }

    /// Whether the member has signed it, for themselves or for another.
    pub(crate) fn is_signed_by(&self, member: &str) -> bool {
        self.signatures.iter().any(|it| !it.is_revoked && it.member == member)
    }

    /// Whether it could still start a run, or an unfinished run relies on it.
    pub(crate) fn is_of_use(&self, conn: &Db, history: &PlanHistory) -> Result<bool> {
        let mut is_used = self.runs_left() > 0;
        for run in self.runs.iter().chain(&self.approval.run) {
            is_used = is_used || run_rows::is_unended(conn, run)?;
        }
        let is_void = history.replaced_by(self.approval.version).is_some();
        Ok(is_used && !is_void && !self.withdrawn && conn.now() < self.approval.expires)
    }

    pub(crate) fn is_in_force(&self, now: Timestamp) -> bool {
        !self.withdrawn && now < self.approval.expires && self.verdict.is_met()
    }

    /// Whether only a schedule may start its runs.
    pub(crate) fn is_standing(&self) -> bool {
        self.approval.terms.as_ref().is_some_and(|terms| terms.standing.is_some())
    }

    pub(crate) fn runs_left(&self) -> u32 {
        let allowed =
            self.approval.terms.as_ref().filter(|_| self.approval.run.is_none()).map_or(0, |it| it.runs);
        allowed.saturating_sub(u32::try_from(self.runs.len()).unwrap_or(u32::MAX))
    }

    pub(crate) fn state(&self, history: &PlanHistory, now: Timestamp) -> ApprovalState {
        if self.withdrawn {
            ApprovalState::Withdrawn
        } else if history.replaced_by(self.approval.version).is_some() {
            ApprovalState::Voided
        } else if !self.verdict.is_met()
            && now < self.approval.expires
            && (self.runs.is_empty() || self.runs_left() > 0)
        {
            ApprovalState::Incomplete
        } else if self.runs_left() == 0 {
            ApprovalState::Spent
        } else if now >= self.approval.expires {
            ApprovalState::Expired
        } else {
            ApprovalState::Live
        }
    }

    /// What tells a waiting run that this was signed for it.
    pub(crate) fn run_event(&self) -> RunEvent {
        RunEvent::RunApproved { approval: self.approval.id.clone(), renews: self.approval.terms.is_some() }
    }

    pub(crate) fn spend(&self, tx: &Tx, run: &RunId) -> Result<()> {
        tx.execute("UPDATE approvals SET uses = uses + 1 WHERE id = ?1", [&self.approval.id])?;
        self.record(tx, &ApprovalEvent::Used { run: run.into() })
    }

    pub(crate) fn withdraw(&self, tx: &Tx, by: &str) -> Result<()> {
        if self.withdrawn {
            return Ok(());
        }
        tx.execute("UPDATE approvals SET withdrawn = 1 WHERE id = ?1", [&self.approval.id])?;
        self.record(tx, &ApprovalEvent::Withdrawn { by: by.into() })
    }

    fn record(&self, tx: &Tx, event: &ApprovalEvent) -> Result<()> {
        events::append(tx, &format!("{PREFIX}{}", self.approval.id), event).map(drop)
    }
}

pub(crate) fn hash_of(signed: &Signed) -> String {
    sha256(&[signed.statement.as_bytes(), signed.signature.as_bytes()])
}

/// The plan's approvals that start runs, newest first. Each is checked only when it is reached.
pub(crate) fn of_plan<'a>(
    conn: &'a Db,
    plan: &PlanId,
) -> Result<impl Iterator<Item = Result<Held>> + use<'a>> {
    let mut query =
        conn.prepare_cached("SELECT id FROM approvals WHERE plan = ?1 AND run IS NULL ORDER BY rowid DESC")?;
    let ids: Vec<ApprovalId> = query.query_map([plan], |row| row.get(0))?.collect::<Result<_, _>>()?;
    Ok(ids.into_iter().map(|id| Held::load(conn, &id)))
}

/// The newest of them that is no schedule's.
pub(crate) fn newest_single(conn: &Db, plan: &PlanId) -> Result<Option<Held>> {
    of_plan(conn, plan)?.find(|held| !held.as_ref().is_ok_and(Held::is_standing)).transpose()
}

/// The approvals that could still start a run, or that an unfinished run relies on.
pub(crate) fn live(conn: &Db, history: &PlanHistory) -> Result<Vec<Held>> {
    let now = conn.now();
    let mut query = conn
        .prepare_cached("SELECT id FROM approvals WHERE plan = ?1 AND NOT withdrawn AND expires_at > ?2")?;
    let mut live = Vec::new();
    for id in query.query_map(params![history.plan, now.as_millisecond()], |row| row.get(0))? {
        let held = Held::load(conn, &id?)?;
        if held.is_of_use(conn, history)? {
            live.push(held);
        }
    }
    Ok(live)
}
