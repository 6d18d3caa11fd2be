//! Turns a series into steps, each with its block, its description and its children.

use super::document::{Document, Kind};
use super::envelope::key_of;
use super::fences::Block;
use super::headings::inside_bold;
use super::items::{Style, tick};
use super::series::{self, Form, Series};
use super::{shown_title, tables};
use crate::format::label::{self, Label};
use crate::format::limits::{self, MAX_DEPTH};
use crate::format::reading::Reading;
use crate::format::text::append;
use crate::problem::Problem;
use crate::validate::MAX_STEPS;
use crate::words::one_line;
use std::ops::Range;

/// The start of a step, up to its description.
pub(super) struct Head {
    pub title: String,
    /// What is left of a paragraph whose first sentence is the title.
    rest: String,
    number: String,
    ticked: Option<bool>,
    end: usize,
}

pub(super) fn head(document: &Document, lines: Range<usize>, form: Form) -> Head {
    let (at, item) = (lines.start, document.item(lines.start));
    let (ticked, words) =
        item.map_or_else(|| tick(document.words(at)), |item| (item.ticked, document.words(at)));
    let number = match item.map(|item| item.style) {
        Some(Style::Numbered(number)) => number.to_string(),
        _ => String::new(),
    };
    if document.is_exact() {
        return Head { title: words.into(), rest: String::new(), number, ticked, end: at + 1 };
    }
    let wrapped = (at + 1..lines.end).take_while(|next| {
        !matches!(document.lines[at].kind, Kind::Heading(_)) && is_wrapped(document, *next)
    });
    let end = wrapped.last().unwrap_or(at) + 1;
    // A star after the box marks a task as optional.
    let (words, remark) = words
        .strip_prefix("* ")
        .filter(|_| ticked.is_some())
        .map_or((words, ""), |words| (words, "(optional)"));
    let more = document.lines[at + 1..end].iter().map(|line| &*line.text);
    let title = one_line(&[words].into_iter().chain(more).chain([remark]).collect::<Vec<_>>().join(" "));
    let title = inside_bold(&title).unwrap_or(&title);
    let (title, written) = match form {
        Form::NumberedHeadings | Form::LabelledItems => label::without_number(title),
        Form::NumberedItems if item.is_some_and(|item| item.style == Style::Paragraph) => {
            label::without_number(title)
        }
        _ => (title.into(), String::new()),
    };
    let title = inside_bold(&title).unwrap_or(&title);
    let is_prose = item.map_or(document.lines[at].kind == Kind::Text, |item| item.style == Style::Paragraph);
    let (title, rest) = title.split_at(first_sentence(title).filter(|_| is_prose).unwrap_or(title.len()));
    Head {
        title: title.into(),
        rest: rest.trim_start().into(),
        number: if written.is_empty() { number } else { written },
        ticked,
        end,
    }
}

/// The length of the first sentence of a long text. A label such as "Step 1." is none.
fn first_sentence(text: &str) -> Option<usize> {
    const LONG: usize = 120;
    let ends =
        text.match_indices(". ").map(|(at, _)| at + 1).take(8).filter(|end| *end > 24 && text.len() > LONG);
    let is_outside_marks =
        |end: &usize| ["`", "**"].iter().all(|mark| text[..*end].matches(mark).count() % 2 == 0);
    ends.filter(|end| text[end + 1..].starts_with(char::is_uppercase)).find(is_outside_marks)
}

/// Whether a line is more of the title, which was too long for one line.
fn is_wrapped(document: &Document, at: usize) -> bool {
    let (before, text) = (&document.lines[at - 1].text, document.lines[at].text.trim());
    let starts_sentence = text.starts_with(|c: char| c.is_uppercase() || !c.is_alphanumeric());
    let is_field = key_of(&text.replace(['*', '_'], ""))
        .is_some_and(|key| key.split(' ').count() <= 2 && starts_sentence);
    let ends_bold =
        document.item(at - 1).is_some() && before.trim_end().trim_end_matches(':').ends_with("**");
    let is_broken = before.ends_with("  ") || before.ends_with('\\') || ends_bold;
    document.continues_paragraph(at) && !is_field && !(is_broken && starts_sentence)
}

/// Adds the steps of a series. Returns what is left to say about it, for whatever holds it.
pub(super) fn add(
    document: &mut Document,
    series: &Series,
    parent: Option<usize>,
    reading: &mut Reading,
) -> Result<String, Problem> {
    if series.count() > MAX_STEPS {
        return Err(limits::too_many_steps());
    }
    let mut remarks = String::new();
    for (position, lines) in series.steps.iter().enumerate() {
        if series.form == Form::Table {
            append(&mut remarks, &tables::add(document, lines.start, parent, reading)?);
        } else {
            let index = add_step(document, lines.clone(), series.form, parent, reading)?;
            // In a list whose items are all "1.", a step is known by its position.
            let number = &mut reading.steps[index].number;
            if number.is_empty() || number == "1" {
                *number = (position + 1).to_string();
            }
        }
        document.take(lines.clone());
    }
    Ok(remarks)
}

fn add_step(
    document: &mut Document,
    lines: Range<usize>,
    form: Form,
    parent: Option<usize>,
    reading: &mut Reading,
) -> Result<usize, Problem> {
    let Head { title, rest: mut description, number, ticked, end } = head(document, lines.clone(), form);
    let is_phase = document.item(lines.start).is_none_or(|item| item.style == Style::Paragraph)
        && Label::read(&title).is_some_and(|label| label.is_phase());
    let index = reading.add_step(title, parent, document.lines[lines.start].number)?;
    (reading.steps[index].number, reading.steps[index].step.ticked) = (number, ticked);
    let inside = end..lines.end;
    let from_block = match own_block(document, inside.clone()) {
        Some(block) => read_block(document, block, index, reading)?,
        None => String::new(),
    };
    let mut remarks = String::new();
    if reading.steps[index].step.tool.is_none() {
        if let Some(children) = series::within_step(document, inside.clone(), is_phase) {
            remarks = add(document, &children, Some(index), reading)?;
        }
        let mark = document.blocks(inside.clone()).find(|at| document.lines[*at].kind == Kind::Mark);
        mark.into_iter().for_each(|mark| document.take(mark..mark + 1));
    }
    for stray in inside.clone() {
        if document.lines[stray].kind == Kind::Fence(Block::Step) && !document.is_taken(stray) {
            let hint = "A step has one block, and a step with a tool has no sub-steps. Give this block a step of its own.";
            let problem =
                Problem::error("This “yaml step” block belongs to no step, so it would not run.", hint);
            reading.report_in(index, problem.on_line(document.lines[stray].number));
            document.take_block(stray);
        }
    }

    let line = &document.lines[lines.start];
    let own = match line.kind {
        Kind::Item(item) => {
            let own_end = line.end.clamp(inside.start, inside.end);
            let mut own = document.markdown(inside.start..own_end, item.content, 2);
            append(&mut own, &document.markdown(own_end..inside.end, line.indent, 2));
            own
        }
        _ => document.markdown(inside, 0, 2),
    };
    [own, from_block, remarks].iter().for_each(|text| append(&mut description, text));
    reading.steps[index].step.description = description;
    Ok(index)
}

/// The step's own block. Among several that follow sub-steps without being indented, none is.
fn own_block(document: &Document, inside: Range<usize>) -> Option<usize> {
    if document.count_step_blocks(&inside) == 0 {
        return None;
    }
    let own = document.before_headings(inside);
    let mut blocks =
        document.blocks(own.clone()).filter(|at| document.lines[*at].kind == Kind::Fence(Block::Step));
    let first = blocks.next()?;
    (blocks.next().is_none() || document.blocks(own.start..first).all(|at| document.item(at).is_none()))
        .then_some(first)
}

/// Gives the step what its block says, and returns the block's words for the description.
fn read_block(
    document: &mut Document,
    block: usize,
    index: usize,
    reading: &mut Reading,
) -> Result<String, Problem> {
    let (source, line) = document.take_block(block);
    let parsed = match reading.yaml.parse(&source, line, MAX_DEPTH + 1) {
        Ok(parsed) if parsed.root.is_null() => {
            let problem =
                Problem::error("This “yaml step” block is empty.", "Name a tool in it, or remove it.");
            reading.report_in(index, problem.on_line(document.lines[block].number));
            return Ok(String::new());
        }
        Ok(parsed) => parsed,
        Err(problem) if limits::is_limit(&problem) => return Err(problem),
        Err(problem) => {
            reading.report_in(index, problem);
            // With its id, the steps that need this one are not reported as well.
            let id = source.lines().find_map(|line| line.strip_prefix("id:"));
            reading.steps[index].step.id = id.unwrap_or("").trim().trim_matches(['"', '\'']).into();
            return Ok(String::new());
        }
    };
    let [title, description] = reading.set_keys(index, &parsed.root);
    let mut words = description.unwrap_or_default();
    let step = &mut reading.steps[index].step;
    match title {
        Some(title) if step.title.is_empty() || step.title == shown_title(&title) => step.title = title,
        Some(other) => append(&mut words, &other),
        None => {}
    }
    parsed.comments.iter().for_each(|(_, comment)| append(&mut words, comment));
    Ok(words)
}
