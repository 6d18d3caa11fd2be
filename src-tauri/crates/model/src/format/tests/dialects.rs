use super::{clean, fixture, needs, outline, read, read_with};
use crate::format::{ImportOptions, to_markdown};
use crate::plan::SectionKind;

#[test]
fn spec_kit_tasks_have_phases_ticks_parallel_marks_and_dependencies() {
    let plan = clean(&fixture("spec-kit.md"));
    let setup = &plan.steps[0];
    assert_eq!(
        setup.children.iter().map(|task| task.ticked).collect::<Vec<_>>(),
        [true, true, false, false].map(Some)
    );
    assert_eq!(setup.description, "**Checkpoint**: the server starts");
    assert_eq!(
        needs(&plan),
        ["1.2: 1.1", "1.3: 1.1", "1.4: 1.2 1.3", "2: 1", "2.1.1: 1.3", "2.2: 2.1", "3: 1", "4: 2 3"]
    );
    assert_eq!(setup.children[2].id, "T003");
}

#[test]
fn kiro_tasks_nest_by_number_whether_or_not_they_are_indented() {
    let plan = clean(&fixture("kiro.md"));
    assert_eq!(
        outline(&plan)[1..],
        [
            "2 Build the seat picker",
            "2.1 Draw the room",
            "2.2 Test the drawing (optional)",
            "3 Hold a seat for ten minutes",
            "3.1 Store the hold",
            "3.2 Release it"
        ]
    );
    assert_eq!(needs(&plan), ["2: 1", "2.2: 2.1", "3: 2", "3.2: 3.1"]);
}

#[test]
fn cursor_todos_keep_their_ids_and_may_depend_on_later_ones() {
    let plan = clean(&fixture("cursor.plan.md"));
    assert_eq!(plan.steps[0].needs, ["template", "flag"]);
    assert_eq!((plan.steps[1].ticked, needs(&plan).len()), (Some(true), 1));
    assert_eq!(plan.section(SectionKind::Objective), Some("Send one reminder: two days before check-in."));
}

#[test]
fn a_todo_never_runs() {
    assert_eq!(clean("---\ntodos:\n  - content: Look\n    tool: file.read\n---\n").steps[0].tool, None);
}

#[test]
fn tasks_hold_their_steps_and_fenced_headings_are_code() {
    let plan = clean(&fixture("task-n.md"));
    assert_eq!(
        outline(&plan),
        [
            "1 Task 1: Lay out a receipt",
            "1.1 Step 1: Write the failing test",
            "1.2 Step 2: Make it pass",
            "2 Task 2: Document the layout",
            "2.1 Step 1: Write the page",
            "2.2 Step 2: Commit"
        ]
    );
    assert_eq!(plan.steps[0].children[1].description, "Run: `pytest`");
}

#[test]
fn dependency_fields_name_steps_by_number() {
    assert_eq!(needs(&clean(&fixture("sectioned.md"))), ["3: 1 2"]);
}

#[test]
fn table_rows_are_steps_with_owners() {
    let plan = clean(&fixture("runbook-table.md"));
    assert_eq!(needs(&plan), ["2: 1", "2.1: 1.2", "2.2: 1.1"]);
    assert_eq!(plan.steps[1].children[1].owner.as_deref(), Some("Movers"));
}

#[test]
fn dependencies_that_go_in_a_circle_give_the_written_order_and_a_warning() {
    let imported = read("## Tasks\n- [ ] T1 Pay (depends on T2)\n- [ ] T2 Check (depends on T1)");
    assert_eq!(needs(&imported.plan), ["2: 1"]);
    assert!(imported.problems[0].message.contains("circle") && !imported.problems[0].is_error());
}

#[test]
fn a_denied_dependency_is_none() {
    let plan = clean("## Tasks\n- [ ] T1 Pay\n- [ ] T2 Check\n- [ ] T3 File, which does not depend on T1");
    assert_eq!(needs(&plan), ["2: 1", "3: 2"]);
}

#[test]
fn other_shapes_of_plan() {
    for (source, expected) in [
        ("1. Open\n2. Close", &["1 Open", "2 Close"][..]),
        ("Shop day\n\nSteps:\n1) Open\n2) Close\n\nRisks:\n1) Rain", &["1 Open", "2 Close"]),
        (
            "# P\n## Schedule\n### Lesson 1: Read\n### Lesson 2: Write\n## Choices\n### Option 1: A\n### Option 2: B",
            &["1 Lesson 1: Read", "2 Lesson 2: Write"],
        ),
        (
            "# P\n## 1. Purpose\nx\n## 2. Scope\nx\n## 3. Procedure\n### 3.1 Open\n### 3.2 Close\n## 4. Records",
            &["1 Open", "2 Close"],
        ),
        (
            "# P\n## Shop\n### Task 1: A\n### Task 2: B\n## Bank\n### Task 3: C",
            &["1 Shop", "1.1 Task 1: A", "1.2 Task 2: B", "2 Bank", "2.1 Task 3: C"],
        ),
        ("# P\n## Shop\n- [ ] Open\n## Tests\n- [ ] Count", &["1 Shop", "1.1 Open", "2 Tests", "2.1 Count"]),
        (
            "# P\n## Progress\n- [x] A\n- [x] B\n## Plan of Work\nFirst, open.\n\nThen close.",
            &["1 First, open.", "2 Then close."],
        ),
        (
            "# P\n## Pre-move checklist\n- [ ] A\n- [ ] B\n- [ ] C\n## Move execution\n1. Lift\n2. Carry",
            &["1 Lift", "2 Carry"],
        ),
        ("# Rollback runbook\n## Rollback procedure\n1. Stop\n2. Restore", &["1 Stop", "2 Restore"]),
        (
            "# P\n## Steps\n1. Open\n```sh\nopen\n```\n2. Close\n\nNotes:\n1. Mind the step",
            &["1 Open", "2 Close"],
        ),
        (
            "# P\n## Timeline\n| Time | Activity | Owner |\n|-|-|-|\n| T-1h | Freeze | IT |\n| T0 | Switch | IT |",
            &["1 Freeze", "2 Switch"],
        ),
        (
            "# P\n## Breaking changes\n- A\n## Stop it\n```\nx\n```\n## Start it\n```\ny\n```",
            &["1 Stop it", "2 Start it"],
        ),
        ("# 計画\n## 手順\n1、開く\n2、閉じる", &["1 開く", "2 閉じる"]),
    ] {
        assert_eq!(outline(&read(source).plan), expected, "{source}");
    }
}

#[test]
fn sections_are_known_by_their_synonyms() {
    for (heading, kind) in [
        ("🎯 GOALS", SectionKind::Objective),
        ("2. Prérequis", SectionKind::Assumptions),
        ("Potential Risks and Mitigations", SectionKind::Risks),
        ("Criterios de aceptación", SectionKind::Validation),
        ("Backout steps", SectionKind::Rollback),
        ("回滚方案", SectionKind::Rollback),
        ("План отката", SectionKind::Rollback),
        ("Definition of Done", SectionKind::DoneCondition),
        ("Who brings cake", SectionKind::Other),
    ] {
        let plan = clean(&format!("# P\n## Steps\n1. A\n## {heading}\n1. B"));
        assert_eq!((plan.sections[1].kind, plan.section(kind)), (kind, Some("1. B")), "{heading}");
    }
}

#[test]
fn a_guess_says_so_and_the_reviewer_can_pick_another_list() {
    let source = "# Shop\n## Morning\n1. Open\n2. Count\n## Evening\n1. Sweep\n2. Lock";
    let guessed = read(source);
    assert!(guessed.is_guess && guessed.problems[0].message.contains("guess"));
    let steps =
        (0..).zip(&guessed.candidates).find(|(_, list)| list.place == "Evening").map(|(index, _)| index);
    let picked = read_with(source, ImportOptions { steps, ..Default::default() });
    assert_eq!((outline(&picked.plan), picked.problems.len()), (vec!["1 Sweep".into(), "2 Lock".into()], 0));
    assert_eq!(picked.plan.sections[0].body, "1. Open\n2. Count");
    assert_eq!(clean(&to_markdown(&picked.plan)), picked.plan);
}

#[test]
fn a_file_without_steps_says_that() {
    for source in [
        "",
        "Lunch is at noon.",
        "# Ideas\n## Soup\nHot.\n## Salad\nCold.",
        "# P\n## Risks\n1. Rain\n2. Wind\n## Steps",
    ] {
        let imported = read(source);
        assert!(
            imported.plan.steps.is_empty() && imported.problems[0].message.contains("No steps"),
            "{source}"
        );
    }
}

#[test]
fn an_unclosed_or_indented_fence_does_not_swallow_the_rest() {
    for fence in ["```sh\nopen", "   ```sh\n   open", "      ```\n      open"] {
        let imported = read(&format!(
            "# P\n## Steps\n1. Open\n{fence}\n2. Close\n   ```sh\n   close\n   ```\n## Rollback\nReopen."
        ));
        assert_eq!(outline(&imported.plan), ["1 Open", "2 Close"], "{fence}");
        assert_eq!(imported.plan.section(SectionKind::Rollback), Some("Reopen."));
        assert_eq!(imported.problems[0].line, Some(4));
    }
}

#[test]
fn text_around_the_steps_stays_where_it_was() {
    let plan = clean("Here you are!\n\n# P\n\n## Steps\n\nIn order:\n\n1. Open\n2. Close\n\nThat is all.\n");
    assert_eq!(
        to_markdown(&plan),
        "# Plan: P\n\nHere you are!\n\n## Steps\n\nIn order:\n\n1. Open\n2. Close\n\nThat is all.\n"
    );
}
