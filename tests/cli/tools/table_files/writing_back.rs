use super::book::Book;
use super::{read_all, table};
use crate::support::{Desk, plan};
use crate::tools::helpers::{Tools, assert_says, named, step};
use serde_json::{Value, json};
use std::fs;

const KEPT: &str = "{{ steps.kept.output.rows }}";

/// Reads the file, drops the row whose `id` is `drop`, and writes.
fn steps(from: &str, write: Value) -> [String; 3] {
    let rows = "{{ steps.read.output.rows }}";
    [
        named("read", "table.read", json!({ "path": from })),
        named(
            "kept",
            "table.filter",
            json!({ "rows": rows, "column": "id", "is": "not equal to", "value": "drop" }),
        ),
        step("table.write", write),
    ]
}

fn pass(desk: &Desk, from: &str, to: &str) -> Vec<u8> {
    desk.perform(&steps(from, json!({ "path": to, "rows": KEPT })), 0);
    fs::read(desk.folder().join(to)).unwrap()
}

#[test]
fn no_cell_changes_that_the_plan_did_not_change() {
    let desk = Desk::new();
    let rows = "id,version,phone,code,day,price,paid,note\n\
                a,1.10,+49 (30) 1234,007,30.11.2026,\"$1,200.50\",TRUE,@ana\n\
                b,1.1,+4930123,\"=\"\"008\"\"\",1.12.2026,($5.00),FALSE, two  spaces \n\
                c,2,-,010,2026-11-30,1200.50,n/a,'=1+1\n";
    desk.write("in.csv", format!("{rows}drop,3,,,,,,\n"));
    for to in ["out.csv", "in.csv"] {
        assert_eq!(String::from_utf8(pass(&desk, "in.csv", to)).unwrap(), rows, "{to}");
    }

    let [start, end]: [&[u8]; 2] = [
        b"Konto:;M\xfcller\r\n\r\nid; Tag ;;Betrag\r\na;30.11.2026;x;1.234,50 \x80\r\n",
        b"\r\nStand: heute\r\n",
    ];
    desk.write("de.csv", [start, b"drop;01.12.2026;y;-5,00 \x80\r\n", end].concat());
    assert_eq!(pass(&desk, "de.csv", "de.csv"), [start, end].concat());
    pass(&desk, "de.csv", "out.csv");
    assert_eq!(
        desk.read("out.csv").unwrap(),
        "\u{feff}id,Tag,Column 3,Betrag\na,30.11.2026,x,\"1.234,50 €\"\n"
    );
    desk.perform(&steps("de.csv", json!({ "path": "out.csv", "rows": KEPT, "cells": "plain" })), 0);
    assert_eq!(desk.read("out.csv").unwrap(), "id,Tag,Column 3,Betrag\na,2026-11-30,x,1234.50\n");
}

#[test]
fn cells_are_followed_through_joins_sorting_and_a_resume() {
    let desk = Desk::new();
    desk.write("owed.csv", "id,amount\na,$5.00\nb,\"$1,200.50\"\nc,5.00\n");
    desk.write("people.csv", "id;since\nc;03.11.2026\nb;30.11.2026\na;1.2.2026\n");
    let sorted = "{{ (steps.both.output.rows | sort(attribute='id', reverse=true)) + [{'id': 'new', 'amount': 2000.25, 'since': '2026-12-24'}] }}";
    let plan = desk.approved(&plan(&[
        named("owed", "table.read", json!({ "path": "owed.csv" })),
        named("people", "table.read", json!({ "path": "people.csv" })),
        named("both", "table.join", json!({ "left": "{{ steps.owed.output.rows }}", "right": "{{ steps.people.output.rows }}", "on": ["id"] })),
        "id: wait".into(),
        step("table.write", json!({ "path": "out.csv", "rows": sorted })),
    ]));
    let run = desk.run(&plan, 4);
    desk.write("owed.csv", "changed meanwhile");
    desk.ok(&["settle", &run, "wait", "--as", "done"]);
    desk.call(&["resume", &run]).expect(0);
    assert_eq!(
        desk.read("out.csv").unwrap(),
        "id,amount,since\nc,5.00,03.11.2026\nb,\"$1,200.50\",30.11.2026\na,$5.00,1.2.2026\nnew,\"$2,000.25\",24.12.2026\n"
    );
}

#[test]
fn a_formula_in_the_data_does_not_become_one_in_another_file() {
    let desk = Desk::new();
    desk.write("in.csv", "id,note\na,=1+1\nb,@SUM(A1)\nc,-2+3+cmd|' /C calc'!A0\nd, +HYPERLINK(B1)\n");
    pass(&desk, "in.csv", "out.csv");
    assert_eq!(
        desk.read("out.csv").unwrap(),
        "id,note\na,'=1+1\nb,'@SUM(A1)\nc,'-2+3+cmd|' /C calc'!A0\nd,' +HYPERLINK(B1)\n"
    );
}

#[test]
fn a_workbook_shows_its_cells_as_before() {
    let desk = Desk::new();
    desk.write("in.xlsx", Book::of("id;price;postcode;day;paid;text|a;1200.5@4;2035@2;46356@3;TRUE;'1.10|drop;1@4;1@2;46357@3;TRUE;'2").bytes());
    pass(&desk, "in.xlsx", "in.xlsx");
    pass(&desk, "in.xlsx", "out.csv");
    let shown = "\u{feff}id,price,postcode,day,paid,text\na,\"1,200.50 €\",02035,30.11.2026,TRUE,1.10\n";
    assert_eq!(desk.read("out.csv").unwrap(), shown);
    assert_eq!(desk.output("table.read", json!({ "path": "in.xlsx", "sheet": "Data" }))["count"], 1);
    pass(&desk, "out.csv", "again.xlsx");
    assert_eq!(pass(&desk, "again.xlsx", "again.csv"), shown.as_bytes());
}

#[test]
fn an_empty_table_keeps_its_header() {
    let desk = Desk::new();
    for content in ["id,amount\ndrop,5\n", "id,amount\n"] {
        desk.write("in.csv", content);
        assert_eq!(pass(&desk, "in.csv", "out.csv"), b"id,amount\n");
    }
    let book = pass(&desk, "in.csv", "out.xlsx");
    assert_eq!(table(&read_all(&desk, &[(book, json!({}))])[0]), "id,amount");
}

#[test]
fn writing_over_a_file_loses_nothing_else_in_silence() {
    let desk = Desk::new();
    let files: [(&str, Vec<u8>, &str); 4] = [
        ("a.csv", "id,amount\na,1\ndrop,2\nTotal,3\n".into(), "would lose the line “Total 3”"),
        ("b.xlsx", Book::of("id;amount|a;=1+1>2|drop;2").bytes(), "would lose its formulas"),
        ("c.xlsx", Book::of("Costs||id;amount|a;1|drop;2").bytes(), "would lose the line “Costs”"),
        (
            "d.xlsx",
            Book::of("id;amount|a;1|drop;2").sheet(r#"name="Rates" state="hidden""#, "x", "").bytes(),
            "has several sheets",
        ),
    ];
    for (path, content, says) in &files {
        desk.write(path, content);
        let steps = steps(path, json!({ "path": path, "rows": KEPT }));
        assert_says(&desk.rehearse(&steps)[2]["outcome"]["failure"]["message"], says);
        assert_says(&desk.perform(&steps, 1)[2]["failure"]["message"], says);
        assert_eq!(fs::read(desk.folder().join(path)).unwrap(), *content);
    }
    let rows = json!([{ "id": "x" }]);
    assert_says(&desk.refusal("table.write", json!({ "path": "c.xlsx", "rows": rows })), "“Costs”");
    assert_says(
        &desk.refusal("table.write", json!({ "path": "d.xlsx", "rows": rows, "overwrite": true })),
        "has several sheets",
    );
    let back = step("table.write", json!({ "path": "a.csv", "rows": "{{ steps.read.output.rows }}" }));
    desk.perform(&[named("read", "table.read", json!({ "path": "a.csv" })), back], 0);
    assert_eq!(desk.read("a.csv").unwrap().as_bytes(), files[0].1);
    desk.perform(&steps("a.csv", json!({ "path": "a.csv", "rows": KEPT, "overwrite": true })), 0);
    assert_eq!(desk.read("a.csv").unwrap(), "id,amount\na,1\n");
}
