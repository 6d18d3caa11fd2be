//! The sandbox on Linux: bubblewrap where it works, and Landlock otherwise.
//!
//! Neither stops a program from connecting to a socket file on every kernel, so a seccomp filter does.
//! That keeps it from the keychain, the desktop and every other local service.

use super::Policy;
use super::group::Group;
use super::readable::Readable;
use crate::tools::ToolError;
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};
use std::collections::BTreeMap;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::{fs, io};

const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];
const ISOLATION: [&str; 5] = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"];
const OWN_DEVICES: [&str; 4] = ["--dev", "/dev", "--proc", "/proc"];

pub(super) fn confine(
    program: &Path,
    policy: &Policy,
    scratch: &Path,
    group: &Group,
) -> Result<Command, ToolError> {
    if policy.hidden.iter().any(|hidden| policy.folder.starts_with(hidden)) {
        return Err(ToolError::not_done(
            "The working folder is inside Countersign's own data folder, which no step may use.",
            "Choose another working folder.",
        ));
    }
    let sockets =
        |internet| (!policy.is_plugin).then(|| socket_filter(internet)).transpose().map_err(no_sandbox);
    let readable = readable(program, policy);
    if let Some(bubblewrap) = bubblewrap(policy) {
        let mut command = in_bubblewrap(bubblewrap, program, policy, &readable, scratch);
        // It has a network of its own, in which there is nothing to reach.
        restrict(&mut command, sockets(true)?.into_iter().collect(), None);
        return Ok(command);
    }
    if !policy.is_plugin && policy.hidden.iter().any(|hidden| hidden.starts_with(&policy.folder)) {
        return Err(ToolError::not_done(
            "The working folder holds Countersign's data or a secret, which this computer cannot hide from a command.",
            "Choose another working folder, or install bubblewrap.",
        ));
    }
    let filters =
        sockets(policy.network)?.into_iter().chain([group_filter(group).map_err(no_sandbox)?]).collect();
    let mut command = Command::new(program);
    restrict(&mut command, filters, Some(landlock(policy, &readable, scratch).map_err(no_sandbox)?));
    Ok(command)
}

fn readable(program: &Path, policy: &Policy) -> Readable {
    let mut readable = if policy.is_plugin {
        Readable::default()
    } else {
        Readable::of_system(&policy.folder, &policy.search_path())
    };
    readable.add(writable(policy));
    policy.listed.iter().for_each(|folder| readable.add(folder));
    readable.add_program(program);
    policy.programs.iter().for_each(|program| readable.add_program(program));
    readable
}

/// The one folder under which the program can change files.
fn writable(policy: &Policy) -> &Path {
    if policy.is_plugin { Path::new("/") } else { &policy.folder }
}

fn no_sandbox(cause: impl std::fmt::Display) -> ToolError {
    tracing::warn!(%cause, "no sandbox");
    ToolError::not_done(
        "This computer cannot keep a command inside the working folder, so the command was not run.",
        "Install bubblewrap, or use Linux 6.2 or later with Landlock turned on.",
    )
}

/// Bubblewrap, if it is installed and the system lets it make namespaces.
fn bubblewrap(policy: &Policy) -> Option<&'static Path> {
    static WORKING: OnceLock<Option<PathBuf>> = OnceLock::new();
    let works = |path: &PathBuf| {
        let mut trial = Command::new(path);
        trial.args(ISOLATION).args(["--ro-bind", "/", "/"]).args(OWN_DEVICES).args(["/bin/sh", "-c", ":"]);
        restrict(&mut trial, socket_filter(true).into_iter().collect(), None);
        trial.stdin(Stdio::null()).output().is_ok_and(|output| output.status.success())
    };
    WORKING.get_or_init(|| policy.find("bwrap").filter(works)).as_deref()
}

fn in_bubblewrap(
    bubblewrap: &Path,
    program: &Path,
    policy: &Policy,
    readable: &Readable,
    scratch: &Path,
) -> Command {
    let mut command = Command::new(bubblewrap);
    command.args(ISOLATION).args(policy.network.then_some("--share-net"));
    for path in readable.outermost().into_iter().filter(|path| *path != writable(policy)) {
        command.arg("--ro-bind-try").args([path; 2]);
    }
    for (link, target) in readable.links() {
        command.arg("--symlink").args([target, link]);
    }
    command.arg("--bind").args([writable(policy); 2]).args(OWN_DEVICES).arg("--bind").args([scratch; 2]);
    if policy.folder.starts_with("/dev") {
        command.arg("--bind").args([&policy.folder; 2]);
    }
    // A mount cannot be renamed, so nothing hidden can be moved out from under its cover.
    let mut above: Vec<&Path> = policy.hidden.iter().flat_map(|hidden| hidden.ancestors().skip(1)).collect();
    above.retain(|folder| folder.starts_with(&policy.folder) && *folder != writable(policy));
    above.sort();
    above.dedup();
    for folder in above {
        command.arg("--bind").args([folder; 2]);
    }
    for hidden in policy.hidden.iter().filter(|hidden| readable.holds(hidden)) {
        if hidden.is_dir() {
            command.args(["--perms", "0000", "--tmpfs"]).arg(hidden).arg("--remount-ro").arg(hidden);
        } else {
            command.args(["--ro-bind", "/dev/null"]).arg(hidden);
        }
    }
    if writable(policy) != Path::new("/") {
        // Otherwise a file written beside the working folder would seem to be saved.
        command.args(["--remount-ro", "/"]);
    }
    command.arg("--chdir").arg(&policy.folder).arg("--").arg(program);
    command
}

fn landlock(policy: &Policy, readable: &Readable, scratch: &Path) -> Result<RulesetCreated, RulesetError> {
    // Before the third version, Landlock let a program empty any file.
    let (required, wanted) = (ABI::V3, ABI::V6);
    let mut off_limits = policy.hidden.clone();
    off_limits.push("/dev".into());
    let mut changeable = all_but(writable(policy), &off_limits);
    changeable.extend(DEVICES.map(PathBuf::from).into_iter().chain([scratch.into()]));
    // Programs look themselves up in `/proc`. Landlock keeps them from other processes' memory and files there.
    let roots = readable.outermost().into_iter().chain([Path::new("/proc")]);
    let to_read = roots.flat_map(|root| all_but(root, &off_limits));
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(required))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_all(wanted))?
        .scope(Scope::from_all(wanted))?
        .create()?
        .add_rules(path_beneath_rules(to_read, AccessFs::from_read(wanted)))?
        .add_rules(path_beneath_rules(changeable, AccessFs::from_all(wanted)))
}

/// Landlock can only allow, so leaving a path out means naming everything beside it.
fn all_but(root: &Path, off_limits: &[PathBuf]) -> Vec<PathBuf> {
    if off_limits.iter().any(|path| path == root) || root.is_symlink() {
        Vec::new()
    } else if off_limits.iter().any(|path| path.starts_with(root)) {
        let entries = fs::read_dir(root).into_iter().flatten().flatten();
        entries.flat_map(|entry| all_but(&entry.path(), off_limits)).collect()
    } else {
        vec![root.into()]
    }
}

fn differs(argument: u8, value: u32) -> Result<SeccompCondition, BackendError> {
    SeccompCondition::new(argument, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, value.into())
}

/// Makes the listed calls return `errno` without doing anything. An empty list of rules always matches.
fn filter(calls: Vec<(libc::c_long, Vec<SeccompRule>)>, errno: i32) -> Result<BpfProgram, BackendError> {
    // On x86-64, every call has a second number with this bit set.
    let aliases = if cfg!(target_arch = "x86_64") { [0, 0x4000_0000] } else { [0, 0] };
    let rules: BTreeMap<i64, _> =
        calls.iter().flat_map(|(call, rules)| aliases.map(|alias| (call | alias, rules.clone()))).collect();
    let refusal = SeccompAction::Errno(errno.cast_unsigned());
    SeccompFilter::new(rules, SeccompAction::Allow, refusal, std::env::consts::ARCH.try_into()?)?.try_into()
}

/// Allows internet sockets or none. `io_uring` could make others behind the filter's back.
fn socket_filter(internet: bool) -> Result<BpfProgram, BackendError> {
    let families =
        [libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK].map(|family| differs(0, family.cast_unsigned()));
    let others = SeccompRule::new(families.into_iter().collect::<Result<_, _>>()?)?;
    let sockets = if internet { vec![others] } else { Vec::new() };
    filter(vec![(libc::SYS_socket, sockets), (libc::SYS_io_uring_setup, Vec::new())], libc::EACCES)
}

/// Keeps every descendant in the group. Leaving it seems to succeed, so programs that detach still work.
fn group_filter(group: &Group) -> Result<BpfProgram, BackendError> {
    let elsewhere = SeccompRule::new(vec![differs(1, group.id())?])?;
    filter(vec![(libc::SYS_setsid, Vec::new()), (libc::SYS_setpgid, vec![elsewhere])], 0)
}

/// Applies the restrictions in the child, just before it becomes the program.
#[expect(unsafe_code, reason = "the standard library has no safe way to act between fork and exec")]
fn restrict(command: &mut Command, filters: Vec<BpfProgram>, mut landlock: Option<RulesetCreated>) {
    let refused = || io::Error::from(io::ErrorKind::PermissionDenied);
    let apply = move || {
        if let Some(ruleset) = landlock.take() {
            ruleset.restrict_self().map_err(|_| refused())?;
            // Root's powers reach past Landlock. The header names the third layout and this process.
            let (header, none) = ([0x2008_0522_u32, 0], [0_u32; 6]);
            // SAFETY: both arrays have the layout that `capset` reads, and outlive the call.
            if unsafe { libc::syscall(libc::SYS_capset, header.as_ptr(), none.as_ptr()) } != 0 {
                return Err(refused());
            }
        }
        filters.iter().try_for_each(|filter| seccompiler::apply_filter(filter).map_err(|_| refused()))
    };
    // SAFETY: the closure only makes system calls on values prepared before the fork. It takes no lock
    // and allocates nothing.
    unsafe { command.pre_exec(apply) };
}
