//! Setting a planner to work, and keeping what comes of it.

use super::log::{self, Event};
use super::{
    Context, PlanRequest, Planning, PlanningFailure, PlanningNote, PlanningState, Plannings, Strategy,
    sections,
};
use crate::authority::people;
use crate::features::installation::Installation;
use crate::features::library::Library;
use crate::features::review::Reviews;
use crate::features::{drafts, questions};
use crate::home::Home;
use crate::plans::{self, NewVersion};
use crate::record::changes::{self, Topic};
use crate::record::ownership::{self, Ownership};
use crate::record::{self, Tx};
use crate::{Code, Error, Result};
use countersign_model::id::{PlanId, PlanningId};
use countersign_model::plan::Plan;
use countersign_model::validate::is_about_secret;
use countersign_model::words::{one_line, shortened};
use rusqlite::params;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A planning that this process owns. Dropping it leaves it interrupted.
pub struct OwnedPlanning {
    home: Home,
    id: PlanningId,
    _ownership: Ownership,
}

impl Plannings {
    /// Records the request. Nothing is planned until [`OwnedPlanning::drive`].
    pub fn start(&self, request: &PlanRequest) -> Result<OwnedPlanning> {
        request.check()?;
        Installation::of(self).setup()?.person.ok_or_else(people::setup_needed)?;
        let strategy = request.strategy.clone().map_or_else(|| self.choices().map(|it| it.usual), Ok)?;
        let planner = self.planner(&strategy)?.name();
        let mut request = PlanRequest { strategy: Some(strategy), ..request.clone() };
        let base = self.gather_feedback(&mut request)?;
        let owned = self.own_planning(&record::new_id("planning")?)?;
        self.store.write(|tx| {
            // A goal shows its own plannings.
            let row = params![owned.id, request.revise, request.serves.is_none()];
            tx.execute("INSERT INTO plannings VALUES (?1, ?2, ?3)", row)?;
            request
                .serves
                .iter()
                .try_for_each(|goal| (self.hooks.goal_planning_began)(tx, goal, &owned.id))?;
            log::append(tx, &owned.id, &Event::Started { request, planner, base })
        })?;
        Ok(owned)
    }

    /// Takes up a planning whose questions were answered, or that was interrupted.
    pub fn resume(&self, id: &PlanningId) -> Result<OwnedPlanning> {
        let planning = self.get(id)?;
        if planning.strategy() == &Strategy::Custom {
            // Another program's planning must not be failed for want of its planner.
            self.planner(&Strategy::Custom)?;
        }
        let owned = self.own_planning(id)?;
        self.store.write(|tx| match Planning::load(tx, id)?.state {
            PlanningState::Answered | PlanningState::Working => log::append(tx, id, &Event::Resumed),
            _ => Ok(()),
        })?;
        Ok(owned)
    }

    /// Ends a planning at once, from any process. One that has failed leaves the list.
    pub fn cancel(&self, id: &PlanningId) -> Result<()> {
        self.store.write(|tx| cancel(tx, id))
    }

    fn own_planning(&self, id: &PlanningId) -> Result<OwnedPlanning> {
        let ownership = ownership::try_take(&self.data_folder, id)?.ok_or_else(|| {
            let message = "The planner is at work on this in another window or process.";
            Error::refused(Code::PlanningOwned, message, "Wait for it, or cancel it.")
        })?;
        Ok(OwnedPlanning { home: Home::clone(self), id: id.into(), _ownership: ownership })
    }

    /// What a revision has to work through: the note, the last request for changes, and the open comments.
    pub fn revision_feedback(&self, plan: &PlanId, note: &str) -> Result<String> {
        let (view, comments) = (Library::of(self).get(plan, None)?, Reviews::of(self).feedback(plan, "")?);
        let decision = view.decisions.iter().rfind(|decision| decision.version == view.version.number);
        let decided = decision.map_or("", |decision| &decision.note);
        // A request made in the window already holds the comments that were open then.
        let parts = [note.trim(), decided, if decided.contains(&comments) { "" } else { &comments }];
        Ok(parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n"))
    }

    /// Makes a revision's feedback its goal, and gives the version that it starts from.
    fn gather_feedback(&self, request: &mut PlanRequest) -> Result<Option<u32>> {
        let Some(plan) = &request.revise else { return Ok(None) };
        let view = Library::of(self).get(plan, None)?;
        if view.archived {
            return Err(Error::refused(Code::Archived, "The plan is archived.", "Restore it first."));
        }
        if request.strategy == Some(Strategy::Recipes) {
            let hint = "Add a model in Settings, under Connections, or edit the plan yourself.";
            return Err(Error::bad_input(
                Code::NoModel,
                "Recipes cannot revise a plan: that takes a model.",
                hint,
            ));
        }
        request.goal = self.revision_feedback(plan, &request.goal)?;
        if request.goal.is_empty() {
            let hint = "Comment on the plan, or say what should change.";
            return Err(Error::bad_input(Code::NoFeedback, "There is no feedback on this version.", hint));
        }
        Ok(Some(view.version.number))
    }
}

pub(crate) fn cancel(tx: &Tx, id: &PlanningId) -> Result<()> {
    let planning = Planning::load(tx, id)?;
    planning.forms.iter().try_for_each(|form| questions::withdraw(tx, &form.form))?;
    tx.execute("UPDATE plannings SET open = 0 WHERE id = ?1", [id])?;
    match planning.state.has_ended() {
        true => changes::touch(tx, Topic::Planning),
        false => log::append(tx, id, &Event::Cancelled),
    }
}

impl OwnedPlanning {
    pub fn id(&self) -> &PlanningId {
        &self.id
    }

    /// Works until there is a plan, a question or a failure. The planner's own failure is in the result.
    pub fn drive(self, observer: impl Fn(&PlanningNote)) -> Result<Planning> {
        let planning = Plannings::of(&self.home).get(&self.id)?;
        if planning.state == PlanningState::Working
            && let Err(Error { code, message, hint, .. }) = self.work(&planning, &observer)
        {
            self.conclude(|_| Ok(Event::Failed(PlanningFailure { code, message, hint })))?;
        }
        Plannings::of(&self.home).get(&self.id)
    }

    fn work(&self, planning: &Planning, observer: &dyn Fn(&PlanningNote)) -> Result<()> {
        let planner = Plannings::of(&self.home).planner(planning.strategy())?;
        let context = Context::new(&self.home, planning, observer)?;
        let drafted = catch_unwind(AssertUnwindSafe(|| planner.plan(&context))).unwrap_or_else(|_| {
            Err(Error::failed(Code::PlannerBroke, "The planner broke down.", "Tell whoever maintains it."))
        });
        if let Some(asked) = context.questions.take() {
            return self.conclude(|tx| {
                let title = shortened(&one_line(context.goal()), 150);
                Ok(Event::Asked { form: questions::ask(tx, &planning.planner, &title, asked)? })
            });
        }
        let mut content = drafted?;
        sections::complete(&mut content, &context);
        self.conclude(|tx| self.keep(tx, planning, &context, &content))
    }

    /// Saves a sound draft as a version. Any other goes to the editor, where it cannot be approved or run.
    fn keep(&self, tx: &Tx, planning: &Planning, context: &Context, content: &Plan) -> Result<Event> {
        let (problems, revised) = (context.problems(content), planning.request.revise.as_ref());
        let purpose = if revised.is_some() { "Revised with the feedback" } else { "Planned from the goal" };
        let note = format!("{purpose} “{}”", shortened(&one_line(context.goal()), 200));
        let save = |content, note: &str| {
            let author = &planning.planner;
            let new = NewVersion { plan: revised, content, base: planning.base, author, note, source: None };
            plans::save(tx, &context.toolbox, new)
        };
        if problems.is_empty() {
            let saved = save(content, &note)?;
            let hint = "Say more exactly what should change, or edit the plan yourself.";
            return match saved.added {
                true => Ok(Event::Planned { plan: saved.plan, version: saved.version }),
                false => Err(Error::failed(Code::Unchanged, "The planner changed nothing.", hint)),
            };
        }
        if let Some(problem) = problems.iter().find(|problem| is_about_secret(problem)) {
            return Err(problem.clone().into());
        }
        let empty = Plan { title: content.title.clone(), ..Plan::default() };
        let (plan, base) = match revised.zip(planning.base) {
            Some((plan, base)) => (plan.into(), base),
            None => (save(&empty, "The planner's draft had problems, and went to the editor")?.plan, 1),
        };
        drafts::begin(tx, &plan, base, content)?;
        Ok(Event::NeedsRepair { plan, problems })
    }

    /// Records how the work stopped, unless a person has cancelled it meanwhile.
    fn conclude(&self, outcome: impl FnOnce(&Tx) -> Result<Event>) -> Result<()> {
        self.home.store.write(|tx| {
            let planning = Planning::load(tx, &self.id)?;
            if planning.state.has_ended() {
                return Ok(());
            }
            let event = outcome(tx)?;
            if let Event::Planned { plan, .. } | Event::NeedsRepair { plan, .. } = &event {
                tx.execute("UPDATE plannings SET plan = ?2, open = 0 WHERE id = ?1", (&self.id, plan))?;
                planning.forms.iter().try_for_each(|form| questions::keep_with(tx, &form.form, plan))?;
                planning
                    .request
                    .serves
                    .iter()
                    .try_for_each(|goal| (self.home.hooks.goal_planned)(tx, goal, plan))?;
            }
            log::append(tx, &self.id, &event)
        })
    }
}
