//! The few marks of a formatted email, and how a value is kept from being taken for one.
//!
//! This is not Markdown, which would join a letter's lines, make an indented one code, and hide links behind words.

use super::EmailBlock;
use crate::outcome::view::TextPart;

const TABLE: &str = "[table]";
/// After a backslash, each stands for itself. A line break then goes on in the same paragraph or item.
const ESCAPABLE: [char; 7] = ['\\', '*', '#', '-', '[', '.', '\n'];
/// A line that starts with a year is no item.
const MOST_DIGITS: usize = 3;

/// Adds the value to the body, with a backslash before whatever could be a mark there.
pub(crate) fn push_as_text(body: &mut String, value: &str) {
    // A typed backslash must not disarm the first of ours.
    if body.chars().rev().take_while(|sign| *sign == '\\').count() % 2 == 1 {
        body.push('\\');
    }
    let (line_start, value) = (body.rfind('\n').map_or(0, |at| at + 1), with_plain_line_ends(value));
    let mut signs = value.chars().peekable();
    while let Some(sign) = signs.next() {
        let before = || body[line_start..].trim_start();
        let could_be_mark = match sign {
            '\\' | '*' | '\n' => true,
            '#' | '-' | '[' => before().chars().all(|it| it == '#'),
            '.' => signs.peek().is_none_or(|it| *it == ' ') && before().chars().all(|it| it.is_ascii_digit()),
            _ => false,
        };
        body.extend(could_be_mark.then_some('\\').into_iter().chain([sign]));
    }
}

pub(super) fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

#[derive(Clone, Copy)]
struct Sign {
    sign: char,
    is_escaped: bool,
    varies: bool,
}

impl Sign {
    fn is(self, mark: char) -> bool {
        self.sign == mark && !self.is_escaped
    }

    fn is_space(self) -> bool {
        self.sign.is_whitespace() && !self.is_escaped
    }
}

fn signs(body: &[TextPart]) -> Vec<Sign> {
    let mut all: Vec<Sign> = Vec::new();
    for part in body {
        for sign in with_plain_line_ends(&part.text).chars() {
            let is_escaped = ESCAPABLE.contains(&sign) && all.pop_if(|last| last.is('\\')).is_some();
            all.push(Sign { sign, is_escaped, varies: part.varies });
        }
    }
    all
}

/// What follows the mark, if the line starts with it.
fn after<'a>(line: &'a [Sign], mark: &str) -> Option<&'a [Sign]> {
    let (start, rest) = line.split_at_checked(mark.len())?;
    start.iter().zip(mark.chars()).all(|(sign, mark)| sign.is(mark)).then_some(rest)
}

fn item(line: &[Sign]) -> Option<(Option<u32>, &[Sign])> {
    let digits: String = line.iter().map(|it| it.sign).take_while(char::is_ascii_digit).collect();
    match digits.len() {
        0 => Some((None, after(line, "- ").or_else(|| after(line, "* "))?)),
        1..=MOST_DIGITS => Some((digits.parse().ok(), after(&line[digits.len()..], ". ")?)),
        _ => None,
    }
}

/// Stars that nothing closes in their line stay stars.
fn parts(mut line: &[Sign]) -> Vec<TextPart> {
    let (mut parts, mut bold) = (Vec::<TextPart>::new(), false);
    let is_closed = |rest: &[Sign]| rest.windows(2).any(|pair| after(pair, "**").is_some());
    while let [Sign { sign, varies, .. }, others @ ..] = line {
        if let Some(rest) = after(line, "**").filter(|rest| bold || is_closed(rest)) {
            (line, bold) = (rest, !bold);
            continue;
        }
        match parts.last_mut().filter(|last| (last.bold, last.varies) == (bold, *varies)) {
            Some(last) => last.text.push(*sign),
            None => parts.push(TextPart { text: sign.to_string(), varies: *varies, bold }),
        }
        line = others;
    }
    parts
}

/// The error is a sentence.
pub(super) fn blocks(body: &[TextPart], table: Option<&EmailBlock>) -> Result<Vec<EmailBlock>, String> {
    let (signs, mut blocks, mut goes_on, mut has_table) = (signs(body), Vec::new(), false, false);
    for line in signs.split(|it| it.is('\n')) {
        let bare = &line[line.iter().take_while(|it| it.is_space()).count()..];
        let heading = ["# ", "## ", "### "].into_iter().find_map(|mark| Some((mark, after(bare, mark)?)));
        let open = blocks.last_mut().filter(|_| goes_on);
        goes_on = !bare.is_empty();
        if after(bare, TABLE).is_some_and(|rest| rest.iter().all(|it| it.is_space())) {
            let table =
                table.ok_or(format!("The message has the line {TABLE}, but the step has no table."))?;
            blocks.push(table.clone());
            (goes_on, has_table) = (false, true);
        } else if let Some((mark, text)) = heading {
            blocks.push(EmailBlock::Heading { is_small: mark != "# ", text: parts(text) });
        } else if let Some((number, text)) = item(bare) {
            match open {
                // Any other number is kept as it was typed.
                Some(EmailBlock::List { first, items })
                    if number == *first || number == first.map(|first| first + items.len() as u32) =>
                {
                    items.push(parts(text));
                }
                _ => blocks.push(EmailBlock::List { first: number, items: vec![parts(text)] }),
            }
        } else if goes_on {
            match open {
                Some(EmailBlock::Paragraph { text }) => {
                    text.extend([TextPart::plain("\n")].into_iter().chain(parts(line)));
                }
                _ => blocks.push(EmailBlock::Paragraph { text: parts(line) }),
            }
        }
    }
    blocks.extend(table.filter(|_| !has_table).cloned());
    Ok(blocks)
}
