//! What a tool looks at besides its arguments: what its formulas name, or the day that it counts from.

use super::by_row::{formulas, with_braces};
use super::{References, Scope, is_template};
use crate::digest::of_value;
use crate::plan::Args;
use jiff::civil::Date;
use serde_json::Value as Json;
use std::fmt;

pub const FILTER: &str = "table.filter";
/// In the name of each of the filter's tests that counts from today.
pub const SOME_DAYS: &str = "N days";

/// A test that is yet to be filled in may be such a one.
fn counts_days(tool: &str, with: &Args) -> bool {
    let may_count = |test: &Json| test.as_str().is_some_and(|it| it.contains(SOME_DAYS) || is_template(it));
    let in_list = |list: &Json| match list.as_array() {
        Some(entries) => entries.iter().any(|entry| may_count(entry) || may_count(&entry["is"])),
        None => may_count(list),
    };
    tool == FILTER && (with.get("is").is_some_and(may_count) || with.get("conditions").is_some_and(in_list))
}

impl References {
    /// What the call's arguments name, and what its tool looks at.
    pub fn in_call(tool: &str, with: &Args) -> Self {
        let found = Self::in_arguments(&with_braces(tool, with));
        Self { today: found.today || counts_days(tool, with), ..found }
    }
}

impl Scope {
    /// The part of it that the tool looks at, if any. It has no secrets.
    pub fn for_tool(&self, tool: &str, with: &Args) -> Option<Self> {
        let used = match formulas(tool, &with_braces(tool, with)) {
            Some(formulas) => References::in_arguments(formulas),
            None => counts_days(tool, with).then(|| References { today: true, ..References::default() })?,
        };
        let mut scope = self.without_secrets();
        scope.steps.retain(|id, _| used.steps.contains(id));
        scope.names.retain(|name, _| match *name {
            "item" => used.item,
            "today" => used.today,
            "now" => used.now,
            other => other == "inputs",
        });
        Some(scope)
    }

    /// With other values here, the same arguments make another call.
    pub fn digest(&self) -> String {
        let names = self.names.iter().map(|(name, value)| ((*name).to_owned(), of_value(&value.json)));
        let steps = self.steps.iter().map(|(id, output)| (format!("steps.{id}"), of_value(&output.json)));
        of_value(&names.chain(steps).collect())
    }

    pub fn today(&self) -> Option<Date> {
        self.names.get("today")?.json.as_str()?.parse().ok()
    }
}

/// Its values can be large, and secret.
impl fmt::Debug for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").finish_non_exhaustive()
    }
}
