//! Pieces of the sentences that people read.

/// "1 email", "3 emails".
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a, b and c".
pub fn list(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [first @ .., last] => format!("{} and {last}", first.join(", ")),
    }
}

/// The text on one line, with single spaces.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The start of the text, with a mark if there is more.
pub fn shortened(text: &str, characters: usize) -> String {
    text.char_indices().nth(characters).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// The start of the text, on one line.
pub fn excerpt(text: &str, characters: usize) -> String {
    shortened(&one_line(&text[..text.floor_char_boundary(characters * 8)]), characters)
}

pub fn size(bytes: u64) -> String {
    match bytes {
        0..1_000 => count(bytes, "byte"),
        1_000..1_000_000 => format!("{} kB", bytes / 1_000),
        _ => format!("{} MB", bytes / 1_000_000),
    }
}

/// The text in quotation marks, unless it is a number or stands for a value not known yet.
pub fn quoted(text: &str) -> String {
    let is_bare = text.parse::<f64>().is_ok_and(f64::is_finite) || crate::tool::is_only_unknown(text);
    if is_bare { text.into() } else { format!("“{text}”") }
}
