//! Where each agent leaves the text of its plan.

use super::event::gemini_path;
use super::{Event, Options};
use crate::{Agent, setup};
use countersign_core::{Code, Error, Result};
use countersign_model::format::{MAX_BYTES, text};
use serde_json::Value;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Component, Path, PathBuf};

const OPENS: &str = "<proposed_plan>";
const CLOSES: &str = "</proposed_plan>";

/// The folder that the agent writes its plans in.
pub(super) fn folder(event: &Event, options: &Options) -> Option<PathBuf> {
    let usual = || match event.agent {
        Agent::ClaudeCode => Some(setup::folder_of(event.agent).ok()?.join("plans")),
        Agent::GeminiCli => {
            std::env::var_os("GEMINI_PLANS_DIR").filter(|it| !it.is_empty()).map(PathBuf::from)
        }
        _ => None,
    };
    Some(event.cwd.clone().unwrap_or_default().join(options.plans_folder.clone().or_else(usual)?))
}

/// Whether the path is a Markdown file right inside the folder, and no link out of it.
pub(super) fn is_plan_file(path: &Path, folder: Option<&Path>) -> bool {
    folder.is_some_and(|folder| path.parent() == Some(folder))
        && matches!(path.components().next_back(), Some(Component::Normal(_)))
        && path.extension().is_some_and(|extension| extension == "md")
        && !path.is_symlink()
}

/// The plan, or `None` when a turn of Codex ends without one.
pub(super) fn find(event: &Event, folder: Option<&Path>) -> Result<Option<String>> {
    if event.agent == Agent::Codex {
        return match (event.last_assistant_message.as_deref().and_then(proposed_in), &event.transcript_path) {
            (None, Some(path)) => proposed_this_turn(path, event.turn_id.as_deref())
                .map_err(|cause| Error::file("read", path, &cause)),
            (proposed, _) => Ok(proposed),
        };
    }
    if let Some(plan) = event.tool_input["plan"].as_str().filter(|plan| !plan.trim().is_empty()) {
        return Ok(Some(plan.into()));
    }
    // Gemini CLI looks from the project first, and then from the folder for plans.
    let by_name = || gemini_path(folder?.to_path_buf(), event.tool_input["plan_filename"].as_str()?);
    let paths = [
        event.path_in("plan_filename"),
        by_name(),
        event.path_in("plan_path"),
        event.path_in("planFilePath"),
    ];
    let path = paths.into_iter().flatten().find(|path| is_plan_file(path, folder)).ok_or_else(|| {
        let hint = "Write the plan as a Markdown file there, and hand it in again.";
        Error::bad_input(Code::NoPlan, "No plan was given that is in the agent's folder for plans.", hint)
    })?;
    let mut bytes = Vec::new();
    let read = open(&path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|cause| Error::file("read", &path, &cause))?;
    Ok(Some(text::decode(&bytes)?.into_owned()))
}

/// Opening a pipe or a device could wait for ever.
fn open(path: &Path) -> io::Result<File> {
    if fs::metadata(path)?.is_file() {
        File::open(path)
    } else {
        Err(io::Error::other("it is not an ordinary file"))
    }
}

/// The last plan in a message. Its tags open and end a line, which a mention of them in prose does not.
fn proposed_in(message: &str) -> Option<String> {
    let opens_line =
        |(at, _): &(usize, &str)| message[..*at].rsplit('\n').next().is_some_and(|it| it.trim().is_empty());
    let (start, _) = message.rmatch_indices(OPENS).find(opens_line)?;
    Some(message[start + OPENS.len()..].rsplit_once(CLOSES)?.0.trim().into())
}

/// The last plan that the assistant wrote since the turn began, in a transcript of JSON lines.
fn proposed_this_turn(transcript: &Path, turn: Option<&str>) -> io::Result<Option<String>> {
    let Some(turn) = turn else { return Ok(None) };
    let (mut has_begun, mut proposed) = (false, None);
    for line in BufReader::new(open(transcript)?).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        // The last line may be half written.
        let entry =
            line.contains(if has_begun { "proposed_plan" } else { turn }).then(|| line.parse::<Value>());
        let Some(Ok(entry)) = entry else { continue };
        let payload = &entry["payload"];
        has_begun = has_begun || payload["turn_id"] == turn;
        if has_begun && payload["role"] == "assistant" {
            let parts = payload["content"].as_array().into_iter().flatten();
            let message: String = parts.filter_map(|part| part["text"].as_str()).collect();
            proposed = proposed_in(&message).or(proposed);
        }
    }
    Ok(proposed)
}
