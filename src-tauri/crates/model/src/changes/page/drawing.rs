//! The graph of a plan as SVG.

use super::{cut, status};
use crate::changes::{Comparison, FieldStyle, Part, PartStatus, Place};
use crate::edit::{Graph, Placed, Route, layout};
use crate::plan::Plan;
use std::collections::HashMap;

const MARGIN: i32 = 32;
/// How far from the boxes an arrow runs that has to go back up.
const DETOUR: i32 = 20;
/// A taller graph runs over several sheets, since one would make it too small to read.
const TALLEST_ON_ONE_SHEET: i32 = 2_400;

pub(super) fn graph(plan: &Plan, comparison: &Comparison) -> String {
    if plan.steps.is_empty() {
        return String::new();
    }
    let layout = layout(&Graph::of(plan));
    let boxes: HashMap<&str, &Placed> = layout.boxes.iter().map(|placed| (&*placed.id, placed)).collect();
    let parts: HashMap<&str, &Part> = (comparison.parts.iter())
        .filter_map(
            |part| if let Place::Step { id } = &part.place { Some((id.as_str(), part)) } else { None },
        )
        .collect();
    let edges: HashMap<_, _> =
        comparison.edges.iter().map(|edge| ((&edge.from, &edge.to), edge.status)).collect();
    let nodes: String =
        layout.boxes.iter().filter_map(|placed| Some(node(placed, parts.get(&*placed.id)?))).collect();
    let lines: String = (layout.routes.iter())
        .filter_map(|route| {
            let status = edges.get(&(&route.from, &route.to)).copied().unwrap_or(PartStatus::Same);
            Some(edge(boxes.get(&*route.from)?, route, boxes.get(&*route.to)?, status))
        })
        .collect();
    let (width, height) = (layout.width + 2 * MARGIN, layout.height + 2 * MARGIN);
    let fit = if height <= TALLEST_ON_ONE_SHEET { "sheet" } else { "" };
    format!(
        "<section class=\"graph\"><h2>Order of the steps</h2>\
         <svg role=\"img\" aria-label=\"The steps, with an arrow to each from those that it waits for\" class=\"{fit}\" \
         width=\"{width}\" viewBox=\"-{MARGIN} -{MARGIN} {width} {height}\">\
         <marker id=\"arrow\" viewBox=\"0 0 8 8\" refX=\"8\" refY=\"4\" markerWidth=\"8\" markerHeight=\"8\" \
         markerUnits=\"userSpaceOnUse\" orient=\"90\"><path d=\"M0 0L8 4L0 8z\"/></marker>\n{nodes}{lines}</svg></section>\n"
    )
}

fn class(status: PartStatus, moved: bool) -> &'static str {
    match status {
        PartStatus::Added => "added",
        PartStatus::Removed => "removed",
        PartStatus::Same if !moved => "same",
        _ => "changed",
    }
}

fn node(placed: &Placed, part: &Part) -> String {
    let Placed { x, y, width, height, .. } = placed;
    let number = part.new_number.as_ref().map(|number| format!("{number}  ")).unwrap_or_default();
    let action = part.fields.iter().find(|field| field.style == FieldStyle::Action).map(|field| field.text());
    let notes: Vec<&str> = part.new_risk.map(|risk| risk.label()).into_iter().chain(status(part)).collect();
    let (action_line, notes_line) = if placed.open { (0, 48) } else { (54, 86) };
    // The inner drawing clips what wide letters push past the box.
    format!(
        "<g class=\"{}\" transform=\"translate({x} {y})\"><rect class=\"{}\" width=\"{width}\" height=\"{height}\" rx=\"10\"/>\
         <svg width=\"{}\" height=\"{height}\"><text class=\"title\" x=\"14\" y=\"28\">{}</text>\
         <text x=\"14\" y=\"{action_line}\">{}</text><text x=\"14\" y=\"{notes_line}\">{}</text></svg></g>\n",
        class(part.status, part.moved),
        if placed.open { "phase" } else { "box" },
        width - 8,
        cut(&(number + &part.title.text()), 28),
        cut(&action.filter(|_| !placed.open).unwrap_or_default(), 34),
        notes.join(" · "),
    )
}

fn edge(from: &Placed, route: &Route, to: &Placed, status: PartStatus) -> String {
    let mut last = (from.x + from.width / 2, from.y + from.height);
    let mut path = format!("M{} {}", last.0, last.1);
    let mut via: Vec<_> = route.via.iter().map(|point| (point.x, point.y)).collect();
    // A removed dependency can point against the new order.
    if to.y < last.1 {
        path += &format!("v{}H{}V{}H{}", DETOUR / 2, -DETOUR, to.y - DETOUR, to.x + to.width / 2);
        (last, via) = ((to.x + to.width / 2, to.y - DETOUR), Vec::new());
    }
    for (x, y) in via.into_iter().chain([(to.x + to.width / 2, to.y)]) {
        let middle = last.1.midpoint(y);
        path += &format!("C{} {middle} {x} {middle} {x} {y}", last.0);
        last = (x, y);
    }
    format!("<path class=\"edge {}\" d=\"{path}\" marker-end=\"url(#arrow)\"/>\n", class(status, false))
}
