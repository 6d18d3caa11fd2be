//! Both directions, as features that a host plugs into its supervisor.

use super::{Courier, Server};
use countersign_core::Result;
use countersign_core::api::Desk;
use countersign_core::features::contract::{Feature, Pass};
use countersign_core::record::changes::Topic;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Carries the tasks that are given to other agents. It has no thread until there is one.
pub struct Giving {
    desk: Desk,
    /// Whether the tasks have been looked at since they last changed.
    has_looked: bool,
    courier: Option<Courier>,
}

impl Giving {
    pub fn new(desk: &Desk) -> Self {
        Self { desk: desk.clone(), has_looked: false, courier: None }
    }
}

impl Feature for Giving {
    fn trouble(&self) -> &'static str {
        "A task for another agent could not go on"
    }

    fn due(&mut self, pass: &mut Pass) -> Result<()> {
        self.has_looked &= !pass.has_changed(Topic::Tasks);
        if self.courier.is_none() && !self.has_looked && !self.desk.tasks().open_given()?.is_empty() {
            self.courier = Some(Courier::start(&self.desk)?);
        }
        self.has_looked = true;
        self.courier.as_ref().map_or(Ok(()), Courier::health)
    }
}

/// The server's port, and the server or why it did not start.
type Started = (u16, Result<Server>);

/// Keeps the server as a person has set it. Its clones share that server.
#[derive(Clone)]
pub struct Serving {
    desk: Desk,
    /// `None` while it is switched off.
    started: Arc<Mutex<Option<Started>>>,
}

impl Serving {
    pub fn new(desk: &Desk) -> Self {
        Self { desk: desk.clone(), started: Arc::default() }
    }

    fn started(&self) -> MutexGuard<'_, Option<Started>> {
        self.started.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts or stops the server to match the setting, and gives its address. One that failed to start is tried again.
    pub fn match_setting(&self) -> Result<Option<Result<String>>> {
        let (mut started, port) = (self.started(), self.desk.tasks().clients().serving()?.port);
        if !started.as_ref().is_some_and(|(used, server)| Some(*used) == port && server.is_ok()) {
            let token = Server::token_from_environment();
            *started =
                port.map(|port| (port, Server::start(self.desk.for_agent(""), port, token.as_deref())));
        }
        Ok(started.as_ref().map(|(_, it)| it.as_ref().map(|it| it.address().into()).map_err(Clone::clone)))
    }
}

impl Feature for Serving {
    fn trouble(&self) -> &'static str {
        "Tasks from other agents cannot be served"
    }

    fn due(&mut self, pass: &mut Pass) -> Result<()> {
        if pass.has_changed(Topic::Settings) {
            self.match_setting()?;
        }
        self.started().as_ref().map_or(Ok(()), |(_, server)| server.as_ref().map_err(Clone::clone)?.health())
    }
}
