//! Rules about single payments hold up those payments, and no others.

use super::*;
use crate::tools::helpers::assert_says;
use std::fs;

const RULE: &str = "Each payment over £5,000 needs the CFO";

/// An approver who asks, a CFO, the bank, and a plan that pays three bills.
pub fn paying_bills() -> (Desk, Desk, Server, String) {
    let asker = person("Asker");
    let cfo = joined(&asker, "Carla", &["--group", "CFO"]);
    asker.fails(&["policy", "add", "Each payment over £5,000 needs the CTO"], 2, "rule");
    asker.ok(&["policy", "add", RULE]);
    let bank = bank(&asker);
    fs::write(asker.folder().join("bills.csv"), "id,amount\n1,4000.00\n2,5000.01\n3,5000.00\n").unwrap();
    let pay = "for_each: steps.bills.output.rows\ntool: http.request\nwith: { connection: bank, method: POST, \
               url: \"/pay/{{ item.id }}\", body: { amount: \"{{ item.amount }}\", currency: GBP } }";
    let plan = asker.import(&plan(&["id: bills\ntool: table.read\nwith: { path: bills.csv }", pay]));
    (asker, cfo, bank, plan)
}

pub fn paid(bank: &Server) -> Vec<String> {
    bank.calls().into_iter().filter(|path| path.starts_with("/pay/")).collect()
}

#[test]
fn the_smaller_payments_go_out_and_the_large_one_follows_the_cfos_answer_to_the_same_request() {
    let (asker, cfo, bank, plan) = paying_bills();
    share(&[&asker, &cfo]);
    let outcome = ["--bind-rehearsal", "--accept-concerns"];
    let signed = asker.ok(&[&["approve", &plan, "--version", "1"][..], &outcome].concat());
    assert_eq!(signed["policy"]["yet_to_sign"], serde_json::json!(["Carla"]));
    let request = id(&asker.ok(&[&["send", &plan, "--version", "1"][..], &outcome].concat()), "request");
    let run = asker.run(&plan, 4);
    assert_eq!(
        (asker.waits(&run), paid(&bank)),
        ("large_payment".into(), vec!["/pay/1".into(), "/pay/3".into()])
    );
    assert_eq!(column(&asker.ok(&["inbox"]), "kind"), ["with_others"]);

    // The asker's own further signature is not the CFO's.
    asker.ok(&["approve", "--run", &run]);
    asker.call(&["resume", &run]).expect(4);
    assert_eq!(paid(&bank).len(), 2);

    cfo.ok(&["collect"]);
    cfo.ok(&["decide", &request, "--as", "approve", "--accept-concerns"]);
    let ended = asker.ok(&["resume", &run]);
    assert_eq!(paid(&bank), ["/pay/1", "/pay/3", "/pay/2"]);
    assert_says(&ended["audit"]["approved"][0], "Asker and Carla approved");
    asker.ok(&["collect"]);
    cfo.ok(&["collect"]);
    assert_eq!(cfo.ok(&["approvals"])["received"][0]["over"], "It was used, and allows nothing more.");
    asker.ok(&["verify"]);
    assert_the_pack_holds(&asker, &run);
}

#[test]
fn a_large_payment_whose_file_was_changed_while_it_waited_asks_before_it_goes_out() {
    let (asker, cfo, bank, plan) = paying_bills();
    asker.approve(&plan, &["--bind-rehearsal", "--accept-concerns"]);
    let run = asker.run(&plan, 4);
    let request = written(&asker, &["send", "--run", &run]).1;
    asker.write("bills.csv", "id,amount\n1,4000.00\n3,5000.00\n");
    asker.ok(&["open", &decide(&cfo, &request, &["approve", "--accept-concerns"])]);
    asker.call(&["resume", &run]).expect(4);
    assert_eq!((asker.waits(&run), paid(&bank).len()), ("file_changed".into(), 2));
}

#[test]
fn once_the_colleague_has_answered_the_run_says_whose_turn_it_is() {
    let (asker, cfo, bank, plan) = paying_bills();
    asker.ok(&["policy", "add", "Each payment over £5,000 needs two people"]);
    share(&[&asker, &cfo]);
    asker.approve(&plan, &["--bind-rehearsal", "--accept-concerns"]);
    let run = asker.run(&plan, 4);
    let request = written(&asker, &["send", "--run", &run]).1;
    asker.ok(&["open", &decide(&cfo, &request, &["approve", "--accept-concerns"])]);
    assert_says(&asker.ok(&["inbox"])[0]["message"], "Yet to sign: Asker.");
    assert!(asker.text(&["show", &run]).contains(&format!("approve --run {run}")));
    asker.sign_and_resume(&run, 0);
    assert_eq!(paid(&bank).len(), 3);
}

fn assert_the_pack_holds(desk: &Desk, run: &str) {
    desk.ok(&["evidence", run, "--out", "pack"]);
    desk.ok(&["verify", "pack", "--fingerprint", &id(&desk.ok(&["team", "show"]), "fingerprint")]);
}

#[test]
fn without_an_outcome_the_batch_goes_out_in_two_parts() {
    let (asker, cfo, bank, plan) = paying_bills();
    asker.approve(&plan, &[]);
    let run = asker.run(&plan, 4);
    asker.sign_and_resume(&run, 4);
    assert_eq!(paid(&bank), ["/pay/1", "/pay/3"]);
    let request = written(&asker, &["send", "--run", &run]).1;
    asker.ok(&["open", &decide(&cfo, &request, &["approve"])]);
    asker.ok(&["resume", &run]);
    assert_eq!(paid(&bank), ["/pay/1", "/pay/3", "/pay/2"]);
    assert_the_pack_holds(&asker, &run);
}

#[test]
fn whoever_is_asked_about_a_batch_is_shown_its_concerns() {
    let (asker, cfo, _bank, plan) = paying_bills();
    asker.approve(&plan, &["--runs", "2"]);
    let run = asker.run(&plan, 4);
    asker.sign_and_resume(&run, 4);
    asker.ok(&["open", &decide(&cfo, &written(&asker, &["send", "--run", &run]).1, &["approve"])]);
    asker.ok(&["resume", &run]);
    let again = written(&asker, &["send", "--run", &asker.run(&plan, 4)]).1;
    assert!(cfo.text(&["open", &again]).contains("were paid on"));
}
