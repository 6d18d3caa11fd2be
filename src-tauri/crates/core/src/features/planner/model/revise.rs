//! A revision as a list of edits, so that what the feedback does not touch stays exactly as it was.

use super::Work;
use super::draft::{find, free_id, ids};
use super::schema::{self, choice, items, list, object};
use crate::Result;
use crate::features::planner::sections::{self, DERIVED};
use countersign_model::plan::{Outline, Plan, SectionKind, Step};
use countersign_model::words::{one_line, shortened};
use serde_json::{Value, json};
use std::collections::HashSet;

const MOST_EDITS: usize = 10;
const ACTIONS: [&str; 5] = ["change", "add_before", "add_after", "remove", "require_approval"];

pub(super) fn describe(plan: &Plan) -> String {
    let sections =
        plan.sections.iter().map(|it| format!("{}: {}", it.heading, shortened(&one_line(&it.body), 800)));
    let steps = Outline::new(plan).nodes.into_iter().map(|node| {
        let Step { id, title, description, tool, with, .. } = node.step;
        let call = tool.as_ref().map(|tool| format!("{tool} {}", shortened(&json!(with).to_string(), 300)));
        format!(
            "Step {} (id: {id}): {title}. {} {}",
            node.number,
            one_line(description),
            call.unwrap_or_default()
        )
    });
    [plan.title.clone()].into_iter().chain(sections).chain(steps).collect::<Vec<_>>().join("\n")
}

/// The list that holds the step, and its position there.
fn place<'a>(steps: &'a mut Vec<Step>, id: &str) -> Option<(&'a mut Vec<Step>, usize)> {
    match steps.iter().position(|step| step.id == id) {
        Some(at) => Some((steps, at)),
        None => steps.iter_mut().find_map(|step| place(&mut step.children, id)),
    }
}

/// Makes whatever needs `old` need `new` instead.
fn redirect(steps: &mut [Step], old: &str, new: &[String]) {
    for step in steps {
        if step.needs.iter().any(|need| need == old) {
            step.needs.retain(|need| need != old && !new.contains(need));
            step.needs.extend_from_slice(new);
        }
        redirect(&mut step.children, old, new);
    }
}

impl Work<'_> {
    pub(super) fn revise(&self, before: &Plan) -> Result<Plan> {
        self.context.progress("Working through the feedback")?;
        let known = ids(before);
        let edit = object([
            ("action", choice(ACTIONS)),
            ("step", choice(known.iter().map(String::as_str).chain(known.is_empty().then_some("none")))),
            ("title", schema::text(60)),
            ("description", schema::text(200)),
            ("tool", self.tool_choice(false)),
            ("expect", schema::text(80)),
        ]);
        let headings = SectionKind::STANDARD.into_iter().filter(|(kind, _)| *kind != SectionKind::Steps);
        let section =
            object([("section", choice(headings.map(|(_, heading)| heading))), ("text", schema::text(800))]);
        let shape = object([("edits", list(edit, 0, MOST_EDITS)), ("sections", list(section, 0, 3))]);
        let task = "Give the edits that the feedback asks for, and no others. For a step that you change or add, \
                    give its tool (“person” if none can do it), and leave empty the texts that stay. Give the whole \
                    new text of each section that must change.";
        let answer = self.insist(task, &shape, 3_000)?;

        let (mut plan, mut taken) = (before.clone(), known.into_iter().collect());
        for edit in items(&answer["edits"]) {
            let Some(id) = self.edit(&mut plan, edit, &mut taken) else { continue };
            let title = find(&mut plan.steps, &id).map(|step| step.title.clone()).unwrap_or_default();
            self.context.progress(&format!("Working out “{title}”"))?;
            self.fill(&mut plan, &id, "Follow the feedback.")?;
        }
        self.repair(&mut plan)?;
        for kind in DERIVED {
            // What was worked out from the steps follows them. What a person wrote stays.
            if before.section(kind) == Some(&sections::derive(kind, before, self.context)) {
                let body = sections::derive(kind, &plan, self.context);
                sections::set(&mut plan, kind, &body);
            }
        }
        for section in items(&answer["sections"]) {
            let kind = SectionKind::STANDARD.into_iter().find(|(_, heading)| section["section"] == *heading);
            if let Some(((kind, _), body)) = kind.zip(section["text"].as_str()) {
                sections::set(&mut plan, kind, body);
            }
        }
        Ok(plan)
    }

    /// Makes one edit, and gives the id of the step whose arguments are to be worked out.
    fn edit(&self, plan: &mut Plan, edit: &Value, taken: &mut HashSet<String>) -> Option<String> {
        let (id, action) = (edit["step"].as_str()?, edit["action"].as_str()?);
        let mut new = self.step(edit, String::new());
        if action.starts_with("add") {
            new.id = free_id(&new.title, taken);
            if plan.steps.is_empty() || id == "none" {
                new.needs.extend(plan.steps.last().map(|last| last.id.clone()));
                plan.steps.push(new);
                return plan.steps.last().map(|step| step.id.clone());
            }
        }
        let step = find(&mut plan.steps, id)?;
        let added = new.id.clone();
        match action {
            "require_approval" => step.approval = true,
            "change" => {
                for (old, new) in [(&mut step.title, new.title), (&mut step.description, new.description)] {
                    if !new.is_empty() {
                        *old = new;
                    }
                }
                step.expect = new.expect.or(step.expect.take());
                let is_offered = step.tool.as_deref().is_none_or(|tool| self.tool(tool).is_some());
                if step.children.is_empty() && new.tool != step.tool && (is_offered || new.tool.is_some()) {
                    (step.tool, step.with, step.check, step.undo, step.owner) =
                        (new.tool, new.with, None, None, None);
                }
                return Some(id.into());
            }
            "remove" => {
                let (steps, at) = place(&mut plan.steps, id)?;
                let needs = steps.remove(at).needs;
                redirect(&mut plan.steps, id, &needs);
            }
            "add_before" => {
                new.needs = std::mem::replace(&mut step.needs, vec![added.clone()]);
                let (steps, at) = place(&mut plan.steps, id)?;
                steps.insert(at, new);
            }
            _ => {
                redirect(&mut plan.steps, id, std::slice::from_ref(&added));
                new.needs = vec![id.into()];
                let (steps, at) = place(&mut plan.steps, id)?;
                steps.insert(at + 1, new);
            }
        }
        Some(added).filter(|added| !added.is_empty())
    }
}
