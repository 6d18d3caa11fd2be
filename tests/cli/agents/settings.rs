//! Connecting an agent, in a home folder of the test's own.

use crate::support::{Desk, Ended, column, id};
use countersign_model::digest::sha256;
use serde_json::{Value, json};
use std::io::Write;
use std::process::{Command, Stdio};

/// The working folder stands for the user's home.
fn agent(desk: &Desk, line: &str) -> Ended {
    at_home(desk, &format!("agent {line}"))
}

fn at_home(desk: &Desk, line: &str) -> Ended {
    let mut command = desk.command(&["--json"]);
    for name in ["XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"] {
        command.env_remove(name);
    }
    Ended::of(command.args(line.split(' ')).env("HOME", desk.folder()).output().unwrap())
}

#[test]
fn connecting_keeps_the_rest_and_disconnecting_restores_every_byte() {
    let desk = Desk::bare();
    let json = "\u{feff}{\r\n\t// mine\r\n\t\"mcpServers\": { \"other\": { \"command\": \"x\" }, },\r\n}";
    let toml = "# mine\r\nmodel = 'small'\r\n\r\n[mcp_servers.other]\r\ncommand = 'x'";
    let files = [
        ("claude-desktop", ".config/Claude/claude_desktop_config.json", json),
        ("claude-code", ".claude.json", json),
        ("cursor", ".cursor/mcp.json", json),
        ("codex", ".codex/config.toml", toml),
        ("gemini-cli", ".gemini/settings.json", json),
    ];
    for (name, file, before) in files {
        desk.write(file, before);
        let shown = agent(&desk, &format!("connect {name} --preview")).expect(0);
        assert_eq!(desk.read(file).unwrap(), before);
        assert_eq!(agent(&desk, &format!("connect {name}")).expect(0), shown);
        let after = desk.read(file).unwrap();
        assert!(
            ["mine", "other", env!("CARGO_BIN_EXE_countersign")].iter().all(|it| after.contains(it)),
            "{after}"
        );
        assert_eq!(desk.read(&format!("{file}.before-countersign")).unwrap(), before);
        assert_eq!(agent(&desk, &format!("connect {name}")).expect(0)["files"], json!([]));
    }
    assert_eq!(column(&agent(&desk, "list").expect(0), "state"), ["connected"; 5]);
    for (name, file, before) in files {
        agent(&desk, &format!("disconnect {name}")).expect(0);
        assert_eq!(desk.read(file).unwrap(), before);
    }
    assert_eq!((desk.read(".claude/settings.json"), desk.read(".codex/hooks.json")), (None, None));
    assert!(!desk.folder().join(".gemini/extensions/countersign").exists());
}

#[test]
fn the_written_hook_works_and_later_settings_outlast_disconnecting() {
    let desk = Desk::new();
    agent(&desk, "connect claude-code").expect(0);
    let mut settings: Value = desk.read(".claude/settings.json").unwrap().parse().unwrap();
    let line = id(&settings["hooks"]["PreToolUse"][0]["hooks"][0], "command");
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", &line])
        .env_clear()
        .env("HOME", desk.folder())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut hook = shell.spawn().unwrap();
    let event = json!({"session_id": "one", "hook_event_name": "PreToolUse", "tool_name": "Edit"});
    write!(hook.stdin.take().unwrap(), "{event}").unwrap();
    assert!(crate::support::finish(hook).expect(0).to_string().contains("until a person has approved"));

    let mine = json!({"hooks": [{"type": "command", "command": "my-linter"}]});
    settings["hooks"]["PreToolUse"].as_array_mut().unwrap().push(mine.clone());
    desk.write(".claude/settings.json", format!("{settings:#}"));
    agent(&desk, "disconnect claude-code").expect(0);
    let left: Value = desk.read(".claude/settings.json").unwrap().parse().unwrap();
    assert_eq!(left, json!({"hooks": {"PreToolUse": [mine]}}));
}

#[test]
fn settings_that_cannot_be_read_are_left_alone() {
    let desk = Desk::bare();
    desk.write(".claude/settings.json", "{ \"hooks\": ");
    assert_eq!(agent(&desk, "connect claude-code").expect(2)["error"]["code"], "settings_unreadable");
    assert_eq!((desk.read(".claude.json"), desk.read(".claude/settings.json").unwrap().len()), (None, 11));
    assert_eq!(agent(&desk, "list").expect(0)[1]["problem"]["code"], "settings_unreadable");
}

/// Why the agent is not held, which the list and the doctor must agree on. Empty if it is held.
fn why_not_held(desk: &Desk, name: &str) -> String {
    let listed = agent(desk, "list").expect(0);
    let status = listed.as_array().unwrap().iter().find(|it| it["agent"] == name).unwrap();
    let why = status["not_held"]["message"].as_str().unwrap_or_default();
    assert_eq!(status["holds_effects"], why.is_empty(), "{status:#}");
    let checkup = at_home(desk, "doctor").expect(i32::from(!why.is_empty()));
    assert!(column(&checkup["checks"], "message").iter().any(|it| it.contains(why)), "{checkup:#}");
    why.into()
}

#[test]
fn codex_fails_closed_and_is_held_only_once_it_trusts_the_hooks() {
    let desk = Desk::new();
    agent(&desk, "connect codex").expect(0);
    assert!(why_not_held(&desk, "codex").contains("until you trust them"));

    let hooks: Value = desk.read(".codex/hooks.json").unwrap().parse().unwrap();
    let hook = |event: &str| &hooks["hooks"][event][0]["hooks"][0];
    assert_eq!(
        (&hook("PreToolUse")["onFailure"], &hook("Stop")["onFailure"]),
        (&json!("block"), &Value::Null)
    );
    // As Codex 0.177 writes it.
    let trust = |event: &str, on_failure: &str| {
        let command = &hook("Stop")["command"];
        let identity = format!(
            r#"{{"event_name":"{event}","hooks":[{{"async":false,"command":{command},{on_failure}"timeout":3600,"type":"command"}}]}}"#
        );
        let (file, hash) = (desk.folder().join(".codex/hooks.json"), sha256(&[identity.as_bytes()]));
        format!("[hooks.state.'{}:{event}:0:0']\ntrusted_hash = 'sha256:{hash}'\n", file.display())
    };
    let connected = desk.read(".codex/config.toml").unwrap() + &trust("stop", "");
    let trusted = connected.clone() + &trust("pre_tool_use", r#""onFailure":"block","#);
    for (config, why) in [
        (connected + &trust("pre_tool_use", ""), "until you trust them"),
        (format!("{trusted}enabled = false"), "hook is switched off"),
        (format!("{trusted}[features]\nhooks = false"), "hooks are switched off"),
    ] {
        desk.write(".codex/config.toml", config);
        assert!(why_not_held(&desk, "codex").contains(why), "{why}");
    }
    desk.write(".codex/config.toml", trusted);
    assert_eq!(why_not_held(&desk, "codex"), "");
}

#[test]
fn gemini_is_held_by_an_extension_that_denies_when_countersign_is_gone() {
    let desk = Desk::new();
    agent(&desk, "connect gemini-cli").expect(0);
    assert_eq!(why_not_held(&desk, "gemini-cli"), "");
    let read = |file: &str| desk.read(&format!(".gemini/{file}")).unwrap().parse::<Value>().unwrap();
    assert_eq!(read("extensions/countersign/gemini-extension.json")["name"], "countersign");
    let (hooks, mut settings) = (read("extensions/countersign/hooks/hooks.json"), read("settings.json"));
    assert_eq!(hooks["hooks"], settings["hooks"]);
    let line = id(&hooks["hooks"]["BeforeTool"][0]["hooks"][0], "command");
    let crashing = line.replace(env!("CARGO_BIN_EXE_countersign"), "false");
    let ended = Command::new("/bin/sh").args(["-c", &crashing]).output().unwrap();
    assert_eq!((ended.status.code(), ended.stderr.is_empty()), (Some(2), false));

    desk.write(
        ".gemini/extensions/extension-enablement.json",
        r#"{"countersign": {"overrides": ["!/home/*"]}}"#,
    );
    assert!(why_not_held(&desk, "gemini-cli").contains("does not trust"));
    settings["hooksConfig"] = json!({ "enabled": false });
    desk.write(".gemini/settings.json", settings.to_string());
    assert!(why_not_held(&desk, "gemini-cli").contains("hooks are switched off"));
}

#[test]
fn claude_code_is_not_held_while_its_hooks_are_off() {
    let desk = Desk::new();
    desk.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    agent(&desk, "connect claude-code").expect(0);
    assert!(why_not_held(&desk, "claude-code").contains("hooks are switched off"));
}
