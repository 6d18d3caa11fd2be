//! Commands, plug-ins and hooks on Windows.

use super::{bare, built, desk, on_drive};
use crate::support::{Desk, column, id, log, plan, wait_until};
use crate::tools::helpers::{Tools, assert_says, step};
use crate::tools::servers::{is_running, real_part};
use serde_json::{Value, json};
use std::fs;
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

const RULE: &str = "Commands may run without a sandbox";

#[test]
fn commands_are_refused_until_an_administrator_allows_them() {
    let desk = desk();
    desk.write("greet.cmd", "@echo hello\r\n");
    let greeting = step("shell.run", json!({ "argv": [r".\greet.cmd"] }));
    let plan = desk.approved(&plan(&[log("first"), String::new(), greeting]));
    desk.fails(&["run", &plan], 3, "no_sandbox");
    assert_eq!(desk.logged(), [""; 0]);

    desk.ok(&["policy", "add", RULE]);
    let run = desk.run(&plan, 4);
    desk.ok(&["policy", "remove", RULE]);
    let by_hand = id(&desk.show(&run)["waiting"][0], "step");
    let stopped = desk.call(&["settle", &run, &by_hand, "--as", "done"]).expect(4);
    assert_says(&stopped["waiting"][0]["message"], RULE);
    desk.ok(&["policy", "add", RULE]);
    desk.ok(&["resume", &run]);
    assert_eq!(desk.show(&run)["steps"][2]["output"]["stdout"], "hello\r\n");

    // The script is part of what was signed.
    desk.approve(&plan, &[]);
    desk.write("greet.cmd", "@echo goodbye\r\n");
    desk.fails(&["run", &plan], 3, "approval_setup_changed");
}

#[test]
fn what_a_command_starts_ends_when_countersign_is_killed_or_the_run_cancelled() {
    let desk = desk();
    desk.ok(&["policy", "add", RULE]);
    for is_killed in [true, false] {
        let home = desk.root().join(format!("grandchild-{is_killed}"));
        let program = home.with_extension("exe");
        symlink(built(), &program).unwrap();
        let is_alive = || is_running(&on_drive(&program));
        let script = format!("serve-{is_killed}.cmd");
        desk.write(
            &script,
            format!("@set COUNTERSIGN_HOME={}\r\n@{} worker\r\n", on_drive(&home), on_drive(&program)),
        );
        let plan = desk.approved(&plan(&[step("shell.run", json!({ "argv": [format!("./{script}")] }))]));
        let mut running = desk.spawn(&["run", &plan]);
        wait_until("the command's own child runs", || home.join("countersign.db").exists() && is_alive());
        match is_killed {
            true => running.kill().unwrap(),
            false => drop(desk.call(&["cancel", &desk.latest_run()])),
        }
        running.wait().unwrap();
        wait_until("it has ended", || !is_alive());
    }
}

#[test]
fn a_plugin_starts_as_npx_does_and_finds_its_cache() {
    let tools = tempfile::tempdir().unwrap();
    let folder = tools.path().join("Program Files (x86)");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("npx"), "#!/bin/sh\nexit 1\n").unwrap();
    let server = format!("\"{}\" mcp --home \"%~dp0data\"", on_drive(&built()));
    fs::write(folder.join("npx.cmd"), format!("@echo %1 %APPDATA%> \"%~dp0seen\"\r\n@{server}\r\n")).unwrap();
    let desk = bare(&built(), &[("WINEPATH", on_drive(&folder).into())]).set_up("Test Approver");
    desk.connect("other", "mcp -- npx -y");
    assert!(column(&desk.ok(&["tools"]), "name").iter().any(|it| it.starts_with("mcp.other.")));
    let seen = fs::read_to_string(folder.join("seen")).unwrap();
    assert!(seen.starts_with(r"-y C:\users\") && seen.contains("Roaming"), "{seen}");
}

/// What PowerShell makes of the line, started as Gemini CLI starts it: the exit status, and all that is printed.
fn in_powershell(desk: &Desk, line: &str, event: &Value) -> (i32, String) {
    desk.write("event.json", event.to_string());
    let mut shell = Command::new(real_part("powershell/bin/pwsh"));
    shell.env("HOME", desk.root());
    shell.envs([("POWERSHELL_TELEMETRY_OPTOUT", "1"), ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")]);
    shell.args(["-NoProfile", "-NonInteractive", "-Command"]);
    shell.arg(format!("{line}; if ($LASTEXITCODE -ne 0) {{ exit $LASTEXITCODE }}"));
    let ended =
        shell.stdin(Stdio::from(fs::File::open(desk.folder().join("event.json")).unwrap())).output().unwrap();
    (ended.status.code().unwrap(), String::from_utf8([ended.stdout, ended.stderr].concat()).unwrap())
}

#[test]
fn a_hook_line_works_in_powershell_and_denies_when_the_program_is_gone() {
    let place = tempfile::tempdir().unwrap();
    let program = place.path().join("Ann O'Neil’s $programs/countersign.exe");
    fs::create_dir(program.parent().unwrap()).unwrap();
    fs::hard_link(built(), &program).or_else(|_| fs::copy(built(), &program).map(drop)).unwrap();
    let desk = bare(&program, &[("GEMINI_CLI_HOME", on_drive(place.path()).into())]).set_up("Test Approver");
    desk.ok(&["agent", "connect", "gemini-cli"]);
    assert_eq!(desk.ok(&["agent", "connect", "gemini-cli"])["files"], json!([]));
    let settings = fs::read(place.path().join(".gemini/settings.json")).unwrap();
    let settings: Value = serde_json::from_slice(&settings).unwrap();
    // This PowerShell is Linux's, so the line loses its drive, and finds Linux's program.
    let line = id(&settings["hooks"]["BeforeTool"][0]["hooks"][0], "command").replace("Z:", "");
    let event = |tool: &str| {
        let input = json!({ "file_path": "a.txt", "content": "x" });
        json!({ "hook_event_name": "BeforeTool", "session_id": "s", "cwd": desk.folder(), "tool_name": tool, "tool_input": input })
    };

    fs::remove_file(&program).unwrap();
    let (exit, said) = in_powershell(&desk, &line, &event("read_file"));
    assert!(exit == 2 && said.contains("denied"), "{exit}: {said}");
    symlink(env!("CARGO_BIN_EXE_countersign"), &program).unwrap();
    let (exit, said) = in_powershell(&desk, &line, &event("read_file"));
    assert!(exit == 0 && !said.contains("deny"), "{exit}: {said}");
    let (exit, said) = in_powershell(&desk, &line, &event("write_file"));
    assert!(exit == 0 && said.contains("deny"), "{exit}: {said}");
}
