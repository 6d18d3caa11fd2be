//! Merges steps as one flat list, and then rebuilds their phases and needs.

use super::records::{Merger, Record, Sides, fields_except};
use crate::material::plain;
use crate::plan::{Outline, Plan, Step};
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};

/// The record's field for the id of the phase that holds the step.
const PHASE: &str = "phase";

pub(super) fn merge(merger: &mut Merger, plans: Sides<&Plan>) -> serde_json::Result<Vec<Step>> {
    let outlines = plans.map(Outline::new);
    let outlines = outlines.as_ref();
    let records = outlines.try_map(flatten)?;
    let merged = merger.list("Step", records.as_ref().map(Vec::as_slice));
    let kept: HashSet<String> = merged.iter().map(|record| record.key.clone()).collect();

    let mut steps = Vec::with_capacity(merged.len());
    for Record { key, mut fields, .. } in merged {
        let phase = fields.remove(PHASE).and_then(|id| id.as_str().map(String::from));
        fields.insert("needs".into(), json!(needs(&key, outlines, &kept)));
        fields.insert("children".into(), json!([]));
        steps.push((serde_json::from_value::<Step>(Value::Object(fields))?, phase));
    }
    Ok(nest(steps))
}

fn flatten(outline: &Outline) -> serde_json::Result<Vec<Record>> {
    let mut records = Vec::with_capacity(outline.nodes.len());
    for node in &outline.nodes {
        let Step { id, title, .. } = node.step;
        let mut fields = fields_except(node.step, &["needs", "children"])?;
        fields.insert(PHASE.into(), json!(node.parent.map(|parent| &outline.nodes[parent].step.id)));
        records.push(Record { key: id.clone(), name: plain(title), step: Some(id.clone()), fields });
    }
    Ok(records)
}

/// What either side added and neither removed. A need of a step that is gone passes to what that step needed.
fn needs(id: &str, outlines: Sides<&Outline>, kept: &HashSet<String>) -> Vec<String> {
    let mut seen = HashSet::from([id]);
    let mut found = Vec::new();
    let mut waiting = direct_needs(id, outlines);
    waiting.reverse();
    while let Some(need) = waiting.pop() {
        match (seen.insert(need), kept.contains(need)) {
            (false, _) => {}
            (true, true) => found.push(need.into()),
            (true, false) => waiting.extend(direct_needs(need, outlines).into_iter().rev()),
        }
    }
    found
}

fn direct_needs<'a>(id: &str, outlines: Sides<&Outline<'a>>) -> Vec<&'a str> {
    let needs = outlines.map(|outline| outline.node(id).map(|node| node.step.needs.as_slice()));
    let (mine, theirs) = match (needs.mine, needs.theirs) {
        (Some(mine), Some(theirs)) => (mine, theirs),
        (mine, theirs) => return mine.or(theirs).unwrap_or_default().iter().map(String::as_str).collect(),
    };
    let base = needs.base.unwrap_or_default();
    // A side that removed a step lost its needs with it. That is no decision about the order.
    let cut = |side: &[String], outline: &Outline, need: &String| {
        base.contains(need) && !side.contains(need) && outline.index(need).is_some()
    };
    let stays = |need: &&String| !cut(mine, outlines.mine, need) && !cut(theirs, outlines.theirs, need);
    let (first, second) = if mine == base { (theirs, mine) } else { (mine, theirs) };
    first.iter().chain(second).filter(stays).map(String::as_str).collect()
}

/// A step whose phase is gone, or would hold itself, goes to the top level.
fn nest(steps: Vec<(Step, Option<String>)>) -> Vec<Step> {
    let index: HashMap<&str, usize> = steps.iter().enumerate().map(|(i, (step, _))| (&*step.id, i)).collect();
    let mut parents: Vec<Option<usize>> = vec![None; steps.len()];
    for (step, (_, phase)) in steps.iter().enumerate() {
        let parent = phase.as_deref().and_then(|id| index.get(id)).copied();
        if std::iter::successors(parent, |outer| parents[*outer]).all(|outer| outer != step) {
            parents[step] = parent;
        }
    }
    let mut held: HashMap<Option<usize>, Vec<(usize, Step)>> = HashMap::new();
    for (index, (step, _)) in steps.into_iter().enumerate() {
        held.entry(parents[index]).or_default().push((index, step));
    }
    take_children(None, &mut held)
}

fn take_children(phase: Option<usize>, held: &mut HashMap<Option<usize>, Vec<(usize, Step)>>) -> Vec<Step> {
    let children = held.remove(&phase).unwrap_or_default();
    children
        .into_iter()
        .map(|(index, step)| Step { children: take_children(Some(index), held), ..step })
        .collect()
}
