//! `file.copy` and `file.move`. Neither replaces a file unless the step says so.

use super::change::{Change, FileChanger, Restore, conflict, read_note};
use super::folder::{Folder, Place};
use super::{FILES, changing};
use crate::platform::mode_of;
use crate::tools::args::Arguments;
use crate::tools::connections::Connection;
use crate::tools::spec::Field;
use crate::tools::{Call, Output, Preview, Tool, ToolError};
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, Decides, ToolSpec};
use countersign_model::words;
use serde_json::{Value, json};

fn spec(names: [&str; 3]) -> ToolSpec {
    FILES.tool(
        names,
        [
            Field::path("from", "File"),
            Field::text("to", "New name", "With its folder, such as archive/may.csv.").with("minLength", 1),
            Field::switch("overwrite", "Replace", "Replace a file that has the new name already.").optional(),
        ],
        [Field::text("path", "New name", "Where the file is now.")],
    )
}

fn action(verb: &str, with: &Args, changed: &[&str]) -> Action {
    let replacing = if with.may_be_on("overwrite") { ", replacing any file there" } else { "" };
    let sentence = format!("{verb} {} to {}{replacing}", with.text("from"), with.text("to"));
    let mut action =
        changing(Effect::Write, sentence, with, changed).quoting(["from", "to"]).implying(["overwrite"]);
    action
        .decisive
        .extend(with.contains_key("overwrite").then(|| with.decisive("overwrite", Decides::Command)));
    action
}

fn target<'a>(call: &Call, folder: &'a Folder, source: &Place) -> Result<Place<'a>, ToolError> {
    let name = call.with.text("to");
    let target = folder.place(&name)?;
    if target.is_written_as_folder() || target.is_same_as(source) {
        let hint = "Give the new name in full, such as archive/may.csv.";
        return Err(ToolError::not_done(format!("{name} is not a new name for {}.", source.name), hint));
    }
    if target.metadata()?.is_some() && !call.with.may_be_on("overwrite") {
        let hint = "Choose another name, or let the step replace it.";
        return Err(ToolError::not_done(format!("There is already a file called {name}."), hint));
    }
    Ok(target)
}

/// A copy is open to nobody who is kept from the file, or from the one that it replaces. Its owner may change it.
fn mode_of_copy(source: &Place, target: &Place) -> Result<Option<u32>, ToolError> {
    const OWNER_READS_AND_WRITES: u32 = 0o600;
    let replaced = target.metadata()?.as_ref().and_then(mode_of).unwrap_or(u32::MAX);
    Ok(source.metadata()?.as_ref().and_then(mode_of).map(|mode| (mode & replaced) | OWNER_READS_AND_WRITES))
}

pub(super) fn copy() -> FileChanger {
    FileChanger {
        spec: spec(["file.copy", "Copy a file", "Makes a copy of a file under another name."]),
        target: "to",
        action: |with| action("Copy", with, &["to"]),
        change: |call, folder| {
            let source = folder.place(&call.with.text("from"))?;
            let target = target(call, folder, &source)?;
            let (output, mode) = (json!({ "path": target.name }), mode_of_copy(&source, &target)?);
            Ok(Change { content: Some(source.read()?), output, preview: None, mode })
        },
    }
}

pub(super) struct FileMove(ToolSpec);

impl FileMove {
    pub(super) fn new() -> Self {
        Self(spec(["file.move", "Move a file", "Renames a file, or moves it to another folder."]))
    }
}

fn ends<'a>(call: &Call, folder: &'a Folder) -> Result<(Place<'a>, Place<'a>), ToolError> {
    let source = folder.place_without_link(&call.with.text("from"))?;
    source.metadata()?.ok_or_else(|| source.missing())?;
    target(call, folder, &source).map(|target| (source, target))
}

impl Tool for FileMove {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn action(&self, with: &Args, _: Option<&Connection>) -> Result<Action, String> {
        Ok(action("Move", with, &["from", "to"]))
    }

    fn run(&self, call: &Call) -> Result<Output, ToolError> {
        let folder = Folder::of(call)?;
        let (source, target) = ends(call, &folder)?;
        source.move_to(&target)?;
        Ok(json!({ "path": target.name }).into())
    }

    fn preview(&self, call: &Call) -> Result<Option<Preview>, ToolError> {
        let folder = Folder::of(call)?;
        let (source, target) = ends(call, &folder)?;
        let size = words::size(source.metadata()?.map_or(0, |file| file.len()));
        let replaces = if target.metadata()?.is_some() { ", and replace the file there" } else { "" };
        Ok(Some(Preview::Text {
            text: format!("{} ({size}) would become {}{replaces}.", source.name, target.name),
        }))
    }

    fn prepare_undo(&self, call: &Call) -> Result<Option<Value>, ToolError> {
        let folder = Folder::of(call)?;
        let (source, target) = ends(call, &folder)?;
        Ok(Some(json!(Restore::of(call, &target, source.hash()?)?)))
    }

    fn undo(&self, call: &Call, note: &Value, force: bool) -> Result<(), ToolError> {
        let (restore, folder) = (read_note::<Restore>(note)?, Folder::of(call)?);
        let (source, target) = (folder.place(&call.with.text("from"))?, folder.place(&restore.path)?);
        let (at_source, at_target) = (source.hash()?, target.hash()?);
        // An earlier attempt may have moved it back, and ended before it restored what was replaced.
        let is_back =
            at_source == restore.after && (at_target.is_none() || restore.is_restored(at_target.as_ref()));
        if !is_back {
            if !force && at_source.is_some() {
                return Err(conflict(&source.name));
            }
            if !force && at_target != restore.after {
                return Err(conflict(&target.name));
            }
            if at_target.is_some() {
                target.move_to(&source)?;
            }
        }
        restore.apply(call, &folder, true)
    }
}
