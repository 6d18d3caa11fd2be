//! How far this computer's clock can be believed.
//!
//! A holiday and a wrong clock look alike: the time leaps ahead. So a leap is believed only once the clock has gone on
//! from it for a while, and until then nothing is done on its account that cannot be undone.

use crate::Result;
use crate::authority::settings;
use crate::record::{self, Db, Store, chores, streams};
use jiff::{SignedDuration, Timestamp};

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
        let [believed, seen, leapt] =
            ROWS.map(|name| chores::reached(conn, name).map(|at| Some(at).filter(|at| *at != 0)));
        if let (Some(believed), Some(seen)) = (believed?, seen?) {
            return Ok(Self {
                believed: record::time(believed),
                seen: record::time(seen),
                leapt: leapt?.map(record::time),
            });
        }
        // Before the first look, the time at which a person last signed something will do.
        let at = streams::last_time(conn, [settings::PREFIX, super::PREFIX])?.unwrap_or(conn.now());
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
        let noted = record::time(chores::reached(conn, ROWS[1])?);
        Ok(conn.now().duration_since(noted).abs() < NOTE_EVERY)
    };
    if store.read(is_noted)? {
        return Ok(false);
    }
    store.write(|tx| {
        let Sightings { believed, seen, leapt } = Sightings::load(tx)?.after(tx.now());
        for (name, time) in ROWS.into_iter().zip([believed, seen, leapt.unwrap_or_default()]) {
            chores::reach(tx, name, time.as_millisecond())?;
        }
        Ok(true)
    })
}
