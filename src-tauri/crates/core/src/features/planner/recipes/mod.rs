//! Planning without a model: the closest of the person's own plans and the examples, with its inputs asked for.

mod matching;

pub(super) use matching::{Recipe, fitting};

use super::{Context, Planner, sections};
use crate::features::questions::{Answers, Question, QuestionKind};
use crate::{Code, Error, Result};
use countersign_model::plan::{Input, InputType, Plan, SectionKind, Step};
use countersign_model::tool::Catalog;
use countersign_model::words::one_line;
use std::collections::BTreeMap;

const NONE_OF_THESE: &str = "None of these";
const MOST_OFFERED: usize = 5;

pub(super) struct RecipePlanner;

impl Planner for RecipePlanner {
    fn name(&self) -> String {
        "The recipe planner".into()
    }

    fn plan(&self, context: &Context) -> Result<Plan> {
        context.progress("Looking through your plans and the examples")?;
        let Recipe { mut plan, origin, .. } = choose(context)?;
        let detail = "A recipe keeps its steps and its file names. Edit them if they do not suit.";
        context.explain(&format!("Starting from {origin} “{}”", plan.title), detail)?;

        let mut wanted = BTreeMap::new();
        visit(&mut plan.steps, &mut |step| wanted.extend(missing_connection(step, context)));
        let mut questions: Vec<_> = plan.inputs.iter().map(|input| about_input(input, context)).collect();
        questions.extend(wanted.iter().filter_map(|(name, offered)| about_connection(name, offered)));
        let answers = if questions.is_empty() { Answers::new() } else { context.ask(questions)? };

        for input in &mut plan.inputs {
            let answer =
                answers.get(&input.name).map(|it| it.as_str().map_or_else(|| it.to_string(), String::from));
            // What does not fit stays open, and is asked for again with the approval.
            input.default = answer.map_or(input.default.take(), |answer| input.kind.read(&answer).ok());
        }
        visit(&mut plan.steps, &mut |step| {
            step.ticked = None;
            let Some((name, offered)) = missing_connection(step, context) else { return };
            let chosen = answers.get(&connection_id(&name)).cloned();
            let only = || offered.first().filter(|_| offered.len() == 1).map(|only| only.as_str().into());
            step.with.extend(chosen.or_else(only).map(|chosen| ("connection".into(), chosen)));
        });
        if !context.constraints().is_empty() {
            let assumed = plan.section(SectionKind::Assumptions).unwrap_or_default();
            let unchecked = format!(
                "{assumed}\n- The steps meet these constraints, which a recipe cannot check: {}",
                one_line(context.constraints())
            );
            sections::set(&mut plan, SectionKind::Assumptions, &unchecked);
        }
        Ok(plan)
    }
}

/// The one recipe that fits, or the person's choice among several that fit about as well.
fn choose(context: &Context) -> Result<Recipe> {
    let mut recipes = fitting(context)?;
    let best = recipes.first().map_or(0.0, |best| best.score);
    recipes.retain(|recipe| recipe.score >= best * 0.8);
    recipes.truncate(MOST_OFFERED);
    if recipes.len() > 1 {
        let mut question = Question::new("recipe", "Which of these is closest?", QuestionKind::SingleChoice);
        question.why = "The new plan gets its steps.".into();
        question.options = recipes.iter().map(Recipe::label).chain([NONE_OF_THESE.into()]).collect();
        question.suggested = recipes[0].label().into();
        let answers = context.ask(vec![question])?;
        recipes.retain(|recipe| answers.get("recipe").is_some_and(|answer| *answer == recipe.label()));
    }
    recipes.into_iter().next().ok_or_else(|| {
        Error::bad_input(
            Code::NoRecipe,
            "None of your plans and none of the examples fits this goal.",
            "Planning something new takes a model. Set one up, or start from a blank plan.",
        )
    })
}

fn visit(steps: &mut [Step], change: &mut impl FnMut(&mut Step)) {
    for step in steps {
        change(step);
        visit(&mut step.children, change);
    }
}

/// The connection that the step names and that does not exist, with those that could stand in for it.
fn missing_connection(step: &Step, context: &Context) -> Option<(String, Vec<String>)> {
    let spec = context.toolbox.spec(step.tool.as_ref()?)?;
    let offered = context.connections(spec.arguments["properties"]["connection"]["x-connection"].as_str()?);
    let name = step.with.get("connection")?.as_str().filter(|name| !offered.contains(name))?;
    Some((name.into(), offered.into_iter().map(String::from).collect()))
}

fn connection_id(name: &str) -> String {
    format!("connection.{name}")
}

fn about_connection(name: &str, offered: &[String]) -> Option<Question> {
    let text = format!("Which connection should stand for “{name}”?");
    let mut question = Question::new(connection_id(name), text, QuestionKind::SingleChoice);
    question.options = offered.into();
    (offered.len() > 1).then_some(question)
}

fn about_input(input: &Input, context: &Context) -> Question {
    let mut question = Question::about_input(input);
    if let Some(topic) =
        topic(context.goal()).filter(|_| input.name == "topic" && input.kind == InputType::Text)
    {
        question.suggested = topic.into();
    }
    question
}

/// "heat pumps" in "Write a post about heat pumps, with links".
fn topic(goal: &str) -> Option<&str> {
    let rest = goal.split_once(" about ")?.1.split([',', ';', '\n']).next()?;
    Some(rest.trim().trim_end_matches('.')).filter(|topic| !topic.is_empty())
}
