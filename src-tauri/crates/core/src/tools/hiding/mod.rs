//! Keeps secrets out of all that is stored or shown, while tools and templates get the real data.
//!
//! What a call gives is recorded with stand-ins, which the run's [`Vault`] turns back for templates. What a
//! template works out from one is marked secret, and so is left out of the next call's record.

mod arguments;
mod results;
mod vault;

pub(crate) use arguments::{Concealed, issued_by_steps};
pub(crate) use results::{Finder, may_hold_secret};
pub(crate) use vault::{LOST, Vault};

use countersign_model::credentials::HIDDEN;
use std::ops::Range;

/// How every stand-in begins: `[secret]`, or `[secret 2]` where two would look the same.
const OPENING: &str = "[secret";

/// Where the text has stand-ins.
fn markers(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(OPENING).filter_map(|(start, _)| {
        let rest = &text[start + OPENING.len()..];
        let number = rest.strip_prefix(' ').filter(|it| it.starts_with(|it: char| it.is_ascii_digit()));
        let after = number.map_or(rest, |it| it.trim_start_matches(|it: char| it.is_ascii_digit()));
        Some(start..text.len() - after.strip_prefix(']')?.len())
    })
}

pub(crate) fn has_stand_in(text: &str) -> bool {
    markers(text).next().is_some()
}

/// The text with all its stand-ins alike, which is the same in every run.
pub(crate) fn unnumbered(text: &str) -> String {
    without(text, markers(text).collect())
}

/// The text with one stand-in for each stretch that the spans cover.
pub(crate) fn without(text: &str, mut spans: Vec<Range<usize>>) -> String {
    spans.sort_by_key(|span| span.start);
    let (mut shown, mut done) = (String::new(), 0);
    for span in spans {
        if span.start >= done {
            shown.extend([&text[done..span.start], HIDDEN]);
        }
        done = done.max(span.end);
    }
    shown + &text[done..]
}

/// What each `[secret]` of `shown` covers in `real`, if the two agree in all else.
fn covered<'a>(shown: &str, real: &'a str) -> Option<Vec<&'a str>> {
    let parts: Vec<&str> = shown.split(HIDDEN).collect();
    let [first, between @ .., last] = parts.as_slice() else { return None };
    let (mut rest, mut pieces) = (real.strip_prefix(first)?.strip_suffix(last)?, Vec::new());
    for part in between {
        let (piece, after) = rest.split_once(part)?;
        pieces.push(piece);
        rest = after;
    }
    pieces.push(rest);
    Some(pieces)
}
