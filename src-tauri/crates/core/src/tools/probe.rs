//! Trying a connection, without any effect on the service.

use super::connections::{Service, Tested};
use super::hiding::Finder;
use super::net::Deadline;
use super::{db, email, http, llm, mcp, temporal};
use crate::{Code, Error, Result};
use countersign_model::words;
use std::path::Path;
use std::time::Duration;

const TIME_TO_ANSWER: Duration = Duration::from_secs(20);
/// A plug-in's first start may download it.
const TIME_TO_START: Duration = Duration::from_secs(120);

pub(crate) fn probe(service: &Service, secret: Option<&str>, data_folder: &Path) -> Result<Tested> {
    let (deadline, mut tools) = (Deadline::after(TIME_TO_ANSWER), Vec::new());
    let outcome = match service {
        Service::Http(service) => http::probe(service, secret, deadline),
        Service::Sqlite(service) => db::sqlite::probe(service, data_folder),
        Service::Postgres(service) => db::postgres::probe(service, secret, deadline),
        Service::Email(service) => email::probe(service, secret, deadline),
        Service::Model(service) => llm::probe(service, secret, deadline),
        Service::Temporal(service) => temporal::probe(service, secret, deadline),
        Service::Mcp(service) => mcp::probe(service, secret, data_folder, Deadline::after(TIME_TO_START))
            .map(|offered| {
                tools = service.with_classes(offered);
                format!("The plug-in started, and offers {}.", words::count(tools.len(), "tool"))
            }),
    };
    let scrubbed = |text: String| Finder::of(secret).text(&text);
    outcome.map(|message| Tested { message: scrubbed(message), tools }).map_err(|error| {
        // Advice about steps and their outcomes does not fit here.
        let is_about_step = error.verdict == super::Verdict::Unknown
            || error.hint.contains("step")
            || error.hint.contains("time limit");
        let hint = if is_about_step { "Check the connection's settings.".into() } else { error.hint };
        Error::failed(Code::ConnectionFailed, scrubbed(error.message), hint)
    })
}
