//! What is written in a template and would give an answer that its author cannot have meant.

use super::scan::{range, text_of, tokens, without_braces};
use crate::value::number;
use minijinja::machinery::Token;

/// The first number in a check, or else in a template, that cannot be taken as it stands. It is a sentence.
pub(crate) fn doubtful_number(source: &str, is_check: bool) -> Option<String> {
    let source = if is_check { without_braces(source) } else { source };
    let (tokens, spans): (Vec<_>, Vec<_>) = tokens(source, is_check).unzip();
    spans.iter().enumerate().find_map(|(at, span)| match &tokens[at..] {
        [Token::Float(_), ..] => number::doubt(source.get(range(*span))?),
        [quoted, Token::Pipe, Token::Ident("int" | "float"), ..] => match text_of(quoted)?.trim() {
            "" => Some("The number to compare with is blank.".into()),
            text => number::doubt(text),
        },
        _ => None,
    })
}

/// Says so if the check looks for a blank text.
pub(crate) fn blank_search(check: &str) -> Option<String> {
    let tokens: Vec<_> = tokens(without_braces(check), true).map(|(token, _)| token).collect();
    let seeks_blank = (0..tokens.len()).any(|at| match &tokens[at..] {
        [quoted, Token::Ident("in"), ..] | [quoted, Token::Ident("not"), Token::Ident("in"), ..] => {
            text_of(quoted).is_some_and(|text| text.trim_matches(' ').is_empty())
        }
        _ => false,
    });
    seeks_blank.then(|| "The text to look for is blank, so any text would hold it.".into())
}
