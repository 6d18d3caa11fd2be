//! The expressions that the window shows as chips and as sentences made from menus, read and written.

mod operations;
mod shape;

pub use operations::Operation;

use super::scan::{self, Piece};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use shape::{PART, Shape, is_number};
use specta::Type;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

/// A value that is only known when the plan runs. In a path, digits are a place in a list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "from", rename_all = "snake_case")]
pub enum Reference {
    Input {
        name: String,
    },
    Step {
        id: String,
        path: Vec<String>,
    },
    ThisStep {
        path: Vec<String>,
    },
    Item {
        path: Vec<String>,
    },
    Evidence {
        path: Vec<String>,
    },
    /// In a formula for a column.
    Row {
        path: Vec<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Expression {
    Reference {
        reference: Reference,
    },
    Text {
        text: String,
    },
    /// As text, so that 1.50 keeps its places.
    Number {
        digits: String,
    },
    YesNo {
        yes: bool,
    },
    Worked {
        by: Operation,
        parts: Vec<Expression>,
    },
}

/// A text of a plan, read both as a template and as an expression.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Formula {
    pub text: String,
    /// The text as an expression.
    pub whole: Term,
    /// Each `{{ … }}` in the text, by how it is written.
    pub placeholders: BTreeMap<String, Term>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Term {
    /// Without braces.
    pub written: String,
    /// Nothing unless the menus can say all of it.
    pub expression: Option<Expression>,
}

impl Formula {
    pub fn read(text: String) -> Self {
        let placeholder = |piece| match piece {
            Piece::Placeholder(written) => Some((written.to_owned(), Term::read(written))),
            _ => None,
        };
        let placeholders = scan::pieces(&text).into_iter().filter_map(placeholder).collect();
        Self { whole: Term::read(&text), placeholders, text }
    }

    /// Without braces, as a check or a formula for a column is written.
    pub fn of(expression: &Expression) -> Self {
        Self::read(expression.to_string())
    }

    /// The placeholder that is filled in with the value.
    pub fn in_braces(expression: &Expression) -> Self {
        Self::read(format!("{{{{ {expression} }}}}"))
    }
}

/// The check that holds if both do.
pub(crate) fn both(one: &str, other: &str) -> String {
    let side = |check| match Term::read(check) {
        Term {
            written,
            expression: None | Some(Expression::Worked { by: Operation::Either | Operation::Choice, .. }),
        } => {
            format!("({written})")
        }
        Term { written, .. } => written,
    };
    format!("{} and {}", side(one), side(other))
}

impl Term {
    fn read(text: &str) -> Self {
        let written = scan::without_braces(text).trim();
        Self { written: written.into(), expression: Shape::read(written).as_ref().and_then(Expression::of) }
    }
}

static FORMS: LazyLock<Vec<(Operation, Shape)>> = LazyLock::new(|| {
    let with_shape = |by: &Operation| Some((*by, Shape::read(&by.form().replace('$', PART))?));
    Operation::ALL.iter().filter_map(with_shape).collect()
});

impl Expression {
    fn of(shape: &Shape) -> Option<Self> {
        if let Some(value) = shape.value() {
            return Some(value);
        }
        let (by, mut parts) = FORMS.iter().find_map(|(by, form)| {
            let mut parts = Vec::new();
            shape.fits(form, &mut parts).then_some((*by, parts))
        })?;
        parts.sort_by_key(|(place, _)| *place);
        Some(Self::Worked {
            by,
            parts: parts.into_iter().map(|(_, it)| Self::of(it)).collect::<Option<_>>()?,
        })
    }
}

fn filled_in(form: &str, parts: &[String]) -> String {
    let mut pieces = form.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        let (place, rest) = piece.split_at(1);
        let part = place.parse().ok().and_then(|place: usize| parts.get(place));
        text + part.map_or("", String::as_str) + rest
    })
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reference { reference } => reference.fmt(f),
            Self::Number { digits } if is_number(digits) => f.write_str(digits),
            Self::Text { text } | Self::Number { digits: text } => Value::from(text.as_str()).fmt(f),
            Self::YesNo { yes } => yes.fmt(f),
            Self::Worked { by, parts } => {
                // The parser says which brackets can go, so no list of what binds more firmly can be wrong.
                let bare: Vec<_> = parts.iter().map(Self::to_string).collect();
                let mut parts: Vec<_> = bare.iter().map(|it| format!("({it})")).collect();
                let meant = Shape::read(&filled_in(by.form(), &parts));
                for (place, bare) in bare.into_iter().enumerate().filter(|_| meant.is_some()) {
                    let bracketed = std::mem::replace(&mut parts[place], bare);
                    if Shape::read(&filled_in(by.form(), &parts)) != meant {
                        parts[place] = bracketed;
                    }
                }
                f.write_str(&filled_in(by.form(), &parts))
            }
        }
    }
}

fn is_place(key: &str) -> bool {
    key.parse::<u64>().is_ok_and(|place| place.to_string() == key)
}

impl Reference {
    fn of(root: &str, keys: &[scan::Key]) -> Option<Self> {
        use scan::Key::Name;
        // A field that is named by digits would be written back as a place.
        let path = |keys: &[scan::Key]| -> Option<Vec<String>> {
            keys.iter()
                .map(|key| (!matches!(key, Name(name) if is_place(name))).then(|| key.to_string()))
                .collect()
        };
        Some(match (root, keys) {
            ("inputs", [Name(name)]) => Self::Input { name: name.to_string() },
            ("steps", [Name(id), Name("output"), rest @ ..]) => {
                Self::Step { id: id.to_string(), path: path(rest)? }
            }
            ("output", _) => Self::ThisStep { path: path(keys)? },
            ("item", _) => Self::Item { path: path(keys)? },
            // A row has no places, so its column can be called 2026.
            ("row", [Name(column)]) => Self::Row { path: vec![column.to_string()] },
            ("evidence", _) => Self::Evidence { path: path(keys)? },
            _ => return None,
        })
    }
}

/// `.name`, or `["any other"]`.
pub(super) fn field(name: &str) -> String {
    if name.is_ascii() && scan::is_name(name) {
        format!(".{name}")
    } else {
        format!("[{}]", Value::from(name))
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (root, path) = match self {
            Self::Input { name } => return write!(f, "inputs{}", field(name)),
            Self::Step { id, path } => (format!("steps{}.output", field(id)), path),
            Self::ThisStep { path } => ("output".into(), path),
            Self::Item { path } => ("item".into(), path),
            Self::Evidence { path } => ("evidence".into(), path),
            Self::Row { path } => {
                return write!(f, "row{}", path.iter().map(|it| field(it)).collect::<String>());
            }
        };
        let key = |key: &String| if is_place(key) { format!("[{key}]") } else { field(key) };
        write!(f, "{root}{}", path.iter().map(key).collect::<String>())
    }
}

#[cfg(test)]
mod tests;
