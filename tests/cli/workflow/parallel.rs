//! What overlaps, and what it may spend. Overlap is seen from the server, never timed.

use super::*;
use serde_json::json;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

/// Holds its calls until `wanted` have been under way at once, and notes the most that ever were.
fn crowd(wanted: usize, reply: Value) -> (Server, Arc<AtomicUsize>) {
    let (now, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    let server = Server::start(move |path, _| {
        if path != "/" {
            most.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
            wait_until("the calls overlap", || most.load(SeqCst) >= wanted);
            std::thread::sleep(std::time::Duration::from_millis(10));
            now.fetch_sub(1, SeqCst);
        }
        Answer { body: reply.to_string(), ..200.into() }
    });
    (server, seen)
}

fn get(path: &str) -> String {
    format!("tool: http.request\nwith: {{ connection: bank, url: \"{path}\" }}")
}

#[test]
fn reads_overlap_up_to_the_worker_limit_and_no_further_than_the_budget() {
    let (server, most) = crowd(3, json!({}));
    let desk = desk_with_bank(&server);
    let each = plan(&[format!("for_each: range(12)\nworkers: 3\n{}", get("/{{ item }}"))]);
    let run = desk.run(&desk.import(&format!("---\nbudget: {{ max_steps: 7 }}\n---\n{each}")), 4);
    assert_eq!(
        (desk.waits(&run).as_str(), server.calls().len(), most.load(SeqCst)),
        ("budget_reached", 7, 3)
    );
    desk.sign_and_resume(&run, 0);
    assert_eq!(server.calls().len(), 12);
}

#[test]
fn independent_steps_that_read_overlap_too() {
    let (server, most) = crowd(4, json!({}));
    let desk = desk_with_bank(&server);
    let steps: Vec<_> = (0..6).map(|n| format!("needs: []\n{}", get(&format!("/{n}")))).collect();
    desk.run(&desk.import(&plan(&steps)), 0);
    assert_eq!((server.calls().len(), most.load(SeqCst)), (6, 4));
}

#[test]
fn effects_overlap_only_if_the_signed_plan_says_so() {
    for (keys, overlap) in [("workers: 3", 1), ("workers: 3\nparallel_effects: true", 3)] {
        let (server, most) = crowd(overlap, json!({}));
        let desk = desk_with_bank(&server);
        write_due(&desk, 1..=6);
        desk.sign_and_resume(&desk.run(&desk.approved(&refunds(keys)), 4), 0);
        assert_eq!((called(&server, "/pay/").len(), most.load(SeqCst)), (6, overlap));
    }
}

#[test]
fn model_calls_side_by_side_cannot_overspend_and_no_packet_takes_more_than_its_share() {
    let reply = json!({
        "choices": [{"message": {"content": "ok"}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1000},
    });
    let (server, _) = crowd(1, reply);
    let desk = Desk::new();
    desk.ok(&[
        "connection",
        "add",
        "paid",
        "model",
        "--url",
        &server.url,
        "--model",
        "scripted",
        "--is-read",
        "--output-price",
        "1000",
    ]);
    // Each call costs 1.
    let ask = "tool: llm.generate\nwith: { connection: paid, prompt: \"{{ item }}\", max_tokens: 1000 }";
    let within =
        |most: &str, plan: String| desk.import(&format!("---\nbudget: {{ max_cost: {most} }}\n---\n{plan}"));

    let run = desk
        .run(&within("3.5", plan(&[format!("for_each: [a, b, c, d, e, f, g, h]\nworkers: 8\n{ask}")])), 4);
    assert_eq!((desk.waits(&run).as_str(), server.calls().len()), ("budget_reached", 3));

    let run = desk.run(&within("4", group("for_each: [a, b]\non_failure: skip", &[ask, ask, ask])), 1);
    let failed = &desk.ok(&["report", &run])["steps"][0]["failed"];
    assert_eq!(column(failed, "summary"), ["The item has used up its share of the budget (2)."; 2]);
    assert_eq!(server.calls().len(), 3 + 4);
}

#[test]
fn a_local_read_costs_a_packet_one_commit_and_an_effect_two() {
    let desk = Desk::new();
    let commits = |call: &str, items: u32| {
        let plan = desk
            .approved(&plan(&[format!("for_each: range({items})\nworkers: 1\nverify: item >= 0\n{call}")]));
        // An open reader keeps the log from being started again, and each commit marks its last frame.
        let reader = desk.database();
        reader.execute_batch("PRAGMA wal_checkpoint(TRUNCATE); BEGIN; SELECT count(*) FROM events;").unwrap();
        desk.run(&plan, 0);
        let log = std::fs::read(desk.home().join("countersign.db-wal")).unwrap();
        let page = u32::from_be_bytes(log[8..12].try_into().unwrap()) as usize;
        log[32..].chunks(24 + page).filter(|frame| frame[4..8] != [0; 4]).count()
    };
    let read = "tool: data.value\nwith: { value: \"{{ item }}\" }";
    assert_eq!(commits(read, 25) - commits(read, 5), 20);
    assert_eq!(commits(&log("x"), 25) - commits(&log("y"), 5), 40);
}
