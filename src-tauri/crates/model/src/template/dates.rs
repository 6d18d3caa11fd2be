//! The filters, functions and tests for dates, and for writing a date or an amount in a letter.

use super::engine::named;
use super::held::{hold, ours};
use crate::value::{Content, Kind, Misfit, Period, Value};
use minijinja::value::{Rest, ValueOrKwargs};
use minijinja::{Environment, Error, ErrorKind, State, Value as Jinja};

const DATE: Option<Kind> = Some(Kind::Date);

/// They look at `today` without naming it.
pub(super) const PERIODS: [(&str, Period); 2] =
    [("in_last_days", Period::LastDays), ("in_next_days", Period::NextDays)];

pub(super) fn add_to(engine: &mut Environment<'static>) {
    add(engine, "add_days", ["days"], DATE, |date, [days]| Ok(date.add_days(needed(days)?)?));
    add(engine, "add_months", ["months"], DATE, |date, [months]| Ok(date.add_months(needed(months)?)?));
    add(engine, "add_working_days", ["days", "holidays"], DATE, |date, [days, holidays]| {
        Ok(date.add_working_days(needed(days)?, holidays)?)
    });
    add(engine, "start_of_month", [], DATE, |date, []| Ok(date.start_of_month()?));
    add(engine, "end_of_month", [], DATE, |date, []| Ok(date.end_of_month()?));
    add(engine, "as_date", ["style"], None, |date, [style]| Ok(date.as_date(style)?));
    add(engine, "as_money", ["currency", "style"], None, |amount, [currency, style]| {
        Ok(amount.as_money(currency, style)?)
    });
    engine.add_function("days_between", |from: &Jinja, to: &Jinja| -> Result<Jinja, Error> {
        let (from, to) = (ours(from)?, ours(to)?);
        Ok(worked_out(from.days_until(&to)?, Some(Kind::Number), &[&from, &to]))
    });
    for (name, period) in PERIODS {
        engine.add_test(name, move |state: &mut State, date: Jinja, days: Jinja| -> Result<bool, Error> {
            let (date, days_ago) = (ours(&date)?, period.of(&ours(&days)?)?);
            let today = ours(&state.lookup("today").unwrap_or_default())?.day()?;
            Ok(today.map_or(Ok::<_, Misfit>(false), |today| date.lies_in(&days_ago, today))?)
        });
    }
}

fn needed(argument: Option<&Value>) -> Result<&Value, Error> {
    argument.ok_or_else(|| ErrorKind::MissingArgument.into())
}

/// The work is done with values that are not known yet too, so that a wrong kind is found before a run.
fn add<const N: usize>(
    engine: &mut Environment<'static>,
    name: &'static str,
    names: [&'static str; N],
    gives: Option<Kind>,
    work: fn(&Value, [Option<&Value>; N]) -> Result<Value, Error>,
) {
    engine.add_filter(name, move |subject: Jinja, rest: Rest<ValueOrKwargs>| -> Result<Jinja, Error> {
        let arguments = [vec![subject], rest.into_values()].concat();
        let (subject, given) = (ours(&arguments[0])?, named(&arguments, names)?);
        let given =
            given.iter().map(|it| it.as_ref().map(ours).transpose()).collect::<Result<Vec<_>, _>>()?;
        let result = work(&subject, std::array::from_fn(|at| given[at].as_ref()))?;
        Ok(worked_out(result, gives, &given.iter().flatten().chain([&subject]).collect::<Vec<_>>()))
    });
}

fn worked_out(result: Value, gives: Option<Kind>, from: &[&Value]) -> Jinja {
    let result = if from.iter().any(|it| it.is_unknown()) { Content::Unknown(gives).into() } else { result };
    hold(result.worked_out_from(from.iter().copied()))
}
