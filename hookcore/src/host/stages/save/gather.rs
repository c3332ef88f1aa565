//! Finds the files that targets stand for. Where git can't be asked, nothing is taken to be in it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::targets::{Reach, Risk, Target, is_vast, repository_of};
use crate::effects::Workspace;
use crate::store::snapshots::Unsaved;
use crate::work::{self, Blob, Include, Status, Work};

const MAX_FILES: usize = 200_000;

pub(super) struct Found {
    pub risk: Risk,
    pub metadata: Metadata,
    /// Git has already said that it doesn't hold this.
    is_uncommitted: bool,
}

/// Something that isn't saved.
pub(super) struct Gap {
    pub risk: Risk,
    pub path: PathBuf,
    pub size: Option<u64>,
    pub why: Unsaved,
}

pub(super) struct Gathering<'a> {
    workspace: &'a Workspace,
    data_dir: &'a Path,
    work: Work,
    deadline: Instant,
    pub files: BTreeMap<PathBuf, Found>,
    pub folders: HashSet<PathBuf>,
    pub gaps: Vec<Gap>,
    rebuilt: HashMap<PathBuf, bool>,
}

impl<'a> Gathering<'a> {
    pub fn new(workspace: &'a Workspace, data_dir: &'a Path, deadline: Instant) -> Self {
        let (files, folders, gaps, rebuilt) = Default::default();
        Self { workspace, data_dir, work: Work::until(deadline), deadline, files, folders, gaps, rebuilt }
    }

    /// Give it the surest targets first.
    pub fn gather(&mut self, target: &Target) {
        let Target { risk, path, parts, reach } = target;
        let gathered = if parts.is_empty() { self.at(path, reach, *risk) } else { self.expand(target) };
        if let Err(why) = gathered {
            let path = parts.iter().fold(path.clone(), |path, part| path.join(part));
            self.gaps.push(Gap { risk: *risk, path, size: None, why });
        }
    }

    /// What git holds of a file, unless the repository would go with it.
    pub fn blob_of(&self, path: &Path, found: &Found) -> Option<Blob> {
        let blob = (!found.is_uncommitted).then(|| self.work.blob_of(path).ok()?)??;
        (!self.folders.contains(&blob.git_dir.join("objects"))).then_some(blob)
    }

    fn expand(&mut self, target: &Target) -> Result<(), Unsaved> {
        let is_search = target.parts.iter().any(|part| part == "**");
        // A shell's `*` passes over dotfiles, and those of `find` and `rsync` don't.
        let require_literal_leading_dot = !is_search && !matches!(target.reach, Reach::SurplusOver(_));
        let options = glob::MatchOptions { require_literal_leading_dot, ..glob::MatchOptions::new() };
        let mut pending = vec![(target.path.clone(), target.parts.as_slice())];
        while let Some((path, parts)) = pending.pop() {
            self.check()?;
            match parts {
                [] => self.at(&path, &target.reach, target.risk)?,
                [last] if last == "**" => self.at(&path, &Reach::Everything, target.risk)?,
                [part, rest @ ..] if part == "**" => {
                    let is_folder = |entry: &fs::DirEntry| entry.file_type().is_ok_and(|kind| kind.is_dir());
                    let folders = listing(&path).filter(is_folder).map(|entry| entry.path());
                    let searched = folders.filter(|folder| !folder.ends_with(".git") && !self.is_rebuilt(folder));
                    pending.extend(searched.map(|folder| (folder, parts)));
                    pending.push((path, rest));
                }
                [part, rest @ ..] => {
                    let glob = glob::Pattern::new(part).ok();
                    let matches =
                        |name: &str| name == part || glob.as_ref().is_some_and(|it| it.matches_with(name, options));
                    let folder = crate::effects::real_path(&path);
                    let matched = listing(&folder).filter(|entry| matches(&entry.file_name().to_string_lossy()));
                    pending.extend(matched.map(|entry| (entry.path(), rest)));
                }
            }
        }
        Ok(())
    }

    fn at(&mut self, path: &Path, reach: &Reach, risk: Risk) -> Result<(), Unsaved> {
        let namesake = |folder: &Path| folder.join(path.file_name().unwrap_or_default());
        match reach {
            Reach::Uncommitted => self.uncommitted(path, false),
            Reach::Everything if risk == Risk::Precaution && is_folder(path) => match self.lies_in_rebuilt(path) {
                false if !is_vast(path, self.workspace) => self.uncommitted(path, true),
                _ => Ok(()),
            },
            Reach::Nothing if is_folder(path) => Ok(()),
            Reach::Nothing | Reach::Everything => self.walk(path, risk, |_| true),
            Reach::CopyOf(source) => self.overwritten(path, source, risk),
            Reach::CopyFrom(folder) => self.overwritten(path, &namesake(folder), risk),
            Reach::SurplusOver(folder) => {
                let source = namesake(folder);
                let lacks = |file: &Path| fs::symlink_metadata(counterpart(file, path, &source)).is_err();
                self.walk(path, risk, |file| is_folder(file) || lacks(file))
            }
        }
    }

    fn overwritten(&mut self, path: &Path, source: &Path, risk: Risk) -> Result<(), Unsaved> {
        self.walk(path, risk, |file| {
            let both = fs::symlink_metadata(counterpart(file, path, source)).ok().zip(fs::symlink_metadata(file).ok());
            both.is_some_and(|(new, old)| {
                // This is how rsync tells that a file needs no copying.
                let is_copy =
                    risk < Risk::Certain && new.len() == old.len() && new.modified().ok() == old.modified().ok();
                if old.is_dir() { new.is_dir() } else { !is_copy }
            })
        })
    }

    /// Takes the files at or below `start`, as far as they and their folders are `at_stake`.
    fn walk(&mut self, start: &Path, risk: Risk, at_stake: impl Fn(&Path) -> bool) -> Result<(), Unsaved> {
        let mut pending = vec![start.to_owned()];
        while let Some(path) = pending.pop() {
            self.check()?;
            if path.starts_with(self.data_dir) || !at_stake(&path) {
                continue;
            }
            let metadata = match fs::symlink_metadata(&path) {
                Ok(metadata) => metadata,
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => continue,
                Err(error) => {
                    self.gaps.push(Gap { risk, path, size: None, why: error.into() });
                    continue;
                }
            };
            let is_rebuilt = match path == start {
                true => self.lies_in_rebuilt(&path),
                false => !metadata.is_symlink() && self.is_rebuilt(&path),
            };
            if is_rebuilt {
                self.sift(&path, &metadata, risk, &at_stake);
            } else if !metadata.is_dir() {
                self.take(path, Found { risk, metadata, is_uncommitted: false });
            } else if risk > Risk::Precaution || !path.ends_with(".git") {
                match fs::read_dir(&path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect()) {
                    Ok::<Vec<_>, _>(entries) => pending.extend(entries),
                    Err(error) => self.gaps.push(Gap { risk, path: path.clone(), size: None, why: error.into() }),
                }
                self.folders.insert(path);
            }
        }
        Ok(())
    }

    /// Of what looks like a tool's output, takes what git shows to be somebody's work.
    fn sift(&mut self, path: &Path, metadata: &Metadata, risk: Risk, at_stake: impl Fn(&Path) -> bool) {
        if path.parent().and_then(repository_of).is_none() {
            return;
        }
        let include = Include { clean: true, ignored: metadata.is_dir(), rebuilt: false };
        for entry in self.work.files(path, include).into_iter().flatten().filter(|entry| at_stake(&entry.path)) {
            let is_uncommitted = entry.status != Status::Clean;
            self.take(entry.path, Found { risk, metadata: entry.metadata, is_uncommitted });
        }
    }

    fn uncommitted(&mut self, folder: &Path, ignored: bool) -> Result<(), Unsaved> {
        let (risk, cwd) = (Risk::Precaution, self.workspace.cwd());
        if is_vast(folder, self.workspace) {
            if !is_vast(cwd, self.workspace) {
                return self.uncommitted(cwd, ignored);
            }
            let is_plain =
                |path: &Path| path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."));
            let is_home = cwd == self.workspace.home();
            return self.walk(cwd, risk, |path| is_home && (path == cwd || (is_plain(path) && !is_folder(path))));
        }
        let in_git = repository_of(folder).is_some();
        let Some(entries) =
            in_git.then(|| self.work.files(folder, Include { ignored, ..Include::default() }).ok()).flatten()
        else {
            return self.walk(folder, risk, |_| true);
        };
        let data_dir = self.data_dir;
        for entry in entries.into_iter().filter(|entry| !entry.path.starts_with(data_dir)) {
            self.take(entry.path, Found { risk, metadata: entry.metadata, is_uncommitted: true });
        }
        Ok(())
    }

    fn take(&mut self, path: PathBuf, found: Found) {
        if found.metadata.is_file() || found.metadata.is_symlink() {
            self.files.entry(path).or_insert(found);
        }
    }

    /// A project that is itself kept in a cache is still somebody's work.
    fn is_rebuilt(&self, path: &Path) -> bool {
        work::is_rebuilt(path)
            && !self.workspace.project().starts_with(path)
            && !self.workspace.home().starts_with(path)
    }

    fn lies_in_rebuilt(&mut self, path: &Path) -> bool {
        let is_link = path.is_symlink();
        (!is_link && self.is_rebuilt(path))
            || path.ancestors().skip(1).any(|folder| {
                let known = self.rebuilt.get(folder).copied().unwrap_or_else(|| self.is_rebuilt(folder));
                *self.rebuilt.entry(folder.to_owned()).or_insert(known)
            })
    }

    fn check(&self) -> Result<(), Unsaved> {
        if self.files.len() + self.folders.len() >= MAX_FILES {
            return Err(Unsaved::TooMany);
        }
        if Instant::now() < self.deadline { Ok(()) } else { Err(Unsaved::OutOfTime) }
    }
}

fn is_folder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.is_dir())
}

fn listing(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// The path that is to `other` what `path` is to `folder`.
fn counterpart(path: &Path, folder: &Path, other: &Path) -> PathBuf {
    other.iter().chain(path.strip_prefix(folder).into_iter().flatten()).collect()
}
