//! The first line of a list item.

use super::numbering::{digit, is_inserted_number};
use crate::format::label::Label;
use crate::format::text::indentation;

/// As German and Spanish lists have them after the number.
const DOUBLE_MARKS: [&str; 2] = [".)", ".-"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// With its number, or the first part of it.
    Numbered(u32),
    Bullet,
    /// No list mark, but a label such as "Step 2:".
    Paragraph,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Item {
    pub style: Style,
    pub ticked: Option<bool>,
    /// The byte at which its words start.
    pub start: usize,
    /// The column that its further lines are indented to.
    pub content: usize,
}

impl Item {
    pub fn read(line: &str) -> Option<Self> {
        let text = line.trim_start();
        let (style, after) = match text.chars().next()? {
            '-' | '*' | '+' | '•' | '◦' | '▪' | '–' | '·' => {
                (Style::Bullet, text.strip_prefix(|_| true)?)
            }
            '☐' | '☑' | '☒' | '[' if tick(text).0.is_some() => (Style::Bullet, text),
            first if first == '(' || digit(first).is_some() => numbered(text)?,
            'a'..='z' if text.len() < line.len() => (
                Style::Numbered(u32::from(text.as_bytes()[0] - b'a') + 1),
                after_mark(&text[1..], &['.', ')'])?,
            ),
            _ => return None,
        };
        let marker = &text[..text.len() - after.len()];
        let needs_no_space =
            marker.is_empty() || marker.ends_with(['、', '．', '）']) || after.starts_with("[ ]");
        if !(needs_no_space || after.is_empty() || after.starts_with(char::is_whitespace)) {
            return None;
        }
        let content = indentation(line) + marker.chars().count() + indentation(after).clamp(1, 4);
        let (ticked, words) = tick(after.trim_start());
        Some(Self { style, ticked, start: line.len() - words.len(), content })
    }

    /// A paragraph that starts like a step: "Step 2: Pay", "**3. Pay**".
    pub fn labelled(line: &str) -> Option<Self> {
        let label = Label::read(line).filter(|_| !line.starts_with(['>', '|', '[', '(', '!', '#']))?;
        let is_step = !label.is_bare()
            || line.starts_with("**")
            || label.depth() > 1
            || line.contains('\u{20e3}')
            || is_inserted_number(line);
        is_step.then_some(Self { style: Style::Paragraph, ticked: None, start: 0, content: 2 })
    }

    pub fn is_ordered(&self) -> bool {
        matches!(self.style, Style::Numbered(_))
    }
}

fn numbered(text: &str) -> Option<(Style, &str)> {
    let text = text.strip_prefix('(').unwrap_or(text);
    let length = text.chars().take(6).take_while(|c| digit(*c).is_some()).map(char::len_utf8).sum();
    let (digits, after) = text.split_at(length);
    let number = digits.chars().filter_map(digit).reduce(|number, next| number * 10 + next)?;
    Some((Style::Numbered(number), after_mark(after, &['.', ')', '、', '．', '）'])?))
}

fn after_mark<'a>(text: &'a str, marks: &[char]) -> Option<&'a str> {
    DOUBLE_MARKS.iter().find_map(|mark| text.strip_prefix(mark)).or_else(|| text.strip_prefix(marks))
}

/// Whether the line starts like `1.)`.
pub(super) fn has_double_mark(text: &str) -> bool {
    text.split_whitespace().next().is_some_and(|first| DOUBLE_MARKS.iter().any(|mark| first.ends_with(mark)))
}

/// The state of a checkbox at the start of the text, and the text after it.
pub(super) fn tick(text: &str) -> (Option<bool>, &str) {
    const BOXES: [(&str, bool); 10] = [
        ("[ ]", false),
        ("[x]", true),
        ("[X]", true),
        ("[]", false),
        ("[-]", false),
        ("[~]", false),
        ("[\u{a0}]", false),
        ("☐", false),
        ("☑", true),
        ("☒", true),
    ];
    if !text.starts_with(['[', '☐', '☑', '☒']) {
        return (None, text);
    }
    let found = BOXES.iter().find_map(|(mark, ticked)| Some((*ticked, text.strip_prefix(mark)?)));
    match found.filter(|(_, after)| !after.starts_with(['(', '[', ':'])) {
        Some((ticked, after)) => (Some(ticked), after.trim_start_matches('\u{fe0f}').trim_start()),
        None => (None, text),
    }
}
