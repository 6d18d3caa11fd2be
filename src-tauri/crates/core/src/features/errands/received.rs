//! Steps that other computers' runs ask of this person, and answering them.

use super::Errands;
use crate::authority::people::{Roster, Signer};
use crate::authority::team_log::TeamLog;
use crate::features::letters::{
    Address, Envelope, Letter, Over, ReplyLetter, StepHeading, StepLetter, altered, is_plain_id, post_to,
    write_whole,
};
use crate::record::{Db, Tx, events, files};
use crate::runs::owners::due_time;
use crate::runs::{StepForm, refuse_faults};
use crate::tools::given;
use crate::{Code, Error, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use countersign_model::digest::sha256;
use countersign_model::id::ErrandId;
use countersign_model::run::form::FormFault;
use countersign_model::signed::Subject;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

const PREFIX: &str = "own-step:";
/// In the data folder: the letters of the steps that wait.
const LETTERS: &str = "steps";
const LONGEST_NOTE: usize = 20_000;

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum OwnStepEvent {
    Received(Box<ReceivedStep>),
    Answered,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct ReceivedStep {
    pub heading: StepHeading,
    pub from: String,
    /// The sender's id in the team, and their computer's.
    sender: String,
    installation: String,
    #[specta(type = String)]
    pub sent_at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct OwnStep {
    pub about: ReceivedStep,
    pub is_late: bool,
    /// Markdown.
    pub instructions: String,
    pub form: Option<StepForm>,
    /// Why an earlier answer was not taken.
    pub refused: Option<String>,
}

/// What is signed of a form, by its digest.
#[derive(Serialize, Deserialize)]
pub(super) struct Typed {
    pub fields: BTreeMap<String, String>,
    /// The name and the hash of each file, by what its field says.
    pub files: BTreeMap<String, (String, String)>,
}

fn is_over(how: &str) -> Error {
    Error::refused(Code::Replayed, format!("This step is over. {how}"), "There is nothing to do.")
}

impl ReceivedStep {
    pub(crate) fn deadline(&self) -> Option<Timestamp> {
        self.heading.due.as_deref().and_then(due_time)
    }

    fn load(conn: &Db, id: &ErrandId) -> Result<Option<Self>> {
        let mut recorded = events::read(conn, &format!("{PREFIX}{id}"), 0)?.into_iter().map(|it| it.event);
        let Some(OwnStepEvent::Received(step)) = recorded.next() else { return Ok(None) };
        let answered = recorded.next().map(|_| "You have answered it.".into());
        Over::how(conn, &step.installation, id)?
            .or(answered)
            .map_or(Ok(Some(*step)), |how| Err(is_over(&how)))
    }
}

impl Errands {
    fn letter_file(&self, id: &ErrandId) -> PathBuf {
        self.data_folder.join(LETTERS).join(&**id)
    }

    /// Whether it is new.
    pub(crate) fn take_step(
        &self,
        tx: &Tx,
        roster: &Roster,
        envelope: &Envelope,
        letter: &StepLetter,
    ) -> Result<bool> {
        let id = &letter.heading.errand;
        if envelope.installation == roster.installation
            || !roster.me().is_some_and(|me| letter.to.contains(&me.id))
        {
            let message = "This step is meant for another computer.";
            return Err(Error::refused(Code::OtherInstallation, message, "Pass it on to its owner."));
        }
        let (sender, _) =
            roster.team.courier(&envelope.signer).filter(|_| is_plain_id(id)).ok_or_else(altered)?;
        let known = ReceivedStep::load(tx, id)?;
        Over::how(tx, &envelope.installation, id)?.map_or(Ok(()), |how| Err(is_over(&how)))?;
        if known.as_ref().is_some_and(|it| it.installation != envelope.installation) {
            return Err(altered());
        }
        let (file, json) = (self.letter_file(id), serde_json::to_vec(&envelope.signed)?);
        if !file.exists() {
            let kept = files::private_folder(&self.data_folder.join(LETTERS))
                .and_then(|()| write_whole(&file, &json));
            kept.map_err(|cause| Error::file("write", &file, &cause))?;
        }
        if known.is_none() {
            let step = ReceivedStep {
                heading: letter.heading.clone(),
                from: sender.name.clone(),
                sender: sender.id.clone(),
                installation: envelope.installation.clone(),
                sent_at: envelope.signed_at,
            };
            events::append(tx, &format!("{PREFIX}{id}"), &OwnStepEvent::Received(Box::new(step)))?;
        }
        Ok(known.is_none())
    }

    /// The steps that wait for this person, soonest due first. Of two files for one step, the later counts.
    pub fn mine(&self) -> Result<Vec<ReceivedStep>> {
        let kept = fs::read_dir(self.data_folder.join(LETTERS)).into_iter().flatten().flatten();
        let ids =
            kept.map(|it| ErrandId::from(&*it.file_name().to_string_lossy())).filter(|id| is_plain_id(id));
        let (mut steps, ids) = (Vec::new(), Vec::from_iter(ids));
        let is_removed = !ids.is_empty() && self.store.read(Roster::load)?.is_removed();
        for id in ids {
            match self.store.read(|conn| ReceivedStep::load(conn, &id)) {
                _ if is_removed => drop(fs::remove_file(self.letter_file(&id))),
                Err(error) if error.is(Code::Replayed) => drop(fs::remove_file(self.letter_file(&id))),
                found => steps.extend(found?),
            }
        }
        let place =
            |it: &ReceivedStep| (it.installation.clone(), it.heading.run.clone(), it.heading.step.clone());
        steps.sort_by_key(|it| (place(it), std::cmp::Reverse(it.sent_at)));
        steps.dedup_by(|earlier, later| {
            let is_replaced = place(earlier) == place(later);
            is_replaced && fs::remove_file(self.letter_file(&earlier.heading.errand)).is_ok()
        });
        steps.sort_by_key(|it| (it.deadline().unwrap_or(Timestamp::MAX), it.sent_at));
        Ok(steps)
    }

    pub fn get(&self, id: &ErrandId) -> Result<OwnStep> {
        let unknown = || {
            Error::bad_input(Code::UnknownStep, format!("No step “{id}” waits for you."), "See the inbox.")
        };
        let about = self.store.read(|conn| ReceivedStep::load(conn, id))?.ok_or_else(unknown)?;
        let kept = Envelope::read_clear(&self.letter_file(id)).map_err(|_| unknown())?;
        let Some(Envelope { letter: Letter::Step(letter), .. }) = kept else { return Err(unknown()) };
        let StepLetter { instructions, form, refused, .. } = *letter;
        Ok(OwnStep {
            is_late: about.deadline().is_some_and(|due| due < self.now()),
            about,
            instructions,
            form,
            refused,
        })
    }

    /// All that [`Errands::answer`] would refuse, so that it is mended before anything is signed.
    pub fn form_faults(&self, id: &ErrandId, typed: &BTreeMap<String, String>) -> Result<Vec<FormFault>> {
        let read_file = &mut |path: &str| given::read(path, &self.data_folder);
        Ok(self.get(id)?.form.map(|form| form.faults(typed, read_file)).unwrap_or_default())
    }

    /// Signs that the step is done, or its form's answers, and writes that: to `file`, or else into the shared folder.
    pub fn answer(
        &self,
        signer: &Signer,
        id: &ErrandId,
        note: &str,
        typed: &BTreeMap<String, String>,
        file: Option<&Path>,
    ) -> Result<PathBuf> {
        let OwnStep { about, form, .. } = self.get(id)?;
        if note.chars().nth(LONGEST_NOTE).is_some() {
            return Err(Error::bad_input(
                Code::LongComment,
                "A note has up to 20,000 characters.",
                "Shorten it.",
            ));
        } else if if form.is_some() { !note.is_empty() } else { !typed.is_empty() } {
            let hint = "Give values to a step that has a form, and a note to one that has none.";
            return Err(Error::bad_input(Code::BadAnswer, "That is not what the step asks for.", hint));
        }
        let (mut answers, mut contents) =
            (Typed { fields: typed.clone(), files: BTreeMap::new() }, BTreeMap::new());
        let mut attach = |path: &str| {
            let (name, bytes) = given::read(path, &self.data_folder)?;
            // Where the file lay on this computer is nobody else's business.
            let (field, hash) = (format!("file {}", answers.files.len() + 1), sha256(&[&bytes]));
            answers.fields.values_mut().filter(|it| it.trim() == path).for_each(|it| it.clone_from(&field));
            answers.files.insert(field, (name.clone(), hash.clone()));
            contents.insert(hash, BASE64_STANDARD.encode(&bytes));
            Ok((name, bytes))
        };
        refuse_faults(&form.as_ref().map(|form| form.faults(typed, &mut attach)).unwrap_or_default())?;
        let text = form.map(|_| serde_json::to_string(&answers)).transpose()?;
        let StepHeading { errand, run, step, .. } = about.heading.clone();
        let digest = text.as_ref().map(|text| sha256(&[text.as_bytes()]));
        let word = Subject::Reply { errand, run, step, note: note.into(), typed: digest };
        self.reply(signer, &about, word, text, contents, file)
    }

    /// Gives the step to another member, by their name or id. It reaches them by way of the run's computer.
    pub fn hand_over(
        &self,
        signer: &Signer,
        id: &ErrandId,
        to: &str,
        file: Option<&Path>,
    ) -> Result<PathBuf> {
        let (about, to) = (self.get(id)?.about, self.store.read(Roster::load)?.team.find(to)?.id.clone());
        let word = Subject::HandOver { run: about.heading.run.clone(), step: about.heading.step.clone(), to };
        self.reply(signer, &about, word, None, BTreeMap::new(), file)
    }

    fn reply(
        &self,
        signer: &Signer,
        about: &ReceivedStep,
        word: Subject,
        typed: Option<String>,
        files: BTreeMap<String, String>,
        file: Option<&Path>,
    ) -> Result<PathBuf> {
        let id = &about.heading.errand;
        let posted = self.store.write(|tx| {
            ReceivedStep::load(tx, id)?;
            let (team, word) =
                (TeamLog::of(&Roster::load(tx)?.team), signer.sign_for(&about.installation, word)?);
            let letter =
                Letter::Reply(Box::new(ReplyLetter { team, errand: id.clone(), word, typed, files }));
            let (kind, to) = (format!("{id}-answer"), [about.sender.clone()]);
            events::append(tx, &format!("{PREFIX}{id}"), &OwnStepEvent::Answered)?;
            let address = Address { kind: &kind, about: id, to: &to, checkpoint: None };
            post_to(tx, &letter.signed_by(signer, Some(&about.installation))?, address, file)
        })?;
        // Listing the steps removes it too.
        drop(fs::remove_file(self.letter_file(id)));
        Ok(posted)
    }
}
