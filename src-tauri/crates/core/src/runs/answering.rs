//! A person fills in the form of a step that asks, and signs it.

use super::control::in_place_of;
use super::executor::{Matter, Session, as_kept};
use super::{OwnedRun, Reading, Runs};
use crate::authority::approvals::terms;
use crate::authority::people::Signer;
use crate::record::{artifacts, values};
use crate::tools::given;
use crate::{Code, Error, Result};
use countersign_model::id::RunId;
use countersign_model::plan::Question;
use countersign_model::run::form::{FormFault, FormReader, FormTable, answers_in_words};
use countersign_model::run::{Answered, AnsweredItem, RunEvent, WaitReason};
use countersign_model::signed::Subject;
use countersign_model::words;
use serde::Serialize;
use serde_json::Value;
use specta::Type;
use std::collections::BTreeMap;

/// More would bury the hint.
const FAULTS_TOLD: usize = 5;

/// What a waiting step asks.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct StepForm {
    pub questions: Vec<Question>,
    /// The rows to decide on, by the name of their question.
    pub tables: BTreeMap<String, FormTable>,
    /// Where the step is repeated, the items. Each is asked every question.
    pub items: Option<FormTable>,
}

/// A form that has been read.
struct Filled {
    index: usize,
    results: Vec<(Matter, Value)>,
    /// By the path that was typed: the answer, and what the record is to keep.
    files: BTreeMap<String, (Value, Vec<u8>)>,
    faults: Vec<FormFault>,
}

impl Runs {
    /// The form of a step that waits for answers. `step` is its id or its number.
    pub fn form(&self, run: &RunId, step: &str) -> Result<StepForm> {
        Session::reading(self, run, Reading::Lean, |session| {
            let index = session.asking_step(step)?;
            let (questions, matters) = (&session.program.step(index).ask, session.open_matters(index)?);
            let table = |question: &Question| {
                let rows = matters.first()?.tables.get(&question.name)?;
                Some((question.name.clone(), FormTable::of((1..).zip(rows), &question.columns)))
            };
            let items = matters.iter().map(|it| (it.spot.packet, &it.item));
            Ok(StepForm {
                tables: questions.iter().filter_map(table).collect(),
                items: session.program.fan_of(index).map(|_| FormTable::of(items, &[])),
                questions: questions.clone(),
            })
        })
    }

    /// All that [`Runs::fill_in`] would refuse, so that it is mended before anything is signed.
    pub fn form_faults(
        &self,
        run: &RunId,
        step: &str,
        typed: &BTreeMap<String, String>,
    ) -> Result<Vec<FormFault>> {
        Session::reading(self, run, Reading::Lean, |session| Ok(session.read_form(step, typed)?.faults))
    }

    /// Answers the step with what was typed, by the [names of its fields](countersign_model::run::form). A file is
    /// given by its path on this computer. Drive the result to go on.
    pub fn fill_in(
        &self,
        signer: &Signer,
        run: &RunId,
        step: &str,
        typed: &BTreeMap<String, String>,
    ) -> Result<OwnedRun> {
        let owned = OwnedRun::take(self, run)?;
        Session::reading(self, run, Reading::Lean, |session| {
            let Filled { index, results, files, faults } = session.read_form(step, typed)?;
            refuse_faults(&faults)?;
            let step = session.program.step(index);
            let summary = match results.as_slice() {
                [(matter, output)] if matter.spot.packet == 0 => answers_in_words(&step.ask, output),
                items => format!("Answers for {}", words::count(items.len(), "item")),
            };
            self.store.write(|tx| {
                if session.refresh(tx)? {
                    return Err(terms::stale());
                }
                let stored = |(matter, output): &(Matter, Value)| {
                    let (packet, about) = (matter.spot.packet, matter.digest.clone());
                    Ok(AnsweredItem { packet, about, output: values::put(tx, output)? })
                };
                let results = results.iter().map(stored).collect::<Result<Vec<_>>>()?;
                let files =
                    files.values().map(|(_, kept)| artifacts::put(tx, kept)).collect::<Result<Vec<_>>>()?;
                let signed = signer.sign(Subject::Answers {
                    run: run.into(),
                    step: step.id.clone(),
                    after: session.log.state.events,
                    digest: Answered::digest_of(&summary, &results, &files),
                })?;
                let by = signer.person().name.clone();
                let in_place_of = in_place_of(tx, &by, step.owner.as_deref())?;
                let (step, summary) = (step.id.clone(), summary.clone());
                let answered = Answered { step, by, in_place_of, summary, results, files, signed };
                session.append(tx, RunEvent::StepAnswered(answered))
            })
        })?;
        Ok(owned)
    }
}

/// The error for a form with these faults, if it has any.
pub fn refuse_faults(faults: &[FormFault]) -> Result<()> {
    if faults.is_empty() {
        return Ok(());
    }
    let told = faults.iter().take(FAULTS_TOLD).map(|it| format!("{}: {}", it.place, it.message));
    let more = (faults.len() > FAULTS_TOLD).then(|| format!("And {} more.", faults.len() - FAULTS_TOLD));
    let message = told.chain(more).collect::<Vec<_>>().join("\n");
    Err(Error::bad_input(Code::BadAnswer, message, "Nothing was recorded. Correct it, and answer again."))
}

impl Session<'_> {
    fn asking_step(&self, name: &str) -> Result<usize> {
        let index = self.step_named(name)?;
        let id = &self.program.step(index).id;
        if self.log.state.waits.iter().any(|it| it.reason == WaitReason::Questions && it.target.step == *id) {
            return Ok(index);
        }
        let message = format!("{} is not waiting for answers.", self.program.name(id));
        Err(Error::bad_input(Code::NotWaiting, message, "See what the run waits for."))
    }

    fn read_form(&self, step: &str, typed: &BTreeMap<String, String>) -> Result<Filled> {
        let index = self.asking_step(step)?;
        let (data_folder, mut files) = (&self.home.data_folder, BTreeMap::<String, (Value, Vec<u8>)>::new());
        let mut take_file = |path: &str| -> Result<Value, String> {
            if let Some((answer, _)) = files.get(path) {
                return Ok(answer.clone());
            }
            let (name, bytes) = given::read(path, data_folder)?;
            let kept = given::marked(&as_kept(data_folder, &bytes).map_err(|error| error.message)?);
            let answer = given::answer(&name, &bytes, &kept);
            files.insert(path.into(), (answer.clone(), kept));
            Ok(answer)
        };
        let mut reader = FormReader::new(&self.program.step(index).ask, typed);
        let read = |matter: Matter| {
            let output = reader.result(matter.spot.packet, &matter.tables, &mut take_file);
            (matter, output)
        };
        let results: Vec<_> = self.open_matters(index)?.into_iter().map(read).collect();
        let mut faults = reader.faults();
        // The step's check is about answers that could be read.
        let readable = if faults.is_empty() { results.as_slice() } else { &[] };
        for (Matter { spot, .. }, output) in readable {
            let (field, place) = match spot.packet {
                0 => (String::new(), "The answers".into()),
                row => (format!("#{row}"), format!("Row {row}")),
            };
            faults.extend(self.fault_in(*spot, &output.clone().into())?.map(|it| FormFault {
                field,
                place,
                message: it.message,
            }));
        }
        Ok(Filled { index, results, files, faults })
    }
}
