use super::{Tools, clean, fixture, fixture_bytes, needs, outline, read, read_with};
use crate::format::{ImportOptions, Imported, import, table, text};
use serde_json::{Value, json};

fn named(name: &str, source: &str) -> Imported {
    read_with(source, ImportOptions { file_name: Some(name), ..Default::default() })
}

#[test]
fn json_and_yaml_give_the_plan_that_markdown_does_by_name_pasted_or_fenced() {
    let expected = clean(&fixture("own.md"));
    for ending in ["json", "yaml"] {
        let source = fixture(&format!("own.{ending}"));
        assert_eq!(named(&format!("plan.{ending}"), &source).plan, expected);
        assert_eq!(clean(&source), expected);
        assert_eq!(clean(&format!("```{ending}\n{source}```")), expected);
        assert_eq!(clean(&source.replace("  ", "\t")).steps[1], expected.steps[1]);
    }
}

#[test]
fn the_published_schema_and_the_reader_agree() {
    let schema: Value = serde_json::from_str(&fixture("../../docs/plan.schema.json")).unwrap();
    let keys: Vec<&String> = schema["$defs"]["step"]["properties"].as_object().unwrap().keys().collect();
    assert!(crate::format::keys::STEP_KEYS.iter().all(|key| keys.iter().any(|known| known == key)));
    let validator = jsonschema::validator_for(&schema).unwrap();
    assert!(validator.is_valid(&serde_json::from_str(&fixture("own.json")).unwrap()));
    for step in [
        json!({ "title": "A", "tol": "file.read" }),
        json!({ "title": "A", "workers": 0 }),
        json!({ "title": "A", "with": { "a": 1 } }),
    ] {
        let plan = json!({ "steps": [step] });
        assert!(!validator.is_valid(&plan) && read(&plan.to_string()).problems[0].is_error(), "{plan}");
    }
}

#[test]
fn json_may_have_escaped_emoji_comments_and_other_programs_names() {
    let source = "{\"name\": \"Go \\ud83d\\ude80\",\n// Ask first\n\"tasks\": [{\"id\": 1, \"name\": \"A\", \"priority\": \"high\"},\n{\"id\": 2, \"name\": \"B\", \"dependencies\": []}, {\"name\": \"C\", \"dependsOn\": [1]}]}";
    let plan = clean(source);
    assert_eq!(
        (&*plan.title, &*plan.intro, &*plan.steps[0].description),
        ("Go 🚀", "Ask first", "- **priority:** high")
    );
    assert_eq!(needs(&plan), ["3: 1"]);
}

#[test]
fn a_duplicate_key_in_json_is_an_error_with_its_line() {
    let source = "{\"steps\": [{\n\"tool\": \"a\",\n\"tool\": \"b\"}]}";
    assert_eq!(
        import(source.as_bytes(), ImportOptions::default(), &Tools::default()).unwrap_err().line,
        Some(3)
    );
}

#[test]
fn a_sheet_has_phases_owners_dates_and_dependencies() {
    let plan = named("runbook.csv", &fixture("runbook.csv")).plan;
    assert_eq!(
        outline(&plan)[..4],
        ["1 Prepare", "1.1 Lock the period", "1.2 Export the ledger", "2 Report"]
    );
    assert_eq!(needs(&plan), ["1.2: 1.1", "2: 1", "2.1: 1.2", "2.2: 1.2 2.1"]);
    let first = &plan.steps[0].children[0];
    assert_eq!((first.owner.as_deref(), first.due.as_deref()), (Some("Accounts"), Some("2026-11-30")));
    assert_eq!(first.description, "- **Notes:** Ask first, then lock");

    let book = import(&fixture_bytes("runbook.xlsx"), ImportOptions::default(), &Tools::default()).unwrap();
    assert_eq!((&*book.plan.title, &book.plan.steps, book.problems.len()), ("Month end", &plan.steps, 0));
    assert_eq!(book.plan.section(crate::plan::SectionKind::Rollback), Some("Unlock the period."));
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let plain = "No,Task,Depends on\n1,Open,\n2,\"Count, twice\",\n3,Close,1\n";
    let expected = named("a.csv", plain).plan.steps;
    for source in [
        "No;Task;Depends on\r\n1;Open;\r\n\r\n2;Count, twice;\r\n3;Close;1\r\n;;\r\n",
        "sep=|\nNO|TASK|DEPENDS ON\n1.0|Open\n2.0|Count, twice\n3.0|Close|1.0",
        "Shop day,,\nExported: 2026-01-02,,\n,,\nStep,Description,After\n1,Open,\n2,\"Count, twice\",\n3,Close,Open\n",
        &format!("```csv\n{plain}```"),
    ] {
        assert_eq!(named("a.csv", source).plan.steps, expected, "{source}");
    }
    assert_eq!(clean("No\tTask\tDepends on\n1\tOpen\t\n2\tCount, twice\t\n3\tClose\t1\n").steps, expected);
}

#[test]
fn a_row_runs_only_if_it_names_one_of_our_tools_or_the_table_has_arguments() {
    assert_eq!(named("a.csv", "Task,Tool\nAdd up,Excel").plan.steps[0].tool, None);
    let imported = named("a.csv", "Task,Tool,With\nRead,file.read,path: 007\nSlip,file.red,{}");
    assert_eq!(imported.plan.steps[0].with["path"], "007");
    assert_eq!((imported.problems[0].line, imported.problems[0].is_error()), (Some(3), true));
}

#[test]
fn a_quote_that_is_never_closed_is_an_error_with_its_line() {
    assert_eq!(table::read(b"Task,Owner\n\nOpen,Ana\n\"Count,Ana\nClose,Ana\n").unwrap_err().line, Some(4));
}

#[test]
fn text_in_an_old_encoding_is_read() {
    let (russian, ..) = encoding_rs::WINDOWS_1251.encode("1. Открыть магазин\n2. Посчитать выручку");
    assert_eq!(text::decode(&russian).unwrap(), "1. Открыть магазин\n2. Посчитать выручку");
    assert_eq!(text::decode(b"Gr\xf6\xdfe, \xe9t\xe9, 5 \x80").unwrap(), "Größe, été, 5 €");
}
