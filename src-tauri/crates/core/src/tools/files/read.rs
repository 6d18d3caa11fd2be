//! `file.read`.

use super::folder::Folder;
use super::{FILES, reading};
use crate::connections::Connection;
use crate::tools::args::Arguments;
use crate::tools::spec::Field;
use crate::tools::{Call, Output, Tool, ToolError, Verdict};
use countersign_model::plan::Args;
use countersign_model::tool::{Action, ToolSpec};
use serde_json::json;

pub(super) struct FileRead(ToolSpec);

impl FileRead {
    pub(super) fn new() -> Self {
        Self(FILES.tool(
            ["file.read", "Read a file", "Reads a text file, so that later steps can use what it says."],
            [Field::path("path", "File")],
            [Field::text("text", "Text", "All that the file says.")],
        ))
    }
}

impl Tool for FileRead {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn action(&self, with: &Args, _: Option<&Connection>) -> Result<Action, String> {
        Ok(reading(format!("Read {}", with.text("path")), with, "path"))
    }

    fn run(&self, call: &Call) -> Result<Output, ToolError> {
        let path = call.with.text("path");
        let text = String::from_utf8(Folder::of(call)?.place(&path)?.read()?).map_err(|_| {
            ToolError::new(Verdict::Failed, format!("{path} is not a text file."), "Save it as text.")
        })?;
        Ok(json!({ "text": text }).into())
    }
}
