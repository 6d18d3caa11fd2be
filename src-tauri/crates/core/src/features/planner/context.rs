//! All that a planner can do: read through the gate, ask, and report.

use super::log::{self, Event};
use super::{NoteKind, PlanOptions, Planning, PlanningNote, Revision};
use crate::authority::connections;
use crate::authority::gate::Bounds;
use crate::features::clients::Sight;
use crate::features::library::Library;
use crate::features::questions::{self, Answers, Form, Question};
use crate::home::Home;
use crate::runs::Runs;
use crate::tools::connections::{Connection, secrets};
use crate::tools::{Toolbox, most_cost};
use crate::{Code, Error, Result};
use countersign_model::assess::assess;
use countersign_model::format::{ImportOptions, import};
use countersign_model::id::GoalId;
use countersign_model::plan::{Args, Money, Outline, Plan};
use countersign_model::problem::Problem;
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, Catalog, ToolSpec};
use countersign_model::validate::validate;
use countersign_model::words::shortened;
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

pub(super) const GENERATE: &str = "llm.generate";
const LOOK_EVERY: Duration = Duration::from_millis(100);
const LONGEST_NOTE: usize = 2_000;

/// A planner's only way to the world. Errors from it are to be passed on with `?`.
pub struct Context<'a> {
    pub(super) home: &'a Home,
    pub(super) toolbox: Toolbox,
    pub(super) connections: Vec<Connection>,
    /// The questions that stopped the planner.
    pub(super) questions: RefCell<Option<Vec<Question>>>,
    planning: &'a Planning,
    revision: Option<Revision>,
    /// Those of the lasting goal that it plans for.
    bounds: Option<Bounds>,
    /// That of the A2A client that it plans for.
    pub(super) sight: Option<Sight>,
    observer: &'a dyn Fn(&PlanningNote),
    spent: Cell<Money>,
    /// When the record was last read, and whether it said that the planning had ended.
    looked: Cell<(Instant, bool)>,
}

impl<'a> Context<'a> {
    pub(super) fn new(
        home: &'a Home,
        planning: &'a Planning,
        observer: &'a dyn Fn(&PlanningNote),
    ) -> Result<Self> {
        let revised = planning
            .request
            .revise
            .as_ref()
            .map(|plan| Library::of(home).get(plan, planning.base))
            .transpose()?;
        let (toolbox, connections) =
            home.store.read(|conn| Ok((home.toolbox(conn)?, connections::load(conn)?)))?;
        let bounds_of =
            |goal: &GoalId| home.store.read(|conn| (home.hooks.goal_bounds)(conn, goal, None, &toolbox));
        let bounds = planning.request.serves.as_ref().map(bounds_of).transpose()?;
        let sight_of = |client: &String| home.store.read(|conn| Sight::load(conn, client, None));
        Ok(Self {
            home,
            sight: planning.request.client.as_ref().map(sight_of).transpose()?,
            toolbox,
            bounds,
            connections,
            questions: RefCell::default(),
            planning,
            revision: revised
                .map(|view| Revision { plan: view.content, feedback: planning.request.goal.clone() }),
            observer,
            spent: Cell::new(planning.cost),
            looked: Cell::new((Instant::now(), false)),
        })
    }

    /// For a revision, the feedback.
    pub fn goal(&self) -> &str {
        self.planning.request.goal.trim()
    }

    pub fn constraints(&self) -> &str {
        self.planning.request.constraints.trim()
    }

    pub fn options(&self) -> &PlanOptions {
        &self.planning.request.options
    }

    pub fn revision(&self) -> Option<&Revision> {
        self.revision.as_ref()
    }

    /// Every tool that a step can use.
    pub fn tools(&self) -> Vec<&ToolSpec> {
        let mut tools = self.toolbox.specs();
        tools.retain(|spec| self.bounds.as_ref().is_none_or(|bounds| bounds.allows_tool(&spec.name)));
        tools
    }

    /// When it plans one round of a lasting goal, what was done so far and what the checks found.
    pub fn background(&self) -> &str {
        &self.planning.request.background
    }

    /// The names of the connections of a kind, such as `http` or `model`.
    pub fn connections(&self, kind: &str) -> Vec<&str> {
        let of_kind = self.connections.iter().filter(|connection| connection.service.kind() == kind);
        of_kind.map(|connection| connection.name.as_str()).collect()
    }

    /// What was asked so far, with the answers.
    pub fn forms(&self) -> &[Form] {
        &self.planning.forms
    }

    pub fn cost_left(&self) -> Money {
        Money((self.options().max_cost.0 - self.spent.get().0).max(0.into()))
    }

    /// Cheap enough to ask every few milliseconds.
    pub fn is_cancelled(&self) -> bool {
        let (at, has_ended) = self.looked.get();
        if !has_ended && at.elapsed() >= LOOK_EVERY {
            let now = self.home.store.read(|conn| Planning::load(conn, &self.planning.planning));
            self.looked.set((Instant::now(), now.is_ok_and(|now| now.state.has_ended())));
        }
        self.looked.get().1
    }

    /// Tells the person what the planner is doing. It fails once they have cancelled.
    pub fn progress(&self, text: &str) -> Result<()> {
        self.explain(text, "")
    }

    pub(super) fn explain(&self, text: &str, detail: &str) -> Result<()> {
        self.go_on()?;
        self.note(NoteKind::Progress, text, detail)
    }

    /// Calls a tool through the gate, which lets only reads pass. A refusal has the code `planning_mode`.
    pub fn call(&self, tool: &str, with: &Args) -> Result<Value> {
        self.go_on()?;
        let at_most = most_cost(with, self.toolbox.connection(tool, with));
        if at_most > self.cost_left() {
            let limit = self.options().max_cost;
            let message = format!("Asking the model again could pass the cost limit of {limit}.");
            return Err(Error::refused(
                Code::CostLimit,
                message,
                "Raise the limit, or choose a cheaper model.",
            ));
        }
        let sentence =
            self.toolbox.action(tool, with).map_or_else(|_| format!("Use {tool}"), |it| it.sentence);
        // A planner may always think with a model.
        let refusal = || {
            let unseen = self.sight.as_ref().and_then(|sight| sight.lacks(tool, with, &self.toolbox));
            let unseen = unseen.map(|what| format!("Nobody has granted {what} to the sender of this task."));
            unseen.or_else(|| self.bounds.as_ref()?.forbids(tool, &Action::new(Effect::Read, &sentence)))
        };
        if let Some(why) = (tool != GENERATE).then(refusal).flatten() {
            self.note(NoteKind::Refused, &sentence, &why)?;
            return Err(Error::refused(Code::PlanningMode, why, "Plan without it."));
        }
        let is_cancelled = || self.is_cancelled();
        let tried =
            Runs::of(self.home).try_while_planning(&self.planning.planner, tool, with.clone(), &is_cancelled);
        // An answer that cannot be used is charged all the same.
        match tried.and_then(|(result, cost)| self.spend(cost).and(result)) {
            Ok(output) => {
                if tool != GENERATE {
                    self.note(NoteKind::Read, &sentence, "")?;
                }
                Ok(output.value)
            }
            Err(error) if error.is(Code::PlanningMode) => {
                self.note(NoteKind::Refused, &sentence, "")?;
                Err(error)
            }
            Err(error) => {
                self.go_on()?;
                let what = if tool == GENERATE { "Ask the model" } else { &sentence };
                self.note(NoteKind::Failed, what, &error.message)?;
                Err(error)
            }
        }
    }

    /// Like [`Context::call`], where a refusal or a failure is one more finding, as a sentence.
    pub(super) fn look(&self, tool: &str, with: &Args) -> Result<Result<Value, String>> {
        match self.call(tool, with) {
            Err(error) if error.is_among(&[Code::Cancelled, Code::CostLimit]) => Err(error),
            outcome => Ok(outcome.map_err(|error| error.message)),
        }
    }

    /// The answers to these questions. The first time, it fails and the questions go to the inbox.
    ///
    /// If the person declines, or wants no questions, the suggested answers count.
    pub fn ask(&self, questions: Vec<Question>) -> Result<Answers> {
        let questions = questions::answerable(questions)?;
        let is_same =
            |form: &&Form| form.questions.iter().map(|it| &it.id).eq(questions.iter().map(|it| &it.id));
        match self.forms().iter().find(is_same) {
            Some(form) if !form.answers.is_empty() => Ok(form.answers.clone()),
            None if self.options().may_ask => {
                self.questions.replace(Some(questions));
                Err(Error::refused(
                    Code::QuestionsOpen,
                    "The planner has questions.",
                    "Answer them in the inbox.",
                ))
            }
            _ => {
                let suggested = questions.into_iter().map(|question| (question.id, question.suggested));
                Ok(suggested.filter(|(_, answer)| !answer.is_null()).collect())
            }
        }
    }

    /// Reads a plan in any format that Countersign imports. It fails if some of the text would be lost.
    pub fn parse(&self, text: &str) -> Result<Plan> {
        let previous = self.revision().map(|revision| &revision.plan);
        let read = import(text.as_bytes(), ImportOptions { previous, ..Default::default() }, &self.toolbox)?;
        let errors = |problems: &[Problem]| problems.iter().filter(|problem| problem.is_error()).count();
        match errors(&read.problems) <= errors(&validate(&read.plan, &self.toolbox)) {
            true => Ok(read.plan),
            false => Err(Error::invalid_plan(read.problems)),
        }
    }

    /// All that keeps the draft from becoming a version: its errors, calls that cannot be made, and the limits.
    pub fn problems(&self, plan: &Plan) -> Vec<Problem> {
        let mut problems = validate(plan, &self.toolbox);
        problems.retain(Problem::is_error);
        for step in assess(plan, &Args::new(), &self.toolbox).steps {
            let is_known = problems.iter().any(|problem| problem.step.as_ref() == Some(&step.id));
            let obstacle = step
                .calls()
                .find_map(|call| call.obstacle.clone().or_else(|| foreseen_refusal(&call.action)));
            let problem = |why| Problem::error(why, "Correct the step.").in_step(&step.id).in_field("with");
            problems.extend(obstacle.filter(|_| !is_known).map(problem));
        }
        let (count, depth) = size(plan);
        // A revision may stay as large as the plan was.
        let (had, had_depth) = self.revision().map_or((0, 0), |revision| size(&revision.plan));
        let (most, deepest) = (had + self.options().max_steps as usize, self.options().depth as usize);
        if count == 0 {
            problems.push(Problem::error("The plan has no steps.", "Add some."));
        } else if count > most {
            let message = format!("The plan has {count} steps, and at most {most} were asked for.");
            problems.push(Problem::error(message, "Remove or join some."));
        }
        if depth > deepest.max(had_depth) {
            let message =
                format!("The plan has {depth} levels of steps, and at most {deepest} were asked for.");
            problems.push(Problem::error(message, "Move the inner steps out of their phases."));
        }
        problems
    }

    fn go_on(&self) -> Result<()> {
        match self.is_cancelled() {
            true => Err(Error::refused(Code::Cancelled, "The planning was cancelled.", "Start it again.")),
            false => Ok(()),
        }
    }

    fn note(&self, kind: NoteKind, text: &str, detail: &str) -> Result<()> {
        let [text, detail] = [text, detail].map(|text| {
            let mut text = text.to_owned();
            secrets::scrub(&mut text);
            shortened(&text, LONGEST_NOTE)
        });
        let note = PlanningNote { kind, text, detail };
        self.record(&Event::Noted(note.clone()))?;
        (self.observer)(&note);
        Ok(())
    }

    fn spend(&self, cost: Money) -> Result<()> {
        self.spent.set(self.spent.get() + cost);
        if cost == Money::default() { Ok(()) } else { self.record(&Event::Spent { cost }) }
    }

    fn record(&self, event: &Event) -> Result<()> {
        self.home.store.write(|tx| log::append(tx, &self.planning.planning, event))
    }
}

/// Such as a path outside the working folder.
fn foreseen_refusal(action: &Action) -> Option<String> {
    action.warnings.iter().find(|warning| warning.ends_with("will be refused.")).cloned()
}

/// How many steps there are, without phases, and on how many levels.
fn size(plan: &Plan) -> (usize, usize) {
    let outline = Outline::new(plan);
    let depth = (0..outline.nodes.len()).map(|index| outline.with_phases(index).count()).max();
    (outline.nodes.iter().filter(|node| node.step.children.is_empty()).count(), depth.unwrap_or(0))
}
