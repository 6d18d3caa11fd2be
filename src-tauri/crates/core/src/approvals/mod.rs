//! Approvals: storing them, checking them, spending and withdrawing them.

pub(crate) mod terms;

use crate::people::{Roster, Signer};
use crate::plans::History;
use crate::store::{self, events};
use crate::{Error, Result};
use countersign_model::digest::sha256;
use countersign_model::signed::{Approval, Signed, Subject};
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Transaction, params};
use serde::{Deserialize, Serialize};
use specta::Type;

pub(crate) const PREFIX: &str = "approval:";

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum ApprovalEvent {
    Signed { hash: String },
    Used { run: String },
    Withdrawn { by: String },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ApprovalState {
    Live,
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
    pub approval: Approval,
    pub signed: Signed,
    pub by: String,
    pub signed_at: Timestamp,
    /// The runs that it started.
    pub runs: Vec<String>,
    pub withdrawn: bool,
}

impl Held {
    pub(crate) fn load(conn: &Connection, id: &str) -> Result<Self> {
        let what = format!("The approval {id}");
        let recorded = events::read(conn, &format!("{PREFIX}{id}"), 0)?;
        let mut query = conn.prepare_cached(
            "SELECT statement, signature, plan, version, run, expires_at, uses, withdrawn FROM approvals WHERE id = ?1",
        )?;
        type Columns = (String, String, String, u32, Option<String>, i64, u32, bool);
        let row: Option<Columns> = query.query_row([id], |row| row.try_into()).optional()?;
        let Some((statement, signature, plan, version, run, expires, uses, withdrawn)) = row else {
            let hint = "List a plan's approvals with `countersign plan show`.";
            let unknown = Error::bad_input("unknown_approval", format!("There is no approval “{id}”."), hint);
            return Err(if recorded.is_empty() { unknown } else { Error::altered(what) });
        };
        let (signed, roster) = (Signed { statement, signature }, Roster::load(conn)?);
        let statement = roster.check(&signed, &what)?;
        let Subject::Approval(approval) = statement.subject else { return Err(Error::altered(what)) };

        let (mut is_recorded, mut runs, mut was_withdrawn) = (false, Vec::new(), false);
        for recorded in recorded {
            match recorded.event {
                ApprovalEvent::Signed { hash } => is_recorded = hash == hash_of(&signed),
                ApprovalEvent::Used { run } => runs.push(run),
                ApprovalEvent::Withdrawn { .. } => was_withdrawn = true,
            }
        }
        let a = &approval;
        let is_as_signed = (id, &plan, version, &run, expires)
            == (&a.id, &a.plan, a.version, &a.run, a.expires.as_millisecond());
        if !(is_recorded && is_as_signed && (uses as usize, withdrawn) == (runs.len(), was_withdrawn)) {
            return Err(Error::altered(what));
        }
        Ok(Self {
            approval: *approval,
            signed,
            by: roster.person.name,
            signed_at: statement.signed_at,
            runs,
            withdrawn,
        })
    }

    pub(crate) fn is_in_force(&self, now: Timestamp) -> bool {
        !self.withdrawn && now < self.approval.expires
    }

    pub(crate) fn runs_left(&self) -> u32 {
        let allowed =
            self.approval.terms.as_ref().filter(|_| self.approval.run.is_none()).map_or(0, |it| it.runs);
        allowed.saturating_sub(u32::try_from(self.runs.len()).unwrap_or(u32::MAX))
    }

    pub(crate) fn state(&self, history: &History, now: Timestamp) -> ApprovalState {
        if self.withdrawn {
            ApprovalState::Withdrawn
        } else if history.replaced_by(self.approval.version).is_some() {
            ApprovalState::Voided
        } else if self.runs_left() == 0 {
            ApprovalState::Spent
        } else if now >= self.approval.expires {
            ApprovalState::Expired
        } else {
            ApprovalState::Live
        }
    }

    pub(crate) fn spend(&self, tx: &Transaction, run: &str) -> Result<()> {
        tx.execute("UPDATE approvals SET uses = uses + 1 WHERE id = ?1", [&self.approval.id])?;
        self.record(tx, &ApprovalEvent::Used { run: run.into() })
    }

    pub(crate) fn withdraw(&self, tx: &Transaction, by: &str) -> Result<()> {
        if self.withdrawn {
            return Ok(());
        }
        tx.execute("UPDATE approvals SET withdrawn = 1 WHERE id = ?1", [&self.approval.id])?;
        self.record(tx, &ApprovalEvent::Withdrawn { by: by.into() })
    }

    fn record(&self, tx: &Transaction, event: &ApprovalEvent) -> Result<()> {
        events::append(tx, &format!("{PREFIX}{}", self.approval.id), store::now(), event).map(drop)
    }
}

fn hash_of(signed: &Signed) -> String {
    sha256(&[signed.statement.as_bytes(), signed.signature.as_bytes()])
}

pub(crate) fn sign(tx: &Transaction, signer: &Signer, approval: Approval) -> Result<Held> {
    let signed = signer.sign(Subject::Approval(Box::new(approval.clone())))?;
    let Approval { id, plan, version, run, expires, .. } = approval;
    tx.execute(
        "INSERT INTO approvals VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, 0, 0)",
        params![id, plan, version, run, signed.statement, signed.signature, expires.as_millisecond()],
    )?;
    events::append(
        tx,
        &format!("{PREFIX}{id}"),
        store::now(),
        &ApprovalEvent::Signed { hash: hash_of(&signed) },
    )?;
    Held::load(tx, &id)
}

/// The plan's approvals that start runs, newest first. Each is checked only when it is reached.
pub(crate) fn of_plan<'a>(
    conn: &'a Connection,
    plan: &str,
) -> Result<impl Iterator<Item = Result<Held>> + use<'a>> {
    let mut query =
        conn.prepare_cached("SELECT id FROM approvals WHERE plan = ?1 AND run IS NULL ORDER BY rowid DESC")?;
    let ids: Vec<String> = query.query_map([plan], |row| row.get(0))?.collect::<Result<_, _>>()?;
    Ok(ids.into_iter().map(|id| Held::load(conn, &id)))
}

/// The approvals that could still start a run, or that an unfinished run relies on.
pub(crate) fn live(conn: &Connection, history: &History) -> Result<Vec<Held>> {
    let now = store::now();
    let mut query = conn
        .prepare_cached("SELECT id FROM approvals WHERE plan = ?1 AND NOT withdrawn AND expires_at > ?2")?;
    let mut unfinished = conn.prepare_cached("SELECT 1 FROM runs WHERE id = ?1 AND ended_at IS NULL")?;
    let mut live = Vec::new();
    for id in query.query_map(params![history.plan, now.as_millisecond()], |row| row.get::<_, String>(0))? {
        let held = Held::load(conn, &id?)?;
        let mut is_used = held.runs_left() > 0;
        for run in held.runs.iter().chain(&held.approval.run) {
            is_used = is_used || unfinished.exists([run])?;
        }
        if is_used && held.state(history, now) != ApprovalState::Voided {
            live.push(held);
        }
    }
    Ok(live)
}
