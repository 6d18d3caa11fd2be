//! Amounts are shown, added up and limited in whole units, whatever unit the service takes.

use super::*;

fn bank(desk: &Desk, settings: &str) -> Recorder {
    let server = Recorder::start(|_, _| reply("200 OK", ""));
    desk.connect("bank", &format!("http --url {} --effect payment{settings}", server.url));
    server
}

/// Imports a plan that posts the body for each item.
fn paying(desk: &Desk, items: Value, body: Value, more: &str) -> String {
    let pay =
        step("http.request", json!({ "connection": "bank", "method": "POST", "url": "/pay", "body": body }));
    let list = named("due", "data.value", json!({ "value": items }));
    let steps = plan(&[list, format!("for_each: steps.due.output.value\n{pay}\n{more}")]);
    desk.import(&steps.replacen("Test plan", &format!("Test plan {}", fastrand::u64(..)), 1))
}

/// The check before an approval fetches the connection's address too.
fn paid(server: &Recorder) -> Vec<Value> {
    let payments = server.received().into_iter().filter(|request| request.target == "POST /pay");
    payments.map(|request| serde_json::from_str(&request.body).unwrap()).collect()
}

fn batch(desk: &Desk, plan: &str) -> Value {
    desk.approve(plan, &[]);
    desk.ok(&["batch", &desk.run(plan, 4)])
}

#[test]
fn a_name_or_the_connection_says_the_unit_and_the_currency_its_places() {
    for (settings, name, currency, cell, total) in [
        ("", "amount_cents", "gbp", "12770.00", "12771.49"),
        (" --amounts whole", "amountMinor", "GBP", "12770.00", "12771.49"),
        (" --amounts minor", "amount", "JPY", "1277000", "1277149"),
        (" --amounts minor", "amount", "kwd", "1277.000", "1277.149"),
        (" --amounts whole", "amount", "EUR", "1277000.00", "1277149.00"),
    ] {
        let desk = Desk::new();
        let server = bank(&desk, settings);
        let plan =
            paying(&desk, json!([1277000, 149]), json!({ name: "{{ item }}", "currency": currency }), "");
        let batch = batch(&desk, &plan);
        assert_eq!(batch["totals"], json!([{ "amount": total, "currency": currency.to_uppercase() }]));
        assert_eq!(batch["tables"][0]["columns"], json!(["Amount"]));
        assert_eq!((&batch["tables"][0]["rows"][0]["cells"][0], batch.get("notes")), (&json!(cell), None));
        desk.confirm(&desk.latest_run(), 0);
        assert_eq!(paid(&server)[1][name], 149);
    }
}

#[test]
fn only_money_is_added_up() {
    let desk = Desk::new();
    bank(&desk, " --amounts minor --currency eur");
    for (body, total) in [
        (
            json!({ "amount": "{{ item }}", "quantity": 3, "refund_application_fee": true, "price": "price_1" }),
            "12.50",
        ),
        (json!({ "refund": { "charge": "ch_1", "amount": "{{ item }}" }, "cost_center": 4100 }), "12.50"),
        (json!({ "lines": [{ "unit_price": "{{ item }}", "quantity": 3 }, { "amount": -50 }] }), "37.00"),
        (json!("charge=ch_1&amount={{ item }}"), "12.50"),
    ] {
        let batch = batch(&desk, &paying(&desk, json!([1250]), body, ""));
        assert_eq!(batch["totals"], json!([{ "amount": total, "currency": "EUR" }]));
        assert!(
            batch["tables"][0]["rows"][0]["cells"].as_array().unwrap().contains(&json!(total)),
            "{batch:#}"
        );
        assert_says(&batch["tables"][0]["rows"][0]["sentence"], &format!("(that is {total} EUR)"));
    }
}

#[test]
fn signed_limits_and_the_policy_count_whole_units() {
    let desk = Desk::new();
    let server = bank(&desk, " --amounts minor");
    desk.ok(&["policy", "add", "Never pay over 100"]);
    let body = json!({ "amount": "{{ item }}", "currency": "EUR" });
    let plan = paying(&desk, json!([2000, 1000, 7001]), body, "");
    desk.approve(&plan, &["--max-amount", "30"]);
    let run = desk.run(&plan, 4);
    assert_eq!(paid(&server).len(), 2);
    assert_says(&desk.call(&["approve", "--run", &run]).expect(3)["error"]["message"], "Never pay over 100");
}

const FROM_FILE: &str = "id: due\ntool: table.read\nwith: { path: due.csv }";
const FOR_ROWS: &str = "for_each: steps.due.output.rows\nitem_key: item.ref\non_failure: { then: skip }";

fn pay_row() -> String {
    let body = json!({ "invoice": "{{ item.ref }}", "amount_cents": "{{ item.cents }}", "currency": "EUR" });
    let with = json!({ "connection": "bank", "method": "POST", "url": "/pay", "body": body });
    format!("{FOR_ROWS}\n{}", step("http.request", with))
}

#[test]
fn a_row_that_is_removed_during_a_persons_step_is_not_paid_within_limits() {
    let desk = Desk::new();
    let server = bank(&desk, "");
    desk.write("due.csv", "ref,cents\nA1,1000\nB2,2000\n");
    let plan = desk.import(&plan(&[FROM_FILE, "id: look", &pay_row()]));
    desk.approve(&plan, &["--max-amount", "100", "--allow-field", "invoice"]);
    let run = desk.run(&plan, 4);
    desk.write("due.csv", "ref,cents\nA1,1000\n");
    desk.call(&["settle", &run, "look", "--as", "done"]).expect(4);
    assert_eq!((desk.waits(&run).as_str(), paid(&server).len()), ("file_changed", 0));
}

#[test]
fn what_format_9_paid_under_another_key_is_not_paid_again_and_is_listed_in_whole_units() {
    let desk = Desk::new();
    let server = Recorder::start(|request, _| {
        reply(if request.body.contains("7700") { "400 Bad Request" } else { "200 OK" }, "")
    });
    desk.connect("bank", &format!("http --url {} --effect payment", server.url));
    desk.write("due.csv", "ref,cents\n1001,1250\n1002,7700\n");
    let plan = desk.import(&plan(&[FROM_FILE, &pay_row()]));
    let limits = ["--max-amount", "100", "--allow-field", "invoice", "--read-again"];
    desk.approve(&plan, &limits);
    desk.run(&plan, 1);
    // The calls as that format recorded them, and the keys as they are read today.
    let as_then = "UPDATE events SET body = json_set(json_remove(body, '$.call.row'), '$.call.within_limits.paid', '1250')
        WHERE body ->> '$.call.row' IS NOT NULL";
    desk.database().execute(as_then, []).unwrap();
    desk.rehash();
    desk.ok(&["history", "rebuild"]);
    assert_says(&desk.text(&["register"]).into(), "Paid: 12.50 EUR");
    desk.write("due.csv", "ref,cents\nUSD1001,1250\nUSD1002,7700\n");

    desk.approve(&plan, &limits);
    let run = desk.run(&plan, 4);
    assert_says(&desk.show(&run)["waiting"][0]["message"], "may already have been done for 2 items");
    desk.fails(&["approve", "--run", &run], 3, "concerns");
    desk.ok(&["approve", "--run", &run, "--include", "2", "--leave-out", "1"]);
    desk.call(&["resume", &run]);
    let invoices: Vec<_> =
        paid(&server).into_iter().map(|it| it["invoice"].to_string().replace('"', "")).collect();
    assert_eq!(invoices, ["1001", "1002", "USD1002"]);
}

#[test]
fn an_amount_that_cannot_be_read_stops_the_batch() {
    let desk = Desk::new();
    for (settings, amount, why) in [
        (" --effect payment", json!("1,200.50"), "“1,200.50” in “amount” cannot be read"),
        (" --effect payment", json!(null), "is blank"),
        (" --effect payment", json!("n/a"), "cannot be read"),
        (" --effect payment --amounts minor", json!(19.99), "19.99 is not a whole number"),
        ("", json!("$12"), "cannot be read"),
    ] {
        let server = Recorder::start(|_, _| reply("200 OK", ""));
        desk.connect("bank", &format!("http --url {}{settings}", server.url));
        let plan = paying(&desk, json!([10, amount, 20]), json!({ "amount": "{{ item }}" }), "");
        desk.approve(&plan, &[]);
        let failure = &desk.show(&desk.run(&plan, 1))["failure"]["message"];
        ["Item 2", why].iter().for_each(|part| assert_says(failure, part));
        assert_eq!(paid(&server).len(), 0);
    }
    let body = json!({ "amount": "{{ item }}" });
    let going_on = batch(&desk, &paying(&desk, json!([10, "1,200.50"]), body, "on_failure: { then: skip }"));
    assert_says(&going_on["notes"][0], "1 item failed and will not go ahead. Item 2");
}

#[test]
fn without_a_unit_the_larger_reading_counts_and_the_approver_is_told() {
    let desk = Desk::new();
    bank(&desk, "");
    let saved = desk.ok(&["connection", "list"]);
    let fields: Vec<_> = saved[0].as_object().unwrap().keys().collect();
    assert_eq!(fields, ["name", "service", "secret", "max_calls_per_minute"]);
    let body = json!({ "amount": "{{ item }}" });
    let unsure = batch(&desk, &paying(&desk, json!([1250]), body.clone(), ""));
    assert_eq!(unsure["totals"][0]["amount"], "1250");
    assert_says(&unsure["notes"][0], "whether bank takes whole amounts or cents");
    assert_eq!(batch(&desk, &paying(&desk, json!([12.25]), body, "")).get("notes"), None);
}

#[test]
fn a_total_and_its_breakdown_count_once() {
    let desk = Desk::new();
    bank(&desk, " --amounts whole");
    let it = "{{ item }}";
    for (body, total) in [
        (json!({ "amount": it, "lines": [{ "amount": 40 }, { "amount": 20 }] }), "60"),
        (json!({ "amount": it, "total": it }), "60"),
        (
            json!({ "subtotal": 70, "discount": 20, "tax": 10, "total": it, "items": [{ "price": 35, "qty": 2 }] }),
            "60",
        ),
        (json!({ "amount": it, "fee": it }), "120"),
        (json!({ "payments": [{ "amount": it }, { "amount": it }] }), "120"),
        (json!({ "amount": it, "lines": [{ "amount": 500 }] }), "560"),
        (json!({ "fee_amount": 2, "principal": it }), "62"),
        (json!({ "unit_price": it, "hours": 100, "due_days": 30, "invoice": 1042 }), "6000"),
    ] {
        let batch = batch(&desk, &paying(&desk, json!([60]), body.clone(), ""));
        assert_eq!((&batch["totals"][0]["amount"], batch.get("notes")), (&json!(total), None), "{body}");
    }
}

#[test]
fn a_limit_covers_only_what_is_known_to_fit() {
    let (desk, it) = (Desk::new(), "{{ item }}");
    for (items, body, exit, payments) in [
        (json!([60]), json!({ "amount": it, "lines": [{ "amount": it }] }), 0, 1),
        (json!([50]), json!({ "price": it, "units": 10 }), 4, 0),
        (json!([2, 10]), json!({ "price": 50, "units": it }), 4, 1),
        (json!([2]), json!({ "amount": it, "extra": 5000 }), 4, 0),
        (json!(["EUR", "USD"]), json!({ "amount": "{{ item | length }}", "currency": it }), 4, 1),
    ] {
        let server = bank(&desk, " --amounts whole");
        let plan = paying(&desk, items, body.clone(), "");
        desk.approve(&plan, &["--max-amount", "100", "--allow-field", "body"]);
        desk.run(&plan, exit);
        assert_eq!(paid(&server).len(), payments, "{body}");
    }
}

#[test]
fn a_rule_says_what_it_counted_or_could_not() {
    let desk = Desk::new();
    bank(&desk, " --amounts whole");
    desk.ok(&["policy", "add", "Never pay over 1,000"]);
    for (body, why) in [
        (json!({ "fee_amount": 2, "principal": 5000 }), "come to 5002"),
        (json!({ "unit_price": 50, "hours": 100 }), "come to 5000"),
        (json!({ "amount": 2, "extra": 5000 }), "the number in “extra”"),
        (json!({ "fee": 50, "hours": 100 }), "the number in “hours”"),
    ] {
        let with = json!({ "connection": "bank", "method": "POST", "url": "/pay", "body": body });
        let plan = desk.import(&plan(&[step("http.request", with)]));
        assert_says(&desk.call(&["approve", &plan, "--version", "1"]).expect(3)["error"]["message"], why);
    }
}

#[test]
fn a_payment_that_the_service_turns_down_with_a_200_is_not_paid() {
    for (answer, exit) in [
        (json!({ "id": 1, "status": "declined" }), 1),
        (json!({ "id": 1, "status": "Rejected" }), 1),
        (json!({ "id": 1, "transactionStatus": "RJCT" }), 1),
        (json!({ "payment": { "id": 1, "state": "cancelled" } }), 1),
        (json!({ "id": 1, "status": "insufficient_funds" }), 1),
        (json!({ "id": 1, "status": "returned" }), 4),
        (json!({ "id": 1, "status": "pending" }), 0),
        (json!({ "id": 1, "status": "succeeded", "checks": { "address_status": "failed" } }), 0),
        (json!({ "id": 1, "status": "requires_capture", "last_payment_error": null }), 0),
        (
            json!({ "id": 1, "status": "requires_payment_method", "last_payment_error": { "code": "card_declined" } }),
            4,
        ),
        (json!({ "batch_header": { "batch_status": "DENIED" } }), 4),
        (json!({ "approved": false, "response_summary": "Insufficient Funds" }), 4),
        (json!({ "results": [{ "status": 400, "message": "bad" }] }), 4),
    ] {
        let (desk, server) = (Desk::new(), Recorder::start(move |_, _| reply("200 OK", &answer)));
        desk.connect("bank", &format!("http --url {} --effect payment", server.url));
        let body = json!({ "amount": "5.50", "currency": "EUR", "reference": "Declined last week" });
        let with = json!({ "connection": "bank", "method": "POST", "url": "/pay", "body": body });
        desk.perform(&[step("http.request", with)], exit);
    }
}

#[test]
fn a_reply_that_is_no_receipt_leaves_the_outcome_open() {
    let (desk, page) = (Desk::new(), "200 OK\r\nContent-Type: text/html");
    for (head, content, as_payment, as_change) in [
        (page, "<p>Back soon</p>", 4, 0),
        (page, r#"<form><input type="password"></form>"#, 4, 4),
        ("303 See\r\nLocation: /login?next=pay", "", 4, 4),
        ("303 See\r\nLocation: /home", "", 4, 0),
        ("207 Several", r#"{"results":[{"status":201},{"status":409}]}"#, 4, 4),
        ("207 Several", r#"{"results":[{"status":201}]}"#, 0, 0),
    ] {
        let server = Recorder::start(move |_, _| reply(head, content));
        for (effect, exit) in [("payment", as_payment), ("write", as_change)] {
            desk.connect("bank", &format!("http --url {} --effect {effect}", server.url));
            let with = json!({ "connection": "bank", "method": "POST", "url": "/x", "body": { "amount": 5, "currency": "EUR" } });
            desk.perform(&[step("http.request", with)], exit);
        }
    }
}
