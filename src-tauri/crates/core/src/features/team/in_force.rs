//! What is signed, what still needs signing, and what is about to lapse.

use super::People;
use crate::authority::approvals::{self, signatures};
use crate::authority::people::Roster;
use crate::plans::PlanHistory;
use crate::record::Db;
use crate::runs::{ApprovalView, Approvals, Choices, Ticks};
use crate::{Code, Error, Result};
use countersign_model::id::{PlanId, RunId};
use countersign_model::policy::PolicyVerdict;
use countersign_model::signed::Approval;
use serde::Serialize;
use specta::Type;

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

impl Signing {
    /// For an approval that `installation` is to hold, which the people in `signed` have signed.
    pub(crate) fn new(roster: &Roster, installation: &str, approval: &Approval, signed: &[&str]) -> Self {
        let (policy, key) = (roster.team.policy(installation), &roster.person.fingerprint);
        let me = roster.team.holder(key).map_or("", |member| member.id.as_str());
        let again =
            || Error::refused(Code::AlreadySigned, "You have signed this already.", "It waits for others.");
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

    fn here(conn: &Db, approval: &Approval) -> Result<Self> {
        let (roster, pending) = (Roster::load(conn)?, signatures::pending(conn, approval)?);
        let signed = pending.as_ref().map(|held| held.signers()).unwrap_or_default();
        Ok(Self::new(&roster, &roster.installation, approval, &signed))
    }
}

impl People {
    /// Which rules apply to approving with these choices, and who has yet to sign.
    pub fn signing(&self, plan: &PlanId, version: u32, choices: &Choices) -> Result<Signing> {
        self.store.read(|conn| {
            Signing::here(conn, &Approvals::of(self).draft_approval(conn, plan, version, choices, None)?.1)
        })
    }

    /// The same for what a run waits for.
    pub fn run_signing(&self, run: &RunId, ticks: Ticks) -> Result<Signing> {
        let (_, approval) =
            Approvals::of(self).draft_run_approval(run, ticks, Choices::default().expires_in)?;
        self.store.read(|conn| Signing::here(conn, &approval))
    }

    /// Every approval that could still allow something, soonest to expire first.
    pub fn in_force(&self) -> Result<Vec<InForce>> {
        self.store.read(|conn| {
            let (mut all, now) = (Vec::new(), conn.now());
            for plan in approvals::rows::plans_with_unended(conn)? {
                let history = PlanHistory::load(conn, &plan)?;
                for held in approvals::live(conn, &history)?.iter().filter(|held| now < held.approval.expires)
                {
                    all.push(InForce {
                        title: history.latest().title.clone(),
                        approval: ApprovalView::new(held, &history, conn.now()),
                    });
                }
            }
            all.sort_by_key(|it| it.approval.expires_at);
            Ok(all)
        })
    }
}
