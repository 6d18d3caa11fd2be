//! What exists only once earlier steps have run, and which values and reads that reaches.

use crate::Result;
use crate::authority::gate::{Program, Proposal, Spot};
use crate::runs::executor::Session;
use crate::tools::{BY_MODEL, RESHAPING};
use countersign_model::outcome::{Blank, Filling, argument_at, decided, file_key};
use countersign_model::plan::{ASK_MODEL, Args};
use countersign_model::risk::Effect;
use countersign_model::template::{References, is_formula, text_leaves};
use countersign_model::tool::{Action, Decides, UNKNOWN_OPEN};
use countersign_model::value::blanks_in;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// It gives the same whenever it is given the same.
fn is_pure(tool: &str) -> bool {
    RESHAPING.contains(&tool) || ["data.value", ASK_MODEL].contains(&tool)
}

pub(super) struct Later {
    /// For each step, its arguments that are filled in, and all the steps that go into each.
    arguments: Vec<Vec<(String, BTreeSet<usize>)>>,
    /// The steps whose result is a blank, and whether a part of that is a reference.
    blank: BTreeMap<usize, bool>,
    /// For each connection, the first step that changes something there.
    connections: HashMap<String, usize>,
    files: HashSet<String>,
    /// The first step that may change anything, such as a command or a person's.
    anything: Option<usize>,
}

/// The steps that these results come from, however indirectly.
fn behind<'a>(program: &Program, ids: impl IntoIterator<Item = &'a String>) -> BTreeSet<usize> {
    let outline = &program.outline;
    let named = ids.into_iter().filter_map(|id| outline.index(id));
    let mut waiting: Vec<usize> = named.flat_map(|it| outline.inside(it).chain([it])).collect();
    let mut found = BTreeSet::new();
    while let Some(index) = waiting.pop() {
        if found.insert(index) {
            waiting.extend(outline.sources(index));
        }
    }
    found
}

/// What a command prints, a page that is fetched and a model's words are data that nobody has seen.
pub(super) fn gives_reference(call: &Proposal) -> bool {
    let method = call.with.get("method").and_then(Value::as_str).unwrap_or("GET");
    let is_fetch =
        call.tool == "http.request" && ["GET", "HEAD"].iter().any(|it| it.eq_ignore_ascii_case(method));
    !is_fetch && ![ASK_MODEL, BY_MODEL, "shell.run"].contains(&call.tool.as_str())
}

pub(super) fn overlap(one: &str, other: &str) -> bool {
    let holds = |outer: &str, inner: &str| {
        inner.strip_prefix(outer).is_some_and(|it| it.is_empty() || it.starts_with('/'))
    };
    holds(one, other) || holds(other, one)
}

/// A shared drive can ignore letter case on any system, and a read that is put off needlessly does no harm.
fn plain_path(path: &str) -> String {
    file_key(path).to_lowercase()
}

impl Later {
    pub(super) fn new(program: &Program) -> Self {
        let arguments_of = |index: usize| {
            let list = program.fan_of(index).and_then(|fan| program.step(fan).for_each.as_deref());
            let with = program.step(index).templates();
            let filled = text_leaves(&with).into_iter().map(|(pointer, text)| {
                let mut names = References::in_arguments(&Args::from_iter([(String::new(), text.into())]));
                names.steps.extend(
                    list.filter(|_| names.item).into_iter().flat_map(|it| References::in_check(it).steps),
                );
                (pointer, names.steps)
            });
            filled
                .filter(|(_, ids)| !ids.is_empty())
                .map(|(pointer, ids)| (pointer, behind(program, &ids)))
                .collect()
        };
        Self {
            arguments: (0..program.outline.nodes.len()).map(arguments_of).collect(),
            blank: BTreeMap::new(),
            connections: HashMap::new(),
            files: HashSet::new(),
            anything: None,
        }
    }

    pub(super) fn note_blank(&mut self, index: usize, is_reply: bool) {
        *self.blank.entry(index).or_insert(is_reply) &= is_reply;
    }

    pub(super) fn note_unseen_change(&mut self, index: usize) {
        self.anything.get_or_insert(index);
    }

    /// Without an action, nobody knows yet just what the call changes.
    pub(super) fn note_effect(
        &mut self,
        session: &Session,
        index: usize,
        tool: &str,
        with: &Args,
        action: Option<&Action>,
    ) {
        match (session.authority.tools.connection(tool, with), action) {
            (Some(connection), _) => _ = self.connections.entry(connection.name.clone()).or_insert(index),
            (None, Some(action)) if action.undoable => {
                let files = decided(action).filter(|(_, decides, _)| *decides == Decides::File);
                self.files.extend(files.map(|(.., path)| plain_path(path)));
            }
            (None, _) if tool == "http.request" => {
                self.connections.entry(String::new()).or_insert(index);
            }
            (None, _) => self.note_unseen_change(index),
        }
    }

    pub(super) fn has_changed_anything(&self) -> bool {
        self.anything.is_some() || !self.files.is_empty() || !self.connections.is_empty()
    }

    /// Whether a call that would fail now might not after the steps before it. One that changes rows of a table
    /// depends on that file alone, so a missing row or an open workbook is known before any email goes out.
    pub(super) fn may_make_possible(&self, call: &Proposal, blanks: &[Blank]) -> bool {
        let is_in_place = ["table.update", "table.append"].contains(&call.tool.as_str());
        match call.with.get("path").and_then(Value::as_str).filter(|_| is_in_place) {
            Some(path) => {
                let has_unknown_value = blanks.iter().any(|it| !it.name.is_empty());
                self.anything.is_some() || has_unknown_value || self.files.contains(&plain_path(path))
            }
            None => self.has_changed_anything(),
        }
    }

    /// Whether the read would find something else now than in the run, after the steps before it.
    ///
    /// What a packet reads before its own effects is taken to be unchanged by those of the other packets.
    pub(super) fn would_be_stale(&self, session: &Session, index: usize, read: &Proposal) -> bool {
        let is_before = |other: &usize| *other == index || session.program.is_before(*other, index);
        let path = read.with.get("path").and_then(Value::as_str).filter(|_| read.tool.ends_with(".read"));
        let is_changed = || match (session.authority.tools.connection(&read.tool, &read.with), path) {
            (Some(connection), _) => self.connections.get(&connection.name).is_some_and(is_before),
            (None, Some(path)) => self.files.contains(&plain_path(path)),
            (None, None) => !self.files.is_empty(),
        };
        !is_pure(&read.tool) && (self.anything.as_ref().is_some_and(is_before) || is_changed())
    }

    fn first_among(&self, steps: &BTreeSet<usize>) -> Option<usize> {
        self.blank.keys().copied().rfind(|index| steps.contains(index))
    }

    /// Whether any of these results is a blank, or is worked out from one.
    pub(super) fn is_behind(&self, program: &Program, ids: &BTreeSet<String>) -> bool {
        self.first_among(&behind(program, ids)).is_some()
    }

    /// Whether the result itself is a blank, and no count of a repeated step.
    pub(super) fn is_blank(&self, program: &Program, id: &str) -> bool {
        program
            .outline
            .index(id)
            .is_some_and(|it| self.blank.contains_key(&it) && program.step(it).for_each.is_none())
    }

    fn awaited_by(&self, program: &Program, index: usize) -> Option<usize> {
        let mut steps = behind(program, &References::in_all_of(program.step(index)).steps);
        steps.extend(self.arguments[index].iter().flat_map(|(_, steps)| steps));
        self.first_among(&steps)
    }

    pub(super) fn why(&self, program: &Program, index: usize) -> String {
        let awaited = self.awaited_by(program, index).map(|it| program.name(&program.step(it).id));
        format!("{} has to run first.", awaited.unwrap_or("An earlier step".into()))
    }

    /// Whether the step fails here only because it is given a blank.
    pub(super) fn explains_failure(&self, session: &Session, spot: Spot) -> Result<bool> {
        let (program, step) = (session.program, session.program.step(spot.index));
        let is_inside = || program.outline.inside(spot.index).any(|it| self.blank.contains_key(&it));
        let has_begun = session
            .fan(spot.index)
            .is_none_or(|fan| spot.packet == 0 || !fan.targets_of(spot.packet).is_empty());
        let awaits = self.awaited_by(program, spot.index).is_some();
        let Some(tool) =
            step.tool.as_ref().filter(|_| spot.part == 0 && (spot.packet > 0 || step.for_each.is_none()))
        else {
            return Ok(has_begun && (awaits || is_inside()));
        };
        let scope = awaits
            .then(|| session.scope_at(spot, &References::in_call(tool, &step.with).steps))
            .transpose()?;
        let Some(with) = scope.and_then(|scope| scope.ok()?.fill(tool, &step.with).ok()) else {
            return Ok(false);
        };
        let is_blank = |text: &str| blanks_in(text).next().is_some_and(|(name, _)| name == text);
        Ok(text_leaves(&with).iter().any(|(_, text)| is_blank(text)))
    }

    /// The parts of the call that are not known yet, and how the run may fill each.
    pub(super) fn blanks(&self, program: &Program, index: usize, call: &Proposal) -> Vec<Blank> {
        let mut blanks = Vec::new();
        for (pointer, _) in
            self.arguments[index].iter().filter(|(_, steps)| self.first_among(steps).is_some())
        {
            // A formula is not filled in, so no blank shows in it.
            if is_formula(&call.tool, pointer) {
                blanks.push(Blank { pointer: pointer.clone(), name: String::new(), filling: Filling::Asks });
            }
            let mut deciding = decided(&call.action).filter(|(at, ..)| overlap(at, pointer)).peekable();
            let follows = call.action.undoable && deciding.peek().is_none();
            // Any field of a payment may say who gets it, whatever it is called.
            let decides = deciding.any(|(.., value)| value.contains(UNKNOWN_OPEN))
                || call.action.effects().any(|effect| effect == Effect::Payment);
            let value = argument_at(&call.with, pointer).unwrap_or(&Value::Null);
            let text = value.as_str().map_or_else(|| value.to_string(), String::from);
            let is_reference = |number: &str| {
                self.blank
                    .iter()
                    .any(|(it, is_reply)| *is_reply && program.assessment.steps[*it].number == number)
            };
            let before = blanks.len();
            blanks.extend(blanks_in(&text).map(|(name, step)| Blank {
                pointer: pointer.clone(),
                name: name.into(),
                filling: match step {
                    _ if follows => Filling::Follows,
                    Some(step) if !decides && value.is_string() && is_reference(step) => Filling::Reference,
                    _ => Filling::Asks,
                },
            }));
            if follows && blanks.len() == before {
                blanks.push(Blank {
                    pointer: pointer.clone(),
                    name: String::new(),
                    filling: Filling::Follows,
                });
            }
        }
        blanks
    }
}
