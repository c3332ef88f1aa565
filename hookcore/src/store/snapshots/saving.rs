//! Takes one snapshot.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File, Metadata};
use std::io::{self, Cursor, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::format::{Stamp, mode_of};
use super::objects::open_regular;
use super::{Content, Entry, Name, PATIENCE, Reason, Snapshot, Snapshots, read_json};
use crate::config::sha256_hex;
use crate::store::{StoreError, Time};
use crate::work::Blob;

/// Why a file is not in a snapshot.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unsaved {
    #[error("too large")]
    TooLarge,
    #[error("too many files")]
    TooMany,
    #[error("out of time")]
    OutOfTime,
    #[error("the disk is full")]
    DiskFull,
    #[error("{0}")]
    Failed(String),
}

impl From<io::Error> for Unsaved {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::TimedOut => Self::OutOfTime,
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::DiskFull,
            _ => Self::Failed(error.to_string()),
        }
    }
}

impl From<StoreError> for Unsaved {
    fn from(error: StoreError) -> Self {
        match &error {
            StoreError::File { cause, .. } if Self::from(io::Error::from(cause.kind())) == Self::DiskFull => {
                Self::DiskFull
            }
            _ => Self::Failed(error.to_string()),
        }
    }
}

/// A snapshot in the making. Nothing is pruned while it lives.
pub(crate) struct Saving<'a> {
    store: &'a Snapshots,
    _lock: super::Lock,
    project: &'a Path,
    /// Whether this snapshot builds on the project's last such one, and the next on it.
    incremental: bool,
    previous: Option<Snapshot>,
    known: HashMap<PathBuf, Entry>,
    entries: BTreeMap<PathBuf, Entry>,
    added: u64,
}

impl Snapshots {
    pub(crate) fn begin<'a>(&'a self, project: &'a Path, deadline: Instant) -> Result<Saving<'a>, StoreError> {
        Ok(Saving {
            store: self,
            _lock: self.lock(File::try_lock_shared, deadline)?,
            project,
            incremental: false,
            previous: None,
            known: HashMap::new(),
            entries: BTreeMap::new(),
            added: 0,
        })
    }

    /// Sets apart the files of `whole` that its call changed, so that they can be restored alone and are kept longer.
    pub(crate) fn single_out(
        &self,
        whole: &Snapshot,
        destroyed: &[Entry],
        deadline: Instant,
    ) -> Result<Snapshot, StoreError> {
        let mut saving = self.begin(whole.project(), deadline)?;
        let is_whole = destroyed.len() == whole.files;
        let folders = self.entries_of(whole)?.into_iter().filter(|entry| entry.content == Content::Folder);
        saving.entries = folders.chain(destroyed.iter().cloned()).map(|entry| (entry.path.0.clone(), entry)).collect();
        let id = if is_whole { whole.id.clone() } else { new_id() };
        let snapshot = saving.describe(Reason::Destroyed, &whole.call).map(|snapshot| Snapshot { id, ..snapshot });
        snapshot.and_then(|snapshot| saving.publish(snapshot)).map_err(StoreError::at(&self.folder))
    }
}

impl Saving<'_> {
    /// Has files that are untouched since the project's last such snapshot taken from that, unread.
    pub fn build_on_last(&mut self) {
        self.incremental = true;
        let id = read_json::<String>(&self.pointer()).ok().flatten();
        self.previous = id.and_then(|id| read_json(&self.store.file_of(&id)).ok()?);
        let entries = self.previous.iter().flat_map(|previous| self.store.tree(previous)).flatten();
        self.known = entries.map(|entry| (entry.path.0.clone(), entry)).collect();
    }

    /// Adds a regular file or a symlink, and the modes of the folders above it. With a blob, nothing is copied.
    pub fn add(&mut self, path: &Path, found: &Metadata, blob: Option<Blob>, deadline: Instant) -> Result<(), Unsaved> {
        let stamp = Stamp::settled(found);
        let read = match blob {
            _ if found.is_symlink() => fs::read_link(path).map(|target| (Content::Link(Name(target)), found.len())),
            Some(Blob { git_dir, id }) => Ok((Content::Git { dir: Name(git_dir), id }, found.len())),
            None => self.copy(path, found, deadline),
        };
        let (content, size) = match read {
            Err(error) if error.kind() == ErrorKind::NotFound && fs::symlink_metadata(path).is_err() => return Ok(()),
            read => read?,
        };
        let entry = Entry { path: Name(path.to_owned()), mode: mode_of(found), size, content, stamp };
        self.entries.insert(path.to_owned(), entry);
        path.parent().into_iter().for_each(|parent| self.add_folder(parent));
        Ok(())
    }

    fn copy(&mut self, path: &Path, found: &Metadata, deadline: Instant) -> io::Result<(Content, u64)> {
        if let Some(known) = self.known.remove(path).filter(|known| known.is_untouched(found))
            && matches!(&known.content, Content::Object(hash) if self.store.objects.has(hash))
        {
            return Ok((known.content, known.size));
        }
        if Instant::now() >= deadline {
            return Err(ErrorKind::TimedOut.into());
        }
        let mut file = open_regular(path)?;
        let size = file.metadata()?.len();
        let stored = self.store.objects.store(&mut file, size, deadline)?;
        self.added += stored.added;
        Ok((Content::Object(stored.hash), stored.size))
    }

    /// Notes that a folder exists, with its mode and those of the folders above it.
    pub fn add_folder(&mut self, path: &Path) {
        for folder in path.ancestors() {
            if self.entries.contains_key(folder) {
                break;
            }
            let Some(found) = fs::symlink_metadata(folder).ok().filter(Metadata::is_dir) else { break };
            let (path, mode) = (Name(folder.to_owned()), mode_of(&found));
            self.entries
                .insert(folder.to_owned(), Entry { path, mode, size: 0, content: Content::Folder, stamp: None });
        }
    }

    /// None if it would hold no file.
    pub fn finish(mut self, reason: Reason, call: &str) -> Result<Option<Snapshot>, StoreError> {
        if self.files().next().is_none() {
            return Ok(None);
        }
        let at = StoreError::at(&self.store.folder);
        let mut snapshot = self.describe(reason, call).map_err(&at)?;
        // The call before changed nothing, so its snapshot is now this call's.
        let repeated =
            self.previous.take().filter(|last| last.reason == Reason::Precaution && last.tree == snapshot.tree);
        match repeated {
            Some(last) => snapshot.id = last.id,
            None if self.incremental => self.store.write_json(&self.pointer(), &snapshot.id).map_err(&at)?,
            None => {}
        }
        self.publish(snapshot).map(Some).map_err(at)
    }

    fn describe(&mut self, reason: Reason, call: &str) -> io::Result<Snapshot> {
        let json = serde_json::to_vec(&self.entries.values().collect::<Vec<_>>())?;
        let size = json.len() as u64;
        let tree = self.store.objects.store(&mut Cursor::new(json), size, Instant::now() + PATIENCE)?;
        self.added += tree.added;
        Ok(Snapshot {
            id: new_id(),
            time: Time::now(),
            reason,
            project: Name(self.project.to_owned()),
            call: call.to_owned(),
            files: self.files().count(),
            bytes: self.files().map(|entry| entry.size).sum(),
            tree: tree.hash,
        })
    }

    fn publish(&self, snapshot: Snapshot) -> io::Result<Snapshot> {
        self.store.write_json(&self.store.file_of(&snapshot.id), &snapshot)?;
        Ok(snapshot)
    }

    fn files(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values().filter(|entry| entry.content != Content::Folder)
    }

    fn pointer(&self) -> PathBuf {
        self.store.folder.join("latest").join(sha256_hex(self.project.as_os_str().as_encoded_bytes()))
    }
}

impl Drop for Saving<'_> {
    fn drop(&mut self) {
        // Should this fail, the daily pruning finds the true size.
        self.store.count(self.added).ok();
    }
}

fn new_id() -> String {
    uuid::Uuid::new_v4().simple().to_string().chars().take(10).collect()
}
