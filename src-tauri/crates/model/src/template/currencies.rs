//! Amounts that are plain numbers, and yet in different currencies. Where each was copied from tells which.

use super::held::ours;
use crate::value::number::are_one_currency;
use crate::value::{Cause, Misfit, Part, Value, folded};
use minijinja::{State, Value as Jinja};
use std::collections::HashMap;

/// A row's currency is that of these. A column such as "Pounds" or "Quantity" has another or none.
const AMOUNTS: [&str; 8] = ["amount", "total", "price", "cost", "net", "gross", "balance", "sum_amount"];

fn follow(state: &State, path: &[&Part]) -> Option<Jinja> {
    let [Part::Name(root), rest @ ..] = path else { return None };
    rest.iter().try_fold(state.lookup(root)?, |value, part| match part {
        Part::Name(name) => value.get_attr(name).ok(),
        Part::Row(at) => value.get_item_by_index(*at).ok(),
    })
}

fn text_of(value: &Jinja) -> Option<String> {
    ours(value).ok().filter(|it| !it.is_gap()).map(|it| it.to_string().trim().to_owned())
}

/// What `table.read` says of the column, if this is its result.
fn as_read(output: &Jinja, column: &str) -> Option<String> {
    let mut columns = output.get_attr("spelling").ok()?.get_attr("columns").ok()?.try_iter().ok()?;
    let own = columns.find(|it| it.get_attr("name").is_ok_and(|name| name.to_string() == column))?;
    text_of(&own.get_attr("currency").ok()?)
}

fn in_row(row: &Jinja) -> Option<String> {
    let name = row.try_iter().ok()?.find(|name| folded(&name.to_string(), "") == "currency")?;
    text_of(&row.get_item(&name).ok()?).map(|code| code.to_uppercase())
}

pub(super) fn require_one(state: &State, values: &[Value]) -> Result<(), Misfit> {
    let (mut by_column, mut seen) = (HashMap::new(), Vec::<(String, &Value)>::new());
    for value in values.iter().filter(|it| it.number().is_ok_and(|number| !number.is_zero())) {
        let Some(path) = value.marks.origin.as_ref().map(|origin| origin.parts()) else { continue };
        let [output @ .., Part::Name(_), Part::Row(_), Part::Name(column)] = &path[..] else { continue };
        let read = by_column
            .entry(format!("{output:?}{column}"))
            .or_insert_with(|| as_read(&follow(state, output)?, column));
        let is_amount = || AMOUNTS.contains(&&*folded(column, " "));
        let own =
            read.clone().or_else(|| in_row(&follow(state, is_amount().then(|| &path[..path.len() - 1])?)?));
        let Some(own) = own.filter(|own| seen.iter().all(|(known, _)| known != own)) else { continue };
        if let Some((other, first)) = seen.iter().find(|(known, _)| !are_one_currency(known, &own)) {
            let message = format!(
                "{} is in {other} and {} in {own}, which do not add up",
                first.named(),
                value.named()
            );
            return Err(Misfit::new(Cause::Values, message));
        }
        seen.push((own, value));
    }
    Ok(())
}
