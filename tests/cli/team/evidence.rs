//! Packs and checkpoints.

use super::*;
use std::fs;
use std::process::Command;

#[test]
fn an_auditor_checks_a_pack_with_a_fingerprint_alone_and_with_ssh_keygen() {
    let [asker, first, second] = team(&["All plans need two people"]);
    let plan_id = asker.import(&plan(&[log("<b>private</b>")]));
    let request = send(&asker, &plan_id, &[]);
    [&first, &second]
        .iter()
        .for_each(|desk| drop(asker.ok(&["open", &decide(desk, &request, &["approve"])])));
    let run = asker.run(&plan_id, 0);
    let (auditor, fingerprint) = (Desk::bare(), id(&first.ok(&["team", "show"]), "fingerprint"));
    let pack = auditor.root().join("pack");
    asker.ok(&["evidence", &run, "--out", pack.to_str().unwrap()]);

    let check = ["verify", "pack", "--fingerprint", &fingerprint, "--checkpoint", &request];
    let found = auditor.ok(&check);
    assert_eq!(
        (&found["runs"], &found["signatures"], found["notes"].to_string()),
        (&1.into(), &2.into(), "[]".into())
    );
    assert!(!auditor.home().exists());
    auditor.fails(&["verify", "pack"], 2, "fingerprint_needed");
    auditor
        .call(&["verify", "pack", "--fingerprint", &id(&first.ok(&["team", "show"]), "own_code")])
        .expect(1);
    let report = fs::read_to_string(pack.join("report.html")).unwrap();
    assert!(
        report.contains("First and Second approved")
            && report.contains("All plans need two people")
            && !report.contains("<b>")
    );

    let approval = id(&asker.show(&run)["approvals"][0], "approval");
    let signature = format!("signatures/{approval}-2.json");
    let ssh_accepts = |file: &str, signer: &Desk| {
        let mut command = Command::new("ssh-keygen");
        command.args([
            "-Y",
            "verify",
            "-f",
            "allowed_signers",
            "-n",
            "countersign-statement-v1",
            "-s",
            &format!("{file}.sig"),
        ]);
        command.args(["-I", &id(&signer.ok(&["team", "show"]), "own_code")]).current_dir(&pack);
        command.stdin(fs::File::open(pack.join(file)).unwrap()).output().unwrap().status.success()
    };
    assert!(
        ssh_accepts(&signature, &second)
            && ssh_accepts("seal.json", &asker)
            && !ssh_accepts(&signature, &first)
    );

    for name in ["report.html", "events.jsonl", "allowed_signers", &signature, "seal.json"] {
        let intact = fs::read_to_string(pack.join(name)).unwrap();
        fs::write(pack.join(name), intact.replacen('e', "a", 1)).unwrap();
        let problems = auditor.call(&check).expect(1)["problems"].to_string();
        assert!(problems.contains(name.trim_end_matches(".json")), "{problems}");
        fs::write(pack.join(name), intact).unwrap();
    }
    fs::write(pack.join("summary.html"), "All is well").unwrap();
    auditor.call(&check).expect(1);

    asker.ok(&["erase", &run]);
    asker.ok(&["evidence", &run, "--out", "erased"]);
    let notes = asker.ok(&["verify", "erased", "--fingerprint", &fingerprint])["notes"].to_string();
    assert!(notes.contains("were erased"), "{notes}");
}

#[test]
fn a_checkpoint_kept_elsewhere_exposes_a_record_that_was_cut_short() {
    let asker = person("Asker");
    let other = joined(&asker, "Other", &[]);
    let plan_id = asker.import(&plan(&[log("one")]));
    asker.approve(&plan_id, &["--runs", "2"]);
    let kept_run = asker.run(&plan_id, 0);
    let database = asker.home().join("countersign.db");
    let shorter = fs::read(&database).unwrap();
    asker.run(&plan_id, 0);
    asker.ok(&["checkpoint", "kept.countersign"]);
    asker.ok(&["evidence", &kept_run, "--out", "before"]);
    let decision = decide(&other, &send(&asker, &plan_id, &[]), &["approve"]);
    asker.ok(&[
        "verify",
        "--checkpoint",
        "kept.countersign",
        "--checkpoint",
        &decision,
        "--checkpoint",
        "before",
    ]);

    fs::write(&database, shorter).unwrap();
    asker.ok(&["verify"]);
    for kept in ["kept.countersign", &decision, "before"] {
        assert!(
            asker.call(&["verify", "--checkpoint", kept]).expect(1)["problems"]
                .to_string()
                .contains("cut short")
        );
    }
    asker.fails(&["open", &decision], 3, "cut_short");
    let fingerprint = id(&asker.ok(&["evidence", &kept_run, "--out", "after"]), "fingerprint");
    asker.call(&["verify", "after", "--fingerprint", &fingerprint, "--checkpoint", &decision]).expect(1);
    assert_eq!(other.ok(&["open", &send(&asker, &plan_id, &[])])["review"]["record_cut_short"], true);
}
