//! Steps as converters number them, and steps that were put in later.

use super::{check, shape};
use crate::support::Desk;
use crate::tools::helpers::{Tools, step};
use serde_json::json;

fn assert_shapes(cases: &[(&str, &str)]) {
    let desk = Desk::bare();
    for (steps, expected) in cases {
        let source = format!("# Close\n\n## Steps\n\n{steps}\n");
        assert_eq!(shape(&check(&desk, &source)["steps"]), *expected, "{steps}");
        let plan = desk.import(&source);
        assert_eq!(desk.import(&desk.text(&["plan", "export", &plan])), plan, "{steps}");
    }
}

#[test]
fn a_mark_that_a_converter_escaped_is_a_mark() {
    assert_shapes(&[
        ("1\\. Open\n2\\. Pay\n3\\. File", "Open, Pay, File"),
        ("1\\) Open\n\n2\\) Pay", "Open, Pay"),
        ("1\\. Open\n   1\\. Unlock\n   2\\. Push\n2\\. Pay", "Open [Unlock, Push], Pay"),
        ("### 1\\. Open\nx\n### 2\\. Pay\ny", "Open, Pay"),
        ("**1\\. Open**\n\nx\n\n**2\\. Pay**\n\ny", "Open, Pay"),
        ("\\- Open\n\\- Pay", "Open, Pay"),
        ("- \\[ \\] Open\n- \\[x\\] Pay", "Open, Pay"),
        ("1\\. Open\n1\\.5\\. Count\n2\\. Pay", "Open, Count, Pay"),
        ("1. Open it as in\n2024\\. That worked\n2. Pay", "Open it as in 2024. That worked, Pay"),
        ("١. Open\n٢. Pay", "Open, Pay"),
        ("１．Open\n２．Pay", "Open, Pay"),
    ]);
}

#[test]
fn a_step_that_was_put_in_between_two_is_one_of_its_own() {
    assert_shapes(&[
        ("3. Open\n3.5. Count\n4. Pay", "Open, Count, Pay"),
        ("3. Open\n\n3.5) Count\n\n4. Pay\n4.5. File", "Open, Count, Pay, File"),
        ("3. Open\n3.5 Count\n4. Pay", "Open, Count, Pay"),
        ("3. Open\n   slowly\n3.5. Count\n3.6. Sum\n4. Pay", "Open slowly, Count, Sum, Pay"),
        ("0.5. Knock\n1. Open\n2. Pay", "Knock, Open, Pay"),
        ("1. Open\n1. Pay\n2.5. Count\n1. File", "Open, Pay, Count, File"),
        ("1. Open\n1a. Count\n1b. Sum\n2. Pay", "Open, Count, Sum, Pay"),
        ("### 3. Open\nx\n### 3.5. Count\ny\n### 4. Pay\nz", "Open, Count, Pay"),
        ("**3. Open**\n\n**3.5. Count**\n\n**4. Pay**", "Open, Count, Pay"),
        ("Step 3: Open\n\nStep 3.5: Count\n\nStep 4: Pay", "Step 3: Open, Step 3.5: Count, Step 4: Pay"),
        ("- [ ] 3. Open\n- [ ] 3.5. Count\n- [ ] 4. Pay", "Open, Count, Pay"),
        ("| # | Step |\n|-|-|\n| 3 | Open |\n| 3.5 | Count |\n| 4 | Pay |", "Open, Count, Pay"),
    ]);
}

#[test]
fn parts_stay_parts_and_a_quantity_is_no_step() {
    assert_shapes(&[
        ("3. Open\n3.1. Unlock\n3.2. Push\n4. Pay", "Open [Unlock, Push], Pay"),
        ("3. Open\n3.1. Unlock\n4. Pay", "Open [Unlock], Pay"),
        ("3. Open\n   3.5. Count\n4. Pay", "Open [Count], Pay"),
        ("3. Wait for\n3.5 hours\n4. Pay", "Wait for 3.5 hours, Pay"),
        ("3. Wait\n\n3.5 hours will do.\n\n4. Pay", "Wait, Pay"),
    ]);
}

#[test]
fn a_double_mark_numbers_a_list_and_a_wrapped_day_does_not() {
    assert_shapes(&[
        ("1.) Open\n2.) Pay\n   a.) Count\n   b.) Sum", "Open, Pay [Count, Sum]"),
        ("1.- Open\n2.- Pay", "Open, Pay"),
        ("1. Buchen bis zum\n   31. Dezember 2026\n2. Zahlen", "Buchen bis zum 31. Dezember 2026, Zahlen"),
        ("1. Buchen bis zum\n1. Januar\n2. Zahlen", "Buchen bis zum 1. Januar, Zahlen"),
        ("1. Buchen am\n   3. Werktag\n2. Zahlen", "Buchen am 3. Werktag, Zahlen"),
        ("1. Stichtag\n   31.12.2026\n2. Zahlen", "Stichtag 31.12.2026, Zahlen"),
        ("1. Close\n   1. March 2026\n   2. April 2026\n2. Pay", "Close [March 2026, April 2026], Pay"),
        ("1. Close\n   1. Set the lock\n2. Pay", "Close [Set the lock], Pay"),
    ]);
}

#[test]
fn a_second_list_of_steps_is_never_dropped_in_silence() {
    let desk = Desk::bare();
    let phases =
        |one: &str, two: &str| format!("### {one}\n1. Cut off\n2. Accrue\n### {two}\n1. Pay\n2. Lock");
    for (main, more, expected) in [
        (phases("WD-1", "WD+1"), "Steps (quarter end only)", "WD-1 [Cut off, Accrue], WD+1 [Pay, Lock]"),
        (phases("Day 1", "Day 2"), "Steps (quarter end only)", "Day 1 [Cut off, Accrue], Day 2 [Pay, Lock]"),
        ("1. Cut off\n2. Lock".into(), "Steps (quarter end only)", "Cut off, Lock"),
        ("1. Cut off\n2. Lock".into(), "Quarter-end steps", "Cut off, Lock"),
    ] {
        let checked = check(&desk, format!("# Close\n\n## Steps\n{main}\n\n## {more}\n1. VAT return\n"));
        let problems = checked["problems"].to_string();
        assert_eq!(shape(&checked["steps"]), expected);
        assert!(problems.contains("The steps are a guess"), "{checked}");
        assert!(problems.contains(&format!("“{more}” is not among the steps")), "{checked}");
    }
}

#[test]
fn a_template_as_the_name_of_a_field_is_refused() {
    let desk = Desk::new();
    let is_refused = |value| {
        let checked = desk.check(&[step("data.value", json!({ "value": value }))]);
        checked.to_string().contains("The name of a field cannot be filled in")
    };
    assert!(is_refused(json!({ "{{ steps.v.output.value }}": "x" })));
    assert!(is_refused(json!({ "lines": [{ "tax_{{ inputs.rate }}": 1 }] })));
    assert!(!is_refused(json!({ "{{first_name}}": "Ana" })));
}
