//! What a client's token may read: only what a person has granted to that client.

use super::{CLIENT, Client};
use crate::Result;
use crate::authority::settings;
use crate::record::Db;
use crate::tools::{BY_MODEL, RESHAPING, Toolbox, is_inside};
use countersign_model::assess::assess;
use countersign_model::id::PlanId;
use countersign_model::plan::{Args, Plan};
use countersign_model::tool::UNKNOWN_OPEN;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use std::path::PathBuf;

pub(crate) const WHOLE_FOLDER: &str = ".";
/// What these give holds nothing but what the plan gave them.
const BLIND: &[&str] = &[
    "data.value",
    "table.write",
    "file.write",
    "file.append",
    "file.copy",
    "file.move",
    "file.delete",
    "email.send",
];
const READ_A_PATH: &[&str] = &["file.read", "file.list", "file.search", "table.read"];

/// What a person has granted. The default is nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Reads {
    /// Folders or files in the working folder. `.` is all of it.
    pub folders: Vec<String>,
    pub connections: Vec<String>,
}

impl Reads {
    pub fn is_empty(&self) -> bool {
        self.folders.is_empty() && self.connections.is_empty()
    }

    /// "invoices in the working folder, the connection shop"
    pub fn in_words(&self) -> String {
        let folders = self.folders.iter().map(|folder| match folder.as_str() {
            WHOLE_FOLDER => "the whole working folder".into(),
            _ => format!("{folder} in the working folder"),
        });
        let parts: Vec<String> =
            folders.chain(self.connections.iter().map(|name| format!("the connection {name}"))).collect();
        if parts.is_empty() { "nothing".into() } else { parts.join(", ") }
    }
}

/// One client's grant, as it stands now.
pub(crate) struct Sight {
    reads: Reads,
    folder: PathBuf,
}

impl Sight {
    /// `client` is its id. A token that no person made here has no grant.
    pub(crate) fn load(conn: &Db, client: &str, plan: Option<&PlanId>) -> Result<Self> {
        let folder = plan
            .map_or_else(|| settings::get(conn, settings::FOLDER), |plan| settings::folder_of(conn, plan))?;
        let client = settings::all::<Client>(conn, CLIENT)?.into_iter().find(|it| it.id == client);
        let reads = client.map(|client| client.reads_in(folder.as_deref())).unwrap_or_default();
        Ok(Self { reads, folder: folder.unwrap_or_default() })
    }

    /// What the call would show that was not granted: "payroll.csv".
    pub(crate) fn lacks(&self, tool: &str, with: &Args, tools: &Toolbox) -> Option<String> {
        let has_all_files = self.reads.folders.iter().any(|folder| folder == WHOLE_FOLDER);
        let all_files = || (!has_all_files).then(|| "the whole working folder".to_owned());
        let connection = |name: &str| {
            (!self.reads.connections.iter().any(|it| it == name)).then(|| format!("the connection {name}"))
        };
        let path = with.get("path").and_then(Value::as_str).filter(|path| !path.contains(UNKNOWN_OPEN));
        match (tools.connection(tool, with), path) {
            _ if BLIND.contains(&tool) || RESHAPING.contains(&tool) => None,
            _ if with.contains_key("read_folders") => Some("folders outside the working folder".into()),
            _ if tool == BY_MODEL => {
                let listed = with.get("connections").and_then(Value::as_array).into_iter().flatten();
                all_files().or_else(|| listed.filter_map(Value::as_str).find_map(connection))
            }
            (Some(used), _) => connection(&used.name),
            (None, Some(path)) if READ_A_PATH.contains(&tool) && !has_all_files => {
                let is_granted =
                    self.reads.folders.iter().any(|folder| is_inside(&self.folder, folder, path));
                (!is_granted).then(|| format!("{path} in the working folder"))
            }
            // A command, or a file that only the run will name, may be any.
            (None, _) => all_files(),
        }
    }

    /// The first thing that the plan would show and that was not granted, as a sentence.
    pub(crate) fn exceeded_by(&self, plan: &Plan, inputs: &Args, tools: &Toolbox) -> Option<String> {
        assess(plan, inputs, tools).steps.iter().find_map(|step| {
            let what = step.calls().find_map(|call| self.lacks(&call.tool, &call.with, tools))?;
            Some(format!("Step {} can read {what}, which nobody has granted to this token.", step.number))
        })
    }
}
