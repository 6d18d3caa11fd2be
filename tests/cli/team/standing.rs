//! A schedule's standing approval obeys the policy like any other.

use super::*;

#[test]
fn a_schedule_waits_for_the_signatures_that_the_top_of_its_range_needs() {
    let [asker, first, second] = team(&[TWO_FROM_FINANCE]);
    let bank = bank(&asker);
    let inputs = "---\ninputs:\n  sum: { type: number }\n---\n";
    let plan = asker.import(&format!("{inputs}{}", plan(&[pay("{{ inputs.sum }}")])));
    let add = [
        "schedule",
        "add",
        &plan,
        "--when",
        "every day at 09:00",
        "--input",
        "sum=5",
        "--range",
        "sum=1..2000",
    ];
    let schedule = id(&asker.ok(&add), "schedule");
    let terms = [&schedule, "--version", "1", "--until", "2099-12-31", "--runs", "10"];
    let state = || id(&asker.ok(&["schedule", "show", &schedule]), "state");
    asker.ok(&[&["schedule", "sign"], &terms[..]].concat());
    assert_eq!(state(), "needs_signature");

    let request = written(&asker, &[&["schedule", "send"], &terms[..]].concat()).1;
    assert!(first.text(&["open", &request]).contains("may be anything from 1 to 2000"));
    asker.ok(&["open", &decide(&first, &request, &["approve"])]);
    assert_eq!(state(), "needs_signature");
    asker.ok(&["open", &decide(&second, &request, &["approve"])]);
    assert_eq!(state(), "active");
    asker.call(&["run", &plan, "--input", "sum=2000"]).expect(3);
    assert!(bank.calls().is_empty());

    asker.ok(&["policy", "add", "never pay over 100"]);
    assert_eq!(state(), "needs_signature");
    asker.ok(&["verify"]);
}
