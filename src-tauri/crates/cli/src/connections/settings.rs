//! The options that every kind of connection has.

use clap::{Args, ValueEnum};
use countersign_core::connections::{Connection, SecretSource};
use countersign_model::plan::Span;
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

pub fn full_path(text: &str) -> std::io::Result<PathBuf> {
    std::path::absolute(text)
}
