//! A safeguard that does nothing: a filter that lets all through, or a look that nothing follows from.

use super::case::{Case, about_step, by_count, figure, some_of};
use crate::outcome::{Concern, ConcernKind, Funnel, FunnelStage, OutcomeEffect, OutcomeStep, StageKind};
use crate::risk::Effect;
use std::collections::HashSet;

/// That one or two rows all pass says nothing.
const FEWEST_ROWS: u32 = 3;

/// The effects that are made for the funnel's list.
fn effects_of<'a>(case: &Case<'a>, funnel: &Funnel) -> Vec<(u32, &'a OutcomeEffect)> {
    let is_for = |effect: &OutcomeEffect| {
        let repeated_by = case.step(&effect.step).and_then(|it| it.repeated_by.as_ref());
        *repeated_by.unwrap_or(&effect.step) == funnel.step
    };
    case.outcome.rows().filter(|(_, it)| is_for(it)).collect()
}

/// A test of a column that the plan itself fills in, such as "Reminded", holds back only what an earlier run did.
fn tests_its_own_mark(case: &Case, stage: &FunnelStage) -> bool {
    let updates = case.outcome.effects.iter().filter(|it| it.tool == "table.update");
    updates
        .filter_map(|it| it.with.get("set")?.as_object())
        .flat_map(|set| set.keys())
        .any(|it| stage.why.contains(it))
}

/// What the stage fails to do, as a clause.
fn fault(
    case: &Case,
    funnel: &Funnel,
    stage: &FunnelStage,
    effects: &[(u32, &OutcomeEffect)],
) -> Option<String> {
    let all = figure(stage.count as usize);
    match stage.kind {
        StageKind::Filter if tests_its_own_mark(case, stage) => None,
        StageKind::Filter => Some(format!("all {all} rows pass its test")),
        StageKind::Unmatched => Some(format!("it finds none of the {all} rows in the other table")),
        StageKind::Matched => {
            // A join that fetches the addresses or the amounts is not there to hold anything back.
            let origins =
                effects.iter().flat_map(|(_, it)| &it.deciding).filter_map(|it| case.outcome.origin_of(it));
            let is_look_up = origins.filter_map(|it| it.step.as_ref()).any(|it| *it != funnel.stages[0].step);
            (!is_look_up).then(|| format!("all {all} rows have a match"))
        }
        StageKind::Reshaped if case.step(&stage.step)?.tool.as_deref() == Some("table.join") => {
            // A join leaves the columns that it adds blank where it finds no match.
            let paid = effects.iter().filter(|(_, it)| it.effect == Effect::Payment);
            let mut last = paid.filter_map(|(_, it)| case.outcome.item_of(it)?.row.last());
            last.any(|(_, it)| it.is_empty())
                .then(|| format!("it keeps all {all} rows, with a match or without"))
        }
        _ => None,
    }
}

pub(super) fn holds_nothing_back(case: &Case) -> Vec<Concern> {
    let mut all = Vec::<Concern>::new();
    for funnel in &case.outcome.funnels {
        let effects = effects_of(case, funnel);
        let is_grave = effects.iter().any(|(_, it)| !it.can_undo || it.effect == Effect::Delete);
        let idle = funnel.stages.windows(2).filter(|it| it[1].count >= it[0].count.max(FEWEST_ROWS));
        for stage in idle.map(|it| &it[1]).filter(|_| is_grave) {
            let is_new = all.iter().all(|it| it.step != stage.step);
            let Some(fault) = fault(case, funnel, stage, &effects).filter(|_| is_new) else { continue };
            let sentence = format!("Step {} holds nothing back: {fault}.", case.number(&stage.step));
            let rows = effects.iter().map(|(row, _)| *row).collect();
            all.push(about_step(ConcernKind::HoldsNothingBack, &stage.step, rows, sentence, &[&stage.why]));
        }
    }
    all
}

/// A filter or a join that is still named in a summary, while the payments go round it.
pub(super) fn only_counted(case: &Case) -> Vec<Concern> {
    let pays = case.outcome.effects.iter().any(|it| it.effect == Effect::Payment);
    let concern = |step: &OutcomeStep| {
        let sentence = format!("Step {} picks rows out, but only their number is used.", step.number);
        about_step(ConcernKind::HoldsNothingBack, &step.id, Vec::new(), sentence, &["counted"])
    };
    case.outcome.steps.iter().filter(|it| pays && it.is_only_counted).map(concern).collect()
}

/// A "Paid" for every row that was read, though the run goes on past a payment that fails.
pub(super) fn marks_failures(case: &Case) -> Vec<Concern> {
    let source = |step: &OutcomeStep| {
        let list = step.repeated_by.as_ref().unwrap_or(&step.id);
        Some(&case.outcome.funnels.iter().find(|it| it.step == *list)?.stages.first()?.step)
    };
    let (mut paid_from, mut all) = (HashSet::new(), Vec::new());
    for (row, effect) in case.outcome.rows() {
        let Some(step) = case.step(&effect.step) else { continue };
        let is_blind_mark = effect.tool == "table.update"
            && effect.with.contains_key("set")
            && (effect.item.is_none() && effect.blanks.is_empty() && step.only_if.is_none());
        if effect.effect == Effect::Payment && step.skips_failures {
            paid_from.extend(source(step));
        } else if is_blind_mark && source(step).is_some_and(|it| paid_from.contains(it)) {
            let sentence =
                format!("Step {} marks the whole list, also a row whose payment fails.", step.number);
            all.push(case.concern(ConcernKind::NeverChecked, vec![row], sentence, &["marks"]));
        }
    }
    all
}

pub(super) fn never_checked(case: &Case) -> Vec<Concern> {
    // A person who does a later step may be the one who looks at it.
    let unseen = case.outcome.steps.rsplit(|it| it.tool.is_none()).next().unwrap_or_default();
    let idle: Vec<_> = unseen.iter().filter(|it| it.is_read && !it.is_used).collect();
    let Some(first) = idle.first().filter(|_| !case.outcome.effects.is_empty()) else { return Vec::new() };
    let numbers = some_of(&idle.iter().map(|it| it.number.as_str()).collect::<Vec<_>>());
    let (steps, find) = (by_count(&idle, "step", "steps"), by_count(&idle, "finds", "find"));
    let sentence = format!("Nothing checks or uses what {steps} {numbers} {find}.");
    let ids: Vec<&str> = idle.iter().map(|it| it.id.as_str()).collect();
    vec![about_step(ConcernKind::NeverChecked, &first.id, Vec::new(), sentence, &ids)]
}

#[cfg(test)]
mod tests {
    use super::super::examples::*;
    use super::*;

    fn filtered(before: u32) -> Example {
        let mut example = Example::new().reading("open", "table.filter").paying(|_| {});
        let stage =
            |step: &str, kind, count| FunnelStage { step: step.into(), kind, count, ..Default::default() };
        let stages = vec![stage("bills", StageKind::Source, before), stage("open", StageKind::Filter, 6)];
        example.outcome.funnels.push(Funnel { step: "each".into(), stages });
        example
    }

    #[test]
    fn a_filter_that_lets_all_through() {
        filtered(6).raises("Step 2 holds nothing back: all 6 rows pass its test.");
        filtered(7).raises_none();
    }

    #[test]
    fn a_result_that_nothing_looks_at() {
        let mut example = Example::new().paying(|_| {}).reading("after", "http.request");
        example.raises_none();
        example.outcome.steps[2].is_used = false;
        example.raises("Nothing checks or uses what step 3 finds.");
    }
}
