//! The audit log: hash-chained JSON Lines in numbered files, beside a `head` file that says where the chain ends.
//!
//! Appending costs the same however long the log is. A finished record survives the death of any process, and in a
//! [`synced`](AuditLog::synced) log a power cut too. The chain has no key: it shows damage and careless edits, not a
//! log that was rewritten whole.
//!
//! ```
//! use hookcore::store::audit::{AuditLog, Record};
//!
//! # let data_dir = tempfile::tempdir()?;
//! let log = AuditLog::in_data_dir(data_dir.path());
//! log.append(&Record::new("pause", "for a migration"))?;
//! let found = log.verify()?;
//! assert!(found.records == 1 && found.problems.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod append;
mod chain;
mod head;
mod prune;
mod read;
mod record;
mod segments;
#[cfg(test)]
mod tests;
mod verify;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

pub use read::Cursor;
pub use record::{ApprovalNote, PolicyRecord, Pruned, Record, summarize};
pub use verify::{Problem, Verification};

const DAY: Duration = Duration::from_secs(24 * 3600);

/// A log in a folder of its own, which any number of threads and processes may share.
#[derive(Debug)]
pub struct AuditLog {
    folder: PathBuf,
    retention: Retention,
    synced: bool,
    /// Threads queue here rather than poll the file lock.
    turn: Mutex<()>,
}

/// When files are rotated and pruned. Pruning happens at rotation, a whole file at a time, and leaves a record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Retention {
    /// A new file begins at this size, and at least daily. Default: 8 MiB.
    pub file_bytes: u64,
    /// The oldest files go when all together pass this size. Default: 1 GiB.
    pub total_bytes: u64,
    /// A file goes when its last record is this old, and the clock has said so for a tenth as long. Default: 90 days.
    pub keep: Duration,
}

impl Default for Retention {
    fn default() -> Self {
        Self { file_bytes: 8 << 20, total_bytes: 1 << 30, keep: Duration::from_secs(90 * 24 * 3600) }
    }
}

impl AuditLog {
    /// The log under a data folder, in `audit/`. Nothing is opened or created until it is used.
    pub fn in_data_dir(data_dir: &Path) -> Self {
        Self { folder: data_dir.join("audit"), retention: Retention::default(), synced: false, turn: Mutex::new(()) }
    }

    /// Sets when files are rotated and pruned.
    #[must_use]
    pub fn retention(mut self, retention: Retention) -> Self {
        self.retention = retention;
        self
    }

    /// Whether a record is on the disk before [`append`](Self::append) returns, at the cost of waiting for that.
    /// Default: false.
    #[must_use]
    pub fn synced(mut self, synced: bool) -> Self {
        self.synced = synced;
        self
    }

    /// Where the files are.
    pub fn folder(&self) -> &Path {
        &self.folder
    }
}
