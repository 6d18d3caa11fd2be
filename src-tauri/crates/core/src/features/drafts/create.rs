//! New plans.

use super::{Drafts, positions};
use crate::authority::people;
use crate::plans::{self, NewVersion, PlanHistory, Saved};
use crate::{Code, Error, Result};
use countersign_model::id::PlanId;
use countersign_model::plan::{Args, Plan, Section, SectionKind, Step};
use serde::Deserialize;
use serde_json::Value;
use specta::Type;

/// What a new plan starts from. For an example, see [`Examples::open`].
#[derive(Debug, Clone, Deserialize, Type)]
#[serde(tag = "from", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Start {
    /// The ten sections, empty.
    Blank,
    /// A version of another plan, or its latest. Approvals, comments and runs stay with that plan.
    Copy { plan: PlanId, version: Option<u32> },
    /// The same as a blank one, with a step that reads this file of the working folder.
    Spreadsheet { path: String },
}

impl Drafts {
    pub fn new_plan(&self, title: &str, start: &Start) -> Result<Saved> {
        let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
        if title.is_empty() {
            return Err(Error::bad_input(
                Code::NoTitle,
                "The plan has no name.",
                "Say in a few words what it does.",
            ));
        }
        self.store.write(|tx| {
            let (content, note) = match start {
                Start::Blank => (blank(), String::new()),
                Start::Spreadsheet { path } => {
                    (Plan { steps: vec![reading(path)], ..blank() }, String::new())
                }
                Start::Copy { plan, version } => {
                    let history = PlanHistory::load(tx, plan)?;
                    let original = history.version(*version)?;
                    let note = format!("A copy of “{}”, version {}", original.title, original.number);
                    (history.content(tx, original.number)?, note)
                }
            };
            let content = &Plan { title, ..content };
            let new = NewVersion {
                plan: None,
                content,
                base: None,
                author: &people::author(tx)?,
                note: &note,
                source: None,
            };
            let saved = plans::save(tx, &self.toolbox(tx)?, new)?;
            if let Start::Copy { plan, .. } = start {
                positions::write(tx, &saved.plan, &positions::read(tx, plan)?)?;
            }
            Ok(saved)
        })
    }
}

fn reading(path: &str) -> Step {
    // A file's name is text, even if it looks like a template.
    let is_plain = !["{{", "{%"].iter().any(|opening| path.contains(opening));
    let written = if is_plain { path.into() } else { format!("{{{{ {} }}}}", Value::from(path)) };
    Step {
        id: "read".into(),
        title: format!("Read {}", path.rsplit('/').next().unwrap_or(path)),
        tool: Some("table.read".into()),
        with: Args::from_iter([("path".into(), written.into())]),
        ..Step::default()
    }
}

fn blank() -> Plan {
    let section = |(kind, heading): (_, &str)| Section { kind, heading: heading.into(), body: String::new() };
    Plan { sections: SectionKind::STANDARD.map(section).into(), ..Plan::default() }
}
