//! Remote approval: signed files that travel by any means, or through a shared folder.
//!
//! Opening a file records what others signed. It signs nothing and starts nothing.

mod answers;
mod attention;
mod erasing;
mod over;
mod received;
mod review;
mod sent;
mod shared;

pub use answers::Answered;
pub(crate) use attention::SharedFolder;
pub(crate) use erasing::{
    Notice, SentCopy, close_sent, has_erased_requests, is_erased_request, post_notice, received_by,
};
pub use received::{ReceivedRequest, RemoteDecision};
pub use review::RemoteReview;
pub use sent::{Posted, Sending, SentRequest, SentState};
pub use shared::{JoiningFile, Mailbox, SharedFiles, UnusedFile};

use crate::authority::people::{Roster, Signer};
use crate::features::errands::{Errands, Replied};
use crate::features::letters::{Envelope, Letter, altered, unknown_key};
use crate::features::team::{Card, Invitation};
use crate::home::handle;
use crate::record::written::{self, Kind};
use crate::{Code, Error, Result};
use countersign_model::id::{ErrandId, RequestId};
use serde::Serialize;
use specta::Type;
use std::path::Path;

handle! {
    /// Requests and decisions that travel as files.
    RemoteApproval
}

/// What a file turned out to be.
#[derive(Debug, Clone, Serialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum OpenedFile {
    /// For [`People::admit`].
    Card(Card),
    /// For [`People::join`].
    Invitation(Invitation),
    /// The team's file, which brought this many changes.
    Team {
        changes: u32,
    },
    /// For [`RemoteApproval::review`].
    Request {
        request: RequestId,
        title: String,
        is_new: bool,
    },
    Decision(Answered),
    /// For [`Errands::get`].
    Step {
        errand: ErrandId,
        title: String,
        is_new: bool,
    },
    Reply(Replied),
    /// A request or a step needs this person no longer.
    Over {
        message: String,
    },
    /// The sender erased the data in their requests, and so it was erased here.
    Erasure {
        from: String,
        /// The copies here that were not reached, as sentences.
        left: Vec<String>,
    },
}

impl RemoteApproval {
    /// The steps that travel between the same desks.
    pub fn errands(&self) -> Errands {
        Errands::of(self)
    }

    /// Checks a file and takes in what it carries. A refusal gives its reason and changes nothing.
    ///
    /// It takes a signer only after the error `locked`.
    pub fn open_file(&self, file: &Path, signer: Option<&Signer>) -> Result<OpenedFile> {
        let envelope = Envelope::read(self, file, signer)?;
        let mut opened = self.take_in_file(&envelope, file)?;
        if let Letter::Reply(reply) = &envelope.letter {
            opened = OpenedFile::Reply(Errands::of(self).take_reply(&envelope, reply)?);
        }
        match &mut opened {
            OpenedFile::Request { .. } => written::note(&self.data_folder, Kind::Request, file, Vec::new()),
            OpenedFile::Erasure { left, .. } => *left = (self.hooks.follow_erasures)(self)?,
            _ => {}
        }
        Ok(opened)
    }

    /// All but a step's answer, which takes the run's lock.
    fn take_in_file(&self, envelope: &Envelope, file: &Path) -> Result<OpenedFile> {
        self.store.write(|tx| {
            let roster = Roster::load(tx)?;
            let log = match &envelope.letter {
                Letter::Card(who) => {
                    return Card::new(&roster.team, who, &envelope.signer, file).map(OpenedFile::Card);
                }
                Letter::Team(log) if !log.is_of(&roster.team) => {
                    return log.invitation(&roster, &envelope.signer, file).map(OpenedFile::Invitation);
                }
                letter => letter.team().ok_or_else(altered)?,
            };
            if !log.is_of(&roster.team) {
                return Err(unknown_key());
            }
            let changes = log.take_in(tx, roster.team)?;
            let roster = Roster::load(tx)?;
            let (sender, key) = match envelope.letter {
                Letter::Step(_) | Letter::Over(..) => roster.team.courier(&envelope.signer),
                _ => roster.team.key(&envelope.signer),
            }
            .ok_or_else(unknown_key)?;
            if key.ended.is_some() && !matches!(envelope.letter, Letter::Team(_)) {
                let message = format!(
                    "The file was signed with a key of {}'s that was replaced or revoked.",
                    sender.name
                );
                return Err(Error::refused(
                    Code::KeyEnded,
                    message,
                    "Ask them to sign it again with their new key.",
                ));
            }
            match &envelope.letter {
                // A request names the computer that it is from, and so its author. The key must be that computer's.
                Letter::Request(_) | Letter::Erasure(_) | Letter::Step(_) | Letter::Over(..)
                    if key.installation != envelope.installation =>
                {
                    Err(altered())
                }
                Letter::Erasure(_) => erasing::take_in(tx, &roster, envelope)
                    .map(|()| OpenedFile::Erasure { from: sender.name.clone(), left: Vec::new() }),
                Letter::Request(request) => received::take_in(tx, &roster, envelope, request),
                Letter::Decision(decision) => {
                    answers::take_in(tx, &roster, sender, envelope, decision).map(OpenedFile::Decision)
                }
                Letter::Step(step) => Ok(OpenedFile::Step {
                    is_new: Errands::of(self).take_step(tx, &roster, envelope, step)?,
                    errand: step.heading.errand.clone(),
                    title: step.heading.plan_title.clone(),
                }),
                Letter::Over(_, over) => over
                    .take_in(tx, &roster, &envelope.installation)
                    .map(|()| OpenedFile::Over { message: over.how.clone() }),
                Letter::Card(_) | Letter::Team(_) | Letter::Reply(_) => Ok(OpenedFile::Team { changes }),
            }
        })
    }
}
