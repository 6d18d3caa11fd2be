//! The commands and their help.

use crate::progress::Mode;
use clap::{Args, Parser, Subcommand, ValueEnum};
use countersign_core::Code;
use countersign_model::id::{ApprovalId, PlanId, RunId};
use countersign_model::plan::{Money, Span};
use std::collections::BTreeMap;
use std::path::PathBuf;

const AFTER_HELP: &str = "\
Environment:
  COUNTERSIGN_HOME             the data folder
  COUNTERSIGN_PASSPHRASE_FILE  a file that holds the passphrase, instead of asking for it

Exit status:
  0 done, 1 the run or the verification failed, 2 bad usage or input,
  3 refused to start, 4 the run waits for a person";

/// Read a plan, sign one exact version, and run only what was signed.
#[derive(Parser)]
#[command(name = "countersign", version, after_help = AFTER_HELP)]
pub struct Cli {
    /// Print one JSON value on standard output, also for an error
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Program,
}

#[derive(Subcommand)]
pub enum Program {
    #[command(flatten)]
    Command(Box<Command>),
    #[command(flatten)]
    Protocol(crate::agents::Protocol),
}

#[derive(Subcommand)]
pub enum Command {
    /// Make your signing key and choose the working folder
    Init {
        /// Your name, as approvals will show it
        #[arg(long)]
        name: String,
        /// The folder that file and command steps stay inside
        #[arg(long, value_name = "DIR")]
        workspace: PathBuf,
    },
    /// Show or change a working folder (a change is signed)
    Folder(Folder),
    /// Make plans from goals; check, import, export and compare them
    #[command(subcommand)]
    Plan(crate::plan::PlanCommand),
    /// Add, test and remove the connections that plans can name (a change is signed)
    #[command(subcommand)]
    Connection(Box<crate::connections::ConnectionCommand>),
    /// List the tools that steps can call, or show what one takes and gives
    Tools {
        /// Such as file.write
        name: Option<String>,
    },
    /// List all that waits for a person
    Inbox,
    /// List the questions that planners and agents wait to have answered
    Questions {
        /// List those that are kept with this plan instead, with their answers
        #[arg(long)]
        plan: Option<PlanId>,
    },
    /// Answer a planner's or an agent's questions
    Answer(crate::questions::Answer),
    /// Do a plan's reads for real and show its outcome: every effect, the totals and any concerns
    Rehearse(Job),
    /// Sign a version of a plan, or what a run waits for
    Approve(Box<Approve>),
    /// Withdraw an approval; a run under it stops before its next effect
    Revoke {
        /// The id that `approve` printed
        approval: ApprovalId,
    },
    /// Print an approval's statement, signature and public key, to check them with ssh-keygen
    Signature {
        /// The id that `approve` printed
        approval: ApprovalId,
    },
    /// Run an approved plan
    Run {
        #[command(flatten)]
        job: Job,
        #[command(flatten)]
        watch: Watch,
    },
    /// Go on with a run that was interrupted, paused or waiting
    Resume {
        /// The run's id
        run: RunId,
        #[command(flatten)]
        watch: Watch,
    },
    /// Tick off a person's step or answer an unknown outcome, then go on with the run
    Settle(Settle),
    /// Pause a run after the step that is under way
    Pause {
        /// The run's id
        run: RunId,
    },
    /// End a run, breaking off the step that is under way
    Cancel {
        /// The run's id
        run: RunId,
    },
    /// Take a run that ended with failures out of the inbox
    Dismiss {
        /// The run's id
        run: RunId,
    },
    /// Stop everything: break off and pause every run that is under way
    StopAll,
    /// Undo a run's steps, last first (signed)
    Rollback {
        /// The run's id
        run: RunId,
        /// Only show what would be undone and what would remain
        #[arg(long)]
        preview: bool,
        #[command(flatten)]
        watch: Watch,
    },
    /// Show a run: its steps, what it waits for, and its audit summary
    Show {
        /// The run's id
        run: RunId,
    },

    /// Connect Claude, Cursor, Codex or Gemini CLI, so that its plans arrive in the inbox
    #[command(subcommand)]
    Agent(crate::agents::AgentCommand),
    #[command(flatten)]
    A2a(crate::a2a::A2aCommand),
    #[command(flatten)]
    Goals(crate::goals::GoalsCommand),
    #[command(flatten)]
    History(crate::history::HistoryCommand),
    #[command(flatten)]
    Schedules(crate::schedules::SchedulesCommand),
    #[command(flatten)]
    Team(crate::team::TeamCommand),
    #[command(flatten)]
    Workflow(crate::workflow::WorkflowCommand),
    #[command(flatten)]
    System(crate::system::SystemCommand),
    /// Check that the record, or an evidence pack, and every signature are as they were written
    Verify(crate::team::Verify),
}

#[derive(Args)]
pub struct Folder {
    /// The new working folder
    #[arg(value_name = "DIR")]
    pub folder: Option<PathBuf>,
    /// For this plan alone
    #[arg(long)]
    pub plan: Option<PlanId>,
    /// Let the plan use the common folder again
    #[arg(long, requires = "plan", conflicts_with = "folder")]
    pub reset: bool,
}

#[derive(Args)]
pub struct Job {
    /// The plan's id
    pub plan: PlanId,
    /// The version [default: the latest]
    #[arg(long, value_name = "N")]
    pub version: Option<u32>,
    #[command(flatten)]
    pub inputs: Inputs,
}

#[derive(Args)]
pub struct Inputs {
    /// A value for one of the plan's inputs; repeat it for more
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    input: Vec<(String, String)>,
}

impl Inputs {
    /// For this plan, which knows those that are numbers.
    pub fn checked(
        &self,
        desk: &countersign_core::api::Desk,
        plan: &PlanId,
        version: Option<u32>,
    ) -> countersign_core::Result<BTreeMap<String, String>> {
        let typed = self.typed()?;
        desk.library().check_typed_inputs(plan, version, &typed)?;
        Ok(typed)
    }

    pub fn typed(&self) -> countersign_core::Result<BTreeMap<String, String>> {
        let mut typed = BTreeMap::new();
        for (key, value) in &self.input {
            if typed.insert(key.clone(), value.clone()).is_some_and(|other| other != *value) {
                let message = format!("The input “{key}” is given twice, with different values.");
                return Err(countersign_core::Error::bad_input(Code::Inputs, message, "Give it once."));
            }
        }
        Ok(typed)
    }
}

pub fn key_and_value(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().into(), value.into()))
}

#[derive(Args)]
pub struct Approve {
    /// The plan's id
    #[arg(required_unless_present = "run", requires = "version")]
    pub plan: Option<PlanId>,
    /// The exact version that you have read
    #[arg(long, value_name = "N")]
    pub version: Option<u32>,
    /// Sign what this run waits for, instead of a plan
    #[arg(long, conflicts_with_all = ["plan", "version", "input", "Terms", "LimitArgs"])]
    pub run: Option<RunId>,
    #[command(flatten)]
    pub outcome: OutcomeChoice,
    /// How long the approval lasts
    #[arg(long, default_value = "24h", value_name = "TIME")]
    pub expires: Span,
    /// A note that is signed with it
    #[arg(long, default_value = "", hide_default_value = true)]
    pub note: String,
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub terms: Terms,
    #[command(flatten)]
    pub limits: LimitArgs,
}

#[derive(Args)]
pub struct OutcomeChoice {
    /// Sign the outcome: the run makes exactly its effects without asking, and pauses if the data has moved
    #[arg(long)]
    pub bind_rehearsal: bool,
    /// Acknowledge the outcome's concerns, which is signed with it
    #[arg(long)]
    pub accept_concerns: bool,
    /// Leave these items of the outcome or the batch out, by their numbers
    #[arg(long, value_name = "N,…", value_delimiter = ',')]
    pub leave_out: Vec<u32>,
    /// Include these items, although they were done or left out before
    #[arg(long, value_name = "N,…", value_delimiter = ',')]
    pub include: Vec<u32>,
}

#[derive(Args, Clone)]
pub struct Terms {
    /// How many runs it allows
    #[arg(long, default_value_t = 1, value_name = "N")]
    pub runs: u32,
    /// Allow only these steps, by id; the others are skipped
    #[arg(long, value_name = "ID,…", value_delimiter = ',')]
    pub steps: Option<Vec<String>>,
    /// Do again what an unfinished run has already done
    #[arg(long, conflicts_with = "read_again")]
    pub start_over: bool,
    /// Skip what an unfinished run has done, but read its data afresh
    #[arg(long)]
    pub read_again: bool,
}

#[derive(Args, Clone)]
pub struct LimitArgs {
    /// Allow this address, @domain or host as a recipient that is filled in at run time
    #[arg(long, value_name = "WHO")]
    pub allow_recipient: Vec<String>,
    /// Allow paths in this sub-folder that are filled in at run time
    #[arg(long, value_name = "DIR")]
    pub allow_folder: Option<String>,
    /// Allow amounts that are filled in at run time, up to this total for a run, in whole units
    #[arg(long, value_name = "AMOUNT", value_parser = Money::typed)]
    pub max_amount: Option<Money>,
    /// Allow any value that is filled in at run time in this field of a request, such as note or order.id
    #[arg(long, value_name = "FIELD")]
    pub allow_field: Vec<String>,
    /// Allow at most this many such recipients and files in a run
    #[arg(long, value_name = "N")]
    pub max_count: Option<u32>,
}

impl From<LimitArgs> for countersign_model::signed::Limits {
    fn from(
        LimitArgs { allow_recipient, allow_folder, allow_field, max_amount, max_count }: LimitArgs,
    ) -> Self {
        Self {
            recipients: allow_recipient,
            max_amount,
            max_count,
            folder: allow_folder,
            fields: allow_field,
            ..Self::default()
        }
    }
}

#[derive(Args)]
pub struct Settle {
    /// The run's id
    pub run: RunId,
    /// The step's id or number
    pub step: String,
    /// Your answer
    #[arg(long = "as", value_enum)]
    pub answer: Answer,
    /// Evidence or a reason, kept with the step
    #[arg(long, default_value = "", hide_default_value = true)]
    pub note: String,
    #[command(flatten)]
    pub watch: Watch,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Answer {
    /// It happened (for an undo in conflict: leave the later change alone)
    Done,
    /// It did not happen, so try again (for an undo in conflict: overwrite the later change)
    Retry,
    /// End the run here
    Stop,
}

#[derive(Args)]
pub struct Watch {
    /// Stream the run's events on standard output as JSON Lines, with the result as the last line
    #[arg(long)]
    events: bool,
}

impl Watch {
    pub fn mode(&self, json: bool) -> Mode {
        match (self.events, json) {
            (true, _) => Mode::Events,
            (false, true) => Mode::Json,
            (false, false) => Mode::Words,
        }
    }
}
