//! The filters that look at a list's items: to sort, group or pick them.

use super::engine::{add, named, native_rest};
use super::held::{hold, native, ours, refuse};
use crate::value::{Content, Kind, Matching, Value, ranks, sort_by_rank};
use minijinja::value::{Enumerator, Object, ObjectRepr};
use minijinja::{Environment, Error, State, Value as Jinja, filters};
use std::collections::HashMap;
use std::sync::Arc;

const LIST: Option<Kind> = Some(Kind::List);

pub(super) fn add_to(engine: &mut Environment<'static>) {
    add(engine, "sort", LIST, |_, arguments| {
        let [reverse, minds_case, attribute] = named(arguments, ["reverse", "case_sensitive", "attribute"])?;
        Ok(sorted(items(&arguments[0])?, attribute.as_ref(), is_on(&minds_case), is_on(&reverse))?.into())
    });
    add(engine, "dictsort", LIST, |_, arguments| {
        let [minds_case, by, reverse] = named(arguments, ["case_sensitive", "by", "reverse"])?;
        let by = Jinja::from(u8::from(by.is_some_and(|by| by.to_string() == "value")));
        Ok(sorted(items(&filters::items(&arguments[0])?)?, Some(&by), is_on(&minds_case), is_on(&reverse))?
            .into())
    });
    for (name, is_highest) in [("min", false), ("max", true)] {
        add(engine, name, None, move |_, arguments| {
            let [minds_case, attribute] = named(arguments, ["case_sensitive", "attribute"])?;
            let all = sorted(items(&arguments[0])?, attribute.as_ref(), is_on(&minds_case), is_highest)?;
            Ok(all.into_iter().next().unwrap_or_default())
        });
    }
    add(engine, "unique", LIST, |_, arguments| {
        let [minds_case, attribute] = named(arguments, ["case_sensitive", "attribute"])?;
        let items = items(&arguments[0])?;
        let groups = grouped(values(&items, attribute.as_ref())?, items, minds_case)?;
        Ok(groups.into_iter().filter_map(|group| group.list.into_iter().next()).collect::<Vec<_>>().into())
    });
    add(engine, "groupby", LIST, groupby);
    let own = [
        ("map", Jinja::from_function(filters::map)),
        ("select", Jinja::from_function(filters::select)),
        ("reject", Jinja::from_function(filters::reject)),
        ("selectattr", Jinja::from_function(filters::selectattr)),
        ("rejectattr", Jinja::from_function(filters::rejectattr)),
    ];
    for (name, filter) in own {
        add(engine, name, LIST, move |state, arguments| {
            // The first argument is a name. What follows goes to a test or a filter of ours, as it is.
            let mut all =
                [vec![native(&arguments[0])], native_rest(&arguments[..arguments.len().min(2)])?].concat();
            all.extend(arguments.iter().skip(2).cloned());
            all.extend((name.ends_with("attr") && all.len() == 2).then(|| "_yes_or_any".into()));
            filter.call(state, &all)
        });
    }
}

fn is_on(switch: &Option<Jinja>) -> bool {
    switch.as_ref().is_some_and(Jinja::is_true)
}

pub(super) fn items(list: &Jinja) -> Result<Vec<Jinja>, Error> {
    if list.is_undefined() {
        return Err(minijinja::ErrorKind::UndefinedError.into());
    }
    Ok(native(list).try_iter()?.collect())
}

fn part(item: &Jinja, path: &str) -> Result<Jinja, Error> {
    match item.get_attr(path) {
        // A column may have a dot in its name.
        Ok(whole) if !whole.is_undefined() => Ok(whole),
        _ => path.split('.').try_fold(item.clone(), |value, name| match name.parse() {
            Ok(index) => value.get_item_by_index(index),
            Err(_) => value.get_attr(name),
        }),
    }
}

/// The items, or that part of each.
pub(super) fn values(items: &[Jinja], attribute: Option<&Jinja>) -> Result<Vec<Value>, Error> {
    let path = attribute.map(Jinja::to_string);
    items
        .iter()
        .map(|item| ours(&path.as_ref().map_or_else(|| Ok(item.clone()), |path| part(item, path))?))
        .collect()
}

/// Blanks come last in either direction. `attribute` can name several parts, with commas.
fn sorted(
    items: Vec<Jinja>,
    attribute: Option<&Jinja>,
    minds_case: bool,
    reverse: bool,
) -> Result<Vec<Jinja>, Error> {
    let paths = attribute.map(Jinja::to_string);
    let paths: Vec<Option<Jinja>> =
        paths.map_or(vec![None], |paths| paths.split(',').map(|path| Some(path.trim().into())).collect());
    let mut places: Vec<usize> = (0..items.len()).collect();
    for path in paths.iter().rev() {
        let values = values(&items, path.as_ref())?;
        if values.iter().any(Value::is_unknown) {
            return Ok(vec![hold(Content::Unknown(None).into())]);
        }
        sort_by_rank(&mut places, &ranks(&values, minds_case)?, reverse);
    }
    Ok(places.into_iter().map(|place| items[place].clone()).collect())
}

#[derive(Debug)]
pub(super) struct Group {
    grouper: Value,
    list: Vec<Jinja>,
}

impl Object for Group {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        match (key.as_usize(), key.as_str()) {
            (Some(0), _) | (_, Some("grouper")) => Some(hold(self.grouper.clone())),
            (Some(1), _) | (_, Some("list")) => Some(self.list.clone().into()),
            _ => None,
        }
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(2)
    }
}

fn grouped(keys: Vec<Value>, items: Vec<Jinja>, minds_case: Option<Jinja>) -> Result<Vec<Group>, Error> {
    let matching = minds_case.map(|minds| if minds.is_true() { Matching::Exact } else { Matching::Loose });
    let among_numbers = keys.iter().any(|key| matches!(key.content, Content::Number(_)));
    let (mut places, mut groups) = (HashMap::new(), Vec::<Group>::new());
    for (grouper, item) in keys.into_iter().zip(items) {
        let key = grouper.key(among_numbers);
        let entry = places.entry(key.under(matching.unwrap_or(Matching::Loose)).to_owned());
        let (place, exact) = entry.or_insert_with(|| (groups.len(), key.exact.clone()));
        match groups.get_mut(*place) {
            Some(group) if matching.is_none() && *exact != key.exact => {
                let nearly = group.grouper.nearly(&grouper);
                return Err(refuse(format!(
                    "{nearly}. Add case_sensitive=false if they are the same, or true if not"
                )));
            }
            Some(group) => group.list.push(item),
            None => groups.push(Group { grouper, list: vec![item] }),
        }
    }
    Ok(groups)
}

fn groupby(_: &mut State, arguments: &[Jinja]) -> Result<Jinja, Error> {
    let [attribute, default, minds_case] = named(arguments, ["attribute", "default", "case_sensitive"])?;
    let (path, items) =
        (attribute.ok_or(minijinja::ErrorKind::MissingArgument)?.to_string(), items(&arguments[0])?);
    let key = |item: &Jinja| {
        let own = part(item, &path).ok().filter(|key| !key.is_undefined());
        ours(&own.or(default.clone()).unwrap_or_default())
    };
    let groups = grouped(items.iter().map(key).collect::<Result<_, _>>()?, items, minds_case)?;
    Ok(sorted(groups.into_iter().map(Jinja::from_object).collect(), Some(&0.into()), false, false)?.into())
}
