//! What people sign. Every type refuses fields that it does not know, so an older program denies.

use crate::id::{ApprovalId, ErrandId, PlanId, RequestId, RunId};
use crate::outcome::{OutcomeBounds, SignedOutcome};
use crate::plan::{Args, Budget, Money};
use crate::policy::{Identity, Stakes, TeamChange};
use crate::risk::Risk;
use crate::run::Target;
use crate::schedule::{Slot, StandingTerms};
use crate::value::Now;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use std::collections::BTreeMap;

pub const FORMAT: u32 = 1;
/// The SSHSIG namespace, which keeps these signatures from meaning anything elsewhere.
pub const NAMESPACE: &str = "countersign-statement-v1";

/// The signed message, as canonical JSON.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Statement {
    pub format: u32,
    pub installation: String,
    pub nonce: String,
    /// The fingerprint of the signer's key.
    pub signer: String,
    pub signed_at: Timestamp,
    pub subject: Subject,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Subject {
    Approval(Box<Approval>),
    /// A person's word on a step. `after` is how many events the run had, so it cannot be used again.
    Settlement {
        run: RunId,
        step: String,
        after: u32,
        answer: Answer,
        note: String,
    },
    /// The result that a person gives for a step whose own was lost, by its digest, so that it can be erased.
    SuppliedResult {
        run: RunId,
        step: String,
        after: u32,
        digest: String,
    },
    /// What a person entered at a step that asks, by its digest too.
    Answers {
        run: RunId,
        step: String,
        after: u32,
        digest: String,
    },
    /// An owner's word on their step from another computer. `typed` is the digest of a form's answers.
    Reply {
        errand: ErrandId,
        run: RunId,
        step: String,
        note: String,
        typed: Option<String>,
    },
    /// From now on the step is this member's.
    HandOver {
        run: RunId,
        step: String,
        to: String,
    },
    /// A null value removes the setting.
    Setting {
        key: String,
        value: Value,
    },
    /// Its `number` is higher than that of any change of its kind that the signer knew.
    Team {
        number: u32,
        change: TeamChange,
    },
    /// This installation joins the team that this person founded.
    Membership(Identity),
    /// What a file carries from one computer to another.
    Letter(Value),
    /// The record's last event. In an evidence pack, `files` holds the SHA-256 of every other file.
    Checkpoint {
        seq: i64,
        hash: String,
        files: BTreeMap<String, String>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Done,
    Retry,
    Stop,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Approval {
    pub id: ApprovalId,
    /// The request that this answers. Several approvals can answer one.
    pub request: Option<RequestId>,
    pub plan: PlanId,
    pub version: u32,
    /// The digest of the version's material parts.
    pub digest: String,
    /// The digest of the version's stored form, which no later way of reading Markdown can change.
    pub content: String,
    pub expires: Timestamp,
    /// Set when this answers what one run waits for. It then starts no run.
    pub run: Option<RunId>,
    /// Absent when only grants are signed.
    pub terms: Option<Terms>,
    pub grants: Vec<Grant>,
    /// What the policy judges it by. The gate works it out again from the tools.
    pub stakes: Stakes,
    pub note: String,
    /// The member whose signature this stands for, in place of the signer's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deputy_for: Option<String>,
}

impl Approval {
    pub fn outcome(&self) -> Option<&SignedOutcome> {
        self.grants.iter().find_map(|grant| if let Grant::Outcome(it) = grant { Some(it) } else { None })
    }

    pub fn bounds(&self) -> Option<&OutcomeBounds> {
        self.grants.iter().find_map(|grant| if let Grant::Bounds(it) = grant { Some(it) } else { None })
    }
}

/// What a run may do.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Terms {
    pub inputs: Args,
    pub folder: String,
    /// The ids of the steps that may run, or all of them.
    pub scope: Option<Vec<String>>,
    pub runs: u32,
    pub budget: Budget,
    /// For each step that has a call, the digest of its tools' configuration and the class that was shown.
    pub steps: BTreeMap<String, SignedStep>,
    /// The hash of each working-folder file that a step runs or attaches.
    pub files: BTreeMap<String, String>,
    /// The digest of what each read step gave in a rehearsal, if the approver bound it.
    pub sources: BTreeMap<String, String>,
    pub limits: Limits,
    /// The unfinished run that the approver was shown, and what they chose to do about it.
    pub earlier: Option<(RunId, Carry)>,
    /// Present when only a schedule may start the runs. `inputs` are then those of one such run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub standing: Option<StandingTerms>,
    /// The run that this one is to do again, in part.
    pub again: Option<Again>,
    /// The time that the signer's outcome was worked out for, if the plan looks at it. Its runs see the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub now: Option<Now>,
}

/// A new run that starts from what an ended one has done.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct Again {
    pub run: RunId,
    /// The id of the first step to do anew. Without one, only what failed or was not reached is done.
    pub from: Option<String>,
}

impl Terms {
    /// Whether a run may have these inputs, at this time of a schedule if it has one.
    pub fn allows(&self, inputs: &Args, slot: Option<&Slot>) -> bool {
        match &self.standing {
            Some(standing) => slot.is_some_and(|slot| standing.allows(&self.inputs, inputs, slot)),
            None => self.inputs == *inputs,
        }
    }
}

/// What a new run takes over from an unfinished one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Carry {
    /// Finished steps are not done again.
    #[default]
    Keep,
    /// The same, but data is read afresh.
    ReadAgain,
    /// Everything is done again.
    StartOver,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SignedStep {
    pub configuration: String,
    pub risk: Risk,
}

/// Values that are filled in at run time and fit these need no further signature.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    /// Addresses, `@domain`s and hosts.
    pub recipients: Vec<String>,
    /// For all such amounts of a run together.
    pub max_amount: Option<Money>,
    /// How many recipients and files such values may name in one run. An action that names none counts as one.
    pub max_count: Option<u32>,
    /// A sub-folder of the working folder, or `.` for all of it.
    pub folder: Option<String>,
    /// The fields that may hold any value, unless it is an amount, a recipient, a file or a command.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<String>,
    /// Set when `max_amount` is signed. A limit signed without it may have been meant in cents.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_whole_units: bool,
}

impl Limits {
    /// "to @example.com; amounts up to 100 in all". Empty if there are none.
    pub fn in_words(&self) -> String {
        let parts = [
            (!self.recipients.is_empty()).then(|| format!("to {}", self.recipients.join(", "))),
            self.max_amount.map(|most| format!("amounts up to {most} in all")),
            self.folder.as_ref().map(|folder| format!("files in {folder}")),
            (!self.fields.is_empty()).then(|| format!("any value in {}", self.fields.join(", "))),
            self.max_count.map(|most| format!("at most {most} times")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }
}

/// A statement's canonical JSON and its SSHSIG, exactly as `ssh-keygen -Y verify` takes them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Signed {
    pub statement: String,
    pub signature: String,
}

/// The digest of each file, or of all the code in a folder if the name ends with `/`.
pub type CodeDigests = BTreeMap<String, String>;

/// Leave for one particular thing that the terms do not cover.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Grant {
    ApprovalPoint {
        step: String,
    },
    /// This call, with exactly these values.
    Values {
        target: Target,
        call: String,
    },
    /// This call, although an earlier run already did the step with other values.
    Repeat {
        step: String,
        packet: u32,
        call: String,
    },
    /// Going on without this packet of the fan-out, which the approver left out of a batch.
    LeftOut {
        step: String,
        packet: u32,
    },
    /// Going on, although this step read something else than in the rehearsal.
    Source {
        step: String,
        output: String,
    },
    /// Going on, although the plan's check at this position does not hold.
    Assumption {
        check: u32,
    },
    /// Running this code, which the terms do not hold.
    Code {
        files: CodeDigests,
    },
    /// Replacing this file as it is now, although someone changed it after the run read it.
    Overwrite {
        path: String,
        digest: Option<String>,
    },
    /// The ticked effects of this outcome, and no others.
    Outcome(SignedOutcome),
    /// The effects of a run's own outcome, if that keeps within these bounds.
    Bounds(OutcomeBounds),
    /// Undoing the run.
    Rollback,
}
