//! A run as a trace, by OpenTelemetry's conventions for generative AI.

use super::metrics::Metrics;
use super::otlp::{nanos, text, whole};
use crate::Result;
use crate::features::connections::Connections;
use crate::features::history::TryOutcome;
use crate::features::history::story::{Story, Try};
use crate::home::Home;
use crate::record::events::Recorded;
use crate::record::{values, word};
use crate::tools::connections::Service;
use countersign_model::digest::sha256;
use countersign_model::id::{PlanId, RunId};
use countersign_model::run::{Failure, RunEvent, RunStatus, Stored};
use opentelemetry_proto::tonic::common::v1::KeyValue;
use opentelemetry_proto::tonic::trace::v1::{Span, Status, span::SpanKind, status::StatusCode};
use serde_json::{Value, json};

/// Collectors refuse large requests.
const LONGEST_CONTENT: usize = 16_000;

/// The same run always gives the same ids, so a collector can tell a repeated delivery.
fn id(of: &str, bytes: usize) -> Vec<u8> {
    hex::decode(&sha256(&[of.as_bytes()])[..bytes * 2]).unwrap_or_default()
}

fn content(key: &str, value: &Value) -> KeyValue {
    text(key, value.to_string().chars().take(LONGEST_CONTENT).collect::<String>())
}

pub(super) struct Tracer<'a> {
    pub home: &'a Home,
    pub with_contents: bool,
    pub spans: Vec<Span>,
    pub metrics: Metrics,
}

impl Tracer<'_> {
    /// Adds the run up to its ending at `seq`. A later rollback ends it again, as a second root of the same trace.
    pub(super) fn add(&mut self, run: &RunId, seq: i64) -> Result<()> {
        let (story, (title, _)) = self.home.store.read(|conn| {
            let story = Story::load(conn, run)?;
            story.names(conn).map(|names| (story, names))
        })?;
        let is_earlier_end =
            |it: &&Recorded<RunEvent>| it.seq < seq && matches!(it.event, RunEvent::RunEnded { .. });
        let after = story.events.iter().rfind(is_earlier_end).map_or(0, |it| it.seq);
        let mut own = story.events.iter().filter(|it| (after + 1..=seq).contains(&it.seq));
        let (Some(first), Some(last)) = (own.next(), own.next_back()) else { return Ok(()) };
        let RunEvent::RunEnded { status, failure } = &last.event else { return Ok(()) };
        let status = &story.state.ending(*status);
        let start = &story.state.start;
        let mut root = Span {
            trace_id: id(run, 16),
            span_id: id(&format!("{run}/{seq}"), 8),
            name: format!("invoke_workflow {title}"),
            kind: SpanKind::Internal.into(),
            start_time_unix_nano: nanos(first.at),
            end_time_unix_nano: nanos(last.at),
            attributes: vec![
                text("gen_ai.operation.name", "invoke_workflow"),
                text("gen_ai.agent.name", &title),
                text("countersign.run.id", run),
                text("countersign.run.status", word(status)?),
                text("countersign.run.cost", story.state.used.cost),
                text("countersign.plan.id", &start.plan),
                whole("countersign.plan.version", start.version),
            ],
            ..Span::default()
        };
        root.attributes.extend(start.approval.iter().map(|id| text("countersign.approval.id", id)));
        if *status != RunStatus::Completed {
            self.mark_failed(&mut root, &word(status)?, failure.as_ref());
        }
        for it in story.tries().iter().filter(|it| (after..seq).contains(&it.seq)) {
            let span = self.span_of(it, run, &start.plan, &root)?;
            self.spans.push(span);
        }
        self.spans.push(root);
        Ok(())
    }

    fn mark_failed(&self, span: &mut Span, kind: &str, failure: Option<&Failure>) {
        // An error's words can quote the data.
        let message = failure.filter(|_| self.with_contents).map(|it| it.message.clone()).unwrap_or_default();
        span.attributes.push(text("error.type", kind));
        span.status = Some(Status { message, code: StatusCode::Error.into() });
    }

    fn value(&self, stored: Option<&Stored>) -> Value {
        stored.and_then(|stored| values::get(&self.home.store, stored).ok()).unwrap_or_default()
    }

    fn span_of(&mut self, it: &Try, run: &RunId, plan: &PlanId, root: &Span) -> Result<Span> {
        let (tool, is_chat) = (&it.call.tool, it.call.tool.starts_with("llm."));
        let read = |stored| if is_chat || self.with_contents { self.value(stored) } else { Value::Null };
        let (input, output) = (read(Some(&it.call.input)), read(it.result.and_then(|it| it.output.as_ref())));
        let mut span = Span {
            trace_id: root.trace_id.clone(),
            span_id: id(&format!("{run}/{}", it.seq), 8),
            parent_span_id: root.span_id.clone(),
            name: format!("execute_tool {tool}"),
            kind: SpanKind::Internal.into(),
            start_time_unix_nano: nanos(it.began),
            end_time_unix_nano: nanos(it.began.checked_add(it.took().duration()).unwrap_or(it.began)),
            attributes: vec![text("gen_ai.operation.name", "execute_tool"), text("gen_ai.tool.name", tool)],
            ..Span::default()
        };
        if is_chat {
            self.make_chat(&mut span, &input, &output);
        }
        if it.outcome != TryOutcome::Completed {
            self.mark_failed(&mut span, &word(it.outcome)?, it.failure);
        }
        self.metrics.count(&span, plan, it, is_chat.then_some(&output));
        span.attributes.extend([
            text("countersign.step.id", &it.target.step),
            text("countersign.step.effect", word(it.call.effect)?),
            text("countersign.step.direction", if it.target.undo { "undo" } else { "do" }),
            text("countersign.step.cost", it.result.map(|it| it.cost).unwrap_or_default()),
            whole("countersign.step.item", it.target.packet),
            whole("countersign.step.try", it.number),
        ]);
        if is_chat {
            let tokens = ["input_tokens", "output_tokens"].into_iter();
            span.attributes.extend(
                tokens
                    .filter_map(|name| Some(whole(&format!("gen_ai.usage.{name}"), output[name].as_i64()?))),
            );
        } else {
            let call = format!("{run}/{}", it.seq);
            span.attributes.extend([text("gen_ai.tool.type", "function"), text("gen_ai.tool.call.id", call)]);
        }
        let message =
            |role, said: &Value| json!([{"role": role, "parts": [{"type": "text", "content": said}]}]);
        span.attributes.extend(match (self.with_contents, is_chat) {
            (false, _) => Vec::new(),
            (true, false) => {
                vec![
                    content("gen_ai.tool.call.arguments", &input),
                    content("gen_ai.tool.call.result", &output),
                ]
            }
            (true, true) => vec![
                content("gen_ai.input.messages", &message("user", &input["prompt"])),
                content("gen_ai.output.messages", &message("assistant", &output["text"])),
            ],
        });
        Ok(span)
    }

    fn make_chat(&self, span: &mut Span, input: &Value, output: &Value) {
        let connection =
            input["connection"].as_str().and_then(|name| Connections::of(self.home).get(name).ok());
        let (provider, asked) = match connection.map(|connection| connection.service) {
            Some(Service::Model(service)) => (word(service.api).ok(), Some(service.model)),
            _ => (None, None),
        };
        let answered = output["model"].as_str();
        let model = asked.as_deref().or(answered);
        (span.name, span.kind) =
            (format!("chat {}", model.unwrap_or_default()).trim().into(), SpanKind::Client.into());
        let known = [
            ("gen_ai.operation.name", Some("chat")),
            ("gen_ai.provider.name", provider.as_deref()),
            ("gen_ai.request.model", model),
            ("gen_ai.response.model", answered),
        ];
        span.attributes = known.into_iter().filter_map(|(key, value)| Some(text(key, value?))).collect();
    }
}
