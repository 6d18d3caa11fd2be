//! What a version would do now: its reads done for real, and every effect of every item with its real values.
//!
//! An [`Outcome`] holds no time and no nonce, so the same data gives the same bytes, and their hash is its id.
//! It is stored and signed, so a new field needs a default. [`view`] has what the window is given.
//!
//! A *row* is a position in [`Outcome::effects`]. People untick items, and name them by [`OutcomeItem::number`].

pub mod concerns;
mod covering;
mod difference;
mod file_key;
mod funnel;
mod preview;
mod report;
mod sheet;
mod summary;
mod totals;
pub mod view;

pub use concerns::{
    Made, Paid, PaidAlready, Past, concerns, is_of_payee, paid_already, places, repeated_since,
};
pub use covering::{Indexed, decided};
pub use difference::difference;
pub use file_key::file_key;
pub use funnel::{Funnel, FunnelStage, StageKind};
pub use preview::{Preview, RowChange};
pub use report::OutcomeReport;
pub use sheet::{Sheet, argument_at, cell_text};
pub use totals::{Amount, Deed, Total, identity};

use crate::id::{OutcomeId, PlanId, RunId};
use crate::plan::{Args, Money};
use crate::risk::{Effect, Risk};
use crate::run::Failure;
use crate::tool::Decides;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use specta_typescript::Unknown;
use std::collections::HashMap;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Outcome {
    pub plan: PlanId,
    pub version: u32,
    /// The start of the plan's objective. These are its own words, so no rule reads them.
    #[serde(default)]
    pub purpose: String,
    #[specta(type = HashMap<String, Unknown>)]
    pub inputs: Args,
    /// Set when it is what remains of this run.
    pub run: Option<RunId>,
    /// Each step that has a tool or is done by a person, in the order of execution.
    pub steps: Vec<OutcomeStep>,
    /// The items that have an effect or will fail.
    pub items: Vec<OutcomeItem>,
    /// In the order that the run makes them. What an earlier run did, and this one keeps, is not among them.
    pub effects: Vec<OutcomeEffect>,
    pub failures: Vec<WillFail>,
    /// What came from outside the plan. Tables that were only reshaped are not repeated here.
    pub data: Vec<DataRead>,
    /// [`DecidingValue::origin`] is a position here.
    pub origins: Vec<ValueOrigin>,
    pub funnels: Vec<Funnel>,
    /// Where it stops being known. Empty if all of it is.
    pub unknowns: Vec<NotKnown>,
    /// The ids of the approval points that it wholly shows, and that a signature on it answers.
    pub points: Vec<String>,
    /// The same, as people know them.
    pub point_names: Vec<String>,
    /// The plan's assumptions that could be tested, and whether each holds.
    pub assumptions: Vec<(String, bool)>,
    /// The run uses these, and does not ask the model again.
    pub answers: Vec<ModelAnswer>,
    /// The most that the model calls can cost which were not made, for want of consent.
    pub cost_to_know: Option<Money>,
    /// Of all its effects. [`Outcome::totals_without`] leaves unticked items out.
    pub totals: Vec<Total>,
    /// "Pays 3,479.06 EUR in 40 refunds, sends 40 emails and writes 1 file."
    pub headline: String,
    pub concerns: Vec<Concern>,
    /// From what was signed for the run, or else from the last outcome of an earlier version.
    pub difference: Option<OutcomeDifference>,
}

/// What all the calls of one step have in common.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct OutcomeStep {
    pub id: String,
    pub number: String,
    /// The plan's own words.
    pub title: String,
    /// Absent for a step that a person does, and for a group that will fail.
    pub tool: Option<String>,
    #[serde(default)]
    pub by_hand: bool,
    /// The person who does it enters values.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub asks: bool,
    pub connection: Option<String>,
    /// The id of the step whose list it is repeated for.
    pub repeated_by: Option<String>,
    pub is_read: bool,
    /// A later step, a condition or a check names its result, or it has a check or a verification of its own.
    pub is_used: bool,
    /// It picks rows out, and a text says how many, but nothing uses or checks the rows.
    #[serde(default)]
    pub is_only_counted: bool,
    /// The run goes on after a call of it fails.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[specta(skip)]
    pub skips_failures: bool,
    /// "Only if …", where that turns on the result of an effect. Its effects are listed as if it held.
    pub only_if: Option<String>,
    /// The address that its emails are from.
    pub sender: Option<String>,
    /// The stretches of its emails' subject and body that are typed in the plan, with an empty one between the two.
    pub typed_text: Vec<String>,
}

/// One item of a list. Lists that hold the very same row, or the same key from the same source, share it, so
/// unticking it drops its effects in all.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct OutcomeItem {
    /// From 1. In the first list it is the item's place.
    pub number: u32,
    /// Its `item_key`, or else its first values: "ch_1007".
    pub label: String,
    /// The person's own columns and values. An item that is a single value has the one column "item".
    pub row: Vec<(String, String)>,
    /// For each list that it is in: the id of the repeating step, and the key that a run's record has for it.
    pub keys: Vec<(String, String)>,
    /// Why it starts unticked, apart from a concern: "It was left out of the run before."
    pub left_out_because: Option<String>,
}

/// One call that changes or sends something.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct OutcomeEffect {
    /// The step's id.
    pub step: String,
    /// A position in [`Outcome::items`].
    pub item: Option<u32>,
    /// The item's key, as [`crate::run::CallRecord::item`] has it.
    pub key: Option<String>,
    pub effect: Effect,
    pub deed: Deed,
    pub risk: Risk,
    pub tool: String,
    pub sentence: String,
    /// As they are shown: with stand-ins for secrets, and `‹…›` for blanks.
    #[specta(type = HashMap<String, Unknown>)]
    pub with: Args,
    /// Absent if it names none, or one that cannot be read yet.
    pub amount: Option<Amount>,
    /// The values that decide to whom, how much, which file or which command, one entry for each.
    pub deciding: Vec<DecidingValue>,
    /// Of a file, a table or a database. Only a step's first 200 effects have one.
    pub preview: Option<Preview>,
    pub blanks: Vec<Blank>,
    /// As [`crate::run::CallRecord::digest`], if it has no blanks.
    pub digest: String,
    /// See [`identity`].
    pub identity: String,
    /// The service knows a second try for the same call, by its idempotency key.
    pub has_key: bool,
    /// The plan lets it be made again, without asking, after a try that may have worked.
    pub may_repeat: bool,
    /// By the tool itself, or by an undo that the plan brings.
    pub can_undo: bool,
    /// The unfinished run before this one did it with other values, in a sentence.
    pub done_before: Option<String>,
    /// What the tool says of it: "This computer has no sandbox".
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct DecidingValue {
    /// Into the arguments: `/to`, `/bcc`, `/body/amount`, `/path`. A request's host is the recipient at `/url`.
    pub pointer: String,
    /// Never [`Decides::Other`].
    pub decides: Decides,
    /// A bare address, a host, a path, or an amount in whole units.
    pub value: String,
    /// A position in [`Outcome::origins`].
    pub origin: u32,
    /// What the item holds in the column that the value was copied or worked out from.
    pub own: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
pub struct ValueOrigin {
    /// A value that is worked out has the kind of the least trusted thing that goes into it.
    pub kind: OriginKind,
    /// "copied from amount in the database practice-shop", "worked out as amount × 10", "typed in the plan".
    pub sentence: String,
    /// The id of the step that read it.
    pub step: Option<String>,
    /// The file or connection that it was read from.
    pub source: Option<String>,
    /// The column, field or input.
    pub column: Option<String>,
    /// Present if it is no plain copy: "amount × 10".
    pub formula: Option<String>,
    /// The number of the step at which a person decided on its row.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decided_at: Option<String>,
}

/// From the most trusted to the least.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum OriginKind {
    #[default]
    Typed,
    Input,
    File,
    Database,
    /// It was entered at a step that asks.
    Person,
    /// A service's answer to a read.
    Reply,
    Model,
    /// It exists only once an earlier step has run.
    Later,
}

/// A part of an argument that exists only once an earlier step has run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Blank {
    pub pointer: String,
    /// As it stands in the text: "‹id from step 6.1›". Empty if the text shows what is expected.
    pub name: String,
    pub filling: Filling,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Filling {
    /// One short line from an effect's reply, such as a refund's id. The signature covers it.
    Reference,
    /// The content of a change that can be undone follows what really happens. The signature covers it.
    Follows,
    /// The run asks when it knows.
    Asks,
}

/// A step that will fail, for one item or altogether. It is no effect, and no signature covers it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct WillFail {
    pub step: String,
    /// A position in [`Outcome::items`].
    pub item: Option<u32>,
    pub failure: Failure,
    /// The plan does not go on past it. Later items are listed all the same, since this one can be unticked.
    pub stops_run: bool,
}

/// What one read gave.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct DataRead {
    pub step: String,
    /// The key of the item that it was read for.
    pub key: Option<String>,
    /// `File`, `Database`, `Reply` or `Model`.
    pub kind: OriginKind,
    /// The path of the file, or the name of the connection.
    pub source: String,
    /// The sheet, if it is a workbook.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[specta(skip)]
    pub sheet: String,
    /// Its rows, if it is a table. A large one has only its columns in an outcome that does nothing but write tables.
    pub table: DataTable,
    /// Otherwise each single value in it, as text.
    pub texts: Vec<String>,
    /// Each column whose numbers the file writes with a currency, and that sign or code.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[specta(skip)]
    pub currencies: Vec<(String, String)>,
    /// Each column that a query works out or types in, and its expression.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[specta(skip)]
    pub worked_out: Vec<(String, String)>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct DataTable {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct NotKnown {
    pub step: String,
    /// "Who step 4 goes to is known only after step 3."
    pub why: String,
    /// The run stops there and asks. Otherwise the call is known, and only what it brings about is not.
    pub asks: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct ModelAnswer {
    /// The digest of the call.
    pub call: String,
    pub key: Option<String>,
    #[specta(type = Unknown)]
    pub output: Value,
}

/// What a careful colleague would point at.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Concern {
    pub kind: ConcernKind,
    /// The step's id.
    pub step: String,
    pub sentence: String,
    pub rows: Vec<u32>,
    /// The same for the same concern in a later outcome of the plan. It is signed and cannot be erased, so
    /// anything from the data goes into it only as a digest.
    pub key: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ConcernKind {
    DiffersFromItem,
    NotInData,
    HiddenCopy,
    UnknownLink,
    OthersData,
    Duplicate,
    MadeBefore,
    MayRepeat,
    HoldsNothingBack,
    NeverChecked,
    ReplacesSource,
    Unusual,
    ChosenOutside,
    NewHost,
    Confidential,
    RuledOut,
    Sweeping,
    StillIncluded,
    SameFile,
}

/// How an outcome differs from an earlier one. Rows are those of the later.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct OutcomeDifference {
    /// The weightiest first: "Total rises from 3,479.06 to 34,790.60 EUR." Empty if the effects are the same.
    pub sentences: Vec<String>,
    pub added: Vec<u32>,
    pub changed: Vec<ChangedEffect>,
    /// The sentences of the effects that are gone.
    pub removed: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct ChangedEffect {
    pub row: u32,
    /// What each value is called, what it was, and what it is now.
    pub values: Vec<(String, String, String)>,
}

/// What a signature on an outcome holds.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct SignedOutcome {
    /// The name of its artifact, which is the outcome as JSON.
    pub outcome: OutcomeId,
    /// The numbers of the unticked items.
    pub left_out: Vec<u32>,
    /// The keys of the concerns that were acknowledged. It must hold all of the outcome's.
    pub concerns: Vec<String>,
}

/// What a standing approval lets each firing do: "recipients from this column of this file, up to this total".
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct OutcomeBounds {
    /// Where recipients and files may come from: a step's id, and a [`ValueOrigin::sentence`].
    pub origins: Vec<(String, String)>,
    /// For one run, in each currency. No other currency may be paid.
    pub totals: Vec<Amount>,
    /// The keys of the concerns that hold no firing up.
    pub concerns: Vec<String>,
}

impl Outcome {
    pub fn step(&self, id: &str) -> Option<&OutcomeStep> {
        self.steps.iter().find(|step| step.id == id)
    }

    pub fn item_of(&self, effect: &OutcomeEffect) -> Option<&OutcomeItem> {
        self.items.get(effect.item? as usize)
    }

    pub fn origin_of(&self, value: &DecidingValue) -> Option<&ValueOrigin> {
        self.origins.get(value.origin as usize)
    }

    /// Each effect with its row.
    pub fn rows(&self) -> impl Iterator<Item = (u32, &OutcomeEffect)> {
        (0..).zip(&self.effects)
    }
}

impl OutcomeEffect {
    /// Those who get a copy or a hidden copy too.
    pub fn recipients(&self) -> impl Iterator<Item = &DecidingValue> {
        self.deciding.iter().filter(|it| it.decides == Decides::Recipient)
    }

    /// An argument that is text, such as an email's `subject` or `body`. Empty if there is none.
    pub fn text(&self, argument: &str) -> &str {
        self.with.get(argument).and_then(Value::as_str).unwrap_or_default()
    }

    /// Whether the run asks about it again, so that no signature on this outcome covers it.
    pub fn asks(&self) -> bool {
        self.blanks.iter().any(|blank| blank.filling == Filling::Asks)
    }
}

impl DataRead {
    /// Every single value that was read.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.table.rows.iter().flatten().chain(&self.texts).map(String::as_str)
    }
}

impl ConcernKind {
    /// Whether the items of its rows start unticked.
    pub fn unticks(self) -> bool {
        matches!(self, Self::Duplicate | Self::MadeBefore)
    }
}
