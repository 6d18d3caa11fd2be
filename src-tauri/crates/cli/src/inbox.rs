//! `countersign inbox`: all that waits for a person.

use crate::output::{Reply, table};
use crate::schedules::next_command;
use countersign_core::Result;
use countersign_core::api::Desk;
use serde_json::{Value, json};

/// As JSON, and as a line of the table.
type Row = (Value, [String; 3]);

fn row(kind: &str, field: &str, id: impl Into<String>, label: &str, title: String) -> Row {
    let id = id.into();
    (json!({ "kind": kind, field: id, "title": title }), [id, label.into(), title])
}

pub fn list(desk: &Desk) -> Result<Reply> {
    let mut rows: Vec<Row> = Vec::new();
    for it in desk.inbox().list()? {
        rows.push((
            json!(it),
            [it.run.map_or(it.plan.into(), String::from), it.risk.label().into(), it.message],
        ));
    }
    for it in desk.questions().open_forms()? {
        let (mut json, line) = row("questions", "form", it.form, "Questions", it.title);
        json["asked_by"] = it.asked_by.into();
        rows.push((json, line));
    }
    let received = desk.remote_approval().received_requests()?.into_iter().filter(|it| it.waits);
    rows.extend(received.map(|it| row("received", "request", it.request, "From your team", it.title)));
    let tasks =
        desk.tasks().list(false)?.into_iter().filter(|it| it.needs_person && it.waits_as_plan.is_none());
    rows.extend(tasks.map(|it| row("task", "task", it.task, "Task", it.title)));
    let goals = desk.goals().list()?.into_iter().filter(|it| it.needs_attention);
    rows.extend(goals.map(|it| row("goal", "goal", it.goal, "Goal", it.title)));
    for it in desk.schedules().list()? {
        let Some(attention) = it.attention else { continue };
        let next = next_command(&it.schedule, &attention);
        let (mut json, mut line) = row("schedule", "schedule", it.schedule, "Schedule", it.title);
        line[2] += &format!(": {} Next: {next}", attention.message);
        json["message"] = attention.message.into();
        rows.push((json, line));
    }

    let (items, lines): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    let text = if items.is_empty() { "Nothing waits for you.".into() } else { table(lines).join("\n") };
    Reply::new(items, text)
}
