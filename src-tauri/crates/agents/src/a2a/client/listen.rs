//! Turns what an agent sends into what the record keeps.

use crate::a2a::plan_mode::{data_in, payloads, prompts, words_in};
use a2a::{Artifact, Message, PartContent, Role, StreamResponse, TaskStatus};
use countersign_core::Result;
use countersign_core::features::a2a::{Heard, OwnedTask, Product, ProductPart, TaskState};

/// The first answer to a message, which shows that it arrived.
pub(super) fn first(owned: &mut OwnedTask, answer: StreamResponse) -> Result<()> {
    let remote = match &answer {
        StreamResponse::Task(task) => Some((task.id.clone(), task.context_id.clone())),
        StreamResponse::StatusUpdate(update) => Some((update.task_id.clone(), update.context_id.clone())),
        StreamResponse::ArtifactUpdate(update) => Some((update.task_id.clone(), update.context_id.clone())),
        StreamResponse::Message(_) => None,
    };
    owned.delivered(remote)?;
    let StreamResponse::Message(message) = &answer else { return take(owned, answer) };
    // A bare message is the whole answer. Within a task, it leaves the agent waiting as before.
    let state = if owned.remote().is_some() { TaskState::Asking } else { TaskState::Completed };
    owned.hear(Heard { state: Some(state), ..heard_in(message) })
}

pub(super) fn take(owned: &mut OwnedTask, answer: StreamResponse) -> Result<()> {
    match answer {
        StreamResponse::Message(message) => owned.hear(heard_in(&message)),
        StreamResponse::StatusUpdate(update) => owned.hear(heard_as(&update.status)),
        StreamResponse::ArtifactUpdate(update) => keep(owned, update.artifact, update.append == Some(true)),
        // The whole task makes up for whatever a dropped stream missed. Only its status can still be asking.
        StreamResponse::Task(task) => {
            let status = heard_as(&task.status);
            let earlier = task
                .history
                .iter()
                .flatten()
                .filter(|it| it.role == Role::Agent && it.message_id != status.message);
            for message in earlier {
                owned.hear(Heard { prompt: None, ..heard_in(message) })?;
            }
            task.artifacts.into_iter().flatten().try_for_each(|artifact| keep(owned, artifact, false))?;
            owned.hear(status)
        }
    }
}

fn heard_in(message: &Message) -> Heard {
    let mut heard =
        Heard { message: message.message_id.clone(), text: words_in(message), ..Heard::default() };
    let understood = payloads(message).filter(|payload| prompts::read(payload, &mut heard)).count();
    if understood == 0 && heard.text.is_empty() {
        heard.text = data_in(&message.parts).map(|data| format!("```json\n{data:#}\n```\n")).collect();
    }
    heard
}

fn heard_as(status: &TaskStatus) -> Heard {
    let state = match status.state {
        a2a::TaskState::Unspecified | a2a::TaskState::Submitted | a2a::TaskState::Working => {
            TaskState::Working
        }
        a2a::TaskState::InputRequired => TaskState::Asking,
        a2a::TaskState::AuthRequired => TaskState::Held,
        a2a::TaskState::Completed => TaskState::Completed,
        a2a::TaskState::Failed => TaskState::Failed,
        a2a::TaskState::Canceled => TaskState::Cancelled,
        a2a::TaskState::Rejected => TaskState::Rejected,
    };
    let bare = || Heard {
        message: status.timestamp.map_or_else(a2a::new_message_id, |at| format!("{state:?} at {at}")),
        ..Heard::default()
    };
    Heard { state: Some(state), ..status.message.as_ref().map_or_else(bare, heard_in) }
}

/// Items may arrive as an artifact too.
fn keep(owned: &mut OwnedTask, artifact: Artifact, continues: bool) -> Result<()> {
    let name = artifact.name.unwrap_or_else(|| "Result".into());
    let mut product = Product { id: artifact.artifact_id, name, parts: Vec::new() };
    let mut heard = Heard { message: a2a::new_message_id(), ..Heard::default() };
    for part in artifact.parts {
        product.push(match part.content {
            PartContent::Data(data) if data["type"] == "discovery_result" => {
                prompts::read(&data, &mut heard);
                continue;
            }
            PartContent::Data(value) => ProductPart::Data { value },
            PartContent::Text(text) => ProductPart::Text { text },
            PartContent::Url(url) => ProductPart::Link { url },
            PartContent::Raw(bytes) => ProductPart::File {
                name: part.filename.unwrap_or_else(|| "file".into()),
                artifact: owned.keep_file(&bytes)?,
            },
        });
    }
    owned.hear(heard)?;
    if product.parts.is_empty() { Ok(()) } else { owned.produce(product, continues) }
}
