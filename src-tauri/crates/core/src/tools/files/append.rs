//! `file.append`, in the file's own encoding. Its undo takes the added text out again, so it needs no copy of the file.

use super::change::{conflict, diff, read_note};
use super::folder::Folder;
use super::{FILES, changing};
use crate::connections::Connection;
use crate::tools::args::Arguments;
use crate::tools::spec::Field;
use crate::tools::{Call, Output, Preview, Tool, ToolError};
use countersign_model::digest::sha256;
use countersign_model::format::text;
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, ToolSpec};
use encoding_rs::{Encoding, UTF_8};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::borrow::Cow;

pub(super) struct FileAppend(ToolSpec);

/// The file before the step.
#[derive(Serialize, Deserialize)]
struct Before {
    /// `None` if the step creates the file.
    hash: Option<String>,
    length: usize,
    new_folders: usize,
    /// Its encoding, in which the text is added. UTF-8 if the note does not say.
    #[serde(default)]
    encoding: String,
}

/// What the file says, and in which encoding.
fn text_of<'a>(call: &Call, bytes: &'a [u8]) -> Result<(Cow<'a, str>, &'static Encoding), ToolError> {
    text::decode_with_encoding(bytes).map_err(|problem| {
        let path = call.with.text("path");
        ToolError::not_done(
            format!("{path} is not a text file, so adding text would damage it."),
            problem.hint,
        )
    })
}

/// The bytes to add to a file in this encoding.
fn addition(call: &Call, encoding: &'static Encoding) -> Result<Vec<u8>, ToolError> {
    text::encode(&call.with.text("content"), encoding).ok_or_else(|| {
        let (path, name) = (call.with.text("path"), encoding.name());
        ToolError::not_done(
            format!("{path} is saved as {name}, which lacks some of the characters to add."),
            "Open it, and save it as UTF-8.",
        )
    })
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
        let folder = Folder::of(call)?;
        let place = folder.place(&call.with.text("path"))?;
        let before = place.read_if_present()?;
        let added = addition(call, text_of(call, before.as_deref().unwrap_or_default())?.1)?;
        match before {
            Some(_) => place.append(&added)?,
            None => place.write(&added, None)?,
        }
        Ok(json!({ "bytes": added.len() }).into())
    }

    fn preview(&self, call: &Call) -> Result<Option<Preview>, ToolError> {
        let path = call.with.text("path");
        let before = Folder::of(call)?.place(&path)?.read_if_present()?.unwrap_or_default();
        let (before, encoding) = text_of(call, &before)?;
        addition(call, encoding)?;
        let after = format!("{before}{}", call.with.text("content"));
        Ok(Some(diff(&path, before.as_bytes(), after.as_bytes())))
    }

    fn prepare_undo(&self, call: &Call) -> Result<Option<Value>, ToolError> {
        let folder = Folder::of(call)?;
        let place = folder.place(&call.with.text("path"))?;
        let bytes = place.read_if_present()?;
        Ok(Some(json!(Before {
            encoding: text_of(call, bytes.as_deref().unwrap_or_default())?.1.name().into(),
            hash: bytes.as_ref().map(|bytes| sha256(&[bytes])),
            length: bytes.map_or(0, |bytes| bytes.len()),
            new_folders: place.missing_folders(),
        })))
    }

    fn undo(&self, call: &Call, note: &Value, force: bool) -> Result<(), ToolError> {
        let (before, folder) = (read_note::<Before>(note)?, Folder::of(call)?);
        let place = folder.place(&call.with.text("path"))?;
        let added = addition(call, Encoding::for_label(before.encoding.as_bytes()).unwrap_or(UTF_8))?;
        let now = place.read_if_present()?;
        if now.as_ref().map(|bytes| sha256(&[bytes])) != before.hash {
            let mut now = now.unwrap_or_default();
            let is_as_left = now.split_at_checked(before.length).is_some_and(|(old, new)| {
                new == added && before.hash.as_ref().is_none_or(|hash| *hash == sha256(&[old]))
            });
            if !is_as_left && !force {
                return Err(conflict(&place.name));
            }
            // When forced, whatever else was written since stays.
            let mut starts = [before.length].into_iter().chain((0..now.len()).rev());
            let holds_added = |start: &usize| now.get(*start..).is_some_and(|rest| rest.starts_with(&added));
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
