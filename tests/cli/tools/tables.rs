use super::helpers::{Tools, assert_says, named, step};
use crate::support::Desk;
use serde_json::{Value, json};

const ORDERS: &str =
    "order,customer,amount,day\n007,Zoë,1234.5,2026-11-03\n008,Bo,0.1,2026-11-30\n009,bo ,0.2,2026-12-01\n";

fn orders() -> Value {
    json!([
        { "order": "007", "customer": "Zoë", "amount": 1234.5, "day": "2026-11-03" },
        { "order": "008", "customer": "Bo", "amount": 0.1, "day": "2026-11-30" },
        { "order": "009", "customer": "bo", "amount": 0.2, "day": "2026-12-01" },
    ])
}

fn read(desk: &Desk, content: impl AsRef<[u8]>) -> Value {
    desk.write("table.csv", content);
    desk.output("table.read", json!({ "path": "table.csv" }))
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let desk = Desk::new();
    let german = b"Umsatz November;;;\r\n\r\norder;customer;amount;day\r\n007;Zo\xeb;1.234,50 \x80;03.11.2026\r\n;;;\r\n\
                   008;Bo;0,10 \x80;30.11.2026\r\n009;bo;0,20 \x80;01.12.2026\r\nSumme;;1.234,80 \x80;\r\n\r\nStand: 2. Dezember\r\n";
    let american = "\u{feff}order , customer,amount,day\n=\"007\",Zoë,\"$1,234.50\",11/3/2026\n008,Bo,$0.10,11/30/2026\n009,bo,$0.20,12/1/2026";
    let utf16: Vec<u8> =
        format!("\u{feff}{}", ORDERS.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [ORDERS.as_bytes(), &utf16] {
        assert_eq!(read(&desk, content)["rows"], orders());
    }
    let mut with_cents = orders();
    for (row, amount) in ["1234.50", "0.10", "0.20"].into_iter().enumerate() {
        with_cents[row]["amount"] = amount.parse().unwrap();
    }
    for content in [&german[..], american.as_bytes()] {
        assert_eq!(read(&desk, content)["rows"], with_cents);
    }
    assert_eq!(
        read(&desk, german)["notes"],
        json!(["Umsatz November", "Summe 1.234,80 €", "Stand: 2. Dezember"])
    );
}

#[test]
fn what_could_mean_two_things_is_not_guessed() {
    let desk = Desk::new();
    for (content, says, setting, value) in [
        ("a;b\nx;1.234\n", "line 2: \"1.234\"", ("decimal_mark", "comma"), json!(1234)),
        ("a,b\nx,01/02/2026\n", "line 2: \"01/02/2026\"", ("date_order", "day first"), json!("2026-02-01")),
    ] {
        desk.write("t.csv", content);
        assert_says(&desk.refusal("table.read", json!({ "path": "t.csv" })), says);
        assert_eq!(
            desk.output("table.read", json!({ "path": "t.csv", setting.0: setting.1 }))["rows"][0]["b"],
            value
        );
    }
    desk.write("t.csv", "a,b\n1,2\n3,4\nSmith, Ann,5\n");
    assert_says(&desk.refusal("table.read", json!({ "path": "t.csv" })), "line 4");
}

#[test]
fn rows_are_filtered_grouped_and_joined() {
    let desk = Desk::new();
    desk.write("orders.csv", ORDERS);
    let (all, loose) = ("{{ steps.orders.output.rows }}", "ignore case and spacing");
    let people = json!([{ "name": "BO", "email": "bo@example.com" }]);
    let steps = desk.perform(
        &[
            named("orders", "table.read", json!({ "path": "orders.csv" })),
            step("table.filter", json!({ "rows": all, "column": "Amount", "is": "less than", "value": 100 })),
            step("table.filter", json!({ "rows": all, "column": "day", "is": "at least", "value": "2026-12-01" })),
            step("table.filter", json!({ "rows": all, "column": "customer", "is": "none of", "value": ["bo"], "keys": loose })),
            step("table.group", json!({ "rows": all, "by": ["customer"], "sum": ["amount"], "max": ["amount"], "keys": loose })),
            step("table.join", json!({ "left": all, "right": people, "on": ["customer"], "right_on": ["name"], "keep": "all", "keys": loose })),
            step("table.join", json!({ "left": all, "right": people, "on": ["customer"], "right_on": ["name"], "keep": "unmatched", "keys": loose })),
        ],
        0,
    );
    let column = |step: usize, name| crate::support::column(&steps[step]["output"]["rows"], name);
    assert_eq!(
        [column(1, "order"), column(2, "order"), column(3, "order")],
        [vec!["008", "009"], vec!["009"], vec!["007"]]
    );
    assert_eq!(
        steps[4]["output"]["rows"][1],
        json!({ "customer": "Bo", "count": 2, "sum_amount": 0.3, "max_amount": 0.2 })
    );
    assert_eq!(
        (column(5, "email"), column(6, "order")),
        (vec!["", "bo@example.com", "bo@example.com"], vec!["007"])
    );

    assert_says(
        &desk.refusal("table.group", json!({ "rows": orders(), "sum": ["customer"] })),
        "“Zoë” (customer in row 1)",
    );
    assert_says(
        &desk.refusal("table.filter", json!({ "rows": orders(), "column": "sum", "value": 1 })),
        "no column called “sum”",
    );
}

#[test]
fn what_is_written_reads_back_and_no_cell_becomes_a_formula() {
    let desk = Desk::new();
    let mut rows = orders();
    (rows[0]["customer"], rows[1]["customer"], rows[2]["amount"]) =
        (json!("=1+1"), json!("@Zoë; \"Bo\",\nJr"), json!(-7));
    let files = [("out.xlsx", "comma"), ("out.csv", "comma"), ("out.tsv", "comma"), ("de.csv", "semicolon")];
    let writes = files.map(|(path, separator)| {
        step("table.write", json!({ "path": path, "rows": rows, "separator": separator }))
    });
    desk.perform(&writes, 0);
    let run = desk.latest_run();
    assert_eq!(
        desk.read("out.csv").unwrap(),
        "\u{feff}order,customer,amount,day\n007,'=1+1,1234.5,2026-11-03\n008,\"'@Zoë; \"\"Bo\"\",\nJr\",0.1,2026-11-30\n009,bo,-7,2026-12-01\n"
    );
    for (path, _) in files {
        assert_eq!(desk.output("table.read", json!({ "path": path }))["rows"], rows, "{path}");
    }
    desk.ok(&["rollback", &run]);
    assert!(!desk.folder().join("out.xlsx").exists());
}
