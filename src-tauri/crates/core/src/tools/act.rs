//! `llm.act`: a model carries out a step with the tools that the step lists.
//!
//! This file says what the step may come to. The executor makes its calls, one at a time, through the gate.

use super::args::Arguments;
use super::connections::Connection;
use super::llm::{MODELS, longest_answer};
use super::spec::Field;
use super::{Call, Output, Tool, ToolError, Toolbox};
use countersign_model::digest::of_value;
use countersign_model::plan::Args;
use countersign_model::tool::{Action, Catalog, Decisive, ToolSpec, UNKNOWN_CLOSE, UNKNOWN_OPEN, is_unknown};
use countersign_model::words;
use serde_json::{Value, json};

pub(crate) const NAME: &str = "llm.act";
const ASK: &str = "llm.generate";
const DEFAULT_CALLS: u64 = 5;
const MOST_CALLS: u64 = 50;

pub(super) struct LlmAct(ToolSpec);

impl LlmAct {
    pub(super) fn new() -> Self {
        Self(
            MODELS.tool(
                [
                    NAME,
                    "Let a language model do it",
                    "A model chooses the calls, among the tools that you list.",
                ],
                [
                    Field::connection("model", "The model that does the step."),
                    Field::long_text(
                        "instructions",
                        "Instructions",
                        "What to achieve, with the material for it.",
                    ),
                    Field::texts(
                        "tools",
                        "Tools it may use",
                        "Their names, such as file.read. It gets no others.",
                    ),
                    Field::texts("connections", "Connections it may use", "For the tools that take one.")
                        .optional(),
                    Field::whole_number("max_calls", "Most calls", "After these it has to give its answer.")
                        .with("maximum", MOST_CALLS)
                        .with("default", DEFAULT_CALLS)
                        .optional(),
                    longest_answer(),
                ],
                [Field::text("text", "Answer", "What the model reports at the end.")],
            ),
        )
    }
}

impl Tool for LlmAct {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn action(&self, _: &Args, _: Option<&Connection>) -> Result<Action, String> {
        Err("What a model may do depends on the tools that its step lists.".into())
    }

    fn run(&self, _: &Call) -> Result<Output, ToolError> {
        Err(ToolError::not_done("A model acts only as a step of a run.", "Make it a step of its own."))
    }
}

/// The step's arguments, read.
pub(crate) struct Assignment {
    pub instructions: String,
    pub max_calls: u32,
    /// Each tool that the model may call, with the connections that it may call it on.
    pub allowed: Vec<(String, Vec<String>)>,
    /// The arguments that every question to the model shares.
    model: Args,
}

impl Assignment {
    pub(crate) fn read(tools: &Toolbox, with: &Args) -> Result<Self, String> {
        let (names, connections) = (with.texts("tools"), with.texts("connections"));
        if names.iter().chain(&connections).any(|name| is_unknown(name)) {
            return Err("The tools and connections of a model cannot be filled in later.".into());
        }
        let mut allowed = Vec::new();
        for name in names {
            if name == NAME || tools.spec(&name).is_none() {
                return Err(format!("“{name}” is not a tool that a model can use."));
            }
            let fits = |connection: &&String| {
                let found = tools.connection(&name, &on(connection));
                found.is_some_and(|it| {
                    it.name == **connection && Some(it.service.kind()) == tools.connection_kind(&name)
                })
            };
            let fitting = connections.iter().filter(fits).cloned().collect();
            allowed.push((name, fitting));
        }
        if let Some(unused) =
            connections.iter().find(|it| allowed.iter().all(|(_, on): &(_, Vec<_>)| !on.contains(it)))
        {
            return Err(format!(
                "There is no connection called “{unused}” that one of the listed tools can use."
            ));
        }
        let shared = with.iter().filter(|(key, _)| matches!(key.as_str(), "connection" | "max_tokens"));
        Ok(Self {
            instructions: with.text("instructions").into(),
            max_calls: with
                .number("max_calls")
                .unwrap_or(if with.contains_key("max_calls") { MOST_CALLS } else { DEFAULT_CALLS })
                .min(MOST_CALLS) as u32,
            allowed,
            model: shared.map(|(key, value)| (key.clone(), value.clone())).collect(),
        })
    }

    /// The tool and the arguments that ask the model for an answer of this shape.
    pub(crate) fn question(&self, system: &str, prompt: &str, schema: Value) -> (&'static str, Args) {
        let mut with = self.model.clone();
        with.extend([
            ("system".into(), system.into()),
            ("prompt".into(), prompt.into()),
            ("schema".into(), schema),
        ]);
        (ASK, with)
    }

    /// Every kind of call that the model could choose, with arguments that are not known yet.
    fn possible_calls<'a>(&'a self, tools: &'a Toolbox) -> impl Iterator<Item = (&'a str, Args)> {
        self.allowed.iter().flat_map(move |(tool, connections)| {
            let keys = tools
                .spec(tool)
                .and_then(|spec| spec.arguments["properties"].as_object())
                .into_iter()
                .flatten();
            let unknown = json!(format!("{UNKNOWN_OPEN}chosen by the model{UNKNOWN_CLOSE}"));
            let with: Args = keys
                .filter(|(key, _)| *key != "connection")
                .map(|(key, _)| (key.clone(), unknown.clone()))
                .collect();
            let places = if connections.is_empty() {
                vec![Args::new()]
            } else {
                connections.iter().map(|it| on(it)).collect()
            };
            places
                .into_iter()
                .map(move |place| (tool.as_str(), with.clone().into_iter().chain(place).collect()))
        })
    }
}

fn on(connection: &str) -> Args {
    Args::from_iter([("connection".into(), connection.into())])
}

/// The step is as risky as the worst call that the model could choose.
pub(super) fn action(tools: &Toolbox, with: &Args) -> Result<Action, String> {
    let assignment = Assignment::read(tools, with)?;
    let mut possible = vec![tools.action(ASK, &assignment.model)?];
    for (tool, with) in assignment.possible_calls(tools) {
        possible
            .push(tools.action(tool, &with).map_err(|why| format!("The model cannot use {tool}. {why}"))?);
    }
    let titles =
        assignment.allowed.iter().filter_map(|(tool, _)| Some(words::quoted(&tools.spec(tool)?.title)));
    let means = match titles.collect::<Vec<_>>().join(", ") {
        titles if titles.is_empty() => "no tools".into(),
        titles => format!("up to {} of {titles}", words::count(assignment.max_calls, "use")),
    };
    let task = words::quoted(&words::excerpt(&assignment.instructions, 160));
    let effects = || possible.iter().filter(|action| !action.is_read());
    let mut decisive: Vec<Decisive> = Vec::new();
    for decides in effects().flat_map(|action| &action.decisive).map(|it| it.decides) {
        if decisive.iter().all(|known| known.decides != decides) {
            decisive.push(Decisive { pointer: String::new(), decides, values: Vec::new() });
        }
    }
    let worst = possible.iter().max_by_key(|action| action.risk()).unwrap_or(&possible[0]);
    Ok(Action {
        undoable: effects().all(|action| action.undoable),
        decisive,
        ..Action::new(
            worst.effect,
            format!("Let the model “{}” do this, with {means}: {task}", with.text("connection")),
        )
        .quoting(["connection", "instructions"])
    })
}

pub(super) fn configuration(tools: &Toolbox, with: &Args) -> String {
    let assignment = Assignment::read(tools, with);
    let calls = assignment.iter().flat_map(|it| it.possible_calls(tools)).chain([(ASK, with.clone())]);
    of_value(&calls.map(|(tool, with)| tools.configuration(tool, &with)).collect())
}
