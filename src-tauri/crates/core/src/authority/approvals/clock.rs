//! How far this computer's clock can be believed.
//!
//! A holiday and a wrong clock look alike: the time leaps ahead. So a leap is believed only once the clock has gone on
//! from it for a while, and until then nothing is done on its account that cannot be undone.

use crate::Result;
use crate::record::{self, Db, Store};
use jiff::{SignedDuration, Timestamp};
use rusqlite::{OptionalExtension, params};

/// Keeps an idle program from writing all the time.
const NOTE_EVERY: SignedDuration = SignedDuration::from_mins(10);
const LEAST_LEAP: SignedDuration = SignedDuration::from_hours(1);
/// A leap is doubted for its own length, and at most for this long.
const LONGEST_DOUBT: SignedDuration = SignedDuration::from_hours(7 * 24);
/// A longer leap is likelier a wrong clock than an absence.
pub(crate) const LONGEST_ABSENCE: SignedDuration = SignedDuration::from_hours(180 * 24);

const ROWS: [&str; 3] = ["clock_believed", "clock_seen", "clock_leapt"];

#[derive(Clone, Copy)]
struct Sightings {
    believed: Timestamp,
    /// Later than `believed` only while a leap is doubted.
    seen: Timestamp,
    /// Where that leap landed.
    leapt: Option<Timestamp>,
}

impl Sightings {
    fn load(conn: &Db) -> Result<Self> {
        let mut query = conn.prepare_cached("SELECT reached FROM chores WHERE name = ?1 AND reached != 0")?;
        let [believed, seen, leapt] = ROWS.map(|name| query.query_row([name], |row| row.get(0)).optional());
        if let (Some(believed), Some(seen)) = (believed?, seen?) {
            return Ok(Self {
                believed: record::time(believed),
                seen: record::time(seen),
                leapt: leapt?.map(record::time),
            });
        }
        // Before the first look, the time at which a person last signed something will do.
        let signed = "SELECT at FROM events WHERE stream GLOB 'setting:*' OR stream GLOB 'approval:*' ORDER BY seq DESC";
        let at = conn.query_row(signed, [], |row| row.get(0)).optional()?.map_or(conn.now(), record::time);
        Ok(Self { believed: at, seen: at, leapt: None })
    }

    fn after(self, now: Timestamp) -> Self {
        let believed = match self.leapt {
            Some(at) if now < at => self.believed,
            Some(at) if now.duration_since(at) < at.duration_since(self.believed).min(LONGEST_DOUBT) => {
                return Self { seen: now, ..self };
            }
            _ => self.seen,
        };
        match now.duration_since(believed) > LEAST_LEAP {
            true => Self { believed, seen: now, leapt: Some(now) },
            false => Self { believed: now, seen: now, leapt: None },
        }
    }
}

/// The time that has surely come. After a leap it stays behind for a while.
pub(crate) fn believed(conn: &Db) -> Result<Timestamp> {
    let now = conn.now();
    Ok(Sightings::load(conn)?.after(now).believed.min(now))
}

/// Notes the time, if it has moved enough since the last note. Says whether it had.
pub(crate) fn look(store: &Store) -> Result<bool> {
    let is_noted = |conn: &Db| -> Result<bool> {
        let mut query =
            conn.prepare_cached("SELECT 1 FROM chores WHERE name = ?1 AND abs(reached - ?2) < ?3")?;
        Ok(query.exists(params![ROWS[1], conn.now().as_millisecond(), NOTE_EVERY.as_secs() * 1000])?)
    };
    if store.read(is_noted)? {
        return Ok(false);
    }
    store.write(|tx| {
        let Sightings { believed, seen, leapt } = Sightings::load(tx)?.after(tx.now());
        for (name, time) in ROWS.into_iter().zip([believed, seen, leapt.unwrap_or_default()]) {
            let put =
                "INSERT INTO chores (name, reached) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET reached = ?2";
            tx.execute(put, params![name, time.as_millisecond()])?;
        }
        Ok(true)
    })
}
