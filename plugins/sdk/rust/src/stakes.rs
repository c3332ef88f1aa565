//! What stands to be lost: the state of files and commits, as the host found it.

use crate::guest::input;

/// Work that a git command would discard, and that exists nowhere else.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Loss {
    /// The first 100, as absolute paths.
    pub files: Vec<String>,
    /// The newest 100, each as its short id and its subject.
    pub commits: Vec<String>,
    /// Why there may be more, such as an earlier command of the same call.
    pub unknown: Option<String>,
}

impl Loss {
    /// Whether it is known that nothing would be lost.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.commits.is_empty() && self.unknown.is_none()
    }
}

/// A file's standing in git.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum FileStatus {
    /// Nothing is there.
    Missing,
    /// Tracked, and as in the commit that is checked out.
    Clean,
    /// Tracked, and changed since, whether staged or not.
    Changed,
    /// Also everything outside git.
    Untracked,
    /// Git is told to leave it out.
    Ignored,
    /// Its path isn't known, or its repository can't be read in time.
    #[default]
    Unknown,
}

impl FileStatus {
    pub(crate) fn of(status: input::FileStatus) -> Self {
        match status {
            input::FileStatus::Missing => Self::Missing,
            input::FileStatus::Clean => Self::Clean,
            input::FileStatus::Changed => Self::Changed,
            input::FileStatus::Untracked => Self::Untracked,
            input::FileStatus::Ignored => Self::Ignored,
            input::FileStatus::Unknown => Self::Unknown,
        }
    }
}
