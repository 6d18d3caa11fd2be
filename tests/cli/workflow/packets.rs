//! What packets see, what comes of them, and how they are reported.

use super::*;
use serde_json::json;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

#[test]
fn a_group_is_done_for_each_item_with_conditions_and_gives_its_results_in_order() {
    let desk = Desk::new();
    let steps = [
        "id: double\ntool: data.value\nwith: { value: \"{{ item * 2 }}\" }",
        "id: big\nwhen: steps.double.output.value > 4\ntool: file.append\nwith: { path: log.txt, content: \"{{ item }}\\n\" }",
    ];
    let later = "2. Sum\n   ```yaml step\n   id: sum\n   when: steps.each.output.done > 0\n   tool: data.value\n   \
        with: { value: \"{{ steps.each.output.results | map(attribute='double.value') | list }}\" }\n   ```\n\
        3. Never\n   ```yaml step\n   id: never\n   when: 1 > 2\n   tool: file.delete\n   with: { path: log.txt }\n   ```\n";
    let plan =
        desk.approved(&(group("id: each\nfor_each: [1, 2, 3, 4, 5]\nwhen: item != 4", &steps) + later));
    let run = desk.run(&plan, 0);

    assert_eq!(desk.logged(), ["3", "5"]);
    assert_eq!(step(&desk, &run, "sum")["output"]["value"], json!([2, 4, 6, 10]));
    assert_eq!(step(&desk, &run, "each")["output"]["items"], json!([1, 2, 3, 5]));
    assert_eq!(desk.statuses(&run), "completed completed completed completed skipped");
    assert_eq!(
        column(&desk.ok(&["packets", &run, "each"])["rows"], "status"),
        ["done", "done", "done", "skipped", "done"]
    );
    assert_eq!(column(&desk.ok(&["packets", &run, "1", "2"]), "status"), ["completed", "skipped"]);

    desk.ok(&["rollback", &run]);
    assert_eq!(desk.read("log.txt"), None);
    assert_eq!(desk.ok(&["verify"])["ok"], true);
}

#[test]
fn a_list_that_is_empty_ends_well_and_one_that_is_none_fails_clearly() {
    let desk = Desk::new();
    let each = |list: &str| {
        plan(&[format!("id: each\nfor_each: \"{list}\"\ntool: data.value\nwith: {{ value: 1 }}")])
    };
    let run = desk.run(&desk.import(&each("[]")), 0);
    assert_eq!(step(&desk, &run, "each")["output"]["results"], json!([]));
    for (list, words) in [
        ("'abc'", "does not give a list"),
        ("(range(60000) | list) + (range(60000) | list)", "more than 100000 items"),
    ] {
        let failure = id(&desk.call(&["run", &desk.import(&each(list))]).expect(1)["failure"], "message");
        assert!(failure.contains(words), "{failure}");
    }
}

#[test]
fn a_packet_cannot_be_nested_or_reached_into_from_outside() {
    let desk = Desk::bare();
    let inner = "id: inner\ntool: data.value\nwith: { value: \"{{ item }}\" }";
    let outside = "2. After\n   ```yaml step\n   tool: data.value\n   with: { value: \"{{ steps.inner.output.value }}\" }\n   ```\n";
    for (markdown, words) in [
        (group("id: each\nfor_each: [1]", &[inner]) + outside, "has no single result"),
        (group("for_each: [1]", &[&format!("{inner}\nfor_each: [2]")]), "cannot be repeated itself"),
        (group("for_each: steps.inner.output.value", &[inner]), "does not come earlier"),
    ] {
        std::fs::write(desk.root().join("plan.md"), markdown).unwrap();
        let checked = desk.call(&["plan", "check", "plan.md"]).expect(2).to_string();
        assert!(checked.contains(words), "{checked}");
    }
}

#[test]
fn the_report_has_results_conflicts_failures_gaps_and_evidence() {
    let desk = Desk::new();
    desk.write("source.txt", "red green");
    let items = r#"[{id: a, says: red}, {id: a, says: green}, {id: b, says: blue}, {id: c, says: ""}]"#;
    let plan = desk.import(&plan(&[format!(
        "id: each\nfor_each: {items}\nitem_key: item.id\nwhen: item.says != ''\non_failure: skip\n\
         tool: data.value\nwith: {{ value: \"{{{{ item.says }}}}\" }}\n\
         verify: {{ tool: file.read, with: {{ path: source.txt }}, check: output.value in evidence.text }}"
    )]));
    let run = desk.run(&plan, 1);
    let report = &desk.ok(&["report", &run])["steps"][0];
    assert_eq!(column(&report["results"], "summary"), ["red", "green"]);
    assert_eq!(report["results"][0]["verified"], true);
    assert!(id(&report["failed"][0], "summary").starts_with("The verification failed."));
    assert_eq!(report["conflicts"][0]["packets"], json!([1, 2]));
    assert_eq!(
        report["gaps"],
        json!([{"message": "Skipped, as the condition does not hold: 1 item.", "packets": [4]}])
    );
    assert!(report["evidence"].to_string().contains("verified by “Read a file” for 2 items"), "{report:#}");
    assert_eq!(step(&desk, &run, "each")["output"]["results"].as_array().unwrap().len(), 2);
    assert_eq!(desk.ok(&["packets", &run, "each", "--search", "GREEN"])["matches"], 1);
}

#[test]
fn a_verifying_model_sees_the_finding_and_its_sources_but_not_the_reasoning() {
    let server = Server::start(|_, before| {
        let says = [
            json!({"cause": "billing", "reasoning": "a private hunch"}),
            json!({"why": "It is about delivery.", "holds": false}),
        ];
        let reply =
            json!({"choices": [{"message": {"content": says[before].to_string()}, "finish_reason": "stop"}]});
        Answer { body: reply.to_string(), ..200.into() }
    });
    let desk = Desk::new();
    desk.ok(&[
        "connection",
        "add",
        "judge",
        "model",
        "--url",
        &server.url,
        "--model",
        "scripted",
        "--is-read",
    ]);
    let plan = desk.import(&plan(&["id: each\nfor_each: [The parcel is late]\ntool: llm.generate\n\
        with: { connection: judge, prompt: \"Secret method. {{ item }}\", schema: { type: object } }\n\
        verify: { model: judge, question: Is that the cause? }"]));
    let run = desk.run(&plan, 1);
    let verification = &desk.ok(&["packets", &run, "each", "1"])[0]["verification"][0];
    let prompt = id(&verification["input"], "prompt");
    assert!(
        ["Is that the cause?", "billing", "The parcel is late"].iter().all(|words| prompt.contains(words)),
        "{prompt}"
    );
    assert!(!prompt.contains("hunch") && !prompt.contains("Secret method"), "{prompt}");
    assert!(id(&desk.show(&run)["failure"], "message").contains("It is about delivery."));
}

#[test]
fn a_plain_step_that_fails_its_verification_stops_what_follows() {
    let desk = Desk::new();
    let plan = desk.approved(&plan(&[
        "tool: data.value\nwith: { value: 3 }\nverify: output.value > 5".into(),
        log("after"),
    ]));
    let run = desk.run(&plan, 1);
    assert_eq!((desk.statuses(&run).as_str(), desk.logged().len()), ("failed pending", 0));
}

#[test]
fn no_condition_or_empty_list_gets_round_an_approval_point() {
    let desk = Desk::new();
    let guarded = "approval: true\ntool: data.value\nwith: { value: 1 }";
    let after = format!("2. After\n   ```yaml step\n   {}\n   ```\n", log("after").replace('\n', "\n   "));
    let plans = [
        plan(&[format!("when: 1 > 2\n{guarded}")]),
        group("for_each: []", &[guarded]),
        group("for_each: [1, 2]\nwhen: item > 5", &[guarded]),
        group("for_each: [1, 2, 3]\nworkers: 3", &[guarded]),
    ];
    for (done, markdown) in plans.into_iter().enumerate() {
        let run = desk.run(&desk.approved(&(markdown + &after)), 4);
        assert_eq!((desk.waits(&run).as_str(), desk.logged().len()), ("approval_point", done));
        desk.sign_and_resume(&run, 0);
    }
}

#[test]
fn a_thousand_packets_killed_halfway_are_each_done_once() {
    let server = Server::start(|_, _| 200.into());
    let desk = desk_with_bank(&server);
    write_due(&desk, 1..=1000);
    let run = desk.run(&desk.approved(&refunds("item_key: item.id")), 4);
    desk.ok(&["approve", "--run", &run]);

    let mut child = desk.command(&["resume", &run, "--events"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut events = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    events.by_ref().filter(|line| line.contains("\"packet_ended\"")).nth(499).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();

    let shown = desk.show(&run);
    let done = shown["steps"][1]["packets"]["done"].as_u64().unwrap();
    assert!(
        shown["status"] == "interrupted" && (500..1000).contains(&done),
        "{done} done: {}",
        shown["status"]
    );
    // A careful person looks at the bank's own records before answering for the call that was under way.
    match shown["waiting"][0]["packet"].as_u64() {
        Some(packet) => {
            let answer = if called(&server, "/pay/").contains(&(packet as u32)) { "done" } else { "retry" };
            desk.ok(&["settle", &run, &format!("pay#{packet}"), "--as", answer])
        }
        None => desk.ok(&["resume", &run]),
    };
    assert_eq!(called(&server, "/pay/"), (1..=1000).collect::<Vec<_>>());
    assert_eq!(desk.ok(&["verify"])["ok"], true);
}
