//! Countersign as an agent: its card, and JSON-RPC on loopback.

mod guard;
mod methods;
mod render;
mod stream;

use super::background::{Background, Pulse, no_resources};
use super::{CARD_PATH, plan_mode};
use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use countersign_core::api::AgentDesk;
use countersign_core::features::a2a::Phase;
use countersign_core::features::clients::Client;
use countersign_core::{Code, Error, Result};
use countersign_model::id::TaskId;
use guard::Limits;
use serde_json::{Value, json};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;
use tokio::task::block_in_place;

pub const DEFAULT_PORT: u16 = 7450;
pub const TOKEN_VARIABLE: &str = "COUNTERSIGN_A2A_TOKEN";
/// A busy run changes something all the time, and its task need not follow every step.
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

/// Serves for as long as it is kept. Its tasks outlive it, and go on when a server starts again.
pub struct Server {
    address: String,
    background: Background,
}

struct Shared {
    desk: AgentDesk,
    port: u16,
    /// The client of a token that holds for this server only.
    own_client: Option<Client>,
    limits: Limits,
    pulse: Pulse,
}

fn address(port: u16) -> String {
    format!("http://127.0.0.1:{port}")
}

impl Server {
    /// The token in [`TOKEN_VARIABLE`], if that is set.
    pub fn token_from_environment() -> Option<String> {
        std::env::var(TOKEN_VARIABLE)
            .ok()
            .map(|token| token.trim().to_owned())
            .filter(|token| !token.is_empty())
    }

    /// Port 0 takes any that is free. `token` is accepted beside those that a person has given to clients.
    pub fn start(desk: AgentDesk, port: u16, token: Option<&str>) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|cause| {
            let hint = "Choose another port, or close the program that has this one.";
            Error::bad_input(Code::PortTaken, format!("Port {port} cannot be used: {cause}."), hint)
        })?;
        let port =
            listener.set_nonblocking(true).and_then(|()| listener.local_addr()).map_err(no_resources)?.port();
        let background = Background::start(desk.clone())?;
        let own_client = token.map(|token| Client::new("A2A client", token));
        let shared = Shared {
            desk: desk.clone(),
            port,
            own_client,
            limits: Limits::default(),
            pulse: background.pulse(),
        };
        let shared = Arc::new(shared);
        let routes = Router::new()
            .route("/", post(methods::call))
            .route(CARD_PATH, get(card))
            .layer(middleware::from_fn_with_state(shared.clone(), guard::admit))
            .with_state(shared);
        background.spawn(async move {
            let served = async { axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await };
            if let Err(cause) = served.await {
                tracing::error!(%cause, "the A2A server stopped");
            }
        });
        let lister = desk.clone();
        background.tend(move || lister.open_served(), move |task, pulse| work(desk.clone(), task, pulse));
        Ok(Self { address: address(port), background })
    }

    pub(super) fn health(&self) -> Result<()> {
        self.background.health()
    }

    /// Such as `http://127.0.0.1:7450`.
    pub fn address(&self) -> &str {
        &self.address
    }
}

async fn work(desk: AgentDesk, task: TaskId, mut pulse: Pulse) -> Result<()> {
    let Some(mut job) = block_in_place(|| desk.take_served(&task))? else { return Ok(()) };
    while !block_in_place(|| job.advance())? {
        tokio::join!(pulse.next(), tokio::time::sleep(BETWEEN_LOOKS));
    }
    Ok(())
}

/// Written as JSON, since the protocol's own type has no place for `planMode`.
async fn card(State(shared): State<Arc<Shared>>) -> Json<Value> {
    let offer = json!({"supported": true, "phases": Phase::FIVE});
    Json(json!({
        "name": "Countersign",
        "description": "Takes a goal or a plan, has a person sign it, runs exactly that, and returns what it made.",
        "version": env!("CARGO_PKG_VERSION"),
        "supportedInterfaces": [
            {"url": format!("{}/", address(shared.port)), "protocolBinding": "JSONRPC", "protocolVersion": a2a::VERSION},
        ],
        "capabilities": {
            "streaming": true,
            "pushNotifications": false,
            "planMode": offer,
            "extensions": [{
                "uri": plan_mode::URI,
                "description": "Plan Mode: questions, discovery, selection, a preview and a schedule, as data.",
                "required": false,
                "params": offer,
            }],
        },
        "securitySchemes": {"bearer": {"httpAuthSecurityScheme": {"scheme": "Bearer"}}},
        "securityRequirements": [{"schemes": {"bearer": {"list": []}}}],
        "defaultInputModes": ["text/plain", "text/markdown", "application/json"],
        "defaultOutputModes": ["text/plain", "application/json"],
        "skills": [
            {
                "id": "run-plan",
                "name": "Run a plan",
                "description": "Send a plan in Markdown. Its effects wait until a person has signed it.",
                "tags": ["plan", "approval"],
            },
            {
                "id": "plan-goal",
                "name": "Plan a goal and run it",
                "description": "Send a goal in words. Countersign drafts the plan, and a person signs it.",
                "tags": ["goal", "planning", "approval"],
            },
        ],
    }))
}
