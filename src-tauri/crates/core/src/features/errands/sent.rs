//! The steps of this computer's runs that others hold.

use super::Errands;
use crate::authority::people::Roster;
use crate::authority::team_log::TeamLog;
use crate::features::letters::{Address, Letter, Over, StepHeading, StepLetter, post_to, shared_folder};
use crate::record::{self, Db, events, run_rows, streams};
use crate::runs::{RunLog, RunView, Runs, StepForm, WaitView};
use crate::{Code, Error, Result};
use countersign_model::id::{ErrandId, RunId};
use countersign_model::run::{RunStatus, WaitReason};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

const PREFIX: &str = "errand:";

/// What is asked, and of whom.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ask {
    pub run: RunId,
    pub step: String,
    pub to: Vec<String>,
    /// The digest of its form.
    pub form: Option<String>,
    /// How often the step had been handed over, since it can come back to the same person.
    hand_overs: usize,
}

pub(crate) struct Errand {
    pub id: ErrandId,
    pub ask: Ask,
    pub at: Timestamp,
}

/// A step that waits for someone at another computer.
pub(super) struct Wanted {
    pub ask: Ask,
    heading: StepHeading,
    instructions: String,
    form: Option<StepForm>,
}

impl Errand {
    pub(super) fn find(conn: &Db, id: &ErrandId) -> Result<Option<Self>> {
        let recorded = events::read::<Ask>(conn, &format!("{PREFIX}{id}"), 0)?.pop();
        Ok(recorded.map(|it| Self { id: id.clone(), ask: it.event, at: it.at }))
    }

    pub(crate) fn open(conn: &Db, roster: &Roster) -> Result<Vec<Self>> {
        let (all, over) = (streams::under::<ErrandId>(conn, PREFIX)?, Over::all(conn, &roster.installation)?);
        all.iter()
            .filter(|id| !over.contains(&***id))
            .filter_map(|id| Self::find(conn, id).transpose())
            .collect()
    }
}

impl Errands {
    pub(super) fn wanted(&self, roster: &Roster, run: &RunId) -> Result<Vec<Wanted>> {
        let state = self.store.read(|conn| RunLog::load(conn, run))?.state;
        if !state.waits.iter().any(|wait| wait.reason.is_a_persons_step()) {
            return Ok(Vec::new());
        }
        let RunView { title, steps, waiting, .. } = Runs::of(self).get_in_brief(run)?;
        let mut wanted = Vec::new();
        for WaitView { step, reason, holders, instructions, due, .. } in waiting {
            let members = holders.iter().filter_map(|name| roster.team.find(name).ok());
            let elsewhere =
                members.filter(|it| it.active_keys().any(|key| key.installation != roster.installation));
            let to: Vec<String> = elsewhere.map(|it| it.id.clone()).collect();
            let Some(planned) = steps.iter().find(|it| it.id == step && !to.is_empty()) else { continue };
            let form =
                (reason == WaitReason::Questions).then(|| Runs::of(self).form(run, &step)).transpose()?;
            let hand_overs: Vec<_> = state.hand_overs.iter().filter(|it| it.step == step).collect();
            let heading = StepHeading {
                errand: ErrandId::default(),
                run: run.clone(),
                step: step.clone(),
                plan_title: title.clone(),
                number: planned.number.clone(),
                title: planned.title.clone(),
                due,
                handed_over_by: hand_overs.last().map(|it| it.by.clone()),
            };
            let digest = form.as_ref().map(StepForm::digest);
            let ask = Ask { run: run.clone(), step, to, form: digest, hand_overs: hand_overs.len() };
            wanted.push(Wanted { ask, heading, instructions, form });
        }
        Ok(wanted)
    }

    /// Into the shared folder it goes only once. `refused` says why an earlier answer was not taken.
    pub(super) fn post(
        &self,
        wanted: Wanted,
        refused: Option<String>,
        file: Option<&Path>,
    ) -> Result<Option<PathBuf>> {
        let Wanted { ask, heading, instructions, form } = wanted;
        self.store.write(|tx| {
            let roster = Roster::load(tx)?;
            if file.is_none() && Errand::open(tx, &roster)?.iter().any(|it| it.ask == ask) {
                return Ok(None);
            }
            let errand: ErrandId = record::new_id("step")?;
            let (team, heading) =
                (TeamLog::of(&roster.team), StepHeading { errand: errand.clone(), ..heading });
            let letter = StepLetter { team, to: ask.to.clone(), heading, instructions, form, refused };
            let signed = Letter::Step(Box::new(letter)).signed_by_courier(self, &roster)?;
            events::append(tx, &format!("{PREFIX}{errand}"), &ask)?;
            let address = Address { kind: &errand, about: &errand, to: &ask.to, checkpoint: None };
            post_to(tx, &signed, address, file).map(Some)
        })
    }

    /// Writes a waiting step's file, for a team without a shared folder. `step` is its id or its number.
    pub fn save(&self, run: &RunId, step: &str, file: &Path) -> Result<PathBuf> {
        let wanted = self.wanted(&self.store.read(Roster::load)?, run)?;
        let wanted = wanted.into_iter().find(|it| it.ask.step == step || it.heading.number == step);
        let posted = wanted.map(|it| self.post(it, None, Some(file))).transpose()?.flatten();
        posted.ok_or_else(|| {
            let message = "That step is not waiting for anyone at another computer.";
            Error::bad_input(Code::NotWaiting, message, "See what the run waits for.")
        })
    }

    /// Tells its holders that it is over, and takes its rows and answers out of the shared folder.
    pub(super) fn close(&self, errand: &Errand, how: String) -> Result<()> {
        let over = Over { about: errand.id.to_string(), to: errand.ask.to.clone(), how };
        self.store.write(|tx| over.announce(self, tx, &Roster::load(tx)?))?;
        self.remove_files(&errand.id)
    }

    pub(super) fn remove_files(&self, errand: &ErrandId) -> Result<()> {
        let files = self.store.read(shared_folder)?.into_iter().flat_map(fs::read_dir).flatten().flatten();
        let own = files.filter(|it| it.file_name().to_string_lossy().starts_with(&format!("{errand}-")));
        // One that stays is encrypted, and is tried again whenever it is read.
        own.for_each(|it| drop(fs::remove_file(it.path())));
        Ok(())
    }

    /// Sends each step that waits to its holders, and calls back those that no longer do.
    pub fn send_round(&self) -> Result<()> {
        let Some(roster) = self.store.read(Roster::find)? else { return Ok(()) };
        if roster.team.log.is_empty() {
            return Ok(());
        }
        let (open, waiting, is_shared) = self.store.read(|conn| {
            let waiting = run_rows::with_status(conn, RunStatus::Waiting)?;
            Ok((Errand::open(conn, &roster)?, waiting, shared_folder(conn)?.is_some()))
        })?;
        // A damaged run is in the inbox as such.
        let wanted: Vec<Wanted> =
            waiting.iter().flat_map(|run| self.wanted(&roster, run).unwrap_or_default()).collect();
        for errand in open.iter().filter(|it| wanted.iter().all(|wanted| wanted.ask != it.ask)) {
            if let Some(how) = self.how_it_ended(errand, &wanted)? {
                self.close(errand, how)?;
            }
        }
        let mut new = wanted.into_iter().filter(|it| is_shared && open.iter().all(|open| open.ask != it.ask));
        new.try_for_each(|wanted| self.post(wanted, None, None).map(drop))
    }

    /// Nothing, while the run is busy with other steps and will come back to this one.
    fn how_it_ended(&self, Errand { ask, .. }: &Errand, wanted: &[Wanted]) -> Result<Option<String>> {
        let state = self.store.read(|conn| RunLog::load(conn, &ask.run))?.state;
        let hand_overs: Vec<_> = state.hand_overs.iter().filter(|it| it.step == ask.step).collect();
        let is_asked_anew = wanted.iter().any(|it| (&it.ask.run, &it.ask.step) == (&ask.run, &ask.step));
        let is_waited_for = state.waits.iter().any(|it| it.target.step == ask.step);
        let answer = state.answers.iter().rfind(|(target, _)| target.step == ask.step && !is_waited_for);
        Ok(match (hand_overs.get(ask.hand_overs..).and_then(|it| it.last()), answer) {
            (Some(handed), _) => Some(format!("{} handed it over to {}.", handed.by, handed.to)),
            _ if state.status.has_ended() && answer.is_none() => Some("Its run has ended.".into()),
            _ if is_asked_anew => Some("It was asked anew.".into()),
            (_, Some((_, settled))) if ask.form.is_none() || state.status != RunStatus::Running => {
                Some(format!("{} has answered it.", settled.by))
            }
            _ => None,
        })
    }
}
