//! Questions that a planner or an agent asks a person, as a form in the inbox. An answer approves nothing.

mod question;

pub use question::{Answers, Question, QuestionKind};
pub(crate) use question::{accept, answerable};

use crate::authority::people;
use crate::features::contract::{About, Feature, InboxItem};
use crate::home::handle;
use crate::plans::PlanHistory;
use crate::record::changes::{self, Topic};
use crate::record::{self, Db, Tx, events};
use crate::{Code, Error, Result};
use countersign_model::id::{FormId, PlanId};
use jiff::Timestamp;
use rusqlite::{Params, params};
use serde::{Deserialize, Serialize};
use specta::Type;
use specta_typescript::Unknown;
use std::collections::HashMap;

handle! {
    /// The forms that planners and agents put to a person.
    Questions
}

const LONGEST_TITLE: usize = 200;

/// Questions that were asked together.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Form {
    pub form: FormId,
    /// What the questions are about, such as the goal.
    pub title: String,
    pub asked_by: String,
    #[specta(type = String)]
    pub asked_at: Timestamp,
    pub questions: Vec<Question>,
    /// The plan that they are kept with, once there is one.
    pub plan: Option<PlanId>,
    pub state: FormState,
    #[specta(type = HashMap<String, Unknown>)]
    pub answers: Answers,
    /// Who answered, declined or withdrew it.
    pub closed_by: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FormState {
    Open,
    Answered,
    /// The person chose not to answer.
    Declined,
    /// Whoever asked no longer needs to know.
    Withdrawn,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum FormEvent {
    Asked { title: String, by: String, questions: Vec<Question> },
    Closed { state: FormState, by: String, answers: Answers },
    Kept { plan: PlanId },
}

fn record(tx: &Tx, form: &FormId, event: &FormEvent) -> Result<()> {
    events::append(tx, &format!("form:{form}"), event)?;
    changes::touch(tx, Topic::Plans)
}

/// Puts a form in the inbox and gives its id. Questions that nobody could answer are refused as `bad_question`.
pub(crate) fn ask(tx: &Tx, by: &str, title: &str, questions: Vec<Question>) -> Result<FormId> {
    let (form, questions) = (record::new_id("form")?, answerable(questions)?);
    let title: String = title.trim().chars().take(LONGEST_TITLE).collect();
    let title =
        if title.is_empty() { questions[0].text.chars().take(LONGEST_TITLE).collect() } else { title };
    tx.execute("INSERT INTO forms VALUES (?1, NULL, 1)", [&form])?;
    record(tx, &form, &FormEvent::Asked { title, by: by.into(), questions })?;
    Ok(form)
}

/// Keeps the form with the plan, whose page then shows it. A form stays with its first plan.
pub(crate) fn keep_with(tx: &Tx, form: &FormId, plan: &PlanId) -> Result<()> {
    PlanHistory::load(tx, plan)?;
    if load(tx, form)?.plan.is_some() {
        return Ok(());
    }
    tx.execute("UPDATE forms SET plan = ?2 WHERE id = ?1", (form, plan))?;
    record(tx, form, &FormEvent::Kept { plan: plan.into() })
}

/// Takes a form out of the inbox, if it is still there.
pub(crate) fn withdraw(tx: &Tx, form: &FormId) -> Result<()> {
    let form = load(tx, form)?;
    match form.state {
        FormState::Open => close(tx, &form, FormState::Withdrawn, form.asked_by.clone(), Answers::new()),
        _ => Ok(()),
    }
}

/// An agent's answers to the questions that its own request led to. A person's earlier ones stand.
pub(crate) fn answer_if_open(tx: &Tx, form: &FormId, by: &str, answers: &Answers) -> Result<()> {
    let form = load(tx, form)?;
    match form.state {
        FormState::Open => {
            close(tx, &form, FormState::Answered, by.into(), accept(&form.questions, answers)?)
        }
        _ => Ok(()),
    }
}

fn close(tx: &Tx, form: &Form, state: FormState, by: String, answers: Answers) -> Result<()> {
    tx.execute("UPDATE forms SET open = 0 WHERE id = ?1", [&form.form])?;
    record(tx, &form.form, &FormEvent::Closed { state, by, answers })
}

pub(crate) fn load(conn: &Db, id: &FormId) -> Result<Form> {
    let unknown = || {
        Error::bad_input(
            Code::UnknownForm,
            format!("There are no questions called “{id}”."),
            "See the inbox for the open ones.",
        )
    };
    let begin = |events::Recorded { at: asked_at, event, .. }| {
        let FormEvent::Asked { title, by, questions } = event else { return Err(unknown()) };
        Ok(Form {
            form: id.into(),
            title,
            asked_by: by,
            asked_at,
            questions,
            plan: None,
            state: FormState::Open,
            answers: Answers::new(),
            closed_by: None,
        })
    };
    let form = events::fold(conn, &format!("form:{id}"), begin, |form, it| {
        match it.event {
            FormEvent::Closed { state, by, answers } => {
                (form.state, form.closed_by, form.answers) = (state, Some(by), answers)
            }
            FormEvent::Kept { plan } => form.plan = Some(plan),
            FormEvent::Asked { .. } => return Err(Error::altered(format!("The form {id}"))),
        }
        Ok(())
    })?;
    form.ok_or_else(unknown)
}

fn load_all(conn: &Db, query: &str, params: impl Params) -> Result<Vec<Form>> {
    let mut query = conn.prepare_cached(query)?;
    query.query_and_then(params, |row| load(conn, &row.get(0)?))?.collect()
}

fn load_open(conn: &Db, id: &FormId) -> Result<Form> {
    let form = load(conn, id)?;
    let what = match form.state {
        FormState::Open => return Ok(form),
        FormState::Answered => "answered",
        FormState::Declined => "declined",
        FormState::Withdrawn => "withdrawn",
    };
    let message = format!("{} has already {what} these questions.", form.closed_by.unwrap_or_default());
    Err(Error::refused(Code::FormClosed, message, "To change the plan, comment on it and request changes."))
}

impl Questions {
    /// The forms that wait for an answer, oldest first.
    pub fn open_forms(&self) -> Result<Vec<Form>> {
        self.store.read(|conn| load_all(conn, "SELECT id FROM forms WHERE open ORDER BY rowid", []))
    }

    /// The forms that are kept with the plan, oldest first.
    pub fn forms_of(&self, plan: &PlanId) -> Result<Vec<Form>> {
        self.store.read(|conn| {
            PlanHistory::load(conn, plan)?;
            load_all(conn, "SELECT id FROM forms WHERE plan = ?1 ORDER BY rowid", params![plan])
        })
    }

    pub fn form(&self, form: &FormId) -> Result<Form> {
        self.store.read(|conn| load(conn, form))
    }

    /// Answers every question, or none. An answer may be text as typed, such as `yes` or `12`.
    pub fn answer_form(&self, form: &FormId, answers: &Answers) -> Result<Form> {
        self.store.write(|tx| {
            let open = load_open(tx, form)?;
            let answers = question::accept(&open.questions, answers)?;
            close(tx, &open, FormState::Answered, people::author(tx)?, answers)?;
            load(tx, form)
        })
    }

    /// Tells whoever asked that there will be no answer.
    pub fn decline_form(&self, form: &FormId) -> Result<Form> {
        self.store.write(|tx| {
            close(tx, &load_open(tx, form)?, FormState::Declined, people::author(tx)?, Answers::new())?;
            load(tx, form)
        })
    }
}

pub(crate) fn closed_of(conn: &Db, plan: &PlanId) -> Result<Vec<FormId>> {
    conn.column("SELECT id FROM forms WHERE NOT open AND plan = ?1", [plan])
}

impl Feature for Questions {
    fn trouble(&self) -> &'static str {
        "Questions could not be read"
    }

    fn waiting(&self) -> Result<Vec<InboxItem>> {
        let item = |form: Form| {
            let count = form.questions.len();
            let message = format!("{count} question{}", if count == 1 { "" } else { "s" });
            InboxItem {
                asked_by: Some(form.asked_by),
                since: Some(form.asked_at),
                notice: Some("There are questions for you."),
                ..InboxItem::new(
                    About::Questions { form: form.form.clone() },
                    &form.form,
                    form.title,
                    message,
                )
            }
        };
        Ok(self.open_forms()?.into_iter().map(item).collect())
    }
}
