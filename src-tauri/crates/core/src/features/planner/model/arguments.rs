//! One step's arguments, asked for in its tool's own shape.

use super::Work;
use super::schema::{self, choice};
use crate::Result;
use crate::features::planner::context::GENERATE;
use crate::features::planner::sections::objective;
use crate::features::planner::text::{bullets, literal};
use countersign_model::plan::{Args, Outline, Plan, SectionKind, Step};
use countersign_model::tool::{Catalog, ToolSpec};
use serde_json::{Map, Value, json};

const LONGEST_LINE: usize = 160;
const LONGEST_TEXT: usize = 800;
const LONGEST_LIST: usize = 10;
/// How many earlier results a step that asks a model is given.
const RESULTS_IN_A_PROMPT: usize = 4;
/// Where a tool's main result is, if it has any of these.
const MAIN_RESULTS: [&str; 7] = ["text", "rows", "stdout", "matches", "paths", "result", "value"];

const DATES: &str = "{{ today }} is the date of the run, and {{ today | add_days(14) }} is 14 days later.";

/// The main result of a step that has finished by the time that another one runs.
pub(super) struct Earlier {
    title: String,
    template: String,
    is_rows: bool,
}

pub(super) fn is_required(spec: &ToolSpec, name: &str) -> bool {
    schema::items(&spec.arguments["required"]).iter().any(|required| required == name)
}

impl Work<'_> {
    /// The arguments of the step with this id. `advice` is an example, or what was wrong the last time.
    pub(super) fn arguments(&self, plan: &Plan, id: &str, advice: &str) -> Result<Args> {
        let outline = Outline::new(plan);
        let Some(index) = outline.index(id) else { return Ok(Args::new()) };
        let (step, earlier) = (outline.nodes[index].step, self.earlier(&outline, index));
        let Some(spec) = step.tool.as_deref().and_then(|tool| self.context.toolbox.spec(tool)) else {
            return Ok(Args::new());
        };
        if spec.name == GENERATE && step.with.is_empty() {
            return Ok(self.prompt(plan, step, &earlier));
        }
        let results =
            bullets(earlier.iter().map(|it| format!("{} is the result of “{}”", it.template, it.title)));
        let usable = if results.is_empty() { results } else { format!("You can use:\n{results}\n{DATES}\n") };
        let task = format!("The step is “{}”. {}\n{usable}{advice}", step.title, step.description);
        let present = Some(&step.with).filter(|with| !with.is_empty());
        Ok(self.ask_arguments(&task, spec, &earlier, present)?.unwrap_or_else(|| step.with.clone()))
    }

    /// With `present` arguments, the model gives only those that change, and null for those that go.
    pub(super) fn ask_arguments(
        &self,
        task: &str,
        spec: &ToolSpec,
        earlier: &[Earlier],
        present: Option<&Args>,
    ) -> Result<Option<Args>> {
        let properties = || spec.arguments["properties"].as_object().into_iter().flatten();
        let shapes: Map<String, Value> = properties()
            .filter_map(|(name, property)| {
                let mut shape = self.shape(property, earlier)?;
                // Small models leave out all that they may, so going without a connection is made a choice.
                if name == "connection" && !is_required(spec, name) {
                    shape["enum"].as_array_mut()?.push("".into());
                }
                let may_go = present.is_some_and(|it| it.contains_key(name)) && !is_required(spec, name);
                Some((
                    name.clone(),
                    if may_go { json!({ "anyOf": [shape, { "type": "null" }] }) } else { shape },
                ))
            })
            .collect();
        let is_wanted = |name: &&String| {
            (is_required(spec, name) || *name == "connection")
                && present.is_none_or(|it| !it.contains_key(*name))
        };
        let required: Vec<&String> = shapes.keys().filter(is_wanted).collect();
        let shape = json!({ "type": "object", "properties": shapes, "required": required, "additionalProperties": false });
        let about = properties().map(|(name, it)| format!("{name}: {}", schema::line(&it["description"])));
        let wanted = match present {
            Some(with) => format!("Its arguments are {}. Give those that must change", json!(with)),
            None => format!("Give the arguments for {}", spec.name),
        };
        let task = format!("{} takes:\n{}\n\n{task}\n{wanted}.", spec.name, bullets(about));
        let Value::Object(given) = self.ask(&task, shape, 1_000)? else { return Ok(None) };
        let mut with = present.cloned().unwrap_or_default();
        with.extend(given);
        with.retain(|name, value| is_required(spec, name) || !(value.is_null() || *value == ""));
        Ok(Some(with))
    }

    /// A property's schema, narrowed to what exists and bounded. `None` if nothing could fit it.
    fn shape(&self, property: &Value, earlier: &[Earlier]) -> Option<Value> {
        let results = |only_rows: bool| {
            let fitting = earlier.iter().filter(|it| it.is_rows || !only_rows).map(|it| it.template.as_str());
            Some(choice(fitting)).filter(|choice| !schema::items(&choice["enum"]).is_empty())
        };
        if let Some(kind) = property["x-connection"].as_str() {
            let names = self.context.connections(kind);
            return (!names.is_empty()).then(|| choice(names));
        }
        let is_long = property["x-multiline"] == true;
        let text = || schema::text(if is_long { LONGEST_TEXT } else { LONGEST_LINE });
        let listed =
            property.get("enum").or(property.get("examples")).filter(|_| property["type"] == "string");
        Some(match (property["type"].as_str(), listed) {
            (_, Some(options)) => json!({ "type": "string", "enum": options }),
            (Some("string"), _) => {
                match results(false).filter(|_| is_long && property["x-literal"] != true) {
                    Some(results) => json!({ "anyOf": [results, text()] }),
                    None => text(),
                }
            }
            (Some("array"), _) if property["items"] == json!({ "type": "object" }) => {
                results(true).unwrap_or_else(|| schema::list(json!({ "type": "object" }), 0, LONGEST_LIST))
            }
            (Some("array"), _) => {
                let least = property["minItems"].as_u64().unwrap_or(0).min(1) as usize;
                schema::list(self.shape(&property["items"], &[])?, least, LONGEST_LIST)
            }
            (Some("object"), _) if property["additionalProperties"]["type"] == "string" => {
                json!({ "type": "object", "additionalProperties": text() })
            }
            (Some("object"), _) => json!({ "type": "object" }),
            (Some(kind), _) => json!({ "type": kind }),
            (None, _) if property["type"].is_array() => {
                json!({ "anyOf": [text(), schema::list(text(), 1, LONGEST_LIST)] })
            }
            (None, _) => {
                json!({ "anyOf": [text(), { "type": "number" }, { "type": "boolean" }, { "type": "object" }] })
            }
        })
    }

    fn earlier(&self, outline: &Outline, index: usize) -> Vec<Earlier> {
        let (mut is_before, mut open) =
            (vec![false; outline.nodes.len()], outline.nodes[index].after.clone());
        while let Some(at) = open.pop() {
            if !std::mem::replace(&mut is_before[at], true) {
                open.extend(&outline.nodes[at].after);
            }
        }
        let result = |step: &Step| {
            let output = &self.context.toolbox.spec(step.tool.as_ref()?)?.output["properties"];
            let key = MAIN_RESULTS.into_iter().find(|key| output.get(key).is_some())?;
            let is_plain = step.id.starts_with(|c: char| c.is_ascii_alphabetic())
                && step.id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let name = if is_plain { format!(".{}", step.id) } else { format!("[{}]", json!(step.id)) };
            let template = format!("{{{{ steps{name}.output.{key} }}}}");
            Some(Earlier { title: step.title.clone(), template, is_rows: key == "rows" })
        };
        outline
            .nodes
            .iter()
            .zip(is_before)
            .filter(|(_, is_before)| *is_before)
            .filter_map(|(it, _)| result(it.step))
            .collect()
    }

    /// A step that only a model can do gets the goal, the results before it, and its own words.
    fn prompt(&self, plan: &Plan, step: &Step, earlier: &[Earlier]) -> Args {
        let goal = plan.section(SectionKind::Objective).map_or_else(|| objective(self.context), String::from);
        let mut parts = vec![format!("This is one step towards the goal: {}", literal(&goal))];
        let latest = &earlier[earlier.len().saturating_sub(RESULTS_IN_A_PROMPT)..];
        parts.extend(
            latest.iter().map(|it| format!("The result of “{}”:\n{}", literal(&it.title), it.template)),
        );
        let expected =
            step.expect.as_ref().map(|it| format!("\nAnswer with this alone: {it}")).unwrap_or_default();
        parts.push(literal(&format!("Your step: {}. {}{expected}", step.title, step.description)));
        Args::from_iter([
            ("connection".into(), self.model.connection.as_str().into()),
            ("prompt".into(), parts.join("\n\n").into()),
        ])
    }
}
