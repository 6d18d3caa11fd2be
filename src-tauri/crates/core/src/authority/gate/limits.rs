//! Whether values that were filled in at run time fit the limits that the approver signed.

use crate::tools;
use countersign_model::plan::Money;
use countersign_model::run::LimitUse;
use countersign_model::signed::Limits;
use countersign_model::tool::{Action, Decides, Decisive};
use countersign_model::value::{money, number};
use std::path::Path;

/// What the call would take of the limits, if every one of its unseen values fits one.
pub(super) fn fit(
    limits: &Limits,
    used: &LimitUse,
    action: &Action,
    unseen: &[&Decisive],
    folder: &Path,
) -> Option<LimitUse> {
    let mut share = LimitUse::default();
    for field @ Decisive { decides, values, .. } in unseen {
        for value in values {
            let fits = match decides {
                Decides::Command => false,
                Decides::Other => limits.fields.iter().any(|allowed| field.is_in(allowed.trim())),
                Decides::File => {
                    limits.folder.as_ref().is_some_and(|limit| tools::is_inside(folder, limit, value))
                }
                Decides::Recipient => limits.recipients.iter().any(|limit| is_recipient(limit, value)),
                Decides::Amount => {
                    share.amount =
                        share.amount + Money(number::plain(value).filter(|it| !it.is_sign_negative())?);
                    limits.max_amount.is_some()
                }
            };
            fits.then_some(())?;
            share.count += u32::from(matches!(decides, Decides::File | Decides::Recipient));
        }
        // A value that the tool could not make out fits nothing.
        values.first()?;
    }
    if let Some(most) = limits.max_amount {
        // A quantity that is filled in decides the amount, though the price was there to see.
        let has_price = action.decisive.iter().any(|it| it.decides == Decides::Amount && it.values.len() > 1);
        let is_multiplied = has_price && unseen.iter().any(|it| tools::is_quantity(it));
        let whole = money::total(money::amounts(action).map(|amount| amount.map(|amount| amount.abs())));
        if is_multiplied {
            share.amount = whole?;
        } else if let Some(whole) = whole {
            // A total and its lines count once.
            share.amount = share.amount.min(whole);
        }
        action.uncounted.is_empty().then_some(())?;
        if is_multiplied || unseen.iter().any(|it| it.decides == Decides::Amount) {
            let is_comparable = (limits.in_whole_units || !action.in_minor_units)
                && is_one_currency(&used.currency, &action.currency);
            (is_comparable && used.amount + share.amount <= most).then_some(())?;
            share.currency.clone_from(&action.currency);
        }
    }
    share.count = share.count.max(1);
    limits.max_count.is_none_or(|most| used.count.saturating_add(share.count) <= most).then_some(share)
}

/// A limit names no currency, so it is in that of the first amount which it covers.
fn is_one_currency(so_far: &str, now: &str) -> bool {
    now != money::MIXED && (so_far.is_empty() || now.is_empty() || so_far == now)
}

fn is_recipient(limit: &str, value: &str) -> bool {
    let (limit, value) = (limit.trim().to_lowercase(), value.trim().to_lowercase());
    let is_one_address = value.matches('@').count() == 1 && !value.contains([',', ';', ' ', '<', '\n']);
    limit == value || (limit.starts_with('@') && is_one_address && value.ends_with(&limit))
}

#[cfg(test)]
mod tests {
    use super::is_recipient;

    #[test]
    fn a_domain_covers_its_own_addresses_only() {
        assert!(is_recipient("@example.com", "Ana@Example.com"));
        for other in ["ana@example.com.example.net", "ana@notexample.com", "a@example.net, b@example.com"] {
            assert!(!is_recipient("@example.com", other), "{other}");
        }
    }
}
