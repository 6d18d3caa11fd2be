//! An agent can propose a goal and follow it. Only a person starts, changes or accepts one.

use super::AgentDesk;
use crate::Result;
use crate::goals::{GoalSummary, GoalView};

impl AgentDesk {
    /// Stores the YAML as a goal that waits in the inbox to be started, whatever status it states.
    pub fn propose_goal(&self, yaml: &str) -> Result<GoalView> {
        let (goal, _) = self.desk.read_goal(yaml.as_bytes())?;
        self.desk.goal(&self.desk.create_goal_as(Some(&self.name), &goal)?)
    }

    pub fn goal(&self, id: &str) -> Result<GoalView> {
        self.desk.goal(id)
    }

    pub fn goals(&self) -> Result<Vec<GoalSummary>> {
        self.desk.goals()
    }
}
