//! Prints the milliseconds that a signed step with an effect costs, when the effect itself takes no time.
//!
//! `cargo run --release --example effect_speed FOLDER`, with an empty folder on a real disk, for the data.

use countersign_core::api::{Choices, Desk, StartOptions};
use countersign_core::connections::Connection;
use countersign_core::tools::{Call, Output, Tool, ToolError};
use countersign_model::plan::{Args, Span};
use countersign_model::risk::Effect;
use countersign_model::run::RunStatus;
use countersign_model::tool::{Action, ToolSpec};
use serde_json::json;
use std::{env, error::Error, path::PathBuf, time::Instant};

const STEPS: u32 = 2_000;

struct Nothing(ToolSpec);

impl Tool for Nothing {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn action(&self, _: &Args, _: Option<&Connection>) -> Result<Action, String> {
        Ok(Action::new(Effect::Send, "Send nothing"))
    }

    fn run(&self, _: &Call) -> Result<Output, ToolError> {
        Ok(json!({}).into())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let home = PathBuf::from(env::args_os().nth(1).ok_or("name an empty folder on a real disk")?);
    let folder = tempfile::tempdir()?;
    let desk = Desk::open(&home)?.with_tool(Nothing(ToolSpec {
        name: "bench.send".into(),
        title: "Send nothing".into(),
        group: "Benchmark".into(),
        description: "Counts as a send, and takes no time.".into(),
        arguments: json!({ "type": "object" }),
        output: json!({ "type": "object" }),
        timeout: Span::from_secs(10),
        max_calls_per_minute: None,
        max_output_bytes: 1_000,
    }));
    let signer = desk.init("Benchmark", "a benchmark's passphrase", folder.path())?;
    let steps: Vec<_> = (0..STEPS)
        .map(|n| json!({ "title": format!("Send {n}"), "tool": "bench.send", "with": { "n": n } }))
        .collect();
    let plan = json!({ "title": "Effects", "steps": steps }).to_string();
    let saved = desk.import_plan(None, "plan.json", plan.as_bytes())?;
    desk.approve(&signer, &saved.plan, saved.version, &Choices::default(), None)?;

    let began = Instant::now();
    if desk.start(&saved.plan, &StartOptions::default())?.drive(|_| {})? != RunStatus::Completed {
        return Err("the run did not complete".into());
    }
    println!("{}", (began.elapsed() / STEPS).as_secs_f64() * 1000.0);
    Ok(())
}
