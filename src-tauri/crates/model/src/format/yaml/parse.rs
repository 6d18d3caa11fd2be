//! Reads YAML with bounded depth and aliases, and mends what people's editors do to it.

use super::{Content, Entry, Node};
use crate::format::limits::{self, MAX_ALIASED_BYTES};
use crate::format::text::{self, HARD_SPACES};
use crate::problem::Problem;
use saphyr_parser::{Event, ScalarStyle, Span, StrInput};
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

const COST_OF_A_VALUE: usize = 32;
/// What YAML would take for its own inside an unquoted template, and the non-characters that hide it.
const HIDDEN: [(char, char); 7] = [
    ('{', '\u{fdd0}'),
    ('}', '\u{fdd1}'),
    ('[', '\u{fdd2}'),
    (']', '\u{fdd3}'),
    (',', '\u{fdd4}'),
    (':', '\u{fdd5}'),
    ('#', '\u{fdd6}'),
];

pub(in crate::format) struct Parsed {
    pub root: Node,
    /// With their lines, and without the `#`.
    pub comments: Vec<(u32, String)>,
}

/// One for each file, since its blocks share the allowance for aliases.
#[derive(Default)]
pub(in crate::format) struct Parser {
    aliased_bytes: usize,
}

enum Failure {
    /// Another way of reading the text may work.
    Syntax(Problem),
    Final(Problem),
}

impl Parser {
    /// `first_line` is the line of the file that the text starts on.
    pub fn parse(&mut self, source: &str, first_line: u32, max_depth: usize) -> Result<Parsed, Problem> {
        let source = without_hard_spaces(source);
        let can_hide = source.contains("{{") && !source.contains(HIDDEN.map(|(_, hidden)| hidden));
        let hidden = || if can_hide { hide_templates(&source) } else { source.to_string() };
        let with_spaces = tab_widths(&source).iter().map(|width| (without_tabs(&hidden(), *width), can_hide));
        let with_templates = std::iter::once_with(|| can_hide.then(|| (hidden(), true))).flatten();
        let mut outcome = self.attempt(&source, first_line, max_depth, false);
        let mut mended = with_templates.chain(with_spaces);
        while matches!(outcome, Err(Failure::Syntax(_)))
            && let Some((text, is_hidden)) = mended.next()
        {
            outcome = self.attempt(&text, first_line, max_depth, is_hidden);
        }
        outcome.map_err(|(Failure::Syntax(problem) | Failure::Final(problem))| problem)
    }

    fn attempt(
        &mut self,
        source: &str,
        first_line: u32,
        depth: usize,
        hidden: bool,
    ) -> Result<Parsed, Failure> {
        let mut tree = Tree {
            events: saphyr_parser::Parser::new_from_str(source),
            first_line,
            last_line: first_line.saturating_add(text::line_number(source.trim_end().matches('\n').count())),
            hidden,
            anchors: HashMap::new(),
            scalars: Vec::new(),
            size: 0,
            deepest: 0,
            max_depth: depth,
            aliased_bytes: &mut self.aliased_bytes,
        };
        let root = tree.document()?;
        let comments = comments(source, &tree.scalars, first_line);
        let comments = comments.into_iter().map(|(line, comment)| (line, tree.shown(comment.into())));
        Ok(Parsed { root, comments: comments.collect() })
    }
}

struct Anchored {
    node: Node,
    size: usize,
    height: usize,
}

struct Tree<'a> {
    events: saphyr_parser::Parser<'a, StrInput<'a>>,
    first_line: u32,
    last_line: u32,
    hidden: bool,
    anchors: HashMap<usize, Anchored>,
    scalars: Vec<(Span, ScalarStyle)>,
    size: usize,
    deepest: usize,
    max_depth: usize,
    aliased_bytes: &'a mut usize,
}

impl<'a> Tree<'a> {
    fn line(&self, line_of_source: usize) -> u32 {
        self.first_line
            .saturating_add(text::line_number(line_of_source.saturating_sub(1)))
            .min(self.last_line)
    }

    fn next(&mut self) -> Result<(Event<'a>, Span), Failure> {
        match self.events.next_event() {
            Some(Ok(event)) => Ok(event),
            Some(Err(error)) if error.info().contains("recursion limit") => {
                Err(Failure::Final(limits::too_deep(self.line(error.marker().line()))))
            }
            Some(Err(error)) => Err(malformed(error.info(), self.line(error.marker().line()))),
            None => Err(malformed("it ends too early", self.last_line)),
        }
    }

    fn document(&mut self) -> Result<Node, Failure> {
        let mut root = Node::plain(String::new(), self.first_line);
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return Ok(root),
                (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
                (event, span) => match self.node(event, span, 0)? {
                    node if node.is_null() => {}
                    node if root.is_null() => root = node,
                    node => {
                        return Err(malformed("a line of three dashes starts a second document", node.line));
                    }
                },
            }
        }
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Node, Failure> {
        let line = self.line(span.start.line());
        let (size_before, deepest_before) = (self.size, std::mem::replace(&mut self.deepest, depth));
        if depth > self.max_depth {
            return Err(Failure::Final(limits::too_deep(line)));
        }
        self.size += COST_OF_A_VALUE;
        let (content, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                self.size += text.len();
                if !text.is_empty() {
                    self.scalars.push((span, style));
                }
                if let Some(tag) = tag.as_ref().filter(|tag| !tag.is_yaml_core_schema()) {
                    return Err(malformed(&format!("a value starts with “!{}”", tag.suffix), line));
                }
                let plain = style == ScalarStyle::Plain && tag.is_none_or(|tag| tag.suffix != "str");
                (Content::Scalar { text: self.shown(text), plain }, anchor)
            }
            Event::SequenceStart(anchor, _) => (Content::List(self.items(depth)?), anchor),
            Event::MappingStart(anchor, _) => (Content::Map(self.entries(depth)?), anchor),
            Event::Alias(anchor) => (self.alias(anchor, depth, line)?, 0),
            _ => return Err(malformed("a value is missing", line)),
        };
        let node = Node { line, content };
        if anchor != 0 {
            let (size, height) = (self.size - size_before, self.deepest - depth);
            self.charge(size, line)?;
            self.anchors.insert(anchor, Anchored { node: node.clone(), size, height });
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
    }

    fn charge(&mut self, size: usize, line: u32) -> Result<(), Failure> {
        *self.aliased_bytes += size;
        if *self.aliased_bytes <= MAX_ALIASED_BYTES {
            return Ok(());
        }
        Err(Failure::Final(limits::too_many_aliases(line)))
    }

    fn alias(&mut self, anchor: usize, depth: usize, line: u32) -> Result<Content, Failure> {
        let Some(&Anchored { size, height, .. }) = self.anchors.get(&anchor) else {
            return Err(malformed("an alias refers to itself", line));
        };
        self.charge(size, line)?;
        self.size += size;
        self.deepest = depth + height;
        match self.deepest > self.max_depth {
            true => Err(Failure::Final(limits::too_deep(line))),
            false => Ok(self.anchors[&anchor].node.content.clone()),
        }
    }

    fn items(&mut self, depth: usize) -> Result<Vec<Node>, Failure> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => return Ok(items),
                (event, span) => items.push(self.node(event, span, depth + 1)?),
            }
        }
    }

    fn entries(&mut self, depth: usize) -> Result<Vec<Entry>, Failure> {
        let (mut entries, mut merged, mut keys) = (Vec::new(), Vec::new(), HashSet::new());
        loop {
            let Node { line, content } = match self.next()? {
                (Event::MappingEnd, _) => break,
                (event, span) => self.node(event, span, depth + 1)?,
            };
            let Content::Scalar { text: key, plain } = content else {
                return Err(malformed("a value starts with a bracket that is not YAML's own", line));
            };
            let (event, span) = self.next()?;
            let value = self.node(event, span, depth + 1)?;
            if plain && key == "<<" {
                for source in value.items().unwrap_or(std::slice::from_ref(&value)) {
                    merged.extend_from_slice(
                        source.entries().ok_or_else(|| malformed("“<<” needs keys", line))?,
                    );
                }
            } else if keys.insert(key.clone()) {
                entries.push(Entry { key, line, value });
            } else {
                let problem =
                    Problem::error(format!("Duplicate key: “{key}” is written twice."), "Keep one of them.");
                return Err(Failure::Final(problem.on_line(line)));
            }
        }
        entries.extend(merged.into_iter().filter(|entry| keys.insert(entry.key.clone())));
        Ok(entries)
    }

    fn shown(&self, text: Cow<str>) -> String {
        let shown = |c| HIDDEN.iter().find(|(_, hidden)| *hidden == c).map_or(c, |(shown, _)| *shown);
        if self.hidden { text.chars().map(shown).collect() } else { text.into_owned() }
    }
}

fn malformed(cause: &str, line: u32) -> Failure {
    let problem = Problem::error(
        format!("This cannot be read as YAML: {cause}."),
        "Check the indentation, brackets and quotes. Put a value in single quotes if it holds “: ” or starts with a mark.",
    );
    Failure::Syntax(problem.on_line(line))
}

/// Non-breaking spaces between YAML's own marks show that all of them stand for ordinary spaces.
fn without_hard_spaces(source: &str) -> Cow<'_, str> {
    let is_structural = |(at, _): (usize, &str)| {
        let before = source[..at].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with(['\n', ':', '{', '['])
    };
    match !source.is_ascii() && source.match_indices(HARD_SPACES).any(is_structural) {
        true => text::with_ordinary_spaces(source),
        false => source.into(),
    }
}

/// What a tab may stand for. Where spaces indent too, it is wider than they are.
fn tab_widths(source: &str) -> &'static [usize] {
    match source.contains('\t') {
        true if source.contains("\n  ") || source.contains("\t  ") => &[4, 8, 2],
        true => &[2, 4],
        false => &[],
    }
}

fn without_tabs(source: &str, width: usize) -> String {
    let line = |line: &str| {
        let (margin, words) = line.split_at(line.len() - line.trim_start_matches([' ', '\t']).len());
        let words = words.replacen(":\t", ": ", 1);
        let words =
            words.strip_prefix("-\t").map_or_else(|| words.clone(), |item| format!("{:width$}{item}", "-"));
        margin.replace('\t', &" ".repeat(width)) + &words
    };
    source.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// Lets `path: {{ inputs.name }}.csv` be written without quotes.
fn hide_templates(source: &str) -> String {
    let hide = |c| HIDDEN.iter().find(|(shown, _)| *shown == c).map_or(c, |(_, hidden)| *hidden);
    let mut hidden = String::with_capacity(source.len());
    for mut rest in source.split_inclusive('\n') {
        while let Some(start) = rest.find("{{")
            && let Some(length) = rest[start..].find("}}")
        {
            hidden.push_str(&rest[..start]);
            hidden.extend(rest[start..start + length + 2].chars().map(hide));
            rest = &rest[start + length + 2..];
        }
        hidden.push_str(rest);
    }
    hidden
}

/// The parser drops comments. They are whatever follows a `#` that is in no value.
fn comments<'a>(source: &'a str, scalars: &[(Span, ScalarStyle)], first_line: u32) -> Vec<(u32, &'a str)> {
    let mut found = Vec::new();
    let mut scalars = scalars.iter().peekable();
    for (number, line) in (1..).zip(source.split('\n')).filter(|(_, line)| line.contains('#')) {
        let marks = line.char_indices().enumerate().filter(|(_, (_, character))| *character == '#');
        for (column, (at, _)) in marks {
            let here = (number, column);
            while scalars.next_if(|(span, _)| (span.end.line(), span.end.col()) <= here).is_some() {}
            let in_value = scalars.peek().is_some_and(|(span, style)| {
                // The span of a quoted value runs on over the comment after it.
                let quote = match style {
                    ScalarStyle::SingleQuoted => Some('\''),
                    ScalarStyle::DoubleQuoted => Some('"'),
                    _ => None,
                };
                let is_after = quote.is_some_and(|quote| {
                    span.end.line() == number
                        && line[..at].trim_end().ends_with(quote)
                        && line.rfind(quote) < Some(at)
                });
                (span.start.line(), span.start.col()) <= here && !is_after
            });
            if !in_value {
                let line_of_file = first_line.saturating_add(text::line_number(number - 1));
                found.push((line_of_file, line[at..].trim_start_matches('#').trim()));
                break;
            }
        }
    }
    found.retain(|(_, comment)| !comment.is_empty());
    found
}
