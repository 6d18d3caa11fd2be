//! The three office examples, from their sample files to their exact results.

use super::example::open_shop;
use crate::support::*;
use crate::tools::helpers::{Tools, named, step};
use crate::tools::reshaping::lines;
use countersign_core::api;
use serde_json::{Value, json};
use std::fs;

/// Opens the example as the window does, which copies its files.
fn opened(desk: &Desk, example: &str) -> String {
    api::Desk::open(&desk.home()).unwrap().examples().open(example).unwrap().plan.to_string()
}

/// It raises no concern, and nothing in it will fail.
#[track_caller]
fn headline(outcome: &Value) -> String {
    assert_eq!((&outcome["concerns"], &outcome["failures"]), (&json!([]), &json!([])), "{outcome:#}");
    id(outcome, "headline")
}

fn sheet(desk: &Desk, path: &str, sheet: &str, columns: &[&str]) -> String {
    lines(&desk.output("table.read", json!({ "path": path, "sheet": sheet, "columns": columns })))
}

/// The day that the run fixed, as its cells have it.
fn today(desk: &Desk, run: &str) -> String {
    let query = "SELECT body FROM events WHERE stream = ?1 ORDER BY seq LIMIT 1";
    let start: String = desk.database().query_row(query, [format!("run:{run}")], |row| row.get(0)).unwrap();
    id(&serde_json::from_str(&start).unwrap(), "now")[..10].into()
}

#[test]
fn each_customer_is_chased_once_and_the_workbook_says_when() {
    let desk = Desk::new();
    let (_shop, plan) = (open_shop(&desk), opened(&desk, "chase-overdue-invoices"));
    assert_eq!(headline(&desk.ok(&["rehearse", &plan])), "Sends 3 emails and writes 1 file.");
    desk.approve(&plan, &["--bind-rehearsal"]);
    let today = today(&desk, &desk.run(&plan, 0));

    let sent = || fs::read_dir(desk.folder().join("refunds/sent")).unwrap();
    let letters: Vec<String> = sent().map(|it| fs::read_to_string(it.unwrap().path()).unwrap()).collect();
    for (to, total, invoices) in [
        ("alder", "1,638.09", "2041 2045 2048"),
        ("brightwell", "762.00", "2046"),
        ("copperfield", "515.20", "2043"),
    ] {
        let letter = letters
            .iter()
            .find(|it| it.contains(&format!("@{to}.example.com")))
            .unwrap()
            .replace("=\r\n", "");
        let listed = (2041..2049).map(|it| it.to_string()).filter(|it| letter.contains(&format!("INV-{it}")));
        assert_eq!(listed.collect::<Vec<_>>().join(" "), invoices, "{letter}");
        assert!(letter.contains(total), "{letter}");
    }
    let expected = "Invoice,Reminded|INV-2041,DAY|INV-2042,|INV-2043,DAY|INV-2044,2025-04-21|INV-2045,DAY|INV-2046,DAY|INV-2047,|INV-2048,DAY";
    assert_eq!(
        sheet(&desk, "reminders/invoices.xlsx", "Invoices", &["Invoice", "Reminded"]),
        expected.replace("DAY", &today)
    );

    desk.approve(&plan, &["--bind-rehearsal"]);
    desk.run(&plan, 0);
    assert_eq!(sent().count(), 3);
}

#[test]
fn claims_are_paid_in_pence_once_a_person_has_decided_the_exceptions() {
    let desk = Desk::new();
    let (_shop, plan) = (open_shop(&desk), opened(&desk, "pay-approved-expenses"));
    headline(&desk.ok(&["rehearse", &plan]));
    desk.approve(&plan, &["--bind-rehearsal"]);
    let run = desk.run(&plan, 4);
    let answers = [
        "exceptions#1=approved",
        "exceptions#1.reason=Trade fair week",
        "exceptions#2=rejected",
        "exceptions#2.reason=No receipt",
    ];
    let values = answers.iter().flat_map(|answer| ["--value", answer]);
    desk.call(&["fill", &run, "decide"].into_iter().chain(values).collect::<Vec<_>>()).expect(4);
    // A concern would refuse it.
    let signing = desk.command(&["approve", "--run", &run, "--bind-rehearsal"]).output().unwrap();
    let shown = String::from_utf8(signing.stderr).unwrap();
    assert!(signing.status.success() && shown.contains("Pays 525.84 GBP in 5 payments"), "{shown}");
    desk.call(&["resume", &run]).expect(0);

    let bank = rusqlite::Connection::open(desk.folder().join("refunds/payments.db")).unwrap();
    let query =
        "SELECT group_concat(reference || ' ' || payee || ' ' || cents || ' ' || currency, '|') FROM payouts";
    assert_eq!(
        bank.query_row(query, [], |row| row.get::<_, String>(0)).unwrap(),
        "EX-302 emp-022 3850 GBP|EX-303 emp-031 13828 GBP|EX-305 emp-014 9473 GBP|EX-307 emp-008 4004 GBP|EX-304 emp-008 21429 GBP"
    );
    let expected = "Claim,Decision,Decision reason,Paid on|EX-301,,,2025-05-16|EX-302,,,DAY|EX-303,,,DAY|\
                    EX-304,approved,Trade fair week,DAY|EX-305,,,DAY|EX-306,rejected,No receipt,|EX-307,,,DAY";
    let columns = ["Claim", "Decision", "Decision reason", "Paid on"];
    assert_eq!(
        sheet(&desk, "claims/claims.xlsx", "Claims", &columns),
        expected.replace("DAY", &today(&desk, &run))
    );
}

#[test]
fn the_month_is_closed_with_a_sheet_each_for_matched_unmatched_and_doubtful_rows() {
    let desk = Desk::new();
    let plan = opened(&desk, "close-the-month");
    assert_eq!(headline(&desk.ok(&["rehearse", &plan])), "Writes 1 file.");
    desk.approve(&plan, &["--bind-rehearsal"]);
    desk.run(&plan, 0);

    let rows = |name: &str, last: &str| {
        sheet(&desk, "month-end/reconciliation.xlsx", name, &["Reference", "Amount", last])
    };
    assert_eq!(
        rows("Matched", "Bank lines"),
        "Reference,Amount,Bank lines|INV-2031,480.00,1|RENT-05,-1450.00,1|PO-7712,-642.18,1|INV-2036,236.40,1|INV-2038,1310.00,2"
    );
    assert_eq!(
        rows("Unmatched", "Bank text"),
        "Reference,Amount,Bank text|CHQ-1044,-275.00,|FEE-0525,-12.50,ACCOUNT CHARGES"
    );
    assert_eq!(
        rows("Doubtful", "In the bank"),
        "Reference,Amount,In the bank|INV-2033,915.20,951.20|PO-7719,-189.90,-379.80"
    );
}

#[test]
fn a_conversion_raises_a_concern_unless_the_rates_that_were_read_give_it() {
    let (desk, bank) = (Desk::new(), Server::start(|_, _| 200.into()));
    desk.connect("bank", &format!("http --url {} --effect payment", bank.url));
    desk.write("due.csv", "Claim,Amount,Currency,Rate\na,20.00,EUR,0.8432\nb,30.00,GBP,1\n");
    let concerns = |columns: Value| {
        let body = json!({ "claim": "{{ item.Claim }}", "amount": "{{ item.Pounds }}", "currency": "GBP" });
        let steps = [
            named("due", "table.read", json!({ "path": "due.csv" })),
            named(
                "sums",
                "table.compute",
                json!({ "rows": "{{ steps.due.output.rows }}", "columns": columns }),
            ),
            step(
                "http.request",
                json!({ "connection": "bank", "method": "POST", "url": "/pay", "body": body }),
            ) + "\nfor_each: steps.sums.output.rows",
        ];
        desk.ok(&["rehearse", &desk.import(&plan(&steps))])["concerns"].take()
    };
    let pounds = "(row.Amount * row.Rate) | round(2)";
    assert_eq!(concerns(json!({ "Pounds": pounds })), json!([]));
    assert_ne!(concerns(json!({ "Rate": "row.Rate * 1.1", "Pounds": pounds })), json!([]));
    assert_ne!(concerns(json!({ "Amount": "row.Amount * 10", "Pounds": pounds })), json!([]));
}
