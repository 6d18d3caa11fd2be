//! Which approval, if any, lets a run start.

use crate::authority::approvals::{self, ApprovalState, Held, terms};
use crate::authority::people::Roster;
use crate::plans::PlanHistory;
use crate::record::Db;
use crate::tools::{COMMAND, Toolbox};
use crate::{Code, Error, Result};
use countersign_model::assess::Assessment;
use countersign_model::id::{ApprovalId, RunId};
use countersign_model::material::is_material;
use countersign_model::plan::Args;
use countersign_model::policy::Stakes;
use countersign_model::schedule::Slot;
use countersign_model::signed::Approval;
use std::path::Path;

/// A run that is asked for.
pub(crate) struct WantedRun<'a> {
    pub history: &'a PlanHistory,
    pub version: u32,
    pub inputs: &'a Args,
    pub slot: Option<&'a Slot>,
    pub folder: &'a str,
    pub assessment: &'a Assessment,
    pub tools: &'a Toolbox,
    pub data_folder: &'a Path,
    /// The time of a schedule that an earlier run was for.
    pub slot_of: &'a dyn Fn(&RunId) -> Result<Option<Slot>>,
}

/// Whether the approval is for this version, or for one that differs from it only cosmetically.
///
/// The stored "cosmetic" mark is not signed, so the two versions are compared again.
pub(crate) fn covers(conn: &Db, history: &PlanHistory, approval: &Approval, version: u32) -> Result<bool> {
    let signed = history.version(Some(approval.version))?;
    if approval.plan != history.plan || signed.content != approval.content || signed.digest != approval.digest
    {
        return Err(Error::altered(format!("Version {} of the plan “{}”", approval.version, history.plan)));
    }
    let (older, newer) = (version.min(signed.number), version.max(signed.number));
    Ok(older == newer
        || (history.replaced_by(older).is_none_or(|next| next > newer)
            && !is_material(&history.content(conn, older)?, &history.content(conn, newer)?)))
}

/// The newest approval that allows the job, or why the newest of all does not. `only` names the one to use.
pub(crate) fn find_approval(
    conn: &Db,
    job: &WantedRun,
    only: Option<&ApprovalId>,
) -> Result<Result<Held, Error>> {
    let mut first_refusal = None;
    for held in approvals::of_plan(conn, &job.history.plan)? {
        let held = held?;
        if only.map_or(!held.is_standing(), |id| *id == held.approval.id) {
            match refusal(conn, job, &held)? {
                None => return Ok(Ok(held)),
                Some(refusal) => first_refusal.get_or_insert(refusal),
            };
        }
    }
    let message = format!("Version {} of “{}” has not been approved.", job.version, job.history.plan);
    Ok(Err(first_refusal.unwrap_or_else(|| unapproved(job, Code::ApprovalMissing, message))))
}

fn unapproved(job: &WantedRun, code: Code, message: String) -> Error {
    let to_approve = Some(Box::new((job.history.plan.clone(), job.history.latest().number)));
    Error { to_approve, ..Error::refused(code, message, "Approve it first.") }
}

fn refusal(conn: &Db, job: &WantedRun, held: &Held) -> Result<Option<Error>> {
    let refuse = |code, message: String| Ok(Some(unapproved(job, code, message)));
    let (by, signed) = (&held.by, held.approval.version);
    let voided = |old: u32| {
        let new = job.history.replaced_by(old).unwrap_or(job.version);
        refuse(
            Code::ApprovalVoided,
            format!("Version {new} changed the plan, so no approval of version {old} counts."),
        )
    };
    match held.state(job.history, conn.now()) {
        ApprovalState::Voided => return voided(signed),
        ApprovalState::Withdrawn => {
            return refuse(Code::ApprovalWithdrawn, format!("{by}'s approval was withdrawn."));
        }
        ApprovalState::Expired => {
            return refuse(Code::ApprovalExpired, format!("{by}'s approval has expired."));
        }
        ApprovalState::Spent => {
            return refuse(Code::ApprovalSpent, format!("{by}'s approval has no runs left."));
        }
        ApprovalState::Live | ApprovalState::Incomplete => {}
    }
    let Some(terms) = held.approval.terms.as_ref() else { return voided(signed) };
    if !covers(conn, job.history, &held.approval, job.version)? {
        return voided(job.version.min(signed));
    }
    if held.is_standing() && !is_due(conn, job, held)? {
        return refuse(
            Code::ApprovalScheduled,
            format!("{by}'s approval is only for the times of its schedule."),
        );
    }
    if !terms.allows(job.inputs, job.slot) {
        let signed: Vec<String> =
            terms.inputs.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        return refuse(
            Code::ApprovalOtherInputs,
            format!("{by} approved other inputs: {}.", signed.join(", ")),
        );
    }
    if terms.folder != job.folder {
        return refuse(
            Code::ApprovalOtherFolder,
            format!("{by} approved it for the working folder {}.", terms.folder),
        );
    }
    let policy = Roster::load(conn)?.policy();
    for step in job.assessment.steps.iter().filter(|step| terms.steps.contains_key(&step.id)) {
        let code = terms::code_in(step, terms, job.tools, job.data_folder);
        let files = step.calls().flat_map(|call| &call.action.bound_files);
        let others: Vec<String> = files.filter(|path| !code.contains_key(*path)).cloned().collect();
        let is_in_scope = terms.scope.as_ref().is_none_or(|scope| scope.contains(&step.id));
        if is_in_scope
            && step.calls().any(|call| call.tool == COMMAND)
            && let Err(refusal) = super::require_commands_allowed(&policy)
        {
            return Ok(Some(refusal));
        }
        let unsigned =
            terms::about_unsigned(terms, step, &terms::unsigned(terms, code)).filter(|_| is_in_scope);
        if let Some(why) = terms::difference(terms, step, &others, job.tools, job.data_folder).or(unsigned) {
            return refuse(Code::ApprovalSetupChanged, why);
        }
    }
    let stakes = Stakes::of_run(job.assessment, Some(terms)).paying(held.approval.stakes.paid);
    let shortfall = held.verdict.shortfall();
    let [policy, _] = policy.by_reach();
    Ok(shortfall.or_else(|| super::policy::shortfall(&policy, held, &stakes, conn.now())).map(|why| {
        let hint =
            "Send the request to those who have yet to sign, or ask an administrator about the policy.";
        Error::refused(Code::Policy, why, hint)
    }))
}

/// Whether the job is for a time that has come, and that is later than the last one that the approval was used for.
fn is_due(conn: &Db, job: &WantedRun, held: &Held) -> Result<bool> {
    let last = held.runs.last().map(|run| (job.slot_of)(run)).transpose()?.flatten();
    Ok(job.slot.is_some_and(|slot| slot.due <= conn.now() && last.is_none_or(|last| last.due < slot.due)))
}
