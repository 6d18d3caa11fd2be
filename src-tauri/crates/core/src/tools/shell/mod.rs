//! `shell.run`: one program with its arguments, in the sandbox. No shell reads them.

pub(super) mod apart;
pub(super) mod code;
mod kinds;
mod loads;
pub(super) mod scripts;

use super::args::Arguments;
use super::connections::Connection;
use super::sandbox::{self, Policy, Process};
use super::spec::{Field, Group};
use super::{Call, Output, Preview, Tool, ToolError, Verdict};
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, Decides, Decisive, ToolSpec, is_unknown};
use countersign_model::words;
use serde_json::{Value, json};
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitStatus;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

pub(crate) const NAME: &str = "shell.run";
const READ_FOLDERS: &str = "read_folders";
const COMMANDS: Group = Group { name: "Commands", timeout_seconds: 600, calls_per_minute: 6_000 };
const MAX_STREAM_BYTES: u64 = 4_000_000;
/// How long the output may stay open after the command and all that it started have been ended.
const LAST_OUTPUT: Duration = Duration::from_secs(5);

pub(super) struct ShellRun(ToolSpec);

impl ShellRun {
    pub(super) fn new() -> Self {
        Self(
            COMMANDS.tool(
                [
                    NAME,
                    "Run a command",
                    "Runs a program, which can read and change files in the working folder only.",
                ],
                [
                    Field::texts("argv", "Command", "The program first, then each of its arguments.")
                        .with("minItems", 1),
                    Field::long_text("stdin", "Input", "Text to feed to the program.").optional(),
                    Field::switch("network", "Allow the network", "Without this, it has no network.")
                        .optional(),
                    Field::texts(
                        READ_FOLDERS,
                        "Other folders to read",
                        "Folders that it may read, but not change.",
                    )
                    .optional(),
                ],
                [
                    Field::text("stdout", "Output", "What the program printed."),
                    Field::text("stderr", "Messages", "What it printed as errors or remarks."),
                    Field::whole_number("code", "Exit code", "0 means that it succeeded."),
                    Field::switch("truncated", "Cut short", "Present if it printed more than is kept.")
                        .optional(),
                ],
            ),
        )
    }
}

impl Tool for ShellRun {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn action(&self, with: &Args, _: Option<&Connection>) -> Result<Action, String> {
        let argv = with.texts("argv");
        if scripts::joins_value_into_shell_text(&argv) {
            return Err("A value cannot be joined into a line of shell, where it could run as a command. \
                        Pass it as an argument after the line, and write \"$1\" for it. On Windows, pass it to a script."
                .into());
        }
        let mut sentence = format!("Run the command {}", command_line(&argv));
        let mut decisive: Vec<Decisive> = match with.get("argv") {
            Some(Value::Array(_)) => (argv.iter().enumerate())
                .map(|(at, word)| Decisive {
                    pointer: format!("/argv/{at}"),
                    decides: Decides::Command,
                    values: vec![word.clone()],
                })
                .collect(),
            _ => vec![with.decisive("argv", Decides::Command)],
        };
        // What a program reads can be a program too.
        let switches = ["stdin", "network", READ_FOLDERS].into_iter().filter(|key| with.contains_key(*key));
        decisive.extend(switches.map(|key| with.decisive(key, Decides::Command)));
        if with.contains_key("stdin") {
            sentence += &format!(", feeding it “{}”", words::excerpt(&with.text("stdin"), 200));
        }
        if with.may_be_on("network") {
            sentence += ", with access to the network";
        }
        if !with.texts(READ_FOLDERS).is_empty() {
            sentence +=
                &format!(", letting it read all that is in {}", words::list(&with.texts(READ_FOLDERS)));
        }
        // These marks would read like those that the sentence adds, and it drops a last line break.
        let is_exact = argv.iter().all(|word| !word.contains(['”', '↵']) && !word.ends_with('\n'));
        Ok(Action {
            decisive,
            bound_files: scripts::run_by(&argv, &with.text("stdin")),
            warnings: sandbox::WARNING.map(String::from).into_iter().collect(),
            how_to_check: "Look at the files that the command changes. It may have done part of its work."
                .into(),
            ..Action::new(Effect::Write, sentence)
                .quoting(["stdin", READ_FOLDERS])
                .implying(["network"])
                .implying(is_exact.then_some("argv"))
        })
    }

    fn run(&self, call: &Call) -> Result<Output, ToolError> {
        let argv = call.with.texts("argv");
        let mut programs = scripts::run_by(&argv, &call.with.text("stdin"));
        programs.retain(|path| Path::new(path).parent().is_some_and(|folder| folder.ends_with("bin")));
        let policy =
            Policy::command(call.folder, call.data_folder, call.with.get("network") == Some(&true.into()))
                .reading(&call.with.texts(READ_FOLDERS), &programs)?;
        let mut process = Process::start(&argv, &[], &policy)?;
        let (stdin, stdout, stderr) = process.take_pipes();
        let input = call.with.text("stdin").into_owned();
        thread::spawn(move || stdin.map(|mut pipe| pipe.write_all(input.as_bytes())));
        let streams = [collect(stdout), collect(stderr)];
        let status = process.wait(|| call.should_stop());
        let [(stdout, more_out), (stderr, more_err)] =
            streams.map(|stream| stream.recv_timeout(LAST_OUTPUT).unwrap_or((String::new(), true)));

        let code = status.and_then(sandbox::exit_code);
        let mut value = json!({ "stdout": stdout, "stderr": stderr, "code": code });
        if more_out || more_err {
            value["truncated"] = true.into();
        }
        let error = match status {
            Some(status) if status.success() => return Ok(value.into()),
            Some(status) => failure(status, &stderr),
            None => call.time_limit().error(Verdict::Unknown, "The command"),
        };
        Err(ToolError { output: Some(Box::new(value.into())), ..error })
    }

    fn preview(&self, call: &Call) -> Result<Option<Preview>, ToolError> {
        let network = if call.with.may_be_on("network") { "Allowed" } else { "Not allowed" };
        let mut fields = vec![
            ("Command".into(), command_line(&call.with.texts("argv"))),
            ("In the folder".into(), call.folder.display().to_string()),
            ("Network".into(), network.into()),
        ];
        fields
            .extend(call.with.texts(READ_FOLDERS).into_iter().map(|folder| ("May also read".into(), folder)));
        Ok(Some(Preview::Message { fields, body: call.with.text("stdin").into_owned() }))
    }
}

/// The whole command, with every boundary between arguments visible.
pub(super) fn command_line(argv: &[String]) -> String {
    let is_plain = |word: &str| {
        !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./:=@%+,".contains(c))
    };
    let shown = argv.iter().map(|word| match word {
        _ if is_plain(word) || (is_unknown(word) && argv.len() == 1) => word.clone(),
        _ => format!("“{}”", word.trim_end_matches('\n').replace('\n', " ↵ ")),
    });
    shown.collect::<Vec<_>>().join(" ")
}

/// Reads a stream to its end in the background. Gives its start, and whether there was more.
fn collect(stream: Option<impl Read + Send + 'static>) -> mpsc::Receiver<(String, bool)> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let (mut stream, mut start) = (stream?, Vec::new());
        drop(stream.by_ref().take(MAX_STREAM_BYTES).read_to_end(&mut start));
        let more = io::copy(&mut stream, &mut io::sink()).is_ok_and(|rest| rest > 0);
        sender.send((String::from_utf8_lossy(&start).into_owned(), more)).ok()
    });
    receiver
}

fn failure(status: ExitStatus, stderr: &str) -> ToolError {
    let code = sandbox::exit_code(status).map(|code| format!(" with exit code {code}")).unwrap_or_default();
    let mut last_line = stderr.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default().to_owned();
    crate::tools::connections::secrets::scrub(&mut last_line);
    let said = if last_line.is_empty() {
        last_line
    } else {
        format!(" It said: {}", words::excerpt(&last_line, 300))
    };
    let signs =
        ["Read-only file system", "Permission denied", "No such file", "cannot open", "ENOENT", "EACCES"];
    let hint = if signs.iter().any(|sign| stderr.contains(sign)) {
        "A command can change files in the working folder only, and read only there and in the folders that its \
         step lists under “Other folders to read” (read_folders). Its messages say what it tried."
    } else {
        "Read the command's messages. It may have done part of its work."
    };
    ToolError::new(Verdict::Failed, format!("The command failed{code}.{said}"), hint)
}
