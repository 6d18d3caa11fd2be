//! An agent can propose a goal and follow it. Only a person starts, changes or accepts one.

use super::AgentDesk;
use crate::Result;
use crate::features::goals::{GoalSummary, GoalView, Goals};
use countersign_model::id::GoalId;

impl AgentDesk {
    /// Stores the YAML as a goal that waits in the inbox to be started, whatever status it states.
    pub fn propose_goal(&self, yaml: &str) -> Result<GoalView> {
        let (goal, _) = Goals::of(&self.home).read(yaml.as_bytes())?;
        Goals::of(&self.home).get(&Goals::of(&self.home).create_as(Some(&self.name), &goal)?)
    }

    pub fn goal(&self, id: &GoalId) -> Result<GoalView> {
        Goals::of(&self.home).get(id)
    }

    pub fn goals(&self) -> Result<Vec<GoalSummary>> {
        Goals::of(&self.home).list()
    }
}
