//! Computed columns, filters with several conditions, and the tools that sort, thin out, trim and stack.

use super::helpers::{Tools, assert_says, named, step};
use crate::support::{Desk, id, plan};
use serde_json::{Value, json};

const ROWS: &str = "{{ steps.read.output.rows }}";
const INVOICES: &str = "No,Who,Amount,Paid,Due date\n1,Ana,1200.50,0,2025-03-14\n2,Bo,19.99,19.99,2025-01-31\n\
                        3,Ana,8.29,5,\n4,,100.00,0,2025-02-20\n5,,7.00,7,2025-02-20\n";

fn read() -> String {
    named("read", "table.read", json!({ "path": "in.csv" }))
}

/// Each call gives that table, with `|` between its lines, or stops with a message that has those words.
#[track_caller]
fn assert_gives(first: &[String], expected: &[(&str, Value, Result<&str, &str>)]) {
    let desk = Desk::new();
    desk.write("in.csv", INVOICES);
    let calls = expected.iter().map(|(tool, with, _)| {
        let mut with = with.clone();
        if *tool != "table.stack" && with["rows"].is_null() {
            with["rows"] = ROWS.into();
        }
        step(tool, with) + "\non_failure: skip"
    });
    let steps: Vec<String> = [read()].into_iter().chain(first.iter().cloned()).chain(calls).collect();
    let run = desk.show(&id(&desk.call(&["run", &desk.import(&plan(&steps))]).json, "run"));
    for ((_, with, expected), step) in
        expected.iter().zip(&run["steps"].as_array().unwrap()[1 + first.len()..])
    {
        match expected {
            Ok(table) => assert_eq!(lines(&step["output"]), *table, "{with}: {step}"),
            Err(words) => assert_says(&step["failure"]["message"], words),
        }
    }
}

pub fn lines(table: &Value) -> String {
    let text = |cell: &Value| cell.as_str().map_or_else(|| cell.to_string(), String::from);
    let line = |cells: Vec<&Value>| cells.into_iter().map(text).collect::<Vec<_>>().join(",");
    let rows =
        table["rows"].as_array().into_iter().flatten().map(|row| row.as_object().unwrap().values().collect());
    let header = table["columns"].as_array().into_iter().flatten().collect();
    [header].into_iter().chain(rows).map(line).collect::<Vec<_>>().join("|")
}

#[test]
fn a_column_is_worked_out_in_decimal_from_the_row_and_earlier_results() {
    let first = [
        named("rate", "data.value", json!({ "value": 0.02 })),
        named(
            "two",
            "data.value",
            json!({ "value": [{ "a": "{{ '{{ 7 * 7 }}' }}", "Net sum": 10.5 }, { "a": "", "Net sum": 3 }] }),
        ),
    ];
    let two = |columns: Value| json!({ "rows": "{{ steps.two.output.value }}", "columns": columns });
    let compute = "table.compute";
    assert_gives(
        &first,
        &[
            (
                compute,
                two(json!({
                    "Fee": "(row['Net sum'] * steps.rate.output.value) | round(2)",
                    "All": "{{ row.Fee + row['Net sum'] }}",
                    "a": "Is {{ row.a }}",
                    "Fixed": "'x'",
                    "One": 1,
                    "Days": "days_between(today, today | add_days(row.One))",
                })),
                Ok(
                    "a,Net sum,Fee,All,Fixed,One,Days|Is {{ 7 * 7 }},10.5,0.21,10.71,x,1,1|Is ,3,0.06,3.06,x,1,1",
                ),
            ),
            (
                compute,
                json!({ "columns": { "Twice": "row.amount * 2" } }),
                Err("no column called “amount”. The nearest name is “Amount”"),
            ),
            (
                compute,
                json!({ "columns": { "Share": "1 / (row.Amount - row.Paid)" } }),
                Err("row that starts with “2”, for the column “Share”"),
            ),
        ],
    );
}

#[test]
fn a_formula_is_the_plans_own_text_and_is_checked_and_worded_before_a_run() {
    let desk = Desk::bare();
    let checked = |columns: Value| {
        desk.check(&[read(), step("table.compute", json!({ "rows": ROWS, "columns": columns }))])
    };
    for (columns, says) in [
        (json!("{{ steps.read.output.rows[0] }}"), "cannot be filled in from a value"),
        (json!({ "Status": "Paid" }), "“Paid” means nothing here"),
        (json!({ "A": "steps.other.output.count" }), "no step has that id"),
        (json!({ "A": "today + 1" }), "is a date, not a number"),
        (json!({ "A": "row.B", "B": "1" }), "worked out below it"),
    ] {
        assert_says(&checked(columns)["problems"][0]["message"], says);
    }
    checked(json!({ "Late": "days_between(row['Due date'], today)" }));
    let shown = desk.text(&["plan", "check", "plan.md"]);
    assert!(shown.contains("work out “Late” as ‹the days from the row’s “Due date” to today›"), "{shown}");
}

#[test]
fn a_filter_takes_all_or_any_of_its_conditions_and_counts_days_from_today() {
    let dated = json!({ "rows": ROWS, "columns": { "Sent": "'' if row.No == 5 else today | add_days([0, -15, -14, -6, 3][row.No])" } });
    let tests = [
        (json!({ "column": "Sent", "is": "more than N days ago", "value": 14 }), "1"),
        (json!({ "column": "Sent", "is": "in the last N days", "value": 6 }), "3"),
        (json!({ "column": "Sent", "is": "not in the last N days", "value": 6 }), "1 2 4 5"),
        (json!({ "column": "Sent", "is": "in the next N days", "value": 3 }), "4"),
        (json!({ "column": "Sent", "is": "more than N days ahead", "value": 3 }), ""),
        (json!({ "column": "Sent", "is": "before", "value": "{{ today }}" }), "1 2 3"),
        (json!({ "column": "Paid", "is": "less than", "other_column": "Amount" }), "1 3 4"),
        (
            json!({ "conditions": [{ "column": "Who", "value": "Ana" }, { "column": "Paid", "is": "more than", "value": 0 }] }),
            "3",
        ),
        (
            json!({ "match": "any", "column": "Who", "value": "Bo", "conditions": [{ "column": "Due date", "is": "empty" }] }),
            "2 3",
        ),
        // The first guards the second, which would stop at a name.
        (
            json!({ "conditions": [{ "column": "Who", "is": "a date" }, { "column": "Who", "is": "after", "value": "2025-01-01" }] }),
            "",
        ),
    ];
    let filters = tests.iter().map(|(with, _)| {
        let mut with = with.clone();
        with["rows"] = "{{ steps.dated.output.rows }}".into();
        step("table.filter", with)
    });
    let desk = Desk::new();
    desk.write("in.csv", INVOICES);
    let steps = desk.perform(
        &[read(), named("dated", "table.compute", dated)].into_iter().chain(filters).collect::<Vec<_>>(),
        0,
    );
    for ((with, expected), step) in tests.iter().zip(&steps[2..]) {
        let numbers = step["output"]["rows"].as_array().unwrap().iter().map(|row| row["No"].to_string());
        assert_eq!(numbers.collect::<Vec<_>>().join(" "), *expected, "{with}");
    }
    assert_says(
        &desk.check(&[read(), step("table.filter", json!({ "rows": ROWS }))])["problems"][0]["message"],
        "is missing",
    );
}

#[test]
fn rows_are_sorted_thinned_out_trimmed_and_stacked() {
    let first = [named("few", "table.select", json!({ "rows": ROWS, "columns": ["No", "Who", "Due date"] }))];
    let few = |mut with: Value| {
        with["rows"] = "{{ steps.few.output.rows }}".into();
        with
    };
    let stack = |missing: Option<&str>| {
        let mut with = json!({ "tables": [[{ "a": 1, "b": 2 }], [], "{{ [{'B': 3, 'c': 4}] }}"] });
        missing.into_iter().for_each(|it| with["missing_columns"] = it.into());
        with
    };
    assert_gives(
        &first,
        &[
            (
                "table.sort",
                few(json!({ "by": ["Due date", "No"], "descending": true })),
                Ok("No,Who,Due date|1,Ana,2025-03-14|5,,2025-02-20|4,,2025-02-20|2,Bo,2025-01-31|3,Ana,"),
            ),
            ("table.sort", json!({ "rows": [{ "n": 10 }, { "n": "9.5" }], "by": ["n"] }), Ok("n|9.5|10")),
            (
                "table.sort",
                json!({ "rows": [{ "n": 10 }, { "n": "soon" }], "by": ["n"] }),
                Err("cannot be compared"),
            ),
            (
                "table.distinct",
                few(json!({ "by": ["Who"] })),
                Ok("No,Who,Due date|1,Ana,2025-03-14|2,Bo,2025-01-31|4,,2025-02-20|5,,2025-02-20"),
            ),
            (
                "table.distinct",
                json!({ "rows": [{ "a": 1, "b": 1 }, { "a": 1, "b": 2 }, { "a": 1, "b": 1 }] }),
                Ok("a,b|1,1|1,2"),
            ),
            (
                "table.distinct",
                json!({ "rows": [{ "a": "Ana" }, { "a": "ana" }] }),
                Err("differ only in capitals"),
            ),
            (
                "table.select",
                json!({ "rows": [{ "a": 1, "b": 2, "c": 3 }], "columns": ["c", "a"], "rename": { "a": "b" } }),
                Ok("c,b|3,1"),
            ),
            (
                "table.select",
                json!({ "rename": { "Paid": "Amount" } }),
                Err("Two columns would be called “Amount”"),
            ),
            ("table.stack", stack(None), Err("Table 3 has no column called “a”")),
            ("table.stack", stack(Some("leave blank")), Ok("a,b,c|1,2,|,3,4")),
            ("table.stack", stack(Some("leave out")), Ok("b|2|3")),
        ],
    );
}

#[test]
fn an_outcome_follows_rows_and_values_through_the_table_tools() {
    let desk = Desk::new();
    desk.write("in.csv", INVOICES);
    let rows = |id: &str| format!("{{{{ steps.{id}.output.rows }}}}");
    let conditions = json!([{ "column": "Who", "is": "not empty" }, { "column": "Amount", "is": "more than", "value": 1 }]);
    let steps = [
        read(),
        named("a", "table.compute", json!({ "rows": ROWS, "columns": { "Name": "{{ row.Who }}.txt" } })),
        named("b", "table.filter", json!({ "rows": rows("a"), "conditions": conditions })),
        named("c", "table.sort", json!({ "rows": rows("b"), "by": ["Amount"] })),
        named("d", "table.distinct", json!({ "rows": rows("c"), "by": ["Who"] })),
        named("e", "table.select", json!({ "rows": rows("d"), "rename": { "Name": "File" } })),
        step("file.write", json!({ "path": "{{ item.File }}", "content": "{{ item.No }}" }))
            + "\nfor_each: steps.e.output.rows",
    ];
    let plan = desk.import(&plan(&steps));
    let outcome = desk.ok(&["rehearse", &plan]);
    let counts = outcome["funnels"][0]["stages"].as_array().unwrap().iter().map(|it| it["count"].to_string());
    assert_eq!(counts.collect::<Vec<_>>(), ["5", "3", "2"]);
    assert!(outcome.to_string().contains("worked out as the row’s Who.txt, from in.csv"), "{outcome:#}");
    desk.approve(&plan, &["--bind-rehearsal"]);
    desk.run(&plan, 0);
    assert_eq!(desk.read("Ana.txt").unwrap(), "3");
}

#[test]
fn a_day_counts_whole_and_accents_do_not_send_a_name_to_the_end() {
    let desk = Desk::new();
    desk.write(
        "due.csv",
        "who,due\nZoe,2026-03-01 18:00\nÉmile,2026-02-01 09:00\nFay,2026-03-02 00:00\nAl,01/02/55\n",
    );
    let rows = |of: &str| format!("{{{{ steps.{of}.output.rows }}}}");
    let steps = [
        named("read", "table.read", json!({ "path": "due.csv", "date_order": "day first" })),
        named(
            "due",
            "table.filter",
            json!({ "rows": rows("read"), "column": "due", "is": "on or before", "value": "2026-03-01" }),
        ),
        step("table.sort", json!({ "rows": rows("due"), "by": ["who"] })),
    ];
    let sorted = desk.perform(&steps, 0)[2]["output"]["rows"].take();
    let names: Vec<&Value> = sorted.as_array().unwrap().iter().map(|row| &row["who"]).collect();
    assert_eq!(
        (names, &sorted[0]["due"]),
        (vec![&json!("Al"), &json!("Émile"), &json!("Zoe")], &json!("1955-02-01"))
    );
}
