//! The filters that [`super::rewrite`] puts in place of operators, and the tests that compare.

use super::engine::unknown;
use super::held::{hold, is_unknown, ours, refuse};
use crate::value::{Cause, Content, Kind, Matching, Misfit, Operator, Test, Value};
use minijinja::value::Rest;
use minijinja::{Environment, Error, Value as Jinja};

const OTHER_NAMES: [(&str, &[&str]); 7] = [
    ("==", &["eq", "equalto"]),
    ("!=", &["ne"]),
    ("<", &["lt", "lessthan"]),
    ("<=", &["le"]),
    (">", &["gt", "greaterthan"]),
    (">=", &["ge"]),
    ("in", &[]),
];

pub(super) fn add_to(engine: &mut Environment<'static>) {
    engine.add_filter("_compute", compute);
    engine.add_filter("_compare", compare_in_turn);
    engine.add_filter("_join", |one: &Jinja, other: &Jinja| -> Result<Jinja, Error> {
        let parts = [ours(one)?, ours(other)?];
        let is_known = !parts.iter().any(Value::is_unknown);
        let text = if is_known {
            Content::Text(format!("{}{}", parts[0], parts[1]).into())
        } else {
            Content::Unknown(None)
        };
        Ok(hold(Value::from(text).worked_out_from(&parts)))
    });
    engine.add_filter("_yes", |value: &Jinja| judge(value, Value::is_yes));
    engine.add_filter("_yes_or_any", |value: &Jinja| judge_any(value, Value::is_yes_or_any));
    engine.add_filter("bool", |value: &Jinja| judge_any(value, Value::is_yes_or_any));
    engine.add_filter("_there", |value: &Jinja| judge_any(value, |value| Ok(value.is_there())));
    engine.add_filter("_not", |yes: Jinja| if is_unknown(&yes) { yes } else { (!yes.is_true()).into() });
    // Both sides of an `or` are looked at before a run.
    engine
        .add_filter("_unless_unknown", |value: Jinja| if is_unknown(&value) { false.into() } else { value });
    for (sign, others) in OTHER_NAMES {
        for name in others.iter().chain([&sign]) {
            engine
                .add_test(*name, move |one: &Jinja, other: &Jinja| compare(&ours(one)?, sign, &ours(other)?));
        }
    }
    let in_words = [
        ("sameas", Test::Equal, Some(Matching::Exact)),
        ("like", Test::Equal, Some(Matching::Loose)),
        ("containing", Test::Containing, None),
    ];
    for (name, test, matching) in in_words {
        engine.add_test(name, move |one: &Jinja, other: &Jinja| -> Result<bool, Error> {
            Ok(ours(one)?.is(test, &ours(other)?, matching)?)
        });
    }
    for (name, wanted) in [("true", true), ("false", false)] {
        engine
            .add_test(name, move |value: &Jinja| ours(value).is_ok_and(|value| value.is_yes() == Ok(wanted)));
    }
    engine.add_test("_yes_or_any", |value: &Jinja| -> Result<bool, Error> {
        Ok(judge_any(value, Value::is_yes_or_any)?.is_true())
    });
    engine.add_test("date", |value: &Jinja| ours(value).is_ok_and(|value| value.kind() == Kind::Date));
    engine.add_test("string", |value: &Jinja| {
        ours(value).is_ok_and(|it| matches!(it.content, Content::Text(_)))
    });
}

fn judge(value: &Jinja, is_yes: fn(&Value) -> Result<bool, Misfit>) -> Result<Jinja, Error> {
    let judged = ours(value)?;
    let yes = judged.could_be_anything() || is_yes(&judged)?;
    Ok(if judged.is_unknown() { unknown(Some(Kind::YesNo), std::slice::from_ref(value)) } else { yes.into() })
}

/// Spares converting a long list only to see whether it is empty.
fn judge_any(value: &Jinja, is_yes: fn(&Value) -> Result<bool, Misfit>) -> Result<Jinja, Error> {
    match value.len().filter(|_| value.as_str().is_none()) {
        Some(length) => Ok((length > 0).into()),
        None => judge(value, is_yes),
    }
}

fn compute(one: &Jinja, sign: &str, other: &Jinja) -> Result<Jinja, Error> {
    let operator = match sign {
        "+" => Operator::Plus,
        "-" => Operator::Minus,
        "*" => Operator::Times,
        "/" => Operator::Over,
        "//" => Operator::WholeTimes,
        "%" => Operator::Remainder,
        _ => Operator::Power,
    };
    Ok(hold(ours(one)?.apply(operator, &ours(other)?)?))
}

/// `a < b < c` comes as `a`, then `<`, `b`, `<`, `c`.
fn compare_in_turn(first: &Jinja, links: Rest<Jinja>) -> Result<Jinja, Error> {
    let mut one = ours(first)?;
    for link in links.chunks_exact(2) {
        let other = ours(&link[1])?;
        let holds = compare(&one, link[0].as_str().unwrap_or_default(), &other)?;
        if one.is_unknown() || other.is_unknown() {
            return Ok(unknown(Some(Kind::YesNo), &[]));
        } else if !holds {
            return Ok(false.into());
        }
        one = other;
    }
    Ok(true.into())
}

fn compare(one: &Value, sign: &str, other: &Value) -> Result<bool, Error> {
    let test = match sign {
        "==" | "!=" => Test::Equal,
        "in" | "not in" => Test::In,
        "<" => Test::LessThan,
        "<=" => Test::AtMost,
        ">" => Test::MoreThan,
        _ => Test::AtLeast,
    };
    match one.is(test, other, None) {
        Ok(holds) => Ok(holds != matches!(sign, "!=" | "not in")),
        Err(misfit) if misfit.cause == Cause::Spelling => Err(refuse(format!(
            "{misfit}. Write “is like” if they are the same, or “is sameas” if they are not"
        ))),
        Err(misfit) => Err(misfit.into()),
    }
}
