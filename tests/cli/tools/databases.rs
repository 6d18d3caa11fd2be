//! What `db.query` and `db.execute` promise on every database, and SQLite's own cases.

use super::helpers::{FROM_SOURCE, HOSTILE, Tools, assert_says, named, step};
use crate::support::{Desk, id, plan};
use serde_json::{Value, json};

pub fn query(desk: &Desk, sql: &str, params: Value) -> Value {
    desk.output("db.query", json!({ "connection": "shop", "sql": sql, "params": params }))["rows"].take()
}

pub fn execute(sql: &str, params: Value) -> String {
    step("db.execute", json!({ "connection": "shop", "sql": sql, "params": params }))
}

/// Takes an empty database behind the connection `shop`.
pub fn keeps_every_promise(desk: &Desk) {
    let create = "CREATE TABLE orders (id integer PRIMARY KEY, note text, amount numeric);
                  INSERT INTO orders VALUES ($1, 'a; b', $2); INSERT INTO orders VALUES (2, $3, 5)";
    let made = desk.perform(&[execute(create, json!([1, 12.5, null]))], 0);
    assert_eq!(made[0]["output"]["count"], 2);
    let all = || query(desk, "SELECT * FROM orders ORDER BY id;", json!([]));
    let original =
        json!([{ "id": 1, "note": "a; b", "amount": 12.5 }, { "id": 2, "note": null, "amount": 5 }]);
    assert_eq!(all(), original);

    for sql in [
        "DELETE FROM orders",
        "WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone",
        "DROP TABLE orders",
    ] {
        assert_says(
            &desk.refusal("db.query", json!({ "connection": "shop", "sql": sql })),
            "The database refused",
        );
    }
    let too_many = json!({ "connection": "shop", "sql": "UPDATE orders SET amount = 0", "expect_rows": 1 });
    assert_says(&desk.refusal("db.execute", too_many), "2 rows instead of the expected 1");
    desk.perform(
        &[execute("DELETE FROM orders WHERE id = 2; INSERT INTO orders (id) VALUES (1)", json!([]))],
        1,
    );

    let rehearsed = desk.rehearse(&[
        execute("UPDATE orders SET note = $1 WHERE amount > $2", json!(["big", 10])),
        execute("INSERT INTO orders (id, note) VALUES ($1, $2), (9, 'nine')", json!([8, "eight"])),
    ]);
    let preview = |step: usize| &rehearsed[step]["outcome"]["preview"];
    assert_eq!(
        (&preview(0)["rows"], &preview(0)["total"]),
        (&json!([["1", "a; b", "12.5"]]), &json!(1)),
        "{rehearsed:#?}"
    );
    assert_eq!(
        (&preview(1)["columns"], &preview(1)["total"]),
        (&json!(["id", "note"]), &json!(2)),
        "{rehearsed:#?}"
    );
    assert_eq!(all(), original);

    desk.perform(
        &[
            desk.hostile_source(),
            execute("UPDATE orders SET note = $2 WHERE id = $1", json!([2, FROM_SOURCE])),
        ],
        4,
    );
    desk.confirm(&desk.latest_run(), 0);
    assert_eq!(
        query(desk, "SELECT note FROM orders WHERE id = $1", json!([2])),
        json!([{ "note": HOSTILE }])
    );

    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) UPDATE orders SET amount = (SELECT count(*) FROM n)";
    let timed_out = &desk.perform(&[format!("{}\ntimeout: 1s", execute(endless, json!([])))], 1)[0];
    assert_says(&timed_out["failure"]["message"], "ran out of time");
    assert_eq!(all()[0], original[0]);
}

/// Takes a database behind the connection `shop`.
pub fn takes_lists_as_lists(desk: &Desk) {
    let fill = "CREATE TABLE member (id integer, name text);
                INSERT INTO member VALUES (1, 'Ana'), (2, 'B, \"b\"'), (3, '7'), (4, 'Dan')";
    desk.perform(&[execute(fill, json!([]))], 0);
    let cases = [
        ("id IN ($1)", json!([1, 2]), json!([1, 2])),
        ("id NOT IN ($1)", json!(["1", "2"]), json!([3, 4])),
        ("id=ANY($1)", json!([{ "id": 4 }]), json!([4])),
        ("id <> ALL ($1)", json!([1, 4]), json!([2, 3])),
        ("id IN ($1)", json!([]), json!([])),
        ("id NOT IN ($1)", json!([]), json!([1, 2, 3, 4])),
        ("name IN ($1) AND id > 1", json!(["Ana", "B, \"b\"", 7]), json!([2, 3])),
        ("id IN ($1)", json!(3), json!([3])),
    ];
    let look_up = |condition: &str, list: &Value| {
        let sql = format!("SELECT id FROM member WHERE {condition} ORDER BY id");
        step("db.query", json!({ "connection": "shop", "sql": sql, "params": [list] }))
    };
    let steps: Vec<String> = cases.iter().map(|(condition, list, _)| look_up(condition, list)).collect();
    for (done, (condition, list, ids)) in desk.perform(&steps, 0).iter().zip(&cases) {
        let found: Value =
            done["output"]["rows"].as_array().unwrap().iter().map(|row| row["id"].clone()).collect();
        assert_eq!(&found, ids, "{condition} with {list}");
    }

    let prune = |condition: &str, list: Value| {
        let delete = execute(
            &format!("DELETE FROM member WHERE {condition}"),
            json!(["{{ steps.keep.output.value }}"]),
        );
        [named("keep", "data.value", json!({ "value": list })), delete]
    };
    let carried_out = |steps: &[String], exit| {
        let run = id(&desk.call(&["run", &desk.approved(&plan(steps))]).json, "run");
        let waits = !desk.waits(&run).is_empty();
        (if waits { desk.confirm(&run, exit) } else { desk.show(&run) })["steps"][1].take()
    };
    for (condition, list, says) in [
        ("name <> $1", json!(["Ana"]), "takes a single value there"),
        ("name NOT IN ($1, 'Dan')", json!(["Ana"]), "takes a single value there"),
        ("name NOT IN ($1)", json!("Ana,Dan"), "looks like a list"),
        ("id NOT IN ($1)", json!([1, null]), "Item 2 of the list for $1 is blank"),
        ("id NOT IN ($1)", json!([{ "id": 1, "name": "Ana" }]), "holds several values"),
    ] {
        assert_says(&carried_out(&prune(condition, list), 1)["failure"]["message"], says);
    }
    let keep_two = prune("id NOT IN ($1)", json!([1, 2]));
    assert_eq!(desk.rehearse(&keep_two)[1]["outcome"]["preview"]["rows"], json!([["3", "7"], ["4", "Dan"]]));
    assert_eq!(carried_out(&keep_two, 0)["output"]["count"], 2);
    assert_eq!(
        query(desk, "SELECT id FROM member ORDER BY id", json!([])),
        json!([{ "id": 1 }, { "id": 2 }])
    );
}

/// Takes a database behind the connection `shop`.
pub fn keeps_amounts_exact(desk: &Desk) {
    let exact = |text: &str| text.parse::<Value>().unwrap();
    let fill = "CREATE TABLE due (amount decimal(12, 2), written text, cents integer, rate double precision);
                INSERT INTO due VALUES ($1, $2, $3, 0.1); INSERT INTO due (amount, rate) VALUES (5, 0.2)";
    desk.perform(&[execute(fill, exact("[1200.50, 1200.50, 1999.00]"))], 0);
    let rows = query(
        desk,
        "SELECT amount, written, cents FROM due WHERE amount * 2 > $1 ORDER BY 1",
        exact("[9.50]"),
    );
    let expected = r#"[{"amount":5.00,"written":null,"cents":null},{"amount":1200.50,"written":"1200.50","cents":1999}]"#;
    assert_eq!(rows.to_string(), expected);
    let totals =
        query(desk, "SELECT sum(amount) AS total, sum(rate) AS rate, count(*) AS amount FROM due", json!([]));
    assert_eq!(totals.to_string(), r#"[{"total":1205.50,"rate":0.3,"amount":2}]"#);
}

fn desk_with_sqlite() -> Desk {
    let desk = Desk::new();
    std::fs::write(desk.root().join("shop.db"), "").unwrap();
    desk.connect("shop", "sqlite --path shop.db");
    desk
}

#[test]
fn sqlite_keeps_every_promise() {
    let desk = desk_with_sqlite();
    keeps_every_promise(&desk);
    assert_says(&desk.ok(&["connection", "test", "shop"])["message"], "It has 1 table.");
}

#[test]
fn sqlite_reaches_no_other_file() {
    let desk = desk_with_sqlite();
    let (own, copy) = (desk.home().join("countersign.db"), desk.root().join("copy.db"));
    for sql in [format!("ATTACH '{}' AS own", own.display()), format!("VACUUM INTO '{}'", copy.display())] {
        for tool in ["db.query", "db.execute"] {
            assert_says(
                &desk.refusal(tool, json!({ "connection": "shop", "sql": sql })),
                "The database refused",
            );
        }
    }
    assert!(!copy.exists());
    desk.connect("own", "sqlite --path home/countersign.db");
    assert_says(
        &desk.refusal("db.query", json!({ "connection": "own", "sql": "SELECT 1" })),
        "Countersign's own data",
    );
}

#[test]
fn sql_is_checked_and_classed_before_anything_runs() {
    let desk = desk_with_sqlite();
    for (sql, says) in [
        (format!("DELETE FROM orders WHERE note = '{FROM_SOURCE}'"), "cannot be joined into a statement"),
        ("DELETE FROM orders; COMMIT".into(), "one transaction already"),
        ("DELETE FROM orders WHERE id = ?".into(), "places for 1 value"),
    ] {
        assert_says(
            &desk.check(&[desk.hostile_source(), execute(&sql, json!([]))])["problems"][0]["message"],
            says,
        );
    }
    assert_eq!(desk.check(&[execute("DELETE FROM orders", json!([]))])["risk"], "high");
    assert_eq!(desk.check(&[execute("GRANT ALL ON orders TO ana", json!([]))])["risk"], "critical");
    let amount = [desk.hostile_source(), execute("UPDATE orders SET amount = $1", json!([FROM_SOURCE]))];
    assert_eq!(desk.perform(&amount, 4)[1]["status"], "waiting");
}

#[test]
fn sqlite_takes_lists_as_lists() {
    let desk = desk_with_sqlite();
    takes_lists_as_lists(&desk);
    assert_eq!(
        query(&desk, "SELECT sum(value) AS n FROM json_each($1)", json!([[1, 2]])),
        json!([{ "n": 3 }])
    );
}

#[test]
fn sqlite_keeps_amounts_exact_or_refuses() {
    let desk = desk_with_sqlite();
    keeps_amounts_exact(&desk);
    let long =
        json!({ "connection": "shop", "sql": "SELECT $1", "params": ["{{ 12345678901234567 + 0.89 }}"] });
    assert_says(&desk.refusal("db.query", long), "would round 12345678901234567.89");
}

#[test]
fn the_sentence_says_all_that_each_statement_does() {
    let desk = Desk::new();
    desk.connect("shop", "postgres --host 127.0.0.1 --database shop --user shop --no-tls");
    let long = format!("UPDATE a SET x = 1{}", "+1".repeat(4_000));
    let cases = [
        ("DELETE FROM a", "Delete all rows from a in the database shop"),
        (
            "WITH gone AS (DELETE FROM a WHERE old RETURNING id) INSERT INTO b SELECT id FROM gone",
            "Delete rows from a and add rows to b in",
        ),
        (
            "UPDATE a SET x = 1 WHERE y; ALTER TABLE b DROP c",
            "Change rows of a and delete the column c of b in",
        ),
        ("SELECT wipe()", "Call the function wipe in"),
        ("DO $$ BEGIN DELETE FROM a; END $$", "Run a block of code in"),
        (long.as_str(), "Change all rows of a in"),
    ];
    let mut steps: Vec<String> = cases.iter().map(|(sql, _)| execute(sql, json!([]))).collect();
    steps.push(execute("UPDATE a SET balance = balance - $1 WHERE \"id\" IN ($2, $3)", json!([5, 6, 7])));
    let shown = desk.ok(&["plan", "show", &desk.import(&plan(&steps))]).to_string();
    cases.iter().for_each(|(_, says)| assert!(shown.contains(says), "{says}"));
    assert!(shown.contains("with balance 5, id 6 and id 7"));
}

fn desk_with_invoices() -> Desk {
    let desk = desk_with_sqlite();
    let fill = "CREATE TABLE invoice (id integer, amount real, typed text, due text, german text, code text);
        INSERT INTO invoice VALUES (1, 9.5, '9.50', '2026-01-15', '15.01.2026', '007'),
            (2, 120, '120.00', '2026-11-30', '30.11.2026', '010'), (3, 1500, '', '2027-02-01', '01.02.2027', 'A1')";
    desk.perform(&[execute(fill, json!([]))], 0);
    desk
}

#[test]
fn sqlite_compares_a_value_as_what_it_means() {
    let desk = desk_with_invoices();
    let cases = [
        ("amount < $1", json!(""), json!([])),
        ("amount < $1", json!("n/a"), json!([])),
        ("amount < $1", json!("1,000.00"), json!([1, 2])),
        ("$1 > coalesce(amount, 0)", json!("1.000,00"), json!([1, 2])),
        ("amount BETWEEN 10 AND ($1)", json!("1,000.00"), json!([2])),
        ("amount * 2 > $1 + 1", json!("1,000.00"), json!([3])),
        ("amount = $1", json!("1,500.00"), json!([3])),
        ("$1 = '' OR amount > $1", json!(""), json!([1, 2, 3])),
        ("1 GROUP BY id HAVING sum(amount) > $1", json!("20"), json!([2, 3])),
        ("1 GROUP BY id HAVING sum(amount) = $1", json!("120"), json!([2])),
        ("invoice.typed > $1", json!("20"), json!([2])),
        ("typed < $1", json!(20), json!([1])),
        ("due < $1", json!("30.11.2026"), json!([1])),
        ("due >= $1", json!("2026-11"), json!([2, 3])),
        ("date(due) <= date($1)", json!("30 Nov 2026"), json!([1, 2])),
        ("strftime('%Y', due) > $1", json!("2026"), json!([3])),
        ("code <= $1", json!("007"), json!([1])),
        ("code NOT GLOB 'A*' AND amount > $1", json!("20"), json!([2])),
    ];
    let look_up = |(condition, value, _): &(&str, Value, Value)| {
        let sql = format!("SELECT id FROM invoice WHERE {condition} ORDER BY id");
        step("db.query", json!({ "connection": "shop", "sql": sql, "params": [value] }))
    };
    let steps: Vec<String> = cases.iter().map(look_up).collect();
    for (done, (condition, value, ids)) in desk.perform(&steps, 0).iter().zip(&cases) {
        let found: Value =
            done["output"]["rows"].as_array().unwrap().iter().map(|row| row["id"].clone()).collect();
        assert_eq!(&found, ids, "{condition} with {value}");
    }

    let change = execute(
        "UPDATE invoice SET code = $1, amount = amount + $1 WHERE code NOT GLOB '0*'",
        json!(["1,000.00"]),
    );
    assert_eq!(desk.rehearse(std::slice::from_ref(&change))[0]["outcome"]["preview"]["total"], 1);
    desk.perform(&[change], 0);
    let changed = query(&desk, "SELECT code, amount FROM invoice WHERE id = 3", json!([]));
    assert_eq!(changed, json!([{ "code": "1,000.00", "amount": 2500 }]));
}

#[test]
fn sqlite_stops_at_a_value_that_is_unclear() {
    let desk = desk_with_invoices();
    for (sql, value, says) in [
        ("DELETE FROM invoice WHERE amount < $1", "1,500", "could mean 1500 or 1.5"),
        ("DELETE FROM invoice WHERE amount < $1", "pending", "is text, not a number"),
        ("DELETE FROM invoice WHERE due < $1", "01/02/2026", "could mean 2026-02-01 or 2026-01-02"),
        ("DELETE FROM invoice WHERE due < $1", "today", "is text, not a date"),
        ("DELETE FROM invoice WHERE german < $1", "30.11.2026", "dates such as “15.01.2026”"),
        ("UPDATE invoice SET amount = amount - $1", "", "it is blank"),
    ] {
        let with = json!({ "connection": "shop", "sql": sql, "params": [value] });
        assert_says(&desk.refusal("db.execute", with), says);
    }
    assert_eq!(query(&desk, "SELECT count(amount) AS kept FROM invoice", json!([])), json!([{ "kept": 3 }]));
}
