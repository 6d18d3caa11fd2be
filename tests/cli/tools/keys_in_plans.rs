//! A plan that holds a password or a key is stopped at every door, and its keys can be moved into connections.

use super::helpers::{Tools, assert_says, step};
use super::servers::{Recorder, reply};
use crate::a2a::served::Served;
use crate::agents::client::Client;
use crate::support::*;
use serde_json::{Value, json};
use std::fs;

const KEY: &str = "9fK3mQ7xB2vT8nL5wZ1c";

fn request(more: Value) -> String {
    let mut with = json!({ "url": "https://api.example.com/v1/refunds" });
    with.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    plan(&[step("http.request", with)])
}

fn said(text: &str) -> String {
    plan(&[log("a")]).replace("## Steps", &format!("{text}\n\n## Steps"))
}

fn is_stopped(desk: &Desk, markdown: &str) -> bool {
    fs::write(desk.root().join("plan.md"), markdown).unwrap();
    desk.call(&["plan", "check", "plan.md"]).json["problems"].to_string().contains("looks like a password")
}

#[test]
fn what_is_shaped_like_a_secret_is_stopped_and_ids_and_hashes_are_not() {
    let desk = Desk::bare();
    let secrets = [
        request(json!({ "headers": { "Authorization": format!("Bearer {KEY}") } })),
        request(json!({ "headers": { "X-Api-Key": "swordfish" } })),
        request(json!({ "query": { "token": KEY } })),
        request(json!({ "url": format!("https://api.example.com/?api_key={KEY}") })),
        request(json!({ "body": { "user": "ana", "password": "swordfish" } })),
        plan(&[step("shell.run", json!({ "argv": ["psql", format!("postgres://ana:{KEY}@db/shop")] }))]),
        plan(&[format!("{}\n# client_secret: {KEY}", log("a"))]),
        said(&format!("Use sk_live_{KEY} for this.")),
        said(&format!("The token is ghp_{KEY}{KEY}.")),
        said(&format!("eyJ{KEY}.eyJ{KEY}.{KEY}")),
        said(&format!("-----BEGIN RSA {} KEY-----\n{KEY}{KEY}", "PRIVATE")),
    ];
    secrets.iter().for_each(|markdown| assert!(is_stopped(&desk, markdown), "{markdown}"));
    let hash = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
    let harmless = [
        request(
            json!({ "headers": { "Idempotency-Key": "7c9e6679-7425-40de-944b-e07fc1f90ae7", "If-Match": hash } }),
        ),
        request(
            json!({ "headers": { "Authorization": "Bearer {{ 'a' }}" }, "query": { "page_token": KEY } }),
        ),
        request(
            json!({ "body": { "charge": format!("ch_{KEY}"), "token": format!("tok_{KEY}"), "key": KEY } }),
        ),
        said(&format!(
            "Commit {hash}, IBAN DE89370400440532013000, pk_live_{KEY}, task-management-2024-overview."
        )),
        said(
            "Reset the password: ask IT. Set API_KEY=$SHOP_KEY1, or api_key: <your-key-1>. Basic bookkeeping applies.",
        ),
        said("Run it against postgres://postgres:postgres@localhost/test, with password: `password123`."),
    ];
    harmless.iter().for_each(|markdown| assert!(!is_stopped(&desk, markdown), "{markdown}"));
}

#[test]
fn no_door_stores_it() {
    let (desk, markdown) =
        (Desk::new(), request(json!({ "headers": { "Authorization": format!("Bearer {KEY}") } })));
    fs::write(desk.root().join("plan.md"), &markdown).unwrap();
    let refusal = desk.call(&["plan", "import", "plan.md"]).expect(2);
    assert_says(&refusal["error"]["hint"], "--move-secrets");
    assert!(!refusal.to_string().contains(KEY));

    Client::start(&desk, &[]).fails("submit_plan", json!({ "markdown": markdown }), "invalid_plan");
    let message = json!({ "messageId": "1", "role": "ROLE_USER", "parts": [{ "text": markdown }] });
    assert!(Served::start(&desk).rpc("SendMessage", json!({ "message": message }))["error"].is_object());
    let goal = json!({ "objective": "Refund", "done_condition": "Refunded", "plans": [markdown] });
    fs::write(desk.root().join("goal.yaml"), goal.to_string()).unwrap();
    assert!(
        desk.call(&["goal", "import", "goal.yaml"]).expect(2).to_string().contains("looks like a password")
    );
    desk.fails(&["plan", "new", &format!("Refund with sk_live_{KEY}")], 2, "secret_in_goal");

    assert_eq!(desk.ok(&["plan", "list"]), json!([]));
    desk.assert_nowhere(KEY);
}

#[test]
fn keys_in_headers_move_into_connections_and_the_requests_stay_the_same() {
    let (desk, server) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "{}")));
    let call = |headers: Value| {
        step("http.request", json!({ "url": format!("{}/a", server.url), "headers": headers }))
    };
    let bearer = call(json!({ "Authorization": format!("Bearer {KEY}"), "Accept": "text/csv" }));
    let steps = [bearer.clone(), bearer, call(json!({ "X-Api-Key": KEY }))];
    let import = ["plan", "import", "plan.md", "--move-secrets", "--secret-folder", "keys"];

    fs::write(desk.root().join("plan.md"), format!("{}\nOr use sk_live_{KEY}.\n", plan(&steps))).unwrap();
    desk.fails(&import, 2, "invalid_plan");
    assert_eq!(desk.ok(&["connection", "list"]), json!([]));

    fs::write(desk.root().join("plan.md"), plan(&steps)).unwrap();
    let plan = id(&desk.ok(&import), "plan");
    assert_eq!(column(&desk.ok(&["connection", "list"]), "name"), ["service", "service-2"]);
    desk.approve(&plan, &[]);
    desk.run(&plan, 0);
    let sent = server.received();
    assert_eq!(
        (&sent[1].headers["authorization"], &sent[1].headers["accept"]),
        (&format!("Bearer {KEY}"), &"text/csv".into())
    );
    assert_eq!(sent[2].headers["x-api-key"], KEY);
    desk.assert_nowhere(KEY);
}
