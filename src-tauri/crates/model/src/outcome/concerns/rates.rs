//! A payment in another currency is the item's own, if a table of rates that was read gives just that amount.

use super::case::Case;
use super::columns::{Column, Sureness, has_any};
use crate::outcome::{DataTable, OutcomeEffect};
use crate::value::money::places;
use crate::value::number::{self, are_one_currency};
use rust_decimal::Decimal;
use std::collections::{HashMap, HashSet};

/// By the currency's code. A table may have several, as for different days.
pub(super) struct Rates(HashMap<String, HashSet<Decimal>>);

fn rates_in(table: &DataTable) -> Option<impl Iterator<Item = (String, Decimal)>> {
    let is_rate = |it: &Column| {
        has_any(&it.words, "rate,fx,kurs") && !has_any(&it.words, "vat,tax,interest,hourly,daily")
    };
    let place = |test: &dyn Fn(&Column) -> bool| table.columns.iter().position(|it| test(&Column::named(it)));
    let (currency, rate) = (place(&Column::is_currency)?, place(&is_rate)?);
    Some(
        table
            .rows
            .iter()
            .filter_map(move |row| Some((row.get(currency)?.to_uppercase(), number::plain(row.get(rate)?)?))),
    )
}

impl Rates {
    pub(super) fn of(case: &Case) -> Self {
        let mut all = HashMap::<_, HashSet<_>>::new();
        for (currency, rate) in case.outcome.data.iter().filter_map(|it| rates_in(&it.table)).flatten() {
            all.entry(currency).or_default().insert(rate);
        }
        Self(all)
    }

    pub(super) fn explain(&self, case: &Case, effect: &OutcomeEffect) -> bool {
        !self.0.is_empty() && self.is_converted(case, effect).unwrap_or(false)
    }

    fn is_converted(&self, case: &Case, effect: &OutcomeEffect) -> Option<bool> {
        let paid = effect.amount.as_ref()?;
        let currency = case.cells(effect).find(|it| it.column.is_currency())?.text.to_uppercase();
        let amounts = case.cells(effect).filter(|it| it.column.as_amount != Sureness::Not);
        let own = amounts.min_by_key(|it| it.column.as_amount).filter(|it| case.is_in_data(it.text))?;
        let own = number::plain(own.text)?;
        if are_one_currency(&currency, &paid.currency) {
            return Some(own == paid.amount.0);
        }
        // The rates lead to one currency, whose own rate is 1.
        let is_base = self.0.get(&paid.currency).is_none_or(|rates| rates.contains(&Decimal::ONE));
        // They are quoted either way round.
        let mut converted = self
            .0
            .get(&currency)?
            .iter()
            .flat_map(|it| [own.checked_mul(*it), own.checked_div(*it)])
            .flatten();
        Some(
            is_base
                && converted.any(|it| number::rounded(it, places(&paid.currency) as i32) == paid.amount.0),
        )
    }
}
