//! Effects, and the risk classes that follow from them.

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Read,
    Write,
    Send,
    Delete,
    Payment,
    Permission,
    Deploy,
    Commitment,
}

/// Ordered from least to most. A step that nobody assessed is worse than a read and no known danger.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    Low,
    NotAssessed,
    Medium,
    High,
    Critical,
}

impl Effect {
    /// All but reading.
    pub const CHANGES: [Self; 7] = [
        Self::Write,
        Self::Send,
        Self::Delete,
        Self::Payment,
        Self::Permission,
        Self::Deploy,
        Self::Commitment,
    ];

    /// `undoable` is the tool's own undo. An undo that a plan brings lowers nothing.
    pub fn risk(self, undoable: bool) -> Risk {
        match self {
            Self::Read => Risk::Low,
            Self::Write | Self::Delete if undoable => Risk::Medium,
            Self::Write | Self::Delete | Self::Send | Self::Commitment => Risk::High,
            Self::Payment | Self::Permission | Self::Deploy => Risk::Critical,
        }
    }
}

impl Risk {
    pub fn label(self) -> &'static str {
        match self {
            Self::Low => "Low",
            Self::NotAssessed => "Not assessed",
            Self::Medium => "Medium",
            Self::High => "High",
            Self::Critical => "Critical",
        }
    }
}
