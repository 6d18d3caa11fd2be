//! Replacing or deleting one file, with the preview and the undo that every such tool shares.

use super::folder::{Folder, Place};
use crate::platform::{mode_of, permissions_of};
use crate::tools::args::Arguments;
use crate::tools::connections::Connection;
use crate::tools::{Call, Output, Preview, Tool, ToolError, Verdict};
use countersign_model::compare;
use countersign_model::digest::sha256;
use countersign_model::plan::Args;
use countersign_model::tool::{Action, ToolSpec};
use countersign_model::words;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

const MAX_DIFF_BYTES: usize = 200_000;

/// What a file is to become.
#[derive(Default)]
pub(in crate::tools) struct Change {
    /// `None` deletes the file.
    pub(in crate::tools) content: Option<Vec<u8>>,
    pub(in crate::tools) output: Value,
    /// Shown instead of a diff.
    pub(in crate::tools) preview: Option<Preview>,
    /// Who may use the file, if not whoever could before.
    pub(in crate::tools) mode: Option<u32>,
}

/// A tool that replaces or deletes one file. The same call must always give the same content.
pub(in crate::tools) struct FileChanger {
    pub(in crate::tools) spec: ToolSpec,
    /// The argument that names the file.
    pub(in crate::tools) target: &'static str,
    pub(in crate::tools) action: fn(&Args) -> Action,
    pub(in crate::tools) change: fn(&Call, &Folder) -> Result<Change, ToolError>,
}

impl Tool for FileChanger {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn action(&self, with: &Args, _: Option<&Connection>) -> Result<Action, String> {
        Ok((self.action)(with))
    }

    fn run(&self, call: &Call) -> Result<Output, ToolError> {
        let folder = Folder::of(call)?;
        let (place, change) = (folder.place(&call.with.text(self.target))?, (self.change)(call, &folder)?);
        match &change.content {
            Some(content) => place.write(content, change.mode.and_then(permissions_of))?,
            None => place.delete()?,
        }
        Ok(change.output.into())
    }

    fn preview(&self, call: &Call) -> Result<Option<Preview>, ToolError> {
        let folder = Folder::of(call)?;
        let (place, change) = (folder.place(&call.with.text(self.target))?, (self.change)(call, &folder)?);
        let before = place.read_if_present()?.unwrap_or_default();
        Ok(change.preview.or_else(|| Some(diff(&place.name, &before, &change.content.unwrap_or_default()))))
    }

    fn changes(&self, call: &Call) -> Option<Preview> {
        (self.spec().name == "table.write").then(|| crate::tools::tables::changes::of_write(call))?
    }

    fn prepare_undo(&self, call: &Call) -> Result<Option<Value>, ToolError> {
        let folder = Folder::of(call)?;
        let (place, change) = (folder.place(&call.with.text(self.target))?, (self.change)(call, &folder)?);
        let after = change.content.map(|content| sha256(&[&content]));
        Ok(Some(json!(Restore::of(call, &place, after)?)))
    }

    fn undo(&self, call: &Call, note: &Value, force: bool) -> Result<(), ToolError> {
        read_note::<Restore>(note)?.apply(call, &Folder::of(call)?, force)
    }
}

/// How to put one file back as it was.
#[derive(Serialize, Deserialize)]
pub(super) struct Restore {
    pub(super) path: String,
    before: Option<Kept>,
    /// The hash of what the step leaves there.
    pub(super) after: Option<String>,
    new_folders: usize,
}

#[derive(Serialize, Deserialize)]
struct Kept {
    name: String,
    hash: String,
    mode: Option<u32>,
}

impl Restore {
    pub(super) fn of(call: &Call, place: &Place, after: Option<String>) -> Result<Self, ToolError> {
        let mode = place.metadata()?.as_ref().and_then(mode_of);
        let keep =
            |bytes: Vec<u8>| call.host.keep(&bytes).map(|name| Kept { name, hash: sha256(&[&bytes]), mode });
        let before = place.read_if_present()?.map(keep).transpose()?;
        Ok(Self { path: place.name.clone(), before, after, new_folders: place.missing_folders() })
    }

    pub(super) fn is_restored(&self, hash: Option<&String>) -> bool {
        hash == self.before.as_ref().map(|kept| &kept.hash)
    }

    /// Safe to repeat: a file that is already as it was is left alone.
    pub(super) fn apply(&self, call: &Call, folder: &Folder, force: bool) -> Result<(), ToolError> {
        let place = folder.place(&self.path)?;
        let now = place.hash()?;
        if !self.is_restored(now.as_ref()) {
            if now != self.after && !force {
                return Err(conflict(&self.path));
            }
            match &self.before {
                Some(kept) => {
                    place.write(&kept.fetch(call, &self.path)?, kept.mode.and_then(permissions_of))?
                }
                None => place.delete()?,
            }
        }
        place.remove_folders(self.new_folders);
        Ok(())
    }
}

impl Kept {
    fn fetch(&self, call: &Call, path: &str) -> Result<Vec<u8>, ToolError> {
        Some(call.host.fetch(&self.name)?).filter(|bytes| sha256(&[bytes]) == self.hash).ok_or_else(|| {
            ToolError::not_done(
                format!("The kept copy of {path} is damaged."),
                "Restore the file from a backup.",
            )
        })
    }
}

pub(super) fn read_note<T: DeserializeOwned>(note: &Value) -> Result<T, ToolError> {
    Ok(T::deserialize(note).map_err(crate::Error::from)?)
}

pub(super) fn conflict(path: &str) -> ToolError {
    ToolError::new(
        Verdict::Conflict,
        format!("{path} was changed after this step, and undoing the step could lose that change."),
        "Look at the file, then either undo anyway or leave it as it is.",
    )
}

pub(super) fn diff(path: &str, before: &[u8], after: &[u8]) -> Preview {
    let (Ok(old), Ok(new)) = (str::from_utf8(before), str::from_utf8(after)) else {
        let [old, new] = [before, after].map(|bytes| words::size(bytes.len() as u64));
        return Preview::Text { text: format!("{path} is not plain text. It would go from {old} to {new}.") };
    };
    let mut diff = String::new();
    for hunk in compare::lines(old, new, 3, Some(Instant::now() + Duration::from_secs(2))) {
        diff += &format!("{}\n", hunk.place);
        for (sign, line) in hunk.lines {
            diff += &format!("{sign}{line}{}", if line.ends_with(['\r', '\n']) { "" } else { "\n" });
        }
    }
    if diff.len() > MAX_DIFF_BYTES {
        diff.truncate(diff.floor_char_boundary(MAX_DIFF_BYTES));
        diff.push_str("\n… and more changes that are not shown\n");
    }
    Preview::Diff { path: path.into(), diff }
}
