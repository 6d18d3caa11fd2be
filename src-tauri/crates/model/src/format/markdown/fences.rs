//! Finds the code blocks and comments, inside which nothing is a heading or a step.
//!
//! CommonMark lets a fence that is never closed swallow the rest of the file, and lets a fence inside
//! another turn code and text inside out. Neither may happen to a plan, so this does not follow it there.

use super::document::{Document, Kind, Line};
use super::items::Item;
use crate::format::text::{indentation, line_number};
use crate::problem::Problem;
use std::borrow::Cow;

/// An unclosed fence costs a search to the end of the file, so only so many are put up with.
const MOST_UNCLOSED: usize = 20;
/// More blocks than this inside one another are blocks that were not closed.
const DEEPEST: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Block {
    Code,
    Step,
    Check,
    Section,
}

pub(super) struct Fence<'a> {
    pub marks: &'a str,
    pub info: &'a str,
    pub indent: usize,
}

impl<'a> Fence<'a> {
    pub fn read(line: &'a str) -> Option<Self> {
        let text = line.trim_start();
        let mark = *text.as_bytes().first().filter(|mark| b"`~".contains(mark))?;
        let (marks, info) = text.split_at(text.bytes().take_while(|byte| *byte == mark).count());
        let is_fence = marks.len() >= 3 && !info.contains(char::from(mark));
        is_fence.then(|| Self { marks, info: info.trim(), indent: indentation(line) })
    }

    pub fn can_close(&self, opening: &Self) -> bool {
        self.marks.starts_with(opening.marks)
    }

    pub fn is_markdown(&self) -> bool {
        ["markdown", "md", "mdx", "gfm"].iter().any(|name| self.info.eq_ignore_ascii_case(name))
    }

    fn block(&self) -> Block {
        let info = self.info.to_lowercase();
        match info.split_whitespace().take(2).collect::<Vec<_>>()[..] {
            ["yaml" | "yml", "step"] => Block::Step,
            ["yaml" | "yml", "check"] => Block::Check,
            ["yaml" | "yml", "section"] => Block::Section,
            _ => Block::Code,
        }
    }

    fn is_near_miss(&self) -> bool {
        self.info
            .to_lowercase()
            .split(|c: char| !c.is_alphabetic())
            .any(|word| word == "step" || word == "steps")
    }
}

enum Ending {
    At(usize),
    /// At a fence that is misplaced, so that text after the block could change where it ends.
    Loosely(usize),
    Never,
}

pub(super) fn scan(source: &str, first_line: u32) -> Result<Document<'_>, Problem> {
    let raw: Vec<&str> = source.split('\n').collect();
    let last_comment_end = raw.iter().rposition(|line| line.contains("-->"));
    let mut scanner = Scanner { raw: &raw, first_line, document: Document::default(), unclosed: 0 };
    scanner.document.lines.reserve(raw.len());
    let mut at = 0;
    while let Some(&line) = raw.get(at) {
        let text = line.trim_start();
        at = if text.starts_with("<!--") && !text.contains("-->") {
            scanner.comment(at, last_comment_end)
        } else if text.len() >= 3 && (text.contains("```") || text.contains("~~~")) {
            scanner.fenced(at)?
        } else {
            scanner.push(at, line.into(), Kind::Text);
            at + 1
        };
    }
    Ok(scanner.document)
}

struct Scanner<'a, 'r> {
    raw: &'r [&'a str],
    first_line: u32,
    document: Document<'a>,
    unclosed: usize,
}

impl<'a> Scanner<'a, '_> {
    fn number(&self, at: usize) -> u32 {
        self.first_line.saturating_add(line_number(at))
    }

    fn push(&mut self, at: usize, text: Cow<'a, str>, kind: Kind) {
        let end = self.document.lines.len() + 1;
        self.document.lines.push(Line {
            indent: indentation(&text),
            text,
            number: self.number(at),
            kind,
            end,
        });
    }

    fn report(&mut self, at: usize, problem: Problem) {
        self.document.problems.push(problem.on_line(self.number(at)));
    }

    fn push_code(&mut self, lines: std::ops::Range<usize>, is_text: bool) {
        for at in lines {
            if is_text && Fence::read(self.raw[at]).is_some_and(|fence| fence.block() == Block::Step) {
                let message = "This “yaml step” block is inside a code block or a comment, so it is text and will not run.";
                self.report(
                    at,
                    Problem::warning(message, "If it is meant to run, move it out and under its step."),
                );
            }
            self.push(at, self.raw[at].into(), Kind::Code);
        }
    }

    fn comment(&mut self, at: usize, last_end: Option<usize>) -> usize {
        let Some(end) = (at..=last_end.unwrap_or(0)).find(|end| self.raw[*end].contains("-->")) else {
            self.document.is_irregular = true;
            self.push(at, self.raw[at].into(), Kind::Text);
            return at + 1;
        };
        self.push(at, self.raw[at].into(), Kind::Fence(Block::Code));
        let opening = self.document.lines.len() - 1;
        self.push_code(at + 1..end + 1, true);
        self.document.lines[opening].end = self.document.lines.len();
        end + 1
    }

    /// Takes a line with fence marks in it, and the block that it opens. Returns the next line to look at.
    fn fenced(&mut self, at: usize) -> Result<usize, Problem> {
        let mut line = Cow::from(self.raw[at]);
        if let Some(item) =
            Item::read(self.raw[at]).filter(|item| Fence::read(&self.raw[at][item.start..]).is_some())
        {
            let (marker, fence) = self.raw[at].split_at(item.start);
            self.push(at, marker.into(), Kind::Text);
            line = format!("{}{fence}", " ".repeat(item.content)).into();
        }
        let Some(fence) = Fence::read(&line) else {
            self.report_misplaced(at);
            self.push(at, line, Kind::Text);
            return Ok(at + 1);
        };
        let block = fence.block();
        if block == Block::Code && fence.is_near_miss() {
            let message = format!("A block marked “{}” is text and will not run.", fence.info);
            self.report(at, Problem::warning(message, "To make it run, mark it “yaml step”."));
        }
        let ending = self.ending(at, &fence, block);
        self.document.is_irregular |= !matches!(ending, Ending::At(_));
        self.unclosed += usize::from(!matches!(ending, Ending::At(_)));
        let (end, next) = match ending {
            Ending::At(end) | Ending::Loosely(end) => (end, end + 1),
            Ending::Never => {
                let end = self.where_text_resumes(at, &fence);
                let hint = "End it with a line of three backticks (```).";
                let problem = match block {
                    Block::Code => {
                        let last = self.number(end - 1);
                        Problem::warning(
                            format!("This code block is never closed, so it is taken to end on line {last}."),
                            hint,
                        )
                    }
                    _ => Problem::error(format!("This “{}” block is never closed.", fence.info), hint),
                };
                self.report(at, problem);
                (end, end)
            }
        };
        if self.unclosed > MOST_UNCLOSED {
            let hint = "End each with a line of three backticks (```), indented like the line that opens it.";
            return Err(Problem::error("More than 20 code blocks are not closed properly.", hint)
                .on_line(self.number(at)));
        }
        let closing = format!("{}{}", " ".repeat(fence.indent), fence.marks);
        let opening = self.document.lines.len();
        self.push(at, line.clone(), Kind::Fence(block));
        self.push_code(at + 1..end, block == Block::Code);
        self.push(
            next - 1,
            if matches!(ending, Ending::At(_)) { self.raw[end].into() } else { closing.into() },
            Kind::Code,
        );
        self.document.lines[opening].end = self.document.lines.len();
        Ok(next)
    }

    /// A block that starts in the middle of a line, or in a quotation, is not a block.
    fn report_misplaced(&mut self, at: usize) {
        let line = self.raw[at].trim();
        let opens = |text: &str| {
            Fence::read(text).is_some_and(|fence| matches!(fence.block(), Block::Step | Block::Check))
        };
        let from_marks = line.find("```").or(line.find("~~~")).map_or("", |start| &line[start..]);
        let ends_line = opens(from_marks) && from_marks.split_whitespace().count() <= 2;
        if ends_line || line.split_whitespace().count() > 2 && opens(line.trim_end_matches('`')) {
            let hint = "Put the backticks and “yaml step” on a line of their own under the step, outside any quotation.";
            self.report(
                at,
                Problem::error("This block does not start on a line of its own, so it would not run.", hint),
            );
        }
    }

    fn ending(&self, at: usize, opening: &Fence, block: Block) -> Ending {
        let mut rest = self
            .raw
            .iter()
            .enumerate()
            .skip(at + 1)
            .filter(|(_, line)| !line.trim_start().is_empty())
            .peekable();
        let is_indented =
            opening.indent > 0 && rest.peek().is_some_and(|(_, line)| indentation(line) >= opening.indent);
        let (mut depth, mut fallback) = (0, Ending::Never);
        for (index, line) in rest {
            let Some(fence) = Fence::read(line).filter(|fence| fence.can_close(opening)) else {
                if is_indented && indentation(line) < opening.indent && resumes_text(line) {
                    break;
                }
                continue;
            };
            let is_content = fence.indent >= opening.indent + 4;
            if fence.info.is_empty() && depth == 0 && !is_content {
                return Ending::At(index);
            } else if fence.info.is_empty() {
                if matches!(fallback, Ending::Never) && (is_content && depth == 0 || opening.is_markdown()) {
                    fallback = Ending::Loosely(index);
                }
                depth -= usize::from(!is_content);
            } else if is_content {
                continue;
            } else if depth == DEEPEST
                || !opening.is_markdown() && (block != Block::Code || fence.block() != Block::Code)
            {
                break;
            } else {
                depth += 1;
            }
        }
        fallback
    }

    fn where_text_resumes(&self, at: usize, opening: &Fence) -> usize {
        let resumes = |line: &str| {
            Fence::read(line).is_some() || indentation(line) <= opening.indent && resumes_text(line)
        };
        let end = (at + 1..self.raw.len()).find(|index| resumes(self.raw[*index])).unwrap_or(self.raw.len());
        (at..end).rfind(|index| !self.raw[*index].trim().is_empty()).map_or(end, |last| last + 1)
    }
}

/// One `#` is as likely a comment in a script, and a plain dash is as likely YAML.
fn resumes_text(line: &str) -> bool {
    let text = line.trim_start();
    text.starts_with("##") && text.trim_start_matches('#').starts_with(char::is_whitespace)
        || Item::read(line).is_some_and(|item| item.is_ordered() || item.ticked.is_some())
}
