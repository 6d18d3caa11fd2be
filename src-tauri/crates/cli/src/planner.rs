//! `plan new`, `plan revise`, `plan ask` and the like: from a goal to a plan.

use crate::output::{BAD_INPUT, FAILED, Reply, WAITING, list_problems, section, tell};
use crate::{open_desk, passphrase, plan};
use clap::{Args, Subcommand};
use countersign_core::api::Desk;
use countersign_core::planner::{
    NoteKind, OwnedPlanning, PlanOptions, PlanRequest, Planning, PlanningNote, PlanningState, Strategy,
    advise,
};
use countersign_core::{Code, Result};
use countersign_model::id::{PlanId, PlanningId};
use countersign_model::plan::Money;
use serde_json::json;
use std::path::Path;

#[derive(Subcommand)]
pub enum PlannerCommand {
    /// Have a planner turn a goal into a plan; it can read, and nothing else
    New {
        /// What you want done
        goal: String,
        /// What the plan must respect
        #[arg(long, default_value = "", hide_default_value = true)]
        constraints: String,
        #[command(flatten)]
        how: How,
    },
    /// Have a planner turn the reviewers' feedback into a new version
    Revise {
        /// The plan's id
        plan: PlanId,
        /// What to change, besides what reviewers asked for
        #[arg(long, default_value = "", hide_default_value = true)]
        feedback: String,
        #[command(flatten)]
        how: How,
    },
    /// Go on with a planning whose questions were answered, or show how it ended
    Continue {
        /// The id that `plan new` printed
        planning: PlanningId,
    },
    /// Cancel a planning, in whichever process it is
    Cancel {
        /// The id that `plan new` printed
        planning: PlanningId,
    },
    /// Answer a question from a plan, and point at its steps
    Ask {
        /// The plan's id
        plan: PlanId,
        question: String,
        /// The version [default: the latest]
        #[arg(long, value_name = "N")]
        version: Option<u32>,
        /// The model's connection [default: the first that is marked --is-read]
        #[arg(long, value_name = "CONNECTION")]
        model: Option<String>,
        /// Search the plan instead of asking a model
        #[arg(long, conflicts_with = "model")]
        no_model: bool,
    },
    /// Say whether a goal is worth planning, and why
    Advise {
        /// What you want done
        goal: String,
        /// What a plan would have to respect
        #[arg(long, default_value = "", hide_default_value = true)]
        constraints: String,
    },
    /// Show or change the program that `--command` plans with (a change is signed)
    Command {
        /// The program and its arguments
        #[arg(last = true)]
        argv: Vec<String>,
        /// Have no program
        #[arg(long, conflicts_with = "argv")]
        remove: bool,
    },
}

#[derive(Args)]
pub struct How {
    /// Plan with this model [default: the first that is marked --is-read, the command, or recipes]
    #[arg(long, value_name = "CONNECTION", group = "planner")]
    model: Option<String>,
    /// Start from the closest of your plans and the examples
    #[arg(long, group = "planner")]
    recipes: bool,
    /// Plan with the program that `plan command` names
    #[arg(long, group = "planner")]
    command: bool,
    /// The most steps
    #[arg(long, value_name = "N", default_value_t = PlanOptions::default().max_steps)]
    max_steps: u32,
    /// 1 is a flat list, 2 allows phases, 3 phases within phases
    #[arg(long, value_name = "N", default_value_t = PlanOptions::default().depth)]
    depth: u32,
    /// The most drafts, the first one included
    #[arg(long, value_name = "N", default_value_t = PlanOptions::default().iterations)]
    iterations: u32,
    /// Look up more, and compare approaches first
    #[arg(long)]
    thorough: bool,
    /// The most that the planning may cost
    #[arg(long, value_name = "AMOUNT", default_value_t = PlanOptions::default().max_cost, value_parser = Money::typed)]
    max_cost: Money,
    /// Ask nothing, and go by the planner's suggestions
    #[arg(long)]
    no_questions: bool,
}

impl How {
    fn start(self, mut request: PlanRequest, json: bool) -> Result<Reply> {
        let named = [self.recipes.then_some(Strategy::Recipes), self.command.then_some(Strategy::Command)];
        request.strategy = model(self.model).or(named.into_iter().flatten().next());
        let options = &mut request.options;
        (options.max_steps, options.depth, options.iterations) =
            (self.max_steps, self.depth, self.iterations);
        (options.thorough, options.max_cost, options.may_ask) =
            (self.thorough, self.max_cost, !self.no_questions);
        let desk = open_desk()?;
        drive(&desk, desk.start_planning(&request)?, json)
    }
}

fn model(connection: Option<String>) -> Option<Strategy> {
    connection.map(|connection| Strategy::Model { connection })
}

pub fn dispatch(command: PlannerCommand, json: bool) -> Result<Reply> {
    match command {
        PlannerCommand::New { goal, constraints, how } => {
            how.start(PlanRequest::new(goal, constraints), json)
        }
        PlannerCommand::Revise { plan, feedback, how } => {
            let mut request = PlanRequest::new(feedback, "");
            request.revise = Some(plan);
            how.start(request, json)
        }
        PlannerCommand::Continue { planning } => {
            let desk = open_desk()?;
            drive(&desk, desk.plannings().resume(&planning)?, json)
        }
        PlannerCommand::Cancel { planning } => {
            let desk = open_desk()?;
            desk.plannings().cancel(&planning)?;
            Ok(outcome(&desk, desk.plannings().get(&planning)?)?.exit(0))
        }
        PlannerCommand::Ask { plan, question, version, model: name, no_model } => {
            let strategy = model(name).or(no_model.then_some(Strategy::Recipes));
            let answer = open_desk()?.plannings().ask_about_plan(&plan, version, &question, strategy)?;
            let steps = answer.steps.iter().map(|it| format!("{}. {}: {}", it.number, it.title, it.sentence));
            let sections: String =
                answer.sections.iter().map(|it| section(&it.heading, it.body.lines())).collect();
            let by =
                answer.model.as_ref().map(|model| format!("The model {model} says: ")).unwrap_or_default();
            let text = format!("{by}{}\n{}{sections}", answer.answer, section("Steps", steps));
            Reply::new(answer, text)
        }
        PlannerCommand::Advise { goal, constraints } => {
            let advice = advise(&goal, &constraints);
            let text =
                format!("{}\n{}", advice.summary, section("Why", advice.reasons.iter().map(|it| &it.text)));
            Reply::new(advice, text)
        }
        PlannerCommand::Command { argv, remove } => set_command(&open_desk()?, argv, remove),
    }
}

fn set_command(desk: &Desk, argv: Vec<String>, remove: bool) -> Result<Reply> {
    if remove || !argv.is_empty() {
        // The program starts in an empty folder, where no relative name would be found.
        let full = |word: String| match Path::new(&word).is_file().then(|| std::path::absolute(&word)) {
            Some(Ok(path)) => path.to_string_lossy().into(),
            _ => word,
        };
        let argv: Vec<String> = argv.into_iter().map(full).collect();
        desk.plannings()
            .set_planner_command(&passphrase::unlock(desk)?, Some(&argv[..]).filter(|_| !remove))?;
    }
    let choices = desk.plannings().choices()?;
    let text = match &choices.command {
        Some(argv) => format!("{}\n{}", argv.join(" "), choices.command_warning.unwrap_or_default()),
        None => "No program is set up as a planner. Name one after `--`.".into(),
    };
    Reply::new(json!({ "command": choices.command }), text)
}

fn line(note: &PlanningNote) -> String {
    let label = match note.kind {
        NoteKind::Refused => "Refused while planning: ",
        NoteKind::Failed => "Failed: ",
        _ => "",
    };
    let detail: String = note.detail.lines().map(|line| format!("\n    {line}")).collect();
    format!("{label}{}{detail}", note.text)
}

fn drive(desk: &Desk, owned: OwnedPlanning, json: bool) -> Result<Reply> {
    let say = |text: &str| {
        if !json {
            tell(text);
        }
    };
    say(owned.id());
    outcome(desk, owned.drive(|note| say(&line(note)))?)
}

fn outcome(desk: &Desk, planning: Planning) -> Result<Reply> {
    let (id, plan) = (&planning.planning, planning.plan.as_deref().unwrap_or_default());
    let mut json = json!(planning);
    let (text, exit) = match (planning.state, &planning.failure, planning.forms.last()) {
        (PlanningState::Planned, ..) => {
            let view = desk.plan(plan, planning.version)?;
            let heading = format!("{plan}, version {}: {}", view.version.number, view.version.title);
            (format!("{heading}\n{}", plan::describe(&view.assessment)), 0)
        }
        (PlanningState::NeedsRepair, ..) => {
            let advice =
                "The draft has problems, so it is not a version. Put them right in the window's editor";
            (format!("{advice}: {plan}.\n{}\n", list_problems(&planning.problems)), FAILED)
        }
        (PlanningState::Asking, _, Some(form)) => {
            let asked = form.questions.iter().map(|it| format!("{}: {} {}", it.id, it.text, it.takes()));
            let how =
                format!("countersign answer {} ID=ANSWER…\n  countersign plan continue {id}", form.form);
            (
                format!("{}\nAnswer in the inbox, or with:\n  {how}\n", section("The planner asks", asked)),
                WAITING,
            )
        }
        (_, Some(failure), _) => {
            json["error"] = json!(failure);
            let exit = if Code::NoRecipe.is_named(&failure.code) { BAD_INPUT } else { FAILED };
            (
                format!(
                    "error: {}\nhint: {}\n",
                    failure.message,
                    crate::hints::worded(&failure.code, &failure.hint)
                ),
                exit,
            )
        }
        (PlanningState::Cancelled, ..) => ("The planning was cancelled.\n".into(), FAILED),
        _ => (format!("It can go on: countersign plan continue {id}\n"), WAITING),
    };
    let refused = planning.notes.iter().filter(|note| note.kind == NoteKind::Refused).map(|note| &note.text);
    let cost = Some(planning.cost).filter(|cost| *cost != Money::default());
    let cost = cost.map(|cost| format!("\nThe planning cost {cost}.")).unwrap_or_default();
    Ok(Reply::new(json, format!("{text}{}{cost}", section("Refused while planning", refused)))?.exit(exit))
}
