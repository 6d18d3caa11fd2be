//! The first screen of an outcome.

use super::totals::{as_sentence, capitalised};
use super::view::{EffectTable, FunnelSummary, OutcomeRef, OutcomeSummary, StageSummary};
use super::{Deed, Funnel, FunnelStage, Outcome, OutcomeStep, Sheet, SignedOutcome};
use crate::words;
use std::collections::{BTreeSet, HashSet};

impl Outcome {
    pub fn summary(&self, outcome: OutcomeRef, to_sign: SignedOutcome) -> OutcomeSummary {
        let left_out: HashSet<u32> = to_sign.left_out.iter().copied().collect();
        OutcomeSummary {
            outcome,
            headline: self.headline_without(&left_out),
            purpose: self.purpose.clone(),
            totals: self.totals_without(&left_out),
            risk: self.ticked(&left_out).map(|it| it.risk).max(),
            undoing: self.undoing(&left_out),
            concerns: self.concerns_without(&left_out),
            tables: self.steps.iter().filter_map(|step| self.table(step, &left_out)).collect(),
            funnels: self.funnel_summaries(),
            unknowns: self.unknowns.clone(),
            untrue: self
                .assumptions
                .iter()
                .filter(|(_, holds)| !holds)
                .map(|(text, _)| text.clone())
                .collect(),
            points: self.point_names.clone(),
            cost_to_know: self.cost_to_know,
            difference: self.difference.clone(),
            to_sign,
            bounds: self.bounds(),
        }
    }

    pub(super) fn funnel_summaries(&self) -> Vec<FunnelSummary> {
        let stage = |it: &FunnelStage| StageSummary {
            step: it.step.clone(),
            title: it.title.clone(),
            count: it.count,
            dropped: it.dropped.rows.len() as u32,
            why: it.why.clone(),
        };
        let funnel = |it: &Funnel| FunnelSummary {
            step: it.step.clone(),
            stages: it.stages.iter().map(stage).collect(),
        };
        self.funnels.iter().map(funnel).collect()
    }

    fn undoing(&self, left_out: &HashSet<u32>) -> String {
        let things = |can_undo: bool| {
            let deeds = self.ticked(left_out).filter(|it| it.can_undo == can_undo).map(|it| it.deed);
            let mut names: Vec<String> = BTreeSet::from_iter(deeds).into_iter().map(Deed::plural).collect();
            names.dedup();
            words::list(&names)
        };
        match (things(false).as_str(), things(true).as_str()) {
            ("", "") => String::new(),
            ("", _) => "All of it can be undone.".into(),
            (lasting, "") => as_sentence(&format!("{lasting} cannot be undone")),
            (lasting, others) if lasting == others => {
                as_sentence(&format!("some {lasting} cannot be undone"))
            }
            (lasting, others) => as_sentence(&format!("{lasting} cannot be undone; {others} can")),
        }
    }

    fn table(&self, step: &OutcomeStep, left_out: &HashSet<u32>) -> Option<EffectTable> {
        let sheet = Sheet::new(self, &step.id);
        let (all, deed) = (sheet.effects().count() as u32, sheet.effects().next().map(|it| it.deed));
        let ticked = self.ticked(left_out).filter(|it| it.step == step.id).count() as u32;
        let failing = self.failures.iter().filter(|it| it.step == step.id).count() as u32;
        (all + failing > 0).then(|| EffectTable {
            step: step.id.clone(),
            number: step.number.clone(),
            title: step.title.clone(),
            deed,
            label: deed.map_or_else(|| format!("Step {}", step.number), |deed| capitalised(&deed.plural())),
            ticked,
            unticked: all - ticked,
            failing,
            only_if: step.only_if.clone(),
            columns: sheet.columns(),
        })
    }
}
