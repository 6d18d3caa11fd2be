//! What people have decided about a plan, as an agent needs to hear it.

use super::AgentDesk;
use crate::Result;
use crate::authority::approvals::{self, ApprovalState, Held};
use crate::authority::gate::start::covers;
use crate::features::review::Reviews;
use crate::plans::requests::{self, RequestState};
use crate::plans::{Decision, PlanHistory};
use crate::record::Db;
use countersign_model::format::to_markdown;
use countersign_model::id::PlanId;
use jiff::Timestamp;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PlanStatus {
    Pending,
    Approved,
    ChangesRequested,
    /// It was rejected or archived.
    Rejected,
    /// Nobody is asked, and no approval counts: it expired or was withdrawn, or there never was one.
    Lapsed,
}

/// Where a plan's latest version stands.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    pub plan: PlanId,
    pub version: u32,
    pub decision: PlanStatus,
    pub by: Option<String>,
    /// The note that came with the decision, then the open comments. It is Markdown.
    pub feedback: String,
    /// The latest version as Markdown, when it is not the one that the agent sent.
    pub edited_plan: Option<String>,
    /// The ids of the approved steps, when not all of them are.
    pub approved_steps: Option<Vec<String>>,
    pub expires_at: Option<Timestamp>,
}

impl AgentDesk {
    pub fn verdict(&self, plan: &PlanId) -> Result<Verdict> {
        let verdict = self.home.store.read(|conn| {
            let history = PlanHistory::load(conn, plan)?;
            decide(conn, &history, self.last_version_in(&history).map(|version| version.number))
        })?;
        self.with_comments(verdict)
    }

    pub(super) fn with_comments(&self, mut verdict: Verdict) -> Result<Verdict> {
        if verdict.decision != PlanStatus::Pending {
            verdict.feedback = Reviews::of(&self.home).feedback(&verdict.plan, &verdict.feedback)?;
        }
        Ok(verdict)
    }
}

/// `sent` is the version that the agent knows.
pub(super) fn decide(conn: &Db, history: &PlanHistory, sent: Option<u32>) -> Result<Verdict> {
    let undecided = |decision| undecided(conn, history, sent, decision);
    if history.archived {
        return Ok(Verdict { feedback: "The plan was archived.".into(), ..undecided(PlanStatus::Rejected)? });
    }
    if requests::find_open(conn, &history.plan)?.is_some() {
        return undecided(PlanStatus::Pending);
    }
    if let Some(held) = live_approval(conn, history)? {
        return approved(conn, history, sent, held);
    }
    if let Some(Decision { state, by, note, .. }) = standing_objection(conn, history)? {
        let decision =
            if state == RequestState::Rejected { PlanStatus::Rejected } else { PlanStatus::ChangesRequested };
        return Ok(Verdict { by: Some(by), feedback: note, ..undecided(decision)? });
    }
    // "Approve and run" can be over before the agent looks.
    match approvals::newest_single(conn, &history.plan)? {
        Some(held)
            if held.state(history, conn.now()) == ApprovalState::Spent && held.is_in_force(conn.now()) =>
        {
            approved(conn, history, sent, held)
        }
        _ => undecided(PlanStatus::Lapsed),
    }
}

fn undecided(conn: &Db, history: &PlanHistory, sent: Option<u32>, decision: PlanStatus) -> Result<Verdict> {
    let version = history.latest().number;
    let edited = (sent != Some(version)).then(|| history.content(conn, version)).transpose()?;
    Ok(Verdict {
        plan: history.plan.clone(),
        version,
        decision,
        by: None,
        feedback: String::new(),
        edited_plan: edited.as_ref().map(to_markdown),
        approved_steps: None,
        expires_at: None,
    })
}

pub(super) fn approved(conn: &Db, history: &PlanHistory, sent: Option<u32>, held: Held) -> Result<Verdict> {
    Ok(Verdict {
        by: Some(held.by),
        feedback: held.approval.note,
        approved_steps: held.approval.terms.and_then(|terms| terms.scope),
        expires_at: Some(held.approval.expires),
        ..undecided(conn, history, sent, PlanStatus::Approved)?
    })
}

/// The newest signed approval that covers the latest version, and has a run left or under way.
pub(super) fn live_approval(conn: &Db, history: &PlanHistory) -> Result<Option<Held>> {
    let mut live = approvals::live(conn, history)?;
    live.retain(|held| held.approval.run.is_none() && !held.is_standing() && !history.archived);
    live.sort_by_key(|held| held.signed_at);
    for held in live.into_iter().rev() {
        if covers(conn, history, &held.approval, history.latest().number)? {
            return Ok(Some(held));
        }
    }
    Ok(None)
}

/// The last rejection or request for changes, unless a material version or an approval has followed it.
pub(super) fn standing_objection(conn: &Db, history: &PlanHistory) -> Result<Option<Decision>> {
    let signed_at = approvals::of_plan(conn, &history.plan)?.next().transpose()?.map(|held| held.signed_at);
    let stands = |objection: &&Decision| {
        history.replaced_by(objection.version).is_none() && signed_at.is_none_or(|at| at <= objection.at)
    };
    Ok(history.decisions.last().filter(stands).cloned())
}
