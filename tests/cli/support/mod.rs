//! A data folder and a working folder of a test's own, driven through the real binary.

mod rehash;
mod server;

pub use server::{Answer, Holdup, Server};

use serde_json::Value;
use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};
use tempfile::TempDir;

pub const PASSPHRASE: &str = "correct horse battery";

pub struct Desk {
    root: TempDir,
    /// What stands before the arguments, and the variables that it needs.
    program: Vec<OsString>,
    variables: Vec<(&'static str, OsString)>,
}

/// How a command with `--json` ended.
#[derive(Debug)]
pub struct Ended {
    pub exit: i32,
    pub json: Value,
}

impl Ended {
    pub fn of(output: Output) -> Self {
        let json = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("not one JSON value: {output:?}"));
        Self { exit: output.status.code().unwrap(), json }
    }

    #[track_caller]
    pub fn expect(self, exit: i32) -> Value {
        assert_eq!(self.exit, exit, "{:#}", self.json);
        self.json
    }
}

impl Desk {
    /// Before `init`.
    pub fn bare() -> Self {
        Self::bare_with(vec![env!("CARGO_BIN_EXE_countersign").into()], Vec::new())
    }

    pub fn bare_with(program: Vec<OsString>, variables: Vec<(&'static str, OsString)>) -> Self {
        let desk = Self { root: TempDir::new().unwrap(), program, variables };
        fs::create_dir(desk.folder()).unwrap();
        fs::write(desk.root().join("passphrase"), format!("{PASSPHRASE}\n")).unwrap();
        desk
    }

    pub fn new() -> Self {
        Self::bare().set_up("Test Approver")
    }

    /// OpenSSH then locks the key with one round, since unlocking would otherwise take most of the tests' time.
    pub fn set_up(self, name: &str) -> Self {
        self.ok(&["init", "--name", name, "--workspace", self.folder().to_str().unwrap()]);
        let key = fs::read_dir(self.home().join("keys")).unwrap().map(|it| it.unwrap().path());
        let key = key.filter(|it| it.extension().is_some_and(|it| it == "key")).min().unwrap();
        fs::set_permissions(&key, PermissionsExt::from_mode(0o600)).unwrap();
        let mut lock = Command::new("ssh-keygen");
        let locked =
            lock.args(["-p", "-a", "1", "-P", PASSPHRASE, "-N", PASSPHRASE, "-f"]).arg(key).output().unwrap();
        assert!(locked.status.success(), "{locked:?}");
        self
    }

    /// Holds `home`, `work`, `passphrase` and plan files. Commands run in it.
    pub fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn home(&self) -> PathBuf {
        self.root().join("home")
    }

    pub fn folder(&self) -> PathBuf {
        self.root().join("work")
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&self.program[0]);
        command.args(&self.program[1..]).args(args).current_dir(self.root()).stdin(Stdio::null());
        command.envs(self.variables.clone());
        command
            .env("COUNTERSIGN_HOME", self.home())
            .env("COUNTERSIGN_PASSPHRASE_FILE", self.root().join("passphrase"));
        command
    }

    /// Starts a command with `--json`. [`finish`] waits for it.
    pub fn spawn(&self, args: &[&str]) -> Child {
        self.command(args).arg("--json").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    pub fn call(&self, args: &[&str]) -> Ended {
        finish(self.spawn(args))
    }

    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Value {
        self.call(args).expect(0)
    }

    /// Standard output without `--json`.
    pub fn text(&self, args: &[&str]) -> String {
        String::from_utf8(self.command(args).output().unwrap().stdout).unwrap()
    }

    /// Imports a new plan and gives its id.
    #[track_caller]
    pub fn import(&self, markdown: &str) -> String {
        fs::write(self.root().join("plan.md"), markdown).unwrap();
        id(&self.ok(&["plan", "import", "plan.md"]), "plan")
    }

    /// Imports the plan's next version.
    #[track_caller]
    pub fn revise(&self, plan: &str, markdown: &str) -> Value {
        fs::write(self.root().join("plan.md"), markdown).unwrap();
        self.ok(&["plan", "import", "plan.md", "--plan", plan])
    }

    /// Approves the latest version, with these further arguments, and gives the approval's id.
    #[track_caller]
    pub fn approve(&self, plan: &str, more: &[&str]) -> String {
        let version = self.ok(&["plan", "show", plan])["version"].to_string();
        id(&self.ok(&[&["approve", plan, "--version", &version], more].concat()), "approval")
    }

    /// Imports and approves a plan, and gives its id.
    #[track_caller]
    pub fn approved(&self, markdown: &str) -> String {
        let plan = self.import(markdown);
        self.approve(&plan, &[]);
        plan
    }

    /// Runs the plan, expects the exit status, and gives the run's id.
    #[track_caller]
    pub fn run(&self, plan: &str, exit: i32) -> String {
        id(&self.call(&["run", plan]).expect(exit), "run")
    }

    pub fn show(&self, run: &str) -> Value {
        self.ok(&["show", run])
    }

    pub fn latest_run(&self) -> String {
        id(&self.ok(&["runs"])[0], "run")
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.folder().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// A working-folder file, if it exists.
    pub fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.folder().join(path)).ok()
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.home().join("countersign.db")).unwrap()
    }
}

pub fn finish(child: Child) -> Ended {
    Ended::of(child.wait_with_output().unwrap())
}

#[track_caller]
pub fn id(json: &Value, field: &str) -> String {
    json[field].as_str().unwrap_or_else(|| panic!("no {field} in {json:#}")).into()
}

/// One text field of each item of a JSON list.
pub fn column<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}

/// A plan with one numbered step for each block of YAML. An empty block is a step for a person.
pub fn plan(steps: &[impl AsRef<str>]) -> String {
    let mut markdown = String::from("# Plan: Test plan\n\n## Steps\n");
    for (number, yaml) in (1..).zip(steps) {
        markdown += &format!("1. Work item {number}\n");
        if !yaml.as_ref().is_empty() {
            let body: String = yaml.as_ref().lines().map(|line| format!("   {line}\n")).collect();
            markdown += &format!("   ```yaml step\n{body}   ```\n");
        }
    }
    markdown
}

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

/// A step that adds a line to `log.txt`.
pub fn log(line: &str) -> String {
    format!("tool: file.append\nwith: {{ path: log.txt, content: \"{line}\\n\" }}")
}

/// A step that fails, provably without an effect.
pub const FAILING: &str = "tool: file.read\nwith: { path: missing.txt }";

impl Desk {
    /// The lines that [`log`] steps have written.
    pub fn logged(&self) -> Vec<String> {
        self.read("log.txt").unwrap_or_default().lines().map(String::from).collect()
    }

    /// Each step's status, joined by spaces.
    pub fn statuses(&self, run: &str) -> String {
        column(&self.show(run)["steps"], "status").join(" ")
    }

    /// The reasons that the run waits for, joined by spaces.
    pub fn waits(&self, run: &str) -> String {
        column(&self.show(run)["waiting"], "reason").join(" ")
    }

    /// Signs what the run waits for, resumes it, and expects the exit status.
    #[track_caller]
    pub fn sign_and_resume(&self, run: &str, exit: i32) {
        self.ok(&["approve", "--run", run]);
        self.call(&["resume", run]).expect(exit);
    }

    /// Expects the command to end with an error of this code.
    #[track_caller]
    pub fn fails(&self, args: &[&str], exit: i32, code: &str) {
        let error = &self.call(args).expect(exit)["error"];
        assert_eq!(error["code"], code, "{error:#}");
        assert!(!id(error, "message").is_empty() && !id(error, "hint").is_empty(), "{error:#}");
    }
}
