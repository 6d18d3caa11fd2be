//! Numbers as converters and editing leave them: `1\.`, a `3a.` or `3.5.` that was put in later, and other scripts' digits.

use super::document::{Document, Line};
use super::items::{Item, Style};
use super::series::label;
use crate::format::label::Label;
use crate::value::date;

/// The line without the backslashes that a converter put into its list mark, number or checkbox.
pub(super) fn unescaped(line: &str) -> Option<String> {
    const LONGEST_LEAD: usize = 30;
    if !line.contains('\\') {
        return None;
    }
    let mut text = line.to_string();
    let start = line.len() - line.trim_start().len();
    if ["\\- ", "\\* ", "\\+ "].iter().any(|mark| line[start..].starts_with(mark)) {
        text.remove(start);
    }
    let is_lead = |lead: &str| lead.chars().all(|c| c.is_alphabetic() || " \t#*_-\\[]".contains(c));
    if let Some(at) = text.find(char::is_numeric)
        && at - start <= LONGEST_LEAD
        && is_lead(&text[..at])
        && !text[..at].ends_with(char::is_alphabetic)
    {
        let written = text[at..].split([' ', '\t', '*', '_']).next().unwrap_or("");
        let (end, number) = (at + written.len(), written.replace("\\.", ".").replace("\\)", ")"));
        // At the start of a line, a year is escaped so that it stays a part of its sentence.
        let is_year = number.chars().take_while(|c| c.is_numeric()).count() > 3;
        if !is_year && number.chars().all(|c| c.is_numeric() || ".):abcdef".contains(c)) {
            text.replace_range(at..end, &number);
        }
    }
    let words = text.find(|c: char| !c.is_numeric() && !" \t-*+.)".contains(c)).unwrap_or(text.len());
    if let Some(mark) =
        ["\\[ \\]", "\\[x\\]", "\\[X\\]"].iter().find(|mark| text[words..].starts_with(**mark))
    {
        text.replace_range(words..words + mark.len(), &mark.replace('\\', ""));
    }
    (text != line).then_some(text)
}

/// The value of a decimal digit, in the scripts that number lists with their own.
pub(super) fn digit(c: char) -> Option<u32> {
    const ZEROS: &str = "0０٠۰०০੦૦୦௦౦೦൦๐໐၀០";
    ZEROS.chars().find_map(|zero| u32::from(c).checked_sub(zero.into()).filter(|value| *value < 10))
}

/// Whether a line starts with a number that can be nothing but a step's: `3.5.`, `3.5)` or `3a.`, but not `3.5 hours`.
pub(super) fn is_inserted_number(text: &str) -> bool {
    let Some(number) =
        text.split(' ').next().and_then(|mark| mark.strip_suffix(".)").or(mark.strip_suffix(['.', ')'])))
    else {
        return false;
    };
    let is_short = |part: &str| part.len() <= 3;
    Label::read(text).is_some_and(|label| label.is_bare() && label.number == number)
        && number.starts_with(|c: char| c.is_ascii_digit())
        && number.parse::<u32>().is_err()
        && number.split('.').all(is_short)
}

/// Whether a line under a line of prose starts with a day, as in `31. Dezember 2026`, and so carries its sentence on.
pub(super) fn is_wrapped_day(document: &Document, at: usize) -> bool {
    const BEFORE_A_DAY: &str = "zum vom am dem den des bis per spätestens";
    let (line, before) = (&document.lines[at], document.lines[at - 1].text.trim_end());
    if !line.text.trim_start().starts_with(|c: char| c.is_ascii_digit()) || before.ends_with(['.', ':']) {
        return false;
    }
    let words: Vec<&str> =
        line.text.split_whitespace().take(3).map(|word| word.trim_end_matches([',', ';', ')'])).collect();
    let Some(day) = words[0].strip_suffix('.').and_then(|day| day.parse::<u8>().ok()) else {
        return date::read(words[0]).is_some_and(|_| words[0].split('.').any(|part| part.len() == 4));
    };
    // "By 9 am" ends its sentence.
    let is_time = before.strip_suffix(" am").is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
    let is_announced =
        !is_time && BEFORE_A_DAY.split(' ').any(|word| before.rsplit(' ').next() == Some(word));
    let month = words.get(1).filter(|word| date::read(&format!("{day} {word} 2000")).is_some());
    // "Set" and "Out" begin the names of months too.
    let is_date =
        month.is_some_and(|month| day > 1 && month.len() > 3 || date::read(&words.join(" ")).is_some());
    let is_sibling = |other: Option<&Line>| {
        other.is_some_and(|it| {
            it.indent == line.indent && Item::read(&it.text).is_some_and(|it| it.is_ordered())
        })
    };
    let is_outside = |other: &&Line| other.indent <= line.indent && !other.text.trim().is_empty();
    let stands_alone = || {
        line.indent > 0
            && !is_sibling(document.lines[..at].iter().rfind(is_outside))
            && !is_sibling(document.lines[at + 1..].iter().find(is_outside))
            && (document.item(at - 1).is_some() || document.lines[at - 1].indent > 0)
    };
    is_announced && month.is_some() || (is_announced || is_date) && stands_alone()
}

/// Whether a number such as `3.5` begins the parts of step 3, as `3.1` does.
pub(in crate::format) fn is_first_part(number: &str) -> bool {
    number.rsplit('.').next().and_then(|last| last.parse::<u32>().ok()).is_none_or(|last| last <= 1)
}

/// The `starts` of a series, with those of their `siblings` that were put in later.
///
/// A `3.5` after 3 is a step of its own, unless a `3.1` came before it: then they are parts of 3.
pub(super) fn with_inserted(document: &Document, starts: &[usize], siblings: &[usize]) -> Vec<usize> {
    let any_label = |at: usize| label(document, at).or_else(|| Label::counted(document.words(at)));
    let numbering = |at: usize, position: u32| match document.item(at).map(|item| item.style) {
        // Every item may be numbered 1.
        Some(Style::Numbered(1)) => Some((String::new(), vec![1], vec![position])),
        Some(Style::Numbered(number)) => Some((String::new(), vec![number], vec![number])),
        _ => any_label(at).map(|label| (label.word.clone(), label.parts(), label.parts())),
    };
    let Some(&first) = starts.first() else { return Vec::new() };
    let Some((word, ..)) = numbering(first, 1) else { return starts.into() };
    let style = |at: usize| document.item(at).map(|item| item.style);
    let (mut all, mut position) = (Vec::new(), 0);
    let (mut written, mut counted, mut has_parts) = (vec![0], vec![0], false);
    for &at in siblings {
        if starts.binary_search(&at).is_ok() {
            position += 1;
            (_, written, counted) = numbering(at, position).unwrap_or_default();
            has_parts = false;
            all.push(at);
            continue;
        }
        let is_alike = style(at) == style(first) || style(at) == Some(Style::Paragraph);
        let Some(other) = any_label(at).filter(|other| is_alike && other.word == word) else { continue };
        let (parts, words) = (other.parts(), document.words(at));
        let follows = parts.split_last().is_some_and(|(_, outer)| outer == written || outer == counted);
        let is_quantity = !is_inserted_number(words)
            && other.is_bare()
            && words.get(other.length..).is_some_and(|rest| rest.starts_with(char::is_lowercase));
        let is_lettered = parts == written && other.number.ends_with(char::is_alphabetic);
        has_parts |= follows && is_first_part(&other.number);
        all.extend(((follows && !has_parts || is_lettered) && !is_quantity).then_some(at));
    }
    all
}
