//! What every request passes first: its Host and Origin, its token, and the rate.

use super::Shared;
use crate::a2a::CARD_PATH;
use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use countersign_core::Result;
use countersign_core::features::clients::Client;
use serde_json::json;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::block_in_place;

const BURST: f64 = 120.0;
const PER_SECOND: f64 = 10.0;
const MOST_AT_ONCE: usize = 64;

/// One allowance for each client, and one that all callers without a token share.
#[derive(Default)]
pub(super) struct Limits(Mutex<HashMap<String, Allowance>>);

struct Allowance {
    left: f64,
    counted_at: Instant,
    places: Arc<Semaphore>,
}

/// A client, and its place among its calls under way. A stream keeps the place until it closes.
#[derive(Clone)]
pub(super) struct Caller {
    pub client: Client,
    _place: Arc<OwnedSemaphorePermit>,
}

impl Limits {
    fn all(&self) -> MutexGuard<'_, HashMap<String, Allowance>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn spend(&self, who: &str) -> Option<OwnedSemaphorePermit> {
        let (mut all, now) = (self.all(), Instant::now());
        let fresh =
            || Allowance { left: BURST, counted_at: now, places: Arc::new(Semaphore::new(MOST_AT_ONCE)) };
        let allowance = all.entry(who.into()).or_insert_with(fresh);
        let earned = now.duration_since(allowance.counted_at).as_secs_f64() * PER_SECOND;
        (allowance.left, allowance.counted_at) = ((allowance.left + earned).min(BURST), now);
        (allowance.left >= 1.0).then(|| allowance.left -= 1.0)?;
        allowance.places.clone().try_acquire_owned().ok()
    }
}

pub(super) fn refusal(status: StatusCode, message: &str) -> Response {
    let error = json!({"code": a2a::error_code::INVALID_REQUEST, "message": message});
    (status, axum::Json(json!({"jsonrpc": "2.0", "id": null, "error": error}))).into_response()
}

pub(super) async fn admit(State(shared): State<Arc<Shared>>, mut request: Request, next: Next) -> Response {
    if !is_addressed_here(request.headers(), shared.port) {
        return refusal(StatusCode::FORBIDDEN, "The Host or the Origin is not this server's own.");
    }
    let client = match block_in_place(|| client_of(&shared, request.headers())) {
        Ok(client) => client,
        Err(error) => return refusal(StatusCode::SERVICE_UNAVAILABLE, &error.message),
    };
    let Some(place) = shared.limits.spend(client.as_ref().map_or("", Client::id)) else {
        let message = "Too many requests. A client gets 10 a second, and 64 under way at once.";
        return ([(RETRY_AFTER, "1")], refusal(StatusCode::TOO_MANY_REQUESTS, message)).into_response();
    };
    match client {
        Some(client) => drop(request.extensions_mut().insert(Caller { client, _place: Arc::new(place) })),
        None if request.uri().path() == CARD_PATH => {}
        None => {
            let message = "Send `Authorization: Bearer TOKEN`, with a token that Countersign knows.";
            return ([(WWW_AUTHENTICATE, "Bearer")], refusal(StatusCode::UNAUTHORIZED, message))
                .into_response();
        }
    }
    next.run(request).await
}

/// A web page can reach loopback under a name of its own, and only these two headers give it away.
fn is_addressed_here(headers: &HeaderMap, port: u16) -> bool {
    let is_own = |value: &axum::http::HeaderValue, scheme: &str| {
        let mut own = ["127.0.0.1", "localhost"].iter().map(|host| format!("{scheme}{host}:{port}"));
        own.any(|own| value.as_bytes().eq_ignore_ascii_case(own.as_bytes()))
    };
    headers.contains_key(HOST)
        && headers.get_all(HOST).iter().all(|host| is_own(host, ""))
        && headers.get_all(ORIGIN).iter().all(|origin| is_own(origin, "http://"))
}

fn client_of(shared: &Shared, headers: &HeaderMap) -> Result<Option<Client>> {
    let credentials =
        headers.get(AUTHORIZATION).and_then(|value| str::from_utf8(value.as_bytes()).ok()?.split_once(' '));
    let Some((_, token)) = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
        return Ok(None);
    };
    let own = shared.own_client.clone().filter(|own| own.has_token(token.trim()));
    Ok(shared.desk.client_with(token.trim())?.or(own))
}
