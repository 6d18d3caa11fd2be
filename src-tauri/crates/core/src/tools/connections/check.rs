//! What a connection's settings must be before they are saved or tried.

use super::{Connection, SecretSource};
use crate::tools::parse_url;
use crate::{Code, Error, Result};
use countersign_model::risk::Effect;
use std::path::Path;

const LONGEST_NAME: usize = 40;

pub(in crate::tools) fn require(holds: bool, message: &str, hint: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::bad_input(Code::BadConnection, message, hint)) }
}

pub(in crate::tools) fn filled(value: &str, what: &str) -> Result<()> {
    require(!value.trim().is_empty(), &format!("The connection has no {what}."), "Fill it in.")
}

pub(in crate::tools) fn host(name: &str) -> Result<()> {
    filled(name, "server")?;
    let is_bare = url::Host::parse(name).is_ok() || name.parse::<std::net::IpAddr>().is_ok();
    require(
        is_bare,
        &format!("“{name}” is not the name of a server."),
        "Give only the name, such as mail.example.com.",
    )
}

pub(in crate::tools) fn address(text: &str) -> Result<()> {
    filled(text, "address")?;
    let url =
        parse_url(text).map_err(|why| Error::bad_input(Code::BadConnection, why, "Correct the address."))?;
    require(
        url.query().is_none() && url.fragment().is_none(),
        "The address has a part after “?” or “#”.",
        "Leave it out. A key belongs in the secret.",
    )
}

pub(in crate::tools) fn full_path(path: &Path, what: &str) -> Result<()> {
    require(
        path.is_absolute(),
        &format!("The {what} is not given with its whole path."),
        "Choose the file again.",
    )
}

pub(in crate::tools) fn variable(name: &str) -> Result<()> {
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
    let Some(sign_in) = &connection.sign_in else {
        return connection.service.settings().check(connection.secret.is_some());
    };
    sign_in.check(connection)?;
    require(
        connection.secret.is_none() || sign_in.names_provider(),
        "It does not say which provider is given the client's secret.",
        "Test the connection first.",
    )?;
    connection.service.settings().check(true)
}

pub(in crate::tools) fn header(name: &str) -> Result<()> {
    let message = format!("“{name}” is not the name of a header.");
    require(reqwest::header::HeaderName::try_from(name).is_ok(), &message, "Use one such as X-Api-Key.")
}
