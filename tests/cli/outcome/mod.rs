//! What a plan would really do, as its approver is told.

mod concerns;
