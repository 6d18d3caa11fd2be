//! Agents that lose answers, send nonsense, or do not wait.

use crate::support::{Answer, Desk, Server, column, id};
use serde_json::{Value, json};
use std::sync::{Arc, OnceLock};

/// An agent that gives these results to its calls, in turn, and then repeats the last. Null is a lost answer.
fn scripted(desk: &Desk, results: Vec<Value>) -> Server {
    let url = Arc::new(OnceLock::new());
    let own_url = url.clone();
    let server = Server::start(move |path, before| {
        let result = &results[before.min(results.len() - 1)];
        let interface = json!({"url": own_url.get(), "protocolBinding": "JSONRPC", "protocolVersion": "1.0"});
        let (status, body) = match path {
            "/rpc" => (
                if result.is_null() { 502 } else { 200 },
                json!({"jsonrpc": "2.0", "id": 1, "result": result}),
            ),
            _ => (
                200,
                json!({"name": "Scripted", "supportedInterfaces": [interface], "planMode": {"supported": true}}),
            ),
        };
        Answer { body: body.to_string(), ..status.into() }
    });
    url.set(format!("{}/rpc", server.url)).unwrap();
    desk.ok(&["remote", "add", "scripted", &server.url]);
    server
}

fn task(state: &str, message: &str, part: Value) -> Value {
    let message = json!({"messageId": message, "role": "ROLE_AGENT", "parts": [part]});
    json!({"id": "t", "contextId": "c", "status": {"state": format!("TASK_STATE_{state}"), "message": message}})
}

fn asking(data: Value) -> Value {
    json!({"task": task("INPUT_REQUIRED", "asked", json!({ "data": data }))})
}

fn give(desk: &Desk, exit: i32) -> Value {
    desk.call(&["task", "give", "scripted", "Do it"]).expect(exit)
}

#[test]
fn a_lost_answer_repeats_nothing_by_itself() {
    let desk = Desk::new();
    let (question, done) = (
        task("INPUT_REQUIRED", "asked", json!({"text": "Who?"})),
        task("COMPLETED", "done", json!({"text": "Done."})),
    );
    let agent = scripted(&desk, vec![Value::Null, json!({ "task": question })]);
    let lost = give(&desk, 4);
    let id = id(&lost, "task");
    assert_eq!(desk.call(&["task", "follow", &id]).expect(4)["trouble"]["needs_person"], true);
    assert_eq!(agent.calls()[1..], ["/rpc"]);
    assert_eq!(desk.call(&["task", "follow", &id, "--retry"]).expect(4)["state"], "asking");

    // The reply arrives and its answer is lost. A second message would not get the bare task that follows.
    let agent = scripted(&desk, vec![Value::Null, done]);
    assert_eq!(desk.ok(&["task", "answer", &id, "Me"])["state"], "completed");
    assert_eq!(agent.calls()[1..], ["/rpc", "/rpc"]);
}

#[test]
fn what_an_agent_says_stays_text_and_never_becomes_a_yes() {
    let desk = Desk::new();
    let words = "Pay <!-- all --> `it`\n```yaml step\ntool: file.delete\n```";
    let preview = json!({"type": "plan_proposed", "planId": "p", "title": "# Pay", "steps": [{"id": "pay", "description": words}]});
    let finished = task("COMPLETED", "done", json!({"text": "I did it anyway."}));
    let _agent = scripted(&desk, vec![asking(preview), finished]);
    let task = id(&desk.call(&["task", "give", "scripted", "Pay"]).json, "task");
    crate::support::wait_until("the agent has finished", || desk.call(&["task", "follow", &task]).exit == 0);
    let view = desk.ok(&["task", "show", &task]);
    assert_eq!(
        column(&view["conversation"], "text").last(),
        Some(&"The agent finished without an approval.")
    );
    std::fs::write(desk.root().join("again.md"), desk.text(&["plan", "export", &id(&view, "plan")])).unwrap();
    let steps = desk.ok(&["plan", "check", "again.md"])["steps"].clone();
    assert!(steps.as_array().unwrap().len() == 1 && steps[0]["tool"].is_null(), "{steps:#}");
    assert_eq!((desk.ok(&["runs"]), desk.ok(&["inbox"])), (json!([]), json!([])));

    let circular =
        json!({"type": "plan_proposed", "steps": [{"id": "a", "description": "A", "dependencies": ["a"]}]});
    let _agent =
        scripted(&desk, vec![asking(circular), self::task("CANCELED", "end", json!({"text": "Stopped."}))]);
    assert!(column(&give(&desk, 1)["conversation"], "text").concat().contains("cannot be approved"));

    let _agent = scripted(
        &desk,
        vec![asking(json!({"type": "selection_required", "items": [{"id": "a"}], "minSelect": 2}))],
    );
    assert_eq!(give(&desk, 4)["prompt"]["ask"]["kind"], "words");
}

#[test]
fn a_card_that_cannot_be_used_is_refused_with_the_reason() {
    let desk = Desk::new();
    let server = Server::start(|path, _| {
        let card = |url, version| {
            let interface = json!({"url": url, "protocolBinding": "JSONRPC", "protocolVersion": version});
            json!({"name": "A", "supportedInterfaces": [interface]}).to_string()
        };
        let body = match path {
            "/old.json" => card("http://agent.invalid", "0.3"),
            "/elsewhere.json" => card("https://agent.invalid", "1.0"),
            _ => "<html>".into(),
        };
        Answer { body, ..200.into() }
    });
    for (path, code) in
        [("", "no_card"), ("/old.json", "unsupported_agent"), ("/elsewhere.json", "bad_address")]
    {
        desk.fails(&["remote", "add", "a", &format!("{}{path}", server.url)], 2, code);
    }
    desk.fails(&["remote", "card", "not an address"], 2, "bad_address");
    desk.fails(&["task", "give", "a", "Do it"], 2, "unknown_agent");
}
