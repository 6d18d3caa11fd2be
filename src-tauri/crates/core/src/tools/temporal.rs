//! `temporal.run`, through Temporal's HTTP API.
//!
//! The workflow's id follows from the step, and Temporal refuses a second workflow with that id.
//! Repeating the call therefore only waits again for the one that is there.

use super::args::Arguments;
use super::connections::kind::{Icon, Input, Kind, Setting, Settings, Trial};
use super::connections::{Connection, Service, Tested, check};
use super::http::client::{Reply, Request};
use super::net::{self, Deadline};
use super::spec::{Field, Group};
use super::{Call, Output, Preview, Tool, ToolError, Verdict, fields};
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, Decides, Doubt, ToolSpec};
use reqwest::{Method, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use specta::Type;
use std::time::Duration;

const WORKFLOWS: Group = Group { name: "Workflows", timeout_seconds: 86_400, calls_per_minute: 600 };
const BETWEEN_LOOKS: Duration = Duration::from_millis(500);
const TIME_TO_CANCEL: Duration = Duration::from_secs(10);

pub(super) struct TemporalRun(ToolSpec);

impl TemporalRun {
    pub(super) fn new() -> Self {
        Self(WORKFLOWS.tool(
            [
                "temporal.run",
                "Run a Temporal workflow",
                "Hands the work to a Temporal cluster, and waits for its result.",
            ],
            [
                Field::connection("temporal", "The cluster."),
                Field::text("workflow", "Workflow", "The name of the workflow's type.").with("minLength", 1),
                Field::any("input", "Input", "The value that the workflow is started with.").optional(),
                Field::text("task_queue", "Task queue", "If it is not the connection's.").optional(),
            ],
            [
                Field::any("result", "Result", "What the workflow returned."),
                Field::text("workflow_id", "Workflow ID", "What to search for in Temporal."),
            ],
        ))
    }
}

impl Tool for TemporalRun {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn action(&self, with: &Args, connection: Option<&Connection>) -> Result<Action, String> {
        let effect = connection.and_then(|connection| connection.service.effect()).unwrap_or(Effect::Write);
        let (name, sent) = (
            with.text("connection"),
            with.get("input").map(|input| fields::sent("/input", input)).unwrap_or_default(),
        );
        let queue = with
            .get("task_queue")
            .map(|_| format!(" in the queue {}", with.text("task_queue")))
            .unwrap_or_default();
        let sentence =
            format!("Run the workflow {} on {name}{queue}{}", with.text("workflow"), fields::in_words(&sent));
        let chosen = ["workflow", "task_queue"].into_iter().filter(|key| with.contains_key(*key));
        Ok(Action {
            idempotent: true,
            // This is the class of a connection that nobody has classed.
            doubt: (effect == Effect::Write).then(|| Doubt::about("a workflow", &Effect::CHANGES)),
            decisive: chosen
                .map(|key| with.decisive(key, Decides::Command))
                .chain(fields::decisive(&sent, effect))
                .collect(),
            how_to_check: "Look in Temporal for a workflow whose ID starts with “countersign-”.".into(),
            ..Action::new(effect, fields::classed(effect, &[Effect::Write], None, sentence))
                .quoting(["connection", "workflow", "task_queue"])
                .quoting(fields::said(&sent))
        })
    }

    fn run(&self, call: &Call) -> Result<Output, ToolError> {
        let (secret, deadline) = (call.secret()?, call.time_limit());
        let workflow = Workflow {
            service: service_of(call)?,
            secret: secret.as_deref().map(String::as_str),
            id: format!("countersign-{}", call.idempotency_key),
        };
        net::block_on(async {
            let outcome = async {
                workflow.start(call.with, deadline).await?;
                workflow.outcome(deadline).await
            };
            match outcome.await {
                Err(error) if error.verdict == Verdict::Unknown && deadline.is_cancelled() => {
                    workflow.cancel().await
                }
                outcome => outcome,
            }
        })
        .map(|result| json!({ "result": result, "workflow_id": workflow.id }).into())
    }

    fn preview(&self, call: &Call) -> Result<Option<Preview>, ToolError> {
        let service = service_of(call)?;
        let fields = vec![
            ("Workflow".into(), call.with.text("workflow").into_owned()),
            ("Cluster".into(), format!("{} ({})", service.url, service.namespace)),
            ("Task queue".into(), queue_of(call.with, service).into()),
        ];
        Ok(Some(Preview::Message {
            fields,
            body: call.with.get("input").map(|input| format!("{input:#}")).unwrap_or_default(),
        }))
    }
}

fn service_of<'a>(call: &Call<'a>) -> Result<&'a TemporalService, ToolError> {
    match call.connection.map(|connection| &connection.service) {
        Some(Service::Temporal(service)) => Ok(service),
        _ => Err(net::no_connection()),
    }
}

fn queue_of<'a>(with: &'a Args, service: &'a TemporalService) -> &'a str {
    with.get("task_queue").and_then(Value::as_str).unwrap_or(&service.task_queue)
}

fn request(
    method: Method,
    service: &TemporalService,
    secret: Option<&str>,
    path: &[&str],
) -> Result<Request, ToolError> {
    let namespace = ["api", "v1", "namespaces", &service.namespace];
    let mut request = Request::to(method, &service.url, namespace.iter().chain(path).copied())?;
    secret.map(|key| request.bearer(key)).transpose()?;
    Ok(request)
}

struct Workflow<'a> {
    service: &'a TemporalService,
    secret: Option<&'a str>,
    id: String,
}

impl Workflow<'_> {
    async fn post(&self, path: &[&str], body: Value, deadline: Deadline<'_>) -> Result<Reply, ToolError> {
        let mut request =
            request(Method::POST, self.service, self.secret, &[&["workflows", &self.id], path].concat())?;
        request.json(&body);
        request.send(deadline).await
    }

    async fn start(&self, with: &Args, deadline: Deadline<'_>) -> Result<(), ToolError> {
        let body = json!({
            "workflowType": { "name": with.text("workflow") },
            "taskQueue": { "name": queue_of(with, self.service) },
            "input": with.get("input").map(|input| [input]),
            "identity": "Countersign",
            "workflowIdReusePolicy": "WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE",
        });
        let reply = self.post(&[], body, deadline).await?;
        if reply.status == StatusCode::CONFLICT { Ok(()) } else { reply.into_json().map(drop) }
    }

    /// Waits for the event that closes the workflow, through any outage of the cluster.
    async fn outcome(&self, deadline: Deadline<'_>) -> Result<Value, ToolError> {
        loop {
            let mut look =
                request(Method::GET, self.service, self.secret, &["workflows", &self.id, "history"])?;
            look.url.set_query(Some(
                "waitNewEvent=true&historyEventFilterType=HISTORY_EVENT_FILTER_TYPE_CLOSE_EVENT",
            ));
            match look.send(deadline).await.and_then(Reply::into_json) {
                Ok(history) => {
                    if let Some(outcome) = self.closed_by(&history["history"]["events"][0]) {
                        return outcome;
                    }
                }
                Err(error) if error.verdict == Verdict::Failed => {
                    return Err(ToolError { verdict: Verdict::Unknown, ..error });
                }
                Err(_) => {}
            }
            if deadline.within(tokio::time::sleep(BETWEEN_LOOKS)).await.is_none() {
                let hint =
                    format!("The workflow {} goes on in Temporal. Trying again waits for it.", self.id);
                return Err(ToolError {
                    hint,
                    ..deadline.error(Verdict::Unknown, "Waiting for the workflow")
                });
            }
        }
    }

    /// `None` while it runs, or carries on in a new run.
    fn closed_by(&self, event: &Value) -> Option<Result<Value, ToolError>> {
        let (kind, details) = event.as_object()?.iter().find_map(|(key, details)| {
            Some((key.strip_prefix("workflowExecution")?.strip_suffix("EventAttributes")?, details))
        })?;
        let how = match kind {
            _ if details["newExecutionRunId"].as_str().is_some_and(|next| !next.is_empty()) => return None,
            "Completed" => return Some(Ok(details["result"][0].clone())),
            "Failed" => {
                format!("failed: {}", details["failure"]["message"].as_str().unwrap_or("no reason was given"))
            }
            "Canceled" => "was cancelled".into(),
            "Terminated" => "was terminated".into(),
            "TimedOut" => "ran out of time in Temporal".into(),
            _ => return None,
        };
        let hint = format!("Look at {} in Temporal. It may have done part of its work.", self.id);
        Some(Err(ToolError::new(
            Verdict::Failed,
            format!("The workflow {}.", how.trim_end_matches('.')),
            hint,
        )))
    }

    /// A workflow decides for itself when to stop, and may finish first.
    async fn cancel(&self) -> Result<Value, ToolError> {
        let (deadline, body) = (Deadline::after(TIME_TO_CANCEL), json!({ "identity": "Countersign" }));
        let asked = self.post(&["cancel"], body, deadline).await.and_then(Reply::into_json);
        let unsure = |message: String| {
            ToolError::new(Verdict::Unknown, message, format!("Look at {} in Temporal.", self.id))
        };
        asked
            .map_err(|error| unsure(format!("The cancellation could not be passed on. {}", error.message)))?;
        self.outcome(deadline).await.map_err(|error| match error.verdict {
            Verdict::Failed => error,
            _ => unsure("The workflow was asked to stop, and has not stopped yet.".into()),
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct TemporalService {
    /// The cluster's HTTP API, usually on port 7243.
    pub url: String,
    pub namespace: String,
    pub task_queue: String,
    pub effect: Effect,
}

impl Settings for TemporalService {
    fn describe() -> Kind {
        Kind {
            label: "Temporal cluster",
            icon: Icon::Workflow,
            purpose: "Hand long or heavy work to a workflow",
            help: "A Temporal cluster, for temporal.run",
            example_name: "batch-jobs",
            summary: "{url}",
            fields: vec![
                Setting::new("url", "Address of its HTTP API", Input::Word)
                    .wide()
                    .example("http://localhost:7243")
                    .required_flag("url URL", "The address of its HTTP API, such as http://localhost:7243"),
                Setting::new("namespace", "Namespace", Input::Word)
                    .default("default")
                    .flag("namespace NAMESPACE", "The namespace"),
                Setting::new("task_queue", "Task queue", Input::Word)
                    .required_flag("task-queue TASK_QUEUE", "The task queue that its workers listen on"),
                Setting::secret("Key"),
                Setting::class("The class of its workflows"),
                Setting::key_lifetime(),
            ],
            ..Kind::default()
        }
    }

    fn address(&self) -> String {
        self.url.clone()
    }

    fn check(&self, _: bool) -> crate::Result<()> {
        check::address(&self.url)
            .and(check::filled(&self.namespace, "namespace"))
            .and(check::filled(&self.task_queue, "task queue"))
    }

    fn test(&self, Trial { pass, deadline, .. }: Trial) -> Result<Tested, ToolError> {
        let secret = pass.text();
        net::block_on(request(Method::GET, self, secret, &[])?.send(deadline))?.into_json()?;
        Ok(format!("The cluster answered, and has the namespace {}.", self.namespace).into())
    }

    fn effect(&self) -> Option<Effect> {
        Some(self.effect)
    }
}
