//! Where people moved steps in a plan's graph.

use super::Drafts;
use crate::Result;
use crate::plans::PlanHistory;
use crate::record::{Db, Tx};
use countersign_model::edit::Point;
use countersign_model::id::PlanId;
use rusqlite::OptionalExtension;
use std::collections::BTreeMap;

/// By step id, from the corner of the step's phase or of the whole graph. Other steps are laid out.
pub type Positions = BTreeMap<String, Point>;

impl Drafts {
    pub fn positions(&self, plan: &PlanId) -> Result<Positions> {
        self.store.read(|conn| read(conn, plan))
    }

    pub fn set_positions(&self, plan: &PlanId, positions: &Positions) -> Result<()> {
        self.store.write(|tx| write(tx, &PlanHistory::load(tx, plan)?.plan, positions))
    }
}

pub(super) fn read(conn: &Db, plan: &PlanId) -> Result<Positions> {
    let mut query = conn.prepare_cached("SELECT points FROM positions WHERE plan = ?1")?;
    let points: Option<String> = query.query_row([plan], |row| row.get(0)).optional()?;
    Ok(points.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default())
}

pub(super) fn write(tx: &Tx, plan: &PlanId, positions: &Positions) -> Result<()> {
    tx.execute(
        "INSERT OR REPLACE INTO positions VALUES (?1, ?2)",
        (plan, &serde_json::to_string(positions)?),
    )?;
    Ok(())
}
