//! Text as people's programs save it.

use crate::problem::Problem;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use std::borrow::Cow;

/// Reads text in any usual encoding, and drops a byte-order mark. Line ends stay as they are.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Problem> {
    decode_with_encoding(bytes).map(|(text, _)| text)
}

/// Like [`decode`], for text that will be written again.
pub fn decode_with_encoding(bytes: &[u8]) -> Result<(Cow<'_, str>, &'static Encoding), Problem> {
    let detected = || {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        // With a Western domain, a lone £ or ü is Windows-1252.
        detector.guess(Some(b"uk"), Utf8Detection::Deny)
    };
    // A byte-order mark overrules both.
    match str::from_utf8(bytes).map_or_else(|_| detected(), |_| UTF_8).decode(bytes) {
        (text, encoding, false) if !text.contains('\0') => Ok((text, encoding)),
        _ => Err(Problem::error("This is not a text file.", "Save it as plain text, in UTF-8.")),
    }
}

/// `None` if the encoding lacks one of the characters.
pub fn encode(text: &str, encoding: &'static Encoding) -> Option<Vec<u8>> {
    // The library reads UTF-16, but does not write it.
    if encoding == UTF_16LE || encoding == UTF_16BE {
        let bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return Some(text.encode_utf16().flat_map(bytes).collect());
    }
    let (bytes, _, has_lost_some) = encoding.encode(text);
    (!has_lost_some).then(|| bytes.into_owned())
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

pub fn with_ordinary_spaces(text: &str) -> Cow<'_, str> {
    match !text.is_ascii() && text.contains(HARD_SPACES) {
        true => text.replace(HARD_SPACES, " ").into(),
        false => text.into(),
    }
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

pub(crate) fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
