//! A deputy signs for someone who is away, within their time and amount, and counts once.

use super::*;
use crate::tools::helpers::assert_says;

fn in_days(days: i64) -> String {
    (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24 * days)).strftime("%F").to_string()
}

fn name_deputy(absent: &Desk, name: &str, up_to: &str, first: i64) {
    absent.ok(&["team", "deputy", name, "--from", &in_days(first), "--until", &in_days(9), "--up-to", up_to]);
}

#[test]
fn a_deputy_signs_within_their_time_and_amount_and_is_named_everywhere() {
    let [asker, first, second] = team(&[]);
    asker.ok(&["policy", "add", "Payments need First"]);
    share(&[&asker, &first, &second]);
    let _bank = bank(&asker);
    let answer = |amount: &str| {
        let plan_id = asker.import(&plan(&[pay(amount)]));
        [&asker, &second].iter().for_each(|desk| drop(desk.ok(&["collect"])));
        let decision = decide(&second, &send(&asker, &plan_id, &[]), &["approve"]);
        (asker.ok(&["open", &decision])["complete"] == true, plan_id)
    };
    first.fails(&["team", "deputy", "First", "--until", &in_days(2), "--up-to", "5"], 2, "deputy");
    name_deputy(&first, "Second", "1,000", 3);
    assert!(!answer("10").0);
    name_deputy(&first, "Second", "1,000", -1);
    assert!(!answer("1000.01").0);
    let (is_complete, plan_id) = answer("1000");
    assert!(is_complete);
    let run = asker.run(&plan_id, 0);
    assert_says(&asker.show(&run)["audit"]["approved"][0], "Second (deputy for First) approved");
    assert!(asker.text(&["register", "--format", "csv"]).contains("Second (deputy for First)"));

    first.ok(&["team", "deputy", "--end"]);
    assert!(!answer("11").0);
    let fingerprint = id(&asker.ok(&["evidence", &run, "--out", "pack"]), "fingerprint");
    let checked = asker.ok(&["verify", "pack", "--fingerprint", &fingerprint]);
    assert!(checked["proves"].to_string().contains("was approved by Second (deputy for First)"), "{checked}");
}

#[test]
fn a_deputy_never_counts_twice_and_one_whose_time_was_ended_not_at_all() {
    let asker = person("Asker");
    asker.ok(&["policy", "add", "All plans need two people from Finance"]);
    let [first, second] = ["First", "Second"].map(|name| joined(&asker, name, &["--group", "Finance"]));
    share(&[&asker, &first, &second]);
    name_deputy(&first, "Asker", "1,000", -1);
    name_deputy(&second, "Asker", "1,000", -1);
    asker.ok(&["collect"]);
    let plan_id = asker.import(&plan(&[log("once")]));
    assert_eq!(asker.ok(&["approve", &plan_id, "--version", "1"])["by"], "Asker (deputy for First)");
    asker.fails(&["approve", &plan_id, "--version", "1"], 3, "already_signed");
    let request = send(&asker, &plan_id, &[]);
    // First takes their own place, and the deputy is not from Finance.
    assert_eq!(asker.ok(&["open", &decide(&first, &request, &["approve"])])["complete"], false);
    asker.ok(&["open", &decide(&second, &request, &["approve"])]);
    asker.run(&plan_id, 0);

    asker.ok(&["policy", "remove", "All plans need two people from Finance"]);
    asker.ok(&["policy", "add", "All plans need First"]);
    name_deputy(&first, "Second", "1,000", -1);
    [&asker, &second].iter().for_each(|desk| drop(desk.ok(&["collect"])));
    let decision = decide(&second, &send(&asker, &asker.import(&plan(&[log("late")])), &[]), &["approve"]);
    first.ok(&["team", "deputy", "--end"]);
    asker.ok(&["collect"]);
    assert_eq!(asker.call(&["open", &decision]).expect(3)["error"]["code"], "not_approver");
}

#[test]
fn a_deputy_counts_as_themselves_once_the_absent_person_signs_and_is_told_of_their_limit() {
    let [asker, first, second] = team(&["Payments need two people from Finance"]);
    asker.ok(&["policy", "add", "Payments need First"]);
    share(&[&asker, &first, &second]);
    let _bank = bank(&asker);
    name_deputy(&first, "Second", "1,000", -1);
    let plan_id = asker.import(&plan(&[pay("10")]));
    asker.ok(&["open", &decide(&second, &send(&asker, &plan_id, &[]), &["approve"])]);
    let request = send(&asker, &plan_id, &[]);
    let signing = |desk: &Desk, file: &str| desk.ok(&["open", file])["review"]["signing"].take();
    let (of_deputy, of_absent) = (signing(&second, &request), signing(&first, &request));
    assert_eq!(
        (&of_deputy["obstacle"]["code"], &of_absent["completes"]),
        (&"already_signed".into(), &true.into())
    );
    assert_eq!(of_absent["policy"]["yet_to_sign"], serde_json::json!(["First"]));
    assert_eq!(asker.ok(&["open", &decide(&first, &request, &["approve"])])["complete"], true);
    asker.run(&plan_id, 0);

    let large = send(&asker, &asker.import(&plan(&[pay("5000")])), &[]);
    assert_says(&signing(&second, &large)["notes"][0], "deputy for runs that pay up to 1,000");
}
