//! What an administrator signs to change the team.

use serde::{Deserialize, Serialize};
use specta::Type;

/// Each role may also do all that the ones before it may.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Comments, asks for changes and rejects.
    Reviewer,
    Approver,
    /// Changes the roster and the policy.
    Administrator,
}

/// A key, whose it is, and the data folder that holds it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Identity {
    pub installation: String,
    pub name: String,
    /// One OpenSSH line.
    pub public_key: String,
}

/// A `person` is named by the fingerprint of their first key, and a `key` by its own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum TeamChange {
    Add {
        who: Identity,
        role: Role,
        groups: Vec<String>,
    },
    Assign {
        person: String,
        role: Role,
        groups: Vec<String>,
    },
    /// Revokes all their keys, for good.
    Remove {
        person: String,
    },
    /// With `replaces`, that key signs nothing more, and what it signed still counts.
    AddKey {
        person: String,
        key: Identity,
        replaces: Option<String>,
    },
    /// The key signs nothing more, and its approvals allow no further effect.
    Revoke {
        key: String,
    },
    /// Every rule, as the sentence that the administrator read.
    Policy {
        rules: Vec<String>,
    },
}
