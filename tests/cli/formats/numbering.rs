//! Steps as converters number them, and steps that were put in later.

use super::{check, shape};
use crate::support::Desk;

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
