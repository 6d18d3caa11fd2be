//! Signing what a plan will really do.

use super::*;
use serde_json::json;

fn bank() -> (Desk, Server) {
    let server = Server::start(|path, _| Answer {
        body: json!({ "id": format!("ref{}", path.replace('/', "-")), "text": "a\nb" }).to_string(),
        ..200.into()
    });
    (desk_with_bank(&server), server)
}

fn notify(server: &Server, note: &str) -> String {
    let url = format!("{}/told/{{{{ item.id }}}}", server.url.replace("127.0.0.1", "localhost"));
    format!(
        "id: tell\ntool: http.request\nwith: {{ method: POST, url: \"{url}\", body: {{ note: \"{note}\" }} }}"
    )
}

/// Reads `due.csv`, and for each row pays and then sends a note.
fn pay_and_tell(server: &Server, note: &str) -> String {
    let pay = "id: pay\ntool: http.request\n\
        with: { connection: bank, method: POST, url: \"/pay/{{ item.id }}\", body: { amount: \"{{ item.amount }}\" } }";
    let each =
        group("id: each\nfor_each: steps.due.output.rows\nitem_key: item.id", &[pay, &notify(server, note)]);
    let each: String = each.lines().skip(3).map(|line| format!("{line}\n")).collect();
    plan(&["id: due\ntool: table.read\nwith: { path: due.csv }"]) + &each
}

#[test]
fn an_outcome_has_every_item_with_totals_by_currency_and_where_each_amount_comes_from() {
    let (desk, server) = bank();
    let shop = rusqlite::Connection::open(desk.folder().join("shop.db")).unwrap();
    let rows = "(1, 1200.5, 'EUR'), (2, 300, 'USD'), (3, 20, 'EUR'), (4, 5, 'EUR')";
    shop.execute_batch(&format!("CREATE TABLE due (id, owed, currency); INSERT INTO due VALUES {rows}"))
        .unwrap();
    desk.ok(&[
        "connection",
        "add",
        "shop",
        "sqlite",
        "--path",
        desk.folder().join("shop.db").to_str().unwrap(),
    ]);
    desk.write("open.csv", "id\n1\n2\n3\n9\n");
    let steps = |column: &str, amount: &str| {
        plan(&[
            "id: open\ntool: table.read\nwith: { path: open.csv }".into(),
            format!("id: due\ntool: db.query\nwith: {{ connection: shop, sql: \"SELECT id, currency, {column} AS amount FROM due\" }}"),
            "id: both\ntool: table.join\nwith: { left: \"{{ steps.open.output.rows }}\", right: \"{{ steps.due.output.rows }}\", on: [id] }".into(),
            format!(
                "id: pay\nfor_each: steps.both.output.rows\nitem_key: item.id\ntool: http.request\nwith: {{ connection: bank, \
                 method: POST, url: /pay, body: {{ amount: \"{{{{ {amount} }}}}\", currency: \"{{{{ item.currency }}}}\" }} }}"
            ),
        ])
    };
    let origin = |outcome: &Value| {
        let deciding = outcome["effects"][0]["deciding"].as_array().unwrap();
        id(deciding.iter().find(|it| it["pointer"] == "/body/amount").unwrap(), "origin")
    };
    let plan = desk.import(&steps("owed", "item.amount"));
    let outcome = desk.ok(&["rehearse", &plan]);
    assert_eq!(outcome["headline"], "Pays 1,220.50 EUR and 300.00 USD in 3 payments.");
    assert_eq!(
        outcome["totals"],
        json!([
            { "effect": "payment", "count": 2, "amount": "1220.50", "currency": "EUR" },
            { "effect": "payment", "count": 1, "amount": "300.00", "currency": "USD" },
        ])
    );
    assert_eq!(column(&outcome["effects"], "item"), ["1", "2", "3"]);
    assert_eq!(origin(&outcome), "copied from owed in the database shop");
    let stages = &outcome["funnels"][0]["stages"];
    assert_eq!(json!([stages[0]["count"], stages[1]["count"], stages[1]["dropped"]]), json!([4, 3, 1]));

    desk.revise(&plan, &steps("owed * 10", "item.amount"));
    let revised = desk.ok(&["rehearse", &plan]);
    assert_eq!(origin(&revised), "worked out as owed * 10, from the database shop");
    assert!(!revised["difference"].as_array().unwrap().is_empty());
    desk.revise(&plan, &steps("owed", "item.amount * 10"));
    let tenfold = origin(&desk.ok(&["rehearse", &plan]));
    assert!(tenfold.starts_with("worked out as") && tenfold.contains("10"), "{tenfold}");

    let raised = |text: String| {
        desk.revise(&plan, &text);
        desk.ok(&["rehearse", &plan])["concerns"].to_string()
    };
    let honest = steps("owed", "item.amount");
    let swapped = raised(honest.replace("id, currency,", "id, 'GBP' AS currency,"));
    assert!(
        swapped.contains("3 payments are in GBP because the plan says so, not the database."),
        "{swapped}"
    );
    let round = honest.replace("steps.both.output.rows", "steps.due.output.rows");
    let round = raised(round.replace("body: {", "body: { of: \"{{ steps.both.output.count }}\","));
    assert!(round.contains("Step 3 picks rows out, but only their number is used."), "{round}");
    assert!(server.calls().is_empty());
}

#[test]
fn one_signature_covers_a_reference_and_an_unticked_item_loses_all_its_effects() {
    let (desk, server) = bank();
    write_due(&desk, [11, 12, 13]);
    let plan = desk.import(&pay_and_tell(&server, "Yours is {{ steps.pay.output.json.id }}."));
    let effects = desk.ok(&["rehearse", &plan])["effects"].take();
    assert_eq!(effects[1]["with"]["body"]["note"], "Yours is ‹id from step 2.1›.");
    desk.fails(&["approve", &plan, "--version", "1", BIND, ACCEPT, "--leave-out", "9"], 2, "unknown_item");
    desk.fails(&["approve", &plan, "--version", "1", "--leave-out", "2"], 2, "usage");
    let approval = desk.approve(&plan, &[BIND, ACCEPT, "--leave-out", "2"]);
    let run = desk.run(&plan, 0);
    assert_eq!((called(&server, "/pay/"), called(&server, "/told/")), (vec![11, 13], vec![11, 13]));
    let statement: Value =
        serde_json::from_str(&id(&desk.ok(&["signature", &approval]), "statement")).unwrap();
    let signed = &statement["subject"]["approval"];
    assert_eq!(
        (&signed["grants"][0]["outcome"]["left_out"], &signed["stakes"]["paid"]),
        (&json!([2]), &json!("24.50"))
    );

    // The retry's outcome has only what is left, and that starts unticked.
    desk.ok(&["retry", &run, BIND, ACCEPT, "--include", "2"]);
    assert_eq!(called(&server, "/told/"), [11, 13, 12]);
    desk.ok(&["verify"]);
}

#[test]
fn a_blank_that_brings_more_than_a_reference_is_asked_about() {
    let (desk, server) = bank();
    write_due(&desk, [11]);
    let plan = desk.import(&pay_and_tell(&server, "Yours is {{ steps.pay.output.json.text }}."));
    desk.approve(&plan, &[BIND, ACCEPT]);
    let run = desk.run(&plan, 4);
    assert!(id(&desk.show(&run)["waiting"][0], "message").contains("is not in the signed outcome"));
    assert_eq!((called(&server, "/pay/"), called(&server, "/told/")), (vec![11], vec![]));
}

#[test]
fn no_reply_fills_in_a_payment_after_it_is_signed() {
    let (desk, server) = bank();
    let quote = "id: q\ntool: http.request\nwith: { connection: bank, method: POST, url: /pay/1, body: { amount: 1 } }";
    let pay = "tool: http.request\nwith: { connection: bank, method: POST, url: /pay/2, \
        body: { amount: 100, ziel: \"{{ steps.q.output.json.id }}\" } }";
    let plan = desk.import(&plan(&[quote, pay]));
    desk.approve(&plan, &[BIND, ACCEPT]);
    desk.run(&plan, 4);
    assert_eq!(called(&server, "/pay/"), [1]);
}

#[test]
fn a_run_whose_connection_was_removed_no_longer_says_that_it_needs_a_signature() {
    let (desk, _server) = bank();
    write_due(&desk, [11]);
    let run = desk.run(&desk.approved(&refunds("item_key: item.id")), 4);
    desk.ok(&["connection", "remove", "bank"]);
    assert_eq!(desk.show(&run)["waiting"], json!([]));
    assert_eq!(column(&desk.ok(&["inbox"]), "kind"), ["paused"]);
    desk.fails(&["approve", "--run", &run], 2, "nothing_to_approve");
}

#[test]
fn moved_data_stops_the_run_before_its_first_effect_and_one_signature_goes_on() {
    let (desk, server) = bank();
    write_due(&desk, [11, 12, 13]);
    let plan = desk.import(&refunds("item_key: item.id"));
    desk.approve(&plan, &[BIND, ACCEPT, "--leave-out", "2"]);
    desk.write("due.csv", "id,amount\n11,11.25\n12,12.25\n13,14.25\n");
    let run = desk.run(&plan, 4);
    assert_eq!((desk.waits(&run).as_str(), called(&server, "/pay/")), ("source_changed", vec![]));
    assert!(id(&desk.show(&run)["waiting"][0], "message").contains("has changed since it was signed"));
    desk.ok(&["approve", "--run", &run, ACCEPT]);
    desk.ok(&["resume", &run]);
    assert_eq!(called(&server, "/pay/"), [11, 13]);
}

#[test]
fn a_file_that_moves_again_while_the_run_waits_is_not_paid_as_it_was() {
    let (desk, server) = bank();
    write_due(&desk, [11, 12, 13]);
    let plan = desk.import(&refunds("item_key: item.id"));
    desk.approve(&plan, &[BIND, ACCEPT]);
    write_due(&desk, [11, 12, 13, 14]);
    let run = desk.run(&plan, 4);
    write_due(&desk, [11, 12]);
    desk.ok(&["approve", "--run", &run, ACCEPT]);
    desk.call(&["resume", &run]);
    assert_eq!((desk.waits(&run).as_str(), called(&server, "/pay/")), ("file_changed", vec![]));
}

#[test]
fn data_that_moves_under_a_later_item_is_found_before_the_first_is_paid() {
    let server = Server::start(|path, before| Answer {
        body: json!({ "owed": if path == "/owed/2" && before > 0 { 70 } else { 7 } }).to_string(),
        ..200.into()
    });
    let desk = desk_with_bank(&server);
    let ask = "id: ask\ntool: http.request\nwith: { connection: bank, url: \"/owed/{{ item }}\" }";
    let pay = "tool: http.request\nwith: { connection: bank, method: POST, url: \"/pay/{{ item }}\", \
        body: { amount: \"{{ steps.ask.output.json.owed }}\" } }";
    let plan = desk.import(&group("for_each: [1, 2]", &[ask, pay]));
    desk.approve(&plan, &[BIND, ACCEPT]);
    assert_eq!(desk.waits(&desk.run(&plan, 4)), "source_changed");
    assert!(called(&server, "/pay/").is_empty());
}

#[test]
fn an_item_that_will_fail_is_listed_and_the_others_go_ahead() {
    let (desk, server) = bank();
    desk.write("due.csv", "id,amount\n11,5\n,6\n13,7\n");
    let plan = desk.import(&refunds("on_failure: { then: skip }"));
    let outcome = desk.ok(&["rehearse", &plan]);
    assert_eq!(outcome["headline"], "Pays 12 in 2 payments. 1 item will fail.");
    assert_eq!(outcome["failures"][0]["number"], 2);
    desk.approve(&plan, &[BIND, ACCEPT]);
    desk.run(&plan, 1);
    assert_eq!(called(&server, "/pay/"), [11, 13]);
}

#[test]
fn where_the_outcome_is_not_known_the_run_asks_and_an_approval_point_still_holds() {
    let (desk, server) = bank();
    let pay = |amount: &str| {
        format!(
            "tool: http.request\nwith: {{ connection: bank, method: POST, url: /pay/1, body: {{ amount: \"{amount}\" }} }}"
        )
    };
    let after_person = desk.import(&plan(&[
        "id: sum\nowner: Test Approver".into(),
        "id: due\ntool: table.read\nwith: { path: due.csv }".into(),
        pay("{{ steps.due.output.rows[0].amount }}"),
        format!("approval: true\n{}", log("paid")),
    ]));
    let headline = id(&desk.ok(&["rehearse", &after_person]), "headline");
    assert!(
        headline.ends_with("What step 3 does cannot be known yet, so the run asks again there."),
        "{headline}"
    );
    desk.approve(&after_person, &[BIND, ACCEPT]);
    let run = desk.run(&after_person, 4);
    write_due(&desk, [11]);
    desk.call(&["settle", &run, "1", "--as", "done"]).expect(4);
    assert_eq!((desk.waits(&run).as_str(), server.calls().len()), ("run_time_values", 0));
    // Now all is known, so this signature answers the approval point too.
    desk.ok(&["approve", "--run", &run, BIND, ACCEPT]);
    desk.ok(&["resume", &run]);
    assert_eq!((server.calls().len(), desk.logged()), (1, vec!["paid".to_owned()]));

    let checked =
        desk.import(&plan(&["owner: Test Approver".into(), format!("approval: true\n{}", pay("5"))]));
    desk.approve(&checked, &[BIND, ACCEPT]);
    let run = desk.run(&checked, 4);
    desk.call(&["settle", &run, "1", "--as", "done"]).expect(4);
    assert_eq!(desk.waits(&run), "approval_point");
}

#[test]
fn the_run_uses_the_answer_that_was_signed_and_does_not_ask_the_model_again() {
    let model = Server::start(|_, before| {
        Answer {
        body: json!({ "choices": [{ "message": { "content": format!("Answer {before}") }, "finish_reason": "stop" }] }).to_string(),
        ..200.into()
    }
    });
    let desk = Desk::new();
    desk.ok(&[
        "connection",
        "add",
        "writer",
        "model",
        "--url",
        &format!("{}/v1", model.url),
        "--model",
        "m",
        "--is-read",
    ]);
    let ask = "id: ask\ntool: llm.generate\nwith: { connection: writer, prompt: Mood }";
    let plan = desk.import(&plan(&[ask, &log("{{ steps.ask.output.text }}")]));
    desk.ok(&["rehearse", &plan]);
    desk.approve(&plan, &[BIND, ACCEPT]);
    desk.run(&plan, 0);
    assert_eq!((desk.logged(), model.calls().len()), (vec!["Answer 0".to_owned()], 1));
}

#[test]
fn a_policy_is_tested_against_what_the_outcome_pays() {
    let (desk, server) = bank();
    desk.ok(&["policy", "add", "Payments over 30 need two people"]);
    write_due(&desk, [11, 12, 13]);
    let plan = desk.import(&refunds(""));
    assert_eq!(desk.ok(&["approve", &plan, "--version", "1", BIND, ACCEPT])["state"], "incomplete");
    desk.fails(&["run", &plan], 3, "policy");
    desk.approve(&plan, &[BIND, ACCEPT, "--leave-out", "3"]);
    desk.run(&plan, 0);
    assert_eq!(called(&server, "/pay/"), [11, 12]);
}

#[test]
fn ticks_are_kept_and_the_totals_and_the_table_follow_them() {
    use countersign_core::runs::{OutcomeWork, Spend};
    use countersign_model::outcome::view::{EffectQuery, NewRun, OutcomeOf};
    let (desk, server) = bank();
    write_due(&desk, [9, 12, 100]);
    let plan = desk.import(&pay_and_tell(&server, "Paid"));
    let of = OutcomeOf::Plan(NewRun { plan: plan.as_str().into(), ..NewRun::default() });
    let runs = countersign_core::api::Desk::open(&desk.home()).unwrap().runs();
    let work_out = || runs.work_out(&of, Spend::Nothing, &OutcomeWork::default()).unwrap().0;
    runs.tick(&work_out().reference, &[2], false).unwrap();
    write_due(&desk, [12, 9, 100]);
    let open = work_out();
    assert_eq!(open.summary().headline, "Pays 109.50 in 2 payments and sends 2 requests.");

    let query = EffectQuery {
        step: "pay".into(),
        sort: Some(1),
        descending: true,
        limit: 2,
        ..EffectQuery::default()
    };
    let page = open.page(&query);
    let rows: Vec<_> = page.rows.iter().map(|row| (row.cells.join(" "), row.ticked)).collect();
    assert_eq!(rows, [("100 100.25 /pay/100 100.25".into(), true), ("12 12.25 /pay/12 12.25".into(), false)]);
    assert_eq!((page.total, open.page(&EffectQuery { search: "9.25".into(), ..query }).items), (3, vec![2]));
    open.export("pay", &desk.folder().join("out.csv")).unwrap();
    assert!(desk.read("out.csv").unwrap().contains("No: unticked"));

    let cancelled = OutcomeWork::default();
    cancelled.cancel();
    assert_eq!(runs.work_out(&of, Spend::Nothing, &cancelled).err().unwrap().code, "cancelled");
}

#[test]
fn a_table_and_a_database_show_their_rows_before_and_after() {
    use countersign_core::runs::{OutcomeWork, Spend};
    use countersign_model::outcome::view::{NewRun, OutcomeOf};
    let desk = Desk::new();
    let path = desk.folder().join("shop.db");
    let shop = rusqlite::Connection::open(&path).unwrap();
    shop.execute_batch("CREATE TABLE due (id, owed, at); INSERT INTO due VALUES (1, 5, 0), (2, 7, 0)")
        .unwrap();
    desk.ok(&["connection", "add", "shop", "sqlite", "--path", path.to_str().unwrap()]);
    desk.write("list.csv", "name,price\nnut,1\nbolt,2\n");
    let plan = desk.import(&plan(&[
        "tool: db.execute\nwith: { connection: shop, sql: \"UPDATE due SET owed = owed * 2, at = random() WHERE owed > 6\" }",
        "tool: table.write\nwith: { path: list.csv, overwrite: true, rows: [{ name: nut, price: 1 }, { name: bolt, price: 3 }] }",
    ]));
    let of = OutcomeOf::Plan(NewRun { plan: plan.as_str().into(), ..NewRun::default() });
    let runs = countersign_core::api::Desk::open(&desk.home()).unwrap().runs();
    let open = runs.work_out(&of, Spend::Nothing, &OutcomeWork::default()).unwrap().0;
    let [update, write] = [0, 1].map(|row| json!(open.outcome.effects[row].preview)["rows"].take());
    assert_eq!((&update[0]["before"], &update[0]["after"][1]), (&json!(["2", "7", "0"]), &json!("14")));
    assert_eq!(write, json!([{ "before": ["bolt", "2"], "after": ["bolt", "3"] }]));

    // What the statement writes differs each time. Only other rows are another outcome.
    desk.approve(&plan, &[BIND, ACCEPT, "--runs", "2"]);
    desk.run(&plan, 0);
    assert_eq!(desk.waits(&desk.run(&plan, 4)), "source_changed");
}

#[test]
fn an_unticked_item_is_known_by_its_key_and_a_table_that_keeps_it_is_pointed_at() {
    let (desk, server) = bank();
    write_due(&desk, [11, 12, 13]);
    let each = |list: &str| format!("for_each: steps.{list}.output.rows\nitem_key: item.id\n");
    let plan = desk.import(&plan(&[
        "id: due\ntool: table.read\nwith: { path: due.csv }".into(),
        "id: ids\ntool: table.read\nwith: { path: due.csv, columns: [id] }".into(),
        each("due")
            + "tool: http.request\nwith: { connection: bank, method: POST, url: \"/pay/{{ item.id }}\", \
               body: { amount: \"{{ item.amount }}\" } }",
        each("ids") + &notify(&server, "Paid"),
        "tool: table.write\nwith: { path: paid.csv, rows: \"{{ steps.due.output.rows }}\" }".into(),
    ]));
    assert_eq!(column(&desk.ok(&["rehearse", &plan])["concerns"], "kind"), ["new_host"]);
    desk.approve(&plan, &[BIND, ACCEPT, "--leave-out", "2"]);
    desk.run(&plan, 0);
    assert_eq!((called(&server, "/pay/"), called(&server, "/told/")), (vec![11, 13], vec![11, 13]));
    let seen = desk.text(&["register", "--format", "csv"]);
    assert!(
        seen.contains("Step 5 uses the whole list, so it may still include what you unticked: 12."),
        "{seen}"
    );
}

#[test]
fn a_cell_that_was_edited_after_the_signature_is_not_overwritten() {
    let desk = Desk::new();
    desk.write("due.csv", "id,amount\n1,5\n2,6\n");
    let update = "tool: table.update\nwith: { path: due.csv, rows: [{ id: 1, amount: 9 }], key: [id] }";
    let plan = desk.import(&plan(&[update]));
    desk.approve(&plan, &[BIND]);
    desk.write("due.csv", "id,amount\n1,777\n2,6\n");
    let run = desk.run(&plan, 4);
    assert!(id(&desk.show(&run)["waiting"][0], "message").contains("777"), "{}", desk.show(&run)["waiting"]);
    assert_eq!(desk.read("due.csv").unwrap(), "id,amount\n1,777\n2,6\n");
}

#[test]
fn a_list_that_loses_a_row_does_not_seem_to_change_those_below_it() {
    let (desk, _server) = bank();
    desk.write("due.csv", "id,amount,note\n11,11.25,a\n12,12.25,b\n13,13.25,c\n");
    let mark = "3. Mark them\n   ```yaml step\n   tool: table.update\n   \
        with: { path: due.csv, rows: \"{{ steps.pay.output.items }}\", key: [id], set: { note: Paid } }\n   ```\n";
    let plan = desk.import(&(refunds("item_key: item.id") + mark));
    desk.approve(&plan, &[BIND, ACCEPT, "--leave-out", "2"]);
    desk.write("due.csv", "id,amount,note\n11,11.25,a\n12,12.25,b\n13,14.25,c\n");
    let told = id(&desk.show(&desk.run(&plan, 4))["waiting"][0], "message");
    assert!(told.contains("from 24.50 to 25.50") && !told.contains("12 to 13"), "{told}");
}
