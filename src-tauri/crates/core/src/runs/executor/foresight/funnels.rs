//! How each list came to be, by following it back through the steps that reshaped it.

use super::listed::Listed;
use crate::Result;
use crate::authority::gate::Program;
use crate::runs::executor::Session;
use crate::tools::test_in_words;
use countersign_model::outcome::{DataTable, Funnel, FunnelStage, Outcome, StageKind, cell_text};
use countersign_model::plan::{Args, Step};
use countersign_model::run::PacketEnd;
use countersign_model::template::References;
use serde_json::{Value, json};

/// The step that an expression or a template takes its list from, and the names that lead to it in the result.
pub(super) fn list_in(text: &str) -> Option<(String, Vec<String>)> {
    let expression = text.trim().trim_start_matches("{{").trim_end_matches("}}");
    let path = References::paths_in_check(expression).into_iter().find(|path| path[0] == "steps")?;
    Some((path.get(1)?.clone(), path.get(3..).unwrap_or_default().to_vec()))
}

pub(super) fn list_in_argument(step: &Step, name: &str) -> Option<(String, Vec<String>)> {
    list_in(step.with.get(name)?.as_str()?)
}

/// What two lists have in common if an `item_key` means the same in both: that key, and where their rows were read.
pub(super) fn keyed_source(program: &Program, fan: usize) -> Option<String> {
    let (key, mut list) =
        (program.step(fan).item_key.as_ref()?, list_in(program.step(fan).for_each.as_ref()?)?);
    for _ in &program.order {
        let index = program.outline.index(&list.0)?;
        let step = program.step(index);
        match (step.tool.as_deref(), &program.assessment.steps[index].call) {
            (Some("table.filter" | "table.sort" | "table.distinct"), _) => {
                list = list_in_argument(step, "rows")?
            }
            (Some("table.join"), _) => list = list_in_argument(step, "left")?,
            (Some("table.read"), Some(call)) => {
                return Some(json!([key, step.with.get("path"), call.with.get("sheet")]).to_string());
            }
            _ => break,
        }
    }
    Some(json!([key, list]).to_string())
}

/// Whether the step picks rows out, and all that names its result is an argument that wants their number.
pub(super) fn is_only_counted(program: &Program, index: usize) -> bool {
    let step = program.step(index);
    if !matches!(step.tool.as_deref(), Some("table.filter" | "table.join")) || step.check.is_some() {
        return false;
    }
    let is_about = |path: &Vec<String>| path[0] == "steps" && path.get(1) == Some(&step.id);
    let wants_count = |other: &Step| {
        let mut paths = References::paths_in_arguments(&other.templates()).into_iter().filter(is_about);
        let besides = Step { with: Args::new(), ..other.clone() };
        paths.all(|path| path.get(3).is_some_and(|it| it == "count"))
            && !References::in_all_of(&besides).steps.contains(&step.id)
    };
    let others = program.outline.nodes.iter().map(|node| node.step);
    let users: Vec<&Step> = others.filter(|it| References::in_all_of(it).steps.contains(&step.id)).collect();
    let is_tested =
        program.plan.checks.iter().any(|it| References::in_check(&it.check).steps.contains(&step.id));
    !users.is_empty() && !is_tested && users.into_iter().all(wants_count)
}

/// The stages that lead to the list, and its rows. Nothing, if it is not known yet.
fn stages(
    session: &Session,
    (id, path): (String, Vec<String>),
) -> Result<Option<(Vec<FunnelStage>, Listed)>> {
    let program = session.program;
    let (Some(index), Some(result)) = (program.outline.index(&id), session.result_of(&id, 0)?) else {
        return Ok(None);
    };
    let pointer: String = path.iter().map(|name| format!("/{name}")).collect();
    let Some(rows) = Listed::within(&result, &pointer) else { return Ok(None) };
    let (step, planned) = (program.step(index), &program.assessment.steps[index]);
    let written = |name: &str| {
        planned.call.as_ref().and_then(|it| it.with.get(name)).map(cell_text).unwrap_or_default()
    };
    let other = list_in_argument(step, "right").and_then(|(id, _)| program.outline.node(&id));
    let (on, other) =
        (written("on"), other.map_or("the second table".into(), |it| format!("step {}", it.number)));
    let (kind, from, why) = match (step.tool.as_deref(), written("keep").as_str()) {
        _ if step.for_each.is_some() => (StageKind::Source, "", String::new()),
        (Some("table.join"), "all") => (StageKind::Reshaped, "left", String::new()),
        (Some("table.join"), "unmatched") => {
            (StageKind::Unmatched, "left", format!("They match a row of {other} by {on}."))
        }
        (Some("table.join"), _) => {
            (StageKind::Matched, "left", format!("No row of {other} matches them by {on}."))
        }
        (Some("table.filter"), _) => {
            let test = planned.call.as_ref().map(|it| test_in_words(&it.with)).unwrap_or_default();
            (StageKind::Filter, "rows", format!("They fail the test: {test}."))
        }
        (Some("table.distinct"), _) => (StageKind::Condition, "rows", "An earlier row is like them.".into()),
        // These keep every row, so they are no stage of their own.
        (Some("table.compute" | "table.sort" | "table.select"), _) => {
            let earlier =
                list_in_argument(step, "rows").map(|list| stages(session, list)).transpose()?.flatten();
            if let Some((stages, _)) = earlier {
                return Ok(Some((stages, rows)));
            }
            (StageKind::Source, "", String::new())
        }
        (Some("table.group"), _) => (StageKind::Reshaped, "rows", String::new()),
        _ => (StageKind::Source, "", String::new()),
    };
    let earlier = list_in_argument(step, from).map(|list| stages(session, list)).transpose()?.flatten();
    let (kind, dropped) = match &earlier {
        None => (StageKind::Source, DataTable::default()),
        Some(_) if kind == StageKind::Reshaped => (kind, DataTable::default()),
        Some((_, before)) => (kind, before.dropped(&rows)),
    };
    let mut stages = earlier.map(|(stages, _)| stages).unwrap_or_default();
    stages.push(FunnelStage {
        step: id,
        title: planned.title.clone(),
        kind,
        count: rows.len() as u32,
        why,
        dropped,
    });
    Ok(Some((stages, rows)))
}

/// One for each list that effects are repeated for, or that one writes.
pub(super) fn all(session: &Session, outcome: &Outcome) -> Result<Vec<Funnel>> {
    let (program, mut funnels) = (session.program, Vec::new());
    for &index in &program.order {
        let step = program.step(index);
        let list = match &step.for_each {
            Some(list) => list_in(list).filter(|_| program.has_effects(index)),
            None if program.fan_of(index).is_some() => None,
            None => {
                list_in_argument(step, "rows").filter(|_| outcome.effects.iter().any(|it| it.step == step.id))
            }
        };
        let Some((mut stages, rows)) = list.map(|list| stages(session, list)).transpose()?.flatten() else {
            continue;
        };
        if let Some(fan) =
            session.fan(index).filter(|it| it.counts.skipped > 0 || it.counts.total as usize != rows.len())
        {
            let (items, planned) = (session.items(index)?, &program.assessment.steps[index]);
            let is_wanted = |packet: &u32| {
                !matches!(fan.end_of(*packet), Some(PacketEnd::Skipped | PacketEnd::Duplicate))
            };
            let wanted: Vec<Value> =
                items.packets().filter(is_wanted).map(|packet| items.item(packet)).collect();
            let why = planned.condition.as_ref().map_or_else(
                || "They are there twice, or the step picks others.".into(),
                |condition| format!("{condition}, and each item once."),
            );
            let (title, count, dropped) =
                (planned.title.clone(), wanted.len() as u32, rows.dropped(&Listed::Items(wanted)));
            stages.push(FunnelStage {
                step: step.id.clone(),
                title,
                kind: StageKind::Condition,
                count,
                why,
                dropped,
            });
        }
        funnels.push(Funnel { step: step.id.clone(), stages });
    }
    Ok(funnels)
}
