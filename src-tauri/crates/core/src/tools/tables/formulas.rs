//! Keeping a spreadsheet from taking a CSV cell for a formula.

const STARTS: [char; 4] = ['=', '+', '-', '@'];

pub(super) fn looks_like_one(text: &str) -> bool {
    text.trim_start().starts_with(STARTS) && text.len() > 1
}

/// Whether it can call no function and no program, as `+49 (30) 1234` and `@ana` cannot.
pub(super) fn is_harmless(text: &str) -> bool {
    let text = text.trim();
    let is_telephone = text.chars().all(|c| c.is_ascii_digit() || " ()+-./".contains(c));
    is_telephone || without_guard(text).is_some() || !text.contains(['=', '(', '|', '!', '[', '\\'])
}

pub(super) fn guarded(text: String) -> String {
    if looks_like_one(&text) { format!("'{text}") } else { text }
}

/// The rest, if an apostrophe or `="…"` tells a spreadsheet that it is text.
pub(super) fn without_guard(text: &str) -> Option<&str> {
    let quoted = text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    let after_apostrophe = text.strip_prefix('\'').filter(|rest| rest.starts_with(STARTS));
    after_apostrophe.or(quoted.filter(|rest| !rest.contains('"')))
}
