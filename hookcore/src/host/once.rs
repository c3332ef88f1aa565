//! Remembers what has happened before, across processes where the host has a data folder.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crate::config::sha256_hex;
use crate::store::files::{create_private_dir, private_options, remove_unused};

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const KEPT_IN_MEMORY: usize = 100_000;

pub(super) enum Once {
    InFolder(PathBuf),
    InMemory(Mutex<HashSet<String>>),
}

impl Once {
    pub(super) fn new(data_dir: Option<&Path>) -> Self {
        data_dir.map_or_else(|| Self::InMemory(Mutex::default()), |dir| Self::InFolder(dir.join("once")))
    }

    /// Whether there was a first time for `key`.
    pub(super) fn forget(&self, key: &str) -> bool {
        match self {
            Self::InMemory(seen) => seen.lock().unwrap_or_else(PoisonError::into_inner).remove(&sha256_hex(key)),
            Self::InFolder(folder) => std::fs::remove_file(folder.join(sha256_hex(key))).is_ok(),
        }
    }

    /// Whether this is the first time for `key`. An error means that the next time won't be known as the second.
    pub(super) fn first_time(&self, key: &str) -> io::Result<bool> {
        match self {
            Self::InMemory(seen) => {
                let mut seen = seen.lock().unwrap_or_else(PoisonError::into_inner);
                if seen.len() >= KEPT_IN_MEMORY {
                    seen.clear();
                }
                Ok(seen.insert(sha256_hex(key)))
            }
            Self::InFolder(folder) => {
                let marker = folder.join(sha256_hex(key));
                if marker.exists() {
                    return Ok(false);
                }
                create_private_dir(folder)?;
                remove_unused(folder, KEPT_FOR);
                match private_options().write(true).create_new(true).open(marker) {
                    Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
                    created => created.map(|_| true),
                }
            }
        }
    }
}
