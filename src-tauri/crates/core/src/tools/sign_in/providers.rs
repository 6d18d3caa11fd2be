//! How a connection signs in, and what is known of Google and Microsoft.

use super::discovery::Provider;
use crate::Result;
use crate::tools::connections::{Connection, Service, check};
use crate::tools::{is_this_computer, parse_url};
use serde::{Deserialize, Serialize};
use specta::Type;

pub(crate) const GOOGLE: &str = "google";
pub(crate) const MICROSOFT: &str = "microsoft";

/// With these, the connection's secret is that of the client, if it has one. What is empty is found out.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    /// With the client's id and secret alone, and no person.
    pub as_application: bool,
    /// `google`, `microsoft`, or the address of another provider.
    pub provider: String,
    pub client_id: String,
    /// With spaces between them.
    pub scopes: String,
    /// Microsoft's name for the organisation: its id, or one of its domains.
    pub tenant: String,
    /// For a provider that does not publish its addresses.
    pub authorize_url: String,
    pub token_url: String,
    /// For a provider that does not let the browser come back to any port.
    pub redirect_port: Option<u16>,
    /// The tokens are kept encrypted in the data folder.
    pub without_keychain: bool,
}

/// Each scope once.
pub(super) fn joined<const N: usize>(lists: [&str; N]) -> String {
    let mut all: Vec<&str> = Vec::new();
    for scope in lists.into_iter().flat_map(str::split_whitespace) {
        all.extend((!all.contains(&scope)).then_some(scope));
    }
    all.join(" ")
}

pub(super) fn is_encrypted(address: &str) -> bool {
    parse_url(address)
        .is_ok_and(|url| url.scheme() == "https" || url.host_str().is_some_and(is_this_computer))
}

impl SignIn {
    /// Whether a person has said, or seen, where the client's secret goes.
    pub(crate) fn names_provider(&self) -> bool {
        !self.provider.is_empty() || !self.token_url.is_empty()
    }

    /// The mail server of its provider.
    pub(crate) fn mail_server(&self) -> Option<&'static str> {
        match self.provider.as_str() {
            GOOGLE => Some("smtp.gmail.com"),
            MICROSOFT => Some("smtp.office365.com"),
            _ => None,
        }
    }

    pub(crate) fn check(&self, connection: &Connection) -> Result<()> {
        let (is_mail, is_hosted) = match connection.service {
            Service::Email(_) => (true, false),
            Service::HostedMcp(_) => (false, true),
            Service::Http(_) | Service::OpenApi(_) => (false, false),
            _ => return check::require(false, "This kind of connection cannot sign in.", "Give it a key."),
        };
        let own = connection.service.address();
        let is_known = self.mail_server().is_some();
        let addresses = [(!is_known, &self.provider), (true, &self.authorize_url), (true, &self.token_url)];
        for (_, address) in
            addresses.into_iter().chain([(!is_mail, &own)]).filter(|it| it.0 && !it.1.is_empty())
        {
            let message =
                format!("“{address}” is not an encrypted web address, so it cannot be given a token.");
            check::require(is_encrypted(address), &message, "Use one that starts with https://.")?;
        }
        check::require(
            is_hosted || self.names_provider(),
            "It does not say who signs people in.",
            "Choose Google or Microsoft, or give the address of the provider.",
        )?;
        check::require(
            !self.client_id.is_empty() || (is_hosted && !is_known && !self.as_application),
            "The client id is missing.",
            "Whoever administers the service for your organisation can make one.",
        )?;
        check::require(
            !self.as_application || connection.secret.is_some(),
            "An application signs in with a client secret, and it has none.",
            "Enter it.",
        )?;
        check::require(
            self.provider != GOOGLE || (!self.as_application && (is_mail || !self.scopes.trim().is_empty())),
            "Google needs a person to sign in, and to be told what Countersign may use.",
            "Sign in with the browser, and give a scope such as https://www.googleapis.com/auth/spreadsheets.",
        )?;
        check::require(
            self.tenant.chars().all(|it| it.is_ascii_alphanumeric() || ".-".contains(it)),
            &format!("“{}” is not an organisation's id or domain.", self.tenant),
            "Give one such as example.com.",
        )
    }

    /// Google or Microsoft, with the scopes to ask for.
    pub(super) fn preset(&self, service: &Service) -> Option<(Provider, String)> {
        let mailbox = if let Service::Email(mail) = service { Some(&mail.user) } else { None };
        let own_or = |usual| if self.scopes.trim().is_empty() { usual } else { self.scopes.as_str() };
        match self.provider.as_str() {
            GOOGLE => {
                let provider = Provider {
                    authorization_endpoint: "https://accounts.google.com/o/oauth2/v2/auth".into(),
                    token_endpoint: "https://oauth2.googleapis.com/token".into(),
                    device_authorization_endpoint: Some("https://oauth2.googleapis.com/device/code".into()),
                    ..Provider::taking_secret_in_body()
                };
                Some((provider, own_or("https://mail.google.com/").into()))
            }
            MICROSOFT => {
                let domain = mailbox.and_then(|user| Some(user.rsplit_once('@')?.1));
                let tenant = Some(self.tenant.as_str()).filter(|it| !it.is_empty()).or(domain);
                let base = format!(
                    "https://login.microsoftonline.com/{}/oauth2/v2.0",
                    tenant.unwrap_or("organizations")
                );
                let provider = Provider {
                    authorization_endpoint: format!("{base}/authorize"),
                    token_endpoint: format!("{base}/token"),
                    device_authorization_endpoint: Some(format!("{base}/devicecode")),
                    ..Provider::taking_secret_in_body()
                };
                let scopes = own_or(match (mailbox, self.as_application) {
                    (Some(_), false) => "https://outlook.office.com/SMTP.Send",
                    (Some(_), true) => "https://outlook.office365.com/.default",
                    (None, _) => "https://graph.microsoft.com/.default",
                });
                Some((provider, joined([scopes, if self.as_application { "" } else { "offline_access" }])))
            }
            _ => None,
        }
    }

    /// Where the browser comes back to. Microsoft's form for registering a client takes only `localhost`.
    pub(super) fn redirect(&self, port: u16) -> String {
        match self.provider.as_str() {
            MICROSOFT => format!("http://localhost:{port}"),
            GOOGLE => format!("http://127.0.0.1:{port}"),
            _ => format!("http://127.0.0.1:{port}/callback"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn microsoft_is_asked_in_the_mailboxs_organisation_for_what_smtp_takes() {
        let mail = json!({
            "kind": "email", "host": "", "port": 587, "security": "starttls", "certificate": null,
            "user": "billing@example.com", "from": "billing@example.com",
        });
        let mail: Service = serde_json::from_value(mail).unwrap();
        let of = |as_application| SignIn { provider: MICROSOFT.into(), as_application, ..SignIn::default() };
        let (provider, scopes) = of(false).preset(&mail).unwrap();
        assert_eq!(
            provider.token_endpoint,
            "https://login.microsoftonline.com/example.com/oauth2/v2.0/token"
        );
        assert_eq!(scopes, "https://outlook.office.com/SMTP.Send offline_access");
        assert_eq!(of(true).preset(&mail).unwrap().1, "https://outlook.office365.com/.default");
    }
}
