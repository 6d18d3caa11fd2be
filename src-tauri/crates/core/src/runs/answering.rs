//! A person fills in the form of a step that asks, and signs it.

use super::executor::{Matter, Session, as_kept};
use super::owners::{in_place_of, require_holder};
use super::{OwnedRun, Reading, Runs};
use crate::authority::approvals::terms;
use crate::authority::people::{Roster, Signer};
use crate::authority::team::Member;
use crate::record::{artifacts, values};
use crate::tools::given;
use crate::{Code, Error, Result};
use countersign_model::digest::of_value;
use countersign_model::id::RunId;
use countersign_model::plan::Question;
use countersign_model::run::form::{FormFault, FormReader, FormTable, answers_in_words};
use countersign_model::run::{Answered, AnsweredItem, RunEvent, WaitReason};
use countersign_model::signed::{Signed, Subject};
use countersign_model::words;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use specta::Type;
use std::collections::BTreeMap;

/// More would bury the hint.
const FAULTS_TOLD: usize = 5;

/// What a waiting step asks.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct StepForm {
    pub questions: Vec<Question>,
    /// The rows to decide on, by the name of their question.
    pub tables: BTreeMap<String, FormTable>,
    /// Where the step is repeated, the items. Each is asked every question.
    pub items: Option<FormTable>,
}

impl StepForm {
    /// An answer from another computer is taken only while the form is the one that was shown there.
    pub(crate) fn digest(&self) -> String {
        of_value(&json!(self))
    }

    /// What can be told without the run, which also holds the answers to the step's check.
    pub(crate) fn faults(&self, typed: &BTreeMap<String, String>, read_file: ReadFile) -> Vec<FormFault> {
        let blank =
            |(name, table): (&String, &FormTable)| (name.clone(), vec![Value::Null; table.rows.len()]);
        let (tables, mut reader) =
            (self.tables.iter().map(blank).collect(), FormReader::new(&self.questions, typed));
        let items = self.items.as_ref().map_or(vec![0], |it| it.rows.iter().map(|row| row.number).collect());
        for item in items {
            reader.result(item, &tables, &mut |path| read_file(path).map(|_| Value::Null));
        }
        reader.faults()
    }
}

/// Gives the name and the contents of the file that a field names, or a sentence.
pub(crate) type ReadFile<'a> = &'a mut dyn FnMut(&str) -> Result<(String, Vec<u8>), String>;

/// What a step's owner has signed at another computer.
pub(crate) struct Reply<'a> {
    pub by: &'a Member,
    pub signed: &'a Signed,
    pub note: &'a str,
    pub form: Option<RepliedForm<'a>>,
}

pub(crate) struct RepliedForm<'a> {
    /// The JSON whose hash is signed.
    pub text: &'a str,
    pub typed: BTreeMap<String, String>,
    /// The name and the contents of each file, by what its field says.
    pub files: BTreeMap<String, (String, Vec<u8>)>,
}

#[derive(Clone, Copy)]
enum Hand<'a> {
    Here(&'a Signer),
    /// With the text that they signed, which is kept beside the files.
    Elsewhere(&'a Reply<'a>, &'a str),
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
        let read_file = &mut |path: &str| given::read(path, &self.data_folder);
        Session::reading(self, run, Reading::Lean, |session| {
            Ok(session.read_form(step, typed, read_file)?.faults)
        })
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
        self.record_form(
            run,
            step,
            typed,
            &mut |path| given::read(path, &self.data_folder),
            Hand::Here(signer),
        )
    }

    pub(super) fn take_form(
        &self,
        run: &RunId,
        step: &str,
        reply: &Reply,
        form: &RepliedForm,
    ) -> Result<OwnedRun> {
        let attached =
            &mut |name: &str| form.files.get(name).cloned().ok_or_else(|| "The file did not arrive.".into());
        self.record_form(run, step, &form.typed, attached, Hand::Elsewhere(reply, form.text))
    }

    fn record_form(
        &self,
        run: &RunId,
        step: &str,
        typed: &BTreeMap<String, String>,
        read_file: ReadFile,
        hand: Hand,
    ) -> Result<OwnedRun> {
        let (owned, roster) = (OwnedRun::take(self, run)?, self.store.read(Roster::load)?);
        let (member, by) = match hand {
            Hand::Here(signer) => (roster.me(), &signer.person().name),
            Hand::Elsewhere(reply, _) => (Some(reply.by), &reply.by.name),
        };
        Session::reading(self, run, Reading::Lean, |session| {
            let Filled { index, results, files, faults } = session.read_form(step, typed, read_file)?;
            let step = session.program.step(index);
            require_holder(&roster.team, &session.log.state, step, member)?;
            refuse_faults(&faults)?;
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
                let mut files =
                    files.values().map(|(_, kept)| artifacts::put(tx, kept)).collect::<Result<Vec<_>>>()?;
                let signed = match hand {
                    Hand::Here(signer) => signer.sign(Subject::Answers {
                        run: run.into(),
                        step: step.id.clone(),
                        after: session.log.state.events,
                        digest: Answered::digest_of(&summary, &results, &files),
                    })?,
                    Hand::Elsewhere(reply, text) => {
                        files.push(artifacts::put(tx, text.as_bytes())?);
                        reply.signed.clone()
                    }
                };
                let (by, in_place_of) = (by.clone(), in_place_of(tx, by, step.owner.as_deref())?);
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

    fn read_form(&self, step: &str, typed: &BTreeMap<String, String>, read_file: ReadFile) -> Result<Filled> {
        let index = self.asking_step(step)?;
        let (data_folder, mut files) = (&self.home.data_folder, BTreeMap::<String, (Value, Vec<u8>)>::new());
        let mut take_file = |path: &str| -> Result<Value, String> {
            if let Some((answer, _)) = files.get(path) {
                return Ok(answer.clone());
            }
            let (name, bytes) = read_file(path)?;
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
