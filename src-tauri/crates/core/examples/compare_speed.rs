//! Times the comparison of two 1,000-step versions, from the database to the JSON that the window gets.
//! It fails if a median reaches 100 ms.
//!
//! `cargo run --release --example compare_speed`

use countersign_core::api::Desk;
use std::error::Error;
use std::time::{Duration, Instant};

const STEPS: usize = 1_000;
const ROUNDS: usize = 21;
const TARGET: Duration = Duration::from_millis(100);

/// A plan of the given steps, in which every `edited`-th has another text and another file.
fn plan(steps: impl Iterator<Item = usize>, edited: Option<usize>) -> String {
    let step = |n: usize| {
        let month = if edited.is_some_and(|every| n.is_multiple_of(every)) { "December" } else { "November" };
        format!(
            "1. Write the statement of account {n}\n\n   It lists **every invoice** of {month}, and what is still open.\n\n   \
             ```yaml step\n   id: s{n}\n   tool: file.write\n   \
             with: {{ path: {month}/{n}.txt, content: \"{{{{ inputs.sender }}}} thanks account {n}\" }}\n   \
             check: output.bytes > 0\n   ```\n"
        )
    };
    let head = "---\ninputs:\n  sender: { type: text, default: Accounts }\n---\n# Statements\n\n## Steps\n";
    head.to_owned() + &steps.map(step).collect::<String>()
}

fn main() -> Result<(), Box<dyn Error>> {
    let home = tempfile::tempdir()?;
    let desk = Desk::open(home.path())?;
    let id = desk.import_plan(None, "plan.md", plan(0..STEPS, None).as_bytes())?.plan;
    let cases = [
        ("10 steps edited", plan(0..STEPS, Some(100))),
        ("every step edited", plan(0..STEPS, Some(1))),
        ("every step edited and shuffled", plan((0..STEPS).map(|n| n * 387 % STEPS), Some(1))),
    ];
    let mut slowest = Duration::ZERO;
    for (name, text) in cases {
        let version = desk.import_plan(Some(&id), "plan.md", text.as_bytes())?.version;
        let (mut times, mut changes) = (Vec::new(), 0);
        for _ in 0..ROUNDS {
            let start = Instant::now();
            let comparison = desk.reviews().compare(&id, 1, version)?;
            std::hint::black_box(serde_json::to_vec(&comparison)?);
            times.push(start.elapsed());
            changes = comparison.changes.len();
        }
        times.sort();
        println!("{name}: {changes} changes, median {:.1?} of {ROUNDS} rounds", times[ROUNDS / 2]);
        slowest = slowest.max(times[ROUNDS / 2]);
    }
    if slowest < TARGET { Ok(()) } else { Err(format!("slower than {TARGET:?}").into()) }
}
