//! Hands a large table to a table tool as it is, and not as the list of its rows.

use crate::tools::Toolbox;
use crate::tools::hiding::may_hold_secret;
use countersign_model::plan::Args;
use countersign_model::table::Table;
use countersign_model::template::{Scope, text_leaves};
use serde_json::Value;
use std::borrow::Cow;

/// The arguments with an empty list for each large table that one of them names, and those tables by JSON pointer.
///
/// A table with a secret is filled in like any other value, which gives the tool the secret and hides it from the rest.
pub(super) fn set_apart<'a>(
    tool: &str,
    with: &'a Args,
    scope: &Scope,
    tools: &Toolbox,
) -> (Cow<'a, Args>, Vec<(String, Table)>) {
    if !tool.starts_with("table.") {
        return (Cow::Borrowed(with), Vec::new());
    }
    let wanted = text_leaves(with).into_iter().filter(|(pointer, _)| tools.takes_table(tool, pointer));
    let mut tables: Vec<_> =
        wanted.filter_map(|(pointer, text)| Some((pointer, scope.table(text)?))).collect();
    tables.retain(|(_, table)| !table.columns().any(|(name, column)| may_hold_secret(name, column)));
    let with = put_in(with.clone(), &tables, |_| Value::Array(Vec::new()));
    (Cow::Owned(with), tables)
}

pub(in crate::authority::gate) fn put_in(
    with: Args,
    tables: &[(String, Table)],
    what: fn(&Table) -> Value,
) -> Args {
    let mut with = Value::Object(with);
    for (pointer, table) in tables {
        with.pointer_mut(pointer).into_iter().for_each(|place| *place = what(table));
    }
    if let Value::Object(with) = with { with } else { Args::new() }
}
