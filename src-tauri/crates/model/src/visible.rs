//! Shows the characters that could make a text look like another.

use std::borrow::Cow;

/// Writes control, invisible and direction-changing characters as `⟦U+202E⟧`. Line feeds and tabs stay.
pub fn reveal(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return text.into();
    }
    let shown = |c: char| if is_hidden(c) { format!("⟦U+{:04X}⟧", u32::from(c)) } else { c.to_string() };
    text.chars().map(shown).collect::<String>().into()
}

fn is_hidden(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c,
            '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}' | '\u{1160}' | '\u{17B4}' | '\u{17B5}'
            | '\u{180B}'..='\u{180F}' | '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}'
            | '\u{2060}'..='\u{206F}' | '\u{3164}' | '\u{FEFF}' | '\u{FFA0}' | '\u{FFF9}'..='\u{FFFB}'
            | '\u{E0000}'..='\u{E0FFF}')
}

#[cfg(test)]
mod tests {
    #[test]
    fn reveals_what_hides_and_keeps_the_rest() {
        assert_eq!(super::reveal("a\u{202E}vsc.exe\u{1b}[2J"), "a⟦U+202E⟧vsc.exe⟦U+001B⟧[2J");
        assert_eq!(super::reveal("価格\n\té"), "価格\n\té");
    }
}
