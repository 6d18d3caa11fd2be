//! Starting other programs confined, and ending all that they start. All platform code for it is here.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
use linux::confine;
#[cfg_attr(unix, path = "group_unix.rs")]
#[cfg_attr(not(unix), path = "group_windows.rs")]
mod group;
mod readable;

use super::connections::secrets;
use super::{ToolError, root_cause};
use crate::platform::RealPath;
use group::Group;
pub(super) use group::{changed_at, exit_code, is_executable};
pub(super) use readable::is_system;
use readable::{Trail, is_too_wide};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, ExitStatus, Stdio};
use std::time::Duration;
use std::{env, thread};

/// What an approver must know about commands on this system.
pub(crate) const WARNING: Option<&str> = if cfg!(target_os = "linux") {
    None
} else {
    Some(
        "This computer has no sandbox: the command can read and change whatever you can, and use the network.",
    )
};

/// What a program inherits. Nothing here can hold a secret.
const INHERITED: &[&str] = &["LANG", "LC_ALL", "TZ"];

/// What a program may do.
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux has a sandbox"))]
pub(super) struct Policy {
    /// Where it starts, and its home.
    folder: PathBuf,
    /// A person chose the program, so it may change files anywhere and use local services.
    is_plugin: bool,
    /// What it can neither read nor change.
    hidden: Vec<PathBuf>,
    /// What a command may read beside its folder and the system's programs.
    listed: Vec<PathBuf>,
    /// The programs that it names by their paths.
    programs: Vec<PathBuf>,
    network: bool,
}

/// What no program can read or change.
pub(super) fn hidden(data_folder: &Path) -> Vec<PathBuf> {
    let mut hidden = secrets::private_files();
    hidden.extend(data_folder.real());
    hidden.extend(dirs::data_dir().and_then(|data| data.join("keyrings").real().ok()));
    // What lies in a hidden folder is hidden already.
    hidden.sort();
    hidden.dedup_by(|inner, outer| inner.starts_with(outer));
    hidden
}

/// Where a folder that a step lists is, and where that really leads.
pub(super) fn listed_folder(working: &Path, name: &str) -> Result<(PathBuf, PathBuf), ToolError> {
    let in_home = name.strip_prefix("~/").or((name == "~").then_some("")).zip(dirs::home_dir());
    let path = in_home.map_or_else(|| working.join(name), |(rest, home)| home.join(rest));
    let refuse = |why: &str, hint| ToolError::not_done(format!("The folder {name} {why}."), hint);
    let Trail { real, links } = Trail::of(&path)
        .ok_or_else(|| refuse("is not there", "Check its name, and that its drive is connected."))?;
    // An earlier step could point such a link anywhere.
    if links.iter().any(|(link, _)| link.starts_with(working)) {
        return Err(refuse(
            "is behind a link in the working folder",
            "List the folder that the link leads to.",
        ));
    }
    if real.parent().is_none() || ["/proc", "/dev"].iter().any(|special| real.starts_with(special)) {
        return Err(refuse(
            "cannot be opened to a command",
            "List the folders that hold the files it needs.",
        ));
    }
    Ok((path, real))
}

impl Policy {
    pub(super) fn command(folder: &Path, data_folder: &Path, network: bool) -> Self {
        let (hidden, listed, programs) = (hidden(data_folder), Vec::new(), Vec::new());
        Self { folder: folder.into(), is_plugin: false, hidden, listed, programs, network }
    }

    /// Lets it read the folders that its step lists, and start the programs that it names.
    pub(super) fn reading(mut self, folders: &[String], programs: &[String]) -> Result<Self, ToolError> {
        for name in folders {
            let (path, real) = listed_folder(&self.folder, name)?;
            if self.hidden.iter().any(|hidden| real.starts_with(hidden)) {
                let message =
                    format!("{name} belongs to Countersign's own data or secrets, which no step may use.");
                return Err(ToolError::not_done(message, "Choose another folder."));
            }
            self.listed.push(path);
        }
        self.programs = programs.iter().map(|name| self.folder.join(name)).collect();
        Ok(self)
    }

    /// Lets a program that a person set up read what its command names, and the modules beside that.
    pub(super) fn reading_beside(mut self, argv: &[String]) -> Self {
        for path in argv.iter().map(Path::new).filter(|path| path.is_absolute()) {
            let Ok(real) = path.real() else { continue };
            let beside = real.parent().filter(|folder| real.is_file() && !is_too_wide(folder));
            self.listed.extend([path].into_iter().chain(beside).map(PathBuf::from));
        }
        self
    }

    pub(super) fn plugin(data_folder: &Path) -> Self {
        let home =
            dirs::home_dir().and_then(|home| home.real().ok()).filter(|home| !home.starts_with(data_folder));
        Self { is_plugin: true, ..Self::command(&home.unwrap_or_else(env::temp_dir), data_folder, true) }
    }

    /// The user's search path, without folders through which a bare name could run an unsigned file.
    fn search_path(&self) -> Vec<PathBuf> {
        let path = env::var_os("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into());
        let is_safe = |folder: &PathBuf| {
            folder.is_absolute()
                && folder.real().is_ok_and(|real| self.is_plugin || !real.starts_with(&self.folder))
        };
        env::split_paths(&path).filter(is_safe).collect()
    }

    fn find(&self, program: &str) -> Option<PathBuf> {
        let is_path = program.contains(std::path::is_separator);
        let folders = if is_path { vec![self.folder.clone()] } else { self.search_path() };
        let names = group::file_names_of(program);
        let mut candidates = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
        candidates.find(|path| is_executable(path))
    }

    fn environment(&self) -> Vec<(OsString, OsString)> {
        let mut variables: Vec<(OsString, OsString)> = vec![
            ("PATH".into(), env::join_paths(self.search_path()).unwrap_or_default()),
            ("HOME".into(), self.folder.clone().into()),
            ("LANG".into(), "C.UTF-8".into()),
            // Python's compiled files would be new code, which the next command has to ask about.
            ("PYTHONDONTWRITEBYTECODE".into(), "1".into()),
        ];
        let inherited = INHERITED.iter().chain(group::SYSTEM_VARIABLES);
        variables.extend(inherited.filter_map(|name| Some((name.into(), env::var_os(name)?))));
        variables
    }
}

/// A running program. Dropping it ends the program and all that it started, as does our own death.
pub(super) struct Process {
    child: Child,
    group: Group,
    /// Its own folder for temporary files.
    _scratch: tempfile::TempDir,
}

impl Process {
    /// The thread that starts a process must outlive it.
    pub(super) fn start(
        argv: &[String],
        variables: &[(&str, &str)],
        policy: &Policy,
    ) -> Result<Self, ToolError> {
        let name = argv.first().map_or("", String::as_str);
        let program = policy.find(name).ok_or_else(|| {
            ToolError::not_done(
                format!("There is no program called “{name}” that can be run."),
                "Give the program and each argument separately. For a script in the working folder, \
                 start with its interpreter, such as sh or python3.",
            )
        })?;
        let cannot_start = |cause: std::io::Error| {
            let message = format!("“{name}” could not be started: {}.", root_cause(&cause));
            ToolError::not_done(message, "Check the command.")
        };
        let scratch = tempfile::Builder::new().prefix("countersign-").tempdir().map_err(cannot_start)?;
        let group = Group::new(scratch.path()).map_err(cannot_start)?;
        let mut command = confine(&program, policy, scratch.path(), &group)?;
        command.args(&argv[1..]).current_dir(&policy.folder);
        command
            .env_clear()
            .envs(policy.environment())
            .envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, scratch.path())))
            .envs(variables.iter().copied());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(Self { child: group.start(&mut command).map_err(cannot_start)?, group, _scratch: scratch })
    }

    pub(super) fn take_pipes(&mut self) -> (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>) {
        (self.child.stdin.take(), self.child.stdout.take(), self.child.stderr.take())
    }

    /// How the program ended, or `None` if it had to be stopped.
    pub(super) fn wait(mut self, should_stop: impl Fn() -> bool) -> Option<ExitStatus> {
        loop {
            match self.child.try_wait().ok()? {
                Some(status) => return Some(status),
                None if should_stop() => return None,
                None => thread::sleep(Duration::from_millis(2)),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.group.end();
        drop(self.child.kill());
        drop(self.child.wait());
    }
}

#[cfg(not(target_os = "linux"))]
fn confine(program: &Path, _: &Policy, _: &Path, _: &Group) -> Result<std::process::Command, ToolError> {
    Ok(std::process::Command::new(program))
}
