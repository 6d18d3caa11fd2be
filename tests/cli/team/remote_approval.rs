//! Requests and decisions as files.

use super::*;
use crate::tools::servers::Background;
use serde_json::json;
use std::fs;

#[test]
fn one_asks_two_sign_and_the_run_starts_only_after_the_second() {
    let [asker, first, second] = team(&[TWO_FROM_FINANCE, NOT_OWN]);
    let bank = bank(&asker);
    let plan_id = asker.import(&plan(&[format!("id: pay\n{}", pay("1200"))]));
    let objection = decide(
        &first,
        &send(&asker, &plan_id, &[]),
        &["changes", "--note", "Too little", "--comment", "pay=See the invoice"],
    );
    assert_eq!(asker.ok(&["open", &objection])["message"], "First asked for changes.");
    let comment = "SELECT author || ': ' || text FROM comments";
    assert_eq!(
        asker.database().query_row(comment, [], |row| row.get::<_, String>(0)).unwrap(),
        "First: See the invoice"
    );

    asker.revise(&plan_id, &plan(&[format!("id: pay\n{}", pay("1500"))]));
    let request = send(&asker, &plan_id, &[]);
    let review = &first.ok(&["open", &request])["review"];
    assert_eq!(review["changes"][0], 1);
    assert!(review["changes"][1]["changes"].to_string().contains("1500"), "{review:#}");
    assert_eq!(review["assessment"]["risk"], "critical");
    assert_eq!(review["rehearsal"]["steps"][0]["outcome"]["kind"], "would_do");
    assert_eq!(review["signing"]["policy"]["yet_to_sign"], json!(["First", "Second"]));
    assert_eq!(second.ok(&["open", &request])["review"]["changes"], Value::Null);

    assert_eq!(asker.ok(&["open", &decide(&first, &request, &["approve"])])["complete"], false);
    asker.fails(&["run", &plan_id], 3, "policy");
    assert_eq!(asker.ok(&["approvals"])["sent"][0]["policy"]["yet_to_sign"], json!(["Second"]));
    assert!(bank.calls().is_empty());
    assert_eq!(asker.ok(&["open", &decide(&second, &request, &["approve"])])["complete"], true);
    let run = asker.run(&plan_id, 0);
    assert_eq!(asker.show(&run)["approvals"][0]["by"], "First and Second");
    asker.fails(&["run", &plan_id], 3, "approval_spent");
    assert_eq!(bank.calls().len(), 1);
    [asker, first, second].iter().for_each(|desk| drop(desk.ok(&["verify"])));
}

#[test]
fn each_way_of_spoiling_a_file_is_refused_with_its_reason() {
    let [asker, first, second] = team(&[]);
    let plan_id = asker.import(&plan(&[log("harmless")]));
    let lapsing = send(&asker, &plan_id, &["--answer-within", "1ms"]);
    let request = send(&asker, &plan_id, &["--to", "First"]);
    let decision = decide(&first, &request, &["approve", "--note", "harmless"]);
    for (desk, file) in [(&first, &request), (&asker, &decision)] {
        let text = fs::read_to_string(file).unwrap();
        let half = &text[..text.len() / 2];
        let (clear, body) = (super::encryption::decrypted(desk, file), text.rfind("-----END").unwrap() - 40);
        let other = if text[body..].starts_with("AAAA") { "BBBB" } else { "AAAA" };
        for (spoiled, exit, code) in [
            (format!("{}{other}{}", &text[..body], &text[body + 4..]), 3, "file_altered"),
            (clear.replace("harmless", "harmful!"), 3, "file_altered"),
            (clear.replace("U1NIU0lH", "U1NIU0lI"), 3, "file_altered"),
            (half.into(), 3, "file_truncated"),
            (format!("{half}{}", "\0".repeat(half.len())), 3, "file_truncated"),
            (String::new(), 3, "file_truncated"),
            ("Dear colleague".into(), 2, "wrong_file"),
        ] {
            fs::write(desk.root().join("spoiled.countersign"), spoiled).unwrap();
            desk.fails(&["open", "spoiled.countersign"], exit, code);
        }
    }
    first.fails(&["open", &lapsing], 3, "expired");
    first.fails(&["open", &request], 3, "replayed");
    second.fails(&["open", &request], 3, "other_installation");
    second.fails(&["open", &decision], 3, "other_installation");
    person("Stranger").fails(&["open", &request], 3, "unknown_key");
    let expired = decide(&second, &send(&asker, &plan_id, &["--expires", "1ms"]), &["approve"]);
    asker.fails(&["open", &expired], 3, "expired");
    asker.fails(&["run", &plan_id], 3, "approval_missing");

    // Mail programs change line endings and add a mark, which is not a change to what was signed.
    let mailed = format!("\u{feff}{}", fs::read_to_string(&decision).unwrap().replace('\n', "\r\n"));
    fs::write(asker.root().join("mailed.countersign"), mailed).unwrap();
    asker.ok(&["open", "mailed.countersign"]);
    asker.run(&plan_id, 0);
    asker.fails(&["open", &decision], 3, "replayed");
    asker.fails(&["run", &plan_id], 3, "approval_spent");
    assert_eq!(asker.logged(), ["harmless"]);
}

#[test]
fn a_shared_folder_carries_it_all_and_nothing_in_it_counts_twice() {
    let [asker, first, second] = team(&[]);
    let shared = share(&[&asker, &first, &second]);
    let ask_everyone = |plan: &str| {
        let request = id(&asker.ok(&["send", plan, "--version", "1"]), "request");
        let decisions = [&first, &second].map(|desk| {
            assert_eq!(column(&desk.ok(&["collect"])["arrived"], "request"), [request.as_str()]);
            id(&desk.ok(&["decide", &request, "--as", "approve"]), "file")
        });
        (request, decisions)
    };
    let once = asker.import(&plan(&[log("once")]));
    let (_, [decision, _]) = ask_everyone(&once);
    let backup = id(&asker.ok(&["backup", "now"]), "folder");
    let whole = fs::read(decision).unwrap();
    fs::write(shared.join("decision (conflicted copy).countersign"), &whole).unwrap();
    for partial in ["half.countersign", ".syncthing.a.countersign", "a.countersign.partial"] {
        fs::write(shared.join(partial), &whole[..200]).unwrap();
    }
    let collected = asker.ok(&["collect"]);
    assert_eq!(collected["arrived"].as_array().unwrap().len(), 2);
    assert_eq!(column(&collected["unused"], "reason"), ["The file is cut short."]);
    asker.run(&once, 0);
    // One signature was enough, and the second is no second approval.
    asker.fails(&["run", &once], 3, "approval_spent");

    asker.ok(&["backup", "restore", &backup]);
    assert_eq!(asker.ok(&["collect"])["arrived"], json!([]));
    asker.call(&["run", &once]).expect(3);

    let never = asker.import(&plan(&[log("never")]));
    let (request, _) = ask_everyone(&never);
    asker.ok(&["collect"]);
    assert_eq!(asker.ok(&["approvals"])["in_force"][0]["approval"]["runs_left"], 1);
    [&first, &second].iter().for_each(|desk| drop(desk.ok(&["decide", &request, "--as", "withdraw"])));
    asker.ok(&["collect"]);
    asker.fails(&["run", &never], 3, "approval_withdrawn");
    assert_eq!(asker.logged(), ["once"]);
}

#[test]
fn a_worker_takes_signatures_and_withdrawals_from_the_shared_folder() {
    let asker = person("Asker");
    let other = joined(&asker, "Other", &[]);
    let shared = asker.root().join("shared");
    [&asker, &other].iter().for_each(|desk| drop(desk.ok(&["shared-folder", shared.to_str().unwrap()])));
    let plan_id = asker.import(&plan(&[log("never")]));
    let request = id(&asker.ok(&["send", &plan_id, "--version", "1"]), "request");
    assert_eq!(column(&other.ok(&["inbox"]), "request"), [&request]);

    let _worker = Background(asker.spawn(&["worker"]));
    for (answer, in_force) in [("approve", 1), ("withdraw", 0)] {
        other.ok(&["decide", &request, "--as", answer]);
        wait_until(answer, || asker.ok(&["approvals"])["in_force"].as_array().unwrap().len() == in_force);
    }
    asker.fails(&["run", &plan_id], 3, "approval_withdrawn");
}

#[test]
fn a_run_reads_the_shared_folder_before_it_starts() {
    let asker = person("Asker");
    let other = joined(&asker, "Other", &[]);
    let shared = asker.root().join("shared");
    [&asker, &other].iter().for_each(|desk| drop(desk.ok(&["shared-folder", shared.to_str().unwrap()])));
    let plan_id = asker.import(&plan(&[log("never")]));
    let request = id(&asker.ok(&["send", &plan_id, "--version", "1"]), "request");
    other.ok(&["collect"]);
    other.ok(&["decide", &request, "--as", "approve"]);
    asker.ok(&["collect"]);
    other.ok(&["decide", &request, "--as", "withdraw"]);
    asker.fails(&["run", &plan_id], 3, "approval_withdrawn");
}

#[test]
fn a_windows_first_pass_reads_a_withdrawal_before_it_starts_anything() {
    let asker = person("Asker");
    let other = joined(&asker, "Other", &[]);
    let shared = asker.root().join("shared");
    [&asker, &other].iter().for_each(|desk| drop(desk.ok(&["shared-folder", shared.to_str().unwrap()])));
    let goal =
        json!({"objective": "Log it", "done_condition": "It is logged", "plans": [plan(&[log("never")])]});
    fs::write(asker.root().join("goal.yaml"), goal.to_string()).unwrap();
    let goal = id(&asker.ok(&["goal", "import", "goal.yaml"]), "goal");
    let plan_id = id(&asker.call(&["goal", "run", &goal]).expect(4)["stop"], "plan");
    let request = id(&asker.ok(&["send", &plan_id, "--version", "1"]), "request");
    other.ok(&["collect"]);
    other.ok(&["decide", &request, "--as", "approve"]);
    asker.ok(&["collect"]);
    assert_eq!(asker.ok(&["approvals"])["in_force"].as_array().unwrap().len(), 1);
    let desk = countersign_core::api::Desk::open(&asker.home()).unwrap();
    desk.goals().resume(&goal.as_str().into(), "").unwrap();
    other.ok(&["decide", &request, "--as", "withdraw"]);

    let window = crate::supervisor::Window::of(&asker);
    window.supervisor.pass_once().unwrap();
    wait_until("the goal has had its turn", || window.supervisor.is_idle());
    assert_eq!(asker.ok(&["goal", "show", &goal])["stop"]["reason"], "approval_missing");
    assert_eq!(asker.ok(&["runs"]), json!([]));
}

#[test]
fn the_outcome_travels_with_the_request_and_two_people_sign_its_hash() {
    let [asker, first, second] = team(&[TWO_FROM_FINANCE]);
    let bank = bank(&asker);
    asker.write("due.csv", "id,amount\na,700\nb,800\nc,900\n");
    let each = format!("for_each: steps.due.output.rows\n{}", pay("{{ item.amount }}"));
    let plan = asker.import(&plan(&["id: due\ntool: table.read\nwith: { path: due.csv }", &each]));
    let request = send(&asker, &plan, &["--bind-rehearsal", "--accept-concerns", "--leave-out", "3"]);
    assert_eq!(first.ok(&["open", &request])["review"]["outcome"]["headline"], "Pays 1,500 in 2 payments.");
    for (approver, is_complete) in [(&first, false), (&second, true)] {
        let decision = decide(approver, &request, &["approve", "--accept-concerns"]);
        assert_eq!(asker.ok(&["open", &decision])["complete"], is_complete);
    }
    asker.run(&plan, 0);
    assert_eq!(bank.calls().len(), 2);
}
