//! Keeps the store within its age and size.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::objects::publish;
use super::{Content, DAY, PATIENCE, Reason, Snapshot, Snapshots, entries};
use crate::store::{StoreError, Time, files};

/// After a longer gap since the last pruning, the clock is believed only once a later reading agrees.
const BELIEVABLE_GAP: Duration = Duration::from_secs(7 * 24 * 3600);
const PRECAUTIONS_PER_PROJECT: usize = 200;
/// Bounds the time that pruning takes: older precautions go once those kept list so many files.
const PRECAUTION_FILES: usize = 1_000_000;
const SAVES_BETWEEN_PRUNINGS: usize = 500;

/// What a pruning did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Pruned {
    /// How many snapshots went.
    pub removed: usize,
    /// How many are left.
    pub kept: usize,
    /// The size of those on disk.
    pub bytes: u64,
}

impl Snapshots {
    /// Removes the snapshots that are past the limits or `unwanted`, and the contents that only they held.
    pub fn prune(&self, unwanted: impl Fn(&Snapshot) -> bool) -> Result<Pruned, StoreError> {
        let _lock = self.lock(File::try_lock, Instant::now() + PATIENCE)?;
        let now = Time::now();
        self.sweep(now, |snapshot| now.since(snapshot.time) > self.limits.keep || unwanted(snapshot))
    }

    /// Prunes daily, and whenever the store is too large. While others are saving, it leaves that to a later call.
    pub(crate) fn prune_if_due(&self, now: Time) -> Result<(), StoreError> {
        let usage = self.usage();
        let Some(&(last, _)) = usage.first() else { return Ok(()) };
        let is_due = last > now
            || now.since(last) > self.limits.keep.min(DAY)
            || usage.len() > SAVES_BETWEEN_PRUNINGS
            || usage.iter().fold(0, |sum: u64, (_, bytes)| sum.saturating_add(*bytes)) > self.limits.total_bytes;
        if is_due {
            let _lock = self.lock(File::try_lock, Instant::now())?;
            let believed = if now.since(last) > BELIEVABLE_GAP { last } else { now };
            self.sweep(now, |snapshot| believed.since(snapshot.time) > self.limits.keep)?;
        }
        Ok(())
    }

    /// Notes that a save has added so much.
    pub(super) fn count(&self, bytes: u64) -> io::Result<()> {
        let mut usage = files::private_options().append(true).create(true).open(self.folder.join("usage"))?;
        usage.write_all(usage_line(Time::now(), bytes).as_bytes())
    }

    fn usage(&self) -> Vec<(Time, u64)> {
        let text = fs::read(self.folder.join("usage")).unwrap_or_default();
        let parse = |line: &str| {
            let (time, bytes) = line.split_once(' ')?;
            Some((Time::from_millis(time.parse().ok()?), bytes.parse().ok()?))
        };
        String::from_utf8_lossy(&text).lines().filter_map(parse).collect()
    }

    fn sweep(&self, now: Time, unwanted: impl Fn(&Snapshot) -> bool) -> Result<Pruned, StoreError> {
        let mut sizes = HashMap::new();
        for folder in entries(&self.objects.folder)?.iter().filter(|folder| folder.is_dir()) {
            for object in entries(folder)? {
                let size = fs::metadata(&object).map_err(StoreError::at(&object))?.len();
                sizes.insert(object, size);
            }
        }
        let all = self.list()?;
        let count = all.len();
        let mut kept = HashSet::new();
        let (mut needed, mut bytes) = (HashSet::new(), 0);
        // A tenth is left free, or a full store would be pruned on every call.
        let room = self.limits.total_bytes - self.limits.total_bytes / 10;
        for snapshot in by_worth(all.into_iter().filter(|snapshot| !unwanted(snapshot))) {
            let Some(mut objects) = self.objects_of(&snapshot)? else { continue };
            objects.retain(|object| !needed.contains(object));
            let more: u64 = objects.iter().filter_map(|object| sizes.get(object)).sum();
            if kept.is_empty() || more == 0 || bytes + more <= room {
                bytes += more;
                needed.extend(objects);
                kept.insert(self.file_of(&snapshot.id));
            }
        }

        let snapshots = entries(&self.folder.join("list"))?.into_iter().filter(|file| !kept.contains(file));
        let objects = sizes.into_keys().filter(|object| !needed.contains(object));
        for file in snapshots.chain(objects).chain(entries(&self.objects.partial)?) {
            remove(&file)?;
        }
        files::remove_unused(&self.folder.join("notes"), DAY);
        files::remove_unused(&self.folder.join("latest"), self.limits.keep);
        let usage = self.objects.partial().and_then(|mut file| {
            file.write_all(usage_line(now, bytes).as_bytes())?;
            publish(file, &self.folder.join("usage"))
        });
        usage.map_err(StoreError::at(&self.folder))?;
        Ok(Pruned { removed: count.saturating_sub(kept.len()), kept: kept.len(), bytes })
    }

    /// None if its list of files is damaged, which leaves nothing to restore.
    fn objects_of(&self, snapshot: &Snapshot) -> Result<Option<HashSet<PathBuf>>, StoreError> {
        let tree = self.objects.path(&snapshot.tree);
        let entries = match self.tree(snapshot) {
            Err(error) if error.kind() == ErrorKind::InvalidData => return Ok(None),
            entries => entries.map_err(StoreError::at(&tree))?,
        };
        let contents = entries.iter().filter_map(|entry| match &entry.content {
            Content::Object(hash) => Some(self.objects.path(hash)),
            _ => None,
        });
        Ok(Some(contents.chain([tree]).collect()))
    }
}

/// The newest snapshot, then those of files that were known to be at stake, then precautions.
fn by_worth(newest_first: impl Iterator<Item = Snapshot>) -> Vec<Snapshot> {
    let (mut in_project, mut files) = (HashMap::new(), 0);
    let is_affordable = |snapshot: &Snapshot| {
        if snapshot.reason != Reason::Precaution {
            return true;
        }
        let count = in_project.entry(snapshot.project().to_owned()).or_insert(0);
        *count += 1;
        files += if *count <= PRECAUTIONS_PER_PROJECT { snapshot.files } else { 0 };
        *count == 1 || (*count <= PRECAUTIONS_PER_PROJECT && files <= PRECAUTION_FILES)
    };
    let mut snapshots: Vec<_> = newest_first.filter(is_affordable).collect();
    let others = snapshots.get_mut(1..).unwrap_or_default();
    others.sort_by_key(|snapshot| snapshot.reason == Reason::Precaution);
    snapshots
}

fn usage_line(time: Time, bytes: u64) -> String {
    format!("{} {bytes}\n", time.millis())
}

fn remove(file: &Path) -> Result<(), StoreError> {
    match fs::remove_file(file) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(StoreError::at(file)(error)),
        _ => Ok(()),
    }
}
