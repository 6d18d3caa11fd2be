//! A call's arguments twice: as the tool gets them, and as they are shown and recorded.

use super::results::Finder;
use super::{Vault, covered, has_stand_in};
use crate::tools::connections::secrets;
use countersign_model::credentials::{self, HIDDEN, Naming};
use countersign_model::plan::{Args, Outline};
use countersign_model::template::{References, Secrets, text_leaves};
use countersign_model::tool::pointer_to;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

/// What a call holds that nobody is shown.
#[derive(Clone, Default)]
pub(crate) struct Concealed {
    pub vault: Arc<Vault>,
    /// Absent where they are as shown.
    pub real: Option<Args>,
    /// The secrets among them, and what was worked out from one.
    pub(super) pieces: BTreeSet<String>,
    /// Where the result has what later steps sign in with, as JSON pointers.
    pub issues: Vec<String>,
}

impl fmt::Debug for Concealed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(HIDDEN)
    }
}

impl Concealed {
    pub(crate) fn in_vault(vault: &Arc<Vault>) -> Self {
        Self { vault: vault.clone(), ..Self::default() }
    }

    /// For arguments as the record holds them.
    pub(crate) fn restoring(vault: &Arc<Vault>, recorded: &Args) -> Self {
        let mut real = recorded.clone();
        real.values_mut().for_each(|value| vault.restore(value));
        Self { real: Some(real), ..Self::in_vault(vault) }
    }

    /// Gives the arguments to show: `real`, less whatever `blanked` lacks and every known secret.
    /// `blanked` is what the templates give without secrets, if any was used.
    pub(crate) fn hide(&mut self, real: Args, blanked: Option<&Args>) -> Args {
        if blanked.is_none() && holds_no_secret(&real) {
            return real;
        }
        let shown = real.iter().map(|(name, value)| {
            let blanked = blanked.map_or(value, |all| all.get(name).unwrap_or(&Value::Null));
            (name.clone(), self.shown(value, blanked))
        });
        let shown: Args = shown.collect();
        self.real = (shown != real).then_some(real);
        shown
    }

    /// Whatever the templates did without the secrets, this is only ever the real value with parts left out.
    fn shown(&mut self, real: &Value, blanked: &Value) -> Value {
        match (real, blanked) {
            (Value::Array(items), Value::Array(others)) if items.len() == others.len() => {
                items.iter().zip(others).map(|(item, other)| self.shown(item, other)).collect()
            }
            (Value::Object(fields), Value::Object(others)) if fields.keys().eq(others.keys()) => {
                let pairs = fields.iter().zip(others.values());
                pairs.map(|((name, field), other)| (name.clone(), self.shown(field, other))).collect()
            }
            (Value::String(text), _) if real == blanked => Finder::default().text(text).into(),
            _ if real == blanked => real.clone(),
            (Value::String(text), _) => {
                let pattern = blanked.as_str().unwrap_or_default();
                let (pattern, pieces) =
                    covered(pattern, text).map_or((HIDDEN, vec![text.as_str()]), |pieces| (pattern, pieces));
                let mut shown = String::new();
                for (at, part) in pattern.split(HIDDEN).enumerate() {
                    shown += part;
                    shown.extend(pieces.get(at).map(|piece| self.shown_piece(piece)));
                }
                Finder::default().text(&shown).into()
            }
            (Value::Array(items), _) => items.iter().map(|item| self.shown(item, &Value::Null)).collect(),
            (Value::Object(fields), _) => {
                fields.iter().map(|(name, field)| (name.clone(), self.shown(field, &Value::Null))).collect()
            }
            _ => self.shown_piece(&real.to_string()).into(),
        }
    }

    /// A text that only had a secret somewhere in it stays readable.
    fn shown_piece(&mut self, piece: &str) -> String {
        let (shown, secrets) =
            self.vault.parts_of(piece).unwrap_or_else(|| (HIDDEN.into(), vec![piece.into()]));
        self.pieces.extend(secrets);
        shown
    }

    /// The arguments as the record holds them, from which an undo gets the real ones back.
    pub(crate) fn recorded(&self, shown: &Args) -> Value {
        fn record(vault: &Vault, shown: &Value, real: &Value) -> Value {
            match shown {
                Value::String(text) if has_stand_in(text) => vault.stand_in(text, real).into(),
                Value::Array(items) => {
                    items.iter().enumerate().map(|(at, it)| record(vault, it, &real[at])).collect()
                }
                Value::Object(fields) => {
                    fields.iter().map(|(name, it)| (name.clone(), record(vault, it, &real[name]))).collect()
                }
                other => other.clone(),
            }
        }
        let real = self.real.as_ref().unwrap_or(shown);
        shown
            .iter()
            .zip(real.values())
            .map(|((name, it), real)| (name.clone(), record(&self.vault, it, real)))
            .collect()
    }

    /// Whether an earlier result of this call lacks what later steps sign in with.
    pub(crate) fn has_lost_credential(&self, output: &Value) -> bool {
        let mut issued = self.issues.iter().filter_map(|pointer| output.pointer(pointer)?.as_str());
        issued.any(|text| matches!(self.vault.reveal(text), Some(Err(_))))
    }

    /// `blanked`, with the values of `fitted` wherever it was the same as `real`.
    pub(crate) fn refit(real: &Args, blanked: &Args, fitted: &Args) -> Args {
        let refit = |(name, value): (&String, &Value)| {
            let is_plain = real.get(name) == blanked.get(name);
            Some((name.clone(), if is_plain { value } else { blanked.get(name)? }.clone()))
        };
        fitted.iter().filter_map(refit).collect()
    }

    /// The arguments that make the call this one and no other. A request with a fresh token is the same request.
    pub(crate) fn identity(real: &Args, blanked: &Args) -> Args {
        let mut identity = real.clone();
        for place in SIGNING_IN {
            let fields = identity.get_mut(place).and_then(Value::as_object_mut).into_iter().flatten();
            for (name, value) in fields.filter(|(name, _)| credentials::signs_in(name, place == "headers")) {
                if blanked.get(place).and_then(|it| it[name].as_str()).is_some_and(has_stand_in) {
                    *value = HIDDEN.into();
                }
            }
        }
        let [url, pattern] = [real, blanked].map(|with| with.get("url").and_then(Value::as_str));
        if let Some(url) = url.zip(pattern).and_then(|(url, pattern)| without_signing_in(url, pattern)) {
            identity.insert("url".into(), url.into());
        }
        identity
    }
}

/// The address, less the secrets that it signs in with. `pattern` has stand-ins for all its secrets.
fn without_signing_in(url: &str, pattern: &str) -> Option<String> {
    let ((path, query), (_, pattern)) = (url.split_once('?')?, pattern.split_once('?')?);
    let signs_in = |pair: &str| {
        pair.split_once('=').is_some_and(|(name, _)| {
            credentials::signs_in(name, false)
                && pattern.split('&').any(|it| it == format!("{name}={HIDDEN}"))
        })
    };
    let pairs: Vec<&str> = query.split('&').map(|pair| if signs_in(pair) { HIDDEN } else { pair }).collect();
    Some(format!("{path}?{}", pairs.join("&")))
}

fn holds_no_secret(with: &Args) -> bool {
    fn is_plain(value: &Value) -> bool {
        match value {
            Value::String(text) => secrets::find(text).is_empty(),
            Value::Array(items) => items.iter().all(is_plain),
            Value::Object(fields) => fields.values().all(is_plain),
            _ => true,
        }
    }
    with.values().all(is_plain)
}

const SIGNING_IN: [&str; 2] = ["headers", "query"];

/// The written arguments of each step whose result another step signs in with, and where in the result that is.
/// This finds a credential whatever the service calls it.
pub(crate) fn issued_by_steps(outline: &Outline) -> Vec<(Args, String)> {
    let places =
        outline.nodes.iter().flat_map(|node| SIGNING_IN.map(|place| (place, node.step.with.get(place))));
    let named = places.flat_map(|(place, fields)| {
        let texts = fields.and_then(Value::as_object).into_iter().flat_map(text_leaves);
        texts.filter(move |(pointer, _)| credentials::signs_in(pointer, place == "headers"))
    });
    let anywhere = outline.nodes.iter().flat_map(|node| text_leaves(&node.step.with));
    let named = named.chain(anywhere.filter(|(pointer, _)| is_password(pointer)));
    let paths = named.flat_map(|(_, text)| text.split("steps.").skip(1));
    let issued = paths.filter_map(|path| {
        let path = path.split(|it: char| !it.is_alphanumeric() && !"_.-[]'\"".contains(it)).next()?;
        let (step, inside) = path.split_once(".output")?;
        let parts = inside.split(['.', '[', ']', '\'', '"']).filter(|part| !part.is_empty());
        Some((outline.node(step)?.step.with.clone(), parts.flat_map(|part| ["/", part]).collect()))
    });
    issued.chain(columns_of_passwords(outline)).collect()
}

/// Stands for each row in a pointer.
pub(super) const EVERY_ROW: &str = "/rows/*";

/// The same for each read of a table and each column that a repeated step sends as a password.
fn columns_of_passwords(outline: &Outline) -> Vec<(Args, String)> {
    let steps = || outline.nodes.iter().map(|node| node.step);
    let sent = steps().flat_map(|step| text_leaves(&step.with)).filter(|(pointer, _)| is_password(pointer));
    let paths = sent.flat_map(|(_, text)| {
        References::paths_in_arguments(&Args::from_iter([(String::new(), text.into())]))
    });
    let columns = paths.filter(|path| path[0] == "item").filter_map(|path| path.into_iter().nth(1));
    let reads = || steps().filter(|step| step.tool.as_deref() == Some("table.read"));
    columns
        .flat_map(|column| reads().map(move |read| (read.with.clone(), pointer_to(EVERY_ROW, &column))))
        .collect()
}

fn is_password(pointer: &str) -> bool {
    credentials::naming(pointer) == Some(Naming::Sure)
}
