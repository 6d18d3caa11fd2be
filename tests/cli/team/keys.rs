//! Joining, roles, and what becomes of keys.

use super::*;
use std::fs;

fn own_code(desk: &Desk) -> String {
    id(&desk.ok(&["team", "show"]), "own_code")
}

#[test]
fn joining_takes_the_right_codes_and_a_reviewer_cannot_approve() {
    let (admin, newcomer) = (person("Admin"), person("Newcomer"));
    let (card, file) = written(&newcomer, &["team", "card"]);
    admin.fails(&["team", "add", &file, "--code", &own_code(&admin)], 3, "wrong_code");
    newcomer.fails(&["open", &written(&admin, &["team", "export"]).1], 3, "other_installation");
    let as_heard = id(&card, "code").to_lowercase().replace('-', " ");
    admin.ok(&["team", "add", &file, "--code", &as_heard, "--role", "reviewer"]);
    admin.fails(&["open", &file], 3, "replayed");
    let (team, file) = written(&admin, &["team", "export"]);
    assert_eq!(newcomer.ok(&["open", &file])["kind"], "invitation");
    newcomer.fails(&["team", "join", &file, "--code", &as_heard], 3, "wrong_code");
    let shown = newcomer.ok(&["team", "join", &file, "--code", &id(&team, "code")]);
    assert_eq!(column(&shown["log"], "sentence"), ["Admin added Newcomer as reviewer"]);

    let request =
        id(&newcomer.ok(&["open", &send(&admin, &admin.import(&plan(&[log("one")])), &[])]), "request");
    newcomer.fails(&["decide", &request, "--as", "approve"], 3, "not_approver");
    newcomer.fails(&["team", "set", "Newcomer", "--role", "administrator"], 3, "not_administrator");
    admin.fails(&["team", "set", "Admin", "--role", "approver"], 3, "last_administrator");
}

#[test]
fn a_replaced_key_keeps_its_approvals_and_a_revoked_one_only_its_past() {
    let admin = person("Admin");
    let plan_id = admin.import(&plan(&[log("one")]));
    admin.approve(&plan_id, &[]);
    admin.fails(&["key", "new", "--forgot"], 3, "no_administrator");
    let first_code = own_code(&admin);
    assert_ne!(id(&admin.ok(&["key", "new"]), "code"), first_code);
    admin.run(&plan_id, 0);

    let other = joined(&admin, "Other", &[]);
    admin.ok(&["open", &decide(&other, &send(&admin, &plan_id, &["--runs", "2"]), &["approve"])]);
    admin.run(&plan_id, 0);
    let late = decide(&other, &send(&admin, &plan_id, &[]), &["approve"]);
    admin.ok(&["key", "revoke", &own_code(&other)]);
    admin.fails(&["run", &plan_id], 3, "policy");
    admin.fails(&["open", &late], 3, "key_ended");

    // With a forgotten passphrase, the new key signs nothing until an administrator adds it.
    fs::write(other.root().join("passphrase"), "other words").unwrap();
    let new = other.ok(&["key", "new", "--forgot", "--out", "card.countersign"]);
    other.fails(&["team", "card", "--out", "unused"], 3, "wrong_passphrase");
    let card = other.root().join("card.countersign");
    let shown = admin.ok(&["team", "add", card.to_str().unwrap(), "--code", &id(&new, "code")]);
    assert_eq!(column(&shown["members"][1]["keys"], "state"), ["revoked", "active"]);
    admin.ok(&["open", &decide(&other, &send(&admin, &plan_id, &[]), &["approve"])]);
    admin.run(&plan_id, 0);
    assert_eq!(admin.logged().len(), 3);

    other.ok(&["verify"]);
    admin.ok(&["verify"]);
    admin.ok(&["evidence", "--since", "2020-01-01", "--out", "pack"]);
    assert_eq!(admin.ok(&["verify", "pack", "--fingerprint", &first_code])["runs"], 3);
}
