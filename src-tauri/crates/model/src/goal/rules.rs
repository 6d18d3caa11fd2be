//! Reading "never email customers" as something that the gate can enforce.

use super::Goal;
use crate::risk::Effect;
use crate::tool::Catalog;
use serde::Serialize;
use specta::Type;

/// An effect, what a call with it does, and the English words that name it.
const EFFECTS: [(Effect, &str, &str); 7] = [
    (Effect::Write, "writes", "write change modify modification edit overwrite alter update"),
    (
        Effect::Send,
        "sends",
        "send sent email mail message notify contact publish post share upload communication",
    ),
    (Effect::Delete, "deletes", "delete deletion remove removal erase purge destroy destructive"),
    (Effect::Payment, "pays", "pay payment refund charge reimburse purchase buy spend money financial"),
    (Effect::Permission, "changes permissions", "permission grant revoke privilege"),
    (Effect::Deploy, "deploys", "deploy deployment release"),
    (Effect::Commitment, "makes a commitment", "commit commitment book promise sign"),
];
const COMMANDS: (&str, &str) = ("shell.run", "command shell script");

/// The calls that a sentence names: by their tools or by their effects.
#[derive(Debug, Clone)]
pub struct Rule {
    pub text: String,
    tools: Vec<String>,
    effects: Vec<Effect>,
}

/// What becomes of one line of `forbidden_actions` or `approval_required_for`.
#[derive(Debug, Clone, Serialize, Type)]
pub struct Enforcement {
    pub enforceable: bool,
    pub meaning: String,
}

/// `file.*` fits every file tool.
pub(super) fn fits(pattern: &str, tool: &str) -> bool {
    let (pattern, tool) = (pattern.trim().to_lowercase(), tool.to_lowercase());
    pattern.strip_suffix('*').map_or(pattern == tool, |start| tool.starts_with(start))
}

fn is_form_of(word: &str, base: &str) -> bool {
    let stem = base.trim_end_matches(['e', 'y']);
    let ending = word.strip_prefix(base).or_else(|| word.strip_prefix(stem).filter(|it| it.len() > 1));
    ending.is_some_and(|ending| ["", "s", "d", "es", "ed", "ing", "ies", "ied", "ting"].contains(&ending))
}

impl Rule {
    pub fn read(text: &str, catalog: &dyn Catalog) -> Self {
        let lower = text.to_lowercase();
        let names = lower.split(|c: char| !(c.is_alphanumeric() || "._-*".contains(c)));
        let names = names.map(|name| name.trim_end_matches('.')).filter(|name| name.contains('.'));
        // A plug-in's tool may be forbidden before its connection is there.
        let is_tool =
            |name: &&str| name.starts_with("mcp.") || catalog.specs().iter().any(|it| fits(name, &it.name));
        let mut tools: Vec<String> = names.filter(is_tool).map(String::from).collect();
        let rest = tools.iter().fold(lower.clone(), |rest, tool| rest.replace(tool, " "));
        let words: Vec<&str> = rest.split(|c: char| !c.is_alphanumeric()).collect();
        let has = |bases: &str| bases.split(' ').any(|base| words.iter().any(|word| is_form_of(word, base)));
        tools.extend(has(COMMANDS.1).then(|| COMMANDS.0.into()));
        let effects = EFFECTS.iter().filter(|(.., bases)| has(bases)).map(|(effect, ..)| *effect).collect();
        Self { text: text.trim().into(), tools, effects }
    }

    pub fn covers(&self, tool: &str, effect: Effect) -> bool {
        self.effects.contains(&effect) || self.tools.iter().any(|pattern| fits(pattern, tool))
    }

    /// `verb` is what the gate does to a call that the rule covers: "Refuses".
    pub(super) fn enforcement(&self, verb: &str) -> Enforcement {
        let effects = EFFECTS.iter().filter(|(effect, ..)| self.effects.contains(effect));
        let tools = self.tools.iter().map(|tool| format!("uses {tool}"));
        let parts: Vec<String> = effects.map(|(_, does, _)| does.to_string()).chain(tools).collect();
        let meaning = match parts.is_empty() {
            true => {
                "Not enforceable: it names no tool, and no effect such as sending, deleting or paying.".into()
            }
            false => format!("{verb} every call that {}.", parts.join(" or ")),
        };
        Enforcement { enforceable: !parts.is_empty(), meaning }
    }
}

impl Goal {
    pub fn allows_tool(&self, tool: &str) -> bool {
        self.allowed_tools.is_empty() || self.allowed_tools.iter().any(|pattern| fits(pattern, tool))
    }

    pub fn forbidding(&self, catalog: &dyn Catalog) -> Vec<Rule> {
        self.forbidden_actions.iter().map(|text| Rule::read(text, catalog)).collect()
    }
}
