//! Trying a connection, without any effect on the service.

use super::connections::kind::Trial;
use super::connections::{Service, Tested};
use super::hiding::Finder;
use super::net::Deadline;
use crate::{Code, Error, Result};
use std::path::Path;
use std::time::Duration;

const TIME_TO_ANSWER: Duration = Duration::from_secs(20);

pub(crate) fn probe(service: &Service, secret: Option<&str>, data_folder: &Path) -> Result<Tested> {
    let outcome =
        service.settings().test(Trial { secret, data_folder, deadline: Deadline::after(TIME_TO_ANSWER) });
    let scrubbed = |text: String| Finder::of(secret).text(&text);
    outcome.map(|Tested { message, tools }| Tested { message: scrubbed(message), tools }).map_err(|error| {
        // Advice about steps and their outcomes does not fit here.
        let is_about_step = error.verdict == super::Verdict::Unknown
            || error.hint.contains("step")
            || error.hint.contains("time limit");
        let hint = if is_about_step { "Check the connection's settings.".into() } else { error.hint };
        Error::failed(Code::ConnectionFailed, scrubbed(error.message), hint)
    })
}
