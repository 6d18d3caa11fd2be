//! What a goal adds to the gate, for the runs of its plans.

use super::{Authority, Need, Place, Proposal, Remedy};
use countersign_model::run::WaitReason;
use countersign_model::signed::Grant;

impl Authority {
    /// A refusal that no approval lifts. A tool's own undo only puts back what was there, and always passes.
    pub(super) fn against_goal(&self, place: &Place, proposal: &Proposal) -> Option<Need> {
        let bounds = self.goal.as_ref().filter(|_| proposal.reversing.is_none())?;
        let has_begun = place.state.track(&place.target()).attempts > 0;
        let stop = || bounds.stops_work(place.state.used, has_begun).filter(|_| !place.spot.undo);
        let why = bounds.forbids(&proposal.tool, &proposal.action).or_else(stop)?;
        Some(place.need(
            WaitReason::GoalRule,
            Remedy::NewRun,
            format!("{why} Refused: {}.", proposal.action.sentence),
        ))
    }

    /// A step that does what the goal lists under `approval_required_for` is an approval point.
    pub(super) fn goal_approval(&self, place: &Place, proposal: &Proposal) -> Option<Need> {
        let bounds = self.goal.as_ref().filter(|_| !place.spot.undo)?;
        let (rule, step) = (bounds.asks_approval(&proposal.tool, &proposal.action)?, place.target().step);
        let message = format!("The goal asks for an approval of “{rule}”: {}.", proposal.action.sentence);
        self.unless_granted(place, WaitReason::ApprovalPoint, Grant::ApprovalPoint { step }, message)
    }
}
