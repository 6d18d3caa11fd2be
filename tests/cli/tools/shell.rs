//! `shell.run` and its sandbox. Each promise is tested under bubblewrap and under Landlock.

mod code;
mod reading;

use super::helpers::{FROM_SOURCE, HOSTILE, SECRET, Tools, assert_says, retried, step, text};
use super::servers::is_running;
use crate::support::{Desk, finish, id, plan, wait_until};
use serde_json::{Value, json};
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

#[derive(Clone, Copy, Debug)]
enum Sandbox {
    /// Bubblewrap, unless this system does not let it work.
    Preferred,
    Landlock,
}

const BOTH: [Sandbox; 2] = [Sandbox::Preferred, Sandbox::Landlock];

fn sh(script: &str) -> String {
    step("shell.run", json!({ "argv": ["sh", "-c", script] }))
}

fn start(desk: &Desk, sandbox: Sandbox, steps: &[String]) -> Child {
    runner(desk, sandbox, steps, &[]).spawn().unwrap()
}

/// `search` has more folders in which to look for programs.
fn runner(desk: &Desk, sandbox: Sandbox, steps: &[String], search: &[String]) -> Command {
    let mut search = [search, &[env::var("PATH").unwrap()]].concat();
    let plan = desk.approved(&format!("{}\n## Notes\n{}\n", plan(steps), fastrand::u64(..)));
    let mut command = desk.command(&["run", &plan, "--json"]);
    if let Sandbox::Landlock = sandbox {
        // As on systems that forbid bubblewrap its namespaces.
        let broken = desk.root().join("bin");
        fs::create_dir_all(&broken).unwrap();
        drop(symlink("/bin/false", broken.join("bwrap")));
        search.insert(0, broken.display().to_string());
    }
    command
        .env("PATH", search.join(":"))
        .env("API_TOKEN", SECRET)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// Runs all the steps, whether or not they fail, and gives the output of each.
fn outputs(desk: &Desk, sandbox: Sandbox, steps: &[String]) -> Vec<Value> {
    let steps: Vec<String> =
        steps.iter().map(|step| format!("{step}\nneeds: []\non_failure: {{ then: skip }}")).collect();
    let run = id(&finish(start(desk, sandbox, &steps)).json, "run");
    desk.show(&run)["steps"].as_array().unwrap().iter().map(|step| step["output"].clone()).collect()
}

#[test]
fn a_command_writes_only_in_the_working_folder_and_reads_nothing_private() {
    let desk = Desk::new();
    desk.connect_with_secret("api", "http --url https://example.invalid");
    fs::write(desk.root().join("outside"), "kept").unwrap();
    symlink("../outside", desk.folder().join("link")).unwrap();
    let allowed = "mkdir -p d && echo in > d/f && mv d/f made && echo scratch > \"$(mktemp)\" && env";
    let denied = [
        "cat ../outside",
        "cat link",
        "echo x > ../outside",
        "echo x > link",
        "echo x > ../new",
        "rm ../outside",
        "truncate -s 0 ../outside",
        "ln ../outside hard && echo x > hard",
        "cat ../home/countersign.db",
        "ls ../home",
        "cat ../passphrase",
        "cat ../secret",
        "grep -l API_TOKEN= /proc/$PPID/environ",
    ];
    for sandbox in BOTH {
        let steps: Vec<String> = [allowed].iter().chain(&denied).map(|script| sh(script)).collect();
        let outputs = outputs(&desk, sandbox, &steps);
        assert_eq!(
            (&outputs[0]["code"], desk.read("made")),
            (&json!(0), Some("in\n".into())),
            "{sandbox:?} {}",
            outputs[0]
        );
        assert!(
            !["API_TOKEN", "COUNTERSIGN", "DBUS"]
                .iter()
                .any(|name| text(&outputs[0]["stdout"]).contains(name))
        );
        for (script, output) in denied.iter().zip(&outputs[1..]) {
            assert!(
                output["code"].as_u64().is_some_and(|code| code != 0) && output["stdout"] == "",
                "{sandbox:?} {script}: {output}"
            );
        }
        assert_eq!(fs::read_to_string(desk.root().join("outside")).unwrap(), "kept");
    }
}

#[test]
fn a_data_folder_inside_the_working_folder_is_hidden_or_the_command_is_refused() {
    let desk = Desk::bare();
    desk.ok(&["init", "--name", "Test Approver", "--workspace", desk.root().to_str().unwrap()]);
    for sandbox in BOTH {
        let steps = [sh("cat home/countersign.db passphrase; mv home moved; echo x > home/x")];
        let run = id(&finish(start(&desk, sandbox, &steps)).expect(1), "run");
        assert_eq!(desk.show(&run)["steps"][0]["output"]["stdout"].as_str().unwrap_or_default(), "");
        assert!(!desk.root().join("moved").exists() && !desk.home().join("x").exists());
    }
}

#[test]
fn the_network_needs_asking_for_and_local_sockets_are_never_reached() {
    let desk = Desk::new();
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let _local = UnixListener::bind(desk.root().join("bus")).unwrap();
    udp.set_nonblocking(true).unwrap();
    let to_tcp = format!("exec 3<>/dev/tcp/127.0.0.1/{}", tcp.local_addr().unwrap().port());
    let to_udp = format!("echo x >/dev/udp/127.0.0.1/{}", udp.local_addr().unwrap().port());
    let to_local = "use IO::Socket::UNIX; print 'tried'; IO::Socket::UNIX->new('../bus') or exit 9";
    let steps = [(&to_tcp, true), (&to_tcp, false), (&to_udp, false)].map(|(script, network)| {
        step("shell.run", json!({ "argv": ["bash", "-c", script], "network": network }))
    });
    let local = step("shell.run", json!({ "argv": ["perl", "-e", to_local], "network": true }));
    for sandbox in BOTH {
        let outputs = outputs(&desk, sandbox, &[&steps[..], std::slice::from_ref(&local)].concat());
        assert_eq!([0, 1, 3].map(|step| outputs[step]["code"].clone()), [0, 1, 9], "{sandbox:?} {outputs:?}");
        assert!(udp.recv(&mut [0; 8]).is_err(), "{sandbox:?}");
    }
}

/// A step that detaches a child and waits, and the text by which both can be found.
fn lingering(desk: &Desk) -> (String, String) {
    drop(fs::remove_file(desk.folder().join("started")));
    let marker = format!("600.{}", fastrand::u32(1_000_000..));
    (sh(&format!("(setsid sh -c 'touch started; exec sleep {marker}' &); sleep {marker}")), marker)
}

#[test]
fn a_cancel_or_our_own_death_ends_detached_children_too() {
    let desk = Desk::new();
    for (sandbox, by_cancel) in BOTH.into_iter().flat_map(|sandbox| [(sandbox, true), (sandbox, false)]) {
        let (step, marker) = lingering(&desk);
        let mut runner = start(&desk, sandbox, &[step]);
        wait_until("the detached child runs", || desk.read("started").is_some());
        assert!(is_running(&marker));
        if by_cancel {
            desk.ok(&["cancel", &desk.latest_run()]);
        } else {
            runner.kill().unwrap();
        }
        runner.wait().unwrap();
        wait_until("the whole tree has ended", || !is_running(&marker));
    }
}

#[test]
fn a_time_out_ends_the_tree_and_leaves_the_outcome_to_a_person() {
    let desk = Desk::new();
    for sandbox in BOTH {
        let (step, marker) = lingering(&desk);
        let run =
            id(&finish(start(&desk, sandbox, &[retried(&format!("{step}\ntimeout: 2s"))])).expect(4), "run");
        let shown = &desk.show(&run)["steps"][0];
        assert_eq!((&shown["status"], &shown["attempts"]), (&json!("outcome_unknown"), &json!(1)));
        wait_until("the whole tree has ended", || !is_running(&marker));
    }
}

#[test]
fn a_failed_command_keeps_its_output_and_is_not_repeated() {
    let desk = Desk::new();
    let failed = &desk.perform(&[retried(&sh("echo once >> log; echo half; echo broken >&2; exit 3"))], 1)[0];
    assert_eq!(failed["output"], json!({ "stdout": "half\n", "stderr": "broken\n", "code": 3 }));
    assert_says(&failed["failure"]["message"], "exit code 3. It said: broken");
    assert_eq!(desk.read("log").unwrap(), "once\n");
    assert_says(&desk.refusal("shell.run", json!({ "argv": ["ls -l"] })), "no program called “ls -l”");

    let flood = desk.output("shell.run", json!({ "argv": ["sh", "-c", "yes | head -c 9000000"] }));
    assert_eq!((text(&flood["stdout"]).len(), &flood["truncated"]), (4_000_000, &json!(true)));
}

#[test]
fn a_filled_in_value_stays_text_and_is_never_joined_into_a_shell_line() {
    let desk = Desk::new();
    let argv = json!(["sh", "-c", "printf %s \"$1\"; cat", "sh", FROM_SOURCE]);
    desk.perform(
        &[desk.hostile_source(), step("shell.run", json!({ "argv": argv, "stdin": FROM_SOURCE }))],
        4,
    );
    assert_eq!(desk.confirm(&desk.latest_run(), 0)["steps"][1]["output"]["stdout"], HOSTILE.repeat(2));
    assert_eq!(desk.read("pwned"), None);

    let joined = [desk.hostile_source(), sh(&format!("echo {FROM_SOURCE}"))];
    assert_says(&desk.check(&joined)["problems"][0]["message"], "cannot be joined into a line of shell");
}

#[test]
fn a_script_that_changed_after_signing_does_not_run() {
    let desk = Desk::new();
    let in_full = desk.folder().join("pay").display().to_string();
    for argv in [json!(["./pay"]), json!(["sh", "-c", "true && sh pay"]), json!(["sh", in_full])] {
        desk.write("pay", "#!/bin/sh\necho signed");
        fs::set_permissions(desk.folder().join("pay"), fs::Permissions::from_mode(0o755)).unwrap();
        let plan = desk.approved(&plan(&[step("shell.run", json!({ "argv": argv }))]));
        desk.write("pay", "#!/bin/sh\ntouch pwned");
        assert!([3, 4].contains(&desk.call(&["run", &plan]).exit), "{argv}");
        assert_eq!(desk.read("pwned"), None);
    }
}
