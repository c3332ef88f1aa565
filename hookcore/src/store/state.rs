//! Policies' key-value stores, all in one SQLite file.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use super::{StoreError, sqlite};

/// The database, in the data folder.
pub(crate) const FILE: &str = "state.db";

/// The most that one [`Shelf`] may hold, keys included.
pub(crate) const SHELF_BYTES: i64 = 1 << 20;

const MIGRATIONS: [&str; 1] = ["
    CREATE TABLE state (
        owner TEXT NOT NULL, session TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, written INTEGER NOT NULL,
        PRIMARY KEY (owner, session, key)
    );
    CREATE INDEX session_age ON state (written) WHERE session <> '';
"];

/// Goes by a write from at least a day ago, so that a clock which has just leapt ahead deletes nothing.
const FORGET_OLD_SESSIONS: &str = "
    DELETE FROM state WHERE session <> '' AND written < (
        SELECT max(written) - 29 * 86400 FROM state WHERE session <> '' AND written < unixepoch('now', '-1 day')
    )
";

/// Finds what would keep policies from using the database.
pub(crate) fn check(database: &Path) -> Result<(), StoreError> {
    sqlite::check(database, &MIGRATIONS, Duration::from_secs(5))
}

/// One policy's keys for one session, or its lasting keys.
pub(crate) struct Shelf<'a> {
    pub(crate) database: &'a Path,
    pub(crate) owner: &'a str,
    pub(crate) session: Option<&'a str>,
    /// How long to wait for other processes.
    pub(crate) patience: Duration,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Update {
    Done,
    /// The condition did not hold.
    Declined,
    Full,
}

impl Shelf<'_> {
    pub(crate) fn get(&self, key: &str) -> Result<Option<String>, StoreError> {
        // Reading creates nothing, so a dry run leaves no trace.
        if !self.database.exists() {
            return Ok(None);
        }
        self.read(&self.open()?, key).map_err(sqlite::error_at(self.database))
    }

    /// Sets or removes the key if `condition` accepts its present value, atomically across processes.
    pub(crate) fn update(
        &self,
        key: &str,
        value: Option<&str>,
        condition: impl FnOnce(Option<&str>) -> bool,
    ) -> Result<Update, StoreError> {
        let mut connection = self.open()?;
        let update = || -> rusqlite::Result<Update> {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if !condition(self.read(&transaction, key)?.as_deref()) {
                return Ok(Update::Declined);
            }
            let (owner, session) = (self.owner, self.session_column());
            transaction.execute_batch(FORGET_OLD_SESSIONS)?;
            transaction.execute(
                "DELETE FROM state WHERE owner = ? AND session = ? AND key = ?",
                params![owner, session, key],
            )?;
            if let Some(value) = value {
                transaction.execute(
                    "INSERT INTO state VALUES (?, ?, ?, ?, unixepoch())",
                    params![owner, session, key, value],
                )?;
                let size =
                    "SELECT sum(octet_length(key) + octet_length(value)) FROM state WHERE owner = ? AND session = ?";
                if transaction.query_row(size, params![owner, session], |row| row.get::<_, i64>(0))? > SHELF_BYTES {
                    return Ok(Update::Full);
                }
            }
            transaction.commit().map(|()| Update::Done)
        };
        update().map_err(sqlite::error_at(self.database))
    }

    fn open(&self) -> Result<Connection, StoreError> {
        sqlite::open(self.database, &MIGRATIONS, self.patience)
    }

    fn read(&self, connection: &Connection, key: &str) -> rusqlite::Result<Option<String>> {
        let query = "SELECT value FROM state WHERE owner = ? AND session = ? AND key = ?";
        connection.query_row(query, params![self.owner, self.session_column(), key], |row| row.get(0)).optional()
    }

    /// The prefix keeps an event without a session id off the lasting shelf.
    fn session_column(&self) -> String {
        self.session.map(|id| format!("id:{id}")).unwrap_or_default()
    }
}
