//! `init` and `folder`.

use crate::args::Folder;
use crate::output::Reply;
use crate::passphrase;
use countersign_core::Result;
use countersign_core::api::Desk;
use serde_json::json;
use std::path::Path;

pub fn init(desk: &Desk, name: &str, workspace: &Path) -> Result<Reply> {
    let signer = desk.init(name, &passphrase::choose()?, workspace)?;
    let (person, folder) = (signer.person(), desk.installation().setup()?.folder.unwrap_or_default());
    let text = format!(
        "Set up for {}.\nWorking folder: {}\nKey: {}\nNext: countersign plan import FILE",
        person.name,
        folder.display(),
        person.fingerprint
    );
    Reply::new(json!({"name": person.name, "fingerprint": person.fingerprint, "workspace": folder}), text)
}

pub fn folder(desk: &Desk, Folder { folder, plan, reset }: Folder) -> Result<Reply> {
    match (&plan, folder.as_deref()) {
        (Some(plan), folder) if folder.is_some() || reset => {
            desk.installation().set_plan_folder(&passphrase::unlock(desk)?, plan, folder)?
        }
        (None, Some(folder)) => desk.installation().set_folder(&passphrase::unlock(desk)?, folder)?,
        _ => {}
    }
    let folder = match plan {
        Some(plan) => desk.plan(&plan, None)?.folder,
        None => desk.installation().setup()?.folder,
    };
    let text =
        folder.as_ref().map_or("There is no working folder yet.".into(), |folder| folder.to_string_lossy());
    Reply::new(json!({ "workspace": folder }), text)
}
