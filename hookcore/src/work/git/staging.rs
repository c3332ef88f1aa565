//! The files that `git add` and `git commit` would take in.

use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;

use super::super::disk::{self, Disk};
use super::super::{Known, Status, Work};
use super::earlier::Earlier;
use super::files;
use super::line::Line;
use crate::effects::{Effects, Word};
use crate::store::files::read_limited;

/// The content of further files, and of larger ones, isn't read.
const MAX_READ: usize = 200;
const MAX_BYTES: u64 = 256 << 10;

pub(crate) struct Addition {
    pub path: PathBuf,
    /// What the commit that is checked out has there. None for a new file.
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
}

impl Work {
    /// A command whose repository can't be read adds nothing.
    pub fn added_by(&self, effects: &Effects) -> Vec<Addition> {
        let mut all = Vec::new();
        for (index, line) in effects.commands.iter().enumerate().filter_map(|(at, it)| Some((at, Line::of(it)?))) {
            let untracked = match line.verbs().0 {
                _ if line.has("--dry-run") => continue,
                "add" | "stage" if line.has("-n") => continue,
                "add" | "stage" if !line.operands().is_empty() || line.has("-A --all -u --update") => {
                    !line.has("-u --update")
                }
                "commit" if line.has("-a --all") || !line.operands().is_empty() => false,
                _ => continue,
            };
            let Ok(folder) = line.folder() else { continue };
            let paths = Some(line.operands()).filter(|paths| !paths.is_empty()).unwrap_or(vec![Word::literal(":/")]);
            let (forced, earlier) = (untracked && line.has("-f --force"), Earlier::of(effects, index, &folder));
            let found = self.worker.ask(move |disk| additions(disk, (&folder, &paths), (untracked, forced), &earlier));
            all.extend(found.unwrap_or_default());
        }
        all
    }
}

fn additions(
    disk: &Disk,
    (folder, paths): (&Path, &[Word]),
    (untracked, ignored): (bool, bool),
    earlier: &Earlier,
) -> Known<Vec<Addition>> {
    let Some(repository) = disk.repository(folder)? else { return Ok(Vec::new()) };
    let (excluded, paths): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|word| exclusion(word).is_some());
    let excluded: Vec<_> = excluded.iter().filter_map(|word| glob::Pattern::new(exclusion(word)?).ok()).collect();
    let is_excluded = |path: &Path| {
        let mut names = path.strip_prefix(folder).into_iter().flat_map(Path::ancestors);
        names.any(|name| excluded.iter().any(|glob| glob.matches_path(name)))
    };
    let mut found = files::selected(disk, &repository, (folder, &paths), ignored, earlier)?;
    found.retain(|(path, status)| {
        let is_taken = *status == Status::Changed || untracked && (*status == Status::Untracked || ignored);
        is_taken && !is_excluded(path) && disk::root_of(path) == Some(&repository.root)
    });
    let tree = repository.git.head_tree().ok();
    let committed = |path: &Path| {
        let name = repository.name_of(path);
        Some(tree.as_ref()?.lookup_entry_by_path(name.to_path().ok()?).ok()??.object().ok()?.detach().data)
    };
    let addition = |(count, (path, status)): (usize, (PathBuf, Status))| {
        let new = (count < MAX_READ && !path.is_symlink()).then(|| read_limited(&path, MAX_BYTES).ok()).flatten();
        let old = (status == Status::Changed).then(|| new.as_ref().map_or(Some(Vec::new()), |_| committed(&path)));
        Addition { old: old.flatten(), new: new.unwrap_or_default(), path }
    };
    Ok(found.into_iter().enumerate().map(addition).collect())
}

fn exclusion(word: &Word) -> Option<&str> {
    [":!", ":^", ":(exclude)"].iter().find_map(|start| word.text.strip_prefix(start))
}
