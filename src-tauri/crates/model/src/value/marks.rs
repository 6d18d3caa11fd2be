//! What a value carries besides its content: where it came from, and that it is secret.

use crate::tool::{UNKNOWN_CLOSE, UNKNOWN_OPEN};
use std::fmt;
use std::sync::Arc;

#[derive(Debug, Clone, Default)]
pub struct Marks {
    /// Where it was copied from. One that was typed in the plan, or worked out, has none.
    pub origin: Option<Origin>,
    /// It is a secret, or was worked out from one.
    pub is_secret: bool,
}

/// A place in the data, such as `steps.read.output.rows[3].amount`.
#[derive(Debug, Clone)]
pub struct Origin(Arc<(Option<Origin>, Part)>);

#[derive(Debug, Clone)]
pub enum Part {
    Name(Arc<str>),
    /// From 0.
    Row(usize),
}

/// What stands for the result of the step with this number, until it has run.
pub fn blank_result(number: &str) -> String {
    format!("{UNKNOWN_OPEN}result from step {number}{UNKNOWN_CLOSE}")
}

/// Each blank in the text, and the number of the step that it is copied from, unless it is worked out.
pub fn blanks_in(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    text.match_indices(UNKNOWN_OPEN).filter_map(|(start, _)| {
        let words = text[start..].split_once(UNKNOWN_CLOSE)?.0;
        let name = &text[start..start + words.len() + UNKNOWN_CLOSE.len_utf8()];
        Some((name, words.rsplit_once(" from step ").map(|(_, number)| number)))
    })
}

impl Origin {
    /// The root for the parts of a [`blank_result`].
    pub(crate) fn of_blank_result(text: &str) -> Option<Self> {
        let step =
            text.strip_prefix(UNKNOWN_OPEN)?.strip_suffix(UNKNOWN_CLOSE)?.strip_prefix("result from ")?;
        step.starts_with("step ").then(|| Self::root(step))
    }

    /// "‹id from step 6.1›", if it is such a part.
    pub(crate) fn as_blank(&self) -> Option<String> {
        let (step, name) = match self.parts()[..] {
            [Part::Name(step)] => (step, "result"),
            [Part::Name(step), .., Part::Name(name)] => (step, &**name),
            _ => return None,
        };
        step.starts_with("step ").then(|| format!("{UNKNOWN_OPEN}{name} from {step}{UNKNOWN_CLOSE}"))
    }

    pub fn root(name: &str) -> Self {
        Self(Arc::new((None, Part::Name(name.into()))))
    }

    pub fn field(&self, name: &str) -> Self {
        Self(Arc::new((Some(self.clone()), Part::Name(name.into()))))
    }

    pub fn row(&self, index: usize) -> Self {
        Self(Arc::new((Some(self.clone()), Part::Row(index))))
    }

    /// From the root down.
    pub fn parts(&self) -> Vec<&Part> {
        let mut parts: Vec<&Part> = std::iter::successors(Some(self), |origin| origin.0.0.as_ref())
            .map(|origin| &origin.0.1)
            .collect();
        parts.reverse();
        parts
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parts()[..] {
            [.., Part::Row(row), Part::Name(name)] => write!(f, "{name} in row {}", row + 1),
            [.., Part::Row(row)] => write!(f, "item {} of the list", row + 1),
            [Part::Name(root), Part::Name(name)] if &**root == "inputs" => write!(f, "the input {name}"),
            [Part::Name(root), .., Part::Name(name)] if &**root == "item" => write!(f, "the item’s {name}"),
            [Part::Name(root)] if matches!(&**root, "today" | "now") => f.write_str(root),
            [Part::Name(root)] => write!(f, "the {root}"),
            [.., Part::Name(name)] => write!(f, "the result’s {name}"),
            [] => Ok(()),
        }
    }
}
