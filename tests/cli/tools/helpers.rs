//! Short ways to write, run and look at plans of tool steps.

use crate::support::{Desk, id, plan};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

/// Text that would run, or break out, wherever it was treated as more than text.
pub const HOSTILE: &str =
    "O'Neil \"x\"; DROP TABLE orders; --\r\nBcc: thief@example.com\n{{ 7 * 7 }} $(touch pwned) `touch pwned`";
pub const HOSTILE_ON_ONE_LINE: &str =
    "O'Neil \"x\"; DROP TABLE orders; -- Bcc: thief@example.com {{ 7 * 7 }} $(touch pwned) `touch pwned`";
/// Stands for [`HOSTILE`], after [`Tools::hostile_source`].
pub const FROM_SOURCE: &str = "{{ steps.source.output.text }}";
pub const SECRET: &str = "sk/live+9f8e7d6c5b4a";

pub fn step(tool: &str, with: Value) -> String {
    format!("tool: {tool}\nwith: {with}")
}

pub fn named(id: &str, tool: &str, with: Value) -> String {
    format!("id: {id}\n{}", step(tool, with))
}

/// The step, with two retries that the executor makes only if they are safe.
pub fn retried(step: &str) -> String {
    format!("{step}\non_failure: {{ retries: 2, backoff: 10ms }}")
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not text: {value:#}"))
}

#[track_caller]
pub fn assert_says(value: &Value, part: &str) {
    assert!(text(value).contains(part), "“{part}” is not in {value}");
}

pub trait Tools {
    /// Approves and runs the steps, expects the exit status, and gives what `show` says of them.
    fn perform(&self, steps: &[String], exit: i32) -> Vec<Value>;

    /// The output of a step that succeeds.
    #[track_caller]
    fn output(&self, tool: &str, with: Value) -> Value {
        self.perform(&[step(tool, with)], 0)[0]["output"].take()
    }

    /// The message of a step that fails.
    #[track_caller]
    fn refusal(&self, tool: &str, with: Value) -> Value {
        self.perform(&[step(tool, with)], 1)[0]["failure"]["message"].take()
    }

    /// What a rehearsal says of each step.
    fn rehearse(&self, steps: &[String]) -> Vec<Value>;

    /// What `plan check` says, whatever its exit status.
    fn check(&self, steps: &[String]) -> Value;

    /// `settings` is split at spaces.
    fn connect(&self, name: &str, settings: &str);

    /// Like [`Tools::connect`], with [`SECRET`] in a file.
    fn connect_with_secret(&self, name: &str, settings: &str);

    /// A first step whose output is [`HOSTILE`].
    fn hostile_source(&self) -> String;

    /// Signs what the run waits for, and lets it go on.
    fn confirm(&self, run: &str, exit: i32) -> Value;

    /// Fails if any file of the data folder, the database and the logs among them, holds the text.
    fn assert_nowhere(&self, secret: &str);
}

impl Tools for Desk {
    #[track_caller]
    fn perform(&self, steps: &[String], exit: i32) -> Vec<Value> {
        // The same content would be the same plan, and carry on from its last run.
        let unique = plan(steps).replacen("Test plan", &format!("Test plan {}", fastrand::u64(..)), 1);
        let plan = self.import(&unique);
        let mut ended = self.call(&["run", &plan]);
        if ended.exit == 3 {
            self.approve(&plan, &[]);
            ended = self.call(&["run", &plan]);
        }
        self.show(&id(&ended.expect(exit), "run"))["steps"].as_array().unwrap().clone()
    }

    fn rehearse(&self, steps: &[String]) -> Vec<Value> {
        self.ok(&["rehearse", &self.import(&plan(steps))])["steps"].as_array().unwrap().clone()
    }

    fn check(&self, steps: &[String]) -> Value {
        fs::write(self.root().join("plan.md"), plan(steps)).unwrap();
        self.call(&["plan", "check", "plan.md"]).json
    }

    #[track_caller]
    fn connect(&self, name: &str, settings: &str) {
        // What follows `--` is a plug-in's command, so `--json` must come first.
        let mut command = self.command(&["--json", "connection", "add", name, "--replace"]);
        crate::support::Ended::of(command.args(settings.split(' ')).output().unwrap()).expect(0);
    }

    #[track_caller]
    fn connect_with_secret(&self, name: &str, settings: &str) {
        fs::write(self.root().join("secret"), format!("{SECRET}\n")).unwrap();
        self.connect(name, &format!("--secret-file secret {settings}"));
    }

    fn hostile_source(&self) -> String {
        self.write("source.txt", HOSTILE);
        named("source", "file.read", json!({ "path": "source.txt" }))
    }

    #[track_caller]
    fn confirm(&self, run: &str, exit: i32) -> Value {
        self.ok(&["approve", "--run", run]);
        self.call(&["resume", run]).expect(exit);
        self.show(run)
    }

    #[track_caller]
    fn assert_nowhere(&self, secret: &str) {
        fn holds(path: &Path, secret: &str) -> bool {
            match fs::read_dir(path) {
                Ok(entries) => entries.flatten().any(|entry| holds(&entry.path(), secret)),
                Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap()).contains(secret),
            }
        }
        assert!(!holds(&self.home(), secret), "{secret} is in the data folder");
    }
}
