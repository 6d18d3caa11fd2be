//! A person supplies the result of a step that happened without giving one.

use super::executor::{Lacking, Session};
use super::{OwnedRun, Reading, Runs};
use crate::authority::approvals::terms;
use crate::authority::gate::Spot;
use crate::authority::people::Signer;
use crate::record::values;
use crate::tools::hiding;
use crate::{Code, Error, Result};
use countersign_model::digest::of_value;
use countersign_model::id::RunId;
use countersign_model::plan::{ToolCall, Verify};
use countersign_model::run::{RunEvent, Stored, WaitReason};
use countersign_model::signed::Subject;
use countersign_model::template::References;
use countersign_model::tool::Catalog;
use serde::Serialize;
use serde_json::{Value, json};
use specta::Type;
use std::collections::BTreeMap;

/// A place in a list beyond this is taken for a name.
const LONGEST_LIST: usize = 1000;

/// One thing that a person is asked for.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct ResultField {
    /// What it is supplied under: `json.id`.
    pub name: String,
    pub label: String,
    /// "Step 3 (Tell the customer)".
    pub needed_by: String,
}

fn name_of(part: &Lacking) -> String {
    if part.path.is_empty() { "result".into() } else { part.path.join(".") }
}

impl Runs {
    /// Gives what the run lacks of the step's result, as typed, by the names of its wait's `fields`.
    /// `step` is named as for [`Runs::settle`]. Drive the result to go on.
    pub fn supply_result(
        &self,
        signer: &Signer,
        run: &RunId,
        step: &str,
        typed: &BTreeMap<String, String>,
    ) -> Result<OwnedRun> {
        let owned = OwnedRun::take(self, run)?;
        Session::with(self, run, |session| {
            let spot = session.spot_without_result(step)?;
            let (target, result) = (session.program.target(spot), session.result_from(spot, typed)?);
            self.store.write(|tx| {
                if session.refresh(tx)? {
                    return Err(terms::stale());
                }
                let (after, digest) = (session.log.state.events, of_value(&result));
                let signed = signer.sign(Subject::SuppliedResult {
                    run: run.into(),
                    step: target.name(),
                    after,
                    digest,
                })?;
                let (result, by) = (Stored::Value(result), signer.person().name.clone());
                session.append(tx, RunEvent::ResultSupplied { target, result, by, signed })
            })
        })?;
        Ok(owned)
    }

    /// Makes the read that verifies the step, and gives the fields that it holds, for a person to confirm.
    pub fn look_up_result(&self, run: &RunId, step: &str) -> Result<BTreeMap<String, String>> {
        Session::reading(self, run, Reading::Lean, |session| {
            let spot = session.spot_without_result(step)?;
            let by_hand = "Find the values in the service, and type them in.";
            let cannot = |message: String| Error::bad_input(Code::CannotLookUp, message, by_hand);
            let call = session
                .read_that_finds(spot)
                .ok_or_else(|| cannot("The step has no read that could find its result.".into()))?;
            let scope = session.scope_at(spot, &References::in_arguments(&call.with).steps)?;
            let scope =
                scope.map_err(|id| cannot(format!("{} left no result.", session.program.name(&id))))?;
            let read = session.program.propose(&call.tool, &call.with, &scope, &session.authority.tools);
            let read = read.map_err(|failure| cannot(failure.message))?;
            let start = &session.log.state.start;
            let folder = Some(start.folder.clone().into());
            let (evidence, _) =
                self.read_in(folder, &start.by, &read.tool, read.real().clone(), &|| false)?;
            let found: BTreeMap<_, _> = (session.lacking(spot).iter())
                .filter_map(|part| Some((name_of(part), as_typed(found_in(&evidence.value, part)?))))
                .filter(|(_, text)| !hiding::has_stand_in(text))
                .collect();
            if found.is_empty() {
                return Err(cannot(format!("“{}” gave none of the values.", read.action.sentence)));
            }
            Ok(found)
        })
    }
}

impl Session<'_> {
    pub(crate) fn result_fields(&self, spot: Spot) -> Vec<ResultField> {
        let parts = self.lacking(spot);
        let label = |part: &Lacking| match part.path.as_slice() {
            [] => "Result".into(),
            [only] => self.described(spot, only)["title"]
                .as_str()
                .map_or_else(|| in_words(&part.path), String::from),
            [_, inner @ ..] => in_words(inner),
        };
        let field = |part: &Lacking| ResultField {
            name: name_of(part),
            label: label(part),
            needed_by: part
                .reader
                .map_or("A check of the plan".into(), |it| self.program.name(&self.program.step(it).id)),
        };
        parts.iter().map(field).collect()
    }

    /// The step's verifying read, unless that needs the lost result itself.
    pub(crate) fn read_that_finds(&self, spot: Spot) -> Option<ToolCall> {
        let step = self.program.step(spot.index);
        let call = step.verify.as_ref().filter(|it| matches!(it, Verify::Tool { .. }))?.call()?;
        let needs_it = References::paths_in_arguments(&call.with).iter().any(|path| path[0] == "output")
            || References::in_arguments(&call.with).steps.contains(&step.id);
        (!needs_it).then_some(call)
    }

    /// What the step's tool says about this field of its result.
    fn described(&self, spot: Spot, field: &str) -> Value {
        let spec =
            self.program.step(spot.index).tool.as_deref().and_then(|tool| self.authority.tools.spec(tool));
        spec.map(|spec| spec.output["properties"][field].clone()).unwrap_or_default()
    }

    fn spot_without_result(&self, name: &str) -> Result<Spot> {
        let waits = self.log.state.waits.iter().filter(|wait| wait.reason == WaitReason::ResultMissing);
        let is_named = |spot: &Spot| {
            let node = &self.program.outline.nodes[spot.index];
            let step = name.strip_suffix(&format!("#{}", spot.packet)).unwrap_or(name);
            [node.step.id.as_str(), node.number.as_str()].contains(&step)
        };
        waits.filter_map(|wait| self.program.spot(&wait.target)).find(is_named).ok_or_else(|| {
            let message = format!("The run does not wait for a result of the step “{name}”.");
            Error::bad_input(Code::NotWaiting, message, "Look at what the run waits for.")
        })
    }

    /// All that was supplied before, with the typed values in their places.
    fn result_from(&self, spot: Spot, typed: &BTreeMap<String, String>) -> Result<Value> {
        let (parts, fields) = (self.lacking(spot), self.result_fields(spot));
        if let Some(stray) = typed.keys().find(|name| fields.iter().all(|field| field.name != **name)) {
            let names: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
            let message = format!("The run does not ask for “{stray}”.");
            return Err(Error::bad_input(
                Code::UnknownField,
                message,
                format!("It asks for {}.", names.join(", ")),
            ));
        }
        let before = self.track(spot).output.as_ref().map(|it| values::get(&self.home.store, it));
        let mut result = before.transpose()?.unwrap_or_default();
        for (part, field) in parts.iter().zip(&fields) {
            let Some(text) = typed.get(&field.name).map(|text| text.trim()).filter(|text| !text.is_empty())
            else {
                let message = format!("“{}” has no value. {} needs it.", field.label, field.needed_by);
                return Err(Error::bad_input(Code::MissingField, message, "Fill it in, or cancel the run."));
            };
            let is_text =
                matches!(part.path.as_slice(), [only] if self.described(spot, only)["type"] == "string");
            let mut value = if is_text { text.into() } else { meant_by(text) };
            self.program.vault.hide_supplied(part.path.last().map_or("", String::as_str), &mut value);
            *place_for(&mut result, &part.path) = value;
        }
        if !values::is_storable(&result) {
            return Err(Error::bad_input(
                Code::TooDeep,
                "A value is nested more than 100 deep.",
                "Give less of it.",
            ));
        }
        Ok(result)
    }
}

/// "Refund ID" for `refund`, `id`. People count the places of a list from 1.
fn in_words(path: &[String]) -> String {
    let word = |word: &str| match (word, word.parse::<usize>()) {
        (_, Ok(place)) => place.saturating_add(1).to_string(),
        ("id" | "url" | "iban", _) => word.to_uppercase(),
        _ => word.into(),
    };
    let words = path.iter().flat_map(|name| name.split(['_', '-'])).map(word).collect::<Vec<_>>().join(" ");
    let (first, rest) = words.split_at(words.ceil_char_boundary(1));
    first.to_uppercase() + rest
}

/// A plain number, true or false, or JSON is taken as that. All else is text, such as `007` or `1e5`.
fn meant_by(text: &str) -> Value {
    match serde_json::from_str(text) {
        Ok(Value::Number(_)) if text.contains(['e', 'E']) => text.into(),
        Ok(Value::Null) | Err(_) => text.into(),
        Ok(value) => value,
    }
}

/// What to type for this value.
fn as_typed(value: &Value) -> String {
    value.as_str().filter(|text| meant_by(text) == *value).map_or_else(|| value.to_string(), String::from)
}

fn place_for<'a>(mut value: &'a mut Value, path: &[String]) -> &'a mut Value {
    for name in path {
        value = match name.parse::<usize>().ok().filter(|place| *place < LONGEST_LIST && !value.is_object()) {
            Some(place) => {
                let mut items = value.as_array().cloned().unwrap_or_default();
                items.resize(items.len().max(place + 1), Value::Null);
                *value = items.into();
                &mut value[place]
            }
            None => {
                if !value.is_object() {
                    *value = json!({});
                }
                &mut value[name.as_str()]
            }
        };
    }
    value
}

/// The value at the same place in what was read, or else the only one that has its name.
fn found_in<'a>(evidence: &'a Value, part: &Lacking) -> Option<&'a Value> {
    fn named<'a>(value: &'a Value, name: &str) -> Vec<&'a Value> {
        match value {
            Value::Array(items) => items.iter().flat_map(|item| named(item, name)).collect(),
            Value::Object(fields) => fields
                .get(name)
                .into_iter()
                .chain(fields.values().flat_map(|field| named(field, name)))
                .collect(),
            _ => Vec::new(),
        }
    }
    // The status or the whole text of another call says nothing about this one's.
    let [_, .., name] = part.path.as_slice() else { return None };
    let only = || match named(evidence, name).as_slice() {
        [only] => Some(*only),
        _ => None,
    };
    part.within(evidence).or_else(only).filter(|value| !value.is_null())
}
