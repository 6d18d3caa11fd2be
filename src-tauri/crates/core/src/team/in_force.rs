//! What is signed, what still needs signing, and what is about to lapse.

use crate::api::{ApprovalView, Choices, Desk};
use crate::approvals::{self, signatures};
use crate::distance::SentState;
use crate::people::Roster;
use crate::plans::{History, requests};
use crate::{Error, Result, store};
use countersign_model::policy::PolicyVerdict;
use countersign_model::signed::Approval;
use jiff::Timestamp;
use rusqlite::Connection;
use serde::Serialize;
use specta::Type;

const DAY_MS: i64 = 86_400_000;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct InForce {
    pub title: String,
    pub approval: ApprovalView,
}

/// What the policy makes of something that is about to be signed.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Signing {
    /// With the signatures that the same terms have already.
    pub policy: PolicyVerdict,
    /// Why the person at this computer cannot sign.
    pub obstacle: Option<Error>,
    /// Their signature is the last that is needed.
    pub completes: bool,
    /// There is someone to send it to.
    pub has_others: bool,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Reminder {
    pub request: String,
    pub title: String,
    #[specta(type = String)]
    pub lapses_at: Timestamp,
}

impl Signing {
    /// For an approval that `installation` is to hold, which the people in `signed` have signed.
    pub(crate) fn new(roster: &Roster, installation: &str, approval: &Approval, signed: &[&str]) -> Self {
        let (policy, key) = (roster.team.policy(installation), &roster.person.fingerprint);
        let me = roster.team.holder(key).map_or("", |member| member.id.as_str());
        let again =
            || Error::refused("already_signed", "You have signed this already.", "It waits for others.");
        let obstacle = signatures::require_voice(roster, &policy, key, approval).err();
        let obstacle = obstacle.or_else(|| signed.contains(&me).then(again));
        Self {
            completes: obstacle.is_none()
                && policy.judge(&approval.stakes, &[signed, &[me]].concat()).is_met(),
            policy: policy.judge(&approval.stakes, signed),
            obstacle,
            has_others: roster.team.present().count() > 1,
        }
    }

    fn here(conn: &Connection, approval: &Approval) -> Result<Self> {
        let (roster, pending) = (Roster::load(conn)?, signatures::pending(conn, approval)?);
        let signed = pending.as_ref().map(|held| held.signers()).unwrap_or_default();
        Ok(Self::new(&roster, &roster.installation, approval, &signed))
    }
}

impl Desk {
    /// Which rules apply to approving with these choices, and who has yet to sign.
    pub fn signing(&self, plan: &str, version: u32, choices: &Choices) -> Result<Signing> {
        self.store
            .read(|conn| Signing::here(conn, &self.draft_approval(conn, plan, version, choices, None)?.1))
    }

    /// The same for what a run waits for.
    pub fn run_signing(&self, run: &str, left_out: Option<&[u32]>) -> Result<Signing> {
        let (_, approval) = self.draft_run_approval(run, left_out, Choices::default().expires_in)?;
        self.store.read(|conn| Signing::here(conn, &approval))
    }

    /// Every approval that could still allow something, soonest to expire first.
    pub fn in_force(&self) -> Result<Vec<InForce>> {
        self.store.read(|conn| {
            let (mut all, now) = (Vec::new(), store::now());
            let mut query = conn.prepare_cached(
                "SELECT DISTINCT plan FROM approvals WHERE NOT withdrawn AND expires_at > ?1",
            )?;
            for plan in query.query_map([now.as_millisecond()], |row| row.get::<_, String>(0))? {
                let history = History::load(conn, &plan?)?;
                for held in approvals::live(conn, &history)?.iter().filter(|held| now < held.approval.expires)
                {
                    all.push(InForce {
                        title: history.latest().title.clone(),
                        approval: ApprovalView::new(held, &history),
                    });
                }
            }
            all.sort_by_key(|it| it.approval.expires_at);
            Ok(all)
        })
    }

    /// The unanswered requests in their last day, or in the last half of their time if that is shorter.
    pub fn reminders(&self) -> Result<Vec<Reminder>> {
        let mut open = self.store.read(|conn| {
            let own = requests::all_open(conn)?.into_iter().map(|it| {
                let title = History::load(conn, &it.plan)?.latest().title.clone();
                Ok((it.id, title, it.asked_at, it.expires_at))
            });
            own.collect::<Result<Vec<_>>>()
        })?;
        let sent = self.sent_requests()?.into_iter().filter(|it| it.state == SentState::Open);
        open.extend(sent.map(|it| (it.request, it.title, it.sent_at, it.lapses_at)));
        let received = self.received_requests()?.into_iter().filter(|it| it.waits);
        open.extend(received.map(|it| (it.request, it.title, it.sent_at, it.lapses_at)));
        let now = store::now().as_millisecond();
        let due = open.into_iter().filter(|(_, _, asked, lapses)| {
            let (life, left) =
                (lapses.as_millisecond() - asked.as_millisecond(), lapses.as_millisecond() - now);
            (1..=DAY_MS.min(life / 2)).contains(&left)
        });
        Ok(due.map(|(request, title, _, lapses_at)| Reminder { request, title, lapses_at }).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reminder_comes_in_the_last_day_of_an_unanswered_request() {
        let root = tempfile::tempdir().unwrap();
        let desk = Desk::open(&root.path().join("home")).unwrap();
        let signer = desk.init("Test Approver", "correct horse battery", &root.path().join("work")).unwrap();
        let ask = |title: &str| {
            let step =
                "1. Write\n   ```yaml step\n   tool: file.write\n   with: { path: a, content: a }\n   ```\n";
            desk.import_plan(None, "plan.md", format!("# {title}\n\n## Steps\n{step}").as_bytes())
                .unwrap()
                .plan
        };
        ask("Unanswered");
        desk.approve(&signer, &ask("Answered"), 1, &Choices::default(), None).unwrap();
        for (hours, expected) in [(0, 0), (6 * 24 - 1, 0), (6 * 24 + 1, 1), (7 * 24 + 1, 0)] {
            store::CLOCK_SHIFT_MS.set(hours * 3_600_000);
            let titles: Vec<_> = desk.reminders().unwrap().into_iter().map(|it| it.title).collect();
            assert_eq!(titles, vec!["Unanswered"; expected], "after {hours} hours");
        }
    }
}
