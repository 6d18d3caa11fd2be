//! A task as server-sent events: the task, then each change to it, whichever process made it.

use super::methods::{Call, attempt};
use super::render::artifact;
use crate::a2a::background::Pulse;
use a2a::{JsonRpcResponse, StreamResponse, TaskArtifactUpdateEvent, TaskStatusUpdateEvent};
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use countersign_core::features::a2a::{Speaker, Task, TaskState};
use serde_json::json;
use std::collections::VecDeque;

struct Watch {
    call: Call,
    pulse: Pulse,
    task: Task,
    closes_at: fn(TaskState) -> bool,
    unsent: VecDeque<StreamResponse>,
}

pub(super) fn open(call: Call, task: Task, closes_at: fn(TaskState) -> bool) -> Response {
    let unsent = VecDeque::from([StreamResponse::Task(call.render.task(&task))]);
    let watch = Watch { pulse: call.shared.pulse.clone(), call, task, closes_at, unsent };
    let events = futures_util::stream::unfold(watch, |mut watch| async move {
        let next = watch.next().await?;
        let response = JsonRpcResponse::success(watch.call.id.clone(), json!(next));
        Some((Event::default().json_data(response), watch))
    });
    Sse::new(events).keep_alive(KeepAlive::default()).into_response()
}

impl Watch {
    async fn next(&mut self) -> Option<StreamResponse> {
        while self.unsent.is_empty() && !(self.closes_at)(self.task.state) {
            self.pulse.next().await;
            let (turns, products) = (self.task.turns.len(), self.task.products.len());
            // After a failure the stream closes, and the client subscribes again.
            attempt(|| self.call.shared.desk.refresh_task(&mut self.task)).ok()?;
            self.queue(turns, products);
        }
        self.unsent.pop_front()
    }

    /// Queues what comes after that many turns and products. The products go before the end.
    fn queue(&mut self, turns: usize, products: usize) {
        let (task, render) = (&self.task, self.call.render);
        let (task_id, context_id) = (|| task.id.to_string(), || task.context().to_owned());
        let news =
            task.turns[turns..].iter().filter(|it| it.by == Speaker::Agent || it.state == TaskState::Working);
        for turn in news {
            for product in task.products[products..].iter().filter(|_| turn.state.has_ended()) {
                self.unsent.push_back(StreamResponse::ArtifactUpdate(TaskArtifactUpdateEvent {
                    task_id: task_id(),
                    context_id: context_id(),
                    artifact: artifact(product),
                    append: None,
                    last_chunk: Some(true),
                    metadata: None,
                }));
            }
            self.unsent.push_back(StreamResponse::StatusUpdate(TaskStatusUpdateEvent {
                task_id: task_id(),
                context_id: context_id(),
                status: render.status(task, turn),
                metadata: None,
            }));
        }
    }
}
