use super::{Tools, clean, with_block};
use crate::format::{ImportOptions, MAX_BYTES, import, to_markdown};

fn refusal(source: &str) -> String {
    import(source.as_bytes(), ImportOptions::default(), &Tools::default()).unwrap_err().message
}

fn nested(depth: usize) -> String {
    (0..depth).fold("## Steps\n".into(), |text, level| text + &"   ".repeat(level) + "1. Go\n")
}

#[test]
fn a_plan_may_have_ten_thousand_steps_and_ten_megabytes() {
    let steps = |count| format!("## Steps\n{}", "1. Go\n".repeat(count));
    assert_eq!(clean(&steps(10_000)).steps.len(), 10_000);
    assert!(refusal(&steps(10_001)).contains("10,000"));
    assert!(refusal(&format!("{{\"steps\": [{}\"Go\"]}}", "\"Go\",".repeat(10_000))).contains("10,000"));
    assert!(refusal(&" ".repeat(MAX_BYTES + 1)).contains("10 MB"));
}

#[test]
fn nesting_ends_at_32() {
    let deepest = clean(&nested(32));
    assert_eq!(clean(&to_markdown(&deepest)), deepest);
    let value = |depth| {
        with_block(&format!("tool: data.value\nwith:\n  value: {}{}", "[".repeat(depth), "]".repeat(depth)))
    };
    clean(&value(32));
    let json = format!(
        "{{\"steps\": [{}\"Go\"{}]}}",
        "{\"title\": \"Go\", \"children\": [".repeat(32),
        "]}".repeat(32)
    );
    for source in [nested(33), value(33), value(100_000), json, format!("{} x", ">".repeat(33))] {
        assert!(refusal(&source).contains("32 deep"));
    }
}

#[test]
fn aliases_work_until_they_multiply() {
    let plan = clean(&with_block("tool: data.value\nwith:\n  value: [&a { n: 1 }, { <<: *a, m: 2 }]"));
    assert_eq!(plan.steps[0].with["value"][1], serde_json::json!({ "n": 1, "m": 2 }));
    let levels =
        (1..12).map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9)));
    let bomb = format!("a0: &a0 x\n{}", levels.collect::<String>());
    for source in [with_block(&bomb), format!("---\n{bomb}---\n1. Go"), format!("{bomb}steps:\n- Go")] {
        assert!(refusal(&source).contains("aliases"));
    }
}
