//! Tasks that are exchanged with other agents: those that a person gives, and those that Countersign serves.
//!
//! The rules and the record are here. The wire format is in `countersign-agents`.

mod given;
mod prompt;

mod remote;
mod runs;
mod served;
mod task;
mod turn;
mod view;

pub use given::{Errand, Heard, Letter};
pub use prompt::{Ask, Asked, Condition, Item, Phase, Preview, PreviewStep, Prompt, Reply};
pub use remote::{Card, Line, RemoteAgent, Skill};
pub(crate) use served::Sight;
pub use served::{Client, Incoming, Job, Reads, ServedFilter, ServedPage, Serving};
pub use task::Task;
pub(crate) use task::{PREFIX, runs_done_elsewhere, verify};
pub use turn::{Piece, Product, Speaker, TaskState, Trouble, Turn};
pub use view::{Remark, TaskSummary, TaskView};

use countersign_model::schedule::Timing;

/// The text on one line, cut to that many characters.
fn one_line(text: &str, longest: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(longest) {
        Some((cut, _)) => format!("{}…", line[..cut].trim_end()),
        None => line,
    }
}

/// "Every weekday at 09:00 (Europe/Berlin)".
pub fn timing_in_words(timing: &Timing) -> String {
    format!("{} ({})", timing.in_words(), timing.zone)
}
