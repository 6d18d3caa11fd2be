//! PostgreSQL. Values travel as text both ways, so that every type works and no digit is lost.

use super::sql::Statement;
use super::{Rows, check_count, refused, values_of};
use crate::connections::PostgresService;
use crate::tools::args::as_text;
use crate::tools::net::{self, Deadline};
use crate::tools::{Call, ToolError, Verdict, tables, words};
use serde_json::Value;
use std::time::Duration;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::Severity;
use tokio_postgres::types::private::BytesMut;
use tokio_postgres::types::{Format, IsNull, Kind, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Config, SimpleQueryMessage};
use tokio_postgres_rustls::MakeRustlsConnect;

const TIME_TO_CANCEL: Duration = Duration::from_secs(2);

struct Session {
    client: Client,
    tls: MakeRustlsConnect,
}

fn failure(cause: tokio_postgres::Error) -> ToolError {
    match cause.as_db_error() {
        Some(error) => refused(
            &[Some(error.message()), error.detail()].into_iter().flatten().collect::<Vec<_>>().join(". "),
        ),
        None => {
            let message = format!("The connection to the database broke: {}.", words::root_cause(&cause));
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
            net::tls(service.certificate.as_deref())?
        } else {
            net::no_tls()?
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
        let begin = format!("BEGIN {mode}; SET LOCAL statement_timeout = {limit}; SET LOCAL DateStyle = ISO");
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
    async fn prepare(&self, statement: &Statement) -> Result<tokio_postgres::Statement, ToolError> {
        let used: Vec<usize> = statement.values().into_iter().map(|(place, _)| place).collect();
        let places = 0..used.iter().max().map_or(0, |last| last + 1);
        let types: Vec<Type> =
            places.map(|place| if used.contains(&place) { Type::UNKNOWN } else { Type::TEXT }).collect();
        self.client.prepare_typed(&statement.text, &types).await.map_err(failure)
    }

    async fn execute(
        &self,
        statement: &tokio_postgres::Statement,
        values: &[Value],
    ) -> Result<u64, ToolError> {
        let values: Vec<AsText> = values.iter().take(statement.params().len()).map(AsText).collect();
        self.client.execute_raw(statement, &values).await.map_err(failure)
    }
}

pub(super) fn read(
    call: &Call,
    service: &PostgresService,
    query: &str,
    original: &Statement,
    rows: &mut Rows,
) -> Result<(), ToolError> {
    net::block_on(async {
        let session = Session::for_call(call, service).await?;
        let work = async {
            let (client, types) = (&session.client, session.prepare(original).await?.params().to_vec());
            let described = client.prepare_typed(query, &types).await.map_err(failure)?;
            rows.name_columns(described.columns().iter().map(|column| column.name()));
            // A cursor gives text, in batches, and exists for nothing but a query.
            let cursor =
                client.prepare_typed(&format!("DECLARE found NO SCROLL CURSOR FOR {query}"), &types).await;
            session
                .execute(
                    &cursor.map_err(|_| refused("a look-up can only read, with SELECT"))?,
                    values_of(call.with),
                )
                .await?;
            loop {
                let before = rows.count;
                for message in client.simple_query("FETCH 1000 FROM found").await.map_err(failure)? {
                    if let SimpleQueryMessage::Row(row) = message {
                        let columns = described.columns().iter().enumerate();
                        rows.push(columns.map(|(at, column)| {
                            row.get(at).map_or(Value::Null, |text| value_of(text, column.type_()))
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

pub(super) fn change(
    call: &Call,
    service: &PostgresService,
    statements: &[Statement],
) -> Result<u64, ToolError> {
    net::block_on(async {
        let (session, deadline) = (Session::for_call(call, service).await?, call.time_limit());
        let work = async {
            let mut changed = 0;
            for statement in statements {
                changed += session.execute(&session.prepare(statement).await?, values_of(call.with)).await?;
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
                format!(
                    "The connection broke while the change was being saved: {}.",
                    words::root_cause(&cause)
                ),
                "Check in the database whether the change is there.",
            )),
            None => Err(deadline.error(Verdict::Unknown, "Saving the change")),
        }
    })
}

pub(in crate::tools) fn probe(
    service: &PostgresService,
    secret: Option<&str>,
    deadline: Deadline,
) -> Result<String, ToolError> {
    net::block_on(Session::open(service, secret, deadline))?;
    let how = if service.encrypted { "encrypted" } else { "not encrypted" };
    Ok(format!("Signed in to {} as {} ({how}).", service.database, service.user))
}

fn value_of(text: &str, kind: &Type) -> Value {
    let typed = match *kind {
        Type::BOOL => Some((text == "t").into()),
        Type::NUMERIC => rust_decimal::Decimal::from_str_exact(text).ok().map(tables::number_value),
        Type::INT2 | Type::INT4 | Type::INT8 | Type::FLOAT4 | Type::FLOAT8 | Type::JSON | Type::JSONB => {
            serde_json::from_str(text).ok()
        }
        _ => None,
    };
    typed.unwrap_or_else(|| text.into())
}

/// A value that the server reads as whatever type it expects there.
#[derive(Debug)]
struct AsText<'a>(&'a Value);

fn array_literal(value: &Value) -> String {
    match value {
        Value::Null => "NULL".into(),
        Value::Array(items) => {
            format!("{{{}}}", items.iter().map(array_literal).collect::<Vec<_>>().join(","))
        }
        single => format!("\"{}\"", as_text(single).replace('\\', "\\\\").replace('"', "\\\"")),
    }
}

impl ToSql for AsText<'_> {
    fn to_sql(
        &self,
        kind: &Type,
        out: &mut BytesMut,
    ) -> Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        match (self.0, kind.kind()) {
            (Value::Null, _) => return Ok(IsNull::Yes),
            (Value::Array(_), Kind::Array(_)) => out.extend_from_slice(array_literal(self.0).as_bytes()),
            (value, _) => out.extend_from_slice(as_text(value).as_bytes()),
        }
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
