//! What a value carries besides its content: where it came from, and that it is secret.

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

impl Origin {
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
            [Part::Name(root)] => write!(f, "the {root}"),
            [.., Part::Name(name)] => write!(f, "the result’s {name}"),
            [] => Ok(()),
        }
    }
}
