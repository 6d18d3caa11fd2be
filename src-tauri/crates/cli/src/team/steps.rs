//! `step`: a person's step that travels to its owner.

use super::people::Out;
use crate::args::key_and_value;
use crate::form;
use crate::output::{Reply, section, table};
use crate::passphrase::unlock;
use clap::Subcommand;
use countersign_core::api::Desk;
use countersign_core::features::errands::OwnStep;
use countersign_core::runs::refuse_faults;
use countersign_core::{Code, Error, Result};
use countersign_model::id::{ErrandId, RunId};
use serde_json::json;
use std::path::PathBuf;

#[derive(Subcommand)]
pub enum StepCommand {
    /// List the steps that other computers' runs ask of you
    List,
    /// Show one, with its form
    Show {
        /// Its id, as `step list` prints it
        id: ErrandId,
    },
    /// Say that it is done, or answer its form (signed)
    Done {
        /// Its id, as `step list` prints it
        id: ErrandId,
        /// What you did or saw
        #[arg(long, default_value = "", hide_default_value = true)]
        note: String,
        /// An answer, as for `fill`; repeat it for more
        #[arg(long, value_name = "NAME=VALUE", value_parser = key_and_value, conflicts_with = "note")]
        value: Vec<(String, String)>,
        #[command(flatten)]
        file: Out,
    },
    /// Give a step to someone else (signed)
    HandOver {
        /// Its id as `step list` prints it, or with --run its id or number in that run
        step: String,
        /// Who is to do it
        #[arg(long, value_name = "NAME")]
        to: String,
        /// A run at this computer
        #[arg(long, conflicts_with = "out")]
        run: Option<RunId>,
        #[command(flatten)]
        file: Out,
    },
    /// Write a waiting step's file for its owner, where there is no shared folder
    Send {
        /// The run's id
        run: RunId,
        /// The step's id or number
        step: String,
        /// The file to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
}

fn describe(OwnStep { about, is_late, instructions, form, refused, .. }: &OwnStep) -> String {
    let it = &about.heading;
    let due = it.due.iter().map(|due| format!("{due}{}", if *is_late { ", which has passed" } else { "" }));
    let command = format!("step done {}", it.errand);
    format!("{}, from {}\nStep {}: {}\n", it.plan_title, about.from, it.number, it.title)
        + &section("Due", due)
        + &section("Handed over by", &it.handed_over_by)
        + &section("Your last answer was not taken", refused)
        + &section("Instructions", instructions.lines())
        + &form
            .as_ref()
            .map_or(format!("\nNext: countersign {command} --note TEXT"), |it| form::describe(it, &command))
}

fn signed(file: PathBuf) -> Result<Reply> {
    let text = format!("Signed. It counts once {} reaches the run's computer.", file.display());
    Reply::new(json!({ "file": file }), text)
}

pub fn step(desk: &Desk, command: StepCommand) -> Result<Reply> {
    let errands = desk.remote_approval().errands();
    match command {
        StepCommand::List => {
            desk.remote_approval().take_in_arrivals();
            let steps = errands.mine()?;
            let rows = steps.iter().map(|it| &it.heading).map(|it| {
                [
                    it.errand.to_string(),
                    it.plan_title.clone(),
                    it.title.clone(),
                    it.due.clone().unwrap_or_default(),
                ]
            });
            let text =
                if steps.is_empty() { "No step waits for you.".into() } else { table(rows).join("\n") };
            Reply::new(steps, text)
        }
        StepCommand::Show { id } => errands.get(&id).and_then(|step| Reply::new(&step, describe(&step))),
        StepCommand::Done { id, note, value, file } => {
            let typed = value.into_iter().collect();
            desk.remote_approval().take_in_arrivals();
            refuse_faults(&errands.form_faults(&id, &typed)?)?;
            signed(errands.answer(&unlock(desk)?, &id, &note, &typed, file.out.as_deref())?)
        }
        StepCommand::HandOver { step, to, run: Some(run), .. } => {
            desk.runs().hand_over(&unlock(desk)?, &run, &step, &to)?;
            errands.send_round()?;
            Reply::new(json!({ "run": run, "step": step, "to": to }), format!("The step is with {to} now."))
        }
        StepCommand::HandOver { step, to, run: None, file } => {
            let id = ErrandId::from(step);
            errands.get(&id).map_err(|error| match error.is(Code::UnknownStep) {
                true => Error::bad_input(
                    Code::UnknownStep,
                    error.message,
                    "For a run at this computer, add --run.",
                ),
                false => error,
            })?;
            signed(errands.hand_over(&unlock(desk)?, &id, &to, file.out.as_deref())?)
        }
        StepCommand::Send { run, step, out } => {
            let file = errands.save(&run, &step, &out)?;
            let text =
                format!("Wrote {}. Send it to the step's owner, and open their answer.", file.display());
            Reply::new(json!({ "file": file }), text)
        }
    }
}
