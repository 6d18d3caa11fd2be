//! What the tools that use the network share: waiting that can be stopped, clients and secrets.

use super::connections::secrets;
use super::tls;
use super::toolbox::POLL;
use super::{Call, Host, ToolError, Verdict};
use std::time::{Duration, Instant};
use zeroize::Zeroizing;

impl From<crate::Error> for ToolError {
    /// Countersign's own failures all come before the effect.
    fn from(error: crate::Error) -> Self {
        Self::not_done(error.message, error.hint)
    }
}

impl Call<'_> {
    /// The secret of the call's connection. Whatever the call gives back is cleared of it.
    pub fn secret(&self) -> Result<Option<Zeroizing<String>>, ToolError> {
        let source = self.connection.and_then(|connection| connection.secret.as_ref());
        Ok(source.map(secrets::reveal).transpose()?)
    }

    pub(super) fn time_limit(&self) -> Deadline<'_> {
        Deadline { at: self.deadline, host: Some(self.host) }
    }
}

/// When waiting ends: at a time, or sooner if a person cancels.
#[derive(Clone, Copy)]
pub(super) struct Deadline<'a> {
    at: Instant,
    host: Option<&'a dyn Host>,
}

impl Deadline<'_> {
    pub(super) fn after(time: Duration) -> Self {
        Self { at: Instant::now() + time, host: None }
    }

    pub(super) fn left(self) -> Duration {
        self.at.saturating_duration_since(Instant::now())
    }

    pub(super) fn is_cancelled(self) -> bool {
        self.host.is_some_and(Host::is_cancelled)
    }

    pub(super) fn has_passed(self) -> bool {
        self.left().is_zero() || self.is_cancelled()
    }

    /// The error of work that the deadline ended. `what` starts the sentence: "The command".
    pub(super) fn error(self, verdict: Verdict, what: &str) -> ToolError {
        let why = if self.is_cancelled() { "was cancelled" } else { "ran out of time" };
        let hint = match verdict {
            Verdict::Unknown => {
                "Check whether it happened. If it needs more time, raise the step's time limit."
            }
            _ => "Nothing was changed. Try again, with a higher time limit if it needs one.",
        };
        ToolError::new(verdict, format!("{what} {why}."), hint)
    }

    /// Waits for the work, or gives `None` as soon as the deadline has passed.
    pub(super) async fn within<T>(self, work: impl Future<Output = T>) -> Option<T> {
        let mut work = std::pin::pin!(work);
        loop {
            match tokio::time::timeout(POLL, &mut work).await {
                Ok(result) => return Some(result),
                Err(_) if self.has_passed() => return None,
                Err(_) => {}
            }
        }
    }

    /// Like [`Deadline::within`], for work that changes nothing until it is confirmed afterwards.
    pub(super) async fn before_effect<T>(
        self,
        what: &str,
        work: impl Future<Output = Result<T, ToolError>>,
    ) -> Result<T, ToolError> {
        self.within(work).await.unwrap_or_else(|| Err(self.error(Verdict::NotDone, what)))
    }
}

pub(super) fn block_on<T>(work: impl Future<Output = Result<T, ToolError>>) -> Result<T, ToolError> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|cause| {
        ToolError::not_done(format!("The computer is out of resources: {cause}."), "Close some programs.")
    })?;
    let result = runtime.block_on(work);
    // A name look-up cannot be cancelled, and must not hold up a call that has stopped.
    runtime.shutdown_background();
    result
}

/// A client for that address, which follows no redirect and sends nothing twice.
pub(crate) fn http_client(url: &url::Url, connect_timeout: Duration) -> Result<reqwest::Client, ToolError> {
    let host = url.host_str().unwrap_or_default();
    let client = reqwest::Client::builder()
        .tls_backend_preconfigured(if url.scheme() == "https" {
            tls::trusting(None)?
        } else {
            tls::unused()?
        })
        .user_agent(concat!("Countersign/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        .connect_timeout(connect_timeout);
    let client = if is_this_computer(host) { client.no_proxy() } else { client };
    client.build().map_err(|cause| unreachable(host, &cause))
}

pub(crate) fn is_this_computer(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

pub(super) fn unreachable(host: &str, cause: &dyn std::error::Error) -> ToolError {
    let cause = root_cause(cause);
    if cause.contains("CaUsedAsEndEntity") {
        return ToolError::not_done(
            format!(
                "{host} has a certificate that it signed itself, and that this connection does not trust."
            ),
            "Nothing was sent. For a database, name that certificate's file. Any other server needs one from an authority.",
        );
    }
    let hint = if cause.contains("certificate") {
        "Nothing was sent. The server's certificate is not trusted: check the address and the certificate."
    } else {
        "Nothing was sent. Check the address, and that the service is running."
    };
    ToolError::not_done(format!("Could not connect to {host}: {cause}."), hint)
}

/// The gate lets no call through without the connection that its tool needs.
pub(super) fn no_connection() -> ToolError {
    ToolError::not_done("The step names no connection of the right kind.", "Choose one for it.")
}

/// An error's innermost cause, which is the one that says what happened.
pub(crate) fn root_cause(error: &dyn std::error::Error) -> String {
    let mut cause = error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    let text = cause.to_string();
    text.split(" (os error").next().unwrap_or_default().trim_end_matches('.').to_owned()
}
