//! A plan or a comparison as one HTML page that needs no other file, runs no script and prints well.

mod drawing;

use super::{Change, Comparison, FieldStyle, Part, PartField, PartKind, PartStatus, TextMark, sentences};
use crate::plan::Plan;
use crate::tool::Catalog;
use crate::visible::reveal;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

pub const STYLE: &str = include_str!("page.css");

/// `old` is the version to compare with. `facts` are labelled lines for the head: the version, who signed it.
pub fn page(old: Option<&Plan>, new: &Plan, facts: &[(String, String)], tools: &dyn Catalog) -> String {
    let comparison = super::compare(old.unwrap_or(new), new, tools);
    let title = comparison.parts.first().map(|part| part.title.text()).unwrap_or_default();
    let mut rows: String = facts.iter().map(|(label, value)| row(label, &text(value))).collect();
    rows += &row("Risk", comparison.new_risk.label());
    let mut parts = comparison.parts.iter().map(|part| self::part(part, old.is_some()));
    format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <title>{}</title><style>{STYLE}</style></head>\n<body><main>{}<dl class=\"facts\">{rows}</dl>{}{}{}</main></body></html>\n",
        text(&title),
        parts.next().unwrap_or_default(),
        old.map(|_| summary(&comparison)).unwrap_or_default(),
        parts.collect::<String>(),
        drawing::graph(&super::merged(old.unwrap_or(new), new), &comparison),
    )
}

fn summary(comparison: &Comparison) -> String {
    let verdict = match (comparison.material, comparison.changes.is_empty()) {
        (true, _) => "These changes need a new approval.",
        (false, false) => "These changes are only cosmetic.",
        (false, true) => "Nothing changed.",
    };
    let item = |change: &Change| {
        let kind = if change.material { "Material" } else { "Cosmetic" };
        format!("<li>{} <small>{kind}. {}</small></li>\n", text(&change.sentence), text(&change.reason))
    };
    let items: String = comparison.changes.iter().map(item).collect();
    format!("<section class=\"summary\"><h2>What changed</h2><p>{verdict}</p><ol>{items}</ol></section>\n")
}

fn part(part: &Part, comparing: bool) -> String {
    let tag = status(part).filter(|_| comparing).map(|word| format!(" <span class=\"tag\">{word}</span>"));
    let title = marked(&part.title) + &tag.unwrap_or_default();
    let fields: String = part.fields.iter().map(field).collect();
    match part.kind {
        PartKind::Title => format!("<header><h1>{}</h1>{fields}</header>\n", marked(&part.title)),
        PartKind::Settings | PartKind::Section => format!("<section><h2>{title}</h2>{fields}</section>\n"),
        PartKind::Check => format!("<section class=\"step\"><h3>Check: {title}</h3>{fields}</section>\n"),
        PartKind::Step => format!(
            "<section class=\"step\" style=\"margin-left:{}em\"><h3><span class=\"number\">{}</span> {title}{}</h3>{fields}</section>\n",
            part.depth.min(6) * 2,
            part.new_number.as_deref().unwrap_or("–"),
            part.new_risk.map(|risk| format!(" <small>{}</small>", risk.label())).unwrap_or_default(),
        ),
    }
}

/// What happened to the part, in a word or two.
fn status(part: &Part) -> Option<&'static str> {
    match (part.status, part.moved) {
        (PartStatus::Added, _) => Some("Added"),
        (PartStatus::Removed, _) => Some("Removed"),
        (PartStatus::Changed, true) => Some("Changed and moved"),
        (PartStatus::Changed, false) => Some("Changed"),
        (PartStatus::Same, moved) => moved.then_some("Moved"),
    }
}

fn field(field: &PartField) -> String {
    match (field.style, &field.markdown) {
        (FieldStyle::Prose, Some(source)) => format!("<div class=\"prose\">{}</div>", markdown(source)),
        (FieldStyle::Prose, None) => format!("<p class=\"lines\">{}</p>", marked(field)),
        (FieldStyle::Action, _) => format!("<p class=\"lines action\">{}</p>", marked(field)),
        (FieldStyle::Value, _) => format!("<dl>{}</dl>", row(&field.label, &marked(field))),
    }
}

fn row(label: &str, html: &str) -> String {
    format!("<dt>{}</dt><dd class=\"lines\">{html}</dd>", text(label))
}

fn marked(field: &PartField) -> String {
    let piece = |piece: &super::MarkedText| match piece.mark {
        TextMark::Same => text(&piece.text),
        TextMark::Added => format!("<ins>{}</ins>", text(&piece.text)),
        TextMark::Removed => format!("<del>{}</del>", text(&piece.text)),
    };
    field.pieces.iter().map(piece).collect()
}

/// Any text as HTML that shows exactly that text.
pub fn text(text: &str) -> String {
    reveal(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Markdown in which HTML, links and images are only text.
fn markdown(source: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let raw = |html: String| Event::InlineHtml(html.into());
    let mut targets = Vec::new();
    let events = Parser::new_ext(source, options).map(|event| match event {
        Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => raw(text(&words)),
        Event::Code(words) => raw(format!("<code>{}</code>", text(&words))),
        Event::TaskListMarker(ticked) => raw(if ticked { "☑ " } else { "☐ " }.into()),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        Event::Start(Tag::Heading { .. }) => raw("<h3>".into()),
        Event::End(TagEnd::Heading(_)) => Event::End(TagEnd::Heading(HeadingLevel::H3)),
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            targets.push(dest_url);
            raw(String::new())
        }
        Event::End(TagEnd::Link | TagEnd::Image) => {
            raw(format!(" <small>({})</small>", text(&targets.pop().unwrap_or("".into()))))
        }
        other => other,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

fn cut(words: &str, longest: usize) -> String {
    text(&sentences::shortened(words, longest))
}
