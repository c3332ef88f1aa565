//! What is written down about a snapshot and its files.

use std::fs::Metadata;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::store::Time;

/// Some files as they were just before a call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Snapshot {
    /// Ten hex digits.
    pub id: String,
    /// When it was taken.
    pub time: Time,
    /// Why it was taken.
    pub reason: Reason,
    pub(super) project: Name,
    /// The call that followed, redacted and cut short.
    pub call: String,
    /// How many files and symlinks it holds.
    pub files: usize,
    /// Their size.
    pub bytes: u64,
    /// The object that lists its entries.
    pub(super) tree: String,
}

impl Snapshot {
    /// The project in which the call was made. Its files may be elsewhere.
    pub fn project(&self) -> &Path {
        &self.project
    }
}

/// Why a snapshot was taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Reason {
    /// There was no telling what the call would do. These are the first to be pruned.
    Precaution,
    /// The call would delete or overwrite these files.
    Named,
    /// The call did destroy them.
    Destroyed,
    /// An undo replaced them.
    Undo,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// Absolute, with no symlink before its last part.
    pub path: Name,
    pub mode: u32,
    pub size: u64,
    pub content: Content,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stamp: Option<Stamp>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Content {
    Object(String),
    Git { dir: Name, id: String },
    Link(Name),
    Folder,
}

/// A file's inode and times. While they and its size stay the same, so does its content.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamp(u64, Duration, Duration);

impl Stamp {
    pub(super) fn of(metadata: &Metadata) -> Option<Self> {
        let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            let changed = Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
            Some(Self(metadata.ino(), modified, changed))
        }
        #[cfg(not(unix))]
        Some(Self(0, modified, modified))
    }

    /// None for a file that changed so lately that another change could get the same times.
    pub(super) fn settled(metadata: &Metadata) -> Option<Self> {
        let stamp @ Self(_, _, changed) = Self::of(metadata)?;
        // FAT counts in steps of two seconds, and the others in the kernel's ticks.
        let tick = Duration::from_millis(if changed.subsec_nanos() % 10_000_000 == 0 { 2100 } else { 50 });
        (changed.checked_add(tick)? < SystemTime::now().duration_since(UNIX_EPOCH).ok()?).then_some(stamp)
    }
}

impl Entry {
    pub(super) fn is_untouched(&self, now: &Metadata) -> bool {
        self.stamp.is_some() && self.stamp == Stamp::of(now) && self.size == now.len()
    }
}

pub(super) fn mode_of(metadata: &Metadata) -> u32 {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777;
    #[cfg(not(unix))]
    return if metadata.permissions().readonly() { 0o444 } else { 0o644 };
}

/// A path, percent-encoded when written, since it need not be UTF-8.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Name(pub PathBuf);

impl Deref for Name {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');
        serializer.collect_str(&percent_encode(self.0.as_os_str().as_encoded_bytes(), ESCAPED))
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let bytes = percent_decode_str(&text);
        #[cfg(unix)]
        let path: std::ffi::OsString = std::os::unix::ffi::OsStringExt::from_vec(bytes.collect());
        #[cfg(not(unix))]
        let path = bytes.decode_utf8_lossy().into_owned();
        Ok(Self(path.into()))
    }
}
