//! Which known plans are about the same thing as a goal.

use crate::Result;
use crate::features::examples::plans as example_plans;
use crate::features::library::Library;
use crate::features::planner::Context;
use crate::features::planner::text::{Keywords, keywords};
use crate::plans::PlanHistory;
use countersign_model::plan::{Outline, Plan, SectionKind};
use countersign_model::words::{one_line, shortened};
use std::collections::HashSet;

/// Recipes that need connections, and so cannot be examples.
const BUILT_IN: [&str; 1] = [include_str!("blog-post.md")];
const GOOD_FIT: f64 = 0.5;

pub(in crate::features::planner) struct Recipe {
    pub plan: Plan,
    /// "your plan", "the example".
    pub origin: &'static str,
    /// From 0 to 1.
    pub score: f64,
}

impl Recipe {
    pub(super) fn label(&self) -> String {
        shortened(&one_line(&self.plan.title), 200)
    }
}

/// The best fit first. Of plans with one title, the person's latest counts.
pub(in crate::features::planner) fn fitting(context: &Context) -> Result<Vec<Recipe>> {
    let goal = keywords(context.goal());
    let (mut recipes, mut titles) = (Vec::new(), HashSet::new());
    let mut consider = |plan: Plan, origin| {
        let recipe = Recipe { score: score(&goal, &plan), plan, origin };
        if recipe.score >= GOOD_FIT && titles.insert(recipe.label().to_lowercase()) {
            recipes.push(recipe);
        }
    };
    for summary in
        Library::of(context.home).list("", false)?.iter().filter(|it| !keywords(&it.title).is_disjoint(&goal))
    {
        let read = |conn: &_| PlanHistory::load(conn, &summary.plan)?.content(conn, summary.version);
        let plan = context.home.store.read(read)?;
        // Another agent is not shown a plan about data that it may not read.
        if context
            .sight
            .as_ref()
            .is_none_or(|it| it.exceeded_by(&plan, &Default::default(), &context.toolbox).is_none())
        {
            consider(plan, "your plan");
        }
    }
    for (_, text) in example_plans() {
        consider(context.parse(text)?, "the example");
    }
    for text in BUILT_IN {
        consider(context.parse(text)?, "the recipe");
    }
    recipes.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(recipes)
}

/// The mean of how much of the title the goal has, and how much of the goal the plan has.
fn score(goal: &Keywords, plan: &Plan) -> f64 {
    let title = keywords(&plan.title);
    let mut all = keywords(plan.section(SectionKind::Objective).unwrap_or_default());
    all.extend(Outline::new(plan).nodes.iter().flat_map(|node| keywords(&node.step.title)));
    all.extend(title.clone());
    let (in_title, in_plan) = (goal.intersection(&title).count(), goal.intersection(&all).count());
    // One shared word is chance, unless it is the whole title.
    if plan.steps.is_empty() || in_title == 0 || (in_plan < 2 && title.len() > 1) {
        return 0.0;
    }
    (in_title as f64 / title.len() as f64 + in_plan as f64 / goal.len() as f64) / 2.0
}
