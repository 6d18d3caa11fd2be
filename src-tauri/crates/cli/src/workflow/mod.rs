//! The commands for runs that fan out, and for going over a run again.

mod words;

pub use words::{describe_batch, describe_counts, describe_readiness};

use crate::args::{Job, OutcomeChoice, Watch};
use crate::output::{FAILED, Reply, section, table, tell};
use crate::{approve, open_desk, outcome, passphrase, run, show};
use clap::{Args, Subcommand, ValueEnum};
use countersign_core::api::{Choices, Desk, StartOptions};
use countersign_core::features::examples::Practice;
use countersign_core::runs::{PacketQuery, PacketStatus};
use countersign_core::{Code, Error, Result};
use countersign_model::id::RunId;
use countersign_model::signed::Carry;
use serde_json::json;
use std::io::{IsTerminal, stderr};

#[derive(Subcommand)]
pub enum WorkflowCommand {
    /// Check a plan before approval: permissions, policy, sources and budget
    Ready(Job),
    /// Show the batch that a run waits to have approved
    Batch {
        /// The run's id
        run: RunId,
        /// Only the items that hold these words
        #[arg(long, default_value = "", hide_default_value = true, value_name = "WORDS")]
        search: String,
    },
    /// Report on a run's repeated steps: results, conflicts, failures, gaps and evidence
    Report {
        /// The run's id
        run: RunId,
    },
    /// List the items of a repeated step, or show one
    Packets(Packets),
    /// Give the lost result of a step that happened, then go on with the run (signed)
    Supply(run::Supply),
    /// Show what a waiting step asks a person
    Form(crate::form::Step),
    /// Answer a step that asks for values, then go on with the run
    Fill(crate::form::Fill),
    /// Sign and start a run that does only what failed or was not reached
    Retry(Ended),
    /// Sign and start a run that reuses the results before a step, and does the rest anew
    Rerun {
        #[command(flatten)]
        rerun: Ended,
        /// The id or number of the first step to do anew
        #[arg(long, value_name = "STEP")]
        from: String,
    },
    /// Step through a past run from its record, with no effects
    Replay {
        /// The run's id
        run: RunId,
        /// Show the run as it stood after this moment
        #[arg(long, value_name = "N")]
        at: Option<u32>,
    },
    /// Serve a practice shop for the refund example, until stopped
    Practice,
}

#[derive(Args)]
pub struct Packets {
    /// The run's id
    run: RunId,
    /// The step's id or number
    step: String,
    /// Show the steps of this item, by its number
    #[arg(conflicts_with_all = ["status", "search"])]
    item: Option<u32>,
    /// Only the items in this state
    #[arg(long, value_enum)]
    status: Option<Status>,
    /// Only the items that hold these words
    #[arg(long, default_value = "", hide_default_value = true, value_name = "WORDS")]
    search: String,
}

#[derive(Clone, Copy, ValueEnum)]
enum Status {
    Pending,
    Done,
    Failed,
    Skipped,
    LeftOut,
    OutcomeUnknown,
}

#[derive(Args)]
pub struct Ended {
    /// The id of the run that has ended
    run: RunId,
    /// Read the lists and other data afresh; items that succeeded are still not done again
    #[arg(long)]
    read_again: bool,
    #[command(flatten)]
    outcome: OutcomeChoice,
    #[command(flatten)]
    watch: Watch,
}

pub fn dispatch(command: WorkflowCommand, json: bool) -> Result<Reply> {
    let desk = open_desk()?;
    match command {
        WorkflowCommand::Ready(job) => {
            let checks = desk.approvals().readiness(
                &job.plan,
                job.version,
                &job.inputs.checked(&desk, &job.plan, job.version)?,
            )?;
            let ok = checks.iter().all(|check| check.ok);
            let reply =
                Reply::new(json!({ "ok": ok, "checks": checks }), describe_readiness(&checks).trim_start())?;
            Ok(reply.exit(if ok { 0 } else { FAILED }))
        }
        WorkflowCommand::Form(step) => crate::form::show(&desk, &step),
        WorkflowCommand::Fill(asked) => crate::form::fill(&desk, &asked, json),
        WorkflowCommand::Supply(asked) => run::supply(&desk, &asked, json),
        WorkflowCommand::Batch { run, search } => {
            let mut batch = desk.approvals().run_request(&run)?.batch.ok_or_else(|| {
                Error::bad_input(
                    Code::NoBatch,
                    "The run does not wait for a batch.",
                    "See what it waits for with `countersign show`.",
                )
            })?;
            let search = search.to_lowercase();
            for table in &mut batch.tables {
                table.rows.retain(|row| {
                    let text = format!("{} {}", row.label, row.cells.join(" ")).to_lowercase();
                    search.split_whitespace().all(|word| text.contains(word))
                });
            }
            let next = format!("Next: countersign approve --run {run} [--leave-out N,…]");
            let (concerns, mut json) = (desk.runs().concerns(&run)?, serde_json::to_value(&batch)?);
            json["concerns"] = json!(concerns);
            let text = describe_batch(&batch) + &outcome::describe_concerns(&concerns);
            Reply::new(json, format!("{}\n{next}", text.trim_start()))
        }
        WorkflowCommand::Report { run } => {
            let steps = desk.runs().report(&run, None)?;
            let text = steps.iter().map(words::describe_report).collect::<Vec<_>>().join("\n");
            Reply::new(
                json!({ "run": run, "steps": steps }),
                if steps.is_empty() { "The run has no repeated step." } else { &text },
            )
        }
        WorkflowCommand::Packets(asked) => packets(&desk, asked),
        WorkflowCommand::Retry(rerun) => again(&desk, &rerun, None, json),
        WorkflowCommand::Rerun { rerun, from } => again(&desk, &rerun, Some(&from), json),
        WorkflowCommand::Replay { run, at: Some(position) } => {
            let replay = desk.runs().replay(&run, position)?;
            Reply::new(&replay, format!("{}\n{}", replay.moment.sentence, show::steps(&replay.run.steps)))
        }
        WorkflowCommand::Replay { run, at: None } => {
            let moments = desk.runs().moments(&run)?;
            let rows = moments
                .iter()
                .map(|it| [it.position.to_string(), format!("{:.0}", it.at), it.sentence.clone()]);
            Reply::new(&moments, table(rows).join("\n"))
        }
        WorkflowCommand::Practice => practice(&desk, json),
    }
}

fn packets(desk: &Desk, Packets { run, step, item, status, search }: Packets) -> Result<Reply> {
    if let Some(item) = item {
        let steps = desk.runs().packet(&run, &step, item, None)?;
        let lines = steps.iter().map(|step| format!("{}. {}\n{}", step.number, step.sentence, step.output));
        return Reply::new(&steps, show::steps(&steps).trim_start().to_string() + &section("Results", lines));
    }
    let mut query = PacketQuery::default();
    query.search = search;
    query.status = status.map(|status| match status {
        Status::Pending => PacketStatus::Pending,
        Status::Done => PacketStatus::Done,
        Status::Failed => PacketStatus::Failed,
        Status::Skipped => PacketStatus::Skipped,
        Status::LeftOut => PacketStatus::LeftOut,
        Status::OutcomeUnknown => PacketStatus::OutcomeUnknown,
    });
    let page = desk.runs().packets(&run, &step, &query)?;
    Reply::new(
        &page,
        format!("{}\n{}", describe_counts(page.counts), section("Items", words::rows(&page.rows))),
    )
}

fn again(desk: &Desk, asked: &Ended, from: Option<&str>, json: bool) -> Result<Reply> {
    let rerun = desk.runs().rerun(&asked.run, from)?;
    let carry = if asked.read_again { Carry::ReadAgain } else { Carry::Keep };
    let mut options = StartOptions::default();
    (options.inputs, options.again, options.carry) = (rerun.inputs.clone(), Some(rerun.again.clone()), carry);
    if rerun.needs_approval {
        let request = desk.approvals().request_again(
            &rerun.plan,
            Some(rerun.version),
            &rerun.inputs,
            Some(&rerun.again),
        )?;
        request.obstacle.clone().map_or(Ok(()), Err)?;
        let mut choices = Choices::default();
        (choices.inputs, choices.again, choices.carry) = (rerun.inputs, Some(rerun.again), carry);
        let mut text = approve::describe(&request, carry);
        asked.outcome.require_outcome()?;
        if asked.outcome.bind_rehearsal {
            text += &approve::bind(desk, &rerun.plan, rerun.version, &mut choices, &asked.outcome)?;
        }
        if !json || stderr().is_terminal() {
            tell(&text);
        }
        let signed = desk.approve(
            &passphrase::unlock(desk)?,
            &rerun.plan,
            rerun.version,
            &choices,
            Some(&request.seen),
        )?;
        options.approval = Some(signed.approval);
    }
    run::drive(desk, desk.start(&rerun.plan, &options)?, asked.watch.mode(json), None)
}

fn practice(desk: &Desk, json: bool) -> Result<Reply> {
    let practice = match desk.examples().start_practice(None) {
        Err(error) if error.is(Code::SignatureNeeded) => {
            desk.examples().start_practice(Some(&passphrase::unlock(desk)?))?
        }
        outcome => outcome?,
    };
    let saved = desk.examples().open(Practice::EXAMPLE)?;
    let (plan, version) = (&saved.plan, saved.version);
    let text = format!(
        "The practice shop is open, and its files are in {}. Leave this running, and in another terminal:\n\
         \x20 countersign approve {plan} --version {version}\n  countersign run {plan}",
        practice.folder.display()
    );
    Reply::new(json!({ "plan": plan, "version": version, "folder": practice.folder }), text)?.print(json);
    loop {
        std::thread::park();
    }
}
