//! The commands that find, explain and export runs, and those that look after the data.

mod filters;
mod lists;
mod maintenance;
mod one_run;
mod register;

use crate::open_desk;
use crate::output::{Reply, table};
use clap::Subcommand;
use countersign_core::Result;
use countersign_core::api::Desk;
use countersign_model::id::RunId;
use filters::{Filters, Listing};
use serde_json::json;

#[derive(Subcommand)]
pub enum HistoryCommand {
    /// List, search and export runs, newest first
    Runs(Box<Listing>),
    /// Search, add up and export the payments, messages and changes of all runs
    Register(Box<register::Register>),
    /// Chart runs, list exceptions, explain one run or compare two
    #[command(subcommand)]
    History(Box<Inquiry>),
    /// Make, list and restore backups
    #[command(subcommand)]
    Backup(maintenance::BackupCommand),
    /// Erase the contents of runs for good (signed)
    Erase(maintenance::Erase),
    /// Do the backup, the erasing and the telemetry that are due, or show and change their settings
    Care {
        #[command(subcommand)]
        command: Option<maintenance::MaintenanceCommand>,
    },
}

#[derive(Subcommand)]
pub enum Inquiry {
    /// Count outcomes over time, durations, costs, times to approval and failing steps
    Charts(Filters),
    /// List refusals, unknown outcomes, skipped steps and failed rollbacks
    Exceptions(lists::Exceptions),
    /// Show a run's tries and waits in order
    Timeline {
        /// The run's id
        run: RunId,
    },
    /// Show what was approved beside what was executed
    Approved {
        /// The run's id
        run: RunId,
    },
    /// Show where two runs differ
    Compare {
        /// One run's id
        first: RunId,
        /// The other's
        second: RunId,
    },
    /// List the saved views
    Views,
    /// Keep filters under a name, for `--view` and the window
    SaveView {
        /// A view of this name is replaced
        name: String,
        #[command(flatten)]
        filters: Filters,
    },
    /// Remove a saved view
    RemoveView {
        /// As `history views` lists it
        name: String,
    },
    /// Build the index behind lists, search and charts afresh from the record
    Rebuild,
}

pub fn dispatch(command: HistoryCommand, _json: bool) -> Result<Reply> {
    match command {
        HistoryCommand::Runs(listing) => lists::runs(&open_desk()?, *listing),
        HistoryCommand::Register(asked) => register::list(&open_desk()?, *asked),
        HistoryCommand::History(inquiry) => inquire(&open_desk()?, *inquiry),
        HistoryCommand::Backup(command) => maintenance::backup(command),
        HistoryCommand::Erase(erase) => maintenance::erase(&open_desk()?, &erase),
        HistoryCommand::Care { command } => maintenance::care(&open_desk()?, command),
    }
}

fn inquire(desk: &Desk, inquiry: Inquiry) -> Result<Reply> {
    match inquiry {
        Inquiry::Charts(filters) => lists::charts(desk, filters),
        Inquiry::Exceptions(asked) => lists::exceptions(desk, asked),
        Inquiry::Timeline { run } => one_run::timeline(desk, &run),
        Inquiry::Approved { run } => one_run::ledger(desk, &run),
        Inquiry::Compare { first, second } => one_run::compare(desk, &first, &second),
        Inquiry::Views => {
            let views = desk.history().saved_views()?;
            let names = table(views.iter().map(|view| [view.name.clone()])).join("\n");
            let none = "There are no saved views. Make one with `countersign history save-view`.";
            Reply::new(views, if names.is_empty() { none } else { &names })
        }
        Inquiry::SaveView { name, filters } => {
            desk.history().save_view(&name, &filters.query(desk)?)?;
            Reply::new(json!({ "view": name.trim() }), "The view is saved.")
        }
        Inquiry::RemoveView { name } => {
            desk.history().remove_view(&name)?;
            Reply::new(json!({ "view": name.trim() }), "The view is removed.")
        }
        Inquiry::Rebuild => {
            desk.history().rebuild_history()?;
            Reply::new(json!({ "ok": true }), "The index is rebuilt.")
        }
    }
}
