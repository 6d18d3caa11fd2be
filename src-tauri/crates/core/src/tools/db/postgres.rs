//! PostgreSQL. Values travel as text both ways, so that every type works and no digit is lost.

use super::lists::{self, Bound};
use super::sql::Dialect;
use super::{Rows, check_count, correct_the_step, decimals, functions, refused};
use crate::tools::args::as_text;
use crate::tools::connections::kind::{Icon, Input, Kind, Setting, Settings, Topic, Trial};
use crate::tools::connections::{Tested, check};
use crate::tools::net::{self, Deadline};
use crate::tools::{Call, ToolError, Verdict, root_cause, tls};
use countersign_model::risk::Effect;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::PathBuf;
use std::time::Duration;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::Severity;
use tokio_postgres::types::private::BytesMut;
use tokio_postgres::types::{Format, IsNull, Kind as TypeKind, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Column, Config, SimpleQueryMessage};
use tokio_postgres_rustls::MakeRustlsConnect;

const TIME_TO_CANCEL: Duration = Duration::from_secs(2);

struct Session {
    client: Client,
    tls: MakeRustlsConnect,
}

pub(super) fn failure(cause: tokio_postgres::Error) -> ToolError {
    match cause.as_db_error() {
        Some(error) => refused(
            &[Some(error.message()), error.detail()].into_iter().flatten().collect::<Vec<_>>().join(". "),
        ),
        None => {
            let message = format!("The connection to the database broke: {}.", root_cause(&cause));
            ToolError::not_done(message, "Nothing was changed. Try again.")
        }
    }
}

impl Session {
    async fn open(
        service: &PostgresService,
        secret: Option<&str>,
        deadline: Deadline<'_>,
    ) -> Result<Self, ToolError> {
        let mut config = Config::new();
        config.host(&service.host).port(service.port).dbname(&service.database).user(&service.user);
        config.application_name("Countersign").password(secret.unwrap_or_default());
        config.ssl_mode(if service.encrypted { SslMode::Require } else { SslMode::Disable });
        let tls = MakeRustlsConnect::new(if service.encrypted {
            tls::trusting(service.certificate.as_deref())?
        } else {
            tls::unused()?
        });
        let connect = async {
            config.connect(tls.clone()).await.map_err(|cause| match cause.as_db_error() {
                Some(_) => ToolError {
                    hint: "Check the database's name, the user and the password.".into(),
                    ..failure(cause)
                },
                None => net::unreachable(&service.host, &cause),
            })
        };
        let (client, connection) = deadline.before_effect("Connecting to the database", connect).await?;
        tokio::spawn(connection);
        Ok(Self { client, tls })
    }

    async fn for_call(call: &Call<'_>, service: &PostgresService) -> Result<Self, ToolError> {
        Self::open(service, call.secret()?.as_deref().map(String::as_str), call.time_limit()).await
    }

    /// Does the work in a transaction, which stays open. Dropping the session rolls it back.
    async fn transact<T>(
        &self,
        mode: &str,
        deadline: Deadline<'_>,
        work: impl Future<Output = Result<T, ToolError>>,
    ) -> Result<T, ToolError> {
        // The server's own limit ends the statement even if this program dies.
        let limit = (deadline.left() + TIME_TO_CANCEL).as_millis().min(i32::MAX as u128);
        let begin = format!(
            "BEGIN {mode}; SET LOCAL statement_timeout = {limit}; SET LOCAL DateStyle = ISO; \
             SET LOCAL standard_conforming_strings = on"
        );
        let begin_and_work = async {
            self.client.batch_execute(&begin).await.map_err(failure)?;
            work.await
        };
        let result = deadline.before_effect("The statement", begin_and_work).await;
        if result.is_err() && deadline.has_passed() {
            drop(
                tokio::time::timeout(
                    TIME_TO_CANCEL,
                    self.client.cancel_token().cancel_query(self.tls.clone()),
                )
                .await,
            );
        }
        result
    }

    /// The server cannot tell the type of a value that only the step's other statements use.
    async fn prepare(&self, bound: &Bound<'_>) -> Result<tokio_postgres::Statement, ToolError> {
        let used: Vec<usize> = bound.statement.places().collect();
        let places = 0..used.iter().max().map_or(0, |last| last + 1);
        let types: Vec<Type> =
            places.map(|place| if used.contains(&place) { Type::UNKNOWN } else { Type::TEXT }).collect();
        self.client.prepare_typed(&bound.text, &types).await.map_err(failure)
    }

    async fn execute(
        &self,
        statement: &tokio_postgres::Statement,
        values: &[Value],
    ) -> Result<u64, ToolError> {
        if let Some(place) =
            values.iter().zip(statement.params()).position(|(value, kind)| !fits(value, kind))
        {
            return Err(correct_the_step(lists::misplaced(place, Dialect::Postgres)));
        }
        let values: Vec<AsText> = values.iter().take(statement.params().len()).map(AsText).collect();
        self.client.execute_raw(statement, &values).await.map_err(failure)
    }
}

pub(super) fn read(
    call: &Call,
    service: &PostgresService,
    query: &Bound,
    original: &Bound,
    rows: &mut Rows,
) -> Result<(), ToolError> {
    net::block_on(async {
        let session = Session::for_call(call, service).await?;
        let work = async {
            functions::require_no_effects(&session.client, &query.statement.pieces).await?;
            let (client, types) = (&session.client, session.prepare(original).await?.params().to_vec());
            let described = client.prepare_typed(&query.text, &types).await.map_err(failure)?;
            rows.name_columns(described.columns().iter().map(|column| column.name()));
            // A cursor gives text, in batches, and exists for nothing but a query.
            let cursor = client
                .prepare_typed(&format!("DECLARE found NO SCROLL CURSOR FOR {}", query.text), &types)
                .await;
            session
                .execute(
                    &cursor.map_err(|_| refused("a look-up can only read, with SELECT"))?,
                    &original.values,
                )
                .await?;
            loop {
                let before = rows.count;
                for message in client.simple_query("FETCH 1000 FROM found").await.map_err(failure)? {
                    if let SimpleQueryMessage::Row(row) = message {
                        let columns = described.columns().iter().enumerate();
                        rows.push(columns.map(|(at, column)| {
                            row.get(at).map_or(Value::Null, |text| value_of(text, column))
                        }))?;
                    }
                }
                if rows.count == before {
                    return Ok(());
                }
            }
        };
        session.transact("READ ONLY", call.time_limit(), work).await
    })
}

pub(super) fn change(call: &Call, service: &PostgresService, statements: &[Bound]) -> Result<u64, ToolError> {
    net::block_on(async {
        let (session, deadline) = (Session::for_call(call, service).await?, call.time_limit());
        let work = async {
            let mut changed = 0;
            for statement in statements {
                changed += session.execute(&session.prepare(statement).await?, &statement.values).await?;
            }
            check_count(call.with, changed).map(|()| changed)
        };
        let changed = session.transact("", deadline, work).await?;
        match deadline.within(session.client.batch_execute("COMMIT")).await {
            Some(Ok(())) => Ok(changed),
            Some(Err(cause))
                if cause.as_db_error().and_then(|error| error.parsed_severity()) == Some(Severity::Error) =>
            {
                Err(failure(cause))
            }
            Some(Err(cause)) => Err(ToolError::new(
                Verdict::Unknown,
                format!("The connection broke while the change was being saved: {}.", root_cause(&cause)),
                "Check in the database whether the change is there.",
            )),
            None => Err(deadline.error(Verdict::Unknown, "Saving the change")),
        }
    })
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, specta::Type)]
#[serde(deny_unknown_fields)]
pub struct PostgresService {
    pub host: String,
    pub port: u16,
    pub database: String,
    pub user: String,
    /// TLS with a checked certificate. It never falls back to plain text.
    pub encrypted: bool,
    /// The authority to trust, if this computer does not know it.
    pub certificate: Option<PathBuf>,
    pub effect: Effect,
}

impl Settings for PostgresService {
    fn describe() -> Kind {
        Kind {
            label: "PostgreSQL database",
            topic: Topic::Databases,
            icon: Icon::Database,
            purpose: "Look up and change rows on a database server",
            help: "A PostgreSQL database, for db.query and db.execute",
            example_name: "orders",
            summary: "{database} on {host}",
            fields: vec![
                Setting::server("db.example.com").required(),
                Setting::port(5432),
                Setting::new("database", "Database", Input::Text)
                    .required_flag("database DATABASE", "The database's name"),
                Setting::new("user", "User name", Input::Word)
                    .required_flag("user USER", "The user to sign in as"),
                Setting::secret("Password"),
                Setting::class("The class of its changes"),
                Setting::new("encrypted", "Encrypt the connection", Input::Tick).default(true).switch(
                    "no-tls",
                    false,
                    "Connect without encryption",
                ),
                Setting::certificate("Trust the authority in this PEM file, instead of the system's")
                    .only_if("encrypted", true),
            ],
            ..Kind::default()
        }
    }

    fn address(&self) -> String {
        format!("{}:{}/{}", self.host, self.port, self.database)
    }

    fn check(&self, _: bool) -> crate::Result<()> {
        self.certificate.iter().try_for_each(|path| check::full_path(path, "certificate"))?;
        check::host(&self.host)
            .and(check::filled(&self.database, "database"))
            .and(check::filled(&self.user, "user name"))
    }

    fn test(&self, Trial { pass, deadline, .. }: Trial) -> Result<Tested, ToolError> {
        let secret = pass.text();
        net::block_on(Session::open(self, secret, deadline))?;
        let how = if self.encrypted { "encrypted" } else { "not encrypted" };
        Ok(format!("Signed in to {} as {} ({how}).", self.database, self.user).into())
    }

    fn effect(&self) -> Option<Effect> {
        Some(self.effect)
    }
}

fn value_of(text: &str, column: &Column) -> Value {
    let typed = match *column.type_() {
        Type::BOOL => Some((text == "t").into()),
        Type::NUMERIC => decimals::of_numeric(text, column.type_modifier() >= 0),
        Type::FLOAT4 | Type::FLOAT8 => {
            let exact = text.parse().ok().and_then(decimals::of_double);
            exact.map(|exact| decimals::with_places(exact, 0)).or_else(|| serde_json::from_str(text).ok())
        }
        Type::INT2 | Type::INT4 | Type::INT8 | Type::JSON | Type::JSONB => serde_json::from_str(text).ok(),
        _ => None,
    };
    typed.unwrap_or_else(|| text.into())
}

/// A value that the server reads as whatever type it expects there.
#[derive(Debug)]
struct AsText<'a>(&'a Value);

fn without_domain(kind: &Type) -> &Type {
    if let TypeKind::Domain(base) = kind.kind() { without_domain(base) } else { kind }
}

/// Whether the server would take a list as a list, and not as one text.
fn fits(value: &Value, kind: &Type) -> bool {
    let is_json = |kind: &Type| [Type::JSON, Type::JSONB].contains(without_domain(kind));
    match (value, without_domain(kind).kind()) {
        (Value::Array(items), TypeKind::Array(item)) => is_json(item) || !items.iter().any(Value::is_object),
        (Value::Array(_), _) => is_json(kind),
        _ => true,
    }
}

fn spelt(value: &Value, kind: &Type) -> String {
    let kind = without_domain(kind);
    match (value, kind.kind()) {
        (Value::Array(items), TypeKind::Array(item_kind)) => {
            let one = |item: &Value| match item {
                Value::Null => "NULL".into(),
                Value::Array(_) => spelt(item, kind),
                single => {
                    format!("\"{}\"", spelt(single, item_kind).replace('\\', "\\\\").replace('"', "\\\""))
                }
            };
            format!("{{{}}}", items.iter().map(one).collect::<Vec<String>>().join(","))
        }
        (Value::Number(number), _) if [Type::INT2, Type::INT4, Type::INT8].contains(kind) => {
            decimals::whole(number).map_or_else(|| number.to_string(), |whole| whole.to_string())
        }
        _ => as_text(value).into_owned(),
    }
}

impl ToSql for AsText<'_> {
    fn to_sql(
        &self,
        kind: &Type,
        out: &mut BytesMut,
    ) -> Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        if self.0.is_null() {
            return Ok(IsNull::Yes);
        }
        out.extend_from_slice(spelt(self.0, kind).as_bytes());
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> Format {
        Format::Text
    }

    to_sql_checked!();
}
