//! `countersign hook`, with the events that each agent documents.

use super::client::{Client, hook, raw_hook, request_changes};
use crate::support::{Desk, Ended, id};
use serde_json::{Value, json};
use std::fs;

const PLAN: &str = "# Tidy the notes\n\n1. Sort the notes\n2. Remove the doubles\n";
const REVISED: &str = "# Tidy the notes\n\n1. Copy the notes\n2. Sort the notes\n3. Remove the doubles\n";

fn waiting_plan(desk: &Desk) -> String {
    id(&desk.ok(&["inbox"])[0], "plan")
}

fn claude_plan(desk: &Desk, plan: &str) -> Value {
    let input = json!({"plan": plan, "planFilePath": "/plan.md"});
    let event =
        json!({"hook_event_name": "PermissionRequest", "tool_name": "ExitPlanMode", "tool_input": input});
    hook(desk, event)["hookSpecificOutput"]["decision"].take()
}

/// Why the call is denied, if it is.
fn claude_denies(desk: &Desk, session: &str, tool: &str, input: Value) -> Option<String> {
    let event = json!({"session_id": session, "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input});
    let reply = hook(desk, event);
    (reply != json!({})).then(|| {
        assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "deny");
        id(&reply["hookSpecificOutput"], "permissionDecisionReason")
    })
}

#[test]
fn claude_code_changes_nothing_until_its_plan_is_approved() {
    let desk = Desk::new();
    let edit = |session| claude_denies(&desk, session, "Edit", json!({ "file_path": "notes.txt" }));
    assert!(edit("one").is_some());
    assert!(claude_denies(&desk, "one", "Bash", json!({ "command": "ls > list" })).is_some());
    assert_eq!(claude_denies(&desk, "one", "Bash", json!({ "command": "ls | wc -l" })), None);
    assert_eq!(claude_denies(&desk, "one", "Read", json!({})), None);
    assert_eq!(claude_denies(&desk, "one", "Write", json!({ "file_path": "plans/tidy.md" })), None);

    assert!(id(&claude_plan(&desk, PLAN), "message").contains("nobody has decided"));
    let plan = waiting_plan(&desk);
    request_changes(&desk, &plan, 1, "Keep a copy.");
    let decision = claude_plan(&desk, PLAN);
    assert_eq!(decision["behavior"], "deny");
    assert!(id(&decision, "message").contains("Keep a copy."));

    claude_plan(&desk, REVISED);
    desk.revise(&plan, &format!("{REVISED}4. Tell the team\n"));
    let approval = desk.approve(&plan, &[]);
    let decision = claude_plan(&desk, REVISED);
    assert_eq!([&decision["behavior"], &decision["updatedInput"]["planFilePath"]], ["allow", "/plan.md"]);
    assert!(id(&decision["updatedInput"], "plan").contains("Tell the team"));
    assert!(edit("one").unwrap().contains("They edited it"));
    assert_eq!(edit("one"), None);
    assert!(edit("another").is_some());
    desk.ok(&["revoke", &approval]);
    assert!(edit("one").is_some());
}

#[test]
fn a_plan_sent_over_mcp_frees_the_conversation_that_sent_it() {
    let desk = Desk::new();
    let arguments = json!({ "markdown": PLAN });
    assert_eq!(claude_denies(&desk, "one", "mcp__countersign__submit_plan", arguments.clone()), None);
    let plan = id(&Client::start(&desk, &["--agent", "claude-code"]).ok("submit_plan", arguments), "plan");
    assert!(claude_denies(&desk, "one", "Edit", json!({})).is_some());
    desk.approve(&plan, &[]);
    assert_eq!(claude_denies(&desk, "one", "Edit", json!({})), None);
}

#[test]
fn gemini_hands_in_a_file_from_its_plans_folder() {
    let desk = Desk::new();
    let call = |tool, input| {
        hook(&desk, json!({"hook_event_name": "BeforeTool", "tool_name": tool, "tool_input": input}))
    };
    let hand_in = |file| call("exit_plan_mode", json!({ "plan_filename": file }))["decision"].take();
    desk.write("plans/tidy.md", format!("\u{feff}{}", PLAN.replace('\n', "\r\n")));
    desk.write("private.md", PLAN);
    assert_eq!((hand_in("../private.md"), desk.ok(&["inbox"])), (json!("deny"), json!([])));
    assert_eq!(hand_in("tidy.md"), "deny");
    assert_eq!(call("write_file", json!({ "file_path": "notes.txt" }))["decision"], "deny");
    desk.approve(&waiting_plan(&desk), &[]);
    assert_eq!(hand_in("tidy.md"), "allow");
    assert_eq!(call("write_file", json!({ "file_path": "notes.txt" })), json!({}));
}

/// Answers an event with an environment variable that names a folder beside the project.
fn hook_with(desk: &Desk, (variable, folder): (&str, &str), mut event: Value) -> Value {
    event["session_id"] = "one".into();
    event["cwd"] = json!(desk.folder());
    let file = desk.root().join("event.json");
    fs::write(&file, event.to_string()).unwrap();
    let mut command = desk.command(&["hook", "--wait", "0s"]);
    command.env(variable, desk.root().join(folder)).stdin(fs::File::open(file).unwrap());
    Ended::of(command.output().unwrap()).expect(0)
}

fn gemini_calls(desk: &Desk, tool: &str, input: Value) -> Value {
    let event = json!({"hook_event_name": "BeforeTool", "tool_name": tool, "tool_input": input});
    hook_with(desk, ("GEMINI_PLANS_DIR", ".gemini/plans"), event)
}

#[test]
fn gemini_names_its_plan_from_the_project() {
    let desk = Desk::new();
    let plan = "../.gemini/plans/tidy.md";
    let whole = desk.root().join(".gemini/plans/tidy.md");
    for path in [plan, "./../.gemini/plans/tidy.md", whole.to_str().unwrap()] {
        for tool in ["write_file", "replace"] {
            assert_eq!(gemini_calls(&desk, tool, json!({ "file_path": path })), json!({}), "{path}");
        }
    }
    desk.write(plan, PLAN);
    for path in [plan, "tidy.md", whole.to_str().unwrap()] {
        let reply = gemini_calls(&desk, "exit_plan_mode", json!({ "plan_filename": path }));
        assert!(id(&reply, "reason").contains("nobody has decided"), "{path}");
    }
}

#[test]
fn a_write_that_may_land_elsewhere_is_not_geminis_plan() {
    let desk = Desk::new();
    desk.write("../.gemini/plans/tidy.md", PLAN);
    let write = |path: &str| gemini_calls(&desk, "write_file", json!({ "file_path": path }));
    assert!(id(&write("tidy.md"), "reason").contains("give its whole path"));
    for path in [
        "../tidy.md",
        "../.gemini/plans/../tidy.md",
        "../.gemini/plans/tidy.sh",
        "../.gemini/plans/..%2f..%2ftidy.md",
        "link/../../.gemini/plans/tidy.md",
        "@../../../.gemini/plans/tidy.md",
    ] {
        assert_eq!(write(path)["decision"], "deny", "{path}");
    }
    #[cfg(unix)]
    {
        let link = desk.root().join(".gemini/plans/link.md");
        std::os::unix::fs::symlink(desk.folder().join("notes.md"), link).unwrap();
        assert_eq!(write("../.gemini/plans/link.md")["decision"], "deny");
    }
}

#[test]
fn tools_that_only_talk_or_take_notes_need_no_approval() {
    let desk = Desk::new();
    let passes = |mut event: Value, tool: &str| {
        event["tool_name"] = tool.into();
        hook(&desk, event) == json!({})
    };
    let claude = json!({"hook_event_name": "PreToolUse"});
    let codex = json!({"hook_event_name": "PreToolUse", "turn_id": "t1"});
    let gemini = json!({"hook_event_name": "BeforeTool"});
    for (event, free, held) in [
        (claude, ["ListAgents", "ReportFindings"], "CronCreate"),
        (codex, ["request_user_input_async", "send_message_to_user_async"], "read_mcp_resource"),
        (gemini, ["update_topic", "activate_skill"], "invoke_agent"),
    ] {
        for tool in free {
            assert!(passes(event.clone(), tool), "{tool}");
        }
        assert!(!passes(event, held), "{held}");
    }
}

#[test]
fn a_skill_needs_approval_unless_it_is_only_instructions() {
    let desk = Desk::new();
    desk.write(".claude/skills/style/SKILL.md", "Keep it short.");
    desk.write(".claude/skills/ship/SKILL.md", "Result: !`touch $ARGUMENTS`");
    desk.write(".claude/skills/block/SKILL.md", "```!\ntouch notes\n```");
    desk.write(".claude/skills/hooked/SKILL.md", "---\nhooks:\n  Stop: []\n---");
    desk.write(".claude/skills/twice/SKILL.md", "Keep it short.");
    desk.write("../claude/commands/twice.md", "!`touch notes`");
    desk.write("../claude/plugins/cache/market/kit/1.0.0/skills/think/SKILL.md", "Think first.");
    let passes = |skill: &str, args: &str| {
        let event = json!({"hook_event_name": "PreToolUse", "tool_name": "Skill", "tool_input": {"skill": skill, "args": args}});
        hook_with(&desk, ("CLAUDE_CONFIG_DIR", "claude"), event) == json!({})
    };
    assert!(passes("style", "the notice") && passes("kit:think", ""));
    assert!(!passes("style", "!`touch notes`"));
    for skill in ["ship", "block", "hooked", "twice", "unknown", "other:think", "ship/../style"] {
        assert!(!passes(skill, ""), "{skill}");
    }
}

#[test]
fn cursor_is_left_to_its_own_permissions() {
    let desk = Desk::new();
    for name in ["preToolUse", "beforeShellExecution", "stop"] {
        let event = json!({"hook_event_name": name, "conversation_id": "c", "cwd": "", "tool_name": "Shell"});
        assert_eq!(Ended::of(raw_hook(&desk, format!("\u{feff}{event}"))).expect(0), json!({}));
    }
    let like_cursor = json!({"hook_event_name": "preToolUse", "conversation_id": "c", "cursor_version": "2"});
    assert!(claude_denies(&desk, "one", "Write", like_cursor.clone()).is_some());
    for name in ["PreToolUse", "BeforeTool"] {
        let mut event = like_cursor.clone();
        event["hook_event_name"] = name.into();
        assert!(hook(&desk, event).to_string().contains("deny"), "{name}");
    }
    let unknown = json!({"hook_event_name": "preToolUse", "session_id": "one"});
    assert_eq!(raw_hook(&desk, unknown).status.code(), Some(2));
}

#[test]
fn codex_is_sent_back_once_with_the_feedback() {
    let desk = Desk::new();
    let text = format!("Here it is.\n<proposed_plan>\n{PLAN}</proposed_plan>");
    let said = json!({"payload": {"role": "assistant", "content": [{ "text": text }]}});
    let transcript = desk.root().join("transcript.jsonl");
    fs::write(&transcript, format!("{}\n{said}\n{{\"payl", json!({"payload": {"turn_id": "t1"}}))).unwrap();
    let stop = |turn, again| {
        let event = json!({"hook_event_name": "Stop", "turn_id": turn, "transcript_path": transcript, "stop_hook_active": again});
        hook(&desk, event)
    };
    assert_eq!((stop("t2", false), desk.ok(&["inbox"])), (json!({}), json!([])));
    assert_eq!(stop("t1", false)["continue"], false);
    request_changes(&desk, &waiting_plan(&desk), 1, "Keep a copy.");
    let reply = stop("t1", false);
    assert!(reply["decision"] == "block" && id(&reply, "reason").contains("Keep a copy."));
    assert_eq!(stop("t1", true)["continue"], false);
}

#[test]
fn a_fault_denies() {
    let desk = Desk::new();
    for input in ["", "[]", r#"{"hook_event_name": "Elsewhere", "session_id": "one"}"#] {
        let ended = raw_hook(&desk, input);
        assert_eq!((ended.status.code(), ended.stdout.len()), (Some(2), 0), "{input}");
        assert!(String::from_utf8_lossy(&ended.stderr).contains("denied"));
    }
    fs::write(desk.home().join("countersign.db"), "not a database".repeat(500)).unwrap();
    assert!(claude_denies(&desk, "one", "Edit", json!({})).unwrap().contains("could not check this"));
    assert_eq!(claude_plan(&desk, PLAN)["behavior"], "deny");
}
