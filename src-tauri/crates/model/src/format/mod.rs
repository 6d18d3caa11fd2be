//! Plans in and out of files.

#[cfg(test)]
pub(crate) mod arbitrary;
mod arguments;
mod export;
mod ids;
mod keys;
mod label;
mod limits;
mod markdown;
mod names;
mod needs;
mod reading;
mod rows;
mod structured;
pub mod table;
#[cfg(test)]
mod tests;
pub mod text;
mod yaml;

pub use limits::MAX_BYTES;

use crate::material::plain;
use crate::plan::Plan;
use crate::problem::Problem;
use crate::tool::Catalog;
use markdown::envelope::{Envelope, key_of};
use reading::Reading;
use serde::Serialize;
use specta::Type;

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
}

impl Candidate {
    fn new(place: &str, titles: Vec<String>) -> Self {
        let short = |text: &str| plain(&text[..text.floor_char_boundary(300)]);
        let first_titles = titles.iter().take(3).map(|title| short(title)).collect();
        Self { place: short(place), count: text::line_number(titles.len()), first_titles, is_chosen: false }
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
    match table::is_workbook(bytes) {
        true => rows::read(&table::read(bytes)?, &mut reading)?,
        false => read_text(&text::decode(bytes)?, &mut reading)?,
    }
    if reading.steps.is_empty() {
        let hint = match reading.candidates.is_empty() {
            true => "Write them as a numbered list under a heading “Steps”.",
            false => {
                "If one of its lists is the steps, pick it when you import the file in the window, or head it “Steps”."
            }
        };
        reading.report(Problem::error("No steps were found in this file.", hint));
    }
    Ok(reading.finish())
}

/// The plan as Markdown that [`import`] reads back as the same plan.
pub fn to_markdown(plan: &Plan) -> String {
    export::write(plan)
}

fn read_text(source: &str, reading: &mut Reading) -> Result<(), Problem> {
    let source = text::with_unix_line_ends(source.trim_start_matches('\u{feff}'));
    let extension =
        reading.options.file_name.and_then(|name| name.rsplit_once('.')).map(|(_, end)| end.to_lowercase());
    let (envelope, language) = match extension.as_deref() {
        Some(extension @ ("json" | "yaml" | "yml" | "csv" | "tsv")) if !source.contains("```") => {
            (None, extension.to_string())
        }
        Some(extension @ ("csv" | "tsv")) => (None, extension.to_string()),
        extension => {
            let envelope = Envelope::open(&source);
            let is_named = extension.filter(|extension| ["json", "yaml", "yml"].contains(extension));
            let language = is_named.unwrap_or_else(|| language_of(&envelope)).to_string();
            // Between the dashes of a YAML file stands the whole plan, and not front matter.
            (Some(envelope).filter(|envelope| language.is_empty() || !envelope.language.is_empty()), language)
        }
    };
    let (body, first_line) =
        envelope.as_ref().map_or((&*source, 1), |envelope| (&envelope.body.text, envelope.body.first_line));
    match (language.as_str(), &envelope) {
        ("", Some(envelope)) => return markdown::read(envelope, reading).map(drop),
        ("csv" | "tsv", _) => rows::read(&[table::read_csv(body)?], reading)?,
        _ => structured::read(body, first_line, reading)?,
    }
    envelope.iter().for_each(|envelope| text::append(&mut reading.plan.intro, &envelope.chat));
    Ok(())
}

/// What pasted text is written in. Empty for Markdown.
fn language_of(envelope: &Envelope) -> &'static str {
    let text = envelope.body.text.trim();
    let head = &text[..text.floor_char_boundary(16_000)];
    let mut lines =
        head.lines().filter(|line| !line.trim().is_empty() && *line != "---" && !line.starts_with("# "));
    let is_yaml =
        |line: &str| key_of(line).is_some() || line.starts_with([' ', '\t']) || line.starts_with("- ");
    let starts_json = text
        .strip_prefix('[')
        .map_or(text.starts_with('{'), |rest| rest.trim_start().starts_with(['{', '"']));
    if envelope.front_matter.is_some() || head.contains("```yaml step") {
        ""
    } else if starts_json && text.ends_with(['}', ']']) {
        "json"
    } else if head.lines().any(|line| line.trim_end() == "steps:")
        && lines.all(is_yaml)
        && !head.contains("\n- [")
    {
        "yaml"
    } else if !head.lines().any(|line| {
        line.starts_with(['#', '|']) && line.contains("# ") || line.contains("--|") || line.contains("- |")
    }) && table::read_csv(
        head.rsplit_once('\n').filter(|_| head.len() < text.len()).map_or(head, |(whole, _)| whole),
    )
    .is_ok_and(|sheet| rows::looks_like_steps(&sheet))
    {
        "csv"
    } else {
        ""
    }
}
