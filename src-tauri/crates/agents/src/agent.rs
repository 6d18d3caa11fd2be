//! The agents that Countersign knows by name.

use serde::{Deserialize, Serialize};
use specta::Type;
use std::str::FromStr;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Agent {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    Codex,
    GeminiCli,
}

impl Agent {
    pub const ALL: [Self; 5] =
        [Self::ClaudeDesktop, Self::ClaudeCode, Self::Cursor, Self::Codex, Self::GeminiCli];

    /// As the command line writes it.
    pub fn id(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => "claude-desktop",
            Self::ClaudeCode => "claude-code",
            Self::Cursor => "cursor",
            Self::Codex => "codex",
            Self::GeminiCli => "gemini-cli",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => "Claude Desktop",
            Self::ClaudeCode => "Claude Code",
            Self::Cursor => "Cursor",
            Self::Codex => "Codex",
            Self::GeminiCli => "Gemini CLI",
        }
    }

    pub(crate) fn has_hooks(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Codex | Self::GeminiCli)
    }
}

impl FromStr for Agent {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let id = typed.trim().to_lowercase().replace([' ', '_'], "-");
        let known = Self::ALL.into_iter().find(|agent| agent.id() == id);
        known.ok_or_else(|| format!("choose one of {}", Self::ALL.map(Self::id).join(", ")))
    }
}
