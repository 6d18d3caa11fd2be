//! Says which command does what an error's own hint advises. The core names no door.

use countersign_core::{Code, Error};

pub fn of(error: &Error) -> String {
    match error.to_approve.as_deref() {
        Some((plan, version)) => {
            format!("Approve it in the inbox, or with `countersign approve {plan} --version {version}`.")
        }
        None => worded(&error.code, &error.hint),
    }
}

/// A hint that a command has worded itself is left as it is.
pub fn worded(code: &str, hint: &str) -> String {
    match Code::named(code).and_then(command).filter(|_| !hint.contains("`countersign ")) {
        Some(command) => format!("{hint} Use `countersign {command}`.").trim_start().into(),
        None => hint.into(),
    }
}

fn command(code: Code) -> Option<&'static str> {
    use Code::*;
    Some(match code {
        SetupNeeded => "init",
        AlreadySetUp | NoFolder => "folder",
        Altered | UnreadableRecord => "verify",
        DatabaseDamaged => "backup restore",
        NotABackup => "backup list",
        UnknownPlan => "plan list",
        UnknownApproval => "approvals",
        NoPlanner => "plan command",
        UnknownRun => "runs",
        UnknownStep | NotWaiting | NothingToApprove | NoBatch => "show RUN",
        Concerns => "… --accept-concerns",
        UnknownItem => "packets RUN",
        NotRepeated => "report RUN",
        UnknownMoment => "replay RUN",
        UnknownForm => "questions",
        UnknownGoal => "goal list",
        GoalOwned => "goal show GOAL",
        UnknownSchedule => "schedule list",
        UnknownView => "history views",
        UnknownConnection | NotAPlugin => "connection list",
        SignedOut => "connection sign-in NAME",
        ModelNotReadOnly => "connection add --is-read",
        UnknownAgent => "remote add",
        UnknownTask => "task list",
        UnknownClient => "client list",
        NotInTeam => "team show",
        KeyEnded => "key new",
        NoDestination => "shared-folder",
        _ => return None,
    })
}
