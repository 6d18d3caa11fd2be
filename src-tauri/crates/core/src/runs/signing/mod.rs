//! What an approver is shown and signs: before a run, and wherever one waits.

pub(crate) mod approve;
pub(crate) mod batch;
pub(crate) mod going_ahead;
pub(crate) mod left_out;
mod outcome;
mod paid_twice;
pub(crate) mod readiness;
pub(crate) mod request;
pub(crate) mod rollback;
pub(crate) mod run_approval;

use crate::home::handle;

handle! {
    /// Asking for, signing and withdrawing approvals.
    Approvals
}
