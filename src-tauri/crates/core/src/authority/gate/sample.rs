//! The one effect that needs no plan's approval: a sample email that a person sends to one address.

use super::Proposal;
use crate::authority::people::{Roster, Signer};
use countersign_model::email::SEND_EMAIL;
use countersign_model::policy::Stakes;
use countersign_model::tool::Decides;

/// Why this person may not send it. The policy counts their act as their signature, and nobody else's.
pub(super) fn refusal(roster: &Roster, signer: &Signer, proposal: &Proposal) -> Option<String> {
    let recipients = proposal.action.decisive.iter().filter(|it| it.decides == Decides::Recipient);
    if proposal.tool != SEND_EMAIL
        || proposal.reversing.is_some()
        || recipients.flat_map(|it| &it.values).count() != 1
    {
        return Some("A sample is one email to one address.".into());
    }
    let member = roster.team.key(&signer.person().fingerprint).filter(|(_, key)| key.ended.is_none());
    let mut stakes = Stakes::default();
    stakes.include(&proposal.action);
    roster
        .policy()
        .judge(&stakes, &Vec::from_iter(member.map(|(member, _)| member.id.as_str())))
        .shortfall()
        .map(|why| format!("{why} A sample has only your own signature."))
}
