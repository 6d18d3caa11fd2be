//! Currencies, percentages and the sides of an account.

use super::book::Book;
use super::{assert_stops, assert_tables};
use crate::support::Desk;
use crate::tools::helpers::{Tools, assert_says, named, step};
use serde_json::{Value, json};

const BOTH: &str = "{{ steps.one.output.rows + steps.two.output.rows }}";

/// Reads two files, and gives what `show` says of the step that follows.
fn after(desk: &Desk, files: [&str; 2], tool: &str, with: Value, exit: i32) -> Value {
    let read = |id: &str, content: &str| {
        desk.write(&format!("{id}.csv"), content);
        named(id, "table.read", json!({ "path": format!("{id}.csv") }))
    };
    desk.perform(&[read("one", files[0]), read("two", files[1]), step(tool, with)], exit).remove(2)
}

#[test]
fn a_written_cell_keeps_its_own_currency_and_side() {
    let desk = Desk::new();
    let write = |files: [&str; 2], rows: &str, exit| {
        after(&desk, files, "table.write", json!({ "path": "out.csv", "rows": rows }), exit)
    };
    let and_new = BOTH.replace(" }}", " + [{'id': 'new', 'amount': 7.5}] }}");
    write(["id,amount\na,£10.00\nb,£20.00\n", "id,amount\nc,€10.00\n"], &and_new, 0);
    assert_eq!(desk.read("out.csv").unwrap(), "\u{feff}id,amount\na,£10.00\nb,£20.00\nc,€10.00\nnew,7.50\n");
    write(["id,amount\na,1.00\nb,25.00 DR\n", "id,amount\nc,5.00\nd,7.00 CR\n"], BOTH, 0);
    assert_eq!(desk.read("out.csv").unwrap(), "id,amount\na,1.00\nb,25.00 DR\nc,5.00\nd,7.00 CR\n");
    let twins = write(["id,amount\na,£10.00\n", "id,amount\na,€10.00\n"], BOTH, 1);
    assert_says(&twins["failure"]["message"], "could be £ or €");
    let new = "{{ steps.one.output.rows + [{'id': 'new', 'amount': 1234.5}] }}";
    write(["id,amount\na,\"1.200,50\"\n", "id,amount\nb,1\n"], new, 0);
    assert_eq!(desk.read("out.csv").unwrap(), "id,amount\na,\"1.200,50\"\nnew,\"1.234,50\"\n");
}

#[test]
fn currencies_from_two_files_neither_add_up_nor_match() {
    let desk = Desk::new();
    let sum = json!({ "rows": BOTH, "sum": ["amount"] });
    let join = json!({ "left": "{{ steps.one.output.rows }}", "right": "{{ steps.two.output.rows }}", "on": ["amount"] });
    let [unlike, alike] =
        ["id,amount\nb,€10.00\n", "id,amount\nb,GBP 10.00\n"].map(|it| ["id,amount\na,£10.00\n", it]);
    assert_says(&after(&desk, unlike, "table.group", sum.clone(), 1)["failure"]["message"], "in £ and in €");
    assert_eq!(
        after(&desk, alike, "table.group", sum, 0)["output"]["rows"][0]["sum_amount"].to_string(),
        "20.00"
    );
    assert_eq!(after(&desk, unlike, "table.join", join.clone(), 0)["output"]["count"], 0);
    assert_eq!(after(&desk, alike, "table.join", join, 0)["output"]["count"], 1);
}

#[test]
fn a_column_of_several_units_has_no_sum_and_is_written_back_alike() {
    let desk = Desk::new();
    let read = |path: &str| named("read", "table.read", json!({ "path": path }));
    let rows = "{{ steps.read.output.rows }}";
    for (content, says) in [
        (Book::of("id;amount|a;10@7|b;20@4").bytes(), "“£10.00” (amount in row 1) has a currency"),
        (Book::of("id;amount|a;100@1|b;0.1@5").bytes(), "“10%” (amount in row 2) is a percentage"),
        ("id,amount\na,100.00\nb,10%\n".into(), "“10%” (amount in row 2) is a percentage"),
    ] {
        desk.write("in", content);
        desk.perform(&[read("in"), step("table.write", json!({ "path": "out.xlsx", "rows": rows }))], 0);
        for path in ["in", "out.xlsx"] {
            let steps = desk
                .perform(&[read(path), step("table.group", json!({ "rows": rows, "sum": ["amount"] }))], 1);
            assert_says(&steps[1]["failure"]["message"], says);
        }
    }
}

#[test]
fn a_side_counts_however_it_is_written() {
    let (says, debit) = ("positive or negative", || json!({ "negative": "DR" }));
    assert_stops(&[
        (Book::of("id;amount|a;10@8|b;20@9").bytes(), says, debit(), "id,amount|a,-10.00|b,20.00"),
        ("id;amount\na;1.200,00 S\nb;25,50 H\n".into(), says, debit(), "id,amount|a,-1200.00|b,25.50"),
    ]);
    assert_tables(&[
        ("id;amount\na;1.200,-\nb;-5,-- €\nc;2,50\n", "id,amount|a,1200|b,-5|c,2.50"),
        ("id;size\na;10 S\nb;8 H\n", "id,size|a,10 S|b,8 H"),
    ]);
}
