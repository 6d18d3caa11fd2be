//! Finding, charting, explaining and exporting runs.
//!
//! Lists and charts come from an index that is derived from the record, outside any step's transaction.
//! What is said of one run comes from the record itself.

mod charts;
mod compare;
mod exceptions;
mod excerpts;
mod export;
mod facts;
pub(crate) mod index;
mod ledger;
mod list;
mod query;
pub(crate) mod story;
mod timeline;
mod views;

use crate::home::handle;
use crate::runs::register::Register;
pub use charts::{ChartBar, Charts, FailingStep, OutcomePeriod, Spread};
pub use compare::{ComparedRun, ComparedStep, RunComparison, RunDifference};
pub use exceptions::{Exception, ExceptionKind, FoundExceptions};
pub use export::{ExportFormat, Exported};
pub use ledger::{Conformity, ExecutedCall, Ledger, LedgerArgument, LedgerEntry};
pub use list::{FilterChoice, FilterChoices, FoundRuns, ListedRun};
pub use query::{RunQuery, StepRef};
pub use story::TryOutcome;
pub use timeline::{MomentKind, RunTimeline, TimelineEntry};
pub use views::SavedView;

handle! {
    /// Finding and explaining runs.
    History
}

impl History {
    pub fn register(&self) -> Register {
        Register::of(self)
    }
}
