//! Opens the SQLite files that many short-lived hooks share.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use super::{StoreError, files};

/// Opens or creates a private database and brings its schema up to date.
///
/// `migrations[n]` takes the schema from version `n` to `n + 1`, so entries are only ever added. A statement waits up
/// to `busy_timeout` for other processes. Begin a transaction that will write as `Immediate`, or it won't wait.
pub(crate) fn open(path: &Path, migrations: &[&str], busy_timeout: Duration) -> Result<Connection, StoreError> {
    create_private(path).map_err(StoreError::at(path))?;
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(path, flags).map_err(error_at(path))?;
    connection.busy_timeout(busy_timeout).map_err(error_at(path))?;

    let known = migrations.len() as i64;
    let mut found = version(&connection).map_err(error_at(path))?;
    if found < known {
        found = migrate(&mut connection, migrations).map_err(error_at(path))?;
    }
    if found > known {
        return Err(StoreError::NewerFormat { place: path.display().to_string(), found, known });
    }
    Ok(connection)
}

/// Finds what would keep a database from being read or written. One that doesn't exist yet is not created.
pub(crate) fn check(path: &Path, migrations: &[&str], busy_timeout: Duration) -> Result<(), StoreError> {
    if path.try_exists().map_err(StoreError::at(path))? {
        let connection = open(path, migrations, busy_timeout)?;
        let found = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0));
        let found = found.map_err(error_at(path))?;
        if found != "ok" {
            return Err(StoreError::Backend(format!("the database {} is damaged: {found}", path.display())));
        }
        let rewrite = format!("BEGIN IMMEDIATE; PRAGMA user_version = {}; ROLLBACK", migrations.len());
        connection.execute_batch(&rewrite).map_err(error_at(path))?;
    }
    files::check_room(files::folder_of(path)).map_err(StoreError::at(path))
}

/// For `map_err`: names the file in a SQLite error.
pub(crate) fn error_at(path: &Path) -> impl Fn(rusqlite::Error) -> StoreError + '_ {
    move |error| StoreError::Backend(format!("cannot use the database {}: {error}", path.display()))
}

/// SQLite would create the file readable by all. Its journal takes the file's mode.
fn create_private(path: &Path) -> std::io::Result<()> {
    // Closing any descriptor of a file drops this process's POSIX locks on it, so no other thread
    // may go on to open the database while ours is open.
    static CREATING: Mutex<()> = Mutex::new(());
    let _turn = CREATING.lock().unwrap_or_else(PoisonError::into_inner);
    files::create_private_dir(files::folder_of(path))?;
    match files::private_options().write(true).create_new(true).open(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

fn version(connection: &Connection) -> rusqlite::Result<i64> {
    connection.query_row("PRAGMA user_version", [], |row| row.get(0))
}

fn migrate(connection: &mut Connection, migrations: &[&str]) -> rusqlite::Result<i64> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have got here first.
    let mut reached = version(&transaction)?;
    for migration in migrations.iter().skip(usize::try_from(reached).unwrap_or(0)) {
        reached += 1;
        transaction.execute_batch(migration)?;
        transaction.execute_batch(&format!("PRAGMA user_version = {reached}"))?;
    }
    transaction.commit()?;
    Ok(reached)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WAIT: Duration = Duration::from_secs(60);
    const STEPS: [&str; 2] = ["CREATE TABLE a (x)", "CREATE TABLE b (x)"];

    #[test]
    fn an_older_schema_is_upgraded_and_a_newer_one_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/test.db");
        open(&path, &STEPS[..1], WAIT).unwrap().execute_batch("INSERT INTO a VALUES (7)").unwrap();
        let upgraded = open(&path, &STEPS, WAIT).unwrap();
        assert_eq!(upgraded.query_row("SELECT x FROM a", [], |row| row.get::<_, i64>(0)).unwrap(), 7);
        assert!(matches!(open(&path, &STEPS[..1], WAIT), Err(StoreError::NewerFormat { found: 2, known: 1, .. })));
    }

    #[test]
    fn racing_first_opens_all_succeed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("test.db");
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| assert_eq!(version(&open(&path, &STEPS, WAIT).unwrap()).unwrap(), 2));
            }
        });
    }
}
