//! A job object, whose processes end when we say so, and when we die.
#![expect(unsafe_code, reason = "the standard library has no job objects")]

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::{env, io, ptr};
use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, CREATE_SUSPENDED, OpenThread, ResumeThread, THREAD_SUSPEND_RESUME,
};

/// Programs such as `npx` look for the system, themselves and their caches through these.
pub(super) const SYSTEM_VARIABLES: &[&str] = &[
    "APPDATA",
    "ComSpec",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "PATHEXT",
    "PROCESSOR_ARCHITECTURE",
    "ProgramData",
    "ProgramFiles",
    "ProgramFiles(x86)",
    "SystemDrive",
    "SystemRoot",
    "USERNAME",
    "USERPROFILE",
    "windir",
];
/// The other endings of `PATHEXT` are documents, which only a shell opens.
const PROGRAM_ENDINGS: [&str; 4] = [".com", ".exe", ".bat", ".cmd"];

pub(super) struct Group {
    job: OwnedHandle,
}

fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
/// The handle must be the fresh result of a call that makes one.
unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    succeeded((!handle.is_null() && handle != INVALID_HANDLE_VALUE).into())?;
    // SAFETY: it is open, and nothing else owns it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

impl Group {
    pub(super) fn new(_scratch: &Path) -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (kind, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: both arguments of the first call may be null, and `limits` is of that kind and size.
        unsafe {
            let job = owned(CreateJobObjectW(ptr::null(), ptr::null()))?;
            succeeded(SetInformationJobObject(job.as_raw_handle(), kind, (&raw const limits).cast(), size))?;
            Ok(Self { job })
        }
    }

    /// The program stands still until it is in the job, so that nothing that it starts is outside.
    pub(super) fn start(&self, command: &mut Command) -> io::Result<Child> {
        let mut child = command.creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW).spawn()?;
        // SAFETY: both handles are open.
        let joined = unsafe { AssignProcessToJobObject(self.job.as_raw_handle(), child.as_raw_handle()) };
        succeeded(joined).and_then(|()| resume(child.id())).inspect_err(|_| drop(child.kill()))?;
        Ok(child)
    }

    pub(super) fn end(&self) {
        // SAFETY: the handle is open.
        if let Err(cause) = succeeded(unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) }) {
            tracing::warn!(%cause, "a job could not be ended");
        }
    }
}

/// A `Child` does not give its thread, so that is looked up.
fn resume(process: u32) -> io::Result<()> {
    let mut entry = THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: each handle is open while it is used, and `entry` states its own size.
    unsafe {
        let threads = owned(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))?;
        succeeded(Thread32First(threads.as_raw_handle(), &raw mut entry))?;
        while entry.th32OwnerProcessID != process {
            succeeded(Thread32Next(threads.as_raw_handle(), &raw mut entry))?;
        }
        let thread = owned(OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID))?;
        succeeded((ResumeThread(thread.as_raw_handle()) != u32::MAX).into())
    }
}

/// Any program can set the times that Windows reports.
pub(in crate::tools) fn changed_at(_: &std::fs::Metadata) -> Option<std::time::SystemTime> {
    None
}

/// `npx` means `npx.cmd`, and never the file called `npx` beside it, which is for another shell. A path in the
/// working folder must be written whole, since that names the file which was signed.
pub(super) fn file_names_of(program: &str) -> Vec<String> {
    let is_whole = PROGRAM_ENDINGS.iter().any(|ending| program.to_lowercase().ends_with(ending));
    if is_whole {
        return vec![program.into()];
    }
    let endings = env::var("PATHEXT").unwrap_or_else(|_| PROGRAM_ENDINGS.join(";")).to_lowercase();
    let is_findable = !program.contains(std::path::is_separator) || Path::new(program).is_absolute();
    let endings = endings.split(';').filter(|ending| is_findable && PROGRAM_ENDINGS.contains(ending));
    endings.map(|ending| format!("{program}{ending}")).collect()
}

pub(in crate::tools) fn is_executable(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    PROGRAM_ENDINGS.iter().any(|ending| name.ends_with(ending)) && path.is_file()
}

pub(in crate::tools) fn exit_code(status: ExitStatus) -> Option<i32> {
    status.code()
}
