//! A step reaches its owner, and only their signed word or a hand-over moves it.

use super::*;
use crate::tools::helpers::assert_says;
use std::fs;

fn own_steps(desk: &Desk) -> Vec<String> {
    let steps = desk.ok(&["step", "list"]);
    steps.as_array().unwrap().iter().map(|it| id(&it["heading"], "errand")).collect()
}

#[test]
fn a_form_with_a_file_comes_back_from_one_of_a_group_and_leaves_no_copy() {
    let [asker, first, second] = team(&[]);
    let shared = share(&[&asker, &first, &second]);
    fs::write(asker.folder().join("claims.csv"), "Claim,Secret\nC-1,unseen-one\nC-2,unseen-two\n").unwrap();
    let run = asker.run(
        &asker.approved(&plan(&[
            "id: read\ntool: table.read\nwith: { path: claims.csv }",
            "id: decide\nowner: finance\ndue: 2020-01-01\ncheck: output.total > 5\nask:\n  total: number\n  proof: file\n  \
             claims: { type: decisions, rows: steps.read.output.rows, columns: [Claim], reason: optional }",
            "id: proof\ntool: file.read\nwith: { path: \"{{ steps.decide.output.proof.path }}\" }",
        ])),
        4,
    );
    let wait = asker.show(&run)["waiting"][0].take();
    assert_eq!((&wait["holders"], &wait["is_late"]), (&serde_json::json!(["First", "Second"]), &true.into()));
    asker.fails(
        &[
            "fill",
            &run,
            "decide",
            "--value",
            "total=9",
            "--value",
            "claims=approved",
            "--value",
            &format!("proof={}", asker.folder().join("claims.csv").display()),
        ],
        3,
        "not_yours",
    );

    fs::write(first.root().join("statement.txt"), "marker-of-the-statement").unwrap();
    let answer = |total: &str, exit| {
        let values = [total, "claims=approved", "claims#2=rejected", "proof=statement.txt"];
        let step = own_steps(&first).pop().unwrap();
        let command = ["step", "done", &step].into_iter().chain(values.iter().flat_map(|it| ["--value", it]));
        first.call(&command.collect::<Vec<_>>()).expect(exit)
    };
    assert_eq!(own_steps(&second).len(), 1);
    assert!(!first.ok(&["step", "show", &own_steps(&first)[0]]).to_string().contains("unseen"));
    assert_says(&answer("total=1,500", 2)["error"]["message"], "two ways");
    answer("total=5", 0);
    asker.ok(&["collect"]);
    assert!(first.ok(&["step", "show", &own_steps(&first)[0]])["refused"].is_string());
    let file = id(&answer("total=1.200,50", 0), "file");
    let (copy, bytes) = (shared.join("a copy.countersign"), fs::read(&file).unwrap());
    fs::write(&copy, &bytes).unwrap();

    asker.ok(&["resume", &run]);
    let steps = asker.show(&run)["steps"].take();
    assert_eq!(steps[1]["output"]["total"].to_string(), "1200.50");
    assert_eq!(steps[1]["output"]["claims"]["rejected"][0]["Secret"], "unseen-two");
    assert_eq!(
        (&steps[1]["settled"]["by"], &steps[2]["output"]["text"]),
        (&"First".into(), &"marker-of-the-statement".into())
    );
    asker.fails(&["open", copy.to_str().unwrap()], 3, "replayed");
    assert!(own_steps(&second).is_empty());
    let names = fs::read_dir(&shared).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    assert_eq!(names.filter(|name| name.starts_with("step-")).count(), 0);
    for desk in [&first, &second] {
        assert_eq!(fs::read_dir(desk.home().join("steps")).unwrap().count(), 0);
    }
    asker.ok(&["verify"]);
    asker.ok(&["erase", &run]);
    asker.ok(&["verify"]);
}

#[test]
fn only_a_signed_hand_over_lets_someone_else_do_it_and_the_audit_names_it() {
    let [asker, first, second] = team(&[]);
    share(&[&asker, &first, &second]);
    let run = first.run(&first.approved(&plan(&["id: count\nowner: Second", "id: lock\nowner: Asker"])), 4);
    first.fails(&["settle", &run, "count", "--as", "done"], 3, "not_yours");
    first.fails(&["step", "hand-over", "count", "--run", &run, "--to", "First"], 3, "not_yours");
    assert!(own_steps(&asker).is_empty());

    second.ok(&["step", "hand-over", &own_steps(&second)[0], "--to", "Asker"]);
    first.ok(&["collect"]);
    let step = own_steps(&asker).pop().unwrap();
    assert_eq!(asker.ok(&["step", "show", &step])["about"]["heading"]["handed_over_by"], "Second");
    asker.ok(&["step", "done", &step, "--note", "Counted twice"]);
    asker.fails(&["step", "done", &step], 3, "replayed");
    first.call(&["resume", &run]).expect(4);
    asker.ok(&["step", "hand-over", &own_steps(&asker)[0], "--to", "First"]);
    first.ok(&["collect"]);
    let audit = first.ok(&["settle", &run, "lock", "--as", "done"])["audit"].to_string();
    for line in [
        "Step 1 was handed over to Asker, signed by Second.",
        "Step 2 was handed over to First, signed by Asker.",
        "Counted twice",
    ] {
        assert!(audit.contains(line), "{audit}");
    }
    first.ok(&["verify"]);
}

#[test]
fn without_a_shared_folder_a_step_travels_as_a_file_and_a_cancelled_run_takes_no_answer() {
    let [asker, first, _] = team(&[]);
    let plan_id = asker.import(&plan(&["id: count\nowner: First"]));
    let answer_to = |run: &str| {
        let file = written(&asker, &["step", "send", run, "1"]).1;
        written(&first, &["step", "done", &id(&first.ok(&["open", &file]), "errand")]).1
    };
    asker.approve(&plan_id, &["--runs", "2"]);
    let cancelled = asker.run(&plan_id, 4);
    let late = answer_to(&cancelled);
    asker.ok(&["cancel", &cancelled]);
    asker.fails(&["open", &late], 3, "request_closed");
    let run = asker.run(&plan_id, 4);
    assert_eq!(asker.ok(&["open", &answer_to(&run)])["message"], "Step 1: First has answered it.");
    asker.ok(&["resume", &run]);
}

#[test]
fn one_person_alone_can_try_the_checklist() {
    let desk = Desk::new();
    let plan = countersign_core::api::Desk::open(&desk.home())
        .unwrap()
        .examples()
        .open("month-end-checklist")
        .unwrap()
        .plan;
    desk.approve(&plan, &["--bind-rehearsal"]);
    let run = desk.run(&plan, 4);
    assert_eq!(column(&desk.show(&run)["waiting"], "step"), ["bank", "invoices"]);
    desk.call(&["settle", &run, "invoices", "--as", "done"]).expect(4);
    desk.call(&["fill", &run, "bank", "--value", "balance=18,204.11"]).expect(4);
    let values = ["accruals=approved", "accruals#3=rejected", "accruals#3.reason=Next year's"];
    desk.call(&[&["fill", &run, "review"][..], &values.map(|it| ["--value", it]).concat()].concat())
        .expect(4);
    desk.ok(&["approve", "--run", &run, "--bind-rehearsal"]);
    desk.ok(&["resume", &run]);
    assert_eq!(desk.read("month-end/accruals-to-post.csv").unwrap().lines().count(), 3);
}

#[test]
fn a_second_answer_is_told_of_and_the_step_of_someone_who_left_takes_a_hand_over() {
    let [asker, first, second] = team(&[]);
    share(&[&asker, &first, &second]);
    let run = asker.run(&asker.approved(&plan(&["id: count\nowner: Finance", "id: lock\nowner: Second"])), 4);
    let steps = [&first, &second].map(|desk| own_steps(desk).remove(0));
    let late = written(&second, &["step", "done", &steps[1]]).1;
    first.ok(&["step", "done", &steps[0]]);
    asker.call(&["resume", &run]).expect(4);
    fs::copy(late, asker.root().join("shared/late.countersign")).unwrap();
    assert_says(&asker.ok(&["collect"])["unused"][0]["reason"], "Second's answer came too late");
    assert_eq!(own_steps(&second).len(), 1);
    assert_says(
        &second.call(&["step", "show", &steps[1]]).expect(3)["error"]["message"],
        "First has answered",
    );

    asker.ok(&["team", "remove", "Second"]);
    assert!(own_steps(&second).is_empty());
    asker.fails(&["settle", &run, "lock", "--as", "done"], 3, "not_yours");
    asker.ok(&["step", "hand-over", "lock", "--run", &run, "--to", "Asker"]);
    asker.ok(&["settle", &run, "lock", "--as", "done"]);
}
