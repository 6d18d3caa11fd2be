//! Which parts of its data a template reads, as far as its text says.

use super::{References, is_template, keys, text_leaves, text_of, tokens, without_braces};
use crate::plan::Args;
use minijinja::machinery::Token;

/// A run of names, such as `steps`, `pay`, `output`, `json`, `id`. A place in a list is its number.
type NamePath = Vec<String>;

impl References {
    /// Every run of names in the arguments, whatever it starts from.
    pub fn paths_in_arguments(with: &Args) -> Vec<NamePath> {
        let texts = text_leaves(with).into_iter().map(|(_, text)| text).filter(|text| is_template(text));
        texts.flat_map(|text| paths(text, false)).collect()
    }

    pub fn paths_in_check(check: &str) -> Vec<NamePath> {
        paths(without_braces(check), true)
    }
}

fn paths(source: &str, is_expression: bool) -> Vec<NamePath> {
    let tokens: Vec<Token> = tokens(source, is_expression).map(|(token, _)| token).collect();
    let mut found = Vec::new();
    // What `map(attribute=…)` has picked from each item so far. Later filters go on from there.
    let mut picked = NamePath::new();
    for (at, token) in tokens.iter().enumerate() {
        match (token, &tokens[..at]) {
            (Token::Ident(_), [.., Token::Dot | Token::Pipe]) => {}
            (Token::Ident(root), _) => {
                if *root == "steps" {
                    picked.clear();
                }
                found.push(path_from(root, &tokens[at + 1..]));
            }
            (
                _,
                before @ ([.., Token::Ident("attribute"), Token::Assign]
                | [.., Token::Ident("selectattr" | "rejectattr" | "groupby"), Token::ParenOpen]),
            ) => {
                let Some(text) = text_of(token) else { continue };
                let path: NamePath =
                    picked.iter().cloned().chain(text.split('.').map(String::from)).collect();
                if matches!(
                    before,
                    [.., Token::Ident("map"), Token::ParenOpen, Token::Ident(_), Token::Assign]
                ) {
                    picked.clone_from(&path);
                }
                found.push(path);
            }
            _ => {}
        }
    }
    found
}

fn path_from(root: &str, tokens: &[Token]) -> NamePath {
    let mut read = 0;
    let fields = keys(tokens).take_while(|(_, length)| {
        let is_method = matches!(tokens[read..], [Token::Dot, Token::Ident(_), Token::ParenOpen, ..]);
        read += length;
        !is_method
    });
    [root.to_string()].into_iter().chain(fields.map(|(key, _)| key.to_string())).collect()
}
