//! Markdown and argument values as the plain text that a reader compares.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use serde_json::Value;

/// Markdown without its marks: a line for each block, bullets for lists, and link targets spelled out.
/// It keeps everything that [`crate::material::prose`] counts as meaning.
pub(super) fn markdown(source: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut parser = Parser::new_ext(source, options);
    let mut text = String::new();
    let mut lists: Vec<Option<u64>> = Vec::new();
    let mut links: Vec<(usize, String)> = Vec::new();
    let new_line = |text: &mut String| {
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
    };
    for event in parser.by_ref() {
        match event {
            Event::Text(words) | Event::Code(words) | Event::Html(words) | Event::InlineHtml(words) => {
                text.push_str(&words);
            }
            Event::SoftBreak => text.push(' '),
            Event::TaskListMarker(ticked) => text.push_str(if ticked { "☑ " } else { "☐ " }),
            Event::Start(Tag::List(start)) => lists.push(start),
            Event::End(TagEnd::List(_)) => drop(lists.pop()),
            Event::Start(Tag::Item) => {
                new_line(&mut text);
                text.push_str(&"    ".repeat(lists.len().saturating_sub(1)));
                match lists.last_mut() {
                    Some(Some(number)) => {
                        text.push_str(&format!("{number}. "));
                        *number += 1;
                    }
                    _ => text.push_str("• "),
                }
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                new_line(&mut text);
                if let CodeBlockKind::Fenced(language) = kind
                    && !language.is_empty()
                {
                    text.push_str(&format!("{language}:\n"));
                }
            }
            Event::Start(Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. }) => {
                links.push((text.len(), format!("{dest_url} {title}").trim().to_owned()));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if let Some((_, target)) = links.pop().filter(|(start, target)| text[*start..] != **target) {
                    text.push_str(&format!(" ({target})"));
                }
            }
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => text.push_str("~~"),
            Event::Start(Tag::TableCell) if !text.is_empty() && !text.ends_with('\n') => {
                text.push_str("  |  ")
            }
            Event::Start(_) | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::TableCell) => {}
            _ => new_line(&mut text),
        }
    }
    let mut definitions: Vec<String> = (parser.reference_definitions().iter())
        .map(|(label, link)| format!("{label}: {} {}", link.dest, link.title.as_deref().unwrap_or("")))
        .collect();
    definitions.sort();
    new_line(&mut text);
    text.push_str(&definitions.join("\n"));
    text.trim_end().to_owned()
}

/// One line of inline Markdown, likewise.
pub(super) fn line(source: &str) -> String {
    // The heading mark keeps a title such as "1. Pay" from being read as a list.
    markdown(&format!("# {} #", source.replace('\n', " ")))
}

/// A value without quotes or brackets: a line for each item of a list, and for each field.
pub(super) fn value(value: &Value, text: &dyn Fn(&str) -> String) -> String {
    let inner = |item| self::value(item, text);
    match value {
        Value::Null => "nothing".into(),
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.into(),
        Value::Number(number) => number.to_string(),
        Value::String(string) => text(string),
        Value::Array(items) => items.iter().map(inner).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => {
            fields.iter().map(|(key, item)| format!("{key}: {}", inner(item))).collect::<Vec<_>>().join(" · ")
        }
    }
}
