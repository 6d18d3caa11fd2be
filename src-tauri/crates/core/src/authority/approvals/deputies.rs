//! A deputy's signature counts as the absent person's, and then not as their own. Once that person has signed
//! too, it is the deputy's own again.

use super::Signature;
use crate::authority::people::Roster;
use crate::authority::team::Member;
use crate::{Code, Error};
use countersign_model::policy::{Deputy, Policy, PolicyVerdict, Stakes, Threshold};
use countersign_model::signed::Approval;
use jiff::Timestamp;
use std::collections::BTreeMap;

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

/// The id of the member whom each signature counts as.
pub(crate) fn counted<'a>(signatures: impl Iterator<Item = &'a Signature> + Clone) -> Vec<&'a str> {
    let mut all = Vec::new();
    for it in signatures.clone() {
        let is_taken = all.contains(&it.counts_as.as_str())
            || signatures.clone().any(|other| other.member == it.counts_as);
        all.push(if is_taken { it.member.as_str() } else { it.counts_as.as_str() });
    }
    all
}

/// Says who really signed. Where a deputy is wanted as themselves, it is the absent person who can still sign.
pub(crate) fn name_stand_ins(
    roster: &Roster,
    stand_ins: &BTreeMap<String, String>,
    verdict: &mut PolicyVerdict,
) {
    let member = |id: &str| roster.key(id).map(|(member, _)| member);
    for (absent, deputy) in stand_ins.iter().filter_map(|(absent, deputy)| member(absent).zip(member(deputy)))
    {
        let signed = verdict.signed.iter_mut().filter(|it| **it == absent.name);
        signed.for_each(|it| *it = name(deputy, absent));
        let wanted = verdict.yet_to_sign.iter_mut().filter(|it| **it == deputy.name);
        wanted.for_each(|it| it.clone_from(&absent.name));
    }
}

/// Why the person at this computer is a deputy and does not sign as one, though that would help.
pub(crate) fn beyond_limit(
    roster: &Roster,
    approval: &Approval,
    wanted: &[String],
    now: Timestamp,
) -> Option<String> {
    let me = roster.me()?;
    roster.team.present().filter(|absent| wanted.contains(&absent.name)).find_map(|absent| {
        let terms = absent.deputy().filter(|it| it.person == me.id && (it.from..it.until).contains(&now))?;
        (!covers(&terms.up_to, approval, &approval.stakes)).then(|| {
            format!("You are {}'s deputy for runs that pay up to {}. This one may pay more, so you sign only as yourself.", absent.name, terms.up_to)
        })
    })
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
