//! A chat hears once of what waits, is reminded once, and is told none of the data.

use super::*;
use crate::tools::helpers::assert_says;
use std::sync::{Arc, Mutex};
use std::{fs, thread};

/// A webhook that fails as often as it is told to, and the messages that it took.
fn chat(desk: &Desk, app: &str, mut failures: u32) -> Arc<Mutex<Vec<Value>>> {
    let (server, messages) =
        (tiny_http::Server::http("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(Vec::new())));
    fs::write(
        desk.root().join("hook"),
        format!("http://{}/hooks/T0/a-long-secret?sig=1", server.server_addr()),
    )
    .unwrap();
    let taken = messages.clone();
    thread::spawn(move || {
        for mut request in server.incoming_requests() {
            assert_eq!(request.url(), "/hooks/T0/a-long-secret?sig=1");
            let status = if failures > 0 { 404 } else { 200 };
            taken
                .lock()
                .unwrap()
                .extend((status == 200).then(|| serde_json::from_reader(request.as_reader()).unwrap()));
            failures = failures.saturating_sub(1);
            request.respond(tiny_http::Response::from_string("ok").with_status_code(status)).unwrap();
        }
    });
    desk.ok(&["connection", "add", "chat", "chat-webhook", "--app", app, "--secret-file", "hook"]);
    desk.ok(&["notify", "--chat", "chat"]);
    messages
}

#[test]
fn slack_hears_of_a_failed_run_once_even_after_a_refusal_and_only_its_title() {
    let desk = Desk::new();
    let messages = chat(&desk, "slack", 1);
    let text = plan(&["tool: file.read\nwith: { path: customer-marker.txt }"]);
    let title = text.lines().next().unwrap().to_owned();
    desk.run(&desk.import(&text.replace(&title, "# Tell \\<!channel> & all")), 1);
    desk.call(&["worker", "--once"]);
    assert!(messages.lock().unwrap().is_empty());
    assert!(!desk.ok(&["inbox"]).to_string().contains("a-long-secret"));
    (0..2).for_each(|_| drop(desk.ok(&["worker", "--once"])));
    let messages = messages.lock().unwrap();
    assert_eq!(messages.len(), 1);
    assert_says(&messages[0]["text"], "&lt;!channel&gt; &amp; all”: its run has failed.");
    assert!(!messages[0].to_string().contains("marker"));
}

#[test]
fn teams_hears_of_a_request_and_is_reminded_once_before_it_lapses() {
    let [asker, first, _] = team(&[]);
    share(&[&asker, &first]);
    let messages = chat(&first, "teams", 0);
    asker.ok(&["send", &asker.import(&plan(&[log("one")])), "--version", "1", "--answer-within", "40s"]);
    wait_until("the reminder", || {
        first.ok(&["worker", "--once"]);
        messages.lock().unwrap().len() > 1
    });
    first.ok(&["worker", "--once"]);
    let line = |it: &Value| id(&it["attachments"][0]["content"]["body"][0]["inlines"][0], "text");
    let lines: Vec<String> = messages.lock().unwrap().iter().map(line).collect();
    assert!(
        lines.len() == 2
            && lines[0].ends_with("it waits for your approval.")
            && lines[1].starts_with("A reminder"),
        "{lines:?}"
    );
}
