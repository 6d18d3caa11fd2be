use super::{clean, outline, read, read_with, with_block};
use crate::format::{ImportOptions, to_markdown};
use crate::material::is_material;
use crate::plan::{CheckKind, Plan, SectionKind, Then};
use serde_json::{Value, json};

const PRICES: &str = r#"---
budget: { max_steps: 30, max_cost: 2.50, max_wall_time: 10m }
inputs:
  month: { type: text, default: "2026-11" }
---
# Plan: Publish the price list

## Objective

Put this month's prices on the shared drive.

## Scope

### Included

- Retail prices

### Excluded

- Wholesale prices

## Assumptions

- Finance has signed off.

- A month is chosen
  ```yaml check
  check: inputs.month != ""
  ```

## Risks

1. Customers see a wrong price.

## Steps

1. Read the draft
   ```yaml step
   id: draft
   tool: file.read
   with: { path: "draft-{{ inputs.month }}.csv" }
   check: output.text | length > 0
   ```

2. Replace the published list
   ```yaml step
   tool: file.write
   with: { path: prices.csv, content: "{{ steps.draft.output.text }}" }
   on_failure: { retries: 2, backoff: 1s, then: rollback }
   ```

3. Tell people
   1. Check that Sales can open it
   2. Tell Support

## Tools required

- Files

## Approval points

None.

## Validation

Sales can open the list.

## Rollback or recovery

- The old list is restored.

## Done condition

The list is public.

## Notes

Kept as written.
"#;

fn arguments(yaml: &str) -> Value {
    clean(&with_block(yaml)).steps[0].with.clone().into()
}

/// The line and the message of the first error.
fn error(source: &str) -> (u32, String) {
    let problem = read(source).problems.into_iter().find(|problem| problem.is_error()).expect(source);
    (problem.line.unwrap(), problem.message)
}

fn ids(plan: &Plan) -> Vec<&str> {
    plan.steps.iter().map(|step| step.id.as_str()).collect()
}

#[test]
fn reads_all_ten_sections_and_writes_them_as_they_were() {
    let plan = clean(PRICES);
    assert_eq!(plan.title, "Publish the price list");
    let kinds: Vec<_> = plan.sections.iter().map(|section| section.kind).collect();
    assert_eq!(
        kinds,
        SectionKind::STANDARD
            .map(|(kind, _)| kind)
            .into_iter()
            .chain([SectionKind::Other])
            .collect::<Vec<_>>()
    );
    assert_eq!(plan.budget.max_cost.unwrap().to_string(), "2.50");
    assert_eq!((plan.checks[0].kind, &*plan.checks[0].text), (CheckKind::Assumption, "A month is chosen"));
    assert_eq!(ids(&plan), ["draft", "replace_published_list", "tell_people"]);
    assert_eq!(plan.steps[1].needs, ["draft"]);
    assert_eq!(plan.steps[1].on_failure.unwrap().then, Then::Rollback);
    assert_eq!(outline(&plan)[3..], ["3.1 Check that Sales can open it", "3.2 Tell Support"]);
    assert!(plan.steps[2].children[0].needs.is_empty());
    assert_eq!(to_markdown(&plan), PRICES);
}

#[test]
fn white_space_numbering_and_formatting_are_cosmetic() {
    let changed = (PRICES
        .replace("\n\n", "\n\n\n")
        .replace("2. Rep", "7) Rep")
        .replace("Tell people", "Tell   **people**"))
    .replace("Sales can open it", "Sales\n      can open it");
    assert!(!is_material(&clean(PRICES), &clean(&changed)));
}

#[test]
fn values_stay_text_where_the_tool_wants_text() {
    let with = "tool: call\nwith:\n  argv: [no, on, 007, 1.10, true, null]\n  headers: { X-Version: 1.10 }\n  rows: 3.0\n  body: [no, 007, 1.5, true]";
    assert_eq!(
        arguments(with),
        json!({
            "argv": ["no", "on", "007", "1.10", "true", "null"], "headers": { "X-Version": "1.10" },
            "rows": 3, "body": ["no", "007", 1.5, true],
        })
    );
}

#[test]
fn templates_need_no_quotes() {
    let written = arguments(
        "tool: file.write\nwith: { path: {{ 'a' }}.csv, content: {{ [1, 2] | join(': ') }} }\ncheck: {{ output }}",
    );
    assert_eq!(written, json!({ "path": "{{ 'a' }}.csv", "content": "{{ [1, 2] | join(': ') }}" }));
}

#[test]
fn tabs_and_hard_spaces_may_indent_a_block_and_are_kept_in_its_text() {
    assert_eq!(arguments("tool:\tfile.read\nwith:\n\tpath: a"), json!({ "path": "a" }));
    assert_eq!(arguments("tool:\u{a0}file.read\nwith:\n\u{a0}\u{a0}path:\u{a0}a"), json!({ "path": "a" }));
    assert_eq!(
        arguments("tool: data.value\nwith:\n  value: |\n    a\u{a0}b\n    \tc"),
        json!({ "value": "a\u{a0}b\n\tc\n" })
    );
}

#[test]
fn comments_in_a_block_are_kept() {
    let plan =
        clean(&with_block("# Ask first\ntool: file.read # cheap\nwith:\n  path: \"a #1\" # the draft"));
    assert_eq!(plan.steps[0].description, "Ask first\n\ncheap\n\nthe draft");
}

#[test]
fn a_fault_in_a_block_names_its_step_and_line() {
    for (yaml, line, words) in [
        ("tool: file.read\nwith: { path: a", 7, "cannot be read as YAML"),
        ("tool: file.read\ntool: file.write", 7, "Duplicate key"),
        ("tool: file.read\nwith:\n  path: a\n  path: b", 9, "Duplicate key"),
        ("id: a\ntol: file.read", 7, "Unknown key “tol”"),
        ("id: a\nwhen: inputs.x", 7, "no input called"),
        ("id: a\nfor_each:", 7, "has no value"),
        ("id: a\nfor_each: [1, 2]", 7, "a person does cannot be repeated"),
        ("id: a\nitem_key: item.id", 7, "not repeated"),
        ("id: a\nworkers: 0", 7, "From 1 to 64"),
        ("id: a\nwhen: item.paid", 7, "“item” means nothing"),
        ("id: a\nverify: { model: judge }", 7, "a model with a question"),
        ("id: a\ntool:", 7, "has no value"),
        ("id: a\nwith: { path: a }", 7, "no tool"),
        ("id: a\ntimeout: 30", 7, "length of time"),
        ("id: a\napproval: maybe", 7, "true or false"),
        ("- tool: file.read", 6, "keys with values"),
        ("id: a\ntool: file.red", 7, "no tool called"),
        ("id: a\nneeds: nobody", 7, "nobody"),
        ("id: a\nneeds: [a]", 7, "cycle"),
        ("tool: call\nwith:\n  argv: []\n  rows: many", 9, "rows"),
        ("tool: file.read\nwith:\n  path: \"{{ steps.later.output }}\"", 8, "later"),
        ("", 5, "empty"),
    ] {
        let problems = read(&with_block(yaml)).problems;
        let first = problems.first().expect(yaml);
        assert!(
            first.is_error() && first.message.contains(words) && first.step.is_some(),
            "{yaml}: {problems:?}"
        );
        assert_eq!(first.line, Some(line), "{yaml}");
    }
}

#[test]
fn a_duplicate_id_is_reported_where_it_is_repeated() {
    assert_eq!(error(&(with_block("id: a") + "2. Again\n   ```yaml step\n   id: a\n   ```")).0, 10);
}

#[test]
fn a_block_that_would_not_run_is_never_silent() {
    let block = "```yaml step\ntool: file.read\nwith: { path: a }\n```\n";
    assert_eq!(error(&format!("## Steps\n1. A\n\n## Notes\n{block}")).0, 5);
    assert_eq!(error(&format!("## Steps\n1. A\n{block}{block}")).0, 7);
    assert_eq!(error("## Steps\n1. A\n   > ```yaml step\n   > tool: file.read\n   > ```").0, 3);
    assert_eq!(error("## Steps\n1. A ```yaml step\n   tool: file.read\n   ```").0, 2);
    assert_eq!(error("## Steps\n1. A\n   ```yaml step\n   tool: file.read\n2. B").0, 3);
    let quoted = read(&format!("## Steps\n1. A\n````markdown\n{block}````"));
    assert_eq!((quoted.plan.steps[0].tool.as_ref(), quoted.problems[0].line), (None, Some(4)));
}

#[test]
fn a_block_finds_its_step_however_it_is_placed() {
    let block = "```YAML Step\ntool: file.read\nwith: { path: a }\n```\n";
    let indented = crate::format::text::indent(block, 8);
    for steps in [
        format!("1. A\n{block}2. B\n{block}"),
        format!("### A\n{block}### B\n{block}"),
        format!("- A\n\n{indented}- B\n{indented}"),
    ] {
        let plan = clean(&format!("# P\n## Steps\n{steps}"));
        assert_eq!(outline(&plan), ["1 A", "2 B"]);
        assert!(plan.steps.iter().all(|step| step.tool.is_some() && step.description.is_empty()), "{steps}");
    }
}

#[test]
fn other_fences_and_the_sub_items_of_a_tool_step_are_text() {
    let plan = clean(
        &(with_block("tool: data.value") + "   1. A remark\n2. B\n   ```yaml\n   tool: file.read\n   ```"),
    );
    assert_eq!(outline(&plan), ["1 Do it", "2 B"]);
    assert_eq!((&*plan.steps[0].description, &plan.steps[1].tool), ("1. A remark", &None));
}

#[test]
fn ids_survive_renaming_reordering_and_inserting() {
    let old =
        clean("## Steps\n1. Export the ledger\n2. Check the totals\n3. Mail the auditor\n4. File the papers");
    let after =
        |source: &str| read_with(source, ImportOptions { previous: Some(&old), ..Default::default() }).plan;
    let new = after(
        "## Steps\n1. Mail the auditor\n1. Lock the period\n1. Export the ledger\n1. Check all the totals twice",
    );
    assert_eq!(ids(&new), ["mail_auditor", "lock_period", "export_ledger", "check_totals"]);
    let respelled =
        after("## Steps\n1. Export the ledger\n2. Check the total\n3. Mail the auditor\n4. File the papers");
    assert_eq!(ids(&respelled), ids(&old));
    assert_eq!(clean(&to_markdown(&new)), new);
}
