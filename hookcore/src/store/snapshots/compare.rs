//! How a snapshot differs from what is on disk now.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::format::mode_of;
use super::objects::{copy_hashing, open_regular};
use super::{Content, Entry, Snapshot, Snapshots};
use crate::effects::{in_real_folder, real_path};
use crate::store::StoreError;
use crate::work::{self, Blob};

/// What restoring a snapshot, or a part of it, would do.
#[derive(Debug)]
#[non_exhaustive]
pub struct Restoration {
    /// The snapshot.
    pub snapshot: Snapshot,
    /// The files that are not as they were, by path.
    pub changes: Vec<Change>,
    /// Each folder's mode, for those that must be made again.
    pub(super) modes: HashMap<PathBuf, u32>,
    /// The folders that are wanted even if no file is restored into them.
    pub(super) folders: Vec<PathBuf>,
}

/// One file that is not as it was.
#[derive(Debug)]
#[non_exhaustive]
pub struct Change {
    /// Where it would be restored.
    pub path: PathBuf,
    /// What is there now.
    pub difference: Difference,
    pub(super) entry: Entry,
}

/// What has become of a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Difference {
    /// It is gone.
    Missing,
    /// It has other content, or is another kind of file.
    Content,
    /// Only its mode has changed.
    Mode,
    /// It can't be put back, for this reason.
    Blocked(String),
}

impl Change {
    /// The saved size.
    pub fn size(&self) -> u64 {
        self.entry.size
    }

    /// The saved mode.
    pub fn mode(&self) -> u32 {
        self.entry.mode
    }

    /// Where it pointed, if it was a symlink.
    pub fn link(&self) -> Option<&Path> {
        match &self.entry.content {
            Content::Link(target) => Some(target),
            _ => None,
        }
    }
}

impl Snapshots {
    /// Compares the files at or below `only`, or all if that is empty, with what is in their place or else in `to`.
    /// The paths are absolute.
    pub fn compare(&self, snapshot: &Snapshot, only: &[PathBuf], to: Option<&Path>) -> Result<Restoration, StoreError> {
        let entries = self.entries_of(snapshot)?;
        let mut wanted = Vec::new();
        for path in only {
            let mut spellings = [path.clone(), in_real_folder(path), real_path(path)].into_iter();
            let held = spellings.find(|path| entries.iter().any(|entry| entry.path.starts_with(path)));
            wanted.push(held.ok_or_else(|| {
                StoreError::Backend(format!("snapshot {} holds nothing at {}", snapshot.id, path.display()))
            })?);
        }
        let is_wanted = |entry: &Entry| wanted.is_empty() || wanted.iter().any(|path| entry.path.starts_with(path));
        let (folders, mut files): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| entry.content == Content::Folder);
        files.retain(is_wanted);

        let holds_all = |folder: &&Path| files.iter().all(|file| file.path.starts_with(folder));
        let base = snapshot.project().ancestors().find(holds_all).unwrap_or(Path::new(""));
        let to = to.map(real_path);
        let place = |path: &Path| match &to {
            None => Some(path.to_owned()),
            Some(to) => path.strip_prefix(base).ok().map(|rest| to.join(without_root(rest))),
        };
        let mut ways = Ways::default();
        let changes = files.iter().filter_map(|entry| {
            let path = place(&entry.path)?;
            let difference = ways.obstacle(&path).map(Difference::Blocked).or_else(|| self.difference(entry, &path))?;
            Some(Change { path, difference, entry: entry.clone() })
        });
        Ok(Restoration {
            snapshot: snapshot.clone(),
            changes: changes.collect(),
            modes: folders.iter().filter_map(|folder| Some((place(&folder.path)?, folder.mode))).collect(),
            folders: folders
                .iter()
                .filter(|folder| is_wanted(folder))
                .filter_map(|folder| place(&folder.path))
                .collect(),
        })
    }

    /// The saved bytes of a regular file.
    pub fn content(&self, change: &Change) -> io::Result<Vec<u8>> {
        self.bytes_of(&change.entry)
    }

    pub(crate) fn bytes_of(&self, entry: &Entry) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_out(entry, &mut bytes).map(|()| bytes)
    }

    pub(super) fn write_out(&self, entry: &Entry, mut output: impl Write) -> io::Result<()> {
        match &entry.content {
            Content::Object(hash) => self.objects.copy_to(hash, output),
            Content::Git { dir, id } => {
                let blob = work::read_blob(&Blob { git_dir: dir.0.clone(), id: id.clone() });
                output.write_all(&blob.map_err(|why| io::Error::other(format!("git held it as {id}, but {why}")))?)
            }
            Content::Link(_) | Content::Folder => Ok(()),
        }
    }

    /// None if `path` is as the entry says.
    pub(crate) fn difference(&self, entry: &Entry, path: &Path) -> Option<Difference> {
        let now = match fs::symlink_metadata(path) {
            Ok(now) => now,
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Some(Difference::Missing);
            }
            Err(error) => return Some(Difference::Blocked(error.to_string())),
        };
        match &entry.content {
            _ if now.is_dir() && !fs::read_dir(path).is_ok_and(|mut inside| inside.next().is_none()) => {
                Some(Difference::Blocked("a folder is in its place".into()))
            }
            _ if !(now.is_file() || now.is_symlink() || now.is_dir()) => {
                Some(Difference::Blocked("a device, pipe or socket is in its place".into()))
            }
            Content::Link(target) => {
                let is_same = fs::read_link(path).is_ok_and(|now| now.as_os_str() == target.as_os_str());
                (!is_same).then_some(Difference::Content)
            }
            _ if !self.has_same_bytes(entry, path, &now) => Some(Difference::Content),
            _ => (mode_of(&now) != entry.mode).then_some(Difference::Mode),
        }
    }

    fn has_same_bytes(&self, entry: &Entry, path: &Path, now: &Metadata) -> bool {
        let hash_now = || Some(copy_hashing(open_regular(path).ok()?, io::sink(), None).ok()?.0);
        let is_same = || match &entry.content {
            Content::Object(hash) => hash_now().as_ref() == Some(hash),
            _ => self.bytes_of(entry).is_ok_and(|bytes| hash_now() == Some(crate::config::sha256_hex(bytes))),
        };
        now.is_file() && now.len() == entry.size && (entry.is_untouched(now) || is_same())
    }
}

/// Files on several drives have no folder in common, so each drive becomes one.
fn without_root(path: &Path) -> PathBuf {
    use std::path::Component::{Normal, Prefix};
    let parts = path.components().filter_map(|part| match part {
        Normal(name) => Some(name.to_owned()),
        Prefix(drive) => Some(drive.as_os_str().to_string_lossy().replace(|c: char| !c.is_alphanumeric(), "").into()),
        _ => None,
    });
    parts.collect()
}

/// What stands in the way to each folder, looked up once.
#[derive(Default)]
struct Ways(HashMap<PathBuf, Option<String>>);

impl Ways {
    fn obstacle(&mut self, path: &Path) -> Option<String> {
        let folder = path.parent()?;
        let look = || {
            let obstacles = folder.ancestors().filter_map(|above| obstacle(above, fs::symlink_metadata(above).ok()?));
            obstacles.last()
        };
        self.0.entry(folder.to_owned()).or_insert_with(look).clone()
    }
}

fn obstacle(folder: &Path, found: Metadata) -> Option<String> {
    let kind = if found.is_symlink() { "a symlink" } else { "a file" };
    (!found.is_dir()).then(|| format!("{} is now {kind}", folder.display()))
}
