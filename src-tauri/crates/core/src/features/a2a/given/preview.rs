//! An agent's preview as a version of a plan, which is read, compared and signed like any other.

use crate::authority::approvals;
use crate::features::a2a::task::{Event, Task};
use crate::features::a2a::{Preview, PreviewStep, Speaker};
use crate::features::agents::AgentDesk;
use crate::home::Home;
use crate::plans::{self, NewVersion, PlanHistory, requests};
use crate::record::Tx;
use crate::{Code, Error, Result};
use countersign_model::plan::{Plan, Section, SectionKind, Step};
use countersign_model::words::excerpt;

const LONGEST_TITLE: usize = 200;
const LONGEST_LINE: usize = 20_000;

/// Saves the preview as the next version of the task's plan, and asks for approval.
///
/// The inner error is the preview's own fault, and nothing has then been written.
pub(super) fn file(
    home: &Home,
    tx: &Tx,
    task: &mut Task,
    preview: &Preview,
    said: &str,
) -> Result<Result<()>> {
    if preview.steps.is_empty() {
        return Ok(Err(Error::bad_input(Code::NoSteps, "It has no steps.", "")));
    }
    let agent = AgentDesk::new(home, &task.opening.peer).name;
    let new = NewVersion {
        plan: task.plan.as_ref().map(|(plan, _)| plan),
        content: &as_plan(task, preview),
        base: None,
        author: &agent,
        note: &excerpt(said, LONGEST_TITLE),
        source: None,
    };
    let saved = match plans::save(tx, &home.toolbox(tx)?, new) {
        Err(error) if error.is(Code::InvalidPlan) => return Ok(Err(error)),
        saved => saved?,
    };
    // Each preview takes a signature of its own, even if it repeats an earlier one.
    let history = PlanHistory::load(tx, &saved.plan)?;
    approvals::live(tx, &history)?.iter().try_for_each(|held| held.withdraw(tx, &agent))?;
    requests::open(tx, &saved.plan, saved.version, &agent, &Default::default())?;
    task.append(tx, Event::Filed { plan: saved.plan, version: saved.version })?;
    task.append(tx, Event::Ran { run: None }).map(Ok)
}

/// The steps have no tool: the agent does them, and nothing that it says can become a call here.
fn as_plan(task: &Task, preview: &Preview) -> Plan {
    let mut said = task.turns.iter().filter(|turn| turn.by == Speaker::Client);
    let goal = said.next().map(|turn| literal(&turn.text)).unwrap_or_default();
    let is_choice = |reply: &_| matches!(reply, super::Reply::Answers { .. } | super::Reply::Selected { .. });
    let choices =
        said.filter(|turn| turn.reply.as_ref().is_some_and(is_choice)).flat_map(|turn| turn.text.lines());
    let peer = &task.opening.peer;
    let doer = literal(&format!("The agent “{peer}”, and no person, does these steps, outside Countersign."));
    let objective = format!("{doer} It was asked: {goal}");
    let duration =
        (!preview.duration.is_empty()).then(|| format!("It expects to take {}.", preview.duration));
    let scope = [format!("The task {}.", task.id)]
        .into_iter()
        .chain(duration)
        .chain(choices.map(|it| it.trim_start_matches("- ").into()));
    let bodies = [
        (SectionKind::Objective, objective),
        (SectionKind::Scope, list(scope)),
        (SectionKind::Risks, list(preview.warnings.iter().cloned())),
        (SectionKind::Steps, String::new()),
    ];
    let section = |(kind, body): (SectionKind, String)| {
        let (_, heading) = SectionKind::STANDARD.into_iter().find(|(standard, _)| *standard == kind)?;
        (kind == SectionKind::Steps || !body.is_empty()).then(|| Section {
            kind,
            heading: heading.into(),
            body,
        })
    };
    let title = if preview.title.trim().is_empty() { &task.opening.title } else { &preview.title };
    let befores = [None].into_iter().chain(preview.steps.iter().map(Some));
    Plan {
        title: literal(&excerpt(title, LONGEST_TITLE)),
        sections: bodies.into_iter().filter_map(section).collect(),
        steps: preview.steps.iter().zip(befores).map(|(step, before)| as_step(step, before)).collect(),
        ..Plan::default()
    }
}

fn as_step(step: &PreviewStep, before: Option<&PreviewStep>) -> Step {
    let title = excerpt(&step.description, LONGEST_TITLE);
    let remarks = [
        (title.ends_with('…')).then(|| step.description.clone()),
        (!step.tool.is_empty()).then(|| format!("The agent says that it uses {}.", step.tool)),
        (!step.duration.is_empty()).then(|| format!("It expects to take {}.", step.duration)),
    ];
    Step {
        id: step.id.clone(),
        title: literal(&title),
        description: literal(&remarks.into_iter().flatten().collect::<Vec<_>>().join(" ")),
        needs: step.needs.clone().unwrap_or_else(|| before.map(|it| it.id.clone()).into_iter().collect()),
        ..Step::default()
    }
}

fn list(lines: impl Iterator<Item = String>) -> String {
    lines.map(|line| format!("- {}", literal(&line))).collect::<Vec<_>>().join("\n")
}

/// One line of Markdown that shows exactly this text, so that it cannot hide a word or start a section.
fn literal(text: &str) -> String {
    let mut markdown = String::new();
    for (position, letter) in excerpt(text, LONGEST_LINE).char_indices() {
        if "\\`*_[]<~&".contains(letter) || (position == 0 && "#>-+=|".contains(letter)) {
            markdown.push('\\');
        }
        markdown.push(letter);
    }
    markdown
}
