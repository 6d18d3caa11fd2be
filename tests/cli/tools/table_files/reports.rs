//! Invoices, and the reports of accounting programs.

use super::book::Book;
use super::{assert_stops, assert_tables};
use crate::support::Desk;
use crate::tools::helpers::{Tools, assert_says, named, step};
use serde_json::json;

#[test]
fn the_results_of_an_invoice_are_not_rows() {
    assert_tables(&[
        (
            "Item,Amount\nTaxi,10.00\nHotel,90.00\nSubtotal,100.00\nVAT,20.00\nAmount due,120.00\n",
            "Item,Amount|Taxi,10.00|Hotel,90.00|VAT,20.00",
        ),
        (
            "Posten;Betrag\nTaxi;10,00\nHotel;90,00\nNettobetrag;100,00\nMwSt;19,00\nRechnungsbetrag;119,00\n",
            "Posten,Betrag|Taxi,10.00|Hotel,90.00|MwSt,19.00",
        ),
        (
            "Contact,New,Old\nAcme,10,5\nBeta,20,15\nTotal,30,20\nPercentage of total,60.00%,40.00%\n",
            "Contact,New,Old|Acme,10,5|Beta,20,15",
        ),
    ]);
    let keep = || json!({ "totals": "keep" });
    assert_stops(&[
        (
            "Item,Amount\nTaxi,10\nHotel,90\nSubtotal,100\nVAT,20\nMaksettava,120\n",
            "line 6",
            json!({ "totals": "leave out" }),
            "Item,Amount|Taxi,10|Hotel,90|VAT,20",
        ),
        (
            "Supplier,Invoice,Amount\nShell,A1,40.00\nTotal Energies,,40.00\n",
            "could be a total",
            keep(),
            "Supplier,Invoice,Amount|Shell,A1,40.00|Total Energies,,40.00",
        ),
        (
            "Supplier,Amount\nShell,40\nBP,60\nTotal Wine,100\nTotal,200\n",
            "line 4",
            keep(),
            "Supplier,Amount|Shell,40|BP,60|Total Wine,100",
        ),
    ]);
}

#[test]
fn the_heading_of_a_section_goes_into_its_rows() {
    assert_tables(&[
        (
            ",Date,Num,Amount\nAcme,,,\n,11/13/2026,1001,100.00\nTotal for Acme,,,100.00\n\
             Beta,,,\nShop,,,\n,11/14/2026,1002,5.00\nTotal for Shop,,,5.00\n,11/15/2026,1003,70.00\n\
             Total for Beta,,,75.00\nTOTAL,,,175.00\n",
            "Column 1,Date,Num,Amount|Acme,2026-11-13,1001,100.00|Shop,2026-11-14,1002,5.00|Beta,2026-11-15,1003,70.00",
        ),
        (
            "Date,Invoice,Due\nAcme,,\n13 Nov 2026,I-1,10\nTotal Acme,,10\nBeta,,\n14 Nov 2026,I-2,30\nTotal Beta,,30\n",
            "Date,Invoice,Due,Section|2026-11-13,I-1,10,Acme|2026-11-14,I-2,30,Beta",
        ),
    ]);
}

#[test]
fn a_column_tells_short_dates_from_versions() {
    assert_tables(&[
        ("id;am\na;02.11.26\nb;13.10.26\nc;05.01.27\n", "id,am|a,2026-11-02|b,2026-10-13|c,2027-01-05"),
        ("id;Datum\na;2.11.26\n", "id,Datum|a,2026-11-02"),
        ("id;app\na;1.10.12\nb;10.11.12\n", "id,app|a,1.10.12|b,10.11.12"),
    ]);
}

#[test]
fn two_spellings_of_one_number_in_a_key_are_a_doubt() {
    let desk = Desk::new();
    desk.write("in.csv", "item,amount\n1000.10,5\n1000.1,6\n");
    let (rows, paid) = ("{{ steps.read.output.rows }}", json!([{ "item": 1000.1, "by": "Ann" }]));
    let read = named("read", "table.read", json!({ "path": "in.csv" }));
    for (tool, mut with, counts) in [
        ("table.group", json!({ "rows": rows, "by": ["item"] }), [2, 1]),
        ("table.join", json!({ "left": rows, "right": paid, "on": ["item"] }), [1, 2]),
    ] {
        let stopped = desk.perform(&[read.clone(), step(tool, with.clone())], 1);
        assert_says(&stopped[1]["failure"]["message"], "differ only in zeros");
        for (keys, count) in ["exact", "ignore case and spacing"].into_iter().zip(counts) {
            with["keys"] = keys.into();
            assert_eq!(
                desk.perform(&[read.clone(), step(tool, with.clone())], 0)[1]["output"]["count"],
                count
            );
        }
    }
    // Its name says that this column holds no numbers.
    desk.write("in.csv", "ref,amount\n1000.10,5\n1000.1,6\n");
    let by_ref = step("table.group", json!({ "rows": rows, "by": ["ref"] }));
    assert_eq!(desk.perform(&[read, by_ref], 0)[1]["output"]["count"], 2);
}

#[test]
fn what_is_added_to_a_table_is_a_row_with_its_line_ends() {
    let desk = Desk::new();
    for (path, before, after) in
        [("a.csv", "id\r\na", "id\r\na\r\nb\r\n"), ("b.tsv", "id\na\n", "id\na\nb\n"), ("c.txt", "a", "ab\n")]
    {
        desk.write(path, before);
        desk.output("file.append", json!({ "path": path, "content": "b\n" }));
        assert_eq!(desk.read(path).unwrap(), after);
        desk.ok(&["rollback", &desk.latest_run()]);
        assert_eq!(desk.read(path).unwrap(), before);
    }
}

#[test]
fn a_link_is_not_lost_in_silence() {
    let desk = Desk::new();
    desk.write("in.xlsx", Book::default().sheet(r#"name="Data""#, "id;amount|a;1", "@A2").bytes());
    assert_says(
        &desk.refusal("table.write", json!({ "path": "in.xlsx", "rows": [{ "id": "b" }] })),
        "its links",
    );
}
