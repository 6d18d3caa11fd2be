//! An agent's plans and revisions. Each is a version by that agent, and asks for approval.

use super::verdict::{live_approval, standing_objection};
use super::{AgentDesk, sessions};
use crate::plans::{self, NewVersion, PlanHistory, Saved, VersionInfo, requests};
use crate::record::Tx;
use crate::{Code, Error, Result};
use countersign_model::digest::sha256;
use countersign_model::format::{ImportOptions, import};
use countersign_model::id::PlanId;
use countersign_model::problem::Problem;

const FILE_NAME: &str = "plan.md";
const LONGEST_NOTE: usize = 500;

pub(super) struct Submission<'a> {
    pub markdown: &'a str,
    pub note: &'a str,
    /// The plan that it revises.
    pub history: Option<&'a PlanHistory>,
    /// The version that the agent sent before.
    pub sent_before: Option<&'a VersionInfo>,
    /// The version that it started from. If the plan has moved on, nothing is saved.
    pub base: Option<u32>,
    /// Whether an identical plan stands for it even if that has been answered already.
    pub joins_answered: bool,
}

impl AgentDesk {
    /// Proposes a new plan. Proposing the same again adds nothing.
    pub fn submit(&self, markdown: &str, note: &str) -> Result<Saved> {
        let new =
            Submission { markdown, note, history: None, sent_before: None, base: None, joins_answered: true };
        self.home.store.write(|tx| self.save(tx, new))
    }

    /// Proposes a plan's next version.
    ///
    /// `base` is the version that the revision starts from, by default this agent's last. If there is a later
    /// one, the error's code is `stale`, so that nobody's edits are lost unseen.
    pub fn revise(&self, plan: &PlanId, base: Option<u32>, markdown: &str, note: &str) -> Result<Saved> {
        let saved = self.home.store.write(|tx| {
            let history = PlanHistory::load(tx, plan)?;
            if history.archived {
                return Err(Error::refused(
                    Code::Archived,
                    "The plan was archived.",
                    "Submit a new plan instead.",
                ));
            }
            let sent_before = self.last_version_in(&history);
            let base = Some(base.or(sent_before.map(|version| version.number)).unwrap_or_default());
            let history = Some(&history);
            self.save(tx, Submission { markdown, note, history, sent_before, base, joins_answered: true })
        });
        saved.map_err(|mut error| {
            if error.is(Code::Stale) {
                error.hint =
                    "Read the latest version, revise that, and say which version you started from.".into();
            }
            error
        })
    }

    pub(super) fn last_version_in<'a>(&self, history: &'a PlanHistory) -> Option<&'a VersionInfo> {
        history.versions.iter().rfind(|version| version.author == self.name)
    }

    pub(super) fn save(&self, tx: &Tx, new: Submission) -> Result<Saved> {
        let hash = sha256(&[new.markdown.as_bytes()]);
        let is_repeat =
            new.sent_before.and_then(|it| it.source.as_ref()).is_some_and(|it| it.artifact == hash);
        let saved = match new.history.filter(|_| is_repeat) {
            // An agent that only tries again must not undo what a person has edited since.
            Some(PlanHistory { plan, versions, .. }) => Saved {
                plan: plan.clone(),
                version: versions.last().map_or(1, |latest| latest.number),
                added: false,
                material: false,
                warnings: Vec::new(),
            },
            None => self.import(tx, &new)?,
        };
        let history = PlanHistory::load(tx, &saved.plan)?;
        let is_answered = live_approval(tx, &history)?.is_some()
            || (!saved.added && standing_objection(tx, &history)?.is_some());
        if !is_answered && requests::find_open(tx, &saved.plan)?.is_none() {
            requests::open(tx, &saved.plan, saved.version, &self.name, &Default::default())?;
        }
        if saved.material {
            sessions::hand_to_expecting(tx, &hash, &saved)?;
        }
        Ok(saved)
    }

    fn import(&self, tx: &Tx, new: &Submission) -> Result<Saved> {
        let (tools, bytes) = (self.home.toolbox(tx)?, new.markdown.as_bytes());
        let previous = new.history.map(|history| history.content(tx, history.latest().number)).transpose()?;
        let options =
            ImportOptions { file_name: Some(FILE_NAME), previous: previous.as_ref(), ..Default::default() };
        let imported = import(bytes, options, &tools)?;
        if imported.problems.iter().any(Problem::is_error) {
            return Err(Error::invalid_plan(imported.problems));
        }
        let plan = match new.history {
            Some(history) => Some(history.plan.clone()),
            None => match plans::find_same(tx, &imported.plan)? {
                Some(same) if new.joins_answered || requests::find_open(tx, &same)?.is_some() => Some(same),
                _ => None,
            },
        };
        let version = NewVersion {
            plan: plan.as_ref(),
            content: &imported.plan,
            base: new.base.filter(|_| previous.as_ref() != Some(&imported.plan)),
            author: &self.name,
            note: &new.note.trim().chars().take(LONGEST_NOTE).collect::<String>(),
            source: Some((FILE_NAME, bytes)),
        };
        Ok(Saved { warnings: imported.problems, ..plans::save(tx, &tools, version)? })
    }
}
