//! Only what was signed runs.

mod mid_run;
mod record;
mod refusals;
mod values;
