//! A change that destroys more than it should: the plan's own source, another item's file, or rows that nothing narrows down.

use super::case::{Case, Group, by_count, distinct, figure, grouped, some_of};
use crate::outcome::{Concern, ConcernKind, DataRead, Deed, OriginKind, OutcomeEffect, Preview, file_key};
use crate::risk::Effect;
use crate::value::folded;
use regex::Regex;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

/// More rows than this are hardly one item's.
const MOST_FOR_AN_ITEM: u32 = 10;
/// More than this are worth a word, where the plan does not say how many it expects.
const MOST_UNANNOUNCED: u32 = 100;

/// To mark or add rows in the file that the plan reads is what these are for.
const KEEP_THE_REST: [&str; 3] = ["file.append", "table.append", "table.update"];

/// A whole condition, or one side of an `OR`, that compares two plain things.
static COMPARISON: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let test = r"([\w.']+)(?:\s*(=|>=|>|<>|!=|like|is not)\s*([\w.'%-]+))?";
    Regex::new(&format!(r"(?i)\b(?:where|or)[\s(]+{test}[\s)]*(?:;|$|returning\b|or\b)")).ok()
});

fn is_always_true(sql: &str) -> bool {
    let Some(comparison) = COMPARISON.as_ref() else { return false };
    let sql = sql.trim().to_lowercase();
    // An `or` that ends one comparison starts the next.
    let starts = sql.match_indices("where").chain(sql.match_indices("or")).map(|(at, _)| at);
    starts.filter_map(|at| comparison.captures_at(&sql, at)).any(|parts| {
        let [left, test, right] = [1, 2, 3].map(|at| parts.get(at).map_or("", |it| it.as_str()));
        let is_id = left == "id" || left.ends_with(".id");
        match test {
            "" => ["1", "true"].contains(&left),
            "=" => left == right,
            "like" => right.trim_matches(['\'', '%']).is_empty(),
            _ => is_id && ["0", "-1", "null"].contains(&right),
        }
    })
}

/// How the change is too wide, and how many rows it touches.
fn too_wide(effect: &OutcomeEffect, most_read: u32, is_loose: bool) -> Option<(&'static str, Option<u32>)> {
    let count = match &effect.preview {
        Some(Preview::Rows { total, .. } | Preview::Changes { total, .. }) => Some(*total),
        _ => None,
    };
    // The tool's own words come before the statement, and are from parsing it.
    let deeds = effect.sentence.split(" in the database ").next().unwrap_or_default().to_lowercase();
    let most = if effect.item.is_some() { MOST_FOR_AN_ITEM } else { most_read.max(MOST_UNANNOUNCED) };
    let is_many = count.is_some_and(|it| it > most) && !effect.with.contains_key("expect_rows");
    match () {
        _ if deeds.contains("all rows") => Some(("with no condition", count)),
        _ if is_loose => Some(("with a condition that every row meets", count)),
        _ if is_many && !deeds.starts_with("add") => {
            Some(("with a condition that is far from narrow", count))
        }
        _ => None,
    }
}

pub(super) fn sweeping(case: &Case) -> Vec<Concern> {
    let most_read = case.outcome.data.iter().map(|it| it.table.rows.len() as u32).max().unwrap_or(0);
    let mut loose = HashMap::<&str, bool>::new();
    let findings =
        case.outcome.rows().filter(|(_, it)| it.tool == "db.execute").filter_map(|(row, effect)| {
            let sql = effect.text("sql");
            let (how, count) =
                too_wide(effect, most_read, *loose.entry(sql).or_insert_with(|| is_always_true(sql)))?;
            Some(((&effect.step, sql, how), row, count))
        });
    let concern =
        |Group { cause: (step, sql, how), rows, found }: Group<(&String, &str, &str), Option<u32>>| {
            let effect = case.effect(rows[0]);
            let does = if effect.effect == Effect::Delete { "deletes" } else { "changes" };
            let count = found.into_iter().flatten().max().map(|it| format!("{} ", figure(it as usize)));
            let (number, count, name) =
                (case.number(step), count.unwrap_or_default(), effect.text("connection"));
            let sentence = format!("Step {number} {does} {count}rows of {name} at once, {how}.");
            case.concern(ConcernKind::Sweeping, rows, sentence, &[name, sql])
        };
    grouped(findings).map(concern).collect()
}

/// The file that the effect replaces or deletes, and the sheet if it replaces only that.
fn replaced_by(effect: &OutcomeEffect) -> Option<(&str, String)> {
    let path = match effect.deed {
        Deed::FileCopied | Deed::FileMoved => effect.text("to"),
        Deed::FileDeleted | Deed::FileWritten if !KEEP_THE_REST.contains(&effect.tool.as_str()) => {
            effect.text("path")
        }
        _ => return None,
    };
    let sheet = if path.to_lowercase().contains(".xls") { effect.text("sheet") } else { "" };
    Some((path, folded(sheet, " ")))
}

pub(super) fn same_file(case: &Case) -> Vec<Concern> {
    // Blanks that read alike are filled in differently for different items.
    let is_named = |it: &OutcomeEffect, path: &str| it.blanks.is_empty() || !path.contains('‹');
    let of_items = case.outcome.rows().filter(|(_, it)| it.item.is_some() && it.deed != Deed::FileDeleted);
    let targets = of_items.filter_map(|(row, effect)| {
        let (path, sheet) = replaced_by(effect).filter(|(path, _)| is_named(effect, path))?;
        Some(((&effect.step, file_key(path), sheet), row, path))
    });
    let clashes = grouped(targets).filter(|it| it.rows.len() > 1).flat_map(|Group { cause, rows, found }| {
        let path = found[0];
        rows.into_iter().map(move |row| (cause.0, row, path))
    });
    let concern = |Group { cause: step, mut rows, found }: Group<&String, &str>| {
        rows.sort_unstable();
        let (number, paths) = (case.number(step), distinct(found));
        let sentence = format!(
            "Step {number} puts {} items into {}, so only the last {}stays.",
            figure(rows.len()),
            some_of(&paths),
            by_count(&paths, "", "of each ")
        );
        case.one_off(ConcernKind::SameFile, rows, sentence)
    };
    grouped(clashes).map(concern).collect()
}

pub(super) fn replaces_source(case: &Case) -> Vec<Concern> {
    let files = case.outcome.data.iter().filter(|it| it.kind == OriginKind::File);
    // By path, and by path and sheet.
    let named =
        |it: &DataRead| [String::new(), folded(&it.sheet, " ")].map(|sheet| (file_key(&it.source), sheet));
    let sources: HashMap<_, _> = files.flat_map(|it| named(it).map(|name| (name, it))).collect();
    let (mut copied, mut written) = (HashSet::new(), HashSet::new());
    let findings = case.outcome.rows().filter_map(|(row, effect)| {
        let (path, sheet) = replaced_by(effect)?;
        // Nothing is lost if an earlier step has kept a copy.
        let source = sources.get(&(file_key(path), sheet)).filter(|read| {
            !copied.contains(&file_key(path))
                && !read.texts.iter().any(|it| !it.is_empty() && written.contains(it.as_str()))
        });
        copied.insert(file_key(effect.text("from")));
        written.insert(effect.text("content"));
        source.map(|read| ((&effect.step, effect.deed == Deed::FileDeleted), row, *read))
    });
    let concern = |Group { cause: (step, is_deleted), rows, found }: Group<(&String, bool), &DataRead>| {
        let paths = distinct(found.iter().map(|it| it.source.as_str()));
        let (does, source) =
            (if is_deleted { "deletes" } else { "replaces" }, by_count(&paths, "source", "sources"));
        let sentence = format!(
            "Step {} {does} {}, which the plan reads as its {source}.",
            case.number(step),
            some_of(&paths)
        );
        let read = if found[0].key.is_some() { &found[0].step } else { &found[0].source };
        case.concern(ConcernKind::ReplacesSource, rows, sentence, &[does, read])
    };
    grouped(findings).map(concern).collect()
}

#[cfg(test)]
mod tests {
    use super::super::examples::*;
    use super::*;
    use serde_json::json;

    #[test]
    fn the_source_may_be_replaced_once_it_is_copied() {
        let write = |it: Example| {
            it.doing("file.write", Effect::Write, json!({ "path": "./bills.csv", "content": "" }))
        };
        write(Example::new()).raises("Step 2 replaces bills.csv, which the plan reads as its source.");
        write(Example::new().doing(
            "file.copy",
            Effect::Write,
            json!({ "from": "bills.csv", "to": "old.csv" }),
        ))
        .raises_none();
    }

    #[test]
    fn a_deletion_needs_a_narrow_condition() {
        let deleting = |what: &str, condition: &str, total| {
            let with = json!({ "connection": "shop", "sql": format!("DELETE FROM orders {condition}") });
            let mut example = Example::new().doing("db.execute", Effect::Delete, with);
            let effect = &mut example.outcome.effects[0];
            effect.sentence = format!("Delete {what} from orders in the database shop");
            effect.preview = Some(Preview::Rows { columns: Vec::new(), rows: Vec::new(), total });
            example
        };
        deleting("all rows", "", 30).raises("Step 2 deletes 30 rows of shop at once, with no condition.");
        for condition in ["WHERE 1=1", "WHERE id = 4 OR (true)", "where id > 0;", "WHERE name LIKE '%'"] {
            deleting("rows", condition, 30)
                .raises("Step 2 deletes 30 rows of shop at once, with a condition that every row meets.");
        }
        deleting("rows", "WHERE year < 2030", 3000)
            .raises("Step 2 deletes 3,000 rows of shop at once, with a condition that is far from narrow.");
        deleting("rows", "WHERE 1=1 AND year < 2020", 30).raises_none();
    }
}
