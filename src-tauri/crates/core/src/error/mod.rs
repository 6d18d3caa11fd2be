//! One error type, which every interface shows the same way: what happened, and what to do.

mod codes;

pub use codes::Code;

use countersign_model::id::PlanId;
use countersign_model::material::plain;
use countersign_model::plan::{Outline, Plan};
use countersign_model::problem::Problem;
use rusqlite::ErrorCode;
use serde::Serialize;
use specta::Type;
use std::{fmt, io, path::Path};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Error {
    pub kind: ErrorKind,
    /// A stable name for programs, such as `wrong_passphrase`: a [`Code`], or one that a program's own planner gave.
    #[specta(type = Code)]
    pub code: String,
    pub message: String,
    pub hint: String,
    /// What is wrong with the plan, when that is the cause.
    pub problems: Vec<Problem>,
    /// The version that an approval would have to be for.
    #[serde(skip)]
    #[doc(hidden)]
    pub to_approve: Option<Box<(PlanId, u32)>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The caller asked for something that makes no sense.
    BadInput,
    /// It makes sense, and is not allowed.
    Refused,
    /// The computer or the stored data failed.
    Failed,
}

impl Error {
    fn new(kind: ErrorKind, code: impl Into<String>, message: String, hint: String) -> Self {
        Self { kind, code: code.into(), message, hint, problems: Vec::new(), to_approve: None }
    }

    pub fn bad_input(code: impl Into<String>, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::BadInput, code, message.into(), hint.into())
    }

    pub fn refused(code: impl Into<String>, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, code, message.into(), hint.into())
    }

    pub fn failed(code: impl Into<String>, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, code, message.into(), hint.into())
    }

    pub fn is(&self, code: Code) -> bool {
        code.is_named(&self.code)
    }

    pub fn is_among(&self, codes: &[Code]) -> bool {
        codes.iter().any(|code| self.is(*code))
    }

    /// A file that the user named cannot be used. `verb` is what was tried: "read", "write".
    pub fn file(verb: &str, path: &Path, cause: &io::Error) -> Self {
        let hint = match cause.kind() {
            io::ErrorKind::StorageFull => return Self::disk_full(),
            io::ErrorKind::NotFound => "Check the name and the folder.",
            _ => "Check that it is the right file and that you are allowed to use it.",
        };
        Self::bad_input(Code::File, format!("Cannot {verb} {}: {cause}.", path.display()), hint)
    }

    /// A plan has errors. The first one is the message, and all problems come along.
    pub fn invalid_plan(problems: Vec<Problem>) -> Self {
        let (message, hint) = match problems.iter().find(|problem| problem.is_error()) {
            Some(first) => (first.to_string(), first.hint.clone()),
            None => ("The plan has problems.".into(), "Correct them and try again.".into()),
        };
        Self { problems, ..Self::bad_input(Code::InvalidPlan, message, hint) }
    }

    /// The same for a plan that is no file, whose author may never have seen a step's id.
    pub(crate) fn invalid_content(plan: &Plan, problems: Vec<Problem>) -> Self {
        let outline = Outline::new(plan);
        let titled = problems.iter().find(|problem| problem.is_error()).and_then(|first| {
            let node = outline.node(first.step.as_ref()?)?;
            Some(format!("Step {} ({}): {}", node.number, plain(&node.step.title), first.message))
        });
        let error = Self::invalid_plan(problems);
        Self { message: titled.unwrap_or(error.message), ..error }
    }

    /// Stored data is not what was written.
    pub(crate) fn altered(what: impl fmt::Display) -> Self {
        Self::refused(
            Code::Altered,
            format!("{what} was changed outside Countersign."),
            "Check the record to see what was changed, and restore a backup.",
        )
    }

    pub(crate) fn damaged() -> Self {
        Self::failed(
            Code::DatabaseDamaged,
            "The database is damaged. It was left as it is.",
            "Restore a backup. The damaged file is kept.",
        )
    }

    fn disk_full() -> Self {
        Self::failed(Code::DiskFull, "The disk is full.", "Free some space and try again. Nothing was lost.")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::invalid_plan(vec![problem])
    }
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        match cause.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::disk_full(),
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::failed(
                Code::DatabaseLocked,
                "The database is locked by another program.",
                "Close the program that has it open and try again. Nothing was lost.",
            ),
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::damaged(),
            _ => Self::failed(
                Code::Database,
                format!("The database could not be used: {cause}."),
                "Check that the disk has free space and the data folder is writable, then try again.",
            ),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(cause: serde_json::Error) -> Self {
        Self::refused(
            Code::UnreadableRecord,
            format!("A stored record cannot be read: {cause}."),
            "If a newer Countersign wrote it, update this one. If not, check the record.",
        )
    }
}
