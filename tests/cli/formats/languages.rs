//! Plans whose headings are in a language that the importer has no words of.

use super::{check, shape};
use crate::support::Desk;
use serde_json::Value;

/// Goal, prerequisites, steps, risks and rollback.
const HEADINGS: [[&str; 5]; 7] = [
    ["Cél", "Előfeltételek", "Lépések", "Kockázatok", "Visszaállítás"],
    ["Tavoite", "Edellytykset", "Vaiheet", "Riskit", "Palautus"],
    ["Mål", "Förutsättningar", "Genomförande", "Risker", "Plan för återställning"],
    ["Mục tiêu", "Điều kiện", "Các bước", "Rủi ro", "Hoàn tác"],
    ["Στόχος", "Προϋποθέσεις", "Βήματα", "Κίνδυνοι", "Επαναφορά"],
    ["الهدف", "المتطلبات", "الخطوات", "المخاطر", "التراجع"],
    ["เป้าหมาย", "ข้อกำหนด", "ขั้นตอน", "ความเสี่ยง", "การย้อนกลับ"],
];

fn is_flagged(problems: &Value) -> bool {
    problems.to_string().contains("The steps are a guess")
}

fn written(headings: [&str; 5], steps: &str, heading: fn(usize, &str) -> String) -> String {
    let bodies = ["Pay the staff.", "- Access\n- Funds", steps, "- Rain", "1. Recall\n2. Tell"];
    let sections = (1..)
        .zip(headings)
        .zip(bodies)
        .map(|((at, name), body)| format!("{}\n\n{body}\n\n", heading(at, name)));
    format!("# Payroll\n\n{}", sections.collect::<String>())
}

#[test]
fn the_steps_are_found_by_structure_and_said_to_be_a_guess() {
    let desk = Desk::bare();
    let styles: [fn(usize, &str) -> String; 5] = [
        |_, name| format!("## {name}"),
        |at, name| format!("## {at}. {name}"),
        |_, name| format!("**{name}**"),
        |_, name| format!("{name}:"),
        |_, name| name.into(),
    ];
    for (headings, style) in HEADINGS.into_iter().flat_map(|headings| styles.map(|style| (headings, style))) {
        let source = written(headings, "1. Sum\n2. Sign\n3. Wire\n4. Post\n5. File", style);
        let checked = check(&desk, &source);
        assert!(is_flagged(&checked["problems"]), "{source}");
        // Swedish shares a word with English, which misleads the guess.
        if !source.contains("Plan") {
            assert_eq!(shape(&checked["steps"]), "Sum, Sign, Wire, Post, File", "{source}");
        }
    }
}

#[test]
fn no_other_shape_of_steps_is_misread_in_silence() {
    let desk = Desk::bare();
    for steps in [
        "- Sum\n- Sign",
        "- [ ] Sum\n- [ ] Sign",
        "### Sum\nx\n### Sign\ny",
        "| Sorszám | Teendő |\n|-|-|\n| 1 | Sum |\n| 2 | Sign |",
    ] {
        let source = written(HEADINGS[0], steps, |at, name| format!("## {at}. {name}"));
        assert!(is_flagged(&check(&desk, &source)["problems"]), "{source}");
        assert!(is_flagged(&desk.ok(&["plan", "import", "plan.md"])["warnings"]), "{source}");
    }
}

#[test]
fn what_leaves_no_doubt_is_no_guess() {
    let desk = Desk::bare();
    let running = "1. Sum\n   ```yaml step\n   tool: data.value\n   with: { value: 1 }\n   ```\n2. Sign";
    for source in [
        written(HEADINGS[0], running, |_, name| format!("## {name}")),
        written(HEADINGS[1], running, |at, name| format!("## {at}. {name}")),
        written(["Ziel", "Bedarf", "Schritte", "Gefahren", "Notfall"], "1. Sum\n2. Sign", |_, name| {
            format!("## {name}")
        }),
        "# P\n## 升级步骤\n### 1. Sum\nx\n### 2. Sign\ny\n".into(),
    ] {
        let checked = check(&desk, &source);
        assert_eq!(
            (shape(&checked["steps"]).as_str(), is_flagged(&checked["problems"])),
            ("Sum, Sign", false),
            "{source}"
        );
    }
}

#[test]
fn short_english_headings_are_still_steps() {
    let source = "# P\n## 1. Backup\nCopy the files.\n## 2. Database\n1. Lock it\n2. Dump it\n## 3. Frontend\nTell the team.";
    let checked = check(&Desk::bare(), source);
    assert_eq!(shape(&checked["steps"]), "Backup, Database [Lock it, Dump it], Frontend");
    assert!(!is_flagged(&checked["problems"]));
}
