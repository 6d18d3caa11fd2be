//! `approve`, `revoke` and `signature`.

use crate::args::{Approve, OutcomeChoice, Terms};
use crate::outcome::{self, describe_concerns, describe_rehearsal};
use crate::output::{Reply, section, tell};
use crate::workflow::{describe_batch, describe_readiness};
use crate::{passphrase, plan};
use countersign_core::api::{Choices, Desk};
use countersign_core::runs::{ApprovalView, AskedCall, BatchRow, Request, RunRequest, Ticks, unacknowledged};
use countersign_core::{Code, Error, Result};
use countersign_model::id::{ApprovalId, PlanId, RunId};
use countersign_model::outcome::SignedOutcome;
use countersign_model::outcome::view::{OutcomeOf, OutcomeRef};
use countersign_model::signed::{Carry, NAMESPACE};
use serde_json::json;
use std::io::{IsTerminal, stderr};

pub fn approve(desk: &Desk, asked: Approve, json: bool) -> Result<Reply> {
    // What is signed is shown first, unless a program is listening.
    let show = |text: &str| (!json || stderr().is_terminal()).then(|| tell(text));
    let (plan, version) = match (&asked.run, &asked.plan, asked.version) {
        (None, Some(plan), Some(version)) => (plan, version),
        (Some(run), ..) => {
            let ForRun { request, left_out, outcome, text, repeat } = for_run(desk, run, &asked)?;
            show(&text);
            repeat.map_or(Ok(()), |it| Err(unacknowledged(&it)))?;
            let approval = desk.approvals().approve_batch(
                &passphrase::unlock(desk)?,
                run,
                Ticks::of(Some(&left_out), outcome.as_ref()),
                asked.expires,
                &asked.note,
                Some(&request.seen),
            )?;
            let text =
                format!("Signed: {}\n{}", approval.approval, next(&approval, &format!("resume {run}")));
            let mut json = serde_json::to_value(approval)?;
            (json["calls"], json["later"]) = (json!(request.calls), json!(request.later));
            return Reply::new(json, text);
        }
        _ => {
            return Err(Error::bad_input(
                Code::Usage,
                "Name a plan and its version, or a run.",
                "Add --help.",
            ));
        }
    };
    let mut choices = choices(&asked)?;
    desk.library().check_typed_inputs(plan, Some(version), &choices.inputs)?;
    let request = desk.approvals().request(plan, Some(version), &choices.inputs)?;
    request.obstacle.clone().map_or(Ok(()), Err)?;
    show(&describe(&request, choices.carry));
    let is_workflow = request.assessment.steps.iter().any(|step| step.repeated);
    let checks = if is_workflow {
        desk.approvals().readiness(plan, Some(version), &choices.inputs)?
    } else {
        Vec::new()
    };
    if is_workflow {
        show(&describe_readiness(&checks));
    }
    if asked.outcome.bind_rehearsal {
        show(&bind(desk, plan, version, &mut choices, &asked.outcome)?);
    }
    let approval = desk.approve(&passphrase::unlock(desk)?, plan, version, &choices, Some(&request.seen))?;
    let (runs, lasts) =
        (choices.runs, approval.policy.longest.map_or(asked.expires, |it| it.min(asked.expires)).in_words());
    let text = format!(
        "Signed: {}\nRuns allowed: {runs}, within {lasts}.\n{}",
        approval.approval,
        next(&approval, &format!("run {plan}"))
    );
    let mut json = serde_json::to_value(approval)?;
    json["earlier"] = json!(request.earlier);
    json["checks"] = json!(checks);
    Reply::new(json, text)
}

/// Makes the choices those of a signature on the outcome, and gives that in words.
pub fn bind(
    desk: &Desk,
    plan: &PlanId,
    version: u32,
    choices: &mut Choices,
    asked: &OutcomeChoice,
) -> Result<String> {
    let (mut open, rehearsal) = outcome::work_out(desk, &outcome::of_choices(plan, version, choices))?;
    choices.outcome = Some(asked.apply(&mut open));
    let text = describe_rehearsal(&rehearsal) + &outcome::describe(&open);
    choices.binding = Some(rehearsal.binding);
    Ok(text)
}

/// What is signed for a waiting run, and that in words.
pub struct ForRun {
    request: RunRequest,
    pub left_out: Vec<u32>,
    pub outcome: Option<SignedOutcome>,
    text: String,
    /// A program that pays such a list each month must not find it left out without a word.
    repeat: Option<String>,
}

pub fn for_run(desk: &Desk, run: &RunId, Approve { outcome: asked, .. }: &Approve) -> Result<ForRun> {
    let mut request = desk.approvals().run_request(run)?;
    let open = match &request.moved {
        _ if asked.bind_rehearsal => Some(outcome::work_out(desk, &OutcomeOf::Run { run: run.clone() })?.0),
        Some(id) => desk.runs().open_outcome(&OutcomeRef::Draft { id: id.clone() })?,
        None => None,
    };
    if let Some(mut open) = open {
        let outcome = Some(asked.apply(&mut open));
        let waits = section("The run waits because:", request.waits.iter().map(|wait| &wait.message));
        return Ok(ForRun {
            request,
            left_out: Vec::new(),
            outcome,
            text: waits + &outcome::describe(&open),
            repeat: None,
        });
    }
    let rows = request.batch.iter().flat_map(|batch| &batch.tables).flat_map(|table| &table.rows);
    let is_open =
        |row: &&BatchRow| !asked.include.contains(&row.packet) && !asked.leave_out.contains(&row.packet);
    let doubted = rows.clone().filter(is_open).find(|row| row.was_paid && !asked.accept_concerns);
    let doubt = doubted.map(|row| row.warning.clone().unwrap_or_default());
    let by_default = rows.filter(|row| row.left_out && !asked.include.contains(&row.packet));
    let left_out: Vec<u32> =
        by_default.map(|row| row.packet).chain(asked.leave_out.iter().copied()).collect();
    if !(asked.leave_out.is_empty() && asked.include.is_empty()) {
        request = desk.approvals().batch_request(run, Some(&left_out))?;
    }
    let concerns = request.batch.as_ref().map(|_| desk.runs().concerns(run)).transpose()?.unwrap_or_default();
    let text = describe_run_request(&request) + &describe_concerns(&concerns);
    let repeat =
        doubt.map(|doubt| concerns.into_iter().find(|it| it.kind.unticks()).map_or(doubt, |it| it.sentence));
    let repeat = repeat.or(request.repeat.clone().filter(|_| !asked.accept_concerns));
    Ok(ForRun { request, left_out, outcome: None, text, repeat })
}

pub fn describe_run_request(request: &RunRequest) -> String {
    let line = |call: &AskedCall| {
        let remarks = call.remarks.iter().cloned().chain(call.details.iter().map(plan::describe_detail));
        let remarks: String = remarks.map(|remark| format!("\n{remark}")).collect();
        format!("{}. {} [{}]{remarks}", call.number, call.sentence, call.risk.label())
    };
    [
        section("The run waits because:", request.waits.iter().map(|wait| &wait.message)),
        request.batch.as_ref().map(describe_batch).unwrap_or_default(),
        section("Concerns", &request.repeat),
        section("It will then:", request.calls.iter().map(line)),
        section("It will ask again before:", request.later.iter().map(line)),
        section("Without asking, it goes on", &request.limits),
        section("Highest risk of what goes ahead", request.risk.map(|risk| risk.label())),
    ]
    .concat()
}

pub fn describe(request: &Request, carry: Carry) -> String {
    let mut text = format!(
        "{}, version {}\n{}",
        request.version.title,
        request.version.number,
        plan::describe(&request.assessment)
    );
    text += &section("Files that must stay as they are", &request.files);
    if let Some(earlier) = &request.earlier {
        let done = earlier.done.iter().map(|done| {
            let fate = match (carry, done.unchanged, done.unknown) {
                _ if done.repeated => "DONE AGAIN",
                (Carry::StartOver, ..) => "done again",
                (_, false, _) => "the step has changed, so it runs",
                (_, true, true) => "outcome unknown, so the run will ask",
                (_, true, false) => "skipped",
            };
            format!("{} ({fate})", done.sentence)
        });
        text += &section(&format!("Already done by {}", earlier.run), done);
        text += &section("Since that run", &earlier.notes);
    }
    text
}

pub fn revoke(desk: &Desk, approval: &ApprovalId) -> Result<Reply> {
    desk.approvals().revoke(approval)?;
    Reply::new(json!({"approval": approval, "state": "withdrawn"}), "The approval is withdrawn.")
}

pub fn signature(desk: &Desk, approval: &ApprovalId) -> Result<Reply> {
    let (signed, public_key) = desk.approvals().signature(approval)?;
    let json = json!({"statement": signed.statement, "signature": signed.signature, "namespace": NAMESPACE, "public_key": public_key});
    Ok(Reply::new(json, "")?.always_json())
}

pub fn choices(asked: &Approve) -> Result<Choices> {
    if asked.run.is_none() {
        asked.outcome.require_outcome()?;
    }
    let Terms { runs, steps, start_over, read_again } = asked.terms.clone();
    let mut choices = Choices::default();
    (choices.inputs, choices.scope, choices.runs) = (asked.inputs.typed()?, steps, runs);
    (choices.expires_in, choices.note) = (asked.expires, asked.note.clone());
    choices.limits = asked.limits.clone().into();
    choices.carry = match (start_over, read_again) {
        (true, _) => Carry::StartOver,
        (_, true) => Carry::ReadAgain,
        _ => Carry::Keep,
    };
    Ok(choices)
}

/// What to do next, which depends on whether the policy wants more signatures.
fn next(approval: &ApprovalView, command: &str) -> String {
    match approval.policy.shortfall() {
        Some(why) => format!("{why}\nNext: countersign send, with the same arguments"),
        None => format!("Next: countersign {command}"),
    }
}
