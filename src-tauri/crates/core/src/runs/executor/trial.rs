//! Tries a draft's reads of files and tables, so that the editor can ask a step's question before a run does.

use super::foresight::{Depth, Foreseeing, Spend, foresee};
use crate::Result;
use crate::authority::gate::{Authority, Program};
use crate::authority::settings;
use crate::plans::PlanHistory;
use crate::runs::{Rehearsed, RunLog, Runs};
use countersign_model::id::PlanId;
use countersign_model::plan::{Args, Plan};
use countersign_model::problem::Problem;
use countersign_model::run::{Failure, RunStart};
use countersign_model::validate::validate;

impl Runs {
    /// Why a step of the draft would stop, as far as local reads and the inputs' defaults can tell. Nothing is stored.
    pub fn try_draft_step(&self, plan: &PlanId, draft: &Plan, step: &str) -> Result<Option<Failure>> {
        let (authority, folder, history) = self.store.read(|conn| {
            let authority =
                Authority::unsigned(conn, self.toolbox(conn)?, None, draft.budget, self.data_folder.clone());
            Ok((authority, settings::folder_of(conn, plan)?, PlanHistory::load(conn, plan)?))
        })?;
        let Some(folder) =
            folder.filter(|_| !validate(draft, &*authority.tools).iter().any(Problem::is_error))
        else {
            return Ok(None);
        };
        let inputs: Args =
            draft.inputs.iter().filter_map(|it| Some((it.name.clone(), it.default.clone()?))).collect();
        let program = Program::new(draft, inputs.clone(), &authority.tools);
        let is_read = |index: &usize| {
            program.assessment.steps[*index].call.as_ref().is_some_and(|it| it.action.is_read())
        };
        let Some(wanted) = program.outline.index(step).filter(is_read) else { return Ok(None) };
        let start = RunStart {
            plan: plan.clone(),
            inputs,
            folder: folder.to_string_lossy().into(),
            ..RunStart::default()
        };
        let (log, how) =
            (RunLog::unstarted(self.now(), start), Foreseeing::new(Depth::UpTo(wanted), Spend::Nothing));
        let steps = foresee(self, history.latest(), program, log, authority, &how)?.rehearsal.steps;
        Ok(steps.into_iter().find_map(|it| match it.outcome {
            Rehearsed::WouldFail { failure } if it.id == step => Some(failure),
            _ => None,
        }))
    }
}
