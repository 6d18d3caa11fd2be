//! The team's policy, applied to what is really about to happen.

use super::{Authority, Need, Place, Proposal, Remedy};
use crate::authority::approvals::Held;
use countersign_model::plan::Money;
use countersign_model::policy::{Policy, Stakes, amount_of};
use countersign_model::run::WaitReason;

/// Why the approval's signatures do not satisfy the policy for these stakes now, if they do not.
pub(super) fn shortfall(
    policy: &Policy,
    held: &Held,
    stakes: &Stakes,
    now: jiff::Timestamp,
) -> Option<String> {
    let verdict = policy.judge(stakes, &held.signers());
    let is_too_old = held.signatures.iter().any(|it| now >= it.ends(verdict.longest));
    verdict.shortfall().or_else(|| is_too_old.then(|| "The approval is older than the policy allows.".into()))
}

impl Authority {
    /// Each approval was judged for what was known when it was signed. This call may show that more is at
    /// stake, as when payments add up, and then some approval of the run must satisfy the rules for that.
    pub(super) fn against_policy(&self, place: &Place, proposal: &Proposal) -> Option<Need> {
        if self.policy.rules.is_empty() {
            return None;
        }
        let mut stakes = self.held[self.current?].approval.stakes.clone();
        // A tool's own undo only puts back what was there.
        if proposal.reversing.is_none() {
            stakes.include(&proposal.action);
            let before = place.state.limits_used.paid.0 - place.state.limits_share(&place.target()).paid.0;
            stakes = stakes.paying(amount_of(&proposal.action).map(|amount| Money(before) + amount));
        }
        let mut first = None;
        for held in self.held.iter().rev().filter(|held| held.is_in_force(self.clock.now())) {
            first.get_or_insert(shortfall(&self.policy, held, &stakes, self.clock.now())?);
        }
        Some(place.need(WaitReason::ApprovalMissing, Remedy::Renewal, first?))
    }
}
