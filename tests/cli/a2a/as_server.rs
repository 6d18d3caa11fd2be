//! Countersign as an agent.

use super::served::{GREETING, Served, TOKEN, assert_documented, plan_of, said, script, state};
use crate::support::{Desk, column, id, log, plan, wait_until};
use crate::tools::servers::{Background, real_part};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

/// Runs a client, approves its plan once it waits for that, and gives the lines that it printed.
fn with_approver(desk: &Desk, client: &mut Command) -> Vec<Value> {
    let mut client = Background(client.stdout(Stdio::piped()).spawn().unwrap());
    let (mut printed, mut is_signed) = (Vec::new(), false);
    for line in BufReader::new(client.0.stdout.take().unwrap()).lines().map(Result::unwrap) {
        // A streaming client shows the whole task only once it has subscribed.
        let is_waiting = line.contains("TASK_STATE_AUTH_REQUIRED") && !line.contains("statusUpdate");
        if is_waiting && !std::mem::replace(&mut is_signed, true) {
            assert!(
                desk.logged().is_empty() && desk.ok(&["runs"]) == json!([]),
                "a remote yes started the run"
            );
            desk.approve(&id(&desk.ok(&["task", "list"])[0], "waits_as_plan"), &[]);
        }
        printed.push(serde_json::from_str(&line).unwrap());
    }
    assert!(client.0.wait().unwrap().success(), "{printed:#?}");
    printed
}

#[test]
fn the_python_client_goes_through_all_five_phases_with_the_extension() {
    let desk = Desk::new();
    let served = Served::start(&desk);
    let mut python = Command::new(real_part("a2a_python/bin/python"));
    let events = with_approver(&desk, python.args([&script("client.py"), &served.address, TOKEN, GREETING]));

    let payloads = events.iter().map(|event| &event["statusUpdate"]["status"]["message"]["parts"][1]["data"]);
    let payloads: Vec<&Value> = payloads.filter(|payload| payload.is_object()).collect();
    payloads.iter().for_each(|payload| assert_documented(payload));
    let phases: Vec<&str> = payloads.iter().filter_map(|payload| payload["phase"].as_str()).collect();
    assert_eq!(phases, ["clarification", "discovery", "selection", "preview", "schedule"]);
    assert_eq!(state(&events.last().unwrap()["statusUpdate"]), "completed");
    let artifact = |id: &str| {
        events.iter().map(|it| &it["artifactUpdate"]["artifact"]).find(|it| it["artifactId"] == id)
    };
    assert_eq!(artifact("step-words").unwrap()["parts"][1]["data"], json!({"value": "Hello Python x2"}));
    assert_eq!(artifact("run").unwrap()["parts"][0]["data"]["approvedBy"], json!(["Test Approver"]));
    assert_eq!(desk.logged(), ["Hello Python x2"]);
    let proposal = &desk.ok(&["schedule", "list"])[0];
    assert_eq!(proposal["recurrence"]["timing"]["cron"], "30 8 * * 1-5");
    assert_eq!((&proposal["added_by"], &proposal["approval"]), (&json!("A2A client (agent)"), &Value::Null));
    desk.ok(&["verify"]);
}

#[test]
fn the_javascript_client_finishes_a_goal_in_words_alone() {
    let desk = Desk::new();
    desk.import(GREETING);
    let served = Served::start(&desk);
    let texts =
        ["Greet the visitor", "who: Node\ntimes: many", "who: Node", "9", "all", "maybe", "Yes, go ahead."];
    let mut node = Command::new("node");
    node.arg(script("client.mjs")).arg(real_part("a2a_js")).args([&served.address, TOKEN]).args(texts);
    let tasks = with_approver(&desk, &mut node);

    let asked = ["clarification-required", "selection-required", "approval-required"]
        .map(|state| [state; 2])
        .concat();
    assert_eq!(
        tasks.iter().map(state).collect::<Vec<_>>(),
        [&asked[..], &["auth_required", "completed"]].concat()
    );
    for (at, words) in [
        (0, "Who is greeted?"),
        (1, "does not fit"),
        (2, "1. Note the arrival"),
        (3, "“9” is not on the list"),
    ] {
        assert!(said(&tasks[at]).contains(words), "{}", said(&tasks[at]));
    }
    for task in &tasks[..6] {
        assert_eq!(task["status"]["state"], "TASK_STATE_INPUT_REQUIRED");
        assert_eq!(task["status"]["message"]["parts"].as_array().unwrap().len(), 1);
    }
    assert_eq!(
        column(&tasks[7]["artifacts"], "artifactId"),
        ["run", "step-arrival", "step-words", "step-write"]
    );
    assert_eq!(desk.logged(), ["arrived", "Hello Node x1"]);
}

#[test]
fn what_does_not_fit_is_explained_and_asked_again() {
    let desk = Desk::new();
    let served = Served::start(&desk);
    let task = served.talk(&[&plan(&["tool: file.raed"])]);
    assert!(
        state(&task) == "input_required" && said(&task).contains("Did you mean “file.read”?"),
        "{task:#}"
    );
    assert_eq!(state(&served.send(&task, GREETING)), "clarification-required");
    let refused = |reply: Value, again: &str, why: &str| {
        let now = served.send(&task, reply);
        assert!(state(&now) == again && said(&now).contains(why), "{}: {}", state(&now), said(&now));
    };
    refused(json!({"answers": {"times": 2}}), "clarification-required", "An answer is missing");
    refused(json!({"answers": {"who": "A", "whom": "B"}}), "clarification-required", "no question “whom”");
    refused(json!({"approved": true}), "clarification-required", "does not answer what is asked");
    refused(
        json!({"clarificationId": "old", "answers": {"who": "A"}}),
        "clarification-required",
        "something else",
    );
    served.send(&task, json!({"answers": {"who": "A"}}));
    refused(json!({"selectedIds": []}), "selection-required", "too few: 0 chosen. Choose 1 to 3.");
    refused(json!({"selectedIds": ["write"]}), "selection-required", "depends on a step that is left out");
    served.send(&task, json!({"selectedIds": ["arrival"]}));
    refused(
        json!({"approved": true, "modifications": {"feedback": "Faster"}}),
        "approval-required",
        "changed plan",
    );
    assert_eq!(state(&served.send(&task, "no")), "canceled");
    assert_eq!(desk.ok(&["plan", "list"]), json!([]));
    assert_eq!(state(&served.talk(&["Compose a symphony"])), "failed");
}

#[test]
fn a_task_outlives_its_server_and_nothing_happens_twice() {
    let desk = Desk::new();
    let served = Served::start(&desk);
    let task = served.send_as("first", &Value::Null, GREETING);
    served.send_as("second", &task, "who: Once");
    drop(served);

    let served = Served::start(&desk);
    assert_eq!(served.send_as("first", &Value::Null, GREETING)["id"], task["id"]);
    assert_eq!(state(&served.send_as("second", &task, "who: Once")), "selection-required");
    served.send(&task, "2-3");
    let waiting = served.send_as("yes", &task, "yes");
    for more in [json!("yes"), json!({"approved": true, "signature": "mine"})] {
        assert_eq!(state(&served.send(&task, more)), "auth_required");
    }
    drop(served);

    desk.approve(&plan_of(&waiting), &["--runs", "2"]);
    let served = Served::start(&desk);
    served.until(&task, "completed");
    assert_eq!(state(&served.send_as("yes", &task, "yes")), "completed");
    assert_eq!(desk.logged(), ["Hello Once x1"]);
    assert_eq!(served.rpc("ListTasks", json!({}))["result"]["totalSize"], 1);
    let late =
        json!({"messageId": "late", "taskId": task["id"], "role": "ROLE_USER", "parts": [{"text": "again"}]});
    assert_eq!(served.rpc("SendMessage", json!({ "message": late }))["error"]["code"], -32004);
    assert_eq!(served.rpc("SubscribeToTask", json!({"id": task["id"]}))["error"]["code"], -32004);
    assert_eq!(served.rpc("CancelTask", json!({"id": task["id"]}))["error"]["code"], -32002);

    desk.ok(&["verify"]);
    desk.database().execute("DELETE FROM task_messages WHERE message = 'first'", []).unwrap();
    assert!(desk.call(&["verify"]).expect(1)["problems"][0].as_str().unwrap().contains(&id(&task, "id")));
}

#[test]
fn a_task_can_be_cancelled_in_every_phase_and_leaves_nothing_behind() {
    let desk = Desk::new();
    let served = Served::start(&desk);
    let cancel = |task: &Value| {
        assert_eq!(state(&served.rpc("CancelTask", json!({"id": task["id"]}))["result"]), "canceled")
    };
    let weekly = GREETING.replace("the visitor", "the visitor every Monday at 8");
    let texts = [&weekly, "who: Nobody", "all", "yes", "no"];
    let states = [
        "clarification-required",
        "selection-required",
        "approval-required",
        "schedule-proposed",
        "auth_required",
    ];
    for (count, expected) in (1..).zip(states) {
        let task = served.talk(&texts[..count]);
        assert_eq!(state(&task), expected);
        cancel(&task);
    }
    let task = served.talk(&[&plan(&[String::new(), log("never")]), "all", "yes"]);
    desk.approve(&plan_of(&task), &[]);
    wait_until("the run waits", || said(&served.until(&task, "auth_required")).contains("The run waits"));
    cancel(&task);
    assert_eq!(column(&desk.ok(&["runs"]), "status"), ["cancelled"]);
    assert_eq!((desk.ok(&["inbox"]), desk.logged().len()), (json!([]), 0));
}
