//! Secrets are hidden from what is stored and shown, and never from a plan's own data.

use super::helpers::{SECRET, Tools, assert_says, named, step};
use super::servers::{Recorder, reply};
use crate::history::{NOWHERE, files_holding};
use crate::support::*;
use serde_json::{Value, json};
use std::fs;

const TOKEN: &str = "q7Zk2mV9xR4tLp8w";
const PASSWORD: &str = "tiger";
/// A step for a person, at which the process ends.
const WAIT: String = String::new();

/// Signs and settles whatever the run waits for until it ends, and gives all that was shown on the way.
#[track_caller]
fn carry_through(desk: &Desk, plan: &str, at_rest: impl Fn(&str), exit: i32) -> (String, String) {
    desk.approve(plan, &[]);
    let mut shown = desk.text(&["run", plan]);
    let run = desk.latest_run();
    while desk.show(&run)["status"] == "waiting" {
        at_rest(&run);
        shown += &desk.show(&run).to_string();
        shown += &match desk.waits(&run).as_str() {
            "manual_step" => {
                desk.text(&["settle", &run, &id(&desk.show(&run)["waiting"][0], "step"), "--as", "done"])
            }
            _ => desk.text(&["approve", "--run", &run]) + &desk.text(&["resume", &run]),
        };
    }
    let view = desk.show(&run);
    assert_eq!(view["status"] == "completed", exit == 0, "{view:#}");
    (run, shown + &view.to_string())
}

fn use_word(desk: &Desk, name: &str, url: &str) {
    fs::write(desk.root().join(name), "admin").unwrap();
    desk.connect(name, &format!("--secret-file {name} http --url {url} --get-is-read"));
}

fn issuer() -> Recorder {
    Recorder::start(|request, _| match request.target.as_str() {
        "POST /token" => reply(
            "200 OK",
            json!({ "access_token": TOKEN, "password": PASSWORD, "account": "acct_1Nv0FG" }).to_string(),
        ),
        "POST /form" => reply("200 OK", format!("scope=all&refresh_token={TOKEN}")),
        "POST /login" => reply("200 OK", json!({ "sid": TOKEN }).to_string()),
        _ => reply(
            "200 OK",
            json!({ "saw": request.target, "with": request.headers, "and": request.body }).to_string(),
        ),
    })
}

fn post(id: &str, server: &Recorder, path: &str, more: Value) -> String {
    let mut with = json!({ "method": "POST", "url": format!("{}{path}", server.url) });
    with.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    named(id, "http.request", with)
}

fn bearer(path: &str) -> Value {
    json!({ "headers": { "Authorization": format!("Bearer {{{{ steps.auth.output.{path} }}}}") } })
}

#[test]
fn an_ordinary_word_on_another_connection_changes_nothing() {
    let (desk, server) = (Desk::new(), issuer());
    use_word(&desk, "unused", &server.url);
    let text = "admin,administrator,admin@example.com,[secret]";
    desk.write("users.txt", text);
    let copy = "{{ steps.users.output.text }}";
    let steps = [
        named("users", "file.read", json!({ "path": "users.txt" })),
        WAIT,
        step("file.write", json!({ "path": "copy.txt", "content": copy })),
        post("send", &server, "/users", json!({ "body": copy })),
    ];
    let (run, _) = carry_through(&desk, &desk.import(&plan(&steps)), |_| {}, 0);
    assert_eq!((desk.read("copy.txt").unwrap().as_str(), server.received()[0].body.as_str()), (text, text));
    assert_eq!(desk.show(&run)["steps"][0]["output"]["text"], text);
}

#[test]
fn data_that_holds_a_secret_is_hidden_and_reaches_files_whole_even_after_the_secret_has_changed() {
    let desk = Desk::new();
    let users = json!([{ "role": "admin", "mail": "admin@example.com" }, { "role": "clerk", "mail": "bo@example.com" }]);
    let server = Recorder::start(move |_, _| reply("200 OK", users.to_string()));
    use_word(&desk, "directory", &server.url);
    desk.connect_with_secret("other", &format!("http --url {}", server.url));
    desk.write("settings.txt", format!("key {SECRET} end"));
    desk.write("old.txt", format!("was {SECRET}"));
    let line = json!({ "path": "out.txt", "content": "{{ item.mail }} {{ item.role | upper }}\n" });
    let steps = [
        named("users", "http.request", json!({ "connection": "directory", "url": "/" })),
        named("settings", "file.read", json!({ "path": "settings.txt" })),
        step("file.write", json!({ "path": "old.txt", "content": "{{ steps.settings.output.text }}" })),
        WAIT,
        step("file.append", line) + "\nfor_each: steps.users.output.json\nwhen: item.role == 'admin'",
        step("file.append", json!({ "path": "out.txt", "content": "{{ steps.settings.output.text }}" })),
    ];
    let rotate = |_: &str| {
        ["directory", "secret"]
            .iter()
            .for_each(|file| fs::write(desk.root().join(file), "another-1").unwrap());
    };
    let (run, shown) = carry_through(&desk, &desk.import(&plan(&steps)), rotate, 0);
    assert_eq!(desk.read("out.txt").unwrap(), format!("admin@example.com ADMIN\nkey {SECRET} end"));
    assert!(shown.contains("[secret]@example.com") && !shown.contains(SECRET), "{shown}");
    desk.assert_nowhere(SECRET);

    desk.ok(&["rollback", &run]);
    assert_eq!((desk.read("out.txt"), desk.read("old.txt")), (None, Some(format!("was {SECRET}"))));
    desk.assert_nowhere(SECRET);
}

#[test]
fn an_issued_credential_is_used_by_another_process_and_is_stored_and_shown_nowhere() {
    let (desk, server) = (Desk::new(), issuer());
    let mut call = bearer("json.access_token");
    call["body"] = json!({
        "loud": "{{ steps.auth.output.json.access_token | upper }}",
        "part": "{{ steps.auth.output.json.access_token[2:12] }}",
        "word": "{{ steps.auth.output.json.password }}",
        "account": "{{ steps.auth.output.json.account }}",
    });
    let steps = [
        post("auth", &server, "/token", Value::Null),
        WAIT,
        post("use", &server, "/pay?key={{ steps.auth.output.json.password }}", call) + "\napproval: true",
        named(
            "copy",
            "data.value",
            json!({ "value": "{{ steps.auth.output.json.access_token | reverse }}" }),
        ),
    ];
    let derived = [TOKEN, "Q7ZK2MV9XR4TLP8W", "Zk2mV9xR4t", "w8pLt4Rx9Vm2kZ7q", PASSWORD];
    let assert_nowhere = |_: &str| derived.iter().for_each(|it| desk.assert_nowhere(it));
    let (run, shown) = carry_through(&desk, &desk.import(&plan(&steps)), assert_nowhere, 0);

    let sent = &server.received()[1];
    assert_eq!(
        (sent.target.as_str(), &sent.headers["authorization"]),
        ("POST /pay?key=tiger", &format!("Bearer {TOKEN}"))
    );
    let body = json!({ "loud": derived[1], "part": derived[2], "word": PASSWORD, "account": "acct_1Nv0FG" });
    assert_eq!(serde_json::from_str::<Value>(&sent.body).unwrap(), body);
    assert_eq!(desk.show(&run)["steps"][2]["input"]["body"]["account"], "acct_1Nv0FG");
    desk.ok(&["evidence", &run, "--out", "pack"]);
    desk.ok(&["runs", "--search", "pay"]);
    assert_nowhere(&run);
    for secret in derived {
        assert!(!shown.contains(secret), "{secret}: {shown}");
        assert_eq!(files_holding(&desk.root().join("pack"), secret), NOWHERE);
    }
    assert!(!desk.home().join("vaults").join(&run).exists());
}

#[test]
fn a_credential_is_known_in_a_form_and_by_the_use_that_the_plan_makes_of_it() {
    let (desk, server) = (Desk::new(), issuer());
    for (path, place) in [("/form", "text | split('=') | last"), ("/login", "json.sid")] {
        let steps =
            [post("auth", &server, path, Value::Null), WAIT, post("use", &server, "/pay", bearer(place))];
        carry_through(&desk, &desk.import(&plan(&steps)), |_| {}, 0);
        assert_eq!(server.received().last().unwrap().headers["authorization"], format!("Bearer {TOKEN}"));
        desk.assert_nowhere(TOKEN);
    }
}

#[test]
fn a_password_from_a_file_reaches_its_service_and_nothing_else() {
    let each = "\nfor_each: steps.word.output.rows";
    for (tool, content, word, more) in [
        ("file.read", "tiger\n", "steps.word.output.text | trim", ""),
        ("file.read", "user=ann\nword=tiger", "steps.word.output.text | split('=') | last", ""),
        ("table.read", "Number,Word\n1,tiger\n", "item.Word", each),
    ] {
        let (desk, server) = (Desk::new(), issuer());
        desk.write("word.csv", content);
        let body = json!({ "user": "ann", "password": format!("{{{{ {word} }}}}") });
        let steps = [
            named("word", tool, json!({ "path": "word.csv" })),
            post("use", &server, "/pay", json!({ "body": body })) + more,
        ];
        let plan = desk.import(&plan(&steps));
        let mut shown = desk.ok(&["rehearse", &plan]).to_string();
        desk.approve(&plan, &["--bind-rehearsal", "--accept-concerns"]);
        let run = desk.run(&plan, 0);
        assert_eq!(server.received()[0].body, r#"{"user":"ann","password":"tiger"}"#);
        shown += &(desk.text(&["register", "--format", "csv"]) + &desk.show(&run).to_string());
        assert!(shown.contains("ann") && !shown.contains(PASSWORD), "{shown}");
        desk.ok(&["evidence", &run, "--out", "pack"]);
        for folder in [desk.root().join("pack"), desk.home()] {
            assert_eq!(files_holding(&folder, PASSWORD), NOWHERE);
        }
    }
}

#[test]
fn a_credential_that_is_gone_stops_the_step_and_the_next_run_gets_it_again_and_repeats_nothing_else() {
    let (desk, server) = (Desk::new(), issuer());
    let steps = [
        post("auth", &server, "/token", Value::Null),
        post("first", &server, "/first", bearer("json.access_token")),
        WAIT,
        step("data.value", json!({ "value": "{{ steps.auth.output.json.account }}" })),
        post("second", &server, "/second", bearer("json.access_token")),
    ];
    let plan = desk.import(&plan(&steps));
    let lose = |run: &str| {
        if desk.waits(run) == "manual_step" {
            fs::remove_dir_all(desk.home().join("vaults")).unwrap();
        }
    };
    let (run, _) = carry_through(&desk, &plan, lose, 1);
    assert_eq!(desk.statuses(&run), "completed completed completed completed failed");
    assert_says(&desk.show(&run)["failure"]["message"], "this computer no longer keeps");

    carry_through(&desk, &plan, |_| {}, 0);
    let targets: Vec<String> = server.received().iter().map(|it| it.target.clone()).collect();
    assert_eq!(targets, ["POST /token", "POST /first", "POST /token", "POST /second"]);
    assert_eq!(server.received()[3].headers["authorization"], format!("Bearer {TOKEN}"));
}

#[test]
fn the_token_of_a_session_is_hidden_and_ordinary_ids_are_not() {
    let server = Recorder::start(|request, _| {
        let ids = json!({
            "ticket": "TCK-2026-0042",
            "sessionId": "cs_test_a1B2c3D4",
            "checkout": { "session_id": "7f3a9c2e51d8" },
        });
        let body = match request.target.as_str() {
            "POST /json" => json!({ "sessionId": TOKEN }).to_string(),
            "POST /xml" => format!("<result><sessionId>{TOKEN}</sessionId></result>"),
            "POST /ticket" => json!({ "data": { "ticket": TOKEN } }).to_string(),
            _ => ids.to_string(),
        };
        reply("200 OK", body)
    });
    let ticket = json!({ "headers": { "X-Auth-Ticket": "{{ steps.auth.output.json.data.ticket }}" } });
    for (path, more) in [("/json", Value::Null), ("/xml", Value::Null), ("/ticket", ticket)] {
        let desk = Desk::new();
        let steps = [post("auth", &server, path, Value::Null), post("use", &server, "/ids", more)];
        let (_, shown) = carry_through(&desk, &desk.import(&plan(&steps)), |_| {}, 0);
        desk.assert_nowhere(TOKEN);
        assert!(!shown.contains(TOKEN), "{shown}");
        for id in ["TCK-2026-0042", "cs_test_a1B2c3D4", "7f3a9c2e51d8"] {
            assert!(shown.contains(id), "{id} is not in {shown}");
        }
    }
    assert_eq!(server.received().last().unwrap().headers["x-auth-ticket"], TOKEN);
}
