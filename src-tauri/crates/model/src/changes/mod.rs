//! What changed between two versions of a plan, for someone who has seconds to look.
//!
//! A comparison holds a material change exactly when [`crate::material::is_material`] says so.

mod actions;
mod align;
mod document;
mod facts;
mod graph;
mod keys;
mod page;
mod readable;
mod sentences;
mod steps;
#[cfg(test)]
mod tests;
mod words;

pub use graph::{EdgeChange, merged};
pub use page::{STYLE as PAGE_STYLE, page, text as html_text};

use crate::{material, plan::Plan, risk::Risk, tool::Catalog};
use serde::{Deserialize, Serialize};
use specta::Type;
use std::cmp::Reverse;

#[derive(Debug, Clone, Serialize, Type)]
pub struct Comparison {
    /// Whether approvals of the old version stop counting.
    pub material: bool,
    pub old_risk: Risk,
    pub new_risk: Risk,
    /// Worst first.
    pub changes: Vec<Change>,
    /// Both versions as one document in reading order, unchanged parts included.
    pub parts: Vec<Part>,
    /// The dependencies that were added or removed.
    pub edges: Vec<EdgeChange>,
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct Change {
    /// "Step 4 now sends to 3 more people."
    pub sentence: String,
    pub material: bool,
    /// Why it is material or cosmetic.
    pub reason: String,
    /// The plan reaches further than it did, or lost a safeguard.
    pub serious: bool,
    /// The index of the part that shows it.
    pub part: u32,
    pub step: Option<String>,
    pub old: Option<String>,
    pub new: Option<String>,
    #[serde(skip)]
    gravity: Gravity,
}

/// The order of the summary.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gravity {
    PlanRisk,
    Reach,
    Safeguard,
    Action,
    Order,
    Wording,
    Safer,
    Cosmetic,
}

/// The title, the settings, a section, a check or a step.
#[derive(Debug, Clone, Serialize, Type)]
pub struct Part {
    pub kind: PartKind,
    /// In the new version, unless the part was removed.
    pub place: Place,
    pub status: PartStatus,
    pub moved: bool,
    pub material: bool,
    /// How many phases hold the step.
    pub depth: u32,
    pub old_number: Option<String>,
    pub new_number: Option<String>,
    pub old_risk: Option<Risk>,
    pub new_risk: Option<Risk>,
    pub title: PartField,
    pub fields: Vec<PartField>,
    #[serde(skip)]
    old_place: Option<Place>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum PartKind {
    Title,
    Settings,
    Section,
    Check,
    Step,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum PartStatus {
    Same,
    Added,
    Removed,
    Changed,
}

/// Somewhere in a plan that a reader can point at.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Place {
    Plan,
    Section { heading: String },
    Step { id: String },
}

/// One text or value of a part, in both versions.
#[derive(Debug, Clone, Serialize, Type)]
pub struct PartField {
    pub label: String,
    pub style: FieldStyle,
    pub status: PartStatus,
    /// Without the added pieces it is the old text, and without the removed ones the new.
    pub pieces: Vec<MarkedText>,
    /// Present when the field changed in a part that both versions have.
    pub verdict: Option<ChangeVerdict>,
    /// The source of unchanged prose, which a page shows with its formatting.
    #[serde(skip)]
    markdown: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum FieldStyle {
    /// Running text, which needs no label.
    Prose,
    /// What the step does, as a sentence.
    Action,
    Value,
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct ChangeVerdict {
    pub material: bool,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct MarkedText {
    pub mark: TextMark,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum TextMark {
    Same,
    Added,
    Removed,
}

/// Compares two versions. Steps are matched by id.
pub fn compare(old: &Plan, new: &Plan, tools: &dyn Catalog) -> Comparison {
    let versions = steps::Versions::new(old, new, tools);
    let mut report = Report::default();
    document::compare(&versions, &mut report);
    let (old_risk, new_risk) = (versions.old.risk, versions.new.risk);
    let material = material::is_material(old, new);
    let Report { parts, mut changes } = report;
    if material {
        changes.extend(sentences::plan_risk(old_risk, new_risk));
    }
    changes.sort_by_key(|change| {
        let part = &parts[change.part as usize];
        (change.gravity, Reverse(part.new_risk.max(part.old_risk)), change.part)
    });
    Comparison { material, old_risk, new_risk, changes, parts, edges: graph::edge_changes(&versions) }
}

impl Comparison {
    /// The index of the part that a step or a section of the old version became.
    pub fn follow(&self, old_place: &Place) -> Option<usize> {
        self.parts.iter().position(|part| part.old_place.as_ref() == Some(old_place))
    }
}

impl Part {
    fn new(kind: PartKind, title: PartField, fields: Vec<PartField>) -> Self {
        let all = || std::iter::once(&title).chain(&fields);
        let status = match title.status {
            PartStatus::Added | PartStatus::Removed => title.status,
            _ if all().all(|field| field.status == PartStatus::Same) => PartStatus::Same,
            _ => PartStatus::Changed,
        };
        Self {
            kind,
            place: Place::Plan,
            status,
            moved: false,
            material: false,
            depth: 0,
            old_number: None,
            new_number: None,
            old_risk: None,
            new_risk: None,
            title,
            fields,
            old_place: None,
        }
    }

    /// Whether a view of the changes may fold the part away.
    pub fn is_unchanged(&self) -> bool {
        self.status == PartStatus::Same && !self.moved
    }
}

impl PartField {
    pub fn old_text(&self) -> Option<String> {
        (self.status != PartStatus::Added).then(|| self.without(TextMark::Added))
    }

    pub fn new_text(&self) -> Option<String> {
        (self.status != PartStatus::Removed).then(|| self.without(TextMark::Removed))
    }

    /// The new text, or the old one of what was removed.
    pub fn text(&self) -> String {
        self.new_text().or_else(|| self.old_text()).unwrap_or_default()
    }

    fn without(&self, mark: TextMark) -> String {
        self.pieces.iter().filter(|piece| piece.mark != mark).map(|piece| piece.text.as_str()).collect()
    }
}

impl Change {
    fn material(gravity: Gravity, sentence: String, reason: &str) -> Self {
        Self {
            sentence,
            material: true,
            reason: reason.into(),
            serious: gravity <= Gravity::Safeguard,
            part: 0,
            step: None,
            old: None,
            new: None,
            gravity,
        }
    }
}

#[derive(Default)]
struct Report {
    parts: Vec<Part>,
    changes: Vec<Change>,
}

impl Report {
    fn add(&mut self, mut part: Part, changes: Vec<Change>) {
        let index = u32::try_from(self.parts.len()).unwrap_or(u32::MAX);
        let step = match &part.place {
            Place::Step { id } => Some(id),
            _ => None,
        };
        part.material = changes.iter().any(|change| change.material);
        let placed = |change| Change { part: index, step: step.cloned(), ..change };
        self.changes.extend(changes.into_iter().map(placed));
        self.parts.push(part);
    }
}
