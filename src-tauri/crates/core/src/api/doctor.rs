//! Checks that this computer has what Countersign relies on. Nothing here has an effect.

use crate::api::Desk;
use crate::tools::connections::{Connection, SecretSource, secrets};
use crate::tools::{NO_SANDBOX, run_apart};
use crate::{Code, Error, Result};
use countersign_model::policy::Rule;
use serde::Serialize;
use specta::Type;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

const SANDBOX_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Checkup {
    /// No part has failed. A warning is no failure.
    pub ok: bool,
    pub checks: Vec<PartChecked>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct PartChecked {
    pub part: String,
    pub health: Health,
    pub message: String,
    /// What to do. Empty when all is well.
    pub hint: String,
    /// The error's code.
    #[serde(skip)]
    pub code: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Health {
    Good,
    /// It does not work, and nothing that is set up needs it.
    Warning,
    Failed,
}

impl Checkup {
    /// With these parts too.
    pub fn and(mut self, more: impl IntoIterator<Item = PartChecked>) -> Self {
        self.checks.extend(more);
        Self { ok: self.checks.iter().all(|check| check.health != Health::Failed), ..self }
    }
}

impl PartChecked {
    /// `otherwise` is its health if the outcome is an error.
    pub fn new(part: impl Into<String>, otherwise: Health, outcome: Result<String>) -> Self {
        let (health, message, hint, code) = match outcome {
            Ok(message) => (Health::Good, message, String::new(), String::new()),
            Err(error) => (otherwise, error.message, error.hint, error.code),
        };
        Self { part: part.into(), health, message, hint, code }
    }
}

/// Takes a path, so that it can report on a data folder that does not open.
pub fn examine(home: &Path) -> Checkup {
    let desk = Desk::open(home);
    let connections = desk.clone().and_then(|desk| desk.connections().list()).unwrap_or_default();
    let in_keychain = |it: &Connection| {
        matches!(it.secret, Some(SecretSource::Keychain { .. }))
            || it.sign_in.as_ref().is_some_and(|it| !it.as_application && !it.without_keychain)
    };
    let keychain_fault = if connections.iter().any(in_keychain) { Health::Failed } else { Health::Warning };
    let keychain = secrets::reach_keychain().map(|()| "It can keep passwords and keys.".into());
    let mut checks = vec![
        PartChecked::new("Database", Health::Failed, desk.clone().and_then(|desk| database(&desk))),
        PartChecked::new("Keychain", keychain_fault, keychain),
        PartChecked::new("Sandbox", Health::Warning, sandbox(home)),
    ];
    if let Ok(desk) = &desk {
        checks.push(working_folder(desk));
        checks.extend(test_together(desk, &connections));
    }
    Checkup { ok: true, checks: Vec::new() }.and(checks)
}

fn database(desk: &Desk) -> Result<String> {
    match desk.verify()?.problems.first() {
        None => Ok("It is whole, and the record and every signature are as they were written.".into()),
        Some(problem) => {
            Err(Error::failed(Code::Altered, problem, "Check the record, and restore a backup."))
        }
    }
}

fn sandbox(home: &Path) -> Result<String> {
    if let Some(warning) = NO_SANDBOX {
        let hint = format!("Commands are refused unless the policy says “{}”.", Rule::WithoutSandbox);
        return Err(Error::failed(Code::NoSandbox, warning, hint));
    }
    let began = Instant::now();
    run_apart(&["true".into()], String::new(), home, &|| began.elapsed() > SANDBOX_PATIENCE)
        .map(|_| "Commands are kept inside the working folder.".into())
        .map_err(|fault| Error::failed(Code::NoSandbox, fault.message, fault.hint))
}

fn working_folder(desk: &Desk) -> PartChecked {
    let choose = "Choose another working folder.";
    let (fault, outcome) = match desk.installation().setup().map(|setup| setup.folder) {
        Ok(Some(folder)) if folder.is_dir() => (Health::Good, Ok(folder.display().to_string())),
        Ok(Some(folder)) => {
            let message = format!("{} is no longer there.", folder.display());
            (Health::Failed, Err(Error::failed(Code::NoFolder, message, choose)))
        }
        Ok(None) => {
            let hint = "Set Countersign up first.";
            (Health::Warning, Err(Error::failed(Code::SetupNeeded, "None has been chosen yet.", hint)))
        }
        Err(error) => (Health::Failed, Err(error)),
    };
    PartChecked::new("Working folder", fault, outcome)
}

/// Each server that is down takes its whole time limit, so they are not asked in turn.
fn test_together(desk: &Desk, connections: &[Connection]) -> Vec<PartChecked> {
    thread::scope(|scope| {
        let tests: Vec<_> = connections
            .iter()
            .map(|it| (it, scope.spawn(move || desk.connections().test(it, None))))
            .collect();
        let checked = tests.into_iter().map(|(connection, test)| {
            let broke_off =
                |_| Err(Error::failed(Code::Internal, "The test broke off.", "Test it in Settings."));
            let outcome = test.join().unwrap_or_else(broke_off).map(|tested| tested.message);
            PartChecked::new(format!("Connection “{}”", connection.name), Health::Failed, outcome)
        });
        checked.collect()
    })
}
