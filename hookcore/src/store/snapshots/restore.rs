//! Puts files back. Each folder is opened from the one above it, so no write follows a symlink.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::time::Instant;

use cap_std::fs::{Dir, OpenOptions};

use super::{Change, Content, DAY, Difference, PATIENCE, Reason, Restoration, Snapshot, Snapshots};
use crate::store::StoreError;

/// What a restoration did.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Restored {
    /// The files that are back.
    pub files: Vec<PathBuf>,
    /// Those that aren't, and why. What is in their place is untouched.
    pub failed: Vec<(PathBuf, String)>,
    /// Holds what was replaced.
    pub replaced: Option<Snapshot>,
}

impl Snapshots {
    /// Saves what is in the files' place, whatever its size, and then restores them. Nothing is deleted.
    pub fn restore(&self, restoration: &Restoration) -> Result<Restored, StoreError> {
        let Restoration { snapshot, changes, modes, folders } = restoration;
        let _lock = self.lock(File::try_lock_shared, Instant::now() + PATIENCE)?;
        let mut saving = self.begin(snapshot.project(), Instant::now() + PATIENCE)?;
        let (mut restored, mut ready) = (Restored::default(), Vec::new());
        for change in changes {
            let saved = match (&change.difference, fs::symlink_metadata(&change.path)) {
                (Difference::Blocked(why), _) => Err(why.clone()),
                (_, Ok(found)) if !found.is_dir() => saving
                    .add(&change.path, &found, None, Instant::now() + DAY)
                    .map_err(|why| format!("what is there now can't be saved first: {why}")),
                _ => Ok(()),
            };
            match saved {
                Ok(()) => ready.push(change),
                Err(why) => restored.failed.push((change.path.clone(), why)),
            }
        }
        restored.replaced = saving.finish(Reason::Undo, &format!("hookcli undo {}", snapshot.id))?;

        let mut maker = FolderMaker { modes, made: Vec::new() };
        for change in ready {
            match self.put_back(change, &mut maker) {
                Ok(()) => restored.files.push(change.path.clone()),
                Err(error) => restored.failed.push((change.path.clone(), error.to_string())),
            }
        }
        // An empty folder that can't be made is no loss, and for any other a file has failed.
        folders.iter().filter(|folder| !folder.exists()).for_each(|folder| drop(maker.open(folder)));
        restored.failed.extend(maker.set_modes());
        Ok(restored)
    }

    fn put_back(&self, change: &Change, maker: &mut FolderMaker<'_>) -> io::Result<()> {
        let (folder, name) = maker.open_parent(&change.path)?;
        let partial = format!(".hookcli-undo-{}", uuid::Uuid::new_v4().simple());
        let written = match &change.entry.content {
            Content::Link(target) => make_link(&folder, target, &partial),
            _ => self.write_file(change, &folder, &partial),
        };
        let placed = written.and_then(|()| {
            if folder.symlink_metadata(name).is_ok_and(|found| found.is_dir()) {
                folder.remove_dir(name)?;
            }
            folder.rename(&partial, &folder, name)
        });
        placed.inspect_err(|_| drop(folder.remove_file(&partial)))
    }

    fn write_file(&self, change: &Change, folder: &Dir, name: &str) -> io::Result<()> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = folder.open_with(name, options.write(true).create_new(true))?.into_std();
        self.write_out(&change.entry, &mut file)?;
        file.set_permissions(with_mode(file.metadata()?.permissions(), change.entry.mode))
    }
}

/// Makes missing folders. They get their modes last, since one may be read-only.
struct FolderMaker<'a> {
    modes: &'a HashMap<PathBuf, u32>,
    made: Vec<(PathBuf, u32)>,
}

impl FolderMaker<'_> {
    fn open_parent<'p>(&mut self, path: &'p Path) -> io::Result<(Dir, &'p OsStr)> {
        let (parent, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::InvalidInput)?;
        Ok((self.open(parent)?, name))
    }

    fn open(&mut self, path: &Path) -> io::Result<Dir> {
        let mut reached = path.ancestors().last().unwrap_or(path).to_owned();
        let mut folder = Dir::open_ambient_dir(&reached, cap_std::ambient_authority())?;
        for name in path.components().filter(|part| !matches!(part, Component::Prefix(_) | Component::RootDir)) {
            reached.push(name);
            match folder.symlink_metadata(name) {
                Ok(found) if found.is_dir() => {}
                Ok(_) => return Err(io::Error::other(format!("{} is no longer a folder", reached.display()))),
                Err(error) if error.kind() == ErrorKind::NotFound => self.make(&folder, name.as_os_str(), &reached)?,
                Err(error) => return Err(error),
            }
            folder = folder.open_dir(name)?;
        }
        Ok(folder)
    }

    fn make(&mut self, parent: &Dir, name: &OsStr, path: &Path) -> io::Result<()> {
        parent.create_dir(name)?;
        let Some(&mode) = self.modes.get(path) else { return Ok(()) };
        self.made.push((path.to_owned(), mode));
        set_mode(parent, name, mode | 0o700)
    }

    fn set_modes(mut self) -> Vec<(PathBuf, String)> {
        let deepest_first = std::mem::take(&mut self.made).into_iter().rev();
        let failures = deepest_first.filter_map(|(path, mode)| {
            let error = self.open_parent(&path).and_then(|(parent, name)| set_mode(&parent, name, mode)).err()?;
            Some((path, format!("its mode can't be set: {error}")))
        });
        failures.collect()
    }
}

#[cfg(unix)]
fn set_mode(parent: &Dir, name: &OsStr, mode: u32) -> io::Result<()> {
    parent.set_permissions(name, cap_std::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
fn set_mode(_parent: &Dir, _name: &OsStr, _mode: u32) -> io::Result<()> {
    Ok(())
}

fn with_mode(mut permissions: fs::Permissions, mode: u32) -> fs::Permissions {
    #[cfg(unix)]
    std::os::unix::fs::PermissionsExt::set_mode(&mut permissions, mode);
    #[cfg(not(unix))]
    permissions.set_readonly(mode & 0o200 == 0);
    permissions
}

fn make_link(folder: &Dir, target: &Path, name: &str) -> io::Result<()> {
    #[cfg(not(windows))]
    return folder.symlink_contents(target, name);
    #[cfg(windows)]
    return folder.symlink_file(target, name);
}
