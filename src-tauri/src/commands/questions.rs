//! The questions that planners and agents ask.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::questions::{Answers, Form};
use countersign_model::id::{FormId, PlanId};
use std::collections::BTreeMap;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) fn open_forms(shell: State<'_, Shell>) -> Result<Vec<Form>> {
    shell.desk()?.questions().open_forms()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn forms_of(shell: State<'_, Shell>, plan: PlanId) -> Result<Vec<Form>> {
    shell.desk()?.questions().forms_of(&plan)
}

/// Each answer is what was chosen or typed: one text, or one for each of several options.
#[tauri::command]
#[specta::specta]
pub(crate) fn answer_form(
    shell: State<'_, Shell>,
    form: FormId,
    answers: BTreeMap<String, Vec<String>>,
) -> Result<Form> {
    let answers = as_answers(answers);
    shell.desk()?.questions().answer_form(&form, &answers)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn decline_form(shell: State<'_, Shell>, form: FormId) -> Result<Form> {
    shell.desk()?.questions().decline_form(&form)
}

pub(super) fn as_answers(entries: BTreeMap<String, Vec<String>>) -> Answers {
    let answers = entries.into_iter().map(|(id, texts)| match texts.as_slice() {
        [only] => (id, only.as_str().into()),
        _ => (id, texts.into()),
    });
    answers.collect()
}
