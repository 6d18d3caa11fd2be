//! MiniJinja, set up so that whatever computes, compares or judges a value asks [`crate::value`].

use super::held::{self, hold, is_unknown, native, ours, single};
use super::{dates, encoding, lists, numbers, operators};
use crate::value::{Content, Kind, Value};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Kwargs, Rest, ValueKind, ValueOrKwargs};
use minijinja::{AutoEscape, Environment, Error, State, UndefinedBehavior, Value as Jinja, context, filters};
use rust_decimal::prelude::ToPrimitive;
use std::sync::LazyLock;

const FUEL: u64 = 5_000_000;
const MAX_RECURSION: usize = 100;

/// MiniJinja's own filters that work on text, and those that work on lists without looking at their items.
const FOR_TEXT: [&str; 14] = [
    "capitalize",
    "e",
    "escape",
    "indent",
    "lines",
    "lower",
    "pprint",
    "replace",
    "safe",
    "split",
    "string",
    "title",
    "trim",
    "upper",
];
const FOR_LISTS: [&str; 10] =
    ["attr", "batch", "chain", "first", "items", "last", "list", "reverse", "slice", "zip"];
const TESTS: [&str; 11] = [
    "boolean",
    "endingwith",
    "escaped",
    "iterable",
    "lower",
    "mapping",
    "none",
    "safe",
    "sequence",
    "startingwith",
    "upper",
];

fn bare() -> Environment<'static> {
    let mut engine = Environment::new();
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.set_fuel(Some(FUEL));
    engine.set_recursion_limit(MAX_RECURSION);
    engine.set_debug(false);
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    engine.set_syntax(SyntaxConfig::builder().keep_trailing_newline(true).build().unwrap_or_default());
    engine
}

static LIBRARY: LazyLock<Environment<'static>> = LazyLock::new(bare);

pub(super) static ENGINE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = bare();
    engine.set_formatter(|out, state, value| match value.kind() {
        ValueKind::String => minijinja::escape_formatter(out, state, value),
        _ => minijinja::escape_formatter(out, state, &ours(value)?.to_string().into()),
    });
    for name in FOR_TEXT {
        add(&mut engine, name, None, move |_, arguments| library(name, as_text(&arguments[0])?, arguments));
    }
    for name in FOR_LISTS {
        add(&mut engine, name, None, move |_, arguments| {
            library(name, native(&arguments[0]), arguments).and_then(at_once)
        });
    }
    for name in ["length", "count"] {
        add(&mut engine, name, Some(Kind::Number), move |_, arguments| match arguments[0].len() {
            Some(length) => Ok(length.into()),
            None if arguments[0].kind() == ValueKind::Iterable => {
                library(name, arguments[0].clone(), arguments)
            }
            None => library(name, as_text(&arguments[0])?, arguments),
        });
    }
    for name in ["tojson", "urlencode"] {
        add(&mut engine, name, None, move |_, arguments| {
            library(name, for_export(ours(&arguments[0])?, name == "tojson"), arguments)
        });
    }
    add(&mut engine, "join", None, join);
    add(&mut engine, "_slice", None, |_, arguments| {
        let [of, from, to, step] = [0, 1, 2, 3].map(|at| arguments.get(at).map(native));
        LIBRARY
            .compile_expression("of[from:to:step]")?
            .eval(context! { of, from, to, step })
            .and_then(at_once)
    });
    for name in TESTS {
        engine.add_test(name, move |arguments: Rest<Jinja>| {
            let on_text = |value| if name.ends_with("with") { as_text(value) } else { Ok(native(value)) };
            let arguments = arguments.iter().map(on_text).collect::<Result<Vec<_>, _>>()?;
            LIBRARY.empty_state().perform_test(name, &arguments)
        });
    }
    engine.add_function("range", |bounds: Rest<Jinja>| {
        if bounds.iter().any(is_unknown) {
            return Ok(unknown(Some(Kind::List), &bounds));
        }
        let bound = |at: usize| bounds.get(at).map(numbers::whole).transpose();
        minijinja::functions::range(bound(0)?.unwrap_or(0), bound(1)?, bound(2)?)
    });
    engine.add_filter("_kept", held::kept);
    engine.add_filter("_raw", filters::safe);
    engine.add_filter("_native", |value: &Jinja| native(value));
    engine.add_filter("_items", |list: &Jinja| match single(list) {
        Some(list) if list.is_unknown() => vec![unknown(None, &[])].into(),
        _ => native(list),
    });
    operators::add_to(&mut engine);
    numbers::add_to(&mut engine);
    dates::add_to(&mut engine);
    lists::add_to(&mut engine);
    encoding::add_to(&mut engine);
    engine
});

/// Adds a filter, whose first argument is its subject. What it gives, of the kind `gives`, is not known yet or
/// secret if an argument is.
pub(super) fn add(
    engine: &mut Environment<'static>,
    name: &'static str,
    gives: Option<Kind>,
    filter: impl Fn(&mut State, &[Jinja]) -> Result<Jinja, Error> + Send + Sync + 'static,
) {
    engine.add_filter(name, move |state: &mut State, subject: Jinja, rest: Rest<ValueOrKwargs>| {
        let arguments = [vec![subject], rest.into_values()].concat();
        if arguments.iter().any(is_unknown) {
            return Ok(unknown(gives, &arguments));
        }
        let result = filter(state, &arguments)?;
        if has_secret(&arguments) { Ok(hold(as_secret(ours(&result)?))) } else { Ok(result) }
    });
}

fn has_secret(arguments: &[Jinja]) -> bool {
    arguments.iter().filter_map(single).any(Value::is_secret)
}

fn as_secret(mut value: Value) -> Value {
    if let Content::List(items) = value.content {
        value.content = Content::List(items.into_iter().map(as_secret).collect());
    }
    value.marks.is_secret = true;
    value
}

pub(super) fn unknown(kind: Option<Kind>, from: &[Jinja]) -> Jinja {
    hold(Value::from(Content::Unknown(kind)).worked_out_from(from.iter().filter_map(single)))
}

/// A filter's arguments after its subject, by the names that they have in order.
pub(super) fn named<const N: usize>(
    arguments: &[Jinja],
    names: [&str; N],
) -> Result<[Option<Jinja>; N], Error> {
    let (by_name, in_order) = match arguments.split_last() {
        Some((last, others)) if last.is_kwargs() => (Some(last), others),
        _ => (None, arguments),
    };
    let mut given = by_name.map(Jinja::try_iter).transpose()?.into_iter().flatten();
    if let Some(other) = given.find(|name| !names.contains(&name.as_str().unwrap_or_default())) {
        return Err(held::refuse(format!("the filter takes no “{other}”")));
    } else if in_order.len() > N + 1 {
        return Err(minijinja::ErrorKind::TooManyArguments.into());
    }
    let by_name = |name| by_name?.get_attr(name).ok().filter(|value| !value.is_undefined());
    Ok(std::array::from_fn(|at| in_order.get(at + 1).cloned().or_else(|| by_name(names[at]))))
}

/// The arguments after the subject, as MiniJinja's own filters take them.
pub(super) fn native_rest(arguments: &[Jinja]) -> Result<Vec<Jinja>, Error> {
    let one = |argument: &Jinja| match argument.is_kwargs() {
        true => {
            let pair = |name: Jinja| Ok((name.to_string(), native(&argument.get_item(&name)?)));
            Ok(argument.try_iter()?.map(pair).collect::<Result<Kwargs, Error>>()?.into())
        }
        false => Ok(native(argument)),
    };
    arguments.iter().skip(1).map(one).collect()
}

fn library(name: &str, subject: Jinja, arguments: &[Jinja]) -> Result<Jinja, Error> {
    LIBRARY.empty_state().apply_filter(name, &[vec![subject], native_rest(arguments)?].concat())
}

/// A list that is worked out when it is read would hide how deep it is.
fn at_once(list: Jinja) -> Result<Jinja, Error> {
    let is_lazy = matches!(list.kind(), ValueKind::Seq | ValueKind::Iterable) && !held::is_data(&list);
    if is_lazy && list.downcast_object_ref::<lists::Group>().is_none() {
        Ok(lists::items(&list)?.into())
    } else {
        Ok(list)
    }
}

fn as_text(value: &Jinja) -> Result<Jinja, Error> {
    Ok(if value.kind() == ValueKind::String { value.clone() } else { ours(value)?.to_string().into() })
}

fn for_export(value: Value, wants_numbers: bool) -> Jinja {
    match value.content {
        Content::List(items) => {
            items.into_iter().map(|it| for_export(it, wants_numbers)).collect::<Vec<_>>().into()
        }
        Content::Record(fields) => Jinja::from_pairs(
            fields.into_iter().map(|(name, field)| (name, for_export(field, wants_numbers))),
        ),
        Content::Number(number) if wants_numbers && number.scale() > 0 => number.to_f64().into(),
        _ => native(&hold(value)),
    }
}

fn join(_: &mut State, arguments: &[Jinja]) -> Result<Jinja, Error> {
    let [between, attribute] = named(arguments, ["d", "attribute"])?;
    let parts = lists::values(&lists::items(&arguments[0])?, attribute.as_ref())?;
    let between = between.map(|between| between.to_string()).unwrap_or_default();
    let text = parts.iter().map(Value::to_string).collect::<Vec<_>>().join(&between);
    Ok(hold(Value::from(text.as_str()).worked_out_from(&parts)))
}
