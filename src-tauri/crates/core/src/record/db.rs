//! What reading and writing code is handed: a connection, and the clock that its store was given.

use crate::Result;
use jiff::Timestamp;
use rusqlite::types::FromSql;
use rusqlite::{Connection, Params, Row, Transaction, TransactionBehavior};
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

    /// The one value that the query gives.
    pub(crate) fn value<T: FromSql>(&self, query: &str, values: impl Params) -> Result<T> {
        Ok(self.prepare_cached(query)?.query_row(values, |row| row.get(0))?)
    }

    pub(crate) fn column<T: FromSql>(&self, query: &str, values: impl Params) -> Result<Vec<T>> {
        Ok(self.prepare_cached(query)?.query_map(values, |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Each row as a tuple.
    pub(crate) fn rows<T>(&self, query: &str, values: impl Params) -> Result<Vec<T>>
    where
        T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>,
    {
        Ok(self.prepare_cached(query)?.query_map(values, |row| row.try_into())?.collect::<Result<_, _>>()?)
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
