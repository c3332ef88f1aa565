//! Lists the files below a path, each with its standing in git.

use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix::bstr::{BStr, BString, ByteSlice};

use super::disk::{self, Disk};
use super::repository::Repository;
use super::staged::joined;
use super::{Entry, Include, Known, Status, Unknown, content, rebuilt};

struct Folder {
    path: PathBuf,
    repository: Option<Rc<Repository>>,
    /// As that repository spells it.
    name: BString,
    /// Only what is tracked in it counts.
    is_rebuilt: bool,
    /// It is, or is in, a repository that the one around it ignores.
    is_ignored: bool,
}

struct Walk<'a> {
    disk: &'a Disk,
    include: Include,
    pending: Vec<Folder>,
    found: Vec<Entry>,
}

pub(super) fn status(disk: &Disk, path: &Path) -> Known<Status> {
    let Some(found) = disk::metadata(path)? else { return Ok(Status::Missing) };
    let Some(repository) = disk.repository(path)? else { return Ok(Status::Untracked) };
    let name = repository.name_of(path);
    if !found.is_dir() {
        return status_of_file(&repository, name.as_bstr(), path, &found);
    }
    if repository.below(name.as_bstr()).is_empty() {
        return Ok(if repository.ignores(name.as_bstr(), true)? { Status::Ignored } else { Status::Untracked });
    }
    let work = files(disk, path, Include { rebuilt: true, ..Include::default() })?;
    Ok(if work.is_empty() { Status::Clean } else { Status::Changed })
}

pub(super) fn files(disk: &Disk, path: &Path, include: Include) -> Known<Vec<Entry>> {
    let Some(found) = disk::metadata(path)? else { return Ok(Vec::new()) };
    let repository = disk.repository(path)?;
    let name = repository.as_ref().map(|repository| repository.name_of(path)).unwrap_or_default();
    let mut start = Folder { path: path.to_owned(), repository, name, is_rebuilt: false, is_ignored: false };
    let mut walk = Walk { disk, include, pending: Vec::new(), found: Vec::new() };
    if !found.is_dir() {
        walk.file(&start, start.name.as_bstr(), path.to_owned(), found)?;
        return Ok(walk.found);
    }
    start.is_rebuilt = !include.rebuilt && lies_in_rebuilt(start.repository.as_deref(), path)?;
    walk.pending.push(start);
    while let Some(folder) = walk.pending.pop() {
        walk.list(&folder)?;
    }
    walk.found.sort_unstable_by(|one, other| one.path.as_os_str().cmp(other.path.as_os_str()));
    Ok(walk.found)
}

impl Walk<'_> {
    fn list(&mut self, folder: &Folder) -> Known<()> {
        let tracks = |repository: &Repository| !repository.below(folder.name.as_bstr()).is_empty();
        if folder.is_rebuilt && !folder.repository.as_deref().is_some_and(tracks) {
            return Ok(());
        }
        let items = match fs::read_dir(&folder.path) {
            Ok(items) => items,
            Err(_) => return self.unlistable(&folder.path),
        };
        for item in items {
            self.disk.stop.check()?;
            let item = item.map_err(|error| Unknown::reading(&folder.path, error))?;
            let own_name = item.file_name();
            if own_name == ".git" {
                continue;
            }
            let (name, path) = (joined(folder.name.as_bstr(), own_name.as_encoded_bytes()), item.path());
            match item.metadata() {
                Ok(found) if found.is_dir() => self.enter(folder, name, path)?,
                Ok(found) => self.file(folder, name.as_bstr(), path, found)?,
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(_) => return self.unlistable(&folder.path),
            }
        }
        Ok(())
    }

    fn unlistable(&mut self, path: &Path) -> Known<()> {
        let entry = |metadata| Entry { path: path.to_owned(), status: Status::Untracked, metadata };
        self.found.extend(disk::metadata(path)?.map(entry));
        Ok(())
    }

    fn enter(&mut self, parent: &Folder, name: BString, path: PathBuf) -> Known<()> {
        let repository = parent.repository.as_deref();
        let holds_tracked = repository.is_some_and(|repository| !repository.below(name.as_bstr()).is_empty());
        let is_submodule = repository.is_some_and(|repository| repository.position(name.as_bstr()).is_some());
        let is_ignored = match repository {
            Some(repository) if !holds_tracked && !is_submodule => repository.ignores(name.as_bstr(), true)?,
            _ => false,
        };
        if is_ignored && !self.include.ignored {
            return Ok(());
        }
        let is_rebuilt =
            !self.include.rebuilt && !is_submodule && (parent.is_rebuilt || is_rebuilt(repository, &path)?);
        let mut folder =
            Folder { path, repository: parent.repository.clone(), name, is_rebuilt, is_ignored: parent.is_ignored };
        if !holds_tracked && !is_rebuilt && disk::is_root(&folder.path) {
            // Nothing in a repository that can't be opened is known to be held.
            folder.repository = self.disk.open(&folder.path).ok();
            folder.name.clear();
            folder.is_ignored |= is_ignored;
        }
        self.pending.push(folder);
        Ok(())
    }

    fn file(&mut self, folder: &Folder, name: &BStr, path: PathBuf, metadata: Metadata) -> Known<()> {
        if !metadata.is_file() && !metadata.is_symlink() {
            return Ok(());
        }
        let status = match &folder.repository {
            Some(repository) => status_of_file(repository, name, &path, &metadata)?,
            None if folder.is_ignored => Status::Ignored,
            None => Status::Untracked,
        };
        let counts = || self.include.rebuilt || !folder.is_rebuilt && !rebuilt::is_rebuilt_file(&path);
        let is_wanted = match status {
            Status::Changed => true,
            Status::Clean => self.include.clean,
            Status::Ignored => self.include.ignored && counts(),
            Status::Untracked | Status::Missing => counts(),
        };
        if is_wanted {
            self.found.push(Entry { path, status, metadata });
        }
        Ok(())
    }
}

fn status_of_file(repository: &Repository, name: &BStr, path: &Path, found: &Metadata) -> Known<Status> {
    let tracked = repository.position(name).and_then(|at| Some((at, repository.index.entries().get(at)?)));
    Ok(match tracked {
        Some((at, _)) if repository.staged()?.differs(at) => Status::Changed,
        Some((_, entry)) if content::is_edited(repository, entry, path, found)? => Status::Changed,
        Some(_) => Status::Clean,
        None if repository.ignores(name, false)? => Status::Ignored,
        None => Status::Untracked,
    })
}

fn lies_in_rebuilt(repository: Option<&Repository>, folder: &Path) -> Known<bool> {
    let Some(repository) = repository else {
        // A project may well be kept below a cache, so outside git only the surest name reaches down.
        return Ok(is_rebuilt(None, folder)? || folder.ancestors().any(|above| above.ends_with("node_modules")));
    };
    for above in folder.ancestors().take_while(|above| *above != repository.root) {
        if is_rebuilt(Some(repository), above)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_rebuilt(repository: Option<&Repository>, folder: &Path) -> Known<bool> {
    let Some(repository) = repository else { return Ok(rebuilt::is_rebuilt(folder)) };
    let name = repository.name_of(folder);
    let is_untracked = repository.below(name.as_bstr()).is_empty();
    let has_the_name = || rebuilt::has_tools_name(folder) || rebuilt::is_usual_output(folder);
    Ok(is_untracked && rebuilt::is_tools_own(folder) || has_the_name() && repository.ignores(name.as_bstr(), true)?)
}
