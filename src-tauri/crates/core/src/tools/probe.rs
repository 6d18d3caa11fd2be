//! Trying a connection, without any effect on the service.

use super::connections::Tested;
use super::connections::kind::Trial;
use super::hiding::Finder;
use super::net::Deadline;
use super::sign_in::Account;
use super::{ToolError, Verdict};
use crate::{Code, Result};
use std::time::Duration;

const TIME_TO_ANSWER: Duration = Duration::from_secs(20);

pub(crate) fn probe(account: Account) -> Result<Tested> {
    let (settings, data_folder) = (account.connection.service.settings(), account.data_folder);
    let in_time = || Deadline::after(TIME_TO_ANSWER);
    let outcome =
        account.with_pass(in_time(), |pass| settings.test(Trial { pass, data_folder, deadline: in_time() }));
    let finder = Finder::of(account.secret);
    outcome.map(|tested| Tested { message: finder.text(&tested.message), ..tested }).map_err(|error| {
        // Advice about steps and their outcomes does not fit here.
        let is_about_step = error.verdict == Verdict::Unknown
            || error.hint.contains("step")
            || error.hint.contains("time limit");
        let hint = if is_about_step { "Check the connection's settings.".into() } else { error.hint };
        finder.error(ToolError { hint, ..error }).into_error(Code::ConnectionFailed)
    })
}
