//! Running a program that must have no effect: in the sandbox, without network, in an empty folder.

use super::{LAST_OUTPUT, collect, failure};
use crate::platform::RealPath;
use crate::tools::ToolError;
use crate::tools::sandbox::{Policy, Process};
use std::io::Write;
use std::path::Path;
use std::thread;

/// What the program printed, if it succeeded.
pub(crate) fn run_apart(
    argv: &[String],
    input: String,
    data_folder: &Path,
    should_stop: &dyn Fn() -> bool,
) -> Result<String, ToolError> {
    let no_folder = |cause| ToolError::not_done(format!("No temporary folder could be made: {cause}."), "");
    let folder = tempfile::tempdir().map_err(no_folder)?;
    let policy =
        Policy::command(&folder.path().real().map_err(no_folder)?, data_folder, false).reading_beside(argv);
    let mut process = Process::start(argv, &[], &policy)?;
    let (stdin, stdout, stderr) = process.take_pipes();
    thread::spawn(move || stdin.map(|mut pipe| pipe.write_all(input.as_bytes())));
    let streams = [collect(stdout), collect(stderr)];
    let status = process.wait(should_stop);
    let [(stdout, is_cut), (stderr, _)] = streams.map(|it| it.recv_timeout(LAST_OUTPUT).unwrap_or_default());
    match status {
        Some(status) if !status.success() => Err(failure(status, &stderr)),
        Some(_) if is_cut => Err(ToolError::not_done("The command printed more than 4 MB.", "")),
        Some(_) => Ok(stdout),
        None => Err(ToolError::not_done("The command was stopped before it had finished.", "")),
    }
}
