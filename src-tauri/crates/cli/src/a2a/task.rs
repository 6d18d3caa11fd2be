//! Giving a task to another agent, and following it until it needs a person.

use crate::args::key_and_value;
use crate::output::{FAILED, Reply, WAITING, section, table, tell, words};
use crate::passphrase;
use clap::{Args, Subcommand};
use countersign_agents::a2a::Courier;
use countersign_core::api::Desk;
use countersign_core::features::a2a::{self, Ask, ProductPart, Speaker, TaskState, TaskView};
use countersign_core::features::schedules::bad_timing;
use countersign_core::{Code, Error, Result};
use countersign_model::id::TaskId;
use countersign_model::schedule::Timing;
use std::thread;
use std::time::{Duration, Instant};

const LOOK_EVERY: Duration = Duration::from_millis(100);
/// How long a trouble or a wait that was there already gets to clear.
const SECOND_LOOK: Duration = Duration::from_secs(3);

#[derive(Subcommand)]
pub enum TaskCommand {
    /// Give a task to an agent, and follow it until it ends or needs you
    Give {
        /// The name that `remote list` prints
        agent: String,
        /// What you want done
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// List the unfinished tasks, and the last 50 others
    List,
    /// Show a task as it was last recorded
    Show {
        /// The task's id
        task: TaskId,
    },
    /// Go on following a task, as after you have approved its plan
    Follow {
        /// The task's id
        task: TaskId,
        /// Send a message again that was refused, or whose answer was lost
        #[arg(long)]
        retry: bool,
    },
    /// Answer what the agent asks, and go on following
    Answer(Answer),
    /// Cancel a task, in any phase
    Cancel {
        /// The task's id
        task: TaskId,
    },
}

#[derive(Args)]
pub struct Answer {
    /// The task's id
    task: TaskId,
    /// Words, or ID=ANSWER for each question, or the ids of the chosen items
    answers: Vec<String>,
    /// Accept the proposed schedule (signed)
    #[arg(long, conflicts_with_all = ["answers", "decline", "when"])]
    accept: bool,
    /// Decline the proposed schedule
    #[arg(long, conflicts_with_all = ["answers", "when"])]
    decline: bool,
    /// Accept the schedule at these times instead, such as "every weekday at 09:00" or "0 9 * * 1-5" (signed)
    #[arg(long, conflicts_with = "answers", requires = "zone")]
    when: Option<String>,
    /// The time zone of --when, such as Europe/Berlin
    #[arg(long, requires = "when")]
    zone: Option<String>,
}

pub fn dispatch(desk: &Desk, command: TaskCommand, json: bool) -> Result<Reply> {
    let task = match command {
        TaskCommand::List => return list(desk),
        TaskCommand::Show { task } => return shown(&desk.tasks().get(&task)?),
        TaskCommand::Give { agent, text } => desk.tasks().give(&agent, &text)?,
        TaskCommand::Follow { task, retry } => {
            retry.then(|| desk.tasks().retry(&task)).transpose().map(|_| task)?
        }
        TaskCommand::Answer(given) => answer(desk, given)?,
        TaskCommand::Cancel { task } => {
            desk.tasks().cancel(&task)?;
            let view = follow(desk, &task, true)?;
            return Ok(shown(&view)?.exit(if view.summary.state.has_ended() { 0 } else { WAITING }));
        }
    };
    let view = follow(desk, &task, json)?;
    let exit = match view.summary.state {
        TaskState::Completed => 0,
        state if state.has_ended() => FAILED,
        _ => WAITING,
    };
    Ok(shown(&view)?.exit(exit))
}

fn list(desk: &Desk) -> Result<Reply> {
    let tasks = desk.tasks().list(true)?;
    let peer = |is_served, peer| format!("{} {peer}", if is_served { "from" } else { "to" });
    let rows =
        table(tasks.iter().map(|it| {
            [it.task.to_string(), words(it.state), peer(it.is_served, &it.peer), it.title.clone()]
        }));
    let none = "There are no tasks. Give one with `countersign task give`.";
    Reply::new(&tasks, if rows.is_empty() { none.into() } else { rows.join("\n") })
}

fn answer(desk: &Desk, given: Answer) -> Result<TaskId> {
    let view = desk.tasks().get(&given.task)?;
    let unfit = |message: String| {
        Error::bad_input(Code::BadAnswer, message, "See what is asked with `countersign task show`.")
    };
    let reply = match (view.prompt.map(|prompt| prompt.ask), given.when.zip(given.zone)) {
        (_, Some((when, zone))) => {
            a2a::Reply::Rescheduled { timing: Timing::read(&when, &zone).map_err(bad_timing)? }
        }
        _ if given.accept => a2a::Reply::Yes,
        _ if given.decline => a2a::Reply::No { reason: String::new() },
        (Some(Ask::Selection { .. }), _) => a2a::Reply::Selected { ids: given.answers },
        (Some(Ask::Questions { .. }), _) => {
            let pairs = given.answers.iter().map(|pair| key_and_value(pair)).collect::<Result<_, _>>();
            a2a::Reply::Answers { answers: crate::questions::gathered(pairs.map_err(unfit)?) }
        }
        _ => a2a::Reply::Words { text: given.answers.join(" ") },
    };
    let asked_in = view.asked_in.unwrap_or_default();
    match desk.tasks().answer(None, &given.task, &asked_in, reply.clone()) {
        Err(error) if error.is(Code::SignatureNeeded) => {
            desk.tasks().answer(Some(&passphrase::unlock(desk)?), &given.task, &asked_in, reply)?
        }
        other => other?,
    }
    Ok(given.task)
}

/// Carries the task, or watches the process that does, until it ends or cannot go on by itself.
fn follow(desk: &Desk, task: &TaskId, is_quiet: bool) -> Result<TaskView> {
    let first = desk.tasks().get(task)?;
    if first.summary.is_served || first.summary.state.has_ended() {
        return Ok(first);
    }
    let (courier, started, mut told) =
        (Courier::start_for(desk, task)?, Instant::now(), first.conversation.len());
    loop {
        thread::sleep(LOOK_EVERY);
        let view = desk.tasks().get(task)?;
        let (summary, is_news) = (&view.summary, view.conversation.len() > first.conversation.len());
        let has_settled = started.elapsed() > SECOND_LOOK;
        let rests = match (&summary.trouble, summary.state) {
            (_, state) if state.has_ended() => desk.tasks().is_wound_up(task)?,
            (Some(trouble), _) => trouble.needs_person || has_settled,
            (None, TaskState::Asking) => !desk.tasks().is_decided(task)?,
            (None, TaskState::Held) => is_news || has_settled,
            _ => false,
        };
        if rests {
            courier.finish();
            return desk.tasks().get(task);
        }
        let news = view.conversation.iter().skip(std::mem::replace(&mut told, view.conversation.len()));
        news.filter(|remark| !is_quiet && remark.by != Speaker::Client).for_each(|remark| tell(&remark.text));
    }
}

fn shown(view: &TaskView) -> Result<Reply> {
    let (summary, task) = (&view.summary, &view.summary.task);
    let who = |by| match by {
        Speaker::Desk => "Note",
        Speaker::Client if !summary.is_served => "You",
        Speaker::Agent if summary.is_served => "Countersign",
        _ => &summary.peer,
    };
    let part = |part: &ProductPart| match part {
        ProductPart::Text { text } | ProductPart::Link { url: text } => text.clone(),
        ProductPart::Data { value } => value.to_string(),
        ProductPart::File { name, .. } => format!("The file {name}, which the window can save"),
    };
    let results = view
        .results
        .iter()
        .map(|it| format!("{}\n{}", it.name, it.parts.iter().map(part).collect::<Vec<_>>().join("\n")));
    let asked = view.prompt.as_ref().filter(|_| !summary.is_served).map(|prompt| asking(view, &prompt.ask));
    let trouble = summary.trouble.as_ref().map(|trouble| {
        let retry = if trouble.needs_person { " --retry" } else { "" };
        format!("\n{}\nNext: countersign task follow {task}{retry}\n", trouble.message)
    });
    let text = [
        format!("{} ({task}): {}\n", summary.title, words(summary.state)),
        section("Conversation", view.conversation.iter().map(|it| format!("{}: {}", who(it.by), it.text))),
        section("Results", results),
        trouble.or(asked).unwrap_or_default(),
    ];
    Reply::new(view, text.concat())
}

fn asking(view: &TaskView, ask: &Ask) -> String {
    let (task, plan) = (&view.summary.task, view.plan.as_deref().unwrap_or_default());
    let answer = |how: &str| format!("countersign task answer {task} {how}");
    let (lines, next) = match ask {
        Ask::Words => (Vec::new(), answer("\"…\"")),
        Ask::Questions { questions } => {
            let line = |it: &a2a::Asked| {
                let only_if = it
                    .only_if
                    .as_ref()
                    .map(|it| format!(" (only if {} is {})", it.question, it.answers.join(" or ")));
                format!(
                    "{}: {}{}\n{}",
                    it.question.id,
                    it.question.text,
                    only_if.unwrap_or_default(),
                    it.question.takes()
                )
            };
            (questions.iter().map(line).collect(), answer("ID=ANSWER …"))
        }
        Ask::Selection { items, .. } => (
            table(items.iter().map(|it| [it.id.clone(), it.name.clone(), it.description.clone()])),
            answer("ID …"),
        ),
        Ask::Preview { preview } => {
            let steps =
                (1..).zip(&preview.steps).map(|(number, step)| format!("{number}. {}", step.description));
            let warnings = preview.warnings.iter().map(|warning| format!("Warning: {warning}"));
            (
                steps.chain(warnings).collect(),
                format!("approve the plan {plan}, then countersign task follow {task}"),
            )
        }
        Ask::Schedule { name, wording, .. } => {
            (vec![format!("{name}: {wording}")], answer("--accept, --decline, or --when with --zone"))
        }
    };
    format!("{}\nNext: {next}\n", section(&ask.takes(), lines))
}
