//! The command line. It parses, calls `countersign-core`, and prints: it holds no rules.

mod a2a;
mod agents;
mod approve;
mod args;
mod connections;
mod diff;
mod form;
mod goals;
mod help;
mod hints;
mod history;
mod inbox;
mod outcome;
mod output;
mod passphrase;
mod plan;
mod planner;
mod progress;
mod questions;
mod run;
mod schedules;
mod setup;
mod show;
mod system;
mod team;
mod workflow;

use args::{Cli, Command, Program};
use clap::{CommandFactory, FromArgMatches};
use countersign_core::api::{Desk, host};
use countersign_core::{Code, Error, Result};
use countersign_model::run::Stop;
use output::Reply;
use std::process::ExitCode;

fn main() -> ExitCode {
    let cli = match parse() {
        Ok(cli) => cli,
        Err(usage) if usage.use_stderr() && std::env::args_os().any(|arg| arg == "--json") => {
            let text = usage.render().to_string();
            let message = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            return output::fail(
                &Error::bad_input(Code::Usage, message, "Add --help to see what it takes."),
                true,
            );
        }
        Err(usage) => usage.exit(),
    };
    match cli.command {
        Program::Protocol(protocol) => agents::speak(protocol),
        Program::Command(command) => match dispatch(*command, cli.json) {
            Ok(reply) => reply.print(cli.json),
            Err(error) => output::fail(&error, cli.json),
        },
    }
}

fn parse() -> Result<Cli, clap::Error> {
    // Laying out the list takes time, which a hook that is called for every tool does not have.
    let shows_list =
        std::env::args_os().skip(1).all(|it| it == "help" || it.as_encoded_bytes().starts_with(b"-"));
    let program = if shows_list { help::grouped(Cli::command()) } else { Cli::command() };
    Cli::from_arg_matches(&program.try_get_matches()?)
}

fn open_desk() -> Result<Desk> {
    let desk = Desk::open(&host::default_home()?)?;
    host::start_logging(&desk);
    Ok(desk)
}

fn dispatch(command: Command, json: bool) -> Result<Reply> {
    match command {
        Command::Init { name, workspace } => setup::init(&open_desk()?, &name, &workspace),
        Command::Folder(folder) => setup::folder(&open_desk()?, folder),
        Command::Plan(command) => plan::dispatch(command, json),
        Command::Connection(command) => connections::dispatch(&open_desk()?, *command),
        Command::Tools { name } => connections::tools(&open_desk()?, name.as_deref()),
        Command::Inbox => inbox::list(&open_desk()?),
        Command::Questions { plan } => questions::list(&open_desk()?, plan.as_ref()),
        Command::Answer(answer) => questions::answer(&open_desk()?, answer),
        Command::Rehearse(job) => outcome::rehearse(&open_desk()?, &job, json),
        Command::Approve(request) => approve::approve(&open_desk()?, *request, json),
        Command::Revoke { approval } => approve::revoke(&open_desk()?, &approval),
        Command::Signature { approval } => approve::signature(&open_desk()?, &approval),
        Command::Run { job, watch } => run::start(&open_desk()?, job, watch.mode(json)),
        Command::Resume { run, watch } => run::resume(&open_desk()?, &run, watch.mode(json)),
        Command::Settle(settle) => run::settle(&open_desk()?, &settle, settle.watch.mode(json)),
        Command::Pause { run } => run::stop(&open_desk()?, &run, Stop::Pause),
        Command::Dismiss { run } => run::dismiss(&open_desk()?, &run),
        Command::Cancel { run } => run::stop(&open_desk()?, &run, Stop::Cancel),
        Command::StopAll => run::stop_everything(&open_desk()?),
        Command::Rollback { run, preview, watch } => {
            run::roll_back(&open_desk()?, &run, preview, watch.mode(json))
        }
        Command::Show { run } => show::run(&open_desk()?, &run, json),

        Command::Agent(command) => agents::dispatch(command),
        Command::A2a(command) => a2a::dispatch(command, json),
        Command::Goals(command) => goals::dispatch(command, json),
        Command::History(command) => history::dispatch(command, json),
        Command::Schedules(command) => schedules::dispatch(command, json),
        Command::Team(command) => team::dispatch(command, json),
        Command::Workflow(command) => workflow::dispatch(command, json),
        Command::System(command) => system::dispatch(command),
        Command::Verify(asked) => team::verify(asked),
    }
}
