//! Saves the files that targets stand for, within the limits.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::gather::{Gap, Gathering};
use super::targets::{Reach, Risk, Target, Targets};
use crate::effects::Workspace;
use crate::store::snapshots::{Reason, Saving, Snapshot, Snapshots, Unsaved};

/// A precaution is taken before most commands, so it is kept quick: this long to look, and again to save.
const PRECAUTION_TIME: Duration = Duration::from_secs(4);
const PRECAUTION_FILES: usize = 20_000;
const PRECAUTION_FILE_BYTES: u64 = 100 << 20;
/// Files up to this size are likely to have been written by hand, so they go first.
const SMALL: u64 = 1 << 20;

pub(super) struct Keeper<'a> {
    store: &'a Snapshots,
    workspace: &'a Workspace,
    data_dir: &'a Path,
    deadline: Instant,
    /// Only sizes are checked.
    dry_run: bool,
    /// Begun with the first file.
    saving: Option<Result<Saving<'a>, Unsaved>>,
    seen: HashSet<PathBuf>,
    /// The files that would be lost, were it not for this snapshot.
    copied: Vec<(Risk, PathBuf)>,
    reason: Reason,
    gaps: Vec<Gap>,
}

pub(super) struct Kept {
    pub snapshot: Option<Snapshot>,
    /// Whether it holds anything that git doesn't.
    pub has_copies: bool,
    pub gaps: Vec<Gap>,
}

impl<'a> Keeper<'a> {
    pub fn new(
        store: &'a Snapshots,
        workspace: &'a Workspace,
        data_dir: &'a Path,
        deadline: Instant,
        dry_run: bool,
    ) -> Self {
        let (saving, seen, copied, gaps) = Default::default();
        Self { store, workspace, data_dir, deadline, dry_run, saving, seen, copied, reason: Reason::Precaution, gaps }
    }

    pub fn save_named(&mut self, targets: &Targets) {
        let mut gathering = Gathering::new(self.workspace, self.data_dir, self.deadline);
        let named = targets.targets.iter().rev().filter(|target| target.risk > Risk::Precaution);
        named.for_each(|target| gathering.gather(target));
        let mut files: Vec<_> = std::mem::take(&mut gathering.files).into_iter().collect();
        files.sort_by_key(|(_, found)| (Reverse(found.risk), found.metadata.len()));
        let mut room = self.store.limits.call_bytes;
        for (path, found) in files {
            let blob = gathering.blob_of(&path, &found);
            let (size, is_copied, deadline) = (found.metadata.len(), blob.is_none(), self.deadline);
            let saved = match room.checked_sub(if is_copied { size } else { 0 }) {
                Some(left) => {
                    self.with_saving(|saving| saving.add(&path, &found.metadata, blob, deadline)).map(|()| left)
                }
                None => Err(Unsaved::TooLarge),
            };
            self.seen.insert(path.clone());
            match saved {
                Ok(left) => {
                    (room, self.reason) = (left, Reason::Named);
                    self.copied.extend(is_copied.then_some((found.risk, path)));
                }
                Err(why) => {
                    self.gaps.extend(is_copied.then_some(Gap { risk: found.risk, path, size: Some(size), why }))
                }
            }
        }
        if let Some(Ok(saving)) = &mut self.saving {
            gathering.folders.iter().for_each(|folder| saving.add_folder(folder));
        }
        self.gaps.append(&mut gathering.gaps);
    }

    pub fn take_precautions(&mut self, targets: &Targets) {
        let (risk, mut room) = (Risk::Precaution, self.store.limits.precaution_bytes);
        let targets: Vec<&Target> = targets.targets.iter().filter(|target| target.risk == risk).collect();
        if targets.is_empty() || room == 0 {
            return;
        }
        let soon = |latest: Instant| latest.min(Instant::now() + PRECAUTION_TIME);
        let mut gathering = Gathering::new(self.workspace, self.data_dir, soon(self.deadline));
        let (projects, others): (Vec<_>, Vec<_>) = targets.into_iter().partition(|it| it.reach == Reach::Uncommitted);
        projects.iter().chain(&others).for_each(|target| gathering.gather(target));
        let mut files: Vec<_> = std::mem::take(&mut gathering.files).into_iter().collect();
        files.retain(|(path, found)| !self.seen.contains(path) && gathering.blob_of(path, found).is_none());
        files.sort_by_key(|(_, found)| (found.metadata.len() > SMALL, Reverse(found.metadata.modified().ok())));
        if !files.is_empty() && !projects.is_empty() {
            let built = self.with_saving(|saving| {
                saving.build_on_last();
                Ok(())
            });
            // Each file is about to fail for the same cause.
            built.ok();
        }

        let deadline = soon(self.deadline);
        for (count, (path, found)) in files.into_iter().enumerate() {
            let size = found.metadata.len();
            let saved = match size {
                _ if size > room.min(PRECAUTION_FILE_BYTES) => Err(Unsaved::TooLarge),
                _ if count >= PRECAUTION_FILES => Err(Unsaved::TooMany),
                _ => self.with_saving(|saving| saving.add(&path, &found.metadata, None, deadline)),
            };
            match saved {
                Ok(()) => {
                    room -= size;
                    self.copied.push((risk, path));
                }
                Err(why) => self.gaps.push(Gap { risk, path, size: Some(size), why }),
            }
        }
        self.gaps.append(&mut gathering.gaps);
    }

    fn with_saving(&mut self, act: impl FnOnce(&mut Saving<'a>) -> Result<(), Unsaved>) -> Result<(), Unsaved> {
        if self.dry_run {
            return Ok(());
        }
        let begin = || self.store.begin(self.workspace.project(), self.deadline).map_err(Unsaved::from);
        self.saving.get_or_insert_with(begin).as_mut().map_err(|why| why.clone()).and_then(act)
    }

    /// What couldn't be saved so far. No snapshot is made.
    pub fn into_gaps(self) -> Vec<Gap> {
        self.gaps
    }

    pub fn finish(self, call: impl FnOnce() -> String) -> Kept {
        let Self { saving, copied, reason, mut gaps, .. } = self;
        let has_copies = !copied.is_empty();
        let finished = saving.and_then(Result::ok).map_or(Ok(None), |saving| saving.finish(reason, &call()));
        let snapshot = finished.unwrap_or_else(|error| {
            let why = Unsaved::from(error);
            gaps.extend(copied.into_iter().map(|(risk, path)| Gap { risk, path, size: None, why: why.clone() }));
            None
        });
        Kept { snapshot, has_copies, gaps }
    }
}
