//! The team's policy, applied to what is really about to happen.

use super::{Authority, Need, Place, Proposal, Remedy};
use crate::authority::approvals::Held;
use countersign_model::plan::Money;
use countersign_model::policy::{Policy, RuleState, Stakes, amount_of};
use countersign_model::risk::Effect;
use countersign_model::run::WaitReason;
use countersign_model::signed::Grant;

/// Why the approval's signatures do not satisfy the policy for these stakes now, if they do not.
pub(super) fn shortfall(
    policy: &Policy,
    held: &Held,
    stakes: &Stakes,
    now: jiff::Timestamp,
) -> Option<String> {
    let verdict = policy.judge(stakes, &held.signers_for(stakes));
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
        let [for_the_run, for_single_payments] = self.policy.by_reach();
        let mut stakes = self.held[self.current?].approval.stakes.clone();
        // A tool's own undo only puts back what was there.
        if proposal.reversing.is_none() {
            stakes.include(&proposal.action);
            let before = place.state.limits_used.paid.0 - place.state.limits_share(&place.target()).paid.0;
            stakes = stakes.paying(amount_of(&proposal.action).map(|amount| Money(before) + amount));
        }
        let of_the_run = |held: &Held| shortfall(&for_the_run, held, &stakes, self.clock.now());
        if let Some(why) = self.unless_any_approval(of_the_run) {
            return Some(place.need(WaitReason::ApprovalMissing, Remedy::Renewal, why));
        }
        let why = self.against_single_payment(&for_single_payments, proposal, &stakes)?;
        let grant = Grant::Values { target: place.target(), call: proposal.digest.clone() };
        Some(place.need(WaitReason::LargePayment, Remedy::Grant(grant), why))
    }

    fn against_single_payment(
        &self,
        policy: &Policy,
        proposal: &Proposal,
        of_the_run: &Stakes,
    ) -> Option<String> {
        let (mut own, action) =
            (Stakes { paid: amount_of(&proposal.action), ..Stakes::default() }, &proposal.action);
        own.include(action);
        let may_pay = action.effect == Effect::Payment || !own.doubts.is_empty();
        if policy.rules.is_empty() || proposal.reversing.is_some() || !may_pay {
            return None;
        }
        self.unless_any_approval(|held| {
            // A signature for something smaller, such as an approval point, says nothing about this payment.
            let is_for_it = held.approval.stakes.paid >= own.paid;
            let verdict =
                policy.judge(&own, &if is_for_it { held.signers_for(of_the_run) } else { Vec::new() });
            verdict.lack().filter(|_| verdict.rules.iter().any(|rule| rule.state != RuleState::Met))
        })
    }

    /// What the newest approval in force lacks, if they all lack something.
    fn unless_any_approval(&self, lack: impl Fn(&Held) -> Option<String>) -> Option<String> {
        let mut first = None;
        for held in self.held.iter().rev().filter(|held| held.is_in_force(self.clock.now())) {
            first.get_or_insert(lack(held)?);
        }
        first
    }
}
