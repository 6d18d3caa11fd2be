//! A run without effects: reads are done for real, and every other step shows what it would do.

use super::host::HomeHost;
use super::stage::Stage;
use super::start::bad_inputs;
use crate::Result;
use crate::authority::gate::{Program, Site};
use crate::authority::{people, settings};
use crate::plans::PlanHistory;
use crate::record::{self, events};
use crate::runs::Runs;
use crate::tools::Preview;
use countersign_model::id::PlanId;
use countersign_model::plan::{Money, resolve_inputs};
use countersign_model::run::Failure;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use specta::Type;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct Rehearsal {
    /// One for each step that has a tool, in the order of execution.
    pub steps: Vec<RehearsedStep>,
    /// The plan's assumptions that the reads were enough to test, and whether each holds.
    pub assumptions: Vec<(String, bool)>,
    /// For each repeated step whose list could be read, how many items it has. Only the first is rehearsed.
    pub items: BTreeMap<String, u32>,
    /// Give this to an approval to bind the signature to what was read and shown.
    pub binding: Binding,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct Binding {
    /// The digest of what each read gave. If a run reads something else, it pauses.
    pub sources: BTreeMap<String, String>,
    /// The digest of each call whose run-time values were shown. The run does not ask about those again.
    pub calls: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct RehearsedStep {
    pub id: String,
    pub number: String,
    pub title: String,
    /// With the real values, as far as they are known.
    pub sentence: String,
    pub outcome: Rehearsed,
    /// For one call.
    pub most_cost: Money,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Rehearsed {
    /// The read was done. A large output is left out.
    Read {
        #[specta(type = specta_typescript::Unknown)]
        output: Option<Value>,
    },
    WouldDo {
        preview: Option<Preview>,
    },
    /// Its condition does not hold, or its list has no item for it.
    Skipped,
    /// Only a real run can tell.
    Unknown {
        reason: String,
    },
    WouldFail {
        failure: Failure,
    },
}

/// How much a rehearsal really does.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Depth {
    EveryRead,
    /// The reads that come before any effect, are not repeated, and ask no model.
    Sources,
}

impl Runs {
    /// Rehearses a version in planning mode, where the gate lets only reads through.
    pub fn rehearse(
        &self,
        plan: &PlanId,
        version: Option<u32>,
        inputs: &BTreeMap<String, String>,
    ) -> Result<Rehearsal> {
        self.rehearse_to(Depth::EveryRead, plan, version, inputs)
    }

    pub(crate) fn rehearse_to(
        &self,
        depth: Depth,
        plan: &PlanId,
        version: Option<u32>,
        inputs: &BTreeMap<String, String>,
    ) -> Result<Rehearsal> {
        let (version, content, tools, folder) = self.store.read(|conn| {
            let history = PlanHistory::load(conn, plan)?;
            let version = history.version(version)?.number;
            let folder = settings::folder_of(conn, plan)?.ok_or_else(people::setup_needed)?;
            Ok((version, history.content(conn, version)?, self.toolbox(conn)?, folder))
        })?;
        let program =
            Program::new(&content, resolve_inputs(&content.inputs, inputs).map_err(bad_inputs)?, &tools);
        let (host, key) =
            (HomeHost { home: self, is_cancelled: &|| false }, record::new_id::<String>("rehearsal")?);
        let mut stage = Stage {
            program: &program,
            depth,
            known: program.scope(),
            read: BTreeSet::new(),
            packet: None,
            spent: Money::default(),
            items: BTreeMap::new(),
            binding: Binding::default(),
        };
        // Whether the world that a step will meet has been changed by the steps before it.
        let mut follows_effect = vec![false; program.outline.nodes.len()];
        let mut steps = Vec::new();
        for &index in &program.order {
            let shown = &program.assessment.steps[index];
            let changes = |before: &usize| {
                let step = &program.assessment.steps[*before];
                follows_effect[*before] || step.call.as_ref().is_some_and(|call| !call.action.is_read())
            };
            follows_effect[index] = program.outline.nodes[index].after.iter().any(changes);
            let Some(call) = &shown.call else { continue };
            let site = Site {
                tools: &tools,
                folder: &folder,
                data_folder: &self.data_folder,
                idempotency_key: &format!("{key}-{index}"),
                timeout: program.timeout(index, &call.tool, &tools),
                host: &host,
            };
            let (proposal, outcome) = stage.rehearse(index, &call.tool, &site, follows_effect[index]);
            let most_cost = proposal.as_ref().map(|it| it.most_cost).unwrap_or_default();
            let sentence = proposal.map(|it| it.action.sentence);
            let (id, number, title) = (shown.id.clone(), shown.number.clone(), shown.title.clone());
            steps.push(RehearsedStep {
                id,
                number,
                title,
                sentence: sentence.unwrap_or(shown.sentence.clone()),
                outcome,
                most_cost,
            });
        }
        let assumptions = stage.assumptions();

        let event =
            json!({"event": "rehearsed", "version": version, "inputs": program.inputs, "read": stage.read});
        self.store.write(|tx| events::append(tx, &format!("rehearsal:{plan}"), &event))?;
        Ok(Rehearsal { steps, assumptions, items: stage.items, binding: stage.binding })
    }
}
