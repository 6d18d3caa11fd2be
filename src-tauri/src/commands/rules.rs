//! The rules of plans and schedules that the window asks about while a person edits. None reads the record.

use countersign_core::{Code, Error, Result};
use countersign_model::edit::{self, LinkEnd, Restructuring};
use countersign_model::plan::Plan;
use countersign_model::schedule::{PatternTiming, Timing, TimingPattern};
use countersign_model::template::{Expression, Formula};
use std::collections::BTreeMap;

#[tauri::command]
#[specta::specta]
pub(crate) fn read_formulas(texts: Vec<String>) -> Result<Vec<Formula>> {
    Ok(texts.into_iter().map(Formula::read).collect())
}

#[tauri::command]
#[specta::specta]
pub(crate) fn write_formula(expression: Expression) -> Result<Formula> {
    Ok(Formula::of(&expression))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn write_placeholder(expression: Expression) -> Result<Formula> {
    Ok(Formula::in_braces(&expression))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn restructure(plan: Plan, change: Restructuring) -> Result<Plan> {
    edit::restructure(plan, &change).map_err(|why| Error::bad_input(Code::RefusedEdit, why.message, why.hint))
}

/// The steps that cannot be the link's other end, each with the reason.
#[tauri::command]
#[specta::specta]
pub(crate) fn link_refusals(plan: Plan, end: LinkEnd) -> Result<BTreeMap<String, String>> {
    Ok(edit::link_refusals(&plan, &end))
}

/// The ids of the steps whose results a step can use, or without one the plan's checks.
#[tauri::command]
#[specta::specta]
pub(crate) fn usable_results(plan: Plan, step: Option<String>) -> Result<Vec<String>> {
    Ok(edit::usable_results(&plan, step.as_deref()))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn pattern_of_timing(timing: Timing) -> Result<TimingPattern> {
    Ok(TimingPattern::of(&timing))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn timing_of_pattern(pattern: TimingPattern, zone: String) -> Result<PatternTiming> {
    Ok(pattern.timing(zone))
}
