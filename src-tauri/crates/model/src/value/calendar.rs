//! Counting with days. A blank date has not happened: it lies in no period, and what follows from it is blank.

use super::date::Moment;
use super::meaning::Meaning;
use super::{Cause, Content, Misfit, Value, number};
use jiff::Span;
use jiff::civil::{Date, Weekday};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use std::collections::HashSet;
use std::ops::RangeInclusive;

/// Working days are counted one by one.
const MOST_DAYS: i64 = 100_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Period {
    /// Up to and including today.
    LastDays,
    /// From today on.
    NextDays,
    /// Before the last days.
    Earlier,
    /// After the next days.
    Later,
}

impl Period {
    /// How many days ago its dates are.
    pub fn of(self, days: &Value) -> Result<RangeInclusive<i64>, Misfit> {
        let count = days.count()?;
        if count < 0 {
            return Err(Misfit::new(Cause::Values, format!("{} is less than no days", days.named())));
        }
        Ok(match self {
            Self::LastDays => 0..=count,
            Self::NextDays => -count..=0,
            Self::Earlier => count + 1..=i64::MAX,
            Self::Later => i64::MIN..=-count - 1,
        })
    }
}

fn days_from(from: Date, to: Date) -> i64 {
    to.duration_since(from).as_hours() / 24
}

impl Value {
    /// Nothing for a blank or “n/a”.
    pub(super) fn moment(&self) -> Result<Option<Moment>, Misfit> {
        match self.meaning() {
            Meaning::Date([one, other]) if one == other => Ok(Some(one)),
            Meaning::Date(_) => Err(self.unclear()),
            _ if self.is_gap() || self.could_be_anything() => Ok(None),
            _ => Err(self.is_not("a date")),
        }
    }

    /// The day that it names, whatever its time. Nothing for a blank or “n/a”.
    pub fn day(&self) -> Result<Option<Date>, Misfit> {
        Ok(self.moment()?.map(|moment| moment.day))
    }

    /// Of days or months.
    fn count(&self) -> Result<i64, Misfit> {
        let exact = if self.could_be_anything() { Decimal::ONE } else { number::settled(self.number()?) };
        let why = if exact.is_integer() { "too far to count" } else { "not a whole number" };
        let count =
            exact.to_i64().filter(|count| exact.is_integer() && count.unsigned_abs() <= MOST_DAYS as u64);
        count.ok_or_else(|| Misfit::new(Cause::Values, format!("{} is {why}", self.named())))
    }

    pub fn days_until(&self, to: &Self) -> Result<Self, Misfit> {
        let days = self.day()?.zip(to.day()?).map(|(from, to)| days_from(from, to));
        Ok(days.map_or(Content::Blank, |days| Content::Number(days.into())).into())
    }

    /// `days_ago` is what [`Period::of`] gives.
    pub fn lies_in(&self, days_ago: &RangeInclusive<i64>, today: Date) -> Result<bool, Misfit> {
        Ok(self.day()?.is_some_and(|day| days_ago.contains(&days_from(day, today))))
    }

    fn moved(&self, to: impl FnOnce(Moment) -> Option<Moment>) -> Result<Self, Misfit> {
        let Some(moment) = self.moment()? else { return Ok(Content::Blank.into()) };
        let beyond = || Misfit::new(Cause::Values, format!("{} would leave the calendar", self.named()));
        let moved = to(moment).filter(|moved| moved.day.year() >= 0).ok_or_else(beyond)?;
        Ok(moved.written().as_str().into())
    }

    fn later_by(&self, span: Option<Span>) -> Result<Self, Misfit> {
        self.moved(|moment| Some(moment.on(moment.day.checked_add(span?).ok()?)))
    }

    pub fn add_days(&self, count: &Self) -> Result<Self, Misfit> {
        self.later_by(Span::new().try_days(count.count()?).ok())
    }

    /// A shorter month gives its last day.
    pub fn add_months(&self, count: &Self) -> Result<Self, Misfit> {
        self.later_by(Span::new().try_months(count.count()?).ok())
    }

    pub fn add_working_days(&self, count: &Self, holidays: Option<&Self>) -> Result<Self, Misfit> {
        let (count, holidays) = (count.count()?, holidays.map(Self::days).transpose()?.unwrap_or_default());
        let is_worked = |day: &Date| {
            !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday) && !holidays.contains(day)
        };
        let next = |day: &Date| if count < 0 { day.yesterday().ok() } else { day.tomorrow().ok() };
        self.moved(|moment| {
            let others = std::iter::successors(next(&moment.day), next).filter(is_worked);
            let day = std::iter::once(moment.day).chain(others).nth(count.unsigned_abs() as usize)?;
            Some(moment.on(day))
        })
    }

    pub fn start_of_month(&self) -> Result<Self, Misfit> {
        self.moved(|moment| Some(Moment::default().on(moment.day.first_of_month())))
    }

    pub fn end_of_month(&self) -> Result<Self, Misfit> {
        self.moved(|moment| Some(Moment::default().on(moment.day.last_of_month())))
    }

    /// One date, a list of them, or rows of one column.
    fn days(&self) -> Result<HashSet<Date>, Misfit> {
        let day = |item: &Self| match &item.content {
            Content::Record(fields) if fields.len() == 1 => fields[0].1.day(),
            _ => item.day(),
        };
        let items =
            if let Meaning::List(items) = self.meaning() { items } else { std::slice::from_ref(self) };
        items.iter().filter_map(|item| day(item).transpose()).collect()
    }
}
