//! What goes into a template, for telling where its value comes from.

use super::References;
use super::scan::{self, Piece};
use super::wording::template_in_words;
use crate::plan::{Args, Outline};
use crate::tool::{UNKNOWN_CLOSE, UNKNOWN_OPEN};

pub struct Lineage {
    /// Those that start at `item`, `steps` or `inputs`, in the order that they are written.
    pub paths: Vec<Vec<String>>,
    /// It is one of those paths, and nothing else.
    pub is_copy: bool,
    pub in_words: String,
}

impl Lineage {
    pub fn of(template: &str, outline: &Outline) -> Self {
        Self::among(&["item", "steps", "inputs"], template, outline)
    }

    /// The same, with the paths that start at `row`.
    pub fn of_formula(template: &str, outline: &Outline) -> Self {
        Self::among(&["row", "item", "steps", "inputs"], template, outline)
    }

    fn among(roots: &[&str], template: &str, outline: &Outline) -> Self {
        let mut paths = References::paths_in_arguments(&Args::from_iter([(String::new(), template.into())]));
        paths.retain(|path| roots.contains(&path[0].as_str()));
        let is_path = |it: &str| it.trim().chars().all(|sign| sign.is_alphanumeric() || "._".contains(sign));
        Self {
            is_copy: paths.len() == 1 && scan::sole_expression(template).is_some_and(is_path),
            paths,
            in_words: template_in_words(template, outline).replace([UNKNOWN_OPEN, UNKNOWN_CLOSE], ""),
        }
    }
}

/// The stretches of the template that are filled in as they are.
pub fn typed_stretches(template: &str) -> Vec<String> {
    let typed = |piece| if let Piece::Text(text) = piece { Some(String::from(text)) } else { None };
    scan::pieces(template).into_iter().filter_map(typed).filter(|text| !text.is_empty()).collect()
}
