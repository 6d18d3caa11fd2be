//! Nobody goes unpaid in silence, and nobody is paid from a list that has since been corrected.

use super::*;

const KEYED: &str = "item_key: item.id\non_failure: skip";
const FEBRUARY: &str = "id,amount,month\n1,1.25,Feb\n2,2.25,Feb\n3,3.25,Feb\n";

/// The plan and its run, in which the bank has refused the second of three.
fn refused(keys: &str) -> (Desk, Server, String, String) {
    let server = Server::start(|path, before| if (path, before) == ("/pay/2", 0) { 402 } else { 200 }.into());
    let desk = desk_with_bank(&server);
    write_due(&desk, 1..=3);
    let plan = desk.approved(&refunds(keys));
    let run = desk.run(&plan, 4);
    desk.sign_and_resume(&run, 1);
    (desk, server, plan, run)
}

fn total(desk: &Desk, run: &str) -> String {
    id(&desk.ok(&["batch", run])["totals"][0], "amount")
}

#[test]
fn a_namesake_fails_and_only_an_identical_row_is_skipped() {
    let server = Server::start(|_, _| 200.into());
    let desk = desk_with_bank(&server);
    desk.write("due.csv", "id,amount\n1,10\n1,20\n1,10\n2,30\n");
    let run = desk.run(&desk.approved(&refunds(KEYED)), 4);
    desk.sign_and_resume(&run, 1);
    let failure = &desk.show(&run)["failure"];
    assert_eq!(failure["message"], "1 of 4 items failed.");
    assert!(id(failure, "hint").contains("Item 1 is also “1”, but has other values"), "{failure}");
    assert_eq!(called(&server, "/pay/"), [1, 2]);
}

#[test]
fn an_item_whose_row_has_changed_is_asked_about() {
    for keys in [KEYED, "on_failure: skip"] {
        let (desk, server, plan, _) = refused(keys);
        desk.write("due.csv", FEBRUARY);
        desk.approve(&plan, &[]);
        let run = desk.run(&plan, 4);
        let batch = desk.ok(&["batch", &run]);
        assert!(id(&batch["tables"][0]["rows"][0], "warning").contains("the item has changed"), "{batch:#}");
        assert_eq!(total(&desk, &run), "2.25");
        desk.ok(&["approve", "--run", &run, "--include", "1"]);
        desk.ok(&["resume", &run]);
        assert_eq!(called(&server, "/pay/"), [1, 2, 3, 1, 2]);
    }
}

#[test]
fn after_a_dismissal_the_next_approval_lists_what_was_done_and_begins_a_new_job() {
    let (desk, server, plan, first) = refused(KEYED);
    desk.ok(&["dismiss", &first]);
    let done = desk.ok(&["approve", &plan, "--version", "1"])["earlier"]["done"].take();
    assert!(done[0]["repeated"] == true && done[1]["repeated"] == true, "{done:#}");
    let run = desk.run(&plan, 4);
    desk.fails(&["approve", "--run", &run], 3, "concerns");
    desk.ok(&["approve", "--run", &run, "--include", "1,3"]);
    desk.ok(&["resume", &run]);
    assert_eq!(called(&server, "/pay/"), [1, 2, 3, 1, 2, 3]);
}

#[test]
fn a_dismissal_does_not_change_what_was_signed_before_it() {
    let (desk, _server, plan, first) = refused(KEYED);
    desk.approve(&plan, &[]);
    desk.ok(&["dismiss", &first]);
    assert_eq!(total(&desk, &desk.run(&plan, 4)), "2.25");
}

#[test]
fn a_corrected_list_is_read_again_and_the_request_says_so() {
    const CORRECTED: &str = "id,amount\n1,1.25\n2,0.25\n3,3.25\n";
    let (desk, _server, _, first) = refused(KEYED);
    desk.write("due.csv", CORRECTED);
    assert_eq!(total(&desk, &id(&desk.call(&["retry", &first]).expect(4), "run")), "0.25");

    let (desk, _server, plan, _) = refused("item_key: item.id");
    desk.write("due.csv", CORRECTED);
    assert_eq!(
        desk.ok(&["approve", &plan, "--version", "1"])["earlier"]["notes"][0],
        "due.csv has changed since the earlier run read it. It is read again."
    );
    assert_eq!(total(&desk, &desk.run(&plan, 4)), "3.50");
}

#[test]
fn a_copy_whose_source_has_changed_is_made_again() {
    for overwrite in ["", ", overwrite: true"] {
        let desk = Desk::new();
        desk.write("list.csv", "Ana\n");
        let copy = format!("tool: file.copy\nwith: {{ from: list.csv, to: archive.csv{overwrite} }}");
        let delete = "approval: true\ntool: file.delete\nwith: { path: list.csv }";
        let first = desk.run(&desk.approved(&plan(&[copy.as_str(), delete])), 4);
        desk.write("list.csv", "Ana\nBen\n");
        desk.sign_and_resume(&first, 4);
        assert_eq!(desk.text(&["show", &first]).contains("move the earlier copy away"), overwrite.is_empty());
        if overwrite.is_empty() {
            std::fs::remove_file(desk.folder().join("archive.csv")).unwrap();
        }
        desk.sign_and_resume(&id(&desk.call(&["retry", &first]).expect(4), "run"), 0);
        assert_eq!((desk.read("archive.csv").unwrap().as_str(), desk.read("list.csv")), ("Ana\nBen\n", None));
    }
}

#[test]
fn a_retry_offers_the_items_that_were_left_out() {
    let server = Server::start(|_, _| 200.into());
    let desk = desk_with_bank(&server);
    write_due(&desk, 1..=3);
    let first = desk.run(&desk.approved(&refunds(KEYED)), 4);
    desk.ok(&["approve", "--run", &first, "--leave-out", "2"]);
    desk.ok(&["resume", &first]);
    let second = id(&desk.call(&["retry", &first]).expect(4), "run");
    desk.ok(&["approve", "--run", &second, "--include", "2"]);
    desk.ok(&["resume", &second]);
    assert_eq!(called(&server, "/pay/"), [1, 3, 2]);
    desk.fails(&["retry", &second], 2, "nothing_to_retry");
}
