//! Requests in a file, for one machine.

use std::path::PathBuf;

use rusqlite::types::Value;

use super::PATIENCE;
use super::sql::{Database, MIGRATIONS, Param, Row};
use crate::store::{StoreError, sqlite};

/// Holds no connection: requests are rare, and the file may be removed or restored under a long-lived host.
pub(super) struct Sqlite {
    path: PathBuf,
}

impl Sqlite {
    pub fn new(path: PathBuf) -> Self {
        Self { path }
    }
}

impl Database for Sqlite {
    fn rows(&self, statement: &str, params: Vec<Param>) -> Result<Vec<Row>, StoreError> {
        if !statement.starts_with("INSERT") && !self.path.try_exists().map_err(StoreError::at(&self.path))? {
            return Ok(Vec::new());
        }
        let connection = sqlite::open(&self.path, MIGRATIONS, PATIENCE)?;
        let values = params.into_iter().map(|param| match param {
            Param::Text(text) => text.map_or(Value::Null, Value::Text),
            Param::Number(number) => Value::Integer(number),
        });
        let run = || {
            // To SQLite `$2` is a name, numbered by where it first appears.
            let mut statement = connection.prepare(&statement.replace('$', "?"))?;
            // Stepping to the end commits, so an error in the commit is seen here.
            let rows = statement.query_map(rusqlite::params_from_iter(values), |row| Row::try_from(row))?;
            rows.collect::<rusqlite::Result<Vec<_>>>()
        };
        run().map_err(sqlite::error_at(&self.path))
    }

    fn check(&self) -> Result<(), StoreError> {
        sqlite::check(&self.path, MIGRATIONS, PATIENCE)
    }
}
