//! An outcome told step by step, as `rehearse` prints it and as requests of the last release hold it.

use countersign_model::outcome::Preview;
use countersign_model::plan::Money;
use countersign_model::run::Failure;
use countersign_model::value::Now;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use std::collections::BTreeMap;

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct Rehearsal {
    /// One for each step that has a tool, in the order of execution.
    pub steps: Vec<RehearsedStep>,
    /// The plan's assumptions that the reads were enough to test, and whether each holds.
    pub assumptions: Vec<(String, bool)>,
    /// For each repeated step whose list could be read, how many items it has. `steps` tells of the first.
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
    /// The time that they were worked out for, if the plan looks at it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[specta(skip)]
    pub now: Option<Now>,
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
    /// Its condition does not hold, its list has no item for it, or an earlier run did it.
    Skipped,
    /// Only a real run can tell.
    Unknown {
        reason: String,
    },
    WouldFail {
        failure: Failure,
    },
}

impl Rehearsal {
    /// The ids of the steps that were read.
    pub(crate) fn read(&self) -> Vec<&str> {
        let read = self.steps.iter().filter(|step| matches!(step.outcome, Rehearsed::Read { .. }));
        read.map(|step| step.id.as_str()).collect()
    }
}
