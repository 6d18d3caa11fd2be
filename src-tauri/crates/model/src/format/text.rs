//! Text as people's programs save it.

use crate::problem::Problem;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::borrow::Cow;

/// Reads UTF-8, UTF-16 or Windows-1252, and drops a byte-order mark. Line ends stay as they are.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Problem> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (unmarked_encoding(bytes), 0));
    let bytes = &bytes[mark..];
    let text = match std::str::from_utf8(bytes) {
        _ if encoding != UTF_8 => encoding.decode_without_bom_handling(bytes).0,
        Ok(text) => text.into(),
        Err(_) => with_windows_1252(bytes)?.into(),
    };
    match text.contains('\0') {
        true => Err(Problem::error("This is not a text file.", "Save it as plain text, in UTF-8.")),
        false => Ok(text),
    }
}

/// UTF-16 gives itself away by a zero in every other byte of its spaces and line ends.
fn unmarked_encoding(bytes: &[u8]) -> &'static Encoding {
    let count = |units: [[u8; 2]; 2]| {
        bytes.chunks_exact(2).take(2048).filter(|pair| units.iter().any(|unit| unit == pair)).count()
    };
    let (little, big) = (count([[b' ', 0], [b'\n', 0]]), count([[0, b' '], [0, b'\n']]));
    let often_enough = |count: usize| bytes.len().is_multiple_of(2) && count * 200 > bytes.len().min(4096);
    match little > big {
        true if often_enough(little) => UTF_16LE,
        false if often_enough(big) => UTF_16BE,
        _ => UTF_8,
    }
}

/// Keeps what is UTF-8, since a file that two programs wrote to can hold both.
fn with_windows_1252(bytes: &[u8]) -> Result<String, Problem> {
    let mut text = String::with_capacity(bytes.len());
    let (mut foreign, mut in_runs, mut run) = (0, 0, 0);
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
        run = chunk.invalid().len() + if chunk.valid().len() < 2 && chunk.valid() != " " { run } else { 0 };
        foreign += chunk.invalid().len();
        in_runs += usize::from(run > 3);
    }
    // Western text has an accent here and there. Whole words of them are another alphabet.
    if in_runs > 3 && in_runs * 8 > foreign {
        return Err(Problem::error(
            "The file is not text in UTF-8, UTF-16 or Windows-1252.",
            "Open it in the program that made it, and save it as UTF-8.",
        ));
    }
    Ok(text)
}

pub(super) fn with_unix_line_ends(text: &str) -> Cow<'_, str> {
    match text.contains('\r') {
        true => text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n").into(),
        false => text.into(),
    }
}

/// Text that was copied from a terminal has codes for its colours.
pub(super) fn without_colours(text: &str) -> Cow<'_, str> {
    let Some((first, rest)) = text.split_once("\u{1b}[") else { return text.into() };
    let after_code = |part| match str::trim_start_matches(part, |c: char| c.is_ascii_digit() || c == ';')
        .strip_prefix('m')
    {
        Some(after) => ["", after],
        None => ["\u{1b}[", part],
    };
    [first].into_iter().chain(rest.split("\u{1b}[").flat_map(after_code)).collect::<String>().into()
}

/// The non-breaking spaces that word processors and web pages put in place of ordinary ones.
pub(super) const HARD_SPACES: [char; 3] = ['\u{a0}', '\u{202f}', '\u{2007}'];

pub(super) fn with_ordinary_spaces(text: &str) -> Cow<'_, str> {
    match !text.is_ascii() && text.contains(HARD_SPACES) {
        true => text.replace(HARD_SPACES, " ").into(),
        false => text.into(),
    }
}

pub(super) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Adds a paragraph to Markdown.
pub(super) fn append(text: &mut String, paragraph: &str) {
    if !text.is_empty() && !paragraph.is_empty() {
        text.push_str("\n\n");
    }
    text.push_str(paragraph);
}

fn columns(character: char) -> Option<usize> {
    match character {
        ' ' => Some(1),
        '\t' => Some(4),
        _ => HARD_SPACES.contains(&character).then_some(1),
    }
}

/// The width of a line's indentation. A tab counts as four.
pub(super) fn indentation(line: &str) -> usize {
    line.chars().map_while(columns).sum()
}

/// The line with up to `width` columns of its indentation taken off.
pub(super) fn dedent(line: &str, width: usize) -> Cow<'_, str> {
    let (mut taken, mut rest) = (0, line.chars());
    while taken < width
        && let Some(columns) = rest.clone().next().and_then(columns)
    {
        taken += columns;
        rest.next();
    }
    match taken > width {
        true => format!("{}{}", " ".repeat(taken - width), rest.as_str()).into(),
        false => rest.as_str().into(),
    }
}

/// Indents every line that is not empty.
pub(super) fn indent(text: &str, width: usize) -> String {
    let pad = " ".repeat(width);
    let line = |line: &str| if line.is_empty() { String::new() } else { format!("{pad}{line}") };
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// A count as a line number. Files are far too small to reach the cap.
pub(super) fn line_number(count: usize) -> u32 {
    u32::try_from(count).unwrap_or(u32::MAX)
}
