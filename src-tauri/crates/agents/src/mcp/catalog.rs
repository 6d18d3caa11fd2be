//! The planning tools as a client is told of them.

use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Value, json};

pub(crate) const SUBMIT_PLAN: &str = "submit_plan";

pub(super) const INSTRUCTIONS: &str = "\
Countersign lets a person read, edit and sign your plan before anything with an effect happens. Look around with \
list_tools and read_data. If an answer would change the plan, use ask_questions. Then submit_plan, check it with \
get_outcome, and call wait_for_decision until it is no longer pending. Revise when changes are requested. \
Once it is approved, call start_run, do each step that comes back as `next`, and report_progress. \
Only a person can approve.";

pub(crate) fn is_own_tool(name: &str) -> bool {
    tools().iter().any(|tool| tool.name == name)
}

pub(super) fn tools() -> Vec<Tool> {
    let text = |description: &str| json!({"type": "string", "description": description});
    let plan = || text("The plan's id, from submit_plan.");
    let wait = || json!({"type": "integer", "minimum": 0, "description": "The longest wait, in seconds. At most 40."});
    let harmless = || ToolAnnotations::new().destructive(false).open_world(false);
    let looks = || harmless().read_only(true);
    vec![
        tool(
            [SUBMIT_PLAN, "Submit or revise a plan", include_str!("plan-format.md")],
            json!({
                "markdown": text("The whole plan."),
                "plan": text("The id of the plan that this revises. Leave it out for a new plan."),
                "based_on": {
                    "type": "integer",
                    "description": "The version that you started from, if a person edited the plan after you.",
                },
                "note": text("What changed and why, in a sentence."),
                "forms": {
                    "type": "array",
                    "items": {"type": "string"},
                    "description": "Ids from ask_questions, whose answers are to be kept with this plan.",
                },
            }),
            &["markdown"],
        )
        .with_annotations(harmless()),
        tool(
            [
                "get_outcome",
                "See what a plan would really do",
                "Do a submitted plan's reads and work out its effects, as the approver will see them. Nothing is \
                 changed or sent. Compare `headline` and `totals` with what you meant, and revise the plan if there \
                 are `concerns` or `failures`. `effects` and `failures` hold the first 50.",
            ],
            json!({"plan": plan(), "inputs": {"type": "object", "description": "Values for the plan's inputs."}}),
            &["plan"],
        )
        .with_annotations(ToolAnnotations::new().read_only(true)),
        tool(
            [
                "wait_for_decision",
                "Wait for the decision on a plan",
                "Wait for a person's decision. `pending` is normal, since people take minutes or days: call again, \
                 or tell the user that the plan is in their Countersign inbox. Otherwise `decision` is `approved`, \
                 `changes_requested`, `rejected` or `lapsed`, and `feedback` holds their note and comments. If they \
                 edited the plan, `edited_plan` replaces yours.",
            ],
            json!({"plan": plan(), "wait_seconds": wait()}),
            &["plan"],
        )
        .with_annotations(looks()),
        tool(
            [
                "ask_questions",
                "Ask the person questions",
                "Put a form in the person's inbox, then call wait_for_answers. Ask only when the answer changes the \
                 plan, and be specific. An answer is never an approval.",
            ],
            json!({
                "title": text("What the questions are about."),
                "questions": {"type": "array", "minItems": 1, "items": question()},
                "plan": text("The plan that they concern, if it exists already."),
            }),
            &["title", "questions"],
        )
        .with_annotations(harmless()),
        tool(
            [
                "wait_for_answers",
                "Wait for answers",
                "Wait for a form to be answered. The state `open` is normal: call again. Otherwise it is `answered`, \
                 with `answers` by question id, or `declined`.",
            ],
            json!({"form": text("The id from ask_questions."), "wait_seconds": wait()}),
            &["form"],
        )
        .with_annotations(looks()),
        tool(
            [
                "list_tools",
                "List the tools that steps can use",
                "List the tools and connections that a plan's steps can name. Give `names` to get those tools' \
                 arguments and outputs as JSON Schema.",
            ],
            json!({"names": {"type": "array", "items": {"type": "string"}}}),
            &[],
        )
        .with_annotations(looks()),
        tool(
            [
                "read_data",
                "Read while planning",
                "Call a tool from list_tools now, to learn what the plan needs. Only calls that read are made. Any \
                 other is refused and recorded: make it a step of the plan.",
            ],
            json!({"tool": text("Such as file.read."), "with": {"type": "object", "description": "Its arguments."}}),
            &["tool"],
        )
        .with_annotations(ToolAnnotations::new().read_only(true)),
        tool(
            [
                "start_run",
                "Start an approved run",
                "Start an approved plan, or go on with its unfinished run. Countersign does the steps that have a \
                 tool, and stops at the first that is yours. Gives the to-do list, as get_todo does.",
            ],
            json!({
                "plan": plan(),
                "inputs": {
                    "type": "object",
                    "description": "Values for the plan's inputs. Leave it out to use those that were approved.",
                },
                "wait_seconds": wait(),
            }),
            &["plan"],
        ),
        tool(
            [
                "get_todo",
                "Get the to-do list and the next step",
                "Get a plan's steps with their status and output, and as `next` the step that waits for you. While \
                 Countersign is working on the run, this waits for it.",
            ],
            json!({"plan": plan(), "wait_seconds": wait()}),
            &["plan"],
        )
        .with_annotations(looks()),
        tool(
            [
                "report_progress",
                "Report a step as done",
                "Report that you have done a step that has no tool and no owner, in the plan's order. People see it \
                 as reported by you, and not observed. The run then goes on. Gives the to-do list. If you could not \
                 do the step, do not report it: tell the user, or revise the plan.",
            ],
            json!({
                "plan": plan(),
                "step": text("The step's id or number."),
                "evidence": text("What you did, and how a person can check it: a file, a link, a test result."),
                "wait_seconds": wait(),
            }),
            &["plan", "step", "evidence"],
        ),
        tool(
            [
                "propose_schedule",
                "Propose a schedule",
                "Suggest that a plan runs by itself at set times. A person accepts, edits or declines this, and \
                 signs for the runs. Then call wait_for_schedule.",
            ],
            json!({
                "plan": plan(),
                "when": text("“every weekday at 09:00”, a five-field cron line, or one time: “2027-03-31 09:00”."),
                "zone": text("An IANA time zone. Leave it out for the person's own."),
            }),
            &["plan", "when"],
        )
        .with_annotations(harmless()),
        tool(
            [
                "wait_for_schedule",
                "Wait for the answer to a schedule",
                "Wait for the answer to a proposed schedule. `decision` is `pending` (call again), `accepted`, \
                 `edited` or `declined`. `timing` holds the times that were accepted.",
            ],
            json!({"schedule": text("The id from propose_schedule."), "wait_seconds": wait()}),
            &["schedule"],
        )
        .with_annotations(looks()),
        tool(
            [
                "propose_goal",
                "Propose a goal",
                "Propose a lasting objective that Countersign plans and runs piece by piece, until a check or a \
                 person says that it is done. A person must start it. `coaching` says what it lacks.",
            ],
            json!({"yaml": text(
                "Keys: objective, scope, done_condition, budget (max_steps, max_cost, max_wall_time), checkpoints, \
                 validation, forbidden_actions, approval_required_for, source_materials, allowed_tools, and plans \
                 (Markdown plans to run first). The done condition and each validation is a sentence for a person \
                 to judge, or {text, tool, with, check} with a tool that reads and an expression on `output`."
            )}),
            &["yaml"],
        )
        .with_annotations(harmless()),
        tool(
            [
                "get_goal",
                "Get a goal, or list the goals",
                "Get a goal's status, why it stopped and what would let it go on, its checkpoints, budget used, \
                 plans and progress log. Without `goal`, list all goals.",
            ],
            json!({"goal": text("The goal's id, from propose_goal.")}),
            &[],
        )
        .with_annotations(looks()),
    ]
}

fn question() -> Value {
    json!({
        "type": "object",
        "properties": {
            "id": {"type": "string", "description": "The key of its answer."},
            "text": {"type": "string"},
            "type": {
                "type": "string",
                "enum": ["single_choice", "multiple_choice", "free_text", "yes_no", "numeric_range"],
            },
            "why": {"type": "string", "description": "How the answer changes the plan."},
            "options": {"type": "array", "items": {"type": "string"}, "description": "For a choice."},
            "min": {"type": "number"},
            "max": {"type": "number"},
            "suggested": {"type": "string", "description": "The answer that the form starts with."},
            "optional": {"type": "boolean"},
        },
        "required": ["id", "text", "type"],
    })
}

fn tool([name, title, description]: [&'static str; 3], properties: Value, required: &[&str]) -> Tool {
    let schema = json!({"type": "object", "properties": properties, "required": required});
    Tool::new(name, description, schema.as_object().cloned().unwrap_or_default()).with_title(title)
}
