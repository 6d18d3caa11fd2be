use super::{Answered, Earlier, FanOut, FileUse, PacketEnd, RunStatus};
use crate::id::{ApprovalId, GoalId, OutcomeId, PlanId, RunId};
use crate::plan::{Args, Money, Span};
use crate::risk::Effect;
use crate::schedule::Slot;
use crate::signed::{Answer, Signed};
use crate::table::Tabled;
use crate::value::Now;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use std::sync::{Arc, OnceLock};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum RunEvent {
    RunStarted(RunStart),
    /// Work of the unfinished run before this one.
    WorkCarried(Earlier),
    /// The intent. It is stored before the effect.
    StepStarted {
        #[serde(flatten)]
        target: Target,
        call: CallRecord,
    },
    StepFinished(Attempt),
    StepFailed {
        #[serde(flatten)]
        attempt: Attempt,
        failure: Failure,
        next: AfterFailure,
        /// The effect may have happened all the same.
        in_doubt: bool,
    },
    StepSkipped {
        step: String,
        packet: u32,
        reason: String,
    },
    FannedOut(FanOut),
    PacketEnded {
        /// The step that fans out.
        step: String,
        packet: u32,
        end: PacketEnd,
        /// What failed.
        cause: Option<Target>,
    },
    /// The step takes over the carried work at this position instead of doing it again.
    StepKept {
        #[serde(flatten)]
        target: Target,
        work: u32,
        failure: Option<Failure>,
    },
    StepSettled {
        #[serde(flatten)]
        target: Target,
        answer: Answer,
        by: String,
        note: String,
        signed: Option<Signed>,
        /// An agent said so. Countersign did not see it.
        reported: bool,
        /// The step's owner, if at that time `by` was neither that person nor in that group.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        in_place_of: Option<String>,
    },
    /// A person filled in the form of a step that asks.
    StepAnswered(Answered),
    StepHandedOver(HandOver),
    /// A person gave what other steps need of a result that was lost.
    ResultSupplied {
        #[serde(flatten)]
        target: Target,
        result: Stored,
        by: String,
        signed: Signed,
    },
    /// The plan's check at this position was tested.
    PlanChecked {
        check: u32,
        holds: bool,
    },
    /// Before its first effect, the run worked its outcome out and compared it with what was signed.
    OutcomeChecked(OutcomeCheck),
    RunWaiting {
        waits: Vec<Wait>,
    },
    /// A person signed for this run. If it `renews`, its terms replace the earlier ones.
    RunApproved {
        approval: ApprovalId,
        renews: bool,
    },
    StopRequested {
        stop: Stop,
        by: String,
    },
    RunPaused,
    RunResumed,
    /// `by` is absent when a step's failure policy began it.
    RollbackStarted {
        by: Option<String>,
        cause: Option<Failure>,
    },
    RunEnded {
        status: RunStatus,
        failure: Option<Failure>,
    },
    /// A later run took this one's work over.
    RunContinued {
        by_run: RunId,
    },
    /// A person has seen what failed, and takes the run out of the inbox.
    FailuresDismissed {
        by: String,
    },
}

/// A person's step has another holder from here on.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct HandOver {
    pub step: String,
    pub by: String,
    pub to: String,
    /// The new holder's id in the team.
    pub person: String,
    pub signed: Signed,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RunStart {
    pub plan: PlanId,
    pub version: u32,
    pub inputs: Args,
    pub folder: String,
    pub by: String,
    /// Absent for a plan that only reads.
    pub approval: Option<ApprovalId>,
    /// The unfinished run whose work this one takes over.
    pub follows: Option<RunId>,
    /// What idempotency keys are made from. Linked runs share it.
    pub key: String,
    /// The MCP connection whose effects an agent makes itself, through the guard.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guard: Option<String>,
    /// The time of a schedule that it was started for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slot: Option<Slot>,
    /// The goal that the plan was made for, and whose rules the run is under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<GoalId>,
    /// What its templates call `now`. The runs of earlier releases have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub now: Option<Now>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct OutcomeCheck {
    /// Absent once it is erased.
    pub outcome: Option<OutcomeId>,
    /// It is the one that was signed. Otherwise it was stored for this check.
    pub is_signed: bool,
    /// Why the run does not go on, if it does not.
    pub misfit: Option<String>,
}

/// A step's own work, or its undo.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
pub struct Target {
    pub step: String,
    /// In a fan-out, the number of the item, from 1. Otherwise 0.
    pub packet: u32,
    /// 0 is the step itself. Where a model carries it out, its turns are odd and the calls that it chose are even.
    pub part: u32,
    pub undo: bool,
}

impl Target {
    /// The part that verifies the step's finding.
    pub const VERIFY: u32 = u32::MAX;

    pub fn work(step: &str) -> Self {
        Self { step: step.into(), packet: 0, part: 0, undo: false }
    }

    /// The undo of this work.
    pub fn reversed(&self) -> Self {
        Self { undo: true, ..self.clone() }
    }

    pub fn is_model_turn(&self) -> bool {
        self.part % 2 == 1 && self.part != Self::VERIFY
    }

    /// Whether it is the step's own call or one that a model chose, and not a model's turn or a verification.
    pub fn is_work(&self) -> bool {
        self.part.is_multiple_of(2)
    }

    /// As a person types it: the step's id, and `#` with the item's number in a fan-out.
    pub fn name(&self) -> String {
        if self.packet == 0 { self.step.clone() } else { format!("{}#{}", self.step, self.packet) }
    }
}

/// A value in the record, or the name of an artifact if it is large.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stored {
    Value(Value),
    Artifact { name: String, bytes: u64 },
    Tables(StoredTables),
}

/// A value with large tables in it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct StoredTables {
    /// The artifact that holds the rest of the value, and says where each table belongs.
    pub name: String,
    /// About how large all of it is as JSON.
    pub bytes: u64,
    /// Their artifacts.
    pub tables: Vec<String>,
    /// The value, once this process has had it. It is how a table gets from one step to the next.
    #[serde(skip)]
    pub at_hand: Arc<OnceLock<Tabled>>,
}

impl PartialEq for StoredTables {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.at_hand, &other.at_hand) || (!self.name.is_empty() && self.name == other.name)
    }
}

impl Stored {
    /// For a run that is only imagined, which has no artifacts.
    pub fn unrecorded(value: Tabled) -> Self {
        if value.tables.is_empty() {
            return Self::Value(value.into_json());
        }
        Self::Tables(StoredTables { at_hand: Arc::new(value.into()), ..StoredTables::default() })
    }

    /// The names of the artifacts that hold it.
    pub fn artifacts(&self) -> impl Iterator<Item = &String> {
        let (own, tables) = match self {
            Self::Value(_) => (None, &[][..]),
            Self::Artifact { name, .. } => (Some(name), &[][..]),
            Self::Tables(stored) => (Some(&stored.name), &stored.tables[..]),
        };
        own.into_iter().chain(tables)
    }
}

/// A call with its real values.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CallRecord {
    pub tool: String,
    pub input: Stored,
    /// Of the tool and the input.
    pub digest: String,
    /// In a fan-out, what tells the item from any other, wherever it stands in the list.
    pub item: Option<String>,
    /// For an effect in a fan-out, a digest of all the item's values. Empty where they may have been mended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub row: Option<String>,
    pub sentence: String,
    pub effect: Effect,
    /// Repeating it is provably safe, or the signed step says that it is.
    pub repeatable: bool,
    pub how_to_check: String,
    /// What the tool's own undo needs.
    pub undo_note: Option<Value>,
    /// Present when signed limits let the call through, or it is a payment.
    pub within_limits: Option<LimitUse>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LimitUse {
    pub amount: Money,
    /// Of `amount`, or empty.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub currency: String,
    /// Zero if no signed limit was needed.
    pub count: u32,
    /// What it pays, within limits or not. The policy adds these up.
    #[serde(default)]
    pub paid: Money,
}

/// How one try at a step came out.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Attempt {
    #[serde(flatten)]
    pub target: Target,
    /// Present for a local read, which has no intent to store and so takes one event.
    pub call: Option<CallRecord>,
    pub output: Option<Stored>,
    pub cost: Money,
    pub took: Span,
    /// The files that the call read, and what it did to those that the run had read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileUse>,
}

impl Attempt {
    /// An outcome without a call, such as a phase that finishes.
    pub fn bare(target: Target) -> Self {
        Self {
            target,
            call: None,
            output: None,
            cost: Money::default(),
            took: Span::default(),
            files: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Failure {
    pub message: String,
    pub hint: String,
    /// Arguments that would each let the step go on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<crate::tool::Answer>,
}

impl Failure {
    pub fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: hint.into(), answers: Vec::new() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AfterFailure {
    RetryAt(Timestamp),
    /// The run was stopped under a call that is safe to make again, or must wait for a sign-in.
    Again,
    /// Nobody knows whether it happened.
    Unknown,
    /// An undo would lose a later change.
    Conflict,
    GiveUp,
    /// The call did its work, and then the step's check did not hold.
    CheckFailed,
}

/// In rising order: a stronger request replaces a weaker one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// Pause after the step that is under way.
    Pause,
    /// Break off the step that is under way, then pause.
    Halt,
    /// Break off the step that is under way, and end the run.
    Cancel,
}

/// Something that only a person can move on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Wait {
    #[serde(flatten)]
    pub target: Target,
    pub reason: WaitReason,
    pub message: String,
    /// The one to sign in to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub connection: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WaitReason {
    ManualStep,
    /// The step asks a person for values.
    Questions,
    /// The agent that started the run makes this call. Nobody else has anything to do.
    AgentCall,
    OutcomeUnknown,
    /// A person said that the step happened, and other steps need the result that it never gave.
    ResultMissing,
    UndoConflict,
    ApprovalPoint,
    /// Values that were filled in at run time decide a file, a recipient, an amount or a command.
    RunTimeValues,
    /// An earlier run did this step with other values.
    Repeat,
    HigherRisk,
    /// A rule wants a further signature for this payment alone.
    LargePayment,
    SourceChanged,
    AssumptionFailed,
    BudgetReached,
    ApprovalMissing,
    ApprovalExpired,
    ApprovalWithdrawn,
    /// A material version replaced the one that is running.
    ApprovalVoided,
    /// A connection or a script is not what was signed.
    SetupChanged,
    /// The plan's goal forbids the call, has used up its budget, or no longer wants the plan.
    GoalRule,
    /// Someone changed a file that the run had read, and is about to write over, move or delete.
    FileChanged,
    /// The sign-in to a connection has ended.
    SignIn,
}

impl WaitReason {
    /// What a run says once, when this many packets of the named step wait for the same reason.
    pub fn for_items(self, step: &str, count: u32) -> String {
        match self {
            Self::Repeat => {
                format!("{step} may already have been done for {count} items.")
            }
            Self::Questions => format!("{step} waits for answers about {count} items."),
            Self::HigherRisk => format!("{step} has a higher risk than was approved for {count} items."),
            Self::LargePayment => format!("{step} has {count} payments that need a further signature."),
            _ => format!("{step} has {count} items to approve."),
        }
    }

    /// Whether it is answered by settling the step. All others take an approval.
    pub fn is_settled(self) -> bool {
        self.is_a_persons_step()
            || matches!(self, Self::OutcomeUnknown | Self::ResultMissing | Self::UndoConflict)
    }

    /// Whether the plan itself has a person do something here.
    pub fn is_a_persons_step(self) -> bool {
        matches!(self, Self::ManualStep | Self::Questions)
    }
}
