//! Schedules that an agent suggests. One does nothing until a person has accepted it.

use super::{Event, Log, bad_timing, next_time};
use crate::Result;
use crate::plans::PlanHistory;
use crate::record::{Db, Tx};
use countersign_model::id::{PlanId, ScheduleId};
use countersign_model::schedule::{Recurrence, Timing};

#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "decision", content = "timing", rename_all = "snake_case")]
pub enum Outcome {
    Pending,
    Accepted(Timing),
    /// It was accepted with these other times.
    Edited(Timing),
    Declined,
}

/// Puts the proposal in the inbox, in place of this agent's earlier one for the plan, and gives the schedule's id.
pub(crate) fn propose(tx: &Tx, plan: &PlanId, by: &str, timing: Timing) -> Result<ScheduleId> {
    PlanHistory::load(tx, plan)?;
    let (timing, now) = (timing.checked().map_err(bad_timing)?, tx.now());
    next_time(&timing, now)?;
    for id in Log::ids(tx)? {
        let mut log = Log::load(tx, &id)?;
        if log.is_proposal && !log.is_removed && log.plan == *plan && log.added_by == by {
            if log.recurrence.timing == timing {
                return Ok(id);
            }
            log.append(tx, Event::Removed { by: by.into() })?;
        }
    }
    Log::create(tx, plan, Recurrence { timing, ..Recurrence::default() }, by.into(), now, true)
}

pub(crate) fn outcome(conn: &Db, schedule: &ScheduleId) -> Result<Outcome> {
    let log = Log::load(conn, schedule)?;
    Ok(match log.proposed {
        Some((_, None)) if log.is_removed => Outcome::Declined,
        Some((_, None)) => Outcome::Pending,
        Some((proposed, Some(accepted))) if proposed != accepted => Outcome::Edited(accepted),
        _ => Outcome::Accepted(log.recurrence.timing),
    })
}
