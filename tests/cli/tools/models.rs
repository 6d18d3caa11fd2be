//! What `llm.generate` sends, and the replies that a real model cannot be made to give.

use super::helpers::{SECRET, Tools, assert_says, named, step};
use super::model_rules::{self, Says};
use super::servers::{Recorder, reply};
use crate::support::Desk;
use serde_json::{Value, json};

pub fn shape() -> Value {
    json!({ "type": "object", "properties": { "mood": { "enum": ["happy", "angry"] } }, "required": ["mood"] })
}

#[test]
fn anthropic_is_spoken_to_and_no_secret_reaches_the_prompt() {
    let usage = json!({ "input_tokens": 900, "cache_read_input_tokens": 100, "output_tokens": 10 });
    let answer = json!({ "content": [{ "type": "text", "text": r#"{"mood": "angry"}"# }], "stop_reason": "end_turn", "usage": usage });
    let (desk, server) = (Desk::new(), Recorder::start(move |_, _| reply("200 OK", &answer)));
    desk.connect_with_secret(
        "writer",
        &format!("model --anthropic --url {} --model m --input-price 3 --output-price 15", server.url),
    );
    desk.write("notes.txt", format!("The key is {SECRET}."));
    let ask = json!({ "connection": "writer", "system": "Be brief.", "prompt": "{{ steps.notes.output.text }}", "schema": shape() });
    let steps = [named("notes", "file.read", json!({ "path": "notes.txt" })), step("llm.generate", ask)];
    assert_eq!(desk.check(&steps)["risk"], "high");

    let output = &desk.perform(&steps, 0)[1]["output"];
    assert_eq!(
        (&output["json"]["mood"], &output["input_tokens"], &output["cost"]),
        (&json!("angry"), &json!(1000), &json!("0.00315"))
    );
    assert_eq!(desk.show(&desk.latest_run())["used"]["cost"], "0.00315");
    let request = &server.received()[0];
    let body: Value = serde_json::from_str(&request.body).unwrap();
    assert_eq!(
        (request.target.as_str(), request.headers["x-api-key"].as_str()),
        ("POST /v1/messages", SECRET)
    );
    assert_eq!(
        (&body["system"], &body["messages"][0]["content"]),
        (&json!("Be brief."), &json!("The key is [secret]."))
    );
    assert_eq!(body["output_config"]["format"]["schema"]["additionalProperties"], false);
    desk.assert_nowhere(SECRET);
}

#[test]
fn a_call_that_could_cost_more_than_the_budget_is_not_made() {
    let answer = json!({ "choices": [{ "message": { "content": "Fine" }, "finish_reason": "stop" }] });
    let (desk, server) = (Desk::new(), Recorder::start(move |_, _| reply("200 OK", &answer)));
    desk.connect("writer", &format!("model --url {}/v1 --model m --output-price 1000 --is-read", server.url));
    let ask = step("llm.generate", json!({ "connection": "writer", "prompt": "Mood?", "max_tokens": 500 }));
    let plan =
        desk.import(&format!("---\nbudget: {{ max_cost: 0.10 }}\n---\n{}", crate::support::plan(&[ask])));
    assert_says(&desk.ok(&["rehearse", &plan])["steps"][0]["outcome"]["reason"], "could cost up to 0.5");
    let run = desk.run(&plan, 4);
    assert_says(&desk.show(&run)["waiting"][0]["message"], "could cost up to 0.5");
    assert_eq!((desk.waits(&run).as_str(), server.received().len()), ("budget_reached", 0));
    desk.confirm(&run, 0);
    assert_eq!(server.received().len(), 1);
}

#[test]
fn an_answer_of_the_wrong_shape_fails_and_still_costs() {
    let answer =
        json!({ "choices": [{ "message": { "content": r#"{"mood": "bored"}"# }, "finish_reason": "stop" }] });
    let (desk, server) = (Desk::new(), Recorder::start(move |_, _| reply("200 OK", &answer)));
    desk.connect(
        "writer",
        &format!("model --url {}/v1 --model m --output-price 1000000 --is-read", server.url),
    );
    let failed = &desk.perform(
        &[step("llm.generate", json!({ "connection": "writer", "prompt": "Mood?", "schema": shape() }))],
        1,
    )[0];
    assert_says(&failed["failure"]["message"], "required shape: /mood");
    assert_eq!(
        (&failed["output"]["estimated"], &desk.show(&desk.latest_run())["used"]["cost"]),
        (&json!(true), &json!("6"))
    );
}

#[test]
fn any_shape_is_asked_for_within_each_providers_rules_and_checked_whole() {
    let record = |properties: Value| json!({ "type": "object", "properties": properties, "required": ["a"] });
    let many: Value = (0..30)
        .map(|at| (format!("f{at}"), json!({ "type": "string" })))
        .chain([("a".into(), json!({ "type": "integer" }))])
        .collect();
    let shapes = [
        (record(json!({ "a": { "type": "integer", "minimum": 1 } })), json!({ "a": 1 }), json!({ "a": 0 })),
        (record(json!({ "a": { "type": "object" } })), json!({ "a": { "any": 1 } }), json!({ "a": 1 })),
        (
            record(json!({ "a": {}, "b": { "enum": ["x"] } })),
            json!({ "a": [1] }),
            json!({ "a": 1, "b": "y" }),
        ),
        (
            record(json!({ "a": { "oneOf": [{ "type": "string" }, { "type": "null" }] } })),
            json!({ "a": null }),
            json!({ "a": 1 }),
        ),
        (record(many), json!({ "a": 1 }), json!({ "a": "1" })),
        (
            json!({ "type": "array", "items": { "type": "string" }, "minItems": 2 }),
            json!(["a", "b"]),
            json!(["a"]),
        ),
    ];
    let server = model_rules::start(|question| {
        let answer: Value = question.prompt.parse().unwrap();
        Says::Answer(if question.schema["properties"]["answer"].is_object() {
            json!({ "answer": answer })
        } else {
            answer
        })
    });
    let desk = Desk::new();
    for settings in model_rules::providers(&server) {
        desk.connect("writer", &format!("{settings} --is-read"));
        let steps = shapes.iter().flat_map(|(schema, fit, unfit)| [(schema, fit), (schema, unfit)]).map(
            |(schema, answer)| {
                let with =
                    json!({ "connection": "writer", "prompt": format!("{answer:#}"), "schema": schema });
                format!("{}\non_failure: {{ then: skip }}", step("llm.generate", with))
            },
        );
        let plan =
            desk.import(&crate::support::plan(&steps.collect::<Vec<_>>()).replace("Test plan", &settings));
        let shown = desk.show(&crate::support::id(&desk.call(&["run", &plan]).json, "run"));
        for ((_, fit, _), pair) in shapes.iter().zip(shown["steps"].as_array().unwrap().chunks(2)) {
            assert_eq!(&pair[0]["output"]["json"], fit, "{settings}: {:#}", pair[0]);
            assert_says(&pair[1]["failure"]["message"], "required shape");
        }
    }
    assert_eq!(server.received().len(), 3 * 2 * shapes.len());
}

#[test]
fn a_model_can_act_with_any_tool_at_any_provider() {
    let server = model_rules::start(|_| {
        Says::Answer(json!({ "next": { "tool": "finish", "with": { "text": "Done" } } }))
    });
    let desk = Desk::new();
    for settings in model_rules::providers(&server) {
        desk.connect("helper", &settings);
        for tools in [json!(["file.read"]), json!(["http.request", "table.filter", "file.write"])] {
            let with = json!({ "connection": "helper", "instructions": "Tidy up", "tools": tools });
            assert_eq!(desk.output("llm.act", with)["text"], "Done", "{settings}");
        }
    }
}

#[test]
fn behind_a_gateway_the_limit_gets_the_name_that_the_model_wants() {
    let (desk, server) =
        (Desk::new(), model_rules::start(|question| Says::Answer(question.max_tokens.into())));
    desk.connect("writer", &format!("model --url {} --model thinker --is-read", server.url));
    assert_eq!(
        desk.output("llm.generate", json!({ "connection": "writer", "prompt": "Hi", "max_tokens": 77 }))["text"],
        "77"
    );
}
