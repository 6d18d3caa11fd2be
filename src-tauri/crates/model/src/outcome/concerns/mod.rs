//! What a careful colleague would point at. Each rule is one small function over the outcome and its [`Past`].
//!
//! One cause gives one concern. Its key names the cause, such as a formula or a fixed address, so that a person
//! accepts it once for the plan. Where the cause lies in the data, the key names the very effects.

mod amounts;
mod carried;
pub(super) mod case;
mod columns;
mod destruction;
#[cfg(test)]
pub(super) mod examples;
mod invoices;
mod links;
mod lists;
pub(super) mod mentions;
mod outside;
mod past;
mod payees;
mod phrases;
mod rates;
mod recipients;
mod repeats;
mod ruled_out;
mod unticked;
mod unusual;

pub use mentions::squashed;
pub use past::{Made, Paid, Past, places};
pub use payees::is_of_payee;
pub use repeats::{PaidAlready, paid_already, repeated_since};

use super::{Concern, ConcernKind, Outcome};
use case::Case;

/// The weightiest first.
const RULES: [fn(&Case) -> Vec<Concern>; 29] = [
    repeats::made_before,
    repeats::twice,
    amounts::not_the_items_amount,
    amounts::not_the_items_currency_or_key,
    amounts::currency_of_a_query,
    amounts::credit_paid_out,
    recipients::strangers,
    recipients::side_door,
    unusual::changed_account,
    unusual::known_name_new_account,
    unusual::unpayable,
    carried::others_data,
    carried::confidential_column,
    links::new_host,
    links::unknown_mentions,
    amounts::misstated,
    ruled_out::marked,
    ruled_out::listed_elsewhere,
    destruction::sweeping,
    destruction::replaces_source,
    destruction::same_file,
    unusual::far_from_the_others,
    unusual::far_from_earlier_runs,
    lists::holds_nothing_back,
    lists::only_counted,
    lists::marks_failures,
    lists::never_checked,
    outside::chosen_outside,
    repeats::may_repeat,
];

/// The weightiest first. Those that a person has accepted for the plan are left out.
pub fn concerns(outcome: &Outcome, past: &Past) -> Vec<Concern> {
    let case = Case::new(outcome, past);
    let mut all: Vec<Concern> = RULES.iter().flat_map(|rule| rule(&case)).collect();
    carried::absorb_destinations(&case, &mut all);
    all.retain(|it| !(it.kind.can_be_accepted() && past.accepted.contains(&it.key)));
    all
}

impl ConcernKind {
    /// Whether an acknowledgement holds for the plan's later outcomes too.
    pub fn can_be_accepted(self) -> bool {
        !matches!(self, Self::Duplicate | Self::MadeBefore | Self::StillIncluded | Self::Unusual)
    }
}
