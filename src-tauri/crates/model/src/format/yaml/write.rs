//! Writes YAML that reads back as the same values, whatever type is wanted where they stand.

use crate::format::text::indent;
use serde_json::Value;
use std::fmt::Write;

const WIDEST_ONE_LINE: usize = 80;

/// `key: value`, on one line where that reads well.
pub(in crate::format) fn entry(key: &str, value: &Value) -> String {
    format!("{}:{}", one_line_text(key, true), after_mark(value))
}

/// What follows the colon of a key or the dash of an item.
fn after_mark(value: &Value) -> String {
    let lines: Vec<String> = match value {
        // Even `null` would be text where a tool wants text.
        Value::Null => return String::new(),
        Value::String(text) => return format!(" {}", any_text(text)),
        _ if let Some(line) = flow(value, 2).filter(|line| line.len() <= WIDEST_ONE_LINE) => {
            return format!(" {line}");
        }
        Value::Array(items) => items.iter().map(item).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| entry(key, value)).collect(),
        Value::Bool(_) | Value::Number(_) => return format!(" {value}"),
    };
    format!("\n{}", indent(&lines.join("\n"), 2))
}

fn item(value: &Value) -> String {
    let written = after_mark(value);
    match written.strip_prefix("\n ") {
        Some(block) if value.is_object() => format!("-{block}"),
        _ => format!("-{written}"),
    }
}

fn flow(value: &Value, levels: usize) -> Option<String> {
    let inner = |value| flow(value, levels.checked_sub(1)?);
    Some(match value {
        Value::Null => return None,
        Value::String(text) if text.contains('\n') || text.len() > WIDEST_ONE_LINE => return None,
        Value::String(text) => one_line_text(text, true),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(inner).collect::<Option<Vec<_>>>()?.join(", "))
        }
        Value::Object(fields) if fields.is_empty() => "{}".into(),
        Value::Object(fields) => {
            let field =
                |(key, value): (&String, _)| Some(format!("{}: {}", one_line_text(key, true), inner(value)?));
            format!("{{ {} }}", fields.iter().map(field).collect::<Option<Vec<_>>>()?.join(", "))
        }
        Value::Bool(_) | Value::Number(_) => value.to_string(),
    })
}

/// Whether the character can stand in a file as itself, and be seen.
fn is_tame(character: char) -> bool {
    let is_invisible = matches!(character, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}'
        | '\u{fdd0}'..='\u{fdef}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    character == ' ' || !(character.is_control() || character.is_whitespace() || is_invisible)
}

fn one_line_text(text: &str, in_flow: bool) -> String {
    // Other programs read these as booleans, numbers or dates.
    let looks_typed = ["yes", "no", "on", "off", "y", "n"].iter().any(|word| text.eq_ignore_ascii_case(word))
        || !super::untyped(text).is_string()
        || text.starts_with(|c: char| c.is_ascii_digit()) && !text.ends_with(['s', 'm', 'h', 'd']);
    let is_plain = text.starts_with(|c: char| c.is_alphanumeric() || c == '/' || c == '_')
        && text.chars().all(is_tame)
        && !text.ends_with([' ', ':'])
        && ![": ", " #", "{{", "```"].iter().any(|marks| text.contains(marks))
        && !(in_flow && text.contains([',', '[', ']', '{', '}', ':', '?']));
    if is_plain && !looks_typed { text.into() } else { format!("\"{}\"", escaped(text)) }
}

fn escaped(text: &str) -> String {
    let mut written = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '"' | '\\' => written.extend(['\\', character]),
            '\n' => written.push_str("\\n"),
            '\t' => written.push_str("\\\t"),
            _ if is_tame(character) => written.push(character),
            _ => _ = write!(written, "\\u{:04x}", u32::from(character)),
        }
    }
    written
}

fn any_text(text: &str) -> String {
    if !text.contains('\n') {
        return one_line_text(text, false);
    }
    let is_fence = |line: &str| line.starts_with("```") || line.starts_with("~~~");
    let (body, header) = text.strip_suffix('\n').map_or((text, "|-"), |body| (body, "|"));
    let is_literal = !body.is_empty()
        && !body.starts_with([' ', '\n'])
        && !body.ends_with('\n')
        && body
            .split('\n')
            .all(|line| line.chars().all(is_tame) && !line.ends_with(' ') && !is_fence(line.trim_start()));
    if is_literal {
        return format!("{header}\n{}", indent(body, 2));
    }
    // An escaped line break joins lines. What starts the next is escaped so as to be neither indentation nor a fence.
    let line = |line: &str| match line.chars().next() {
        Some(' ') => format!("\\{}", escaped(line)),
        Some(mark @ ('`' | '~')) if is_fence(line) => {
            format!("\\x{:02x}{}", u32::from(mark), escaped(&line[1..]))
        }
        _ => escaped(line),
    };
    format!("\"{}\"", text.split_inclusive('\n').map(line).collect::<Vec<_>>().join("\\\n  "))
}
