//! Edits Codex's TOML settings, and leaves their comments and layout alone.

use super::entries::{Entries, NAME};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, value};

const SERVERS: &str = "mcp_servers";

/// The text with our server or without it, or why it cannot be understood.
pub(super) fn with_entries(text: &str, entries: &Entries) -> Result<String, String> {
    let mut document: DocumentMut = text.parse().map_err(|cause: toml_edit::TomlError| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("{} on line {}", cause.message().trim(), before.matches('\n').count() + 1)
    })?;
    let unedited = document.to_string();
    match &entries.server {
        Some((program, arguments)) => set_server(&mut document, program, arguments)?,
        None => drop(document.get_mut(SERVERS).and_then(Item::as_table_like_mut).map(|all| all.remove(NAME))),
    }
    let edited = document.to_string();
    // The editor writes every line end as a line feed.
    Ok(match (edited == unedited, text.contains("\r\n")) {
        (true, _) => text.into(),
        (false, true) => edited.replace("\r\n", "\n").replace('\n', "\r\n"),
        (false, false) => edited,
    })
}

fn set_server(document: &mut DocumentMut, program: &str, arguments: &[String]) -> Result<(), String> {
    let mut unwritten = Table::new();
    unwritten.set_implicit(true);
    let servers = document.entry(SERVERS).or_insert(Item::Table(unwritten));
    let new = if servers.is_inline_table() { value(InlineTable::new()) } else { Item::Table(Table::new()) };
    let servers = servers.as_table_like_mut().ok_or(format!("“{SERVERS}” is not a table"))?;
    let server =
        servers.entry(NAME).or_insert(new).as_table_like_mut().ok_or(format!("“{NAME}” is not a table"))?;
    if server.get("command").and_then(Item::as_str) != Some(program) {
        server.insert("command", value(program));
    }
    let present = server.get("args").and_then(Item::as_array).into_iter().flatten().map(|it| it.as_str());
    if !present.eq(arguments.iter().map(|it| Some(it.as_str()))) {
        server.insert("args", value(Array::from_iter(arguments)));
    }
    Ok(())
}
