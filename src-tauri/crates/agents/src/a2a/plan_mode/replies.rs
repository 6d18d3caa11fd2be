//! What a client sends back.

use super::{first_text, list, read_timing, text, tidy, write_timing};
use countersign_core::features::a2a::{Ask, Incoming, Prompt, Reply};
use serde_json::{Value, json};

/// The reply's payload. Words need none.
pub(in crate::a2a) fn write(Prompt { id, ask }: &Prompt, reply: &Reply) -> Option<Value> {
    Some(tidy(match (ask, reply) {
        (Ask::Questions { questions }, Reply::Answers { answers }) => {
            let given = questions
                .iter()
                .filter_map(|it| Some((it.question.id.clone(), it.by_id(answers.get(&it.question.id)?))));
            json!({"clarificationId": id, "answers": given.collect::<Value>()})
        }
        (_, Reply::Selected { ids }) => json!({"selectionId": id, "selectedIds": ids}),
        (Ask::Schedule { .. }, Reply::Yes) => json!({"proposalId": id, "action": "confirm"}),
        (Ask::Schedule { .. }, Reply::No { reason }) => {
            json!({"proposalId": id, "action": "cancel", "cancelReason": reason})
        }
        (_, Reply::Rescheduled { timing }) => {
            json!({"proposalId": id, "action": "edit", "modifications": write_timing(timing)})
        }
        (_, Reply::Yes) => json!({"planId": id, "approved": true}),
        (_, Reply::No { reason }) => json!({"planId": id, "approved": false, "message": reason}),
        (_, Reply::Changes { feedback, plan }) => {
            json!({"planId": id, "approved": false, "modifications": tidy(json!({"feedback": feedback, "plan": plan}))})
        }
        (_, Reply::Words { .. } | Reply::Answers { .. }) => return None,
    }))
}

/// Adds what the payload says to the message. What is not understood is left to its words.
pub(in crate::a2a) fn read(payload: &Value, incoming: &mut Incoming) {
    let changes = &payload["modifications"];
    let markdown = |object: &Value| object["plan"].as_str().map(String::from);
    let has_changes = !changes.is_null() && *changes != json!({});
    let reply = if let Some(answers) = payload["answers"].as_object() {
        Some(Reply::Answers { answers: answers.clone().into_iter().collect() })
    } else if payload["selectedIds"].is_array() {
        Some(Reply::Selected { ids: list(&payload["selectedIds"]).map(text).collect() })
    } else if let Some(action) = payload["action"].as_str() {
        match action {
            "confirm" => Some(Reply::Yes),
            "cancel" => Some(Reply::No { reason: text(&payload["cancelReason"]) }),
            "edit" => read_timing(changes).map(|timing| Reply::Rescheduled { timing }),
            _ => None,
        }
    } else if has_changes {
        // A yes with changes is a yes to something that has not been previewed.
        let feedback = changes["feedback"]
            .as_str()
            .or(changes.as_str())
            .map_or_else(|| changes.to_string(), String::from);
        Some(Reply::Changes { feedback, plan: markdown(changes) })
    } else if let Some(approved) = payload["approved"].as_bool() {
        Some(if approved { Reply::Yes } else { Reply::No { reason: text(&payload["message"]) } })
    } else {
        markdown(payload).map(|plan| Reply::Changes { feedback: String::new(), plan: Some(plan) })
    };
    let named = first_text(payload, &["clarificationId", "selectionId", "proposalId", "planId"]);
    incoming.replies_to = incoming.replies_to.take().or((!named.is_empty()).then_some(named));
    incoming.reply = incoming.reply.take().or(reply);
    incoming.timing = incoming.timing.take().or_else(|| read_timing(&payload["schedule"]));
    if let Some(goal) = payload["goal"].as_str() {
        incoming.text = goal.into();
    }
}
