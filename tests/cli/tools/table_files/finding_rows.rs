use super::{assert_stops, assert_tables, read_all, table};
use crate::support::Desk;
use serde_json::json;

const PLAIN: &str = "name,amount|Ann,10|Bo,20";

#[test]
fn what_stands_around_the_rows_is_not_data() {
    assert_tables(&[
        (
            "Account:;Main\nFrom:;01.11.2026\nTo:;30.11.2026\nBalance:;123,45\n\nDay;Payee;Amount\n23.11.2026;Shop;-30,78\n",
            "Day,Payee,Amount|2026-11-23,Shop,-30.78",
        ),
        (
            "Account,Main\nIBAN,DE02120300000000202051\nCurrency,EUR\nname,note,amount\nAnn,x,10\n",
            "name,note,amount|Ann,x,10",
        ),
        ("Account:,Main\nBalance:,100\nname,amount\nAnn,10\nBo,20\n", PLAIN),
        ("Exported,2026-11-30\n\nname,amount\nAnn,10\nBo,20\n", PLAIN),
        ("Sales, November\n\nname;amount\nAnn;10\nBo;20\n", PLAIN),
        ("ACME Ltd,,Page 1\nname,note,amount\nAnn,x,10\n", "name,note,amount|Ann,x,10"),
        ("Here it is:\n```csv\nname,amount\nAnn,10\nBo,20\n```\nAnything else, just ask.\n", PLAIN),
        ("| name | amount |\n|---|---:|\n| Ann | 10 |\n| Bo | 20 |\n", PLAIN),
        ("Report,November\nname,amount\nAnn,10\nBo,20\n", PLAIN),
        (
            "Account,Main\nOpening balance,100\nClosing balance,110\n\nname,note,amount\nAnn,x,10\n",
            "name,note,amount|Ann,x,10",
        ),
        ("name,amount\n,$\nAnn,10\nBo,20\n", PLAIN),
        ("name,amount\nUnit,(in EUR)\nAnn,10\nBo,20\n", PLAIN),
        ("Sales\nname,amount\nAnn,10\n\nSales\nname,amount\nBo,20\n", PLAIN),
        ("name,amount\nAnn,10\nBo,20\n\nPrinted:,30.11.2026\n", PLAIN),
        ("name,amount\nAnn,10\nBo,20\nSource: the ledger\n", PLAIN),
        ("day,amount\nNovember\n2026-11-03,10\n", "day,amount|2026-11-03,10"),
        ("Mailing list\n\nemail\nann@example.com\n", "email|ann@example.com"),
    ]);
}

#[test]
fn headers_may_be_half_empty_on_two_lines_or_years() {
    assert_tables(&[
        (",amount\nAnn,10\nBo,20\n", "Column 1,amount|Ann,10|Bo,20"),
        (
            "name,,,amount,\nAnn,x,y,10,z\nBo,v,w,20,u\n",
            "name,Column 2,Column 3,amount,Column 5|Ann,x,y,10,z|Bo,v,w,20,u",
        ),
        (
            "name,,city,\nAnn,Lee,Oslo,a\nBo,Chen,Rome,b\n",
            "name,Column 2,city,Column 4|Ann,Lee,Oslo,a|Bo,Chen,Rome,b",
        ),
        ("name,Q1,,Q2,\n,net,tax,net,tax\nAnn,1,2,3,4\n", "name,Q1 net,Q1 tax,Q2 net,Q2 tax|Ann,1,2,3,4"),
        ("name,team,amount,\n,,net,tax\nAnn,x,10,2\n", "name,team,amount net,amount tax|Ann,x,10,2"),
        ("account,2024,2025\nRent,10,20\n", "account,2024,2025|Rent,10,20"),
        (",2025,2026\nRent,10,20\n", "Column 1,2025,2026|Rent,10,20"),
        ("account,31.01.2026\nRent,10\n", "account,31.01.2026|Rent,10"),
        ("name,amount\n\nAnn,pending\nBo,20\n", "name,amount|Ann,pending|Bo,20"),
        ("name,amount\n", "name,amount"),
        ("name\nAnn\n\nBo\n", "name|Ann|Bo"),
        ("amount\n12,50\n3,20\n", "amount|12.50|3.20"),
        ("name,amount\nAnn,pending\nBo,20\n\nCy,open\nDi,5\n", "name,amount|Ann,pending|Bo,20|Cy,open|Di,5"),
        ("name,amount\nname,10\nAnn,10\nAnn,10\nBo\n", "name,amount|name,10|Ann,10|Ann,10|Bo,"),
    ]);
}

#[test]
fn where_there_may_be_no_header_the_step_asks() {
    let none = || json!({ "header": "none" });
    assert_stops(&[
        (
            "2026-11-02,Rent,-900.00\n2026-11-03,Fuel,-60.00\n",
            "line 1: “2026-11-02 Rent -900.00” looks like data",
            none(),
            "Column 1,Column 2,Column 3|2026-11-02,Rent,-900.00|2026-11-03,Fuel,-60.00",
        ),
        ("Rent,900\nRent,900\n", "no header", none(), "Column 1,Column 2|Rent,900|Rent,900"),
        ("ann@example.com\nbo@example.com\n", "no header", none(), "Column 1|ann@example.com|bo@example.com"),
        ("INV-1,open\nINV-22,paid\n", "no header", none(), "Column 1,Column 2|INV-1,open|INV-22,paid"),
        ("Ann,Sales\nBo,Sales\n", "no header", none(), "Column 1,Column 2|Ann,Sales|Bo,Sales"),
        ("name,30,60\nAnn,1,2\n", "no header", json!({ "header": "first row" }), "name,30,60|Ann,1,2"),
        ("name,\nAnn,10\n", "line 2", json!({ "start_line": 1 }), "name,Column 2|Ann,10"),
        (
            "name,net,gross\nfull,before,after\nAnn,1,2\n",
            "line 2",
            json!({ "header": "two rows" }),
            "name full,net before,gross after|Ann,1,2",
        ),
        (
            "name,amount\nAnn,10\nBo,20\n\nRefunds\nname,day,refund\nCy,2026-11-03,5\n",
            "line 6: “name day refund” seems to head a second table",
            json!({ "start_line": 1 }),
            PLAIN,
        ),
    ]);
    let named = read_all(
        &Desk::new(),
        &[("Ann,10\nBo,20\n", json!({ "header": "none", "columns": ["name", "amount"] }))],
    );
    assert_eq!(table(&named[0]), PLAIN);
}

#[test]
fn totals_are_known_by_their_label_and_by_adding_up() {
    let teams = "team,item,amount|Sales,Taxi,10|Sales,Hotel,200|Legal,Train,30";
    let with = |first: &str, second: &str, last: &str| {
        format!(
            "team,item,amount\nSales,Taxi,10\nSales,Hotel,200\n{first},210\nLegal,Train,30\n{second},30\n{last},240\n"
        )
    };
    assert_tables(&[
        (with("Subtotal Sales,", "Subtotal Legal,", "Total,"), teams),
        (with("Sales Total,", "Legal Total,", "Grand Total,"), teams),
        (with("Sales,Zwischensumme", "Legal,Zwischensumme", ",Gesamt:"), teams),
        (with(",", ",", ","), teams),
        (with("Sous-total,", "Sous-total,", "Total général,"), teams),
    ]);
    assert_tables(&[
        ("name,amount\nAnn,10\nBo,20\nRazem,30\n", PLAIN),
        ("name,amount\nTotal,30\nAnn,10\nBo,20\n", PLAIN),
        ("name,amount\nSales\nAnn,10\nBo,20\nTotal Sales,30\nTotal,30\nSigned\n", PLAIN),
        ("day,amount\n2026-11-03,1\n2026-11-04,2\nJumlah,3\n", "day,amount|2026-11-03,1|2026-11-04,2"),
        (
            "day,text,amount,balance\n2026-11-01,Opening balance,,100\n2026-11-03,Rent,-60,40\n2026-11-04,Fuel,-5,35\n",
            "day,text,amount,balance|2026-11-03,Rent,-60,40|2026-11-04,Fuel,-5,35",
        ),
        ("name,amount\nAnn,10\nBo,-10\nTotal,0\n", "name,amount|Ann,10|Bo,-10"),
        ("name,amount\nAnn,10\nTotal,10\n", "name,amount|Ann,10"),
        ("no,amount\n1,1.50\n2,2.25\n,3.75\n", "no,amount|1,1.50|2,2.25"),
        // Customers, and sums by chance.
        ("no,amount,note\n1,10,a\n2,20,b\n3,30,\n", "no,amount,note|1,10,a|2,20,b|3,30,"),
        ("name,amount\nShell,100\nTotal,250\nBP,80\n", "name,amount|Shell,100|Total,250|BP,80"),
        (
            "name,item,amount\nShell,Oil,100\nTotal,Fuel,250\n",
            "name,item,amount|Shell,Oil,100|Total,Fuel,250",
        ),
        ("name,amount\nShell,100\nTotal Energies,250\n", "name,amount|Shell,100|Total Energies,250"),
        ("name,amount\nAnn,10\nBo,20\nCy,30\nDi,60\n", "name,amount|Ann,10|Bo,20|Cy,30|Di,60"),
    ]);
    let (out, keep) = (|| json!({ "totals": "leave out" }), || json!({ "totals": "keep" }));
    assert_stops(&[
        (
            "name,amount\nAnn,10\nBo,20\nTotal,75\n",
            "line 4: “Total 75” could be a total",
            keep(),
            "name,amount|Ann,10|Bo,20|Total,75",
        ),
        ("name,amount\nAnn,10\nBo,20\nAll staff,30\n", "line 4", out(), PLAIN),
        ("name,amount\nAnn,10\nSubtotal,15\nBo,20\n", "line 3", out(), PLAIN),
        ("name,amount\nA,1.10\nB,2.25\nC,4\nJumlah,7.35\n", "line 5", out(), "name,amount|A,1.10|B,2.25|C,4"),
    ]);
}

#[test]
fn a_stray_word_leaves_the_other_cells_numbers_and_dates() {
    assert_tables(&[
        ("id,amount\nc1,250\nc2,-15\nc3,pending\nc4,n/a\n", "id,amount|c1,250|c2,-15|c3,pending|c4,n/a"),
        (
            "id;due;amount\nc1;30.11.2026;1.200,50\nc2;soon;ca. 40\n",
            "id,due,amount|c1,2026-11-30,1200.50|c2,soon,ca. 40",
        ),
        ("id,code\nc1,1001\nc2,007\nc3,A17\n", r#"id,code|c1,"1001"|c2,"007"|c3,A17"#),
        (
            "id,amount\nc1,12.50-\nc2,+3.20\nc3,(1.00)\nc4,.50\n",
            "id,amount|c1,-12.50|c2,3.20|c3,-1.00|c4,0.50",
        ),
        ("id,amount,card\nc1,1.2345E+03,4.11111E+15\n", r#"id,amount,card|c1,1234.5,"4.11111E+15""#),
        ("id,amount\nc1,12.50 CR\nc2,3.20\n", "id,amount|c1,-12.50|c2,3.20"),
        ("id;amount;rate\nc1;1 200,50 kr;19%\n", "id,amount,rate|c1,1200.50,19%"),
        ("id,day\nc1,3. Dez 2026\nc2,1 février 2026\n", "id,day|c1,2026-12-03|c2,2026-02-01"),
    ]);
    assert_stops(&[
        (
            "id,amount\nc1,12.50 CR\nc2,3.20 DR\n",
            "positive or negative",
            json!({ "negative": "DR" }),
            "id,amount|c1,12.50|c2,-3.20",
        ),
        ("a;b\nx;1.234\n", "in the thousands", json!({ "text_columns": ["b"] }), r#"a,b|x,"1.234""#),
        (
            "a,b\nx,01/02/2026\n",
            "the day or the month",
            json!({ "date_order": "month first" }),
            "a,b|x,2026-01-02",
        ),
    ]);
}

#[test]
fn a_stray_quotation_mark_swallows_no_row() {
    let swallowing = [
        "id,note,amount\nA1,\"rush order,100\nA2,plain,200\nA3,\"paid late\",400\nA4,plain,500\n",
        "id,note,amount\r\nA1,\"rush order,100\r\nA2,pipe 5\",200\r\n",
        "id,note,amount\nA1,\"rush,100,\"x\"\n",
    ];
    for step in read_all(&Desk::new(), &swallowing.map(|content| (content, json!({})))) {
        assert!(table(&step).contains("line 2: A cell starts with a quotation mark"), "{step:#}");
    }
    assert_tables(&[
        (
            "id,note,amount\nA1,\"12 Main St, Apt 4\nBerlin, DE\",100\n",
            "id,note,amount|A1,12 Main St, Apt 4\nBerlin, DE,100",
        ),
        (
            "id,note,amount\nA1,\"Big\" order,1\nA2,pipe 5\",2\n",
            "id,note,amount|A1,\"Big\" order,1|A2,pipe 5\",2",
        ),
    ]);
}
