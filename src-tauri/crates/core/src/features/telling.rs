//! Telling people by email or chat that something waits for them. A message has a plan's title, no data, and no link.

use crate::authority::people::{Roster, Signer};
use crate::authority::{connections, settings};
use crate::features::team::People;
use crate::home::handle;
use crate::record::{Db, chores};
use crate::tools::connections::Connection;
use crate::tools::{self, ToolError, Verdict};
use crate::{Code, Error, Result};
use countersign_model::digest::sha256;
use countersign_model::policy::OwnChange;
use countersign_model::words;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::fs;
use std::path::Path;

const KEY: &str = "telling";
/// How often each person has been told of each thing: once, or twice with its reminder.
pub(crate) const TOLD: &str = "told/";
const LONGEST_TITLE: usize = 120;
const CLOSING: &str =
    "Open Countersign to see it. This message decides nothing, and nobody reads an answer to it.";

handle! {
    /// Messages about what waits for a person.
    Telling
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct TellingSettings {
    /// This person's own address. The team sees it.
    pub email: Option<String>,
    /// The connection that this computer sends those emails with, to this person and to those whom it asks.
    pub mail_account: Option<String>,
    /// The connection to this person's chat.
    pub chat: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Channel {
    Email(String),
    Chat,
}

impl Channel {
    /// The name under which it is noted that this thing was told here.
    pub(crate) fn chore(&self, thing: &str) -> String {
        format!("{TOLD}{}", &sha256(&[format!("{self:?} {thing}").as_bytes()])[..24])
    }
}

/// "“Pay the suppliers”: it waits for your approval."
pub(crate) fn line(title: &str, news: &str) -> String {
    let title = words::excerpt(title, LONGEST_TITLE);
    format!("“{}”: {news}", countersign_model::visible::reveal(&title).replace(char::is_control, " "))
}

fn connection(conn: &Db, name: Option<&str>, kind: &str) -> Result<Connection> {
    let found =
        connections::load(conn)?.into_iter().find(|it| Some(&*it.name) == name && it.service.kind() == kind);
    found.ok_or_else(|| {
        let what = if kind == "chat" { "chat" } else { "mail account" };
        let message = name
            .map_or(format!("No {what} is chosen."), |name| format!("There is no {what} called “{name}”."));
        Error::bad_input(Code::UnknownConnection, message, "Choose one for being told what waits.")
    })
}

fn failed(error: ToolError) -> Error {
    let code = if error.verdict == Verdict::Unknown { Code::ToolFailed } else { Code::ToolNotDone };
    Error::failed(code, error.message, "Check the connection, and the address.")
}

impl Telling {
    pub fn settings(&self) -> Result<TellingSettings> {
        Ok(self.store.read(|conn| settings::get(conn, KEY))?.unwrap_or_default())
    }

    /// Titles leave the computer by it, so it is signed.
    pub fn set_settings(&self, signer: &Signer, chosen: TellingSettings) -> Result<()> {
        let email = chosen.email.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        if let Some(address) = email.as_ref().filter(|it| !tools::is_address(it)) {
            let message = format!("“{address}” is not an email address.");
            return Err(Error::bad_input(Code::BadAddress, message, "Write one, like ana@example.com."));
        }
        let chosen = TellingSettings { email, ..chosen };
        self.store.write(|tx| {
            for (name, kind) in [(&chosen.mail_account, "email"), (&chosen.chat, "chat")] {
                name.as_deref().map(|name| connection(tx, Some(name), kind)).transpose()?;
            }
            settings::put(tx, signer, KEY, Some(&chosen))
        })?;
        let (roster, tells_others) = (self.store.read(Roster::load)?, chosen.mail_account.is_some());
        if roster.me().is_some_and(|me| (&me.email, me.tells_others) != (&chosen.email, tells_others)) {
            People::of(self).change_own(signer, OwnChange::Email { address: chosen.email, tells_others })?;
        }
        Ok(())
    }

    /// Sends a message each way that is chosen, and says where it went.
    pub fn try_out(&self, _: &Signer) -> Result<String> {
        let TellingSettings { email, mail_account, chat } = self.settings()?;
        let email = email.filter(|_| mail_account.is_some());
        let channels: Vec<_> =
            email.map(Channel::Email).into_iter().chain(chat.map(|_| Channel::Chat)).collect();
        if channels.is_empty() {
            let hint = "Give your address and a mail account, or choose a chat.";
            return Err(Error::bad_input(
                Code::NoAddress,
                "This computer has no way to send you a message.",
                hint,
            ));
        }
        channels.iter().try_for_each(|it| {
            self.send(it, &["This is a test. You will be told here what waits for you.".into()])
        })?;
        let places =
            channels.into_iter().map(|it| if let Channel::Email(to) = it { to } else { "your chat".into() });
        Ok(format!("A message went to {}.", words::list(&places.collect::<Vec<_>>())))
    }

    pub(crate) fn send(&self, channel: &Channel, lines: &[String]) -> Result<()> {
        let (chosen, text) = (self.settings()?, format!("{}\n\n{CLOSING}", lines.join("\n")));
        match channel {
            Channel::Chat => tools::post_to_chat(
                &self.store.read(|it| connection(it, chosen.chat.as_deref(), "chat"))?,
                &text,
            ),
            Channel::Email(to) => {
                let account =
                    self.store.read(|conn| connection(conn, chosen.mail_account.as_deref(), "email"))?;
                let subject = match lines {
                    [only] => format!("Countersign: {only}"),
                    all => format!("Countersign: {} things wait for you", all.len()),
                };
                tools::mail_to_person(self.account(&account, None), to, &subject, &text, None)
            }
        }
        .map_err(failed)
    }

    /// Refuses before a request is made that could not be emailed to these members.
    pub(crate) fn require_reachable(conn: &Db, roster: &Roster, to: &[String]) -> Result<()> {
        let chosen: TellingSettings = settings::get(conn, KEY)?.unwrap_or_default();
        connection(conn, chosen.mail_account.as_deref(), "email")?;
        let without = roster.team.present().filter(|it| to.contains(&it.id) && it.email.is_none());
        let names: Vec<String> = without.map(|it| it.name.clone()).collect();
        let hint = "Ask them to give it in their own settings, or send them the file yourself.";
        match names.is_empty() {
            true => Ok(()),
            false => Err(Error::bad_input(
                Code::NoAddress,
                format!("No email address is known for {}.", words::list(&names)),
                hint,
            )),
        }
    }

    /// Emails a request's file, which only these members can read.
    pub(crate) fn mail_request(&self, request: &str, title: &str, to: &[String], file: &Path) -> Result<()> {
        let (roster, chosen) = (self.store.read(Roster::load)?, self.settings()?);
        let account = self.store.read(|conn| connection(conn, chosen.mail_account.as_deref(), "email"))?;
        let bytes = fs::read(file).map_err(|cause| Error::file("read", file, &cause))?;
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let news = line(title, &format!("{} asks for your approval.", roster.person.name));
        let text = format!("{news}\n\nOpen the attached file with Countersign. Opening it decides nothing.");
        for address in
            roster.team.present().filter(|it| to.contains(&it.id)).filter_map(|it| it.email.as_ref())
        {
            self.store.write(|tx| chores::reach(tx, &Channel::Email(address.clone()).chore(request), 1))?;
            let attached = Some((name.clone(), bytes.clone()));
            tools::mail_to_person(
                self.account(&account, None),
                address,
                &format!("Countersign: {news}"),
                &text,
                attached,
            )
            .map_err(failed)?;
        }
        Ok(())
    }
}
