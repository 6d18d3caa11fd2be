//! A served task in the protocol's shapes.

use crate::a2a::plan_mode::{URI, joined, prompts, state_of};
use a2a::{Artifact, Message, Part, Role, TaskStatus};
use countersign_core::features::a2a::{Product, ProductPart, Speaker, Task, TaskState, Turn};
use serde_json::{Value, json};
use std::collections::HashMap;

const STATES: [(TaskState, a2a::TaskState); 7] = [
    (TaskState::Working, a2a::TaskState::Working),
    (TaskState::Asking, a2a::TaskState::InputRequired),
    (TaskState::Held, a2a::TaskState::AuthRequired),
    (TaskState::Completed, a2a::TaskState::Completed),
    (TaskState::Failed, a2a::TaskState::Failed),
    (TaskState::Rejected, a2a::TaskState::Rejected),
    (TaskState::Cancelled, a2a::TaskState::Canceled),
];

/// No served task is ever "submitted", nor "cancelling", so that a filter for the one finds nothing.
pub(super) fn state_meant_by(wire: a2a::TaskState) -> TaskState {
    STATES.into_iter().find(|(_, theirs)| *theirs == wire).map_or(TaskState::Cancelling, |(ours, _)| ours)
}

fn on_the_wire(state: TaskState) -> a2a::TaskState {
    STATES.into_iter().find(|(ours, _)| *ours == state).map_or(a2a::TaskState::Working, |(_, theirs)| theirs)
}

#[derive(Clone, Copy)]
pub(super) struct Render {
    /// The client has asked for the extension, and gets its payloads as data parts too.
    pub is_active: bool,
    /// How many of the last messages it wants.
    pub history: Option<usize>,
}

fn under_our_uri(value: Value) -> Option<HashMap<String, Value>> {
    Some(HashMap::from([(URI.to_owned(), value)]))
}

/// The proposal's state and phase, for a turn that asks something.
fn marks(turn: &Turn) -> Value {
    let ask = turn.prompt.as_ref().map(|prompt| &prompt.ask);
    match ask.and_then(|ask| state_of(ask).zip(ask.phase())) {
        Some((state, phase)) => json!({"state": state, "phase": phase}),
        None if turn.found.is_empty() => json!({}),
        None => json!({"phase": "discovery"}),
    }
}

impl Render {
    pub(super) fn task(self, task: &Task) -> a2a::Task {
        // A message that nothing asked for leaves the agent's last word standing.
        let current = task.turns.iter().rfind(|it| it.by == Speaker::Agent || it.state == TaskState::Working);
        let unwanted = task.turns.len().saturating_sub(self.history.unwrap_or(usize::MAX));
        let history = task.turns.iter().skip(unwanted).map(|turn| self.message(task, turn));
        let mut standing =
            json!({"phase": task.phase, "plan": task.plan.as_ref().map(|it| &it.0), "run": task.run});
        standing.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        a2a::Task {
            id: task.id.to_string(),
            context_id: task.context().into(),
            status: current.map_or(
                TaskStatus { state: on_the_wire(task.state), message: None, timestamp: None },
                |turn| self.status(task, turn),
            ),
            artifacts: Some(task.products.iter().map(artifact).collect()),
            history: (self.history != Some(0)).then(|| history.collect()),
            metadata: under_our_uri(joined(standing, current.map(marks).into())),
        }
    }

    pub(super) fn status(self, task: &Task, turn: &Turn) -> TaskStatus {
        TaskStatus {
            state: on_the_wire(turn.state),
            message: (turn.by == Speaker::Agent).then(|| self.message(task, turn)),
            timestamp: turn.at.to_string().parse().ok(),
        }
    }

    fn message(self, task: &Task, turn: &Turn) -> Message {
        let payload = prompts::write(turn).map(|payload| joined(marks(turn), payload));
        let data = payload.clone().filter(|_| self.is_active).map(Part::data);
        Message {
            message_id: turn.message.clone(),
            context_id: Some(task.context().into()),
            task_id: Some(task.id.to_string()),
            role: if turn.by == Speaker::Client { Role::User } else { Role::Agent },
            parts: [Part::text(&turn.text)].into_iter().chain(data).collect(),
            extensions: payload.is_some().then(|| vec![URI.into()]),
            metadata: payload.and_then(under_our_uri),
            reference_task_ids: None,
        }
    }
}

pub(super) fn artifact(product: &Product) -> Artifact {
    let part = |part: &ProductPart| match part {
        ProductPart::Text { text } => Some(Part::text(text)),
        ProductPart::Data { value } => Some(Part::data(value.clone())),
        ProductPart::Link { .. } | ProductPart::File { .. } => None,
    };
    Artifact {
        artifact_id: product.id.clone(),
        name: Some(product.name.clone()),
        description: None,
        parts: product.parts.iter().filter_map(part).collect(),
        metadata: None,
        extensions: None,
    }
}
