//! The files that a git command would overwrite or delete, and that no commit holds.

use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;

use super::super::disk::{self, Disk};
use super::super::repository::Repository;
use super::super::{Include, Known, Status, Unknown, walk};
use super::earlier::Earlier;
use super::form::Clean;
use super::{Loss, history};
use crate::effects::{Certainty, Word, in_real_folder, real_path};

/// What no commit holds among the files that pathspecs select, or may select.
pub(super) fn selected(
    disk: &Disk,
    repository: &Repository,
    (folder, paths): (&Path, &[Word]),
    ignored: bool,
    earlier: &Earlier,
) -> Known<Vec<(PathBuf, Status)>> {
    let mut found = Vec::new();
    for word in paths {
        let is_magic = word.certainty == Certainty::Unknown || word.text.starts_with(':');
        let glob = glob::Pattern::new(&word.text.replace("**", "*")).ok().filter(|_| !is_magic);
        let glob = glob.filter(|_| word.text.contains(['*', '?', '[']) && !folder.join(&word.text).exists());
        let is_simple = !word.text.starts_with(['/', '.']);
        let start = match &glob {
            _ if is_magic => repository.root.clone(),
            Some(_) if is_simple => folder.to_owned(),
            Some(_) => repository.root.clone(),
            None => in_real_folder(&folder.join(&word.text)),
        };
        let on_disk = walk::files(disk, &start, Include { ignored, ..Include::default() })?;
        let mut all: Vec<_> = on_disk.into_iter().map(|entry| (entry.path, entry.status)).collect();
        all.retain(|(_, status)| match status {
            Status::Changed => !earlier.put_away.changed,
            Status::Untracked => !earlier.put_away.untracked,
            _ => true,
        });
        for path in earlier.written.iter().filter(|path| path.starts_with(&start) && path.starts_with(&repository.root))
        {
            let name = repository.name_of(path);
            let is_tracked =
                repository.position(name.as_bstr()).is_some() || !repository.below(name.as_bstr()).is_empty();
            all.push(match is_tracked {
                true => (path.clone(), Status::Changed),
                false if repository.ignores(name.as_bstr(), false)? => (path.clone(), Status::Ignored),
                false => (path.clone(), Status::Untracked),
            });
        }
        if let Some(glob) = glob.filter(|_| is_simple) {
            all.retain(|(path, _)| {
                path.strip_prefix(folder).is_ok_and(|rest| rest.ancestors().any(|it| glob.matches_path(it)))
            });
        }
        found.extend(all);
    }
    found.sort_by(|(one, _), (other, _)| one.cmp(other));
    found.dedup_by(|(one, _), (other, _)| one == other);
    Ok(found)
}

fn is_own(repository: &Repository, path: &Path) -> bool {
    disk::root_of(path) == Some(&repository.root)
}

pub(super) fn overwritten(
    disk: &Disk,
    repository: &Repository,
    folder: &Path,
    paths: &[Word],
    from: Option<&Word>,
    earlier: &Earlier,
) -> Known<Vec<PathBuf>> {
    let everything = [Word::literal(":/")];
    let paths = if paths.is_empty() { &everything } else { paths };
    let recurses = repository.git.config_snapshot().boolean("submodule.recurse") == Some(true);
    // An untracked file is in the way of one that the commit has.
    let tree = from
        .and_then(|from| repository.git.rev_parse_single(from.text.as_str()).ok()?.object().ok()?.peel_to_tree().ok());
    let is_in_the_way = |path: &Path| match (&tree, path.strip_prefix(&repository.root)) {
        (Some(tree), Ok(name)) => !matches!(tree.lookup_entry_by_path(name), Ok(None)),
        _ => false,
    };
    let mut lost = Vec::new();
    for (path, status) in selected(disk, repository, (folder, paths), false, earlier)? {
        repository.stop.check()?;
        let is_hit =
            status == Status::Changed || status == Status::Untracked && earlier.may_add || is_in_the_way(&path);
        lost.extend((is_hit && (recurses || is_own(repository, &path))).then_some(path));
    }
    Ok(lost)
}

pub(super) fn cleaned(
    disk: &Disk,
    repository: &Repository,
    folder: &Path,
    clean: &Clean,
    earlier: &Earlier,
) -> Known<Vec<PathBuf>> {
    if clean.repositories {
        return Err(Unknown::because("forced twice, it also deletes nested repositories"));
    }
    let here = [Word::literal(".")];
    let paths = if clean.paths.is_empty() { &here[..] } else { &clean.paths };
    let is_entered = |parent: &Path| {
        clean.folders || parent == folder || !repository.below(repository.name_of(parent).as_bstr()).is_empty()
    };
    let mut found = selected(disk, repository, (folder, paths), clean.ignored, earlier)?;
    found.retain(|(path, status)| {
        let is_hit = *status == Status::Untracked && clean.untracked || *status == Status::Ignored && clean.ignored;
        // Which folders `-x` enters depends on why their files are ignored.
        is_hit && is_own(repository, path) && (clean.ignored || path.parent().is_some_and(is_entered))
    });
    Ok(found.into_iter().map(|(path, _)| path).collect())
}

/// A worktree or a submodule.
pub(super) fn removed(
    disk: &Disk,
    repository: &Repository,
    folder: &Path,
    named: &Word,
    earlier: &Earlier,
    loss: &mut Loss,
) -> Known<()> {
    if !named.is_literal() {
        return Err(Unknown(format!("`{named}` is only known at run time")));
    }
    let mut place = real_path(&folder.join(&named.text));
    if !place.exists() {
        // The end of a worktree's path is enough for git.
        let worktrees = repository.git.worktrees().map_err(|error| Unknown::reading(&repository.root, error))?;
        let found =
            worktrees.iter().filter_map(|worktree| worktree.base().ok()).find(|base| base.ends_with(&named.text));
        place = found.map_or(place, |base| real_path(&base));
    }
    for entry in walk::files(disk, &place, Include { ignored: true, ..Include::default() })? {
        if entry.status == Status::Ignored { &mut loss.ignored } else { &mut loss.files }.push(entry.path);
    }
    loss.files.extend(earlier.written.iter().filter(|path| path.starts_with(&place)).cloned());
    if disk::is_root(&place) {
        loss.commits.extend(history::detached(&*disk.open(&place)?)?);
    }
    Ok(())
}
