//! The links, email addresses and bank accounts in a text, also where they are disguised.

use crate::value::folded;
use percent_encoding::percent_decode_str;
use regex::Regex;
use std::borrow::Cow;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

/// A name with such an ending is a host even without `https://` or a path. None is a word or a kind of file.
const ENDINGS: &str = "com|net|org|info|biz|io|co|ly|app|dev|xyz|top|site|online|shop|link|click|eu|de|uk|fr|nl|\
    ch|ru|cn|tk|example|test|invalid";

static DISGUISED_DOT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(&format!(r"(?i-u) ?[\[({{] ?(?:\.|dot) ?[\])}}] ?| (?:dot|\.) ({ENDINGS})\b")).ok()
});
static IBAN: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?-u)\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?\d{1,3})?\b").ok());

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::outcome) enum Mentioned {
    Host,
    Address,
    Account,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(in crate::outcome) struct Mention {
    pub kind: Mentioned,
    pub name: String,
    /// What follows the host of a link.
    pub path: String,
}

pub(in crate::outcome) fn mentions(text: &str) -> Vec<Mention> {
    let mut found = Vec::new();
    // Most values are a code or a figure, which is too short for an account and has no room for a disguise.
    if text.len() < 15
        && (text.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-')
            || !text.contains(char::is_alphabetic) && !text.contains('/'))
    {
        return found;
    }
    let text = undisguised(text);
    let is_gap = |it: char| it.is_whitespace() || "<>\"'()[]{},;|*‹›“”".contains(it);
    for word in
        text.split_ascii_whitespace().filter(|it| it.contains(['.', ':'])).flat_map(|it| it.split(is_gap))
    {
        let word = word.trim_end_matches(['.', ':', '!', '?']);
        if word.contains("://") {
            // A link can hold another, to which it leads on.
            let word = percent_decode_str(word).decode_utf8_lossy();
            found.extend(word.split("://").skip(1).filter_map(link));
        } else if is_address(word) {
            let name = word.trim_start_matches("mailto:").to_lowercase();
            found.push(Mention { kind: Mentioned::Address, name, path: String::new() });
        } else if is_bare_link(word) {
            found.extend(link(word));
        }
    }
    let accounts = IBAN.iter().flat_map(|it| it.find_iter(&text)).filter(|it| is_account(it.as_str()));
    found.extend(accounts.map(|it| Mention {
        kind: Mentioned::Account,
        name: it.as_str().into(),
        path: String::new(),
    }));
    found
}

fn undisguised(text: &str) -> Cow<'_, str> {
    let is_odd = |it: char| matches!(it, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
    let is_wide = |it: char| matches!(it, '。' | '\u{2024}' | '\u{ff00}'..='\u{ffef}');
    let text: Cow<str> = match !text.is_ascii() && text.contains(|it| is_odd(it) || is_wide(it)) {
        true => text.nfkc().filter(|it| !is_odd(*it)).collect::<String>().replace('。', ".").into(),
        false => text.into(),
    };
    match DISGUISED_DOT.as_ref().filter(|dots| dots.is_match(&text)) {
        Some(dots) => dots.replace_all(&text, ".$1").into_owned().into(),
        None => text,
    }
}

/// Of what follows `://`. Whatever stands before an `@` only poses as the host.
fn link(rest: &str) -> Option<Mention> {
    let (authority, path) = rest.split_at(rest.find(['/', '\\', '?', '#']).unwrap_or(rest.len()));
    let host = authority.rsplit('@').next()?.split(':').next()?.to_lowercase();
    let name = host.strip_prefix("www.").unwrap_or(&host).trim_end_matches('.').to_owned();
    (!name.is_empty()).then(|| Mention { kind: Mentioned::Host, name, path: path.into() })
}

fn is_bare_link(word: &str) -> bool {
    let (host, path) = word.split_once(['/', '?']).unwrap_or((word, ""));
    let Some((name, ending)) = host.rsplit_once('.') else { return false };
    let is_name = !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || ".-".contains(it));
    let is_ending = ending.len() > 1 && ending.chars().all(char::is_alphabetic);
    let is_known = || ENDINGS.split('|').any(|it| it.eq_ignore_ascii_case(ending));
    host.parse::<std::net::Ipv4Addr>().is_ok() && !path.is_empty()
        || is_name && is_ending && (!path.is_empty() || name.starts_with("www.") || is_known())
}

pub(super) fn is_address(text: &str) -> bool {
    text.split_once('@').is_some_and(|(user, host)| {
        !user.is_empty() && host.contains('.') && !host.contains('/') && !text.contains(' ')
    })
}

/// Whether it has the shape of an IBAN.
pub(super) fn is_account(text: &str) -> bool {
    let bytes = text.as_bytes();
    (15..=42).contains(&bytes.len())
        && bytes[..2].iter().all(u8::is_ascii_alphabetic)
        && bytes[2..4].iter().all(u8::is_ascii_digit)
        && bytes.iter().all(|it| it.is_ascii_alphanumeric() || *it == b' ')
        && bytes.iter().filter(|it| it.is_ascii_digit()).count() >= 10
}

/// Without case and spacing. In an address or a host every other sign counts.
pub fn squashed(text: &str) -> String {
    let mut text = if text.is_ascii() { text.to_ascii_lowercase() } else { folded(text, "") };
    let is_exact = text.contains(['@', '.']);
    text.retain(|it| if is_exact { !it.is_whitespace() } else { it.is_alphanumeric() });
    text
}

/// Whether a hasty reader would take the one for the other.
pub(super) fn looks_like(one: &str, other: &str) -> bool {
    let (one, other) = (squashed(one), squashed(other));
    one != other && one.len() > 5 && one.len() < 200 && strsim::damerau_levenshtein(&one, &other) <= 2
}

#[cfg(test)]
mod tests {
    fn names(text: &str) -> Vec<String> {
        super::mentions(text).into_iter().map(|it| it.name).collect()
    }

    #[test]
    fn sees_through_disguises() {
        for text in [
            "Go to https://pay.example/x.",
            "[your bank](HTTP://www.Pay.example:8080)",
            "https://shop.example@pay.example/",
            "hxxps://pay[.]example",
            "pay (dot) example",
            "pay dot example",
            "pay．example/now",
            "https://p%61y.ex\u{200b}ample",
        ] {
            assert_eq!(names(text), ["pay.example"], "{text}");
        }
        assert_eq!(names("https://a.example/?to=https%3A%2F%2Fb.example"), ["a.example", "b.example"]);
        assert_eq!(
            names("Ana@x.example, DE89 3704 0044 0532 0130 00."),
            ["ana@x.example", "DE89 3704 0044 0532 0130 00"]
        );
    }

    #[test]
    fn ordinary_words_are_no_links() {
        assert!(
            names("See report.pdf, i.e. 12.50 EUR/month by 30.11.2026.It is in bills/a.txt: No. 5")
                .is_empty()
        );
    }
}
