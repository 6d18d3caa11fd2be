//! Tables as people save them: finding the rows, reading workbooks as they look, and writing cells back.

mod book;
mod finding_rows;
mod in_place;
mod other_formats;
pub mod programs;
mod property;
mod reports;
mod units;
mod workbooks;
mod writing_back;

use super::helpers::step;
use crate::support::Desk;
use serde_json::{Value, json};

/// Reads each file with its further arguments, all in one run, and gives what `show` says of the steps.
fn read_all(desk: &Desk, files: &[(impl AsRef<[u8]>, Value)]) -> Vec<Value> {
    let read = |(at, (content, with)): (usize, &(_, Value))| {
        let (path, mut with) = (format!("in{at}"), with.clone());
        desk.write(&path, content);
        with["path"] = path.into();
        format!("{}\non_failure: {{ then: skip }}", step("table.read", with))
    };
    let plan = desk.approved(&crate::support::plan(&files.iter().enumerate().map(read).collect::<Vec<_>>()));
    let run = crate::support::id(&desk.call(&["run", &plan]).json, "run");
    desk.show(&run)["steps"].as_array().unwrap().clone()
}

/// The step's table as `name,amount|Ann,5`, with text that is not a word in quotes. Or else why it stopped.
fn table(step: &Value) -> String {
    let Some(rows) = step["output"]["rows"].as_array() else {
        return step["failure"]["message"].as_str().unwrap().into();
    };
    let cell = |value: &Value| match value.as_str() {
        Some(text) if text.parse::<f64>().is_err() => text.into(),
        _ => value.to_string(),
    };
    let line = |cells: Vec<&Value>| cells.into_iter().map(cell).collect::<Vec<_>>().join(",");
    let header = line(step["output"]["columns"].as_array().unwrap().iter().collect()).replace('"', "");
    let rows = rows.iter().map(|row| line(row.as_object().unwrap().values().collect()));
    [header].into_iter().chain(rows).collect::<Vec<_>>().join("|")
}

#[track_caller]
fn assert_tables(cases: &[(impl AsRef<[u8]>, &str)]) {
    let files: Vec<_> = cases.iter().map(|(content, _)| (content, json!({}))).collect();
    let tables: Vec<String> = read_all(&Desk::new(), &files).iter().map(table).collect();
    let wrong: Vec<_> = tables
        .iter()
        .zip(cases)
        .map(|(got, case)| (got, case.1))
        .filter(|(got, right)| got != right)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Each file stops the step with these words. The step offers the answer, and with it gives the table.
#[track_caller]
fn assert_stops(cases: &[(impl AsRef<[u8]>, &str, Value, &str)]) {
    let files: Vec<_> =
        cases.iter().flat_map(|case| [(&case.0, json!({})), (&case.0, case.2.clone())]).collect();
    for (steps, (_, says, answer, right)) in read_all(&Desk::new(), &files).chunks(2).zip(cases) {
        assert!(table(&steps[0]).contains(says), "“{says}” is not in “{}”", table(&steps[0]));
        let offered = steps[0]["failure"]["answers"].as_array().unwrap_or_else(|| panic!("{:#}", steps[0]));
        assert!(
            offered.iter().any(|it| json!({ it["key"].as_str().unwrap(): it["value"] }) == *answer),
            "{offered:?}"
        );
        assert_eq!(table(&steps[1]), *right);
    }
}
