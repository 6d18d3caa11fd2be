//! What reading and writing code is handed: a connection, and the clock that its store was given.

use crate::Result;
use jiff::Timestamp;
use rusqlite::{Connection, Transaction, TransactionBehavior};
use std::ops::Deref;
use std::sync::Arc;

/// The only source of the time of day, so that a test can move it.
#[derive(Clone)]
pub(crate) struct Clock(pub Arc<dyn Fn() -> Timestamp + Send + Sync>);

impl Clock {
    pub(crate) fn system() -> Self {
        Self(Arc::new(Timestamp::now))
    }

    /// To the millisecond, which is what the store keeps.
    pub(crate) fn now(&self) -> Timestamp {
        super::time((self.0)().as_millisecond())
    }
}

/// The database, for reading.
pub(crate) struct Db {
    pub(super) connection: Connection,
    pub clock: Clock,
}

impl Db {
    pub(crate) fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub(crate) fn transact<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Tx) -> Result<T>,
    ) -> Result<T> {
        let transaction = Transaction::new_unchecked(self, behavior)?;
        let value = work(&Tx(self))?;
        transaction.commit()?;
        Ok(value)
    }
}

impl Deref for Db {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

/// The database, under the write lock.
pub(crate) struct Tx<'a>(pub(super) &'a Db);

impl Deref for Tx<'_> {
    type Target = Db;

    fn deref(&self) -> &Db {
        self.0
    }
}
