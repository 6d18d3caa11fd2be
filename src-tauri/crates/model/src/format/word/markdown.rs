//! Paragraphs and tables as Markdown. The document's own text stays text, so nothing in it can name a tool.

use super::body::{Block, Cell, Look, Paragraph};
use super::numbering::Mark;
use super::package::too_large;
use crate::format::limits::MAX_BYTES;
use crate::problem::Problem;
use crate::words::one_line;
use regex::Regex;
use std::sync::LazyLock;

/// In twentieths of a point, like all indents.
const TAB: i64 = 720;
/// A smaller difference between two indents is a slip.
const CLEARLY: i64 = 100;

/// A number, a letter or a bullet that a person typed. "3.1" and "Step 3:" are for the reader of Markdown.
static TYPED_MARK: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"^(?:\(?(?<number>[0-9]{1,3})[.)]|\(?(?<letter>[a-z]|[ivx]{2,4})[.)]|[-*•–·◦▪])\s+").ok()
});

struct Item {
    /// "2." or "-".
    mark: String,
    /// Items of one of Word's lists are nested by their level, and others by their indent.
    place: Option<(u32, usize)>,
    /// It is not the start of a list.
    goes_on: bool,
}

enum Kind {
    Heading(u32),
    Item(Item),
    Text,
    /// Follows a line break in an item.
    MoreOfItem,
    Table,
}

struct Piece {
    kind: Kind,
    text: String,
    indent: i64,
}

pub(super) fn write(blocks: &[Block]) -> Result<String, Problem> {
    let mut pieces = Pieces::default();
    pieces.add(blocks)?;
    let all = pieces.all;
    // A first heading may be the title. Otherwise that level is kept for one.
    let has_own_title = all.iter().any(|it| matches!(it.kind, Kind::Heading(0)));
    let shift =
        u32::from(has_own_title || !matches!(all.first(), Some(Piece { kind: Kind::Heading(1), .. })));
    // For each piece, whether a list goes on after it with nothing but text between.
    let mut is_interruption = vec![false; all.len() + 1];
    for (at, piece) in all.iter().enumerate().rev() {
        is_interruption[at] = match &piece.kind {
            Kind::Item(item) => item.goes_on,
            Kind::Text if is_all_bold(&piece.text) => false,
            Kind::Text | Kind::MoreOfItem => is_interruption[at + 1],
            Kind::Heading(_) | Kind::Table => false,
        };
    }
    // The items that hold the next piece, each with the column of its text.
    let (mut markdown, mut open) = (String::new(), Vec::<(&Item, i64, usize)>::new());
    for (at, Piece { kind, text, indent }) in all.iter().enumerate() {
        let is_inside = |(outer, outer_indent, _): &(&Item, i64, usize)| match (kind, &outer.place) {
            (Kind::Item(Item { place: Some((list, level)), .. }), Some((outer, above))) if list == outer => {
                level > above
            }
            (Kind::Item(_), _) => *indent > outer_indent + CLEARLY,
            (Kind::Text, _) => *indent > CLEARLY && *indent + CLEARLY > *outer_indent,
            (Kind::MoreOfItem, _) => true,
            (Kind::Heading(_) | Kind::Table, _) => false,
        };
        let least = usize::from(matches!(kind, Kind::Text) && is_interruption[at]);
        while open.len() > least && open.pop_if(|outer| !is_inside(outer)).is_some() {}
        let margin = open.last().map_or(0, |(.., column)| *column);
        let mark = match kind {
            Kind::Heading(level) => "#".repeat(level.saturating_add(shift).min(6) as usize) + " ",
            Kind::Item(item) => {
                open.push((item, *indent, margin + item.mark.len() + 1));
                format!("{} ", item.mark)
            }
            Kind::Text | Kind::MoreOfItem | Kind::Table => String::new(),
        };
        markdown += &format!("{}{mark}{text}\n\n", " ".repeat(margin));
        if markdown.len() > MAX_BYTES {
            return Err(too_large());
        }
    }
    Ok(markdown)
}

fn is_all_bold(text: &str) -> bool {
    text.starts_with("**") && text.trim_end_matches(':').ends_with("**")
}

#[derive(Default)]
struct Pieces {
    all: Vec<Piece>,
    /// Of the last heading.
    level: u32,
    /// Merged cells and headers are repeated, so tables can grow beyond the file.
    bytes_of_tables: usize,
}

impl Pieces {
    fn add(&mut self, blocks: &[Block]) -> Result<(), Problem> {
        for block in blocks {
            match block {
                Block::Paragraph(paragraph) => self.paragraph(paragraph),
                Block::Table(rows) => self.table(rows)?,
            }
        }
        Ok(())
    }

    fn push(&mut self, kind: Kind, text: String, indent: i64) {
        self.all.extend((!text.is_empty()).then_some(Piece { kind, text, indent }));
    }

    fn paragraph(&mut self, paragraph: &Paragraph) {
        if let Some(level) = paragraph.heading {
            if !inline(&paragraph.runs, false).is_empty() {
                self.level = level;
                self.push(Kind::Heading(level), labelled(paragraph), 0);
            }
            return;
        }
        let mut is_in_item = false;
        for mut runs in lines(&paragraph.runs) {
            let text: String = runs.iter().map(|(text, _)| text.as_str()).collect();
            let words = text.trim_start();
            if words.is_empty() {
                continue;
            }
            let lead = &text[..text.len() - words.len()];
            let indent =
                paragraph.indent + lead.chars().map(|it| if it == '\t' { TAB } else { 60 }).sum::<i64>();
            if let Some(numbered) = paragraph.numbered.as_ref().filter(|_| !is_in_item) {
                let (mark, start, is_later) = match numbered.mark {
                    Mark::Bullet => ("-".into(), "", false),
                    Mark::Box { is_ticked } => ("-".into(), if is_ticked { "[x] " } else { "[ ] " }, false),
                    Mark::Number { count, .. } => (format!("{}.", count.min(99_999)), "", count > 1),
                };
                let place = Some((numbered.list, numbered.level));
                let item = Item { mark, place, goes_on: is_later || numbered.level > 0 };
                self.push(Kind::Item(item), start.to_owned() + &inline(&runs, true), paragraph.indent);
            } else if let Some((item, length, is_letter)) = typed_item(words) {
                drop_start(&mut runs, lead.len() + length);
                // Letters are the parts of a numbered step, also where nobody indented them.
                let is_part = is_letter || paragraph.numbered.is_some();
                self.push(Kind::Item(item), inline(&runs, true), indent + if is_part { TAB / 2 } else { 0 });
            } else {
                self.push(
                    if is_in_item { Kind::MoreOfItem } else { Kind::Text },
                    inline(&runs, true),
                    indent,
                );
                continue;
            }
            is_in_item = true;
        }
    }

    fn table(&mut self, rows: &[Vec<Cell>]) -> Result<(), Problem> {
        let is_wide = |row: &&Vec<Cell>| row.len() > 1;
        // Such a table only lays the page out.
        if rows.iter().filter(is_wide).count() < 2 {
            return rows.iter().flatten().try_for_each(|cell| self.add(&cell.blocks));
        }
        let (mut header, mut above, mut table) = (String::new(), Vec::<String>::new(), String::new());
        let level = self.level.max(1);
        for (at, row) in rows.iter().enumerate() {
            if let [across] = &row[..] {
                self.push(Kind::Table, std::mem::take(&mut table), 0);
                // A row across the table heads the rows below it, unless it is the table's own title or note.
                match !header.is_empty() && rows.get(at + 1).is_some_and(|next| is_wide(&next)) {
                    true => self.push(Kind::Heading(level.saturating_add(1)), cell_text(&across.blocks), 0),
                    false => self.add(&across.blocks)?,
                }
                continue;
            }
            let mut cells = Vec::new();
            for cell in row {
                let merged = above.get(cells.len()).filter(|_| cell.is_merged_with_above).cloned();
                cells.push(merged.unwrap_or_else(|| cell_text(&cell.blocks).replace('|', "\\|")));
                cells.resize(cells.len() + cell.span - 1, String::new());
            }
            let line = format!("| {} |", cells.join(" | "));
            if header.is_empty() {
                header = format!("{line}\n|{}", "---|".repeat(cells.len()));
            } else {
                let start = if table.is_empty() { header.as_str() } else { "" };
                self.bytes_of_tables += start.len() + line.len();
                table += &format!("{start}\n{line}");
            }
            if self.bytes_of_tables > MAX_BYTES {
                return Err(too_large());
            }
            above = cells;
        }
        self.push(Kind::Table, table, 0);
        Ok(())
    }
}

/// The item that the text starts, the length of its mark, and whether that is a letter.
fn typed_item(text: &str) -> Option<(Item, usize, bool)> {
    let found = TYPED_MARK.as_ref()?.captures(text)?;
    let letter = found.name("letter").map(|it| u32::from(it.as_str().as_bytes()[0] - b'a') + 1);
    let count = found.name("number").and_then(|it| it.as_str().parse::<u32>().ok()).or(letter);
    let mark = count.map_or("-".into(), |count| format!("{count}."));
    let goes_on = letter.is_some() || count > Some(1);
    Some((Item { mark, place: None, goes_on }, found.get(0)?.end(), letter.is_some()))
}

fn drop_start(runs: &mut [(String, Look)], mut bytes: usize) {
    for (text, _) in runs {
        let own = bytes.min(text.len());
        text.replace_range(..own, "");
        bytes -= own;
    }
}

fn lines(runs: &[(String, Look)]) -> Vec<Vec<(String, Look)>> {
    let mut lines = vec![Vec::new()];
    for (text, look) in runs {
        for (at, piece) in text.split('\n').enumerate() {
            lines.extend((at > 0).then(Vec::new));
            lines.last_mut().into_iter().for_each(|line| line.push((piece.to_owned(), *look)));
        }
    }
    lines
}

/// On one line, after the number that Word shows.
fn labelled(paragraph: &Paragraph) -> String {
    let label = match paragraph.numbered.as_ref().map(|it| &it.mark) {
        Some(Mark::Number { shown, .. }) => escaped(shown),
        _ => String::new(),
    };
    one_line(&format!("{label} {}", inline(&paragraph.runs, false)))
}

/// A cell of a Markdown table has one line.
fn cell_text(blocks: &[Block]) -> String {
    let text = |block: &Block| match block {
        Block::Paragraph(paragraph) => labelled(paragraph),
        Block::Table(rows) => {
            one_line(&rows.iter().flatten().map(|it| cell_text(&it.blocks) + " ").collect::<String>())
        }
    };
    blocks.iter().map(text).filter(|text| !text.is_empty()).fold(String::new(), |all, next| {
        let between = match all.chars().next_back() {
            None => "",
            Some('.' | ':' | ';' | ',' | '!' | '?') => " ",
            Some(_) => "; ",
        };
        all + between + &next
    })
}

/// Bold is kept where Markdown is sure to read it so.
fn inline(runs: &[(String, Look)], with_bold: bool) -> String {
    let look = |look: &Look| Look { is_bold: look.is_bold && with_bold, ..*look };
    let stretches = runs.chunk_by(|one, next| look(&one.1) == look(&next.1));
    let stretches: Vec<(String, Look)> =
        stretches.map(|runs| (runs.iter().map(|it| it.0.as_str()).collect(), look(&runs[0].1))).collect();
    let mut markdown = String::new();
    for (at, (text, look)) in stretches.iter().enumerate() {
        let (words, start) = (text.trim(), text.len() - text.trim_start().len());
        let after = &text[start + words.len()..];
        let next = stretches.get(at + 1).and_then(|(text, _)| text.chars().next());
        markdown += &text[..start];
        let stands_apart = !markdown.ends_with(char::is_alphanumeric)
            && (!after.is_empty() || !next.is_some_and(char::is_alphanumeric));
        let mark = match look {
            _ if words.is_empty() => "",
            Look { is_struck: true, .. } => "~~",
            Look { is_bold: true, .. } if stands_apart => "**",
            _ => "",
        };
        let written = escaped_before(words, after.chars().next().or(next));
        markdown.extend([mark, written.as_str(), mark, after]);
    }
    let line = one_line(&markdown);
    let is_block = line.starts_with(['#', '>', '|', '=', '+', '-']) && with_bold;
    if is_block { format!("\\{line}") } else { line }
}

fn escaped(text: &str) -> String {
    escaped_before(text, None)
}

/// With a backslash only where one is needed, since a table's owners and dates are taken as they are written.
fn escaped_before(text: &str, following: Option<char>) -> String {
    let mut escaped = String::new();
    for (at, sign) in text.char_indices() {
        let rest = &text[at + sign.len_utf8()..];
        let next = rest.chars().next().or(following);
        let is_mark = match sign {
            '*' | '`' => true,
            '\\' => next.is_none_or(|it| it.is_ascii_punctuation()),
            '_' => !(escaped.ends_with(char::is_alphanumeric) && next.is_some_and(char::is_alphanumeric)),
            ']' => matches!(next, Some('(' | '[' | ':')),
            '<' => next.is_some_and(|it| it.is_alphabetic() || "/!?".contains(it)),
            '~' => next == Some('~') || escaped.ends_with('~'),
            '&' => {
                rest.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || it == '#').starts_with(';')
            }
            _ => false,
        };
        escaped.extend(is_mark.then_some('\\').into_iter().chain([sign]));
    }
    escaped
}
