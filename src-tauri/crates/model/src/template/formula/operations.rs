//! What the window's menus can do with values, and how each is written.

use serde::{Deserialize, Serialize};
use specta::Type;

macro_rules! operations {
    ($($name:ident: $form:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, Type)]
        #[serde(rename_all = "snake_case")]
        pub enum Operation {
            $($name,)*
        }

        impl Operation {
            /// An expression is read as the first that fits, so a special case stands before its rule.
            pub(super) const ALL: &[Self] = &[$(Self::$name,)*];

            /// `$0`, `$1` and `$2` stand for its parts.
            pub(super) fn form(self) -> &'static str {
                match self {
                    $(Self::$name => $form,)*
                }
            }
        }
    };
}

operations! {
    Today: "today",
    Now: "now",

    Both: "$0 and $1",
    Either: "$0 or $1",
    Choice: "$1 if $0 else $2",

    Filled: "$0 | length > 0",
    Empty: "$0 | length == 0",
    Counts: "$0 | length == $1",
    Longer: "$0 | length > $1",
    NoLonger: "$0 | length <= $1",
    Yes: "$0 == true",
    No: "$0 == false",
    Equal: "$0 == $1",
    Unequal: "$0 != $1",
    Like: "$0 is like $1",
    Same: "$0 is sameas $1",
    Contains: "$1 in $0",
    Lacks: "$1 not in $0",
    Mentions: "$0 is containing $1",
    IsNumber: "$0 is number",
    IsDate: "$0 is date",
    DaysAgo: "$0 < today | add_days(-$1)",
    DaysAhead: "$0 > today | add_days($1)",
    InLastDays: "$0 is in_last_days($1)",
    NotInLastDays: "$0 is not in_last_days($1)",
    InNextDays: "$0 is in_next_days($1)",
    Above: "$0 > $1",
    AtLeast: "$0 >= $1",
    Below: "$0 < $1",
    AtMost: "$0 <= $1",

    Cents: "($0 * 100) | round",
    Plus: "$0 + $1",
    Minus: "$0 - $1",
    Times: "$0 * $1",
    Over: "$0 / $1",
    Whole: "$0 | round",
    Rounded: "$0 | round($1)",
    Unsigned: "$0 | abs",
    Negated: "-$0",
    Capped: "[$0, $1] | min",
    Floored: "[$0, $1] | max",

    DaysUntil: "days_between($0, $1)",
    DaysEarlier: "$0 | add_days(-$1)",
    DaysLater: "$0 | add_days($1)",
    WorkingDaysEarlier: "$0 | add_working_days(-$1)",
    WorkingDaysLater: "$0 | add_working_days($1)",
    MonthsEarlier: "$0 | add_months(-$1)",
    MonthsLater: "$0 | add_months($1)",
    StartOfMonth: "$0 | start_of_month",
    EndOfMonth: "$0 | end_of_month",

    Money: "$0 | as_money($1)",
    StyledMoney: "$0 | as_money($1, $2)",
    Date: "$0 | as_date",
    StyledDate: "$0 | as_date($1)",

    Joined: "$0 ~ $1",
    Upper: "$0 | upper",
    Lower: "$0 | lower",
    Trimmed: "$0 | trim",
    Replaced: "$0 | replace($1, $2)",

    Length: "$0 | length",
    Total: "$0 | sum(attribute=$1)",
    Column: "$0 | map(attribute=$1)",
    Listed: "$0 | join($1)",
}
