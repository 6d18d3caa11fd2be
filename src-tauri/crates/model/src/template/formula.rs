//! The simple formulas that the window shows as chips and as rows of plain words, read and written.

use super::ENGINE;
use super::scan::{self, Piece, text_of};
use minijinja::machinery::{Token, tokenize};
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};
use specta::Type;
use std::collections::BTreeMap;
use std::fmt;

/// A value that is only known when the plan runs. In a path, digits are a place in a list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "from", rename_all = "snake_case")]
pub enum Reference {
    Input { name: String },
    Step { id: String, path: Vec<String> },
    ThisStep { path: Vec<String> },
    Item { path: Vec<String> },
    Evidence { path: Vec<String> },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Condition {
    pub subject: Reference,
    pub test: ConditionTest,
    /// Empty text for a test that takes none.
    pub value: Operand,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(untagged)]
pub enum Operand {
    Text(String),
    Number(#[specta(type = specta_typescript::Number)] Number),
    Reference(Reference),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ConditionTest {
    Filled,
    Empty,
    Yes,
    No,
    Equal,
    Unequal,
    Like,
    Same,
    Contains,
    Lacks,
    Mentions,
    Above,
    AtLeast,
    Below,
    AtMost,
    Counts,
    Longer,
    NoLonger,
}

/// `$s` stands for the subject and `$v` for the value. A check is read as the first form that fits.
const FORMS: [(ConditionTest, &str); 18] = [
    (ConditionTest::Filled, "$s | length > 0"),
    (ConditionTest::Empty, "$s | length == 0"),
    (ConditionTest::Yes, "$s == true"),
    (ConditionTest::No, "$s == false"),
    (ConditionTest::Equal, "$s == $v"),
    (ConditionTest::Unequal, "$s != $v"),
    (ConditionTest::Like, "$s is like $v"),
    (ConditionTest::Same, "$s is sameas $v"),
    (ConditionTest::Contains, "$v in $s"),
    (ConditionTest::Lacks, "$v not in $s"),
    (ConditionTest::Mentions, "$s is containing $v"),
    (ConditionTest::Above, "$s > $v"),
    (ConditionTest::AtLeast, "$s >= $v"),
    (ConditionTest::Below, "$s < $v"),
    (ConditionTest::AtMost, "$s <= $v"),
    (ConditionTest::Counts, "$s | length == $v"),
    (ConditionTest::Longer, "$s | length > $v"),
    (ConditionTest::NoLonger, "$s | length <= $v"),
];

/// A text of a plan, read both as a template and as an expression.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Formula {
    pub text: String,
    /// The text as an expression.
    pub whole: Term,
    /// Each `{{ … }}` in the text, by how it is written.
    pub placeholders: BTreeMap<String, Term>,
    /// What must all hold, unless the text cannot be put in such words.
    pub conditions: Option<Vec<Condition>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Term {
    /// Without braces.
    pub expression: String,
    /// What it names, if it is no more than a name.
    pub reference: Option<Reference>,
}

impl Formula {
    pub fn read(text: String) -> Self {
        let placeholder = |piece| match piece {
            Piece::Placeholder(written) => Some((written.to_owned(), Term::read(written))),
            _ => None,
        };
        let placeholders = scan::pieces(&text).into_iter().filter_map(placeholder).collect();
        Self { whole: Term::read(&text), placeholders, conditions: conditions(&text), text }
    }

    /// The check that all the conditions hold.
    pub fn of_conditions(conditions: &[Condition]) -> Self {
        Self::read(conditions.iter().map(Condition::to_string).collect::<Vec<_>>().join(" and "))
    }

    /// The placeholder that is filled in with the value.
    pub fn of_reference(reference: &Reference) -> Self {
        Self::read(format!("{{{{ {reference} }}}}"))
    }
}

/// The check that holds if both do.
pub(crate) fn both(one: &str, other: &str) -> String {
    let side = |check| match (scan::without_braces(check).trim(), conditions(check)) {
        (bare, Some(_)) => bare.to_owned(),
        (bare, None) => format!("({bare})"),
    };
    format!("{} and {}", side(one), side(other))
}

impl Term {
    fn read(text: &str) -> Self {
        let reference = match words(text).as_deref() {
            Some([Word { value: Some(Operand::Reference(reference)), .. }]) => Some(reference.clone()),
            _ => None,
        };
        Self { expression: scan::without_braces(text).trim().into(), reference }
    }
}

/// A value, or else one token.
struct Word<'a> {
    written: &'a str,
    value: Option<Operand>,
}

fn words(text: &str) -> Option<Vec<Word<'_>>> {
    let source = scan::without_braces(text);
    let (tokens, spans): (Vec<_>, Vec<_>) =
        tokenize(source, true, ENGINE.syntax().clone()).collect::<Result<_, _>>().ok()?;
    let (mut words, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        let (keys, length) = match &tokens[at..] {
            [Token::Ident(_), rest @ ..] => {
                scan::keys(rest).fold((Vec::new(), 1), |(mut keys, all), (key, length)| {
                    keys.push(key);
                    (keys, all + length)
                })
            }
            [Token::Minus, Token::Int(_) | Token::Float(_), ..] => (Vec::new(), 2),
            _ => (Vec::new(), 1),
        };
        let written = source.get(scan::range(spans[at]).start..scan::range(spans[at + length - 1]).end)?;
        let value = match &tokens[at] {
            Token::Ident(root) => Reference::of(root, &keys).map(Operand::Reference),
            token => text_of(token).map(|text| Operand::Text(text.into())).or_else(|| number(written)),
        };
        words.push(Word { written, value });
        at += length;
    }
    Some(words)
}

/// Only a number that the window's JavaScript would write back as it stands.
fn number(written: &str) -> Option<Operand> {
    let is_kept = written.parse::<f64>().is_ok_and(|it| it.to_string() == written) && written != "-0";
    written.parse().ok().filter(|_| is_kept).map(Operand::Number)
}

fn conditions(check: &str) -> Option<Vec<Condition>> {
    let fitting = |words: &[Word], (test, form): (ConditionTest, &str)| {
        let (mut subject, mut value) = (None, Operand::Text(String::new()));
        for (wanted, word) in form.split(' ').zip(words) {
            match (wanted, &word.value) {
                ("$s", Some(Operand::Reference(it))) => subject = Some(it.clone()),
                ("$v", Some(it)) => value = it.clone(),
                _ if wanted == word.written => {}
                _ => return None,
            }
        }
        Some(Condition { subject: subject?, test, value }).filter(|_| form.split(' ').count() == words.len())
    };
    let condition = |words| FORMS.into_iter().find_map(|form| fitting(words, form));
    words(check)?.split(|word| word.written == "and").map(condition).collect()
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
        };
        let key = |key: &String| if is_place(key) { format!("[{key}]") } else { field(key) };
        write!(f, "{root}{}", path.iter().map(key).collect::<String>())
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |word: &str| match (word, &self.value) {
            ("$s", _) => self.subject.to_string(),
            ("$v", Operand::Text(text)) => Value::from(text.as_str()).to_string(),
            ("$v", Operand::Number(number)) => number.to_string(),
            ("$v", Operand::Reference(reference)) => reference.to_string(),
            _ => word.into(),
        };
        let form = FORMS.iter().filter(|(test, _)| *test == self.test).flat_map(|(_, form)| form.split(' '));
        f.write_str(&form.map(word).collect::<Vec<_>>().join(" "))
    }
}

#[cfg(test)]
mod tests;
