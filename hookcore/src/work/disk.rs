//! Finds the repository of a path, and opens each one once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::repository::Repository;
use super::worker::Stop;
use super::{Known, Unknown};

pub(super) struct Disk {
    pub stop: Stop,
    repositories: RefCell<HashMap<PathBuf, Known<Rc<Repository>>>>,
}

impl Disk {
    pub fn new(stop: Stop) -> Self {
        Self { stop, repositories: RefCell::default() }
    }

    pub fn repository(&self, path: &Path) -> Known<Option<Rc<Repository>>> {
        root_of(path).map(|root| self.open(root)).transpose()
    }

    pub fn open(&self, root: &Path) -> Known<Rc<Repository>> {
        let open = || Repository::at(root, self.stop.clone()).map(Rc::new);
        self.repositories.borrow_mut().entry(root.to_owned()).or_insert_with(open).clone()
    }
}

/// What lies in `.git` is in no worktree.
pub(super) fn root_of(path: &Path) -> Option<&Path> {
    path.ancestors().take_while(|folder| !folder.ends_with(".git")).find(|folder| is_root(folder))
}

/// Like git, it passes over a `.git` folder that holds no repository.
pub(super) fn is_root(folder: &Path) -> bool {
    let dot_git = folder.join(".git");
    fs::metadata(&dot_git).is_ok_and(|found| found.is_file() || dot_git.join("HEAD").exists()) && !folder.is_symlink()
}

/// None if nothing is there.
pub(super) fn metadata(path: &Path) -> Known<Option<Metadata>> {
    match fs::symlink_metadata(path) {
        Ok(found) => Ok(Some(found)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(Unknown::reading(path, error)),
    }
}
