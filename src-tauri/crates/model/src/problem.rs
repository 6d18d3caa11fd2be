//! Something wrong with a plan, and where.

use serde::{Deserialize, Serialize};
use specta::Type;
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The plan cannot be saved as a version.
    Error,
    /// Worth a reviewer's look.
    Warning,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Problem {
    pub severity: Severity,
    pub message: String,
    /// What to do about it.
    pub hint: String,
    /// The id of the step that has it.
    pub step: Option<String>,
    /// The key that has it, such as `needs`, `with.path` or, for the plan itself, `checks.0`.
    pub field: Option<String>,
    /// The line of the source file, from 1.
    pub line: Option<u32>,
}

impl Problem {
    pub fn error(message: impl Into<String>, hint: impl Into<String>) -> Self {
        let (message, hint) = (message.into(), hint.into());
        Self { severity: Severity::Error, message, hint, step: None, field: None, line: None }
    }

    pub fn warning(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message, hint) }
    }

    pub fn in_step(self, id: impl Into<String>) -> Self {
        Self { step: Some(id.into()), ..self }
    }

    pub fn in_field(self, field: impl Into<String>) -> Self {
        Self { field: Some(field.into()), ..self }
    }

    pub fn on_line(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, &self.step) {
            (Some(line), Some(step)) => write!(f, "Line {line}, step “{step}”: ")?,
            (Some(line), None) => write!(f, "Line {line}: ")?,
            (None, Some(step)) => write!(f, "Step “{step}”: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

/// The name among `known` that `typed` is most likely a slip for.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const TOO_LONG_FOR_A_NAME: usize = 100;
    if typed.len() > TOO_LONG_FOR_A_NAME {
        return None;
    }
    // The cap keeps a plan with thousands of slips from taking quadratic time.
    let scored = known.into_iter().take(200).map(|name| (strsim::osa_distance(typed, name), name));
    scored.filter(|(distance, name)| *distance <= name.len().div_ceil(3).min(3)).min().map(|(_, name)| name)
}
