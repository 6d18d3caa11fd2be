//! Sending requests, opening files, and answering.

use super::people::Out;
use crate::approve::{ForRun, bind, choices, describe_run_request, for_run};
use crate::args::{Approve, key_and_value};
use crate::outcome::{self, describe_rehearsal};
use crate::output::{Reply, section, table, tell, words};
use crate::passphrase::unlock;
use crate::plan;
use clap::{Args, ValueEnum};
use countersign_core::api::Desk;
use countersign_core::features::letters::{RemoteAnswer, RemoteComment};
use countersign_core::features::remote_approval::{
    Mailbox, OpenedFile, RemoteDecision, RemoteReview, Sending, SentState,
};
use countersign_core::runs::{Ticks, unacknowledged};
use countersign_core::{Code, Error, Result};
use countersign_model::changes::Place;
use countersign_model::id::RequestId;
use countersign_model::outcome::view::OutcomeRef;
use countersign_model::plan::Span;
use serde_json::json;
use std::io::{IsTerminal, stderr};
use std::path::{Path, PathBuf};

const WHEN: &str = "%F %R UTC";

#[derive(Args)]
pub struct Send {
    #[command(flatten)]
    asked: Approve,
    /// Who it is for; repeat it for more [default: everyone else in the team]
    #[arg(long, value_name = "NAME")]
    to: Vec<String>,
    /// How long they have to answer [default: 7d]
    #[arg(long, value_name = "TIME")]
    answer_within: Option<Span>,
    /// Leave out the rehearsal, which shows them the data that the plan reads
    #[arg(long, conflicts_with = "bind_rehearsal")]
    no_rehearsal: bool,
    /// Email the file to each of them, with the account that `notify` names
    #[arg(long)]
    email: bool,
    #[command(flatten)]
    file: Out,
}

#[derive(Clone, Copy, ValueEnum)]
enum Answer {
    Approve,
    /// Ask for changes
    Changes,
    Reject,
    /// Send only the note and comments
    Comment,
    /// Take back your approval
    Withdraw,
}

#[derive(Args)]
pub struct Decide {
    /// The request's id, as `open` printed it
    request: RequestId,
    /// Your answer
    #[arg(long = "as", value_enum)]
    answer: Answer,
    /// A note that is signed with it
    #[arg(long, default_value = "", hide_default_value = true)]
    note: String,
    /// A comment on a step, by its id; repeat it for more
    #[arg(long, value_name = "STEP=TEXT", value_parser = key_and_value)]
    comment: Vec<(String, String)>,
    /// Acknowledge the concerns of the request's outcome
    #[arg(long)]
    accept_concerns: bool,
    #[command(flatten)]
    file: Out,
}

pub fn send(
    desk: &Desk,
    Send { asked, to, answer_within, no_rehearsal, email, file }: Send,
) -> Result<Reply> {
    let (sending, mut choices) = (
        Sending { to, file: file.out, answer_within, rehearse: !no_rehearsal, by_email: email },
        choices(&asked)?,
    );
    // Someone may have joined, changed their key or named a deputy.
    desk.remote_approval().take_in_arrivals();
    let posted = match (&asked.run, &asked.plan, asked.version) {
        (Some(run), ..) => {
            let ForRun { left_out, outcome, .. } = for_run(desk, run, &asked)?;
            desk.remote_approval().send_run(
                &unlock(desk)?,
                run,
                Ticks::of(Some(&left_out), outcome.as_ref()),
                &choices,
                &sending,
            )?
        }
        (None, Some(plan), Some(version)) => {
            desk.library().check_typed_inputs(plan, Some(version), &choices.inputs)?;
            if asked.outcome.bind_rehearsal {
                bind(desk, plan, version, &mut choices, &asked.outcome)?;
            }
            desk.remote_approval().send(&unlock(desk)?, plan, version, &choices, None, &sending)?
        }
        _ => {
            return Err(Error::bad_input(
                Code::Usage,
                "Name a plan and its version, or a run.",
                "Add --help.",
            ));
        }
    };
    let next = if sending.file.is_some() {
        "send them the file, and `countersign open` their decisions"
    } else {
        "countersign collect"
    };
    let text = format!("Wrote {}: {}\nNext: {next}", posted.request, posted.file.display());
    Reply::new(posted, text)
}

pub fn unsend(desk: &Desk, request: &RequestId) -> Result<Reply> {
    desk.remote_approval().cancel_request(request)?;
    Reply::new(json!({"request": request, "state": "closed"}), "The request is cancelled.")
}

fn describe(desk: &Desk, review: &RemoteReview) -> Result<String> {
    let RemoteReview { about, signing, .. } = review;
    let mut text = format!("{}, version {}, from {}\n", about.title, about.version, about.from);
    text += &section(
        "Warning",
        review.record_cut_short.then_some("Their record is shorter than an earlier request showed."),
    );
    text += &section("Their note", Some(&review.note).filter(|note| !note.is_empty()));
    if let Some((version, comparison)) = &review.changes {
        text += &section(
            &format!("Changes since version {version}"),
            comparison.changes.iter().map(|it| &it.sentence),
        );
    }
    text += &plan::describe(&review.assessment);
    text += &section("Only these steps may run", review.scope.iter().flatten());
    for (heading, unknown) in [("Already done", false), ("Already tried, with an unknown outcome", true)] {
        let done = review.earlier.iter().flat_map(|it| &it.done).filter(|it| it.unknown == unknown);
        text += &section(heading, done.map(|it| &it.sentence));
    }
    text += &review.rehearsal.as_ref().map(describe_rehearsal).unwrap_or_default();
    let open =
        desk.remote_approval().open_outcome(&OutcomeRef::Received { request: about.request.clone() })?;
    text += &open.as_ref().map(outcome::describe).unwrap_or_default();
    text += &review.run.as_ref().map(describe_run_request).unwrap_or_default();
    text += &section("Terms", review.terms.iter().map(|(label, value)| format!("{label}: {value}")));
    text +=
        &section("Policy", signing.policy.rules.iter().map(|it| format!("{}. {}", it.sentence, it.detail)));
    text += &section("You sign as the deputy of", &signing.deputy_for);
    text += &section("Before you sign", &signing.notes);
    Ok(text + &section("You cannot approve", signing.obstacle.iter().map(|it| &it.message)))
}

fn review_reply(desk: &Desk, request: &RequestId, mut json: serde_json::Value) -> Result<Reply> {
    let review = desk.remote_approval().review(request)?;
    json["review"] = json!(review);
    Reply::new(
        json,
        format!(
            "{}\nNext: countersign decide {request} --as approve|changes|reject",
            describe(desk, &review)?
        ),
    )
}

pub fn review(desk: &Desk, request: &RequestId) -> Result<Reply> {
    review_reply(desk, request, json!({ "request": request }))
}

fn in_words(opened: &OpenedFile) -> String {
    match opened {
        OpenedFile::Card(card) => format!(
            "{} asks for a key to be added. Have them read out their code, then: countersign team add {} --code CODE",
            card.owner.as_ref().unwrap_or(&card.name),
            card.file.display()
        ),
        OpenedFile::Invitation(it) => format!(
            "{}'s team has added you. Have them read out its code, then: countersign team join {} --code CODE",
            it.from,
            it.file.display()
        ),
        OpenedFile::Team { changes } => format!("The team is up to date. New changes: {changes}."),
        OpenedFile::Request { request, title, .. } => format!("{title}: countersign review {request}"),
        OpenedFile::Decision(answered) => format!("{}: {}", answered.title, answered.message),
        OpenedFile::Step { errand, title, .. } => format!("{title}: countersign step show {errand}"),
        OpenedFile::Reply(it) => {
            format!("{}: {} Go on with: countersign resume {}", it.title, it.message, it.run)
        }
        OpenedFile::Over { message } => format!("Something that you were asked is over. {message}"),
        OpenedFile::Erasure { from, left } => {
            format!("{from} erased the data in a request, and it is erased here too.\n")
                + &section("Not reached", left)
        }
    }
}

pub fn open(desk: &Desk, file: &Path) -> Result<Reply> {
    let opened = match desk.remote_approval().open_file(file, None) {
        Err(error) if error.is(Code::Locked) => desk.remote_approval().open_file(file, Some(&unlock(desk)?)),
        opened => opened,
    };
    match opened? {
        ref opened @ OpenedFile::Request { ref request, .. } => review_reply(desk, request, json!(opened)),
        opened => Reply::new(&opened, in_words(&opened)),
    }
}

pub fn decide(desk: &Desk, asked: Decide, json: bool) -> Result<Reply> {
    let review = desk.remote_approval().review(&asked.request)?;
    // What is signed is shown first, unless a program is listening.
    if !json || stderr().is_terminal() {
        tell(&describe(desk, &review)?);
    }
    let answer = match asked.answer {
        Answer::Approve => RemoteAnswer::Approve,
        Answer::Changes => RemoteAnswer::RequestChanges,
        Answer::Reject => RemoteAnswer::Reject,
        Answer::Comment => RemoteAnswer::Comment,
        Answer::Withdraw => RemoteAnswer::Withdraw,
    };
    let concern = review.outcome.iter().flat_map(|it| &it.concerns).next();
    if let Some(concern) = concern.filter(|_| answer == RemoteAnswer::Approve && !asked.accept_concerns) {
        return Err(unacknowledged(&concern.sentence));
    }
    let comments =
        asked.comment.into_iter().map(|(id, text)| RemoteComment { place: Place::Step { id }, text });
    let decision = RemoteDecision { answer, note: asked.note, comments: comments.collect() };
    let file = desk.remote_approval().decide(
        &unlock(desk)?,
        &asked.request,
        &decision,
        asked.file.out.as_deref(),
    )?;
    let text = format!("Signed. It counts once {} reaches {}.", file.display(), review.about.from);
    Reply::new(json!({"request": asked.request, "answer": answer, "file": file}), text)
}

pub fn shared_folder(desk: &Desk, folder: Option<PathBuf>, off: bool) -> Result<Reply> {
    if off || folder.is_some() {
        desk.remote_approval().set_shared_folder(&unlock(desk)?, folder.as_deref())?;
    }
    let folder = desk.remote_approval().shared_folder()?;
    Reply::new(
        json!({ "folder": folder }),
        folder.as_ref().map_or("There is no shared folder.".into(), |it| it.to_string_lossy()),
    )
}

pub fn collect(desk: &Desk) -> Result<Reply> {
    if desk.remote_approval().shared_folder()?.is_none() {
        return Err(Error::bad_input(
            Code::NoSharedFolder,
            "There is no shared folder.",
            "Choose one with `countersign shared-folder DIR`.",
        ));
    }
    let mut mailbox = Mailbox::default();
    let mut arrived = desk.remote_approval().collect(&mut mailbox)?;
    // A file may have come before the one that brought its sender's key.
    arrived.extend(desk.remote_approval().collect(&mut mailbox)?);
    let (waiting, unused, mut locked) = (mailbox.waiting(), mailbox.unused(), mailbox.locked());
    // Where nobody can give the passphrase, the other files have still arrived.
    if let Some(signer) = (!locked.is_empty()).then(|| unlock(desk).ok()).flatten() {
        arrived.extend(desk.remote_approval().collect_locked(&signer)?);
        locked.clear();
    }
    desk.remote_approval().errands().send_round()?;
    desk.remote_approval().announce_what_is_over()?;
    let mut news: Vec<String> = arrived.iter().chain(&waiting).map(in_words).collect();
    news.dedup();
    let text = section("Arrived", news)
        + &section("Only your passphrase opens", locked.iter().map(|it| it.display().to_string()))
        + &section("Not used", unused.iter().map(|it| format!("{}: {}", it.file, it.reason)));
    let text = if text.is_empty() { "Nothing new has arrived." } else { text.trim_start() };
    Reply::new(json!({"arrived": arrived, "waiting": waiting, "unused": unused, "locked": locked}), text)
}

pub fn approvals(desk: &Desk) -> Result<Reply> {
    let (in_force, sent, received, reminders) = (
        desk.people().in_force(usize::MAX)?,
        desk.remote_approval().sent_requests()?,
        desk.remote_approval().received_requests()?,
        desk.inbox().reminders()?,
    );
    let held = in_force.iter().map(|it| {
        let (title, it) = (it.title.clone(), &it.approval);
        let standing = it.policy.lack().unwrap_or(format!("runs left: {}", it.runs_left));
        [
            it.approval.to_string(),
            title,
            it.by.clone(),
            format!("until {}", it.expires_at.strftime(WHEN)),
            standing,
        ]
    });
    let open = sent.iter().filter(|it| it.state == SentState::Open);
    let open = open
        .map(|it| [it.request.to_string(), it.title.clone(), it.policy.lack().unwrap_or(words(it.state))]);
    let waiting = received
        .iter()
        .filter(|it| it.waits)
        .map(|it| [it.request.to_string(), it.title.clone(), format!("from {}", it.from)]);
    let given = received.iter().filter_map(|it| {
        Some([
            it.request.to_string(),
            it.title.clone(),
            it.covers.clone(),
            it.approved_until
                .map(|until| it.over.clone().unwrap_or(format!("until {}", until.strftime(WHEN))))?,
        ])
    });
    let text = section("Signed", table(held))
        + &section("Sent, and waiting for others", table(open))
        + &section("Waiting for you", table(waiting))
        + &section("Signed by you for other computers", table(given))
        + &section(
            "About to lapse",
            reminders.iter().map(|it| format!("{}, at {}", it.title, it.lapses_at.strftime(WHEN))),
        );
    let text = if text.is_empty() {
        "No approval is in force, and no request is under way."
    } else {
        text.trim_start()
    };
    Reply::new(
        json!({"in_force": in_force, "sent": sent, "received": received, "reminders": reminders}),
        text,
    )
}
