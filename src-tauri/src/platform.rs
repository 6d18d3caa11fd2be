//! What differs between systems about the window.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};
use tauri::{AppHandle, Url};

const NO_COMPOSITING: &str = "WEBKIT_DISABLE_COMPOSITING_MODE";
const SHELL_PATIENCE: Duration = Duration::from_secs(5);

/// Call this before any thread starts.
pub(crate) fn suit_the_environment() {
    // Without a graphics card, as in a virtual machine, WebKitGTK emulates one and is many times slower.
    let has_card = ["/dev/dri", "/dev/dxg", "/dev/nvidiactl"].iter().any(|device| Path::new(device).exists());
    let lacks_card = cfg!(target_os = "linux") && !has_card && env::var_os(NO_COMPOSITING).is_none();
    // The Finder gives a program only the system's own folders, without `npx` or anything else installed.
    let is_from_finder = cfg!(target_os = "macos") && env::var_os("TERM").is_none();
    let shell = env::var_os("SHELL").filter(|_| is_from_finder);
    let path = shell.and_then(|shell| path_of_login_shell(&shell, SHELL_PATIENCE));
    for (name, value) in [(NO_COMPOSITING, lacks_card.then(|| "1".into())), ("PATH", path)] {
        // SAFETY: no other thread could be reading the environment.
        #[allow(unsafe_code)]
        value.into_iter().for_each(|value| unsafe { env::set_var(name, value) });
    }
}

/// People's shell profiles print greetings, and some never finish.
fn path_of_login_shell(shell: &OsStr, patience: Duration) -> Option<String> {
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

pub(crate) fn is_built_in(url: &Url) -> bool {
    if cfg!(windows) { url.host_str() == Some("tauri.localhost") } else { url.scheme() == "tauri" }
}

/// On macOS a folder such as `Some.app` is a program.
pub(crate) fn is_program(folder: &Path) -> bool {
    cfg!(target_os = "macos") && folder.extension().is_some()
}

/// macOS sends an opened file to the running program, and not as an argument.
pub(crate) fn take_files_from_the_system(_app: &AppHandle, _event: tauri::RunEvent) {
    #[cfg(target_os = "macos")]
    if let tauri::RunEvent::Opened { urls } = _event {
        crate::instance::show(_app, urls.iter().filter_map(|url| url.to_file_path().ok()).collect());
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::os::unix::fs::PermissionsExt;

    #[test]
    fn the_path_comes_from_a_shell_that_greets_and_none_from_one_that_hangs() {
        let folder = tempfile::tempdir().unwrap();
        let shell = |name: &str, profile: &str| {
            let file = folder.path().join(name);
            std::fs::write(&file, format!("#!/bin/sh\n{profile}\nexec /bin/sh -c \"$4\"\n")).unwrap();
            std::fs::set_permissions(&file, PermissionsExt::from_mode(0o700)).unwrap();
            file.into_os_string()
        };
        let greeting = shell("greeting", "printf 'Good morning'; export PATH='/opt/my tools/bin:/usr/bin'");
        let hanging = shell("hanging", "exec sleep 600");
        let path = path_of_login_shell(&greeting, Duration::from_secs(120));
        assert_eq!(path.as_deref(), Some("/opt/my tools/bin:/usr/bin"));
        assert_eq!(path_of_login_shell(&hanging, Duration::from_millis(100)), None);
    }
}
