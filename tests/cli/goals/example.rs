//! Escalation analysis, with no model.

use super::*;

#[test]
fn two_hundred_escalations_give_five_cited_causes_and_the_checks_can_fail() {
    let desk = Desk::new();
    let created = desk.ok(&["goal", "example"]);
    assert_eq!(created["coaching"]["gaps"], json!([]));
    let goal = id(&created, "goal");
    approve_next(&desk, &goal);
    approve_next(&desk, &goal);
    let view = stops(&desk, &goal, "done");

    assert_eq!(desk.read("escalations/classified.csv").unwrap().lines().count(), 201);
    let report = desk.read("escalations/report.md").unwrap();
    let causes: Vec<_> = report.lines().filter_map(|line| line.strip_prefix("## ")).collect();
    // The counts are those that scripts/generate-escalations was given.
    assert_eq!(
        causes,
        [
            "1. Duplicate charge: 47",
            "2. Late delivery: 38",
            "3. Slow refund: 31",
            "4. Damaged goods: 25",
            "5. Sign-in trouble: 20"
        ]
    );
    assert_eq!(report.matches("- ESC-").count(), 15, "{report}");
    let reports: Vec<_> = view["log"].as_array().unwrap().iter().map(|it| &it["checkpoint"]).collect();
    let reached: Vec<_> = reports.iter().filter_map(|report| report["name"].as_str()).collect();
    assert_eq!(reached, column(&view["stages"], "name"));
    let first = reports.iter().find(|report| report["name"] == "First safe artifact").unwrap();
    assert!(first["evidence"].to_string().contains("classified.csv"), "{first:#}");
    assert_eq!(first["next_action"], "Carry out “Report the top five causes”.");
    desk.ok(&["verify"]);

    for (tampered, holds) in [
        (report.replacen("charged twice", "charged thrice", 1), ["no", "yes"]),
        (format!("{report}Call 202-555-0142."), ["yes", "no"]),
        (format!("{report}customer001@example.com"), ["yes", "no"]),
    ] {
        desk.write("escalations/report.md", tampered);
        let again = stops(&desk, &id(&desk.ok(&["goal", "example"]), "goal"), "approval_missing");
        assert_eq!(column(&again["findings"]["validation"], "holds"), holds);
    }
}
