//! Where the system has no sandbox, a command runs only if an administrator has signed that it may.

use super::{Authority, Need, Place, Proposal, Remedy};
use crate::tools::{COMMAND, NO_SANDBOX};
use crate::{Code, Error, Result};
use countersign_model::policy::{Policy, Rule};
use countersign_model::run::WaitReason;

pub(crate) fn require_commands_allowed(policy: &Policy) -> Result<()> {
    if NO_SANDBOX.is_none() || policy.allows_commands_without_sandbox() {
        return Ok(());
    }
    Err(Error::refused(
        Code::NoSandbox,
        "This computer has no sandbox to keep a command inside the working folder, so commands are refused.",
        format!(
            "An administrator can allow them with the rule “{}”, in Settings → Policy.",
            Rule::WithoutSandbox
        ),
    ))
}

impl Authority {
    /// For a rule that was removed after the run began, and for a command that a model chose.
    pub(super) fn against_unconfined(&self, place: &Place, proposal: &Proposal) -> Option<Need> {
        let refusal = (proposal.tool == COMMAND).then(|| require_commands_allowed(&self.policy))?.err()?;
        let message = format!("{} {}", refusal.message, refusal.hint);
        Some(place.need(WaitReason::ApprovalMissing, Remedy::Renewal, message))
    }
}
