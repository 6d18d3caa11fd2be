//! `file.read`.

use super::folder::Folder;
use super::{FILES, reading, unreadable};
use crate::tools::args::Arguments;
use crate::tools::reader::Reader;
use crate::tools::spec::Field;
use countersign_model::format::text;
use serde_json::json;

pub(super) fn read() -> Reader {
    Reader {
        spec: FILES.tool(
            ["file.read", "Read a file", "Reads a text file, so that later steps can use what it says."],
            [Field::path("path", "File")],
            [Field::text("text", "Text", "All that the file says.")],
        ),
        action: |with| reading(format!("Read {}", with.text("path")), with, "path"),
        read: |call| {
            let path = call.with.text("path");
            let bytes = Folder::of(call)?.place(&path)?.read()?;
            Ok(json!({ "text": text::decode(&bytes).map_err(|problem| unreadable(&path, problem))? }))
        },
    }
}
