//! One question, and which answers fit it.

use crate::{Code, Error, Result};
use countersign_model::plan::{Input, InputType};
use countersign_model::value::number;
use rust_decimal::Decimal;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Number, Value};
use specta::Type;
use specta_typescript::Unknown;
use std::collections::{BTreeMap, HashSet};

const MOST_QUESTIONS: usize = 30;
const MOST_OPTIONS: usize = 50;
const LONGEST_WORDING: usize = 2_000;
const LONGEST_ANSWER: usize = 20_000;

/// By question id: an option, a list of options, a text, a boolean or a number.
pub type Answers = BTreeMap<String, Value>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Question {
    /// The key of its answer.
    pub id: String,
    pub text: String,
    #[serde(rename = "type")]
    pub kind: QuestionKind,
    /// How the answer changes the plan.
    #[serde(default)]
    pub why: String,
    #[serde(default)]
    pub options: Vec<String>,
    #[serde(default, deserialize_with = "end_of_range")]
    #[specta(type = Option<f64>)]
    pub min: Option<f64>,
    #[serde(default, deserialize_with = "end_of_range")]
    #[specta(type = Option<f64>)]
    pub max: Option<f64>,
    /// The answer that the form starts with. Null is none.
    #[serde(default)]
    #[specta(type = Unknown)]
    pub suggested: Value,
    #[serde(default)]
    pub optional: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum QuestionKind {
    SingleChoice,
    MultipleChoice,
    FreeText,
    YesNo,
    /// A number from `min` to `max`. An end that is absent is open.
    NumericRange,
}

impl Question {
    pub fn new(id: impl Into<String>, text: impl Into<String>, kind: QuestionKind) -> Self {
        Self {
            id: id.into(),
            text: text.into(),
            kind,
            why: String::new(),
            options: Vec::new(),
            min: None,
            max: None,
            suggested: Value::Null,
            optional: false,
        }
    }

    /// Asks for one of a plan's inputs, and suggests its default.
    pub(crate) fn about_input(input: &Input) -> Self {
        let kind = match input.kind {
            InputType::Text | InputType::Date => QuestionKind::FreeText,
            InputType::Number => QuestionKind::NumericRange,
            InputType::Boolean => QuestionKind::YesNo,
        };
        let text = if input.description.trim().is_empty() { &input.name } else { &input.description };
        Self {
            why: if input.kind == InputType::Date { "A date, such as 2026-11-30." } else { "" }.into(),
            suggested: input.default.clone().unwrap_or_default(),
            optional: input.default.is_some(),
            ..Self::new(&input.name, text, kind)
        }
    }

    /// What it takes, as a sentence.
    pub fn takes(&self) -> String {
        let options = || self.options.iter().map(|it| format!("“{it}”")).collect::<Vec<_>>().join(", ");
        match (self.kind, self.min, self.max) {
            (QuestionKind::SingleChoice, ..) => format!("Choose one of {}.", options()),
            (QuestionKind::MultipleChoice, ..) => format!("Choose one or more of {}.", options()),
            (QuestionKind::FreeText, ..) => "Write a text of at most 20,000 characters.".into(),
            (QuestionKind::YesNo, ..) => "Answer yes or no.".into(),
            (_, Some(min), Some(max)) => format!("Give a number from {min} to {max}."),
            (_, Some(min), None) => format!("Give a number of at least {min}."),
            (_, None, Some(max)) => format!("Give a number of at most {max}."),
            (_, None, None) => "Give a number, such as 1250.5.".into(),
        }
    }

    /// The answer in its proper type, if it fits. It may come as typed text.
    fn fit(&self, given: &Value) -> Option<Value> {
        let typed = given.as_str().map(str::trim);
        match self.kind {
            QuestionKind::SingleChoice => self.option(given).map(|it| self.options[it].clone().into()),
            QuestionKind::MultipleChoice => {
                let items = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
                let chosen: HashSet<usize> = items.iter().map(|it| self.option(it)).collect::<Option<_>>()?;
                let in_order = self.options.iter().enumerate().filter(|(index, _)| chosen.contains(index));
                Some(in_order.map(|(_, option)| option.as_str()).collect())
            }
            QuestionKind::FreeText => {
                typed.filter(|it| it.chars().count() <= LONGEST_ANSWER).map(Value::from)
            }
            QuestionKind::YesNo => match typed.map(str::to_lowercase).as_deref() {
                Some("yes" | "y" | "true") => Some(true.into()),
                Some("no" | "n" | "false") => Some(false.into()),
                _ => given.as_bool().map(Value::from),
            },
            QuestionKind::NumericRange => {
                let number = self.number(given).ok()?;
                let size = f64::try_from(number).ok()?;
                let is_inside =
                    self.min.is_none_or(|min| min <= size) && self.max.is_none_or(|max| size <= max);
                is_inside.then(|| number::to_json(number))
            }
        }
    }

    /// The suggestion comes back as text too, and was not typed.
    fn number(&self, given: &Value) -> Result<Decimal, String> {
        let suggested = number::of(&self.suggested).filter(|_| self.suggested.is_number());
        match (given.as_str(), number::of(given)) {
            (Some(text), read) if read.is_none() || read != suggested || number::doubt(text).is_some() => {
                number::typed(text)
            }
            (_, read) => read.ok_or_else(|| "It is not a number.".into()),
        }
    }

    fn option(&self, given: &Value) -> Option<usize> {
        let given = comparable(given.as_str()?);
        self.options.iter().position(|option| comparable(option) == given)
    }

    fn flaw(&self) -> Option<&'static str> {
        let is_choice = matches!(self.kind, QuestionKind::SingleChoice | QuestionKind::MultipleChoice);
        let distinct: HashSet<String> = self.options.iter().map(|it| comparable(it)).collect();
        let mut wording = [&self.id, &self.text, &self.why].into_iter().chain(&self.options);
        if self.id.trim().is_empty() || self.id.trim() != self.id || self.id.contains('=') {
            Some("needs a plain id, such as “region”")
        } else if self.text.trim().is_empty() {
            Some("has no text")
        } else if wording.any(|text| text.chars().count() > LONGEST_WORDING) {
            Some("has a text of more than 2,000 characters")
        } else if is_choice && !(2..=MOST_OPTIONS).contains(&self.options.len()) {
            Some("needs 2 to 50 options")
        } else if is_choice && (distinct.len() < self.options.len() || distinct.contains("")) {
            Some("has an option that is empty or repeated")
        } else if self.min.zip(self.max).is_some_and(|(min, max)| min > max) {
            Some("has a minimum above its maximum")
        } else if !is_blank(&self.suggested) && self.fit(&self.suggested).is_none() {
            Some("suggests an answer that does not fit it")
        } else {
            None
        }
    }
}

/// Inside a tagged record, serde hands over a number that keeps its text, which is no `f64`.
fn end_of_range<'de, D: Deserializer<'de>>(source: D) -> Result<Option<f64>, D::Error> {
    Ok(Option::<Number>::deserialize(source)?.and_then(|number| number.as_f64()))
}

fn comparable(option: &str) -> String {
    option.trim().to_lowercase()
}

fn is_blank(value: &Value) -> bool {
    value.is_null()
        || value.as_str().is_some_and(|text| text.trim().is_empty())
        || value.as_array().is_some_and(Vec::is_empty)
}

/// The questions, with their suggestions in the proper type, if a person could answer them.
pub(crate) fn answerable(mut questions: Vec<Question>) -> Result<Vec<Question>> {
    let unfit = |message: String| Error::bad_input(Code::BadQuestion, message, "Correct it and ask again.");
    if !(1..=MOST_QUESTIONS).contains(&questions.len()) {
        return Err(unfit(format!("A form has 1 to {MOST_QUESTIONS} questions.")));
    }
    let mut ids = HashSet::new();
    for (number, question) in (1..).zip(&mut questions) {
        let repeats = (!ids.insert(question.id.clone())).then_some("has the id of an earlier one");
        if let Some(flaw) = question.flaw().or(repeats) {
            return Err(unfit(format!("Question {number} {flaw}.")));
        }
        question.suggested = question.fit(&question.suggested).unwrap_or_default();
    }
    Ok(questions)
}

/// The answers in their proper types. An optional question that is left blank has none.
pub(crate) fn accept(questions: &[Question], given: &Answers) -> Result<Answers> {
    if let Some(id) = given.keys().find(|id| questions.iter().all(|question| question.id != **id)) {
        let ids: Vec<&str> = questions.iter().map(|question| question.id.as_str()).collect();
        let hint = format!("The questions are: {}.", ids.join(", "));
        return Err(Error::bad_input(Code::BadAnswer, format!("There is no question “{id}”."), hint));
    }
    let mut answers = Answers::new();
    for question in questions {
        let unfit = |message: &str| {
            Error::bad_input(Code::BadAnswer, format!("{message} “{}”", question.text), question.takes())
        };
        match given.get(&question.id).filter(|answer| !is_blank(answer)) {
            Some(answer) => {
                if let (QuestionKind::NumericRange, Err(why)) = (question.kind, question.number(answer)) {
                    let error = unfit("The answer does not fit the question");
                    return Err(Error { hint: format!("{why} {}", error.hint), ..error });
                }
                let answer =
                    question.fit(answer).ok_or_else(|| unfit("The answer does not fit the question"))?;
                answers.insert(question.id.clone(), answer);
            }
            None if question.optional => {}
            None => return Err(unfit("An answer is missing:")),
        }
    }
    Ok(answers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_number_is_read_as_people_write_it() {
        let mut question = Question::new("rate", "Which rate?", QuestionKind::NumericRange);
        question.suggested = serde_json::json!(1.125);
        let answer = |typed: &str| {
            let given = Answers::from([("rate".into(), typed.into())]);
            accept(std::slice::from_ref(&question), &given).map(|answers| answers["rate"].to_string())
        };
        assert_eq!(answer("1.200,50").unwrap(), "1200.50");
        assert_eq!(answer("1.125").unwrap(), "1.125");
        assert!(answer("1.000").unwrap_err().hint.contains("Type 1000 or 1."));
    }
}
