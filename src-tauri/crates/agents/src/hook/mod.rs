//! One call of an agent's hook: a finished plan goes to the inbox, and a tool with an effect waits for approval.
//!
//! Agents go ahead when a hook crashes or takes too long, so every fault here must end in a spoken denial.

mod event;
mod plan_text;
mod reads;
mod shell;
mod words;

use crate::{Agent, mcp, wait};
use countersign_core::api::AgentDesk;
use countersign_core::features::agents::{Clearance, PlanStatus};
use countersign_core::{Code, Error, Result};
use event::{Event, Moment};
use serde_json::Value;
use std::io::Read;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

/// For everything but waiting for a person. It is well inside the shortest time that an agent allows a hook.
const PATIENCE: Duration = Duration::from_secs(25);

#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Told from the input, if absent.
    pub agent: Option<Agent>,
    /// How long to wait for a decision on a plan.
    pub wait: Duration,
    /// Where the agent writes its plans, if not in its usual folder.
    pub plans_folder: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Reply {
    /// Print this and exit with 0.
    Print(Value),
    /// The input says nothing of how to answer. Print this on standard error and exit with 2, which blocks.
    Block(String),
}

enum Outcome {
    /// The agent's own permissions decide.
    Pass,
    /// The plan is approved, with this text if a person edited it.
    Approve(Option<String>),
    /// Not now, and this is what the agent should do.
    Redirect(String),
    /// No, and there is nothing for the agent to do about it.
    Halt(String),
}

/// Answers the event in `input`. The data folder is opened only if the answer depends on it.
pub fn answer(
    input: impl Read + Send + 'static,
    options: Options,
    open: impl FnOnce(&str) -> Result<AgentDesk> + Send + 'static,
) -> Reply {
    let agent = options.agent;
    let event = match within(PATIENCE, move || Event::read(input, agent)) {
        Ok(event) => Arc::new(event),
        Err(error) => return Reply::Block(words::fault(&error)),
    };
    let limit = if event.moment == Moment::Tool { PATIENCE } else { options.wait.saturating_add(PATIENCE) };
    let outcome = within(limit, {
        let event = event.clone();
        move || decide(&event, &options, || open(event.agent.name()))
    });
    Reply::Print(event.reply(outcome.unwrap_or_else(|error| Outcome::Halt(words::fault(&error)))))
}

/// Turns a panic or a hang into an error.
fn within<T: Send + 'static>(
    limit: Duration,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let failed = |message: &str| Error::failed(Code::Hook, message, "Try again.");
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new()
        .spawn(move || drop(sender.send(work())))
        .map_err(|_| failed("It could not start."))?;
    receiver.recv_timeout(limit).map_err(|cause| match cause {
        mpsc::RecvTimeoutError::Timeout => failed("It took too long."),
        mpsc::RecvTimeoutError::Disconnected => failed("It ran into a fault of its own."),
    })?
}

fn decide(event: &Event, options: &Options, open: impl FnOnce() -> Result<AgentDesk>) -> Result<Outcome> {
    let plans_folder = plan_text::folder(event, options);
    match event.moment {
        Moment::Other => Ok(Outcome::Pass),
        Moment::Plan => match plan_text::find(event, plans_folder.as_deref())? {
            Some(markdown) => review(&open()?, event, &markdown, options.wait),
            None => Ok(Outcome::Pass),
        },
        Moment::Tool => match reads::own_tool(event) {
            Some(mcp::SUBMIT_PLAN) => {
                let markdown = event.tool_input["markdown"].as_str().unwrap_or_default();
                open()?.expect_from(&event.session_id, markdown).map(|()| Outcome::Pass)
            }
            Some(_) => Ok(Outcome::Pass),
            None if reads::is_harmless(event, plans_folder.as_deref()) => Ok(Outcome::Pass),
            None => hold(&open()?, event),
        },
    }
}

fn hold(desk: &AgentDesk, event: &Event) -> Result<Outcome> {
    Ok(match desk.clearance(&event.session_id)? {
        Clearance::Cleared => {
            desk.record_call(&event.session_id, &event.tool_name, &words::detail(&event.tool_input))?;
            Outcome::Pass
        }
        Clearance::Briefing(verdict) => Outcome::Redirect(words::briefing_before_call(&verdict)),
        Clearance::Held(verdict) => {
            desk.record_denial(&event.tool_name)?;
            Outcome::Redirect(words::held(&event.tool_name, verdict.as_ref()))
        }
    })
}

fn review(desk: &AgentDesk, event: &Event, markdown: &str, limit: Duration) -> Result<Outcome> {
    // Codex is sent back to work by a denial. Sending it back twice for the same thing would never end.
    let redirect = |is_repeat: bool, text| match is_repeat && event.stop_hook_active {
        true => Outcome::Halt(text),
        false => Outcome::Redirect(text),
    };
    let session = &event.session_id;
    let saved = match desk.submit_in(session, markdown) {
        Err(error) if !error.problems.is_empty() => return Ok(redirect(true, words::problems(&error))),
        saved => saved?,
    };
    let look = || desk.verdict_in(session)?.map_or_else(|| desk.verdict(&saved.plan), Ok);
    let verdict = wait::until(limit, look, |verdict| verdict.decision != PlanStatus::Pending)?;
    Ok(match verdict.decision {
        PlanStatus::Approved if event.agent == Agent::Codex => match desk.clearance(session)? {
            Clearance::Briefing(verdict) => Outcome::Redirect(words::briefing(&verdict)),
            _ => Outcome::Approve(None),
        },
        PlanStatus::Approved => Outcome::Approve(verdict.edited_plan),
        PlanStatus::ChangesRequested => redirect(!saved.added, words::standing(&verdict)),
        _ => Outcome::Halt(words::standing(&verdict)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_panic_denies() {
        let event = json!({"session_id": "s", "hook_event_name": "BeforeTool", "tool_name": "write_file"});
        let input = std::io::Cursor::new(event.to_string());
        let Reply::Print(reply) = answer(input, Options::default(), |_| panic!("a fault")) else { panic!() };
        assert_eq!(reply["decision"], "deny");
        assert!(reply["reason"].as_str().unwrap().contains("a fault of its own"));
    }

    #[test]
    fn work_that_hangs_is_an_error() {
        let (_open, never) = mpsc::channel::<()>();
        let outcome = within(Duration::from_millis(10), move || Ok(never.recv().is_ok()));
        assert_eq!(outcome.unwrap_err().message, "It took too long.");
    }
}
