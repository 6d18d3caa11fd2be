//! What stands around a plan: an assistant's chat, a fence that wraps the whole, and front matter.

use super::fences::Fence;
use super::headings::{inside_bold, marked_level};
use super::items::Item;
use crate::format::text::{append, dedent, indentation, line_number};

/// A part of a file, with the line that it starts on.
#[derive(Debug, Default)]
pub(in crate::format) struct Part {
    pub text: String,
    pub first_line: u32,
}

#[derive(Debug, Default)]
pub(in crate::format) struct Envelope {
    /// Text before the front matter, or outside the wrapping fence.
    pub chat: String,
    /// What the wrapping fence is marked as, in lower case.
    pub language: String,
    pub front_matter: Option<Part>,
    pub body: Part,
}

impl Envelope {
    pub fn open(source: &str) -> Self {
        let lines: Vec<&str> = source.split('\n').collect();
        let mut envelope = Self::default();
        let mut body = 0..lines.len();
        if let Some((opening, closing, language)) = wrapper(&lines) {
            append(&mut envelope.chat, lines[..opening].join("\n").trim());
            append(&mut envelope.chat, lines.get(closing + 1..).unwrap_or_default().join("\n").trim());
            (envelope.language, body) = (language, opening + 1..closing);
        }
        let filled = lines[body.clone()].iter().filter(|line| !line.trim_start().is_empty());
        let margin = filled
            .map(|line| indentation(line))
            .try_fold(usize::MAX, |a, b| (b > 0).then(|| a.min(b)))
            .unwrap_or(0);
        let part = |range: std::ops::Range<usize>| {
            let first_line = line_number(range.start + 1);
            let text = match margin {
                0 => lines[range].join("\n"),
                _ => lines[range].iter().map(|line| dedent(line, margin)).collect::<Vec<_>>().join("\n"),
            };
            Part { text, first_line }
        };
        if let Some((opening, closing)) = front_matter(&lines[body.clone()], margin) {
            append(&mut envelope.chat, part(body.start..body.start + opening).text.trim());
            envelope.front_matter = Some(part(body.start + opening + 1..body.start + closing));
            body.start += closing + 1;
        }
        envelope.body = part(body);
        envelope
    }
}

fn is_heading(line: &str) -> bool {
    line.starts_with('#') && marked_level(line).is_some()
}

/// The lines that open and close a fence around the whole plan.
fn wrapper(lines: &[&str]) -> Option<(usize, usize, String)> {
    let opening = lines
        .iter()
        .position(|line| is_heading(line) || line.starts_with("===") || Fence::read(line).is_some())?;
    let fence =
        Fence::read(lines[opening]).filter(|fence| fence.indent == 0 && lines[0].trim_end() != "---")?;
    let language = fence.info.to_lowercase();
    let first = lines[opening + 1..].iter().map(|line| line.trim()).find(|line| !line.is_empty())?;
    let looks_like_a_plan =
        is_heading(first) || first == "---" || inside_bold(first).is_some() || first.starts_with("<!--");
    let is_data = ["json", "yaml", "yml", "csv"].contains(&language.as_str());
    if !(fence.is_markdown()
        || is_data
        || looks_like_a_plan && ["", "text", "txt"].contains(&language.as_str()))
    {
        return None;
    }
    let fences = (opening + 1..lines.len())
        .filter(|at| Fence::read(lines[*at]).is_some_and(|other| other.can_close(&fence)));
    let (count, last) = fences.fold((0, opening), |(count, _), at| (count + 1, at));
    let is_closed = count % 2 == 1 && Fence::read(lines[last]).is_some_and(|last| last.info.is_empty());
    let closing = if is_closed { last } else { lines.len() };
    let outside = || lines[..opening].iter().chain(lines.get(closing + 1..).unwrap_or_default());
    let is_most = (closing - opening) * 2 > lines.len() && !is_data;
    let has_more = outside().any(|line| is_heading(line) || !is_most && Item::read(line).is_some());
    (!has_more).then_some((opening, closing, language))
}

/// The name of the YAML key that a line starts with, if it does.
pub(in crate::format) fn key_of(line: &str) -> Option<&str> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_name = key.starts_with(|c: char| c.is_alphabetic() || "_$".contains(c))
        && key.len() <= 60
        && key.chars().all(|c| c.is_alphanumeric() || "_-.$ ".contains(c));
    (is_name && (value.is_empty() || value.starts_with(char::is_whitespace))).then_some(key)
}

/// The lines that open and close the front matter. Chat may come before it, but no heading.
fn front_matter(lines: &[&str], margin: usize) -> Option<(usize, usize)> {
    let line = |at: usize| dedent(lines[at], margin);
    let is_dashes = |at: &usize| line(*at).trim_end() == "---";
    let head =
        (0..lines.len()).take(200).take_while(|at| !is_heading(&line(*at)) && !lines[*at].starts_with("==="));
    head.filter(is_dashes).take(3).find_map(|opening| {
        let closing = (opening + 1..lines.len()).find(|at| is_dashes(at) || line(*at).trim_end() == "...")?;
        let is_first = lines[..opening].iter().all(|line| line.trim().is_empty());
        let mut content =
            (opening + 1..closing).map(line).filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
        let is_yaml = match content.next() {
            Some(first) if is_first => {
                key_of(&first).is_some() || first.starts_with('{') || first.starts_with("budget:")
            }
            Some(first) => {
                let is_yaml = |line: &str| {
                    key_of(line).is_some() || line.starts_with(char::is_whitespace) || line.starts_with("- ")
                };
                key_of(&line(opening + 1)).is_some_and(|key| !key.contains(' '))
                    && is_yaml(&first)
                    && content.all(|line| is_yaml(&line))
            }
            None => {
                is_first
                    && lines[closing + 1..]
                        .iter()
                        .find(|line| !line.is_empty())
                        .is_some_and(|line| line.starts_with("# "))
            }
        };
        is_yaml.then_some((opening, closing))
    })
}
