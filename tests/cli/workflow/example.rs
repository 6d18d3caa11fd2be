//! The refund example, against the practice shop that comes with it.

use super::*;
use std::io::{BufRead, BufReader};
use std::process::Child;

pub struct Shop(Child);

impl Drop for Shop {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub fn open_shop(desk: &Desk) -> (Shop, String) {
    let mut shop = Shop(desk.spawn(&["practice"]));
    let ready = BufReader::new(shop.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    (shop, id(&serde_json::from_str(&ready).unwrap(), "plan"))
}

#[test]
fn duplicate_charges_are_refunded_once_and_their_customers_told() {
    let desk = Desk::new();
    let (shop, plan) = open_shop(&desk);
    desk.fails(&["practice"], 3, "practice_port");
    let checks = desk.ok(&["approve", &plan, "--version", "1"])["checks"].take();
    assert!(checks.as_array().unwrap().iter().all(|check| check["ok"] == true), "{checks:#}");

    let run = desk.run(&plan, 4);
    let refunds = desk.ok(&["batch", &run]);
    assert_eq!(refunds["tables"][0]["rows"].as_array().unwrap().len(), 40);
    desk.ok(&["approve", "--run", &run, "--leave-out", "2"]);
    desk.call(&["resume", &run]).expect(4);
    assert_eq!(desk.ok(&["batch", &run])["tables"][0]["rows"][0]["cells"][0], "customer14@example.com");
    desk.sign_and_resume(&run, 0);

    let cents = |amount: &Value| id(amount, "amount").replace('.', "").parse::<u32>().unwrap();
    let total = cents(&refunds["totals"][0]) - cents(&refunds["tables"][0]["rows"][1]["amount"]);
    let summary = format!(
        "Reported: 43\nConfirmed by the database: 41\nRefunded before: 1\nRefunded and told now: 39\n\
         Left out: 1\nFailed: 0\nTotal: {}.{:02} EUR",
        total / 100,
        total % 100
    );
    assert_eq!(desk.read("refunds/summary.txt").unwrap().trim_end(), summary);
    assert_eq!(std::fs::read_dir(desk.folder().join("refunds/sent")).unwrap().count(), 39);

    // The shop remembers its refunds, so only the one that was left out is still due.
    drop(shop);
    let shop = open_shop(&desk);
    desk.approve(&plan, &[]);
    assert_eq!(column(&desk.ok(&["batch", &desk.run(&plan, 4)])["tables"][0]["rows"], "label"), ["ch-5021b"]);

    // One signature on the outcome does it all.
    drop(shop);
    let desk = Desk::new();
    let (_shop, plan) = open_shop(&desk);
    let outcome = desk.ok(&["rehearse", &plan]);
    assert_eq!(outcome["headline"], "Pays 3,479.06 EUR in 40 refunds, sends 40 emails and writes 1 file.");
    assert_eq!(
        (outcome["effects"].as_array().unwrap().len(), &outcome["concerns"]),
        (81, &serde_json::json!([]))
    );
    let counts = outcome["funnels"][0]["stages"].as_array().unwrap().iter().map(|it| it["count"].to_string());
    assert_eq!(counts.collect::<Vec<_>>(), ["43", "41", "40"]);
    desk.approve(&plan, &["--bind-rehearsal", "--leave-out", "2"]);
    desk.run(&plan, 0);
    assert_eq!(desk.read("refunds/summary.txt").unwrap().trim_end(), summary);
    assert_eq!(std::fs::read_dir(desk.folder().join("refunds/sent")).unwrap().count(), 39);
}
