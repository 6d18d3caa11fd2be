//! Workflows: fan-outs, their batches, and doing them again.

mod accounts;
mod again;
mod asking;
mod batch;
mod changed;
mod endings;
pub mod example;
mod office;
mod outcome;
mod packets;
mod paid_twice;
mod parallel;

use crate::support::*;
use serde_json::Value;

const BIND: &str = "--bind-rehearsal";
const ACCEPT: &str = "--accept-concerns";

fn bank() -> (Desk, Server) {
    let server = Server::start(|_, _| 200.into());
    (desk_with_bank(&server), server)
}

/// A desk with a connection `bank` whose GETs are reads and whose other calls are payments.
fn desk_with_bank(server: &Server) -> Desk {
    let desk = Desk::new();
    desk.ok(&[
        "connection",
        "add",
        "bank",
        "http",
        "--url",
        &server.url,
        "--effect",
        "payment",
        "--get-is-read",
    ]);
    desk
}

/// Reads `due.csv`, and posts to `/pay/ID` for each row. `more` is added to the paying step.
fn refunds(more: &str) -> String {
    let pay = "id: pay\nfor_each: steps.due.output.rows\ntool: http.request\n\
        with: { connection: bank, method: POST, url: \"/pay/{{ item.id }}\", body: { amount: \"{{ item.amount }}\" } }";
    plan(&["id: due\ntool: table.read\nwith: { path: due.csv }", &format!("{pay}\n{more}")])
}

/// Each row's amount is its id and a quarter.
fn write_due(desk: &Desk, ids: impl IntoIterator<Item = u32>) {
    let rows: String = ids.into_iter().map(|id| format!("{id},{id}.25\n")).collect();
    desk.write("due.csv", format!("id,amount\n{rows}"));
}

/// The number after the prefix in each call that has it, in order.
fn called(server: &Server, prefix: &str) -> Vec<u32> {
    server.calls().iter().filter_map(|path| path.strip_prefix(prefix)?.parse().ok()).collect()
}

fn step(desk: &Desk, run: &str, id: &str) -> Value {
    desk.show(run)["steps"].as_array().unwrap().iter().find(|step| step["id"] == id).unwrap().clone()
}

/// A plan whose one group has these steps.
fn group(keys: &str, steps: &[&str]) -> String {
    let inner = plan(steps);
    let inner: String = inner.lines().skip(3).map(|line| format!("   {line}\n")).collect();
    plan(&[keys]) + &inner
}
