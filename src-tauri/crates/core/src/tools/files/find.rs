//! `file.list` and `file.search`. They follow no links, and leave out hidden names unless they are asked for.

use super::folder::Folder;
use super::{FILES, reading};
use crate::tools::args::Arguments;
use crate::tools::reader::Reader;
use crate::tools::spec::Field;
use crate::tools::{Call, ToolError, Verdict};
use cap_std::fs::Metadata;
use countersign_model::format::text;
use countersign_model::plan::Args;
use countersign_model::words;
use serde_json::{Value, json};

const MAX_FOUND: usize = 50_000;
const MAX_LINE_CHARACTERS: usize = 1_000;

fn where_to_look(subfolders_by_default: bool) -> [Field; 3] {
    [
        Field::text("path", "Folder", "A folder inside the working folder. Leave it out for all of it.")
            .optional(),
        Field::text("pattern", "Names like", "Such as *.pdf, where * stands for anything.").optional(),
        Field::switch("recursive", "Include subfolders", "Also look in the folders inside it.")
            .with("default", subfolders_by_default)
            .optional(),
    ]
}

fn files_in_words(with: &Args) -> String {
    let like =
        with.get("pattern").map(|_| format!(" named like {}", with.text("pattern"))).unwrap_or_default();
    let folder = with.text("path");
    format!(
        "the files{like} in {}",
        if matches!(&*folder, "" | ".") { "the working folder" } else { &folder }
    )
}

pub(super) fn list() -> Reader {
    Reader {
        spec: FILES.tool(
            ["file.list", "List files", "Finds the files in a folder, in order of name."],
            where_to_look(false),
            [
                Field::rows("files", "Files", "Each file's path, name, bytes and modified time."),
                Field::texts("paths", "Paths", "Each file's name, with its folder."),
                Field::whole_number("count", "Number of files", "How many there are."),
            ],
        ),
        action: |with| reading(format!("List {}", files_in_words(with)), with, "path").quoting(["pattern"]),
        read: |call| {
            let found = find(call, &Folder::of(call)?, false)?;
            let describe = |(path, file): &(String, Metadata)| {
                let modified =
                    file.modified().ok().and_then(|time| jiff::Timestamp::try_from(time.into_std()).ok());
                let modified = modified.map(|time| format!("{time:.0}"));
                json!({ "path": path, "name": path.rsplit('/').next(), "bytes": file.len(), "modified": modified })
            };
            let paths: Vec<&String> = found.iter().map(|(path, _)| path).collect();
            Ok(
                json!({ "files": found.iter().map(describe).collect::<Value>(), "paths": paths, "count": paths.len() }),
            )
        },
    }
}

pub(super) fn search() -> Reader {
    let text =
        Field::text("text", "Text to find", "Upper and lower case count as the same.").with("minLength", 1);
    Reader {
        spec: FILES.tool(
            [
                "file.search",
                "Search in files",
                "Finds the lines that hold a text, in the text files of a folder.",
            ],
            [text].into_iter().chain(where_to_look(true)),
            [
                Field::rows("matches", "Matches", "Each match's path, line number and text."),
                Field::texts("paths", "Files", "The files that hold the text."),
                Field::whole_number("count", "Number of matches", "How many lines hold the text."),
                Field::texts("skipped", "Not searched", "Files that are not text, or could not be read."),
            ],
        ),
        action: |with| {
            let sentence =
                format!("Search {} for {}", files_in_words(with), words::quoted(&with.text("text")));
            reading(sentence, with, "path").quoting(["pattern", "text"])
        },
        read: search_files,
    }
}

fn search_files(call: &Call) -> Result<Value, ToolError> {
    let (folder, wanted) = (Folder::of(call)?, call.with.text("text").to_lowercase());
    let (mut matches, mut paths, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
    for (path, _) in find(call, &folder, true)? {
        carry_on(call, matches.len())?;
        let bytes = folder.place(&path)?.read().ok();
        let Some(text) = bytes.as_deref().and_then(|bytes| text::decode(bytes).ok()) else {
            skipped.push(path);
            continue;
        };
        let before = matches.len();
        let lines = text.lines().enumerate().filter(|(_, line)| line.to_lowercase().contains(&wanted));
        matches.extend(lines.take(MAX_FOUND + 1).map(|(at, line)| {
            json!({ "path": path, "line": at + 1, "text": line.chars().take(MAX_LINE_CHARACTERS).collect::<String>() })
        }));
        paths.extend((matches.len() > before).then_some(path));
    }
    carry_on(call, matches.len())?;
    Ok(json!({ "matches": matches, "paths": paths, "count": matches.len(), "skipped": skipped }))
}

fn carry_on(call: &Call, found: usize) -> Result<(), ToolError> {
    if call.should_stop() {
        return Err(call.time_limit().error(Verdict::NotDone, "Looking through the files"));
    }
    if found > MAX_FOUND {
        let message = format!("More than {MAX_FOUND} were found, which is the limit.");
        return Err(ToolError::new(
            Verdict::Failed,
            message,
            "Look in a smaller folder, or for fewer names.",
        ));
    }
    Ok(())
}

/// What Windows and Office put beside people's files, and hide. The name and the pattern are in lower case.
fn is_unasked_clutter(name: &str, pattern: &str) -> bool {
    let wanted = pattern.rsplit('/').next().unwrap_or(pattern);
    name.starts_with("~$") && !wanted.starts_with("~$")
        || ["thumbs.db", "desktop.ini"].contains(&name) && wanted != name
}

fn find(
    call: &Call,
    folder: &Folder,
    subfolders_by_default: bool,
) -> Result<Vec<(String, Metadata)>, ToolError> {
    let written = call.with.get("pattern").and_then(Value::as_str).unwrap_or("*");
    // The library ignores the case of English letters only.
    let folded = written.to_lowercase().replace('\\', "/");
    let pattern = glob::Pattern::new(&folded).map_err(|_| {
        ToolError::not_done(format!("“{written}” is not a pattern of names."), "Write one such as *.pdf.")
    })?;
    let options = glob::MatchOptions {
        case_sensitive: true,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    let has_folders = folded.contains('/');
    let recursive =
        call.with.get("recursive").and_then(Value::as_bool).unwrap_or(subfolders_by_default || has_folders);
    let start = call.with.text("path");
    let top: String = (start.split(std::path::is_separator).filter(|part| !matches!(*part, "" | ".")))
        .map(|part| format!("{part}/"))
        .collect();
    let (mut found, mut waiting) = (Vec::new(), vec![(folder.place(&start)?, top.clone())]);
    while let Some((place, prefix)) = waiting.pop() {
        for (name, metadata) in place.entries()? {
            carry_on(call, found.len())?;
            let path = format!("{prefix}{name}");
            // What may not be read is not named either.
            let Ok(place) = folder.place(&path) else { continue };
            if metadata.is_dir() && recursive && !name.starts_with('.') {
                waiting.push((place, path + "/"));
            } else if metadata.is_file()
                && !is_unasked_clutter(&name.to_lowercase(), &folded)
                && pattern.matches_with(
                    &if has_folders { &path[top.len()..] } else { &name }.to_lowercase(),
                    options,
                )
            {
                found.push((path, metadata));
            }
        }
    }
    found.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(found)
}
