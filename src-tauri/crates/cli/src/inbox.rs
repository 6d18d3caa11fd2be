//! `countersign inbox`: all that waits for a person.

use crate::output::{Reply, table, words};
use crate::schedules::next_command;
use countersign_core::Result;
use countersign_core::api::Desk;
use countersign_core::inbox::{About, InboxItem};
use serde_json::json;

fn line(desk: &Desk, item: &InboxItem) -> Result<[String; 3]> {
    let mut text = format!("{}: {}", item.title, item.message);
    text.extend(item.headline.iter().map(|headline| format!(" {headline}")));
    if let About::Schedule { schedule, .. } = &item.about {
        let attention = desk.schedules().get(schedule)?.attention;
        text.extend(attention.map(|it| format!(" Next: {}", next_command(schedule, &it))));
    }
    let label = item.risk.map_or_else(|| words(&json!(item.about)["kind"]), |risk| risk.label().into());
    Ok([item.id.clone(), label, text])
}

pub fn list(desk: &Desk) -> Result<Reply> {
    desk.remote_approval().take_in_arrivals();
    let items = desk.inbox().list()?;
    let lines = items.iter().map(|item| line(desk, item)).collect::<Result<Vec<_>>>()?;
    let text = if items.is_empty() { "Nothing waits for you.".into() } else { table(lines).join("\n") };
    Reply::new(items, text)
}
