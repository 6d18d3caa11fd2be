//! Where two sequences of texts differ. Only this calls the algorithms of `similar`, as each type that they
//! are used with adds a copy of them all to the program.

use similar::udiff::UnifiedHunkHeader;
pub use similar::{Algorithm, DiffOp, DiffTag};
use similar::{ChangeTag, DiffableStr, capture_diff_slices_deadline, group_diff_ops};
use std::time::Instant;

/// Past the deadline, what is left counts as changed.
#[inline(never)]
pub fn with(algorithm: Algorithm, old: &[&str], new: &[&str], deadline: Option<Instant>) -> Vec<DiffOp> {
    capture_diff_slices_deadline(algorithm, old, new, deadline)
}

pub(crate) fn pieces(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    with(Algorithm::Myers, old, new, None)
}

/// Changed lines that are near each other, with those around them.
pub struct Hunk<'a> {
    /// Such as `@@ -1,3 +1,4 @@`.
    pub place: String,
    /// Each with `+`, `-` or a space, and with its line break.
    pub lines: Vec<(char, &'a str)>,
}

pub fn lines<'a>(old: &'a str, new: &'a str, around: usize, deadline: Option<Instant>) -> Vec<Hunk<'a>> {
    let (old, new) = (old.tokenize_lines(), new.tokenize_lines());
    let hunk = |steps: Vec<DiffOp>| {
        let changes = steps.iter().flat_map(|step| step.iter_changes(&old, &new));
        let sign = |tag| match tag {
            ChangeTag::Insert => '+',
            ChangeTag::Delete => '-',
            ChangeTag::Equal => ' ',
        };
        let lines = changes.map(|change| (sign(change.tag()), change.value())).collect();
        Hunk { place: UnifiedHunkHeader::new(&steps).to_string(), lines }
    };
    group_diff_ops(with(Algorithm::Myers, &old, &new, deadline), around).into_iter().map(hunk).collect()
}
