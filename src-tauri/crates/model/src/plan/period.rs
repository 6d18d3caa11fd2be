use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};
use specta::Type;

/// How often a plan is meant to do the same again. Periods are those of the calendar, and weeks start on Monday.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    Hourly,
    Daily,
    Weekly,
    Monthly,
    Quarterly,
    Yearly,
}

impl Period {
    pub const ALL: [Self; 6] =
        [Self::Hourly, Self::Daily, Self::Weekly, Self::Monthly, Self::Quarterly, Self::Yearly];

    /// As a plan writes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hourly => "hourly",
            Self::Daily => "daily",
            Self::Weekly => "weekly",
            Self::Monthly => "monthly",
            Self::Quarterly => "quarterly",
            Self::Yearly => "yearly",
        }
    }

    /// "hourly, daily, … or yearly"
    pub(crate) fn choices() -> String {
        let [first @ .., last] = Self::ALL.map(Self::name);
        format!("{} or {last}", first.join(", "))
    }

    /// The same for two times in one period, and greater for a later period.
    pub fn number(self, time: DateTime) -> (i16, i16) {
        let date = time.date();
        match self {
            Self::Hourly => (date.year(), date.day_of_year() * 24 + i16::from(time.hour())),
            Self::Daily => (date.year(), date.day_of_year()),
            Self::Weekly => (date.iso_week_date().year(), date.iso_week_date().week().into()),
            Self::Monthly => (date.year(), date.month().into()),
            Self::Quarterly => (date.year(), ((date.month() - 1) / 3).into()),
            Self::Yearly => (date.year(), 0),
        }
    }
}
