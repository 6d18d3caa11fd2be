//! A step that happened without giving its result: which parts of that result the run still needs.

use super::{Next, Session};
use crate::authority::gate::{Remedy, Spot};
use countersign_model::plan::{Step, Verify};
use countersign_model::run::{Progress, Stored, WaitReason};
use countersign_model::template::References;
use countersign_model::tool::Catalog;
use serde_json::Value;
use std::collections::BTreeMap;

type NamePath = Vec<String>;

/// A part of a lost result.
pub(crate) struct Lacking {
    /// Empty for the whole of it.
    pub path: NamePath,
    /// The first step that reads it, or `None` for a check of the plan.
    pub reader: Option<usize>,
}

impl Lacking {
    pub(crate) fn within<'a>(&self, result: &'a Value) -> Option<&'a Value> {
        self.path.iter().try_fold(result, |value, name| match value {
            Value::Array(items) => items.get(name.parse::<usize>().ok()?),
            other => other.get(name),
        })
    }
}

fn starts(path: &[String], with: &[&str]) -> bool {
    path.len() >= with.len() && path.iter().zip(with).all(|(name, wanted)| name == wanted)
}

impl Session<'_> {
    /// The wait for a person to supply what is lacking of the result at this spot.
    pub(super) fn ask_for_result(&self, work: Spot) -> Option<Next> {
        self.lacking(work).first()?;
        let name = self.program.name(&self.program.step(work.index).id);
        let item = if work.packet > 0 { format!(" for item {}", work.packet) } else { String::new() };
        let message = format!("{name} happened{item}, but its result was lost, and the run needs it.");
        Some(Next::Wait(vec![self.place(work).need(WaitReason::ResultMissing, Remedy::Settlement, message)]))
    }

    /// The same, for the results that this undo is worked out from.
    pub(super) fn ask_for_results_of(&self, undo: Spot) -> Option<Next> {
        let step = self.program.step(undo.index);
        let mut ids = References::in_arguments(&step.undo.as_ref()?.with).steps;
        ids.insert(step.id.clone());
        ids.iter().find_map(|id| {
            let index = self.program.outline.index(id)?;
            self.ask_for_result(Spot { packet: self.packet_for(id, undo), ..Spot::work(index) })
        })
    }

    /// What the rest of the run, or its rollback, reads of a lost result and nobody has supplied.
    pub(crate) fn lacking(&self, work: Spot) -> Vec<Lacking> {
        let track = self.track(work);
        if !track.result_lost || track.progress != Progress::Done || work.part > 0 || work.undo {
            return Vec::new();
        }
        let read = self.read_of(work.index);
        let is_divided =
            |path: &NamePath| read.keys().any(|it| it.len() > path.len() && it.starts_with(path));
        let parts = read.iter().filter(|(path, _)| !is_divided(path));
        let is_supplied = |part: &Lacking| matches!(&track.output, Some(Stored::Value(result)) if part.within(result).is_some());
        parts
            .map(|(path, reader)| Lacking { path: path.clone(), reader: *reader })
            .filter(|part| !is_supplied(part))
            .collect()
    }

    /// The paths into the step's result that the plan reads, each with its first reader.
    fn read_of(&self, index: usize) -> BTreeMap<NamePath, Option<usize>> {
        let (program, step) = (self.program, self.program.step(index));
        let (fan, is_undoing) = (program.fan_of(index), self.log.state.rolling_back);
        let readers = program.order.iter().filter(|it| self.authority.is_in_scope(&program.step(**it).id));
        let mut sources: Vec<(Option<usize>, Vec<NamePath>)> =
            readers.map(|it| (Some(*it), paths_of(program.step(*it), *it == index, is_undoing))).collect();
        let checks = program.plan.checks.iter().filter(|_| !is_undoing);
        sources.extend(checks.map(|check| (None, References::paths_in_check(&check.check))));

        let names_results = |(_, paths): &(Option<usize>, Vec<NamePath>)| {
            let whole = fan.map_or("", |fan| program.step(fan).id.as_str());
            paths
                .iter()
                .any(|path| starts(path, &["steps", whole]) && path.get(3).is_none_or(|it| it == "results"))
        };
        let with_results: Vec<_> = sources.iter().filter(|it| names_results(it)).map(|it| it.0).collect();
        let (mut read, mut is_taken_apart) = (BTreeMap::new(), false);
        for (reader, paths) in &sources {
            let is_beside = fan.is_none() || reader.is_some_and(|it| program.fan_of(it) == fan);
            let mut around = reader.iter().flat_map(|it| program.outline.with_phases(*it));
            let has_results =
                with_results.contains(reader) || around.any(|it| with_results.contains(&Some(it)));
            for path in paths {
                let part = match path.as_slice() {
                    [root, id, ..] if is_beside && root == "steps" && *id == step.id => {
                        Some(path.get(3..).unwrap_or_default())
                    }
                    [root, rest @ ..] if root == "output" && *reader == Some(index) => Some(rest),
                    // A group's own result holds those of its steps.
                    [root, id, rest @ ..] if is_beside && root == "output" && *id == step.id => Some(rest),
                    _ if has_results && !is_beside => {
                        let found = self.in_results(index, path);
                        is_taken_apart |= found.is_some();
                        found.filter(|(of, _)| *of == index).map(|(_, part)| part)
                    }
                    _ => None,
                };
                if let Some(part) = part {
                    read.entry(part.to_vec()).or_insert(*reader);
                }
            }
        }
        let is_beside = |reader: &&Option<usize>| reader.is_some_and(|it| program.fan_of(it) == fan);
        if let Some(reader) = with_results.iter().find(|it| !is_beside(it)).filter(|_| !is_taken_apart) {
            read.entry(NamePath::new()).or_insert(*reader);
        }
        if !is_undoing && matches!(step.verify, Some(Verify::Model { .. })) {
            read.entry(NamePath::new()).or_insert(Some(index));
        }
        read
    }

    /// A template goes through a fan-out's results under names of its own, so a path is known by where it
    /// enters one: at a step's id in a group, or else at a field of the tool's result.
    fn in_results<'a>(&self, index: usize, path: &'a [String]) -> Option<(usize, &'a [String])> {
        let (program, fan) = (self.program, self.program.fan_of(index)?);
        let path = match path.first()?.as_str() {
            "steps" if starts(path, &["steps", &program.step(fan).id, "output", "results"]) => &path[4..],
            "steps" | "inputs" => return None,
            _ => path,
        };
        if fan == index {
            let spec = self.authority.tools.spec(program.step(index).tool.as_deref()?)?;
            let at = path.iter().position(|name| spec.output["properties"].get(name).is_some())?;
            return Some((index, &path[at..]));
        }
        path.iter().enumerate().find_map(|(at, name)| {
            let member = program.outline.index(name).filter(|it| program.fan_of(*it) == Some(fan))?;
            Some((member, &path[at + 1..]))
        })
    }
}

/// A step's check of its own result is left out: a person's word that it happened stands in for that.
fn paths_of(step: &Step, is_own: bool, is_undoing: bool) -> Vec<NamePath> {
    if is_undoing {
        return step.undo.iter().flat_map(|undo| References::paths_in_arguments(&undo.with)).collect();
    }
    let verify = step.verify.as_ref();
    let expressions = [&step.when, &step.for_each, &step.item_key].map(Option::as_deref);
    let checks = [step.check.as_deref().filter(|_| !is_own), verify.and_then(Verify::check)];
    let mut paths = References::paths_in_arguments(&step.templates());
    paths.extend(step.tables_to_decide().flat_map(References::paths_in_check));
    paths.extend(expressions.into_iter().chain(checks).flatten().flat_map(References::paths_in_check));
    paths.extend(
        verify.and_then(Verify::call).iter().flat_map(|call| References::paths_in_arguments(&call.with)),
    );
    paths
}
