//! What a command prints, and its exit status.

use countersign_core::{Error, ErrorKind, Result};
use countersign_model::problem::Problem;
use countersign_model::visible::reveal;
use serde::Serialize;
use serde_json::json;
use std::io::{self, Write};
use std::process::ExitCode;

pub const FAILED: u8 = 1;
pub const BAD_INPUT: u8 = 2;
pub const REFUSED: u8 = 3;
pub const WAITING: u8 = 4;

pub struct Reply {
    /// As it is printed.
    json: String,
    /// `None` prints the JSON, with or without `--json`.
    text: Option<String>,
    exit: u8,
}

impl Reply {
    /// `text` is for people. Characters in it that could fool a terminal or a reader are made visible.
    pub fn new(json: impl Serialize, text: impl AsRef<str>) -> Result<Self> {
        Self::document(json, format!("{}\n", reveal(text.as_ref().trim_end())))
    }

    /// `text` is a file's content, and is printed exactly.
    pub fn document(json: impl Serialize, text: String) -> Result<Self> {
        Ok(Self { json: serde_json::to_value(json)?.to_string(), text: Some(text), exit: 0 })
    }

    /// JSON that is written out at once, since a tree of it would take many times the memory.
    pub fn large(json: &impl Serialize) -> Result<Self> {
        Ok(Self { json: serde_json::to_string(json)?, text: None, exit: 0 })
    }

    pub fn always_json(self) -> Self {
        Self { text: None, ..self }
    }

    pub fn exit(self, exit: u8) -> Self {
        Self { exit, ..self }
    }

    pub fn print(self, json: bool) -> ExitCode {
        let text = self.text.filter(|_| !json).unwrap_or_else(|| format!("{}\n", self.json));
        match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                tell(&format!("error: The output could not be written: {cause}."));
                FAILED.into()
            }
            _ => self.exit.into(),
        }
    }
}

/// Writes a line for people on standard error. Nobody listening is no reason to stop a run.
pub fn tell(text: &str) {
    let _ = writeln!(io::stderr(), "{}", reveal(text));
}

pub fn fail(error: &Error, json: bool) -> ExitCode {
    let (Error { code, message, problems, .. }, hint) = (error, crate::hints::of(error));
    let exit = match error.kind {
        ErrorKind::BadInput => BAD_INPUT,
        ErrorKind::Refused => REFUSED,
        _ => FAILED,
    };
    if json {
        let json = json!({"error": {"code": code, "message": message, "hint": hint, "problems": problems}});
        return Reply { json: json.to_string(), text: None, exit }.print(true);
    }
    tell(&if problems.is_empty() {
        format!("error: {message}\nhint: {hint}")
    } else {
        list_problems(problems)
    });
    exit.into()
}

pub fn list_problems(problems: &[Problem]) -> String {
    let line = |it: &Problem| {
        format!("{}: {it}\n  hint: {}", if it.is_error() { "error" } else { "warning" }, it.hint)
    };
    problems.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// A heading and its indented lines, or nothing if there are none.
pub fn section(heading: &str, lines: impl IntoIterator<Item = impl ToString>) -> String {
    let lines: String =
        lines.into_iter().map(|it| format!("  {}\n", it.to_string().replace('\n', "\n      "))).collect();
    if lines.is_empty() { lines } else { format!("\n{heading}\n{lines}") }
}

/// Rows in aligned columns.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Vec<String> {
    let rows: Vec<_> = rows.into_iter().collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(60);
    let widths: [usize; N] = std::array::from_fn(width);
    let line =
        |row: &[String; N]| row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
    rows.iter().map(line).map(|line: String| line.trim_end().into()).collect()
}

/// A plain enum's JSON name, with spaces.
pub fn words(value: impl Serialize) -> String {
    json!(value).as_str().unwrap_or_default().replace('_', " ")
}
