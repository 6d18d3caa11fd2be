//! Who gets in, and how much they may send.

use super::served::{GREETING, Served, URI, state};
use crate::support::{Desk, column, id};
use serde_json::{Value, json};

const LIST: &str = r#"{"jsonrpc": "2.0", "id": 1, "method": "ListTasks"}"#;
const CARD: &str = "GET /.well-known/agent-card.json";

#[test]
fn only_the_card_is_open_and_requests_have_limits() {
    let desk = Desk::bare();
    let served = Served::start(&desk);
    let (host, all) = (format!("Host: {}\r\n", served.host()), served.headers());
    let card: Value = serde_json::from_str(&served.http(CARD, &host, "").2).unwrap();
    assert_eq!(card["capabilities"]["planMode"]["phases"].as_array().unwrap().len(), 5);
    assert_eq!(card["capabilities"]["extensions"][0]["uri"], URI);
    assert!(served.address.starts_with("http://127.0.0.1:"));
    desk.fails(&["serve", "--port", served.host().split_once(':').unwrap().1], 2, "port_taken");

    let elsewhere = all.replace(served.host(), "pages.example");
    for (line, headers, status) in [
        ("POST /", host.clone(), 401),
        ("GET /anything", host.clone(), 401),
        ("POST /", all.replace("Bearer ", "Bearer x"), 401),
        ("POST /", elsewhere.clone(), 403),
        (CARD, elsewhere, 403),
        ("POST /", format!("{all}Origin: https://pages.example\r\n"), 403),
        ("POST /", format!("{all}Origin: {}\r\n", served.address), 200),
    ] {
        assert_eq!(served.http(line, &headers, LIST).0, status, "{line} {headers}");
    }
    assert_eq!(served.http("POST /", &all, &" ".repeat(1_000_001)).0, 413);
    let (_, head, _) = served.http("POST /", &format!("{all}A2A-Extensions: other, {URI}\r\n"), LIST);
    assert!(head.contains(&format!("a2a-extensions: {URI}")), "{head}");

    let code = |headers: &str, body: &str| {
        serde_json::from_str::<Value>(&served.http("POST /", headers, body).2).unwrap()["error"]["code"]
            .clone()
    };
    assert_eq!(code(&all.replace("A2A-Version: 1.0\r\n", ""), LIST), -32009);
    assert_eq!(code(&all, &"[".repeat(100_000)), -32700);
    assert_eq!(code(&all, "[]"), -32600);
    assert_eq!(code(&all, &LIST.replace("ListTasks", "Approve")), -32601);
    assert_eq!(code(&all, &LIST.replace("ListTasks", "SendMessage")), -32602);

    // Those without a token use up their own allowance, and nobody else's.
    let refused = (0..5_000).map(|_| served.http("POST /", &host, LIST)).find(|(status, ..)| *status == 429);
    assert!(refused.unwrap().1.contains("retry-after"));
    assert_eq!(served.http("POST /", &all, LIST).0, 200);
}

#[test]
fn one_client_cannot_see_anothers_tasks() {
    let desk = Desk::new();
    let mut served = Served::start(&desk);
    let theirs = served.send_as("same-id", &Value::Null, GREETING);

    served.token = id(&desk.ok(&["client", "add", "billing"]), "token");
    for method in ["GetTask", "CancelTask", "SubscribeToTask"] {
        assert_eq!(served.rpc(method, json!({"id": theirs["id"]}))["error"]["code"], -32001, "{method}");
    }
    let answer = json!({"messageId": "m", "taskId": theirs["id"], "role": "ROLE_USER", "parts": [{"text": "who: Me"}]});
    assert_eq!(served.rpc("SendMessage", json!({ "message": answer }))["error"]["code"], -32001);
    assert_eq!(served.rpc("ListTasks", json!({"contextId": theirs["contextId"]}))["result"]["totalSize"], 0);

    let own = [served.send_as("same-id", &Value::Null, GREETING), served.talk(&[GREETING])];
    assert_eq!(state(&own[0]), "clarification-required");
    let first = served.rpc("ListTasks", json!({"pageSize": 1}))["result"].clone();
    let second = served.rpc("ListTasks", json!({"pageToken": first["nextPageToken"]}))["result"].clone();
    assert_eq!(
        [column(&first["tasks"], "id"), column(&second["tasks"], "id")].concat(),
        [id(&own[1], "id"), id(&own[0], "id")]
    );
    assert_eq!(second["nextPageToken"], "");

    let kept = "SELECT count(*) FROM events WHERE instr(body, ?1)";
    assert_eq!(desk.database().query_row(kept, [&served.token], |row| row.get::<_, u32>(0)).unwrap(), 0);
    desk.ok(&["client", "remove", "billing"]);
    assert_eq!(served.http("POST /", &served.headers(), LIST).0, 401);
    assert_eq!(column(&desk.ok(&["task", "list"]), "state"), ["cancelled", "cancelled", "asking"]);
}
