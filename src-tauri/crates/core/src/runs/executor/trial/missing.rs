//! The columns that a plan names and its data does not have.

use super::sampled::{Sampled, SampledKind};
use super::seen::{PATH, Seen, TableAt};
use countersign_model::plan::{Args, Verify};
use countersign_model::problem::Problem;
use countersign_model::template::{column_key, nearest_column, slips};
use countersign_model::words;
use serde::Serialize;
use serde_json::Value;
use specta::Type;
use std::collections::HashMap;

const COLUMNS_LISTED: usize = 12;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct MissingColumn {
    /// A warning, since the file may be another by the time of a run.
    pub problem: Problem,
    pub fix: Option<ColumnFix>,
}

/// An edit of the step that names the nearest column instead.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct ColumnFix {
    pub nearest: String,
    /// The keys and places that lead to the value in the step, such as `with`, `on`, `0`.
    pub path: Vec<String>,
    /// The edit applies only while the step still has this there.
    #[specta(type = specta_typescript::Unknown)]
    pub was: Value,
    #[specta(type = specta_typescript::Unknown)]
    pub now: Value,
}

pub(super) fn all(seen: &Seen) -> Vec<MissingColumn> {
    let (program, mut found) = (seen.program(), Vec::new());
    let steps = 0..program.outline.nodes.len();
    let results = steps.clone().filter_map(|index| {
        Some((program.step(index).id.as_str(), Seen::sampled_parts(seen.own_result(index)?)))
    });
    let (results, mut items) = (results.collect(), HashMap::new());
    for index in steps {
        let item = items.entry(program.fan_of(index));
        let item = item.or_insert_with(|| seen.items(index).map(|list| list.sampled_entry("item"))).as_ref();
        Search { seen, index, results: &results, item, row: None, found: &mut found }.in_step();
    }
    found
}

struct Search<'a> {
    seen: &'a Seen<'a>,
    index: usize,
    /// The parts of each step's result, by its id.
    results: &'a HashMap<&'a str, Vec<Sampled>>,
    item: Option<&'a Sampled>,
    /// While a formula over rows is looked at.
    row: Option<Sampled>,
    found: &'a mut Vec<MissingColumn>,
}

fn path_of(parts: &[&str]) -> Vec<String> {
    parts.iter().map(ToString::to_string).collect()
}

fn below(path: &[String], part: impl ToString) -> Vec<String> {
    [path, &[part.to_string()]].concat()
}

/// The names of the row or the record at this path, if they are known.
fn names_in(whole: &Sampled, path: &[String]) -> Option<Vec<String>> {
    let path = match (whole.kind, path) {
        (SampledKind::Table, [place, rest @ ..]) if place.parse::<usize>().is_ok() => rest,
        (SampledKind::Record, _) => path,
        _ => return None,
    };
    match path {
        [] => Some(whole.columns.iter().map(|it| it.name.clone()).collect())
            .filter(|_| !whole.columns.is_empty()),
        [name, rest @ ..] => names_in(whole.columns.iter().find(|it| it.name == *name)?, rest),
    }
}

fn has_braces(text: &str) -> bool {
    text.contains("{{") || text.contains("{%")
}

fn is_among(name: &str, columns: &[String]) -> bool {
    columns.iter().any(|column| column_key(column) == column_key(name))
}

impl Search<'_> {
    fn in_step(&mut self) {
        let step = self.seen.program().step(self.index);
        let expressions = [
            ("when", &step.when),
            ("for_each", &step.for_each),
            ("item_key", &step.item_key),
            ("check", &step.check),
        ];
        for (key, expression) in expressions {
            expression.iter().for_each(|it| self.in_source(it, true, &path_of(&[key])));
        }
        let spec = step.tool.as_ref().and_then(|tool| self.seen.spec(tool));
        self.in_arguments(&step.with, spec.map_or(&Value::Null, |it| &it.arguments), &path_of(&["with"]));
        if step.tool.as_deref() == Some("table.join") && !step.with.contains_key("right_on") {
            self.in_second_table(&step.with);
        }
        step.undo
            .iter()
            .for_each(|undo| self.in_arguments(&undo.with, &Value::Null, &path_of(&["undo", "with"])));
        match &step.verify {
            Some(Verify::Tool { with, .. }) => {
                self.in_arguments(with, &Value::Null, &path_of(&["verify", "with"]))
            }
            Some(Verify::Model { question, .. }) => {
                self.in_source(question, false, &path_of(&["verify", "question"]))
            }
            _ => {}
        }
        if let Some(check) = step.verify.as_ref().and_then(Verify::check) {
            self.in_source(check, true, &path_of(&["verify", "check"]));
        }
    }

    fn in_arguments(&mut self, with: &Args, schema: &Value, path: &[String]) {
        if schema["additionalProperties"]["x-formula"] == true {
            // A formula also sees the columns that the others compute.
            self.row = self.shape_of("rows").filter(|row| !row.columns.is_empty());
            if let Some(row) = &mut self.row {
                let is_new = |name: &&String| row.columns.iter().all(|it| it.name != **name);
                let new: Vec<_> =
                    with.keys().filter(is_new).map(|name| Sampled::of_no_values(name)).collect();
                row.columns.extend(new);
            }
        }
        if let Some(table) = schema["propertyNames"]["x-column"].as_str() {
            self.in_names(with, table, path);
        }
        for (name, value) in with {
            let own = schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]);
            self.in_value(value, own, None, &below(path, name));
        }
    }

    /// A map whose names are columns.
    fn in_names(&mut self, map: &Args, table: &str, path: &[String]) {
        let Some(columns) = self.columns_of(table) else { return };
        for name in map.keys().filter(|name| !name.is_empty() && !is_among(name, &columns)) {
            let mended = nearest_column(name, &columns).filter(|it| !map.contains_key(*it)).map(|nearest| {
                let renamed =
                    map.iter().map(|(key, it)| (if key == name { nearest } else { key }.clone(), it.clone()));
                (nearest.clone(), renamed.collect())
            });
            self.add(name, &columns, path, &map.clone().into(), mended);
        }
    }

    /// `table` is the argument whose columns the list around the value names.
    fn in_value(&mut self, value: &Value, schema: &Value, table: Option<&str>, path: &[String]) {
        let table = schema["x-column"].as_str().or(table);
        match (value, table) {
            (Value::String(name), Some(table)) if !has_braces(name) => {
                let lacking = self.columns_of(table).filter(|it| !name.is_empty() && !is_among(name, it));
                let Some(columns) = lacking else { return };
                let mended = nearest_column(name, &columns).map(|it| (it.clone(), Value::from(it.as_str())));
                self.add(name, &columns, path, value, mended);
            }
            (Value::String(text), _) => {
                self.in_source(text, schema["x-formula"] == true && !has_braces(text), path)
            }
            (Value::Array(items), _) => {
                let places = items.iter().enumerate();
                places.for_each(|(at, item)| self.in_value(item, &schema["items"], table, &below(path, at)));
            }
            (Value::Object(fields), _) => self.in_arguments(fields, schema, path),
            _ => {}
        }
    }

    fn shape_of(&self, argument: &str) -> Option<Sampled> {
        // A read that works has all its columns, even those that it names because the file has no header.
        if argument == PATH && self.seen.own_result(self.index).is_some() {
            return None;
        }
        Some(self.seen.table(self.index, &TableAt::Argument { name: argument.into() })?.sampled_entry("row"))
    }

    fn columns_of(&self, argument: &str) -> Option<Vec<String>> {
        names_in(&self.shape_of(argument)?, &[])
    }

    /// A join looks for the same names in the second table, until it is told that table's own.
    fn in_second_table(&mut self, with: &Args) {
        let (Some(left), Some(right)) = (self.columns_of("left"), self.columns_of("right")) else { return };
        let on = with.get("on").map(|on| on.as_array().map_or(std::slice::from_ref(on), Vec::as_slice));
        let on: Vec<&str> = on.into_iter().flatten().filter_map(Value::as_str).collect();
        let Some(name) = on.iter().find(|name| is_among(name, &left) && !is_among(name, &right)) else {
            return;
        };
        let mended = nearest_column(name, &right).map(|nearest| {
            (nearest.clone(), on.iter().map(|it| if it == name { nearest.as_str() } else { it }).collect())
        });
        self.add(name, &right, &path_of(&["with", "right_on"]), &Value::Null, mended);
        if let Some(last) = self.found.last_mut() {
            last.problem.message = format!("The second table has no column called “{name}”.");
            last.problem.field = Some("with.on".into());
        }
    }

    fn in_source(&mut self, source: &str, is_expression: bool, path: &[String]) {
        for slip in slips(source, is_expression, &|path| self.names_at(path)) {
            let mended = slip.mended.map(|(nearest, source)| (nearest, source.into()));
            self.add(&slip.name, &slip.among, path, &source.into(), mended);
        }
    }

    /// The names of a step's own results are left to the check of the plan, which knows them from the tool.
    fn names_at(&self, path: &[String]) -> Option<Vec<String>> {
        let (id, part, rest) = match path {
            [root, rest @ ..] if root == "item" => return names_in(self.item?, rest),
            [root, rest @ ..] if root == "row" => return names_in(self.row.as_ref()?, rest),
            [root, part, rest @ ..] if root == "output" => {
                (&self.seen.program().step(self.index).id, part, rest)
            }
            [root, id, output, part, rest @ ..] if root == "steps" && output == "output" => (id, part, rest),
            _ => return None,
        };
        names_in(self.results.get(id.as_str())?.iter().find(|it| it.name == *part)?, rest)
    }

    fn add(
        &mut self,
        name: &str,
        among: &[String],
        path: &[String],
        was: &Value,
        mended: Option<(String, Value)>,
    ) {
        let hint = match (&mended, among.split_at_checked(COLUMNS_LISTED).filter(|it| !it.1.is_empty())) {
            (Some((nearest, _)), _) => format!("The nearest is “{nearest}”."),
            (None, Some((first, rest))) => {
                format!("The columns are {} and {} more.", first.join(", "), rest.len())
            }
            (None, None) => format!("The columns are {}.", words::list(among)),
        };
        let problem = Problem::warning(format!("There is no column called “{name}”."), hint)
            .in_step(&self.seen.program().step(self.index).id)
            .in_field(path.join("."));
        let fix =
            mended.map(|(nearest, now)| ColumnFix { nearest, path: path.to_vec(), was: was.clone(), now });
        self.found.push(MissingColumn { problem, fix });
    }
}
