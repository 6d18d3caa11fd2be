//! What people sign to change the team.

use super::Threshold;
use jiff::Timestamp;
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
    /// The same of the computer's own key, which reads files while nobody is there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub courier: Option<String>,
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
        /// Those with an amount that were written in whole units. In format 9 it was in the unit that a plan sent.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        in_whole_units: Vec<String>,
    },
    /// The only change that takes no administrator.
    Own(OwnChange),
}

/// What a member says about themselves.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum OwnChange {
    /// The key, as an OpenSSH line, with which their computer reads and passes on files while nobody is there.
    Courier { public_key: String },
    /// Takes the place of their earlier deputy, if they had one.
    Deputy(Option<Deputy>),
    /// Where they are told what waits for them, and whether their computer tells the others.
    Email { address: Option<String>, tells_others: bool },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Deputy {
    pub person: String,
    pub from: Timestamp,
    pub until: Timestamp,
    /// What one signature may let be paid, in all its runs.
    pub up_to: Threshold,
}
