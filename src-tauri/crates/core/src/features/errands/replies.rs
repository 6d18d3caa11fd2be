//! Answers and hand-overs that come back.

use super::Errands;
use super::received::Typed;
use super::sent::Errand;
use crate::authority::people::Roster;
use crate::features::letters::{Envelope, Over, ReplyLetter, altered, shared_folder};
use crate::record::ownership;
use crate::runs::{RepliedForm, Reply, RunLog, Runs};
use crate::{Code, Error, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use countersign_model::digest::sha256;
use countersign_model::id::RunId;
use countersign_model::run::RunStatus;
use countersign_model::signed::Subject;
use serde::Serialize;
use specta::Type;

const NOT_TAKEN: &str = "The answer was not taken.";

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Replied {
    pub run: RunId,
    pub title: String,
    /// Who did what.
    pub message: String,
}

fn form_of<'a>(letter: &'a ReplyLetter, digest: &str) -> Option<RepliedForm<'a>> {
    let text = letter.typed.as_deref().filter(|text| sha256(&[text.as_bytes()]) == digest)?;
    let Typed { fields, files } = serde_json::from_str(text).ok()?;
    let attached = files.into_iter().map(|(field, (name, hash))| {
        let bytes =
            BASE64_STANDARD.decode(letter.files.get(&hash)?).ok().filter(|it| sha256(&[it]) == hash)?;
        let is_plain = !name.is_empty() && !name.contains(['/', '\\']) && !name.contains(char::is_control);
        is_plain.then_some((field, (name, bytes)))
    });
    Some(RepliedForm { text, typed: fields, files: attached.collect::<Option<_>>()? })
}

impl Errands {
    /// The run then goes on wherever a window or a worker is open.
    pub(crate) fn take_reply(&self, envelope: &Envelope, letter: &ReplyLetter) -> Result<Replied> {
        let (roster, errand) =
            self.store.read(|conn| Ok((Roster::load(conn)?, Errand::find(conn, &letter.errand)?)))?;
        let Some(errand) = errand.filter(|_| envelope.installation == roster.installation) else {
            let hint = "Give it to the person whose run it is.";
            return Err(Error::refused(
                Code::OtherInstallation,
                "This answer is meant for another computer.",
                hint,
            ));
        };
        if let Some(how) = self.store.read(|conn| Over::how(conn, &roster.installation, &errand.id))? {
            self.remove_files(&errand.id)?;
            let by = roster.key(&envelope.signer).map(|(member, _)| &member.name);
            if let Some(by) = by.filter(|by| !how.starts_with(*by) && how != NOT_TAKEN) {
                let message = format!("{by}'s answer came too late, and was not used. {how}");
                return Err(Error::refused(Code::NotYours, message, "Ask them, if it matters."));
            }
            return Err(Error::refused(
                Code::Replayed,
                format!("The step is over. {how}"),
                "There is nothing to do.",
            ));
        }
        let statement = roster.check(&letter.word, "The answer").map_err(|_| altered())?;
        let by = roster.team.holder(&statement.signer).filter(|it| errand.ask.to.contains(&it.id));
        let by = by.filter(|_| statement.signer == envelope.signer).ok_or_else(altered)?;
        let (run, step, runs) = (&errand.ask.run, &errand.ask.step, Runs::of(self));
        let Some(wanted) = self.wanted(&roster, run)?.into_iter().find(|it| it.ask == errand.ask) else {
            return Err(self.not_waiting(run)?);
        };
        let taken = match &statement.subject {
            Subject::HandOver { run: of, step: about, .. } if (of, about) == (run, step) => {
                runs.take_hand_over(letter.word.clone()).map(|to| format!("handed it over to {to}."))
            }
            Subject::Reply { errand: id, run: of, step: about, note, typed }
                if (id, of, about) == (&errand.id, run, step)
                    && typed.is_some() == errand.ask.form.is_some() =>
            {
                let form =
                    typed.as_deref().map(|digest| form_of(letter, digest).ok_or_else(altered)).transpose()?;
                let reply = Reply { by, signed: &letter.word, note, form };
                runs.take_reply(run, step, &reply).map(|_| "has answered it.".into())
            }
            _ => return Err(altered()),
        };
        let view = runs.get_in_brief(run)?;
        let number = view.steps.iter().find(|it| it.id == *step).map_or("", |it| &it.number);
        match taken {
            Ok(deed) => {
                self.close(&errand, format!("{} {deed}", by.name))?;
                let message = format!("Step {number}: {} {deed}", by.name);
                Ok(Replied { run: run.clone(), title: view.title, message })
            }
            Err(error) if error.is_among(&[Code::BadAnswer, Code::CheckFailed, Code::NotInTeam]) => {
                self.close(&errand, NOT_TAKEN.into())?;
                if self.store.read(shared_folder)?.is_some() {
                    self.post(wanted, Some(error.message.clone()), None)?;
                }
                let message =
                    format!("{}'s answer to step {number} was not taken: {}", by.name, error.message);
                Err(Error { message, hint: "The step goes to them again.".into(), ..error })
            }
            Err(error) => Err(error),
        }
    }

    /// A run that is between two waits will come back to the step, so its answer is tried again.
    fn not_waiting(&self, run: &RunId) -> Result<Error> {
        let status = self.store.read(|conn| RunLog::load(conn, run))?.state.status;
        let is_between = matches!(status, RunStatus::Running | RunStatus::Paused);
        Ok(match is_between || ownership::is_owned(&self.data_folder, run) {
            true => Error::refused(
                Code::RunOwned,
                "The run is busy, or paused.",
                "Open the file again once it waits.",
            ),
            false => Error::refused(
                Code::RequestClosed,
                "The step no longer waits for this answer.",
                "See the run.",
            ),
        })
    }
}
