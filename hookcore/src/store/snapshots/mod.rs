//! Copies of files from just before a call could destroy them.
//!
//! | In `snapshots/` | Holds |
//! |---|---|
//! | `version` | The format's number |
//! | `objects/` | Each content once, compressed, under its SHA-256. A snapshot's list of files is such an object too |
//! | `list/` | One [`Snapshot`] to a file |
//! | `latest/` | For each project, the snapshot that the next save may build on |
//! | `notes/` | What to look at once a call has run |
//! | `usage` | The size at the last pruning, and what each save has added |
//!
//! Every file appears by a rename, and after all that it refers to. Pruning removes in the opposite order, and holds
//! `lock` alone while all else shares it. So a kill at any point leaves at worst some objects that nothing refers to.

mod compare;
mod format;
mod objects;
mod prune;
mod restore;
mod saving;
#[cfg(test)]
mod tests;

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use compare::{Change, Difference, Restoration};
pub(crate) use format::{Content, Entry, Name};
pub use format::{Reason, Snapshot};
use objects::Objects;
pub use prune::Pruned;
pub use restore::Restored;
pub(crate) use saving::{Saving, Unsaved};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{StoreError, Time, files};
use crate::config::sha256_hex;

const VERSION: i64 = 1;
const DAY: Duration = Duration::from_secs(24 * 3600);
/// How long a person's command waits for a pruning to end.
const PATIENCE: Duration = Duration::from_secs(120);

/// How much is saved, and for how long.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Limits {
    pub keep: Duration,
    pub total_bytes: u64,
    /// Of the files that one call names.
    pub call_bytes: u64,
    /// Of the files that are saved just in case.
    pub precaution_bytes: u64,
    pub timeout: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            keep: 14 * DAY,
            total_bytes: 10 << 30,
            call_bytes: 2 << 30,
            precaution_bytes: 500 << 20,
            timeout: Duration::from_secs(20),
        }
    }
}

/// One user's snapshots. Nothing is created before the first save.
#[derive(Debug, Clone)]
pub struct Snapshots {
    folder: PathBuf,
    objects: Objects,
    pub(crate) limits: Limits,
}

impl Snapshots {
    pub(crate) fn in_data_dir(data_dir: &Path, limits: Limits) -> Self {
        let folder = data_dir.join("snapshots");
        Self { objects: Objects::new(folder.join("objects"), folder.join("partial")), folder, limits }
    }

    /// Newest first. One whose file is damaged is left out.
    pub fn list(&self) -> Result<Vec<Snapshot>, StoreError> {
        self.check_version()?;
        let mut snapshots = Vec::new();
        for path in entries(&self.folder.join("list"))? {
            snapshots.extend(read_json::<Snapshot>(&path).map_err(StoreError::at(&path))?);
        }
        // One from under a wrong clock must not pass for the newest ever after.
        let tomorrow = Time::now().plus(DAY);
        snapshots.sort_by_key(|snapshot| std::cmp::Reverse((snapshot.time < tomorrow, snapshot.time)));
        Ok(snapshots)
    }

    /// The snapshot whose id starts so.
    pub fn find(&self, id: &str) -> Result<Snapshot, StoreError> {
        let mut found = self.list()?.into_iter().filter(|snapshot| !id.is_empty() && snapshot.id.starts_with(id));
        let problem = match (found.next(), found.next()) {
            (Some(snapshot), None) => return Ok(snapshot),
            (None, _) => "there is no snapshot with the id",
            _ => "several snapshots have an id that starts with",
        };
        Err(StoreError::Backend(format!("{problem} `{id}`; `hookcli undo list --all` shows them")))
    }

    pub(crate) fn entries_of(&self, snapshot: &Snapshot) -> Result<Vec<Entry>, StoreError> {
        self.tree(snapshot).map_err(|error| {
            StoreError::Backend(format!("the list of files of snapshot {} can't be read: {error}", snapshot.id))
        })
    }

    fn tree(&self, snapshot: &Snapshot) -> io::Result<Vec<Entry>> {
        let mut json = Vec::new();
        self.objects.copy_to(&snapshot.tree, &mut json)?;
        Ok(serde_json::from_slice(&json)?)
    }

    /// Leaves something for [`Self::take_note`] to find, in this process or another.
    pub(crate) fn leave_note(&self, key: &str, note: &impl Serialize) -> io::Result<()> {
        self.write_json(&self.folder.join("notes").join(sha256_hex(key)), note)
    }

    /// Where there is none, this is one failed `open`.
    pub(crate) fn take_note<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let path = self.folder.join("notes").join(sha256_hex(key));
        let note = read_json(&path).ok()??;
        fs::remove_file(path).ok().map(|()| note)
    }

    fn file_of(&self, id: &str) -> PathBuf {
        self.folder.join("list").join(id)
    }

    fn write_json(&self, path: &Path, value: &impl Serialize) -> io::Result<()> {
        let mut file = self.objects.partial()?;
        file.write_all(&serde_json::to_vec(value)?)?;
        objects::publish(file, path)
    }

    /// Whether the store has been created.
    fn check_version(&self) -> Result<bool, StoreError> {
        let path = self.folder.join("version");
        match read_json::<i64>(&path).map_err(StoreError::at(&path))? {
            Some(found) if found > VERSION => {
                Err(StoreError::NewerFormat { place: self.folder.display().to_string(), found, known: VERSION })
            }
            found => Ok(found.is_some()),
        }
    }

    /// Creates the store if need be.
    fn lock(&self, how: fn(&File) -> Result<(), TryLockError>, deadline: Instant) -> Result<Lock, StoreError> {
        if !self.check_version()? {
            self.write_json(&self.folder.join("version"), &VERSION).map_err(StoreError::at(&self.folder))?;
        }
        let path = self.folder.join("lock");
        let file = files::private_options().read(true).write(true).create(true).open(&path);
        let file = file.map_err(StoreError::at(&path))?;
        loop {
            match how(&file) {
                Ok(()) => return Ok(Lock(file)),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                    std::thread::sleep(Duration::from_millis(5));
                }
                Err(TryLockError::WouldBlock) => {
                    return Err(StoreError::at(&path)(io::Error::other("another process holds it")));
                }
                Err(TryLockError::Error(error)) => return Err(StoreError::at(&path)(error)),
            }
        }
    }
}

/// None if the file is missing or damaged. An error may pass, so nothing may be removed because of one.
fn read_json<T: DeserializeOwned>(path: &Path) -> io::Result<Option<T>> {
    match fs::read(path) {
        Ok(json) => Ok(serde_json::from_slice(&json).ok()),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// A missing folder is an empty one.
fn entries(folder: &Path) -> Result<Vec<PathBuf>, StoreError> {
    match fs::read_dir(folder).and_then(|listing| listing.map(|entry| Ok(entry?.path())).collect()) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        listed => listed.map_err(StoreError::at(folder)),
    }
}

/// Held until it is dropped.
struct Lock(File);

impl Drop for Lock {
    /// Closing is not enough: a child that another thread is starting has a copy of the file.
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}
