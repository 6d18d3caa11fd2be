//! A workbook in any of the formats that can be read. Its content tells which, and not its name.

use super::other::Other;
use super::workbook::Zipped;
use super::{Sheet, Tab};
use crate::problem::Problem;

pub struct Workbook<'a>(Format<'a>);

enum Format<'a> {
    Xlsx(Box<Zipped<'a>>),
    Other(Box<Other<'a>>),
}

impl<'a> Workbook<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Problem> {
        Ok(Self(match Other::open(bytes)? {
            Some(book) => Format::Other(book.into()),
            None => Format::Xlsx(Zipped::open(bytes)?.into()),
        }))
    }

    pub fn tabs(&self) -> Vec<Tab> {
        match &self.0 {
            Format::Xlsx(book) => book.tabs(),
            Format::Other(book) => book.tabs(),
        }
    }

    /// Whether it has comments, charts, pictures or macros. In another format than `.xlsx`, it may have.
    pub fn has_attachments(&self) -> bool {
        match &self.0 {
            Format::Xlsx(book) => book.has_attachments(),
            Format::Other(_) => true,
        }
    }

    pub fn sheet(&mut self, name: &str) -> Result<Sheet, Problem> {
        match &mut self.0 {
            Format::Xlsx(book) => book.sheet(name),
            Format::Other(book) => book.sheet(name),
        }
    }
}
