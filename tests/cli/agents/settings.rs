//! Connecting an agent, in a home folder of the test's own.

use crate::support::{Desk, Ended, column, id};
use serde_json::{Value, json};
use std::io::Write;
use std::process::{Command, Stdio};

/// The working folder stands for the user's home.
fn agent(desk: &Desk, line: &str) -> Ended {
    let mut command = desk.command(&["--json", "agent"]);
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
