//! The register of effects, and what is built on it.

use super::{NOWHERE, files_holding};
use crate::support::*;
use serde_json::{Value, json};
use std::fs;

const PAY: &str = "id: pay\nfor_each: steps.due.output.rows\nitem_key: item.invoice\non_failure: skip\n\
    tool: http.request\nwith: { connection: bank, method: POST, url: \"/pay/{{ item.invoice }}\", \
    body: { account: \"{{ item.account }}\", amount: \"{{ item.cents }}\" } }";
const DUE: &str = "NW-77,Northwind Müller,acct_north,8420\nNW-78,Northwind Müller,acct_north,120050\n\
    QG-1,Quagga Ltd,acct_quagga,999\n";

/// The bank counts in cents of euros, which no call says.
fn add_bank(desk: &Desk, server: &Server, currency: &str) {
    let add = ["connection", "add", "bank", "http", "--url", &server.url, "--effect", "payment"];
    desk.ok(&[&add[..], &["--amounts", "minor", "--currency", currency]].concat());
}

fn write_due(desk: &Desk, rows: &str) {
    desk.write("due.csv", format!("invoice,supplier,account,cents\n{rows}"));
}

/// A desk with a plan that pays what is due, and that plan's id.
fn paying(server: &Server) -> (Desk, String) {
    let desk = Desk::new();
    add_bank(&desk, server, "EUR");
    write_due(&desk, DUE);
    let plan = desk.import(&plan(&["id: due\ntool: table.read\nwith: { path: due.csv }", PAY]));
    (desk, plan)
}

impl Desk {
    /// Each row's item and result, oldest first.
    #[track_caller]
    fn registered(&self, filters: &[&str]) -> Vec<String> {
        let rows = self.ok(&[&["register"], filters].concat())["rows"].take();
        let told = |row: &Value| format!("{} {}", id(row, "label"), id(row, "result")).trim().to_owned();
        rows.as_array().unwrap().iter().rev().map(told).collect()
    }

    #[track_caller]
    fn run_outcome(&self, plan: &str, exit: i32) -> String {
        self.approve(plan, &["--bind-rehearsal", "--accept-concerns"]);
        self.run(plan, exit)
    }
}

#[test]
fn what_a_supplier_was_paid_and_who_approved_it_is_one_search_and_one_export() {
    let server = Server::start(|path, _| if path == "/pay/NW-78" { 402 } else { 200 }.into());
    let (desk, plan) = paying(&server);
    assert_eq!(desk.text(&["register"]), "No run has paid, sent or changed anything yet.\n");
    let run = desk.run_outcome(&plan, 1);
    let note = desk.run(&desk.approved(&crate::support::plan(&[log("northwind is paid")])), 0);

    // The supplier's name is in the item, and in no call.
    let found = desk.ok(&["register", "--search", "muller northw", "--last-days", "31"]);
    assert_eq!(found["totals"]["sentence"], "2 rows. Paid: 84.20 EUR.");
    let fields = ["kind", "to", "amount", "currency", "label", "result", "signers", "run", "step"];
    assert_eq!(
        json!(fields.map(|field| &found["rows"][1][field])),
        json!(["payment", "acct_north", "84.20", "EUR", "NW-77", "done", ["Test Approver"], run, "pay#1"])
    );
    assert_eq!(desk.registered(&["--result", "failed,unknown"]), ["NW-78 failed"]);
    assert_eq!(desk.registered(&["--result", "done", "--plan", &plan]), ["NW-77 done", "QG-1 done"]);
    assert_eq!(desk.registered(&["--signer", "test approver", "--limit", "2"]), ["QG-1 done", "done"]);
    assert_eq!(desk.ok(&["register", "--kind", "file_written"])["rows"][0]["to"], "log.txt");
    assert_eq!(desk.registered(&["--run", &note]), ["done"]);
    assert!(desk.registered(&["--until", "2020-01-01"]).is_empty());
    assert!(desk.registered(&["--search", "tags : \" OR * NEAR("]).is_empty());
    desk.fails(&["register", "--signer", "Nobody"], 2, "not_in_team");
    desk.fails(&["register", "--plan", "none"], 2, "unknown_plan");

    let csv = desk.text(&["register", "--search", "NW-77", "--format", "csv"]);
    let [headings, row] = csv.lines().collect::<Vec<_>>()[..] else { panic!("{csv}") };
    assert!(headings.contains("amount,currency,result,signed_by,signed_at,what_they_saw"), "{csv}");
    assert!(
        row.contains(",84.20,EUR,done,Test Approver,") && row.contains("1,294.69 EUR in 3 payments"),
        "{csv}"
    );
    assert_eq!(desk.ok(&["register", "--output", "work/all.xlsx"])["rows"], 4);

    let as_signed = desk.show(&run)["as_signed"].take();
    assert_eq!(
        (&as_signed["holds"], &as_signed["differences"]),
        (&json!(false), &json!(["1 payment failed: NW-78"]))
    );
    assert!(desk.text(&["show", &run]).contains("What happened differs from what was signed."));
    assert_eq!(desk.show(&note)["as_signed"]["holds"], Value::Null);

    // A row says what was true at the time.
    desk.ok(&["connection", "remove", "bank"]);
    add_bank(&desk, &server, "JPY");
    assert_eq!(desk.ok(&["verify"])["ok"], true);
    for (change, back) in [
        (
            "UPDATE effects SET amount = '8.42' WHERE amount = '84.20'",
            "UPDATE effects SET amount = '84.20' WHERE amount = '8.42'",
        ),
        (
            "UPDATE effect_texts SET words = replace(words, 'Quagga', 'Okapi')",
            "UPDATE effect_texts SET words = replace(words, 'Okapi', 'Quagga')",
        ),
        ("DELETE FROM effects WHERE result = 'failed'", ""),
    ] {
        desk.database().execute_batch(change).unwrap();
        let problems = desk.call(&["verify"]).expect(1)["problems"].to_string();
        assert!(problems.contains("register") && problems.contains(&run), "{change}: {problems}");
        desk.database().execute_batch(back).unwrap();
    }
}

#[test]
fn an_effect_was_made_before_if_it_happened_or_may_have_and_was_not_undone() {
    let server = Server::start(|path, _| match path {
        "/pay/NW-78" => 402.into(),
        "/pay/QG-1" => 500.into(),
        _ => 200.into(),
    });
    let (desk, first) = paying(&server);
    let run = desk.run_outcome(&first, 4);
    assert_eq!(desk.registered(&[]), ["NW-77 done", "NW-78 failed", "QG-1 unknown"]);
    assert_eq!(desk.ok(&["register"])["totals"]["in_doubt"], json!([{"amount": "9.99", "currency": "EUR"}]));

    let other =
        desk.import(&plan(&["id: due\ntool: table.read\nwith: { path: due.csv }", PAY, &log("paid")]));
    assert_eq!(desk.ok(&["rehearse", &other])["left_out"], json!([1, 3]));
    desk.call(&["settle", &run, "pay#3", "--as", "done"]).expect(1);
    assert_eq!(desk.registered(&["--result", "settled"]), ["QG-1 settled"]);

    let undoing =
        format!("{}\nundo:\n  {}", server.post("/book"), server.post("/cancel").replace('\n', "\n  "));
    let booking = desk.import(&plan(&[undoing]));
    let is_made = || column(&desk.ok(&["rehearse", &booking])["concerns"], "kind").contains(&"made_before");
    let booked = desk.run_outcome(&booking, 0);
    assert!(desk.show(&booked)["as_signed"]["holds"] == true && is_made());
    desk.ok(&["rollback", &booked]);
    assert!(!is_made());
    assert_eq!(desk.registered(&["--run", &booked]), ["undone", "done"]);
    assert_eq!(desk.ok(&["verify"])["ok"], true);
}

#[test]
fn what_a_later_run_settles_or_undoes_shows_in_the_row_of_the_run_that_did_it() {
    let server = Server::start(|_, _| 500.into());
    let desk = Desk::new();
    let plan = desk.approved(&plan(&[log("one"), server.post("/lost")]));
    let first = desk.run(&plan, 4);
    desk.approve(&plan, &[]);
    let second = desk.run(&plan, 4);
    assert_eq!(desk.registered(&[]), ["done", "unknown"]);
    desk.ok(&["settle", &second, "2", "--as", "done"]);
    desk.call(&["rollback", &second]);
    assert_eq!(desk.registered(&["--run", &first]), ["undone", "settled"]);
    assert!(desk.registered(&["--run", &second]).is_empty());
    assert_eq!(desk.ok(&["verify"])["ok"], true);
    desk.ok(&["erase", &second]);
    assert_eq!(desk.registered(&[]), ["undone", "settled"]);
    assert_eq!(desk.ok(&["verify"])["ok"], true);
}

#[test]
fn a_pack_holds_the_signed_outcome_or_only_the_chosen_rows_and_erasing_takes_both_away() {
    let server = Server::start(|_, _| 200.into());
    let (desk, plan) = paying(&server);
    let run = desk.run_outcome(&plan, 0);
    write_due(&desk, "OK-5,Okapi Inc,acct_okapi,500\n");
    let later = desk.run_outcome(&plan, 0);
    let fingerprint = id(&desk.ok(&["team", "show"]), "fingerprint");
    let check = |pack: &str| desk.call(&["verify", pack, "--fingerprint", &fingerprint]);
    let row = |words: &str| desk.ok(&["register", "--search", words])["rows"][0].take();

    desk.ok(&["evidence", &run, "--out", "whole"]);
    assert_eq!(check("whole").expect(0)["outcomes"], 1);
    let report = fs::read_to_string(desk.root().join("whole/report.html")).unwrap();
    assert!(
        report.contains("What happened is what was signed.") && report.contains("1,294.69 EUR"),
        "{report}"
    );
    let outcome = desk.root().join(format!("whole/outcomes/{}.json", id(&row("NW-77"), "outcome")));
    fs::write(&outcome, fs::read_to_string(&outcome).unwrap().replace("84.20", "8.42")).unwrap();
    assert!(check("whole").expect(1)["problems"].to_string().contains("outcomes/"));

    let chosen = format!("{},{}", row("NW-77")["row"], row("OK-5")["row"]);
    assert_eq!(desk.ok(&["evidence", "--rows", &chosen, "--out", "some"])["rows"], 2);
    let found = check("some").expect(0);
    assert!(found["runs"] == 2 && found["notes"].to_string().contains("does not show what else"), "{found}");
    for others in ["NW-78", "QG-1", "uagga", "1200.50"] {
        assert_eq!(files_holding(&desk.root().join("some"), others), NOWHERE, "{others}");
    }
    assert!(files_holding(&desk.root().join("some/outcomes"), "Northwind Müller").len() == 1);
    desk.fails(&["evidence", "--rows", "1", "--out", "none"], 2, "unknown_row");

    let erased_row = row("NW-77")["row"].to_string();
    assert_eq!(desk.ok(&["erase", &run])["wiped"], true);
    for word in ["uagga", "orthwind", "NW-77", "acct_north"] {
        assert_eq!(files_holding(&desk.home(), word), NOWHERE, "{word}");
    }
    let all = desk.ok(&["register"]);
    assert_eq!(all["totals"]["sentence"], "4 rows. Paid: 5.00 EUR.");
    assert_eq!(
        (&all["rows"][1]["erased"], &all["rows"][1]["signers"]),
        (&json!(true), &json!(["Test Approver"]))
    );
    assert_eq!(desk.ok(&["verify"])["ok"], true);
    // The plan's other run keeps the outcome that was signed for it.
    assert_eq!(desk.show(&later)["as_signed"]["holds"], true);
    desk.fails(&["evidence", "--rows", &erased_row, "--out", "none"], 2, "unknown_row");
    desk.ok(&["evidence", &run, "--out", "erased"]);
    assert!(check("erased").expect(0)["notes"].to_string().contains("signed was erased"));
}

#[test]
fn money_that_moves_back_keeps_its_sign_and_a_respelt_key_or_a_new_account_is_noticed() {
    let server = Server::start(|_, _| 200.into());
    let (desk, plan) = paying(&server);
    write_due(&desk, "A-1,Alder,DE89370400440532013000,100000\nB-2,Birch,NL91ABNA0417164300,-90000\n");
    assert_eq!(desk.ok(&["rehearse", &plan])["headline"], "Pays 1,000.00 EUR and -900.00 EUR in 2 payments.");
    let run = desk.run_outcome(&plan, 0);
    let found = desk.ok(&["register"]);
    assert_eq!(column(&found["rows"], "amount"), ["-900.00", "1000.00"]);
    assert_eq!(found["totals"]["sentence"], "2 rows. Paid: 100.00 EUR.");
    assert!(desk.show(&run)["as_signed"]["holds"] == true && desk.ok(&["verify"])["ok"] == true);

    write_due(&desk, "A01,Alder,DE89370400440532013000,100000\nB-3,Birch,BE68539007547034,5000\n");
    let next = desk.ok(&["rehearse", &plan]);
    assert_eq!(column(&next["concerns"], "kind"), ["made_before", "unusual"], "{next:#}");
    assert_eq!(next["left_out"], json!([1]));
}

#[test]
fn dollars_in_the_file_are_not_paid_as_euros_in_silence() {
    let server = Server::start(|_, _| 200.into());
    let (desk, plan) = paying(&server);
    for (sign, expected) in [("$", vec!["1 payment is in EUR, but the data says $."]), ("€", vec![])] {
        write_due(&desk, &format!("A-1,Alder,acct_alder,{sign}500\n"));
        assert_eq!(column(&desk.ok(&["rehearse", &plan])["concerns"], "sentence"), expected);
    }
}
