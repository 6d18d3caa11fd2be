//! Erasing the data in requests: here, and through a signed notice at the computers that received them.

use super::SentState;
use super::received::{self, Received, ReceivedEvent};
use super::sent::{self, Sent, SentEvent};
use crate::authority::people::{Roster, Signer};
use crate::authority::team_log::TeamLog;
use crate::features::letters::{Contents, Envelope, ErasureLetter, Letter, RequestLetter, post};
use crate::record::events::{self, StandIns};
use crate::record::{Db, Tx, streams};
use crate::{Code, Error, Result};
use countersign_model::id::{RequestId, RunId};
use countersign_model::run::RunStart;
use countersign_model::signed::Signed;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::{Path, PathBuf};

/// Holds the notices that have arrived.
const NOTICES: &str = "notices";

/// What is left of a request that was erased: enough to list it, and to withdraw a signature for it.
#[derive(Serialize, Deserialize)]
pub(super) struct Remains {
    /// Of its statement.
    pub hash: String,
    pub letter: RequestLetter,
}

impl RequestLetter {
    fn has_data(&self) -> bool {
        self.rehearsal.is_some() || self.outcome.is_some() || self.run.is_some() || self.earlier.is_some()
    }

    fn without_data(mut self) -> Self {
        // Each is named, so that a new field cannot be forgotten here.
        let Self {
            rehearsal,
            outcome,
            earlier,
            run,
            id: _,
            team: _,
            to: _,
            lapses: _,
            approval: _,
            lasts: _,
            signed_by: _,
            stand_ins: _,
            content: _,
            inputs: _,
            judgements: _,
            checkpoint: _,
        } = &mut self;
        (*rehearsal, *outcome, *earlier, *run) = (None, None, None, None);
        self
    }
}

/// A request that holds data of a run, or did.
pub(crate) struct SentCopy {
    pub request: RequestId,
    pub stream: String,
    /// The ids of the people that it went to.
    pub to: Vec<String>,
    /// Empty if it was erased before.
    pub stand_ins: StandIns,
}

/// The requests about the run, and those for its plan that were sent by `until`. One that is open is cancelled.
pub(crate) fn close_sent(tx: &Tx, run: &RunId, start: &RunStart, until: Timestamp) -> Result<Vec<SentCopy>> {
    let ids: Vec<RequestId> = streams::under_that_may_hold(tx, sent::PREFIX, &start.plan)?;
    let mut copies = Vec::new();
    for request in ids {
        let sent = Sent::load(tx, &request)?;
        let letter = &sent.letter;
        if letter.approval.plan != start.plan || !(sent.is_erased || letter.has_data()) {
            continue;
        }
        let is_open = sent.state(tx)? == SentState::Open;
        let is_about_run = match (&letter.approval.run, &letter.earlier) {
            (Some(about), _) => about == run,
            (None, Some(earlier)) if earlier.run == *run => true,
            // One that waits with other inputs is for another job.
            (None, _) => sent.at <= until && (!is_open || letter.inputs == start.inputs),
        };
        if !is_about_run {
            continue;
        }
        if is_open {
            sent.record(tx, &SentEvent::Cancelled)?;
        }
        let (stream, to, mut stand_ins) =
            (format!("{}{request}", sent::PREFIX), letter.to.clone(), StandIns::new());
        if !sent.is_erased {
            let remains = Remains { hash: sent.hash, letter: sent.letter.without_data() };
            stand_ins.insert(sent.seq, json!(SentEvent::Erased { remains: Box::new(remains) }));
        }
        copies.push(SentCopy { request, stream, to, stand_ins });
    }
    Ok(copies)
}

/// Writes the notice that has other computers erase these requests: into `folder`, or else the shared one.
pub(crate) fn post_notice(
    conn: &Db,
    signer: &Signer,
    requests: Vec<RequestId>,
    folder: Option<&Path>,
) -> Result<PathBuf> {
    let letter = Letter::Erasure(ErasureLetter { team: TeamLog::of(&Roster::load(conn)?.team), requests });
    post(conn, &letter.signed_by(signer, None)?, "erasure", folder)
}

/// A signed word that the data in some requests is to go. It counts only for those of the computer that signed it.
pub(crate) struct Notice {
    pub signed: Signed,
    installation: String,
    requests: Vec<RequestId>,
}

impl Notice {
    fn open(signed: Signed) -> Result<Self> {
        match Envelope::open(signed)? {
            Envelope { signed, letter: Letter::Erasure(letter), installation, .. } => {
                Ok(Self { signed, installation, requests: letter.requests })
            }
            _ => Err(Error::altered("A notice of an erasure")),
        }
    }

    pub(crate) fn all(conn: &Db) -> Result<Vec<Self>> {
        events::read(conn, NOTICES, 0)?.into_iter().map(|it| Self::open(it.event)).collect()
    }

    /// Records it, unless it has arrived before.
    pub(crate) fn keep(&self, tx: &Tx) -> Result<bool> {
        let is_new = events::read::<Signed>(tx, NOTICES, 0)?.iter().all(|it| it.event != self.signed);
        if is_new {
            events::append(tx, NOTICES, &self.signed)?;
        }
        Ok(is_new)
    }

    pub(super) fn names(&self, installation: &str, request: &RequestId) -> bool {
        self.installation == installation && self.requests.iter().any(|it| it == request)
    }

    /// Whether a key of the team, at the computer that sent the request of this stream, signed its erasure.
    pub(crate) fn allows(conn: &Db, signed: &Signed, stream: &str) -> Result<bool> {
        let (signer, notice) = (Envelope::open(signed.clone())?.signer, Self::open(signed.clone())?);
        let name = stream.strip_prefix(received::PREFIX).unwrap_or_default();
        let roster = Roster::load(conn)?;
        Ok(roster.key(&signer).is_some_and(|(_, key)| key.installation == notice.installation)
            && Received::named(conn, name)?.is_some_and(|it| notice.names(&it.installation, &it.letter.id)))
    }

    /// The streams of the requests that it names and that are still whole, with what stands in for each.
    pub(crate) fn copies(&self, conn: &Db) -> Result<Vec<(String, StandIns)>> {
        let mut copies = Vec::new();
        for request in &self.requests {
            let found = Received::find(conn, request)?.filter(|it| it.installation == self.installation);
            copies.extend(found.and_then(emptied));
        }
        Ok(copies)
    }
}

pub(super) fn take_in(tx: &Tx, roster: &Roster, envelope: &Envelope) -> Result<()> {
    if envelope.installation == roster.installation {
        let (message, hint) = ("This notice is for the others.", "Pass it on to those who got the request.");
        return Err(Error::refused(Code::OtherInstallation, message, hint));
    }
    let notice = Notice::open(envelope.signed.clone())?;
    if notice.keep(tx)? || !notice.copies(tx)?.is_empty() {
        return Ok(());
    }
    Err(Error::refused(
        Code::Replayed,
        "What this notice names is erased here already.",
        "There is nothing to do.",
    ))
}

/// Like [`Notice::copies`], for the requests that arrived by this time and have lapsed.
pub(crate) fn received_by(conn: &Db, until: Timestamp) -> Result<Vec<(String, StandIns)>> {
    let mut copies = Vec::new();
    for stream in streams::extents(conn, received::PREFIX)?
        .iter()
        .filter(|it| it.first_at <= until && !it.has_erased_bodies)
    {
        let found = Received::named(conn, &stream.name)?.filter(|it| it.letter.lapses <= conn.now());
        copies.extend(found.and_then(emptied));
    }
    Ok(copies)
}

fn emptied(received: Received) -> Option<(String, StandIns)> {
    let Received { name, seq, hash, signer, installation, sent_at, letter, .. } = received;
    letter.has_data().then(|| {
        let remains = Box::new(Remains { hash, letter: letter.without_data() });
        let stand_in = json!(ReceivedEvent::Erased { remains, signer, installation, sent_at });
        (format!("{}{name}", received::PREFIX), StandIns::from([(seq, stand_in)]))
    })
}

pub(crate) fn has_erased_requests(conn: &Db) -> Result<bool> {
    let erased = |prefix| streams::under::<String>(conn, &format!("{}{prefix}", events::ERASED));
    Ok(!(erased(sent::PREFIX)?.is_empty() && erased(received::PREFIX)?.is_empty()))
}

/// Whether the file is a request that is erased here.
pub(crate) fn is_erased_request(conn: &Db, file: &Path) -> Result<bool> {
    let request: RequestId = match Contents::read(file) {
        Ok(Contents::Encrypted(file)) => file.about.into(),
        Ok(Contents::Clear(signed)) => match Envelope::open(signed).map(|it| it.letter) {
            Ok(Letter::Request(letter)) => letter.id,
            _ => return Ok(false),
        },
        Err(_) => return Ok(false),
    };
    Ok(match Received::find(conn, &request)? {
        Some(received) => received.is_erased,
        None => Sent::load(conn, &request).is_ok_and(|sent| sent.is_erased),
    })
}
