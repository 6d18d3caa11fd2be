//! Where each deciding value comes from: through its template, then back through tables and queries to a read.

use super::funnels::{list_in, list_in_argument};
use super::later::overlap;
use crate::Result;
use crate::authority::gate::{Proposal, Spot};
use crate::runs::executor::Session;
use crate::tools;
use countersign_model::outcome::{DecidingValue, OriginKind, ValueOrigin, argument_at, cell_text, decided};
use countersign_model::plan::ASK_MODEL;
use countersign_model::run::{Stored, form};
use countersign_model::table::{ROWS, Tabled};
use countersign_model::template::{COMPUTE, Lineage, text_leaves};
use countersign_model::tool::Decides;
use countersign_model::value::{self, number};
use serde_json::Value;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

/// Nothing for a tool that only reshapes what it is given.
pub(super) fn kind_of_read(tool: &str) -> Option<OriginKind> {
    match tool {
        _ if tool == "data.value" || tools::RESHAPING.contains(&tool) => None,
        "db.query" => Some(OriginKind::Database),
        ASK_MODEL | tools::BY_MODEL => Some(OriginKind::Model),
        _ if tool.starts_with("file.") || tool.starts_with("table.") => Some(OriginKind::File),
        _ => Some(OriginKind::Reply),
    }
}

/// What can go into one argument. Origins are positions in the list.
struct Tracing {
    /// The parts of it that are no template.
    typed: Vec<String>,
    /// Each path that its templates name, and the origin of a plain copy of that.
    paths: Vec<(Vec<String>, u32)>,
    otherwise: u32,
}

#[derive(Default)]
pub(super) struct Origins {
    list: Vec<ValueOrigin>,
    tracings: HashMap<(usize, String), Tracing>,
    /// The results that every packet shares, once each.
    outputs: HashMap<String, Tabled>,
}

fn position(list: &mut Vec<ValueOrigin>, mut origin: ValueOrigin) -> u32 {
    origin.sentence = sentence(&origin);
    let known = list.iter().position(|it| *it == origin);
    known.unwrap_or_else(|| {
        list.push(origin);
        list.len() - 1
    }) as u32
}

fn sentence(origin: &ValueOrigin) -> String {
    let decided =
        origin.decided_at.as_ref().map(|number| format!(", after a person’s decisions at step {number}"));
    source_in_words(origin) + &decided.unwrap_or_default()
}

fn source_in_words(origin: &ValueOrigin) -> String {
    let (column, source) = (origin.column.as_deref(), origin.source.as_deref().unwrap_or_default());
    let place = match origin.kind {
        OriginKind::Typed => return "typed in the plan".into(),
        OriginKind::Model => return "chosen by a model".into(),
        OriginKind::Later => return format!("known only after {source}"),
        OriginKind::Person if origin.formula.is_none() => return format!("entered by a person at {source}"),
        OriginKind::Person => format!("what was entered by a person at {source}"),
        OriginKind::Input => "the inputs".into(),
        OriginKind::File => source.into(),
        OriginKind::Database => format!("the database {source}"),
        OriginKind::Reply => format!("a reply of {source}"),
    };
    match (&origin.formula, column) {
        (Some(formula), _) => format!("worked out as {formula}, from {place}"),
        (None, Some(column)) => format!("copied from {column} in {place}"),
        (None, None) => format!("copied from {place}"),
    }
}

fn within<'a>(value: &'a Value, path: &[String]) -> Option<&'a Value> {
    path.iter().try_fold(value, |value, name| match value {
        Value::Array(items) => items.get(name.parse::<usize>().ok()?),
        other => other.get(name),
    })
}

/// Whether `own` is the value, or holds it among several addresses.
fn holds(own: &str, decides: Decides, value: &str) -> bool {
    match decides {
        Decides::Amount => {
            let key = |text: &str| value::Value::from(text).key(true).loose;
            number::plain(own).map_or_else(|| key(own) == key(value), |own| Some(own) == number::plain(value))
        }
        Decides::Recipient => {
            own.split([',', ';', '<', '>', ' ', '/', ':']).any(|it| it.eq_ignore_ascii_case(value))
        }
        _ => own.trim() == value.trim(),
    }
}

impl Origins {
    pub(super) fn into_list(self) -> Vec<ValueOrigin> {
        self.list
    }

    pub(super) fn of_call(
        &mut self,
        session: &Session,
        spot: Spot,
        call: &Proposal,
    ) -> Result<Vec<DecidingValue>> {
        let (program, mut all) = (session.program, Vec::new());
        let fan = program.fan_of(spot.index).filter(|_| spot.packet > 0);
        let item =
            fan.map(|fan| session.items(fan).map(|it| it.item(spot.packet))).transpose()?.unwrap_or_default();
        let planned = program.assessment.steps[spot.index].call.as_ref();
        for (pointer, decides, value) in decided(&call.action) {
            let tracing = match self.tracings.entry((spot.index, pointer.into())) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(Tracing::new(session, spot.index, pointer, &mut self.list)),
            };
            let (mut copied, mut own) = (None, None);
            // A call in cents copies a column in cents, though its amount is told in whole units.
            let written =
                argument_at(&call.with, pointer).map(cell_text).filter(|_| decides == Decides::Amount);
            for (path, origin) in &tracing.paths {
                let found = match path[0].as_str() {
                    "item" => within(&item, &path[1..]).map(cell_text),
                    "inputs" => path
                        .get(1)
                        .and_then(|name| within(program.inputs.get(name)?, &path[2..]))
                        .map(cell_text),
                    _ => result_at(&mut self.outputs, session, spot, path)?,
                };
                let Some(found) = found else { continue };
                if holds(&found, decides, value)
                    || written.as_ref().is_some_and(|it| holds(&found, decides, it))
                {
                    (copied, own) = (Some(*origin), (path[0] == "item").then(|| value.to_owned()));
                    break;
                }
                let is_alike = match decides {
                    Decides::Amount => number::plain(&found).is_some(),
                    _ => found.contains('@') && value.contains('@'),
                };
                own = own.or((path[0] == "item" && is_alike).then_some(found));
            }
            // So it is with a connection's host, whatever is filled into the rest of the address.
            let was_known =
                planned.is_some_and(|it| decided(&it.action).any(|it| it == (pointer, decides, value)));
            let is_typed = tracing.typed.iter().any(|text| holds(text, decides, value))
                || (was_known && tracing.paths.iter().all(|(path, _)| path[0] != "inputs"));
            let origin = match copied {
                _ if is_typed => position(&mut self.list, ValueOrigin::default()),
                copied => copied.unwrap_or(tracing.otherwise),
            };
            all.push(DecidingValue {
                pointer: pointer.into(),
                decides,
                value: value.into(),
                origin,
                own: own.filter(|_| !is_typed),
            });
        }
        Ok(all)
    }
}

/// The single value at a path that starts with `steps`.
fn result_at(
    shared: &mut HashMap<String, Tabled>,
    session: &Session,
    spot: Spot,
    path: &[String],
) -> Result<Option<String>> {
    let [_, id, _, rest @ ..] = path else { return Ok(None) };
    let single = |output: &Value| within(output, rest).filter(|it| !it.is_object()).map(cell_text);
    let packet = session.packet_for(id, spot);
    if packet > 0 {
        return Ok(session.output_of(id, packet)?.as_ref().and_then(single));
    } else if !shared.contains_key(id) {
        shared.insert(id.clone(), session.result_of(id, 0)?.unwrap_or_default());
    }
    if let (Some(table), [name, inside @ ..]) = (shared[id].table(ROWS), rest)
        && name == "rows"
    {
        let row = inside.first().and_then(|at| at.parse().ok()).map(|at| Value::from(table.row(at)));
        return Ok(row.and_then(|row| within(&row, &inside[1..]).filter(|it| !it.is_object()).map(cell_text)));
    }
    // A whole table is no copy, and would be put into words for every item.
    Ok(Some(&*shared[id].json)
        .filter(|it| within(it, rest).is_some_and(|it| !it[0].is_object()))
        .and_then(single))
}

impl Tracing {
    fn new(session: &Session, index: usize, pointer: &str, list: &mut Vec<ValueOrigin>) -> Self {
        let (mut typed, mut paths, mut worked_out) = (Vec::new(), Vec::new(), Vec::new());
        for (_, text) in
            text_leaves(&session.program.step(index).with).iter().filter(|(at, _)| overlap(at, pointer))
        {
            let lineage = Lineage::of(text, &session.program.outline);
            if lineage.paths.is_empty() {
                typed.push(text.to_string());
            }
            paths.extend(
                lineage
                    .paths
                    .iter()
                    .map(|path| (path.clone(), position(list, of_path(session, index, path)))),
            );
            worked_out.push(of_template(session, index, &lineage));
        }
        let otherwise = worked_out.into_iter().max_by_key(|it| it.kind).unwrap_or_default();
        Self { typed, paths, otherwise: position(list, otherwise) }
    }
}

fn of_template(session: &Session, index: usize, lineage: &Lineage) -> ValueOrigin {
    worked_out(lineage, lineage.paths.iter().map(|path| of_path(session, index, path)))
}

/// `sources` are the origins of its paths.
fn worked_out(lineage: &Lineage, sources: impl DoubleEndedIterator<Item = ValueOrigin>) -> ValueOrigin {
    let origin = sources.rev().max_by_key(|it| it.kind).unwrap_or_default();
    match lineage.is_copy || lineage.paths.is_empty() {
        true => origin,
        false => ValueOrigin { formula: Some(lineage.in_words.clone()), ..origin },
    }
}

fn last_name(path: &[String]) -> Option<&str> {
    path.iter().map(String::as_str).rfind(|name| name.parse::<usize>().is_err())
}

/// Of a path in a template of the step at `index`.
fn of_path(session: &Session, index: usize, path: &[String]) -> ValueOrigin {
    match path {
        [root, rest @ ..] if root == "item" => {
            of_item(session, session.program.fan_of(index), last_name(rest))
        }
        [root, id, rest @ ..] if root == "steps" => {
            let rest = rest.get(1..).unwrap_or_default();
            of_column(session, (id.clone(), rest.to_vec()), last_name(rest))
        }
        _ => ValueOrigin { kind: OriginKind::Input, column: path.get(1).cloned(), ..ValueOrigin::default() },
    }
}

fn of_item(session: &Session, fan: Option<usize>, column: Option<&str>) -> ValueOrigin {
    let Some((fan, list)) = fan.and_then(|fan| Some((fan, session.program.step(fan).for_each.as_deref()?)))
    else {
        return ValueOrigin::default();
    };
    match list_in(list) {
        Some(list) => of_column(session, list, column),
        None => {
            let lineage = Lineage::of(
                &format!("{{{{ {} }}}}", list.trim_matches(['{', '}'])),
                &session.program.outline,
            );
            lineage
                .paths
                .first()
                .filter(|it| it[0] == "inputs")
                .map(|it| of_path(session, fan, it))
                .unwrap_or_default()
        }
    }
}

fn has_column(session: &Session, (id, path): &(String, Vec<String>), column: &str) -> bool {
    let has = |output: &Value| within(output, path).is_some_and(|rows| rows[0].get(column).is_some());
    match &session.log.state.work(id).output {
        Some(Stored::Value(output)) => has(output),
        _ => session.result_of(id, 0).ok().flatten().is_some_and(|result| match result.table(ROWS) {
            Some(table) if path == &["rows"] => table.column(column).present(0).is_some(),
            _ => has(&result.json),
        }),
    }
}

/// Of a column or field in the part of a step's result that the path leads to.
fn of_column(session: &Session, (id, path): (String, Vec<String>), column: Option<&str>) -> ValueOrigin {
    let program = session.program;
    let Some(index) = program.outline.index(&id) else { return ValueOrigin::default() };
    let (step, planned) = (program.step(index), &program.assessment.steps[index]);
    if step.for_each.is_some() && path.first().is_some_and(|it| it == "items") {
        return of_item(session, Some(index), column);
    }
    let later = || ValueOrigin {
        kind: OriginKind::Later,
        step: Some(id.clone()),
        source: Some(format!("step {}", planned.number)),
        ..ValueOrigin::default()
    };
    if step.asks() {
        let question = step.ask.iter().find(|it| path.first() == Some(&it.name));
        let decided = question.and_then(|it| list_in(it.rows.as_deref()?));
        return match decided.filter(|_| !column.is_some_and(form::is_decided_column)) {
            Some(list) => {
                ValueOrigin { decided_at: Some(planned.number.clone()), ..of_column(session, list, column) }
            }
            None if !session.log.state.is_answered(&id) => later(),
            None => ValueOrigin { kind: OriginKind::Person, column: column.map(String::from), ..later() },
        };
    }
    let Some(call) = &planned.call else {
        let inside = program.outline.inside(index).map(|it| (program.step(it).id.clone(), Vec::new()));
        return inside
            .map(|it| of_column(session, it, column))
            .max_by_key(|it| it.kind)
            .unwrap_or_else(later);
    };
    let through = |argument: &str, column: Option<&str>| match list_in_argument(step, argument) {
        Some(list) => of_column(session, list, column),
        None => of_arguments(session, index, &format!("/{argument}")),
    };
    let name = column.unwrap_or_default();
    let Some(kind) = kind_of_read(&call.tool) else {
        return match call.tool.as_str() {
            "table.filter" | "table.sort" | "table.distinct" => through("rows", column),
            COMPUTE => of_computed(session, index, name, usize::MAX),
            "table.select" => {
                let mut renamed = call.with.get("rename").and_then(Value::as_object).into_iter().flatten();
                through("rows", renamed.find(|(_, new)| *new == name).map(|(old, _)| old.as_str()).or(column))
            }
            "table.stack" => {
                let tables = step.with.get("tables").and_then(Value::as_array).into_iter().flatten();
                let each =
                    tables.filter_map(|it| list_in(it.as_str()?)).map(|it| of_column(session, it, column));
                each.max_by_key(|it| it.kind).unwrap_or_else(|| of_arguments(session, index, "/tables"))
            }
            "table.join"
                if list_in_argument(step, "left").is_some_and(|it| has_column(session, &it, name)) =>
            {
                through("left", column)
            }
            // A join puts a number after a name that both tables have.
            "table.join" => through("right", column.map(|it| it.strip_suffix(" 2").unwrap_or(it))),
            "table.group"
                if list_in_argument(step, "rows").is_some_and(|it| has_column(session, &it, name)) =>
            {
                through("rows", column)
            }
            "table.group" => {
                let (how, of) = name.split_once('_').unwrap_or((name, "the rows"));
                ValueOrigin { formula: Some(format!("the {how} of {of}")), ..through("rows", Some(of)) }
            }
            _ => {
                of_arguments(session, index, &path.iter().map(|name| format!("/{name}")).collect::<String>())
            }
        };
    };
    if !call.action.is_read() && kind != OriginKind::Model {
        return later();
    }
    let connection = session.authority.tools.connection(&call.tool, &call.with).map(|it| it.name.clone());
    let source = connection
        .or_else(|| call.with.get("path").map(cell_text))
        .unwrap_or_else(|| format!("step {}", planned.number));
    let sql = call.with.get("sql").and_then(Value::as_str).filter(|_| kind == OriginKind::Database);
    let (column, formula) = match sql.zip(column) {
        Some((sql, column)) => tools::column_source(sql, column),
        None => (name.into(), None),
    };
    ValueOrigin {
        kind,
        step: Some(id),
        source: Some(source),
        column: Some(column).filter(|it| !it.is_empty()),
        formula,
        ..ValueOrigin::default()
    }
}

/// Of a column of `table.compute`, as its first so many formulas leave it.
fn of_computed(session: &Session, index: usize, column: &str, formulas: usize) -> ValueOrigin {
    let (step, outline) = (session.program.step(index), &session.program.outline);
    let with = step.templates();
    let mut all =
        with.get("columns").and_then(Value::as_object).into_iter().flatten().take(formulas).enumerate();
    let Some((at, (_, formula))) = all.find(|(_, (name, _))| *name == column) else {
        return match list_in_argument(step, "rows") {
            Some(list) => of_column(session, list, Some(column)),
            None => of_arguments(session, index, "/rows"),
        };
    };
    let lineage = Lineage::of_formula(formula.as_str().unwrap_or_default(), outline);
    let of = |path: &Vec<String>| match &path[..] {
        [row, named @ ..] if row == "row" => {
            of_computed(session, index, named.first().map_or("", String::as_str), at)
        }
        _ => of_path(session, index, path),
    };
    worked_out(&lineage, lineage.paths.iter().map(of))
}

/// Of the least trusted among a step's arguments at the pointer.
fn of_arguments(session: &Session, index: usize, pointer: &str) -> ValueOrigin {
    let leaves = text_leaves(&session.program.step(index).with);
    let lineages = leaves
        .iter()
        .filter(|(at, _)| overlap(at, pointer))
        .map(|(_, it)| Lineage::of(it, &session.program.outline));
    lineages.map(|it| of_template(session, index, &it)).max_by_key(|it| it.kind).unwrap_or_default()
}
