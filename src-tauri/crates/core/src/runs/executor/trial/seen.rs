//! What each step of a trial can see. This is the only place that takes results out of the imagined run.

use super::kept::FILE_OF;
use super::sampled::{Found, Given, Sampled};
use crate::authority::gate::{Program, Spot};
use crate::runs::executor::Session;
use crate::runs::executor::foresight::Tried;
use countersign_model::plan::{Args, Step};
use countersign_model::run::{Progress, Stored};
use countersign_model::table::Tabled;
use countersign_model::template::{Expression, Formula, Reference, References, Scope};
use countersign_model::tool::{Catalog, ToolSpec};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use std::collections::HashMap;

/// The argument that names a table's file.
pub(super) const PATH: &str = "path";
const READ: &str = "table.read";
/// A read with these does not give the file's columns as they are.
const CHOOSING_COLUMNS: [&str; 2] = ["columns", "text_columns"];
/// How a file writes its cells is for the tools that write it back, and no result for people.
const SPELLING: &str = "spelling";

/// A table that a step can see.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "of", rename_all = "snake_case")]
pub enum TableAt {
    /// For `path`, the table in that file.
    Argument { name: String },
    /// The list that it is repeated for.
    Items,
    /// Its own, or an earlier step's.
    Result { step: String, name: String },
}

pub(super) struct Seen<'a> {
    pub tried: &'a Tried<'a>,
    /// The results of [`Seen::read_of_file`], by the step.
    pub files: HashMap<usize, Tabled>,
}

impl<'a> Seen<'a> {
    pub(super) fn session(&self) -> &'a Session<'a> {
        &self.tried.session
    }

    pub(super) fn program(&self) -> &'a Program<'a> {
        self.session().program
    }

    pub(super) fn spec(&self, tool: &str) -> Option<&'a ToolSpec> {
        self.session().authority.tools.spec(tool)
    }

    /// For a repeated step, at the first item that got to it, or else at the first.
    pub(super) fn spot(&self, index: usize) -> Spot {
        let (session, program) = (self.session(), self.program());
        let total = program.fan_of(index).and_then(|fan| session.fan(fan)).map_or(0, |fan| fan.counts.total);
        let has_come = |packet: &u32| {
            let is_done =
                |it| session.track(Spot { packet: *packet, ..Spot::work(it) }).progress == Progress::Done;
            program.outline.inside(index).chain([index]).any(is_done)
        };
        Spot { packet: (1..=total).find(has_come).unwrap_or(total.min(1)), ..Spot::work(index) }
    }

    /// A blank is no result.
    pub(super) fn result(&self, id: &str, from: Spot) -> Option<Given<'a>> {
        let spot = Spot {
            packet: self.session().packet_for(id, from),
            ..Spot::work(self.program().outline.index(id)?)
        };
        match &self.session().track(spot).output {
            Some(Stored::Value(result)) if result.is_object() => Some(Given { json: result, table: None }),
            Some(Stored::Tables(stored)) => stored.at_hand.get().map(Given::from),
            _ => None,
        }
    }

    pub(super) fn own_result(&self, index: usize) -> Option<Given<'a>> {
        self.result(&self.program().step(index).id, self.spot(index))
    }

    /// The parts of a result, by name.
    pub(super) fn parts(result: Given<'a>) -> impl Iterator<Item = (&'a String, Found<'a>)> {
        let names =
            result.json.as_object().into_iter().flat_map(|it| it.keys()).filter(|name| *name != SPELLING);
        names.filter_map(move |name| Some((name, Found::inside(result, std::slice::from_ref(name))?)))
    }

    pub(super) fn sampled_parts(result: Given<'a>) -> Vec<Sampled> {
        Self::parts(result).map(|(name, part)| part.sampled(name)).collect()
    }

    pub(super) fn scope(&self, spot: Spot, names: &References) -> Option<Scope> {
        Some(self.session().scope_at(spot, &names.steps).ok()?.ok()?.without_secrets())
    }

    /// Most tables are handed on by their name alone, and need no copy.
    fn named(&self, expression: &str, from: Spot) -> Option<Found<'a>> {
        let read = Formula::read(expression.into()).whole.expression?;
        let Expression::Reference { reference: Reference::Step { id, path } } = read else {
            return None;
        };
        Found::inside(self.result(&id, from)?, &path)
    }

    /// One argument, filled in, whatever is wrong with the others.
    pub(super) fn filled(&self, spot: Spot, tool: &str, name: &str, written: &Value) -> Option<Found<'a>> {
        let placeholder = written.as_str().filter(|it| it.starts_with("{{") && it.ends_with("}}"));
        placeholder.and_then(|it| self.named(it, spot)).or_else(|| {
            let one = Args::from_iter([(name.into(), written.clone())]);
            let mut filled = self.scope(spot, &References::in_arguments(&one))?.fill(tool, &one).ok()?;
            Some(Found::of(filled.get_mut(name)?.take()))
        })
    }

    /// As they are written. Each of a list of tables counts as one, such as `tables/0`.
    pub(super) fn arguments(&self, index: usize) -> Vec<(String, &'a Value)> {
        let step = self.program().step(index);
        let schema =
            step.tool.as_ref().and_then(|tool| self.spec(tool)).map_or(&Value::Null, |it| &it.arguments);
        let mut all = Vec::new();
        for (name, written) in &step.with {
            match written.as_array().filter(|_| schema["properties"][name]["items"]["x-table"] == true) {
                Some(tables) => {
                    all.extend(tables.iter().enumerate().map(|(at, it)| (format!("{name}/{at}"), it)))
                }
                None => all.push((name.clone(), written)),
            }
        }
        all
    }

    pub(super) fn argument(&self, index: usize, name: &str) -> Option<Found<'a>> {
        let (_, written) = self.arguments(index).into_iter().find(|(known, _)| known == name)?;
        self.filled(self.spot(index), self.program().step(index).tool.as_ref()?, name, written)
    }

    /// The whole list that the step is repeated for.
    pub(super) fn items(&self, index: usize) -> Option<Found<'a>> {
        let fan = self.program().fan_of(index)?;
        let (list, spot) = (self.program().step(fan).for_each.as_ref()?, Spot::work(fan));
        let worked_out = || Some(Found::of(self.scope(spot, &References::in_check(list))?.value(list).ok()?));
        self.named(list, spot).or_else(worked_out).filter(|list| list.as_str().is_none())
    }

    pub(super) fn item(&self, spot: Spot) -> Option<Found<'a>> {
        let fan = self.program().fan_of(spot.index).filter(|_| spot.packet > 0)?;
        Some(Found::of(self.session().items(fan).ok()?.item(spot.packet)))
    }

    fn reads_whole_file(&self, index: usize) -> bool {
        let step = self.program().step(index);
        step.tool.as_deref() == Some(READ) && CHOOSING_COLUMNS.iter().all(|it| !step.with.contains_key(*it))
    }

    /// A step that would read the table in this step's file, unless it does so itself or replaces the table.
    pub(super) fn read_of_file(&self, index: usize) -> Option<Step> {
        let step = self.program().step(index);
        let tool = step.tool.as_deref().filter(|it| it.starts_with("table.") && *it != "table.write")?;
        if self.reads_whole_file(index) || !step.with.contains_key(PATH) {
            return None;
        }
        let takes = &self.spec(READ)?.arguments["properties"];
        let names =
            step.with.keys().filter(|it| takes.get(it).is_some() && !CHOOSING_COLUMNS.contains(&it.as_str()));
        let as_data = |name: &String| match &step.with[name] {
            Value::String(_) => {
                // Quoted, so that what was filled in is not evaluated again.
                let text = Value::from(
                    self.filled(self.spot(index), tool, name, &step.with[name])?.text(usize::MAX),
                );
                Some((name.clone(), format!("{{{{ {text} }}}}").into()))
            }
            other => Some((name.clone(), other.clone())),
        };
        let with = names.map(as_data).collect::<Option<_>>()?;
        Some(Step { id: format!("{}{FILE_OF}", step.id), tool: Some(READ.into()), with, ..Step::default() })
    }

    pub(super) fn table(&self, index: usize, at: &TableAt) -> Option<Found<'_>> {
        match at {
            TableAt::Argument { name } if name == PATH => {
                let own = || self.own_result(index).filter(|_| self.reads_whole_file(index));
                Found::inside(self.files.get(&index).map(Given::from).or_else(own)?, &["rows".into()])
            }
            TableAt::Argument { name } => self.argument(index, name).filter(Found::is_table),
            TableAt::Items => self.items(index),
            TableAt::Result { step, name } => {
                Found::inside(self.result(step, self.spot(index))?, std::slice::from_ref(name))
            }
        }
    }
}
