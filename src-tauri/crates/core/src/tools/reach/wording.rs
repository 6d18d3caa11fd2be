//! What a request says that it does. Many services take a POST for everything, and name the deed in it.

use crate::tools::args::Arguments;
use crate::tools::fields::{self, Sent, words_of};
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::tool::{Doubt, UNKNOWN_CLOSE, UNKNOWN_OPEN};
use serde_json::Value;

const DELETING: &str = "delete del remove destroy purge erase wipe trash truncate expunge unlink";
const PERMITTING: &str = "permission permissions acl acls role roles privilege privileges collaborator \
    collaborators share unshare sharing iam chmod";
/// These change permissions where they go with the word “access”.
const GRANTING: &str = "grant revoke set update change add remove";
const ASKING: &str = "get list search query check test describe";
/// The last word of a field or a header that names the deed.
const NAMING_THE_DEED: &str =
    "operation op action method command cmd verb function do target soapaction override";

fn is_among(known: &str, word: &str) -> bool {
    known.split(' ').any(|it| it == word)
}

fn has(known: &str, name: &str) -> bool {
    words_of(name).iter().any(|word| is_among(known, word))
}

fn only_asks(name: &str) -> bool {
    words_of(name).iter().any(|word| is_among(ASKING, word)) && !has(GRANTING, name)
}

fn permits(name: &str) -> bool {
    let is_access = has("access", name) && (has(GRANTING, name) || words_of(name).len() == 1);
    (has(PERMITTING, name) || is_access) && !only_asks(name)
}

/// The doubt that puts the request under the rules about what its words say.
pub(super) fn doubt(with: &Args) -> Option<Doubt> {
    let url = without_unknowns(&with.text("url"));
    let (address, query) = url.split_once('?').unwrap_or((url.as_str(), ""));
    let path =
        address.split_once("://").map_or(address, |(_, rest)| rest.split_once('/').map_or("", |it| it.1));
    let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    let sent = values(with, query);
    let named = sent.iter().flat_map(deeds_in);
    let deeds: Vec<String> = segments.iter().map(|it| (*it).to_owned()).chain(named).collect();

    let deleting = deeds.iter().find(|name| has(DELETING, name));
    let deleting = deleting.or_else(|| sent.iter().find(|it| marks_deleted(it)).map(|it| &it.name));
    let is_look_up = matches!(with.text("method").trim().to_uppercase().as_str(), "GET" | "HEAD" | "")
        && with.get("body").is_none_or(Value::is_null)
        || segments.last().is_some_and(|last| is_among(ASKING, last));
    // Whoever asks about permissions has them in the path too.
    let permitting = deeds[if is_look_up { segments.len() } else { 0 }..].iter().find(|name| permits(name));
    let is_about_people = has("user users member members account accounts", path);
    let sets_rights = |it: &&Sent| {
        let field = it.pointer.strip_prefix("/body").map(|_| words_of(&it.name).concat()).unwrap_or_default();
        is_among("permission permissions acl isadmin", &field)
            || is_about_people && is_among("role roles", &field)
    };
    let permitting = permitting.or_else(|| sent.iter().find(sets_rights).map(|it| &it.name));

    let said: Vec<String> = deleting.into_iter().chain(permitting).map(|word| format!("“{word}”")).collect();
    let effects = [deleting.and(Some(Effect::Delete)), deleting.and(Some(Effect::Write))];
    (!said.is_empty()).then(|| Doubt {
        why: format!("Countersign finds {} in the request", said.join(" and ")),
        effects: effects.into_iter().chain([permitting.and(Some(Effect::Permission))]).flatten().collect(),
    })
}

/// A value that is not known yet is described in words, which are not the request's.
fn without_unknowns(text: &str) -> String {
    let mut parts = text.split(UNKNOWN_OPEN);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |known, part| known + part.split_once(UNKNOWN_CLOSE).map_or("", |it| it.1))
}

fn values(with: &Args, query: &str) -> Vec<Sent> {
    let form = |pointer: &str, text: &str| -> Vec<Sent> {
        let pairs = url::form_urlencoded::parse(text.as_bytes());
        pairs.map(|(name, value)| Sent::named(pointer, &name, &value)).collect()
    };
    let mut all = form("/query", query);
    for place in ["query", "headers", "body"] {
        let pointer = format!("/{place}");
        all.extend(match with.get(place) {
            Some(Value::String(text)) => match serde_json::from_str::<Value>(text) {
                Ok(json) => fields::sent(&pointer, &json),
                Err(_) if text.contains(['<', '{']) => vec![Sent::named(&pointer, "", text)],
                Err(_) => form(&pointer, text.trim()),
            },
            Some(json) => fields::sent(&pointer, json),
            None => Vec::new(),
        });
    }
    all
}

/// The names of deeds in one value: `operation=delete`, a mutation's fields, or the elements of an XML body.
fn deeds_in(sent: &Sent) -> Vec<String> {
    let value = without_unknowns(&sent.value);
    let value = value.trim();
    if sent.name.is_empty() && value.starts_with('<') {
        let tags: Vec<&str> = value.split('<').map(str::trim).collect();
        let holders = tags.windows(2).filter(|pair| pair[0].ends_with('>') && !pair[1].starts_with('/'));
        let names = holders.filter_map(|pair| pair[0].split([' ', '\n', '>']).next());
        names.filter(|name| !name.starts_with('/')).map(String::from).collect()
    } else if matches!(sent.name.as_str(), "" | "query") && value.contains('{') && has("mutation", value) {
        outermost_fields(value)
    } else {
        let names_deed = words_of(&sent.name).last().is_some_and(|last| is_among(NAMING_THE_DEED, last));
        (names_deed && !value.contains(' ')).then(|| value.to_owned()).into_iter().collect()
    }
}

/// Of a GraphQL document, less their arguments and what they give back.
fn outermost_fields(document: &str) -> Vec<String> {
    let (mut depth, mut outermost) = (0, String::new());
    for part in document.replace("\\\\", "").replace("\\\"", "").split('"').step_by(2) {
        for letter in part.chars() {
            // Two for a bracket, so that an operation's variables are never at the depth of its fields.
            depth += match letter {
                '{' => 1,
                '}' => -1,
                '(' => 2,
                ')' => -2,
                _ => 0,
            };
            outermost.push(if depth == 1 && (letter.is_alphanumeric() || letter == '_') {
                letter
            } else {
                ' '
            });
        }
    }
    outermost.split_whitespace().map(String::from).collect()
}

/// `?delete`, `_destroy: true` or `Status: DELETED`.
fn marks_deleted(sent: &Sent) -> bool {
    let (name, value) = (words_of(&sent.name).concat(), sent.value.to_lowercase());
    let is_filter = !sent.pointer.starts_with("/body");
    let is_on = !is_among("false 0 no null [] {}", &value) && (is_filter || !value.is_empty());
    is_on && (is_among(DELETING, &name) || !is_filter && is_among("deleted isdeleted trashed", &name))
        || !is_filter && is_among("status state", &name) && value == "deleted"
}
