//! How much a plan file may hold. Within these, reading takes linear time and memory.

use crate::problem::Problem;

pub const MAX_BYTES: usize = 10 * 1024 * 1024;
pub(super) const MAX_DEPTH: usize = 32;
/// What all YAML aliases of a file may add, counted as bytes of text plus a fixed cost for each value.
pub(super) const MAX_ALIASED_BYTES: usize = 4 * 1024 * 1024;

pub(super) fn too_large() -> Problem {
    Problem::error(
        "The file is larger than 10 MB, which is the limit for a plan.",
        "Split it into several plans, or move its data into files that the steps read.",
    )
}

pub(super) fn too_many_steps() -> Problem {
    Problem::error("The plan has more than 10,000 steps, which is the limit.", "Split it into several plans.")
}

pub(super) fn too_deep(line: u32) -> Problem {
    Problem::error("This is nested more than 32 deep, which is the limit.", "Use fewer levels.").on_line(line)
}

pub(super) fn too_many_aliases(line: u32) -> Problem {
    let message = "The aliases (*name) in this file repeat more than 4 MB, which is the limit.";
    Problem::error(message, "Use fewer aliases.").on_line(line)
}

/// Whether a problem in one block ends the reading of the whole file.
pub(super) fn is_limit(problem: &Problem) -> bool {
    [too_deep(0), too_many_aliases(0)].iter().any(|limit| limit.message == problem.message)
}
