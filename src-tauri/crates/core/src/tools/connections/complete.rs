//! Fills in the settings that follow from those which a person gave.

use super::{Connection, Service};
use crate::tools::ToolError;
use crate::tools::sign_in::issuer_of;
use lettre::message::Mailbox;

impl Connection {
    /// It may read an API's description, and ask a hosted server who signs people in. No secret is sent.
    pub(crate) fn completed(mut self) -> Result<Self, ToolError> {
        match (&mut self.service, &self.sign_in) {
            (Service::OpenApi(api), _) if api.url.is_empty() => api.take_address_from_description()?,
            (Service::Email(mail), Some(sign_in)) => {
                if mail.host.is_empty() {
                    mail.host = sign_in.mail_server().unwrap_or_default().into();
                }
                if let (true, Ok(sender)) = (mail.user.is_empty(), mail.from.parse::<Mailbox>()) {
                    mail.user = sender.email.to_string();
                }
            }
            _ => {}
        }
        // The provider is pinned, so that the server cannot later have the client's secret sent elsewhere.
        if let (Service::HostedMcp(_), Some(sign_in), Some(_)) =
            (&self.service, &mut self.sign_in, &self.secret)
            && !sign_in.names_provider()
        {
            sign_in.provider = issuer_of(&self.service, sign_in)?;
        }
        Ok(self)
    }
}
