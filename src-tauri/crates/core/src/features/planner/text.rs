//! Words: comparing them, and keeping them from being taken for anything else.

use countersign_model::words::one_line;
use rust_stemmers::{Algorithm, Stemmer};
use std::collections::BTreeSet;

const FILLERS: &str = "a about all an and any are as at be by can could do does for from has have how i if in \
    into is it its me my of on or our plan please should so step that the their them then there these this to \
    us we what when where which who why will with would you your";

pub(super) type Keywords = BTreeSet<String>;

/// Every word, in lower case.
pub(super) fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// The telling words, without their endings. Scripts that have no spaces give pairs of characters.
pub(super) fn keywords(text: &str) -> Keywords {
    let (stemmer, mut found) = (Stemmer::create(Algorithm::English), Keywords::new());
    for word in words(text).iter().filter(|word| !FILLERS.split(' ').any(|filler| filler == *word)) {
        let letters: Vec<char> = word.chars().collect();
        if letters.iter().any(|letter| ('\u{3040}'..='\u{9fff}').contains(letter)) {
            found.extend(letters.windows(2).map(String::from_iter));
        } else if letters.len() > 1 {
            found.insert(stemmer.stem(word).into());
        }
    }
    found
}

/// A template that gives exactly this text.
pub(super) fn literal(text: &str) -> String {
    let mut template = String::new();
    for (at, letter) in text.char_indices() {
        match letter == '{' && text[at + 1..].starts_with(['{', '%', '#']) {
            true => template += "{{ \"{\" }}",
            false => template.push(letter),
        }
    }
    template
}

/// A Markdown list, without blank or repeated items.
pub(super) fn bullets(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for line in items.into_iter().map(|item| format!("- {}", one_line(item.as_ref()))) {
        if line != "- " && !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use countersign_model::plan::Args;
    use countersign_model::template::Scope;

    #[test]
    fn a_goal_never_becomes_a_template() {
        let scope = Scope::new(&Args::new(), [], None);
        for text in ["plain {braces}", "{{ inputs.x }}", "{{{ 7*7 }}}", "{% raw %} {# é #} {", "{{"] {
            let with = Args::from_iter([("text".into(), literal(text).into())]);
            assert_eq!(scope.fill("data.value", &with).unwrap()["text"], text);
        }
    }

    #[test]
    fn endings_do_not_keep_words_apart() {
        assert_eq!(keywords("Archiving the invoices, copies"), keywords("archive an invoice copy"));
        assert_eq!(keywords("addresses"), keywords("address"));
        assert!(keywords("請求書を保管する").is_superset(&keywords("請求書")));
    }
}
