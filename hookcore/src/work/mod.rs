//! What stands to be lost on disk: which files git holds, which it doesn't, and which are made again anyway.
//!
//! Repositories are only read. No program runs, so neither does a hook, a filter or an fsmonitor. Whatever can't be
//! established by the deadline is [`Unknown`]. Paths are absolute, and a symlink at their end is not followed.

mod content;
mod disk;
mod git;
mod rebuilt;
mod repository;
mod staged;
#[cfg(test)]
mod tests;
mod walk;
mod worker;

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::Instant;

pub(crate) use git::{Addition, Loss};
pub(crate) use rebuilt::is_rebuilt;
use worker::Worker;

pub(crate) type Known<T> = Result<T, Unknown>;

/// Why there is no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Unknown(String);

impl Unknown {
    fn because(why: &str) -> Self {
        Self(why.into())
    }

    fn late() -> Self {
        Self("looking at the files took too long".into())
    }

    fn reading(path: &Path, error: impl std::fmt::Display) -> Self {
        Self(format!("{} can't be read: {error}", path.display()))
    }
}

impl From<gix::Error> for Unknown {
    fn from(error: gix::Error) -> Self {
        Self(format!("the repository can't be read: {error}"))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Missing,
    /// As it is in the commit that is checked out.
    Clean,
    /// Tracked, and not as in that commit, be it staged or not.
    Changed,
    /// Also everything outside git.
    Untracked,
    Ignored,
}

/// What to list besides changed and untracked files.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Include {
    pub clean: bool,
    pub ignored: bool,
    /// Untracked or ignored files that tools make again.
    pub rebuilt: bool,
}

/// A regular file, a symlink, or a folder that can't be listed.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub path: PathBuf,
    pub status: Status,
    pub metadata: Metadata,
}

/// Content that a commit holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Blob {
    /// The folder that all worktrees of the repository share.
    pub git_dir: PathBuf,
    pub id: String,
}

/// One look at the disk. Each repository's index is read once, so make a new one for each event.
pub(crate) struct Work {
    worker: Worker,
}

impl Work {
    /// Costs nothing until it is asked something.
    pub fn until(deadline: Instant) -> Self {
        Self { worker: Worker::until(deadline) }
    }

    /// A folder is changed or untracked if a file in it is.
    pub fn status(&self, path: &Path) -> Known<Status> {
        let path = path.to_owned();
        self.worker.ask(move |disk| walk::status(disk, &crate::effects::in_real_folder(&path)))
    }

    /// The files at or below `path`, sorted. Submodules and nested repositories are entered, `.git` is not.
    pub fn files(&self, path: &Path, include: Include) -> Known<Vec<Entry>> {
        let path = path.to_owned();
        self.worker.ask(move |disk| walk::files(disk, &crate::effects::in_real_folder(&path), include))
    }

    /// The committed blob with exactly the bytes of this file. There is none for a file that git converts on checkout.
    pub fn blob_of(&self, path: &Path) -> Known<Option<Blob>> {
        let path = path.to_owned();
        self.worker.ask(move |disk| {
            let path = crate::effects::in_real_folder(&path);
            disk.repository(&path)?.map_or(Ok(None), |repository| content::blob_of(&repository, &path))
        })
    }
}

/// A file's bytes, or a symlink's target.
pub(crate) fn read_blob(blob: &Blob) -> Known<Vec<u8>> {
    let id =
        gix::ObjectId::from_hex(blob.id.as_bytes()).map_err(|_| Unknown(format!("`{}` is no blob id", blob.id)))?;
    Ok(repository::open(&blob.git_dir)?.find_blob(id)?.take_data())
}
