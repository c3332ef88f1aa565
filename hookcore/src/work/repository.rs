//! One worktree: its index, how that differs from the commit, and what it ignores.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::path::{Path, PathBuf};

use gix::bstr::{BStr, BString, ByteSlice};
use gix::index::entry::Mode;
use gix::worktree::stack::state::ignore::Source;

use super::staged::Staged;
use super::worker::Stop;
use super::{Known, Unknown};

pub(super) struct Repository {
    pub git: gix::Repository,
    pub root: PathBuf,
    pub index: gix::index::File,
    pub stop: Stop,
    /// Whether the file system keeps the executable bit.
    pub has_modes: bool,
    staged: OnceCell<Known<Staged>>,
    ignores: RefCell<Option<gix::worktree::Stack>>,
}

/// The hook's own `GIT_*` variables say nothing about the call, so they are left out.
pub(super) fn open(path: &Path) -> Known<gix::Repository> {
    let mut permissions = gix::open::Permissions::secure();
    permissions.config.env = false;
    permissions.env.git_prefix = gix::sec::Permission::Deny;
    gix::open::Options::default().permissions(permissions).open(path).map_err(|error| Unknown::reading(path, error))
}

impl Repository {
    pub fn at(root: &Path, stop: Stop) -> Known<Self> {
        let git = open(root)?;
        let config = git.config_snapshot();
        if config.string("extensions.refStorage").is_some_and(|format| format.as_bytes() != b"files") {
            return Err(Unknown::reading(root, "its refs are kept in a reftable"));
        }
        if git.workdir().map(crate::effects::real_path).as_deref() != Some(root) {
            return Err(Unknown::reading(root, "its repository is bare, or has its worktree elsewhere"));
        }
        let has_modes = cfg!(unix) && config.boolean("core.fileMode") != Some(false);
        // Git doesn't verify the checksum either, which would take longer than the rest.
        let options = gix::index::decode::Options { thread_limit: Some(1), ..Default::default() };
        let index = gix::index::File::at_or_default(git.index_path(), git.object_hash(), true, options)?;
        let (staged, ignores) = Default::default();
        Ok(Self { git, root: root.to_owned(), index, stop, has_modes, staged, ignores })
    }

    /// A path in this worktree as git spells it. The root is empty.
    pub fn name_of(&self, path: &Path) -> BString {
        let names = path.strip_prefix(&self.root).into_iter().flatten().map(|name| name.as_encoded_bytes());
        gix::bstr::join("/", names).into()
    }

    /// Where a file is in the index.
    pub fn position(&self, name: &BStr) -> Option<usize> {
        let entries = self.index.entries();
        let at = entries.partition_point(|entry| entry.path(&self.index) < name);
        entries.get(at).filter(|entry| entry.path(&self.index) == name).map(|_| at)
    }

    /// Where the files of a folder are in the index.
    pub fn below(&self, folder: &BStr) -> Range<usize> {
        let entries = self.index.entries();
        if folder.is_empty() {
            return 0..entries.len();
        }
        let first_from = |byte: u8| {
            let bound = [folder.as_bytes(), &[byte]].concat();
            entries.partition_point(|entry| entry.path(&self.index) < bound.as_bstr())
        };
        first_from(b'/')..first_from(b'/' + 1)
    }

    pub fn staged(&self) -> Known<&Staged> {
        self.staged.get_or_init(|| Staged::of(self)).as_ref().map_err(Unknown::clone)
    }

    pub fn ignores(&self, name: &BStr, is_folder: bool) -> Known<bool> {
        if name.is_empty() {
            return Ok(false);
        }
        let mut kept = self.ignores.borrow_mut();
        let stack = match &mut *kept {
            Some(stack) => stack,
            none => none.insert(self.git.excludes(&self.index, None, Source::default())?.detach()),
        };
        let mode = if is_folder { Mode::DIR } else { Mode::FILE };
        let found = stack.at_entry(name, Some(mode), &self.git.objects);
        Ok(found.map_err(|error| Unknown(format!("the ignore rules for {name} can't be read: {error}")))?.is_excluded())
    }
}
