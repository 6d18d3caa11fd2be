//! The open comments as one text that an agent or a person can work through.

use super::{Reviews, Thread};
use crate::Result;
use crate::plans::PlanHistory;
use countersign_model::changes::{PartStatus, Place};
use countersign_model::id::PlanId;

impl Reviews {
    /// The note, then every open comment with its place in the latest version. It is Markdown.
    pub fn feedback(&self, plan: &PlanId, note: &str) -> Result<String> {
        self.store.read(|conn| {
            let history = PlanHistory::load(conn, plan)?;
            let latest = history.latest();
            let mut open = self.threads(conn, &history, latest.number)?;
            open.retain(|thread| thread.resolved_by.is_none());
            let mut paragraphs = Vec::from_iter(Some(note.trim().to_owned()).filter(|note| !note.is_empty()));
            if !open.is_empty() {
                paragraphs.push(format!("Open comments on version {} of “{}”:", latest.number, latest.title));
            }
            paragraphs.extend(open.iter().zip(1..).map(|(thread, number)| item(thread, number)));
            Ok(paragraphs.join("\n\n"))
        })
    }
}

fn item(thread: &Thread, number: u32) -> String {
    let mut heading = thread.about.label.clone();
    if let Place::Step { id } = &thread.about.place {
        heading += &format!(" (id: {id})");
    }
    match thread.about.since {
        PartStatus::Changed => {
            heading += &format!(", changed since this comment on version {}", thread.version)
        }
        PartStatus::Removed => {
            heading += &format!(", removed since this comment on version {}", thread.version)
        }
        PartStatus::Same | PartStatus::Added => {}
    }
    let quote = thread.quote.iter().map(|quote| format!("> {}", quote.replace('\n', "\n> ")));
    let said = (thread.comments.iter())
        .map(|comment| format!("- {}: {}", comment.author, comment.text.replace('\n', "\n  ")));
    let lines: Vec<String> = std::iter::once(heading).chain(quote).chain(said).collect();
    let marker = format!("{number}. ");
    // Indented, so that no line of a comment can pass for another item.
    let indented = lines.join("\n").replace('\n', &format!("\n{}", " ".repeat(marker.len())));
    marker + &indented
}
