//! A call outside any run. The gate is in planning mode, so only reads work.

use super::host::HomeHost;
use crate::authority::gate::{self, Mode, Proposal, Site};
use crate::authority::{people, settings};
use crate::record::{self, events};
use crate::runs::Runs;
use crate::tools::hiding::Vault;
use crate::tools::{Cause, Output, ToolError, Verdict};
use crate::{Code, Error, Result};
use countersign_model::plan::{ASK_MODEL, Args, Money};
use countersign_model::template::Scope;
use countersign_model::tool::Catalog;
use countersign_model::validate::ArgumentChecker;
use countersign_model::words;
use serde_json::json;
use std::sync::Arc;

/// The stream of what agents have read outside any run.
pub(crate) const READS: &str = "read:";

type Tried = (Result<Output, ToolError>, Proposal);

fn performed((result, proposal): Tried) -> Result<(Output, Proposal)> {
    Ok((result.map_err(|error| failure(&proposal.tool, error))?, proposal))
}

fn failure(tool: &str, error: ToolError) -> Error {
    let code = match error.verdict {
        Verdict::Failed if error.cause == Some(Cause::CutOff) => Code::AnswerCutOff,
        // A model that answered, however badly, has an output.
        Verdict::Failed if tool == ASK_MODEL && error.output.is_none() => Code::ModelRefused,
        Verdict::Failed => Code::ToolFailed,
        _ => Code::ToolNotDone,
    };
    error.into_error(code)
}

impl Runs {
    /// For an agent, which has no run or planning to hold its reads. The data is not kept, and is given only
    /// once the read is in the record.
    pub(crate) fn read_for_agent(
        &self,
        who: &str,
        tool: &str,
        with: Args,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Output> {
        let folder = self.store.read(|conn| settings::get(conn, settings::FOLDER))?;
        let read = self.propose_read(folder, who, tool, with.clone(), is_cancelled).and_then(performed);
        let sentence = match &read {
            Ok((_, proposal)) => proposal.action.sentence.clone(),
            // That is in the record as a refusal.
            Err(error) if error.is(Code::PlanningMode) => return Err(error.clone()),
            // The error is left out, since it can quote the data.
            Err(_) => {
                let tools = self.store.read(|conn| self.toolbox(conn))?;
                let tried = Proposal::checked(tool, with, &tools, &mut ArgumentChecker::default());
                let tried = tried
                    .map_or_else(|_| format!("Call {}", words::excerpt(tool, 100)), |it| it.action.sentence);
                format!("{tried} (it failed, and gave nothing)")
            }
        };
        let event =
            json!({"event": "call_read", "by": who, "tool": words::excerpt(tool, 100), "sentence": sentence});
        self.store.write(|tx| events::append(tx, READS, &event))?;
        Ok(read?.0)
    }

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

    /// The same, with what the call cost, whether it failed or not.
    pub(crate) fn try_while_planning(
        &self,
        who: &str,
        tool: &str,
        with: Args,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<(Result<Output>, Money)> {
        let folder = self.store.read(|conn| settings::get(conn, settings::FOLDER))?;
        let (result, _) = self.propose_read(folder, who, tool, with, is_cancelled)?;
        let paid_for = result.as_ref().map_or_else(|error| error.output.as_deref(), Some);
        let cost = paid_for.map(|output| output.cost).unwrap_or_default();
        Ok((result.map_err(|error| failure(tool, error)), cost))
    }

    /// Like [`Runs::call_while_planning`], with what the stand-ins in the output stand for.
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
        let (output, proposal) = performed(self.propose_read(folder, who, tool, with, is_cancelled)?)?;
        Ok((output, proposal.concealed.vault.clone()))
    }

    fn propose_read(
        &self,
        folder: Option<std::path::PathBuf>,
        who: &str,
        tool: &str,
        with: Args,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Tried> {
        let tools = self.store.read(|conn| self.toolbox(conn))?;
        let proposal =
            Proposal::checked(tool, with, &tools, &mut ArgumentChecker::default()).map_err(bad_call)?;
        let proposal = proposal.seeing(&Scope::default().at(&record::here(self.now())));
        let Ok(permit) = gate::admit(Mode::Planning, &proposal) else {
            let message = format!(
                "Until a plan is approved, only reading is allowed. Refused: {}",
                proposal.action.sentence
            );
            return self.refuse_call(
                who,
                &proposal,
                Error::refused(Code::PlanningMode, message, "Make it a step of the plan."),
            );
        };
        let site = Site {
            tools: &tools,
            folder: &folder.ok_or_else(people::setup_needed)?,
            data_folder: &self.data_folder,
            idempotency_key: &record::new_id::<String>("read")?,
            timeout: tools.spec(tool).map(|spec| spec.timeout.duration()).unwrap_or_default(),
            holds_tables: false,
            host: &HomeHost { home: self, is_cancelled },
        };
        let result = permit.perform(&site);
        Ok((result, proposal))
    }

    /// Records the refusal, and gives it.
    pub(super) fn refuse_call<T>(&self, who: &str, proposal: &Proposal, refusal: Error) -> Result<T> {
        let Proposal { tool, action, .. } = proposal;
        let event = json!({
            "event": "call_refused", "by": who, "tool": tool, "effect": action.effect,
            "sentence": action.sentence, "code": refusal.code,
        });
        self.store.write(|tx| events::append(tx, "refusal:", &event))?;
        Err(refusal)
    }
}

pub(super) fn bad_call(why: String) -> Error {
    Error::bad_input(Code::BadCall, why, "Correct the call.")
}
