//! A goal in words.

use crate::output::{section, table, words};
use countersign_core::features::goals::{GoalEntry, GoalSummary, GoalView};
use countersign_model::goal::{Coaching, Goal};

pub fn standing(goal: &GoalSummary) -> String {
    let reached = goal.stages.iter().filter(|stage| stage.reached).count();
    format!("{}, {reached} of {} checkpoints", words(goal.status), goal.stages.len())
}

pub fn goal(view: &GoalView) -> String {
    let GoalView { summary, definition, used, .. } = view;
    let mut text = format!("{}: {}\n{}\n", summary.goal, summary.title, standing(summary));
    if let Some(stop) = &summary.stop {
        text += &format!("\n{}\n", stop.why);
        let places = [("plan show", stop.plan.as_deref()), ("show", stop.run.as_deref())];
        let commands =
            places.iter().filter_map(|(command, id)| Some(format!("countersign {command} {}", id.as_ref()?)));
        let then = format!("countersign goal run {}", summary.goal);
        if !summary.status.has_ended() {
            text += &section("To go on", [stop.to_go_on.clone()].into_iter().chain(commands).chain([then]));
        }
    }
    let stages =
        summary.stages.iter().map(|it| format!("[{}] {}", if it.reached { "x" } else { " " }, it.name));
    text += &section("Checkpoints", stages);
    let findings = view.findings.iter().flat_map(|it| [&it.done].into_iter().chain(&it.validation));
    text += &section("Checks", table(findings.map(|it| [words(it.holds), it.text.clone()])));
    let rounds = view.rounds.iter().map(|round| {
        let status = round.status.map_or("not run", |status| status.label());
        [round.plan.to_string(), round.run.as_deref().unwrap_or_default().into(), status.into()]
    });
    text += &section("Plans and runs", table(rounds));
    let of = |most: Option<String>| most.map(|most| format!(" of {most}")).unwrap_or_default();
    let budget = definition.budget;
    let usage = [
        format!("steps: {}{}", used.steps, of(budget.max_steps.map(|most| most.to_string()))),
        format!("cost: {}{}", used.cost, of(budget.max_cost.map(|most| most.to_string()))),
        format!("time: {}{}", used.time, of(budget.max_wall_time.map(|most| most.to_string()))),
    ];
    text + &section("Used", usage) + &coaching(definition, &view.coaching)
}

pub fn coaching(goal: &Goal, coaching: &Coaching) -> String {
    let lists = [
        ("Forbidden", &goal.forbidden_actions, &coaching.forbidden_actions),
        ("Needs an approval of its own", &goal.approval_required_for, &coaching.approval_required_for),
    ];
    let rules = lists.iter().map(|(heading, texts, rules)| {
        section(heading, texts.iter().zip(*rules).map(|(text, rule)| format!("{text}\n{}", rule.meaning)))
    });
    let gaps = coaching.gaps.iter().map(|gap| format!("{}: {}", words(gap.part), gap.advice));
    rules.chain([section("It lacks", gaps)]).collect()
}

pub fn log(entries: &[GoalEntry]) -> String {
    let entry = |entry: &GoalEntry| {
        let mut text = format!("{:.0}  {}\n", entry.at, entry.text);
        if let Some(report) = &entry.checkpoint {
            let (done, next) = (vec![report.done.clone()], vec![report.next_action.clone()]);
            let parts = [
                ("done", &done),
                ("evidence", &report.evidence),
                ("remains", &report.remains),
                ("risk", &report.risks),
                ("next", &next),
            ];
            text.extend(
                parts
                    .iter()
                    .flat_map(|(name, lines)| lines.iter().map(move |line| format!("    {name}: {line}\n"))),
            );
        }
        text
    };
    entries.iter().map(entry).collect()
}
