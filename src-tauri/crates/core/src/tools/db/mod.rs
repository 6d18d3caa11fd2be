//! `db.query` and `db.execute`, on SQLite and PostgreSQL. Values are always bound, never joined into SQL.

mod affected;
mod columns;
mod decimals;
mod declared;
mod deeds;
mod functions;
mod grammar;
mod lineage;
mod lists;
mod meant;
mod operands;
pub(super) mod postgres;
mod sql;
pub(super) mod sqlite;

pub(crate) use lineage::column_source;

use super::args::{Arguments, as_text};
use super::connections::{Connection, Service};
use super::fields::{self, Sent};
use super::spec::{Field, Group, MAX_OUTPUT_BYTES};
use super::tables::{self, PREVIEW_ROWS, Row};
use super::{Call, Output, Preview, Tool, ToolError, limits, net};
use affected::Fate;
use columns::{Column, Use};
use countersign_model::outcome::RowChange;
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, Decides, Doubt, ToolSpec, is_unknown};
use countersign_model::words;
use deeds::Deed;
use lists::Bound;
use serde_json::{Value, json};
use sql::{Dialect, Statement};
use std::collections::HashSet;
use std::sync::Arc;

const DATABASES: Group = Group { name: "Databases", timeout_seconds: 120, calls_per_minute: 12_000 };
const TRANSACTION_VERBS: &[&str] = &["begin", "start", "commit", "end", "rollback", "abort", "prepare"];

pub(super) fn tools() -> Vec<Arc<dyn Tool>> {
    let arguments = || {
        [
            Field::connection("database", "The database."),
            Field::long_text("sql", "SQL", "Write $1, $2 and so on where values go.").with("x-literal", true),
            Field::new(
                "params",
                "Values",
                "The values for $1, $2 and so on. For a list, write IN ($1).",
                json!({ "type": "array" }),
            )
            .optional(),
        ]
    };
    let expected = Field::whole_number(
        "expect_rows",
        "Expected rows",
        "If another number of rows would change, none does.",
    );
    vec![
        Arc::new(DbQuery(DATABASES.tool(
            ["db.query", "Look up in a database", "Fetches rows. The database itself refuses any change."],
            arguments(),
            tables::output_fields(),
        ))),
        Arc::new(DbExecute(DATABASES.tool(
            [
                "db.execute",
                "Change a database",
                "Runs statements as one transaction: all of it happens, or none.",
            ],
            arguments().into_iter().chain([expected.optional()]),
            [Field::whole_number("count", "Rows changed", "How many rows were added, changed or deleted.")],
        ))),
    ]
}

/// The rows of a query, as they arrive.
struct Rows {
    columns: Vec<String>,
    kept: Vec<Row>,
    /// How many to keep. The others are only counted.
    room: usize,
    count: usize,
    bytes: usize,
}

impl Rows {
    fn keeping(room: usize) -> Self {
        Self { columns: Vec::new(), kept: Vec::new(), room, count: 0, bytes: 0 }
    }

    fn name_columns<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) {
        self.columns = tables::distinct(names.into_iter().map(String::from));
    }

    fn push(&mut self, values: impl Iterator<Item = Value>) -> Result<(), ToolError> {
        self.count += 1;
        if self.kept.len() < self.room {
            let row: Row = self.columns.iter().cloned().zip(values).collect();
            self.bytes +=
                row.iter().map(|(name, value)| name.len() + as_text(value).len() + 4).sum::<usize>();
            self.kept.push(row);
        }
        if self.bytes > MAX_OUTPUT_BYTES as usize {
            Err(limits::too_large("The result", MAX_OUTPUT_BYTES.into()))
        } else {
            Ok(())
        }
    }
}

fn values_of(with: &Args) -> &[Value] {
    with.get("params").and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The step's statements, if they can run with the values that it gives.
fn statements(with: &Args, connection: Option<&Connection>) -> Result<Vec<Statement>, String> {
    let sql = with.text("sql");
    if is_unknown(&sql) {
        return Err(
            "A value cannot be joined into SQL. Write $1 in its place, and list it under params.".into()
        );
    }
    let is_sqlite = connection.is_some_and(|connection| matches!(connection.service, Service::Sqlite(_)));
    let statements = sql::split(&sql, if is_sqlite { Dialect::Sqlite } else { Dialect::Postgres })?;
    let needed = statements.iter().flat_map(Statement::places).map(|place| place + 1).max().unwrap_or(0);
    let given = values_of(with).len();
    if statements.is_empty() {
        Err("The SQL is empty.".into())
    } else if statements.iter().any(|statement| statement.pieces[0].is(TRANSACTION_VERBS)) {
        Err("The step is one transaction already. Leave out BEGIN, COMMIT and ROLLBACK.".into())
    } else if needed != given && !with.get("params").is_some_and(Value::is_string) {
        let places = words::count(needed, "value");
        Err(format!("The SQL has places for {places}, written $1, $2 and so on, but the step gives {given}."))
    } else {
        statements.iter().try_for_each(|statement| lists::bind(statement, values_of(with)).map(drop))?;
        Ok(statements)
    }
}

fn correct_the_step(why: String) -> ToolError {
    ToolError::not_done(why, "Correct the step.")
}

fn bound<'a>(statement: &'a Statement, call: &Call) -> Result<Bound<'a>, ToolError> {
    lists::bind(statement, values_of(call.with)).map_err(correct_the_step)
}

fn statements_of(call: &Call) -> Result<Vec<Statement>, ToolError> {
    statements(call.with, call.connection).map_err(correct_the_step)
}

/// Each value under the name of its column. One that has none may decide anything.
fn sent(with: &Args, statements: &[Statement]) -> Vec<Sent> {
    let Some(Value::Array(values)) = with.get("params") else {
        return with.get("params").map(|unknown| fields::sent("/params", unknown)).unwrap_or_default();
    };
    let one = |Use { place, column, .. }: &Use| {
        let (pointer, value) = (format!("/params/{place}"), as_text(values.get(*place)?));
        Some(match column {
            Column::Named(name) => Sent::named(&pointer, name, &value),
            _ => Sent {
                decides: Some(Decides::Command),
                ..Sent::named(&pointer, &format!("${}", place + 1), &value)
            },
        })
    };
    statements.iter().flat_map(|statement| &statement.columns.uses).filter_map(one).collect()
}

/// `original` is the statement whose values the query uses.
fn read(call: &Call, query: &Statement, original: &Statement, rows: &mut Rows) -> Result<(), ToolError> {
    let query = bound(query, call)?;
    match call.connection.map(|connection| &connection.service) {
        Some(Service::Sqlite(service)) => sqlite::read(call, service, &query, rows),
        Some(Service::Postgres(service)) => {
            postgres::read(call, service, &query, &bound(original, call)?, rows)
        }
        _ => Err(net::no_connection()),
    }
}

/// "Delete rows from orders and add rows to archive"
fn in_words(deeds: &[&Deed], expected_rows: Option<u64>) -> String {
    let mut said = HashSet::new();
    let parts: Vec<String> =
        deeds.iter().map(|deed| deed.words.clone()).filter(|it| said.insert(it.clone())).collect();
    let mut text = words::list(&parts);
    if let Some(expected) = expected_rows.map(|count| words::count(count, "row")) {
        text = match parts.len() == 1 && text.split(' ').nth(1) == Some("rows") {
            true => text.replacen("rows", &format!("exactly {expected}"), 1),
            false => format!("{text} (expecting {expected})"),
        };
    }
    let (first, rest) = text.split_at(text.ceil_char_boundary(1));
    format!("{}{rest}", first.to_uppercase())
}

/// Says which arguments the sentence gives. It puts the SQL on one line, which only some SQL means the same on.
fn citing(action: Action, with: &Args, sent: &[Sent]) -> Action {
    let sql = with.text("sql");
    let has_loose_spaces =
        |quoted: &str| words::one_line(quoted) != quoted.trim_matches(' ') || quoted.contains("  ");
    let needs_its_spacing = sql.contains("--")
        || sql.contains(['\\', '[', '`'])
        || sql.split('$').skip(1).any(|rest| !rest.starts_with(|it: char| it.is_ascii_digit()))
        || ['\'', '"'].iter().any(|mark| sql.split(*mark).skip(1).step_by(2).any(has_loose_spaces));
    let line = words::one_line(&sql);
    let is_whole =
        !needs_its_spacing && action.sentence.contains(&format!("“{}”", line.trim_end_matches(';')));
    let is_used = |place| sent.iter().any(|it| it.pointer == format!("/params/{place}"));
    let has_all_values = fields::are_all_said(sent) && (0..values_of(with).len()).all(is_used);
    action
        .quoting(["connection", "sql"])
        .quoting(has_all_values.then_some("params"))
        .implying(is_whole.then_some("sql"))
}

/// SQLite has no permissions and reaches nothing but its file. Code in PostgreSQL can even run programs.
fn doubt(statement: &Statement) -> Option<Doubt> {
    let what = statement.deeds.iter().find_map(|deed| deed.unknown.as_ref())?;
    Some(match statement.dialect {
        Dialect::Sqlite if deeds::cannot_delete(&statement.pieces) => Doubt::about(what, &[Effect::Write]),
        Dialect::Sqlite => Doubt::about(what, &[Effect::Write, Effect::Delete]),
        Dialect::Postgres => Doubt::about(what, &Effect::CHANGES),
    })
}

/// Asked before the transaction is committed.
fn check_count(with: &Args, changed: u64) -> Result<(), ToolError> {
    match with.number("expect_rows") {
        Some(expected) if expected != changed => Err(ToolError::not_done(
            format!(
                "The step would have changed {} instead of the expected {expected}.",
                words::count(changed, "row")
            ),
            "Nothing was changed. Check the data, or correct the step.",
        )),
        _ => Ok(()),
    }
}

fn refused(why: &str) -> ToolError {
    let message = format!("The database refused: {}.", why.trim_end_matches('.'));
    ToolError::not_done(message, "Nothing was changed. Correct the step or the data, and try again.")
}

struct DbQuery(ToolSpec);

impl Tool for DbQuery {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn action(&self, with: &Args, connection: Option<&Connection>) -> Result<Action, String> {
        let statements = statements(with, connection)?;
        let [query] = &statements[..] else { return Err("A look-up is one statement.".into()) };
        let (name, sent) = (with.text("connection"), sent(with, &statements));
        let (sql, values) = (words::excerpt(&query.text, 200), fields::in_words(&sent));
        Ok(citing(Action::new(Effect::Read, format!("Look up rows in {name}: “{sql}”{values}")), with, &sent))
    }

    fn run(&self, call: &Call) -> Result<Output, ToolError> {
        let mut rows = Rows::keeping(usize::MAX);
        statements_of(call)?.iter().try_for_each(|query| read(call, query, query, &mut rows))?;
        Ok(tables::listed(&rows.columns, rows.kept).into())
    }
}

struct DbExecute(ToolSpec);

impl Tool for DbExecute {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn action(&self, with: &Args, connection: Option<&Connection>) -> Result<Action, String> {
        let statements = statements(with, connection)?;
        let deeds: Vec<&Deed> = statements.iter().flat_map(|statement| &statement.deeds).collect();
        let has = |effect| deeds.iter().any(|deed| deed.effect == effect);
        let class = connection.and_then(|connection| connection.service.effect()).unwrap_or(Effect::Write);
        let effect = match class {
            Effect::Payment | Effect::Deploy => class,
            _ if has(Effect::Permission) => Effect::Permission,
            Effect::Write if has(Effect::Delete) => Effect::Delete,
            _ => class,
        };
        let what = in_words(&deeds, with.number("expect_rows"));
        let (name, sent) = (with.text("connection"), sent(with, &statements));
        let sql: Vec<String> = statements.iter().map(|statement| words::one_line(&statement.text)).collect();
        let sentence =
            format!("{what} in the database {name}: “{}”{}", sql.join("; "), fields::in_words(&sent));
        let doubt = statements.iter().find_map(doubt);
        let action = Action {
            warnings: doubt.iter().map(|doubt| format!("{}.", doubt.why)).collect(),
            doubt,
            decisive: [vec![with.decisive("sql", Decides::Command)], fields::decisive(&sent, effect)]
                .concat(),
            how_to_check: format!(
                "Look at the rows in {name}. Either all of the change is there, or none of it."
            ),
            ..Action::new(effect, fields::classed(effect, &[Effect::Write, Effect::Delete], None, sentence))
        };
        // The class that a person gave the connection holds too, unless it is only "changes data".
        Ok(citing(action, with, &sent)
            .implying(with.number("expect_rows").map(|_| "expect_rows"))
            .also(deeds.iter().map(|deed| deed.effect).chain(Some(class).filter(|it| *it != Effect::Write))))
    }

    fn run(&self, call: &Call) -> Result<Output, ToolError> {
        let statements = statements_of(call)?;
        let statements = statements.iter().map(|it| bound(it, call)).collect::<Result<Vec<_>, _>>()?;
        let changed = match call.connection.map(|connection| &connection.service) {
            Some(Service::Sqlite(service)) => sqlite::change(call, service, &statements)?,
            Some(Service::Postgres(service)) => postgres::change(call, service, &statements)?,
            _ => return Err(net::no_connection()),
        };
        Ok(json!({ "count": changed }).into())
    }

    fn changes(&self, call: &Call) -> Option<Preview> {
        let statements = statements_of(call).ok()?;
        let [statement] = statements.as_slice() else { return None };
        let (query, Some(fate)) = statement.affected_rows.as_ref()? else { return None };
        let set = if let Fate::Updated(set) = fate { set.as_slice() } else { &[] };
        let values: String = set.iter().map(|(_, value)| format!(", {value}")).collect();
        let query = grammar::respelt(query.replacen("SELECT *", &format!("SELECT *{values}"), 1));
        let mut rows = Rows::keeping(PREVIEW_ROWS);
        read(call, &sql::split(&query, statement.dialect).ok()?.pop()?, statement, &mut rows).ok()?;
        let own = rows.columns.get(..rows.columns.len().checked_sub(set.len())?)?;
        let places: Vec<usize> = set
            .iter()
            .map(|(name, _)| own.iter().position(|it| it.eq_ignore_ascii_case(name)))
            .collect::<Option<_>>()?;
        let changed = rows.kept.iter().map(|row| {
            let mut before = tables::changes::cells(row, &rows.columns);
            let (values, mut after) = (before.split_off(own.len()), before.clone());
            places.iter().zip(values).for_each(|(at, value)| after[*at] = value);
            RowChange {
                before: Some(before).filter(|_| !matches!(fate, Fate::Added)),
                after: Some(after).filter(|_| !matches!(fate, Fate::Removed)),
            }
        });
        Some(tables::changes::preview(own.to_vec(), changed, rows.count))
    }

    /// Only reads. Running the statement and rolling it back would fire triggers and use up sequence numbers.
    fn preview(&self, call: &Call) -> Result<Option<Preview>, ToolError> {
        let statements = statements_of(call)?;
        let affected = |statement: &Statement| {
            let mut rows = Rows::keeping(PREVIEW_ROWS);
            let query = sql::split(&statement.affected_rows.as_ref()?.0, statement.dialect).ok()?.pop()?;
            Some(read(call, &query, statement, &mut rows).map(|()| rows))
        };
        let mut lines = Vec::new();
        for statement in &statements {
            let outcome = match affected(statement) {
                Some(Ok(rows)) if statements.len() == 1 => {
                    return Ok(Some(tables::preview(&rows.columns, &rows.kept, rows.count)));
                }
                Some(Ok(rows)) => format!("{}, as the data is now.", words::count(rows.count, "row")),
                Some(Err(error)) => format!("Its rows could not be counted. {}", error.message),
                None => "Its effect cannot be counted in advance.".into(),
            };
            lines.push(format!("{}\n{outcome}", words::one_line(&statement.text)));
        }
        Ok(Some(Preview::Text { text: lines.join("\n\n") }))
    }
}
