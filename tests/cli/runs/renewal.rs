//! A signature for a waiting run shows all that it lets go ahead.

use crate::support::*;
use serde_json::Value;

fn desk_with_bank() -> (Desk, Server) {
    let (desk, bank) = (Desk::new(), Server::start(|_, _| 200.into()));
    desk.ok(&["connection", "add", "bank", "http", "--url", &bank.url, "--effect", "payment"]);
    (desk, bank)
}

fn pay(amount: &str) -> String {
    format!(
        "tool: http.request\nwith: {{ connection: bank, method: POST, url: /pay, body: {{ amount: \"{amount}\" }} }}"
    )
}

fn numbers(signed: &Value) -> [Vec<&str>; 2] {
    ["calls", "later"].map(|list| column(&signed[list], "number"))
}

#[test]
fn a_renewal_at_an_approval_point_shows_the_payment_after_it() {
    let (desk, bank) = desk_with_bank();
    let point = |line| format!("approval: true\n{}", log(line));
    let plan = desk.import(&plan(&[log("first"), point("second"), pay("900"), point("fourth"), pay("7")]));
    let approval = desk.approve(&plan, &[]);
    let run = desk.run(&plan, 4);
    desk.ok(&["revoke", &approval]);

    let shown =
        String::from_utf8(desk.command(&["approve", "--run", &run]).output().unwrap().stderr).unwrap();
    let (ahead, later) = shown.split_once("It will ask again before:").unwrap();
    assert!(ahead.lines().any(|line| line.contains("900") && line.ends_with("[Critical]")), "{shown}");
    assert!(ahead.contains("second"), "What the sentence leaves out is shown too: {shown}");
    assert!(later.contains("4. ") && later.contains("5. ") && !ahead.contains("5. "), "{shown}");
    assert!(later.contains("Highest risk of what goes ahead\n  Critical"), "{shown}");
    desk.call(&["resume", &run]).expect(4);
    assert_eq!(bank.calls().len(), 1);

    assert_eq!(numbers(&desk.ok(&["approve", "--run", &run])), [vec!["4", "5"], vec![]]);
}

#[test]
fn what_is_out_of_scope_or_ruled_out_is_not_shown_and_unseen_values_are_asked_about_later() {
    let (desk, _bank) = desk_with_bank();
    desk.write("amount.txt", "12");
    let plan = desk.import(&plan(&[
        format!("id: point\napproval: true\n{}", log("point")),
        "id: read\ntool: file.read\nwith: { path: amount.txt }".into(),
        format!("id: unseen\n{}", pay("{{ steps.read.output.text }}")),
        format!("id: never\nwhen: 1 > 2\n{}", pay("1")),
        format!("id: each\nfor_each: [a, b]\n{}", log("{{ item }}")),
        format!("id: out\n{}", pay("2")),
    ]));
    desk.approve(&plan, &["--steps", "point,read,unseen,never,each"]);
    let signed = desk.ok(&["approve", "--run", &desk.run(&plan, 4)]);
    assert_eq!(numbers(&signed), [vec!["1", "5"], vec!["3"]]);
    assert_eq!(signed["calls"][1]["remarks"][0], "For each item of a list");
}

#[test]
fn a_step_that_signed_limits_may_let_through_is_shown_as_going_ahead() {
    let (desk, _bank) = desk_with_bank();
    let each = format!("for_each: [1, 2]\n{}", pay("{{ item }}"));
    let plan = desk.import(&plan(&[format!("approval: true\n{}", log("point")), each]));
    desk.approve(&plan, &["--max-amount", "10"]);
    assert_eq!(numbers(&desk.ok(&["approve", "--run", &desk.run(&plan, 4)])), [vec!["1", "2"], vec![]]);
}

#[test]
fn a_renewal_signs_the_outcome_of_what_remains_and_names_no_point_that_is_passed() {
    let (desk, bank) = desk_with_bank();
    let point = |amount| format!("approval: true\n{}", pay(amount));
    let plan = desk.import(&plan(&[point("900"), point("7"), point("5")]));
    let approval = desk.approve(&plan, &[]);
    let run = desk.run(&plan, 4);
    desk.sign_and_resume(&run, 4);
    desk.ok(&["revoke", &approval]);

    let mut signing = desk.command(&["approve", "--run", &run, "--bind-rehearsal", "--accept-concerns"]);
    let shown = String::from_utf8(signing.output().unwrap().stderr).unwrap();
    let (_, points) = shown.split_once("Approval points that this answers").expect(&shown);
    assert!(shown.contains("Pays 12 in 2 payments."), "{shown}");
    assert!(points.contains("Step 2 (") && !points.contains("Step 1 ("), "{shown}");
    desk.call(&["resume", &run]).expect(0);
    assert_eq!(bank.calls().len(), 3);
}
