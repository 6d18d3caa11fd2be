//! After "It happened", a person supplies what later steps need of the result.

use crate::support::*;
use serde_json::{Value, json};

/// Loses the reply to `/pay` and `/pay/b`. `/find` has the refund.
fn desk_with_bank() -> (Desk, Server) {
    let bank = Server::start(|path, _| {
        let (status, body) = match path {
            "/pay" | "/pay/b" => (500, json!({"id": "an error's id"})),
            "/find" => (200, json!({"data": [{"id": "re_9"}]})),
            other => (200, json!({"id": format!("re{}", other.replace('/', "_"))})),
        };
        Answer { status, headers: vec![("content-type", "application/json".into())], body: body.to_string() }
    });
    let desk = Desk::new();
    desk.ok(&["connection", "add", "bank", "http", "--url", &bank.url, "--get-is-read"]);
    (desk, bank)
}

fn post(url: &str) -> String {
    format!("tool: http.request\nwith: {{ connection: bank, method: POST, url: \"{url}\" }}")
}

/// Says that the step happened, and gives the fields that the run then asks for.
fn it_happened(desk: &Desk, run: &str) -> Value {
    let mut ended = desk.call(&["settle", run, "pay", "--as", "done"]).expect(4);
    assert_eq!(desk.waits(run), "result_missing");
    ended["waiting"][0]["fields"].take()
}

#[test]
fn the_person_types_what_later_steps_use_and_the_record_says_so() {
    let (desk, bank) = desk_with_bank();
    let uses = log("{{ steps.pay.output.json.id }} {{ steps.pay.output.json.fees[0].net_amount * 2 }}");
    let run = desk.run(&desk.approved(&plan(&[format!("id: pay\n{}", post("/pay")), uses])), 4);
    let fields = it_happened(&desk, &run);
    assert_eq!(column(&fields, "name"), ["json.fees.0.net_amount", "json.id"]);
    assert_eq!(column(&fields, "label"), ["Fees 1 net amount", "ID"]);
    assert_eq!(fields[0]["needed_by"], "Step 2 (Work item 2)");
    assert_eq!(desk.ok(&["inbox"])[0]["reason"], "result_missing");

    let supply = ["supply", &run, "pay", "--value", "json.id=007"];
    desk.fails(&supply, 2, "missing_field");
    desk.fails(&[&supply[..], &["--value", "other=1"]].concat(), 2, "unknown_field");
    desk.fails(&["supply", &run, "pay", "--look-up"], 2, "cannot_look_up");
    let ended = desk.ok(&[&supply[..], &["--value", "json.fees.0.net_amount=21"]].concat());
    assert_eq!((desk.logged(), bank.calls().len()), (vec!["007 42".into()], 1));
    assert!(
        ended["audit"]["differed"].to_string().contains("lost its result, and Test Approver supplied it")
    );
    assert_eq!(desk.show(&run)["steps"][0]["is_supplied"], true);
    desk.fails(&supply, 2, "not_waiting");

    desk.ok(&["erase", &run]);
    assert!(!desk.show(&run).to_string().contains("net_amount\":21"));
    assert_eq!(desk.ok(&["verify"])["ok"], true);
}

#[test]
fn the_verifying_read_finds_it() {
    let (desk, bank) = desk_with_bank();
    let pay = format!(
        "id: pay\n{}\nverify: {{ tool: http.request, with: {{ connection: bank, url: /find }} }}",
        post("/pay")
    );
    let run = desk.run(&desk.approved(&plan(&[pay, log("{{ steps.pay.output.json.id }}")])), 4);
    it_happened(&desk, &run);
    desk.ok(&["supply", &run, "1", "--look-up"]);
    assert_eq!(
        (desk.logged(), bank.calls()),
        (vec!["re_9".into()], ["/pay", "/find", "/find"].map(String::from).into())
    );
}

#[test]
fn an_item_is_asked_for_what_is_read_from_the_gathered_results() {
    let (desk, _bank) = desk_with_bank();
    let each = format!("id: pay\nfor_each: [a, b, c]\n{}", post("/pay/{{ item }}"));
    let all = log("{{ steps.pay.output.results | map(attribute='json') | map(attribute='id') | join(',') }}");
    let run = desk.run(&desk.approved(&plan(&[each, all])), 4);
    desk.sign_and_resume(&run, 4);
    assert_eq!(column(&it_happened(&desk, &run), "name"), ["json.id"]);
    desk.ok(&["supply", &run, "pay#2", "--value", "json.id=typed"]);
    assert_eq!(desk.logged(), ["re_pay_a,typed,re_pay_c"]);
}

#[test]
fn what_only_an_undo_needs_is_asked_for_only_in_a_rollback() {
    let (desk, bank) = desk_with_bank();
    let undo = "undo: { tool: http.request, with: { connection: bank, method: POST, url: \"/undo/{{ output.json.id }}\" } }";
    let run = desk.run(&desk.approved(&plan(&[format!("id: pay\n{}\n{undo}", post("/pay"))])), 4);
    desk.ok(&["settle", &run, "pay", "--as", "done"]);
    desk.call(&["rollback", &run]).expect(4);
    desk.call(&["supply", &run, "pay", "--value", "json.id=re_1"]).expect(4);
    desk.sign_and_resume(&run, 1);
    assert_eq!((bank.calls()[1].as_str(), &desk.show(&run)["status"]), ("/undo/re_1", &json!("rolled_back")));
}

#[test]
fn a_value_that_a_step_cannot_use_is_asked_for_again_by_the_next_run() {
    let (desk, bank) = desk_with_bank();
    let plan = desk
        .approved(&plan(&[format!("id: pay\n{}", post("/pay")), log("{{ steps.pay.output.json.fee - 1 }}")]));
    let first = desk.run(&plan, 4);
    it_happened(&desk, &first);
    desk.call(&["supply", &first, "pay", "--value", "json.fee=none"]).expect(1);
    desk.approve(&plan, &[]);
    desk.ok(&["supply", &desk.run(&plan, 4), "pay", "--value", "json.fee=3"]);
    assert_eq!((desk.logged(), bank.calls().len()), (vec!["2".into()], 1));
}

#[test]
fn an_unknown_outcome_of_an_earlier_run_is_not_called_done() {
    let (desk, _bank) = desk_with_bank();
    let plan =
        desk.approved(&plan(&[format!("id: pay\n{}", post("/pay")), log("{{ steps.pay.output.json.id }}")]));
    desk.ok(&["cancel", &desk.run(&plan, 4)]);
    desk.approve(&plan, &[]);
    let run = desk.run(&plan, 4);
    let shown = desk.show(&run);
    assert_eq!(
        (&shown["steps"][0]["status"], &shown["steps"][0]["kept_from"]),
        (&json!("outcome_unknown"), &Value::Null)
    );
    assert_eq!(shown["audit"]["differed"], json!(["Step 1 has an unknown outcome."]));
    let replay = desk.text(&["replay", &run]);
    assert!(replay.contains("with an unknown outcome") && !replay.contains("taken over"), "{replay}");
    it_happened(&desk, &run);
    assert!(desk.show(&run)["steps"][0]["kept_from"].is_string());
}
