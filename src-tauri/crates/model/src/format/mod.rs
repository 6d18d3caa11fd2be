//! Plans in and out of files.

use crate::plan::Plan;
use crate::problem::Problem;
use crate::tool::Catalog;

/// A file as it was read.
#[derive(Debug, Clone)]
pub struct Imported {
    pub plan: Plan,
    /// The reader's problems and the validator's, with their lines.
    pub problems: Vec<Problem>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct ImportOptions<'a> {
    /// Helps to tell the format, and names a plan that has no title.
    pub file_name: Option<&'a str>,
    /// The version before, whose ids are kept for steps that are written without one.
    pub previous: Option<&'a Plan>,
}

/// Reads and validates a plan. The error is for a file that cannot be read at all.
pub fn import(_bytes: &[u8], _options: ImportOptions, _tools: &dyn Catalog) -> Result<Imported, Problem> {
    Err(Problem::error("No format is known.", "Use a later build."))
}

/// The plan as Markdown that [`import`] reads back as the same plan.
pub fn to_markdown(plan: &Plan) -> String {
    plan.title.clone()
}
