//! `file.write` and `file.delete`.

use super::change::{Change, FileChanger};
use super::{FILES, changing};
use crate::tools::args::Arguments;
use crate::tools::spec::Field;
use countersign_model::risk::Effect;
use serde_json::json;

pub(super) fn write() -> FileChanger {
    FileChanger {
        spec: FILES.tool(
            ["file.write", "Write a file", "Creates a text file, or replaces all that is in it."],
            [
                Field::path("path", "File").with("x-file", "new file"),
                Field::long_text("content", "Content", "The whole text of the file."),
            ],
            [Field::whole_number("bytes", "Size", "How many bytes were written.")],
        ),
        target: "path",
        action: |with| {
            changing(Effect::Write, format!("Create or replace {}", with.text("path")), with, &["path"])
        },
        change: |call, _| {
            let content = call.with.text("content").into_owned().into_bytes();
            Ok(Change {
                output: json!({ "bytes": content.len() }),
                content: Some(content),
                ..Change::default()
            })
        },
    }
}

pub(super) fn delete() -> FileChanger {
    FileChanger {
        spec: FILES.tool(
            [
                "file.delete",
                "Delete a file",
                "Deletes one file, and keeps a copy so that this can be undone.",
            ],
            [Field::path("path", "File")],
            [],
        ),
        target: "path",
        action: |with| changing(Effect::Delete, format!("Delete {}", with.text("path")), with, &["path"]),
        change: |call, folder| {
            folder.place_without_link(&call.with.text("path"))?;
            Ok(Change { content: None, output: json!({}), ..Change::default() })
        },
    }
}
