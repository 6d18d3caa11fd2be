//! How large a template may be. It is measured from its tokens, since parsing a deep one could exhaust the stack.

use super::scan::tokens;
use minijinja::machinery::Token;

const MAX_BYTES: usize = 2_000_000;
const MAX_NESTING: usize = 24;
const MAX_CHAIN: usize = 200;

/// What stands between two brackets.
#[derive(Default)]
struct Level {
    /// Since the last comma.
    operations: usize,
    deepest_inside: usize,
    deepest: usize,
}

impl Level {
    fn depth(&self) -> usize {
        self.deepest.max(self.operations + self.deepest_inside)
    }
}

/// The error is a clause.
pub(super) fn check(source: &str, is_expression: bool) -> Result<(), String> {
    if source.len() > MAX_BYTES {
        return Err("it is longer than 2 MB, which is the limit".into());
    }
    // For each open block, how many `elif` it has had: each nests the rest one deeper.
    let (mut blocks, mut brackets, mut level) = (Vec::<usize>::new(), Vec::<Level>::new(), Level::default());
    let (mut opens_statement, mut may_be_set_block) = (false, false);
    for (token, _) in tokens(source, is_expression) {
        match (&token, opens_statement) {
            (Token::Ident("elif"), true) => blocks.last_mut().into_iter().for_each(|count| *count += 1),
            (Token::Ident(word), true) if word.starts_with("end") => drop(blocks.pop()),
            (Token::Ident("set"), true) => may_be_set_block = true,
            (Token::Ident("else" | "do"), true) => {}
            (Token::Ident(_), true) => blocks.push(0),
            (Token::Assign, _) => may_be_set_block = false,
            (Token::BlockEnd | Token::VariableEnd, _) => {
                blocks.extend(std::mem::take(&mut may_be_set_block).then_some(0));
                level = Level::default();
            }
            (Token::ParenOpen | Token::BracketOpen | Token::BraceOpen, _) => {
                level.operations += 1;
                brackets.push(std::mem::take(&mut level));
            }
            (Token::ParenClose | Token::BracketClose | Token::BraceClose, _) => {
                let inside = std::mem::replace(&mut level, brackets.pop().unwrap_or_default());
                level.deepest_inside = level.deepest_inside.max(inside.depth());
            }
            (Token::Comma, _) => level = Level { deepest: level.depth(), ..Level::default() },
            (Token::Ident("and" | "or" | "not" | "if" | "in" | "is"), _) => level.operations += 1,
            (Token::Ident(_) | Token::Str(_) | Token::String(_) | Token::TemplateData(_), _) => {}
            (Token::Int(_) | Token::Int128(_) | Token::Float(_), _) => {}
            _ => level.operations += 1,
        }
        opens_statement = matches!(token, Token::BlockStart);
        if brackets.len() + blocks.len() > MAX_NESTING {
            return Err(format!("it is nested more than {MAX_NESTING} deep, which is the limit"));
        } else if level.depth() + blocks.iter().sum::<usize>() > MAX_CHAIN {
            return Err(format!("it chains more than {MAX_CHAIN} operations, which is the limit"));
        }
    }
    Ok(())
}
