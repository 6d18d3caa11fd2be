//! A goal as YAML.

use super::keys::{Field, Keys};
use super::limits::MAX_DEPTH;
use super::reading::Found;
use super::text;
use super::yaml::{Parser, write};
use crate::goal::{Check, Goal, GoalStatus, Read};
use crate::plan::{Money, Plan};
use crate::problem::Problem;
use crate::tool::Catalog;
use serde_json::{Value, json};

const MAX_BYTES: usize = 1024 * 1024;
const KEYS: [&str; 13] = [
    "objective",
    "status",
    "scope",
    "done_condition",
    "budget",
    "checkpoints",
    "validation",
    "forbidden_actions",
    "approval_required_for",
    "source_materials",
    "allowed_tools",
    "progress_log_ref",
    "plans",
];
/// How a `progress_log_ref` starts that names Countersign's own log. It is written, and never read back.
pub const OWN_LOG: &str = "countersign goal log ";

/// The goal, and the status that the file gives it.
pub fn read(bytes: &[u8], tools: &dyn Catalog) -> Result<(Goal, Option<GoalStatus>), Vec<Problem>> {
    if bytes.len() > MAX_BYTES {
        let hint = "Put its data in files, and name them as sources.";
        return Err(vec![Problem::error(
            "The file is larger than 1 MB, which is the limit for a goal.",
            hint,
        )]);
    }
    let source = text::decode(bytes).map_err(|problem| vec![problem])?;
    let parsed = Parser::default().parse(&text::with_unix_line_ends(&source), 1, MAX_DEPTH);
    let root = parsed.map_err(|problem| vec![problem])?.root;
    let root = root.get("goal").filter(|_| root.get("objective").is_none()).unwrap_or(&root);
    let (mut keys, mut goal, mut status) = (Keys::default(), Goal::blank(), None);
    for field in &keys.fields(&Field::root(root), &KEYS, "objective: What must become true") {
        match field.name.as_str() {
            "objective" => goal.objective = keys.text(field).unwrap_or_default(),
            "status" => status = keys.one_of(field, "active, paused, completed, blocked or cancelled"),
            "scope" => goal.scope = field.node.as_markdown(),
            "done_condition" => goal.done_condition = keys.goal_check(field, tools),
            "budget" => {
                let mut plan = Plan::default();
                keys.plan(field, &mut plan);
                goal.budget = plan.budget;
            }
            "checkpoints" => goal.checkpoints = keys.goal_checks(field, tools),
            "validation" => goal.validation = keys.goal_checks(field, tools),
            "forbidden_actions" => goal.forbidden_actions = keys.lines_of(field),
            "approval_required_for" => goal.approval_required_for = keys.lines_of(field),
            "source_materials" => goal.source_materials = keys.lines_of(field),
            "allowed_tools" => goal.allowed_tools = keys.lines_of(field),
            "plans" => goal.plans = keys.lines_of(field),
            _ => {
                goal.progress_log_ref =
                    keys.text(field).filter(|it| !it.starts_with(OWN_LOG)).unwrap_or_default()
            }
        }
    }
    if keys.problems.is_empty() { Ok((goal, status)) } else { Err(keys.problems) }
}

impl Keys {
    fn lines_of(&mut self, field: &Field) -> Vec<String> {
        self.list(field).iter().filter_map(|item| self.text(item)).collect()
    }

    fn goal_checks(&mut self, field: &Field, tools: &dyn Catalog) -> Vec<Check> {
        self.list(field).iter().map(|item| self.goal_check(item, tools)).collect()
    }

    fn goal_check(&mut self, field: &Field, tools: &dyn Catalog) -> Check {
        if let Some(text) = field.node.text() {
            return Check::in_words(text);
        }
        let example = "{ text: The report exists, tool: file.read, with: { path: report.md }, check: output.text != '' }";
        let fields = self.fields(field, &["text", "tool", "with", "reads", "check"], example);
        let mut check = Check::default();
        for field in &fields {
            match field.name.as_str() {
                "text" => check.text = self.text(field).unwrap_or_default(),
                "check" => check.check = self.text(field),
                "reads" => {
                    for item in self.list(field) {
                        let fields =
                            self.fields(&item, &["id", "tool", "with"], "{ id: report, tool: file.read }");
                        check.reads.push(self.goal_read(&fields, check.reads.len(), tools));
                    }
                }
                _ => {}
            }
        }
        if fields.iter().any(|field| field.name == "tool") {
            check.reads.push(self.goal_read(&fields, check.reads.len(), tools));
        }
        check
    }

    fn goal_read(&mut self, fields: &[Field], before: usize, tools: &dyn Catalog) -> Read {
        let mut found = Found::default();
        self.step(fields, &mut found, Some(tools));
        let id = Some(found.step.id).filter(|id| !id.is_empty()).unwrap_or_else(|| usual_id(before));
        Read { id, tool: found.step.tool.unwrap_or_default(), with: found.step.with }
    }
}

fn usual_id(before: usize) -> String {
    format!("read_{}", before + 1)
}

fn written_check(Check { text, reads, check }: &Check) -> Value {
    match reads.as_slice() {
        [] => json!(text),
        [only] if only.id == usual_id(0) => {
            json!({ "text": text, "tool": only.tool, "with": only.with, "check": check })
        }
        _ => json!({ "text": text, "reads": reads, "check": check }),
    }
}

/// YAML that [`read`] reads back as the same goal.
pub fn write(goal: &Goal, status: GoalStatus, id: &str) -> String {
    let checks = |checks: &[Check]| checks.iter().map(written_check).collect::<Value>();
    let time = goal.budget.max_wall_time.map(|time| time.to_string());
    let log = if goal.progress_log_ref.is_empty() {
        format!("{OWN_LOG}{id}")
    } else {
        goal.progress_log_ref.clone()
    };
    let cost = goal.budget.max_cost.map(Money::for_file);
    let values = [
        json!(goal.objective),
        json!(status),
        json!(goal.scope),
        written_check(&goal.done_condition),
        json!({ "max_steps": goal.budget.max_steps, "max_cost": cost, "max_wall_time": time }),
        checks(&goal.checkpoints),
        checks(&goal.validation),
        json!(goal.forbidden_actions),
        json!(goal.approval_required_for),
        json!(goal.source_materials),
        json!(goal.allowed_tools),
        json!(log),
    ];
    let entries = KEYS.iter().zip(&values).map(|(key, value)| write::entry(key, value) + "\n");
    entries.chain((!goal.plans.is_empty()).then(|| written_plans(&goal.plans))).collect()
}

/// As blocks that read like the plans themselves, unless those would not give the same text back.
fn written_plans(plans: &[String]) -> String {
    let blocks: String =
        plans.iter().map(|plan| format!("  - |\n{}\n", text::indent(plan.trim_end(), 4))).collect();
    let readable = format!("plans:\n{blocks}");
    let is_exact = Parser::default().parse(&readable, 1, MAX_DEPTH).is_ok_and(|parsed| {
        let items = parsed.root.get("plans").and_then(|plans| plans.items()).unwrap_or_default();
        items.iter().map(|item| item.text()).eq(plans.iter().map(|plan| Some(plan.as_str())))
    });
    if is_exact { readable } else { write::entry("plans", &json!(plans)) + "\n" }
}
