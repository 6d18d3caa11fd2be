//! A process group that ends when we say so, and when we die.

use rustix::process::{Pid, Signal, kill_process_group};
use std::fs::Metadata;
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, SystemTime};

pub(super) const SYSTEM_VARIABLES: &[&str] = &[];

/// Its leader only waits for a pipe from us to close, and then clears up and kills the group.
pub(super) struct Group {
    leader: Child,
}

impl Group {
    pub(super) fn new(scratch: &Path) -> io::Result<Self> {
        let mut leader = Command::new("/bin/sh");
        leader
            .args(["-c", "trap '' HUP INT TERM; read -r _; rm -rf \"$0\"; kill -s KILL 0"])
            .arg(scratch)
            .env_clear()
            .process_group(0);
        Ok(Self { leader: leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()? })
    }

    pub(super) fn id(&self) -> u32 {
        self.leader.id()
    }

    pub(super) fn start(&self, command: &mut Command) -> io::Result<Child> {
        command.process_group(self.id().cast_signed()).spawn()
    }

    pub(super) fn end(&self) {
        if let Err(cause) = kill_process_group(Pid::from_child(&self.leader), Signal::KILL) {
            tracing::warn!(%cause, "a process group could not be ended");
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        drop(self.leader.wait());
    }
}

/// When the file last changed in any way. Unlike its modification time, no program can set this.
pub(in crate::tools) fn changed_at(file: &Metadata) -> Option<SystemTime> {
    let since = Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since)
}

pub(super) fn file_names_of(program: &str) -> Vec<String> {
    vec![program.into()]
}

pub(in crate::tools) fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// As a shell reports it: 128 more than the signal, if one ended the program.
pub(in crate::tools) fn exit_code(status: ExitStatus) -> Option<i32> {
    status.code().or(status.signal().map(|signal| 128 + signal))
}
