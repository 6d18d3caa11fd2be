//! Asks a person's shell where their programs are.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

/// People's shell profiles print greetings, and some never finish.
pub(crate) fn path_of_login_shell(shell: &OsStr, patience: Duration) -> Option<String> {
    let mut command = Command::new(shell);
    command.args(["-l", "-i", "-c", "echo; /usr/bin/env"]);
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let mut lines = BufReader::new(child.stdout.take()?).split(b'\n').map_while(Result::ok);
    let (found, path) = std::sync::mpsc::channel();
    thread::spawn(move || {
        found.send(lines.find_map(|it| String::from_utf8(it.strip_prefix(b"PATH=")?.into()).ok()))
    });
    let path = path.recv_timeout(patience).ok().flatten();
    drop((child.kill(), child.wait()));
    path
}
