//! Handing a message to a mail server.

use super::{EmailSecurity, EmailService};
use crate::tools::net::{self, Deadline};
use crate::tools::sign_in::Pass;
use crate::tools::tls::bad_certificate;
use crate::tools::{Cause, ToolError, Verdict, root_cause};
use lettre::Message;
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS, Mechanism};
use lettre::transport::smtp::client::{AsyncSmtpConnection, Certificate, TlsParameters};
use lettre::transport::smtp::extension::{ClientId, Extension, MailBodyParameter, MailParameter};
use lettre::transport::smtp::{self, commands};
use std::time::Duration;

const TIME_TO_QUIT: Duration = Duration::from_secs(1);

pub(super) fn transmit(
    service: &EmailService,
    pass: Pass<'_>,
    message: &Message,
    message_id: &str,
    deadline: Deadline,
) -> Result<(), ToolError> {
    let (envelope, bytes) = (message.envelope(), message.formatted());
    net::block_on(async {
        let announce = async {
            let mut server = sign_in(service, pass).await?;
            let supports = |extension| server.server_info().supports_feature(extension);
            let eight_bit = supports(Extension::EightBitMime)
                .then_some(MailParameter::Body(MailBodyParameter::EightBitMime));
            let needs_unicode =
                envelope.to().iter().chain(envelope.from()).any(|address| !address.to_string().is_ascii());
            let options =
                eight_bit.into_iter().chain(needs_unicode.then_some(MailParameter::SmtpUtfEight)).collect();
            server
                .command(commands::Mail::new(envelope.from().cloned(), options))
                .await
                .map_err(not_sent("the sender"))?;
            for address in envelope.to() {
                server
                    .command(commands::Rcpt::new(address.clone(), Vec::new()))
                    .await
                    .map_err(not_sent(address.as_ref()))?;
            }
            server.command(commands::Data).await.map_err(not_sent("the message"))?;
            Ok(server)
        };
        let mut server = deadline.before_effect("Reaching the mail server", announce).await?;
        match deadline.within(server.message(&bytes)).await {
            Some(Ok(_)) => drop(tokio::time::timeout(TIME_TO_QUIT, server.quit()).await),
            Some(Err(cause)) if cause.status().is_some() => return Err(not_sent("the message")(cause)),
            Some(Err(_)) => {
                let message = "The email went to the mail server, but its answer was lost.";
                return Err(ToolError::new(
                    Verdict::Unknown,
                    message,
                    format!("Look for {message_id} in its log."),
                ));
            }
            None => return Err(deadline.error(Verdict::Unknown, "Sending the email")),
        }
        Ok(())
    })
}

fn not_sent(what: &str) -> impl Fn(smtp::Error) -> ToolError {
    move |cause| {
        let why = root_cause(&cause);
        let message = match cause.status() {
            Some(_) => format!("The mail server refused {what}: {why}."),
            None => format!("The mail server could not be given {what}: {why}."),
        };
        let advice =
            if cause.is_transient() { "Try again later." } else { "Check the step and the connection." };
        ToolError::not_done(message, format!("Nothing was sent. {advice}"))
    }
}

fn tls(service: &EmailService) -> Result<TlsParameters, ToolError> {
    let mut tls = TlsParameters::builder(service.host.clone());
    if let Some(path) = &service.certificate {
        let pem = std::fs::read(path).map_err(|cause| bad_certificate(path, cause))?;
        tls = tls
            .add_root_certificate(Certificate::from_pem(&pem).map_err(|cause| bad_certificate(path, cause))?);
    }
    tls.build_rustls().map_err(|cause| net::unreachable(&service.host, &cause))
}

pub(super) async fn sign_in(
    service: &EmailService,
    pass: Pass<'_>,
) -> Result<AsyncSmtpConnection, ToolError> {
    let (hello, unreachable) = (ClientId::default(), |cause| net::unreachable(&service.host, &cause));
    let from_the_start = (service.security == EmailSecurity::Tls).then(|| tls(service)).transpose()?;
    let address = (service.host.as_str(), service.port);
    let mut server = AsyncSmtpConnection::connect_tokio1(address, None, &hello, from_the_start, None)
        .await
        .map_err(unreachable)?;
    if service.security == EmailSecurity::Starttls {
        server.starttls(tls(service)?, &hello).await.map_err(unreachable)?;
    }
    let (secret, mechanisms, what) = match pass {
        Pass::Nothing => return Ok(server),
        Pass::Key(password) => (password, DEFAULT_MECHANISMS, "the user name and password"),
        Pass::Token(token) => (token, &[Mechanism::Xoauth2][..], "the sign-in"),
    };
    let refused = |cause: smtp::Error| {
        let (is_final, error) = (!cause.is_transient(), not_sent(what)(cause));
        let advice = match pass {
            Pass::Token(_) => {
                "Sign in as the sender. An administrator may have to allow SMTP for that mailbox."
            }
            _ => "Check both. Microsoft 365 and Gmail want a sign-in with the browser instead.",
        };
        match is_final {
            true => {
                ToolError { hint: format!("Nothing was sent. {advice}"), ..error }.because(Cause::KeyRefused)
            }
            false => error,
        }
    };
    server.auth(mechanisms, &Credentials::new(service.user.clone(), secret.into())).await.map_err(refused)?;
    Ok(server)
}
