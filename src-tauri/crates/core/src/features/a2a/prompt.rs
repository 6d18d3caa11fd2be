//! What an agent asks in each phase of Plan Mode, and which replies fit.

use super::timing_in_words;
use crate::features::questions::{self, Answers, Question, QuestionKind};
use crate::{Code, Error, Result};
use countersign_model::plan::Args;
use countersign_model::schedule::Timing;
use countersign_model::words::excerpt;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use specta_typescript::Unknown;
use std::collections::{HashMap, HashSet};

const LONGEST_WORDS: usize = 100_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[serde(rename = "TaskPhase")]
pub enum Phase {
    Clarification,
    Discovery,
    Selection,
    Preview,
    Schedule,
    /// What follows the five phases.
    Work,
}

impl Phase {
    pub const FIVE: [Self; 5] =
        [Self::Clarification, Self::Discovery, Self::Selection, Self::Preview, Self::Schedule];
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename = "TaskPrompt")]
pub struct Prompt {
    /// The agent's name for it, which the reply repeats.
    pub id: String,
    pub ask: Ask,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[serde(rename = "TaskAsk")]
pub enum Ask {
    /// Plain `input-required`: the message is the question.
    Words,
    Questions {
        questions: Vec<Asked>,
    },
    Selection {
        items: Vec<Item>,
        min: u32,
        max: u32,
    },
    Preview {
        preview: Preview,
    },
    /// `timing` is absent when its times cannot be worked out, and only `wording` then says what it is.
    Schedule {
        name: String,
        wording: String,
        timing: Option<Timing>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename = "TaskQuestion")]
pub struct Asked {
    pub question: Question,
    /// The agent's id for each option, and what it says about it, in the options' order.
    pub option_ids: Vec<String>,
    pub option_notes: Vec<String>,
    /// An answer that is none of the options is taken too.
    pub allows_other: bool,
    pub only_if: Option<Condition>,
}

/// Holds when an earlier question of the same form got one of these answers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename = "QuestionCondition")]
pub struct Condition {
    pub question: String,
    /// Options as they are shown, or `yes` and `no`.
    pub answers: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename = "FoundItem")]
pub struct Item {
    pub id: String,
    pub name: String,
    pub description: String,
    #[specta(type = HashMap<String, Unknown>)]
    pub details: Args,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename = "TaskPreview")]
pub struct Preview {
    pub title: String,
    pub steps: Vec<PreviewStep>,
    /// In words. Empty if it is not known.
    pub duration: String,
    pub warnings: Vec<String>,
    /// The agent asked to start without an answer, which is never honoured.
    pub wanted_to_start: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename = "TaskPreviewStep")]
pub struct PreviewStep {
    pub id: String,
    pub description: String,
    pub duration: String,
    pub tool: String,
    /// Absent for the step before.
    pub needs: Option<Vec<String>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Reply {
    Words {
        text: String,
    },
    Answers {
        answers: Answers,
    },
    Selected {
        ids: Vec<String>,
    },
    /// To a preview or a schedule.
    Yes,
    No {
        reason: String,
    },
    /// To a preview. `plan` is Markdown.
    Changes {
        feedback: String,
        plan: Option<String>,
    },
    /// To a schedule: yes, at these times instead.
    Rescheduled {
        timing: Timing,
    },
}

impl From<Question> for Asked {
    fn from(question: Question) -> Self {
        let option_ids = question.options.clone();
        Self { question, option_ids, option_notes: Vec::new(), allows_other: false, only_if: None }
    }
}

impl Asked {
    /// The answer with each option's id replaced by the words that a person sees.
    pub fn by_label(&self, answer: &Value) -> Value {
        translated(answer, &self.option_ids, &self.question.options)
    }

    pub fn by_id(&self, answer: &Value) -> Value {
        translated(answer, &self.question.options, &self.option_ids)
    }
}

fn translated(answer: &Value, from: &[String], to: &[String]) -> Value {
    match answer {
        Value::Array(items) => items.iter().map(|item| translated(item, from, to)).collect(),
        _ => from
            .iter()
            .zip(to)
            .find(|(from, _)| answer == *from)
            .map_or(answer.clone(), |(_, to)| to.as_str().into()),
    }
}

impl Ask {
    pub fn phase(&self) -> Option<Phase> {
        match self {
            Self::Words => None,
            Self::Questions { .. } => Some(Phase::Clarification),
            Self::Selection { .. } => Some(Phase::Selection),
            Self::Preview { .. } => Some(Phase::Preview),
            Self::Schedule { .. } => Some(Phase::Schedule),
        }
    }

    /// The reply in its proper form, if it fits. Otherwise the error says why not.
    pub(super) fn accept(&self, reply: Reply) -> Result<Reply> {
        match (self, reply) {
            (Self::Words, Reply::Words { text }) => Ok(Reply::Words { text: words(&text)? }),
            (Self::Questions { questions }, Reply::Answers { answers }) => {
                Ok(Reply::Answers { answers: answered(questions, answers)? })
            }
            (Self::Selection { items, min, max }, Reply::Selected { ids }) => {
                Ok(Reply::Selected { ids: selected(items, *min, *max, &ids)? })
            }
            (Self::Preview { .. } | Self::Words, reply @ Reply::Changes { .. })
            | (Self::Schedule { .. }, reply @ Reply::Rescheduled { .. })
            | (Self::Preview { .. } | Self::Schedule { .. }, reply @ (Reply::Yes | Reply::No { .. })) => {
                Ok(reply)
            }
            _ => Err(unfit("That does not answer what is asked.".into(), self.takes())),
        }
    }

    /// What it takes, as a sentence.
    pub fn takes(&self) -> String {
        match self {
            Self::Words => "Answer in words.".into(),
            Self::Questions { .. } => "Answer the questions.".into(),
            Self::Selection { min, max, .. } if min == max => format!("Choose exactly {min}."),
            Self::Selection { min: 0, max, .. } => format!("Choose up to {max}."),
            Self::Selection { min, max, .. } => format!("Choose {min} to {max}."),
            Self::Preview { .. } => "Approve the plan, ask for changes or reject it.".into(),
            Self::Schedule { .. } => "Accept the schedule, change it or decline it.".into(),
        }
    }

    /// An accepted reply as a person would say it.
    pub(super) fn say(&self, reply: &Reply) -> String {
        match (self, reply) {
            (Self::Questions { questions }, Reply::Answers { answers }) => {
                let line = |Asked { question, .. }: &Asked| {
                    Some(format!("- {} {}", question.text, texts(answers.get(&question.id)?).join(", ")))
                };
                questions.iter().filter_map(line).collect::<Vec<_>>().join("\n")
            }
            (Self::Selection { items, .. }, Reply::Selected { ids }) if !ids.is_empty() => {
                let chosen: HashSet<&String> = ids.iter().collect();
                let names: Vec<&str> =
                    items.iter().filter(|it| chosen.contains(&it.id)).map(|it| &*it.name).collect();
                format!("Chosen: {}", names.join(", "))
            }
            (_, Reply::Answers { .. } | Reply::Selected { .. }) => "None of them.".into(),
            (_, Reply::Words { text }) => text.clone(),
            (Self::Schedule { .. }, Reply::Yes) => "Yes, on that schedule.".into(),
            (_, Reply::Yes) => "Approved. Go ahead.".into(),
            (_, Reply::No { reason }) => format!("No. {reason}").trim().into(),
            (_, Reply::Changes { feedback, .. }) => format!("Not yet. Please change the plan.\n\n{feedback}"),
            (_, Reply::Rescheduled { timing }) => {
                format!("Yes, but at other times: {}.", timing_in_words(timing))
            }
        }
    }
}

fn unfit(message: String, hint: impl Into<String>) -> Error {
    Error::bad_input(Code::BadAnswer, message, hint)
}

pub(super) fn words(text: &str) -> Result<String> {
    match text.trim().chars().count() {
        0 => Err(unfit("The message is empty.".into(), "Write something.")),
        1..=LONGEST_WORDS => Ok(text.trim().into()),
        _ => Err(unfit("The message has more than 100,000 characters.".into(), "Shorten it.")),
    }
}

/// An answer as the texts that a form shows for it.
pub(super) fn texts(answer: &Value) -> Vec<String> {
    match answer {
        Value::Null => Vec::new(),
        Value::Bool(yes) => vec![if *yes { "yes" } else { "no" }.into()],
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        other => vec![other.to_string()],
    }
}

/// Takes the questions in order, since an answer decides which later ones are asked.
fn answered(asked: &[Asked], mut given: Answers) -> Result<Answers> {
    let mut answers = Answers::new();
    for Asked { question, allows_other, only_if, .. } in asked {
        let answer = given.remove(&question.id).unwrap_or_else(|| question.suggested.clone());
        let holds = |Condition { question, answers: wanted }: &Condition| {
            answers.get(question).is_some_and(|answer| texts(answer).iter().any(|it| wanted.contains(it)))
        };
        if !only_if.as_ref().is_none_or(holds) {
            continue;
        }
        let mut question = question.clone();
        if *allows_other && matches!(question.kind, QuestionKind::SingleChoice | QuestionKind::MultipleChoice)
        {
            question.options.extend(texts(&answer).iter().map(|other| other.trim().into()));
        }
        let one = Answers::from([(question.id.clone(), answer)]);
        answers.extend(questions::accept(&[question], &one)?);
    }
    // Whatever is left answers no question, and is refused in the usual words.
    let all: Vec<Question> = asked.iter().map(|it| it.question.clone()).collect();
    if given.is_empty() { Ok(answers) } else { questions::accept(&all, &given) }
}

/// The ids in the items' order, each once.
fn selected(items: &[Item], min: u32, max: u32, ids: &[String]) -> Result<Vec<String>> {
    let hint = Ask::Selection { items: Vec::new(), min, max }.takes();
    let known: HashSet<&String> = items.iter().map(|item| &item.id).collect();
    if let Some(unknown) = ids.iter().find(|id| !known.contains(id)) {
        return Err(unfit(format!("“{}” is not on the list.", excerpt(unknown, 80)), hint));
    }
    let chosen: HashSet<&String> = ids.iter().collect();
    match chosen.len() {
        count if count < min as usize => Err(unfit(format!("That is too few: {count} chosen."), hint)),
        count if count > max as usize => Err(unfit(format!("That is too many: {count} chosen."), hint)),
        _ => Ok(items.iter().map(|item| &item.id).filter(|id| chosen.contains(id)).cloned().collect()),
    }
}
