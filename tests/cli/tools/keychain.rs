//! Secrets in a real keychain: GNOME Keyring, on a session bus of the test's own.

use super::helpers::{SECRET, Tools, assert_says, step};
use super::servers::{Background, Recorder, reply};
use crate::support::{Desk, Ended, finish, id, plan};
use serde_json::json;
use std::io::Write;
use std::process::{Command, Stdio};

fn bus(desk: &Desk) -> String {
    format!("unix:path={}", desk.root().join("bus").display())
}

/// Makes the program use the test's bus and home, and never the user's.
pub fn isolated<'a>(desk: &Desk, command: &'a mut Command) -> &'a mut Command {
    command
        .env("DBUS_SESSION_BUS_ADDRESS", bus(desk))
        .env("HOME", desk.root())
        .env("XDG_RUNTIME_DIR", desk.root());
    command.env_remove("XDG_DATA_HOME").env_remove("GNOME_KEYRING_CONTROL").env_remove("DISPLAY")
}

fn call(desk: &Desk, line: &str, input: &str) -> Ended {
    let mut command = desk.command(&line.split(' ').collect::<Vec<_>>());
    let mut child = isolated(desk, &mut command)
        .arg("--json")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    finish(child)
}

/// The arguments with which `dbus-send` lists the keychain's entries.
fn listing(desk: &Desk) -> Vec<String> {
    let rest = "--print-reply --dest=org.freedesktop.secrets /org/freedesktop/secrets/collection/login \
                org.freedesktop.DBus.Properties.Get string:org.freedesktop.Secret.Collection string:Items";
    [format!("--bus={}", bus(desk))].into_iter().chain(rest.split_whitespace().map(String::from)).collect()
}

pub fn entries(desk: &Desk) -> Option<usize> {
    let listed = Command::new("dbus-send").args(listing(desk)).output().unwrap();
    listed.status.success().then(|| String::from_utf8_lossy(&listed.stdout).matches("object path").count())
}

pub fn start_keychain(desk: &Desk) -> [Background; 2] {
    let open_to_all = r#"<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>"#;
    let config = format!(
        r#"<busconfig><listen>{}</listen><policy context="default">{open_to_all}</policy></busconfig>"#,
        bus(desk)
    );
    std::fs::write(desk.root().join("bus.conf"), config).unwrap();
    let mut bus = Command::new("dbus-daemon");
    bus.args(["--nofork", "--config-file"]).arg(desk.root().join("bus.conf"));
    let bus = Background::start(&mut bus).when("the bus listens", || desk.root().join("bus").exists());
    let mut keyring = Command::new("gnome-keyring-daemon");
    isolated(desk, &mut keyring)
        .args(["--foreground", "--unlock", "--components=secrets"])
        .stdin(Stdio::piped());
    let mut keyring = Background::start(&mut keyring);
    keyring.0.stdin.take().unwrap().write_all(b"keyring password").unwrap();
    [keyring.when("the keychain answers", || entries(desk).is_some()), bus]
}

#[test]
fn a_secret_lives_in_the_keychain_which_no_command_can_reach() {
    let (desk, server) =
        (Desk::new(), Recorder::start(|request, _| reply("200 OK", &request.headers["authorization"])));
    let add = format!("connection add api --secret-keychain http --url {}", server.url);
    assert_says(
        &call(&desk, &add, SECRET).expect(1)["error"]["message"],
        "keychain is locked or not available",
    );
    assert_eq!(desk.ok(&["connection", "list"]), json!([]));

    let _keychain = start_keychain(&desk);
    call(&desk, &add, &format!("{SECRET}\n")).expect(0);
    assert_eq!(entries(&desk), Some(1));
    let argv = [vec!["dbus-send".to_owned()], listing(&desk)].concat();
    let plan = desk.approved(&plan(&[
        step("http.request", json!({ "connection": "api", "url": "/" })),
        step("shell.run", json!({ "argv": argv, "network": true })),
    ]));
    let steps = desk.show(&id(&call(&desk, &format!("run {plan}"), "").expect(1), "run"))["steps"].take();
    assert_eq!(server.received()[0].headers["authorization"], format!("Bearer {SECRET}"));
    assert_eq!(steps[0]["output"]["text"], "Bearer [secret]");
    assert_says(&steps[1]["output"]["stderr"], "Permission denied");
    desk.assert_nowhere(SECRET);

    call(&desk, "connection remove api", "").expect(0);
    assert_eq!(entries(&desk), Some(0));
}
