//! People, policy and evidence.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::api::Choices;
use countersign_core::features::evidence::{Pack, PackScope, PackVerification, verify_pack};
use countersign_core::features::team::{Admission, Deputizing, InForce, NewKey, Signing, TeamView};
use countersign_core::features::telling::TellingSettings;
use countersign_core::runs::Ticks;
use countersign_model::id::{PlanId, RunId};
use countersign_model::outcome::SignedOutcome;
use countersign_model::policy::{Role, Rule};
use std::path::PathBuf;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) fn team(shell: State<'_, Shell>) -> Result<Option<TeamView>> {
    shell.desk()?.people().team()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn write_card(shell: State<'_, Shell>, file: Option<PathBuf>) -> Result<PathBuf> {
    shell.sign(|desk, signer| desk.people().write_card(signer, file.as_deref()))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn export_team(shell: State<'_, Shell>, file: Option<PathBuf>) -> Result<PathBuf> {
    shell.sign(|desk, signer| desk.people().export_team(signer, file.as_deref()))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn admit(shell: State<'_, Shell>, card: PathBuf, admission: Admission) -> Result<String> {
    shell.sign(|desk, signer| desk.people().admit(signer, &card, &admission))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn join_team(shell: State<'_, Shell>, file: PathBuf, code: String) -> Result<()> {
    shell.sign(|desk, signer| desk.people().join(signer, &file, &code))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn assign_person(
    shell: State<'_, Shell>,
    person: String,
    role: Role,
    groups: Vec<String>,
) -> Result<()> {
    shell.sign(|desk, signer| desk.people().assign(signer, &person, Some(role), Some(&groups)))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn remove_person(shell: State<'_, Shell>, person: String) -> Result<()> {
    shell.sign(|desk, signer| desk.people().remove_person(signer, &person))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn revoke_key(shell: State<'_, Shell>, key: String) -> Result<()> {
    shell.sign(|desk, signer| desk.people().revoke_key(signer, &key))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn new_key(
    shell: State<'_, Shell>,
    forgot: bool,
    passphrase: String,
    card: Option<PathBuf>,
) -> Result<NewKey> {
    let new = match forgot {
        true => shell.desk()?.people().new_key(None, &passphrase, card.as_deref())?,
        false => shell.sign(|desk, old| desk.people().new_key(Some(old), &passphrase, card.as_deref()))?,
    };
    shell.key.lock();
    Ok(new)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn change_policy(
    shell: State<'_, Shell>,
    remove: Option<String>,
    add: Option<String>,
) -> Result<()> {
    shell.sign(|desk, signer| desk.people().change_policy(signer, remove.as_deref(), add.as_deref()))
}

/// The sentence as it would be signed, or how to write it.
#[tauri::command]
#[specta::specta]
pub(crate) fn read_rule(sentence: String) -> (bool, String) {
    sentence.parse::<Rule>().map_or_else(|hint| (false, hint), |rule| (true, rule.to_string()))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn signing(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    choices: Choices,
) -> Result<Signing> {
    shell.desk()?.people().signing(&plan, version, &choices)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn run_signing(
    shell: State<'_, Shell>,
    run: RunId,
    left_out: Option<Vec<u32>>,
    outcome: Option<SignedOutcome>,
) -> Result<Signing> {
    shell.desk()?.people().run_signing(&run, Ticks::of(left_out.as_deref(), outcome.as_ref()))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn in_force(shell: State<'_, Shell>, most: u32) -> Result<Vec<InForce>> {
    shell.desk()?.people().in_force(most as usize)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn write_pack(
    shell: State<'_, Shell>,
    run: Option<RunId>,
    first_day: Option<String>,
    last_day: Option<String>,
    folder: PathBuf,
) -> Result<Pack> {
    let days = PackScope::days(first_day.as_deref(), last_day.as_deref())?;
    let period = [first_day, last_day].map(|day| day.unwrap_or_default().trim().to_owned()).join("-to-");
    let name = format!("evidence-{}", run.as_deref().unwrap_or(&period));
    let scope = PackScope { run, ..days };
    shell.sign(|desk, signer| desk.evidence().write_pack_in(signer, &scope, &folder, &name))
}

/// It uses nothing of this computer's: no key, no team and no record.
#[tauri::command]
#[specta::specta]
pub(crate) fn check_pack(folder: PathBuf, code: String) -> Result<PackVerification> {
    verify_pack(&folder, &code, &[] as &[PathBuf])
}

#[tauri::command]
#[specta::specta]
pub(crate) fn set_deputy(shell: State<'_, Shell>, deputy: Option<Deputizing>) -> Result<()> {
    shell.sign(|desk, signer| desk.people().set_deputy(signer, deputy.as_ref()))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn telling(shell: State<'_, Shell>) -> Result<TellingSettings> {
    shell.desk()?.inbox().telling().settings()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn set_telling(shell: State<'_, Shell>, chosen: TellingSettings) -> Result<()> {
    shell.sign(|desk, signer| desk.inbox().telling().set_settings(signer, chosen))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn try_telling(shell: State<'_, Shell>) -> Result<String> {
    shell.sign(|desk, signer| desk.inbox().telling().try_out(signer))
}
