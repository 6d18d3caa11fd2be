//! What a feature tells the layers above it: what is due now, and what waits for a person.

mod item;
mod job;

pub(crate) use item::in_words;
pub use item::{About, InboxItem, OfPlan};
pub use job::{Host, Job, Line, News, Pass};
pub(crate) use job::{SIGNERS_TURN, is_signers_turn};

use crate::Result;

/// The supervisor keeps one of each for as long as it works. The inbox makes its own for each query.
pub trait Feature: Send {
    /// The heading under which a person hears of an error from any of the calls below.
    fn trouble(&self) -> &'static str;

    /// Takes in what has arrived from outside. Every feature has done so before any is asked what is due.
    fn take_in(&mut self, _line: &Line) -> Result<()> {
        Ok(())
    }

    /// Hands the pass the work whose time has come. That is started even if an error follows.
    fn due(&mut self, _pass: &mut Pass) -> Result<()> {
        Ok(())
    }

    /// What only a person can move on, the most pressing first.
    fn waiting(&self) -> Result<Vec<InboxItem>> {
        Ok(Vec::new())
    }
}
