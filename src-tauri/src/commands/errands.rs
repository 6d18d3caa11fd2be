//! Steps that travel to their owners.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::features::errands::OwnStep;
use countersign_model::id::{ErrandId, RunId};
use countersign_model::run::form::FormFault;
use std::collections::BTreeMap;
use std::path::PathBuf;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) fn own_step(shell: State<'_, Shell>, errand: ErrandId) -> Result<OwnStep> {
    shell.desk()?.remote_approval().errands().get(&errand)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn own_step_faults(
    shell: State<'_, Shell>,
    errand: ErrandId,
    typed: BTreeMap<String, String>,
) -> Result<Vec<FormFault>> {
    shell.desk()?.remote_approval().errands().form_faults(&errand, &typed)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn answer_own_step(
    shell: State<'_, Shell>,
    errand: ErrandId,
    note: String,
    typed: BTreeMap<String, String>,
    file: Option<PathBuf>,
) -> Result<PathBuf> {
    shell.sign(|desk, signer| {
        desk.remote_approval().errands().answer(signer, &errand, &note, &typed, file.as_deref())
    })
}

#[tauri::command]
#[specta::specta]
pub(crate) fn hand_over_own_step(
    shell: State<'_, Shell>,
    errand: ErrandId,
    to: String,
    file: Option<PathBuf>,
) -> Result<PathBuf> {
    shell.sign(|desk, signer| {
        desk.remote_approval().errands().hand_over(signer, &errand, &to, file.as_deref())
    })
}

#[tauri::command]
#[specta::specta]
pub(crate) fn hand_over(shell: State<'_, Shell>, run: RunId, step: String, to: String) -> Result<()> {
    shell.sign(|desk, signer| desk.runs().hand_over(signer, &run, &step, &to))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn save_step(shell: State<'_, Shell>, run: RunId, step: String, file: PathBuf) -> Result<PathBuf> {
    shell.desk()?.remote_approval().errands().save(&run, &step, &file)
}
