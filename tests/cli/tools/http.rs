mod allowances;
mod keys;
mod money;
mod pages;
mod wire;

use super::helpers::{
    FROM_SOURCE, HOSTILE, HOSTILE_ON_ONE_LINE, SECRET, Tools, assert_says, named, retried, step,
};
use super::servers::{Background, ClosedPort, Recorder, free_port, make_certificates, reply};
use crate::support::{Desk, Ended, id, plan};
use serde_json::{Value, json};
use std::net::TcpStream;
use std::process::Command;

fn post(url: &str) -> String {
    retried(&step("http.request", json!({ "method": "POST", "url": url })))
}

#[test]
fn only_what_provably_did_not_happen_is_sent_again() {
    let desk = Desk::new();
    let cases = [
        (reply("429 Slow\r\nRetry-After: 0", ""), 0, "completed", 2),
        (reply("503 Busy\r\nRetry-After: 0", ""), 4, "outcome_unknown", 1),
        (String::new(), 4, "outcome_unknown", 1),
        ("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nhalf".into(), 4, "outcome_unknown", 1),
        (reply("422 No", json!({ "error": { "message": "Too late" } })), 1, "failed", 1),
        (reply("303 Done\r\nLocation: /receipt", ""), 0, "completed", 1),
    ];
    for (first, exit, status, requests) in cases {
        let server =
            Recorder::start(move |_, before| if before == 0 { first.clone() } else { reply("200 OK", "") });
        let shown = &desk.perform(&[post(&server.url)], exit)[0];
        assert_eq!(
            (shown["status"].as_str(), server.received().len()),
            (Some(status), requests),
            "{shown:#}"
        );
        assert!(!server.received()[0].headers.contains_key("idempotency-key"));
        if status == "failed" {
            assert_eq!(shown["output"]["status"], 422);
            assert_says(&shown["failure"]["message"], "It said: Too late");
        }
    }
    let closed = ClosedPort::new();
    assert_eq!(desk.perform(&[post(&format!("http://127.0.0.1:{}", closed.port))], 1)[0]["attempts"], 3);
}

#[test]
fn a_service_that_honours_the_key_gets_the_same_one_again() {
    let desk = Desk::new();
    let server =
        Recorder::start(
            |_, before| if before == 0 { String::new() } else { reply("200 OK", json!({ "id": 7 })) },
        );
    desk.connect("pay", &format!("http --url {}/v1 --effect payment --honours-idempotency-key", server.url));
    let refund = retried(&step(
        "http.request",
        json!({ "connection": "pay", "method": "post", "url": "/refunds", "body": { "amount": 20 } }),
    ));
    let steps = desk.perform(&[refund.clone(), refund], 0);
    assert_eq!(steps[0]["output"]["json"]["id"], 7);
    assert_eq!(
        steps[0]["sentence"],
        format!("Make a payment through pay: send a request to {}/v1/refunds, with amount 20", server.url)
    );
    let keys: Vec<String> =
        server.received().iter().map(|request| request.headers["idempotency-key"].clone()).collect();
    assert!(keys.len() == 3 && keys[0] == keys[1] && keys[1] != keys[2], "{keys:?}");
}

#[test]
fn a_request_reaches_only_the_host_that_was_signed() {
    let (desk, other) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "")));
    let elsewhere = other.url.clone();
    let server = Recorder::start(move |request, _| match request.target.as_str() {
        "GET /moved" => reply("302 Found\r\nLocation: /here", ""),
        "GET /here" => reply("200 OK", "arrived"),
        _ => reply(&format!("307 Moved\r\nLocation: {elsewhere}"), ""),
    });
    assert_eq!(
        desk.output("http.request", json!({ "url": format!("{}/moved", server.url) }))["text"],
        "arrived"
    );
    assert_says(&desk.perform(&[post(&server.url)], 1)[0]["failure"]["message"], "another host");

    desk.connect_with_secret("api", &format!("http --url {}/v1 --get-is-read", server.url));
    for url in [other.url.as_str(), "../admin", "/%2e%2e/admin"] {
        let steps = [
            named("url", "data.value", json!({ "value": url })),
            step(
                "http.request",
                json!({ "connection": "api", "url": "{{ steps.url.output.value | safe }}" }),
            ),
        ];
        assert_says(&desk.perform(&steps, 1)[1]["failure"]["message"], "not under the connection's address");
    }
    assert_eq!((other.received().len(), server.received().len()), (0, 3));
}

#[test]
fn the_class_comes_from_the_connection() {
    let desk = Desk::new();
    desk.connect("open", "http --url https://open.invalid");
    desk.connect("bank", "http --url https://bank.invalid --effect payment --get-is-read");
    for (with, risk) in [
        (json!({ "url": "https://open.invalid" }), "high"),
        (json!({ "connection": "open", "url": "/" }), "high"),
        (json!({ "connection": "bank", "url": "/" }), "low"),
        (json!({ "connection": "bank", "url": "/", "body": "x" }), "critical"),
        (json!({ "connection": "bank", "url": "/", "method": "POST" }), "critical"),
        (json!({ "url": "https://bank.invalid/pay", "method": "POST" }), "critical"),
    ] {
        assert_eq!(desk.check(&[step("http.request", with.clone())])["risk"], risk, "{with}");
    }
}

#[test]
fn an_amount_filled_in_at_run_time_is_asked_about_unless_it_fits_a_limit() {
    let (desk, server) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "")));
    desk.write("due.csv", "customer,due\nana,20.50\n");
    let body = json!({ "refundAmount": "{{ steps.due.output.rows[0].due }}" });
    let steps = [
        named("due", "table.read", json!({ "path": "due.csv" })),
        step("http.request", json!({ "method": "POST", "url": server.url, "body": body })),
    ];
    let plan = desk.import(&plan(&steps));
    desk.approve(&plan, &["--max-amount", "20"]);
    desk.ok(&["cancel", &desk.run(&plan, 4)]);
    assert_eq!(server.received().len(), 0);
    desk.approve(&plan, &["--max-amount", "21"]);
    desk.run(&plan, 0);
    assert_eq!(server.received()[0].body, r#"{"refundAmount":20.50}"#);
}

#[test]
fn a_filled_in_value_stays_text_in_a_header_an_address_and_a_body() {
    let (desk, server) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "")));
    let note = json!({ "note": FROM_SOURCE });
    let with = json!({ "method": "POST", "url": server.url, "headers": { "X-Note": FROM_SOURCE }, "query": note, "body": note });
    desk.perform(&[desk.hostile_source(), step("http.request", with)], 4);
    desk.confirm(&desk.latest_run(), 0);
    let request = &server.received()[0];
    assert_eq!((request.headers["x-note"].as_str(), request.headers.get("bcc")), (HOSTILE_ON_ONE_LINE, None));
    assert!(
        request.target.starts_with("POST /?note=O%27Neil+%22x%22%3B+DROP+TABLE+orders%3B+--%0D%0ABcc"),
        "{}",
        request.target
    );
    assert_eq!(serde_json::from_str::<Value>(&request.body).unwrap()["note"], HOSTILE);
}

#[test]
fn a_secret_that_a_server_echoes_is_stored_and_shown_nowhere() {
    let desk = Desk::new();
    let server = Recorder::start(|request, _| {
        let key = &request.headers["authorization"];
        let spellings = [key.replace('/', "\\/"), key.replace('/', "%2F").replace('+', "%2B")];
        let status = if request.target.ends_with("/fine") { "200 OK" } else { "401 No" };
        reply(
            &format!("{status}\r\nX-Echo: {key}"),
            format!(r#"{{"message": "bad {}", "{}": 1}}"#, spellings[0], spellings[1]),
        )
    });
    desk.connect_with_secret("bearer", &format!("http --url {}", server.url));
    desk.connect_with_secret("basic", &format!("http --url {} --user ana", server.url));
    let call = |connection, url| step("http.request", json!({ "connection": connection, "url": url }));
    let steps = desk.perform(&[call("bearer", "/fine"), call("basic", "/fine"), call("bearer", "/bad")], 1);
    assert_eq!(steps[0]["output"]["json"], json!({ "message": "bad Bearer [secret]", "Bearer [secret]": 1 }));
    assert_says(&steps[2]["failure"]["message"], "bad Bearer [secret]");

    let sent: Vec<String> =
        server.received().iter().map(|request| request.headers["authorization"].clone()).collect();
    assert_eq!(sent[..2], [format!("Bearer {SECRET}"), "Basic YW5hOnNrL2xpdmUrOWY4ZTdkNmM1YjRh".into()]);
    let shown = json!([
        steps,
        desk.call(&["connection", "test", "bearer"]).expect(1),
        desk.ok(&["connection", "list"])
    ]);
    for part in ["9f8e7d6c5b4a", "OWY4ZTdkNmM1YjRh"] {
        assert!(!shown.to_string().contains(part), "{shown:#}");
        desk.assert_nowhere(part);
    }
}

#[test]
fn https_needs_a_certificate_that_this_computer_trusts() {
    let (desk, port) = (Desk::new(), free_port());
    make_certificates(desk.root());
    let mut server = Command::new("openssl");
    server.args([
        "s_server",
        "-www",
        "-cert",
        "server.pem",
        "-key",
        "server.key",
        "-accept",
        &format!("127.0.0.1:{port}"),
    ]);
    let _server = Background::start(server.current_dir(desk.root()))
        .when("it listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
    desk.connect("site", &format!("http --url https://127.0.0.1:{port} --get-is-read"));
    let with = json!({ "connection": "site", "url": "/" });
    assert_says(&desk.refusal("http.request", with.clone()), "certificate");

    let mut trusting = desk.command(&["run", &desk.import(&plan(&[step("http.request", with)])), "--json"]);
    let ended = Ended::of(trusting.env("SSL_CERT_FILE", desk.root().join("authority.pem")).output().unwrap());
    assert_eq!(desk.show(&id(&ended.expect(0), "run"))["steps"][0]["output"]["status"], 200);
}
