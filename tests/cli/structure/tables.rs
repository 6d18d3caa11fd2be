//! Each table has one owner, and only that holds SQL about it.

use super::core;
use std::collections::BTreeSet;
use std::fs;

/// The start of the names of the files that may query each table.
const OWNERS: &[(&str, &[&str])] = &[
    ("record/", &["events", "artifacts", "changes", "chores"]),
    ("record/run_rows.rs", &["runs"]),
    ("plans/", &["plans", "versions", "requests"]),
    ("authority/approvals/", &["approvals"]),
    ("runs/failed.rs", &["failed_runs", "stale_runs"]),
    ("runs/register/", &["effects", "effect_texts", "effect_vocabulary"]),
    ("features/a2a/", &["tasks", "task_messages"]),
    ("features/agents/", &["agent_sessions"]),
    ("features/drafts/", &["drafts", "positions"]),
    ("features/goals/", &["goals", "goal_plans"]),
    ("features/history/", &["saved_views"]),
    ("features/intake/", &["watched_files", "watched_folders"]),
    ("features/maintenance/", &["erased_artifacts"]),
    ("features/planner/", &["plannings"]),
    ("features/questions/", &["forms"]),
    ("features/review/", &["comments", "threads", "reviewed", "unsent_comments"]),
];

/// The names that follow one of the keywords.
fn tables_in(sql: &str, keywords: &[&str]) -> BTreeSet<String> {
    let words: Vec<&str> =
        sql.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty()).collect();
    words.windows(2).filter(|pair| keywords.contains(&pair[0])).map(|pair| pair[1].to_owned()).collect()
}

#[test]
fn only_its_owner_queries_a_table() {
    let owner = |table: &str| OWNERS.iter().find(|(_, tables)| tables.contains(&table)).map(|it| it.0);
    for migration in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../migrations")).unwrap() {
        for table in tables_in(&fs::read_to_string(migration.unwrap().path()).unwrap(), &["TABLE"]) {
            assert!(owner(&table).is_some(), "the table {table} has no owner");
        }
    }
    let mut strays = Vec::new();
    for file in core() {
        for text in file.tokens.iter().filter(|token| token.ends_with(['"', '#'])) {
            let queried = tables_in(text, &["FROM", "JOIN", "INTO", "UPDATE"]).into_iter();
            let foreign = queried.filter(|table| owner(table).is_some_and(|it| !file.name.starts_with(it)));
            strays.extend(foreign.map(|table| format!("{} queries {table}", file.name)));
        }
    }
    assert_eq!(strays, Vec::<String>::new());
}
