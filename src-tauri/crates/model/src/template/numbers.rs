//! The filters and tests for numbers, in decimal.

use super::engine::{add, named};
use super::held::{hold, ours, refuse};
use super::{currencies, lists};
use crate::value::number::{self, digit_count, rounded, rounded_by, settled};
use crate::value::{Content, Kind, Operator, Value, sum};
use minijinja::{Environment, Error, State, Value as Jinja};
use regex::Regex;
use rust_decimal::prelude::ToPrimitive;
use rust_decimal::{Decimal, RoundingStrategy};
use std::sync::LazyLock;

const NUMBER: Option<Kind> = Some(Kind::Number);

pub(super) fn add_to(engine: &mut Environment<'static>) {
    engine.add_filter("_number", |typed: &str| {
        let json = serde_json::from_str(typed.replace('_', "").trim_end_matches('.')).unwrap_or_default();
        number::of(&json).map(held).ok_or_else(|| refuse(format!("{typed} has too many digits")))
    });
    add(engine, "abs", NUMBER, |_, arguments| Ok(held(decimal(&arguments[0])?.abs())));
    add(engine, "int", NUMBER, |_, arguments| {
        converted(arguments, |number| settled(number).trunc().normalize())
    });
    add(engine, "float", NUMBER, |_, arguments| converted(arguments, |number| number));
    add(engine, "round", NUMBER, round);
    add(engine, "sum", NUMBER, |state, arguments| {
        let [attribute, start] = named(arguments, ["attribute", "start"])?;
        let values = lists::values(&lists::items(&arguments[0])?, attribute.as_ref())?;
        currencies::require_one(state, &values)?;
        match start.as_ref().map(ours).transpose()? {
            _ if values.iter().any(Value::is_unknown) => Ok(hold(Content::Unknown(NUMBER).into())),
            Some(start) => Ok(hold(values.iter().try_fold(start, |sum, it| sum.apply(Operator::Plus, it))?)),
            None => Ok(held(sum(&values)?)),
        }
    });
    add(engine, "format", None, |_, arguments| Ok(format(arguments, |text| text)?.into()));

    let number_in = |value: &Jinja| ours(value).ok().filter(|it| it.kind() == Kind::Number)?.number().ok();
    engine.add_test("number", move |value: &Jinja| number_in(value).is_some());
    engine.add_test("float", move |value: &Jinja| number_in(value).is_some_and(|it| it.scale() > 0));
    for name in ["int", "integer"] {
        engine.add_test(name, move |value: &Jinja| number_in(value).is_some_and(|it| it.is_integer()));
    }
    engine.add_test("divisibleby", |value: &Jinja, by: &Jinja| leaves(value, ours(by)?, Decimal::ZERO));
    engine.add_test("even", |value: &Jinja| leaves(value, Decimal::TWO.into(), Decimal::ZERO));
    engine.add_test("odd", |value: &Jinja| leaves(value, Decimal::TWO.into(), Decimal::ONE));
}

fn held(number: Decimal) -> Jinja {
    hold(number.into())
}

fn decimal(value: &Jinja) -> Result<Decimal, Error> {
    Ok(ours(value)?.number()?)
}

pub(super) fn whole(value: &Jinja) -> Result<isize, Error> {
    let number = Some(settled(decimal(value)?)).filter(Decimal::is_integer);
    let misfit =
        || refuse(format!("{} is not a whole number", ours(value).map(|it| it.named()).unwrap_or_default()));
    number.and_then(|number| number.to_isize()).ok_or_else(misfit)
}

fn leaves(value: &Jinja, by: Value, remainder: Decimal) -> Result<bool, Error> {
    Ok(ours(value)?.apply(Operator::Remainder, &by)?.number() == Ok(remainder))
}

fn converted(arguments: &[Jinja], convert: fn(Decimal) -> Decimal) -> Result<Jinja, Error> {
    let ([default, base], value) = (named(arguments, ["default", "base"])?, ours(&arguments[0])?);
    let number = match (&value.content, base) {
        (Content::YesNo(yes), _) => Ok(u8::from(*yes).into()),
        (Content::Text(digits), Some(base)) => {
            let base = u32::try_from(whole(&base)?).ok().filter(|base| (2..=36).contains(base));
            let number =
                base.and_then(|base| i64::from_str_radix(digits.trim_start_matches("0x"), base).ok());
            number
                .map(Decimal::from)
                .ok_or_else(|| refuse(format!("{} is no number in that base", value.named())))
        }
        // It is a number, if only it were known which, so the default is not meant for it.
        _ if value.kind() == Kind::Number => Ok(value.number()?),
        _ => value.number().map_err(Error::from),
    };
    number.map(|number| held(convert(number))).or_else(|error| default.ok_or(error))
}

fn round(_: &mut State, arguments: &[Jinja]) -> Result<Jinja, Error> {
    let [places, method] = named(arguments, ["precision", "method"])?;
    let places = places.as_ref().map(whole).transpose()?.unwrap_or(0).clamp(-28, 28) as i32;
    let strategy = match method.map(|method| method.to_string()).as_deref() {
        None | Some("common") => RoundingStrategy::MidpointAwayFromZero,
        Some("ceil") => RoundingStrategy::ToPositiveInfinity,
        Some("floor") => RoundingStrategy::ToNegativeInfinity,
        Some(_) => return Err(refuse("the way to round must be common, ceil or floor")),
    };
    Ok(held(rounded_by(decimal(&arguments[0])?, places, strategy)))
}

/// Rounds each number itself, so that the library has only to lay it out. `each` is given every filled-in part.
pub(super) fn format(arguments: &[Jinja], each: fn(String) -> String) -> Result<String, Error> {
    const EXACT_IN_A_DOUBLE: u32 = 15;
    static FIELD: LazyLock<Result<Regex, regex::Error>> =
        LazyLock::new(|| Regex::new(r"%(?:\(([^)]*)\))?([-+ #0]*\d{0,3}(?:\.(\d{1,2}))?[hlL]?(.?))"));
    let fields = FIELD.as_ref().map_err(|cause| refuse(cause.to_string()))?;
    let (form, mut values) = (ours(&arguments[0])?.to_string(), arguments.iter().skip(1));
    let (mut text, mut end) = (String::new(), 0);
    for field in fields.captures_iter(&form) {
        text += &form[end..field.get_match().start()];
        end = field.get_match().end();
        let value = match (&field[4], field.get(1), arguments.get(1)) {
            ("%", ..) => {
                text.push('%');
                continue;
            }
            (_, Some(name), Some(by_name)) => by_name.get_attr(name.as_str())?,
            _ => values.next().cloned().ok_or_else(|| refuse("the format has more places than values"))?,
        };
        let places = field.get(3).and_then(|places| places.as_str().parse().ok()).unwrap_or(6);
        let laid_out = |value: Jinja| {
            minijinja::formatting::format(
                minijinja::formatting::FormatStyle::Printf,
                &format!("%{}", &field[2]),
                &[value],
            )
        };
        text += &each(match &field[4] {
            "f" | "F" => match rounded(decimal(&value)?, places) {
                long if digit_count(long) > EXACT_IN_A_DOUBLE => long.to_string(),
                short => laid_out(short.to_f64().into())?,
            },
            "e" | "E" | "g" | "G" => laid_out(decimal(&value)?.to_f64().into())?,
            "d" | "i" | "x" | "X" | "o" => laid_out(whole(&value)?.into())?,
            _ => laid_out(ours(&value)?.to_string().into())?,
        });
    }
    Ok(text + &form[end..])
}
