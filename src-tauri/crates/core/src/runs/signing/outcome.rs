//! What a signature on an outcome holds.

use crate::Result;
use crate::authority::approvals::terms;
use crate::authority::outcomes;
use crate::record::Db;
use countersign_model::id::{PlanId, RunId};
use countersign_model::outcome::SignedOutcome;
use countersign_model::plan::{Args, Money};
use countersign_model::policy::Stakes;
use countersign_model::signed::Grant;

/// What is being signed for.
pub(super) struct Job<'a> {
    pub plan: &'a PlanId,
    pub version: u32,
    pub inputs: &'a Args,
    pub run: Option<&'a RunId>,
}

impl Job<'_> {
    /// Adds the outcome and the approval points that it answers, and puts what it pays at stake.
    pub(super) fn add_outcome(
        &self,
        conn: &Db,
        chosen: &SignedOutcome,
        paid_before: Money,
        grants: &mut Vec<Grant>,
        stakes: &mut Stakes,
    ) -> Result<()> {
        let outcome = outcomes::find(conn, &chosen.outcome)?.filter(|it| {
            (&it.plan, it.version, &it.inputs, it.run.as_ref())
                == (self.plan, self.version, self.inputs, self.run)
        });
        let outcome = outcome.ok_or_else(terms::stale)?;
        let signed = outcomes::to_sign(&outcome, chosen)?;
        *stakes = outcome.raise(stakes.clone(), &signed.left_out.iter().copied().collect(), paid_before);
        for point in outcome.points.iter().map(|step| Grant::ApprovalPoint { step: step.clone() }) {
            if !grants.contains(&point) {
                grants.push(point);
            }
        }
        grants.push(Grant::Outcome(signed));
        Ok(())
    }
}
