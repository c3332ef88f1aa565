//! Where symlinks lead. A file that is kept in a dotfiles folder can be changed at either end, or at any link between.

use std::path::{Path, PathBuf};

use crate::effects;

/// Linux gives up after as many.
const MAX_LINKS: usize = 40;
const MAX_ENTRIES: usize = 256;

/// The path, each link on its way and its end, which need not exist. For a folder, also where the links in it lead.
pub(super) fn reached_from(path: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(path).into_iter().flatten().take(MAX_ENTRIES).flatten();
    let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
    let mut reached = vec![path.to_owned()];
    reached.extend(chain(path).chain(links.flat_map(|link| chain(&link.path()))));
    reached.dedup();
    reached
}

/// The path with its folder resolved, and then each target in turn.
pub(super) fn chain(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let next = |link: &PathBuf| Some(in_real_folder(&link.parent()?.join(link.read_link().ok()?)));
    std::iter::successors(Some(in_real_folder(path)), next).take(MAX_LINKS)
}

fn in_real_folder(path: &Path) -> PathBuf {
    effects::in_real_folder(&absolute(path))
}

/// As the effects spell it, which on Windows `canonicalize` doesn't.
pub(super) fn real(path: &Path) -> PathBuf {
    effects::real_path(&absolute(path))
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned())
}
