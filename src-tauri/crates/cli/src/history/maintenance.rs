//! Backups, erasing, retention and telemetry.

use crate::output::{FAILED, Reply, section, table, words};
use crate::{open_desk, passphrase};
use clap::{Args, Subcommand};
use countersign_core::Result;
use countersign_core::api::{Desk, host};
use countersign_core::features::maintenance::{self, Backup, MaintenanceSettings};
use countersign_model::id::RunId;
use std::path::{Path, PathBuf};

#[derive(Subcommand)]
pub enum BackupCommand {
    /// Make a backup now
    Now,
    /// List the backups, also when the database is damaged
    List,
    /// Go back to a backup: approvals in force are withdrawn, and unfinished runs marked unknown (passphrase)
    Restore {
        /// The backup's folder, as `backup list` names it
        folder: PathBuf,
    },
}

#[derive(Args)]
pub struct Erase {
    /// The runs' ids; runs that are linked to them are erased too
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<RunId>,
    /// Why, for the record; it stays, so leave personal data out of it
    #[arg(long, default_value = "", hide_default_value = true)]
    reason: String,
    /// Also make a fresh backup and remove all older ones, which still hold the contents
    #[arg(long)]
    replace_backups: bool,
}

#[derive(Subcommand)]
pub enum MaintenanceCommand {
    /// Show the settings, and any chore that fails
    Status,
    /// Change settings (signed)
    #[command(arg_required_else_help = true)]
    Set(Changes),
}

#[derive(Args)]
pub struct Changes {
    /// How many daily backups to keep; 0 makes none
    #[arg(long, value_name = "N")]
    backups_kept: Option<u32>,
    /// Where backups go
    #[arg(long, value_name = "DIR")]
    backup_folder: Option<PathBuf>,
    /// Let backups go to the data folder again
    #[arg(long, conflicts_with = "backup_folder")]
    default_backup_folder: bool,
    /// Erase a run's contents this many days after it ended
    #[arg(long, value_name = "N")]
    erase_after_days: Option<u32>,
    /// Keep contents for ever
    #[arg(long, conflicts_with = "erase_after_days")]
    never_erase: bool,
    /// Send traces and metrics to this OTLP/HTTP collector, such as http://localhost:4318
    #[arg(long, value_name = "URL")]
    collector: Option<String>,
    /// Send nothing anywhere
    #[arg(long, conflicts_with = "collector")]
    no_collector: bool,
    /// Whether traces hold the steps' inputs, outputs and errors
    #[arg(long, value_name = "true|false")]
    send_contents: Option<bool>,
}

impl Changes {
    fn applied_to(self, mut settings: MaintenanceSettings) -> MaintenanceSettings {
        settings.backups_kept = self.backups_kept.unwrap_or(settings.backups_kept);
        settings.backup_folder = self
            .backup_folder
            .map(|it| std::path::absolute(&it).ok().filter(|_| !it.starts_with("~")).unwrap_or(it))
            .or(settings.backup_folder)
            .filter(|_| !self.default_backup_folder);
        settings.erase_after_days =
            self.erase_after_days.or(settings.erase_after_days).filter(|_| !self.never_erase);
        settings.collector = self.collector.or(settings.collector).filter(|_| !self.no_collector);
        settings.send_contents = self.send_contents.unwrap_or(settings.send_contents);
        settings
    }
}

pub fn backup(command: BackupCommand) -> Result<Reply> {
    match command {
        BackupCommand::Now => {
            let backup = open_desk()?.maintenance().back_up()?;
            Reply::new(&backup, format!("Backed up to {}", backup.folder.display()))
        }
        BackupCommand::List => {
            let home = host::default_home()?;
            let known =
                host::open_existing(&home).ok().flatten().and_then(|desk| desk.maintenance().backups().ok());
            let backups = known.filter(|it| !it.is_empty()).unwrap_or_else(|| maintenance::backups_of(&home));
            let row = |it: &Backup| {
                let (made, runs) = (format!("{:.0}", it.made_at), format!("runs: {}", it.runs));
                [made, words(it.reason), runs, it.folder.display().to_string()]
            };
            let lines = table(backups.iter().map(row)).join("\n");
            let none = "There are no backups. Make one with `countersign backup now`.";
            Reply::new(&backups, if lines.is_empty() { none } else { &lines })
        }
        BackupCommand::Restore { folder } => restore(&folder),
    }
}

fn restore(folder: &Path) -> Result<Reply> {
    let restored = host::restore(&host::default_home()?, folder, &passphrase::read()?)?;
    let text = [
        "The backup is restored.\n".into(),
        match restored.lost {
            0 => String::new(),
            runs => format!(
                "Later runs that left the history: {runs}. Check before you approve the same work again.\n"
            ),
        },
        section("Withdrawn approvals", &restored.withdrawn),
        section("Runs whose outcome is unknown (see `countersign inbox`)", &restored.unknown),
        section("Runs whose erased contents are back (erase them again)", &restored.unerased),
        section(
            "The database as it was is kept in",
            restored.set_aside.iter().map(|it| it.to_string_lossy()),
        ),
    ];
    Reply::new(&restored, text.concat())
}

pub fn erase(desk: &Desk, asked: &Erase) -> Result<Reply> {
    let erased = desk.maintenance().erase(
        &passphrase::unlock(desk)?,
        &asked.runs,
        &asked.reason,
        asked.replace_backups,
    )?;
    let mut text = section("The contents of these runs are erased.", &erased.runs).trim_start().to_owned();
    if erased.runs.is_empty() {
        text += "The contents were erased before.\n";
    }
    if !erased.wiped {
        text +=
            "The database is in use, so traces stay in its files for now. `countersign care` clears them.\n";
    }
    let backups = (erased.backups > 0).then(|| {
        let remedy = match asked.replace_backups {
            true => "`countersign care` replaces them as soon as it can.",
            false => "To replace them, repeat this with --replace-backups.",
        };
        format!("Older backups still hold the contents: {}. {remedy}", erased.backups)
    });
    text += &section("Not reached", backups.into_iter().chain(erased.left.iter().map(ToString::to_string)));
    text += "\nThe plan's text, what the run wrote or sent, and files that you exported stay as they are.\n";
    let mut json = serde_json::to_value(&erased)?;
    if let Some(fields) = json.as_object_mut().filter(|_| erased.left.is_empty()) {
        fields.remove("left");
    }
    Reply::new(json, text)
}

pub fn care(desk: &Desk, command: Option<MaintenanceCommand>) -> Result<Reply> {
    match command {
        None => do_chores(desk),
        Some(MaintenanceCommand::Status) => status(desk),
        Some(MaintenanceCommand::Set(changes)) => {
            desk.maintenance().set_settings(
                &passphrase::unlock(desk)?,
                changes.applied_to(desk.maintenance().settings()?),
            )?;
            status(desk)
        }
    }
}

fn do_chores(desk: &Desk) -> Result<Reply> {
    let done = desk.maintenance().do_chores();
    let backup = done.backup.as_ref().map_or("not due".into(), |it| it.folder.display().to_string());
    let problems = section("Not done", done.problems.iter().map(|it| format!("{} {}", it.message, it.hint)));
    let text =
        format!("Backup: {backup}\nRuns erased: {}\nTraces sent: {}\n{problems}", done.erased, done.traces);
    Ok(Reply::new(&done, text)?.exit(if done.problems.is_empty() { 0 } else { FAILED }))
}

fn status(desk: &Desk) -> Result<Reply> {
    let status = desk.maintenance().status()?;
    let settings = &status.settings;
    let contents = if settings.send_contents { "with" } else { "without" };
    let facts = [
        ("Daily backups kept", settings.backups_kept.to_string()),
        ("Backup folder", status.backup_folder.display().to_string()),
        ("Last backup", status.backups.first().map_or("none".into(), |it| format!("{:.0}", it.made_at))),
        (
            "Contents are erased",
            settings.erase_after_days.map_or("never".into(), |it| format!("after {it} days")),
        ),
        (
            "Collector",
            settings.collector.as_ref().map_or("none".into(), |it| format!("{it}, {contents} contents")),
        ),
    ];
    let waiting =
        status.wipe_pending.then(|| "Erased contents are still to be cleared from the files.".to_owned());
    let problems = [&status.backup_problem, &status.erasing_problem, &status.telemetry_problem, &waiting];
    let facts = table(facts.map(|(label, value)| [label.into(), value])).join("\n");
    Reply::new(&status, format!("{facts}\n{}", section("Not done", problems.into_iter().flatten())))
}
