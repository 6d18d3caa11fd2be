//! Countersign as the desk for agents that are built on the official Python SDK, and for another Countersign.

use super::served::{GREETING, Served, TOKEN, assert_documented, script};
use crate::support::{Desk, column, id, wait_until};
use crate::tools::servers::{Background, free_port, get, real_part};
use serde_json::{Value, json};
use std::fs;
use std::process::Command;

/// Starts `agent.py`, and adds its two agents.
fn python_agents(desk: &Desk) -> Background {
    let (port, mut python) = (free_port(), Command::new(real_part("a2a_python/bin/python")));
    let agent = Background::start(python.arg(script("agent.py")).arg(port.to_string()).arg(desk.folder()));
    let agent = agent.when("the agent is up", || get(port, "/greeter/.well-known/agent-card.json").is_some());
    for name in ["refunds", "greeter"] {
        desk.ok(&["remote", "add", name, &format!(" 127.0.0.1:{port}/{name}/ ")]);
    }
    agent
}

/// The data of each message that the agents have received.
fn received(desk: &Desk) -> Vec<Value> {
    let lines = desk.read("received.jsonl").unwrap();
    lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["data"].clone()).collect()
}

/// Runs a `task` command that leaves the task waiting for this kind of answer.
#[track_caller]
fn asks(desk: &Desk, kind: &str, args: &[&str]) -> Value {
    let view = desk.call(&[&["task"], args].concat()).expect(4);
    assert_eq!(view["prompt"]["ask"]["kind"], kind, "{view:#}");
    view
}

fn up_to_the_preview(desk: &Desk) -> (String, String) {
    let task = id(&asks(desk, "questions", &["give", "refunds", "Refund the orders"]), "task");
    asks(desk, "questions", &["answer", &task, "region=Antarctica"]);
    asks(desk, "selection", &["answer", &task, "currencies=USD"]);
    let plan = id(&asks(desk, "preview", &["answer", &task, "o1041"]), "plan");
    (task, plan)
}

#[test]
fn all_five_phases_across_restarts_and_a_dropped_stream() {
    let desk = Desk::new();
    let _agents = python_agents(&desk);
    let task = id(&asks(&desk, "questions", &["give", "refunds", "Refund the orders"]), "task");
    desk.fails(&["task", "answer", &task, "region=Europe"], 2, "bad_answer");
    desk.fails(&["task", "answer", &task, "region=Europe", "vat=yes", "days=91"], 2, "bad_answer");
    let second = asks(&desk, "questions", &["answer", &task, "region=europe", "vat=yes"]);
    assert_eq!(second["prompt"]["ask"]["questions"][0]["question"]["options"], json!(["EUR", "GBP"]));

    desk.write("hold", "");
    let streaming = Background(desk.spawn(&["task", "answer", &task, "currencies=EUR"]));
    wait_until("the first items are in", || {
        column(&desk.ok(&["task", "show", &task])["found"], "id").len() == 2
    });
    drop(streaming);
    fs::remove_file(desk.folder().join("hold")).unwrap();
    let choice = asks(&desk, "selection", &["follow", &task]);
    assert_eq!(
        column(&choice["prompt"]["ask"]["items"], "id"),
        ["o1041", "o1042", "o1043", "o1044", "o1045"]
    );
    for ids in [&[][..], &["o1041", "o1042", "o1043", "o1044"], &["o9"]] {
        desk.fails(&[&["task", "answer", &task], ids].concat(), 2, "bad_answer");
    }

    // The agent asks to start by itself after a millisecond.
    let plan = id(&asks(&desk, "preview", &["answer", &task, "o1044", "o1041"]), "plan");
    desk.fails(&["task", "answer", &task, "--accept"], 3, "answer_the_plan");
    asks(&desk, "preview", &["follow", &task]);
    assert_eq!(received(&desk).len(), 4);

    // A signature on an edited plan is no yes to what the agent proposed.
    let exported = desk.text(&["plan", "export", &plan]);
    assert!(
        exported.contains("A refund cannot be taken back.") && exported.contains("3 minutes"),
        "{exported}"
    );
    desk.revise(&plan, &exported.replace("Refund order 1044", "Refund half of order 1044"));
    desk.approve(&plan, &[]);
    asks(&desk, "preview", &["follow", &task]);
    assert!(id(&received(&desk)[4]["modifications"], "plan").contains("half of order 1044"));
    assert_eq!(desk.ok(&["plan", "diff", &plan, "1", "3"])["material"], true);

    desk.approve(&plan, &[]);
    let run = id(&asks(&desk, "schedule", &["follow", &task]), "run");
    desk.fails(&["task", "answer", &task, "--when", "61 * * * *", "--zone", "UTC"], 2, "timing");
    let done = desk.ok(&["task", "answer", &task, "--when", "0 7 * * 5", "--zone", "Asia/Tokyo"]);
    assert_eq!(done["results"][0]["pieces"][0]["value"], json!({"refunded": ["o1041", "o1044"]}));
    assert_eq!(desk.statuses(&run), "completed completed completed");

    let sent = received(&desk);
    sent[1..].iter().for_each(assert_documented);
    assert_eq!(sent[1]["answers"], json!({"region": "eu", "vat": true, "days": 30.0}));
    assert_eq!(sent[5], json!({"planId": "plan-1", "approved": true}));
    assert_eq!((sent.len(), &sent[6]["modifications"]["cron"]), (7, &json!("0 7 * * 5")));
    desk.ok(&["verify"]);
}

#[test]
fn a_plain_agent_works_and_every_phase_can_be_cancelled() {
    let desk = Desk::new();
    let _agents = python_agents(&desk);
    let window = crate::supervisor::Window::open(&desk);
    let plain = id(&asks(&desk, "words", &["give", "greeter", "Write a card"]), "task");
    window.hears("Write a card: An agent waits for your answer.");
    drop(window);
    assert_eq!(column(&desk.ok(&["inbox"]), "task"), [&plain]);
    let done = desk.ok(&["task", "answer", &plain, "the team"]);
    assert_eq!(done["results"][0]["pieces"][0]["text"], "Dear the team, thank you.");

    let cancel = |task: &str| assert_eq!(desk.ok(&["task", "cancel", task])["state"], "cancelled");
    let begin = || id(&asks(&desk, "questions", &["give", "refunds", "Refund the orders"]), "task");
    cancel(&begin());
    for is_discovering in [true, false] {
        let task = begin();
        asks(&desk, "questions", &["answer", &task, "region=North America"]);
        is_discovering.then(|| desk.write("hold", ""));
        let _following = Background(desk.spawn(&["task", "answer", &task, "currencies=CAD"]));
        let phase = if is_discovering { "discovery" } else { "selection" };
        wait_until(phase, || desk.ok(&["task", "show", &task])["phase"] == phase);
        cancel(&task);
        drop(fs::remove_file(desk.folder().join("hold")));
    }
    cancel(&up_to_the_preview(&desk).0);
    let (task, plan) = up_to_the_preview(&desk);
    desk.approve(&plan, &[]);
    asks(&desk, "schedule", &["follow", &task]);
    cancel(&task);
    assert_eq!(desk.ok(&["inbox"]), json!([]));
}

#[test]
fn one_countersign_gives_a_task_to_another() {
    let (desk, other) = (Desk::new(), Desk::new());
    let served = Served::start(&other);
    fs::write(desk.root().join("token"), "not-the-right-one").unwrap();
    let added = desk.ok(&["remote", "add", "other", &served.address, "--secret-file", "token"]);
    assert_eq!(added["card"]["needs_token"], true);
    let refused = desk.call(&["task", "give", "other", GREETING]).expect(4);
    assert_eq!(refused["trouble"]["message"], "The agent did not accept the token.");

    fs::write(desk.root().join("token"), format!("{TOKEN}\r\n")).unwrap();
    let task = id(&asks(&desk, "questions", &["follow", &id(&refused, "task"), "--retry"]), "task");
    asks(&desk, "selection", &["answer", &task, "who=a peer"]);
    desk.approve(&id(&asks(&desk, "preview", &["answer", &task, "words", "write"]), "plan"), &[]);
    assert_eq!(desk.call(&["task", "follow", &task]).expect(4)["state"], "held");
    assert!(other.logged().is_empty());

    other.approve(&id(&other.ok(&["task", "list"])[0], "waits_as_plan"), &[]);
    wait_until("the task is done", || desk.call(&["task", "follow", &task]).exit == 0);
    assert_eq!(other.logged(), ["Hello a peer x1"]);
}
