//! Reading and answering the questions that planners and agents ask.

use crate::args::key_and_value;
use crate::output::{Reply, section};
use clap::Args;
use countersign_core::Result;
use countersign_core::api::Desk;
use countersign_core::questions::{Answers, Form, FormState, Question};
use countersign_model::id::{FormId, PlanId};
use serde_json::Value;

#[derive(Args)]
pub struct Answer {
    /// The id that `questions` printed
    form: FormId,
    /// An answer for each question; repeat the id to choose several options. One left out takes its suggestion
    #[arg(value_name = "ID=ANSWER", value_parser = key_and_value)]
    answers: Vec<(String, String)>,
    /// Say that there will be no answer
    #[arg(long, conflicts_with = "answers")]
    decline: bool,
}

pub fn list(desk: &Desk, plan: Option<&PlanId>) -> Result<Reply> {
    let forms = plan.map_or_else(|| desk.questions().open_forms(), |plan| desk.questions().forms_of(plan))?;
    let text: String = forms.iter().map(describe).collect();
    Reply::new(&forms, if forms.is_empty() { "There are no questions." } else { text.trim_start() })
}

pub fn answer(desk: &Desk, given: Answer) -> Result<Reply> {
    if given.decline {
        return Reply::new(desk.questions().decline_form(&given.form)?, "The questions were declined.");
    }
    let mut answers = gathered(given.answers);
    for question in desk.questions().form(&given.form)?.questions {
        answers.entry(question.id).or_insert(question.suggested);
    }
    let form = desk.questions().answer_form(&given.form, &answers)?;
    Reply::new(&form, describe(&form).trim_start())
}

/// An id that is repeated gets a list.
pub fn gathered(typed: Vec<(String, String)>) -> Answers {
    let mut answers = Answers::new();
    for (id, text) in typed {
        let answer = match answers.remove(&id) {
            None => text.into(),
            Some(Value::Array(earlier)) => earlier.into_iter().chain([text.into()]).collect(),
            Some(earlier) => vec![earlier, text.into()].into(),
        };
        answers.insert(id, answer);
    }
    answers
}

fn describe(form: &Form) -> String {
    let line = |question: &Question| {
        let below = match (form.state, form.answers.get(&question.id)) {
            (_, Some(answer)) => in_words(answer),
            (FormState::Open, _) if question.suggested.is_null() => question.takes(),
            (FormState::Open, _) => {
                format!("{} Suggested: {}", question.takes(), in_words(&question.suggested))
            }
            _ => "Not answered".into(),
        };
        format!("{}: {}\n{below}", question.id, question.text)
    };
    let text = section(&format!("{} asks: {}", form.asked_by, form.title), form.questions.iter().map(line));
    match form.state {
        FormState::Open => format!("{text}Next: countersign answer {} ID=ANSWER …\n", form.form),
        _ => text,
    }
}

fn in_words(answer: &Value) -> String {
    match answer {
        Value::String(text) => text.clone(),
        Value::Bool(yes) => if *yes { "Yes" } else { "No" }.into(),
        Value::Array(items) => items.iter().map(in_words).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
