//! Only what was signed runs.

mod by_model;
mod mid_run;
mod record;
mod refusals;
mod values;
