//! What a connection's settings must be before they are saved or tried.

use super::{Connection, EmailSecurity, HttpAuth, SecretSource, Service};
use crate::tools::{is_this_computer, parse_url};
use crate::{Code, Error, Result};
use countersign_model::risk::Effect;
use std::path::Path;

const LONGEST_NAME: usize = 40;

fn require(holds: bool, message: &str, hint: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::bad_input(Code::BadConnection, message, hint)) }
}

fn filled(value: &str, what: &str) -> Result<()> {
    require(!value.trim().is_empty(), &format!("The connection has no {what}."), "Fill it in.")
}

fn host(name: &str) -> Result<()> {
    filled(name, "server")?;
    let is_bare = url::Host::parse(name).is_ok() || name.parse::<std::net::IpAddr>().is_ok();
    require(
        is_bare,
        &format!("“{name}” is not the name of a server."),
        "Give only the name, such as mail.example.com.",
    )
}

fn address(text: &str) -> Result<()> {
    filled(text, "address")?;
    let url =
        parse_url(text).map_err(|why| Error::bad_input(Code::BadConnection, why, "Correct the address."))?;
    require(
        url.query().is_none() && url.fragment().is_none(),
        "The address has a part after “?” or “#”.",
        "Leave it out. A key belongs in the secret.",
    )
}

fn full_path(path: &Path, what: &str) -> Result<()> {
    require(
        path.is_absolute(),
        &format!("The {what} is not given with its whole path."),
        "Choose the file again.",
    )
}

fn variable(name: &str) -> Result<()> {
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    require(
        is_name,
        &format!("“{name}” is not the name of an environment variable."),
        "Use one such as API_KEY.",
    )
}

pub(crate) fn secret(source: Option<&SecretSource>) -> Result<()> {
    match source {
        Some(SecretSource::Variable { name }) => variable(name),
        Some(SecretSource::File { path }) => full_path(path, "file with the secret"),
        Some(SecretSource::Keychain { .. }) | None => Ok(()),
    }
}

/// `whose` is such as "a connection's".
pub(crate) fn name(name: &str, whose: &str) -> Result<()> {
    require(!name.trim().is_empty(), "There is no name.", "Fill it in.")?;
    require(
        name.chars().count() <= LONGEST_NAME
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)),
        &format!("“{name}” cannot be {whose} name."),
        "Use up to 40 letters, digits and hyphens, such as billing-mail.",
    )
}

pub(crate) fn settings(connection: &Connection) -> Result<()> {
    let has_secret = connection.secret.is_some();
    require(
        connection.max_calls_per_minute != Some(0),
        "The rate limit allows no calls.",
        "Raise it, or leave it empty.",
    )?;
    require(
        connection.service.effect() != Some(Effect::Read),
        "A change cannot be classed as a read.",
        "Choose another class.",
    )?;
    let is_code = |code: &String| code.len() == 3 && code.bytes().all(|letter| letter.is_ascii_alphabetic());
    require(
        connection.currency.iter().all(is_code),
        "The currency is not a code.",
        "Use its three letters, such as EUR.",
    )?;
    secret(connection.secret.as_ref())?;
    match &connection.service {
        Service::Http(service) => {
            if let HttpAuth::Header { name } = &service.auth {
                let is_name = reqwest::header::HeaderName::try_from(name).is_ok();
                require(
                    is_name,
                    &format!("“{name}” is not the name of a header."),
                    "Use one such as X-Api-Key.",
                )?;
            }
            address(&service.url)
        }
        Service::Sqlite(service) => full_path(&service.path, "database"),
        Service::Postgres(service) => {
            service.certificate.iter().try_for_each(|path| full_path(path, "certificate"))?;
            host(&service.host)
                .and(filled(&service.database, "database"))
                .and(filled(&service.user, "user name"))
        }
        Service::Email(service) => {
            service.certificate.iter().try_for_each(|path| full_path(path, "certificate"))?;
            host(&service.host).and(filled(&service.from, "sender"))?;
            let is_sender = service.from.parse::<lettre::message::Mailbox>().is_ok();
            require(
                is_sender,
                &format!("“{}” is not a sender.", service.from),
                "Write it like Billing <billing@example.com>.",
            )?;
            let is_exposed = service.security == EmailSecurity::None && !is_this_computer(&service.host);
            require(
                !(has_secret && is_exposed),
                "The password would travel unencrypted.",
                "Turn encryption on.",
            )?;
            if has_secret { filled(&service.user, "user name") } else { Ok(()) }
        }
        Service::Model(service) => {
            let is_priced =
                !service.input_price.0.is_sign_negative() && !service.output_price.0.is_sign_negative();
            address(&service.url).and(filled(&service.model, "model")).and(require(
                is_priced,
                "A price is below zero.",
                "Correct it.",
            ))
        }
        Service::Mcp(service) => {
            filled(service.command.first().map_or("", String::as_str), "program")?;
            service
                .variables
                .keys()
                .chain(has_secret.then_some(&service.secret_variable))
                .try_for_each(|name| variable(name))
        }
        Service::Temporal(service) => address(&service.url)
            .and(filled(&service.namespace, "namespace"))
            .and(filled(&service.task_queue, "task queue")),
    }
}
