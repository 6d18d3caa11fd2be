//! A connection's settings as command-line options.

use clap::{Args, Subcommand, ValueEnum};
use countersign_core::connections::{
    Connection, EmailSecurity, EmailService, HttpAuth, HttpService, McpService, ModelApi, ModelService,
    PostgresService, SecretSource, Service, SqliteService, TemporalService,
};
use countersign_model::plan::{Money, Span};
use countersign_model::risk::Effect;
use countersign_model::value::money::AmountUnit;
use std::path::PathBuf;

#[derive(Clone, Copy, ValueEnum)]
pub enum Class {
    Read,
    Write,
    Send,
    Delete,
    Commitment,
    Payment,
    Permission,
    Deploy,
}

impl From<Class> for Effect {
    fn from(class: Class) -> Self {
        match class {
            Class::Read => Self::Read,
            Class::Write => Self::Write,
            Class::Send => Self::Send,
            Class::Delete => Self::Delete,
            Class::Commitment => Self::Commitment,
            Class::Payment => Self::Payment,
            Class::Permission => Self::Permission,
            Class::Deploy => Self::Deploy,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Security {
    Starttls,
    Tls,
    None,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Unit {
    /// 12.50 for twelve euros fifty
    Whole,
    /// 1250 for twelve euros fifty
    Minor,
}

#[derive(Args)]
pub struct Habits {
    /// Its rate limit, instead of the tool's
    #[arg(long, global = true, value_name = "N")]
    max_calls_per_minute: Option<u32>,
    /// How it takes amounts whose name does not say
    #[arg(long, global = true, value_name = "UNIT")]
    amounts: Option<Unit>,
    /// The currency of calls that name none, such as EUR
    #[arg(long, global = true, value_name = "CODE")]
    currency: Option<String>,
    /// How long the service remembers an idempotency key or a workflow's id [default: 24h]
    #[arg(long, global = true, value_name = "TIME")]
    key_lifetime: Option<Span>,
}

impl Habits {
    pub fn of(self, connection: Connection) -> Connection {
        let Self { max_calls_per_minute, amounts, currency, key_lifetime } = self;
        let amounts = amounts.map(|unit| match unit {
            Unit::Whole => AmountUnit::Whole,
            Unit::Minor => AmountUnit::Minor,
        });
        Connection { max_calls_per_minute, amounts, currency, key_lifetime, ..connection }
    }
}

#[derive(Args)]
pub struct Secret {
    /// Ask for the password or key (or read it from standard input), and keep it in the system's keychain
    #[arg(long, global = true)]
    secret_keychain: bool,
    /// Read the password or key from this environment variable whenever it is needed
    #[arg(long, global = true, value_name = "NAME", conflicts_with = "secret_keychain")]
    secret_variable: Option<String>,
    /// Read the password or key from this file whenever it is needed
    #[arg(long, global = true, value_name = "FILE", value_parser = full_path)]
    #[arg(conflicts_with_all = ["secret_keychain", "secret_variable"])]
    secret_file: Option<PathBuf>,
}

impl Secret {
    pub fn source(self) -> Option<SecretSource> {
        let in_keychain = self.secret_keychain.then(|| SecretSource::Keychain { entry: String::new() });
        let in_variable = self.secret_variable.map(|name| SecretSource::Variable { name });
        in_keychain.or(in_variable).or(self.secret_file.map(|path| SecretSource::File { path }))
    }
}

#[derive(Subcommand)]
pub enum Kind {
    /// A web service, for http.request
    Http {
        /// Every request stays under this address
        #[arg(long)]
        url: String,
        /// The class of its calls
        #[arg(long, default_value = "send")]
        effect: Class,
        /// GET and HEAD only read, so they run without approval
        #[arg(long)]
        get_is_read: bool,
        /// The service ignores a repeated request with the same Idempotency-Key, so retrying is safe
        #[arg(long)]
        honours_idempotency_key: bool,
        /// Send the secret in this header, instead of as a bearer token
        #[arg(long, value_name = "NAME")]
        header: Option<String>,
        /// Send the secret as this user's password, instead of as a bearer token
        #[arg(long, conflicts_with = "header")]
        user: Option<String>,
    },
    /// An SQLite database, for db.query and db.execute
    Sqlite {
        /// The database file
        #[arg(long, value_parser = full_path)]
        path: PathBuf,
        /// The class of its changes
        #[arg(long, default_value = "write")]
        effect: Class,
    },
    /// A PostgreSQL database, for db.query and db.execute
    Postgres {
        /// The server's name or address
        #[arg(long)]
        host: String,
        /// The server's port
        #[arg(long, default_value_t = 5432)]
        port: u16,
        /// The database's name
        #[arg(long)]
        database: String,
        /// The user to sign in as
        #[arg(long)]
        user: String,
        /// Connect without encryption
        #[arg(long)]
        no_tls: bool,
        /// Trust the authority in this PEM file, instead of the system's
        #[arg(long, value_name = "FILE", value_parser = full_path, conflicts_with = "no_tls")]
        certificate: Option<PathBuf>,
        /// The class of its changes
        #[arg(long, default_value = "write")]
        effect: Class,
    },
    /// An SMTP server, for email.send
    Email {
        /// The server's name or address
        #[arg(long)]
        host: String,
        /// The server's port
        #[arg(long, default_value_t = 587)]
        port: u16,
        /// How the connection is encrypted
        #[arg(long, default_value = "starttls")]
        security: Security,
        /// Also trust the authority in this PEM file
        #[arg(long, value_name = "FILE", value_parser = full_path)]
        certificate: Option<PathBuf>,
        /// The user to sign in as
        #[arg(long)]
        user: Option<String>,
        /// The sender, such as "Billing <billing@example.com>"
        #[arg(long)]
        from: String,
    },
    /// A language model, for llm.generate
    Model {
        /// The API's address, such as http://localhost:11434/v1
        #[arg(long)]
        url: String,
        /// The model's name
        #[arg(long)]
        model: String,
        /// Speak Anthropic's API instead of OpenAI's
        #[arg(long)]
        anthropic: bool,
        /// The price of a million tokens read
        #[arg(long, default_value = "0", value_name = "AMOUNT", value_parser = Money::typed)]
        input_price: Money,
        /// The price of a million tokens written
        #[arg(long, default_value = "0", value_name = "AMOUNT", value_parser = Money::typed)]
        output_price: Money,
        /// The model may see data before a plan is approved
        #[arg(long)]
        is_read: bool,
    },
    /// A plug-in: an MCP server, which is started now to list its tools
    Mcp {
        /// An environment variable for the server that is not secret; repeat it for more
        #[arg(long, value_name = "NAME=VALUE", value_parser = crate::args::key_and_value)]
        variable: Vec<(String, String)>,
        /// Give the secret to the server in this environment variable
        #[arg(long, value_name = "NAME")]
        secret_as: Option<String>,
        /// The program and its arguments, with full paths
        #[arg(last = true, required = true)]
        command: Vec<String>,
    },
    /// A Temporal cluster, for temporal.run
    Temporal {
        /// The address of its HTTP API, such as http://localhost:7243
        #[arg(long)]
        url: String,
        /// The namespace
        #[arg(long, default_value = "default")]
        namespace: String,
        /// The task queue that its workers listen on
        #[arg(long)]
        task_queue: String,
        /// The class of its workflows
        #[arg(long, default_value = "write")]
        effect: Class,
    },
}

fn full_path(text: &str) -> std::io::Result<PathBuf> {
    std::path::absolute(text)
}

impl From<Kind> for Service {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Http { url, effect, get_is_read, honours_idempotency_key, header, user } => {
                let auth = header
                    .map(|name| HttpAuth::Header { name })
                    .or(user.map(|user| HttpAuth::Basic { user }));
                let auth = auth.unwrap_or(HttpAuth::Bearer);
                Self::Http(HttpService {
                    url,
                    auth,
                    effect: effect.into(),
                    get_is_read,
                    honours_idempotency_key,
                })
            }
            Kind::Sqlite { path, effect } => Self::Sqlite(SqliteService { path, effect: effect.into() }),
            Kind::Postgres { host, port, database, user, no_tls, certificate, effect } => {
                let (encrypted, effect) = (!no_tls, effect.into());
                Self::Postgres(PostgresService { host, port, database, user, encrypted, certificate, effect })
            }
            Kind::Email { host, port, security, certificate, user, from } => {
                let security = match security {
                    Security::Starttls => EmailSecurity::Starttls,
                    Security::Tls => EmailSecurity::Tls,
                    Security::None => EmailSecurity::None,
                };
                Self::Email(EmailService {
                    host,
                    port,
                    security,
                    certificate,
                    user: user.unwrap_or_default(),
                    from,
                })
            }
            Kind::Model { url, model, anthropic, input_price, output_price, is_read } => {
                let api = if anthropic { ModelApi::Anthropic } else { ModelApi::Openai };
                Self::Model(ModelService { api, url, model, input_price, output_price, is_read })
            }
            Kind::Mcp { variable, secret_as, command } => Self::Mcp(McpService {
                command,
                variables: variable.into_iter().collect(),
                secret_variable: secret_as.unwrap_or_default(),
                tools: Vec::new(),
            }),
            Kind::Temporal { url, namespace, task_queue, effect } => {
                Self::Temporal(TemporalService { url, namespace, task_queue, effect: effect.into() })
            }
        }
    }
}
