//! `approve`, `revoke`, `rehearse` and `signature`.

use crate::args::{Approve, Job, Terms};
use crate::output::{Reply, section, tell};
use crate::workflow::{describe_batch, describe_readiness};
use crate::{passphrase, plan};
use countersign_core::api::{Choices, Desk};
use countersign_core::runs::{ApprovalView, AskedCall, Rehearsal, Rehearsed, Request, RunRequest};
use countersign_core::tools::Preview;
use countersign_core::{Code, Error, Result};
use countersign_model::id::ApprovalId;
use countersign_model::signed::{Carry, NAMESPACE};
use serde_json::json;
use std::io::{IsTerminal, stderr};

pub fn approve(desk: &Desk, asked: Approve, json: bool) -> Result<Reply> {
    // What is signed is shown first, unless a program is listening.
    let show = |text: &str| (!json || stderr().is_terminal()).then(|| tell(text));
    let (plan, version) = match (&asked.run, &asked.plan, asked.version) {
        (None, Some(plan), Some(version)) => (plan, version),
        (Some(run), ..) => {
            let mut request = desk.approvals().run_request(run)?;
            let left_out = left_out(&request, &asked);
            if !(asked.leave_out.is_empty() && asked.include.is_empty()) {
                request = desk.approvals().batch_request(run, Some(&left_out))?;
            }
            show(&describe_run_request(&request));
            let approval = desk.approvals().approve_batch(
                &passphrase::unlock(desk)?,
                run,
                Some(&left_out),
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
    if asked.terms.bind_rehearsal {
        let rehearsal = desk.runs().rehearse(plan, Some(version), &choices.inputs)?;
        show(&describe_rehearsal(&rehearsal));
        choices.binding = Some(rehearsal.binding);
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

pub fn describe_run_request(request: &RunRequest) -> String {
    let line = |call: &AskedCall| {
        let remarks: String = call.remarks.iter().map(|remark| format!("\n{remark}")).collect();
        format!("{}. {} [{}]{remarks}", call.number, call.sentence, call.risk.label())
    };
    [
        section("The run waits because:", request.waits.iter().map(|wait| &wait.message)),
        request.batch.as_ref().map(describe_batch).unwrap_or_default(),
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

pub fn rehearse(desk: &Desk, job: &Job) -> Result<Reply> {
    let rehearsal =
        desk.runs().rehearse(&job.plan, job.version, &job.inputs.checked(desk, &job.plan, job.version)?)?;
    Reply::new(&rehearsal, format!("{}\nNothing was changed.", describe_rehearsal(&rehearsal).trim_start()))
}

pub fn describe_rehearsal(rehearsal: &Rehearsal) -> String {
    let steps = rehearsal.steps.iter().map(|step| {
        let detail = match &step.outcome {
            Rehearsed::Read { .. } => "This was read.".into(),
            Rehearsed::WouldDo { preview: Some(preview) } => describe_preview(preview),
            Rehearsed::Skipped => "This would be skipped.".into(),
            Rehearsed::Unknown { reason } => format!("Not known yet. {reason}"),
            Rehearsed::WouldFail { failure } => format!("This would fail. {}", failure.message),
            _ => String::new(),
        };
        let among = rehearsal
            .items
            .get(&step.id)
            .map(|count| format!(" (the first of {count} items)"))
            .unwrap_or_default();
        format!("{}. {}{among}\n{detail}", step.number, step.sentence).trim_end().to_string()
    });
    let verdict = |(text, holds): &(String, bool)| {
        format!("{}: {text}", if *holds { "Holds" } else { "Does not hold" })
    };
    section("Rehearsal", steps) + &section("Assumptions", rehearsal.assumptions.iter().map(verdict))
}

fn describe_preview(preview: &Preview) -> String {
    match preview {
        Preview::Diff { diff: text, .. } | Preview::Text { text } => text.clone(),
        Preview::Message { fields, body } => {
            fields.iter().map(|(label, value)| format!("{label}: {value}\n")).collect::<String>() + body
        }
        Preview::Rows { columns, rows, total } => {
            let lines: String = [columns].into_iter().chain(rows).map(|row| row.join(" | ") + "\n").collect();
            format!("{lines}Rows: {total}")
        }
        _ => String::new(),
    }
}

pub fn choices(asked: &Approve) -> Result<Choices> {
    let Terms { runs, steps, bind_rehearsal: _, start_over, read_again } = asked.terms.clone();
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

/// The items of the batch that are left out by default or by choice.
pub fn left_out(request: &RunRequest, asked: &Approve) -> Vec<u32> {
    let rows = request.batch.iter().flat_map(|batch| &batch.tables).flat_map(|table| &table.rows);
    let by_default = rows.filter(|row| row.left_out && !asked.include.contains(&row.packet));

    by_default.map(|row| row.packet).chain(asked.leave_out.iter().copied()).collect()
}

/// What to do next, which depends on whether the policy wants more signatures.
fn next(approval: &ApprovalView, command: &str) -> String {
    match approval.policy.shortfall() {
        Some(why) => format!("{why}\nNext: countersign send, with the same arguments"),
        None => format!("Next: countersign {command}"),
    }
}
