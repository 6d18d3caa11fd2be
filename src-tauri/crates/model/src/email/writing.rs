//! A letter as HTML, and as its plain-text twin.

use super::marks::with_plain_line_ends;
use super::{EmailBlock, EmailColumn, EmailTable, Letter};
use crate::outcome::view::TextPart;
use crate::words::one_line;

// Mail programs drop style sheets. No colour is set for text, so that their dark modes work.
const PAGE: &str =
    "font-family:-apple-system,'Segoe UI',Helvetica,Arial,sans-serif;font-size:15px;line-height:1.5";
const BLOCK: &str = "margin:0 0 14px";
const THIN_RULE: &str = "border-bottom:1px solid #d0d0d0";
const THICK_RULE: &str = "border-bottom:2px solid #808080";

impl Letter {
    pub fn text(&self) -> String {
        let plain = |parts: &[TextPart]| parts.iter().map(|it| it.text.as_str()).collect::<String>();
        let written = |block: &EmailBlock| match block {
            EmailBlock::Paragraph { text } | EmailBlock::Heading { text, .. } => plain(text),
            EmailBlock::List { first, items } => {
                let lines = (0..).zip(items).map(|(at, item)| {
                    let mark = first.map_or("- ".into(), |first| format!("{}. ", first + at));
                    let indent = format!("\n{}", " ".repeat(mark.len()));
                    mark + &plain(item).replace('\n', &indent)
                });
                lines.collect::<Vec<_>>().join("\n")
            }
            EmailBlock::Table { table } => table_as_text(table),
        };
        // Some servers take a lone carriage return for the end of a line, and so of the message.
        with_plain_line_ends(&self.blocks.iter().map(written).collect::<Vec<_>>().join("\n\n"))
    }

    pub fn html(&self) -> String {
        let written = |block: &EmailBlock| match block {
            EmailBlock::Paragraph { text } => {
                format!("<p style=\"{BLOCK};white-space:pre-wrap\">{}</p>\n", parts_as_html(text))
            }
            EmailBlock::Heading { is_small, text } => {
                let (tag, size) = if *is_small { ("h2", 16) } else { ("h1", 20) };
                format!("<{tag} style=\"{BLOCK};font-size:{size}px\">{}</{tag}>\n", parts_as_html(text))
            }
            EmailBlock::List { first, items } => {
                let items: String =
                    items.iter().map(|it| format!("<li>{}</li>\n", parts_as_html(it))).collect();
                match first {
                    Some(first) => format!("<ol start=\"{first}\" style=\"{BLOCK}\">\n{items}</ol>\n"),
                    None => format!("<ul style=\"{BLOCK}\">\n{items}</ul>\n"),
                }
            }
            EmailBlock::Table { table } => table_as_html(table),
        };
        let blocks: String = self.blocks.iter().map(written).collect();
        format!(
            "<!DOCTYPE html>\n<html><head><meta charset=\"utf-8\"></head><body>\n\
             <div style=\"{PAGE}\">\n{blocks}</div>\n</body></html>\n"
        )
    }
}

fn escaped(text: &str) -> String {
    quick_xml::escape::partial_escape(with_plain_line_ends(text)).replace('\n', "<br>")
}

fn parts_as_html(parts: &[TextPart]) -> String {
    let written = |part: &TextPart| match part.bold {
        true => format!("<strong>{}</strong>", escaped(&part.text)),
        false => escaped(&part.text),
    };
    parts.iter().map(written).collect()
}

fn names(table: &EmailTable) -> Vec<String> {
    table.columns.iter().map(|it| it.name.clone()).collect()
}

fn table_as_html(table: &EmailTable) -> String {
    let row = |cells: &[String], tag: &str, style: &str| {
        let cell = |(text, column): (&String, &EmailColumn)| {
            let (side, wrapping) =
                if column.is_number { ("right", ";white-space:nowrap") } else { ("left", "") };
            let style = format!("padding:6px 12px;vertical-align:top;{style}{wrapping}");
            format!("<{tag} align=\"{side}\" style=\"{style}\">{}</{tag}>", escaped(text))
        };
        format!("<tr>{}</tr>\n", cells.iter().zip(&table.columns).map(cell).collect::<String>())
    };
    let head = row(&names(table), "th", THICK_RULE);
    let body: String = table.rows.iter().map(|cells| row(cells, "td", THIN_RULE)).collect();
    let foot =
        table.total.as_ref().map(|it| format!("<tfoot>{}</tfoot>\n", row(it, "td", "font-weight:bold")));
    format!(
        "<table cellspacing=\"0\" style=\"{BLOCK};border-collapse:collapse;font-size:inherit\">\n\
         <thead>{head}</thead>\n<tbody>\n{body}</tbody>\n{}</table>\n",
        foot.unwrap_or_default()
    )
}

fn table_as_text(table: &EmailTable) -> String {
    /// A longer cell sticks out, and does not widen every row.
    const WIDEST: usize = 60;
    let names = names(table);
    let all = || [&names].into_iter().chain(&table.rows).chain(&table.total);
    let width =
        |at: usize| all().map(|row| one_line(&row[at]).chars().count()).max().unwrap_or(0).min(WIDEST);
    let widths: Vec<usize> = (0..names.len()).map(width).collect();
    let rule: Vec<String> = widths.iter().map(|width| "-".repeat(*width)).collect();
    let line = |cells: &Vec<String>| {
        let cells = cells.iter().zip(&table.columns).zip(&widths).map(|((cell, column), &width)| {
            let cell = one_line(cell);
            if column.is_number { format!("{cell:>width$}") } else { format!("{cell:width$}") }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    let total = table.total.iter().flat_map(|total| [&rule, total]);
    [&names, &rule].into_iter().chain(&table.rows).chain(total).map(line).collect::<Vec<_>>().join("\n")
}
