//! `llm.generate` against llama.cpp with SmolLM2-135M.

use super::helpers::{SECRET, Tools, assert_says};
use super::models::shape;
use super::servers::{Background, free_port, get, real_part};
use crate::support::Desk;
use serde_json::json;
use std::process::Command;

/// Serves the model as `smol`, with [`SECRET`] as its key, and gives the port.
pub fn start(context: u32) -> (Background, u16) {
    let (port, mut server) = (free_port(), Command::new(real_part("large/bin/llama-server")));
    let options = format!("--host 127.0.0.1 --port {port} -c {context} -t 1 -np 1 --temp 0 --offline");
    server
        .args(options.split(' '))
        .args("--repeat-penalty 1.15 --dry-multiplier 2 --alias smol --api-key".split(' '));
    server.args([SECRET, "-m"]).arg(real_part("model/model.gguf"));
    // Half floats are slow in a build that suits every processor.
    server.args("--cache-type-k f32 --cache-type-v f32 --flash-attn off".split(' '));
    // Whether so small a model ever ends a text turns on rounding, which differs between processors.
    // A request's schema takes the place of this limit.
    server.args(["--grammar", "root ::= .{1,400}"]);
    (Background::start(&mut server).when("the model is loaded", || get(port, "/health").is_some()), port)
}

#[test]
fn a_real_model_answers_in_shape_and_its_tokens_are_priced() {
    let (desk, (_server, port)) = (Desk::new(), start(512));
    let prices = "--input-price 1000000 --output-price 2000000";
    desk.connect_with_secret(
        "smol",
        &format!("model --url http://127.0.0.1:{port} --model smol --is-read {prices}"),
    );
    assert_says(&desk.ok(&["connection", "test", "smol"])["message"], "offers smol");

    let capital = desk
        .output("llm.generate", json!({ "connection": "smol", "prompt": "What is the capital of France?" }));
    assert_says(&capital["text"], "Paris");
    let tokens = |name: &str| capital[name].as_u64().filter(|count| *count > 0).unwrap();
    let cost = (tokens("input_tokens") + 2 * tokens("output_tokens")).to_string();
    assert_eq!(desk.show(&desk.latest_run())["used"]["cost"], cost);

    let mood = desk.output(
        "llm.generate",
        json!({ "connection": "smol", "prompt": "Mood of: I love it!", "schema": shape() }),
    );
    assert!(["happy", "angry"].contains(&mood["json"]["mood"].as_str().unwrap()));
    let cut_off = json!({ "connection": "smol", "prompt": "Tell a long story.", "max_tokens": 2 });
    assert_says(&desk.refusal("llm.generate", cut_off), "cut off");
}
