//! Takes the secrets out of what a call gives.

use super::arguments::EVERY_ROW;
use super::{Concealed, Vault, has_stand_in, without};
use crate::tools::connections::{Connection, Service, secrets};
use crate::tools::{Output, Preview, ToolError};
use countersign_model::credentials::{self, HIDDEN, Naming};
use countersign_model::plan::ASK_MODEL;
use countersign_model::table::{Column, Table};
use serde_json::{Map, Value};
use std::ops::Range;

/// These give what is on this computer, or a model's words, and issue nothing.
const NO_SERVICE: [&str; 4] = ["file.", "table.", "data.", ASK_MODEL];
/// A shorter secret would be found in every number and word.
const SHORTEST: usize = 4;
/// A list of accounts can hold any number. All are hidden where they stand, and this many also wherever they recur.
const MOST_LEARNT: usize = 1_000;

/// Finds the secrets that the whole process knows, and those that only one call has to do with.
#[derive(Default)]
pub(crate) struct Finder {
    own: Vec<String>,
    /// The text comes from a service, which may have issued a credential in it.
    is_reply: bool,
}

impl Finder {
    pub(crate) fn of<'a>(own: impl IntoIterator<Item = &'a str>) -> Self {
        let own = own.into_iter().filter(|secret| secret.len() >= SHORTEST).flat_map(secrets::spellings);
        Self { own: own.collect(), is_reply: false }
    }

    pub(crate) fn text(&self, text: &str) -> String {
        without(text, self.spans(text))
    }

    fn spans(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans = secrets::find(text);
        for own in &self.own {
            let is_word = |start: &usize| {
                let (before, after) = (&text[..*start], &text[start + own.len()..]);
                !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
            };
            let starts = text.match_indices(own.as_str()).map(|(start, _)| start);
            let starts = starts.filter(|start| credentials::is_distinctive(own) || is_word(start));
            spans.extend(starts.map(|start| start..start + own.len()));
        }
        if self.is_reply {
            spans.extend(credentials::in_reply(text));
        }
        spans
    }

    pub(crate) fn error(&self, error: ToolError) -> ToolError {
        ToolError { message: self.text(&error.message), hint: self.text(&error.hint), ..error }
    }

    fn is_issued(&self, name: &str, value: &Value) -> bool {
        self.is_reply
            && match value {
                Value::String(text) => credentials::is_issued(name, text),
                Value::Number(number) => {
                    number.to_string().len() >= SHORTEST && credentials::naming(name) == Some(Naming::Sure)
                }
                _ => false,
            }
    }

    fn collect_issued(&self, name: &str, value: &Value, found: &mut Vec<String>) {
        match value {
            Value::String(text) if self.is_issued(name, value) => found.push(text.clone()),
            Value::String(text) => {
                found.extend(credentials::in_reply(text).into_iter().map(|it| text[it].into()))
            }
            Value::Array(items) => {
                items.iter().for_each(|it| self.collect_issued(name_of_item(name), it, found))
            }
            Value::Object(fields) => {
                let is_data = has_ordinary_session(name, fields);
                fields
                    .iter()
                    .for_each(|(key, it)| self.collect_issued(name_of_field(name, key, is_data), it, found));
            }
            _ => {}
        }
    }

    fn hide(&self, vault: &Vault, name: &str, value: &mut Value) {
        let is_issued = self.is_issued(name, value);
        let shown = match value {
            _ if is_issued => HIDDEN.to_owned(),
            Value::String(text) => match self.spans(text) {
                spans if spans.is_empty() && !has_stand_in(text) => return,
                spans => without(text, spans),
            },
            Value::Number(number) if !secrets::find(number.as_str()).is_empty() => HIDDEN.to_owned(),
            Value::Array(items) => {
                return items.iter_mut().for_each(|it| self.hide(vault, name_of_item(name), it));
            }
            Value::Object(fields) => {
                let is_data = has_ordinary_session(name, fields);
                fields
                    .iter_mut()
                    .for_each(|(key, it)| self.hide(vault, name_of_field(name, key, is_data), it));
                if fields.keys().any(|key| !secrets::find(key).is_empty()) {
                    let hidden = |(key, field): (String, Value)| (Self::default().text(&key), field);
                    *fields = std::mem::take(fields).into_iter().map(hidden).collect();
                }
                return;
            }
            _ => return,
        };
        *value = vault.stand_in(&shown, value).into();
    }

    fn hide_table(&self, vault: &Vault, table: &Table) -> Table {
        let hidden = |(name, column): (&String, &Column)| {
            if self.own.is_empty() && !may_hold_secret(name, column) {
                return (name.clone(), column.clone());
            }
            let cells = column.iter().map(|cell| {
                let mut value = cell.to_json();
                self.hide(vault, name, &mut value);
                value
            });
            (Self::default().text(name), cells.collect())
        };
        Table::new(table.len(), table.columns().map(hidden))
    }
}

/// Whether the column can have a known secret or a stand-in. All its cells are searched at once.
pub(crate) fn may_hold_secret(name: &str, column: &Column) -> bool {
    [name, column.all_text()].into_iter().any(|text| has_stand_in(text) || !secrets::find(text).is_empty())
}

impl Vault {
    /// For a part of a reply that a person has typed in.
    pub(crate) fn hide_supplied(&self, name: &str, value: &mut Value) {
        Finder { is_reply: true, ..Finder::default() }.hide(self, name, value);
    }
}

fn name_of_item(list: &str) -> &str {
    list.strip_suffix('s').unwrap_or(list)
}

/// The session of a table's row or of a purchase is an id like any other.
fn has_ordinary_session(record: &str, fields: &Map<String, Value>) -> bool {
    fields.keys().any(|key| credentials::names_session(key))
        && (["row", "payment"].contains(&record)
            || fields.keys().map(String::as_str).chain([record]).any(credentials::is_about_purchase))
}

/// In `{"api_key": {"id": …, "value": …}}` the outer name speaks for the value.
fn name_of_field<'a>(record: &'a str, key: &'a str, has_ordinary_session: bool) -> &'a str {
    if ["value", "key"].iter().any(|it| key.eq_ignore_ascii_case(it)) {
        record
    } else if has_ordinary_session && credentials::names_session(key) {
        "id"
    } else {
        key
    }
}

impl Concealed {
    /// For what is said about the call.
    pub(crate) fn finder(&self) -> Finder {
        Finder::of(self.pieces.iter().map(String::as_str))
    }

    pub(crate) fn hide_result(
        &self,
        tool: &str,
        connection: Option<&Connection>,
        mut result: Result<Output, ToolError>,
    ) -> Result<Output, ToolError> {
        // A password that is an ordinary word is a secret only where its own service may be repeating it.
        // A database's rows and a model's answers never do.
        let may_echo = |it: &&Connection| {
            result.is_err() || !matches!(it.service, Service::Postgres(_) | Service::Model(_))
        };
        let word = connection.filter(may_echo).and_then(|it| secrets::ordinary(it.secret.as_ref()?));
        let own = self.pieces.iter().map(String::as_str).chain(word.as_deref().map(String::as_str));
        let finder =
            Finder { is_reply: !NO_SERVICE.iter().any(|it| tool.starts_with(it)), ..Finder::of(own) };
        let output = match &mut result {
            Ok(output) => Some(output),
            Err(error) => error.output.as_deref_mut(),
        };
        if let Some(Output { value, table, .. }) = output {
            // A cell that a later step signs in with is found by its place in the list.
            if let Some(table) = table.take_if(|_| !self.issues.is_empty()) {
                value["rows"] = table.to_json();
            }
            let used = self.issues.iter().filter_map(|pointer| value.pointer(pointer)?.as_str());
            let mut issued: Vec<String> =
                used.map(str::trim).filter(|it| !it.contains(['\n', '{'])).map(String::from).collect();
            if finder.is_reply {
                finder.collect_issued("", value, &mut issued);
            }
            let distinctive = issued.iter().filter(|secret| credentials::is_distinctive(secret));
            distinctive.take(MOST_LEARNT).for_each(|secret| self.vault.learn_issued(secret));
            finder.hide(&self.vault, "", value);
            table.iter_mut().for_each(|table| *table = finder.hide_table(&self.vault, table));
            // What is read from a file to sign in with is hidden whole, however ordinary it looks.
            for pointer in self.issues.iter().filter(|_| !finder.is_reply) {
                match (pointer.strip_prefix(EVERY_ROW), value.get_mut("rows").and_then(Value::as_array_mut)) {
                    (Some(cell), Some(rows)) => rows.iter_mut().for_each(|row| self.hide_at(row, cell)),
                    _ => self.hide_at(value, pointer),
                }
            }
        }
        result.map_err(|error| finder.error(error))
    }

    fn hide_at(&self, value: &mut Value, pointer: &str) {
        let is_plain = |it: &&mut Value| it.is_number() || it.as_str().is_some_and(|it| !has_stand_in(it));
        if let Some(secret) = value.pointer_mut(pointer).filter(is_plain) {
            *secret = self.vault.stand_in(HIDDEN, secret).into();
        }
    }

    pub(crate) fn hide_preview(&self, mut preview: Preview) -> Preview {
        let finder = self.finder();
        let hide = |text: &mut String| *text = finder.text(text);
        preview.texts_mut().into_iter().for_each(hide);
        preview
    }
}
