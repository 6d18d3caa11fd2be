//! Front matter: our keys are read, and all others are kept as they were written.

use super::envelope::{Part, key_of};
use crate::format::arguments::Wanted;
use crate::format::keys::{self, Field, PLAN_KEYS};
use crate::format::limits::{MAX_DEPTH, is_limit};
use crate::format::reading::Reading;
use crate::format::text::{line_number, with_ordinary_spaces};
use crate::format::yaml::{Entry, Node, Parsed, write};
use crate::plan::Period;
use crate::problem::{Problem, Severity, closest};
use std::collections::HashSet;

/// What other programs' keys say about the plan.
#[derive(Default)]
pub(super) struct Foreign {
    pub title: Option<String>,
    pub overview: Option<String>,
    pub todos: Vec<Node>,
}

/// The lines of one top-level key.
struct Chunk<'a> {
    text: &'a str,
    line: u32,
}

fn chunks(part: &Part) -> Vec<Chunk<'_>> {
    let mut starts = vec![(0, part.first_line)];
    let mut offset = 0;
    for (index, line) in part.text.split_inclusive('\n').enumerate() {
        if offset > 0 && key_of(line).is_some() {
            starts.push((offset, part.first_line.saturating_add(line_number(index))));
        }
        offset += line.len();
    }
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([part.text.len()]);
    starts
        .iter()
        .zip(ends)
        .map(|(&(start, line), end)| Chunk { text: &part.text[start..end], line })
        .collect()
}

pub(super) fn read(part: &Part, reading: &mut Reading) -> Result<Foreign, Problem> {
    // Deep enough for arguments of the greatest depth under a key of ours.
    let depth = MAX_DEPTH + 1;
    let chunks = chunks(part);
    let mut parsed = Vec::new();
    match reading.yaml.parse(&part.text, part.first_line, depth) {
        Ok(whole) => parsed.push(whole),
        Err(problem) if is_limit(&problem) => return Err(problem),
        // Agents write YAML that no parser takes, and a slip under their keys must not hide ours.
        Err(_) => {
            for chunk in &chunks {
                let is_ours =
                    key_of(chunk.text).is_some_and(|key| PLAN_KEYS.contains(&key.to_lowercase().as_str()));
                match reading.yaml.parse(chunk.text, chunk.line, depth) {
                    Ok(one) => parsed.push(one),
                    Err(problem) if is_ours || is_limit(&problem) => reading.report(problem),
                    Err(problem) => match reading.yaml.parse(
                        &quoted(&with_ordinary_spaces(chunk.text)),
                        chunk.line,
                        depth,
                    ) {
                        Ok(one) => parsed.push(one),
                        Err(_) => reading.report(Problem { severity: Severity::Warning, ..problem }),
                    },
                }
            }
        }
    }

    let (mut foreign, mut seen, mut our_lines) = (Foreign::default(), HashSet::new(), HashSet::new());
    let entries = || parsed.iter().flat_map(|parsed| parsed.root.entries().unwrap_or_default());
    for entry in entries() {
        if !keys::is_plan_key(entry) {
            foreign.note(entry, reading);
        } else if seen.insert(entry.name()) {
            reading.keys.plan(&Field::top(entry), &mut reading.plan);
            our_lines.insert(entry.line);
        } else {
            let message = format!("Duplicate key: “{}” is written twice.", entry.key);
            reading.report(Problem::error(message, "Keep one of them.").on_line(entry.line));
        }
    }
    reading.plan.front_matter = match part.text.trim_start().starts_with('{') && !our_lines.is_empty() {
        true => {
            let value = |entry: &Entry| Wanted::default().value(&entry.value);
            let others = entries().filter(|entry| !keys::is_plan_key(entry));
            others.map(|entry| write::entry(&entry.key, &value(entry))).collect::<Vec<_>>().join("\n")
        }
        false => without_ours(&chunks, &our_lines, &parsed),
    };
    Ok(foreign)
}

/// Comments on our keys stay, since no text is dropped.
fn without_ours(chunks: &[Chunk], our_lines: &HashSet<u32>, parsed: &[Parsed]) -> String {
    let mut kept = String::new();
    for chunk in chunks {
        if !our_lines.contains(&chunk.line) {
            kept.push_str(&with_ordinary_spaces(chunk.text));
            continue;
        }
        let lines = chunk.line..chunk.line.saturating_add(line_number(chunk.text.lines().count()));
        let comments =
            parsed.iter().flat_map(|parsed| &parsed.comments).filter(|(line, _)| lines.contains(line));
        comments.for_each(|(_, comment)| kept.extend(["# ", comment, "\n"]));
    }
    // White space at the ends of lines would otherwise count as a change to the plan.
    kept.lines().map(str::trim_end).collect::<Vec<_>>().join("\n").trim_matches('\n').into()
}

/// The text with every value that stands after its key on one line put in quotes.
fn quoted(text: &str) -> String {
    let line = |line: &str| {
        let key = key_of(line.trim_start().trim_start_matches("- "));
        match line.split_once(": ").filter(|_| key.is_some()) {
            Some((key, value))
                if value.trim().len() > 2 && !(value.starts_with('[') && value.trim_end().ends_with(']')) =>
            {
                let value = value.trim();
                let unquoted =
                    ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
                format!("{key}: '{}'", unquoted.unwrap_or(value).replace('\'', "''"))
            }
            _ => line.into(),
        }
    };
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

impl Foreign {
    fn note(&mut self, entry: &Entry, reading: &mut Reading) {
        let text = entry.value.text().map(str::trim).filter(|text| !text.is_empty()).map(String::from);
        match entry.name().as_str() {
            "title" => self.title = text.or(self.title.take()),
            "name" => self.title = self.title.take().or(text),
            "overview" | "objective" | "goal" => self.overview = text,
            "todos" | "steps" | "tasks" => self.todos = entry.value.items().unwrap_or_default().to_vec(),
            "recurring" => {
                let message = "“recurring” names no period, so it is kept as text and does nothing.";
                let hint = format!("Write {}.", Period::choices());
                reading.report(Problem::warning(message, hint).on_line(entry.line));
            }
            name if entry.value.entries().is_some() => {
                if let Some(meant) = closest(name, ["budget", "inputs", "on_failure"]) {
                    let message =
                        format!("The key “{}” means nothing to Countersign, and is kept as text.", entry.key);
                    reading.report(
                        Problem::warning(message, format!("Did you mean “{meant}”?")).on_line(entry.line),
                    );
                }
            }
            _ => {}
        }
    }
}
