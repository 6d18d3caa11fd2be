//! Tries a draft's reads of files and tables, so that the editor can show a step's real rows, ask its question
//! before a run does, and mark a column that is not there. The draft may have errors. Nothing is stored.

mod kept;
mod missing;
mod sample;
mod sampled;
mod seen;
mod step;

pub use missing::{ColumnFix, MissingColumn};
pub(crate) use sample::SAMPLES;
pub use sampled::{ColumnValue, ColumnValues, Sampled, SampledKind};
pub use seen::TableAt;
pub use step::{EarlierResults, StepTrial, TriedTable};

use super::Session;
use super::foresight::{Depth, Foreseeing, Spend, try_out};
use crate::authority::gate::{Authority, Program};
use crate::authority::settings;
use crate::plans::PlanHistory;
use crate::runs::{RunLog, Runs};
use crate::{Code, Error, Result};
use countersign_model::id::PlanId;
use countersign_model::plan::{Args, Outline, Plan};
use countersign_model::run::RunStart;
use kept::Kept;
use sampled::Given;
use seen::Seen;
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

/// What one trial leaves for the next: the results of the plan that was tried last.
#[derive(Default)]
pub struct Trials {
    kept: Mutex<Kept>,
    /// How many trials of a step wait for their turn.
    waiting: AtomicUsize,
}

/// A draft as far as local reads and the inputs' defaults can tell.
pub struct Trial<'a> {
    runs: &'a Runs,
    trials: &'a Trials,
    plan: &'a PlanId,
    draft: &'a Plan,
    /// Databases and services are read too.
    reads_afar: bool,
}

impl Runs {
    pub fn trial<'a>(&'a self, trials: &'a Trials, plan: &'a PlanId, draft: &'a Plan) -> Trial<'a> {
        Trial { runs: self, trials, plan, draft, reads_afar: false }
    }
}

impl Trial<'_> {
    /// Without a step, only the results that the plan's checks can use.
    pub fn step(&self, step: Option<&str>) -> Result<StepTrial> {
        self.look_at(step, StepTrial::of)
    }

    /// One page of a table, as text.
    pub fn rows(&self, step: &str, table: &TableAt, from: u32, limit: u32) -> Result<Vec<Vec<String>>> {
        self.look_at(Some(step), |seen, index| {
            index
                .and_then(|index| seen.table(index, table))
                .map(|it| it.page(from as usize, limit as usize))
                .unwrap_or_default()
        })
    }

    pub fn values(&self, step: &str, table: &TableAt, column: &str) -> Result<ColumnValues> {
        self.look_at(Some(step), |seen, index| {
            index.and_then(|index| seen.table(index, table)).map(|it| it.values(column)).unwrap_or_default()
        })
    }

    /// It gives way to the trial of a step, with the code `cancelled`. Asked again, it goes on from there.
    pub fn missing_columns(&self) -> Result<Vec<MissingColumn>> {
        let must_give_way = || self.trials.waiting.load(Ordering::SeqCst) > 0;
        let mut kept = self.trials.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let found = self.with_files(&mut kept, None, &must_give_way, missing::all)?;
        let gave_way = || Error::failed(Code::Cancelled, "The columns were not all looked at.", "Ask again.");
        if must_give_way() { Err(gave_way()) } else { Ok(found) }
    }

    fn look_at<T: Default>(
        &self,
        step: Option<&str>,
        look: impl FnOnce(&Seen, Option<usize>) -> T,
    ) -> Result<T> {
        let index = step.and_then(|id| Outline::new(self.draft).index(id));
        if step.is_some() && index.is_none() {
            return Ok(T::default());
        }
        self.trials.waiting.fetch_add(1, Ordering::SeqCst);
        let mut kept = self.trials.kept.lock().unwrap_or_else(PoisonError::into_inner);
        self.trials.waiting.fetch_sub(1, Ordering::SeqCst);
        self.with_files(&mut kept, index, &|| false, |seen| look(seen, index))
    }

    /// Also reads, whole, the tables in the files that the step names, or that any step does.
    fn with_files<T: Default>(
        &self,
        kept: &mut Kept,
        wanted: Option<usize>,
        is_cancelled: &dyn Fn() -> bool,
        look: impl FnOnce(&Seen) -> T,
    ) -> Result<T> {
        kept.narrow_to(self.plan, self.draft);
        self.play(self.draft, kept, wanted, is_cancelled, |mut seen, kept| {
            let steps = wanted.map_or(0..seen.program().outline.nodes.len(), |it| it..it + 1);
            for index in steps {
                let Some(read) = seen.read_of_file(index) else { continue };
                let alone = Plan { steps: vec![read], ..Plan::default() };
                let table = self
                    .play(&alone, kept, None, is_cancelled, |it, _| Ok(it.own_result(0).map(Given::owned)))?;
                seen.files.extend(table.map(|table| (index, table)));
            }
            Ok(look(&seen))
        })
    }

    /// Without a working folder there is nothing to read, and so nothing to say.
    fn play<T: Default>(
        &self,
        draft: &Plan,
        kept: &mut Kept,
        wanted: Option<usize>,
        is_cancelled: &dyn Fn() -> bool,
        look: impl FnOnce(Seen, &mut Kept) -> Result<T>,
    ) -> Result<T> {
        let Self { runs, plan, .. } = *self;
        let (authority, folder, history) = runs.store.read(|conn| {
            let authority =
                Authority::unsigned(conn, runs.toolbox(conn)?, None, draft.budget, runs.data_folder.clone());
            Ok((authority, settings::folder_of(conn, plan)?, PlanHistory::load(conn, plan)?))
        })?;
        let Some(folder) = folder else { return Ok(T::default()) };
        let inputs: Args =
            draft.inputs.iter().filter_map(|it| Some((it.name.clone(), it.default.clone()?))).collect();
        let mut program = Program::new(draft, inputs.clone(), &authority.tools);
        program.share_vault(&kept.vault);
        let program = program.with_blanks();
        let start = RunStart {
            plan: plan.clone(),
            inputs,
            folder: folder.to_string_lossy().into(),
            ..RunStart::default()
        };
        let log = RunLog::unstarted(runs.now(), start);
        let mut session = Session::new(runs, history.latest(), &program, log, authority, 0);
        let signatures = kept.restore(&mut session, wanted);
        let how = Foreseeing {
            is_cancelled,
            reads_afar: self.reads_afar,
            ..Foreseeing::new(Depth::Trial(wanted), Spend::Nothing)
        };
        let tried = try_out(session, &how)?;
        kept.keep(&tried.session, signatures);
        look(Seen { tried: &tried, files: HashMap::new() }, kept)
    }
}
