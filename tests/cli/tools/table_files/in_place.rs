//! Changing and adding rows, and writing one sheet, while the rest of the file stays as it is.

use super::programs::{make, save_as, tell};
use super::table;
use crate::support::{Desk, id, plan};
use crate::tools::helpers::{Tools, assert_says, named, step};
use serde_json::{Value, json};
use std::fs;

const ROWS: &str = "{{ steps.read.output.rows }}";

fn bytes(desk: &Desk, path: &str) -> Vec<u8> {
    fs::read(desk.folder().join(path)).unwrap()
}

fn changed_parts<'a>(before: &'a Value, after: &Value) -> Vec<&'a str> {
    let parts = before["parts"].as_object().unwrap().iter();
    let mut changed: Vec<&str> = parts
        .filter(|(name, bytes)| after["parts"][name] != **bytes)
        .map(|(name, _)| name.as_str())
        .collect();
    changed.sort_unstable();
    changed
}

/// What openpyxl tells of these cells, which are named with spaces between.
fn cells(book: &Value, sheet: &str, what: &str, names: &str) -> Value {
    names.split(' ').map(|name| book["sheets"][sheet][what][name].clone()).collect()
}

/// Runs each call whatever becomes of the others, and gives their steps.
fn try_all(desk: &Desk, calls: &[(&str, Value)]) -> Vec<Value> {
    let skipping =
        |(tool, with): &(&str, Value)| format!("{}\non_failure: {{ then: skip }}", step(tool, with.clone()));
    let plan = desk.approved(&plan(&calls.iter().map(skipping).collect::<Vec<_>>()));
    desk.show(&id(&desk.call(&["run", &plan]).json, "run"))["steps"].as_array().unwrap().clone()
}

#[test]
fn a_workbook_changes_only_where_it_must_and_opens_in_other_programs() {
    let desk = Desk::new();
    let before = make(&desk, &["rich.xlsm"]).remove(0);
    for copy in ["updated.xlsm", "longer.xlsm", "sheets.xlsm"] {
        desk.write(copy, bytes(&desk, "rich.xlsm"));
    }
    let remind = json!([
        { "Invoice": "0007", "Customer": "=Ann <&> _x0041_", "Tax": 20, "Reminded": "2026-11-30" },
        { "Invoice": "0008", "Customer": "Bo", "Tax": 40.1, "Reminded": "" },
    ]);
    let more = json!([
        { "invoice": "0010", "customer": "Di", "due": "2026-12-01", "amount": 50 },
        { "invoice": "0011", "customer": "Ed", "due": "2026-12-02", "amount": "25.50" },
    ]);
    let days = json!([{ "id": "c", "day": "2026-03-04", "amount": 5 }, { "id": "d", "amount": 6 }]);
    let steps = [
        step("table.update", json!({ "path": "updated.xlsm", "key": ["Invoice"], "rows": remind })),
        step("table.read", json!({ "path": "updated.xlsm" })),
        step("table.append", json!({ "path": "longer.xlsm", "rows": more })),
        step(
            "table.append",
            json!({ "path": "longer.xlsm", "sheet": "log", "rows": [{ "Task": "File", "Hours": 4 }] }),
        ),
        step("table.write", json!({ "path": "sheets.xlsm", "sheet": "New & old", "rows": days })),
        step(
            "table.write",
            json!({ "path": "sheets.xlsm", "sheet": "Log", "overwrite": true, "rows": [{ "Task": "All", "Hours": 9, "Cost": 1 }] }),
        ),
        step("table.append", json!({ "path": "mac.xlsx", "rows": days })),
        step(
            "table.update",
            json!({ "path": "mac.xlsx", "key": ["id"], "rows": [{ "id": "b", "day": "2026-02-03", "amount": 7 }] }),
        ),
        step("table.write", json!({ "path": "mac.xlsx", "sheet": "Copy", "rows": days })),
    ];
    let steps = desk.perform(&steps, 0);
    let run = desk.latest_run();
    assert_eq!(steps[0]["output"], json!({ "count": 1, "cells": 2 }));
    // No formula of this sheet depends on the change, so next week's run can read it.
    assert_eq!(
        table(&steps[1]),
        "Invoice,Customer,Due,Amount,Tax,Reminded|\"0007\",=Ann <&> _x0041_,2026-10-01,100.00,20.00,2026-11-30|\
         \"0008\",Bo,2026-10-02,200.50,40.10,|\"0009\",Cy,2026-10-03,300.00,60.00,"
    );

    let files = ["updated.xlsm", "longer.xlsm", "sheets.xlsm", "mac.xlsx"];
    save_as(&desk, "xlsx", &files);
    let saved = ["saved/updated.xlsx", "saved/longer.xlsx", "saved/sheets.xlsx", "saved/mac.xlsx"];
    let told = tell(&desk, &[files, saved].concat());
    let [updated, longer, sheets, mac, opened @ ..] = &told[..] else { panic!() };

    let (first, second, third) =
        ("xl/worksheets/sheet1.xml", "xl/worksheets/sheet2.xml", "xl/worksheets/sheet3.xml");
    assert_eq!(changed_parts(&before, updated), ["xl/styles.xml", "xl/workbook.xml", first, second]);
    for what in ["formulas", "coloured", "ranges", "bold"] {
        assert_eq!(updated["sheets"]["Invoices"][what], before["sheets"]["Invoices"][what]);
    }
    assert_eq!(cells(updated, "Invoices", "formats", "F4"), json!(["dd/mm/yyyy"]));
    assert_eq!(cells(updated, "Summary", "values", "B2 B3 B4 B5"), json!([600.5, null, null, 5]));
    assert_eq!(cells(&opened[0], "Summary", "values", "B2 B3 B4 B5"), json!([600.5, 1, 2, 5]));
    assert_eq!(cells(&opened[0], "Invoices", "values", "F4"), json!(["2026-11-30"]));
    assert!(opened[0]["sheets"]["Invoices"]["formulas"]["B4"].is_null());

    assert_eq!(
        changed_parts(&before, longer),
        ["xl/tables/table1.xml", "xl/workbook.xml", first, second, third]
    );
    assert_eq!(
        cells(longer, "Invoices", "values", "A8 C8 D8 E6 A9 D9"),
        json!([11, "2026-12-02", 25.5, 60, "Total", null])
    );
    assert_eq!(
        cells(longer, "Invoices", "formats", "A8 C8 D8"),
        cells(&before, "Invoices", "formats", "A6 C6 D6")
    );
    assert_eq!(cells(longer, "Invoices", "formulas", "E8 D9"), json!(["=D8*0.2", "=SUM(D4:D8)"]));
    assert_eq!(longer["sheets"]["Invoices"]["ranges"], json!(["A3:F8", "D4:D8", "B4:B8", "A11:C11"]));
    assert_eq!(longer["sheets"]["Invoices"]["coloured"].as_array().unwrap().len(), 30);
    assert_eq!(longer["sheets"]["Log"]["ranges"], json!(["A1:C4 A1:C4"]));
    assert_eq!(cells(&opened[1], "Summary", "values", "B2 B5"), json!([676, 9]));
    assert_eq!(cells(&opened[1], "Log", "values", "C4"), json!([40]));

    assert_eq!(sheets["parts"][first], before["parts"][first]);
    assert_eq!(sheets["sheets"]["New & old"]["bold"], json!(["A1", "B1", "C1"]));
    assert_eq!(sheets["sheets"]["Log"]["ranges"], json!(["A1:C2 A1:C2"]));
    assert_eq!(cells(&opened[2], "New & old", "values", "A2 B2 C3"), json!(["c", "2026-03-04", 6]));
    assert_eq!(cells(&opened[2], "Summary", "values", "B2 B5"), json!([600.5, 9]));
    assert!(opened[..3].iter().all(|book| book["sheets"]["Summary"]["charts"] == 1));

    for book in [mac, &opened[3]] {
        assert_eq!(
            cells(book, "Days", "values", "B2 B3 B4"),
            json!(["2026-01-02", "2026-02-03", "2026-03-04"])
        );
        assert_eq!(cells(book, "Copy", "values", "B2"), json!(["2026-03-04"]));
    }
    assert_eq!(cells(&opened[3], "Days", "values", "D2 D3 D4 D5"), json!([2, 14, 10, 12]));

    let stale = [
        json!({ "path": "updated.xlsm", "sheet": "Summary" }),
        json!({ "path": "longer.xlsm" }),
        json!({ "path": "mac.xlsx", "sheet": "Array", "columns": ["second"] }),
    ];
    for read in try_all(&desk, &stale.map(|with| ("table.read", with))) {
        assert_says(&read["failure"]["message"], "has no saved value");
    }
    desk.ok(&["rollback", &run]);
    assert!(files[..3].iter().all(|file| bytes(&desk, file) == bytes(&desk, "rich.xlsm")));
}

#[test]
fn what_cannot_be_changed_safely_is_refused_before_any_change() {
    let desk = Desk::new();
    make(&desk, &[]);
    desk.write("twice.csv", "id,note\na,x\nb,y\na,z\n");
    desk.write("total.csv", "id,amount\na,1\nb,2\nTotal,3\n");
    desk.write("latin.csv", b"id,note\na,Zo\xeb\n");
    for (path, lock) in [("excel.csv", "~$excel.csv"), ("in/libre.csv", "in/.~lock.libre.csv#")] {
        desk.write(path, "id,note\na,x\n");
        desk.write(lock, "");
    }
    let update = |path: &str, sheet: &str, rows: Value| {
        let key = rows[0].as_object().unwrap().keys().next().unwrap().clone();
        ("table.update", json!({ "path": path, "sheet": sheet, "key": [key], "rows": rows }))
    };
    let append = |path: &str, sheet: &str, row: Value| {
        ("table.append", json!({ "path": path, "sheet": sheet, "rows": [row] }))
    };
    let write = |path: &str, sheet: &str| {
        ("table.write", json!({ "path": path, "sheet": sheet, "rows": [{ "id": "c" }] }))
    };
    let (note, amount) = (json!([{ "id": "a", "note": "new" }]), json!([{ "id": "a", "amount": 5 }]));
    let cases = [
        (update("twice.csv", "", note.clone()), "has 2 rows with id “a”, in lines 2 and 4"),
        (
            update("twice.csv", "", json!([{ "id": "b", "note": "1" }, { "id": "c", "note": "2" }])),
            "no row with id “c”",
        ),
        (update("twice.csv", "", json!([{ "id": "B", "note": "1" }])), "differ only in capitals"),
        (update("twice.csv", "", json!([{ "id": "", "note": "1" }])), "has no id"),
        (
            update("twice.csv", "", json!([{ "id": "b", "note": "1" }, { "id": "b", "note": "2" }])),
            "would get both",
        ),
        (update("twice.csv", "", json!([{ "id": "b", "nite": "1" }])), "The nearest is “note”"),
        (update("total.csv", "", amount.clone()), "typed total of “amount”"),
        (update("latin.csv", "", json!([{ "id": "a", "note": "Ж" }])), "lacks some of the characters"),
        (update("excel.csv", "", note.clone()), "is open in Excel"),
        (append("in/libre.csv", "", note[0].clone()), "is open in LibreOffice"),
        (write("excel.csv", ""), "is open in Excel"),
        (append("missing.csv", "", note[0].clone()), "There is no missing.csv"),
        (
            update("rich.xlsm", "", json!([{ "Invoice": "0008", "Tax": 1 }])),
            "E5 in the column “Tax” is worked out by a formula",
        ),
        (
            append("rich.xlsm", "", json!({ "Invoice": "0010", "Tax": 1 })),
            "E7 in the column “Tax” is worked out by a formula",
        ),
        (update("mac.xlsx", "Array", json!([{ "id": "b", "second": 1 }])), "worked out by a formula"),
        (update("awkward.xlsx", "Locked", amount), "its cell B2 is locked"),
        (append("awkward.xlsx", "Locked", note[0].clone()), "is protected"),
        (write("awkward.xlsx", "Locked"), "is protected"),
        (update("awkward.xlsx", "Merged", note.clone()), "is merged with others (C2:C3)"),
        (append("awkward.xlsx", "Noted", json!({ "id": "c" })), "a comment below it cannot be moved"),
        (append("awkward.xlsx", "Typed", json!({ "id": "c", "amount": 1 })), "typed total"),
        (write("awkward.xlsx", "Noted"), "its comments"),
        (write("awkward.xlsx", ""), "has several sheets"),
    ];
    let contents = || {
        ["twice.csv", "total.csv", "latin.csv", "excel.csv", "rich.xlsm", "mac.xlsx", "awkward.xlsx"]
            .map(|it| bytes(&desk, it))
    };
    let (before, calls): (_, Vec<_>) = (contents(), cases.iter().map(|(call, _)| call.clone()).collect());
    for (step, (_, says)) in try_all(&desk, &calls).iter().zip(&cases) {
        assert_says(&step["failure"]["message"], says);
    }
    assert!(contents() == before);
    let (tool, unlocked) = update("awkward.xlsx", "Locked", note);
    // Without a saved value, only its formula shows the last line to be a total.
    let (adds, more) = append("awkward.xlsx", "Owed", json!({ "name": "Cy", "amount": 3 }));
    let (_, dated) = append("bare.xlsx", "", json!({ "id": "c", "day": "2026-11-30" }));
    let steps = [step(tool, unlocked), step(adds, more), step(adds, dated)];
    assert_eq!(desk.perform(&steps, 0)[0]["output"]["cells"], 1);
    let told = tell(&desk, &["awkward.xlsx", "bare.xlsx"]);
    assert_eq!(cells(&told[1], "Bare", "values", "B3"), json!(["2026-11-30"]));
    assert_eq!(cells(&told[0], "Owed", "formulas", "B5"), json!(["=SUM(B2:B4)"]));
}

#[test]
fn a_csv_file_keeps_its_form() {
    let desk = Desk::new();
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let cases: [(Vec<u8>, Vec<u8>); 5] = [
        (
            b"Umsatz\r\n\r\nid;name;amount;due;sent\r\n007;\"Zo\xeb\r\nB\";1.234,50 \x80;30.11.2026;\r\n008; Bo ;0,10 \x80;01.12.2026\r\n\r\nStand: 2. Dezember\r\n".into(),
            b"Umsatz\r\n\r\nid;name;amount;due;sent\r\n007;\"Zo\xeb\r\nB\";1.234,50 \x80;30.11.2026;\r\n008; Bo ;2.000,50 \x80;01.12.2026;31.12.2026\r\n009;'=a,b;3,00 \x80;;\r\n\r\nStand: 2. Dezember\r\n".into(),
        ),
        (
            "\u{feff}\"id\",\"name\",\"amount\",\"sent\"\n\"008\",\"Bo\",1,\"\"".into(),
            "\u{feff}\"id\",\"name\",\"amount\",\"sent\"\n\"008\",\"Bo\",2000.5,\"2026-12-31\"\n\"009\",\"'=a,b\",3.0,\"\"".into(),
        ),
        (
            utf16("\u{feff}id\tname\tamount\tsent\r\n008\tBo\t1\t11/30/2026\r\n"),
            utf16("\u{feff}id\tname\tamount\tsent\r\n008\tBo\t2000.5\t12/31/2026\r\n009\t'=a,b\t3.0\t\r\n"),
        ),
        ("id,name,amount,sent\r008,Bo,1,\r".into(), "id,name,amount,sent\r008,Bo,2000.5,2026-12-31\r009,\"'=a,b\",3.0,\r".into()),
        (
            "sep=;\nid;name;amount;sent\n008;\"B\" o;1;\n".into(),
            "sep=;\nid;name;amount;sent\n008;\"B\" o;2000,5;2026-12-31\n009;'=a,b;3,0;\n".into(),
        ),
    ];
    let mut steps = Vec::new();
    for (at, (before, _)) in cases.iter().enumerate() {
        let (path, rows) = (format!("{at}.csv"), json!([{ "id": "008", "amount": 2000.5, "days": 3 }]));
        desk.write(&path, before);
        let with = json!({ "path": path, "rows": rows, "key": ["id"], "columns": ["amount"], "set": { "sent": "2026-12-31" } });
        steps.push(step("table.update", with));
        steps.push(step(
            "table.append",
            json!({ "path": path, "rows": [{ "id": "009", "name": "=a,b", "amount": 3 }] }),
        ));
    }
    desk.perform(&steps, 0);
    for (at, (_, after)) in cases.iter().enumerate() {
        let now = bytes(&desk, &format!("{at}.csv"));
        assert!(now == *after, "{}", now.escape_ascii());
    }
}

#[test]
fn a_plain_csv_file_is_marked_as_unicode_once_it_gains_an_accent() {
    let desk = Desk::new();
    let adding = |path: &str, name: &str| {
        desk.write(path, "id,name\na,Bo\n");
        step("table.append", json!({ "path": path, "rows": [{ "id": "b", "name": name }] }))
    };
    desk.perform(&[adding("plain.csv", "Zoe"), adding("accent.csv", "Zoë")], 0);
    assert_eq!(bytes(&desk, "plain.csv"), b"id,name\na,Bo\nb,Zoe\n");
    assert_eq!(bytes(&desk, "accent.csv"), "\u{feff}id,name\na,Bo\nb,Zoë\n".as_bytes());
}

#[test]
fn one_signature_covers_marking_the_rows_that_the_plan_read() {
    let desk = Desk::new();
    make(&desk, &[]);
    let mark = json!({ "path": "rich.xlsm", "rows": ["{{ item }}"], "key": ["Invoice"], "set": { "Reminded": "2026-11-30" } });
    let mut steps = vec![
        named("read", "table.read", json!({ "path": "rich.xlsm" })),
        step("table.update", json!({ "path": "rich.xlsm", "rows": ROWS, "key": ["Invoice"] })),
        format!("for_each: steps.read.output.rows\nitem_key: item.Invoice\n{}", step("table.update", mark)),
        step("table.write", json!({ "path": "rich.xlsm", "sheet": "Copy", "rows": ROWS })),
    ];
    let sheets = ["Matched", "Unmatched", "Doubtful"];
    steps.extend(
        sheets
            .map(|sheet| step("table.write", json!({ "path": "month.xlsx", "sheet": sheet, "rows": ROWS }))),
    );
    let job = desk.import(&plan(&steps));
    let outcome = desk.ok(&["rehearse", &job]);
    assert_eq!([&outcome["concerns"], &outcome["failures"]], [&json!([]); 2]);
    assert_eq!(outcome["headline"], "Writes 2 files.");
    assert_eq!(outcome["effects"][1]["sentence"], "Change Reminded for 1 row in rich.xlsm");
    let shown = &outcome["steps"][2]["outcome"]["preview"];
    assert_eq!(shown["columns"], json!(["Invoice", "Reminded"]));
    assert_eq!(shown["rows"], json!([{ "before": ["0007", ""], "after": ["0007", "2026-11-30"] }]));

    desk.approve(&job, &["--bind-rehearsal"]);
    desk.run(&job, 0);
    let told = tell(&desk, &["rich.xlsm", "month.xlsx"]);
    assert_eq!(cells(&told[0], "Invoices", "values", "F4 F5 F6"), Value::from(["2026-11-30"; 3].to_vec()));
    assert!(told[1]["sheets"].as_object().unwrap().keys().eq(sheets));
    assert_eq!(told[1]["sheets"]["Doubtful"], told[1]["sheets"]["Matched"]);
    // Next month the sheets are there, and are replaced.
    steps.drain(1..4);
    desk.perform(&steps, 0);
    assert_eq!(cells(&tell(&desk, &["month.xlsx"])[0], "Unmatched", "values", "F2"), json!(["2026-11-30"]));
}

#[test]
fn the_outcome_tells_of_an_open_file_before_anything_is_done() {
    let desk = Desk::new();
    desk.write("list.csv", "id,note\na,x\n");
    desk.write("~$list.csv", "");
    let steps = desk.rehearse(&[
        step("file.write", json!({ "path": "first.txt", "content": "done" })),
        step("table.append", json!({ "path": "list.csv", "rows": [{ "id": "b" }] })),
    ]);
    assert_says(&steps[1]["outcome"]["failure"]["message"], "list.csv is open in Excel");
}

#[test]
fn a_number_or_a_date_that_is_given_as_text_is_one_in_its_column_or_is_refused() {
    let desk = Desk::new();
    make(&desk, &[]);
    let adding = |path: &str, cells: &[(&str, &str)]| {
        let row = |(paid, amount): &(&str, &str)| json!({ "Who": "Bo", "Paid": paid, "Amount": amount });
        json!({ "path": path, "rows": cells.iter().map(row).collect::<Vec<_>>() })
    };
    let typed =
        [("30.11.2026", "1,200.50"), ("30 Nov 2026", "£1,200.50"), ("2026-11-30T00:00:00+01:00", "1.200,50")];
    desk.output("table.append", adding("dated.xlsx", &typed));
    let book = tell(&desk, &["dated.xlsx"]).remove(0);
    assert_eq!(cells(&book, "Costs", "values", "C3 C4 C5"), json!([1200.5, 1200.5, 1200.5]));
    assert_eq!(cells(&book, "Costs", "values", "B3 B4 B5"), json!(vec!["2026-11-30"; 3]));
    assert_says(&desk.refusal("table.append", adding("dated.xlsx", &[("", "1,200")])), "be in the thousands");
    assert_says(
        &desk.refusal("table.append", adding("dated.xlsx", &[("03/04/2026", "")])),
        "the day or the month",
    );

    desk.write("short.csv", "Who;Paid;Amount\nAnn;30.11.26;5,00 €\n");
    assert_says(
        &desk.refusal("table.append", adding("short.csv", &[("", "£7.00")])),
        "the new amounts are in £",
    );
    desk.output("table.append", adding("short.csv", &[("2055-12-03", "€1,200.50")]));
    assert!(desk.read("short.csv").unwrap().ends_with("Bo;03.12.2055;1200,50 €\n"));
}

#[test]
fn references_that_look_like_amounts_or_dates_stay_as_they_are_written() {
    super::assert_tables(&[
        (
            "Invoice no.;Amount\n26.001;5,00\n26.002;6,00\n",
            "Invoice no.,Amount|\"26.001\",5.00|\"26.002\",6.00",
        ),
        ("Order no.,Amount\nUSD1001,5\nUSD1002,6\n", "Order no.,Amount|USD1001,5|USD1002,6"),
        ("Ref,Amount\n2026/1/15,5\n2026/1/16,6\n", "Ref,Amount|2026/1/15,5|2026/1/16,6"),
        ("Who,Invoice\nAnn,\"1,200.50\"\nBo,7\n", "Who,Invoice|Ann,1200.50|Bo,7"),
        ("Invoice,Amount\n1001,5\n1002,6\n", "Invoice,Amount|1001,5|1002,6"),
        ("Ref;Invoice;VAT\na;12.000;228,00\n", "Ref,Invoice,VAT|a,12000,228.00"),
        ("Invoice,Amount\n26.10.01,5\n26.10.02,6\n", "Invoice,Amount|26.10.01,5|26.10.02,6"),
    ]);
    let (file, says) = ("Invoice;VAT\n26.001;5,00\n", "could be an invoice's number or its amount");
    super::assert_stops(&[
        (file, says, json!({ "text_columns": ["Invoice"] }), "Invoice,VAT|\"26.001\",5.00"),
        (file, says, json!({ "decimal_mark": "comma" }), "Invoice,VAT|26001,5.00"),
        (
            "Customer ID;Invoice;VAT\nc;26.001;5,00\n",
            says,
            json!({ "text_columns": ["Invoice"] }),
            "Customer ID,Invoice,VAT|c,\"26.001\",5.00",
        ),
        (
            "Who,Invoice\nAnn,2026.1\nBo,2026.10\n",
            says,
            json!({ "text_columns": ["Invoice"] }),
            "Who,Invoice|Ann,\"2026.1\"|Bo,\"2026.10\"",
        ),
    ]);
}

#[test]
fn text_that_is_written_under_invoice_is_an_amount_where_it_can_be_nothing_else() {
    let desk = Desk::new();
    let rows = json!([{ "Who": "Ann", "Invoice": 100 }, { "Who": "Bo", "Invoice": 7 }]);
    desk.output("table.write", json!({ "path": "book.xlsx", "rows": rows }));
    let adding = |text| json!({ "path": "book.xlsx", "rows": [{ "Who": "Cy", "Invoice": text }] });
    assert_says(
        &desk.refusal("table.append", adding("2026.10")),
        "could be an invoice's number or its amount",
    );
    desk.output("table.append", adding("12.50"));
    let mut book: calamine::Xlsx<_> = calamine::open_workbook(desk.folder().join("book.xlsx")).unwrap();
    let sheet = calamine::Reader::worksheet_range_at(&mut book, 0).unwrap().unwrap();
    assert_eq!((sheet.height(), sheet.get((3, 1))), (4, Some(&calamine::Data::Float(12.5))));
}

#[test]
fn what_sums_up_beneath_a_table_is_no_row_and_takes_in_new_ones_or_refuses() {
    let desk = Desk::new();
    make(&desk, &[]);
    assert_eq!(desk.output("table.read", json!({ "path": "summed.xlsx" }))["count"], 3);
    let adding = |path| json!({ "path": path, "rows": [{ "Who": "Di", "Kind": "Taxi", "Amount": 5 }] });
    assert_says(
        &desk.refusal("table.append", adding("chain.xlsx")),
        "C5 of “Costs” adds its rows one by one",
    );
    assert_says(
        &desk.refusal("table.append", adding("single.xlsx")),
        "C3 of “Costs” adds its rows one by one",
    );
    assert_says(
        &desk.refusal("table.append", adding("closing.xlsx")),
        "C6 of “Costs” takes its value from C4",
    );
    assert_says(&desk.refusal("table.append", adding("headed.xlsx")), "takes its value from C6");
    desk.output("table.append", adding("opening.xlsx"));
    assert_eq!(cells(&tell(&desk, &["opening.xlsx"])[0], "Costs", "formulas", "C6"), json!(["=SUM(C3:C5)"]));
    desk.output("table.append", adding("named.xlsx"));
    desk.output("table.append", json!({ "path": "hours.xlsx", "rows": [{ "Who": "Bo", "Hours": "37:30" }] }));
    assert_eq!(cells(&tell(&desk, &["hours.xlsx"])[0], "Week", "values", "B3"), json!(["1 day, 13:30:00"]));
    save_as(&desk, "xlsx", &["named.xlsx"]);
    assert_eq!(cells(&tell(&desk, &["saved/named.xlsx"])[0], "Costs", "values", "C6"), json!([80]));
}

#[test]
fn an_amount_does_not_change_its_currency_by_changing_its_file() {
    let desk = Desk::new();
    desk.write("log.csv", "id,amount\na,£1.50\n");
    let adding = |amount: &str, exit| {
        desk.write("new.csv", format!("id,amount\nb,{amount}\n"));
        let read = named("read", "table.read", json!({ "path": "new.csv" }));
        desk.perform(&[read, step("table.append", json!({ "path": "log.csv", "rows": ROWS }))], exit)
    };
    assert_says(&adding("$7.25", 1)[1]["failure"]["message"], "is in £, and the new amounts are in $");
    adding("GBP 7.25", 0);
    assert_eq!(bytes(&desk, "log.csv"), "id,amount\na,£1.50\nb,£7.25\n".as_bytes());
}
