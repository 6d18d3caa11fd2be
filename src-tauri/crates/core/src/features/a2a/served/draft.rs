//! The plan while a client shapes it: its inputs, the steps to choose from, and its preview.

use super::flow::{Move, Stage};
use crate::features::a2a::prompt::texts;
use crate::features::a2a::{Ask, Item, Preview, PreviewStep, Speaker, TaskState, Turn};
use crate::features::questions::{self, Answers, Question};
use crate::tools::Toolbox;
use crate::{Code, Error, Result};
use countersign_model::assess::{Reversal, StepAssessment, StepKind, assess};
use countersign_model::format::{ImportOptions, import};
use countersign_model::material::plain;
use countersign_model::plan::{Args, Outline, Plan};
use countersign_model::problem::Problem;
use countersign_model::validate::validate;
use countersign_model::words::excerpt;
use std::collections::{BTreeSet, HashMap, HashSet};

const ITEMS_PER_MESSAGE: usize = 100;

/// A plan has a heading or an executable step, and steps that are surely its steps. Other text is a goal.
pub(super) fn is_plan(text: &str, tools: &Toolbox) -> bool {
    let has_steps = || {
        let read = import(text.as_bytes(), ImportOptions::default(), tools);
        read.is_ok_and(|read| !read.plan.steps.is_empty() && !read.is_guess)
    };
    text.contains("```yaml step") || (text.lines().any(|line| line.starts_with('#')) && has_steps())
}

pub(super) fn read(text: &str, previous: &Plan, tools: &Toolbox) -> Result<Plan> {
    let previous = Some(previous).filter(|previous| !previous.steps.is_empty());
    let read = import(text.as_bytes(), ImportOptions { previous, ..Default::default() }, tools)?;
    if read.problems.iter().any(Problem::is_error) {
        Err(Error::invalid_plan(read.problems))
    } else {
        Ok(read.plan)
    }
}

pub(super) fn needs_approval(plan: &Plan, tools: &Toolbox) -> bool {
    assess(plan, &Args::new(), tools).needs_approval()
}

/// Asks about the plan's inputs, if there is anything to ask.
pub(super) fn clarification(plan: Plan, questions: Vec<Question>, tools: &Toolbox) -> Result<Move> {
    if questions.is_empty() {
        return discovery(plan, tools);
    }
    let questions = questions::answerable(questions)?.into_iter().map(Into::into).collect();
    Ok(Move { draft: Some(plan), ..Move::asking(Stage::Inputs, "", Ask::Questions { questions })? })
}

/// The answers become the inputs' defaults, which is what the approver is shown and signs.
pub(super) fn fill_inputs(plan: &mut Plan, answers: &Answers) -> Result<()> {
    for input in &mut plan.inputs {
        if let Some(answer) = answers.get(&input.name) {
            let unfit = |why| Error::bad_input(Code::BadAnswer, format!("{}: {why}.", input.name), "");
            input.default = Some(input.kind.read(&texts(answer).concat()).map_err(unfit)?);
        }
    }
    Ok(())
}

/// Reports what each top-level step would really do, and lets the client choose among them.
pub(super) fn discovery(plan: Plan, tools: &Toolbox) -> Result<Move> {
    let top: HashSet<&String> = plan.steps.iter().map(|step| &step.id).collect();
    let steps = assess(&plan, &Args::new(), tools).steps;
    let items: Vec<Item> = steps.iter().filter(|step| top.contains(&step.id)).map(as_item).collect();
    let text = format!("Found {} {}.", items.len(), if items.len() == 1 { "step" } else { "steps" });
    let mut turns = Vec::new();
    for chunk in items.chunks(ITEMS_PER_MESSAGE) {
        let text = if turns.is_empty() { text.as_str() } else { "" };
        turns.push(Turn { found: chunk.into(), ..Turn::new(Speaker::Agent, TaskState::Working, text)? });
    }
    let next = match u32::try_from(items.len()).unwrap_or(u32::MAX) {
        0 | 1 => preview(plan, tools)?,
        max => Move {
            draft: Some(plan),
            ..Move::asking(Stage::Selecting, "", Ask::Selection { items, min: 1, max })?
        },
    };
    Ok(Move { turns: turns.into_iter().chain(next.turns).collect(), ..next })
}

fn as_item(step: &StepAssessment) -> Item {
    Item {
        id: step.id.clone(),
        name: step.title.clone(),
        description: if step.sentence == step.title { String::new() } else { excerpt(&step.sentence, 500) },
        details: Args::from_iter([("risk".into(), step.risk.label().into())]),
    }
}

/// The plan with only these top-level steps. A step that waited for one that is left out takes over its waits.
pub(super) fn only(plan: Plan, ids: &[String], tools: &Toolbox) -> Result<Plan> {
    let (ids, mut kept) = (HashSet::<&String>::from_iter(ids), plan.clone());
    kept.steps.retain(|step| ids.contains(&step.id));
    let left_out: HashMap<_, _> =
        plan.steps.iter().filter(|it| !ids.contains(&it.id)).map(|it| (&it.id, it)).collect();
    for step in &mut kept.steps {
        let (mut open, mut seen) = (std::mem::take(&mut step.needs), HashSet::new());
        while let Some(need) = open.pop() {
            match left_out.get(&need) {
                _ if !seen.insert(need.clone()) => {}
                Some(left_out) => open.extend(left_out.needs.iter().cloned()),
                None => step.needs.insert(0, need),
            }
        }
    }
    match validate(&kept, tools).into_iter().find(Problem::is_error) {
        None => Ok(kept),
        Some(problem) => {
            let outline = Outline::new(&plan);
            let step = problem.step.as_ref().and_then(|id| outline.node(id));
            let what = step.map_or("The plan".into(), |node| format!("“{}”", plain(&node.step.title)));
            let message = format!("{what} depends on a step that is left out. {}", problem.message);
            Err(Error::bad_input(Code::BadAnswer, message, "Choose that step too."))
        }
    }
}

pub(super) fn preview(plan: Plan, tools: &Toolbox) -> Result<Move> {
    let (outline, assessment) = (Outline::new(&plan), assess(&plan, &Args::new(), tools));
    let mut warnings = vec![format!("Risk: {}. {}", assessment.risk.label(), assessment.reason)];
    let mut general = BTreeSet::new();
    for step in &assessment.steps {
        if step.reversal == Reversal::Impossible && step.kind == StepKind::Tool {
            warnings.push(format!("Step {} cannot be undone.", step.number));
        }
        for call in step.calls() {
            warnings
                .extend(call.obstacle.iter().map(|why| format!("Step {} cannot run. {why}", step.number)));
            general.extend(call.action.warnings.iter().cloned());
        }
    }
    warnings.extend(general);
    let steps = outline.nodes.iter().zip(&assessment.steps).map(|(node, step)| PreviewStep {
        id: step.id.clone(),
        description: excerpt(&step.sentence, 500),
        duration: node.step.timeout.map(|most| format!("at most {}", most.in_words())).unwrap_or_default(),
        tool: node.step.tool.clone().unwrap_or_default(),
        needs: Some(node.step.needs.clone()),
    });
    let preview = Preview {
        title: plain(&plan.title),
        steps: steps.collect(),
        duration: plan
            .budget
            .max_wall_time
            .map(|most| format!("at most {}", most.in_words()))
            .unwrap_or_default(),
        warnings,
        wanted_to_start: false,
    };
    let lead = match assessment.needs_approval() {
        true => "A yes sends this plan to an approver in Countersign. It is not a signature.",
        false => "This plan only reads, so a yes runs it, if your token may read all that.",
    };
    let next = Move::asking(Stage::Previewing, lead, Ask::Preview { preview })?;
    Ok(Move { draft: Some(plan), ..next })
}
