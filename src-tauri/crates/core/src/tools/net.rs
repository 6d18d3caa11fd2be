//! What the tools that use the network share: waiting that can be stopped, TLS and secrets.

use super::toolbox::POLL;
use super::{Call, ToolError, Verdict, words};
use crate::connections::{Connection, secrets};
use rustls::ClientConfig;
use rustls_platform_verifier::BuilderVerifierExt;
use std::sync::OnceLock;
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
        let source = self.connection.and_then(|connection: &Connection| connection.secret.as_ref());
        Ok(source.map(secrets::reveal).transpose()?)
    }

    /// The error of a call that [`Call::should_stop`] ended. `what` starts the sentence: "The command".
    pub(super) fn stopped(&self, verdict: Verdict, what: &str) -> ToolError {
        let why = if self.host.is_cancelled() { "was cancelled" } else { "ran out of time" };
        let hint = match verdict {
            Verdict::Unknown => {
                "Check whether it happened. If it needs more time, raise the step's time limit."
            }
            _ => "Nothing was changed. Try again, with a higher time limit if it needs one.",
        };
        ToolError::new(verdict, format!("{what} {why}."), hint)
    }

    /// Waits for the work, or gives `None` as soon as the call should stop.
    pub(super) async fn until_stopped<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut work = std::pin::pin!(work);
        loop {
            match tokio::time::timeout(POLL, &mut work).await {
                Ok(result) => return Some(result),
                Err(_) if self.should_stop() => return None,
                Err(_) => {}
            }
        }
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

/// Makes `ring` the cryptography of every library that asks for the process's default.
pub(super) fn choose_cryptography() {
    drop(rustls::crypto::ring::default_provider().install_default());
}

/// TLS that trusts what this computer trusts.
pub(super) fn tls() -> Result<ClientConfig, ToolError> {
    static TRUSTED: OnceLock<Result<ClientConfig, rustls::Error>> = OnceLock::new();
    choose_cryptography();
    let config =
        TRUSTED.get_or_init(|| Ok(ClientConfig::builder().with_platform_verifier()?.with_no_client_auth()));
    config.clone().map_err(|cause| {
        ToolError::not_done(
            format!("This computer's list of trusted certificates cannot be read: {cause}."),
            "Install the system's certificates (the ca-certificates package on Linux).",
        )
    })
}

/// TLS that trusts nobody, for a client that will not use it. Reading the real list takes a while.
pub(super) fn no_tls() -> ClientConfig {
    choose_cryptography();
    ClientConfig::builder().with_root_certificates(rustls::RootCertStore::empty()).with_no_client_auth()
}

pub(super) fn is_this_computer(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

pub(super) fn unreachable(host: &str, cause: &dyn std::error::Error) -> ToolError {
    ToolError::not_done(
        format!("Could not connect to {host}: {}.", words::root_cause(cause)),
        "Nothing was sent. Check the address, and that the service is running.",
    )
}
