//! The answers to "What do you want to connect?": the kinds under their headings, and the presets among them.

use super::kind::Kind;
use super::{Connection, SecretSource, Service, SignIn};
use crate::Result;
use crate::tools::sign_in::{GOOGLE, MICROSOFT};
use serde::Serialize;
use specta::Type;

/// A preset's name, what it is for, and its provider.
const MAIL_PRESETS: [(&str, &str, &str); 2] = [
    ("Microsoft 365 mail", "Send emails from an Outlook mailbox", MICROSOFT),
    ("Gmail", "Send emails from a Google Workspace mailbox", GOOGLE),
];

#[derive(Debug, Clone, Serialize, Type)]
#[serde(rename = "KindToAdd")]
pub struct Offer {
    pub kind: Kind,
    /// Without a name.
    pub blank: Connection,
    /// Testing it runs a program, which a person signs first.
    pub runs_program: bool,
    /// It is a kind with some settings filled in.
    pub is_preset: bool,
}

pub fn all() -> Result<Vec<Offer>> {
    let mut offers = Vec::new();
    for kind in Service::kinds() {
        let mut blank = Connection::new("", serde_json::from_value(kind.blank())?);
        // Its entry is named when the connection is saved.
        blank.secret = kind.has_secret().then(|| SecretSource::Keychain { entry: String::new() });
        blank.sign_in = matches!(blank.service, Service::HostedMcp(_)).then(SignIn::default);
        let offer = Offer { runs_program: blank.service.program().is_some(), is_preset: false, kind, blank };
        if matches!(offer.blank.service, Service::Email(_)) {
            offers.extend(MAIL_PRESETS.map(|preset| mail_at(offer.clone(), preset)));
        }
        offers.push(offer);
    }
    Ok(offers)
}

/// Its form asks for the sender and the client. [`Connection::completed`] gives it the rest.
fn mail_at(mut offer: Offer, (label, purpose, provider): (&'static str, &'static str, &str)) -> Offer {
    offer.blank.sign_in = Some(SignIn { provider: provider.into(), ..SignIn::default() });
    offer.kind.fields.iter_mut().for_each(|field| field.is_rare |= !matches!(field.key, "from" | ""));
    Offer { kind: Kind { label, purpose, ..offer.kind }, is_preset: true, ..offer }
}
