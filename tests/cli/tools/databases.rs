//! What `db.query` and `db.execute` promise on every database, and SQLite's own cases.

use super::helpers::{FROM_SOURCE, HOSTILE, Tools, assert_says, step};
use crate::support::Desk;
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
        0,
    );
    assert_eq!(
        query(desk, "SELECT note FROM orders WHERE id = $1", json!([2])),
        json!([{ "note": HOSTILE }])
    );

    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) UPDATE orders SET amount = (SELECT count(*) FROM n)";
    let timed_out = &desk.perform(&[format!("{}\ntimeout: 1s", execute(endless, json!([])))], 1)[0];
    assert_says(&timed_out["failure"]["message"], "ran out of time");
    assert_eq!(all()[0], original[0]);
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
