//! A Rust program that brings its own tool: `cargo run -p countersign-core --example custom_tool`.
//!
//! It works in a throwaway data folder, and shows that the tool runs only once the plan is signed.

use countersign_core::api::{Choices, Desk, StartOptions};
use countersign_core::connections::Connection;
use countersign_core::tools::{Call, Output, Tool, ToolError};
use countersign_model::plan::{Args, Span};
use countersign_model::risk::Effect;
use countersign_model::run::RunStatus;
use countersign_model::tool::{Action, ToolSpec};
use serde_json::json;
use std::error::Error;
use std::sync::Mutex;

const PLAN: &str = "\
# Plan: Book the board meeting

## Steps
1. Book a room
   ```yaml step
   tool: rooms.book
   with: { room: Harbour }
   ```
";

struct BookRoom {
    spec: ToolSpec,
    booked: Mutex<Vec<String>>,
}

impl BookRoom {
    fn new() -> Self {
        let spec = ToolSpec {
            name: "rooms.book".into(),
            title: "Book a room".into(),
            group: "Office".into(),
            description: "Reserves a meeting room.".into(),
            arguments: json!({
                "type": "object",
                "properties": { "room": { "type": "string", "title": "Room", "description": "Its name." } },
                "required": ["room"],
                "additionalProperties": false,
            }),
            output: json!({
                "type": "object",
                "properties": { "booking": { "type": "integer", "title": "Booking", "description": "Its number." } },
            }),
            timeout: Span::from_secs(10),
            max_calls_per_minute: Some(60),
            max_output_bytes: 1_000,
        };
        Self { spec, booked: Mutex::default() }
    }
}

fn room(with: &Args) -> &str {
    with.get("room").and_then(|room| room.as_str()).unwrap_or_default()
}

impl Tool for BookRoom {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn action(&self, with: &Args, _: Option<&Connection>) -> Result<Action, String> {
        Ok(Action::new(Effect::Commitment, format!("Book the room {}", room(with))).quoting(["room"]))
    }

    fn run(&self, call: &Call) -> Result<Output, ToolError> {
        // Nothing has happened yet, so the executor may try again.
        let closed = |_| ToolError::not_done("The booking list cannot be opened.", "Try again later.");
        let mut booked = self.booked.lock().map_err(closed)?;
        booked.push(room(call.with).into());
        Ok(json!({ "booking": booked.len() }).into())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (home, folder) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let desk = Desk::open(home.path())?.with_tool(BookRoom::new());
    let signer = desk.init("Example Approver", "an example passphrase", folder.path())?;
    let saved = desk.import_plan(None, "plan.md", PLAN.as_bytes())?;

    let refusal = desk.start(&saved.plan, &StartOptions::default()).err().ok_or("it ran unsigned")?;
    println!("Before signing: {refusal}");

    desk.approve(&signer, &saved.plan, saved.version, &Choices::default(), None)?;
    let run = desk.start(&saved.plan, &StartOptions::default())?;
    let id = run.id().to_owned();
    assert_eq!(run.drive(|_| {})?, RunStatus::Completed);
    let step = &desk.run(&id)?.steps[0];
    assert_eq!(step.output, json!({ "booking": 1 }));
    println!("After signing: {} gave {}", step.sentence, step.output);
    Ok(())
}

#[test]
fn the_tool_runs_only_once_signed() -> Result<(), Box<dyn Error>> {
    main()
}
