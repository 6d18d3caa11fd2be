//! `file.append`. Its undo takes the added text out again, so it needs no copy of the file.

use super::change::{conflict, diff, read_note};
use super::folder::Folder;
use super::{FILES, changing};
use crate::connections::Connection;
use crate::tools::args::Arguments;
use crate::tools::spec::Field;
use crate::tools::{Call, Output, Preview, Tool, ToolError};
use countersign_model::digest::sha256;
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, ToolSpec};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(super) struct FileAppend(ToolSpec);

/// The file before the step.
#[derive(Serialize, Deserialize)]
struct Before {
    /// `None` if the step creates the file.
    hash: Option<String>,
    length: usize,
    new_folders: usize,
}

impl FileAppend {
    pub(super) fn new() -> Self {
        Self(FILES.tool(
            ["file.append", "Add to a file", "Adds text to the end of a file, and creates it if need be."],
            [
                Field::path("path", "File"),
                Field::long_text("content", "Text to add", "End it with a line break to add a whole line."),
            ],
            [Field::whole_number("bytes", "Size", "How many bytes were added.")],
        ))
    }
}

impl Tool for FileAppend {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn action(&self, with: &Args, _: Option<&Connection>) -> Result<Action, String> {
        Ok(changing(Effect::Write, format!("Add text to the end of {}", with.text("path")), with, &["path"]))
    }

    fn run(&self, call: &Call) -> Result<Output, ToolError> {
        let (folder, content) = (Folder::of(call)?, call.with.text("content"));
        let place = folder.place(&call.with.text("path"))?;
        match place.metadata()? {
            Some(_) => place.append(content.as_bytes())?,
            None => place.write(content.as_bytes(), None)?,
        }
        Ok(json!({ "bytes": content.len() }).into())
    }

    fn preview(&self, call: &Call) -> Result<Option<Preview>, ToolError> {
        let path = call.with.text("path");
        let before = Folder::of(call)?.place(&path)?.read_if_present()?.unwrap_or_default();
        Ok(Some(diff(&path, &before, &[&before, call.with.text("content").as_bytes()].concat())))
    }

    fn prepare_undo(&self, call: &Call) -> Result<Option<Value>, ToolError> {
        let folder = Folder::of(call)?;
        let place = folder.place(&call.with.text("path"))?;
        let bytes = place.read_if_present()?;
        Ok(Some(json!(Before {
            hash: bytes.as_ref().map(|bytes| sha256(&[bytes])),
            length: bytes.map_or(0, |bytes| bytes.len()),
            new_folders: place.missing_folders(),
        })))
    }

    fn undo(&self, call: &Call, note: &Value, force: bool) -> Result<(), ToolError> {
        let (before, folder) = (read_note::<Before>(note)?, Folder::of(call)?);
        let (place, added) = (folder.place(&call.with.text("path"))?, call.with.text("content"));
        let now = place.read_if_present()?;
        if now.as_ref().map(|bytes| sha256(&[bytes])) != before.hash {
            let mut now = now.unwrap_or_default();
            let is_as_left = now.split_at_checked(before.length).is_some_and(|(old, new)| {
                new == added.as_bytes() && before.hash.as_ref().is_none_or(|hash| *hash == sha256(&[old]))
            });
            if !is_as_left && !force {
                return Err(conflict(&place.name));
            }
            // When forced, whatever else was written since stays.
            let mut starts = [before.length].into_iter().chain((0..now.len()).rev());
            let holds_added =
                |start: &usize| now.get(*start..).is_some_and(|rest| rest.starts_with(added.as_bytes()));
            if let Some(start) = starts.find(holds_added) {
                now.drain(start..start + added.len());
                if now.is_empty() && before.hash.is_none() {
                    place.delete()?
                } else {
                    place.write(&now, None)?
                }
            }
        }
        place.remove_folders(before.new_folders);
        Ok(())
    }
}
