//! Word documents. One is turned into the Markdown that a person would have typed, and that is read.

mod body;
mod markdown;
mod numbering;
mod package;
mod styles;

use crate::problem::Problem;
use package::Package;

pub(super) use package::is_document;

pub(super) struct Converted {
    pub markdown: String,
    /// What the document has that the Markdown does not show.
    pub warnings: Vec<Problem>,
    /// The text of that: hidden, deleted or in comments.
    pub left_out: String,
}

pub(super) fn convert(bytes: &[u8]) -> Result<Converted, Problem> {
    let package = Package::open(bytes)?;
    let (blocks, remarks) = body::read(&package)?;
    Ok(Converted {
        markdown: markdown::write(&blocks)?,
        warnings: remarks.warnings(),
        left_out: [remarks.hidden, remarks.deleted, remarks.comments].concat().join("\n"),
    })
}
