//! SQLite databases. A statement reaches its connection's one file, and never Countersign's own.

use super::declared::Declared;
use super::lists::Bound;
use super::{Rows, check_count, decimals, meant, refused};
use crate::platform::RealPath;
use crate::tools::connections::kind::{Icon, Input, Kind, Setting, Settings, Topic, Trial};
use crate::tools::connections::{Tested, check};
use crate::tools::net::Deadline;
use crate::tools::toolbox::POLL;
use crate::tools::{Call, ToolError, Verdict, root_cause};
use countersign_model::risk::Effect;
use countersign_model::words;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::types::{Value as Stored, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

const WAIT_FOR_LOCK: Duration = Duration::from_secs(5);
const HARMLESS_PRAGMAS: &[&str] = &[
    "table_info",
    "table_xinfo",
    "table_list",
    "index_list",
    "index_info",
    "foreign_key_list",
    "data_version",
];

fn failure(cause: rusqlite::Error) -> ToolError {
    match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => ToolError::not_done(
            "Another program has the database locked.",
            "Nothing was changed. Try again when it is done.",
        ),
        Some(ErrorCode::ReadOnly) => refused("it is open for reading only"),
        Some(ErrorCode::AuthorizationForStatementDenied) => {
            refused("a step cannot reach other files or change settings")
        }
        _ => refused(&cause.to_string()),
    }
}

fn open(service: &SqliteService, data_folder: &Path, flags: OpenFlags) -> Result<Connection, ToolError> {
    let path = service.path.real().map_err(|cause| {
        let message =
            format!("The database {} cannot be opened: {}.", service.path.display(), root_cause(&cause));
        ToolError::not_done(message, "Check the file in the connection's settings.")
    })?;
    if path.starts_with(data_folder) {
        return Err(ToolError::not_done(
            "That is Countersign's own data, which no step may use.",
            "Choose another database.",
        ));
    }
    let mut database = Connection::open_with_flags(path, flags).map_err(failure)?;
    database.busy_timeout(WAIT_FOR_LOCK).map_err(failure)?;
    database.execute_batch("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL").map_err(failure)?;
    let authorise = |asked: AuthContext| match asked.action {
        AuthAction::Attach { .. } => Authorization::Deny,
        AuthAction::Pragma { pragma_name, .. } if !HARMLESS_PRAGMAS.contains(&pragma_name) => {
            Authorization::Deny
        }
        _ => Authorization::Allow,
    };
    database.authorizer(Some(authorise)).map_err(failure)?;
    Ok(database)
}

/// Does the work on another thread, and interrupts it once the deadline has passed.
fn interruptible<T: Send>(
    database: &mut Connection,
    deadline: Deadline,
    work: impl FnOnce(&Connection) -> Result<T, ToolError> + Send,
) -> Result<T, ToolError> {
    let (interrupt, (sender, finished)) = (database.get_interrupt_handle(), channel());
    std::thread::scope(|scope| {
        scope.spawn(move || drop(sender.send(work(database))));
        loop {
            match finished.recv_timeout(POLL) {
                Ok(Err(_)) if deadline.has_passed() => {
                    return Err(deadline.error(Verdict::NotDone, "The statement"));
                }
                Ok(result) => return result,
                Err(RecvTimeoutError::Timeout) if deadline.has_passed() => interrupt.interrupt(),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(refused("it gave no answer")),
            }
        }
    })
}

fn stored(value: &Value, is_text: bool) -> Result<Stored, ToolError> {
    Ok(match value {
        Value::Null => Stored::Null,
        Value::Bool(yes) => Stored::Integer((*yes).into()),
        Value::Number(number) if is_text => Stored::Text(number.to_string()),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => Stored::Integer(whole),
            None if decimals::fits_double(number) => number.as_f64().into(),
            None => decimals::whole(number).map(Stored::Integer).ok_or_else(|| {
                ToolError::not_done(
                    format!("SQLite would round {number}, as it keeps only 15 digits of a number."),
                    "Nothing was changed. Keep such values in a TEXT column, or round them in the plan.",
                )
            })?,
        },
        Value::String(text) => Stored::Text(text.clone()),
        Value::Array(items) if is_text => {
            let spelt = |item: &Value| if item.is_number() { item.to_string().into() } else { item.clone() };
            Stored::Text(items.iter().map(spelt).collect::<Value>().to_string())
        }
        other => Stored::Text(other.to_string()),
    })
}

fn prepare<'a>(
    database: &'a Connection,
    bound: &Bound,
    declared: &Declared,
) -> Result<rusqlite::Statement<'a>, ToolError> {
    let meant = meant::of(database, bound, declared)
        .map_err(|why| ToolError::not_done(why, "Nothing was changed. Correct the value or the step."))?;
    let mut statement = database.prepare(&meant.text).map_err(failure)?;
    for number in 1..=statement.parameter_count() {
        if let Some(name) = statement.parameter_name(number).filter(|name| !name.starts_with('?')) {
            return Err(refused(&format!("{name} has no value. Write $1, $2 and so on")));
        }
        let place = number - 1;
        let stored = match meant.values.get(&place) {
            Some(value) => stored(value, false)?,
            None => stored(bound.values.get(place).unwrap_or(&Value::Null), declared.is_text(place))?,
        };
        statement.raw_bind_parameter(number, stored).map_err(failure)?;
    }
    Ok(statement)
}

pub(super) fn read(
    call: &Call,
    service: &SqliteService,
    query: &Bound,
    rows: &mut Rows,
) -> Result<(), ToolError> {
    let mut database = open(service, call.data_folder, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    interruptible(&mut database, call.time_limit(), |database| {
        let declared = Declared::load(database, &query.statement.columns).map_err(failure)?;
        let mut statement = prepare(database, query, &declared)?;
        if !statement.readonly() {
            return Err(refused("it is open for reading only"));
        }
        rows.name_columns(statement.column_names());
        let places: Vec<u32> = statement.column_names().map(|name| declared.places(name)).collect();
        let mut found = statement.raw_query();
        while let Some(row) = found.next().map_err(failure)? {
            rows.push(places.iter().enumerate().map(|(at, places)| {
                match row.get_ref(at).unwrap_or(ValueRef::Null) {
                    ValueRef::Null => Value::Null,
                    ValueRef::Integer(number) => decimals::with_places(number.into(), *places),
                    ValueRef::Real(number) => decimals::of_double(number)
                        .map_or(number.into(), |exact| decimals::with_places(exact, *places)),
                    ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
                    ValueRef::Blob(bytes) => format!("\\x{}", hex::encode(bytes)).into(),
                }
            }))?;
        }
        Ok(())
    })
}

/// Closing the database before the commit rolls everything back.
pub(super) fn change(call: &Call, service: &SqliteService, statements: &[Bound]) -> Result<u64, ToolError> {
    let mut database = open(service, call.data_folder, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    let changed = interruptible(&mut database, call.time_limit(), |database| {
        database.execute_batch("BEGIN IMMEDIATE").map_err(failure)?;
        statements.iter().try_fold(0, |changed, bound| {
            let declared = Declared::load(database, &bound.statement.columns).map_err(failure)?;
            let (before, mut prepared) = (database.total_changes(), prepare(database, bound, &declared)?);
            let mut returned = prepared.raw_query();
            while returned.next().map_err(failure)?.is_some() {}
            // After a statement that changes no rows, the count is still that of the one before.
            Ok(changed + if database.total_changes() == before { 0 } else { database.changes() })
        })
    })?;
    check_count(call.with, changed)?;
    database.execute_batch("COMMIT").map(|()| changed).map_err(|cause| match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::ConstraintViolation) => failure(cause),
        _ => ToolError::new(
            Verdict::Unknown,
            format!("Saving the change failed: {cause}."),
            "Check whether it is there.",
        ),
    })
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct SqliteService {
    pub path: PathBuf,
    pub effect: Effect,
}

impl Settings for SqliteService {
    fn describe() -> Kind {
        Kind {
            label: "SQLite database",
            topic: Topic::Databases,
            icon: Icon::Disk,
            purpose: "Look up and change rows in a database file",
            help: "An SQLite database, for db.query and db.execute",
            example_name: "stock",
            summary: "{path}",
            fields: vec![
                Setting::new("path", "Database file", Input::File)
                    .wide()
                    .required_flag("path PATH", "The database file"),
                Setting::class("The class of its changes"),
            ],
            ..Kind::default()
        }
    }

    fn address(&self) -> String {
        self.path.display().to_string()
    }

    fn check(&self, _: bool) -> crate::Result<()> {
        check::full_path(&self.path, "database")
    }

    fn test(&self, Trial { data_folder, .. }: Trial) -> Result<Tested, ToolError> {
        let count = "SELECT count(*) FROM sqlite_schema WHERE type = 'table'";
        let tables = open(self, data_folder, OpenFlags::SQLITE_OPEN_READ_ONLY)?
            .query_row(count, [], |row| row.get::<_, u32>(0));
        Ok(format!("The database opened. It has {}.", words::count(tables.map_err(failure)?, "table")).into())
    }

    fn effect(&self) -> Option<Effect> {
        Some(self.effect)
    }
}
