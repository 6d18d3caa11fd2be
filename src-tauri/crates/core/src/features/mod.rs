//! Each feature owns its tables and events, and has its calls on a handle of its own. None uses another in a circle.

pub mod a2a;
pub mod agents;
pub mod clients;
pub mod connections;
pub mod contract;
pub mod drafts;
pub mod errands;
pub mod evidence;
pub mod examples;
pub mod goals;
pub mod history;
pub mod installation;
pub mod intake;
pub mod letters;
pub mod library;
pub mod maintenance;
pub mod planner;
pub mod questions;
pub mod remote_approval;
pub mod review;
pub mod schedules;
pub mod team;
pub mod telling;
mod verify;

pub use verify::Verification;
pub(crate) use verify::verify;

use crate::home::{Home, Hooks};
use contract::Feature;

/// Those that have background work, or anything for the inbox. Both ask them in this order.
pub(crate) fn all(home: &Home) -> Vec<Box<dyn Feature>> {
    vec![
        Box::new(questions::Questions::of(home)),
        Box::new(remote_approval::SharedFolder::of(home)),
        Box::new(connections::Connections::of(home)),
        Box::new(errands::Rounds::of(home)),
        Box::new(a2a::Tasks::of(home)),
        Box::new(goals::Goals::of(home)),
        Box::new(schedules::Timetable::of(home)),
        Box::new(planner::Plannings::of(home)),
        Box::new(intake::Folders::of(home)),
        Box::new(maintenance::Routine::of(home)),
    ]
}

pub(crate) static HOOKS: Hooks = Hooks {
    goal_of_plan: goals::of_plan,
    goal_bounds: goals::bounds,
    goal_planning_began: goals::planning_began,
    goal_planned: goals::adopt,
    chosen_job: schedules::chosen_job,
    take_in_arrivals: |home| remote_approval::RemoteApproval::of(home).take_in_arrivals(),
    follow_erasures: |home| maintenance::Maintenance::of(home).follow_notices(),
    alterations: |home| Ok(verify(home)?.problems),
};
