use super::book::Book;
use super::{assert_stops, assert_tables, read_all, table};
use crate::support::Desk;
use serde_json::json;

fn sheet(rows: &str, more: &str) -> Vec<u8> {
    Book::default().sheet(r#"name="Data""#, rows, more).bytes()
}

fn with_settings(settings: &'static str, rows: &str) -> Vec<u8> {
    let mut book = Book::of(rows);
    book.settings = settings;
    book.bytes()
}

#[test]
fn a_workbook_is_read_as_it_looks() {
    let hidden_first = || {
        Book::default()
            .sheet(r#"name="Old" state="hidden""#, "a;b|x;1", "")
            .sheet(r#"name="New""#, "a;b|y;2", "")
            .bytes()
    };
    assert_tables(&[
        (
            Book::of("email|new@example.com")
                .sheet(r#"name="Unsubscribed""#, "email;day|old@example.com;x", "")
                .bytes(),
            "email|new@example.com",
        ),
        (hidden_first(), "a,b|y,2"),
        (
            sheet("site;postcode;invoice|North;2035@2;12@6|South;90210@2;13@6", ""),
            r#"site,postcode,invoice|North,"02035",INV-0012|South,"90210",INV-0013"#,
        ),
        (
            sheet("item;price;rate|Pen;1.1@1;0.19@5|Ink;1200.5@4;#DIV/0!|Tape;0.125@1;0@5", ""),
            "item,price,rate|Pen,1.10,0.19|Ink,1200.50,#DIV/0!|Tape,0.125,0",
        ),
        (sheet("day;amount|46356@3;5", ""), "day,amount|2026-11-30,5"),
        (with_settings(r#"<workbookPr date1904="1"/>"#, "day;amount|44894@3;5"), "day,amount|2026-11-30,5"),
        (
            sheet("Costs|team;item;amount|Sales;Taxi;10|;Hotel;200|Legal;;30", "A1:C1 A3:A4 A5:B5"),
            "team,item,amount|Sales,Taxi,10|Sales,Hotel,200|Legal,Legal,30",
        ),
        (
            sheet("name;Q1;;Q2|;net;tax;net;tax|Ann;1;2;3;4", "A1:A2 B1:C1 D1:E1"),
            "name,Q1 net,Q1 tax,Q2 net,Q2 tax|Ann,1,2,3,4",
        ),
        (sheet("name;amount|Northern region|Ann;1", "A2:B2"), "name,amount|Ann,1"),
        (sheet("name;key;amount|Ann;k;1", "2"), "name,key,amount|Ann,k,1"),
        (
            sheet("name;note;amount|Ann;=X>\"\";=2*5>10|Bo;x;20|Total;;=SUM(C2:C3)>", ""),
            "name,note,amount|Ann,,10|Bo,x,20",
        ),
        (sheet("~Draft|name;amount|Ann;1|~", ""), "name,amount|Ann,1"),
    ]);
    assert_eq!(table(&read_all(&Desk::new(), &[(hidden_first(), json!({ "sheet": "old" }))])[0]), "a,b|x,1");
}

#[test]
fn what_a_workbook_leaves_open_stops_the_step_until_it_says() {
    let filtered = || sheet("charge;amount|c1;10|~c2;5000|c3;20|Total;=SUBTOTAL(109,B2:B4)>30", "");
    let empty = || json!({ "empty_formulas": "read as empty" });
    let cover = Book::of("Monthly report||Prepared by: Ann").sheet(r#"name="Rows""#, "a;b|x;1", "").bytes();
    assert_stops(&[
        (
            filtered(),
            "line 3: “c2 5000” is hidden",
            json!({ "hidden_rows": "leave out" }),
            "charge,amount|c1,10|c3,20",
        ),
        (
            filtered(),
            "1 hidden row",
            json!({ "hidden_rows": "include" }),
            "charge,amount|c1,10|c2,5000|c3,20",
        ),
        (
            sheet("item;amount|Pen;=2*5>|Fee;7", ""),
            "line 2: The formula in the column “amount”",
            empty(),
            "item,amount|Pen,|Fee,7",
        ),
        (
            with_settings(r#"<calcPr fullCalcOnLoad="1"/>"#, "item;amount|Fee;7|Pen;=2*5>0"),
            "line 3",
            empty(),
            "item,amount|Fee,7|Pen,",
        ),
        (
            sheet("item;fee|Pen;100|Ink", "B2:B3"),
            "merged across 2 rows",
            json!({ "merged_numbers": "once" }),
            "item,fee|Pen,100|Ink,",
        ),
        (cover, "looks like a cover", json!({ "sheet": "Rows" }), "a,b|x,1"),
    ]);
}
