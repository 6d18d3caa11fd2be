//! An outcome with its ticks, for reading.

use super::drafts;
use crate::authority::approvals::{Held, terms};
use crate::authority::outcomes;
use crate::runs::Runs;
use crate::{Code, Error, Result, tools};
use countersign_model::outcome::view::{EffectPage, EffectQuery, OutcomeRef, OutcomeSummary};
use countersign_model::outcome::{DataTable, Indexed, OutcomeReport, Sheet, SignedOutcome};
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

#[derive(Clone)]
pub struct OpenOutcome {
    pub reference: OutcomeRef,
    pub outcome: Arc<Indexed>,
    /// What was signed. For a draft, its ticks as they are now.
    pub to_sign: SignedOutcome,
}

impl OpenOutcome {
    pub fn left_out(&self) -> HashSet<u32> {
        self.to_sign.left_out.iter().copied().collect()
    }

    pub fn summary(&self) -> OutcomeSummary {
        self.outcome.summary(self.reference.clone(), self.to_sign.clone())
    }

    /// For programs, with at most this many effects and failures.
    pub fn report(&self, most: usize) -> OutcomeReport<'_> {
        OutcomeReport::new(&self.outcome, &self.to_sign.left_out, most)
    }

    pub fn page(&self, query: &EffectQuery) -> EffectPage {
        Sheet::new(&self.outcome, &query.step).page(query, &self.left_out())
    }

    pub fn dropped(&self, funnel: u32, stage: u32, offset: u32, limit: u32) -> DataTable {
        let stage = self.outcome.funnels.get(funnel as usize).and_then(|it| it.stages.get(stage as usize));
        let page = |all: &DataTable| DataTable {
            columns: all.columns.clone(),
            rows: all.rows.iter().skip(offset as usize).take(limit as usize).cloned().collect(),
        };
        stage.map(|stage| page(&stage.dropped)).unwrap_or_default()
    }

    /// Writes a step's table as a workbook if the file is named so, and otherwise as CSV.
    pub fn export(&self, step: &str, file: &Path) -> Result<()> {
        let (names, rows) = Sheet::new(&self.outcome, step).whole(&self.left_out());
        let names = tools::distinct(names);
        let named =
            |cells: Vec<String>| names.iter().cloned().zip(cells.into_iter().map(Into::into)).collect();
        let rows: Vec<_> = rows.into_iter().map(named).collect();
        let sheet = file.extension().is_some_and(|it| it.eq_ignore_ascii_case("xlsx")).then_some("Outcome");
        let bytes = tools::spreadsheet(names, &rows, sheet);
        let bytes = bytes.map_err(|why| Error::failed(Code::Export, why, "Export it as CSV."))?;
        std::fs::write(file, bytes).map_err(|cause| Error::file("write", file, &cause))
    }
}

impl Runs {
    /// A draft, or what an approval signed. Nothing if there is none, or it has been erased.
    pub fn open_outcome(&self, reference: &OutcomeRef) -> Result<Option<OpenOutcome>> {
        self.store.read(|conn| {
            let to_sign = match reference {
                OutcomeRef::Draft { id } => {
                    Some(SignedOutcome { outcome: id.clone(), ..SignedOutcome::default() })
                }
                OutcomeRef::Approval { approval } => Held::load(conn, approval)?.approval.outcome().cloned(),
                OutcomeRef::Received { .. } => None,
            };
            let Some(mut to_sign) = to_sign else { return Ok(None) };
            let Some(outcome) = outcomes::find(conn, &to_sign.outcome)? else { return Ok(None) };
            if let OutcomeRef::Draft { id } = reference {
                to_sign.left_out = drafts::left_out(conn, id, &outcome)?;
            }
            Ok(Some(OpenOutcome { reference: reference.clone(), outcome, to_sign }))
        })
    }

    /// Ticks or unticks a draft's items, by their numbers. That holds until the plan next runs on an outcome.
    pub fn tick(&self, draft: &OutcomeRef, items: &[u32], ticked: bool) -> Result<OpenOutcome> {
        let OutcomeRef::Draft { id } = draft else {
            let message = "What has been signed or sent cannot be unticked.";
            return Err(Error::bad_input(Code::Usage, message, "Ask for a new request without those items."));
        };
        self.store.write(|tx| {
            drafts::tick(tx, &*outcomes::find(tx, id)?.ok_or_else(terms::stale)?, items, ticked)
        })?;
        self.open_outcome(draft)?.ok_or_else(terms::stale)
    }
}
