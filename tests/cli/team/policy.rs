//! Rules in the gate.

use super::*;
use crate::a2a::served::{Served, state};
use crate::agents::client::Client;
use crate::tools::helpers::{Tools, assert_says, step};
use serde_json::json;
use std::fs;

#[test]
fn nobody_approves_their_own_version_whichever_way_it_came_in() {
    let asker = person("Asker");
    let other = joined(&asker, "Other", &[]);
    let signed_before = asker.approved(&plan(&[log("before")]));
    asker.ok(&["policy", "add", NOT_OWN]);
    asker.fails(&["run", &signed_before], 3, "policy");

    // Calling oneself an agent changes nothing, and an agent cannot start it either.
    let mut agent = Client::start(&asker, &[]);
    agent.fails("start_run", json!({ "plan": signed_before }), "policy");
    let steps = [log("one"), format!("approval: true\n{}", log("two"))];
    let by_agent = id(&agent.ok("submit_plan", json!({ "markdown": plan(&steps) })), "plan");
    for plan in [&signed_before, &by_agent] {
        asker.fails(&["approve", plan, "--version", "1"], 3, "own_version");
    }

    // Nor does the same person's second computer.
    let laptop = joined(&asker, "Somebody Else", &["--person", "Asker"]);
    let request = send(&asker, &by_agent, &[]);
    laptop.fails(
        &["decide", &id(&laptop.ok(&["open", &request]), "request"), "--as", "approve"],
        3,
        "own_version",
    );

    asker.ok(&["open", &decide(&other, &request, &["approve"])]);
    let run = asker.run(&by_agent, 4);
    asker.fails(&["approve", "--run", &run], 3, "own_version");
    asker.ok(&["open", &decide(&other, &written(&asker, &["send", "--run", &run]).1, &["approve"])]);
    asker.ok(&["resume", &run]);
    assert_eq!(asker.logged(), ["one", "two"]);

    // The rule holds on every member's computer, and only an administrator lifts it.
    other.fails(&["approve", &other.import(&plan(&[log("theirs")])), "--version", "1"], 3, "own_version");
    other.fails(&["policy", "remove", NOT_OWN], 3, "not_administrator");
    asker.ok(&["verify"]);
}

#[test]
fn a_batch_is_judged_by_its_total_and_one_person_counts_once() {
    let asker = person("Asker");
    asker.ok(&["team", "set", "Asker", "--group", "finance"]);
    asker.ok(&["policy", "add", TWO_FROM_FINANCE]);
    let (laptop, other) =
        (joined(&asker, "Asker", &["--person", "Asker"]), joined(&asker, "Other", &["--group", "Finance"]));
    let bank = bank(&asker);
    asker.write("due.csv", "amount\n400\n401\n402\n");
    let each = format!("for_each: steps.due.output.rows\n{}", pay("{{ item.amount }}"));
    let run =
        asker.run(&asker.approved(&plan(&["id: due\ntool: table.read\nwith: { path: due.csv }", &each])), 4);

    let request = written(&asker, &["send", "--run", &run]).1;
    assert_eq!(asker.ok(&["approve", "--run", &run])["state"], "incomplete");
    asker.fails(&["approve", "--run", &run], 3, "already_signed");
    asker.fails(&["open", &decide(&laptop, &request, &["approve"])], 3, "already_signed");
    asker.call(&["resume", &run]).expect(4);
    // Approving a workflow also tests its connections.
    let paid = || bank.calls().iter().filter(|path| *path == "/pay").count();
    assert_eq!(paid(), 0);
    asker.ok(&["open", &decide(&other, &request, &["approve"])]);
    asker.ok(&["resume", &run]);
    assert_eq!(paid(), 3);
}

#[test]
fn rules_forbid_shorten_and_deny_what_they_cannot_judge() {
    let desk = Desk::new();
    let bank = bank(&desk);
    desk.fails(&["policy", "add", "Be careful"], 2, "rule");
    desk.ok(&["policy", "add", "never pay over 100"]);
    desk.ok(&["policy", "add", "Critical approvals last at most an hour"]);
    desk.fails(&["approve", &desk.import(&plan(&[pay("a lot")])), "--version", "1"], 2, "step_cannot_run");
    for steps in [vec![pay("60"), pay("50")], vec![bank.post("/pay")]] {
        desk.fails(&["approve", &desk.import(&plan(&steps)), "--version", "1"], 3, "policy_denies");
    }
    let small = desk.import(&plan(&[pay("60")]));
    let approval = desk.ok(&["approve", &small, "--version", "1", "--expires", "7d"]);
    let hours = "SELECT round((julianday(?2) - julianday(?1)) * 24, 3)";
    let times = [id(&approval, "signed_at"), id(&approval, "expires_at")];
    assert_eq!(desk.database().query_row(hours, times, |row| row.get::<_, f64>(0)).unwrap(), 1.0);

    // A rule that is added while a run is under way stops its next effect.
    let holdup = Holdup::start();
    let child = desk.spawn(&["run", &desk.approved(&plan(&[holdup.server.post("/slow"), pay("5")]))]);
    holdup.await_call();
    desk.ok(&["policy", "add", "Never pay"]);
    holdup.release();
    let run = id(&finish(child).expect(4), "run");
    desk.fails(&["approve", "--run", &run], 3, "policy_denies");
    desk.fails(&["run", &small], 3, "policy");
    assert!(bank.calls().is_empty());
    desk.ok(&["policy", "remove", "Never pay"]);
    desk.ok(&["resume", &run]);
    assert_eq!(bank.calls().len(), 1);
}

#[test]
fn the_ban_on_own_versions_holds_for_goals_schedules_and_tasks() {
    let asker = person("Asker");
    let other = joined(&asker, "Other", &[]);
    asker.ok(&["policy", "add", NOT_OWN]);
    let only_the_other_signs = |plan: &str| {
        asker.fails(&["approve", plan, "--version", "1"], 3, "own_version");
        let before = asker.logged();
        asker.ok(&["worker", "--once"]);
        assert_eq!(asker.logged(), before);
        asker.ok(&["open", &decide(&other, &send(&asker, plan, &[]), &["approve"])]);
    };

    let done = json!({"text": "It is logged", "tool": "file.read", "with": {"path": "log.txt"}, "check": "output.text != ''"});
    let goal = json!({"objective": "Log it", "done_condition": done, "plans": [plan(&[log("goal")])]});
    fs::write(asker.root().join("goal.yaml"), goal.to_string()).unwrap();
    let goal = id(&asker.ok(&["goal", "import", "goal.yaml"]), "goal");
    only_the_other_signs(&id(&asker.call(&["goal", "run", &goal]).expect(4)["stop"], "plan"));
    wait_until("the worker has carried the goal on", || {
        asker.ok(&["worker", "--once"]);
        asker.ok(&["goal", "show", &goal])["status"] == "completed"
    });
    assert_eq!(asker.logged(), ["goal"]);

    let scheduled = asker.import(&plan(&[log("scheduled")]));
    let schedule =
        id(&asker.ok(&["schedule", "add", &scheduled, "--when", "every day at 09:00"]), "schedule");
    let sign = ["schedule", "sign", &schedule, "--version", "1", "--until", "2099-12-31", "--runs", "5"];
    asker.fails(&sign, 3, "own_version");
    assert_eq!(asker.ok(&["schedule", "show", &schedule])["state"], "needs_signature");

    let served = Served::start(&asker);
    let task = served.talk(&[&plan(&[log("task")]).replace("Test plan", "From afar"), "all", "yes"]);
    assert_eq!(state(&task), "auth_required");
    only_the_other_signs(&id(&asker.ok(&["task", "list"])[0], "waits_as_plan"));
    wait_until("the task's plan has run", || asker.logged() == ["goal", "task"]);
}

#[test]
fn a_restore_keeps_the_people_and_rules_of_today() {
    let [asker, first, _] = team(&[]);
    let backup = id(&asker.ok(&["backup", "now"]), "folder");
    asker.ok(&["policy", "add", NOT_OWN]);
    let plan = plan(&[log("later")]);
    let before = asker.ok(&["team", "show"]);
    asker.ok(&["backup", "restore", &backup]);
    assert_eq!(asker.ok(&["team", "show"]), before);
    let plan = asker.import(&plan);
    asker.fails(&["approve", &plan, "--version", "1"], 3, "own_version");
    asker.ok(&["open", &decide(&first, &send(&asker, &plan, &[]), &["approve"])]);
    asker.ok(&["verify"]);
}

const DELETE: &str = "Never delete";
const PERMISSIONS: &str = "Never change permissions";

/// Nothing here is run, so no server listens.
fn desk_under(rule: &str) -> Desk {
    let desk = Desk::new();
    fs::write(desk.root().join("lite.db"), "").unwrap();
    desk.connect("lite", "sqlite --path lite.db");
    desk.connect("server", "postgres --host 127.0.0.1 --database shop --user shop --no-tls");
    desk.ok(&["policy", "add", rule]);
    desk
}

fn sql(connection: &str, sql: &str) -> String {
    step("db.execute", json!({ "connection": connection, "sql": sql }))
}

fn command(network: bool) -> String {
    step("shell.run", json!({ "argv": ["rm", "old.csv"], "network": network }))
}

#[track_caller]
fn denial(desk: &Desk, step: &str) -> Value {
    let mut ended = desk.call(&["approve", &desk.import(&plan(&[step])), "--version", "1"]);
    assert_eq!(ended.json["error"]["code"], "policy_denies", "{step}\n{:#}", ended.json);
    ended.json["error"]["message"].take()
}

#[test]
fn every_way_of_deleting_falls_under_the_ban() {
    let desk = desk_under(DELETE);
    for text in [
        "WITH gone AS (DELETE FROM a RETURNING id) INSERT INTO b SELECT id FROM gone",
        "WITH gone AS (DELETE FROM a RETURNING id) SELECT count(*) FROM gone",
        "MERGE INTO a USING b ON a.id = b.id WHEN MATCHED THEN DELETE",
        "EXPLAIN ANALYZE DELETE FROM a",
        "EXPLAIN (ANALYZE) DELETE FROM a",
        "ALTER TABLE a ADD note text, DROP COLUMN amount",
        "GRANT SELECT ON a TO ana; TRUNCATE a",
        "CREATE RULE r AS ON INSERT TO a DO ALSO DELETE FROM b",
        "CREATE TRIGGER t AFTER INSERT ON a FOR EACH ROW EXECUTE FUNCTION wipe()",
        "CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM a'",
        "CREATE TABLE c (id integer DEFAULT wipe())",
        "INSERT INTO b SELECT * FROM wipe()",
        "UPDATE a SET id = public.lower(id)",
        "CALL tidy()",
        "DROP OWNED BY ana",
    ] {
        denial(&desk, &sql("server", text));
    }
    for text in [
        "UPDATE OR REPLACE a SET id = 1",
        "INSERT OR REPLACE INTO a VALUES (1)",
        "REPLACE INTO a VALUES (1)",
        "WITH one AS (SELECT 1) REPLACE INTO a SELECT * FROM one",
        "CREATE TRIGGER t AFTER INSERT ON a BEGIN DELETE FROM b; END",
        "CREATE TABLE c (id INTEGER UNIQUE ON CONFLICT REPLACE)",
        "CREATE TABLE c (id INTEGER, UNIQUE (id) ON CONFLICT REPLACE)",
    ] {
        denial(&desk, &sql("lite", text));
    }
    for request in [
        json!({ "method": "DELETE", "url": "http://127.0.0.1/orders/1" }),
        json!({ "method": "POST", "url": "http://127.0.0.1/orders/1?_method=delete" }),
        json!({ "method": "POST", "url": "http://127.0.0.1/1", "body": { "_method": "DELETE" } }),
    ] {
        denial(&desk, &step("http.request", request));
    }
    assert_says(&denial(&desk, &command(false)), "cannot tell what a command does in step 1");
    let block = sql("server", "DO $$ BEGIN DELETE FROM a; END $$");
    assert_says(&denial(&desk, &block), "cannot tell what a block of code does");

    desk.approved(&plan(&[
        sql(
            "server",
            "UPDATE a SET note = lower('DELETE FROM a'), at = now() WHERE id = ANY(ARRAY[1]) -- drop",
        ),
        sql(
            "server",
            "INSERT INTO a VALUES (1, current_date) ON CONFLICT (id) DO UPDATE SET at = excluded.at",
        ),
        sql("server", "MERGE INTO a USING b ON a.id = b.id WHEN MATCHED THEN UPDATE SET x = round(b.x, 2)"),
        sql("server", "CREATE TABLE c (id serial REFERENCES a ON DELETE CASCADE); GRANT DELETE ON c TO ana"),
        sql(
            "lite",
            "CREATE TRIGGER t AFTER DELETE ON a BEGIN INSERT INTO b VALUES (replace('a', 'a', 'b')); END",
        ),
        step("http.request", json!({ "method": "POST", "url": "http://127.0.0.1/orders" })),
    ]));
}

#[test]
fn every_way_of_changing_permissions_falls_under_the_ban() {
    let desk = desk_under(PERMISSIONS);
    for text in [
        "DELETE FROM a; GRANT ALL ON a TO ana",
        "ALTER TABLE a OWNER TO ana",
        "ALTER TABLE a DISABLE ROW LEVEL SECURITY",
        "ALTER SCHEMA shop OWNER TO ana",
        "REASSIGN OWNED BY ana TO ben",
        "DROP ROLE ana",
        "UPDATE pg_authid SET rolsuper = true",
        "DO $$ BEGIN GRANT ALL ON a TO ana; END $$",
    ] {
        denial(&desk, &sql("server", text));
    }
    denial(&desk, &command(false));
    desk.approved(&plan(&[sql("server", "DELETE FROM a"), sql("lite", "REINDEX")]));
}

#[test]
fn a_call_falls_under_all_that_it_does_and_only_what_it_can_reach() {
    let desk = desk_under("Never change data");
    denial(&desk, &sql("lite", "DELETE FROM a"));
    denial(&desk, &step("file.delete", json!({ "path": "old.csv" })));

    let desk = desk_under("Never pay over 100");
    denial(&desk, &command(true));
    desk.approved(&plan(&[command(false)]));
    desk.connect("ledger", "sqlite --path lite.db --effect payment");
    let signed_before = desk.approved(&plan(&[sql("lite", "UPDATE OR REPLACE a SET id = 1")]));
    desk.ok(&["policy", "remove", "Never pay over 100"]);
    desk.ok(&["policy", "add", DELETE]);
    denial(&desk, &sql("ledger", "DELETE FROM payments"));
    desk.fails(&["run", &signed_before], 3, "policy");
}

#[test]
fn the_approvers_computer_applies_a_ban_that_the_sender_has_not_heard_of() {
    let admin = person("Admin");
    let asker = joined(&admin, "Asker", &[]);
    let request = send(&asker, &asker.import(&plan(&[command(false)])), &[]);
    admin.ok(&["policy", "add", DELETE]);
    admin.fails(
        &["decide", &id(&admin.ok(&["open", &request]), "request"), "--as", "approve"],
        3,
        "policy_denies",
    );
}

#[test]
fn a_command_takes_the_signatures_that_a_deletion_takes() {
    let desk = desk_under("Deletions need two people");
    let plan = desk.import(&plan(&[command(false)]));
    assert_eq!(desk.ok(&["approve", &plan, "--version", "1"])["state"], "incomplete");
}

fn post(path: &str, body: Value) -> String {
    step("http.request", json!({ "method": "POST", "url": format!("http://127.0.0.1{path}"), "body": body }))
}

#[test]
fn a_request_that_says_it_deletes_falls_under_the_ban() {
    let desk = desk_under(DELETE);
    for (path, body, word) in [
        ("/customers/5/delete", json!({}), "delete"),
        ("/v1/contacts:batchDelete", json!({}), "contacts:batchDelete"),
        ("/invoice?operation=delete", json!({}), "delete"),
        ("/batch", json!({ "items": [{ "action": "remove_line" }] }), "remove_line"),
        ("/invoices/5", json!({ "Status": "DELETED" }), "Status"),
        ("/graphql", json!({ "query": "mutation { customerDelete(id:5){id} }" }), "customerDelete"),
        ("/soap", json!("<Body><urn:delete><id>5</id></urn:delete></Body>"), "urn:delete"),
    ] {
        assert_says(&denial(&desk, &post(path, body)), &format!("“{word}” in the request in step 1"));
    }
    desk.approved(&plan(&[
        post("/deliveries?include_deleted=true", json!({ "note": "Please delete my data", "delete": false })),
        post("/graphql", json!({ "query": "mutation { noteAdd(text: \"delete ) it\") { canDelete } }" })),
    ]));
}

#[test]
fn a_request_that_says_it_changes_permissions_falls_under_the_ban() {
    let desk = desk_under(PERMISSIONS);
    denial(&desk, &post("/files/1/permissions", json!({})));
    denial(&desk, &post("/projects/1:setIamPolicy", json!({})));
    denial(&desk, &post("/users/5", json!({ "role": "admin" })));
    denial(&desk, &post("/graphql", json!({ "query": "mutation { grantAccess(id: 5) { id } }" })));
    desk.approved(&plan(&[
        step("http.request", json!({ "method": "GET", "url": "http://127.0.0.1/files/1/permissions" })),
        post("/oauth/access_token", json!({ "grant_type": "client_credentials" })),
        post("/grants/5/shares", json!({ "messages": [{ "role": "user" }] })),
    ]));
}

#[test]
fn harmless_sqlite_passes_the_ban_and_a_refusal_names_the_words() {
    let desk = desk_under(DELETE);
    desk.approved(&plan(&[
        sql("lite", "update a set x = 1 where code not glob '[0-9]*'"),
        sql("lite", "update a set x = 1 where status isnull"),
        sql("lite", "update a not indexed set x = replace(x, 'a', 'b') where x not match 'c'"),
    ]));
    let unreadable = sql("lite", "update or replace a set x = 1 where x not match 'c'");
    let message = denial(&desk, &unreadable);
    assert_says(&message, "not match");
    assert_says(&message, "in step 1");
}
