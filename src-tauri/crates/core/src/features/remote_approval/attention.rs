//! What arrives through the shared folder, and what from other computers waits for a person here.

use super::{JoiningFile, Mailbox, OpenedFile, ReceivedRequest, RemoteApproval};
use crate::Result;
use crate::authority::people::Roster;
use crate::features::contract::{About, Feature, InboxItem, Line, Pass};
use crate::home::Home;
use crate::record::changes::Topic;
use countersign_model::policy::Role;
use countersign_model::words;

pub(crate) struct SharedFolder {
    remote: RemoteApproval,
    mailbox: Mailbox,
}

impl SharedFolder {
    pub(crate) fn of(home: &Home) -> Self {
        Self { remote: RemoteApproval::of(home), mailbox: Mailbox::default() }
    }

    fn is_administrator(&self) -> Result<bool> {
        let roster = self.remote.store.read(Roster::load)?;
        Ok(roster.team.holder(&roster.person.fingerprint).is_some_and(|me| me.role == Role::Administrator))
    }
}

impl Feature for SharedFolder {
    fn trouble(&self) -> &'static str {
        "Files from your team could not be read"
    }

    /// The folder is polled, since network drives announce no changes.
    fn take_in(&mut self, line: &Line) -> Result<()> {
        for opened in self.remote.collect_in_any_order(&mut self.mailbox)? {
            match opened {
                OpenedFile::Decision(it) if it.complete => {
                    line.notify(it.title, "It has all its signatures.")
                }
                OpenedFile::Decision(it) => line.notify(it.title, "An answer to your request has arrived."),
                OpenedFile::Reply(it) => line.notify(it.title, "An answer to one of its steps has arrived."),
                OpenedFile::Erasure { left, .. } => {
                    left.into_iter().for_each(|copy| line.notify("A copy of erased data is left", copy));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn due(&mut self, pass: &mut Pass) -> Result<()> {
        let topics = [Topic::Runs, Topic::Approvals, Topic::Plans, Topic::Settings];
        let may_be_over = topics.into_iter().any(|topic| pass.has_changed(topic));
        if may_be_over { self.remote.announce_what_is_over() } else { Ok(()) }
    }

    fn waiting(&self) -> Result<Vec<InboxItem>> {
        // Without a shared folder, the person has just opened the file themselves.
        let is_news = self.remote.shared_folder()?.is_some();
        let request = |it: ReceivedRequest| {
            let about = About::Received { request: it.request.clone() };
            InboxItem {
                risk: Some(it.risk),
                asked_by: Some(it.from),
                since: Some(it.sent_at),
                deadline: Some(it.lapses_at),
                notice: is_news.then_some("A request waits for your approval."),
                ..InboxItem::new(
                    about,
                    &it.request,
                    it.title,
                    format!("Version {} waits for approval.", it.version),
                )
            }
        };
        let received = self.remote.received_requests()?.into_iter();
        let mut items: Vec<_> = received.filter(|it| it.waits).map(request).collect();
        let found = self.remote.shared_files()?;
        if found.locked > 0 {
            let title = format!("{} from your team", words::count(found.locked, "file"));
            let item =
                InboxItem::new(About::Locked, "locked", title, "It takes your passphrase to read what came.");
            items.push(InboxItem { notice: Some("It waits in your inbox."), ..item });
        }
        for JoiningFile { file, title, is_card } in found.joining {
            if !is_card || self.is_administrator()? {
                let about = About::Joining { file: file.clone() };
                items.push(InboxItem::new(about, &file, title, "Compare a short code with them."));
            }
        }
        Ok(items)
    }
}
