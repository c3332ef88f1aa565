//! Files and folders that only their owner can read. On Windows they inherit the profile folder's access list.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;

/// Creates a folder and its missing parents with mode 0700. One that exists is left as it is.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Replaces a file in one step (write, sync, rename) with mode 0600, creating private folders as needed.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Ok(staged(path, bytes)?.persist(path).map(drop)?)
}

/// Like [`write_atomic`], but fails with `AlreadyExists` rather than replace a file.
pub fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Ok(staged(path, bytes)?.persist_noclobber(path).map(drop)?)
}

fn staged(path: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let folder = folder_of(path);
    create_private_dir(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// Puts a folder's new entries on the disk. Windows has no such call, and its file system journals them.
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { fs::File::open(folder)?.sync_all() } else { Ok(()) }
}

/// Whether a file could be written in this folder, once it exists. Leaves nothing behind.
pub(crate) fn check_room(folder: &Path) -> io::Result<()> {
    let nearest = folder.ancestors().find(|folder| folder.symlink_metadata().is_ok()).unwrap_or(Path::new("."));
    let mut file = tempfile::tempfile_in(nearest)?;
    file.write_all(&[b' '; 4096])?;
    file.sync_data()
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Options under which a newly created file gets mode 0600.
pub fn private_options() -> OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Reads a file that somebody else may have chosen. Refuses a larger one, and a pipe or device, which may never end.
pub fn read_limited(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is larger than the limit of {max_bytes} bytes"));
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > max_bytes {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(usize::try_from(metadata.len()).unwrap_or_default());
    fs::File::open(path)?.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes { Err(too_large()) } else { Ok(bytes) }
}

/// Deletes the files in a folder that nobody has read or written for so long, as far as it can.
#[cfg(feature = "host")]
pub(crate) fn remove_unused(folder: &Path, unused_for: std::time::Duration) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let last_use = entry.metadata().ok().and_then(|file| file.modified().ok().max(file.accessed().ok()));
        if last_use.and_then(|time| time.elapsed().ok()).is_some_and(|age| age > unused_for) {
            fs::remove_file(entry.path()).ok();
        }
    }
}
