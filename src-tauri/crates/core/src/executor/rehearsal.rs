//! A run without effects: reads are done for real, and every other step shows what it would do.

use super::Program;
use super::host::DeskHost;
use super::program::Outputs;
use super::start::bad_inputs;
use crate::api::Desk;
use crate::gate::{self, Mode, Site};
use crate::plans::History;
use crate::runs::values;
use crate::store::{self, events};
use crate::tools::{self, Preview};
use crate::{Result, people, settings};
use countersign_model::plan::resolve_inputs;
use countersign_model::run::Failure;
use countersign_model::template::References;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use specta::Type;
use std::collections::{BTreeMap, BTreeSet, HashMap};

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct Rehearsal {
    /// One for each step that has a tool, in the order of execution.
    pub steps: Vec<RehearsedStep>,
    /// The plan's assumptions that the reads were enough to test, and whether each holds.
    pub assumptions: Vec<(String, bool)>,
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
    /// Only a real run can tell.
    Unknown {
        reason: String,
    },
    WouldFail {
        failure: Failure,
    },
}

const SHOWN_OUTPUT_BYTES: usize = 16 * 1024;

impl Desk {
    /// Rehearses a version in planning mode, where the gate lets only reads through.
    pub fn rehearse(
        &self,
        plan: &str,
        version: Option<u32>,
        inputs: &BTreeMap<String, String>,
    ) -> Result<Rehearsal> {
        let (version, content, tools, folder) = self.store.read(|conn| {
            let history = History::load(conn, plan)?;
            let version = history.version(version)?.number;
            let folder = settings::folder_of(conn, plan)?.ok_or_else(people::setup_needed)?;
            Ok((version, history.content(conn, version)?, self.toolbox(conn)?, folder))
        })?;
        let program =
            Program::new(&content, resolve_inputs(&content.inputs, inputs).map_err(bad_inputs)?, &tools);
        let (host, key) = (DeskHost { desk: self, is_cancelled: &|| false }, store::new_id("rehearsal")?);
        let mut stage = Stage { program: &program, outputs: HashMap::new(), binding: Binding::default() };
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
                data_folder: &self.home,
                idempotency_key: &format!("{key}-{index}"),
                timeout: program.timeout(index, &call.tool, &tools),
                host: &host,
            };
            let (sentence, outcome) = stage.rehearse(index, &call.tool, &site, follows_effect[index]);
            let (id, number, title) = (shown.id.clone(), shown.number.clone(), shown.title.clone());
            steps.push(RehearsedStep {
                id,
                number,
                title,
                sentence: sentence.unwrap_or(shown.sentence.clone()),
                outcome,
            });
        }
        let assumptions = stage.assumptions();
        let reads: BTreeSet<&String> = stage.outputs.keys().collect();
        let event =
            json!({"event": "rehearsed", "version": version, "inputs": program.inputs, "read": reads});
        self.store.write(|tx| events::append(tx, &format!("rehearsal:{plan}"), store::now(), &event))?;
        Ok(Rehearsal { steps, assumptions, binding: stage.binding })
    }
}

struct Stage<'a> {
    program: &'a Program<'a>,
    outputs: HashMap<String, Value>,
    binding: Binding,
}

impl Stage<'_> {
    fn outputs_of(&self, steps: BTreeSet<String>) -> Result<Outputs, String> {
        steps.into_iter().map(|id| Ok((id.clone(), self.outputs.get(&id).ok_or(id)?.clone()))).collect()
    }

    fn rehearse(
        &mut self,
        index: usize,
        tool: &str,
        site: &Site,
        follows_effect: bool,
    ) -> (Option<String>, Rehearsed) {
        let (program, step) = (self.program, self.program.step(index));
        let outputs = match self.outputs_of(References::in_arguments(&step.with).steps) {
            Ok(outputs) => outputs,
            Err(missing) => {
                let reason = format!("{} has to run first.", program.name(&missing));
                return (None, Rehearsed::Unknown { reason });
            }
        };
        let proposal = match program.propose(tool, &step.with, &program.scope(&outputs, None), site.tools) {
            Ok(proposal) => proposal,
            Err(failure) => return (None, Rehearsed::WouldFail { failure }),
        };
        if tool == tools::BY_MODEL {
            let reason = "The model chooses its calls in the run, and each passes the gate then.".into();
            return (Some(proposal.action.sentence), Rehearsed::Unknown { reason });
        }
        let outcome = match gate::admit(Mode::Planning, &proposal) {
            Ok(permit) => permit
                .perform(site)
                .map_err(|error| Failure::new(error.message, error.hint))
                .and_then(|output| {
                    if let Ok(others) = self.outputs_of(References::in_step(step).steps) {
                        program.check(index, others, &output.value)?;
                    }
                    if !follows_effect {
                        self.binding.sources.insert(step.id.clone(), values::source_digest(&output.value));
                    }
                    let shown =
                        (output.value.to_string().len() <= SHOWN_OUTPUT_BYTES).then(|| output.value.clone());
                    self.outputs.insert(step.id.clone(), output.value);
                    Ok(Rehearsed::Read { output: shown })
                }),
            Err(_) => {
                if program.assessment.steps[index].call.as_ref().is_some_and(|call| call.asks) {
                    self.binding.calls.insert(step.id.clone(), proposal.digest.clone());
                }
                let preview =
                    site.preview(&proposal).map_err(|error| Failure::new(error.message, error.hint));
                preview.map(|preview| Rehearsed::WouldDo { preview })
            }
        };
        let outcome = outcome.unwrap_or_else(|failure| match follows_effect {
            true => Rehearsed::Unknown {
                reason: format!("It depends on what earlier steps change. For now: {}", failure.message),
            },
            false => Rehearsed::WouldFail { failure },
        });
        (Some(proposal.action.sentence), outcome)
    }

    fn assumptions(&self) -> Vec<(String, bool)> {
        let checks = self.program.plan.checks.iter();
        let tested =
            checks.filter(|it| it.kind == countersign_model::plan::CheckKind::Assumption).filter_map(|it| {
                let outputs = self.outputs_of(References::in_check(&it.check).steps).ok()?;
                Some((it.text.clone(), self.program.scope(&outputs, None).holds(&it.check) == Ok(true)))
            });
        tested.collect()
    }
}
