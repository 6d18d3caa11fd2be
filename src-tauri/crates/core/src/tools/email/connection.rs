//! The connection to a mail server.

use super::sign_in;
use crate::tools::connections::kind::{Icon, Input, Kind, Setting, Settings, Topic, Trial};
use crate::tools::connections::{Tested, check};
use crate::tools::sign_in::Pass;
use crate::tools::{ToolError, is_this_computer, net};
use lettre::message::Mailbox;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::path::PathBuf;

const SECURITIES: [(&str, &str); 3] =
    [("starttls", "STARTTLS (usually port 587)"), ("tls", "TLS (usually port 465)"), ("none", "None")];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct EmailService {
    pub host: String,
    pub port: u16,
    pub security: EmailSecurity,
    /// The authority to trust, if this computer does not know it.
    pub certificate: Option<PathBuf>,
    /// Signs in with the connection's secret, if it has one.
    pub user: String,
    /// The sender of every message: `Billing <billing@example.com>`.
    pub from: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EmailSecurity {
    Starttls,
    Tls,
    None,
}

impl Settings for EmailService {
    fn describe() -> Kind {
        Kind {
            label: "Mail account",
            topic: Topic::Messages,
            icon: Icon::Mail,
            signs_in: true,
            purpose: "Send emails through any other mail server",
            help: "An SMTP server, for email.send",
            example_name: "billing-mail",
            summary: "{from}",
            fields: vec![
                Setting::new("from", "Send as", Input::Text)
                    .wide()
                    .example("Billing <billing@example.com>")
                    .required_flag("from FROM", "The sender, such as \"Billing <billing@example.com>\""),
                Setting::server("smtp.example.com"),
                Setting::port(587),
                Setting::choice("security", "Encryption", &SECURITIES)
                    .flag("security SECURITY", "How the connection is encrypted"),
                Setting::new("user", "User name", Input::Word).flag("user USER", "The user to sign in as"),
                Setting::secret("Password"),
                Setting::certificate("Also trust the authority in this PEM file"),
            ],
            ..Kind::default()
        }
    }

    fn address(&self) -> String {
        format!("{}:{}", self.host, self.port)
    }

    fn check(&self, has_secret: bool) -> crate::Result<()> {
        self.certificate.iter().try_for_each(|path| check::full_path(path, "certificate"))?;
        check::host(&self.host).and(check::filled(&self.from, "sender"))?;
        check::require(
            self.from.parse::<Mailbox>().is_ok(),
            &format!("“{}” is not a sender.", self.from),
            "Write it like Billing <billing@example.com>.",
        )?;
        let is_exposed = self.security == EmailSecurity::None && !is_this_computer(&self.host);
        check::require(
            !(has_secret && is_exposed),
            "The password would travel unencrypted.",
            "Turn encryption on.",
        )?;
        if has_secret { check::filled(&self.user, "user name") } else { Ok(()) }
    }

    fn test(&self, Trial { pass, deadline, .. }: Trial) -> Result<Tested, ToolError> {
        net::block_on(deadline.before_effect("Reaching the mail server", async {
            drop(sign_in(self, pass).await?.quit().await);
            let how = match pass {
                Pass::Nothing => "answered",
                Pass::Key(_) => "accepted the password",
                Pass::Token(_) => "accepted the sign-in",
            };
            Ok(format!("The mail server {how}. No email was sent.").into())
        }))
    }
}
