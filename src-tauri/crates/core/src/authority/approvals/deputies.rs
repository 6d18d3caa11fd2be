//! A deputy's signature counts as the absent person's, and then not as their own.

use super::Signature;
use crate::authority::people::Roster;
use crate::authority::team::Member;
use crate::{Code, Error};
use countersign_model::policy::{Deputy, Policy, Stakes, Threshold};
use countersign_model::signed::Approval;
use jiff::Timestamp;

pub(crate) fn name(deputy: &Member, absent: &Member) -> String {
    format!("{} (deputy for {})", deputy.name, absent.name)
}

pub(super) fn ended() -> Error {
    let message = "It was signed as a deputy, beyond the time or the amount that they were given.";
    Error::refused(Code::NotApprover, message, "Send the request to someone who may approve it.")
}

pub(crate) fn covers(limit: &Threshold, approval: &Approval, stakes: &Stakes) -> bool {
    limit.holds(stakes, approval.terms.as_ref().map_or(1, |terms| terms.runs))
}

/// Who is absent, and on what terms the signer stood in for them when the record got the signature.
pub(super) fn at<'a>(
    roster: &'a Roster,
    absent: &str,
    signature: &Signature,
) -> Option<(&'a Member, &'a Deputy)> {
    let ((absent, _), seq) = (roster.key(absent)?, signature.seq);
    let then =
        absent.deputies.iter().find(|it| it.named < seq && it.ended.is_none_or(|ended| seq < ended))?;
    let Deputy { person, from, until, .. } = &then.terms;
    (*person == signature.member && (*from..*until).contains(&signature.signed_at))
        .then_some((absent, &then.terms))
}

/// Whom the person at this computer signs for, where that does more than their own signature.
pub(crate) fn capacity<'a>(
    roster: &'a Roster,
    policy: &Policy,
    approval: &Approval,
    signed: &[&str],
    now: Timestamp,
) -> Option<&'a Member> {
    let me = roster.me()?;
    let lacking = |id: &str| policy.judge(&approval.stakes, &[signed, &[id]].concat()).lacking;
    let is_mine = |terms: &Deputy| {
        terms.person == me.id
            && (terms.from..terms.until).contains(&now)
            && covers(&terms.up_to, approval, &approval.stakes)
    };
    let absent = roster.team.present().filter(|it| it.deputy().is_some_and(is_mine));
    absent.min_by_key(|it| lacking(&it.id)).filter(|it| lacking(&it.id) < lacking(&me.id))
}
