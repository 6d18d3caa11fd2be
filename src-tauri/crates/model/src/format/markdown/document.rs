//! A Markdown file as lines that know what they are and where their block ends.

use super::fences::{self, Block};
use super::items::{Item, Style, has_double_mark};
use super::{STEPS_MARK, STEPS_MARK_ALONE};
use super::{headings, numbering};
use crate::format::limits::{self, MAX_DEPTH};
use crate::format::text::{self, dedent};
use crate::problem::Problem;
use std::borrow::Cow;
use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Blank,
    Text,
    Rule,
    /// The plan's title, which holds nothing.
    Title,
    Heading(u8),
    /// Of the heading above.
    Underline,
    Item(Item),
    /// The header row.
    Table,
    /// The line that opens a code block or a comment.
    Fence(Block),
    Code,
    /// Says that the steps follow.
    Mark,
}

#[derive(Debug)]
pub(super) struct Line<'a> {
    pub text: Cow<'a, str>,
    pub number: u32,
    pub indent: usize,
    pub kind: Kind,
    /// The index after the last line that belongs to this one.
    pub end: usize,
}

#[derive(Debug, Default)]
pub(super) struct Document<'a> {
    pub lines: Vec<Line<'a>>,
    pub problems: Vec<Problem>,
    /// The line that marks the steps. With one, nothing is guessed and all text is taken as written.
    pub mark: Option<usize>,
    /// A code block or a comment was not closed properly.
    pub is_irregular: bool,
    /// The lines that open a `yaml step` block, in order.
    pub step_blocks: Vec<usize>,
    /// Lines that became part of a step or a check, and so are no longer text.
    taken: Vec<bool>,
}

impl<'a> Document<'a> {
    /// `has_title` says that the front matter names the plan.
    pub fn read(source: &'a str, first_line: u32, has_title: bool) -> Result<Self, Problem> {
        let mut document = fences::scan(source, first_line)?;
        document.mark = document
            .lines
            .iter()
            .position(|line| line.kind == Kind::Text && line.indent == 0 && is_mark(&line.text));
        document.classify();
        headings::settle(&mut document, has_title);
        document.measure()?;
        document.taken = vec![false; document.lines.len()];
        Ok(document)
    }

    pub fn is_exact(&self) -> bool {
        self.mark.is_some()
    }

    fn classify(&mut self) {
        // The indentation of the outermost list item that is still open.
        let mut list: Option<usize> = None;
        let is_underlined = |pair: &&[Line]| {
            pair[1].text.starts_with("---")
                && pair[0].kind == Kind::Text
                && Item::read(&pair[0].text).is_some_and(|item| item.is_ordered())
        };
        let mut has_underlines = self.lines.windows(2).filter(is_underlined).count() > 2;
        let is_exact = self.is_exact();
        for at in 0..self.lines.len() {
            let line = &mut self.lines[at];
            if line.kind == Kind::Fence(Block::Step) {
                self.step_blocks.push(at);
            }
            if line.kind == Kind::Text
                && let Cow::Owned(ordinary) = text::with_ordinary_spaces(&line.text)
            {
                line.text = ordinary.into();
            }
            if line.kind == Kind::Text
                && !is_exact
                && let Some(unescaped) = numbering::unescaped(&line.text)
            {
                line.text = unescaped.into();
            }
            let (indent, kind) = (line.indent, line.kind);
            let is_in_list = list.is_some_and(|outer| indent >= outer + 2);
            let kind = if kind == Kind::Text { self.kind_of(at, is_in_list, has_underlines) } else { kind };
            match kind {
                Kind::Heading(_) if !self.lines[at].text.trim_start().starts_with('#') => {
                    self.lines[at + 1].kind = Kind::Underline;
                    has_underlines = true;
                }
                Kind::Table => {
                    let is_row = |line: &&Line| line.kind == Kind::Text && line.text.contains('|');
                    self.lines[at].end = at + 1 + self.lines[at + 1..].iter().take_while(is_row).count();
                    (at + 1..self.lines[at].end).for_each(|row| self.lines[row].kind = Kind::Code);
                }
                _ => {}
            }
            self.lines[at].kind = kind;
            match kind {
                _ if is_in_list => {}
                Kind::Item(_) => list = Some(indent),
                Kind::Blank | Kind::Code => {}
                _ if self.continues_paragraph(at) => {}
                _ => list = None,
            }
        }
    }

    fn kind_of(&self, at: usize, is_in_list: bool, has_underlines: bool) -> Kind {
        let line = &self.lines[at];
        let text = line.text.trim();
        let follows_text = at > 0 && matches!(self.lines[at - 1].kind, Kind::Text | Kind::Item(_));
        let next =
            self.lines.get(at + 1).filter(|next| next.kind == Kind::Text).map_or("", |next| next.text.trim());
        if text.is_empty() {
            return Kind::Blank;
        } else if is_mark(text) {
            return Kind::Mark;
        } else if is_rule(text) {
            return Kind::Rule;
        } else if follows_text && !self.is_exact() && numbering::is_wrapped_day(self, at) {
            return Kind::Text;
        }
        let item = Item::read(&line.text)
            .filter(|_| !self.is_exact() || !text.starts_with(is_other_digit) && !has_double_mark(text));
        if !is_in_list && line.indent < 4 {
            let underlined = || headings::underlined_level(text, next, item, follows_text, has_underlines);
            if let Some(level) = headings::marked_level(text).or_else(underlined) {
                return Kind::Heading(level);
            } else if item.is_none() && text.contains('|') && is_table_rule(next) {
                return Kind::Table;
            }
        }
        // A year can start a line in the middle of a sentence.
        let is_year = |item: &Item| {
            matches!(item.style, Style::Numbered(1900..=2100))
                && at > 0
                && self.lines[at - 1].kind == Kind::Text
        };
        let may_be_labelled = !self.is_exact()
            && (!follows_text
                || self.lines[at - 1].text.ends_with('.')
                || text.starts_with("**")
                || text.contains(':')
                || numbering::is_inserted_number(text)
                || self.item(at - 1).is_some() && is_number_before_capital(text)
                || is_in_list && text.starts_with(|c: char| c.is_ascii_digit()));
        let labelled = || {
            let item = Item::labelled(text)
                .filter(|_| line.indent == 0 || text.starts_with(|c: char| c.is_ascii_digit() || c == '*'))?;
            Some(Item {
                start: line.text.len() - line.text.trim_start().len(),
                content: line.indent + 2,
                ..item
            })
        };
        let item = item.filter(|item| self.is_exact() || !is_year(item));
        item.or_else(|| may_be_labelled.then(labelled)?).map_or(Kind::Text, Kind::Item)
    }

    /// Whether a line carries on the paragraph above it, however it is indented.
    pub fn continues_paragraph(&self, at: usize) -> bool {
        let line = &self.lines[at];
        line.kind == Kind::Text
            && at > 0
            && matches!(self.lines[at - 1].kind, Kind::Text | Kind::Item(_))
            && !line.text.trim_start().starts_with(['>', '<', '|'])
            && headings::inside_bold(line.text.trim()).is_none()
    }

    /// Sets where each heading and each item ends.
    fn measure(&mut self) -> Result<(), Problem> {
        let (mut headings, mut items) = (Vec::<(usize, u8)>::new(), Vec::<usize>::new());
        let mut filled = 0;
        for at in 0..self.lines.len() {
            let Line { kind, indent, number, .. } = self.lines[at];
            if !matches!(kind, Kind::Blank | Kind::Code) && !self.continues_paragraph(at) {
                while let Some(item) = items.pop_if(|item| indent < self.lines[*item].indent + 2) {
                    self.lines[item].end = filled;
                }
            }
            let level = match kind {
                Kind::Heading(level) => Some(level),
                Kind::Title => Some(0),
                _ => None,
            };
            if let Some(level) = level {
                while let Some((heading, _)) = headings.pop_if(|(_, open)| *open >= level) {
                    self.lines[heading].end = at;
                }
                headings.extend((kind != Kind::Title).then_some((at, level)));
                items.drain(..).for_each(|item| self.lines[item].end = filled);
            }
            items.extend(matches!(kind, Kind::Item(_)).then_some(at));
            let is_prose = matches!(kind, Kind::Text | Kind::Item(_));
            if !self.is_exact()
                && is_prose
                && items.len().max(marks_at_start(&self.lines[at].text)) > MAX_DEPTH
            {
                return Err(limits::too_deep(number));
            }
            if kind != Kind::Blank {
                filled = at + 1;
            }
        }
        let end = self.lines.len();
        items.into_iter().for_each(|item| self.lines[item].end = filled);
        headings.into_iter().for_each(|(heading, _)| self.lines[heading].end = end);
        Ok(())
    }

    /// The lines in the range that no other line in it holds.
    pub fn blocks(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let all = std::iter::successors(Some(range.start), |at| self.lines.get(*at).map(|line| line.end));
        all.take_while(move |at| *at < range.end)
            .filter(|at| !matches!(self.lines[*at].kind, Kind::Blank | Kind::Underline) && !self.taken[*at])
    }

    /// The part of the range that comes before its first heading.
    pub fn before_headings(&self, range: Range<usize>) -> Range<usize> {
        let heading = self
            .blocks(range.clone())
            .find(|at| matches!(self.lines[*at].kind, Kind::Heading(_) | Kind::Title));
        range.start..heading.unwrap_or(range.end)
    }

    pub fn headings(&self, range: Range<usize>) -> Vec<usize> {
        self.blocks(range).filter(|at| matches!(self.lines[*at].kind, Kind::Heading(_))).collect()
    }

    pub fn inside(&self, at: usize) -> Range<usize> {
        at + 1..self.lines[at].end
    }

    pub fn item(&self, at: usize) -> Option<Item> {
        match self.lines[at].kind {
            Kind::Item(item) => Some(item),
            _ => None,
        }
    }

    /// The words on the first line of a heading or an item.
    pub fn words(&self, at: usize) -> &str {
        let text = &self.lines[at].text;
        match self.item(at) {
            Some(item) => text[item.start..].trim(),
            None if self.is_exact() => headings::without_marks(text),
            None => headings::without_decoration(text),
        }
    }

    pub fn count_step_blocks(&self, range: &Range<usize>) -> usize {
        let before = |end: usize| self.step_blocks.partition_point(|block| *block < end);
        before(range.end).saturating_sub(before(range.start))
    }

    pub fn take(&mut self, range: Range<usize>) {
        self.taken[range].fill(true);
    }

    pub fn is_taken(&self, at: usize) -> bool {
        self.taken[at]
    }

    /// What a fence holds, and the line that it starts on. The block is taken.
    pub fn take_block(&mut self, at: usize) -> (String, u32) {
        let Line { indent, end, number, .. } = self.lines[at];
        let lines = &self.lines[at + 1..end - 1];
        let filled = lines.iter().filter(|line| !line.text.trim().is_empty());
        let indent = filled.map(|line| line.indent).min().map_or(0, |least| least.min(indent));
        let content = lines.iter().map(|line| dedent(&line.text, indent) + "\n").collect();
        self.take(at..end);
        (content, number.saturating_add(1))
    }

    /// The lines that are not taken, as Markdown, with `indent` columns taken off.
    /// A heading of level `under` holds them, and they are to stand under one of the second level.
    pub fn markdown(&self, range: Range<usize>, indent: usize, under: u8) -> String {
        let is_edge = |at: &usize| match self.lines[*at].kind {
            Kind::Blank => true,
            Kind::Rule => !self.is_exact(),
            _ => false,
        };
        let left = range.filter(|at| !self.taken[*at] && self.lines[*at].kind != Kind::Underline);
        let mut left: Vec<usize> = left.skip_while(is_edge).collect();
        left.truncate(left.iter().rposition(|at| !is_edge(at)).map_or(0, |last| last + 1));
        let prose = left
            .iter()
            .map(|at| &self.lines[*at])
            .filter(|line| !matches!(line.kind, Kind::Blank | Kind::Code));
        // Four more columns make code, and fewer are a slip.
        let least =
            prose.map(|line| line.indent).min().filter(|least| *least < indent + 4 && !self.is_exact());
        let indent = least.map_or(indent, |least| if least < 2 { indent } else { least });
        let mut lines: Vec<Cow<str>> = Vec::with_capacity(left.len());
        for at in left {
            let line = &self.lines[at];
            lines.push(match line.kind {
                Kind::Blank if !self.is_exact() && lines.last().is_some_and(|last| last.is_empty()) => {
                    continue;
                }
                Kind::Blank => "".into(),
                Kind::Heading(level) if !self.is_exact() => format!(
                    "{} {}",
                    "#".repeat((level + 2).saturating_sub(under).clamp(3, 6).into()),
                    self.words(at)
                )
                .into(),
                _ => dedent(&line.text, indent),
            });
        }
        let markdown = lines.join("\n");
        if self.is_exact() { markdown } else { markdown.trim_end().into() }
    }
}

fn is_other_digit(c: char) -> bool {
    c.is_numeric() && !c.is_ascii_digit()
}

/// "3.5 Call the bank", where "3.5 hours" would be the rest of a sentence.
fn is_number_before_capital(text: &str) -> bool {
    text.split_once(' ').is_some_and(|(number, words)| {
        let mut letters = words.chars();
        number.chars().all(|c| c.is_ascii_digit() || c == '.')
            && letters.next().is_some_and(char::is_uppercase)
            && letters.next().is_some_and(char::is_lowercase)
    })
}

fn is_mark(text: &str) -> bool {
    text.starts_with('<')
        && [STEPS_MARK, STEPS_MARK_ALONE].iter().any(|mark| text.trim_end().eq_ignore_ascii_case(mark))
}

fn is_rule(text: &str) -> bool {
    let first = text.as_bytes()[0];
    b"-*_".contains(&first)
        && text.bytes().all(|byte| byte == first || byte == b' ')
        && text.bytes().filter(|byte| *byte == first).count() >= 3
}

fn is_table_rule(text: &str) -> bool {
    text.contains('|') && text.contains('-') && text.chars().all(|c| "|:-".contains(c) || c.is_whitespace())
}

/// How many quotations and lists a line opens at once, as in `> > - text`.
fn marks_at_start(line: &str) -> usize {
    let marks = line.split_ascii_whitespace().map_while(|word| match word {
        "-" | "*" | "+" | "1." | "1)" => Some(1),
        _ => Some(word.bytes().take_while(|byte| *byte == b'>').count()).filter(|count| *count > 0),
    });
    marks.sum()
}
