//! All of a document that is not its steps: the introduction, the sections and the checks in them.

use super::STEPS_MARK_ALONE;
use super::document::{Document, Kind};
use super::fences::Block;
use crate::format::keys::{Field, Keys};
use crate::format::limits::MAX_DEPTH;
use crate::format::names::{self, Name};
use crate::format::reading::Reading;
use crate::format::text::append;
use crate::plan::{CheckKind, PlanCheck, Section, SectionKind};
use crate::problem::Problem;
use crate::words::one_line;
use std::ops::Range;

/// Where the steps stood.
pub(super) struct StepsPlace {
    pub lines: Range<usize>,
    pub heading: Option<usize>,
    pub remarks: String,
}

/// What begins at a line.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    Intro,
    Heading,
    Steps,
    AfterSteps,
}

fn starts(document: &Document, steps: Option<&Range<usize>>) -> Vec<(usize, Start)> {
    // The way back is worth finding under another heading, when no section of its own has it.
    let is_rollback = |at: &usize| {
        matches!(document.lines[*at].kind, Kind::Heading(_))
            && !document.is_taken(*at)
            && names::kind(document.words(*at)) == SectionKind::Rollback
    };
    let all = 0..document.lines.len();
    let rollback = document.blocks(all.clone()).find(is_rollback).or_else(|| all.clone().find(is_rollback));
    let opened = [steps.map(|steps| steps.start), rollback];
    let (mut starts, mut at) = (vec![(0, Start::Intro)], 0);
    let mut steps = steps;
    while at < all.end {
        let line = &document.lines[at];
        if let Some(lines) = steps.take_if(|steps| steps.start <= at) {
            starts.extend([(lines.start, Start::Steps), (lines.end, Start::AfterSteps)]);
            at = lines.end;
            continue;
        }
        let is_opened =
            document.is_exact() || opened.iter().flatten().any(|inner| document.inside(at).contains(inner));
        match line.kind {
            Kind::Title => starts.push((at, Start::Intro)),
            Kind::Heading(level) if level <= 2 || !document.is_exact() => starts.push((at, Start::Heading)),
            _ => {}
        }
        at = if is_opened { at + 1 } else { line.end };
    }
    starts
}

pub(super) fn add(document: &mut Document, steps: Option<StepsPlace>, reading: &mut Reading) {
    let starts = starts(document, steps.as_ref().map(|steps| &steps.lines));
    let ends = starts.iter().skip(1).map(|(at, _)| *at).chain([document.lines.len()]);
    let mut last_heading = None;
    for (&(at, start), end) in starts.iter().zip(ends) {
        let mut section = Section { kind: SectionKind::Other, heading: String::new(), body: String::new() };
        let mut level = 2;
        if let (Start::Heading, Kind::Heading(written)) =
            (start, document.lines.get(at).map_or(Kind::Blank, |line| line.kind))
        {
            section.heading =
                if document.is_exact() { document.words(at).into() } else { one_line(document.words(at)) };
            (section.kind, level) = (names::kind(&section.heading), written);
            document.take(at..at + 1);
        }
        if start != Start::Steps {
            let written = spelled_out(document, at..end, &mut section, reading);
            take_checks(document, at..end, section.kind, reading);
            section.body = document.markdown(at..end, 0, level);
            append(&mut section.body, &written);
        }
        match (start, &steps) {
            (Start::Intro, _) => append(&mut reading.plan.intro, &section.body),
            (Start::Steps, Some(steps)) => {
                let mut between = document.markdown(at..end, 0, 2);
                append(&mut between, &steps.remarks);
                mark_steps_section(document, last_heading, steps, &between, reading);
            }
            (Start::AfterSteps, _) if section.body.is_empty() => {}
            _ => reading.plan.sections.push(section),
        }
        last_heading = (start == Start::Heading).then_some(at);
    }
}

/// The section that the steps directly follow becomes theirs, unless it is known to be something else.
fn mark_steps_section(
    document: &Document,
    last_heading: Option<usize>,
    steps: &StepsPlace,
    remarks: &str,
    reading: &mut Reading,
) {
    if document
        .mark
        .is_some_and(|mark| document.lines[mark].text.trim().eq_ignore_ascii_case(STEPS_MARK_ALONE))
    {
        return;
    }
    let is_theirs = |section: &&mut Section| {
        let holds_them = last_heading == steps.heading
            && section.kind == SectionKind::Other
            && !names::is_not_steps(&section.heading);
        last_heading.is_some()
            && (document.is_exact() || holds_them || names::of(&section.heading).is_some_and(Name::is_steps))
    };
    match reading.plan.sections.last_mut().filter(is_theirs) {
        Some(section) => {
            section.kind = SectionKind::Steps;
            append(&mut section.body, remarks);
        }
        None => reading.add_section(SectionKind::Steps, "Steps", remarks.into()),
    }
}

/// Reads a block of ours as keys with text, or reports why not.
fn read_block(
    document: &mut Document,
    at: usize,
    known: &[&str],
    reading: &mut Reading,
) -> Vec<(String, String, u32)> {
    let (source, line) = document.take_block(at);
    let mut keys = Keys::default();
    let mut values = Vec::new();
    match reading.yaml.parse(&source, line, MAX_DEPTH) {
        Ok(parsed) => {
            for field in keys.fields(&Field::root(&parsed.root), known, &format!("{}: …", known[0])) {
                values.extend(keys.text(&field).map(|text| (field.name, text, field.node.line)));
            }
            values.extend(parsed.comments.into_iter().map(|(line, comment)| ("#".into(), comment, line)));
        }
        Err(problem) => keys.problems.push(problem),
    }
    if keys.problems.is_empty() && values.iter().all(|(name, ..)| name == "#") {
        let problem =
            Problem::error("This block is empty.", format!("Give it a “{}”, or remove it.", known[0]));
        keys.problems.push(problem.on_line(document.lines[at].number));
    }
    reading.keys.problems.append(&mut keys.problems);
    values
}

/// A `yaml section` block holds what could not be written as plain Markdown. Returns its text.
fn spelled_out(
    document: &mut Document,
    lines: Range<usize>,
    section: &mut Section,
    reading: &mut Reading,
) -> String {
    let first =
        lines.into_iter().find(|at| !document.is_taken(*at) && document.lines[*at].kind != Kind::Blank);
    let Some(block) = first.filter(|at| document.lines[*at].kind == Kind::Fence(Block::Section)) else {
        return String::new();
    };
    let mut body = String::new();
    for (name, text, line) in read_block(document, block, &["body", "heading", "kind"], reading) {
        match (name.as_str(), crate::format::keys::variant(&text)) {
            ("kind", Some(kind)) => section.kind = kind,
            ("kind", None) => {
                reading.report(
                    Problem::error(format!("“{text}” is no kind of section."), "Remove the line.")
                        .on_line(line),
                );
            }
            ("heading", _) if section.heading == super::shown_title(&text) => section.heading = text,
            _ => append(&mut body, &text),
        }
    }
    body
}

fn take_checks(document: &mut Document, lines: Range<usize>, section: SectionKind, reading: &mut Reading) {
    let kind = match section {
        SectionKind::Assumptions => CheckKind::Assumption,
        SectionKind::Validation => CheckKind::Validation,
        _ => return,
    };
    for at in lines {
        let Some(item) = document.item(at).filter(|_| !document.is_taken(at)) else { continue };
        let inside = document.inside(at);
        // A block that is not indented still follows its claim.
        let next = document.blocks(inside.end..document.lines.len()).take(1);
        let is_check = |block: &usize| document.lines[*block].kind == Kind::Fence(Block::Check);
        let Some(block) = document.blocks(inside.clone()).chain(next).find(is_check) else { continue };
        let values = read_block(document, block, &["check"], reading);
        let mut text = document.words(at).to_string();
        let more = document.markdown(inside.clone(), item.content, 2);
        match inside.start < block && document.lines[inside.start].kind != Kind::Blank {
            true => text.extend(["\n", &more]),
            false => append(&mut text, &more),
        }
        values.iter().filter(|(name, ..)| name == "#").for_each(|(_, comment, _)| append(&mut text, comment));
        if let Some((_, check, line)) = values.into_iter().find(|(name, ..)| name == "check") {
            reading.keys.lines.push((format!("checks.{}", reading.plan.checks.len()), line));
            reading.plan.checks.push(PlanCheck { kind, text, check });
            document.take(at..inside.end);
        }
    }
}
