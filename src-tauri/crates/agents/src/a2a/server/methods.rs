//! The JSON-RPC methods.

use super::guard::{Caller, refusal};
use super::render::{self, Render};
use super::{Shared, stream};
use crate::a2a::plan_mode::{self, payloads, replies, words_in};
use a2a::{
    A2AError, CancelTaskRequest, GetTaskRequest, JsonRpcId, JsonRpcRequest, JsonRpcResponse,
    ListTasksRequest, Message, PartContent, SVC_PARAM_EXTENSIONS, SVC_PARAM_VERSION, SendMessageRequest,
    methods,
};
use axum::body::{Body, to_bytes};
use axum::extract::{Extension, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use countersign_core::features::a2a::{Incoming, Reply, ServedFilter, Task, TaskState};
use countersign_core::{Code, Error, ErrorKind};
use countersign_model::format::text::decode;
use countersign_model::id::TaskId;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Duration;
use tokio::task::block_in_place;

const LARGEST_REQUEST: usize = 1_000_000;
const SLOWEST_REQUEST: Duration = Duration::from_secs(30);
const USUAL_PAGE: i32 = 50;

type Answer<T> = Result<T, A2AError>;

pub(super) struct Call {
    pub shared: Arc<Shared>,
    pub id: JsonRpcId,
    pub render: Render,
    caller: Caller,
}

pub(super) async fn call(
    State(shared): State<Arc<Shared>>,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
    body: Body,
) -> Response {
    let bytes = match tokio::time::timeout(SLOWEST_REQUEST, to_bytes(body, LARGEST_REQUEST)).await {
        Ok(Ok(bytes)) => bytes,
        Ok(Err(_)) => return refusal(StatusCode::PAYLOAD_TOO_LARGE, "A request has at most 1 MB."),
        Err(_) => return refusal(StatusCode::REQUEST_TIMEOUT, "The request took too long to arrive."),
    };
    let request = match read(&bytes) {
        Ok(request) => request,
        Err(error) => return failure(JsonRpcId::Null, &error),
    };
    let values = |name| headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
    let version = values(SVC_PARAM_VERSION).next().map_or("0.3", str::trim);
    if version != a2a::VERSION && !version.starts_with("1.0.") {
        let message = format!("A2A {version} is not supported. Send the header `A2A-Version: 1.0`.");
        return failure(request.id, &A2AError::new(a2a::error_code::VERSION_NOT_SUPPORTED, message));
    }
    let is_active =
        values(SVC_PARAM_EXTENSIONS).flat_map(|list| list.split(',')).any(|uri| uri.trim() == plan_mode::URI);
    let call = Call { shared, id: request.id.clone(), render: Render { is_active, history: None }, caller };
    let answer = call.answer(&request.method, request.params.unwrap_or(json!({}))).await;
    let echo = is_active.then_some([(SVC_PARAM_EXTENSIONS, plan_mode::URI)]);
    (echo, answer.unwrap_or_else(|error| failure(request.id, &error))).into_response()
}

fn read(bytes: &[u8]) -> Answer<JsonRpcRequest> {
    let json: Value = serde_json::from_slice(bytes)
        .map_err(|cause| A2AError::parse_error(format!("That is not JSON: {cause}.")))?;
    let request =
        serde_json::from_value::<JsonRpcRequest>(json).ok().filter(|request| request.jsonrpc == "2.0");
    request
        .ok_or_else(|| A2AError::invalid_request("Send one JSON-RPC 2.0 request, with an id and a method."))
}

fn failure(id: JsonRpcId, error: &A2AError) -> Response {
    axum::Json(JsonRpcResponse::error(id, error.to_jsonrpc_error())).into_response()
}

fn parse<T: DeserializeOwned>(params: Value) -> Answer<T> {
    serde_json::from_value(params)
        .map_err(|cause| A2AError::invalid_params(format!("The params do not fit: {cause}.")))
}

/// Does work that blocks, and gives its error the protocol's code.
pub(super) fn attempt<T>(work: impl FnOnce() -> countersign_core::Result<T>) -> Answer<T> {
    block_in_place(work).map_err(|Error { kind, code, message, hint, .. }| match (Code::named(&code), kind) {
        (Some(Code::UnknownTask), _) => A2AError::new(a2a::error_code::TASK_NOT_FOUND, message),
        (_, ErrorKind::BadInput) => A2AError::invalid_params(format!("{message} {hint}")),
        (_, ErrorKind::Refused) => A2AError::unsupported_operation(format!("{message} {hint}")),
        _ => A2AError::internal(message),
    })
}

impl Call {
    async fn answer(mut self, method: &str, params: Value) -> Answer<Response> {
        let (desk, client) = (self.shared.desk.clone(), self.caller.client.clone());
        let result = match method {
            methods::SEND_MESSAGE | methods::SEND_STREAMING_MESSAGE => {
                let SendMessageRequest { message, configuration, .. } = parse(params)?;
                self.keep_history(configuration.as_ref().and_then(|it| it.history_length))?;
                let incoming = incoming(message)?;
                let mut task = attempt(|| desk.receive(&client, incoming))?;
                if method == methods::SEND_STREAMING_MESSAGE {
                    return Ok(stream::open(self, task, |state| state != TaskState::Working));
                }
                if configuration.and_then(|it| it.return_immediately) != Some(true) {
                    self.until_it_rests(&mut task).await?;
                }
                json!({"task": self.render.task(&task)})
            }
            methods::SUBSCRIBE_TO_TASK => {
                let GetTaskRequest { id, .. } = parse(params)?;
                let task = attempt(|| desk.served_task(&client, &id.into()))?;
                return match task.state.has_ended() {
                    true => Err(A2AError::unsupported_operation("The task has ended. Read it with GetTask.")),
                    false => Ok(stream::open(self, task, TaskState::has_ended)),
                };
            }
            methods::GET_TASK => {
                let GetTaskRequest { id, history_length, .. } = parse(params)?;
                self.keep_history(history_length)?;
                json!(self.render.task(&attempt(|| desk.served_task(&client, &id.into()))?))
            }
            methods::CANCEL_TASK => {
                let CancelTaskRequest { id, .. } = parse(params)?;
                let task =
                    attempt(|| desk.cancel_served(&client, &id.as_str().into())).map_err(
                        |error| match error.code {
                            a2a::error_code::UNSUPPORTED_OPERATION => A2AError::task_not_cancelable(&id),
                            _ => error,
                        },
                    )?;
                json!(self.render.task(&task))
            }
            methods::LIST_TASKS => self.list(parse(params)?)?,
            methods::GET_EXTENDED_AGENT_CARD => {
                return Err(A2AError::unsupported_operation("There is no extended card."));
            }
            push if methods::is_valid(push) => return Err(A2AError::push_notification_not_supported()),
            _ => return Err(A2AError::method_not_found(method)),
        };
        Ok(axum::Json(JsonRpcResponse::success(self.id, result)).into_response())
    }

    fn keep_history(&mut self, length: Option<i32>) -> Answer<()> {
        let length = length.map(usize::try_from).transpose();
        self.render.history =
            length.map_err(|_| A2AError::invalid_params("historyLength cannot be negative."))?;
        Ok(())
    }

    async fn until_it_rests(&self, task: &mut Task) -> Answer<()> {
        let mut pulse = self.shared.pulse.clone();
        while task.state == TaskState::Working {
            pulse.next().await;
            attempt(|| self.shared.desk.refresh_task(task))?;
        }
        Ok(())
    }

    fn list(&mut self, request: ListTasksRequest) -> Answer<Value> {
        self.keep_history(request.history_length)?;
        let size = request.page_size.unwrap_or(USUAL_PAGE);
        let limit = u32::try_from(size).ok().filter(|size| (1..=100).contains(size));
        let filter = ServedFilter {
            context: request.context_id.filter(|context| !context.is_empty()),
            state: request
                .status
                .filter(|state| *state != a2a::TaskState::Unspecified)
                .map(render::state_meant_by),
            changed_since: request.status_timestamp_after.and_then(|at| at.to_rfc3339().parse().ok()),
            after: request.page_token.filter(|token| !token.is_empty()),
            limit: limit.ok_or_else(|| A2AError::invalid_params("pageSize is from 1 to 100."))?,
        };
        let page = attempt(|| self.shared.desk.served_tasks(&self.caller.client, &filter))?;
        let tasks = page.tasks.iter().map(|task| self.render.task(task)).map(|mut task| {
            task.artifacts.take_if(|_| request.include_artifacts != Some(true));
            task
        });
        let (tasks, next) = (tasks.collect::<Vec<_>>(), page.next.unwrap_or_default());
        Ok(json!({"tasks": tasks, "nextPageToken": next, "pageSize": size, "totalSize": page.total}))
    }
}

/// A file is a plan. An address is never fetched.
fn incoming(message: Message) -> Answer<Incoming> {
    let mut incoming = Incoming { text: words_in(&message), ..Incoming::default() };
    payloads(&message).for_each(|payload| replies::read(payload, &mut incoming));
    for part in &message.parts {
        let unsupported = |why: &str| A2AError::new(a2a::error_code::CONTENT_TYPE_NOT_SUPPORTED, why);
        match &part.content {
            PartContent::Url(_) => {
                return Err(unsupported("Countersign fetches no address. Send the plan itself."));
            }
            PartContent::Raw(bytes) => {
                let plan = decode(bytes).map_err(|problem| unsupported(&problem.message))?;
                incoming.reply = Some(Reply::Changes { feedback: String::new(), plan: Some(plan.into()) });
            }
            PartContent::Text(_) | PartContent::Data(_) => {}
        }
    }
    let named = |id: Option<String>| id.filter(|id| !id.is_empty());
    Ok(Incoming {
        message: message.message_id,
        task: named(message.task_id).map(TaskId::from),
        context: named(message.context_id),
        ..incoming
    })
}
