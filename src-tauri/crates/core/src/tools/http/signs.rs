//! What a reply says about its pages, gathered from wherever services put it, and the lists that it is about.

use crate::tools::args::as_text;
use countersign_model::credentials::plain_name;
use countersign_model::tool::pointer_to;
use serde_json::Value;
use std::collections::BTreeMap;

/// Fields that hold facts about a list, and none of its items.
const ABOUT: &[&str] = &[
    "meta",
    "metadata",
    "responsemetadata",
    "paging",
    "page",
    "pages",
    "pageinfo",
    "pagecontext",
    "resultinfo",
    "info",
    "links",
    "link",
    "cursor",
    "cursors",
    "next",
    "nextpage",
];
const HEADERS: &[(&str, &str)] = &[
    ("x-next-page", "nextpage"),
    ("x-next-cursor", "nextcursor"),
    ("x-has-more", "hasmore"),
    ("x-page", "page"),
    ("x-per-page", "perpage"),
    ("x-total-pages", "totalpages"),
    ("x-wp-totalpages", "totalpages"),
    ("x-total-count", "totalcount"),
    ("x-total", "totalcount"),
    ("x-wp-total", "totalcount"),
    ("x-pagination-total-count", "totalcount"),
    ("x-pagination-page-count", "totalpages"),
];
/// The sign for a position that a header gives in an unknown way.
pub(super) const HEADER_POSITION: &str = "headerposition";

pub(super) fn is_paging(name: &str) -> bool {
    let name = plain_name(name);
    ABOUT.contains(&name.as_str()) || name.contains("pagination")
}

/// Whether a plain name says where a list goes on, however the service wants to be told.
fn is_position(name: &str) -> bool {
    let ends = ["token", "cursor", "marker", "key", "page", "offset", "start", "index", "position", "batch"];
    let is_next = name.contains("next") && ends.iter().any(|end| name.ends_with(end));
    // A sync token is for the changes that are yet to be made.
    (is_next && !name.contains("sync"))
        || name.contains("continuation")
        || name.starts_with("lastevaluated")
        || ["paginationtoken", "paginationkey", "resumptiontoken", "sforcelocator"].contains(&name)
}

/// The lists of data in a value, each with its JSON pointer.
pub(super) fn lists(value: &Value) -> Vec<(String, &[Value])> {
    fn visit<'a>(at: String, value: &'a Value, found: &mut Vec<(String, &'a [Value])>) {
        match value {
            Value::Array(items) => found.push((at, items)),
            Value::Object(fields) => {
                for (name, field) in fields {
                    let is_links = field[0].get("rel").or(field[0].get("relation")).is_some();
                    if !(is_paging(name) && (field.is_object() || is_links)) {
                        visit(pointer_to(&at, name), field, found);
                    }
                }
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    visit(String::new(), value, &mut found);
    found
}

struct Sign {
    plain: String,
    name: String,
    text: String,
}

pub(super) struct Signs(Vec<Sign>);

impl Signs {
    pub(super) fn of(holder: &Value, headers: Option<&BTreeMap<String, String>>) -> Self {
        let mut signs = Self(Vec::new());
        signs.gather("", holder);
        let header = |name: &str| headers.and_then(|headers| headers.get(name));
        for (name, plain) in HEADERS {
            header(name).into_iter().for_each(|text| signs.add("", plain, text));
        }
        header("link")
            .and_then(|links| next_link(links))
            .into_iter()
            .for_each(|to| signs.add("", "linkheader", to));
        for (_, text) in headers.into_iter().flatten().filter(|(name, _)| is_position(&plain_name(name))) {
            signs.add("", HEADER_POSITION, text);
        }
        // `0-24/3573`
        let range = header("content-range").filter(|range| !range.starts_with("bytes"));
        if let Some((_, total)) = range.and_then(|range| range.split_once('/')) {
            signs.add("", "totalcount", total);
        }
        signs
    }

    fn add(&mut self, prefix: &str, name: &str, text: &str) {
        let plain = format!("{prefix}{}", plain_name(name));
        self.0.push(Sign { plain, name: name.into(), text: text.trim().into() });
    }

    fn gather(&mut self, prefix: &str, value: &Value) {
        for (name, field) in value.as_object().into_iter().flatten() {
            match field {
                Value::Object(_) if is_paging(name) => {
                    let plain = plain_name(name);
                    self.gather(if plain.starts_with("next") { &plain } else { "" }, field);
                }
                Value::Array(links) if is_paging(name) => {
                    for link in
                        links.iter().filter(|link| link["rel"] == "next" || link["relation"] == "next")
                    {
                        self.add("next", "link", &as_text(link.get("href").unwrap_or(&link["url"])));
                    }
                }
                Value::Object(key) if !key.is_empty() && is_position(&plain_name(name)) => {
                    self.add(prefix, name, &field.to_string());
                }
                Value::Object(_) | Value::Array(_) => {}
                single => self.add(prefix, name, &as_text(single)),
            }
        }
    }

    fn all<'a>(&'a self, names: &[&str]) -> impl Iterator<Item = &'a Sign> {
        names.iter().flat_map(|name| self.0.iter().filter(move |sign| sign.plain == *name))
    }

    /// Also if it is empty, which is how a last page says that none follows.
    pub(super) fn has(&self, names: &[&str]) -> bool {
        self.all(names).next().is_some()
    }

    /// As the reply spells it.
    pub(super) fn name(&self, names: &[&str]) -> Option<&str> {
        self.all(names).next().map(|sign| sign.name.as_str())
    }

    pub(super) fn text(&self, names: &[&str]) -> Option<&str> {
        self.all(names).map(|sign| sign.text.as_str()).find(|text| is_filled(text))
    }

    pub(super) fn has_position(&self) -> bool {
        self.0.iter().any(|sign| is_position(&sign.plain) && is_filled(&sign.text))
    }

    pub(super) fn number(&self, names: &[&str]) -> Option<u64> {
        self.all(names).find_map(|sign| sign.text.parse().ok())
    }

    pub(super) fn yes_or_no(&self, names: &[&str]) -> Option<bool> {
        self.all(names).find_map(|sign| sign.text.parse().ok())
    }
}

fn is_filled(text: &str) -> bool {
    !["", "0", "-1", "false", "true", "null"].contains(&text)
}

/// The target of `rel="next"` in a `Link` header. An address can hold commas, but no angle brackets.
fn next_link(links: &str) -> Option<&str> {
    links.split('<').filter_map(|link| link.split_once('>')).find_map(|(target, parameters)| {
        let parameters = parameters.to_lowercase().replace(['"', '\''], "");
        let says = |name: &str, word: &str| {
            let mut pairs = parameters.split([';', ',']).filter_map(|pair| pair.split_once('='));
            pairs.any(|(key, words)| key.trim() == name && words.split_whitespace().any(|it| it == word))
        };
        (says("rel", "next") && !says("results", "false")).then_some(target)
    })
}
