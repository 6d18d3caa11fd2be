//! `file.append`, in the file's own encoding. Its undo takes the added text out again, so it needs no copy of the file.

use super::change::{conflict, diff, read_note};
use super::folder::Folder;
use super::{FILES, changing};
use crate::tools::args::Arguments;
use crate::tools::connections::Connection;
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
    #[serde(default)]
    lines: Lines,
}

/// How the lines of a table end, so that what is added to it is a row of its own. Empty for other files.
#[derive(Default, Serialize, Deserialize)]
struct Lines {
    end: String,
    /// The end that its last line lacks.
    missing: String,
}

impl Lines {
    fn of(call: &Call, text: &str) -> Self {
        let (path, content) = (call.with.text("path").to_lowercase(), call.with.text("content"));
        if text.is_empty() || content.is_empty() || !(path.ends_with(".csv") || path.ends_with(".tsv")) {
            return Self::default();
        }
        let first_end = |text: &str| {
            let rest = &text[text.find(['\r', '\n'])?..];
            ["\r\n", "\r", "\n"].into_iter().find(|end| rest.starts_with(*end))
        };
        let end = first_end(text).or_else(|| first_end(&content)).unwrap_or("\n");
        let is_ended = text.ends_with(['\r', '\n']) || content.starts_with(['\r', '\n']);
        Self { end: end.into(), missing: if is_ended { String::new() } else { end.into() } }
    }

    fn added(&self, call: &Call) -> String {
        let content = call.with.text("content");
        if self.end.is_empty() {
            return content.into_owned();
        }
        format!("{}{}", self.missing, content.replace("\r\n", "\n").replace('\n', &self.end))
    }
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
fn addition(call: &Call, lines: &Lines, encoding: &'static Encoding) -> Result<Vec<u8>, ToolError> {
    text::encode(&lines.added(call), encoding).ok_or_else(|| {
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
                Field::path("path", "File").with("x-file", "new file"),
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
        let (text, encoding) = text_of(call, before.as_deref().unwrap_or_default())?;
        let added = addition(call, &Lines::of(call, &text), encoding)?;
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
        let lines = Lines::of(call, &before);
        addition(call, &lines, encoding)?;
        let after = format!("{before}{}", lines.added(call));
        Ok(Some(diff(&path, before.as_bytes(), after.as_bytes())))
    }

    fn prepare_undo(&self, call: &Call) -> Result<Option<Value>, ToolError> {
        let folder = Folder::of(call)?;
        let place = folder.place(&call.with.text("path"))?;
        let bytes = place.read_if_present()?;
        let (text, encoding) = text_of(call, bytes.as_deref().unwrap_or_default())?;
        Ok(Some(json!(Before {
            encoding: encoding.name().into(),
            lines: Lines::of(call, &text),
            hash: bytes.as_ref().map(|bytes| sha256(&[bytes])),
            length: bytes.as_ref().map_or(0, Vec::len),
            new_folders: place.missing_folders(),
        })))
    }

    fn undo(&self, call: &Call, note: &Value, force: bool) -> Result<(), ToolError> {
        let (before, folder) = (read_note::<Before>(note)?, Folder::of(call)?);
        let place = folder.place(&call.with.text("path"))?;
        let encoding = Encoding::for_label(before.encoding.as_bytes()).unwrap_or(UTF_8);
        let added = addition(call, &before.lines, encoding)?;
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
                // Rows that were added since still need the line end before them.
                let end = start + added.len();
                let kept = text::encode(&before.lines.missing, encoding).filter(|_| end < now.len());
                now.drain(start + kept.map_or(0, |kept| kept.len())..end);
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
