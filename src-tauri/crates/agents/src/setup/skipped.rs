//! Whether an agent would really run the hooks that its settings list.

use super::entries::{self, NAME, is_our_hook};
use super::file::SettingsFile;
use super::json;
use crate::Agent;
use countersign_core::platform::RealPath;
use countersign_core::{Code, Error, Result};
use countersign_model::digest::{canonical, sha256};
use serde_json::{Value, json};
use std::path::Path;
use toml_edit::{DocumentMut, Item};

/// Why the agent passes over our hooks, with the remedy.
pub(super) fn why(agent: Agent) -> Result<Option<Error>> {
    let folder = entries::folder_of(agent)?;
    let found = match agent {
        Agent::ClaudeCode => claude_code(&folder)?,
        Agent::Codex => codex(&folder)?,
        Agent::GeminiCli => gemini(&folder)?,
        Agent::ClaudeDesktop | Agent::Cursor => None,
    };
    Ok(found.map(|(cause, remedy)| {
        Error::refused(Code::NotHeld, format!("{} is not held: {cause}.", agent.name()), remedy)
    }))
}

/// A cause and its remedy.
type Found = Option<(&'static str, &'static str)>;

fn settings(path: &Path) -> Result<Value> {
    Ok(json::value(SettingsFile::read(path)?.body()))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn claude_code(folder: &Path) -> Result<Found> {
    let are_off = settings(&folder.join("settings.json"))?["disableAllHooks"] == true;
    Ok(are_off.then_some(("its hooks are switched off", "Take “disableAllHooks” out of its settings.")))
}

/// Codex runs a hook only while its settings hold a fingerprint of it, which it writes when a person trusts it.
fn codex(folder: &Path) -> Result<Found> {
    let config: DocumentMut =
        SettingsFile::read(&folder.join("config.toml"))?.body().parse().unwrap_or_default();
    let setting = |keys: &[&str]| keys.iter().try_fold(config.as_item(), |item, key| item.get(*key));
    let feature = setting(&["features", "hooks"]).or_else(|| setting(&["features", "codex_hooks"]));
    if feature.and_then(Item::as_bool) == Some(false) {
        return Ok(Some(("its hooks are switched off", "Switch on the feature “hooks” in its settings.")));
    }
    let listed = settings(&folder.join("hooks.json"))?;
    // It resolves links in a folder that it is given, and not in its usual one.
    let files = [folder.to_path_buf(), folder.real().unwrap_or_default()].map(|it| it.join("hooks.json"));
    for (event, name) in [("PreToolUse", "pre_tool_use"), ("Stop", "stop")] {
        for (at, group) in items(&listed["hooks"][event]).enumerate() {
            let mut hook = group["hooks"][0].clone();
            if !hook["command"].as_str().is_some_and(is_our_hook) {
                continue;
            }
            hook["async"] = false.into();
            let identity = canonical(&json!({ "event_name": name, "hooks": [hook] }))?;
            let fingerprint = format!("sha256:{}", sha256(&[identity.as_bytes()]));
            let state = |field: &str| {
                let key = |file: &Path| format!("{}:{name}:{at}:0", file.display());
                files.iter().find_map(|file| setting(&["hooks", "state", &key(file), field]))
            };
            if state("enabled").and_then(Item::as_bool) == Some(false) {
                return Ok(Some((
                    "Countersign's hook is switched off in it",
                    "In Codex, type /hooks and switch it on.",
                )));
            }
            if state("trusted_hash").and_then(Item::as_str) != Some(fingerprint.as_str()) {
                return Ok(Some((
                    "it skips Countersign's hooks until you trust them",
                    "In an up-to-date Codex, type /hooks and trust Countersign's hooks.",
                )));
            }
        }
    }
    Ok(None)
}

/// In a folder that is not trusted, Gemini CLI runs only the hooks of extensions.
fn gemini(folder: &Path) -> Result<Found> {
    let own = settings(&folder.join("settings.json"))?;
    let (hooks, security) = (&own["hooksConfig"], &own["security"]);
    let switches = settings(&folder.join("extensions/extension-enablement.json"))?;
    let is_disabled =
        items(&switches[NAME]["overrides"]).filter_map(Value::as_str).any(|it| it.starts_with('!'));
    Ok(if hooks["enabled"] == false {
        Some(("its hooks are switched off", "Switch on “hooksConfig.enabled” in its settings."))
    } else if items(&hooks["disabled"]).filter_map(Value::as_str).any(is_our_hook) {
        Some(("Countersign's hook is switched off in it", "In Gemini CLI, type /hooks enable-all."))
    } else if security["folderTrust"]["enabled"] == false {
        None
    } else if is_disabled {
        Some((
            "in a folder that it does not trust it needs Countersign's extension, which is switched off",
            "In Gemini CLI, type /extensions enable countersign.",
        ))
    } else {
        items(&security["allowedExtensions"]).next().map(|_| {
            (
                "in a folder that it does not trust it needs Countersign's extension, which it does not allow",
                "Take “allowedExtensions” out of its settings, or use it only in folders that it trusts.",
            )
        })
    })
}
