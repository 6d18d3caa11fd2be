//! The whole way with SmolLM2-135M. The test judges the mechanism, not the prose.

use super::exported;
use crate::support::*;
use crate::tools::helpers::Tools;
use crate::tools::llama;
use serde_json::json;

#[test]
fn a_blog_post_is_planned_approved_and_written_from_a_document_server() {
    let (desk, (_model, port)) = (Desk::new(), llama::start(8_192));
    let documents = Server::start(|_, _| {
        let found = json!([
            { "link": "https://docs.example/basics", "text": "A heat pump moves heat from outside air into a house." },
            { "link": "https://docs.example/costs", "text": "It gives about three units of heat for one of electricity." },
        ]);
        Answer { body: found.to_string(), ..200.into() }
    });
    desk.connect_with_secret("smol", &format!("model --url http://127.0.0.1:{port} --model smol --is-read"));
    desk.connect("documents", &format!("http --url {} --get-is-read", documents.url));

    let goal = "Write a short blog post about heat pumps, with links and references";
    let planning = desk.ok(&["plan", "new", goal, "--model", "smol", "--max-steps", "5", "--no-questions"]);
    let (plan, text) = (id(&planning, "plan"), exported(&desk, &planning));
    desk.fails(&["run", &plan], 3, "approval_missing");
    desk.approve(&plan, &[]);
    let steps = desk.show(&desk.run(&plan, 0))["steps"].take();
    assert_eq!(column(&steps, "title"), ["Research", "Outline", "Draft", "Fact-check", "Finalise"], "{text}");

    assert!(id(&steps[0]["output"], "text").contains("docs.example/costs"), "{text}");
    for at in 1..4 {
        let (prompt, before) = (id(&steps[at]["input"], "prompt"), id(&steps[at - 1]["output"], "text"));
        assert!(!before.is_empty() && prompt.contains(&before) && prompt.contains("docs.example/basics"));
    }
    assert_eq!(desk.read(&id(&steps[4]["input"], "path")), Some(id(&steps[3]["output"], "text")), "{text}");
    desk.ok(&["verify"]);
}
