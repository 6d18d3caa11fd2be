//! Writes a plan as Markdown that reads back as the same plan.
//!
//! The plain form is tried first. If reading it gives anything else, the steps are marked, and each
//! text that Markdown cannot hold is put in a block, where it is exact.

use super::ImportOptions;
use super::ids::Namer;
use super::markdown::envelope::Envelope;
use super::markdown::{self, STEPS_MARK, STEPS_MARK_ALONE, shown_title};
use super::reading::Reading;
use super::text::{self, append, indent};
use super::yaml::write;
use crate::material::plain;
use crate::plan::{
    Args, Budget, CheckKind, FailurePolicy, Holds, KEYS, Key, Outline, Plan, Section, SectionKind, Step,
    Then, Verify,
};
use crate::words::one_line;
use serde_json::{Value, json};
use std::collections::HashSet;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Plain,
    Marked,
    MarkedWithChecksInFrontMatter,
}

/// How much of a step's or a section's text goes into its block.
#[derive(Clone, Copy, PartialEq)]
enum Care {
    None,
    /// A step's description has a numbered list, so its children are marked. A section's kind is spelled out.
    Least,
    Body,
    All,
}

pub(super) fn write(plan: &Plan) -> String {
    let fits = |form| {
        Some(Writer::new(plan, form).plan()).filter(|text| read_back(text).is_some_and(|read| read == *plan))
    };
    fits(Form::Plain)
        .or_else(|| (!plan.checks.is_empty()).then(|| fits(Form::Marked))?)
        .unwrap_or_else(|| Writer::new(plan, Form::MarkedWithChecksInFrontMatter).plan())
}

/// The plan that the text holds, if the reader finds no fault with it.
fn read_back(text: &str) -> Option<Plan> {
    if text.contains(['\r', '\0', '\u{1b}']) {
        return None;
    }
    let mut reading = Reading::new(ImportOptions::default(), None);
    let is_regular = markdown::read(&Envelope::open(text), &mut reading).ok()?;
    let imported = reading.finish();
    (is_regular && !imported.is_guess && !imported.problems.iter().any(|problem| problem.is_error()))
        .then_some(imported.plan)
}

struct Writer<'a> {
    plan: &'a Plan,
    form: Form,
    namer: Namer,
    /// Ids that something else names. They are written out, so that retitling a step breaks nothing.
    named: HashSet<String>,
}

fn default_needs(siblings: &[Step], position: usize) -> &[String] {
    position.checked_sub(1).map_or(&[], |before| std::slice::from_ref(&siblings[before].id))
}

impl<'a> Writer<'a> {
    fn new(plan: &'a Plan, form: Form) -> Self {
        let outline = Outline::new(plan);
        let mut named = HashSet::new();
        for siblings in outline.nodes.iter().map(|node| &node.step.children).chain([&plan.steps]) {
            let unusual = siblings
                .iter()
                .enumerate()
                .filter(|(position, step)| step.needs != default_needs(siblings, *position));
            named.extend(unusual.flat_map(|(_, step)| step.needs.clone()));
        }
        let templates = outline.nodes.iter().map(|node| node.step).map(|step| {
            let can_name = |key: &&Key| {
                key.expression().is_some()
                    || matches!(key.holds, Holds::Call(_) | Holds::Verify(_) | Holds::Questions(_))
            };
            json!([
                step.with,
                Value::from_iter(KEYS.iter().filter(can_name).filter_map(|key| key.value(step)))
            ])
            .to_string()
        });
        for text in templates.chain(plan.checks.iter().map(|check| check.check.clone())) {
            let is_id = |c: &char| c.is_alphanumeric() || *c == '_';
            let id = |after: &str| {
                after.trim_start_matches(['.', '[', '\\', '"', '\'']).chars().take_while(is_id).collect()
            };
            named.extend(text.split("steps").skip(1).map(id));
        }
        Self { plan, form, namer: Namer::default(), named }
    }

    fn plan(&mut self) -> String {
        let plan = self.plan;
        let mut text = format!("{}# Plan: {}", self.front_matter(), escaped_title(&plan.title))
            .trim_end_matches(' ')
            .to_string();
        append(&mut text, &self.intro());
        let first_of = |kind| plan.sections.iter().position(|section| section.kind == kind);
        let (steps, assumptions, validation) = (
            first_of(SectionKind::Steps),
            first_of(SectionKind::Assumptions),
            first_of(SectionKind::Validation),
        );
        for (index, section) in plan.sections.iter().enumerate() {
            let follows_steps = index > 0 && steps == Some(index - 1);
            append(&mut text, &self.section(section, steps == Some(index), follows_steps));
            for (kind, place) in [(CheckKind::Assumption, assumptions), (CheckKind::Validation, validation)] {
                if place == Some(index) && self.form != Form::MarkedWithChecksInFrontMatter {
                    append(&mut text, &checks(plan, kind));
                }
            }
            if steps == Some(index) {
                append(&mut text, if self.form == Form::Plain { "" } else { STEPS_MARK });
                append(&mut text, &self.steps(&plan.steps));
            }
        }
        if steps.is_none() && self.form != Form::Plain {
            append(&mut text, STEPS_MARK_ALONE);
            append(&mut text, &self.steps(&plan.steps));
        }
        text + "\n"
    }

    fn front_matter(&self) -> String {
        let plan = self.plan;
        let mut entries: Vec<String> =
            Some(plan.front_matter.clone()).into_iter().filter(|text| !text.is_empty()).collect();
        entries.extend(budget(plan.budget));
        let input = |input: &'a crate::plan::Input| {
            let description = Some(&input.description).filter(|text| !text.is_empty());
            (
                &input.name,
                present(json!({ "type": input.kind, "default": input.default, "description": description })),
            )
        };
        let inputs =
            plan.inputs.iter().map(input).map(|(name, input)| indent(&write::entry(name, &input), 2));
        entries.extend(
            (!plan.inputs.is_empty()).then(|| format!("inputs:\n{}", inputs.collect::<Vec<_>>().join("\n"))),
        );
        let checks = Some(&plan.checks)
            .filter(|checks| !checks.is_empty() && self.form == Form::MarkedWithChecksInFrontMatter);
        entries.extend(lines(json!({
            "on_failure": plan.on_failure.map(policy),
            "risk": plan.risk,
            "recurring": plan.recurring,
            "checks": checks,
        })));
        if entries.is_empty() { String::new() } else { format!("---\n{}\n---\n", entries.join("\n")) }
    }

    /// The least care with which a piece reads back, tried in a small plan of its own.
    fn least_care(&self, tried: impl Fn(Care) -> String, fits: impl Fn(&Plan) -> bool) -> Care {
        let works = |care: &Care| {
            read_back(&format!("# Plan: x\n\n{}\n", tried(*care))).is_some_and(|plan| fits(&plan))
        };
        match self.form {
            Form::Plain => Care::None,
            _ => [Care::None, Care::Least, Care::Body].into_iter().find(works).unwrap_or(Care::All),
        }
    }

    fn intro(&self) -> String {
        let intro = &self.plan.intro;
        let written = |care| {
            if care == Care::None { intro.clone() } else { block("section", json!({ "body": intro })) }
        };
        let tried = |care| format!("{}\n\n## Steps\n\n{STEPS_MARK}\n\n1. x", written(care));
        written(self.least_care(tried, |plan| {
            plan.intro == *intro && plan.sections.len() == 1 && plan.steps.len() == 1
        }))
    }

    fn section(&self, section: &Section, holds_steps: bool, follows_steps: bool) -> String {
        let written = |care| {
            let heading =
                if care == Care::All { shown_title(&section.heading) } else { section.heading.clone() };
            let needs_no_heading = follows_steps && heading.is_empty() && care == Care::None;
            let mut text = if needs_no_heading {
                String::new()
            } else {
                format!("## {heading}").trim_end_matches(' ').into()
            };
            let is_exact = |from: &[Care]| from.contains(&care);
            let keys = json!({
                "kind": (care != Care::None).then_some(section.kind),
                "heading": is_exact(&[Care::All]).then_some(&section.heading),
                "body": is_exact(&[Care::Body, Care::All]).then_some(&section.body),
            });
            append(&mut text, &block("section", keys));
            append(&mut text, if is_exact(&[Care::None, Care::Least]) { &section.body } else { "" });
            text
        };
        let tried = |care| match holds_steps {
            true => format!("{}\n\n{STEPS_MARK}\n\n1. x\n\n## x", written(care)),
            false => format!("## Steps\n\n{STEPS_MARK}\n\n1. x\n\n{}\n\n## x", written(care)),
        };
        let fits = |plan: &Plan| {
            let own = &plan.sections[usize::from(!holds_steps).min(plan.sections.len())..];
            let is_untouched =
                matches!(&plan.steps[..], [step] if step.description.is_empty() && step.children.is_empty());
            own.len() == 2 && own[0] == *section && is_untouched && plan.checks.is_empty()
        };
        written(self.least_care(tried, fits))
    }

    fn steps(&mut self, siblings: &[Step]) -> String {
        let mut text = String::new();
        let mut was_one_line = true;
        for (position, step) in siblings.iter().enumerate() {
            let is_own_id = self.namer.propose(&step.title) != step.id || self.named.contains(&step.id);
            self.namer.take(&step.id);
            let needs = Some(&step.needs).filter(|needs| **needs != default_needs(siblings, position));
            let keys = step_keys(step, is_own_id, needs);
            let item = item(step, position + 1, keys, self.care_of(step), &self.steps(&step.children));
            text.push_str(if position == 0 {
                ""
            } else if was_one_line {
                "\n"
            } else {
                "\n\n"
            });
            was_one_line = !item.contains('\n');
            text.push_str(&item);
        }
        text
    }

    fn care_of(&self, step: &Step) -> Care {
        let is_simple =
            step.description.is_empty() && step.title == shown_title(&step.title) && !step.title.is_empty();
        if is_simple {
            return Care::None;
        }
        let (keys, child) =
            if step.tool.is_some() { (json!({ "tool": "x" }), "") } else { (json!({}), "1. x") };
        let tried = |care| {
            format!("## Steps\n\n{STEPS_MARK}\n\n{}\n\n2. x", item(step, 1, keys.clone(), care, child))
        };
        self.least_care(tried, |plan| match &plan.steps[..] {
            [read, _] => {
                (&read.title, &read.description, read.ticked) == (&step.title, &step.description, step.ticked)
                    && read.children.len() == usize::from(!child.is_empty())
                    && read.children.iter().all(|child| child.description.is_empty())
                    && (read.tool.is_some(), &read.owner) == (step.tool.is_some(), &None)
            }
            _ => false,
        })
    }
}

fn item(step: &Step, number: usize, mut keys: Value, care: Care, children: &str) -> String {
    let is_in_block = [Care::Body, Care::All].contains(&care);
    if care == Care::All {
        keys["title"] = step.title.as_str().into();
    }
    if is_in_block && !step.description.is_empty() {
        keys["description"] = step.description.as_str().into();
    }
    let mut inside = block("step", keys);
    let is_apart = inside.is_empty() && !is_in_block && !step.description.is_empty();
    append(&mut inside, if is_in_block { "" } else { &step.description });
    append(&mut inside, if care == Care::Least { STEPS_MARK } else { "" });
    append(&mut inside, children);

    let marker = format!("{number}. ");
    let tick = step.ticked.map_or("", |ticked| if ticked { "[x] " } else { "[ ] " });
    let title = if care == Care::All { shown_title(&step.title) } else { step.title.clone() };
    let first_line = format!("{marker}{tick}{title}");
    match inside.is_empty() {
        true => first_line,
        false => {
            format!("{first_line}\n{}{}", if is_apart { "\n" } else { "" }, indent(&inside, marker.len()))
        }
    }
}

fn step_keys(step: &Step, writes_id: bool, needs: Option<&Vec<String>>) -> Value {
    let mut keys = json!({ "id": writes_id.then_some(&step.id), "needs": needs });
    for key in KEYS {
        keys[key.name] = match &key.holds {
            Holds::Span(slot) => json!((slot.get)(step).map(|span| span.to_string())),
            Holds::Policy(slot) => json!((slot.get)(step).map(policy)),
            Holds::Call(slot) => json!((slot.get)(step).as_ref().map(|it| call(&it.tool, &it.with, None))),
            Holds::Verify(slot) => json!((slot.get)(step).as_ref().map(verify)),
            Holds::Questions(slot) => super::questions::written((slot.get)(step)),
            _ => key.value(step).unwrap_or_default(),
        };
        if matches!(key.holds, Holds::Tool(_)) {
            keys["with"] = json!(arguments(&step.with));
        }
    }
    keys
}

fn arguments(with: &Args) -> Option<&Args> {
    Some(with).filter(|with| !with.is_empty())
}

fn call(tool: &str, with: &Args, check: Option<&str>) -> Value {
    present(json!({ "tool": tool, "with": arguments(with), "check": check }))
}

fn verify(verify: &Verify) -> Value {
    match verify {
        Verify::Expression { check } => json!(check),
        Verify::Tool { tool, with, check } => call(tool, with, check.as_deref()),
        Verify::Model { connection, question } => json!({ "model": connection, "question": question }),
    }
}

fn policy(FailurePolicy { retries, backoff, repeatable, then }: FailurePolicy) -> Value {
    let says_nothing_else = retries == 0 && backoff.is_none() && !repeatable;
    present(json!({
        "retries": (retries > 0).then_some(retries), "backoff": backoff.map(|span| span.to_string()),
        "repeatable": repeatable.then_some(true), "then": (then != Then::Stop || says_nothing_else).then_some(then),
    }))
}

/// Written by hand, so that the cost keeps its digits.
fn budget(Budget { max_steps, max_cost, max_wall_time }: Budget) -> Option<String> {
    let limits = [
        max_steps.map(|steps| format!("max_steps: {steps}")),
        max_cost.map(|cost| format!("max_cost: {}", cost.for_file())),
        max_wall_time.map(|time| format!("max_wall_time: {time}")),
    ];
    let limits: Vec<String> = limits.into_iter().flatten().collect();
    (!limits.is_empty()).then(|| format!("budget: {{ {} }}", limits.join(", ")))
}

fn checks(plan: &Plan, kind: CheckKind) -> String {
    let item = |check: &crate::plan::PlanCheck| {
        let text = format!("{}\n{}", check.text, block("check", json!({ "check": check.check })));
        format!("- {}", text::indent(&text, 2).trim_start_matches(' '))
    };
    plan.checks.iter().filter(|check| check.kind == kind).map(item).collect::<Vec<_>>().join("\n")
}

pub(super) fn present(mut keys: Value) -> Value {
    keys.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
    keys
}

fn lines(keys: Value) -> Vec<String> {
    present(keys).as_object().into_iter().flatten().map(|(key, value)| write::entry(key, value)).collect()
}

fn block(name: &str, keys: Value) -> String {
    let lines = lines(keys);
    if lines.is_empty() { String::new() } else { format!("```yaml {name}\n{}\n```", lines.join("\n")) }
}

/// A plan's title is plain text, so whatever Markdown would make something of is escaped.
fn escaped_title(title: &str) -> String {
    if plain(title) == title
        && one_line(title) == title
        && !title.ends_with('#')
        && !title.contains("```")
        && !title.contains("~~~")
    {
        return title.into();
    }
    let last = title.chars().count().saturating_sub(1);
    let escaped = title.chars().enumerate().map(|(position, character)| match character {
        '\\' | '`' | '~' | '*' | '_' | '[' | '<' | '&' | '#' => format!("\\{character}"),
        ' ' if position != 0 && position != last => character.into(),
        _ if character.is_whitespace() || character.is_control() => format!("&#{};", u32::from(character)),
        _ => character.into(),
    });
    escaped.collect()
}
