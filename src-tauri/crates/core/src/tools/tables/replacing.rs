//! What a file holds besides its table, which writing over it would lose.

use super::book::Book;
use super::layout::Layout;
use super::lines::Line;
use super::recall::Read;
use crate::tools::ToolError;
use crate::tools::files::unreadable;
use countersign_model::digest::sha256;
use countersign_model::format::table::{self, Looks, Workbook};
use countersign_model::format::text;
use countersign_model::plan::Args;
use countersign_model::table::Table;
use countersign_model::tool::Answer;
use countersign_model::value::folded;
use countersign_model::words;

/// The file that is there.
#[derive(Default)]
pub(super) struct Existing {
    /// The name of the sheet to write, if it has one.
    pub(super) sheet: String,
    /// Whether it is a workbook with other sheets or with macros, of which only that sheet is written.
    pub(super) keeps_rest: bool,
    /// In words.
    besides: Vec<String>,
}

/// The titles and footnotes of a table that the plan has not read. Its totals belong to the rows that are replaced.
fn lines_around((lines, looks): (Vec<Line>, Looks)) -> Vec<String> {
    let Ok(layout) = Layout::of(lines, &looks, &Args::new()) else { return Vec::new() };
    let around = layout.above.iter().chain(layout.below.iter().filter(|line| line.is_set_off));
    around.take(3).map(|line| format!("the line {}", line.quoted())).collect()
}

pub(super) fn is_same_sheet(one: &str, other: &str) -> bool {
    folded(one, " ") == folded(other, " ")
}

fn which_sheet(path: &str, names: &[String]) -> ToolError {
    let answer = |name: &String| Answer::new(format!("Replace the sheet “{name}”"), "sheet", name.as_str());
    ToolError::not_done(
        format!("{path} has several sheets, and the step does not say which to write."),
        format!(
            "Under “Sheet”, name a new one or one of these: {}. The others are kept.",
            words::list(names)
        ),
    )
    .offering(names.iter().map(answer))
}

impl Existing {
    /// `sheet` is the one to write, if the step names one.
    pub(super) fn of(path: &str, bytes: &[u8], sheet: &str, read: Option<&Read>) -> Result<Self, ToolError> {
        let (mut existing, mut content) = (Self { sheet: sheet.into(), ..Self::default() }, None);
        if !table::is_workbook(bytes) {
            let lines = read.is_none().then(|| Line::all_of_csv(&text::decode(bytes).ok()?).ok()).flatten();
            content = lines.map(|(lines, _, looks)| (lines, looks));
        } else if let Ok(mut book) = Workbook::open(bytes) {
            let names: Vec<String> = book.tabs().into_iter().map(|tab| tab.name).collect();
            if sheet.is_empty() && names.len() > 1 {
                return Err(which_sheet(path, &names));
            }
            let own = names.iter().find(|name| sheet.is_empty() || is_same_sheet(name, sheet));
            existing.keeps_rest =
                names.len() > usize::from(own.is_some()) || path.to_lowercase().ends_with(".xlsm");
            if let Some(own) = own.filter(|_| sheet.is_empty() || existing.keeps_rest) {
                existing.sheet.clone_from(own);
            }
            content = own.and_then(|name| book.sheet(name).ok()).map(|it| (Line::all(it.rows), it.looks));
            if let Some((_, looks)) = &content {
                existing.besides.extend((!looks.formulas.is_empty()).then(|| "its formulas".into()));
                existing.besides.extend(looks.has_links.then(|| "its links".into()));
                existing
                    .besides
                    .extend(looks.has_entry_rules.then(|| "its drop-down lists or entry rules".into()));
            }
            let attached = match existing.keeps_rest {
                true => Book::open(bytes)
                    .and_then(|mut book| book.has_comments(&existing.sheet))
                    .map_err(|problem| unreadable(path, problem))?
                    .then_some("its comments"),
                false => book.has_attachments().then_some("its comments, charts or pictures"),
            };
            existing.besides.extend(attached.map(String::from));
        } else {
            existing.besides.push("any other sheets, since it cannot be opened".into());
        }
        match read {
            Some(read) => existing.besides.extend(read.spelling.besides.iter().cloned()),
            None => existing.besides.extend(content.map(lines_around).unwrap_or_default()),
        }
        Ok(existing)
    }

    pub(super) fn check_nothing_is_lost(&self, path: &str) -> Result<(), ToolError> {
        if self.besides.is_empty() {
            return Ok(());
        }
        let message = format!(
            "{path} holds more than the table. Writing over it would lose {}.",
            words::list(&self.besides)
        );
        let hint = "Write to another file, or turn on the step's “Replace everything”.";
        Err(ToolError::not_done(message, hint).offering([Answer::new(
            "Replace everything in the file",
            "overwrite",
            true,
        )]))
    }
}

/// Whether the file is as it was read, and holds just this table already.
pub(super) fn is_unchanged(table: &Table, read: &Read, bytes: &[u8]) -> bool {
    table.names().iter().eq(read.spelling.columns.iter().map(|column| &column.name))
        && (*table == read.table || (table.is_empty() && read.table.is_empty()))
        && sha256(&[bytes]) == read.spelling.hash
}
