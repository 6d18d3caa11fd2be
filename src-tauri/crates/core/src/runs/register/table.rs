//! Writing and reading the register's rows.

use super::clerk::Kept;
use super::entry::{EffectResult, Entry};
use crate::Result;
use crate::record::{Db, Tx, from_word, word};
use countersign_model::id::RunId;
use countersign_model::outcome::Amount;
use countersign_model::plan::Money;
use countersign_model::run::Target;
use rusqlite::{Params, Row, params};

/// How many keys a millisecond has.
pub(super) const KEYS_PER_MS: i64 = 1_000;

const ENTRIES: &str = "SELECT e.key, e.seq, e.at, e.run, e.step, e.packet, e.part, e.undo, e.effect, e.deed,
        e.result, e.amount, e.currency, e.item, e.identity, t.words, t.tags, t.details
    FROM effects e LEFT JOIN effect_texts t ON t.rowid = e.key";

/// It replaces the row of an earlier try.
pub(super) fn put(tx: &Tx, entry: &Entry) -> Result<()> {
    if let Some(key) = key_at(tx, &entry.run, &entry.target)? {
        tx.prepare_cached("DELETE FROM effects WHERE key = ?1")?.execute([key])?;
        tx.prepare_cached("DELETE FROM effect_texts WHERE rowid = ?1")?.execute([key])?;
    }
    let (key, Target { step, packet, part, undo }) = (free_key(tx, entry.at)?, &entry.target);
    let (amount, currency) = entry.amount.as_ref().map(|it| (it.amount.to_string(), &it.currency)).unzip();
    let (effect, deed, result) = (word(entry.effect)?, word(entry.deed)?, word(entry.result)?);
    let Entry { seq, at, run, item, identity, .. } = entry;
    let row = params![
        key, seq, at, run, step, packet, part, undo, effect, deed, result, amount, currency, item, identity
    ];
    tx.prepare_cached("INSERT INTO effects VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
        .execute(row)?;
    let tags = format!("{} {}", entry.tags, entry.result.tag());
    tx.prepare_cached("INSERT INTO effect_texts (rowid, words, tags, details) VALUES (?, ?, ?, ?)")?
        .execute(params![key, entry.words, tags, serde_json::to_string(&entry.details)?])?;
    Ok(())
}

fn free_key(conn: &Db, at: i64) -> Result<i64> {
    let mut first = at * KEYS_PER_MS;
    loop {
        let query = "SELECT coalesce(max(key) + 1, ?1) FROM effects WHERE key >= ?1 AND key < ?2";
        match conn.value(query, (first, first + KEYS_PER_MS))? {
            key if key < first + KEYS_PER_MS => return Ok(key),
            next => first = next,
        }
    }
}

pub(super) fn key_at(conn: &Db, run: &RunId, target: &Target) -> Result<Option<i64>> {
    let query = "SELECT key FROM effects WHERE (run, packet, step, part, undo) = (?1, ?2, ?3, ?4, ?5)";
    Ok(conn.column(query, (run, target.packet, &target.step, target.part, target.undo))?.pop())
}

pub(super) fn key_of_kept(conn: &Db, Kept { run, identity, item }: &Kept) -> Result<Option<i64>> {
    let query = "SELECT key FROM effects INDEXED BY effects_by_identity
        WHERE identity = ?1 AND run = ?2 AND item IS ?3 AND NOT undo ORDER BY seq";
    Ok(conn.column(query, (identity, run, item))?.pop())
}

/// Without a key it does nothing: what a person did by hand has no row.
pub(super) fn set_result(tx: &Tx, key: Option<i64>, result: EffectResult) -> Result<()> {
    let Some(key) = key else { return Ok(()) };
    let before: EffectResult = from_word(tx.value("SELECT result FROM effects WHERE key = ?1", [key])?)?;
    tx.prepare_cached("UPDATE effects SET result = ?2 WHERE key = ?1")?.execute((key, word(result)?))?;
    let (old, new) = (before.tag(), result.tag());
    if old != new {
        tx.prepare_cached("UPDATE effect_texts SET tags = replace(tags, ?2, ?3) WHERE rowid = ?1")?
            .execute((key, old, new))?;
    }
    Ok(())
}

pub(super) fn remove_run(tx: &Tx, run: &RunId) -> Result<()> {
    for key in tx.column::<i64>("DELETE FROM effects WHERE run = ?1 RETURNING key", [run])? {
        tx.prepare_cached("DELETE FROM effect_texts WHERE rowid = ?1")?.execute([key])?;
    }
    Ok(())
}

/// The search index keeps the words of removed rows until it is written afresh.
pub(crate) fn forget_removed_words(tx: &Tx) -> Result<()> {
    Ok(tx.execute("INSERT INTO effect_texts (effect_texts) VALUES ('optimize')", []).map(drop)?)
}

/// Those that have rows, so that rows of a run that never was are noticed.
pub(crate) fn runs(conn: &Db) -> Result<Vec<RunId>> {
    conn.column("SELECT DISTINCT run FROM effects", [])
}

/// In the order of their events.
pub(super) fn of_run(conn: &Db, run: &RunId) -> Result<Vec<Entry>> {
    let mut entries = select(conn, "e.run = ?1", [run])?;
    entries.sort_by_key(|entry| entry.seq);
    Ok(entries)
}

/// The rows of `effects e` that fit.
pub(super) fn select(conn: &Db, condition: &str, values: impl Params) -> Result<Vec<Entry>> {
    let mut query = conn.prepare_cached(&format!("{ENTRIES} WHERE {condition}"))?;
    query
        .query_and_then(values, |row| {
            entry(row).ok_or_else(|| super::altered(&row.get(3).unwrap_or_default()))
        })?
        .collect()
}

pub(super) fn amount(amount: Option<String>, currency: Option<String>) -> Option<Amount> {
    // Read as a decimal, since money that a person types cannot be negative.
    Some(Amount { amount: Money(amount?.parse().ok()?), currency: currency? })
}

/// `None` for a row that [`put`] cannot have written.
fn entry(row: &Row) -> Option<Entry> {
    let (key, at): (i64, i64) = (row.get(0).ok()?, row.get(2).ok()?);
    let text = |column| row.get::<_, String>(column).ok();
    let result: EffectResult = from_word(text(10)?).ok()?;
    let is_in_its_second = (0..1_000).contains(&(key / KEYS_PER_MS).checked_sub(at)?);
    is_in_its_second.then_some(Entry {
        seq: row.get(1).ok()?,
        at,
        run: text(3)?.into(),
        target: Target {
            step: text(4)?,
            packet: row.get(5).ok()?,
            part: row.get(6).ok()?,
            undo: row.get(7).ok()?,
        },
        effect: from_word(text(8)?).ok()?,
        deed: from_word(text(9)?).ok()?,
        result,
        amount: amount(text(11), text(12)),
        item: text(13),
        identity: text(14),
        words: text(15)?,
        tags: text(16)?.strip_suffix(&format!(" {}", result.tag()))?.into(),
        details: serde_json::from_str(&text(17)?).ok()?,
    })
}

pub(crate) fn has_payment(conn: &Db, run: &RunId) -> Result<bool> {
    Ok(conn.prepare_cached("SELECT 1 FROM effects WHERE run = ?1 AND amount IS NOT NULL")?.exists([run])?)
}
