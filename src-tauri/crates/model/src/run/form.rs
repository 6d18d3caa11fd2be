//! The form of a step that asks: what a person is shown, and how what they typed becomes the step's result.
//!
//! A field is named `NAME`, or `NAME#ROW` in a table, and a decision's reason is `NAME#ROW.reason`. Without `#ROW` it
//! stands for every row that has none of its own.

use crate::outcome::cell_text;
use crate::plan::{Question, QuestionType, ReasonRule};
use crate::problem::closest;
use crate::value::folded;
use crate::words;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use specta::Type;
use std::collections::{BTreeMap, HashSet};

/// The most rows that one form asks about.
pub const MOST_ROWS_ASKED: usize = 10_000;

const DECISION: &str = "decision";
const REASON: &str = "decision_reason";
const APPROVED: &str = "approved";
const REJECTED: &str = "rejected";
const SUMMARY_CHARACTERS: usize = 200;

/// The rows to decide on, by the name of their question.
pub type RowsToDecide = BTreeMap<String, Vec<Value>>;

#[derive(Debug, Clone, Default, Serialize, Deserialize, Type)]
pub struct FormTable {
    pub columns: Vec<String>,
    pub rows: Vec<FormRow>,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct FormRow {
    /// What its fields are named with.
    pub number: u32,
    pub cells: Vec<String>,
}

/// Why what was typed is not taken.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct FormFault {
    pub field: String,
    /// In words, for where the form is not in sight: "Pay on, row 3".
    pub place: String,
    pub message: String,
}

impl FormTable {
    /// With all the columns, unless some are named. A row that is a single value has the column `item`.
    pub fn of<'a>(rows: impl Iterator<Item = (u32, &'a Value)> + Clone, shown: &[String]) -> Self {
        let columns =
            if shown.is_empty() { columns_of(rows.clone().map(|(_, row)| row)) } else { shown.to_vec() };
        let cell = |row: &Value, name: &String| cell_text(if row.is_object() { &row[name] } else { row });
        let rows = rows
            .map(|(number, row)| FormRow { number, cells: columns.iter().map(|it| cell(row, it)).collect() });
        Self { rows: rows.collect(), columns }
    }

    /// Adds a column, with a cell for each row in turn.
    pub fn add_column(&mut self, name: String, cells: impl Iterator<Item = String>) {
        self.columns.push(name);
        self.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.cells.push(cell));
    }
}

/// Whether it is one of the two columns that a decision adds to its row.
pub fn is_decided_column(name: &str) -> bool {
    [DECISION, REASON].contains(&name)
}

fn columns_of<'a>(rows: impl Iterator<Item = &'a Value>) -> Vec<String> {
    let mut seen = HashSet::new();
    let names = rows.flat_map(|row| {
        row.as_object().map_or_else(|| vec!["item"], |it| it.keys().map(String::as_str).collect())
    });
    names.filter(|name| seen.insert(*name)).map(String::from).collect()
}

impl Question {
    /// A decision is not taken without a column that the plan wants the person to see. The error is a sentence.
    pub fn require_columns(&self, rows: &[Value]) -> Result<(), String> {
        let known = columns_of(rows.iter());
        let Some(missing) = self.columns.iter().find(|it| !rows.is_empty() && !known.contains(it)) else {
            return Ok(());
        };
        let meant =
            closest(missing, known.iter().map(String::as_str)).map(|it| format!(" The nearest is “{it}”."));
        Err(format!("The table to decide on has no column “{missing}”.{}", meant.unwrap_or_default()))
    }

    pub fn answer_in_words(&self, answer: &Value) -> String {
        let count = |part: &str| answer[part].as_array().map_or(0, Vec::len);
        match (self.kind, answer) {
            (_, Value::Null) => String::new(),
            (_, Value::Bool(yes)) => if *yes { "yes" } else { "no" }.into(),
            (QuestionType::File, _) => {
                format!(
                    "{} ({})",
                    cell_text(&answer["name"]),
                    words::size(answer["bytes"].as_u64().unwrap_or(0))
                )
            }
            (QuestionType::Decisions, _) => {
                let open = count("rows").saturating_sub(count(APPROVED) + count(REJECTED));
                let open = if open > 0 { format!(", {open} not decided") } else { String::new() };
                format!("{} approved, {} rejected{open}", count(APPROVED), count(REJECTED))
            }
            _ => cell_text(answer),
        }
    }

    /// The rows as the person saw them, with each decision and its reason.
    pub fn decided_rows(&self, answer: &Value) -> FormTable {
        let rows = answer["rows"].as_array().map_or(&[][..], Vec::as_slice);
        let mut shown = if self.columns.is_empty() { columns_of(rows.iter()) } else { self.columns.clone() };
        shown.retain(|name| !is_decided_column(name));
        let mut table = FormTable::of((1..).zip(rows), &shown);
        for (title, name) in [("Decision", DECISION), ("Reason", REASON)] {
            table.add_column(title.into(), rows.iter().map(|row| cell_text(&row[name])));
        }
        table
    }
}

/// "Pay on: 2026-11-30; Exceptions: 3 approved, 1 rejected"
pub fn answers_in_words(questions: &[Question], output: &Value) -> String {
    let given = questions.iter().filter(|it| !output[&it.name].is_null()).map(|it| {
        let (label, answer) = (it.label(), it.answer_in_words(&output[&it.name]));
        let mark = if label.ends_with(['?', ':']) { "" } else { ":" };
        format!("{label}{mark} {}", words::excerpt(&answer, SUMMARY_CHARACTERS))
    });
    given.collect::<Vec<_>>().join("; ")
}

/// The result of a step that has nothing to ask, because all its questions are about tables without rows.
pub fn without_asking(questions: &[Question], tables: &RowsToDecide) -> Option<Value> {
    let has_no_rows = |it: &Question| tables.get(&it.name).is_some_and(Vec::is_empty);
    let empty = |it: &Question| (it.name.clone(), decisions(Vec::new()));
    questions.iter().all(has_no_rows).then(|| questions.iter().map(empty).collect())
}

/// What the editor tries later steps on: each table of decisions has all the rows, and any other answer is `blank`.
pub fn stand_in(questions: &[Question], tables: &RowsToDecide, blank: &str) -> Value {
    let answer = |question: &Question| {
        let Some(rows) = tables.get(&question.name) else { return blank.into() };
        let all = |word| rows.iter().map(|row| decided(row, Some(word), None)).collect::<Vec<_>>();
        json!({ "rows": all(APPROVED), APPROVED: all(APPROVED), REJECTED: all(REJECTED) })
    };
    questions.iter().map(|it| (it.name.clone(), answer(it))).collect()
}

fn decided(row: &Value, decision: Option<&str>, reason: Option<&str>) -> Value {
    let mut row = if row.is_object() { row.clone() } else { json!({ "item": row }) };
    row[DECISION] = json!(decision);
    row[REASON] = json!(reason);
    row
}

fn decisions(rows: Vec<Value>) -> Value {
    let those = |word: &str| rows.iter().filter(|row| row[DECISION] == word).collect::<Vec<_>>();
    json!({ "rows": rows, APPROVED: those(APPROVED), REJECTED: those(REJECTED) })
}

fn decision_in(text: &str) -> Option<&'static str> {
    match text.to_lowercase().as_str() {
        "approved" | "approve" | "yes" => Some(APPROVED),
        "rejected" | "reject" | "no" => Some(REJECTED),
        _ => None,
    }
}

fn option_in(question: &Question, text: &str) -> Result<Value, String> {
    let exact = question.options.iter().find(|it| it.trim() == text);
    let mut alike = question.options.iter().filter(|it| folded(it, " ") == folded(text, " "));
    let found = exact.or_else(|| alike.next().filter(|_| alike.next().is_none()));
    found
        .map(|it| it.as_str().into())
        .ok_or_else(|| format!("“{text}” is not {}.", question.wanted(&str::to_owned)))
}

/// Gives a file's answer from the path that was typed, or a sentence.
pub type TakeFile<'a> = &'a mut dyn FnMut(&str) -> Result<Value, String>;

/// Reads what was typed into one form, and collects all that is wrong with it.
pub struct FormReader<'a> {
    questions: &'a [Question],
    typed: &'a BTreeMap<String, String>,
    asked: HashSet<String>,
    faults: Vec<FormFault>,
}

impl<'a> FormReader<'a> {
    pub fn new(questions: &'a [Question], typed: &'a BTreeMap<String, String>) -> Self {
        Self { questions, typed, asked: HashSet::new(), faults: Vec::new() }
    }

    /// The step's result for one item, or for 0 where it is not repeated.
    pub fn result(&mut self, item: u32, tables: &RowsToDecide, take_file: TakeFile) -> Value {
        let mut answers = Map::new();
        for question in self.questions {
            let answer = match tables.get(&question.name) {
                Some(rows) => {
                    decisions((1..).zip(rows).map(|(at, row)| self.decide(question, at, row)).collect())
                }
                None => self.single(question, item, take_file),
            };
            answers.insert(question.name.clone(), answer);
        }
        answers.into()
    }

    /// In the order of the form, after any field that it does not have.
    pub fn faults(self) -> Vec<FormFault> {
        let names: Vec<&str> = self.questions.iter().map(|it| it.name.as_str()).collect();
        let stray = self.typed.keys().filter(|field| !self.asked.contains(*field)).map(|field| FormFault {
            field: field.clone(),
            place: field.clone(),
            message: format!("The form has no such field or row. It asks for: {}.", names.join(", ")),
        });
        stray.chain(self.faults.iter().cloned()).collect()
    }

    fn text(&mut self, field: String) -> Option<&'a str> {
        let text = self.typed.get(&field).map(|text| text.trim());
        self.asked.insert(field);
        text
    }

    /// What was typed for the row itself, and for all rows.
    fn texts(&mut self, question: &Question, row: u32, part: &str) -> [Option<&'a str>; 2] {
        [row, 0].map(|row| self.text(field_of(question, row, part)))
    }

    fn refuse(&mut self, question: &Question, row: u32, part: &str, message: String) {
        let place = if row == 0 { question.name.clone() } else { format!("{}, row {row}", question.name) };
        self.faults.push(FormFault { field: field_of(question, row, part), place, message });
    }

    fn single(&mut self, question: &Question, item: u32, take_file: TakeFile) -> Value {
        let [own, shared] = self.texts(question, item, "");
        let read = match (own.or(shared).unwrap_or_default(), question.kind.as_input()) {
            ("", _) if question.required => Err("This needs an answer.".into()),
            ("", _) => Ok(Value::Null),
            (text, Some(kind)) => kind.read_typed(text),
            (text, None) if question.kind == QuestionType::File => take_file(text),
            (text, None) => option_in(question, text),
        };
        read.map_err(|why| self.refuse(question, item, "", why)).unwrap_or_default()
    }

    fn decide(&mut self, question: &Question, number: u32, row: &Value) -> Value {
        let [own, shared] = self.texts(question, number, "");
        let [own_reason, shared_reason] = self.texts(question, number, ".reason");
        let text = own.or(shared).unwrap_or_default();
        let decision = decision_in(text);
        // The reason for approving all rows is none for rejecting one of them.
        let is_as_all = decision.is_some() && shared.is_none_or(|all| decision_in(all) == decision);
        let reason = own_reason.or(shared_reason.filter(|_| is_as_all)).filter(|it| !it.is_empty());
        let needs_reason = match question.reason {
            ReasonRule::Required => decision.is_some(),
            ReasonRule::IfRejected => decision == Some(REJECTED),
            ReasonRule::Optional => false,
        };
        if decision.is_none() && !text.is_empty() {
            self.refuse(question, number, "", format!("“{text}” is neither approved nor rejected."));
        } else if decision.is_none() && question.required {
            self.refuse(question, number, "", "Approve or reject this row.".into());
        } else if needs_reason && reason.is_none() {
            self.refuse(question, number, ".reason", "This decision needs a reason.".into());
        }
        decided(row, decision, reason)
    }
}

fn field_of(question: &Question, row: u32, part: &str) -> String {
    if row == 0 { format!("{}{part}", question.name) } else { format!("{}#{row}{part}", question.name) }
}
