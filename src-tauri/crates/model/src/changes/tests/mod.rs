mod properties;
mod stories;

use super::*;
use crate::plan::{Args, Section, SectionKind, Step};
use crate::risk::Effect;
use crate::tool::{Action, Decides, Decisive, ToolSpec};
use serde_json::{Value, json};

/// Just enough of the real tools to have files, recipients and amounts.
struct Tools;

impl Catalog for Tools {
    fn specs(&self) -> Vec<&ToolSpec> {
        Vec::new()
    }

    fn spec(&self, _: &str) -> Option<&ToolSpec> {
        None
    }

    fn action(&self, tool: &str, with: &Args) -> Result<Action, String> {
        let (effect, verb, decides, names): (_, _, _, &[&str]) = match tool {
            "file.read" => (Effect::Read, "Read", Decides::File, &["path"]),
            "file.write" => (Effect::Write, "Replace", Decides::File, &["path"]),
            "email.send" => (Effect::Send, "Email", Decides::Recipient, &["to", "cc"]),
            "pay" => (Effect::Payment, "Pay", Decides::Amount, &["amount"]),
            _ => return Err("no such tool".into()),
        };
        let decisive = |name: &&str| {
            let values = readable::value(with.get(*name)?, &str::to_owned).lines().map(Into::into).collect();
            Some(Decisive { pointer: format!("/{name}"), decides, values })
        };
        let decisive: Vec<Decisive> = names.iter().filter_map(decisive).collect();
        let object: Vec<String> = decisive.iter().flat_map(|one| one.values.clone()).collect();
        let action = Action::new(effect, format!("{verb} {}", object.join(", ")));
        Ok(Action { undoable: effect == Effect::Write, decisive, ..action })
    }
}

fn manual(id: &str, title: &str) -> Step {
    Step { id: id.into(), title: title.into(), ..Step::default() }
}

fn call(id: &str, title: &str, tool: &str, with: Value) -> Step {
    Step { tool: Some(tool.into()), with: serde_json::from_value(with).unwrap(), ..manual(id, title) }
}

fn section(kind: SectionKind, heading: &str, body: &str) -> Section {
    Section { kind, heading: heading.into(), body: body.into() }
}

/// Makes each step wait for the one before, as the importer does.
fn chain(steps: &mut [Step]) {
    let mut before = None;
    for step in steps {
        step.needs = Vec::from_iter(before.replace(step.id.clone()));
        chain(&mut step.children);
    }
}

fn price_list() -> Plan {
    let mut steps = vec![
        call("draft", "Read the draft", "file.read", json!({"path": "draft.csv"})),
        call("backup", "Back up the list", "file.write", json!({"path": "old.csv", "content": "x"})),
        call(
            "publish",
            "Publish",
            "file.write",
            json!({"path": "prices.csv", "content": "{{ steps.draft.output.text }}"}),
        ),
        manual("look", "Look at the result"),
    ];
    chain(&mut steps);
    let sections = vec![
        section(SectionKind::Objective, "Objective", "Put this month's prices on the shared drive."),
        section(SectionKind::Steps, "Steps", ""),
        section(SectionKind::Other, "Contacts", "- Sales\n- Finance"),
    ];
    Plan { title: "Publish the price list".into(), sections, steps, ..Plan::default() }
}
