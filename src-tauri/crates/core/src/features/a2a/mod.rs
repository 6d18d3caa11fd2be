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

pub use given::{Heard, Letter, OwnedTask};
pub use prompt::{Ask, Asked, Condition, Item, Phase, Preview, PreviewStep, Prompt, Reply};
pub use remote::{Card, Line, RemoteAgent, Skill};
pub use served::{Incoming, OwnedServedTask, ServedFilter, ServedPage};
pub use task::Task;
pub(crate) use task::{PREFIX, every_id, is_open, runs_done_elsewhere, verify};
pub use turn::{Product, ProductPart, Speaker, TaskState, Trouble, Turn};
pub use view::{Remark, TaskSummary, TaskView};

use crate::Result;
use crate::authority::people::Signer;
use crate::features::clients::Clients;
use crate::home::handle;
use countersign_model::schedule::Timing;

handle! {
    /// Tasks that are exchanged with other agents.
    Tasks
}

/// "Every weekday at 09:00 (Europe/Berlin)".
pub fn timing_in_words(timing: &Timing) -> String {
    format!("{} ({})", timing.in_words(), timing.zone)
}

impl Tasks {
    pub fn clients(&self) -> Clients {
        Clients::of(self)
    }

    /// Its token stops working at once, and its unfinished tasks are cancelled.
    pub fn remove_client(&self, signer: &Signer, name: &str) -> Result<()> {
        let open = self.store.write(|tx| {
            let client = Clients::remove(tx, signer, name)?;
            tx.column("SELECT id FROM tasks WHERE open AND client = ?1", [client])
        })?;
        open.iter().try_for_each(|task| self.cancel(task))
    }
}
