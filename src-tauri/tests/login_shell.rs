//! Finding `PATH` as a window that was opened from the Finder does.

#![cfg(unix)]

#[path = "../src/login_shell.rs"]
mod login_shell;

use login_shell::path_of_login_shell;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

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
