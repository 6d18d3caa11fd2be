//! The questions that planners and agents ask.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::questions::{Answers, Form};
use countersign_model::id::{FormId, PlanId};
use std::collections::BTreeMap;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) async fn open_forms(shell: State<'_, Shell>) -> Result<Vec<Form>> {
    shell.call(|desk| desk.questions().open_forms()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn forms_of(shell: State<'_, Shell>, plan: PlanId) -> Result<Vec<Form>> {
    shell.call(move |desk| desk.questions().forms_of(&plan)).await
}

/// Each answer is what was chosen or typed: one text, or one for each of several options.
#[tauri::command]
#[specta::specta]
pub(crate) async fn answer_form(
    shell: State<'_, Shell>,
    form: FormId,
    answers: BTreeMap<String, Vec<String>>,
) -> Result<Form> {
    let answers = as_answers(answers);
    shell.call(move |desk| desk.questions().answer_form(&form, &answers)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn decline_form(shell: State<'_, Shell>, form: FormId) -> Result<Form> {
    shell.call(move |desk| desk.questions().decline_form(&form)).await
}

pub(super) fn as_answers(entries: BTreeMap<String, Vec<String>>) -> Answers {
    let answers = entries.into_iter().map(|(id, texts)| match texts.as_slice() {
        [only] => (id, only.as_str().into()),
        _ => (id, texts.into()),
    });
    answers.collect()
}
