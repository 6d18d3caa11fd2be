//! The offer to move the keys in a plan into connections, as it is imported or edited.

use super::{ImportRequest, Intake, Reading};
use crate::authority::people::Signer;
use crate::features::connections::{Connections, KeyMove, Moving};
use crate::features::drafts::{Draft, Drafts};
use crate::features::maintenance::Maintenance;
use crate::plans::Saved;
use crate::{Code, Error, Result};
use countersign_model::format::to_markdown;
use countersign_model::id::PlanId;
use countersign_model::validate::is_about_secret;
use std::path::Path;

const FILE_NAME: &str = "Plan without its keys.md";

impl Intake {
    /// The connections that would take the keys in the file. None, unless it could be imported then.
    pub fn keys_in_import(&self, request: &ImportRequest) -> Result<Vec<KeyMove>> {
        let (name, bytes) = self.content_of(&request.source)?;
        let reading = self.read_for(request.plan.as_ref(), &name, &bytes, request.steps)?;
        Ok(self.without_keys(reading).map(|moving| moving.moves()).unwrap_or_default())
    }

    /// Like [`Intake::import_previewed`], once the keys are in the keychain.
    pub fn import_previewed_without_keys(
        &self,
        signer: &Signer,
        request: &ImportRequest,
        seen: &str,
    ) -> Result<Saved> {
        let (name, bytes) = self.content_as_seen(&request.source, seen)?;
        let reading = self.read_for(request.plan.as_ref(), &name, &bytes, request.steps)?;
        self.move_and_import(signer, request.plan.as_ref(), reading, None)
    }

    /// Like [`Intake::import_plan`], once the keys are in the keychain, or else each in a file in `folder`.
    /// The file that held them is not kept.
    pub fn import_without_keys(
        &self,
        signer: &Signer,
        plan: Option<&PlanId>,
        (file_name, bytes): (&str, &[u8]),
        folder: Option<&Path>,
    ) -> Result<Saved> {
        self.move_and_import(signer, plan, self.read_for(plan, file_name, bytes, None)?, folder)
    }

    fn move_and_import(
        &self,
        signer: &Signer,
        plan: Option<&PlanId>,
        reading: Reading,
        folder: Option<&Path>,
    ) -> Result<Saved> {
        let moving = self.without_keys(reading)?;
        Connections::of(self).move_keys(signer, &moving, folder)?;
        self.import_plan(plan, FILE_NAME, to_markdown(&moving.plan).as_bytes())
    }

    /// It fails with the problems that moving would leave.
    fn without_keys(&self, reading: Reading) -> Result<Moving> {
        let problems = reading.imported.problems;
        if problems.iter().any(|problem| problem.is_error() && !is_about_secret(problem)) {
            return Err(Error::invalid_plan(problems));
        }
        let moving = self.store.read(|conn| Moving::of(conn, &reading.imported.plan))?;
        let then = self.read_for(None, FILE_NAME, to_markdown(&moving.plan).as_bytes(), None)?;
        if then.imported.problems.iter().any(is_about_secret) {
            let message = "Only a key in a web request's header can be moved, and this plan holds another.";
            let hint = "Put it in a connection or a file yourself, and take it out of the plan.";
            return Err(Error { problems, ..Error::bad_input(Code::InvalidPlan, message, hint) });
        }
        Ok(moving)
    }

    /// The connections that would take the keys in the plan's draft.
    pub fn keys_in_draft(&self, plan: &PlanId) -> Result<Vec<KeyMove>> {
        let draft = Drafts::of(self).get(plan)?;
        Ok(self.store.read(|conn| Moving::of(conn, &draft.content))?.moves())
    }

    /// Puts them in the keychain, and gives the draft as it is then.
    pub fn move_draft_keys(&self, signer: &Signer, plan: &PlanId) -> Result<Draft> {
        let draft = Drafts::of(self).get(plan)?;
        let moving = self.store.read(|conn| Moving::of(conn, &draft.content))?;
        Connections::of(self).move_keys(signer, &moving, None)?;
        let draft = Draft { content: moving.plan, ..draft };
        let revision = Drafts::of(self).save(&draft)?;
        Maintenance::of(self).wipe_soon().map(|()| Draft { revision, ..draft })
    }
}
