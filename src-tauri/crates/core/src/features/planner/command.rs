//! Any program as a planner: one JSON value in, one out, and again until it gives a plan.

use super::{Context, Planner, Plannings};
use crate::authority::people::{Roster, Signer};
use crate::authority::{gate, settings};
use crate::features::questions::{Answers, Question};
use crate::{Code, Error, Result, tools};
use countersign_model::format::to_markdown;
use countersign_model::plan::{Args, Plan};
use countersign_model::words::shortened;
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::Path;
use std::time::{Duration, Instant};

pub(super) const SETTING: &str = "planner/command";
const MOST_ROUNDS: usize = 40;
const MOST_CALLS_IN_A_ROUND: usize = 20;
const TIME_FOR_A_ROUND: Duration = Duration::from_secs(300);

pub(super) struct CommandPlanner(pub Vec<String>);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    /// Text in any format that Countersign imports, or a plan as JSON.
    Plan(Value),
    Calls(Vec<WantedCall>),
    Questions(Vec<Question>),
    Error(String),
}

#[derive(Deserialize)]
struct WantedCall {
    tool: String,
    #[serde(default)]
    with: Args,
}

impl Plannings {
    /// Names the program that plans, with its arguments. `None` removes it.
    pub fn set_planner_command(&self, signer: &Signer, argv: Option<&[String]>) -> Result<()> {
        if argv.is_some_and(|argv| argv.first().is_none_or(|program| program.trim().is_empty())) {
            return Err(Error::bad_input(Code::NoProgram, "The command is empty.", "Name the program."));
        }
        self.store.write(|tx| settings::put(tx, signer, SETTING, argv.as_ref()))
    }
}

impl Planner for CommandPlanner {
    fn name(&self) -> String {
        let file = self.0.iter().rev().find(|word| word.contains(std::path::is_separator)).or(self.0.first());
        let name = file.and_then(|file| Path::new(file).file_name()).unwrap_or_default();
        format!("The planner program {}", name.to_string_lossy())
    }

    fn plan(&self, context: &Context) -> Result<Plan> {
        let (mut results, mut drafts) = (Vec::new(), 0);
        let mut answers: Answers = context.forms().iter().flat_map(|form| form.answers.clone()).collect();
        let mut input = first_input(context);
        context.progress("Asking the program")?;
        for _ in 0..MOST_ROUNDS {
            (input["results"], input["answers"]) = (json!(results), json!(answers));
            input["cost_left"] = json!(context.cost_left());
            match self.run(context, &input)? {
                Reply::Error(message) => {
                    let message = shortened(&message, 1_000);
                    return Err(Error::failed(
                        Code::PlannerDeclined,
                        message,
                        "Change the goal, or the planner.",
                    ));
                }
                Reply::Questions(questions) => {
                    // Null tells the program that a question was put and has no answer.
                    answers.extend(questions.iter().map(|question| (question.id.clone(), Value::Null)));
                    answers.extend(context.ask(questions)?);
                }
                Reply::Calls(calls) if calls.len() > MOST_CALLS_IN_A_ROUND => {
                    return Err(unfit("it wants more than 20 calls at once"));
                }
                Reply::Calls(calls) => {
                    for WantedCall { tool, with } in calls {
                        results.push(match context.look(&tool, &with)? {
                            Ok(output) => json!({ "tool": tool, "with": with, "output": output }),
                            Err(error) => json!({ "tool": tool, "with": with, "error": error }),
                        });
                    }
                }
                Reply::Plan(draft) => {
                    drafts += 1;
                    let read = context.parse(&draft.as_str().map_or_else(|| draft.to_string(), String::from));
                    let problems =
                        read.as_ref().map_or_else(|it| it.problems.clone(), |it| context.problems(it));
                    if problems.is_empty() || drafts >= context.options().iterations {
                        return read;
                    }
                    context.explain("Having the program repair its draft", &problems[0].to_string())?;
                    (input["draft"], input["problems"]) = (draft, json!(problems));
                }
            }
        }
        Err(unfit("it gave no plan in 40 rounds"))
    }
}

fn first_input(context: &Context) -> Value {
    let connections =
        context.connections.iter().map(|it| json!({ "name": it.name, "kind": it.service.kind() }));
    json!({
        "goal": context.goal(),
        "constraints": context.constraints(),
        "background": context.background(),
    "options": context.options(),
        "revise": context.revision().map(|revision| to_markdown(&revision.plan)),
        "tools": context.tools(),
        "connections": connections.collect::<Value>(),
        "draft": null,
        "problems": [],
    })
}

impl CommandPlanner {
    fn run(&self, context: &Context, input: &Value) -> Result<Reply> {
        gate::require_commands_allowed(&context.home.store.read(Roster::load)?.policy())?;
        let deadline = Instant::now() + TIME_FOR_A_ROUND;
        let should_stop = || context.is_cancelled() || Instant::now() >= deadline;
        let output = tools::run_apart(&self.0, input.to_string(), &context.home.data_folder, &should_stop)
            .map_err(|error| {
                let hint = "Check the planner's command. It has no network, and can change no file of yours.";
                Error::failed(Code::PlannerFailed, error.message, hint)
            })?;
        serde_json::from_str(output.trim_start_matches('\u{feff}')).map_err(|cause| unfit(&cause.to_string()))
    }
}

fn unfit(why: &str) -> Error {
    Error::failed(
        Code::PlannerFailed,
        format!("The planner program's answer cannot be used: {why}."),
        "It must print one JSON object with one of the keys plan, calls, questions and error.",
    )
}
