//! The page on this computer that the browser comes back to.

use crate::tools::ToolError;
use crate::tools::net::{self, Deadline};
use axum::Router;
use axum::http::{StatusCode, Uri};
use std::collections::HashMap;
use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;
use tokio::sync::mpsc;

const LOOK_EVERY: Duration = Duration::from_millis(100);
/// For the page to reach the browser.
const LAST_MOMENT: Duration = Duration::from_millis(200);

pub(super) struct Doorway {
    listener: TcpListener,
    pub port: u16,
}

impl Doorway {
    pub(super) fn open(port: Option<u16>) -> Result<Self, ToolError> {
        let open = || {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port.unwrap_or(0)))?;
            listener.set_nonblocking(true)?;
            Ok(Self { port: listener.local_addr()?.port(), listener })
        };
        open().map_err(closed)
    }

    /// The values that the browser brings back with this `state`. `None` if nobody came in time.
    pub(super) fn wait(
        self,
        state: &str,
        deadline: Deadline,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Option<HashMap<String, String>>, ToolError> {
        let ((sender, mut arrivals), state) = (mpsc::unbounded_channel(), state.to_owned());
        let page = move |uri: Uri| {
            let query = uri.query().unwrap_or_default().as_bytes();
            let values: HashMap<String, String> = url::form_urlencoded::parse(query).into_owned().collect();
            // Any page or program on this computer can call the port. Only the provider knows the state.
            let is_ours = values.get("state") == Some(&state) && sender.send(values).is_ok();
            std::future::ready(match is_ours {
                true => (StatusCode::OK, "You can close this page, and go back to Countersign."),
                false => (StatusCode::BAD_REQUEST, "This is not the sign-in that Countersign waits for."),
            })
        };
        net::block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener).map_err(closed)?;
            tokio::spawn(axum::serve(listener, Router::new().fallback(page)).into_future());
            while !deadline.has_passed() && !is_cancelled() {
                if let Ok(values) = tokio::time::timeout(LOOK_EVERY, arrivals.recv()).await {
                    tokio::time::sleep(LAST_MOMENT).await;
                    return Ok(values);
                }
            }
            Ok(None)
        })
    }
}

fn closed(cause: std::io::Error) -> ToolError {
    ToolError::not_done(
        format!("The browser could not come back to Countersign: {cause}."),
        "Close whatever uses that port, such as another sign-in.",
    )
}
