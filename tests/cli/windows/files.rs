//! Names, paths and open files as Windows has them.

use super::{bare, built, desk, on_drive, wine};
use crate::support::{column, plan, wait_until};
use crate::tools::email::Mailpit;
use crate::tools::files::concerns_of_moving;
use crate::tools::helpers::{Tools, assert_says, step};
use crate::tools::servers::real_part;
use serde_json::json;
use std::fs;
use std::process::Stdio;

#[test]
fn a_name_that_windows_would_take_for_something_else_is_refused() {
    let desk = desk();
    let names = [
        ("NUL", "keeps the name NUL"),
        ("out/com1.txt", "keeps the name COM1"),
        ("paid 12:30.csv", "no ':'"),
        ("why?.txt", "no '?'"),
        ("report.", "no dot or space at the end"),
        ("out /a.txt", "no dot or space at the end"),
    ];
    for (name, cause) in names {
        assert_says(&desk.refusal("file.write", json!({ "path": name, "content": "x" })), cause);
    }
    for outside in [r"..\a.txt", r"C:\a.txt", "C:a.txt", r"\\localhost\share\a.txt"] {
        assert_says(
            &desk.refusal("file.write", json!({ "path": outside, "content": "x" })),
            "working folder",
        );
    }
    assert_eq!(fs::read_dir(desk.folder()).unwrap().count(), 0);
}

#[test]
fn long_paths_work_and_none_is_shown_with_a_prefix() {
    let desk = desk();
    // Wine cannot tell the path of an open folder that is much longer.
    let long = format!("{}Prüfung.txt", "a folder with a rather long name/".repeat(6));
    let steps = [
        step("file.write", json!({ "path": long, "content": "one" })),
        step("file.append", json!({ "path": long.replace('/', "\\"), "content": ", two" })),
        step("file.copy", json!({ "from": long, "to": "console.txt" })),
    ];
    desk.perform(&steps, 0);
    assert_eq!(desk.read("console.txt").unwrap(), "one, two");
    let shown = desk.text(&["doctor"])
        + &desk.text(&["backup", "now"])
        + &desk.text(&["show", &desk.latest_run(), "--json"]);
    assert!(shown.contains(&on_drive(&desk.folder())) && !shown.contains(r"\?\"), "{shown}");
}

#[test]
fn a_working_folder_on_a_share_works() {
    let desk = bare(&built(), &[]);
    let name = format!("share{}", fastrand::u32(..));
    let share = real_part("wine/dosdevices").join("unc/office").join(&name);
    fs::create_dir_all(&share).unwrap();
    desk.ok(&["init", "--name", "Test Approver", "--workspace", &format!(r"\\office\{name}\Finance")]);
    desk.output("file.write", json!({ "path": "out/a.txt", "content": "shared" }));
    assert_eq!(fs::read_to_string(share.join("Finance/out/a.txt")).unwrap(), "shared");
    assert!(!desk.text(&["doctor"]).contains(r"\?\"));
    fs::remove_dir_all(share).unwrap();
}

#[test]
fn another_letter_case_is_the_same_file() {
    let desk = bare(&built(), &[]);
    desk.ok(&["init", "--name", "Test Approver", "--workspace", desk.root().to_str().unwrap()]);
    assert_says(
        &desk.refusal("file.read", json!({ "path": "HOME/Countersign.DB" })),
        "Countersign's own data",
    );
    desk.write("Ledger.csv", "kept");
    let moving = json!({ "from": "work/Ledger.csv", "to": "WORK/ledger.CSV", "overwrite": true });
    assert_says(&desk.refusal("file.move", moving), "not a new name");
    assert_eq!(desk.read("Ledger.csv").unwrap(), "kept");
}

#[test]
fn a_file_that_another_program_holds_is_left_whole_until_it_is_closed() {
    let desk = desk();
    desk.write("held.csv", "Invoice,Paid\r\n7,no\r\n");
    let rows = json!([{ "Invoice": 7, "Paid": "yes" }]);
    let paying = step("table.update", json!({ "path": "held.csv", "key": ["Invoice"], "rows": rows }));
    let plan = desk.import(&plan(&[paying]));
    desk.approve(&plan, &["--runs", "2"]);
    desk.write("wait.cmd", "@echo.> holding\r\n@set /p line=\r\n");
    let mut holder = wine("wine");
    let holder = holder.args(["cmd", "/c", "call wait.cmd 2>> held.csv"]).current_dir(desk.folder());
    let mut holder = holder.stdin(Stdio::piped()).spawn().unwrap();
    wait_until("the file is held", || desk.read("holding").is_some());

    let failure = desk.show(&desk.run(&plan, 1))["steps"][0]["failure"].take();
    assert_says(&failure["hint"], "no other program has it open");
    assert_eq!(desk.read("held.csv").unwrap(), "Invoice,Paid\r\n7,no\r\n");
    assert_eq!(fs::read_dir(desk.folder()).unwrap().count(), 3);
    holder.wait().unwrap();
    desk.run(&plan, 0);
    assert_eq!(desk.read("held.csv").unwrap(), "Invoice,Paid\r\n7,yes\r\n");
}

#[test]
fn names_that_differ_by_case_alone_are_one_file_in_the_concerns() {
    let desk = desk();
    desk.write("in/may/Müller.pdf", "may");
    desk.write("in/june/MÜLLER.pdf", "june");
    assert_eq!(
        concerns_of_moving(&desk, r"done\{{ item.name }}"),
        [r"Step 2 puts 2 items into done\MÜLLER.pdf, so only the last stays."]
    );
    desk.write("Bills.csv", "Invoice\r\n7\r\n");
    let steps = [
        step("table.read", json!({ "path": "Bills.csv" })),
        step("file.write", json!({ "path": "bills.csv", "content": "gone" })),
    ];
    let outcome = desk.ok(&["rehearse", &desk.import(&plan(&steps))]);
    assert!(column(&outcome["concerns"], "kind").contains(&"replaces_source"), "{outcome}");
}

#[test]
fn an_attachment_is_named_without_its_folders() {
    let desk = desk();
    let server = Mailpit::start(&desk, "");
    let sender = "--from billing@example.com --security none";
    desk.connect("mail", &format!("email --host 127.0.0.1 --port {} {sender}", server.smtp));
    desk.write("bills/may/7.pdf", "seven");
    let (to, attachments) = ("ana@example.com", [r"bills\may\7.pdf"]);
    let with =
        json!({ "connection": "mail", "to": to, "subject": "7", "body": "7", "attachments": attachments });
    desk.output("email.send", with);
    let part = &server.latest()["Attachments"][0];
    assert_eq!(part["FileName"], "7.pdf");
}
