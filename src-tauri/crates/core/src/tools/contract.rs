//! What a tool promises the executor, and what it is given.

use super::connections::Connection;
use countersign_model::outcome::Preview;
use countersign_model::plan::{Args, Money};
use countersign_model::run::Failure;
use countersign_model::table::{ROWS, Table, Tabled};
use countersign_model::template::Scope;
use countersign_model::tool::{Action, Answer, ToolSpec};
use serde_json::Value;
use std::path::Path;
use std::time::{Duration, Instant};

/// Something that a step can do.
///
/// Only the gate can make a [`Call`], so a tool cannot be used around it.
pub trait Tool: Send + Sync {
    fn spec(&self) -> &ToolSpec;

    /// What the call would do. See [`countersign_model::tool::Catalog::action`].
    fn action(&self, with: &Args, connection: Option<&Connection>) -> Result<Action, String>;

    /// The most that the call can cost. A tool that reports a cost says so, and calls then cannot overspend together.
    fn most_cost(&self, _with: &Args, _connection: Option<&Connection>) -> Money {
        Money::default()
    }

    /// Does the work, and returns soon after [`Call::should_stop`] says so.
    fn run(&self, call: &Call) -> Result<Output, ToolError>;

    /// Shows a rehearsal what the call would do. It must have no effect.
    fn preview(&self, _call: &Call) -> Result<Option<Preview>, ToolError> {
        Ok(None)
    }

    /// The rows that the call would change, before and after, which an outcome shows in place of the preview.
    /// It must have no effect.
    fn changes(&self, _call: &Call) -> Option<Preview> {
        None
    }

    /// Notes what [`Tool::undo`] will need. It must have no effect: the note is stored before the call runs.
    fn prepare_undo(&self, _call: &Call) -> Result<Option<Value>, ToolError> {
        Ok(None)
    }

    /// Reverses the call. It fails with [`Verdict::Conflict`] rather than lose a later change, unless forced.
    fn undo(&self, _call: &Call, _note: &Value, _force: bool) -> Result<(), ToolError> {
        Err(ToolError::not_done("This step cannot be undone.", "Reverse it by hand."))
    }
}

/// One admitted use of a tool.
#[non_exhaustive]
pub struct Call<'a> {
    /// Filled in, and checked against the tool's schema.
    pub with: &'a Args,
    pub connection: Option<&'a Connection>,
    /// The working folder, without symbolic links.
    pub folder: &'a Path,
    /// The same for every attempt at this step, in linked runs too.
    pub idempotency_key: &'a str,
    pub deadline: Instant,
    /// It sends money, as against cancelling or changing a payment.
    pub(crate) pays: bool,
    pub(crate) sources: &'a [Source],
    /// What its formulas name, or the day that it counts from.
    pub(crate) scope: Option<&'a Scope>,
    /// What the references in `with` stand for, by JSON pointer. Only the built-in table tools get any.
    pub(crate) tables: &'a [(String, Table)],
    pub(crate) data_folder: &'a Path,
    pub(crate) host: &'a dyn Host,
    pub(crate) _proof: &'a crate::authority::gate::Proof,
}

/// The services of whoever makes the call.
pub(crate) trait Host {
    fn is_cancelled(&self) -> bool;
    fn now(&self) -> jiff::Timestamp;
    /// Stores the bytes durably, and returns the name to fetch them by.
    fn keep(&self, bytes: &[u8]) -> crate::Result<String>;
    fn fetch(&self, name: &str) -> crate::Result<Vec<u8>>;
    /// A file that a person gave as an answer, by the key in its path.
    fn given(&self, key: &str) -> crate::Result<Option<Vec<u8>>>;
}

impl Call<'_> {
    /// Whether the time is up or a person cancelled. Cheap enough to ask every few milliseconds.
    pub fn should_stop(&self) -> bool {
        Instant::now() >= self.deadline || self.host.is_cancelled()
    }
}

#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Output {
    pub value: Value,
    pub cost: Money,
    /// It belongs in the value's `rows`.
    pub(crate) table: Option<Table>,
}

impl From<Output> for Tabled {
    fn from(Output { mut value, table, .. }: Output) -> Self {
        table.iter().for_each(|table| value["rows"] = table.reference().into());
        Self { json: value.into(), tables: table.into_iter().map(|table| (ROWS.into(), table)).collect() }
    }
}

impl From<Value> for Output {
    fn from(value: Value) -> Self {
        Self { value, ..Self::default() }
    }
}

/// What a failed call means for repeating it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The effect provably did not happen, so a retry is safe.
    NotDone,
    /// The call ran and said that it failed, as with a non-zero exit.
    Failed,
    /// It may or may not have happened.
    Unknown,
    /// An undo changed nothing, because it would lose someone's later change.
    Conflict,
}

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ToolError {
    pub verdict: Verdict,
    /// What happened, for someone who is not a programmer.
    pub message: String,
    pub hint: String,
    /// How long the service asked us to wait.
    pub retry_after: Option<Duration>,
    /// What the call gave all the same, such as a failed command's output.
    pub output: Option<Box<Output>>,
    /// Arguments that would each let the call go on.
    pub answers: Box<[Answer]>,
    pub(crate) cause: Option<Cause>,
}

/// The failures that Countersign itself can do something about.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The service did not accept the key or the token, and did nothing.
    KeyRefused,
    /// The token is good, and the service wants these scopes too.
    LacksScopes(Box<str>),
    /// A person must sign in to the connection of this name.
    SignedOut(Box<str>),
    /// A model used up its tokens before it had answered.
    CutOff,
}

impl ToolError {
    pub fn new(verdict: Verdict, message: impl Into<String>, hint: impl Into<String>) -> Self {
        let (message, hint) = (message.into(), hint.into());
        Self { verdict, message, hint, retry_after: None, output: None, answers: Box::default(), cause: None }
    }

    pub(crate) fn because(self, cause: Cause) -> Self {
        Self { cause: Some(cause), ..self }
    }

    /// The connection that a person must sign in to before the call can be made.
    pub(crate) fn signed_out_of(&self) -> Option<&str> {
        if let Some(Cause::SignedOut(connection)) = &self.cause { Some(connection) } else { None }
    }

    /// For work that is no step of a run. `code` is for any failure but an ended sign-in.
    pub(crate) fn into_error(self, code: crate::Code) -> crate::Error {
        let code = if self.signed_out_of().is_some() { crate::Code::SignedOut } else { code };
        crate::Error::failed(code, self.message, self.hint)
    }

    pub fn offering(self, answers: impl IntoIterator<Item = Answer>) -> Self {
        Self { answers: answers.into_iter().collect(), ..self }
    }

    pub fn not_done(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(Verdict::NotDone, message, hint)
    }
}

impl From<&ToolError> for Failure {
    fn from(error: &ToolError) -> Self {
        Self { answers: error.answers.to_vec(), ..Self::new(&error.message, &error.hint) }
    }
}

/// What an earlier step gave, from which an argument of the call was made.
#[derive(Debug)]
pub(crate) struct Source {
    pub argument: String,
    pub tool: String,
    pub output: Tabled,
}
