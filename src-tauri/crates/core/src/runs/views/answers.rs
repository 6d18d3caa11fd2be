//! What people entered during a run, as its page and its evidence show it.

use crate::Result;
use crate::record::values;
use crate::runs::executor::Session;
use crate::runs::{Reading, Runs};
use countersign_model::id::RunId;
use countersign_model::outcome::cell_text;
use countersign_model::plan::QuestionType;
use countersign_model::run::Answered;
use countersign_model::run::form::FormTable;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use specta::Type;

/// One form that was filled in.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct FilledForm {
    pub step: String,
    pub number: String,
    pub title: String,
    pub by: String,
    #[specta(type = String)]
    pub at: Timestamp,
    /// Each question that has one answer, with that.
    pub values: Vec<(String, String)>,
    /// Decided rows under their question, or the items of a repeated step under no heading.
    pub tables: Vec<(String, FormTable)>,
    /// The name and the SHA-256 of each file.
    pub files: Vec<(String, String)>,
}

impl Runs {
    /// In the order that they were given. An erased run has none.
    pub fn filled_forms(&self, run: &RunId) -> Result<Vec<FilledForm>> {
        Session::reading(self, run, Reading::Lean, |session| {
            let standing = session.log.state.forms.iter().filter(|(_, it)| !it.is_erased());
            standing.map(|(at, it)| session.filled_form(*at, it)).collect()
        })
    }
}

impl Session<'_> {
    fn filled_form(&self, at: Timestamp, answered: &Answered) -> Result<FilledForm> {
        let index = self.step_named(&answered.step)?;
        let (planned, questions) = (&self.program.assessment.steps[index], &self.program.step(index).ask);
        let outputs = answered.results.iter().map(|it| values::get(&self.home.store, &it.output));
        let outputs = outputs.collect::<Result<Vec<Value>>>()?;
        let (mut values, mut tables) = (Vec::new(), Vec::new());
        if let Some(fan) = self.program.fan_of(index) {
            let list = self.items(fan)?;
            let items: Vec<_> = answered.results.iter().map(|it| (it.packet, list.item(it.packet))).collect();
            let mut table = FormTable::of(items.iter().map(|(number, item)| (*number, item)), &[]);
            for question in questions {
                let cells = outputs.iter().map(|output| question.answer_in_words(&output[&question.name]));
                table.add_column(question.label(), cells);
            }
            tables.push((String::new(), table));
        } else if let Some(output) = outputs.first() {
            for question in questions {
                let answer = &output[&question.name];
                match question.kind {
                    QuestionType::Decisions => tables.push((question.label(), question.decided_rows(answer))),
                    _ => values.push((question.label(), question.answer_in_words(answer))),
                }
            }
        }
        let files = questions.iter().filter(|it| it.kind == QuestionType::File);
        let files =
            files.flat_map(|it| outputs.iter().map(|output| &output[&it.name])).filter(|it| !it.is_null());
        Ok(FilledForm {
            step: answered.step.clone(),
            number: planned.number.clone(),
            title: planned.title.clone(),
            by: answered.by.clone(),
            at,
            values,
            tables,
            files: files.map(|file| (cell_text(&file["name"]), cell_text(&file["sha256"]))).collect(),
        })
    }
}
