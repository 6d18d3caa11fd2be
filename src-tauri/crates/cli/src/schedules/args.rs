//! The commands for schedules, and their help.

use crate::args::{Inputs, LimitArgs, key_and_value};
use clap::{Args, Subcommand, ValueEnum};
use countersign_model::id::{PlanId, ScheduleId};
use countersign_model::plan::{Money, Span};

#[derive(Subcommand)]
pub enum SchedulesCommand {
    /// Run plans at set times
    #[command(subcommand)]
    Schedule(Box<ScheduleCommand>),
    /// Carry on schedules, goals and interrupted runs without a window, until it is stopped
    Worker {
        /// Do what is due now, wait for those runs, and end
        #[arg(long)]
        once: bool,
    },
}

#[derive(Subcommand)]
pub enum ScheduleCommand {
    /// List the schedules, the next to run first
    List,
    /// Show a schedule, its next five times, and what became of earlier ones
    Show {
        /// The schedule's id
        schedule: ScheduleId,
    },
    /// Show the next five times of a schedule, without adding it
    Times(When),
    /// Schedule a plan; sign it afterwards, unless it asks each time
    Add {
        /// The plan's id
        plan: PlanId,
        #[command(flatten)]
        when: When,
        #[command(flatten)]
        rules: Rules,
    },
    /// Change a schedule, or accept one that an agent proposes
    #[command(visible_alias = "accept")]
    Change {
        /// The schedule's id
        schedule: ScheduleId,
        #[command(flatten)]
        when: When,
        #[command(flatten)]
        rules: Rules,
    },
    /// Sign a standing approval for a schedule
    Sign(Sign),
    /// Ask the team to sign a schedule's standing approval, which then lasts at most 30 days
    Send {
        #[command(flatten)]
        terms: Sign,
        /// The file or folder to write the request to [default: the shared folder]
        #[arg(long, value_name = "PATH")]
        out: Option<std::path::PathBuf>,
    },
    /// Say whether a missed time is to be run now, or whether the next run is an earlier one's job
    Answer {
        /// The schedule's id
        schedule: ScheduleId,
        /// Your answer
        #[arg(long = "as", value_enum)]
        answer: Answer,
    },
    /// Start no runs until it is resumed
    Pause {
        /// The schedule's id
        schedule: ScheduleId,
    },
    /// Go on from the next time
    Resume {
        /// The schedule's id
        schedule: ScheduleId,
    },
    /// End a schedule and withdraw its approval, or decline one that an agent proposes
    #[command(visible_alias = "decline")]
    Remove {
        /// The schedule's id
        schedule: ScheduleId,
    },
}

#[derive(Args)]
pub struct When {
    /// "every weekday at 09:00", a cron line such as "0 9 * * 1-5", or one time such as "2027-03-31 09:00"
    #[arg(long)]
    pub when: Option<String>,
    /// A time zone such as Europe/Berlin [default: this computer's]
    #[arg(long)]
    pub zone: Option<String>,
}

#[derive(Args)]
pub struct Rules {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Let a number's value be changed within a range without a new signature
    #[arg(long, value_name = "KEY=MIN..MAX", value_parser = key_and_value)]
    pub range: Vec<(String, String)>,
    /// An input that follows the calendar, such as month="last month" or day=yesterday
    #[arg(long, value_name = "KEY=DATE", value_parser = key_and_value)]
    pub relative: Vec<(String, String)>,
    /// Let an input take its default again
    #[arg(long, value_name = "KEY")]
    pub unset: Vec<String>,
    /// What becomes of times that pass while nothing is running [default: ask]
    #[arg(long, value_enum)]
    pub if_missed: Option<Missed>,
    /// What the time after a run that did not complete does; it is signed [default: ask]
    #[arg(long, value_enum)]
    pub if_failed: Option<Failed>,
    /// Ask for an approval each time, instead of running under a standing one
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub ask_each_time: Option<bool>,
}

#[derive(Args)]
pub struct Sign {
    /// The schedule's id
    pub schedule: ScheduleId,
    /// The exact version of its plan that you have read
    #[arg(long, value_name = "N")]
    pub version: u32,
    /// The approval's last day, such as 2027-03-31
    #[arg(long, value_name = "DATE")]
    pub until: String,
    /// How many runs it allows [default: as many as are due until then]
    #[arg(long, value_name = "N")]
    pub runs: Option<u32>,
    /// The most steps of each run
    #[arg(long, value_name = "N")]
    pub max_steps: Option<u32>,
    /// The highest cost of each run
    #[arg(long, value_name = "AMOUNT", value_parser = Money::typed)]
    pub max_cost: Option<Money>,
    /// The longest time of each run
    #[arg(long, value_name = "TIME")]
    pub max_time: Option<Span>,
    /// A note that is signed with it
    #[arg(long, default_value = "", hide_default_value = true)]
    pub note: String,
    /// Cover each run whose outcome is like today's: values from the same places, no new concern, and no more
    /// paid than today, or than --max-amount
    #[arg(long)]
    pub like_today: bool,
    /// Acknowledge the concerns of today's outcome, for every run
    #[arg(long, requires = "like_today")]
    pub accept_concerns: bool,
    #[command(flatten)]
    pub limits: LimitArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Missed {
    Skip,
    RunOnce,
    Ask,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Failed {
    Ask,
    /// Skip what that run did
    Continue,
    /// Do everything
    NewJob,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Answer {
    Run,
    Skip,
    /// It is the same job: skip what the earlier run did
    Continue,
    /// Do everything, as in a new month
    NewJob,
}
