//! How the index differs from the commit that is checked out.

use gix::ObjectId;
use gix::bstr::{BStr, BString, ByteSlice};
use gix::index::entry::{Flags, Mode};

use super::Known;
use super::repository::Repository;

pub(super) struct Staged {
    /// For each entry of the index, whether the commit has the same.
    committed: Vec<bool>,
}

impl Staged {
    pub fn of(repository: &Repository) -> Known<Self> {
        let index = &repository.index;
        let mut committed = vec![false; index.entries().len()];
        let mut folders: Vec<(BString, ObjectId, _)> = Vec::new();
        if !repository.git.head()?.is_unborn() {
            folders.push((BString::default(), repository.git.head_tree_id()?.detach(), index.tree()));
        }
        while let Some((folder, id, cached)) = folders.pop() {
            repository.stop.check()?;
            let range = repository.below(folder.as_bstr());
            // The index remembers the tree of each folder in which nothing was staged since.
            if range.is_empty() || cached.is_some_and(|tree| tree.num_entries.is_some() && tree.id == id) {
                committed.get_mut(range).unwrap_or_default().fill(true);
                continue;
            }
            let tree = repository.git.find_tree(id)?;
            for item in tree.decode()?.entries {
                let name = joined(folder.as_bstr(), item.filename);
                if item.mode.is_tree() {
                    let child =
                        cached.and_then(|tree| tree.children.iter().find(|child| *child.name == **item.filename));
                    folders.push((name, item.oid.to_owned(), child));
                } else if let Some(at) = repository.position(name.as_bstr())
                    && let (Some(entry), Some(same)) = (index.entries().get(at), committed.get_mut(at))
                {
                    *same = entry.id == item.oid
                        && entry.mode == Mode::from(item.mode)
                        && !entry.flags.intersects(Flags::STAGE_MASK | Flags::INTENT_TO_ADD);
                }
            }
        }
        Ok(Self { committed })
    }

    pub fn differs(&self, position: usize) -> bool {
        self.committed.get(position) != Some(&true)
    }
}

pub(super) fn joined(folder: &BStr, name: &[u8]) -> BString {
    if folder.is_empty() { name.into() } else { [folder.as_bytes(), b"/", name].concat().into() }
}
