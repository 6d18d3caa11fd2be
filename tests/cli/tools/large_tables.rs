//! A large table goes from step to step by reference, and a plan cannot tell.

use super::helpers::{SECRET, Tools, assert_says, named, step};
use crate::support::{Desk, id, plan};
use serde_json::{Value, json};

const ORDERS: usize = 1500;
const ROWS: &str = "{{ steps.orders.output.rows }}";
const WAIT: String = String::new();

fn orders(last_note: &str) -> String {
    let row = |at: usize| {
        let note =
            if at == ORDERS { last_note } else { "An ordinary order that is much like all the others" };
        format!("{at:05};C{};1.{:03},50 €;{note}\n", at % 3, at % 1000)
    };
    format!("Order;Customer;Amount;Note\n{}", (1..=ORDERS).map(row).collect::<String>())
}

fn read() -> String {
    named("orders", "table.read", json!({ "path": "orders.csv" }))
}

fn copy() -> String {
    step("table.write", json!({ "path": "copy.csv", "rows": ROWS, "separator": "semicolon" }))
}

fn copied(desk: &Desk) -> Option<String> {
    desk.read("copy.csv").map(|text| text.trim_start_matches('\u{feff}').into())
}

fn artifacts_with(desk: &Desk, text: &str) -> u32 {
    let query = "SELECT count(*) FROM artifacts WHERE instr(bytes, CAST(?1 AS BLOB))";
    desk.database().query_row(query, [text], |row| row.get(0)).unwrap()
}

#[test]
fn it_is_stored_once_and_is_a_list_of_rows_to_all_that_look() {
    let desk = Desk::new();
    desk.write("orders.csv", orders("Zanzibar"));
    let people = json!([{ "Customer": "C0", "Name": "Ana" }, { "Customer": "C1", "Name": "Bo" }]);
    let seen = json!({
        "count": "{{ steps.orders.output.rows | length }}",
        "last": "{{ steps.orders.output.rows[-1] }}",
        "text": "No. {{ steps.orders.output.rows[0].Order }}",
        "sum": "{{ steps.orders.output.rows | map(attribute='Amount') | sum }}",
    });
    let grouping = json!({ "rows": "{{ steps.joined.output.rows }}", "by": ["Name"], "sum": ["Amount"], "keep_rows": true });
    let steps = [
        format!("{}\ncheck: output.rows[1].Customer == 'C2'", read()),
        WAIT,
        named("joined", "table.join", json!({ "left": ROWS, "right": people, "on": ["Customer"] })),
        named("groups", "table.group", grouping),
        step("data.value", json!({ "value": seen })),
        format!(
            "id: each\nfor_each: steps.groups.output.rows\n{}",
            step(
                "data.value",
                json!({ "value": "{{ item.Name }} {{ item.rows | length }} {{ item.rows[0].Order }}" })
            )
        ),
        copy(),
    ];
    let run = desk.run(&desk.approved(&plan(&steps)), 4);
    // Another process goes on, with the table as it was read.
    desk.write("orders.csv", "");
    desk.ok(&["settle", &run, &id(&desk.show(&run)["waiting"][0], "step"), "--as", "done"]);
    let view = desk.show(&run);
    assert_eq!(view["status"], "completed", "{view:#}");
    assert_eq!(copied(&desk), Some(orders("Zanzibar")));

    let (steps, number) = (&view["steps"], |text: &str| text.parse::<Value>().unwrap());
    let last = json!({ "Order": "01500", "Customer": "C0", "Amount": number("1500.50"), "Note": "Zanzibar" });
    assert_eq!(
        steps[4]["output"]["value"],
        json!({ "count": ORDERS, "last": last, "text": "No. 00001", "sum": number("2125500.00") })
    );
    assert_eq!(
        steps[5]["output"]["results"],
        json!([{ "value": "Bo 500 00001" }, { "value": "Ana 500 00003" }])
    );
    assert_eq!(
        (&steps[0]["output"]["rows"][ORDERS - 1], &steps[6]["input"]["rows"][ORDERS - 1]),
        (&last, &last)
    );
    assert_eq!(steps[6]["sentence"], "Create or replace copy.csv with a table of 1500 rows");
    // It is there once, by column, and no input repeats a row that the groups do not have.
    assert_eq!(artifacts_with(&desk, "000010000200003"), 1);
    assert_eq!(artifacts_with(&desk, r#"{"Order":"00002""#), 0);

    assert_eq!(desk.ok(&["runs", "--search", "zanzibar"])[0]["run"], run);
    desk.ok(&["rollback", &run]);
    assert_eq!((copied(&desk), &desk.ok(&["verify"])["ok"]), (None, &json!(true)));
    desk.ok(&["erase", &run]);
    assert_eq!(artifacts_with(&desk, "000010000200003"), 0);
}

#[test]
fn a_signature_binds_every_cell_and_verify_finds_a_changed_one() {
    let desk = Desk::new();
    desk.write("orders.csv", orders("Signed"));
    let plan = desk.import(&plan(&[read(), copy()]));
    desk.approve(&plan, &["--bind-rehearsal"]);
    desk.write("orders.csv", orders("Changed"));
    let run = desk.run(&plan, 4);
    assert_eq!(copied(&desk), None);
    desk.sign_and_resume(&run, 0);
    assert_eq!(copied(&desk), Some(orders("Changed")));

    let change = "UPDATE artifacts SET bytes = CAST(replace(bytes, 'Changed', 'Altered') AS BLOB)";
    desk.database().execute(change, []).unwrap();
    assert_eq!(desk.call(&["verify"]).json["ok"], false);
}

#[test]
fn a_text_does_not_pass_for_a_reference() {
    let desk = Desk::new();
    desk.write("orders.csv", orders("Private"));
    desk.perform(&[read()], 0);
    let query = "SELECT hash FROM artifacts WHERE instr(bytes, CAST('Private' AS BLOB))";
    let hash: String = desk.database().query_row(query, [], |row| row.get(0)).unwrap();
    let reference = format!("{ORDERS} rows (table {hash})");
    let steps = [
        named("noted", "data.value", json!({ "value": { "rows": reference } })),
        step("table.group", json!({ "rows": "{{ steps.noted.output.value.rows }}" })),
    ];
    let steps = desk.perform(&steps, 1);
    assert_eq!(steps[0]["output"]["value"]["rows"], reference);
    assert_says(&steps[1]["failure"]["message"], "must be a list");
}

#[test]
fn a_secret_in_a_cell_reaches_the_file_and_not_the_record() {
    let desk = Desk::new();
    desk.connect_with_secret("service", "http --url http://127.0.0.1:9");
    desk.write("orders.csv", orders(SECRET));
    let steps = desk.perform(&[read(), copy()], 0);
    assert_eq!(copied(&desk), Some(orders(SECRET)));
    assert_eq!(steps[0]["output"]["rows"][ORDERS - 1]["Note"], "[secret]");
    desk.assert_nowhere(SECRET);
}
