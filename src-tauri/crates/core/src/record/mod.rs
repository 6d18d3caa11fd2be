//! One SQLite file, shared by every process. It holds no rules.

pub(crate) mod artifacts;
pub mod changes;
pub(crate) mod chores;
mod db;
pub(crate) mod events;
pub(crate) mod files;
pub(crate) mod links;
mod migrate;
pub(crate) mod ownership;
pub(crate) mod run_rows;
pub(crate) mod sealed;
pub(crate) mod search;
pub(crate) mod streams;
pub(crate) mod tables;
pub(crate) mod values;
pub(crate) mod written;

pub(crate) use db::{Clock, Db, Tx};

use crate::{Code, Result};
use countersign_model::value::Now;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, TransactionBehavior};
use serde::{Serialize, de::DeserializeOwned};
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use tempfile::TempDir;

pub(crate) const FILE_NAME: &str = "countersign.db";
/// How the name of a copy begins that was made before the format was updated.
pub(crate) const BEFORE_UPDATE: &str = "countersign-format-";
/// How long a write waits for another process's.
const PATIENCE: Duration = Duration::from_secs(15);

/// The store and the connection of a transaction.
type UnderWay = (usize, Rc<Db>);

thread_local! {
    /// This thread's innermost.
    static UNDER_WAY: RefCell<Option<UnderWay>> = const { RefCell::new(None) };
}

/// The time, on the clocks of the person at this computer.
pub(crate) fn here(time: Timestamp) -> Now {
    Now::at(time, &TimeZone::system())
}

pub(crate) struct Store {
    path: PathBuf,
    /// Without symbolic links.
    pub data_folder: Arc<Path>,
    clock: Clock,
    idle: Mutex<Vec<Db>>,
    /// The data folder of a database in memory.
    temporary: Option<TempDir>,
}

impl Store {
    pub(crate) fn open(data_folder: &Path, clock: Clock) -> Result<Self> {
        Self::at(data_folder.join(FILE_NAME), data_folder, clock)
    }

    /// All of this store's connections share the one database, which lasts as long as any of them.
    pub(crate) fn in_memory(temporary: TempDir, data_folder: &Path, clock: Clock) -> Result<Self> {
        let store = Self::at(
            format!("file:/{}?vfs=memdb", new_id::<String>("countersign")?).into(),
            data_folder,
            clock,
        )?;
        Ok(Self { temporary: Some(temporary), ..store })
    }

    fn at(path: PathBuf, data_folder: &Path, clock: Clock) -> Result<Self> {
        let connection = migrate::open_latest(&path, data_folder, clock.now())?;
        let idle = Mutex::new(vec![Db { connection, clock: clock.clone() }]);
        Ok(Self { path, data_folder: data_folder.into(), clock, idle, temporary: None })
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.clock.now()
    }

    /// Another database, such as the search index or a backup, under this store's clock.
    pub(crate) fn with_clock(&self, connection: Connection) -> Db {
        Db { connection, clock: self.clock.clone() }
    }

    /// Reads from one consistent snapshot.
    pub(crate) fn read<T>(&self, work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        match self.shared() {
            Some(connection) => work(&connection),
            None => self.transact(TransactionBehavior::Deferred, |tx| work(tx)),
        }
    }

    /// Writes all or nothing. When it returns, the change survives a power cut. Never nest it.
    pub(crate) fn write<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Immediate, work)
    }

    /// Gives a connection outside any transaction, for what SQLite does only there.
    pub(crate) fn alone<T>(&self, work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        work(&self.with_clock(connect(&self.path)?))
    }

    fn transact<T>(&self, behavior: TransactionBehavior, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let (connection, outer) = self.borrow()?;
        let result = connection.transact(behavior, work);
        self.give_back(connection, outer);
        result
    }

    /// Apart from `transact`, which is compiled anew for each of its hundreds of callers.
    #[inline(never)]
    fn borrow(&self) -> Result<(Rc<Db>, Option<UnderWay>)> {
        let spare = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let connection =
            Rc::new(spare.map_or_else(|| connect_for_pool(&self.path).map(|it| self.with_clock(it)), Ok)?);
        let outer = UNDER_WAY.replace(Some((self.address(), connection.clone())));
        Ok((connection, outer))
    }

    #[inline(never)]
    fn give_back(&self, connection: Rc<Db>, outer: Option<UnderWay>) {
        UNDER_WAY.set(outer);
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).extend(Rc::into_inner(connection));
    }

    /// In memory there is no log to read past a write, so a read inside one shares its connection.
    #[inline(never)]
    fn shared(&self) -> Option<Rc<Db>> {
        let is_ours = |(store, _): &UnderWay| self.temporary.is_some() && *store == self.address();
        UNDER_WAY.with_borrow(|open| open.clone().filter(is_ours)).map(|(_, connection)| connection)
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

pub(crate) fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(64);
    // Otherwise a query about a table with a partial index is parsed again for each value that is bound to it.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection
        .execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;")?;
    Ok(connection)
}

/// Each of a pool's connections has a cache of its own, while the system caches the file for them all.
fn connect_for_pool(path: &Path) -> Result<Connection> {
    const CACHE_KIB: i32 = 512;
    let connection = connect(path)?;
    connection.pragma_update(None, "cache_size", -CACHE_KIB)?;
    Ok(connection)
}

pub(crate) fn time(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap_or(Timestamp::UNIX_EPOCH)
}

/// A plain enum's serde name, for a text column.
pub(crate) fn word(value: impl Serialize) -> Result<String> {
    Ok(serde_json::from_value(serde_json::to_value(value)?)?)
}

pub(crate) fn from_word<T: DeserializeOwned>(word: String) -> Result<T> {
    Ok(serde_json::from_value(word.into())?)
}

pub(crate) fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|cause| {
        crate::Error::failed(
            Code::Random,
            format!("The system gave no random numbers: {cause}."),
            "Try again.",
        )
    })?;
    Ok(bytes)
}

/// A name such as `run-7k3m9x2p4d`, without letters that look alike.
pub(crate) fn new_id<Id: From<String>>(kind: &str) -> Result<Id> {
    const LETTERS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
    let tail: String =
        random::<10>()?.iter().map(|byte| char::from(LETTERS[usize::from(byte % 32)])).collect();
    Ok(format!("{kind}-{tail}").into())
}
