//! An approval that was found to have expired stays so, whatever the clock says later.

use super::{Held, clock};
use crate::record::{Db, Tx, events, run_rows, streams};
use crate::{ErrorKind, Result};
use countersign_model::id::ApprovalId;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

const PREFIX: &str = "expiry:";
/// Two computers' clocks may differ by this much.
const TOLERANCE: SignedDuration = SignedDuration::from_hours(24);

/// When the approval ends, given that its signatures last until `signed_end`.
pub(super) fn end(conn: &Db, held: &Held, signed_end: Timestamp) -> Result<Timestamp> {
    let now = conn.now();
    // Signed by a clock that was ahead, or read by one that is behind, it would last longer than anyone meant.
    let is_from_the_future = held.signed_at.duration_since(now) > TOLERANCE;
    let is_over = now < signed_end
        && (is_from_the_future
            || is_noted(conn, &held.approval.id)?
            || was_outlived(conn, held, signed_end)?);
    Ok(if is_over { held.signed_at.min(now) } else { signed_end })
}

/// Whether the record has a refusal to start, or an event of a run that relies on it, from after its end.
fn was_outlived(conn: &Db, held: &Held, end: Timestamp) -> Result<bool> {
    let mut streams = Vec::new();
    let may_start = !held.is_standing() && held.runs_left() > 0;
    streams.extend(may_start.then(|| format!("refusal:{}", held.approval.plan)));
    // A schedule's runs never overlap, so only its last can be open.
    let latest = held.runs.iter().rev().take(if held.is_standing() { 1 } else { usize::MAX });
    for run in latest.chain(&held.approval.run) {
        streams.extend((may_start || run_rows::is_open(conn, run)?).then(|| format!("run:{run}")));
    }

    for stream in streams {
        if streams::goes_on(conn, &stream, held.signatures[0].seq, end)? {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Held {
    /// Records that it has expired, if it has.
    pub(crate) fn note_expiry(&self, tx: &Tx) -> Result<()> {
        let now = tx.now();
        // One look at a clock that is far ahead must not end a schedule.
        let is_doubtful = || -> Result<bool> {
            Ok(self.is_standing() && now.duration_since(clock::believed(tx)?) > clock::LONGEST_ABSENCE)
        };
        let has_expired = self.signed_at <= self.approval.expires && self.approval.expires <= now;
        if has_expired && !self.withdrawn && !is_noted(tx, &self.approval.id)? && !is_doubtful()? {
            events::append_at(
                tx,
                &format!("{PREFIX}{}", self.approval.id),
                now,
                &json!({"event": "expired"}),
            )?;
        }
        Ok(())
    }
}

fn is_noted(conn: &Db, approval: &ApprovalId) -> Result<bool> {
    streams::exists(conn, &format!("{PREFIX}{approval}"))
}

/// Notes the approvals that have surely expired with runs left, although nothing has asked for them since.
pub(crate) fn note_unused(tx: &Tx) -> Result<()> {
    let query = "SELECT id FROM approvals WHERE NOT withdrawn AND run IS NULL AND expires_at <= ?1
         AND uses < statement ->> '$.subject.approval.terms.runs'";
    for id in tx.column(query, [clock::believed(tx)?.as_millisecond()])? {
        if is_noted(tx, &id)? {
            continue;
        }
        match Held::load(tx, &id) {
            // One that was tampered with is for `verify` to report.
            Err(error) if error.kind != ErrorKind::Failed => {}
            held => held?.note_expiry(tx)?,
        }
    }
    Ok(())
}
