//! Plans in and out of files.

#[cfg(test)]
pub(crate) mod arbitrary;
mod arguments;
mod export;
pub mod goal;
mod ids;
mod keys;
mod label;
mod limits;
mod markdown;
mod names;
mod needs;
mod questions;
mod reading;
mod rows;
mod structured;
pub mod table;
#[cfg(test)]
mod tests;
pub mod text;
mod word;
mod workflow_keys;
mod yaml;

pub use limits::MAX_BYTES;
pub use rows::{SheetPurpose, purpose_of};

use crate::material::plain;
use crate::plan::Plan;
use crate::problem::Problem;
use crate::tool::Catalog;
use crate::validate::{is_about_secret, secret_in_text};
use markdown::envelope::{Envelope, key_of};
use reading::Reading;
use serde::Serialize;
use specta::Type;
use std::borrow::Cow;

/// A file as it was read.
#[derive(Debug, Clone)]
pub struct Imported {
    pub plan: Plan,
    /// The reader's problems and the validator's, with their lines. Errors come first.
    pub problems: Vec<Problem>,
    /// The lists in the file that could be its steps, the likeliest first.
    pub candidates: Vec<Candidate>,
    /// Nothing in the file says for sure that these are its steps, and nobody chose them.
    pub is_guess: bool,
    /// The text of a file that has no steps, for a planner to work them out from.
    pub prose: Option<String>,
}

/// A list that could be a plan's steps.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Candidate {
    /// The heading or the sheet that it stands in. Empty if it stands in none.
    pub place: String,
    pub count: u32,
    /// The first few titles, as plain text.
    pub first_titles: Vec<String>,
    pub is_chosen: bool,
    /// It is no list: each paragraph would be a step.
    pub is_prose: bool,
}

impl Candidate {
    fn new(place: &str, count: usize, titles: impl Iterator<Item = String>) -> Self {
        let short = |text: &str| plain(&text[..text.floor_char_boundary(300)]);
        let first_titles = titles.take(3).map(|title| short(&title)).collect();
        Self {
            place: short(place),
            count: text::line_number(count),
            first_titles,
            is_chosen: false,
            is_prose: false,
        }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct ImportOptions<'a> {
    /// Helps to tell the format, and names a plan that has no title.
    pub file_name: Option<&'a str>,
    /// The version before, whose ids are kept for steps that are written without one.
    pub previous: Option<&'a Plan>,
    /// Which of [`Imported::candidates`] a reviewer said are the steps.
    pub steps: Option<u32>,
}

/// Reads and validates a plan. The error is for a file that cannot be read at all.
pub fn import(bytes: &[u8], options: ImportOptions, tools: &dyn Catalog) -> Result<Imported, Problem> {
    if bytes.len() > MAX_BYTES {
        return Err(limits::too_large());
    }
    let mut reading = Reading::new(options, Some(tools));
    let document = word::is_document(bytes, options.file_name).then(|| word::convert(bytes)).transpose()?;
    // The lines of a Word document's Markdown are none that a person can look up.
    let placed = |problem: Problem| Problem { line: problem.line.filter(|_| document.is_none()), ..problem };
    let (source, left_out) = match &document {
        Some(document) => {
            document.warnings.iter().for_each(|warning| reading.report(warning.clone()));
            markdown::read(&Envelope::open(&document.markdown), &mut reading).map_err(placed)?;
            (Some(Cow::from(&document.markdown)), &*document.left_out)
        }
        None if table::is_workbook(bytes) => {
            rows::read(&table::read(bytes)?, &mut reading)?;
            (None, "")
        }
        None => {
            let source = text::decode(bytes)?;
            read_text(&source, &mut reading)?;
            (Some(source), "")
        }
    };
    let lacks_steps = reading.steps.is_empty();
    if lacks_steps {
        let hint = match reading.candidates.iter().all(|it| it.is_prose) {
            true => "Write them as a numbered list under a heading “Steps”.",
            false => {
                "If one of its lists is the steps, pick it when you import the file in the window, or head it “Steps”."
            }
        };
        reading.report(Problem::error("No steps were found in this file.", hint));
    }
    let mut imported = reading.finish();
    // The file is kept too, with what the plan leaves out, such as comments.
    if let Some(source) = source.as_ref().filter(|_| !imported.problems.iter().any(is_about_secret)) {
        imported.problems.splice(..0, secret_in_text(source).or_else(|| secret_in_text(left_out)));
    }
    imported.problems = imported.problems.into_iter().map(placed).collect();
    let is_offered = lacks_steps && !imported.problems.iter().any(is_about_secret);
    imported.prose = source.filter(|it| is_offered && !it.trim().is_empty()).map(|it| it.trim().into());
    Ok(imported)
}

/// A JSON or YAML document that is no plan, such as the description of an API.
pub fn document(bytes: &[u8]) -> Result<serde_json::Value, Problem> {
    const DEEPEST: usize = 100;
    let source = text::decode(bytes)?;
    serde_json::from_str(&source).or_else(|_| {
        let parsed = yaml::Parser::default().parse(&source, 1, DEEPEST)?;
        Ok(arguments::Wanted::default().value(&parsed.root))
    })
}

/// The plan as Markdown that [`import`] reads back as the same plan.
pub fn to_markdown(plan: &Plan) -> String {
    export::write(plan)
}

fn read_text(source: &str, reading: &mut Reading) -> Result<(), Problem> {
    const DATA: [&str; 5] = ["json", "yaml", "yml", "csv", "tsv"];
    let source = text::with_unix_line_ends(source.trim_start_matches('\u{feff}'));
    let source = text::without_colours(&source);
    let ending =
        reading.options.file_name.and_then(|name| name.rsplit_once('.')).map_or("", |(_, ending)| ending);
    let envelope = Envelope::open(&source);
    let named = |name: &str| DATA.into_iter().find(|known| name.eq_ignore_ascii_case(known));
    let Some(language) = named(ending).or_else(|| language_of(&envelope)) else {
        return markdown::read(&envelope, reading).map(drop);
    };
    // Without a fence around it, what stands between the dashes of a YAML file is the plan and not front matter.
    let is_wrapped = named(&envelope.language).is_some();
    let (body, first_line) =
        if is_wrapped { (&*envelope.body.text, envelope.body.first_line) } else { (&*source, 1) };
    match language {
        "csv" | "tsv" => rows::read(&[table::read_csv(body)?], reading)?,
        _ => structured::read(body, first_line, reading)?,
    }
    text::append(&mut reading.plan.intro, if is_wrapped { &envelope.chat } else { "" });
    Ok(())
}

/// What pasted text is written in, unless it is Markdown.
fn language_of(envelope: &Envelope) -> Option<&'static str> {
    const ENOUGH_TO_TELL: usize = 16_000;
    let text = envelope.body.text.trim();
    let head = &text[..text.floor_char_boundary(ENOUGH_TO_TELL)];
    let head = head.rsplit_once('\n').filter(|_| head.len() < text.len()).map_or(head, |(whole, _)| whole);
    let is_yaml = |line: &str| {
        line.is_empty()
            || line == "---"
            || key_of(line).is_some()
            || [" ", "\t", "- ", "# "].iter().any(|start| line.starts_with(start))
    };
    let is_markdown = |line: &str| {
        line.starts_with("##") || line.starts_with("# ") || line.contains("--|") || line.contains("- |")
    };
    let starts_json = text
        .strip_prefix('[')
        .map_or(text.starts_with('{'), |rest| rest.trim_start().starts_with(['{', '"']));
    if envelope.front_matter.is_some() || head.contains("```yaml step") {
        None
    } else if starts_json && text.ends_with(['}', ']']) {
        Some("json")
    } else if head.lines().any(|line| line.trim_end() == "steps:")
        && head.lines().all(is_yaml)
        && !head.contains("- [")
    {
        Some("yaml")
    } else {
        let is_table = !head.lines().any(is_markdown)
            && table::read_csv(head).is_ok_and(|sheet| rows::looks_like_steps(&sheet));
        is_table.then_some("csv")
    }
}
