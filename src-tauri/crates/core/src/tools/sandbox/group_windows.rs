//! Ending a process and its descendants on Windows.

use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

pub(super) struct Group;

impl Group {
    pub(super) fn new(_scratch: &Path) -> io::Result<Self> {
        Ok(Self)
    }

    pub(super) fn admit(&self, _: &mut Command) {}

    pub(super) fn end(&self, member: &Child) {
        drop(Command::new("taskkill").args(["/T", "/F", "/PID", &member.id().to_string()]).output());
    }
}

/// Any program can set the times that Windows reports.
pub(in crate::tools) fn changed_at(_: &std::fs::Metadata) -> Option<std::time::SystemTime> {
    None
}

pub(in crate::tools) fn is_executable(path: &Path) -> bool {
    path.is_file()
}

pub(in crate::tools) fn exit_code(status: ExitStatus) -> Option<i32> {
    status.code()
}
