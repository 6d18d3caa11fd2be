//! A call outside any run. The gate is in planning mode, so only reads work.

use super::host::DeskHost;
use crate::api::Desk;
use crate::gate::{self, Mode, Proposal, Site};
use crate::hiding::Vault;
use crate::store::{self, events};
use crate::tools::{Output, Verdict};
use crate::{Error, Result, people, settings};
use countersign_model::plan::Args;
use countersign_model::tool::Catalog;
use countersign_model::validate::ArgumentChecker;
use serde_json::json;
use std::sync::Arc;

impl Desk {
    /// Makes the call if it is a read. Any other is recorded and refused, with the code `planning_mode`.
    pub(crate) fn call_while_planning(
        &self,
        who: &str,
        tool: &str,
        with: Args,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Output> {
        Ok(self.read_with_vault(who, tool, with, is_cancelled)?.0)
    }

    /// The same, with what the stand-ins in the output stand for.
    pub(crate) fn read_with_vault(
        &self,
        who: &str,
        tool: &str,
        with: Args,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<(Output, Arc<Vault>)> {
        let folder = self.store.read(|conn| settings::get(conn, settings::FOLDER))?;
        self.read_in(folder, who, tool, with, is_cancelled)
    }

    /// The same, in this working folder.
    pub(crate) fn read_in(
        &self,
        folder: Option<std::path::PathBuf>,
        who: &str,
        tool: &str,
        with: Args,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<(Output, Arc<Vault>)> {
        let tools = self.store.read(|conn| self.toolbox(conn))?;
        let proposal =
            Proposal::checked(tool, with, &tools, &mut ArgumentChecker::default()).map_err(bad_call)?;
        let Ok(permit) = gate::admit(Mode::Planning, &proposal) else {
            let message = format!(
                "Until a plan is approved, only reading is allowed. Refused: {}",
                proposal.action.sentence
            );
            return self.refuse_call(
                who,
                &proposal,
                Error::refused("planning_mode", message, "Make it a step of the plan."),
            );
        };
        let site = Site {
            tools: &tools,
            folder: &folder.ok_or_else(people::setup_needed)?,
            data_folder: &self.home,
            idempotency_key: &store::new_id("read")?,
            timeout: tools.spec(tool).map(|spec| spec.timeout.duration()).unwrap_or_default(),
            host: &DeskHost { desk: self, is_cancelled },
        };
        permit.perform(&site).map(|output| (output, proposal.concealed.vault.clone())).map_err(|error| {
            let code = if error.verdict == Verdict::Failed { "tool_failed" } else { "tool_not_done" };
            Error::failed(code, error.message, error.hint)
        })
    }

    /// Records the refusal, and gives it.
    pub(super) fn refuse_call<T>(&self, who: &str, proposal: &Proposal, refusal: Error) -> Result<T> {
        let Proposal { tool, action, .. } = proposal;
        let event = json!({
            "event": "call_refused", "by": who, "tool": tool, "effect": action.effect,
            "sentence": action.sentence, "code": refusal.code,
        });
        self.store.write(|tx| events::append(tx, "refusal:", store::now(), &event))?;
        Err(refusal)
    }
}

pub(super) fn bad_call(why: String) -> Error {
    Error::bad_input("bad_call", why, "Correct the call.")
}
