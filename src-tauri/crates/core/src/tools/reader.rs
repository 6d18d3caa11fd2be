//! The shape of the tools that only read, and need no connection.

use super::connections::Connection;
use super::{Call, Output, Tool, ToolError};
use countersign_model::plan::Args;
use countersign_model::tool::{Action, ToolSpec};
use serde_json::Value;

pub(super) struct Reader<T = Value> {
    pub(super) spec: ToolSpec,
    pub(super) action: fn(&Args) -> Action,
    pub(super) read: fn(&Call) -> Result<T, ToolError>,
}

impl<T: Into<Output>> Tool for Reader<T> {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn action(&self, with: &Args, _: Option<&Connection>) -> Result<Action, String> {
        Ok((self.action)(with))
    }

    fn run(&self, call: &Call) -> Result<Output, ToolError> {
        (self.read)(call).map(T::into)
    }
}
