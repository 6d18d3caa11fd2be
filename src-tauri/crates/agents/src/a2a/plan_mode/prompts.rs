//! What an agent sends: questions, items, a selection, a preview, a schedule and progress.

use super::{first_text, joined, list, read_timing, text, tidy, write_timing};
use countersign_core::features::a2a::{
    Ask, Asked, Condition, Heard, Item, Preview, PreviewStep, Prompt, Turn, timing_in_words,
};
use countersign_core::questions::{Question, QuestionKind};
use serde_json::{Value, json};

/// The turn's payload, if it has one.
pub(in crate::a2a) fn write(turn: &Turn) -> Option<Value> {
    let items = |items: &[Item]| -> Value { items.iter().map(write_item).collect() };
    let Some(Prompt { id, ask }) = &turn.prompt else {
        let done: Vec<Value> =
            turn.steps_done.iter().map(|id| json!({"id": id, "status": "completed"})).collect();
        return match turn.found.is_empty() {
            true => (!done.is_empty()).then(|| json!({"type": "plan_progress", "steps": done})),
            false => Some(json!({
                "type": "discovery_result", "discoveryId": turn.message, "discoveryType": "steps", "items": items(&turn.found),
            })),
        };
    };
    Some(match ask {
        Ask::Words => return None,
        Ask::Questions { questions } => json!({
            "type": "clarification_needed",
            "clarificationId": id,
            "questions": questions.iter().map(write_question).collect::<Value>(),
        }),
        Ask::Selection { items: all, min, max } => json!({
            "type": "selection_required", "selectionId": id, "discoveryType": "steps", "items": items(all),
            "minSelect": min, "maxSelect": max,
        }),
        Ask::Preview { preview } => tidy(json!({
            "type": "plan_proposed",
            "planId": id,
            "title": preview.title,
            "steps": preview.steps.iter().map(write_step).collect::<Value>(),
            "estimatedDuration": preview.duration,
            "warnings": preview.warnings,
            "requiresApproval": true,
        })),
        Ask::Schedule { name, wording, timing } => joined(
            json!({"type": "schedule_proposal", "proposalId": id, "name": name, "scheduleDisplay": wording}),
            timing
                .as_ref()
                .map(|it| {
                    joined(
                        write_timing(it),
                        json!({"nextRunsPreview": it.times_after(turn.at).take(5).collect::<Vec<_>>()}),
                    )
                })
                .into(),
        ),
    })
}

fn write_item(item: &Item) -> Value {
    tidy(json!({"id": item.id, "name": item.name, "description": item.description, "metadata": item.details}))
}

fn write_question(Asked { question, .. }: &Asked) -> Value {
    let options = question.options.iter().map(|option| json!({"id": option, "label": option}));
    tidy(json!({
        "questionId": question.id,
        "questionType": question.kind,
        "question": question.text,
        "description": question.why,
        "options": (!question.options.is_empty()).then(|| options.collect::<Value>()),
        "default": question.suggested,
        "min": question.min,
        "max": question.max,
        "required": !question.optional,
    }))
}

fn write_step(step: &PreviewStep) -> Value {
    tidy(json!({
        "id": step.id,
        "description": step.description,
        "status": "pending",
        "estimatedDuration": step.duration,
        "toolHint": step.tool,
        "dependencies": step.needs,
    }))
}

/// Adds what the payload says to what was heard. False if it is none of the extension's.
pub(in crate::a2a) fn read(payload: &Value, heard: &mut Heard) -> bool {
    let has = |field: &str| !payload[field].is_null();
    let items = || list(&payload["items"]).map(read_item).collect::<Vec<_>>();
    let limit = |field: &str| payload[field].as_f64().map(|number| number as u32);
    let (id, ask) = match payload["type"].as_str().unwrap_or_default() {
        "discovery_result" => {
            heard.found.extend(items());
            return true;
        }
        "plan_progress" => {
            let done = list(&payload["steps"]).filter(|step| step["status"] == "completed");
            heard.steps_done.extend(done.map(|step| text(&step["id"])));
            return true;
        }
        "clarification_needed" => ("clarificationId", Ask::Questions { questions: read_questions(payload) }),
        "selection_required" => {
            let (min, max) = (limit("minSelect").unwrap_or(1), limit("maxSelect").unwrap_or(u32::MAX));
            ("selectionId", Ask::Selection { items: items(), min, max })
        }
        "plan_proposed" | "preview_ready" => ("planId", Ask::Preview { preview: read_preview(payload) }),
        kind if kind == "schedule_proposal" || (kind.is_empty() && has("proposalId")) => {
            ("proposalId", read_schedule(payload))
        }
        _ => return false,
    };
    heard.prompt = Some(Prompt { id: text(&payload[id]), ask });
    if heard.text.is_empty() {
        heard.text = first_text(payload, &["message", "context"]);
    }
    true
}

fn read_item(item: &Value) -> Item {
    Item {
        id: first_text(item, &["id", "name"]),
        name: first_text(item, &["name", "id"]),
        description: text(&item["description"]),
        details: item["metadata"].as_object().cloned().unwrap_or_default(),
    }
}

fn read_questions(payload: &Value) -> Vec<Asked> {
    let mut all: Vec<Asked> = Vec::new();
    for wire in list(&payload["questions"]) {
        let condition = &wire["dependsOn"];
        // Only an earlier question can decide. A condition on any other is left out, and the question is asked.
        let only_if =
            all.iter().find(|earlier| earlier.question.id == text(&condition["questionId"])).map(|earlier| {
                let shown = |value: &Value| match value.as_bool() {
                    Some(yes) => if yes { "yes" } else { "no" }.into(),
                    None => text(&earlier.by_label(value)),
                };
                Condition {
                    question: earlier.question.id.clone(),
                    answers: list(&condition["values"]).map(shown).collect(),
                }
            });
        all.push(Asked { only_if, ..read_question(wire) });
    }
    all
}

fn read_question(wire: &Value) -> Asked {
    let kind = match first_text(wire, &["questionType", "type"]).as_str() {
        "single_choice" => QuestionKind::SingleChoice,
        "multiple_choice" | "multi_choice" => QuestionKind::MultipleChoice,
        "yes_no" => QuestionKind::YesNo,
        "numeric_range" => QuestionKind::NumericRange,
        _ => QuestionKind::FreeText,
    };
    let options = |fields: &[&str]| -> Vec<String> {
        let read =
            |option: &Value| if option.is_object() { first_text(option, fields) } else { text(option) };
        list(&wire["options"]).map(read).collect()
    };
    let mut question = Question::new(
        first_text(wire, &["questionId", "id"]),
        first_text(wire, &["question", "header"]),
        kind,
    );
    question.why = first_text(wire, &["description", "placeholder"]);
    question.options = options(&["label", "id"]);
    (question.min, question.max) = (wire["min"].as_f64(), wire["max"].as_f64());
    question.optional = wire["required"] == false;
    let mut asked = Asked {
        question,
        option_ids: options(&["id", "label"]),
        option_notes: list(&wire["options"]).map(|option| text(&option["description"])).collect(),
        allows_other: wire["allowFreeText"] == true,
        only_if: None,
    };
    asked.question.suggested = match &wire["default"] {
        number @ Value::Number(_) => asked.by_label(&text(number).into()),
        other => asked.by_label(other),
    };
    asked
}

/// A number counts as seconds.
fn duration(value: &Value) -> String {
    if value.is_number() { format!("{} seconds", text(value)) } else { text(value) }
}

fn read_preview(payload: &Value) -> Preview {
    let step = |(number, wire): (u32, &Value)| PreviewStep {
        id: Some(text(&wire["id"])).filter(|id| !id.is_empty()).unwrap_or_else(|| format!("step-{number}")),
        description: if wire.is_object() {
            first_text(wire, &["description", "title", "id"])
        } else {
            text(wire)
        },
        duration: duration(&wire["estimatedDuration"]),
        tool: text(&wire["toolHint"]),
        needs: wire["dependencies"].as_array().map(|ids| ids.iter().map(text).collect()),
    };
    let warning = |wire: &Value| {
        wire.as_str().or(wire["message"].as_str()).map_or_else(|| wire.to_string(), String::from)
    };
    Preview {
        title: text(&payload["title"]),
        steps: (1..).zip(list(&payload["steps"])).map(step).collect(),
        duration: duration(&payload["estimatedDuration"]),
        warnings: list(&payload["warnings"]).map(warning).collect(),
        wanted_to_start: payload["autoStartAfterMs"].is_number() || payload["requiresApproval"] == false,
    }
}

/// The agent's own description counts only where the times cannot be worked out from the fields.
fn read_schedule(payload: &Value) -> Ask {
    let timing = read_timing(payload).and_then(|timing| timing.checked().ok());
    let wording = timing.as_ref().map_or_else(
        || match &payload["interval"] {
            Value::Null => first_text(payload, &["cron", "oneTimeAt", "scheduleDisplay"]),
            interval => format!("Every {} {}", text(&interval["value"]), text(&interval["unit"])),
        },
        timing_in_words,
    );
    Ask::Schedule { name: first_text(payload, &["name", "prompt"]), wording, timing }
}
