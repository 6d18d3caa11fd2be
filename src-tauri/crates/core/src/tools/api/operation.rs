//! One operation, and the request that a step's arguments make of it.

use super::PAGES;
use crate::tools::args::as_text;
use crate::tools::http::client::FORM;
use crate::tools::http::form;
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::tool::is_unknown;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use specta::Type;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename = "ApiOperation", deny_unknown_fields)]
pub struct Operation {
    pub method: String,
    /// With names in braces: `/refunds/{id}`.
    pub path: String,
    /// The arguments that are not a field of the content under their own name.
    pub parameters: Vec<Parameter>,
    /// The type of its content, if it takes any.
    pub content_type: Option<String>,
    /// The class that its method and words point to. It counts once a person has signed it.
    pub suggested: Effect,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename = "ApiParameter", deny_unknown_fields)]
pub struct Parameter {
    /// As a step writes it.
    pub argument: String,
    /// As the request does.
    pub name: String,
    pub place: Place,
    pub list: Encoding,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename = "ApiPlace", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Place {
    Path,
    Query,
    Header,
    /// One field of the content.
    Field,
    /// All of the content.
    Content,
}

/// How a list, or a set of named values, is written in an address.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename = "ApiEncoding", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Encoding {
    /// `a=1&a=2`
    Repeated,
    /// `a[]=1&a[]=2`, or `a[b]=1`
    Brackets,
    /// `a=1,2`
    Commas,
    Spaces,
    Bars,
}

impl Operation {
    /// The arguments of `http.request`. `schema` is that of the operation's own.
    pub(super) fn request(&self, with: &Args, schema: &Value) -> Result<Args, String> {
        let mut request = Args::from_iter([("method".into(), self.method.as_str().into())]);
        let (mut url, mut pairs) = (self.path.clone(), Vec::new());
        let (mut query, mut headers, mut fields) = (Map::new(), Map::new(), Map::new());
        for (argument, value) in with {
            let value = with_whole_numbers(value.clone(), &schema["properties"][argument]);
            let parameter = self.parameters.iter().find(|it| it.argument == *argument);
            let Some(Parameter { name, place, list, .. }) = parameter else {
                let own = if argument == PAGES { &mut request } else { &mut fields };
                own.insert(argument.clone(), value);
                continue;
            };
            match (place, list) {
                (Place::Path, _) => url = url.replace(&format!("{{{name}}}"), &escaped(name, &value, ",")?),
                (Place::Header, _) => _ = headers.insert(name.clone(), texts(&value).join(",").into()),
                (Place::Field, _) => _ = fields.insert(name.clone(), value),
                (Place::Content, _) => _ = request.insert("body".into(), value),
                (Place::Query, Encoding::Repeated) if value.is_object() => {
                    query.extend(value.as_object().cloned().unwrap_or_default());
                }
                (Place::Query, list) if value.is_array() && *list != Encoding::Brackets => {
                    pairs.push(list.pairs(name, &value)?);
                }
                (Place::Query, _) => _ = query.insert(name.clone(), value),
            }
        }
        if !pairs.is_empty() {
            url = format!("{url}?{}", pairs.join("&"));
        }
        let takes_whole = self.parameters.iter().any(|it| it.place == Place::Content);
        if let Some(kind) = self.content_type.as_ref().filter(|_| !takes_whole) {
            request.insert("body".into(), if is_form(kind) { self.as_form(fields)? } else { fields.into() });
        }
        if let Some(kind) = self.content_type.as_ref().filter(|_| request.contains_key("body")) {
            headers.insert("content-type".into(), kind.as_str().into());
            if let Some(text @ Value::String(_)) = request.get_mut("body").filter(|_| is_json(kind)) {
                *text = text.to_string().into();
            }
        }
        request.extend([
            ("url".into(), url.into()),
            ("query".into(), query.into()),
            ("headers".into(), headers.into()),
        ]);
        Ok(request)
    }

    /// `http.request` writes every list with brackets, so a form with any other list is given as its text.
    fn as_form(&self, fields: Args) -> Result<Value, String> {
        let encoding = |name: &str, value: &Value| {
            let is_plain = |items: &Vec<Value>| {
                !items.is_empty() && !items.iter().any(|it| it.is_array() || it.is_object())
            };
            let own = self.parameters.iter().find(|it| it.place == Place::Field && it.name == name);
            let list = own.map_or(Encoding::Repeated, |it| it.list);
            (list != Encoding::Brackets && value.as_array().is_some_and(is_plain)).then_some(list)
        };
        if fields.iter().all(|(name, value)| encoding(name, value).is_none()) {
            return Ok(fields.into());
        }
        let one = |(name, value): (String, Value)| match encoding(&name, &value) {
            Some(list) => list.pairs(&name, &value),
            None => form::encode(&Args::from_iter([(name, value)]), form::Place::Body),
        };
        Ok(fields.into_iter().map(one).collect::<Result<Vec<_>, _>>()?.join("&").into())
    }
}

impl Encoding {
    fn pairs(self, name: &str, list: &Value) -> Result<String, String> {
        let key = utf8_percent_encode(name, ESCAPED);
        let (sign, between) = match self {
            Self::Commas => (Some(','), ",".into()),
            Self::Spaces => (Some(' '), "%20".into()),
            Self::Bars => (Some('|'), "%7C".into()),
            _ => (None, format!("&{key}=")),
        };
        let is_split = |item: &&String| !is_unknown(item) && sign.is_some_and(|sign| item.contains(sign));
        if let Some(item) = texts(list).iter().find(is_split) {
            return Err(format!("The service would read “{item}” in “{name}” as several values."));
        }
        Ok(format!("{key}={}", escaped(name, list, &between)?))
    }
}

pub(super) fn is_json(content_type: &str) -> bool {
    content_type.split(';').next().is_some_and(|it| it.trim().ends_with("json"))
}

pub(super) fn is_form(content_type: &str) -> bool {
    content_type.starts_with(FORM)
}

fn texts(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().map(|item| as_text(item).into_owned()).collect()
}

/// For an address, where a blank would make it another address, or a request for everything.
fn escaped(name: &str, value: &Value, between: &str) -> Result<String, String> {
    let parts = texts(value);
    if parts.is_empty() || parts.iter().any(|part| part.trim().is_empty()) {
        return Err(format!("“{name}” is blank, and without it the request would mean something else."));
    }
    let one = |part: &String| {
        if is_unknown(part) { "‹›".into() } else { utf8_percent_encode(part, ESCAPED).to_string() }
    };
    Ok(parts.iter().map(one).collect::<Vec<String>>().join(between))
}

/// 12.50 × 100 is 1250.00 in a plan, and a service that wants a whole number takes only 1250.
fn with_whole_numbers(value: Value, schema: &Value) -> Value {
    match value {
        Value::Number(number) if schema["type"] == "integer" || schema["type"][0] == "integer" => {
            let text = number.to_string();
            let whole = text.split_once('.').filter(|(_, places)| places.bytes().all(|digit| digit == b'0'));
            whole.and_then(|(whole, _)| whole.parse().ok()).unwrap_or(number).into()
        }
        Value::Array(items) => {
            items.into_iter().map(|item| with_whole_numbers(item, &schema["items"])).collect()
        }
        Value::Object(fields) => {
            let one = |(name, field): (String, Value)| {
                let field = with_whole_numbers(field, &schema["properties"][&name]);
                (name, field)
            };
            fields.into_iter().map(one).collect()
        }
        other => other,
    }
}
