//! What goes out is what was shown, and what comes back is read as its sender meant it.

use super::*;
use std::io::{Read, Write};
use std::net::TcpListener;

/// A server that answers every request with these header lines and bytes.
fn answering(head: &'static str, body: Vec<u8>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            assert!(stream.read(&mut [0; 8192]).unwrap() > 0);
            let head = format!("HTTP/1.1 200 OK\r\n{head}\r\nContent-Length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
        }
    });
    url
}

#[test]
fn the_address_that_is_shown_is_the_one_that_is_sent() {
    let (desk, server) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "")));
    let query = json!({ "ids": [1, "a&b"], "created": { "gte": 5 }, "note": "#1 é" });
    let with =
        json!({ "method": "DELETE", "url": format!("{}/my orders?all=no", server.url), "query": query });
    let shown = &desk.perform(&[step("http.request", with)], 0)[0];
    let sent = "/my%20orders?all=no&ids[]=1&ids[]=a%26b&created[gte]=5&note=%231+%C3%A9";
    assert_eq!(server.received()[0].target, format!("DELETE {sent}"));
    assert_says(&shown["sentence"], &format!("{}{sent}", server.url));
}

#[test]
fn an_address_that_would_lose_a_part_is_refused() {
    let (desk, server) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "")));
    desk.connect("shop", &format!("http --url {} --get-is-read", server.url));
    let cases = [
        ("/orders/#1001", "never sent"),
        ("/orders/7/..", "elsewhere"),
        ("/orders/%2E/7", "elsewhere"),
        ("/orders\\7", "backslash"),
        ("/orders/10\n01", "line break"),
    ];
    for (url, why) in cases {
        let steps = [
            named("url", "data.value", json!({ "value": url })),
            step(
                "http.request",
                json!({ "connection": "shop", "url": "{{ steps.url.output.value | safe }}" }),
            ),
        ];
        assert_says(&desk.perform(&steps, 1)[1]["failure"]["message"], why);
    }
    let none = json!({ "connection": "shop", "url": "/orders", "method": "DELETE", "query": { "ids": [] } });
    assert!(desk.check(&[step("http.request", none)]).to_string().contains("is an empty list"));
    assert_eq!(server.received().len(), 0);
}

#[test]
fn a_form_spells_out_its_lists_and_nested_fields() {
    let (desk, server) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "")));
    let body = json!({ "events": ["paid", "a b"], "metadata": { "order": "A1" }, "lines": [{ "sku": "x", "n": 2 }], "tags": [] });
    let headers = json!({ "content-type": "Application/X-WWW-Form-Urlencoded" });
    desk.output(
        "http.request",
        json!({ "method": "POST", "url": server.url, "headers": headers, "body": body }),
    );
    assert_eq!(
        server.received()[0].body,
        "events[]=paid&events[]=a+b&metadata[order]=A1&lines[0][sku]=x&lines[0][n]=2&tags="
    );
}

#[test]
fn a_reply_is_decoded_as_it_declares() {
    let desk = Desk::new();
    std::fs::write(desk.root().join("name"), r#"{"name": "Müller 5 €"}"#).unwrap();
    let packed = Command::new("gzip").args(["-c", "name"]).current_dir(desk.root()).output().unwrap().stdout;
    let twice = answering("Content-Encoding: gzip", packed.repeat(2));
    let both = r#"{"name": "Müller 5 €"}"#.repeat(2);
    assert_eq!(desk.output("http.request", json!({ "url": twice }))["text"], both);
    let wide = r#"{"name": "Müller 5 €"}"#.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (head, body) in [
        (
            "Content-Type: application/json; charset=\"ISO-8859-15\"",
            b"{\"name\": \"M\xfcller 5 \xa4\"}".to_vec(),
        ),
        ("Content-Type: application/json;charset=utf-16le", wide),
        ("Content-Encoding: gzip", packed),
    ] {
        let output = desk.output("http.request", json!({ "url": answering(head, body) }));
        assert_eq!(output["json"]["name"], "Müller 5 €", "{head}");
    }
    for (head, why) in [
        ("Content-Encoding: compress", "cannot be unpacked"),
        ("Content-Type: text/csv; charset=utf-8", "says that it is UTF-8 text, and is not"),
    ] {
        assert_says(
            &desk.refusal("http.request", json!({ "url": answering(head, b"M\xfcller".to_vec()) })),
            why,
        );
    }
    let picture =
        desk.output("http.request", json!({ "url": answering("Content-Type: image/png", vec![0x89, 0]) }));
    assert_eq!((&picture["status"], picture.get("text")), (&json!(200), None));
}

#[test]
fn a_200_that_reports_a_failure_is_one() {
    let desk = Desk::new();
    for (body, said) in [
        (json!({ "ok": false, "error": "invalid_auth" }), "invalid_auth"),
        (json!({ "success": false, "message": "No funds" }), "No funds"),
        (json!({ "data": null, "errors": [{ "message": "Unknown field" }] }), "Unknown field"),
        (json!({ "data": { "refund": { "userErrors": [{ "message": "Too much" }] } } }), "Too much"),
        (json!({ "jsonrpc": "2.0", "id": 1, "error": { "message": "No such method" } }), "No such method"),
        (json!({ "status": "error", "message": "Closed" }), "Closed"),
        (json!({ "Success": false, "Message": "Not today" }), "Not today"),
        (json!({ "errorCode": "E42", "errorMessage": "Account closed" }), "Account closed"),
        (json!({ "Fault": { "Error": [{ "Message": "Stale" }] }, "time": "2026-01-01" }), "Stale"),
        (json!({ "messages": { "resultCode": "Error", "message": [{ "text": "Expired" }] } }), "Expired"),
    ] {
        let server = Recorder::start(move |_, _| reply("200 OK", &body));
        assert_says(&desk.perform(&[post(&server.url)], 1)[0]["failure"]["message"], said);
        assert_eq!(server.received().len(), 1);
        desk.connect("api", &format!("http --url {}", server.url));
        assert_says(&desk.call(&["connection", "test", "api"]).expect(1)["error"]["message"], said);
    }
    for record in
        [json!({ "ok": true, "errors": [] }), json!({ "id": "job-1", "status": "failed", "error": "Disk" })]
    {
        let server = Recorder::start(move |_, _| reply("200 OK", &record));
        desk.output("http.request", json!({ "url": server.url }));
    }
}

#[test]
fn a_graphql_change_that_partly_failed_has_an_unknown_outcome() {
    let half = json!({ "data": { "a": { "id": 1 }, "b": null }, "errors": [{ "message": "b failed" }] });
    let (desk, server) = (Desk::new(), Recorder::start(move |_, _| reply("200 OK", &half)));
    let send = |query: &str| {
        step("http.request", json!({ "method": "POST", "url": server.url, "body": { "query": query } }))
    };
    assert_eq!(desk.perform(&[send("mutation { a { id } b }")], 4)[0]["status"], "outcome_unknown");
    assert_eq!(desk.perform(&[send("{ a { id } b }")], 1)[0]["status"], "failed");
}

#[test]
fn a_change_fails_by_what_a_lookup_may_describe() {
    let desk = Desk::new();
    let (no, yes) =
        (json!({ "success": false, "errors": [{ "message": "bad" }] }), json!({ "success": true }));
    for (body, exit, status) in [
        (json!([no]), 1, "failed"),
        (json!([yes, no]), 4, "outcome_unknown"),
        (json!({ "id": "p1", "amount": 5, "status": "failed" }), 1, "failed"),
        (json!({ "id": "p1", "success": false }), 1, "failed"),
        (json!({ "Invoices": [{ "HasErrors": true, "ValidationErrors": ["bad"] }] }), 1, "failed"),
        (json!({ "imported": 8, "errors": ["Row 9"] }), 4, "outcome_unknown"),
        (json!({ "ErrorCode": 0, "ErrorMessage": "Sent", "error": null }), 0, "completed"),
        (json!([{ "id": "p1", "status": "failed" }]), 0, "completed"),
    ] {
        let server = Recorder::start(move |_, _| reply("200 OK", &body));
        assert_eq!(desk.perform(&[post(&server.url)], exit)[0]["status"], status);
        desk.output("http.request", json!({ "url": server.url }));
    }
    let offers = Recorder::start(|_, _| reply("200 OK", json!({ "id": 1, "status": "declined" })));
    desk.perform(&[post(&format!("{}/offers/1/decline", offers.url))], 0);
}

#[test]
fn a_soap_fault_and_json_that_breaks_off_are_no_success() {
    let desk = Desk::new();
    let fault = "<s:Envelope xmlns:s='x'><s:Body><s:Fault><faultstring>Denied</faultstring></s:Fault></s:Body></s:Envelope>";
    let soap = answering("Content-Type: text/xml", fault.into());
    assert_says(&desk.perform(&[post(&soap)], 1)[0]["failure"]["message"], "Denied");
    let cut = answering("Content-Type: application/json", br#"{"items":[{"id""#.to_vec());
    assert_eq!(desk.perform(&[post(&cut)], 4)[0]["status"], "outcome_unknown");
    assert_says(&desk.refusal("http.request", json!({ "url": cut })), "cut off");
    desk.perform(&[post(&answering("Content-Type: application/json", "OK".into()))], 0);
}

#[test]
fn what_cannot_be_sent_as_written_is_refused_by_name() {
    let desk = Desk::new();
    let headers = json!({ "Content-Type": "multipart/form-data" });
    for (with, why) in [
        (
            json!({ "url": "http://127.0.0.1", "headers": headers, "body": { "a": 1 } }),
            "as multipart/form-data",
        ),
        (json!({ "url": "http://127.0.0.1", "query": { "customer": null } }), "“customer” is blank"),
        (json!({ "url": "http://127.0.0.1", "query": { "status": " " } }), "“status” is blank"),
    ] {
        let checked = desk.check(&[step("http.request", with)]).to_string();
        assert!(checked.contains(why), "{checked}");
    }
}
