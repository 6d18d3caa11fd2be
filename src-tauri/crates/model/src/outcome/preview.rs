//! What a call would change, as the approver is shown it.

use serde::{Deserialize, Serialize};
use specta::Type;

/// What a call would change, beyond its sentence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Preview {
    /// A change to a file, as a unified diff.
    Diff {
        path: String,
        diff: String,
    },
    /// A message or a request: labelled lines such as its recipients, then its body.
    Message {
        fields: Vec<(String, String)>,
        body: String,
    },
    /// The first rows of a table, and how many there are or would be affected.
    Rows {
        columns: Vec<String>,
        rows: Vec<Vec<String>>,
        total: u32,
    },
    /// The first rows of a table or a database that change, and how many do. `text` says the same in words.
    Changes {
        text: String,
        columns: Vec<String>,
        rows: Vec<RowChange>,
        total: u32,
    },
    Text {
        text: String,
    },
}

/// A new row has no `before`, and a removed one no `after`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct RowChange {
    pub before: Option<Vec<String>>,
    pub after: Option<Vec<String>>,
}

impl Preview {
    /// All in it that can come from the data.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Diff { path, diff } => vec![path, diff],
            Self::Text { text } => vec![text],
            Self::Message { fields, body } => {
                fields.iter_mut().map(|(_, value)| value).chain([body]).collect()
            }
            Self::Rows { columns, rows, .. } => rows.iter_mut().flatten().chain(columns).collect(),
            Self::Changes { text, columns, rows, .. } => {
                let cells =
                    rows.iter_mut().flat_map(|row| row.before.iter_mut().chain(&mut row.after)).flatten();
                cells.chain(columns).chain([text]).collect()
            }
        }
    }
}
