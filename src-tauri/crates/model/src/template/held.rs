//! Our values inside MiniJinja's, which knows neither decimals, nor marks, nor what is not known yet.

use super::secrets::Revealing;
use crate::problem::closest;
use crate::table::{Cell, Table, Tabled};
use crate::tool::pointer_to;
use crate::value::{Content, Kind, Marks, Misfit, Origin, Part, Value};
use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};
use minijinja::{Error, ErrorKind, Value as Jinja};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde_json::Value as Json;
use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, Mutex};

const MAX_DEPTH: usize = 128;

impl From<Misfit> for Error {
    fn from(misfit: Misfit) -> Self {
        Self::new(ErrorKind::InvalidOperation, misfit.message.clone()).with_source(misfit)
    }
}

pub(super) fn refuse(why: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOperation, why.into())
}

/// A single value, or one that is not known yet.
#[derive(Debug)]
struct Single {
    value: Value,
    /// The JSON Schema of one that is not known yet.
    shape: Json,
}

impl Object for Single {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        if !self.value.is_unknown() {
            return Jinja::from(self.value.to_string()).get_item(key).ok().filter(|it| !it.is_undefined());
        }
        let origin = self.value.marks.origin.as_ref();
        Some(match key.as_str() {
            Some(name) => expected(&self.shape["properties"][name], origin.map(|origin| origin.field(name))),
            None => expected(&self.shape["items"], origin.filter(|it| it.as_blank().is_some()).cloned()),
        })
    }

    fn is_true(self: &Arc<Self>) -> bool {
        self.value.is_there()
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.value)
    }
}

/// A value that is not known yet, of the shape that this JSON Schema gives.
pub(super) fn expected(shape: &Json, origin: Option<Origin>) -> Jinja {
    let kind = match shape["type"].as_str() {
        Some("integer" | "number") => Some(Kind::Number),
        Some("boolean") => Some(Kind::YesNo),
        Some("string") if shape["format"] == "date" => Some(Kind::Date),
        Some("array") => Some(Kind::List),
        Some("object") => Some(Kind::Record),
        _ => None,
    };
    let value = Value { content: Content::Unknown(kind), marks: Marks { origin, is_secret: false } };
    Jinja::from_object(Single { value, shape: shape.clone() })
}

/// A list or a record inside an input or a result. Its parts are looked at only when a template names them.
pub(super) struct Data {
    inside: Inside,
    origin: Origin,
    secrets: Option<Revealing>,
    missed: Missed,
    has_blanks: bool,
}

enum Inside {
    /// A value, and how many parts of the origin lead to it. The others lead on from there.
    Json(Arc<Json>, usize),
    /// The whole of a result that has a table.
    Tabled(Tabled),
    Table(Table),
    Row(Table, usize),
}

/// The last name that was looked for in vain, which MiniJinja's own error leaves out.
#[derive(Clone, Default)]
pub(super) struct Missed(Arc<Mutex<Option<String>>>);

impl Missed {
    fn note(&self, name: &str, names: Vec<&str>) {
        let meant = closest(name, names).map(|meant| format!(". The nearest name is “{meant}”"));
        if let Ok(mut last) = self.0.lock() {
            *last = Some(format!("{}: “{name}”{}", super::NO_VALUE, meant.unwrap_or_default()));
        }
    }

    pub(super) fn explain(&self, error: Error) -> Error {
        let last = self.0.lock().ok().and_then(|mut last| last.take());
        last.filter(|_| error.kind() == ErrorKind::UndefinedError).map_or(error, refuse)
    }
}

impl fmt::Debug for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.json())
    }
}

impl Data {
    pub(super) fn of(
        whole: &Tabled,
        origin: Origin,
        secrets: Option<Revealing>,
        missed: Missed,
        has_blanks: bool,
    ) -> Jinja {
        let data = Self {
            inside: Inside::Tabled(whole.clone()),
            origin: origin.clone(),
            secrets,
            missed,
            has_blanks,
        };
        if whole.tables.is_empty() {
            data.whole(whole.json.clone(), origin)
        } else {
            Jinja::from_object(data)
        }
    }

    /// A table becomes a list here, which takes long.
    fn json(&self) -> Cow<'_, Json> {
        Cow::Owned(match &self.inside {
            Inside::Json(whole, above) => return Cow::Borrowed(self.within(whole, *above)),
            Inside::Tabled(result) => result.clone().into_json(),
            Inside::Table(table) => table.to_json(),
            Inside::Row(table, at) => table.row(*at).into(),
        })
    }

    fn within<'a>(&self, whole: &'a Json, above: usize) -> &'a Json {
        self.origin.parts().into_iter().skip(above).fold(whole, |json, part| match part {
            Part::Name(name) => &json[&**name],
            Part::Row(index) => &json[index],
        })
    }

    /// Nothing for a record.
    fn length(&self) -> Option<usize> {
        match &self.inside {
            Inside::Json(whole, above) => self.within(whole, *above).as_array().map(Vec::len),
            Inside::Table(table) => Some(table.len()),
            Inside::Tabled(_) | Inside::Row(..) => None,
        }
    }

    fn names(&self) -> Vec<&str> {
        let record = match &self.inside {
            Inside::Json(whole, above) => self.within(whole, *above),
            Inside::Tabled(result) => &result.json,
            Inside::Table(_) => return Vec::new(),
            Inside::Row(table, at) => {
                let present = table.columns().filter(|(_, column)| column.present(*at).is_some());
                return present.map(|(name, _)| name.as_str()).collect();
            }
        };
        record.as_object().into_iter().flat_map(|fields| fields.keys()).map(String::as_str).collect()
    }

    fn holding(&self, inside: Inside, origin: Origin) -> Jinja {
        let (secrets, missed) = (self.secrets.clone(), self.missed.clone());
        Jinja::from_object(Self { inside, origin, secrets, missed, has_blanks: self.has_blanks })
    }

    fn whole(&self, json: Arc<Json>, origin: Origin) -> Jinja {
        self.part(&json, (&json, origin.parts().len()), origin)
    }

    fn part(&self, json: &Json, (whole, above): (&Arc<Json>, usize), origin: Origin) -> Jinja {
        if json.is_array() || json.is_object() {
            return self.holding(Inside::Json(whole.clone(), above), origin);
        }
        self.single(json, origin)
    }

    fn single(&self, json: &Json, origin: Origin) -> Jinja {
        if let Some(step) = json.as_str().filter(|_| self.has_blanks).and_then(Origin::of_blank_result) {
            return expected(&Json::Null, Some(step));
        }
        let secret = self.secrets.as_ref().and_then(|secrets| secrets.secret_for(json));
        // An error inside a value is raised when a template uses it.
        secret.unwrap_or_else(|| Ok(json.into())).map_or_else(Jinja::from, |value| hold(value.at(origin)))
    }

    fn field(&self, name: &str) -> Option<Jinja> {
        let origin = self.origin.field(name);
        Some(match &self.inside {
            Inside::Json(whole, above) => {
                self.part(self.within(whole, *above).get(name)?, (whole, *above), origin)
            }
            Inside::Tabled(result) => match result.table(&pointer_to("", name)) {
                Some(table) => self.holding(Inside::Table(table.clone()), origin),
                None => self.part(result.json.get(name)?, (&result.json, self.origin.parts().len()), origin),
            },
            Inside::Table(_) => return None,
            Inside::Row(table, at) => match table.column(name).present(*at)? {
                nested @ Cell::Nested(_) => self.whole(Arc::new(nested.to_json()), origin),
                cell => self.single(&cell.to_json(), origin),
            },
        })
    }

    fn item(&self, index: usize) -> Option<Jinja> {
        let origin = self.origin.row(index);
        match &self.inside {
            Inside::Json(whole, above) => {
                Some(self.part(self.within(whole, *above).get(index)?, (whole, *above), origin))
            }
            Inside::Table(table) if index < table.len() => {
                Some(self.holding(Inside::Row(table.clone(), index), origin))
            }
            _ => None,
        }
    }
}

impl Object for Data {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        if self.length().is_some() { ObjectRepr::Seq } else { ObjectRepr::Map }
    }

    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        if self.length().is_some() {
            return self.item(key.as_usize()?);
        }
        let name = key.to_string();
        let field = self.field(&name);
        if field.is_none() {
            self.missed.note(&name, self.names());
        }
        field
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        match self.length() {
            Some(length) => Enumerator::Seq(length),
            None => Enumerator::Values(self.names().into_iter().map(Jinja::from).collect()),
        }
    }
}

pub(super) fn table(value: &Jinja) -> Option<&Table> {
    if let Inside::Table(table) = &value.downcast_object_ref::<Data>()?.inside { Some(table) } else { None }
}

pub(super) fn hold(value: Value) -> Jinja {
    match value.content {
        Content::List(items) => items.into_iter().map(hold).collect::<Vec<_>>().into(),
        Content::Record(fields) => {
            Jinja::from_pairs(fields.into_iter().map(|(name, field)| (name, hold(field))))
        }
        _ => Jinja::from_object(Single { value, shape: Json::Null }),
    }
}

pub(super) fn single(value: &Jinja) -> Option<&Value> {
    value.downcast_object_ref::<Single>().map(|single| &single.value)
}

pub(super) fn is_data(value: &Jinja) -> bool {
    value.downcast_object_ref::<Data>().is_some()
}

pub(super) fn is_unknown(value: &Jinja) -> bool {
    single(value).is_some_and(Value::is_unknown)
}

pub(super) fn ours(value: &Jinja) -> Result<Value, Error> {
    convert(value, 0)
}

fn convert(value: &Jinja, depth: usize) -> Result<Value, Error> {
    if let Some(single) = single(value) {
        return Ok(single.clone());
    } else if depth > MAX_DEPTH {
        return Err(refuse("its result is nested too deep"));
    }
    let content = match value.kind() {
        ValueKind::Undefined => return Err(ErrorKind::UndefinedError.into()),
        ValueKind::Invalid => return Err(refuse(value.to_string())),
        ValueKind::None => Content::Blank,
        ValueKind::Bool => Content::YesNo(value.is_true()),
        ValueKind::Number => {
            let digits = value.to_string();
            digits.parse::<Decimal>().map_or_else(|_| Content::Text(digits.into()), Content::Number)
        }
        ValueKind::Seq | ValueKind::Iterable => {
            Content::List(value.try_iter()?.map(|item| convert(&item, depth + 1)).collect::<Result<_, _>>()?)
        }
        ValueKind::Map => {
            let field = |name: Jinja| Ok((name.to_string(), convert(&value.get_item(&name)?, depth + 1)?));
            Content::Record(value.try_iter()?.map(field).collect::<Result<_, Error>>()?)
        }
        _ => Content::Text(value.to_string().into()),
    };
    let origin = value.downcast_object_ref::<Data>().map(|data| data.origin.clone());
    Ok(Value { content, marks: Marks { origin, is_secret: false } })
}

/// What a loop keeps can grow with each round, and freeing a deep value would exhaust the stack.
pub(super) fn kept(value: Jinja) -> Result<Jinja, Error> {
    const MOST_PARTS: usize = 1_000_000;
    let (mut open, mut parts) = (vec![(value.clone(), 0)], 0);
    while let Some((part, depth)) = open.pop() {
        let length = part.as_str().or_else(|| single(&part)?.text()).map_or(0, str::len);
        if depth > MAX_DEPTH || parts > MOST_PARTS || length > super::MAX_TEXT_BYTES {
            return Err(refuse("it builds a value that is too large or too deep"));
        } else if let Some(object) = part.as_object().filter(|_| !is_data(&part)) {
            let before = open.len();
            let pairs = object.try_iter_pairs().into_iter().flatten();
            open.extend(
                pairs
                    .flat_map(|(key, inner)| [key, inner])
                    .filter(|it| it.as_object().is_some())
                    .map(|it| (it, depth + 1)),
            );
            parts += open.len() - before;
        }
    }
    Ok(value)
}

pub(super) fn to_json(value: &Jinja) -> Result<Json, Error> {
    match value.downcast_object_ref::<Data>() {
        Some(data) => {
            data.secrets.as_ref().map_or_else(|| Ok(data.json().into_owned()), |it| it.revealed(&data.json()))
        }
        None => Ok(ours(value)?.to_json()),
    }
}

/// Like [`to_json`], with stand-ins for its secrets.
pub(super) fn to_stored(value: &Jinja, secrets: Option<&Revealing>) -> Result<Json, Error> {
    match (value.downcast_object_ref::<Data>(), secrets) {
        (Some(data), _) if data.secrets.is_some() => Ok(data.json().into_owned()),
        (_, Some(secrets)) => Ok(secrets.concealed(&ours(value)?)),
        _ => to_json(value),
    }
}

/// A single value as MiniJinja's own functions take it. A number with places is its text.
pub(super) fn native(value: &Jinja) -> Jinja {
    let Some(single) = single(value) else { return value.clone() };
    match &single.content {
        Content::Blank => ().into(),
        Content::YesNo(yes) => (*yes).into(),
        Content::Number(number) if number.scale() == 0 && number.to_i64().is_some() => number.to_i64().into(),
        _ => single.to_string().into(),
    }
}
