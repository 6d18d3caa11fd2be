//! Connecting an agent: the change to its settings files is shown first, backed up, and can be undone.

mod entries;
mod file;
mod json;
mod skipped;
mod toml;

pub use entries::Launch;
pub(crate) use entries::folder_of;

use crate::Agent;
use countersign_core::api::doctor::{self, Checkup, Health, PartChecked};
use countersign_core::{Code, Error, Result};
use countersign_model::compare;
use countersign_model::digest::of_value;
use entries::{Entries, Place, places};
use file::SettingsFile;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::path::{Path, PathBuf};

const LINES_AROUND: usize = 2;
const LONGEST_LINE: usize = 1_000;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct AgentStatus {
    pub agent: Agent,
    pub name: String,
    /// It has been used on this computer.
    pub is_found: bool,
    pub has_hooks: bool,
    pub state: Link,
    /// Its own tools are denied until a plan is approved.
    pub holds_effects: bool,
    /// Its settings ask for that, whether or not it follows them.
    pub is_set_to_hold: bool,
    /// Why it passes over the hooks in its settings, with the remedy.
    pub not_held: Option<Error>,
    /// Why its settings cannot be read.
    pub problem: Option<Error>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Link {
    NotConnected,
    Connected,
    /// Its settings name Countersign in another way, as after the program was moved or updated.
    Outdated,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Type)]
#[serde(tag = "to", rename_all = "snake_case")]
pub enum Wish {
    Connect { holds_effects: bool },
    Disconnect,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct SettingsChange {
    /// Only those that would change.
    pub files: Vec<SettingsEdit>,
    /// Pass this to [`apply`], which then changes nothing if a file is no longer what was shown.
    pub seen: String,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct SettingsEdit {
    pub path: PathBuf,
    pub is_new: bool,
    pub is_removed: bool,
    /// Where the file is kept as it was before it was connected.
    pub backup: Option<PathBuf>,
    /// Runs of changed lines, with a few around them. Each line starts with `+`, `-` or a space.
    pub hunks: Vec<Vec<String>>,
}

struct Edit {
    file: SettingsFile,
    /// `None` removes the file.
    new: Option<String>,
    backs_up: bool,
}

pub fn statuses(launch: &Launch) -> Vec<AgentStatus> {
    Agent::ALL.map(|agent| status(agent, launch)).into()
}

pub fn status(agent: Agent, launch: &Launch) -> AgentStatus {
    let link = link(agent, launch);
    let (state, is_set_to_hold) = link.clone().unwrap_or((Link::NotConnected, false));
    let not_held = match state {
        Link::Connected => skipped::why(agent).unwrap_or_else(Some),
        Link::Outdated if agent.has_hooks() => {
            let message =
                format!("{} may not be held: its settings for Countersign are out of date.", agent.name());
            Some(Error::refused(Code::NotHeld, message, "Connect it again to repair them."))
        }
        _ => None,
    };
    AgentStatus {
        agent,
        name: agent.name().into(),
        is_found: folder_of(agent).is_ok_and(|folder| folder.is_dir()),
        has_hooks: agent.has_hooks(),
        state,
        holds_effects: is_set_to_hold && not_held.is_none(),
        is_set_to_hold,
        not_held,
        problem: link.err(),
    }
}

/// [`doctor::examine`], and whether each agent that was connected with hooks is held.
pub fn examine(home: &Path) -> Checkup {
    let statuses = Launch::find(home).map(|launch| statuses(&launch)).unwrap_or_default();
    let hooked = statuses.into_iter().filter(|it| it.has_hooks && it.state != Link::NotConnected);
    doctor::examine(home).and(hooked.map(|it| {
        let well = match it.holds_effects {
            true => "It changes nothing until its plan is approved.",
            false => "It sends its plans here. Its own tools are not held, as you chose.",
        };
        // Settings that are out of date may be those of another data folder.
        let fault = if it.state == Link::Connected { Health::Failed } else { Health::Warning };
        PartChecked::new(it.name, fault, it.not_held.map_or(Ok(well.into()), Err))
    }))
}

fn link(agent: Agent, launch: &Launch) -> Result<(Link, bool)> {
    for holds_effects in [false, true] {
        if edits(agent, launch, Wish::Connect { holds_effects })?.is_empty() {
            return Ok((Link::Connected, holds_effects));
        }
    }
    let has_traces = !edits(agent, launch, Wish::Disconnect)?.is_empty();
    Ok((if has_traces { Link::Outdated } else { Link::NotConnected }, false))
}

/// What [`apply`] would change. It writes nothing.
pub fn preview(agent: Agent, launch: &Launch, wish: Wish) -> Result<SettingsChange> {
    Ok(describe(&edits(agent, launch, wish)?))
}

/// Changes all of the agent's files, or none. `seen` is [`SettingsChange::seen`].
pub fn apply(agent: Agent, launch: &Launch, wish: Wish, seen: Option<&str>) -> Result<SettingsChange> {
    let edits = edits(agent, launch, wish)?;
    let change = describe(&edits);
    if seen.is_some_and(|seen| seen != change.seen) {
        let message =
            format!("The settings of {} changed after they were shown, so nothing was done.", agent.name());
        return Err(Error::refused(Code::SettingsChanged, message, "Look at the change again."));
    }
    edits.iter().filter(|edit| edit.backs_up).try_for_each(|edit| edit.file.back_up())?;
    for (index, edit) in edits.iter().enumerate() {
        if let Err(error) = edit.file.replace(edit.new.as_deref()) {
            for Edit { file, .. } in &edits[..index] {
                SettingsFile::read(&file.path)?.replace(file.text.as_deref())?;
            }
            return Err(error);
        }
    }
    // Gemini CLI complains about an extension's folder that is empty.
    for place in places(agent)?.iter().filter(|place| place.is_ours) {
        drop(place.path.parent().map(std::fs::remove_dir));
    }
    Ok(change)
}

fn edits(agent: Agent, launch: &Launch, wish: Wish) -> Result<Vec<Edit>> {
    let edit = |place: &Place| {
        let file = SettingsFile::read(&place.path)?;
        let entries = |holds_effects| place.entries(agent, launch, holds_effects);
        let is_connected = file.is_connected()?;
        let new = match wish {
            Wish::Connect { holds_effects } => Some(file.edit(file.text(), &entries(holds_effects))?),
            Wish::Disconnect if is_connected => as_before(&file, [entries(true), entries(false)])?,
            Wish::Disconnect => file.text.clone(),
        };
        // A backup from before it was connected is worth more than one from between two of our own changes.
        let backs_up = !place.is_ours
            && file.text.is_some()
            && new.is_some()
            && !(is_connected && file.backup_path().exists());
        Ok(Edit { file, new, backs_up })
    };
    let mut edits = places(agent)?.iter().map(edit).collect::<Result<Vec<_>>>()?;
    edits.retain(|edit| edit.new != edit.file.text);
    Ok(edits)
}

/// The file without our entries. If they are its only change, that is the backup to the byte, or no file at all.
fn as_before(file: &SettingsFile, ours: [Entries; 2]) -> Result<Option<String>> {
    let nothing = Entries::default();
    let led_here = |before: &str| {
        file.edit(before, &nothing).is_ok_and(|text| text == before)
            && ours.iter().any(|entries| file.edit(before, entries).is_ok_and(|text| text == file.text()))
    };
    match SettingsFile::read(&file.backup_path()).ok().and_then(|backup| backup.text) {
        Some(backup) if led_here(&backup) => Ok(Some(backup)),
        _ if led_here("") && !file.path.is_symlink() => Ok(None),
        _ => file.edit(file.text(), &nothing).map(Some),
    }
}

fn describe(edits: &[Edit]) -> SettingsChange {
    let texts: Vec<_> =
        edits.iter().map(|edit| (edit.file.path.to_string_lossy(), &edit.file.text, &edit.new)).collect();
    let files = edits.iter().map(|Edit { file, new, backs_up }| SettingsEdit {
        path: file.path.clone(),
        is_new: file.text.is_none(),
        is_removed: new.is_none(),
        backup: Some(file.backup_path()).filter(|backup| *backs_up || backup.exists()),
        hunks: hunks(file.text(), new.as_deref().unwrap_or_default()),
    });
    SettingsChange { files: files.collect(), seen: of_value(&serde_json::json!(texts)) }
}

fn hunks(old: &str, new: &str) -> Vec<Vec<String>> {
    let line = |(sign, text): (char, &str)| {
        let text = text.trim_start_matches('\u{feff}').trim_end();
        let shown = &text[..text.floor_char_boundary(LONGEST_LINE)];
        format!("{sign}{shown}{}", if shown.len() < text.len() { "…" } else { "" })
    };
    let hunks = compare::lines(old, new, LINES_AROUND, None);
    hunks.into_iter().map(|hunk| hunk.lines.into_iter().map(line).collect()).collect()
}
