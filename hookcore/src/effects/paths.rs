//! Resolves paths as the kernel would, including those that don't exist yet.

use std::fs;
use std::path::{Component, Path, PathBuf};

/// Linux gives up after as many.
const MAX_LINKS: usize = 40;

pub(super) struct Resolved {
    pub path: PathBuf,
    /// None if nothing is there.
    pub kind: Option<fs::FileType>,
    pub through_link: bool,
}

/// An absolute `path` with `..` and symlinks resolved.
pub(crate) fn real(path: &Path) -> PathBuf {
    let folded = path.to_str().filter(|_| cfg!(windows)).map(super::windows::folded);
    resolve(Path::new(""), folded.as_ref().map_or(path, Path::new), true).path
}

/// The same, but a symlink at its very end is not followed.
#[cfg(feature = "host")]
pub(crate) fn in_real_folder(path: &Path) -> PathBuf {
    path.parent().zip(path.file_name()).map_or_else(|| real(path), |(folder, name)| real(folder).join(name))
}

/// Walks `path` from `base`, which must be real already. Costs one `lstat` for each part that exists.
pub(super) fn resolve(base: &Path, path: &Path, follow_last: bool) -> Resolved {
    let mut resolved = Resolved { path: base.to_owned(), kind: None, through_link: false };
    walk(&mut resolved, path, follow_last, &mut { MAX_LINKS });
    resolved
}

fn walk(at: &mut Resolved, path: &Path, follow_last: bool, links_left: &mut usize) {
    let mut missing = 0_usize;
    let mut looked = false;
    let mut parts = path.components().peekable();
    while let Some(part) = parts.next() {
        match part {
            Component::CurDir => {}
            Component::Prefix(_) | Component::RootDir => at.path.push(part),
            Component::ParentDir => {
                at.path.pop();
                missing = missing.saturating_sub(1);
                looked = false;
            }
            Component::Normal(name) => {
                at.path.push(name);
                looked = true;
                at.kind = if missing == 0 { kind_of(&at.path) } else { None };
                let follow = follow_last || parts.peek().is_some();
                if follow && at.kind.is_some_and(|kind| kind.is_symlink()) {
                    follow_link(at, links_left);
                }
                missing += usize::from(at.kind.is_none());
            }
        }
    }
    if !looked {
        at.kind = kind_of(&at.path);
    }
}

fn follow_link(at: &mut Resolved, links_left: &mut usize) {
    // These name the files of whoever looks, which would be us and not the command.
    let per_process = ["/proc", "/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr"];
    if *links_left == 0 || per_process.iter().any(|folder| at.path.starts_with(folder)) {
        return;
    }
    if let Ok(target) = fs::read_link(&at.path) {
        *links_left -= 1;
        at.path.pop();
        at.through_link = true;
        walk(at, &target, true, links_left);
    }
}

fn kind_of(path: &Path) -> Option<fs::FileType> {
    fs::symlink_metadata(path).ok().map(|found| found.file_type())
}
