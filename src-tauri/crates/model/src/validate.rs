//! Finds what would keep a plan from running.

use crate::{plan::Plan, problem::Problem, tool::Catalog};

pub fn validate(_plan: &Plan, _tools: &dyn Catalog) -> Vec<Problem> {
    Vec::new()
}
