//! Plans as JSON or YAML, and the to-dos in front matter.

use super::Candidate;
use super::keys::{self, Field, PLAN_KEYS, STEP_KEYS};
use super::limits::MAX_DEPTH;
use super::names::{self, Role};
use super::reading::{Needs, Reading};
use super::text::{append, capitalized};
use super::yaml::{Content, Entry, Node};
use crate::plan::SectionKind;
use crate::problem::{Problem, closest};
use crate::words::one_line;

/// Two levels for each level of steps, and then arguments of the greatest depth.
const DEEPEST: usize = 3 * MAX_DEPTH + 4;
const TITLES: [&str; 8] = ["title", "name", "content", "task", "step", "action", "summary", "text"];
const CHILDREN: [&str; 6] = ["children", "steps", "substeps", "sub_steps", "subtasks", "tasks"];
const NEEDS: [&str; 6] = ["depends_on", "dependson", "dependencies", "blocked_by", "blockedby", "after"];

pub(super) fn read(source: &str, first_line: u32, reading: &mut Reading) -> Result<(), Problem> {
    let source = match source.trim_start().starts_with(['{', '[', '/']) {
        true => with_whole_characters(&with_yaml_comments(source)),
        false => source.into(),
    };
    let parsed = reading.yaml.parse(&source, first_line, DEEPEST)?;
    let mut root = &parsed.root;
    if let Some([only]) =
        root.entries().filter(|_| root.get("plan").is_some_and(|plan| plan.entries().is_some()))
    {
        root = &only.value;
    }
    reading.plan.title = reading.title_from_file_name();
    reading.heeds_prose = false;
    match &root.content {
        Content::List(steps) => {
            // A list of records may as well be data.
            let is_step = |step: &Node| {
                ["tool", "title", "task", "step", "needs"].iter().any(|key| step.get(key).is_some())
            };
            reading.candidates.push(Candidate::new("", steps.len(), steps.iter().map(title_of)));
            reading.choose(Some(0), !steps.iter().any(is_step));
            reading.add_section(SectionKind::Steps, "Steps", String::new());
            add_steps(steps, None, true, reading)?;
        }
        Content::Map(entries) => read_plan(entries, reading)?,
        Content::Scalar { text, .. } => append(&mut reading.plan.intro, text),
    }
    for (line, comment) in &parsed.comments {
        let step = reading.steps.partition_point(|found| found.line <= *line).checked_sub(1);
        append(
            step.map_or(&mut reading.plan.intro, |step| &mut reading.steps[step].step.description),
            comment,
        );
    }
    Ok(())
}

/// People comment JSON as they would JavaScript.
fn with_yaml_comments(source: &str) -> String {
    let line = |line| str::trim_start(line).strip_prefix("//").map_or(["", line], |comment| [" #", comment]);
    source.split_inclusive('\n').flat_map(line).collect()
}

/// JSON writes a character such as an emoji as two escapes, which YAML does not allow.
fn with_whole_characters(source: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();

    let (mut whole, mut rest) = (String::with_capacity(source.len()), source);
    while let Some(at) = rest.find('\\') {
        whole.push_str(&rest[..at]);
        rest = &rest[at..];
        let pair =
            unit(rest).zip(rest.get(6..).and_then(unit)).filter(|(high, _)| (0xd800..0xdc00).contains(high));
        let length = match pair.and_then(|(high, low)| char::decode_utf16([high, low]).next()?.ok()) {
            Some(character) => {
                whole.push(character);
                12
            }
            None => {
                let length = if rest.starts_with("\\\\") { 2 } else { 1 };
                whole.push_str(&rest[..length]);
                length
            }
        };
        rest = &rest[length..];
    }
    whole + rest
}

fn read_plan(entries: &[Entry], reading: &mut Reading) -> Result<(), Problem> {
    let named = |name: &str| entries.iter().position(|entry| entry.name() == name);
    let is_steps = |entry: &Entry| {
        entry.value.items().is_some() && names::of(&entry.key).is_some_and(|name| name.is_steps())
    };
    let is_surely_steps =
        |entry: &Entry| is_steps(entry) && names::of(&entry.key).is_some_and(|name| name.role == Role::Steps);
    let steps =
        named("steps").or(entries.iter().position(is_surely_steps)).or(entries.iter().position(is_steps));
    let title = named("title").or(named("name")).filter(|title| entries[*title].value.text().is_some());
    for (index, entry) in entries.iter().enumerate() {
        let (name, field) = (entry.name(), Field::top(entry));
        if Some(index) == title {
            let title = one_line(&entry.value.text().unwrap_or("").replace(char::is_control, " "));
            if !title.is_empty() && !entry.value.is_null() {
                reading.plan.title = title;
            }
        } else if Some(index) == steps {
            reading.add_section(SectionKind::Steps, heading(entry), String::new());
            match entry.value.items() {
                Some(steps) => add_steps(steps, None, true, reading)?,
                None => reading.keys.wrong(
                    &field,
                    "“steps” must be a list.".into(),
                    "Write each step as an item of a list.",
                ),
            }
        } else if keys::is_plan_key(entry) {
            reading.keys.plan(&field, &mut reading.plan);
        } else if name == "intro" {
            append(&mut reading.plan.intro, &entry.value.as_markdown());
        } else if name == "sections" && entry.value.items().is_some_and(|all| all.iter().all(is_section)) {
            for section in entry.value.items().unwrap_or_default() {
                let part = |name| section.get(name).map(Node::as_markdown).unwrap_or_default();
                reading.add_section(names::kind(&part("heading")), one_line(&part("heading")), part("body"));
            }
        } else if name != "$schema" && !entry.value.is_null() {
            if let Some(meant) =
                closest(&name, PLAN_KEYS).filter(|meant| *meant != name && entry.value.entries().is_some())
            {
                let message =
                    format!("The key “{}” means nothing to Countersign, and is kept as text.", entry.key);
                reading.report(
                    Problem::warning(message, format!("Did you mean “{meant}”?")).on_line(entry.line),
                );
            }
            reading.add_section(names::kind(&entry.key), heading(entry), entry.value.as_markdown());
        }
    }
    Ok(())
}

fn is_section(node: &Node) -> bool {
    node.get("heading").is_some()
        && node
            .entries()
            .unwrap_or_default()
            .iter()
            .all(|entry| ["heading", "body"].contains(&&*entry.name()))
}

fn heading(entry: &Entry) -> String {
    capitalized(&one_line(&entry.key.replace('_', " ")))
}

fn title_entry(entries: &[Entry]) -> Option<&Entry> {
    let is_words = |entry: &&Entry| entry.value.text().is_some_and(|text| text.contains(char::is_alphabetic));
    let named = |name: &&str| entries.iter().filter(is_words).find(|entry| entry.name() == *name);
    let title = entries.iter().find(|entry| entry.name() == "title" && entry.value.text().is_some());
    title.or_else(|| TITLES.iter().chain(&["description"]).find_map(named))
}

fn words_of(step: &Node) -> &str {
    let entries = step.entries().unwrap_or_default();
    let named =
        || title_entry(entries).map(|entry| &entry.value).or(step.get("id")).or(step.get("tool"))?.text();
    step.text().or_else(named).unwrap_or("").trim()
}

pub(super) fn title_of(step: &Node) -> String {
    one_line(words_of(step).lines().next().unwrap_or(""))
}

/// To-dos are another program's, so nothing in them runs, and once some name their dependencies the others have none.
pub(super) fn add_todos(todos: &[Node], reading: &mut Reading) -> Result<(), Problem> {
    add_steps(todos, None, false, reading)?;
    if reading.steps.iter().any(|found| matches!(&found.needs, Needs::Named(names) if !names.is_empty())) {
        let unsaid = reading.steps.iter_mut().filter(|found| found.needs == Needs::Unsaid);
        unsaid.for_each(|found| found.needs = Needs::Named(Vec::new()));
    }
    Ok(())
}

fn add_steps(
    steps: &[Node],
    parent: Option<usize>,
    is_ours: bool,
    reading: &mut Reading,
) -> Result<(), Problem> {
    for (position, node) in steps.iter().enumerate() {
        let index = reading.add_step(title_of(node), parent, node.line)?;
        reading.steps[index].number = (position + 1).to_string();
        let mut description = words_of(node).split_once('\n').map_or("", |(_, more)| more.trim()).to_string();
        if node.items().is_some() {
            let problem = Problem::error(
                "A step is a list here.",
                "Write it as a title, or as keys with its sub-steps under “children”.",
            );
            reading.report_in(index, problem.on_line(node.line));
        }
        let entries = node.entries().unwrap_or_default();
        let title = title_entry(entries).map(|entry| entry.key.as_str());
        let runs = is_ours && node.get("tool").is_some();
        let (mut own, mut details, mut children) = (Vec::new(), Vec::new(), None);
        for entry in entries.iter().filter(|entry| Some(entry.key.as_str()) != title) {
            let (name, text) = (entry.name(), entry.value.text().unwrap_or(""));
            let found = &mut reading.steps[index];
            match name.as_str() {
                "description" | "details" => append(&mut description, &entry.value.as_markdown()),
                name if CHILDREN.contains(&name) && children.is_none() && entry.value.items().is_some() => {
                    children = entry.value.items()
                }
                name if NEEDS.contains(&name) && (name != "after" || !runs)
                    || name == "needs" && !is_ours =>
                {
                    let names = entry.value.items().unwrap_or(std::slice::from_ref(&entry.value));
                    found.needs = Needs::Named(
                        names.iter().filter(|name| !name.is_null()).map(Node::as_markdown).collect(),
                    );
                }
                "ticked" | "done" | "completed" if ["true", "false"].contains(&text) => {
                    found.step.ticked = Some(text == "true")
                }
                "status" => {
                    let is_done = ["done", "completed", "complete"].contains(&text.to_lowercase().as_str());
                    found.step.ticked = Some(is_done);
                    details.extend((!is_done && text != "pending").then(|| entry.as_markdown()));
                }
                "id" if !is_ours => reading.name_step(index, text),
                // A slip in the name of a key must not pass for a remark.
                name if is_ours
                    && (runs
                        || closest(name, STEP_KEYS.iter().copied())
                            // Questions are keys with values, so `ask: Dana` is a remark.
                            .is_some_and(|meant| meant != "ask" || entry.value.entries().is_some())
                            && name != "note"
                            && name != "notes") =>
                {
                    own.push(entry.clone())
                }
                _ => details.push(entry.as_markdown()),
            }
        }
        reading.set_keys(index, &Node { line: node.line, content: Content::Map(own) });
        let details: Vec<String> = details
            .iter()
            .map(|detail| format!("- {}", super::text::indent(detail, 2).trim_start()))
            .collect();
        append(&mut description, &details.join("\n"));
        reading.steps[index].step.description = description;
        add_steps(children.unwrap_or_default(), Some(index), is_ours, reading)?;
    }
    Ok(())
}
