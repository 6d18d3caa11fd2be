//! The stages that rows go through on their way into a list.

use super::DataTable;
use serde::{Deserialize, Serialize};
use specta::Type;

/// How a list came to be: 43 reported, 41 confirmed, 40 not yet refunded.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Funnel {
    /// The id of the step that is repeated for the list, or that writes it.
    pub step: String,
    /// The first is where the rows were read.
    pub stages: Vec<FunnelStage>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct FunnelStage {
    pub step: String,
    pub title: String,
    pub kind: StageKind,
    /// How many rows are left after it.
    pub count: u32,
    /// Why it dropped what it did: "No match by charge and amount in step 2".
    pub why: String,
    pub dropped: DataTable,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum StageKind {
    #[default]
    Source,
    Filter,
    /// A join that keeps the rows that match.
    Matched,
    /// A join that keeps the rows that do not.
    Unmatched,
    /// A join that keeps every row, or a grouping. Neither is meant to hold any back.
    Reshaped,
    /// The repeating step's own condition, or rows that are there twice.
    Condition,
}
