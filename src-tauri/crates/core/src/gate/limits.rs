//! Whether values that were filled in at run time fit the limits that the approver signed.

use crate::tools;
use countersign_model::plan::Money;
use countersign_model::run::LimitUse;
use countersign_model::signed::Limits;
use countersign_model::tool::{Action, Decides, Decisive};
use countersign_model::value::number;
use std::path::Path;

/// What the call would take of the limits, if every one of its unseen values fits one.
pub(super) fn fit(
    limits: &Limits,
    used: LimitUse,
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
                    (limits.in_whole_units || !action.in_minor_units)
                        && limits.max_amount.is_some_and(|most| used.amount + share.amount <= most)
                }
            };
            fits.then_some(())?;
            share.count += u32::from(matches!(decides, Decides::File | Decides::Recipient));
        }
        // A value that the tool could not make out fits nothing.
        values.first()?;
    }
    share.count = share.count.max(1);
    limits.max_count.is_none_or(|most| used.count.saturating_add(share.count) <= most).then_some(share)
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
