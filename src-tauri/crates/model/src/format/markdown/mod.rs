//! Reads Markdown: the plan format, and plans as agents and people write them.
//!
//! The text is cut up by lines, so that whatever is not understood is kept exactly as written.

mod candidates;
mod document;
pub(super) mod envelope;
mod fences;
mod foreign;
mod front_matter;
mod headings;
mod items;
pub(super) mod numbering;
mod sections;
mod series;
mod steps;
mod tables;

use super::reading::Reading;
use super::text::append;
use super::{Candidate, names, structured};
use crate::material::plain;
use crate::plan::{Section, SectionKind};
use crate::problem::Problem;
use crate::words::one_line;
use document::{Document, Kind};
use envelope::Envelope;
use fences::Block;
use front_matter::Foreign;
use sections::StepsPlace;

/// Stands before the steps of an exported plan whose steps could not be told from its other text.
pub(super) const STEPS_MARK: &str = "<!-- steps -->";
/// The same, for a plan that has no section for its steps.
pub(super) const STEPS_MARK_ALONE: &str = "<!-- steps: no section -->";

/// What stands on the line of a title or a heading whose exact text is in a block.
pub(super) fn shown_title(title: &str) -> String {
    one_line(&title.replace(|c: char| c.is_control() || "`~[]#<☐☑☒".contains(c), " "))
}

/// Returns whether every code block and comment was closed properly.
pub(super) fn read(envelope: &Envelope, reading: &mut Reading) -> Result<bool, Problem> {
    let foreign = envelope
        .front_matter
        .as_ref()
        .map(|part| front_matter::read(part, reading))
        .transpose()?
        .unwrap_or_default();
    let mut document =
        Document::read(&envelope.body.text, envelope.body.first_line, foreign.title.is_some())?;
    reading.keys.problems.append(&mut document.problems);
    reading.plan.intro.clone_from(&envelope.chat);
    read_title(&mut document, &foreign, reading);
    let place = match document.mark {
        Some(mark) => Some(add_marked_steps(&mut document, mark, reading)?),
        None => add_likeliest_steps(&mut document, &foreign, reading)?,
    };
    let lacks_section = place.is_none();
    sections::add(&mut document, place, reading);
    if let Some(overview) = foreign
        .overview
        .filter(|_| !document.is_exact() && reading.plan.section(SectionKind::Objective).is_none())
    {
        reading
            .plan
            .sections
            .insert(0, Section { kind: SectionKind::Objective, heading: "Overview".into(), body: overview });
    }
    if lacks_section {
        add_steps_section(reading);
    }
    report_strays(&document, reading);
    Ok(!document.is_irregular)
}

fn read_title(document: &mut Document, foreign: &Foreign, reading: &mut Reading) {
    let Some(at) = document.lines.iter().position(|line| line.kind == Kind::Title) else {
        reading.plan.title =
            foreign.title.as_deref().map_or_else(|| reading.title_from_file_name(), one_line);
        return;
    };
    let written = document.words(at);
    let words = headings::after_plan_label(written).unwrap_or(written);
    reading.plan.title = if document.is_exact() {
        plain(words)
    } else {
        one_line(&plain(
            words
                .rsplit("</a>")
                .next()
                .filter(|_| words.starts_with("<a "))
                .filter(|rest| !rest.is_empty())
                .unwrap_or(words),
        ))
    };
    if !document.is_exact() {
        if reading.plan.title.is_empty() {
            reading.plan.title = reading.title_from_file_name();
        }
        // A title is plain text, and the address of a link in it would be lost.
        if words.contains("](") || words.starts_with("<a ") {
            append(&mut reading.plan.intro, words);
        }
    }
    document.take(at..at + 1);
}

fn add_marked_steps(
    document: &mut Document,
    mark: usize,
    reading: &mut Reading,
) -> Result<StepsPlace, Problem> {
    reading.heeds_prose = false;
    let series = series::marked(document, document.before_headings(mark..document.lines.len()));
    document.take(mark..mark + 1);
    if let Some(series) = &series {
        steps::add(document, series, None, reading)?;
    }
    let end = series.map_or(mark + 1, |series| series.lines().end);
    Ok(StepsPlace { lines: mark..end, heading: None, remarks: String::new() })
}

/// Returns where the steps stood, unless there are none or they are in the front matter.
fn add_likeliest_steps(
    document: &mut Document,
    foreign: &Foreign,
    reading: &mut Reading,
) -> Result<Option<StepsPlace>, Problem> {
    let found = candidates::find(document, reading.options.previous);
    let has_todos = !foreign.todos.is_empty() && document.step_blocks.is_empty();
    if has_todos {
        reading.candidates.push(Candidate::new(
            "The to-do list",
            foreign.todos.len(),
            foreign.todos.iter().map(structured::title_of),
        ));
    }
    for ranked in &found {
        let place = ranked.heading.map_or("", |heading| document.words(heading));
        let titles = candidates::titles(document, &ranked.series);
        let is_prose =
            matches!(ranked.series.form, series::Form::Paragraphs | series::Form::OrdinalParagraphs);
        reading
            .candidates
            .push(Candidate { is_prose, ..Candidate::new(place, ranked.series.count(), titles) });
    }
    let likeliest = (has_todos || found.first().is_some_and(candidates::Ranked::is_plausible)).then_some(0);
    let Some(chosen) = reading.choose(likeliest, !has_todos && candidates::is_guess(document, &found)) else {
        return Ok(None);
    };
    let Some(ranked) = chosen.checked_sub(has_todos.into()).map(|index| &found[index]) else {
        structured::add_todos(&foreign.todos, reading)?;
        return Ok(None);
    };
    let left_out = found.iter().find(|other| candidates::is_left_out(document, ranked, other));
    if let Some(heading) =
        left_out.and_then(|other| other.heading).filter(|_| reading.options.steps.is_none())
    {
        let message = format!(
            "The list under “{}” is not among the steps, so it would not be done.",
            document.words(heading)
        );
        let hint = "To have it done, put all the steps under one “Steps” heading, with a smaller heading for each part.";
        reading.report(Problem::warning(message, hint).on_line(document.lines[heading].number));
    }
    let remarks = steps::add(document, &ranked.series, None, reading)?;
    Ok(Some(StepsPlace { lines: ranked.series.lines(), heading: ranked.heading, remarks }))
}

/// Gives steps that stood in no section one, after those that lead up to them.
fn add_steps_section(reading: &mut Reading) {
    let sections = &mut reading.plan.sections;
    if !reading.steps.is_empty() {
        let leads_up =
            |section: &&Section| SectionKind::STANDARD[..4].iter().any(|(kind, _)| *kind == section.kind);
        let place = sections.iter().take_while(leads_up).count();
        sections.insert(
            place,
            Section { kind: SectionKind::Steps, heading: "Steps".into(), body: String::new() },
        );
    } else if let Some(section) = sections
        .iter_mut()
        .find(|section| names::of(&section.heading).is_some_and(|name| name.role == names::Role::Steps))
    {
        section.kind = SectionKind::Steps;
    }
}

fn report_strays(document: &Document, reading: &mut Reading) {
    for (at, line) in document.lines.iter().enumerate() {
        let (message, hint) = match line.kind {
            _ if document.is_taken(at) => continue,
            Kind::Fence(Block::Step) => (
                "This “yaml step” block is not under one of the plan's steps, so it would not run.",
                "Move it under a numbered step, or mark it “yaml” alone if it is only an example.",
            ),
            Kind::Fence(Block::Check) => (
                "This “yaml check” block is not under a list item in Assumptions or Validation, so it would not be checked.",
                "Move it under the claim that it checks. A step's own check is the “check” key of its “yaml step” block.",
            ),
            _ => continue,
        };
        reading.report(Problem::error(message, hint).on_line(line.number));
    }
}
