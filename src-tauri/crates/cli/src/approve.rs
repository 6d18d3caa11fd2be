//! `approve`, `revoke`, `rehearse` and `signature`.

use crate::args::{Approve, Job, Terms};
use crate::output::{Reply, section, tell};
use crate::{passphrase, plan};
use countersign_core::api::{Choices, Desk, Rehearsal, Rehearsed, Request};
use countersign_core::tools::Preview;
use countersign_core::{Error, Result};
use countersign_model::signed::{Carry, Limits, NAMESPACE};
use serde_json::json;
use std::io::{IsTerminal, stderr};

pub fn approve(desk: &Desk, asked: Approve, json: bool) -> Result<Reply> {
    // What is signed is shown first, unless a program is listening.
    let show = |text: &str| (!json || stderr().is_terminal()).then(|| tell(text));
    let (plan, version) = match (&asked.run, &asked.plan, asked.version) {
        (None, Some(plan), Some(version)) => (plan, version),
        (Some(run), ..) => {
            let request = desk.run_request(run)?;
            show(&section("The run waits because:", request.waits.iter().map(|wait| &wait.message)));
            show(&section(
                "It will then:",
                request.calls.iter().map(|call| format!("{}. {}", call.number, call.sentence)),
            ));
            let approval = desk.approve_run(
                &passphrase::unlock(desk)?,
                run,
                asked.expires,
                &asked.note,
                Some(&request.seen),
            )?;
            let text = format!("Signed: {}\nNext: countersign resume {run}", approval.approval);
            return Reply::new(approval, text);
        }
        _ => return Err(Error::bad_input("usage", "Name a plan and its version, or a run.", "Add --help.")),
    };
    let Terms {
        runs,
        steps,
        bind_rehearsal,
        start_over,
        read_again,
        allow_recipient,
        allow_folder,
        max_amount,
        max_count,
    } = asked.terms;
    let mut choices = Choices::default();
    (choices.inputs, choices.scope, choices.runs) = (asked.inputs.typed()?, steps, runs);
    (choices.expires_in, choices.note) = (asked.expires, asked.note);
    choices.limits = Limits { recipients: allow_recipient, max_amount, max_count, folder: allow_folder };
    choices.carry = match (start_over, read_again) {
        (true, _) => Carry::StartOver,
        (_, true) => Carry::ReadAgain,
        _ => Carry::Keep,
    };
    let request = desk.request(plan, Some(version), &choices.inputs)?;
    request.obstacle.clone().map_or(Ok(()), Err)?;
    show(&describe(&request, choices.carry));
    if bind_rehearsal {
        let rehearsal = desk.rehearse(plan, Some(version), &choices.inputs)?;
        show(&describe_rehearsal(&rehearsal));
        choices.binding = Some(rehearsal.binding);
    }
    let approval = desk.approve(&passphrase::unlock(desk)?, plan, version, &choices, Some(&request.seen))?;
    let lasts = asked.expires.in_words();
    let text = format!(
        "Signed: {}\nRuns allowed: {runs}, within {lasts}.\nNext: countersign run {plan}",
        approval.approval
    );
    let mut json = serde_json::to_value(approval)?;
    json["earlier"] = json!(request.earlier);
    Reply::new(json, text)
}

fn describe(request: &Request, carry: Carry) -> String {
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
                (Carry::StartOver, ..) => "done again",
                (_, false, _) => "the step has changed, so it runs",
                (_, true, true) => "outcome unknown, so the run will ask",
                (_, true, false) => "skipped",
            };
            format!("{} ({fate})", done.sentence)
        });
        text += &section(&format!("Already done by {}, which did not complete", earlier.run), done);
    }
    text
}

pub fn revoke(desk: &Desk, approval: &str) -> Result<Reply> {
    desk.revoke(approval)?;
    Reply::new(json!({"approval": approval, "state": "withdrawn"}), "The approval is withdrawn.")
}

pub fn signature(desk: &Desk, approval: &str) -> Result<Reply> {
    let (signed, person) = (desk.signature(approval)?, desk.setup()?.person);
    let public_key = person.map(|person| person.public_key);
    let json = json!({"statement": signed.statement, "signature": signed.signature, "namespace": NAMESPACE, "public_key": public_key});
    Ok(Reply::new(json, "")?.always_json())
}

pub fn rehearse(desk: &Desk, job: &Job) -> Result<Reply> {
    let rehearsal = desk.rehearse(&job.plan, job.version, &job.inputs.typed()?)?;
    Reply::new(&rehearsal, format!("{}\nNothing was changed.", describe_rehearsal(&rehearsal).trim_start()))
}

fn describe_rehearsal(rehearsal: &Rehearsal) -> String {
    let steps = rehearsal.steps.iter().map(|step| {
        let detail = match &step.outcome {
            Rehearsed::Read { .. } => "This was read.".into(),
            Rehearsed::WouldDo { preview: Some(preview) } => describe_preview(preview),
            Rehearsed::Unknown { reason } => format!("Not known yet. {reason}"),
            Rehearsed::WouldFail { failure } => format!("This would fail. {}", failure.message),
            _ => String::new(),
        };
        format!("{}. {}\n{detail}", step.number, step.sentence).trim_end().to_string()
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
