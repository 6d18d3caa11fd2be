//! `.xls`, `.xlsb` and `.ods` read as `.xlsx` does.

use super::programs::{make, save_as};
use super::{read_all, table};
use crate::support::Desk;
use crate::tools::helpers::{Tools, assert_says};
use serde_json::json;
use std::fs;

#[test]
fn a_workbook_reads_alike_in_every_format() {
    let desk = Desk::new();
    make(&desk, &[]);
    save_as(&desk, "xls", &["costs.xlsx"]);
    save_as(&desk, "ods", &["costs.xlsx"]);
    let whole = "code,team,day,at,amount,paid|\"0007\",Ops,2026-05-01,14:30,1200.50,true|\
                 \"0008\",Ops,2026-05-02 09:15,08:00,3.00,false";
    let short = "code,day,amount|\"0007\",2026-05-01,1200.50";
    let cases = [("saved/costs.xls", whole), ("saved/costs.ods", whole), ("costs.xlsb", short)];
    let mut files = Vec::new();
    for (path, _) in cases {
        let bytes = fs::read(desk.folder().join(path)).unwrap();
        let cut = bytes[..bytes.len() / 2].to_vec();
        files.extend([
            (bytes.clone(), json!({})),
            (bytes, json!({ "hidden_rows": "leave out" })),
            (cut, json!({})),
        ]);
    }
    for (steps, (path, rows)) in read_all(&desk, &files).chunks(3).zip(cases) {
        assert!(table(&steps[0]).contains("is hidden or filtered out"), "{path}: {}", table(&steps[0]));
        assert_eq!(table(&steps[1]), rows, "{path}");
        assert!(table(&steps[2]).contains("cannot be read"), "{path}: {}", table(&steps[2]));
        let with = json!({ "path": path, "rows": [{ "code": "0010" }] });
        assert_says(&desk.refusal("table.append", with), "can be read, but not changed");
    }
}
