use super::helpers::{SECRET, Tools, assert_says, step};
use super::servers::{Recorder, reply};
use crate::support::{Desk, Ended, column, finish, plan, wait_until};
use serde_json::json;
use std::fs;

fn post() -> String {
    step("http.request", json!({ "connection": "api", "method": "POST", "url": "/go" }))
}

#[test]
fn every_tool_describes_itself_and_has_its_limits() {
    let tools = Desk::bare().ok(&["tools"]);
    let manual = include_str!("../../../docs/tools.md");
    for tool in tools.as_array().unwrap() {
        assert!(
            ["timeout", "max_calls_per_minute", "max_output_bytes"]
                .iter()
                .all(|limit| tool[limit].as_u64() > Some(0)),
            "{tool}"
        );
        assert!(manual.contains(&format!("`{}`", tool["name"].as_str().unwrap())), "{}", tool["name"]);
        for (name, field) in
            ["arguments", "output"].iter().flat_map(|part| tool[part]["properties"].as_object().unwrap())
        {
            assert!(field["title"].is_string() && field["description"].is_string(), "{field}");
            assert!(manual.contains(&format!("`{name}`")), "{name} of {} is not in the manual", tool["name"]);
        }
    }
}

#[test]
fn changing_a_connection_takes_the_passphrase_and_good_settings() {
    let desk = Desk::new();
    desk.connect("api", "http --url https://example.invalid");
    let call = |line: &str| desk.call(&line.split(' ').collect::<Vec<_>>());
    for (line, says) in [
        ("connection add api http --url https://other.invalid", "already a connection"),
        ("connection add a.b http --url https://other.invalid", "cannot be a connection's name"),
        ("connection add b http --url example.invalid", "not a web address"),
        ("connection add b http --url https://ana:pw@example.invalid", "must not hold a user name"),
        ("connection add b http --url https://example.invalid --effect read", "cannot be classed as a read"),
        (
            "connection add b email --host mail.invalid --security none --from a@example.com --user a --secret-variable P",
            "unencrypted",
        ),
        ("connection remove b", "no connection called"),
    ] {
        assert_says(&call(line).expect(2)["error"]["message"], says);
    }
    let passphrase = fs::read(desk.root().join("passphrase")).unwrap();
    fs::write(desk.root().join("passphrase"), "a wrong guess").unwrap();
    call("connection add api --replace http --url https://other.invalid").expect(3);
    call("connection remove api").expect(3);
    assert_eq!(column(&desk.ok(&["connection", "list"]), "name"), ["api"]);

    fs::write(desk.root().join("passphrase"), passphrase).unwrap();
    call("connection remove api").expect(0);
    assert_says(&desk.check(&[post()])["problems"][0]["message"], "no connection called “api”");
}

#[test]
fn a_changed_connection_voids_approvals_but_a_new_secret_does_not() {
    let (desk, server) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "")));
    let settings = format!("http --url {}", server.url);
    desk.connect_with_secret("api", &settings);
    let plan = desk.import(&plan(&[post()]));
    desk.approve(&plan, &["--runs", "9"]);

    fs::write(desk.root().join("secret"), "rotated-secret").unwrap();
    desk.connect("unrelated", &settings);
    desk.run(&plan, 0);
    assert_eq!(server.received()[0].headers["authorization"], "Bearer rotated-secret");
    for change in ["/elsewhere", " --effect payment", " --honours-idempotency-key"] {
        desk.connect_with_secret("api", &format!("{settings}{change}"));
        desk.call(&["run", &plan]).expect(3);
    }
    assert_eq!(server.received().len(), 1);
}

#[test]
fn a_secret_can_come_from_the_environment() {
    let (desk, server) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "")));
    desk.connect("api", &format!("http --url {} --header X-Api-Key --secret-variable SHOP_KEY", server.url));
    assert_says(&desk.call(&["connection", "test", "api"]).expect(2)["error"]["message"], "SHOP_KEY");
    let mut run = desk.command(&["run", &desk.approved(&plan(&[post()])), "--json"]);
    Ended::of(run.env("SHOP_KEY", SECRET).output().unwrap()).expect(0);
    assert_eq!(server.received()[0].headers["x-api-key"], SECRET);
    desk.assert_nowhere(SECRET);
}

#[test]
fn a_secrets_file_can_be_as_powershell_writes_it() {
    let (desk, server) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "")));
    let text = format!("\u{feff}{SECRET}\r\n");
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(desk.root().join("key.txt"), bytes).unwrap();
    desk.connect("api", &format!("http --url {} --header X-Api-Key --secret-file key.txt", server.url));
    desk.perform(&[post()], 0);
    assert_eq!(server.received().last().unwrap().headers["x-api-key"], SECRET);
}

#[test]
fn a_call_past_the_rate_limit_waits_its_turn() {
    let (desk, server) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "")));
    desk.connect("api", &format!("http --url {} --max-calls-per-minute 2", server.url));
    let runner = desk.spawn(&["run", &desk.approved(&plan(&[post(), post(), post()]))]);
    wait_until("two calls were made", || server.received().len() >= 2);
    let run = desk.latest_run();
    wait_until("both are recorded", || desk.show(&run)["steps"][1]["status"] == "completed");
    desk.ok(&["cancel", &run]);
    assert_eq!((finish(runner).json["status"].as_str(), server.received().len()), (Some("cancelled"), 2));
}

/// Approvals bind the digest of these settings, so any other form would void them.
#[test]
fn the_options_of_every_kind_are_stored_as_they_always_were() {
    let desk = Desk::new();
    let root = desk.root().canonicalize().unwrap();
    let web = |auth, effect, is_vouched_for| {
        json!({ "kind": "http", "url": "http://127.0.0.1:9", "auth": auth, "effect": effect,
                "get_is_read": is_vouched_for, "honours_idempotency_key": is_vouched_for })
    };
    let cases = [
        ("http --url http://127.0.0.1:9", web(json!({ "as": "bearer" }), "send", false)),
        (
            "http --url http://127.0.0.1:9 --user ana",
            web(json!({ "as": "basic", "user": "ana" }), "send", false),
        ),
        (
            "http --url http://127.0.0.1:9 --header X-Key --effect payment --get-is-read --honours-idempotency-key",
            web(json!({ "as": "header", "name": "X-Key" }), "payment", true),
        ),
        (
            "sqlite --path shop.db",
            json!({ "kind": "sqlite", "path": root.join("shop.db"), "effect": "write" }),
        ),
        (
            "postgres --host 127.0.0.1 --database shop --user ana --no-tls",
            json!({ "kind": "postgres", "host": "127.0.0.1", "port": 5432, "database": "shop", "user": "ana",
                    "encrypted": false, "certificate": null, "effect": "write" }),
        ),
        (
            "email --host 127.0.0.1 --port 465 --security tls --certificate ca.pem --from a@example.com",
            json!({ "kind": "email", "host": "127.0.0.1", "port": 465, "security": "tls",
                    "certificate": root.join("ca.pem"), "user": "", "from": "a@example.com" }),
        ),
        (
            "model --url http://127.0.0.1:9 --model small --anthropic --output-price 1.50",
            json!({ "kind": "model", "api": "anthropic", "url": "http://127.0.0.1:9", "model": "small",
                    "input_price": "0", "output_price": "1.50", "is_read": false }),
        ),
        (
            "temporal --url http://127.0.0.1:9 --task-queue jobs",
            json!({ "kind": "temporal", "url": "http://127.0.0.1:9", "namespace": "default",
                    "task_queue": "jobs", "effect": "write" }),
        ),
    ];
    for (at, (options, _)) in cases.iter().enumerate() {
        desk.connect(&format!("c{at}"), options);
    }
    let saved = desk.ok(&["connection", "list"]);
    for (at, (options, settings)) in cases.iter().enumerate() {
        assert_eq!(saved[at]["service"].to_string(), settings.to_string(), "{options}");
    }
    for wrong in [
        "http --url http://127.0.0.1:9 --header X-Key --user ana",
        "postgres --host 127.0.0.1 --database shop --user ana --no-tls --certificate ca.pem",
        "email --host 127.0.0.1 --from a@example.com --port 70000",
        "temporal --url http://127.0.0.1:9",
    ] {
        desk.fails(&format!("connection add other {wrong}").split(' ').collect::<Vec<_>>(), 2, "usage");
    }
}
