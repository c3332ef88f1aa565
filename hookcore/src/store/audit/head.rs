//! The `head` file: where the chain ends, and the lock that writers take turns on.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::chain::Link;
use super::record::FORMAT_VERSION;
use crate::store::{StoreError, Time, files};

/// One write of a fixed size within a sector: a kill can't tear it, and a full disk needn't find room for it.
const SIZE: usize = 512;
/// A writer holds the lock for one write, so only a stopped process makes anyone wait this long.
pub(super) const LOCK_WAIT: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Head {
    pub v: u32,
    /// The number of the file being written, when it was begun, and its length after `last`.
    pub file: u64,
    pub begun: Time,
    pub length: u64,
    pub last: Link,
    /// Files up to this number were pruned, and records up to this one with them.
    pub pruned_file: u64,
    pub pruned_seq: u64,
}

/// The open head file. The lock goes when it is dropped, or when the process dies.
pub(super) struct HeadFile {
    file: File,
    path: PathBuf,
}

impl HeadFile {
    pub fn lock_to_write(folder: &Path, deadline: Instant) -> Result<Self, StoreError> {
        let path = folder.join("head");
        let open = || files::private_options().read(true).write(true).create(true).truncate(false).open(&path);
        let file = match open() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                files::create_private_dir(folder).and_then(|()| open())
            }
            opened => opened,
        };
        let file = file.and_then(|file| wait_for(file, File::try_lock, deadline)).map_err(StoreError::at(&path))?;
        Ok(Self { file, path })
    }

    /// The head as it is now; none if it is missing or damaged.
    pub fn snapshot(folder: &Path) -> Result<Option<Head>, StoreError> {
        let path = folder.join("head");
        match File::open(&path).and_then(|file| wait_for(file, File::try_lock_shared, Instant::now() + LOCK_WAIT)) {
            Ok(file) => Self { file, path }.read(),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(StoreError::at(&path)(error)),
        }
    }

    pub fn read(&mut self) -> Result<Option<Head>, StoreError> {
        #[derive(Deserialize)]
        struct Versioned {
            v: u32,
        }
        let mut bytes = Vec::with_capacity(SIZE);
        (&self.file).take(SIZE as u64).read_to_end(&mut bytes).map_err(StoreError::at(&self.path))?;
        match serde_json::from_slice::<Head>(&bytes) {
            Ok(head) if head.v == FORMAT_VERSION => Ok(Some(head)),
            _ => match serde_json::from_slice(&bytes) {
                Ok(Versioned { v }) if v > FORMAT_VERSION => Err(newer_format(&self.path, v)),
                _ => Ok(None),
            },
        }
    }

    pub fn write(&mut self, head: &Head) -> Result<(), StoreError> {
        let mut write = || {
            let mut bytes = serde_json::to_vec(head)?;
            bytes.resize(SIZE, b' ');
            self.file.rewind()?;
            self.file.write_all(&bytes)
        };
        write().map_err(StoreError::at(&self.path))
    }

    pub fn sync(&self) -> Result<(), StoreError> {
        self.file.sync_data().map_err(StoreError::at(&self.path))
    }
}

pub(super) fn newer_format(path: &Path, found: u32) -> StoreError {
    StoreError::NewerFormat { place: path.display().to_string(), found: found.into(), known: FORMAT_VERSION.into() }
}

fn wait_for(file: File, try_lock: fn(&File) -> Result<(), TryLockError>, deadline: Instant) -> io::Result<File> {
    let mut pause = Duration::from_micros(50);
    loop {
        match try_lock(&file) {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if Instant::now() >= deadline => {
                return Err(io::Error::new(ErrorKind::TimedOut, "another process keeps it locked"));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(pause),
        }
        pause = (pause * 2).min(Duration::from_millis(5));
    }
}

impl Drop for HeadFile {
    /// A child forked by another thread shares the descriptor until it execs, and would hold the lock that long.
    fn drop(&mut self) {
        self.file.unlock().ok();
    }
}
