//! A statement's tree, with the spellings that `sqlparser` lacks.

use super::sql::Dialect;
use sqlparser::ast::{Expr, Statement, Visit, Visitor};
use sqlparser::parser::{Parser, ParserOptions};
use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer};
use std::ops::ControlFlow;

pub(super) struct Parsed {
    pub(super) tree: Statement,
    /// Where each of the statement's pieces starts.
    starts: Vec<Location>,
}

impl Parsed {
    pub(super) fn piece_at(&self, start: Location) -> Option<usize> {
        self.starts.binary_search(&start).ok()
    }
}

/// From the outside in. `see` is `dyn`, as each type of visitor adds a walk of the whole grammar to the program.
pub(super) fn each_expression(tree: &impl Visit, see: &mut dyn FnMut(&Expr)) {
    struct Each<'a>(&'a mut dyn FnMut(&Expr));
    impl Visitor for Each<'_> {
        type Break = ();

        fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
            (self.0)(expr);
            ControlFlow::Continue(())
        }
    }
    let _ = tree.visit(&mut Each(see));
}

fn is_word(token: &Token, word: &str) -> bool {
    matches!(token, Token::Word(it) if it.quote_style.is_none() && it.value.eq_ignore_ascii_case(word))
}

/// The error is the piece that could not be understood, if that is known.
pub(super) fn parse(text: &str, dialect: Dialect) -> Result<Parsed, Option<usize>> {
    let written = Tokenizer::new(dialect.grammar(), text).with_unescape(false).tokenize_with_location();
    let (mut tokens, mut starts, mut follows_not) = (Vec::new(), Vec::new(), false);
    for token in written.map_err(|_| None::<usize>)? {
        let span = token.span;
        let keyword = |word: &str| TokenWithSpan { token: Token::make_keyword(word), span };
        if matches!(token.token, Token::Whitespace(_)) {
            tokens.push(token);
            continue;
        }
        starts.push(span.start);
        let is_not = is_word(&token.token, "not");
        if is_word(&token.token, "isnull") {
            tokens.extend([keyword("IS"), keyword("NULL")]);
        } else if follows_not && is_word(&token.token, "glob") {
            tokens.push(keyword("RLIKE"));
        } else {
            tokens.push(token);
        }
        follows_not = is_not;
    }
    let as_written = ParserOptions::new().with_unescape(false);
    let mut parser =
        Parser::new(dialect.grammar()).with_options(as_written).with_tokens_with_locations(tokens);
    match parser.parse_statement() {
        Ok(tree) if parser.peek_token_ref().token == Token::EOF => Ok(Parsed { tree, starts }),
        Ok(_) => Err(starts.binary_search(&parser.peek_token_ref().span.start).ok()),
        Err(cause) => {
            let message = cause.to_string();
            Err(starts.iter().position(|start| message.ends_with(&start.to_string())))
        }
    }
}

/// SQL that was printed from a tree, in the database's own words again.
pub(super) fn respelt(printed: String) -> String {
    printed.replace(" NOT RLIKE ", " NOT GLOB ")
}
