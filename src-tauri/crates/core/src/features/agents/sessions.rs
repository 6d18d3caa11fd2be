//! Conversations of agents that use tools of their own. Each works on one plan, whose approval frees those tools.

use super::submit::Submission;
use super::verdict::{approved, decide, live_approval};
use super::{AgentDesk, Verdict};
use crate::plans::{PlanHistory, Saved};
use crate::record::changes::{self, Topic};
use crate::record::{Db, Tx, events};
use crate::runs::agent_calls;
use crate::{Code, Error, Result};
use countersign_model::digest::sha256;
use countersign_model::id::PlanId;
use countersign_model::signed::Approval;
use rusqlite::{OptionalExtension, params};
use serde_json::json;

/// Whether a conversation may use a tool that has an effect.
#[derive(Debug, Clone)]
pub enum Clearance {
    Cleared,
    /// The plan is approved with edits or conditions that the agent must hear first. The next call is cleared.
    Briefing(Verdict),
    /// No live approval covers the conversation's plan, if it has one.
    Held(Option<Verdict>),
}

struct Conversation {
    history: PlanHistory,
    sent: u32,
    briefed: Option<String>,
}

impl AgentDesk {
    /// Proposes the conversation's plan, or its next version.
    pub fn submit_in(&self, session: &str, markdown: &str) -> Result<Saved> {
        self.home.store.write(|tx| {
            let before = self.conversation(tx, session)?.filter(|it| !it.history.archived);
            let sent_before = before.as_ref().map(|it| it.history.version(Some(it.sent))).transpose()?;
            let history = before.as_ref().map(|it| &it.history);
            // Another conversation's approval must not be had by repeating its plan.
            let new =
                Submission { markdown, note: "", history, sent_before, base: None, joins_answered: false };
            let saved = self.save(tx, new)?;
            if saved.added || before.is_none() {
                tx.execute(
                    "INSERT INTO agent_sessions (session, plan, version) VALUES (?1, ?2, ?3)
                     ON CONFLICT DO UPDATE SET plan = ?2, version = ?3",
                    params![self.key(session), saved.plan, saved.version],
                )?;
            }
            Ok(saved)
        })
    }

    /// Notes that the conversation is about to submit this text by another way, which then makes it its plan.
    pub fn expect_from(&self, session: &str, markdown: &str) -> Result<()> {
        let expect = "INSERT INTO agent_sessions (session, expected) VALUES (?1, ?2)
                      ON CONFLICT DO UPDATE SET expected = ?2";
        let values = [self.key(session), sha256(&[markdown.as_bytes()])];
        self.home.store.write(|tx| Ok(tx.execute(expect, values).map(drop)?))
    }

    /// Where the conversation's plan stands, if it has one.
    pub fn verdict_in(&self, session: &str) -> Result<Option<Verdict>> {
        let verdict = self.home.store.read(|conn| {
            self.conversation(conn, session)?.map(|it| decide(conn, &it.history, Some(it.sent))).transpose()
        })?;
        verdict.map(|verdict| self.with_comments(verdict)).transpose()
    }

    /// Only a signature clears a conversation: a plan that needs none to run frees nothing.
    pub fn clearance(&self, session: &str) -> Result<Clearance> {
        let live = self.home.store.read(|conn| {
            let Some(Conversation { history, sent, briefed }) = self.conversation(conn, session)? else {
                return Ok(None);
            };
            let Some(held) = live_approval(conn, &history)? else { return Ok(None) };
            let news = format!("{} {}", held.approval.id, history.latest().number);
            let is_news = briefed.as_ref() != Some(&news);
            Ok(Some(is_news.then(|| approved(conn, &history, Some(sent), held)).transpose()?.zip(Some(news))))
        })?;
        let (verdict, news) = match live {
            None => return Ok(Clearance::Held(self.verdict_in(session)?)),
            Some(None) => return Ok(Clearance::Cleared),
            Some(Some((verdict, news))) => (self.with_comments(verdict)?, news),
        };
        let brief = "UPDATE agent_sessions SET briefed = ?2 WHERE session = ?1";
        self.home.store.write(|tx| Ok(tx.execute(brief, [self.key(session), news])?))?;
        let is_plain =
            verdict.edited_plan.is_none() && verdict.approved_steps.is_none() && verdict.feedback.is_empty();
        Ok(if is_plain { Clearance::Cleared } else { Clearance::Briefing(verdict) })
    }

    /// Records that a conversation which is cleared uses one of its own tools.
    pub fn record_call(&self, session: &str, tool: &str, detail: &str) -> Result<()> {
        self.home.store.write(|tx| {
            let plan = self.conversation(tx, session)?.map(|it| it.history);
            let held = plan.map(|history| live_approval(tx, &history)).transpose()?.flatten();
            let Approval { plan, id, .. } = held.map(|held| held.approval).ok_or_else(|| {
                Error::refused(
                    Code::ApprovalMissing,
                    "The approval has just ended.",
                    "Hand in a plan to ask again.",
                )
            })?;
            // The connections' secrets become known, and so stay out of the record.
            self.home.toolbox(tx)?;
            agent_calls::record(tx, &plan, id, &self.name, tool, detail)?;
            changes::touch(tx, Topic::Runs)
        })
    }

    /// Records that one of the agent's own tools was denied.
    pub fn record_denial(&self, tool: &str) -> Result<()> {
        let event = json!({"event": "call_refused", "by": self.name, "tool": tool, "code": "planning_mode"});
        self.home.store.write(|tx| events::append(tx, "refusal:", &event).map(drop))
    }

    fn key(&self, session: &str) -> String {
        format!("{}: {session}", self.name)
    }

    fn conversation(&self, conn: &Db, session: &str) -> Result<Option<Conversation>> {
        let query = "SELECT plan, version, briefed FROM agent_sessions WHERE session = ?1 AND plan NOT NULL";
        let row: Option<(PlanId, u32, Option<String>)> =
            conn.query_row(query, [self.key(session)], |row| row.try_into()).optional()?;
        row.map(|(plan, sent, briefed)| {
            Ok(Conversation { history: PlanHistory::load(conn, &plan)?, sent, briefed })
        })
        .transpose()
    }
}

/// Makes a version the plan of the conversations that announced its text.
pub(super) fn hand_to_expecting(tx: &Tx, hash: &str, saved: &Saved) -> Result<()> {
    let hand = "UPDATE agent_sessions SET plan = ?2, version = ?3, expected = NULL WHERE expected = ?1";
    Ok(tx.execute(hand, params![hash, saved.plan, saved.version]).map(drop)?)
}
