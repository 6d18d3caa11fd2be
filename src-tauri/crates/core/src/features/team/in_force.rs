//! What is signed, what still needs signing, and what is about to lapse.

use super::People;
use crate::authority::approvals::{self, Held, deputies, signatures};
use crate::authority::people::Roster;
use crate::plans::PlanHistory;
use crate::record::Db;
use crate::runs::owners;
use crate::runs::{ApprovalView, Approvals, Choices, Ticks};
use crate::{Code, Error, Result};
use countersign_model::id::{PlanId, RunId};
use countersign_model::policy::PolicyVerdict;
use countersign_model::signed::Approval;
use jiff::Timestamp;
use serde::Serialize;
use specta::Type;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct InForce {
    pub title: String,
    pub approval: ApprovalView,
    /// The person at this computer has signed it.
    pub is_mine: bool,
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
    /// With their signature a run can go ahead, if perhaps without its large payments.
    pub lets_run: bool,
    /// Whose deputy they sign as.
    pub deputy_for: Option<String>,
    /// What else to know before signing.
    pub notes: Vec<String>,
    /// Who has signed other terms than these, which the signature would not add to.
    pub signed_otherwise: Option<String>,
    /// There is someone to send it to.
    pub has_others: bool,
}

impl Signing {
    /// For an approval that `installation` is to hold, which the people in `signed` have signed.
    pub(crate) fn new(
        roster: &Roster,
        installation: &str,
        approval: &Approval,
        signed: &[&str],
        stand_ins: &BTreeMap<String, String>,
        now: Timestamp,
    ) -> Self {
        let (policy, key) = (roster.team.policy(installation), &roster.person.fingerprint);
        let absent = deputies::capacity(roster, &policy, approval, signed, now);
        let me = absent.or(roster.me()).map_or("", |member| member.id.as_str());
        let obstacle = signatures::require_voice(roster, &policy, key, approval).err();
        let own = roster.me().map_or("", |member| member.id.as_str());
        // Where a deputy has signed for this person, it is the deputy who is gained.
        let gained = stand_ins.get(me).map_or(me, String::as_str);
        let has_signed =
            stand_ins.values().any(|it| it == own) || (signed.contains(&own) && !stand_ins.contains_key(own));
        let obstacle = obstacle.or_else(|| has_signed.then(signed_already));
        let after = policy.judge(&approval.stakes, &[signed, &[gained]].concat());
        let mut so_far = policy.judge(&approval.stakes, signed);
        deputies::name_stand_ins(roster, stand_ins, &mut so_far);
        Self {
            completes: obstacle.is_none() && after.is_whole(),
            lets_run: obstacle.is_none() && after.is_met(),
            notes: Vec::from_iter(deputies::beyond_limit(roster, approval, &after.yet_to_sign, now)),
            policy: so_far,
            obstacle,
            deputy_for: absent.map(|it| it.name.clone()),
            signed_otherwise: None,
            has_others: roster.team.present().count() > 1,
        }
    }

    fn here(conn: &Db, approval: &Approval) -> Result<Self> {
        let (roster, pending) = (Roster::load(conn)?, signatures::pending(conn, approval)?);
        let signed = pending.as_ref().map(Held::signers).unwrap_or_default();
        let stand_ins = pending.as_ref().map(Held::stand_ins).unwrap_or_default();
        let mut signing = Self::new(&roster, &roster.installation, approval, &signed, &stand_ins, conn.now());
        if signing.has_others && approval.run.is_none() {
            let plan = PlanHistory::load(conn, &approval.plan)?.content(conn, approval.version)?;
            signing.notes.extend(owners::unknown(&roster.team, &plan));
        }
        let Some(held) = pending else {
            let others = signatures::partly_signed(conn, &approval.plan, approval.run.as_ref())?;
            let other = others.into_iter().find(|it| !it.verdict.is_met());
            return Ok(Self { signed_otherwise: other.map(|it| it.by), ..signing });
        };
        Ok(match roster.me().is_some_and(|me| held.is_signed_by(&me.id)) {
            true => Self {
                obstacle: Some(signed_already()),
                completes: false,
                lets_run: false,
                deputy_for: None,
                policy: held.verdict,
                ..signing
            },
            false => Self { policy: held.verdict, ..signing },
        })
    }
}

fn signed_already() -> Error {
    Error::refused(Code::AlreadySigned, "You have signed this already.", "It waits for others.")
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

    /// The approvals that could still allow something, soonest to expire first. Each has its signatures checked,
    /// so a page asks only for as many as it shows.
    pub fn in_force(&self, most: usize) -> Result<Vec<InForce>> {
        self.store.read(|conn| {
            let (mut all, mut histories) = (Vec::new(), HashMap::new());
            let me = Roster::find(conn)?.and_then(|roster| roster.me().map(|me| me.id.clone()));
            for id in approvals::rows::unended(conn)? {
                if all.len() == most {
                    break;
                }
                let held = Held::load(conn, &id)?;
                let history = match histories.entry(held.approval.plan.clone()) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(PlanHistory::load(conn, &held.approval.plan)?),
                };
                if held.is_of_use(conn, history)? {
                    all.push(InForce {
                        title: history.latest().title.clone(),
                        approval: ApprovalView::new(&held, history, conn.now()),
                        is_mine: me.as_ref().is_some_and(|me| held.is_signed_by(me)),
                    });
                }
            }
            all.sort_by_key(|it| it.approval.expires_at);
            Ok(all)
        })
    }
}
