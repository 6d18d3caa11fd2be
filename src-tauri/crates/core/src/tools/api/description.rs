//! Reads the description of an API: OpenAPI 3, or Swagger 2.

use super::classes;
use super::operation::{Encoding, Operation, Parameter, Place, is_form, is_json};
use super::schema::{Reader, Source, in_brief};
use crate::tools::connections::McpTool;
use crate::tools::fields::words_of;
use crate::tools::http::RESERVED_HEADERS;
use crate::tools::http::client::FORM;
use serde_json::{Map, Value, json};
use std::collections::HashSet;

const METHODS: [&str; 6] = ["get", "post", "put", "patch", "delete", "head"];
const MOST_OPERATIONS: usize = 3_000;
/// Countersign sets these itself.
const OWN_HEADERS: [&str; 4] = ["authorization", "content-type", "accept", "idempotency-key"];
const JSON: &str = "application/json";

pub(super) struct Described {
    pub operations: Vec<McpTool>,
    /// How many take what a step cannot send, or are partly described in another file.
    pub left_out: usize,
    /// Each may be relative to the description's own address.
    pub servers: Vec<String>,
    /// The header for a key, if that is the only way in.
    pub key_header: Option<String>,
}

pub(super) fn read(document: &Value) -> Result<Described, String> {
    let paths = document["paths"]
        .as_object()
        .filter(|_| !document["openapi"].is_null() || !document["swagger"].is_null());
    let paths = paths.ok_or("it is not an OpenAPI description")?;
    let source = Source(document);
    let (mut operations, mut left_out, mut names) = (Vec::new(), 0, HashSet::new());
    for (path, item) in paths.iter().filter(|(path, _)| path.starts_with('/')) {
        let item = source.resolved(item);
        left_out += usize::from(item.is_null());
        for (method, own) in
            METHODS.iter().filter_map(|method| Some((method.to_uppercase(), item.get(method)?)))
        {
            match (Reading { source, item, own }).tool(method, path, &mut names) {
                Some(tool) => operations.push(tool),
                None => left_out += 1,
            }
            if operations.len() > MOST_OPERATIONS {
                return Err("it has more than 3,000 operations, which is the limit".into());
            }
        }
    }
    Ok(Described { operations, left_out, servers: servers(document), key_header: key_header(document) })
}

fn listed(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn servers(document: &Value) -> Vec<String> {
    if let Some(host) = document["host"].as_str() {
        let is_plain = document["schemes"].as_array().is_some_and(|it| *it == ["http"]);
        let (scheme, base) = (if is_plain { "http" } else { "https" }, document["basePath"].as_str());
        return vec![format!("{scheme}://{host}{}", base.unwrap_or_default())];
    }
    // One with variables is for a person to fill in.
    listed(&document["servers"]).filter_map(|server| server["url"].as_str()).map(String::from).collect()
}

fn key_header(document: &Value) -> Option<String> {
    let schemes = document["components"]["securitySchemes"]
        .as_object()
        .or(document["securityDefinitions"].as_object())?;
    let mut schemes = schemes.values().filter(|it| it["type"] != "oauth2");
    let only = schemes.next().filter(|it| it["in"] == "header" && schemes.next().is_none())?;
    only["name"].as_str().map(String::from)
}

/// One operation of the description, and the path item that holds it.
struct Reading<'a> {
    source: Source<'a>,
    item: &'a Value,
    own: &'a Value,
}

/// An operation's arguments, as they are found.
#[derive(Default)]
struct Arguments {
    properties: Map<String, Value>,
    required: Vec<String>,
    parameters: Vec<Parameter>,
    is_open: bool,
}

impl Arguments {
    fn add(&mut self, name: &str, place: Place, list: Encoding, mut schema: Value, is_required: bool) {
        let mut argument = name.to_owned();
        while self.properties.contains_key(&argument) || argument == super::PAGES {
            argument = format!(
                "{}_{argument}",
                if matches!(place, Place::Field | Place::Content) { "body" } else { "other" }
            );
        }
        // The sum that is paid is on show in the form, also where a service takes "all of it" for granted.
        if !is_required && words_of(name).last().is_some_and(|it| it == "amount") {
            schema["x-usual"] = true.into();
        }
        self.required.extend(is_required.then(|| argument.clone()));
        self.properties.insert(argument.clone(), schema);
        if place != Place::Field || argument != name || list != Encoding::Repeated {
            self.parameters.push(Parameter { argument, name: name.into(), place, list });
        }
    }
}

impl<'a> Reading<'a> {
    /// `None` if a step could not make the request as it is described.
    fn tool(&self, method: String, path: &str, names: &mut HashSet<String>) -> Option<McpTool> {
        // A token must not go to a server that the connection does not name.
        let has_own_server = [self.own, self.item]
            .iter()
            .any(|it| it.get("servers").is_some_and(|own| *own != self.source.0["servers"]));
        let mut arguments = Arguments::default();
        let content_type =
            self.add_parameters(&mut arguments).filter(|_| !has_own_server && !path.contains('#'))?;
        let content_type = if matches!(method.as_str(), "GET" | "HEAD") {
            None
        } else {
            content_type.or(self.add_content(&mut arguments)?)
        };
        // Descriptions forget these, and a request needs them.
        for name in path.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)) {
            if !arguments.parameters.iter().any(|it| it.place == Place::Path && it.name == name) {
                arguments.add(name, Place::Path, Encoding::Commas, json!({ "type": "string" }), true);
            }
        }
        let id = self.own["operationId"].as_str();
        let (name, title) = (
            free_name(&id.map_or_else(|| format!("{} {path}", method.to_lowercase()), String::from), names),
            self.title(id, &method, path),
        );
        let Arguments { properties, required, parameters, is_open } = arguments;
        let suggested = classes::suggested(&method, path, id.unwrap_or_default(), &title);
        let about = Some(in_brief(&self.own["description"], 200)).filter(|it| !it.is_empty());
        Some(McpTool {
            name,
            title,
            description: about.unwrap_or_else(|| format!("{method} {path}")),
            arguments: json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": is_open }),
            output: self.reply(),
            effect: None,
            operation: Some(Operation { method, path: path.into(), parameters, content_type, suggested }),
        })
    }

    fn title(&self, id: Option<&str>, method: &str, path: &str) -> String {
        let mut title = in_brief(&self.own["summary"], 100).trim_end_matches('.').to_owned();
        if title.is_empty() {
            title = id.map_or_else(|| format!("{method} {path}"), |id| words_of(id).join(" "));
        }
        title.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        title
    }

    /// Gives the type of the content, which Swagger 2 describes among the parameters.
    fn add_parameters(&self, arguments: &mut Arguments) -> Option<Option<String>> {
        let (mut seen, mut content_type, mut content) = (HashSet::new(), None, None);
        for parameter in listed(&self.own["parameters"]).chain(listed(&self.item["parameters"])) {
            let parameter = self.source.resolved(parameter);
            let (name, place) = (parameter["name"].as_str()?, parameter["in"].as_str()?);
            let (is_required, lower) =
                (parameter["required"] == true || place == "path", name.to_lowercase());
            let is_ours = [&OWN_HEADERS[..], &RESERVED_HEADERS[..]].concat().contains(&lower.as_str())
                || key_header(self.source.0).is_some_and(|it| it.to_lowercase() == lower);
            let place = match place {
                _ if !seen.insert((name, place)) => continue,
                "header" if is_ours => continue,
                "body" => {
                    content = Some((&parameter["schema"], is_required));
                    continue;
                }
                "formData" if parameter["type"] != "file" => Place::Field,
                "path" if matches!(parameter["style"].as_str(), None | Some("simple")) => Place::Path,
                "query" if parameter["content"].is_null() => Place::Query,
                "header" => Place::Header,
                _ if is_required => return None,
                _ => continue,
            };
            content_type = content_type.or((place == Place::Field).then(|| FORM.to_owned()));
            let mut schema = Reader::of_request(self.source, parameter.get("schema").unwrap_or(parameter));
            // A plan cannot hold so large an id as a number, and an address holds it as text anyway.
            if place != Place::Field
                && schema["type"] == "integer"
                && parameter.get("schema").unwrap_or(parameter)["format"] == "int64"
            {
                (schema["type"], schema["pattern"]) = (json!(["integer", "string"]), "^-?[0-9]+$".into());
            }
            if parameter["description"].is_string() {
                schema["description"] = in_brief(&parameter["description"], 200).into();
            }
            arguments.add(name, place, self.encoding(parameter), schema, is_required);
        }
        let Some((schema, is_required)) = content else { return Some(content_type) };
        self.add_fields(schema, &Value::Null, is_required, arguments);
        Some(Some(JSON.into()))
    }

    fn encoding(&self, parameter: &Value) -> Encoding {
        let is_swagger = !self.source.0["swagger"].is_null();
        match parameter["style"].as_str().or(parameter["collectionFormat"].as_str()) {
            Some("deepObject") => Encoding::Brackets,
            Some("multi") => Encoding::Repeated,
            _ if parameter["explode"] == true => Encoding::Repeated,
            Some("spaceDelimited" | "ssv") => Encoding::Spaces,
            Some("pipeDelimited" | "pipes") => Encoding::Bars,
            _ if is_swagger || parameter["explode"] == false => Encoding::Commas,
            _ => Encoding::Repeated,
        }
    }

    fn add_content(&self, arguments: &mut Arguments) -> Option<Option<String>> {
        let Some(body) = self.own.get("requestBody") else { return Some(None) };
        let body = self.source.resolved(body);
        let (kinds, is_required) = (body["content"].as_object()?, body["required"] == true);
        let find = |fits: fn(&str) -> bool| kinds.iter().find(|(kind, _)| fits(kind));
        if let Some((kind, content)) =
            find(is_json).or_else(|| find(is_form)).or_else(|| find(|it| it == "*/*"))
        {
            self.add_fields(&content["schema"], &content["encoding"], is_required, arguments);
            return Some(Some(if kind.contains('*') { JSON.into() } else { kind.clone() }));
        }
        let (kind, _) = find(|it| (it.starts_with("text/") || it.ends_with("xml")) && !it.contains('*'))?;
        arguments.add(
            "body",
            Place::Content,
            Encoding::Repeated,
            json!({ "type": "string", "x-multiline": true }),
            is_required,
        );
        Some(Some(kind.clone()))
    }

    /// The content's own fields become arguments. Any other content is the one argument `body`.
    fn add_fields(&self, schema: &'a Value, encodings: &Value, is_required: bool, arguments: &mut Arguments) {
        let schema = Reader::of_request(self.source, schema);
        let Some(fields) = schema["properties"].as_object() else {
            return arguments.add("body", Place::Content, Encoding::Repeated, schema, is_required);
        };
        for (name, field) in fields {
            let is_required = listed(&schema["required"]).any(|it| it == name);
            let list = encodings.get(name).map_or(Encoding::Repeated, |it| self.encoding(it));
            arguments.add(name, Place::Field, list, field.clone(), is_required);
        }
        arguments.is_open = schema.get("additionalProperties").is_some_and(|it| *it != false);
    }

    fn reply(&self) -> Value {
        let mut replies = self.own["responses"].as_object().into_iter().flatten();
        let Some((_, success)) = replies.find(|(status, _)| status.starts_with('2')) else {
            return Value::Null;
        };
        let success = self.source.resolved(success);
        let content = success["content"].as_object().into_iter().flatten().find(|(kind, _)| is_json(kind));
        Reader::of_reply(self.source, &content.map_or(success, |(_, content)| content)["schema"])
    }
}

fn free_name(wanted: &str, taken: &mut HashSet<String>) -> String {
    let parts = wanted.split(|it: char| !it.is_ascii_alphanumeric() && it != '-').filter(|it| !it.is_empty());
    let stem =
        Some(parts.collect::<Vec<_>>().join("_")).filter(|it| !it.is_empty()).unwrap_or("operation".into());
    let mut names = (1..).map(|count| if count == 1 { stem.clone() } else { format!("{stem}_{count}") });
    names.find(|name| taken.insert(name.clone())).unwrap_or_default()
}
