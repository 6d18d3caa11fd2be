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

pub(super) fn is_executable(path: &Path) -> bool {
    path.is_file()
}

pub(in crate::tools) fn exit_code(status: ExitStatus) -> Option<i32> {
    status.code()
}
