//! Whether a file on disk is what the index says.

use std::fs::{self, Metadata};
use std::path::Path;
use std::time::SystemTime;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::index::Entry;
use gix::index::entry::{Mode, stat};
use gix::objs::Kind;

use super::repository::Repository;
use super::{Blob, Known, Unknown, disk};

/// A larger file is not tried with other line endings.
const MAX_TEXT_BYTES: u64 = 16 << 20;

/// `assume-unchanged` and `skip-worktree` hide an edit from `git status`, and not from this.
pub(super) fn is_edited(repository: &Repository, entry: &Entry, path: &Path, found: &Metadata) -> Known<bool> {
    if !has_mode(repository, entry.mode, found) {
        return Ok(true);
    }
    // Git records no size for an entry that it has yet to compare.
    let has_size = entry.stat.size != 0 || entry.id.is_empty_blob();
    if has_size && entry.stat.size != found.len() as u32 {
        return Ok(true);
    }
    let options = stat::Options { use_nsec: true, ..Default::default() };
    if has_size && has_times(entry, found) && !entry.stat.is_racy(repository.index.timestamp(), options) {
        return Ok(false);
    }
    let is_same = hash(repository, path, found) == Some(entry.id)
        || has_size && hash_with_plain_newlines(repository, path, found) == Some(entry.id);
    repository.stop.check()?;
    Ok(!is_same)
}

pub(super) fn blob_of(repository: &Repository, path: &Path) -> Known<Option<Blob>> {
    let (Some(at), Some(found)) = (repository.position(repository.name_of(path).as_bstr()), disk::metadata(path)?)
    else {
        return Ok(None);
    };
    let id = repository.index.entries().get(at).ok_or_else(|| Unknown::reading(path, "the index is damaged"))?.id;
    let is_held = !repository.staged()?.differs(at)
        && hash(repository, path, &found) == Some(id)
        && repository.git.has_object(id);
    Ok(is_held.then(|| Blob { git_dir: crate::effects::real_path(repository.git.common_dir()), id: id.to_string() }))
}

fn has_mode(repository: &Repository, mode: Mode, found: &Metadata) -> bool {
    match mode {
        // Where there are no symlinks, git writes the target into a file.
        Mode::SYMLINK => found.is_symlink() || cfg!(windows) && found.is_file(),
        Mode::FILE | Mode::FILE_EXECUTABLE => {
            found.is_file() && (!repository.has_modes || is_executable(found) == (mode != Mode::FILE))
        }
        _ => false,
    }
}

#[cfg(unix)]
fn is_executable(found: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(found) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}

fn has_times(entry: &Entry, found: &Metadata) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let (recorded, inode) = (entry.stat.ctime, entry.stat.ino);
        if (found.ctime() as u32, found.ctime_nsec() as u32, found.ino() as u32)
            != (recorded.secs, recorded.nsecs, inode)
        {
            return false;
        }
    }
    found.modified().is_ok_and(|time| time == SystemTime::from(entry.stat.mtime))
}

/// None for what can't be read, which therefore never counts as held by git.
fn hash(repository: &Repository, path: &Path, found: &Metadata) -> Option<ObjectId> {
    let kind = repository.git.object_hash();
    if found.is_symlink() {
        return gix::objs::compute_hash(kind, Kind::Blob, fs::read_link(path).ok()?.as_os_str().as_encoded_bytes())
            .ok();
    }
    let mut file = found.is_file().then(|| fs::File::open(path).ok())??;
    let (progress, stop) = (&mut gix::utils::progress::Discard, repository.stop.flag());
    gix::objs::compute_stream_hash(kind, Kind::Blob, &mut file, found.len(), progress, stop).ok()
}

/// A file that has the size at which git checked it out, and differs only in CRLF, was converted by git.
fn hash_with_plain_newlines(repository: &Repository, path: &Path, found: &Metadata) -> Option<ObjectId> {
    let bytes = (found.is_file() && found.len() <= MAX_TEXT_BYTES).then(|| fs::read(path).ok())??;
    gix::objs::compute_hash(repository.git.object_hash(), Kind::Blob, &bytes.replace("\r\n", "\n")).ok()
}
