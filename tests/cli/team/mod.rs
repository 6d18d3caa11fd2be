//! People, policy, remote approval, and evidence. Each person has a data folder of their own.

mod deputies;
mod encryption;
mod erasing;
mod evidence;
mod keys;
mod large_payments;
mod policy;
mod remote_approval;
mod standing;
mod steps;
mod telling;

use crate::support::*;
use serde_json::Value;

const TWO_FROM_FINANCE: &str = "Payments over 1,000 need two people from Finance";
const NOT_OWN: &str = "Nobody approves a version that they wrote";

fn person(name: &str) -> Desk {
    Desk::bare().set_up(name)
}

/// Runs a command that writes a file, and gives what it printed and the file's full path.
#[track_caller]
fn written(desk: &Desk, args: &[&str]) -> (Value, String) {
    let printed = desk.ok(&[args, &["--out", desk.root().to_str().unwrap()]].concat());
    let file = id(&printed, "file");
    (printed, file)
}

/// A new person who has joined the administrator's team.
fn joined(admin: &Desk, name: &str, standing: &[&str]) -> Desk {
    let desk = person(name);
    let (card, file) = written(&desk, &["team", "card"]);
    admin.ok(&[&["team", "add", &file, "--code", &id(&card, "code")], standing].concat());
    let (team, file) = written(admin, &["team", "export"]);
    desk.ok(&["team", "join", &file, "--code", &id(&team, "code")]);
    desk
}

/// An administrator who asks, and two approvers from Finance.
fn team(rules: &[&str]) -> [Desk; 3] {
    let asker = person("Asker");
    rules.iter().for_each(|rule| drop(asker.ok(&["policy", "add", rule])));
    let [first, second] = ["First", "Second"].map(|name| joined(&asker, name, &["--group", "Finance"]));
    [asker, first, second]
}

/// Gives them all one shared folder, and lets each hear of the others.
fn share(desks: &[&Desk]) -> std::path::PathBuf {
    let shared = desks[0].root().join("shared");
    desks.iter().for_each(|desk| drop(desk.ok(&["shared-folder", shared.to_str().unwrap()])));
    desks.iter().for_each(|desk| drop(desk.ok(&["collect"])));
    shared
}

fn bank(desk: &Desk) -> Server {
    let bank = Server::start(|_, _| 200.into());
    desk.ok(&["connection", "add", "bank", "http", "--url", &bank.url, "--effect", "payment"]);
    bank
}

fn pay(amount: &str) -> String {
    format!(
        "tool: http.request\nwith: {{ connection: bank, method: POST, url: /pay, body: {{ amount: \"{amount}\" }} }}"
    )
}

#[track_caller]
fn send(desk: &Desk, plan: &str, more: &[&str]) -> String {
    let version = desk.ok(&["plan", "show", plan])["version"].to_string();
    written(desk, &[&["send", plan, "--version", &version], more].concat()).1
}

/// Opens the request, answers it, and gives the decision's file.
#[track_caller]
fn decide(desk: &Desk, request_file: &str, answer: &[&str]) -> String {
    let request = id(&desk.ok(&["open", request_file]), "request");
    written(desk, &[&["decide", &request, "--as"], answer].concat()).1
}
