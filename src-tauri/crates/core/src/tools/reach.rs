//! What a call does, or might do, beyond the class that it is shown with. Rules about those effects cover it too.

mod wording;

use super::NO_SANDBOX;
use super::args::Arguments;
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, Doubt, is_unknown};

/// Where many servers look for the method that a request really means.
const OVERRIDING_FIELD: &str = "_method";

pub(super) fn widened(tool: &str, with: &Args, action: Action) -> Action {
    let action = match tool {
        _ if action.is_read() => return action,
        "shell.run" => command(with, action),
        "http.request" => request(with, action),
        _ => action,
    };
    // To delete data is to change it.
    let deletes = action.effects().any(|effect| effect == Effect::Delete);
    action.also(deletes.then_some(Effect::Write))
}

fn command(with: &Args, action: Action) -> Action {
    let doubt = match with.may_be_on("network") || NO_SANDBOX.is_some() {
        true => Doubt::about("a command that can use the network", &Effect::CHANGES),
        false => Doubt::about("a command", &[Effect::Delete, Effect::Permission]),
    };
    Action { doubt: Some(doubt), ..action }
}

fn request(with: &Args, mut action: Action) -> Action {
    let fields =
        with.entries("query").chain(with.entries("body")).filter(|(name, _)| *name == OVERRIDING_FIELD);
    let mut methods: Vec<String> = fields.filter_map(|(_, it)| it.as_str().map(String::from)).collect();
    let (url, body) = (with.text("url"), with.get("body").and_then(|body| body.as_str()));
    for form in url.split_once('?').map(|(_, query)| query).into_iter().chain(body) {
        let pairs = url::form_urlencoded::parse(form.as_bytes());
        methods.extend(pairs.filter(|(name, _)| name == OVERRIDING_FIELD).map(|(_, it)| it.into_owned()));
    }
    methods.push(with.text("method").into_owned());
    if methods.iter().any(|method| is_unknown(method)) {
        action.doubt =
            Some(Doubt::about("a request whose method is filled in later", &[Effect::Write, Effect::Delete]));
    }
    if let Some(mut said) = wording::doubt(with) {
        said.effects.extend(action.doubt.take().into_iter().flat_map(|doubt| doubt.effects));
        action.doubt = Some(said);
    }
    action.also(methods.iter().filter_map(|method| match method.trim().to_uppercase().as_str() {
        "DELETE" => Some(Effect::Delete),
        "PUT" | "PATCH" => Some(Effect::Write),
        _ => None,
    }))
}
