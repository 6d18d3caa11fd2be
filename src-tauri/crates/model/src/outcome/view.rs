//! What the window is given of an outcome, which may have 100,000 rows and never crosses over whole.
//!
//! | Command | Gives |
//! |---|---|
//! | `work_out_outcome(of: OutcomeOf, spend: Money?, ticket: String)` | [`OutcomeSummary`], once it is done |
//! | `outcome_progress(ticket)` | [`OutcomeProgress`] or null. Ask while the first is under way |
//! | `cancel_outcome(ticket)` | The first then fails with the code `cancelled` |
//! | `outcome_summary(outcome: OutcomeRef)` | [`OutcomeSummary`], or null if there is none, or no longer |
//! | `outcome_rows(outcome: OutcomeRef, query: EffectQuery)` | [`EffectPage`] |
//! | `tick_items(outcome: OutcomeRef, items: u32[], ticked: bool)` | [`OutcomeSummary`]. The ticks are kept |
//! | `dropped_rows(outcome: OutcomeRef, funnel: u32, stage: u32, offset: u32, limit: u32)` | [`super::DataTable`] |
//! | `export_outcome(outcome: OutcomeRef, step: String, file: String)` | Writes the step's table as CSV |
//!
//! Where the summary has a `cost_to_know`, a click passes that as `spend` and works the outcome out again.
//!
//! To sign, give [`OutcomeSummary::to_sign`], with the acknowledged keys added to its `concerns`, as
//! `Choices.outcome`: to `approve` and `send_request`, and as `outcome` to `approve_run` and `send_run_request`.
//! A schedule's standing approval takes [`OutcomeSummary::bounds`] as `Choices.bounds` instead.

use super::{
    Amount, Concern, Deed, NotKnown, OutcomeBounds, OutcomeDifference, Preview, SignedOutcome, Total,
    ValueOrigin,
};
use crate::email::EmailBlock;
use crate::id::{ApprovalId, OutcomeId, PlanId, RequestId, RunId};
use crate::plan::Money;
use crate::risk::Risk;
use crate::run::Failure;
use crate::signed::{Again, Carry};
use serde::{Deserialize, Serialize};
use specta::Type;
use std::collections::BTreeMap;

/// What to work the outcome out for.
#[derive(Debug, Clone, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum OutcomeOf {
    /// A new run, a retry, or a schedule's next firing. Work it out again when one of these changes.
    Plan(NewRun),
    /// What remains of a run that waits: at an approval point, for a renewal, or because its data has moved.
    Run { run: RunId },
}

/// The choices of an approval that bear on what its run does.
#[derive(Debug, Clone, Default, Deserialize, Type)]
pub struct NewRun {
    pub plan: PlanId,
    /// The latest, if absent.
    pub version: Option<u32>,
    /// As typed.
    pub inputs: BTreeMap<String, String>,
    pub scope: Option<Vec<String>>,
    pub carry: Carry,
    pub again: Option<Again>,
}

/// An outcome that has been worked out. Only a draft can be unticked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum OutcomeRef {
    Draft {
        id: OutcomeId,
    },
    /// As it was signed.
    Approval {
        approval: ApprovalId,
    },
    /// As it came from another computer.
    Received {
        request: RequestId,
    },
}

#[derive(Debug, Clone, Default, Serialize, Type)]
pub struct OutcomeProgress {
    /// The title of the step that is being worked out.
    pub step: String,
    /// Of its items, if it is repeated. Otherwise both are 0.
    pub done: u32,
    pub total: u32,
}

/// The first screen. Its counts and sums leave unticked items out.
#[derive(Debug, Clone, Serialize, Type)]
pub struct OutcomeSummary {
    pub outcome: OutcomeRef,
    pub headline: String,
    /// The plan's objective, in its own words.
    pub purpose: String,
    pub totals: Vec<Total>,
    /// Absent if there are no effects.
    pub risk: Option<Risk>,
    /// "Refunds and emails cannot be undone; files can." Empty if there are no effects.
    pub undoing: String,
    pub concerns: Vec<Concern>,
    /// One for each step that has effects or will fail, in order.
    pub tables: Vec<EffectTable>,
    pub funnels: Vec<FunnelSummary>,
    pub unknowns: Vec<NotKnown>,
    /// The plan's assumptions that do not hold.
    pub untrue: Vec<String>,
    /// The approval points that the signature answers: "Step 4 (Pay the suppliers)".
    pub points: Vec<String>,
    /// The most that it costs to ask the models whose answers are missing.
    pub cost_to_know: Option<Money>,
    /// From what was signed for the run, or else from the last outcome of an earlier version. Lead with it.
    pub difference: Option<OutcomeDifference>,
    /// With the ticks as they are. Its `concerns` are empty in a draft.
    pub to_sign: SignedOutcome,
    /// What a standing approval like this outcome would cover, unless part of it is not known.
    pub bounds: Option<OutcomeBounds>,
}

/// A tab: "Refunds 40".
#[derive(Debug, Clone, Serialize, Type)]
pub struct EffectTable {
    pub step: String,
    pub number: String,
    pub title: String,
    /// Absent if all of it will fail.
    pub deed: Option<Deed>,
    /// "Refunds"
    pub label: String,
    pub ticked: u32,
    pub unticked: u32,
    pub failing: u32,
    pub only_if: Option<String>,
    /// The item's own, then the values to be sent.
    pub columns: Vec<EffectColumn>,
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct EffectColumn {
    pub name: String,
    /// It is sent. Otherwise it is one of the person's own.
    pub is_sent: bool,
    pub is_number: bool,
    /// Where its values come from, if they decide something.
    pub origins: Vec<ValueOrigin>,
    /// The address that several requests all go to, which is then said once and needs no room in the table.
    pub always: Option<String>,
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct FunnelSummary {
    pub step: String,
    pub stages: Vec<StageSummary>,
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct StageSummary {
    pub step: String,
    pub title: String,
    pub count: u32,
    pub dropped: u32,
    pub why: String,
}

#[derive(Debug, Clone, Default, Deserialize, Type)]
pub struct EffectQuery {
    /// Which table.
    pub step: String,
    /// Words that a row must all hold.
    pub search: String,
    /// A position among the columns. Without one, rows that will fail, raise a concern or differ from the rest
    /// come first.
    pub sort: Option<u32>,
    pub descending: bool,
    /// Only these rows, such as a concern's or a difference's.
    pub only: Option<Vec<u32>>,
    pub offset: u32,
    pub limit: u32,
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct EffectPage {
    /// How many rows match.
    pub total: u32,
    pub rows: Vec<EffectRow>,
    /// The numbers of the items of all that match, to tick or untick them together.
    pub items: Vec<u32>,
}

#[derive(Debug, Clone, Default, Serialize, Type)]
pub struct EffectRow {
    /// Absent if it will fail.
    pub row: Option<u32>,
    /// The number to tick it by. Absent if it is for no item, and so cannot be unticked.
    pub item: Option<u32>,
    pub label: String,
    pub ticked: bool,
    pub sentence: String,
    /// One for each column.
    pub cells: Vec<String>,
    pub amount: Option<Amount>,
    pub email: Option<EmailView>,
    pub preview: Option<Preview>,
    /// The keys of its concerns.
    pub concerns: Vec<String>,
    /// What else to know: that it was done before, that the run asks again, what the tool warns of.
    pub notes: Vec<String>,
    pub failure: Option<Failure>,
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct EmailView {
    pub from: String,
    pub to: Vec<String>,
    pub cc: Vec<String>,
    pub bcc: Vec<String>,
    pub subject: Vec<TextPart>,
    pub body: Vec<EmailBlock>,
    pub attachments: Vec<String>,
    /// It is worded or addressed otherwise than most of the step's emails.
    pub is_odd: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct TextPart {
    pub text: String,
    /// It is filled in, and not typed in the plan.
    pub varies: bool,
    pub bold: bool,
}

impl TextPart {
    pub(crate) fn plain(text: &str) -> Self {
        Self { text: text.into(), varies: false, bold: false }
    }
}
