//! Goals as YAML, and the coach.

use super::*;
use crate::tools::helpers::assert_says;

const EXAMPLE: &str = include_str!("../../../examples/escalation-analysis/goal.yaml");

fn check(desk: &Desk, yaml: impl AsRef<[u8]>) -> Ended {
    fs::write(desk.root().join("goal.yaml"), yaml).unwrap();
    desk.call(&["goal", "check", "goal.yaml"])
}

#[test]
fn a_vague_goal_is_told_what_it_lacks() {
    let desk = Desk::bare();
    let vague = check(&desk, "objective: Improve support operations\ncheckpoints: []").expect(0);
    let all = "objective scope sources allowed_tools forbidden_actions budget checkpoints validation stopping_condition";
    assert_eq!(column(&vague["gaps"], "part").join(" "), all);

    let rules = "[Upset anyone, No refunds, Never use db.*, Running scripts, Removing or modifying data, Reading the signal]";
    let coached = check(&desk, format!("objective: Close 20 tickets\nforbidden_actions: {rules}")).expect(0);
    let meanings = column(&coached["forbidden_actions"], "meaning");
    assert!([0, 5].iter().all(|at| meanings[*at].starts_with("Not enforceable")), "{meanings:?}");
    let enforced = ["pays", "uses db.*", "uses shell.run", "writes or deletes"];
    assert_eq!(meanings[1..5], enforced.map(|what| format!("Refuses every call that {what}.")));
    assert!(!desk.home().exists());
}

#[test]
fn an_export_and_the_same_file_as_people_save_it_are_the_same_goal() {
    let desk = Desk::new();
    let import = |bytes: &[u8]| {
        fs::write(desk.root().join("goal.yaml"), bytes).unwrap();
        desk.ok(&["goal", "import", "goal.yaml"])
    };
    let first = import(EXAMPLE.as_bytes());
    let exported = desk.text(&["goal", "export", &id(&first, "goal")]);
    for key in
        "status: paused|max_wall_time: 10m|approval_required_for:|progress_log_ref:|```yaml step".split('|')
    {
        assert!(exported.contains(key), "{key} is not in {exported}");
    }
    let windows = format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [exported.as_bytes(), windows.as_bytes(), &utf16] {
        assert_eq!(import(bytes)["definition"], first["definition"]);
    }
    assert_eq!(import(b"objective: A\nstatus: active")["status"], "active");
    assert_eq!(import(b"objective: A\nstatus: completed")["status"], "paused");
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let desk = Desk::bare();
    let write = "{ text: T, tool: file.write, with: { path: a, content: b }, check: output.bytes > 0 }";
    for (yaml, cause) in [
        ("objective: A\nforbiden_actions: [Pay]".into(), "Did you mean “forbidden_actions”"),
        ("objective: A\nbudget: { max_cost: lots }".into(), "an amount"),
        ("scope: Nothing".into(), "no objective"),
        ("objective: A\nallowed_tools: [file.raed]".into(), "Did you mean “file.read”"),
        (format!("objective: A\ndone_condition: {write}"), "may only read"),
        ("objective: A\nvalidation: [{ text: T, tool: file.list, check: '1 +' }]".into(), "The check “T”"),
        ("objective: A\nplans: [Just words]".into(), "Plan 1"),
        (format!("objective: {}", "[".repeat(9_000)), "nested"),
        (format!("objective: {}", "long ".repeat(300_000)), "1 MB"),
    ] {
        assert_says(&check(&desk, &yaml).expect(2).to_string().into(), cause);
    }
}
