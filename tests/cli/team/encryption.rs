//! Only those whom a file is for can read it.

use super::*;
use crate::tools::helpers::assert_says;
use std::fs;
use std::process::Command;

/// What the stock `age` program makes of the file with the computer's own key, if that opens it.
fn with_age(desk: &Desk, file: &str) -> Option<String> {
    let wrapper: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    let armored = desk.root().join("file.age");
    fs::write(&armored, id(&wrapper, "age")).unwrap();
    let key = fs::read_dir(desk.home().join("couriers")).unwrap().next().unwrap().unwrap().path();
    let opened =
        Command::new("age").arg("--decrypt").arg("--identity").args([key, armored]).output().unwrap();
    opened.status.success().then(|| String::from_utf8(opened.stdout).unwrap())
}

pub fn decrypted(desk: &Desk, file: &str) -> String {
    with_age(desk, file).unwrap()
}

/// As a worker runs it: with nobody there to give the passphrase.
fn unattended(desk: &Desk, args: &[&str]) -> Value {
    let mut command = desk.command(&[args, &["--json"]].concat());
    let printed = command.env("COUNTERSIGN_PASSPHRASE_FILE", desk.root().join("nothing")).output().unwrap();
    serde_json::from_slice(&printed.stdout).unwrap()
}

#[test]
fn a_request_is_read_by_its_approvers_alone_and_one_in_the_clear_still_opens() {
    let [asker, first, second] = team(&[]);
    share(&[&asker, &first, &second]);
    let plan_id = asker.import(&plan(&[log("Confidential merger")]));
    let request = send(&asker, &plan_id, &["--to", "First"]);
    assert!(!fs::read_to_string(&request).unwrap().contains("Confidential"));
    assert!(with_age(&second, &request).is_none());
    assert!(decrypted(&first, &request).contains("Confidential merger"));
    assert_eq!(unattended(&first, &["open", &request])["kind"], "request");
    asker.ok(&["verify", "--checkpoint", &request]);

    let as_released = decrypted(&second, &send(&asker, &plan_id, &["--to", "Second"]));
    let file = second.root().join("clear.countersign");
    fs::write(&file, as_released).unwrap();
    let decision = decide(&second, file.to_str().unwrap(), &["approve", "--note", "Confidential too"]);
    assert!(!fs::read_to_string(&decision).unwrap().contains("Confidential"));
    assert_eq!(unattended(&asker, &["open", &decision])["complete"], true);
}

#[test]
fn a_file_that_came_before_the_computer_was_known_waits_for_the_passphrase() {
    let asker = person("Asker");
    let late = joined(&asker, "Late", &[]);
    // As after a move to another computer, or in a team that the last release made.
    fs::remove_dir_all(late.home().join("couriers")).unwrap();
    let shared = asker.root().join("shared");
    asker.ok(&["shared-folder", shared.to_str().unwrap()]);
    asker.ok(&["send", &asker.import(&plan(&[log("one")])), "--version", "1"]);
    late.ok(&["shared-folder", shared.to_str().unwrap()]);
    assert_eq!(unattended(&late, &["collect"])["locked"].as_array().unwrap().len(), 1);
    assert_eq!(column(&late.ok(&["inbox"]), "kind"), ["locked"]);
    assert_eq!(column(&late.ok(&["collect"])["arrived"], "kind"), ["request"]);
    assert_eq!(column(&late.ok(&["inbox"]), "kind"), ["received"]);
}

#[test]
fn an_earlier_rule_arrives_with_the_folder_and_a_removed_member_is_told_so() {
    let [asker, first, _second] = team(&[]);
    asker.ok(&["policy", "add", "Never deploy"]);
    share(&[&asker, &first]);
    assert_eq!(column(&first.ok(&["team", "show"])["rules"], "sentence"), ["Never deploy"]);
    asker.ok(&["team", "remove", "First"]);
    first.ok(&["collect"]);
    for command in [&["team", "card"][..], &["key", "new", "--forgot"]] {
        assert_says(&first.call(command).expect(3)["error"]["message"], "You were removed from the team");
    }
}
