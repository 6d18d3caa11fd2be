//! Tries a draft's reads of files and tables, so that the editor can ask a step's question before a run does.

use super::host::HomeHost;
use super::rehearsal::{Binding, Depth, Rehearsed};
use super::stage::Stage;
use crate::Result;
use crate::authority::gate::{Program, Site};
use crate::authority::settings;
use crate::features::drafts::Drafts;
use crate::runs::Runs;
use countersign_model::id::PlanId;
use countersign_model::problem::Problem;
use countersign_model::run::Failure;
use countersign_model::validate::validate;
use std::collections::{BTreeMap, BTreeSet};

/// Their reads stay on this computer, and cost nothing.
const LOCAL_TOOLS: [&str; 3] = ["file.", "table.", "data."];

impl Runs {
    /// Why a step of the draft would stop, as far as local reads and the inputs' defaults can tell. Nothing is stored.
    pub fn try_draft_step(&self, plan: &PlanId, step: &str) -> Result<Option<Failure>> {
        let content = Drafts::of(self).get(plan)?.content;
        let (tools, folder) =
            self.store.read(|conn| Ok((self.toolbox(conn)?, settings::folder_of(conn, plan)?)))?;
        let Some(folder) = folder.filter(|_| !validate(&content, &tools).iter().any(Problem::is_error))
        else {
            return Ok(None);
        };
        let defaults = content.inputs.iter().filter_map(|it| Some((it.name.clone(), it.default.clone()?)));
        let program = Program::new(&content, defaults.collect(), &tools);
        let mut stage = Stage {
            program: &program,
            depth: Depth::EveryRead,
            known: program.scope(),
            read: BTreeSet::new(),
            packet: None,
            spent: Default::default(),
            items: BTreeMap::new(),
            binding: Binding::default(),
        };
        let local_read = |index: usize| {
            let call = program.assessment.steps[index].call.as_ref()?;
            let is_local = LOCAL_TOOLS.iter().any(|family| call.tool.starts_with(family));
            (is_local && call.action.is_read()).then_some(&call.tool)
        };
        let Some(wanted) = program.outline.index(step).filter(|index| local_read(*index).is_some()) else {
            return Ok(None);
        };
        let host = HomeHost { home: self, is_cancelled: &|| false };
        for &index in &program.order {
            let Some(tool) = local_read(index) else { continue };
            let site = Site {
                tools: &tools,
                folder: &folder,
                data_folder: &self.data_folder,
                idempotency_key: "trial",
                timeout: program.timeout(index, tool, &tools),
                host: &host,
            };
            match stage.rehearse(index, tool, &site, false).1 {
                Rehearsed::WouldFail { failure } if index == wanted => return Ok(Some(failure)),
                _ if index == wanted => break,
                _ => {}
            }
        }
        Ok(None)
    }
}
