//! APIs from their OpenAPI descriptions: against Prism, which checks each request, and against localstripe.

use super::helpers::{HOSTILE_ON_ONE_LINE, SECRET, Tools, assert_says, named, step};
use super::servers::{Background, Recorder, free_port, real_part, reply};
use crate::support::{Desk, column, plan};
use serde_json::{Value, json};
use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

const DESCRIPTION: &str = include_str!("../../fixtures/payments.openapi.yaml");

fn connect(desk: &Desk, url: &str) {
    fs::write(desk.root().join("api.yaml"), DESCRIPTION).unwrap();
    desk.connect_with_secret(
        "pay",
        &format!("openapi --description api.yaml --url {url} --amounts minor --currency EUR"),
    );
}

fn listening(command: &mut Command, port: u16) -> Background {
    Background::start(command).when("the server listens", || TcpStream::connect(("127.0.0.1", port)).is_ok())
}

fn classes(desk: &Desk) -> Vec<Value> {
    let tools = desk.ok(&["connection", "list"])[0]["service"]["tools"].take();
    tools.as_array().unwrap().iter().map(|tool| tool["effect"].clone()).collect()
}

#[test]
fn every_request_is_as_the_description_wants_it() {
    let (desk, port) = (Desk::new(), free_port());
    fs::write(desk.root().join("api.yaml"), DESCRIPTION).unwrap();
    let mut prism = Command::new(real_part("node/bin/node"));
    prism.arg(real_part("services/node_modules/.bin/prism")).current_dir(desk.root());
    let _prism = listening(
        prism.args(["mock", "api.yaml", "--errors", "-h", "127.0.0.1", "-p", &port.to_string()]),
        port,
    );
    connect(&desk, &format!("http://127.0.0.1:{port}"));
    assert_says(&desk.ok(&["connection", "test", "pay"])["message"], "5 operations. 1 more cannot be used");

    let steps = [
        step("api.pay.ListRefunds", json!({ "limit": 5 })),
        step("api.pay.CreateRefund", json!({ "charge": "ch_1", "amount": "{{ 12.50 * 100 }}" })),
        step("api.pay.customers_search", json!({ "ids": [1, 2], "tag": ["a b", "c"], "X-Region": "eu" })),
        step(
            "api.pay.UpdateCustomer",
            json!({ "id": 7, "body_id": "x", "name": "Ana", "phone": null, "parent": { "name": "Bo" } }),
        ),
        step("api.pay.delete_v1_customers_id", json!({ "id": "a/b c" })),
    ];
    let statuses: Vec<Value> =
        desk.perform(&steps, 0).iter().map(|step| step["output"]["status"].clone()).collect();
    assert_eq!(statuses, [200, 200, 204, 204, 204]);
    desk.assert_nowhere(SECRET);

    // Prism does look: this is what a request without its header gets.
    desk.connect_with_secret("raw", &format!("http --url http://127.0.0.1:{port}"));
    assert_says(
        &desk.refusal("http.request", json!({ "connection": "raw", "url": "/v1/customers?ids=1,2" })),
        "422",
    );
}

#[test]
fn classes_are_suggested_until_signed_and_the_description_is_pinned() {
    let (desk, server) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "{}")));
    connect(&desk, &server.url);
    let refund = [step("api.pay.CreateRefund", json!({ "charge": "ch_1", "amount": 1250 }))];
    let list = desk.import(&plan(&[step("api.pay.ListRefunds", json!({}))]));
    desk.fails(&["run", &list], 3, "approval_missing");
    assert_eq!(desk.check(&refund)["risk"], "critical");
    assert!(desk.text(&["plan", "check", "plan.md"]).contains("Nobody has said what “Create a refund” does"));
    let around = json!({ "method": "POST", "url": format!("{}/v1/refunds", server.url) });
    assert_eq!(desk.check(&[step("http.request", around)])["risk"], "critical");

    desk.ok(&["connection", "class", "pay", "--as-suggested"]);
    assert_eq!(classes(&desk), ["read", "payment", "read", "write", "delete"]);
    desk.run(&list, 0);
    desk.check(&refund);
    let shown = desk.text(&["plan", "check", "plan.md"]);
    let sentence = "Make a payment through pay: “Create a refund”, with amount 1250 and charge “ch_1” (that is 12.50 EUR)";
    assert!(shown.contains(sentence), "{shown}");
    assert_eq!(
        desk.ok(&["tools", "api.pay.CreateRefund"])["arguments"]["properties"]["charge"]["description"],
        "The charge to refund."
    );

    let (first, second) =
        (desk.approved(&plan(&refund)), desk.approved(&plan(&refund).replace("1250", "99")));
    let update = desk.approved(&plan(&[step("api.pay.UpdateCustomer", json!({ "id": "7", "name": "Ana" }))]));
    fs::write(desk.root().join("api.yaml"), DESCRIPTION.replace("/v1/refunds:", "/v1/payouts:")).unwrap();
    desk.run(&first, 0);
    let sent = server.received().pop().unwrap();
    assert_eq!((sent.target.as_str(), sent.body.as_str()), ("POST /v1/refunds", "charge=ch_1&amount=1250"));
    assert_says(&desk.ok(&["connection", "test", "pay"])["message"], "2 have changed");

    desk.ok(&["connection", "refresh", "pay"]);
    assert_eq!(classes(&desk)[..3], [Value::Null, Value::Null, json!("read")]);
    desk.fails(&["run", &second], 3, "approval_setup_changed");
    desk.run(&update, 0);
}

#[test]
fn a_value_stays_one_part_of_the_address_and_a_blank_one_is_never_sent() {
    let (desk, server) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "{}")));
    connect(&desk, &server.url);
    let delete = "api.pay.delete_v1_customers_id";
    desk.output(delete, json!({ "id": HOSTILE_ON_ONE_LINE.replace("{{ 7 * 7 }}", "/../?a#") }));
    let target = server.received().pop().unwrap().target;
    assert!(
        target.starts_with("DELETE /v1/customers/O%27Neil") && target.matches(['/', '?', '#']).count() == 3,
        "{target}"
    );

    let before = server.received().len();
    for id in ["", " ", ".."] {
        desk.write("id.txt", id);
        let read = named("id", "file.read", json!({ "path": "id.txt" }));
        let steps = desk.perform(&[read, step(delete, json!({ "id": "{{ steps.id.output.text }}" }))], 1);
        assert_says(
            &steps[1]["failure"]["message"],
            if id == ".." { "would go elsewhere" } else { "is blank" },
        );
    }
    let problems = desk.check(&[step("api.pay.CreateRefund", json!({ "charge": "ch_1", "amout": 5 }))]);
    assert!(problems.to_string().contains("Did you mean “amount”?"), "{problems}");
    assert_eq!(server.received().len(), before);
}

#[test]
fn a_description_at_an_address_says_where_the_service_is_and_never_gets_the_key() {
    let server = Recorder::start(|request, _| {
        let parameters = json!([
            { "name": "ids", "in": "query", "type": "array", "items": { "type": "integer" } },
            { "name": "note", "in": "body", "schema": { "type": "array" } },
        ]);
        let swagger = json!({
            "swagger": "2.0", "host": request.headers["host"], "basePath": "/v2", "schemes": ["http"],
            "securityDefinitions": { "key": { "type": "apiKey", "in": "header", "name": "X-Key" } },
            "paths": { "/notes": { "post": { "operationId": "addNotes", "parameters": parameters } } },
        });
        reply("200 OK", swagger)
    });
    let desk = Desk::new();
    desk.connect_with_secret("old", &format!("openapi --description {}/swagger.json", server.url));
    desk.output("api.old.addNotes", json!({ "ids": [1, 2], "body": ["a"] }));
    let received = server.received();
    let sent = received.last().unwrap();
    assert_eq!((sent.target.as_str(), sent.body.as_str()), ("POST /v2/notes?ids=1,2", r#"["a"]"#));
    assert!(received.iter().all(|it| it.headers.contains_key("x-key") != it.target.contains("swagger")));
}

#[test]
fn lists_in_a_form_and_large_ids_go_as_described() {
    let (desk, server) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "{}")));
    let list = json!({ "type": "array", "items": { "type": "string" } });
    let form = json!({
        "schema": { "properties": { "plain": list, "deep": list, "bars": list, "note": { "type": "string" } } },
        "encoding": { "deep": { "style": "deepObject" }, "bars": { "style": "pipeDelimited" } },
    });
    let post = json!({
        "operationId": "send",
        "parameters": [{ "name": "id", "in": "path", "schema": { "type": "integer", "format": "int64" } }],
        "requestBody": { "content": { "application/x-www-form-urlencoded": form } },
    });
    let description = json!({ "openapi": "3.1.0", "paths": { "/notes/{id}": { "post": post } } });
    fs::write(desk.root().join("api.json"), description.to_string()).unwrap();
    desk.connect("notes", &format!("openapi --description api.json --url {}", server.url));

    let with = json!({ "id": "9007199254740993", "bars": ["e", "f"], "deep": ["c", "d"], "note": "x&y", "plain": ["a", "b"] });
    desk.output("api.notes.send", with);
    let sent = server.received().pop().unwrap();
    assert_eq!(sent.target, "POST /notes/9007199254740993");
    assert_eq!(sent.body, "bars=e%7Cf&deep[]=c&deep[]=d&note=x%26y&plain=a&plain=b");
    let checked = desk.check(&[step("api.notes.send", json!({ "id": 1, "bars": ["e|f"] }))]);
    assert_says(&checked["problems"][0]["message"], "as several values");
}

#[test]
fn a_description_that_cannot_be_used_is_explained() {
    let desk = Desk::new();
    let two = DESCRIPTION.replace("servers: [", "servers: [{ url: \"https://sandbox.example.com\" }, ");
    for (text, cause) in [
        ("<!doctype html><p>API: {reference}: x", "it is a web page"),
        (r#"{"info": {"name": "A Postman collection"}, "item": []}"#, "not an OpenAPI description"),
        (&DESCRIPTION.replace("info: {", "info: {{"), "cannot be read as YAML"),
        (&two, "https://sandbox.example.com or https://payments.example.com"),
    ] {
        fs::write(desk.root().join("api.yaml"), text).unwrap();
        let refused =
            desk.call(&["connection", "add", "pay", "openapi", "--description", "api.yaml"]).expect(1);
        assert_says(&refused["error"]["message"], cause);
    }
}

fn stripe(port: u16, request: &str, form: &str) -> Value {
    let (mut stream, mut reply) = (TcpStream::connect(("127.0.0.1", port)).unwrap(), String::new());
    let kind = "Content-Type: application/x-www-form-urlencoded";
    let head = format!("Authorization: Bearer sk_test_1\r\n{kind}\r\nContent-Length: {}", form.len());
    write!(stream, "{request} HTTP/1.0\r\n{head}\r\n\r\n{form}").unwrap();
    stream.read_to_string(&mut reply).unwrap();
    serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
}

#[test]
fn the_refund_job_pays_nobody_twice_when_the_refunds_fill_several_pages() {
    const CHARGES: usize = 26;
    const REFUNDED: usize = 14;
    let (desk, port) = (Desk::new(), free_port());
    // Its own command listens on every address, and keeps its data in a file that all its copies share.
    let serve = format!(
        "from aiohttp import web; from localstripe import resources, server\n\
         resources.Store.dump_to_disk = lambda self: None\nweb.run_app(server.app, host='127.0.0.1', port={port})"
    );
    let _server = listening(Command::new(real_part("localstripe/bin/python")).args(["-c", &serve]), port);
    let mut reported = String::from("charge,amount\n");
    for at in 0..CHARGES {
        let card = "card[number]=4242424242424242&card[exp_month]=12&card[exp_year]=2099&card[cvc]=123";
        let card = stripe(port, "POST /v1/tokens", card)["card"]["id"].take();
        let form = format!("amount={}&currency=eur&source={}", 1050 + at * 100, card.as_str().unwrap());
        let charge = stripe(port, "POST /v1/charges", &form)["id"].as_str().unwrap().to_owned();
        reported += &format!("{charge},{}.50\n", 10 + at);
        if at < REFUNDED {
            stripe(port, "POST /v1/refunds", &format!("charge={charge}"));
        }
    }
    desk.write("reported.csv", reported);
    connect(&desk, &format!("http://127.0.0.1:{port}"));
    fs::write(desk.root().join("secret"), "sk_test_9f8e7d6c5b4a").unwrap();
    desk.ok(&["connection", "class", "pay", "--as-suggested"]);

    let join = |left: &str, right: &str| json!({ "left": format!("{{{{ steps.{left} }}}}"), "right": format!("{{{{ steps.{right}.output.json.data }}}}"), "on": ["charge"], "keep": "unmatched" });
    let refund = json!({ "charge": "{{ item.charge }}", "amount": "{{ item.amount * 100 }}" });
    let job = desk.import(&plan(&[
        named("reported", "table.read", json!({ "path": "reported.csv" })),
        named("before", "api.pay.ListRefunds", json!({})),
        named("due", "table.join", join("reported.output.rows", "before")),
        format!(
            "for_each: steps.due.output.rows\nitem_key: item.charge\n{}",
            step("api.pay.CreateRefund", refund)
        ),
        named("after", "api.pay.ListRefunds", json!({})),
        format!("{}\ncheck: output.count == 0", step("table.join", join("reported.output.rows", "after"))),
    ]));
    let outcome = desk.ok(&["rehearse", &job]);
    assert_says(&outcome["headline"], "Pays 360.00 EUR in 12 refunds");
    desk.approve(&job, &["--bind-rehearsal"]);
    let steps = desk.show(&desk.run(&job, 0))["steps"].take();
    assert_eq!([&steps[1]["output"]["pages"], &steps[4]["output"]["pages"]], [2, 3]);

    let refunds = stripe(port, "GET /v1/refunds?limit=100", "")["data"].take();
    let charges: std::collections::HashSet<&str> = column(&refunds, "charge").into_iter().collect();
    let total: u64 = refunds.as_array().unwrap().iter().map(|it| it["amount"].as_u64().unwrap()).sum();
    assert_eq!((refunds.as_array().unwrap().len(), charges.len(), total), (CHARGES, CHARGES, 59_800));
}
