//! The first draft, and its repair.

use super::Work;
use super::schema::{self, choice, items, line, list, object, texts, words};
use crate::Result;
use crate::features::planner::text::{self, bullets};
use crate::features::planner::{Planner, recipes, sections};
use countersign_model::plan::{Args, Outline, Plan, SectionKind, Step};
use countersign_model::template::Scope;
use countersign_model::words::shortened;
use serde_json::{Value, json};
use std::collections::HashSet;

const PERSON: &str = "person";
const PHASE: &str = "phase";
const TOKENS_FOR_A_STEP: usize = 160;
const MOST_IN_A_PHASE: usize = 8;

/// The step with this id, wherever it is.
pub(super) fn find<'a>(steps: &'a mut [Step], id: &str) -> Option<&'a mut Step> {
    steps.iter_mut().find_map(|step| if step.id == id { Some(step) } else { find(&mut step.children, id) })
}

pub(super) fn ids(plan: &Plan) -> Vec<String> {
    Outline::new(plan).nodes.iter().map(|node| node.step.id.clone()).collect()
}

/// An id from the title's first words, which a template can name without quotes.
pub(super) fn free_id(title: &str, taken: &mut HashSet<String>) -> String {
    let mut words = text::words(title);
    words.retain(|word| word.is_ascii() && word.starts_with(char::is_alphabetic) && word.len() < 20);
    let stem = if words.is_empty() { "step".into() } else { words[..words.len().min(3)].join("_") };
    let mut ids = (1..).map(|count| if count == 1 { stem.clone() } else { format!("{stem}_{count}") });
    ids.find(|id| taken.insert(id.clone())).unwrap_or_default()
}

impl Work<'_> {
    /// `similar` is the known plan that is closest to the goal.
    pub(super) fn draft(&self, similar: Option<Plan>) -> Result<Plan> {
        let options = self.context.options();
        let detail = similar.as_ref().map(|plan| format!("With “{}” as an example.", plan.title));
        self.context.explain("Drafting the steps", &detail.unwrap_or_default())?;
        let (most, may_nest) = (options.max_steps as usize, options.depth > 1);
        let shape = object([("title", words(80)), ("steps", list(self.step_shape(may_nest), 1, most))]);
        let task = format!("{}{}", self.how_to_draft(most, may_nest), example(similar.as_ref(), most));
        let answer = self.insist(&task, &shape, 200 + TOKENS_FOR_A_STEP * most)?;

        let mut room = most.saturating_sub(items(&answer["steps"]).len());
        let steps = self.steps(items(&answer["steps"]), options.depth, &mut room, &mut HashSet::new())?;
        let mut plan = Plan { title: line(&answer["title"]), steps, ..Plan::default() };
        for id in ids(&plan) {
            let Some(step) = find(&mut plan.steps, &id).filter(|step| step.tool.is_some()) else { continue };
            self.context.progress(&format!("Working out “{}”", step.title))?;
            let advice = similar.as_ref().and_then(|similar| self.example_arguments(similar, step));
            self.fill(&mut plan, &id, &advice.unwrap_or_default())?;
        }
        self.repair(&mut plan)?;
        self.write_sections(&mut plan)?;
        Ok(plan)
    }

    /// A known plan as it is, if the model finds that it does all that is asked. Its steps have been tried.
    pub(super) fn follow(&self, similar: Option<&Plan>) -> Result<Option<Plan>> {
        let context = self.context;
        let is_plain = !context.options().thorough
            && context.constraints().is_empty()
            && context.background().is_empty();
        let Some(similar) = similar.filter(|_| is_plain) else { return Ok(None) };
        let steps = bullets(Outline::new(similar).nodes.iter().map(|node| &node.step.title));
        let (goal, title) = (context.goal(), &similar.title);
        let task =
            format!("Goal:\n{goal}\n\nThe plan “{title}” has these steps:\n{steps}\nDoes it fit the goal?");
        if self.ask_without_briefing(&task, &object([("fits", choice(["yes", "no"]))]), 200)?["fits"] != "yes"
        {
            return Ok(None);
        }
        let mut plan = recipes::RecipePlanner.plan(context)?;
        sections::set(&mut plan, SectionKind::Objective, context.goal());
        Ok(Some(plan).filter(|plan| context.problems(plan).is_empty()))
    }

    fn how_to_draft(&self, most: usize, may_nest: bool) -> String {
        let phases = if may_nest {
            format!(" A part that needs several steps has the tool “{PHASE}”.")
        } else {
            String::new()
        };
        format!(
            "Plan the goal in as few steps as it takes, and at most {most}. Give each step a title, a description, \
             its tool, and the result to expect. Writing and judging take llm.generate. What no tool can do has \
             the tool “{PERSON}”.{phases}"
        )
    }

    pub(super) fn tool_choice(&self, may_nest: bool) -> Value {
        choice(self.tool_names().chain([PERSON]).chain(may_nest.then_some(PHASE)))
    }

    fn step_shape(&self, may_nest: bool) -> Value {
        let tool = self.tool_choice(may_nest);
        object([("title", words(60)), ("description", words(200)), ("tool", tool), ("expect", words(80))])
    }

    /// The step as the model described it, without its arguments.
    pub(super) fn step(&self, described: &Value, id: String) -> Step {
        Step {
            id,
            title: line(&described["title"]),
            description: line(&described["description"]),
            tool: self.tool(&line(&described["tool"])).map(|spec| spec.name.clone()),
            expect: Some(line(&described["expect"])).filter(|expect| !expect.is_empty()),
            ..Step::default()
        }
    }

    /// Steps that follow one another, with phases broken down. `room` is how many more there may be.
    fn steps(
        &self,
        listed: &[Value],
        depth: u32,
        room: &mut usize,
        taken: &mut HashSet<String>,
    ) -> Result<Vec<Step>> {
        let mut steps: Vec<Step> = Vec::new();
        for described in listed {
            let mut step = self.step(described, free_id(&line(&described["title"]), taken));
            step.needs.extend(steps.last().map(|before| before.id.clone()));
            if described["tool"] == PHASE && depth > 1 {
                self.context.progress(&format!("Breaking down “{}”", step.title))?;
                let (most, may_nest) = (MOST_IN_A_PHASE.min(*room + 1), depth > 2);
                let task = format!(
                    "{}\nThe parts are {}. Give only the steps of the part “{}”.",
                    self.how_to_draft(most, may_nest),
                    json!(listed),
                    step.title
                );
                let shape = object([("steps", list(self.step_shape(may_nest), 1, most))]);
                let answer = self.insist(&task, &shape, 200 + TOKENS_FOR_A_STEP * most)?;
                *room = (*room + 1).saturating_sub(items(&answer["steps"]).len());
                step.children = self.steps(items(&answer["steps"]), depth - 1, room, taken)?;
            }
            steps.push(step);
        }
        Ok(steps)
    }

    pub(super) fn fill(&self, plan: &mut Plan, id: &str, advice: &str) -> Result<()> {
        let with = self.arguments(plan, id, advice)?;
        if let Some(step) = find(&mut plan.steps, id) {
            step.with = with;
        }
        Ok(())
    }

    /// How the similar plan calls the step's tool, without what would mean nothing in this one.
    fn example_arguments(&self, similar: &Plan, step: &Step) -> Option<String> {
        let outline = Outline::new(similar);
        let alike = outline.nodes.iter().map(|node| node.step).filter(|other| other.tool == step.tool);
        let other = alike.min_by_key(|other| other.title != step.title)?;
        let inputs = similar.inputs.iter().map(|input| {
            (input.name.clone(), input.default.clone().unwrap_or_else(|| input.name.as_str().into()))
        });
        let scope = Scope::new(&inputs.collect(), [], None);
        let filled = |(name, value): (&String, &Value)| {
            let alone = Args::from_iter([(name.clone(), value.clone())]);
            scope.fill(other.tool.as_deref().unwrap_or_default(), &alone).unwrap_or(alone)
        };
        let with: Args = other.with.iter().flat_map(filled).collect();
        Some(format!("A similar step had the arguments {}.", json!(with)))
    }

    /// Asks again for each step that has a problem, as often as there may be drafts.
    pub(super) fn repair(&self, plan: &mut Plan) -> Result<()> {
        for draft in 2..=self.context.options().iterations {
            let problems = self.context.problems(plan);
            for id in ids(plan) {
                let own = problems.iter().filter(|problem| problem.step.as_ref() == Some(&id));
                let wrong = bullets(own.map(|problem| format!("{} {}", problem.message, problem.hint)));
                let Some(step) = find(&mut plan.steps, &id).filter(|_| !wrong.is_empty()) else { continue };
                self.context.explain(&format!("Repairing “{}”", step.title), &wrong)?;
                let mut advice = format!("The arguments {} were wrong:\n{wrong}", json!(step.with));
                // Arguments that were wrong twice may be those of the wrong tool.
                if draft > 2 {
                    let task = format!("The step is “{}”. {advice}\nWhich tool should do it?", step.title);
                    let answer = self.ask(&task, object([("tool", self.tool_choice(false))]), 200)?;
                    let tool = self.step(&answer, String::new()).tool;
                    if !answer.is_null() && tool != step.tool {
                        (step.tool, step.with, advice) = (tool, Args::new(), String::new());
                    }
                }
                if self.context.revision().is_none() && !self.is_out_of_money.get() {
                    step.with.clear();
                }
                self.fill(plan, &id, &advice)?;
            }
        }
        Ok(())
    }

    fn write_sections(&self, plan: &mut Plan) -> Result<()> {
        self.context.progress("Writing the scope, the assumptions and the risks")?;
        let points = |least| list(words(160), least, 3);
        let shape = object([
            ("included", points(1)),
            ("excluded", points(0)),
            ("assumptions", points(0)),
            ("risks", points(1)),
            ("how_to_check_the_result", points(1)),
            ("done_when", schema::text(160)),
        ]);
        let steps = bullets(Outline::new(plan).nodes.iter().map(|node| &node.step.title));
        let answer = self.ask(
            &format!("The steps are:\n{steps}\n\nDescribe this plan for its reader."),
            shape,
            1_200,
        )?;
        let listed = |key: &str| bullets(texts(&answer[key]));
        let scope = [("Included", listed("included")), ("Excluded", listed("excluded"))];
        let scope = scope
            .iter()
            .filter(|(_, list)| !list.is_empty())
            .map(|(name, list)| format!("### {name}\n{list}\n\n"));
        for (kind, body) in [
            (SectionKind::Scope, scope.collect()),
            (SectionKind::Assumptions, listed("assumptions")),
            (SectionKind::Risks, listed("risks")),
            (SectionKind::Validation, listed("how_to_check_the_result")),
            (SectionKind::DoneCondition, line(&answer["done_when"])),
        ] {
            sections::set(plan, kind, &body);
        }
        Ok(())
    }
}

/// A known plan for a goal like this one, in the shape that the model is to answer in.
fn example(similar: Option<&Plan>, most: usize) -> String {
    let Some(plan) = similar else { return String::new() };
    let outline = Outline::new(plan);
    let steps = outline.nodes.iter().map(|node| node.step).filter(|step| step.children.is_empty()).map(|step| {
        json!({
            "title": step.title,
            "description": shortened(if step.description.is_empty() { &step.title } else { &step.description }, 150),
            "tool": step.tool.as_deref().unwrap_or(PERSON),
            "expect": step.expect.as_deref().unwrap_or("It is done"),
        })
    });
    let plan = json!({ "title": plan.title, "steps": steps.take(most).collect::<Value>() });
    format!("\n\nThis plan served a similar goal. Keep what fits:\n{plan}")
}
