//! What a goal allows its plans and its planner. No approval lifts it: only a signed change of the goal does.

use crate::tools::Toolbox;
use countersign_model::goal::{Goal, Rule, total};
use countersign_model::plan::Budget;
use countersign_model::run::Usage;
use countersign_model::tool::Action;

pub(crate) struct Bounds {
    goal: Goal,
    forbidden: Vec<Rule>,
    needing_approval: Vec<Rule>,
    /// By everything of the goal but the run that is judged.
    used_elsewhere: Usage,
    /// Why the plan may do nothing more.
    ended: Option<&'static str>,
}

impl Bounds {
    pub(crate) fn new(
        goal: Goal,
        used_elsewhere: Usage,
        ended: Option<&'static str>,
        tools: &Toolbox,
    ) -> Self {
        let needing_approval = goal.approval_required_for.iter().map(|it| Rule::read(it, tools)).collect();
        Self { forbidden: goal.forbidding(tools), needing_approval, goal, used_elsewhere, ended }
    }

    pub(crate) fn allows_tool(&self, tool: &str) -> bool {
        self.goal.allows_tool(tool)
    }

    /// What the goal's budget leaves for this run.
    pub(crate) fn budget(&self) -> Budget {
        self.goal.left(self.used_elsewhere)
    }

    /// Why the call may never be made.
    pub(crate) fn forbids(&self, tool: &str, action: &Action) -> Option<String> {
        match covering(&self.forbidden, tool, action) {
            Some((rule, None)) => Some(format!("The goal forbids “{}”.", rule.text)),
            Some((rule, Some(doubt))) => Some(format!("The goal forbids “{}”, and {doubt}.", rule.text)),
            None => {
                (!self.allows_tool(tool)).then(|| format!("{tool} is not among the goal's allowed tools."))
            }
        }
    }

    /// Why the run may do no more work. A step that has begun is already counted.
    pub(crate) fn stops_work(&self, run: Usage, has_begun: bool) -> Option<String> {
        let run = Usage { steps: run.steps.saturating_sub(has_begun.into()), ..run };
        self.ended.map(String::from).or_else(|| self.goal.used_up(total([self.used_elsewhere, run])))
    }

    /// The rule by which the call takes a signature of its own.
    pub(crate) fn asks_approval(&self, tool: &str, action: &Action) -> Option<&str> {
        covering(&self.needing_approval, tool, action).map(|(rule, _)| rule.text.as_str())
    }
}

/// The first rule that covers what the call does, or else what it might do, with why there is no telling.
fn covering<'r, 'a>(
    rules: &'r [Rule],
    tool: &str,
    action: &'a Action,
) -> Option<(&'r Rule, Option<&'a str>)> {
    let known = rules.iter().find(|rule| action.effects().any(|effect| rule.covers(tool, effect)));
    known.map(|rule| (rule, None)).or_else(|| {
        let doubt = action.doubt.as_ref()?;
        let rule = rules.iter().find(|rule| doubt.effects.iter().any(|effect| rule.covers(tool, *effect)))?;
        Some((rule, Some(doubt.why.as_str())))
    })
}
