//! What other runs have paid since this one began. No outcome could show that to whoever signed.

use super::Proposal;
use countersign_model::outcome::concerns::squashed;
use countersign_model::outcome::{Amount, decided, identity, is_of_payee};
use countersign_model::risk::Effect;
use countersign_model::tool::Decides;
use std::collections::HashSet;

#[derive(Default)]
pub(crate) struct PaidMeanwhile {
    /// The register's key up to which it was read.
    pub read_to: i64,
    calls: HashSet<String>,
    /// An item's key or an account, and what was paid for it or to it.
    amounts: HashSet<(String, Amount)>,
}

impl PaidMeanwhile {
    pub(crate) fn note<'a>(
        &mut self,
        call: Option<String>,
        amount: &Amount,
        names: impl Iterator<Item = &'a String>,
    ) {
        self.calls.extend(call);
        self.amounts.extend(names.map(|name| (squashed(name), amount.clone())));
    }

    /// The same call, or the same amount for the same item or to the same account.
    pub(super) fn has(&self, call: &Proposal) -> bool {
        if call.action.effect != Effect::Payment || self.calls.is_empty() {
            return false;
        }
        let accounts =
            decided(&call.action).filter(|(at, what, _)| *what == Decides::Recipient && is_of_payee(at));
        let mut names = accounts.map(|(.., account)| account).chain(call.item.as_deref());
        self.calls.contains(&identity(&call.tool, &call.with))
            || Amount::of(&call.action)
                .is_some_and(|amount| names.any(|it| self.amounts.contains(&(squashed(it), amount.clone()))))
    }
}
